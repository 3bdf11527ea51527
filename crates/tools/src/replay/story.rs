//! One agent's part in a recording: what happened to it, and each change of choice.

use temperament_calls::{Call, Id};
use temperament_runtime::{Key, Tank, text};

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
    while let Some(call) = playback.next_call()? {
        let was_there = playback.world.agent(Key(key.0)).is_ok();
        let decision = playback.make(&call)?;
        let world = &playback.world;
        let within = |text: &str, entry| match situation::unless_default(world, key, entry) {
            Some(entry) => format!("{text} in {entry}"),
            None => text.to_owned(),
        };
        let (kind, text) = match (&call, decision) {
            (Call::Program { .. }, _) if was_there => {
                (Kind::Spawn, "the program is reloaded".into())
            }
            (Call::Restore { .. }, _) if was_there => (Kind::Spawn, "a save is loaded".into()),
            _ if subject(&call) != Some(key) => continue,
            (Call::Spawn { archetype, .. }, _) => (Kind::Spawn, format!("spawns as {archetype}")),
            (Call::Despawn { .. }, _) => (Kind::Spawn, "despawns".into()),
            (Call::Emit { event, amount, .. }, _) => {
                let amount = amount.map(|amount| format!(" {}", text::rough(amount.0)));
                (Kind::Event, format!("{event}{}", amount.unwrap_or_default()))
            }
            (Call::Finish(ending), _) => (Kind::Remark, within("finishes", &ending.entry)),
            (Call::Fail(ending), _) => (Kind::Remark, within("fails", &ending.entry)),
            (Call::Decide { entry, .. } | Call::Commit { entry, .. }, Some(decision))
                if decision.changed() || !has_chosen =>
            {
                has_chosen = true;
                (Kind::Choice, within(&words::choice(world, decision.steps()), entry))
            }
            _ => continue,
        };
        let tanks = world.agent(Key(key.0)).and_then(|it| world.tanks(it)).unwrap_or_default();
        match rows.last_mut().filter(|last| last.kind == kind && last.text == text) {
            Some(last) => {
                last.times += 1;
                last.tanks = tanks;
            }
            None => {
                let elapsed = playback.elapsed();
                rows.push(Row {
                    elapsed,
                    time_of_day: world.time(),
                    line: playback.calls.line,
                    kind,
                    text,
                    times: 1,
                    tanks,
                });
            }
        }
    }
    Ok(rows)
}
