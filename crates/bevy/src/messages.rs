//! What the game tells its agents, and what it hears back.

use std::borrow::Cow;

use bevy_asset::AssetId;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use temperament::{Agent, Changes, Diagnostic, Error, Ticket, World};

use crate::items::EntityIds;
use crate::{Behavior, Choice, ItemId};

/// That of an event which is given none.
const USUAL_AMOUNT: f64 = 100.0;

/// Reports an event to an agent.
#[derive(Message, Clone, Debug)]
pub struct Emit {
    entity: Entity,
    event: Cow<'static, str>,
    amount: f64,
    source: Option<ItemId>,
}

/// Writes one item's level in an agent's item tank.
#[derive(Message, Clone, Debug)]
pub struct SetLevel {
    entity: Entity,
    tank: Cow<'static, str>,
    item: ItemId,
    level: f64,
}

/// Makes every agent forget an item, as when it has died: choices that target it end, its levels
/// go to rest, and memories of it empty. It goes to every program that has the sense.
///
/// For an entity that was an agent, send it by the tick after its despawn.
#[derive(Message, Clone, Debug)]
pub struct Forget {
    pub(crate) sense: Cow<'static, str>,
    pub(crate) item: ItemId,
}

/// Reports that a choice has been carried out. A stale ticket is ignored.
#[derive(Message, Clone, Copy, Debug)]
pub struct Finish {
    /// The agent.
    pub entity: Entity,
    /// From [`Choice::ticket`].
    pub ticket: Ticket,
}

/// Reports that a choice couldn't be carried out, which puts its candidate into retry. A stale
/// ticket is ignored.
#[derive(Message, Clone, Copy, Debug)]
pub struct Fail {
    /// The agent.
    pub entity: Entity,
    /// From [`Choice::ticket`].
    pub ticket: Ticket,
}

/// Sent when an agent's choice changes or is loaded from a save, or one ends that the game didn't
/// end.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Decided {
    /// The agent.
    pub entity: Entity,
    /// The entry's name.
    pub entry: String,
    /// What the agent is now to do.
    pub choice: Choice,
    /// Whether that differs from its choice until now.
    pub changed: bool,
    /// Earlier choices that are over, though the game didn't end them. Each appears once.
    pub ended: Vec<Ticket>,
}

/// Sent when an edited program has been swapped in.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Reloaded {
    /// Which program.
    pub behavior: AssetId<Behavior>,
    /// What the edit added, removed and changed.
    pub changes: Changes,
}

/// Sent when an edit has errors, so that the last good program keeps running.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct NotReloaded {
    /// Which program.
    pub behavior: AssetId<Behavior>,
    /// The errors, as lines for an on-screen console.
    pub text: String,
    /// Those of them that have a place in a source file.
    pub diagnostics: Vec<Diagnostic>,
}

impl Emit {
    /// An event with the usual amount of 100.
    pub fn new(entity: Entity, event: impl Into<Cow<'static, str>>) -> Self {
        Self { entity, event: event.into(), amount: USUAL_AMOUNT, source: None }
    }

    /// Gives it an amount of its own, such as the damage taken.
    pub fn with_amount(self, amount: impl Into<f64>) -> Self {
        Self { amount: amount.into(), ..self }
    }

    /// Gives it a source: the id or the entity of the item that caused it.
    pub fn by(self, source: impl Into<ItemId>) -> Self {
        Self { source: Some(source.into()), ..self }
    }
}

impl SetLevel {
    /// The level is clamped into the tank's range.
    pub fn new(
        entity: Entity,
        tank: impl Into<Cow<'static, str>>,
        item: impl Into<ItemId>,
        level: impl Into<f64>,
    ) -> Self {
        Self { entity, tank: tank.into(), item: item.into(), level: level.into() }
    }
}

impl Forget {
    /// An id or an entity, as an item of this sense.
    pub fn new(sense: impl Into<Cow<'static, str>>, item: impl Into<ItemId>) -> Self {
        Self { sense: sense.into(), item: item.into() }
    }
}

/// Messages that wait for a tick, or for their agent's program to load.
#[derive(Resource, Default)]
pub(crate) struct MessageQueue {
    pub pending: Vec<(Entity, Pending)>,
    pub forgotten: Vec<Forget>,
    finishes: MessageCursor<Finish>,
    failures: MessageCursor<Fail>,
    levels: MessageCursor<SetLevel>,
    events: MessageCursor<Emit>,
    forgets: MessageCursor<Forget>,
}

pub(crate) enum Pending {
    Finish(Ticket),
    Fail(Ticket),
    SetLevel(SetLevel),
    Emit(Emit),
}

impl Pending {
    pub fn deliver(&self, world: &mut World, agent: Agent, ids: &EntityIds) -> Result<(), Error> {
        match self {
            Pending::Finish(ticket) => world.finish(agent, *ticket).map(drop),
            Pending::Fail(ticket) => world.fail(agent, *ticket).map(drop),
            Pending::SetLevel(SetLevel { tank, item, level, .. }) => {
                world.set_level(agent, world.var(tank)?, ids.of(*item), *level)
            }
            Pending::Emit(Emit { event, amount, source: None, .. }) => {
                world.emit_amount(agent, world.event(event)?, *amount)
            }
            Pending::Emit(Emit { event, amount, source: Some(source), .. }) => {
                world.emit_by(agent, world.event(event)?, *amount, ids.of(*source))
            }
        }
    }

    pub fn subject(&self) -> &str {
        match self {
            Pending::Finish(_) | Pending::Fail(_) => "ticket",
            Pending::SetLevel(write) => &write.tank,
            Pending::Emit(emit) => &emit.event,
        }
    }
}

pub(crate) fn collect(
    queue: ResMut<MessageQueue>,
    finished: Res<Messages<Finish>>,
    failed: Res<Messages<Fail>>,
    written: Res<Messages<SetLevel>>,
    emitted: Res<Messages<Emit>>,
    forgot: Res<Messages<Forget>>,
) {
    let MessageQueue { pending, forgotten, finishes, failures, levels, events, forgets } =
        queue.into_inner();
    pending.extend(finishes.read(&finished).map(|it| (it.entity, Pending::Finish(it.ticket))));
    pending.extend(failures.read(&failed).map(|it| (it.entity, Pending::Fail(it.ticket))));
    pending.extend(levels.read(&written).map(|it| (it.entity, Pending::SetLevel(it.clone()))));
    pending.extend(events.read(&emitted).map(|it| (it.entity, Pending::Emit(it.clone()))));
    forgotten.extend(forgets.read(&forgot).cloned());
}
