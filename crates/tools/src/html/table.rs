//! The series of a run as CSV: a row for each event, with nothing thinned.

use std::borrow::Cow;

use temperament_runtime::{Key, WorldEvent, text};

use super::event;
use super::profile::{self, Profile, entry_name, read};
use crate::Moment;

const FIXED: [&str; 10] =
    ["elapsed", "day", "time", "agent", "archetype", "call", "entry", "detail", "changed", "score"];
/// Tells a spreadsheet that the file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The tanks, members and windows of every agent in the run.
#[derive(Default)]
pub struct Columns {
    tanks: Vec<String>,
    /// A group and one of its members.
    scores: Vec<(String, String)>,
    windows: Vec<String>,
}

pub struct Table {
    columns: Columns,
    writer: csv::Writer<Vec<u8>>,
    /// A step's row, which the same agent's decision makes needless.
    step: Option<(Key, Vec<Cell>)>,
}

enum Cell {
    Text(String),
    /// NaN is an empty cell.
    Number(f64),
}

/// Keeps a spreadsheet from taking somebody's text for a formula.
fn as_text(text: &str) -> Cow<'_, str> {
    match text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@'])
    {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

impl Columns {
    pub fn include(&mut self, profile: &Profile) {
        fn add<T: PartialEq>(known: &mut Vec<T>, items: impl Iterator<Item = T>) {
            for item in items {
                if !known.contains(&item) {
                    known.push(item);
                }
            }
        }
        add(&mut self.tanks, profile.tanks.iter().map(|tank| tank.name.clone()));
        add(&mut self.windows, profile.windows.iter().map(|(name, _)| name.clone()));
        for group in profile.entries.iter().flat_map(|entry| &entry.groups) {
            add(
                &mut self.scores,
                group.members.iter().map(|it| (group.name.clone(), it.name.clone())),
            );
        }
    }
}

impl Table {
    pub fn new(columns: Columns) -> Table {
        let header = (FIXED.iter().map(|name| (*name).to_owned()))
            .chain(columns.tanks.iter().map(|name| format!("tank:{name}")))
            .chain(columns.scores.iter().map(|(group, member)| format!("score:{group}.{member}")))
            .chain(columns.windows.iter().map(|name| format!("window:{name}")));
        let header = header.map(Cell::Text).collect();
        let writer = csv::Writer::from_writer(BYTE_ORDER_MARK.into());
        let mut table = Table { columns, writer, step: None };
        table.write(header);
        table
    }

    pub fn event(&mut self, now: Moment<'_>, profile: &Profile, event: &WorldEvent) {
        let key = now.agent.key();
        if let Some((stepped, row)) = self.step.take()
            && !(stepped == key && matches!(event, WorldEvent::Decided { .. }))
        {
            self.write(row);
        }
        let row = self.row(now, profile, event);
        match event {
            WorldEvent::Advanced { .. } => self.step = Some((key, row)),
            _ => self.write(row),
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        if let Some((_, row)) = self.step.take() {
            self.write(row);
        }
        self.writer.into_inner().unwrap_or_default()
    }

    fn row(&self, now: Moment<'_>, profile: &Profile, event: &WorldEvent) -> Vec<Cell> {
        let (entry, changed, score) = match event {
            WorldEvent::Decided { entry, decision, .. } => {
                (entry_name(now, *entry), f64::from(decision.changed()), decision.score())
            }
            WorldEvent::Ended { entry, .. } => (entry_name(now, *entry), f64::NAN, f64::NAN),
            _ => ("", f64::NAN, f64::NAN),
        };
        // The format has always had this name for it.
        let call = event::verb(event).map_or("", |it| if it == "despawn" { "remark" } else { it });
        let time = now.world.time();
        let mut row = vec![
            Cell::Text(now.elapsed.to_string()),
            Cell::Number(now.world.day()),
            Cell::Text(format!("{}:{:02}", text::time_of_day(time), time as u64 % 60)),
            Cell::Text(now.agent.key().0.to_string()),
            Cell::Text(profile.archetype.clone()),
            Cell::Text(call.into()),
            Cell::Text(entry.into()),
            Cell::Text(event::detail(event, now.world)),
            Cell::Number(changed),
            Cell::Number(score),
        ];
        let tanks = self.columns.tanks.iter().map(|name| {
            profile.tanks.iter().find(|tank| tank.name == *name).map(|tank| read(now, tank.var))
        });
        let scores = (self.columns.scores.iter())
            .map(|(group, member)| Some(profile::score(now.explanation?, group, member)));
        let windows = self.columns.windows.iter().map(|name| {
            profile.windows.iter().find(|it| it.0 == *name).map(|(_, var)| read(now, *var))
        });
        let values = tanks.chain(scores).chain(windows);
        row.extend(values.map(|value| Cell::Number(value.unwrap_or(f64::NAN))));
        row
    }

    fn write(&mut self, row: Vec<Cell>) {
        let cells = row.into_iter().map(|cell| match cell {
            Cell::Text(text) => as_text(&text).into_owned(),
            Cell::Number(value) if value.is_finite() => text::number(value),
            Cell::Number(_) => String::new(),
        });
        // Rows are of one length, and memory takes every write.
        let _ = self.writer.write_record(cells);
    }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn text_that_looks_like_a_formula_is_marked_as_text() {
        for text in ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", " =1"] {
            assert_eq!(as_text(text), format!("'{text}"));
        }
        assert_eq!(as_text("health = -3"), "health = -3");
    }
}
