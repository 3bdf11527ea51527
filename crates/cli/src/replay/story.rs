//! One agent's part in a recording: what happened to it, and each change of choice.

use anstyle::Style;
use temperament::Key;
use temperament::calls::{Call, Id};
use unicode_width::UnicodeWidthStr;

use super::{Playback, subject};
use crate::output::{ACCENT, BOLD, DIM, Out, PLAIN, WARN};
use crate::{Trouble, situation, words};

/// Columns that the tanks leave room for; a longer row pushes its own tanks right.
const TEXT_WIDTH: usize = 40;

pub struct Story(Vec<Row>);

struct Row {
    time: String,
    line: u64,
    style: Style,
    text: String,
    /// How often in a row it happened.
    times: u64,
    tanks: String,
}

impl Story {
    pub fn of(mut playback: Playback<'_>, key: Id) -> Result<Story, Trouble> {
        let (mut rows, mut has_chosen) = (Vec::<Row>::new(), false);
        while let Some(call) = playback.next()? {
            let was_there = playback.world.agent(Key(key.0)).is_ok();
            let decision = playback.make(&call)?;
            let within =
                |text: &str, entry| match situation::unless_default(&playback.world, key, entry) {
                    Some(entry) => format!("{text} in {entry}"),
                    None => text.to_owned(),
                };
            let (style, text) = match (&call, decision) {
                (Call::Program { .. }, _) if was_there => {
                    (BOLD, "● the program is reloaded".into())
                }
                (Call::Restore { .. }, _) if was_there => (BOLD, "● a save is loaded".into()),
                _ if subject(&call) != Some(key) => continue,
                (Call::Spawn { archetype, .. }, _) => (BOLD, format!("● spawns as {archetype}")),
                (Call::Despawn { .. }, _) => (BOLD, "● despawns".into()),
                (Call::Emit { event, amount, .. }, _) => {
                    let amount = amount.map(|amount| format!(" {}", words::rough(amount.0)));
                    (WARN, format!("! {event}{}", amount.unwrap_or_default()))
                }
                (Call::Finish(ending), _) => (PLAIN, within("· finishes", &ending.entry)),
                (Call::Fail(ending), _) => (PLAIN, within("· fails", &ending.entry)),
                (Call::Decide { entry, .. } | Call::Commit { entry, .. }, Some(decision))
                    if decision.changed() || !has_chosen =>
                {
                    has_chosen = true;
                    (
                        ACCENT,
                        within(
                            &format!("▶ {}", words::choice(&playback.world, decision.steps())),
                            entry,
                        ),
                    )
                }
                _ => continue,
            };
            let tanks = tanks(&playback, key);
            match rows.last_mut().filter(|last| last.text == text) {
                Some(last) => (last.times, last.tanks) = (last.times + 1, tanks),
                None => {
                    let (time, line) = (words::duration(playback.elapsed()), playback.calls.line);
                    rows.push(Row { time, line, style, text, times: 1, tanks });
                }
            }
        }
        rows.iter_mut()
            .filter(|row| row.times > 1)
            .for_each(|row| row.text += &format!(" ×{}", row.times));
        Ok(Story(rows))
    }

    pub fn print(&self, out: &mut Out) {
        let widest = |width: fn(&Row) -> usize| self.0.iter().map(width).max().unwrap_or(0).max(4);
        let (time, line) = (widest(|row| row.time.len()), widest(|row| row.line.to_string().len()));
        let text = widest(|row| row.text.width()).min(TEXT_WIDTH);
        out.line(DIM, format_args!("  {:>line$}  {:>time$}", "line", "time"));
        for row in &self.0 {
            out.text(DIM, format_args!("  {:>line$}  {:>time$}  ", row.line, row.time));
            out.text(row.style, &row.text);
            if !row.tanks.is_empty() {
                out.raw(" ".repeat(text.saturating_sub(row.text.width()) + 2))
                    .text(DIM, &row.tanks);
            }
            out.end_line();
        }
    }
}

/// The levels of those that aren't empty.
fn tanks(playback: &Playback<'_>, key: Id) -> String {
    let world = &playback.world;
    let tanks = world.agent(Key(key.0)).and_then(|agent| world.tanks(agent)).unwrap_or_default();
    let filled = tanks.iter().filter(|tank| tank.level != 0.0);
    let levels = filled.map(|tank| format!("{} {}", tank.name, words::rough(tank.level)));
    levels.collect::<Vec<_>>().join(", ")
}
