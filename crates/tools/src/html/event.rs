//! What the reports call each of a world's events.

use serde::Serialize;
use temperament_calls::USUAL_AMOUNT;
use temperament_runtime::{Event, World, WorldEvent, text};

use super::profile::is_present;
use crate::{Moment, words};

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LaneKind {
    Event,
    Received,
    Sent,
    /// A spawn, a despawn, a load, a reload or a `forget`.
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
        WorldEvent::SetLevel { .. } => "set",
        WorldEvent::Saw { .. } => "see",
        WorldEvent::Emitted { .. } | WorldEvent::Sent { .. } => "emit",
        WorldEvent::Delivered { .. } => "receive",
        WorldEvent::Forgot { .. } => "forget",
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
        WorldEvent::SetLevel { var, item, level, .. } => {
            format!("{} of {item} = {}", world.name(*var), text::number(*level))
        }
        WorldEvent::Forgot { sense, item, .. } => format!("{}({item})", world.name(*sense)),
        WorldEvent::Emitted { event, amount, source, .. } => {
            occurrence(world, *event, *amount, *source)
        }
        WorldEvent::Sent { event, amount, source, to, .. } => {
            format!("{} to {}", occurrence(world, *event, *amount, *source), to.0)
        }
        WorldEvent::Delivered { from, .. } => format!("{} from {}", message(event, world), from.0),
        WorldEvent::Decided { decision, .. } => words::choice(world, decision.steps()),
        _ => String::new(),
    }
}

/// What a delivered message says. Its source goes without saying if that is its sender.
pub fn message(delivered: &WorldEvent, world: &World) -> String {
    let WorldEvent::Delivered { from, event, amount, source, .. } = *delivered else {
        return String::new();
    };
    occurrence(world, event, amount, source.filter(|source| *source != from.0))
}

/// `insulted 35 by 7`.
fn occurrence(world: &World, event: Event, amount: f64, source: Option<u64>) -> String {
    let amount = (amount != USUAL_AMOUNT).then(|| format!(" {}", text::number(amount)));
    let source = source.map(|source| format!(" by {source}"));
    [Some(world.name(event).into()), amount, source]
        .into_iter()
        .flatten()
        .collect::<Vec<String>>()
        .concat()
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
        WorldEvent::Forgot { .. } => (LaneKind::Life, "forget"),
        _ if !replaces_state(event) => (LaneKind::Call, verb(event)?),
        _ if is_present(now) => (LaneKind::Life, verb(event)?),
        _ => (LaneKind::Life, "despawn"),
    };
    Some((kind, name.into()))
}
