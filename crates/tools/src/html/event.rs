//! What the reports call each of a world's events.

use serde::Serialize;
use temperament_runtime::{World, WorldEvent, text};

use super::profile::is_present;
use crate::{Moment, words};

/// That of an `emit` which gives none.
const DEFAULT_AMOUNT: f64 = 100.0;

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LaneKind {
    Event,
    /// A spawn, a despawn, a load or a reload.
    Life,
    Call,
}

/// The call's name, as a test or a recording has it. The reports leave out one that has none.
pub fn verb(event: &WorldEvent) -> Option<&'static str> {
    Some(match event {
        WorldEvent::Spawned { .. } => "spawn",
        WorldEvent::Despawned { .. } => "despawn",
        WorldEvent::Advanced { .. } => "advance",
        WorldEvent::Set { .. } | WorldEvent::SetTime { .. } | WorldEvent::SetDay { .. } => "set",
        WorldEvent::Saw { .. } => "see",
        WorldEvent::Emitted { .. } => "emit",
        WorldEvent::Decided { .. } => "decide",
        WorldEvent::Ended { failed: false, .. } => "finish",
        WorldEvent::Ended { failed: true, .. } => "fail",
        WorldEvent::Reloaded { .. } => "reload",
        WorldEvent::Loaded { .. } => "load",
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
        WorldEvent::Emitted { event, amount: DEFAULT_AMOUNT, .. } => world.name(*event).into(),
        WorldEvent::Emitted { event, amount, .. } => {
            format!("{} {}", world.name(*event), text::number(*amount))
        }
        WorldEvent::Decided { decision, .. } => words::choice(world, decision.steps()),
        _ => String::new(),
    }
}

/// Whether the agent's archetype and choices may be others after it.
pub fn replaces_state(event: &WorldEvent) -> bool {
    use WorldEvent::{Despawned, Loaded, Reloaded, Spawned};
    matches!(event, Spawned { .. } | Despawned { .. } | Loaded { .. } | Reloaded { .. })
}

/// The lane of the page that marks it.
pub fn lane(event: &WorldEvent, now: Moment<'_>) -> Option<(LaneKind, String)> {
    let (kind, name) = match event {
        WorldEvent::Advanced { .. } | WorldEvent::Decided { .. } => return None,
        WorldEvent::Emitted { event, .. } => (LaneKind::Event, now.world.name(*event)),
        _ if !replaces_state(event) => (LaneKind::Call, verb(event)?),
        _ if is_present(now) => (LaneKind::Life, verb(event)?),
        _ => (LaneKind::Life, "despawn"),
    };
    Some((kind, name.into()))
}
