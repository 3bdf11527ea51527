//! An agent's situation: the values that make it up, as a program declares them and a test sets them.

mod scripts;
mod state;
mod statements;

use std::path::Path;

use temperament_calls::{Call, Id, Json, Number, StepAnswer};
use temperament_compiler::script::is_hidden;
use temperament_compiler::{MemoryFiles, Options, compile};
use temperament_runtime::ir::{Constant, Ir, Op, Range, Slot};
use temperament_runtime::{Agent, Entry, Key, Step, World, text};

pub use scripts::{with_tests, without_expects};
pub use state::State;
pub use statements::{literal, statements};

/// The key of a test's first agent.
pub const FIRST: Id = Id(1);
/// Significant digits that lose nothing of a number.
pub const EXACT: usize = 17;

/// A value that a game or a test can set.
#[derive(Clone)]
pub struct Settable<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub range: Range,
    /// Gives the type too.
    pub default: Constant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    World,
    Input,
    Trait { is_rolled: bool },
    Tank,
    Memory,
    Field,
}

/// All of an archetype's, but for the fields of its senses.
pub fn settables<'a>(ir: &'a Ir, archetype: &str) -> Vec<Settable<'a>> {
    let mut all: Vec<_> = ir.worlds.iter().map(|slot| Settable::of(slot, Kind::World)).collect();
    all.extend(ir.inputs.iter().map(|slot| Settable::of(slot, Kind::Input)));
    for own in ir.archetypes.iter().filter(|own| own.name == archetype) {
        let traits = own.traits.iter();
        all.extend(
            traits.map(|it| Settable::of(&it.slot, Kind::Trait { is_rolled: it.roll.is_some() })),
        );
        all.extend(own.tanks.iter().map(|tank| Settable {
            name: &tank.name,
            kind: Kind::Tank,
            range: tank.range,
            default: Constant::Number(0.0),
        }));
        all.extend(own.memories.iter().map(|slot| Settable::of(slot, Kind::Memory)));
    }
    all.retain(|settable| !is_hidden(settable.name));
    all
}

impl<'a> Settable<'a> {
    pub fn of(slot: &'a Slot, kind: Kind) -> Settable<'a> {
        Settable { name: &slot.name, kind, range: slot.range, default: slot.default }
    }

    pub fn set(&self, agent: Id, value: Json) -> Call {
        let agent = (self.kind != Kind::World).then_some(agent);
        Call::Set { agent, name: self.name.into(), value }
    }

    pub fn default_value(&self, ir: &Ir) -> Json {
        match self.default {
            Constant::Number(it) => number(it),
            Constant::Bool(truth) => Json::Bool(truth),
            Constant::Point(x, y, z) => Json::Point([x, y, z].map(Number).into()),
            Constant::Variant(_, index) => self.choices(ir).swap_remove(index as usize),
        }
    }

    /// Whether the value is of its type. A variant is written `Enum.variant`, or bare.
    pub fn takes(&self, ir: &Ir, value: &Json) -> bool {
        match (self.default, value) {
            (Constant::Number(_), Json::Number(_))
            | (Constant::Bool(_), Json::Bool(_))
            | (Constant::Point(..), Json::Point(_)) => true,
            (Constant::Variant(of, _), Json::Word(word)) => {
                ir.enums[of as usize].variants.iter().any(|variant| variant == bare(word))
            }
            _ => false,
        }
    }

    /// Every value of a bool or an enum; none of any other type.
    pub fn choices(&self, ir: &Ir) -> Vec<Json> {
        match self.default {
            Constant::Bool(_) => vec![Json::Bool(false), Json::Bool(true)],
            Constant::Variant(of, _) => {
                let of = &ir.enums[of as usize];
                of.variants.iter().map(|name| Json::Word(format!("{}.{name}", of.name))).collect()
            }
            _ => Vec::new(),
        }
    }
}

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
    let files = MemoryFiles::from_iter([("x.npc", format!("input x = {text}"))]);
    let program = compile(Path::new("x.npc"), &files, Options::default()).program?;
    match program.ir().inputs.first()?.default {
        Constant::Number(number) => Some(number),
        _ => None,
    }
}

/// Whether any expression reads the time of day, and whether any reads the day.
pub fn reads_dial(ir: &Ir) -> (bool, bool) {
    let ops = || ir.nodes.iter().map(|node| &node.0);
    (ops().any(|op| matches!(op, Op::Time | Op::Window { .. })), ops().any(|op| *op == Op::Day))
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
    let entries =
        world.agent(Key(key.0)).and_then(|agent| world.entries(agent)).unwrap_or_default();
    let names = || entries.iter().map(|entry| world.name(*entry));
    let default = names().find(|name| *name == "main").or(names().next());
    (default != Some(entry)).then(|| entry.to_owned())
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
