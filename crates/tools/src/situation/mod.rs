//! An agent's situation: the values that make it up, as a program declares them and a test sets them.

mod declarations;
mod scripts;
mod statements;

use std::path::Path;

use temperament_calls::{Call, Id, Json, Number, StepAnswer};
use temperament_compiler::{MemoryFiles, Options, compile};
use temperament_runtime::{Agent, Entry, Key, Step, World, text};

pub use declarations::{Declarations, Kind, Reads, Settable, Situation};
pub use scripts::{with_tests, without_expects};
pub use statements::{literal, statements, statements_with, test_text};

/// The key of a test's first agent.
pub const FIRST: Id = Id(1);
/// Significant digits that lose nothing of a number.
pub const EXACT: usize = 17;

/// A variant without its enum.
pub fn bare(variant: &str) -> &str {
    variant.rsplit('.').next().unwrap_or(variant)
}

pub fn number(number: f64) -> Json {
    Json::Number(Number(number))
}

pub fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits.saturating_sub(1)).parse().unwrap_or(number)
}

/// A constant as a file would write it: `0.5`, `50%`, `90s`, `06:30`.
pub fn quantity(text: &str) -> Option<f64> {
    quantity_in(text, 86_400.0)
}

/// The same in a program whose day lasts so many seconds: also `8gh` and `2days`.
pub fn quantity_in(text: &str, day: f64) -> Option<f64> {
    let files = MemoryFiles::from_iter([("x.npc", format!("day lasts {day}s\ninput x = {text}"))]);
    let program = compile(Path::new("x.npc"), &files, Options::default()).program?;
    program.schema().inputs.first()?.default.number()
}

/// Who a call asks to decide, and in which entry.
pub fn decider(call: &Call) -> Option<(Id, &Option<String>)> {
    match call {
        Call::Decide { agent, entry, .. } | Call::Commit { agent, entry, .. } => {
            Some((*agent, entry))
        }
        _ => None,
    }
}

pub fn decide(agent: Id, entry: Option<String>) -> Call {
    Call::Decide { agent, entry, explain: false, result: None }
}

pub fn find(
    world: &World,
    key: Id,
    entry: &Option<String>,
) -> temperament_runtime::Result<(Agent, Entry)> {
    let entry = entry.as_ref().map_or(Ok(Entry::DEFAULT), |name| world.entry(name))?;
    Ok((world.agent(Key(key.0))?, entry))
}

/// An entry's name, unless it is the one that the agent decides when none is named.
pub fn unless_default(world: &World, key: Id, entry: &Option<String>) -> Option<String> {
    let entry = entry.as_deref()?;
    let default = world.agent(Key(key.0)).and_then(|agent| world.default_entry(agent));
    (default.ok().flatten().map(|it| world.name(it)) != Some(entry)).then(|| entry.to_owned())
}

/// Steps by name, so that two programs' can be compared.
pub fn named<'a>(world: &World, steps: impl Iterator<Item = Step<'a>>) -> Vec<StepAnswer> {
    temperament_calls::DecisionAnswer::new(world, steps, 0.0, false, None, &[]).steps
}

/// As it follows `expect choice`.
pub fn choice(steps: &[StepAnswer]) -> String {
    let step = |step: &StepAnswer| {
        text::call(&step.action, step.args.iter().map(|it| literal(it, text::number)))
    };
    text::sequence(steps.iter().map(step))
}

/// The actions alone: `move then attack`.
pub fn actions(steps: &[StepAnswer]) -> String {
    text::sequence(steps.iter().map(|step| step.action.clone()))
}
