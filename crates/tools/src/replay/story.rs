//! One agent's part in a recording: what happened to it, and each change of choice.

use temperament_calls::{Call, Id, Json, USUAL_AMOUNT};
use temperament_runtime::{Decision, Key, Tank, World, WorldEvent, text};

use super::{Playback, subject};
use crate::timeline::Kind;
use crate::{Result, situation, words};

pub struct Row {
    pub elapsed: f64,
    pub time_of_day: f64,
    pub line: u64,
    pub kind: Kind,
    pub text: String,
    /// How often in a row it happened.
    pub times: u64,
    /// After the last of those.
    pub tanks: Vec<Tank>,
}

pub fn story(mut playback: Playback<'_>, key: Id) -> Result<Vec<Row>> {
    let mut rows = Vec::<Row>::new();
    let mut has_chosen = false;
    let follower = playback.world.follow();
    while let Some(call) = playback.next_call()? {
        let before = (playback.elapsed(), playback.world.time());
        let was_there = playback.world.agent(Key(key.0)).is_ok();
        let decision = playback.make(&call)?;
        let events = playback.world.events(&follower).unwrap_or_default();
        let world = &playback.world;
        let mut add = |(elapsed, time_of_day), (kind, text)| {
            let tanks = world.agent(Key(key.0)).and_then(|it| world.tanks(it)).unwrap_or_default();
            match rows.last_mut().filter(|last| last.kind == kind && last.text == text) {
                Some(last) => {
                    last.times += 1;
                    last.tanks = tanks;
                }
                None => {
                    let line = playback.calls.line;
                    rows.push(Row { elapsed, time_of_day, line, kind, text, times: 1, tanks });
                }
            }
        };
        // Messages come before any time passes.
        for message in events.iter().filter_map(|event| message(world, Key(key.0), event)) {
            add(before, message);
        }
        let is_own = subject(&call) == Some(key);
        let told = match decision {
            Some(made) if is_own && (made.changed() || !has_chosen) => {
                has_chosen = true;
                Some((Kind::Choice, choice(world, &call, &made)))
            }
            _ if is_own => own_call(world, key, &call),
            _ if was_there => shared_call(&call),
            _ => None,
        };
        if let Some(told) = told {
            add((playback.elapsed(), world.time()), told);
        }
    }
    Ok(rows)
}

fn within(world: &World, key: Id, text: &str, entry: &Option<String>) -> String {
    match situation::unless_default(world, key, entry) {
        Some(entry) => format!("{text} in {entry}"),
        None => text.to_owned(),
    }
}

fn choice(world: &World, call: &Call, made: &Decision) -> String {
    let steps = words::choice(world, made.steps());
    let Some((key, entry)) = situation::decider(call) else { return steps };
    let current =
        situation::find(world, key, entry).and_then(|(agent, entry)| world.current(agent, entry));
    let stage = current.ok().flatten().and_then(|choice| {
        let stage = choice.stage?;
        let after = stage.after.map(|why| format!("; the last is over: {why}")).unwrap_or_default();
        Some(format!(" ({} {}/{}{after})", choice.motive, stage.index + 1, stage.count))
    });
    within(world, key, &steps, entry) + &stage.unwrap_or_default()
}

fn own_call(world: &World, key: Id, call: &Call) -> Option<(Kind, String)> {
    Some(match call {
        Call::Spawn { archetype, .. } => (Kind::Spawn, format!("spawns as {archetype}")),
        Call::Despawn { .. } => (Kind::Spawn, "despawns".into()),
        Call::Emit { event, amount, by, .. } => {
            (Kind::Event, occurrence(event, amount.map(|it| it.0), by.map(|it| it.0)))
        }
        Call::Set { name, item: Some(item), value: Json::Number(level), .. } => {
            (Kind::Remark, format!("{name} of {} is set to {}", item.0, text::rough(level.0)))
        }
        Call::Finish(ending) => (Kind::Remark, within(world, key, "finishes", &ending.entry)),
        Call::Fail(ending) => (Kind::Remark, within(world, key, "fails", &ending.entry)),
        _ => return None,
    })
}

/// A call that reaches every agent.
fn shared_call(call: &Call) -> Option<(Kind, String)> {
    Some(match call {
        Call::Program { .. } => (Kind::Spawn, "the program is reloaded".into()),
        Call::Restore { .. } => (Kind::Spawn, "a save is loaded".into()),
        Call::Forget { sense, item } => (Kind::Remark, format!("forgets {sense}({})", item.0)),
        _ => return None,
    })
}

fn message(world: &World, key: Key, event: &WorldEvent) -> Option<(Kind, String)> {
    let WorldEvent::Delivered { agent, from, event, amount, source, .. } = *event else {
        return None;
    };
    let amount = (amount != USUAL_AMOUNT).then_some(amount);
    let what = occurrence(world.name(event), amount, source.filter(|source| *source != from.0));
    if agent.key() == key {
        Some((Kind::Event, format!("{what} from {}", from.0)))
    } else {
        (from == key).then(|| (Kind::Remark, format!("sends {what} to {}", agent.key().0)))
    }
}

/// `insulted 35 by 7`.
fn occurrence(event: &str, amount: Option<f64>, source: Option<u64>) -> String {
    let amount = amount.map(|amount| format!(" {}", text::rough(amount))).unwrap_or_default();
    let source = source.map(|source| format!(" by {source}")).unwrap_or_default();
    format!("{event}{amount}{source}")
}
