//! One tick: from the game's components and messages into the worlds, and the decisions back out.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_time::Time;
use temperament::{Decisions, ErrorKind, Value};

use crate::inputs::Delivery;
use crate::messages::Mailbox;
use crate::worlds::Stage;
use crate::{Choices, Decided, Inputs, Npc, Senses, WorldInputs, Worlds};

/// How far each tick advances the agents' clocks and tanks.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// By Bevy's [`Time`]: virtual time in `Update`, and the fixed step in `FixedUpdate`.
    #[default]
    Time,
    /// By this many seconds. A turn is 1.
    Step(f64),
}

/// The runtime decides for a disabled entity too, so its decisions mustn't be lost.
type Npcs<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Npc, &'static mut Inputs, &'static mut Senses, &'static mut Choices),
    Allow<Disabled>,
>;

#[derive(Default)]
pub(crate) struct Scratch {
    values: Vec<Value>,
    decisions: Decisions,
}

pub(crate) fn tick(
    mut worlds: ResMut<Worlds>,
    mut npcs: Npcs,
    mut shared: ResMut<WorldInputs>,
    mut mailbox: ResMut<Mailbox>,
    (pace, time): (Res<Pace>, Res<Time>),
    mut decided: MessageWriter<Decided>,
    mut scratch: Local<Scratch>,
) {
    catch_up(&mut worlds, &mut npcs);
    admit(&mut worlds, &mut npcs);
    share(&mut worlds, shared.bypass_change_detection());
    feed(&mut worlds, &mut npcs, &mut scratch.values);
    post(&mut worlds, &mut mailbox);
    let seconds = match *pace {
        Pace::Time => time.delta_secs_f64(),
        Pace::Step(seconds) => seconds,
    };
    for stage in worlds.stages.values_mut() {
        if let Err(error) = stage.world.advance(seconds) {
            stage.log.refusal(None, "the pace", &error);
        }
        decide(stage, &mut npcs, &mut scratch.decisions, &mut decided);
        stage.world.take_faults().iter().for_each(|fault| stage.log.fault(fault));
    }
}

/// Follows whatever a reload, or the game's own calls, did to a world.
fn catch_up(Worlds { stages, seats, waiting, .. }: &mut Worlds, npcs: &mut Npcs) {
    for stage in stages.values_mut().filter(|stage| stage.was_reloaded || stage.was_lent) {
        let mut lost = Vec::new();
        for (key, entity) in &stage.members {
            let Ok((.., mut inputs, mut senses, mut choices)) = npcs.get_mut(*entity) else {
                continue;
            };
            match stage.world.agent(*key) {
                Ok(agent) if stage.was_reloaded => {
                    inputs.bypass_change_detection().repeat(Delivery::Refused);
                    senses.bypass_change_detection().repeat(Delivery::Refused);
                    choices.bypass_change_detection().find_default(&stage.world, agent);
                }
                Ok(_) => {}
                Err(_) => lost.push((*key, *entity)),
            }
        }
        lost.sort();
        for (key, entity) in lost {
            stage.members.remove(&key);
            seats.remove(&entity);
            waiting.insert(entity, ());
        }
        if stage.was_reloaded {
            stage.inputs.repeat(Delivery::Refused);
        }
        stage.was_reloaded = false;
        stage.was_lent = false;
    }
}

/// An entity that is refused goes on waiting, since an edit may add its archetype.
fn admit(Worlds { stages, seats, waiting, .. }: &mut Worlds, npcs: &mut Npcs) {
    waiting.retain(|entity, ()| {
        let Ok((_, npc, mut inputs, mut senses, mut choices)) = npcs.get_mut(*entity) else {
            return true;
        };
        let Some(stage) = stages.get_mut(&npc.behavior().id()) else { return true };
        let admitted = stage.admit(*entity, npc);
        let refused = |error: &_| stage.log.refusal(Some(*entity), npc.archetype(), error);
        let Ok(agent) = admitted.inspect_err(refused) else { return true };
        seats.insert(*entity, (npc.behavior().id(), agent.key()));
        for state in [Delivery::Done, Delivery::Refused] {
            inputs.repeat(state);
            senses.repeat(state);
        }
        *choices = Choices::default();
        choices.find_default(&stage.world, agent);
        false
    });
}

fn share(worlds: &mut Worlds, shared: &mut WorldInputs) {
    for (name, value) in shared.0.take_due() {
        worlds.stages.values_mut().for_each(|stage| stage.inputs.set(name, value.clone()));
    }
    let mut refusals = Vec::new();
    for (id, Stage { world, inputs, .. }) in &mut worlds.stages {
        inputs.deliver(world, None, |name, error| refusals.push((*id, name.to_owned(), error)));
    }
    for (id, name, error) in refusals {
        let is_anothers = error.kind() == ErrorKind::UnknownName
            && (worlds.stages.iter())
                .any(|(other, stage)| *other != id && stage.world.var(&name).is_ok());
        if let Some(stage) = worlds.stages.get_mut(&id).filter(|_| !is_anothers) {
            stage.log.refusal(None, &name, &error);
        }
    }
}

fn feed(worlds: &mut Worlds, npcs: &mut Npcs, scratch: &mut Vec<Value>) {
    for (entity, _, mut inputs, mut senses, _) in npcs {
        let Some((Stage { world, log, .. }, agent)) = seated(worlds, entity) else { continue };
        let mut refused = |name: &str, error| log.refusal(Some(entity), name, &error);
        inputs.bypass_change_detection().deliver(world, Some(agent), &mut refused);
        senses.bypass_change_detection().deliver(world, agent, scratch, &mut refused);
    }
}

fn post(worlds: &mut Worlds, mailbox: &mut Mailbox) {
    mailbox.letters.retain(|(entity, letter)| {
        let Some((stage, agent)) = seated(worlds, *entity) else {
            return worlds.waiting.contains_key(entity);
        };
        if let Err(error) = letter.deliver(&mut stage.world, agent) {
            stage.log.refusal(Some(*entity), letter.subject(), &error);
        }
        false
    });
}

fn decide(
    Stage { world, members, entries, log, .. }: &mut Stage,
    npcs: &mut Npcs,
    decisions: &mut Decisions,
    decided: &mut MessageWriter<Decided>,
) {
    for entry in entries.iter().copied() {
        if let Err(error) = world.decide_all(entry, decisions) {
            log.refusal(None, world.name(entry), &error);
            continue;
        }
        for (agent, error) in decisions.errors() {
            log.refusal(members.get(&agent.key()).copied(), world.name(entry), error);
        }
        for made in decisions.iter() {
            let member = members.get(&made.agent().key());
            let Some(Ok((entity, .., mut choices))) = member.map(|it| npcs.get_mut(*it)) else {
                continue;
            };
            let choice = choices.bypass_change_detection().of(entry, world);
            let differs = choice.update(made, world);
            if made.changed() || !made.ended().is_empty() {
                decided.write(Decided {
                    entity,
                    entry: world.name(entry).into(),
                    choice: choice.clone(),
                    changed: made.changed(),
                    ended: made.ended().into(),
                });
            }
            if differs {
                choices.set_changed();
            }
        }
    }
}

fn seated(worlds: &mut Worlds, entity: Entity) -> Option<(&mut Stage, temperament::Agent)> {
    let (behavior, key) = worlds.seats.get(&entity)?;
    let stage = worlds.stages.get_mut(behavior)?;
    let agent = stage.world.agent(*key).ok()?;
    Some((stage, agent))
}
