//! Calls, written as the statements of a test.

use std::collections::BTreeSet;

use temperament_calls::{Call, Item, Json};
use temperament_runtime::text;
use unicode_width::UnicodeWidthStr;

use super::rounded;

/// The lines that make these calls on one agent, with numbers to so many significant digits.
pub fn statements(calls: &[Call], digits: usize) -> Vec<String> {
    let number = |number: f64| match rounded(number, digits) {
        number if number == 0.0 || (1e-6..1e15).contains(&number.abs()) => number.to_string(),
        number => format!("{number:e}"),
    };
    let within =
        |entry: &Option<String>| entry.as_ref().map_or("".into(), |it| format!(" in {it}"));
    let mut lines = Vec::new();
    for call in calls {
        let line = match call {
            Call::Spawn { archetype, .. } => format!("spawn {archetype}"),
            Call::Dial { time: Some(time), .. } => match time.0 % 60.0 {
                0.0 => format!("set time = {}", text::time_of_day(time.0)),
                rest => format!(
                    "set time = {} + {}s",
                    text::time_of_day(time.0),
                    number(rounded(rest, 11))
                ),
            },
            Call::Dial { day: Some(day), .. } => format!("set day = {}", day.0),
            Call::Set { name, value, .. } => format!("set {name} = {}", literal(value, number)),
            Call::See { sense, items, .. } if items.is_empty() => format!("see {sense} {{}}"),
            Call::See { sense, items, .. } => {
                lines.push(format!("see {sense} {{"));
                lines.extend(table(items, number));
                "}".into()
            }
            Call::Emit { event, amount: Some(it), .. } => format!("emit {event} {}", number(it.0)),
            Call::Emit { event, .. } => format!("emit {event}"),
            Call::Advance { seconds, .. } => format!("wait {}s", number(seconds.0)),
            Call::Decide { entry, .. } => format!("decide{}", within(entry)),
            Call::Finish(ending) => format!("finish{}", within(&ending.entry)),
            Call::Fail(ending) => format!("fail{}", within(&ending.entry)),
            _ => continue,
        };
        lines.push(line);
    }
    lines
}

pub fn literal(value: &Json, number: impl Fn(f64) -> String) -> String {
    match value {
        Json::Number(it) => number(it.0),
        Json::Bool(truth) => truth.to_string(),
        Json::Word(word) => word.clone(),
        Json::Point(parts) => {
            let shown = parts.iter().enumerate().filter(|(axis, part)| *axis < 2 || part.0 != 0.0);
            let shown: Vec<_> = shown.map(|(_, part)| number(part.0)).collect();
            format!("point({})", shown.join(", "))
        }
        Json::Item(id) => id.0.to_string(),
    }
}

fn table(items: &[Item], number: impl Fn(f64) -> String + Copy) -> Vec<String> {
    let fields: BTreeSet<&String> = items.iter().flat_map(|item| item.fields.keys()).collect();
    let header = ["id".to_owned()].into_iter().chain(fields.iter().map(|name| name.to_string()));
    let mut rows = vec![header.collect::<Vec<_>>()];
    for item in items {
        let cell = |name: &&String| item.fields.get(*name).map(|value| literal(value, number));
        let cells = fields.iter().map(|name| cell(name).unwrap_or_default());
        rows.push([item.id.0.to_string()].into_iter().chain(cells).collect());
    }
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=fields.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        let cells =
            cells.map(|(cell, width)| format!(" {cell}{} |", " ".repeat(width - cell.width())));
        format!("  |{}", cells.collect::<String>())
    };
    rows.iter().map(line).collect()
}
