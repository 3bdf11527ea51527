//! One tick: from the game's components and messages into the worlds, and the decisions back out.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_time::Time;
use temperament::{Decisions, ErrorKind, Value};

use crate::inputs::Delivery;
use crate::messages::MessageQueue;
use crate::worlds::HostedWorld;
use crate::{Choices, Decided, Forget, Inputs, Npc, Senses, WorldInputs, Worlds};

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
    mut queue: ResMut<MessageQueue>,
    (pace, time): (Res<Pace>, Res<Time>),
    mut decided: MessageWriter<Decided>,
    mut scratch: Local<Scratch>,
) {
    catch_up(&mut worlds, &mut npcs);
    admit(&mut worlds, &mut npcs);
    share(&mut worlds, shared.bypass_change_detection());
    feed(&mut worlds, &mut npcs, &mut scratch.values);
    deliver_messages(&mut worlds, &mut queue);
    queue.forgotten.drain(..).for_each(|forgotten| forget(&mut worlds, &forgotten));
    let seconds = match *pace {
        Pace::Time => time.delta_secs_f64(),
        Pace::Step(seconds) => seconds,
    };
    for hosted in worlds.by_behavior.values_mut() {
        hosted.ids.drop_departed();
        if let Err(error) = hosted.world.advance(seconds) {
            hosted.log.refusal(None, "the pace", &error);
        }
        decide(hosted, &mut npcs, &mut scratch.decisions, &mut decided);
        hosted.world.take_faults().iter().for_each(|fault| hosted.log.fault(fault));
    }
}

/// Follows whatever a reload, or the game's own calls, did to a world.
fn catch_up(Worlds { by_behavior, agents, waiting, .. }: &mut Worlds, npcs: &mut Npcs) {
    for hosted in by_behavior.values_mut().filter(|hosted| hosted.was_reloaded || hosted.was_lent) {
        let was_loaded = hosted.notice_load();
        let mut lost = Vec::new();
        for (key, entity) in &hosted.entities {
            let Ok((.., mut inputs, mut senses, mut choices)) = npcs.get_mut(*entity) else {
                continue;
            };
            let Ok(agent) = hosted.world.agent(*key) else {
                lost.push((*key, *entity));
                continue;
            };
            if hosted.was_reloaded || was_loaded {
                inputs.bypass_change_detection().repeat(Delivery::Refused);
                senses.bypass_change_detection().repeat(Delivery::Refused);
                choices.bypass_change_detection().refresh(&hosted.world, agent);
            }
            if was_loaded {
                // The saved items are what the agent sensed in another run of the game.
                senses.bypass_change_detection().repeat(Delivery::Done);
                choices.bypass_change_detection().resume(&hosted.world, agent);
            }
        }
        lost.sort();
        for (key, entity) in lost {
            hosted.entities.remove(&key);
            hosted.ids.depart(entity);
            agents.remove(&entity);
            waiting.insert(entity, ());
        }
        if hosted.was_reloaded {
            hosted.inputs.repeat(Delivery::Refused);
        }
        hosted.was_reloaded = false;
        hosted.was_lent = false;
    }
}

/// An entity that is refused goes on waiting, since an edit may add its archetype.
fn admit(Worlds { by_behavior, agents, waiting, .. }: &mut Worlds, npcs: &mut Npcs) {
    waiting.retain(|entity, ()| {
        let Ok((_, npc, mut inputs, mut senses, mut choices)) = npcs.get_mut(*entity) else {
            return true;
        };
        let Some(hosted) = by_behavior.get_mut(&npc.behavior().id()) else { return true };
        let admitted = hosted.admit(*entity, npc);
        let refused = |error: &_| hosted.log.refusal(Some(*entity), npc.archetype(), error);
        let Ok(agent) = admitted.inspect_err(refused) else { return true };
        agents.insert(*entity, (npc.behavior().id(), agent.key()));
        for state in [Delivery::Done, Delivery::Refused] {
            inputs.repeat(state);
            senses.repeat(state);
        }
        *choices = Choices::default();
        choices.refresh(&hosted.world, agent);
        choices.resume(&hosted.world, agent);
        false
    });
}

