//! What the reports call each of a world's events.

use temperament_runtime::{World, WorldEvent, text};

use crate::words;

/// The call's name, as a test or a recording has it. The reports leave out one that has none.
pub fn verb(event: &WorldEvent) -> Option<&'static str> {
    Some(match event {
        WorldEvent::Spawned { .. } => "spawn",
        WorldEvent::Despawned { .. } => "remark",
        WorldEvent::Advanced { .. } => "advance",
        WorldEvent::Set { .. } | WorldEvent::SetTime { .. } | WorldEvent::SetDay { .. } => "set",
        WorldEvent::Saw { .. } => "see",
        WorldEvent::Emitted { .. } => "emit",
        WorldEvent::Decided { .. } => "decide",
        WorldEvent::Ended { failed: false, .. } => "finish",
        WorldEvent::Ended { failed: true, .. } => "fail",
        WorldEvent::Reloaded { .. } => "reload",
        _ => return None,
    })
}

/// What follows the verb.
pub fn detail(event: &WorldEvent, world: &World) -> String {
    match event {
        WorldEvent::Despawned { .. } => "despawns".into(),
        WorldEvent::Set { var, value, .. } => {
            format!("{} = {}", world.name(*var), words::value(world, *value))
        }
        WorldEvent::SetTime { .. } => format!("time = {}", text::time_of_day(world.time())),
        WorldEvent::SetDay { day, .. } => format!("day = {}", text::number(*day)),
        WorldEvent::Saw { sense, ids, .. } => {
            format!("{}: {}", world.name(*sense), text::count(ids.len(), "item"))
        }
        WorldEvent::Emitted { event, amount: 1.0, .. } => world.name(*event).into(),
        WorldEvent::Emitted { event, amount, .. } => {
            format!("{} {}", world.name(*event), text::number(*amount))
        }
        WorldEvent::Decided { decision, .. } => words::choice(world, decision.steps()),
        _ => String::new(),
    }
}

/// The lane of the page that marks it, and whether that is an emitted event's.
pub fn lane(event: &WorldEvent, world: &World) -> Option<(String, bool)> {
    match event {
        WorldEvent::Spawned { .. } | WorldEvent::Advanced { .. } | WorldEvent::Decided { .. } => {
            None
        }
        WorldEvent::Emitted { event, .. } => Some((world.name(*event).into(), true)),
        _ => Some((verb(event)?.into(), false)),
    }
}
