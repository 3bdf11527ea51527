//! Calls, written as the statements of a test.

use std::collections::BTreeSet;

use temperament_calls::{Call, Id, Item, Json};
use temperament_compiler::{FileId, format::format};
use temperament_runtime::text;

use super::{Settable, rounded};

/// A whole test in the one style, with the notes as its first comments.
pub fn test_text(name: &str, notes: &[String], seed: u64, lines: &[String]) -> String {
    let comments = notes.iter().flat_map(|note| note.lines()).map(|line| format!("// {line}"));
    let seed = (seed > 0).then(|| format!("seed {seed}"));
    let body: Vec<_> = comments.chain(seed).chain(lines.iter().cloned()).collect();
    let text = format!("test \"{name}\" {{\n{}\n}}\n", body.join("\n"));
    format(FileId::default(), &text).unwrap_or(text)
}

/// The lines that make these calls on one agent, with numbers to so many significant digits.
pub fn statements(calls: &[Call], digits: usize) -> Vec<String> {
    statements_with(calls, digits, &[])
}

/// The same for calls that may write these item memories and item tanks, or be about several
/// agents, whose keys count from 1.
pub fn statements_with(calls: &[Call], digits: usize, settables: &[Settable]) -> Vec<String> {
    let item = |name: &str, id: &Id| {
        let sense = settables.iter().find(|it| it.name == name).and_then(|it| it.sense.as_ref());
        sense.map_or(id.0.to_string(), |sense| format!("{sense}({})", id.0))
    };
    let are_several = calls.iter().filter(|call| matches!(call, Call::Spawn { .. })).count() > 1;
    let mut in_hand = None;
    let number = |number| text::significant(number, digits);
    let within =
        |entry: &Option<String>| entry.as_ref().map_or("".into(), |it| format!(" in {it}"));
    let mut lines = Vec::new();
    for call in calls {
        let agent = subject(call).filter(|_| are_several);
        if let Some(agent) = agent.filter(|agent| in_hand.replace(*agent) != Some(*agent))
            && !matches!(call, Call::Spawn { .. })
        {
            lines.push(format!("with agent{}", agent.0));
        }
        let line = match call {
            Call::Spawn { archetype, agent, .. } if are_several => {
                format!("spawn {archetype} as agent{}", agent.0)
            }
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
            Call::Set { name, item: Some(id), value, .. } => {
                format!("set {}.{name} = {}", item(name, id), literal(value, number))
            }
            Call::Set { name, value: Json::Item(id), .. } => {
                format!("set {name} = {}", item(name, id))
            }
            Call::Set { name, value, .. } => format!("set {name} = {}", literal(value, number)),
            Call::See { sense, items, .. } if items.is_empty() => format!("see {sense} {{}}"),
            Call::See { sense, items, .. } => {
                lines.push(format!("see {sense} {{"));
                lines.extend(table(items, number));
                "}".into()
            }
            Call::Emit { event, amount, by, .. } => {
                let amount = amount.map(|it| format!(" {}", number(it.0))).unwrap_or_default();
                let by = by.map(|id| format!(" by {}", id.0)).unwrap_or_default();
                format!("emit {event}{amount}{by}")
            }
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

fn subject(call: &Call) -> Option<Id> {
    match call {
        Call::Spawn { agent, .. }
        | Call::See { agent, .. }
        | Call::Emit { agent, .. }
        | Call::Decide { agent, .. } => Some(*agent),
        Call::Finish(ending) | Call::Fail(ending) => Some(ending.agent),
        Call::Set { agent, .. } => *agent,
        _ => None,
    }
}

pub fn literal(value: &Json, number: impl Fn(f64) -> String) -> String {
    match value {
        Json::Number(it) => number(it.0),
        Json::Bool(truth) => truth.to_string(),
        Json::Word(word) => word.clone(),
        Json::Point(parts) => {
            let shown = parts.iter().enumerate().filter(|(axis, part)| *axis < 2 || part.0 != 0.0);
            text::call("point", shown.map(|(_, part)| number(part.0)))
        }
        Json::Item(id) => id.0.to_string(),
        Json::Nothing => "nothing".into(),
    }
}

fn table(items: &[Item], number: impl Fn(f64) -> String + Copy) -> Vec<String> {
    let fields: BTreeSet<&String> = items.iter().flat_map(|item| item.fields.keys()).collect();
    let header: String = fields.iter().map(|name| format!(" {name} |")).collect();
    let rows = items.iter().map(|item| {
        let cells = fields.iter().map(|name| item.fields.get(*name).map(|it| literal(it, number)));
        let cells: String = cells.map(|cell| format!(" {} |", cell.unwrap_or_default())).collect();
        format!("| {} |{cells}", item.id.0)
    });
    [format!("| id |{header}")].into_iter().chain(rows).collect()
}
