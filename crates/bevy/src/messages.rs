//! What the game tells its agents, and what it hears back.

use std::borrow::Cow;

use bevy_asset::AssetId;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use temperament::{Agent, Changes, Diagnostic, Error, Ticket, World};

use crate::{Behavior, Choice};

/// Reports an event to an agent.
#[derive(Message, Clone, Debug)]
pub struct Emit {
    entity: Entity,
    event: Cow<'static, str>,
    amount: Option<f64>,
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
        Self { entity, event: event.into(), amount: None }
    }

    /// Gives it an amount of its own, such as the damage taken.
    pub fn with_amount(self, amount: impl Into<f64>) -> Self {
        Self { amount: Some(amount.into()), ..self }
    }
}

/// Messages that wait for a tick, or for their agent's program to load.
#[derive(Resource, Default)]
pub(crate) struct MessageQueue {
    pub pending: Vec<(Entity, Pending)>,
    cursors: (MessageCursor<Finish>, MessageCursor<Fail>, MessageCursor<Emit>),
}

pub(crate) enum Pending {
    Finish(Ticket),
    Fail(Ticket),
    Emit(Emit),
}

impl Pending {
    pub fn deliver(&self, world: &mut World, agent: Agent) -> Result<(), Error> {
        match self {
            Pending::Finish(ticket) => world.finish(agent, *ticket).map(drop),
            Pending::Fail(ticket) => world.fail(agent, *ticket).map(drop),
            Pending::Emit(Emit { event, amount: None, .. }) => {
                world.emit(agent, world.event(event)?)
            }
            Pending::Emit(Emit { event, amount: Some(amount), .. }) => {
                world.emit_amount(agent, world.event(event)?, *amount)
            }
        }
    }

    pub fn subject(&self) -> &str {
        match self {
            Pending::Finish(_) | Pending::Fail(_) => "ticket",
            Pending::Emit(emit) => &emit.event,
        }
    }
}

pub(crate) fn collect(
    queue: ResMut<MessageQueue>,
    finished: Res<Messages<Finish>>,
    failed: Res<Messages<Fail>>,
    emitted: Res<Messages<Emit>>,
) {
    let MessageQueue { pending, cursors } = queue.into_inner();
    pending.extend(cursors.0.read(&finished).map(|it| (it.entity, Pending::Finish(it.ticket))));
    pending.extend(cursors.1.read(&failed).map(|it| (it.entity, Pending::Fail(it.ticket))));
    pending.extend(cursors.2.read(&emitted).map(|it| (it.entity, Pending::Emit(it.clone()))));
}