fn share(worlds: &mut Worlds, shared: &mut WorldInputs) {
    for (name, value) in shared.0.take_due() {
        worlds.by_behavior.values_mut().for_each(|hosted| hosted.inputs.set(name, value.clone()));
    }
    let mut refusals = Vec::new();
    for (id, HostedWorld { world, inputs, bulk, ids, .. }) in &mut worlds.by_behavior {
        inputs.deliver(world, None, bulk, ids, |name, error| {
            refusals.push((*id, name.to_owned(), error))
        });
    }
    for (id, name, error) in refusals {
        let is_anothers = error.kind() == ErrorKind::UnknownName
            && (worlds.by_behavior.iter())
                .any(|(other, hosted)| *other != id && hosted.world.var(&name).is_ok());
        if let Some(hosted) = worlds.by_behavior.get_mut(&id).filter(|_| !is_anothers) {
            hosted.log.refusal(None, &name, &error);
        }
    }
}

fn feed(worlds: &mut Worlds, npcs: &mut Npcs, scratch: &mut Vec<Value>) {
    for (entity, _, mut inputs, mut senses, _) in &mut *npcs {
        let Some((HostedWorld { world, log, bulk, ids, .. }, agent)) = agent_of(worlds, entity)
        else {
            continue;
        };
        let mut refused = |name: &str, error| log.refusal(Some(entity), name, &error);
        inputs.bypass_change_detection().deliver(world, Some(agent), bulk, ids, &mut refused);
        senses.bypass_change_detection().deliver(world, agent, bulk, ids, scratch, &mut refused);
    }
    for HostedWorld { world, entities, log, bulk, .. } in worlds.by_behavior.values_mut() {
        bulk.write(world, |agent, name, error| {
            let entity = entities.get(&agent.key()).copied();
            log.refusal(entity, name, error);
            if let Some(Ok((.., mut inputs, mut senses, _))) = entity.map(|it| npcs.get_mut(it)) {
                inputs.bypass_change_detection().refuse(name);
                senses.bypass_change_detection().refuse(name);
            }
        });
    }
}

fn deliver_messages(worlds: &mut Worlds, queue: &mut MessageQueue) {
    queue.pending.retain(|(entity, message)| {
        let Some((hosted, agent)) = agent_of(worlds, *entity) else {
            return worlds.waiting.contains_key(entity);
        };
        if let Err(error) = message.deliver(&mut hosted.world, agent, &hosted.ids) {
            hosted.log.refusal(Some(*entity), message.subject(), &error);
        }
        false
    });
}

fn forget(worlds: &mut Worlds, Forget { sense, item }: &Forget) {
    let is_known = worlds.by_behavior.values().any(|hosted| hosted.world.sense(sense).is_ok());
    for HostedWorld { world, ids, log, .. } in worlds.by_behavior.values_mut() {
        let forgotten = match world.sense(sense) {
            Err(_) if is_known => continue,
            found => found.and_then(|sense| world.forget(sense, ids.of(*item))),
        };
        if let Err(error) = forgotten {
            log.refusal(None, sense, &error);
        }
    }
}

fn decide(
    HostedWorld { world, entities, entries, log, .. }: &mut HostedWorld,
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
            log.refusal(entities.get(&agent.key()).copied(), world.name(entry), error);
        }
        for made in decisions.iter() {
            let entity = entities.get(&made.agent().key());
            let Some(Ok((entity, .., mut choices))) = entity.map(|it| npcs.get_mut(*it)) else {
                continue;
            };
            let own = choices.bypass_change_detection();
            let is_resumed = own.take_resumed(entry);
            let choice = own.of(entry, world);
            let changed =
                made.changed() || is_resumed && choice.ticket().or(made.ticket()).is_some();
            let differs = choice.update(made, entry, world);
            if changed || !made.ended().is_empty() {
                decided.write(Decided {
                    entity,
                    entry: world.name(entry).into(),
                    choice: choice.clone(),
                    changed,
                    ended: made.ended().into(),
                });
            }
            if differs || is_resumed && changed {
                choices.set_changed();
            }
        }
    }
}

fn agent_of(worlds: &mut Worlds, entity: Entity) -> Option<(&mut HostedWorld, temperament::Agent)> {
    let (behavior, key) = worlds.agents.get(&entity)?;
    let hosted = worlds.by_behavior.get_mut(behavior)?;
    let agent = hosted.world.agent(*key).ok()?;
    Some((hosted, agent))
}
