//! The vocabulary that a program shares with the game.

use crate::error::Location;
use crate::ir::{self, Documented, PlaceId};
use crate::layout::Cell;
use crate::program::{Compiled, Program};
use crate::value::Value;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// All that a program and the game exchange, in the order of its declaration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Schema {
    /// What the game writes for each agent.
    pub inputs: Vec<Variable>,
    /// What it writes once for everybody.
    pub world_values: Vec<Variable>,
    /// The lists that it gives each agent.
    pub senses: Vec<SenseSchema>,
    /// What it reports.
    pub events: Vec<Declared>,
    /// Each event that may come with a source, and that source's sense.
    pub sources: Vec<(String, String)>,
    /// What it carries out.
    pub actions: Vec<ActionSchema>,
    /// The types with named values.
    pub enums: Vec<EnumSchema>,
    /// The names of the entries that any archetype has, sorted.
    pub entries: Vec<String>,
    /// The seconds in which the dial goes round.
    pub day: f64,
}

/// An event or a variant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Declared {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
}

/// One of the language's types.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// A number, duration or time of day.
    Number,
    /// A truth.
    Bool,
    /// A position.
    Point,
    /// A variant of the enum with this name.
    Enum(String),
    /// An item of the sense with this name.
    Item(String),
}

/// An input, world value, field, trait or memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Where it is declared.
    pub location: Location,
    /// Its type.
    pub ty: Type,
    /// What a number is clamped into. An open end is infinite.
    pub range: RangeInclusive<f64>,
    /// Its value until it is written, unless it is rolled.
    pub default: Value,
    /// What a trait is rolled within at spawn.
    pub roll: Option<RangeInclusive<f64>>,
    /// The odds that a trait is rolled true at spawn.
    pub chance: Option<f64>,
}

/// A sense.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SenseSchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// What each item has, besides its id.
    pub fields: Vec<Variable>,
}

/// An action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionSchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// The types of its arguments.
    pub parameters: Vec<Type>,
}

/// An enum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnumSchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Its values.
    pub variants: Vec<Declared>,
}

impl Program {
    /// What it declares at the top level. For the rest, see [`Program::archetype`].
    pub fn schema(&self) -> Schema {
        let program = &*self.0;
        let (ir, vocabulary) = (&program.ir, &program.vocabulary);
        let variables = |slots: &[ir::Slot], cells: &[Cell]| {
            slots.iter().zip(cells).map(|(slot, cell)| program.variable(slot.place, cell)).collect()
        };
        let declared =
            |name: &String, what| Declared { name: name.clone(), doc: program.doc(what) };
        let senses = (0..).zip(&ir.senses).map(|(index, sense)| SenseSchema {
            name: sense.name.clone(),
            doc: program.doc(Documented::Sense(index)),
            fields: variables(&sense.fields, &vocabulary.senses[index as usize].fields),
        });
        let events = (0..).zip(&ir.events);
        let actions = (0..).zip(&ir.actions).map(|(index, action)| ActionSchema {
            name: action.name.clone(),
            doc: program.doc(Documented::Action(index)),
            parameters: action.parameters.iter().map(|ty| program.named_type(*ty)).collect(),
        });
        let enums = (0..).zip(&ir.enums).map(|(index, of)| EnumSchema {
            name: of.name.clone(),
            doc: program.doc(Documented::Enum(index)),
            variants: (0..)
                .zip(&of.variants)
                .map(|(variant, name)| declared(name, Documented::Variant(index, variant)))
                .collect(),
        });
        let entries = program.plans.iter().flat_map(|plan| &plan.entries);
        let entries: BTreeSet<_> = entries.map(|entry| &entry.name).collect();
        let sources = ir.events.iter().zip(&vocabulary.sources).filter_map(|(event, sense)| {
            Some((event.clone(), ir.senses[(*sense)? as usize].name.clone()))
        });
        Schema {
            sources: sources.collect(),
            day: ir.day.unwrap_or(crate::time::DAY_SECONDS),
            inputs: variables(&ir.inputs, &vocabulary.inputs),
            world_values: variables(&ir.worlds, &vocabulary.worlds),
            senses: senses.collect(),
            events: events.map(|(index, name)| declared(name, Documented::Event(index))).collect(),
            actions: actions.collect(),
            enums: enums.collect(),
            entries: entries.into_iter().cloned().collect(),
        }
    }
}

impl Compiled {
    pub(super) fn doc(&self, what: Documented) -> String {
        self.docs.get(&what).map(|index| self.ir.docs[*index].1.clone()).unwrap_or_default()
    }

    pub(super) fn variable(&self, place: PlaceId, cell: &Cell) -> Variable {
        Variable {
            name: cell.name.clone(),
            doc: self.doc(Documented::Place(place)),
            location: self.ir.location(place),
            ty: self.named_type(cell.ty),
            range: cell.range.low..=cell.range.high,
            default: cell.decode(cell.default),
            roll: None,
            chance: None,
        }
    }

    pub(crate) fn named_type(&self, ty: ir::Type) -> Type {
        // The parameters of an action that nothing does are never validated.
        let name = |name: Option<&String>| name.cloned().unwrap_or_default();
        match ty {
            ir::Type::Number => Type::Number,
            ir::Type::Bool => Type::Bool,
            ir::Type::Point => Type::Point,
            ir::Type::Enum(of) => {
                Type::Enum(name(self.ir.enums.get(of as usize).map(|it| &it.name)))
            }
            ir::Type::Item(of) => {
                Type::Item(name(self.ir.senses.get(of as usize).map(|it| &it.name)))
            }
        }
    }
}

/// As a file writes it.
impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Type::Number => "number",
            Type::Bool => "bool",
            Type::Point => "point",
            Type::Enum(name) | Type::Item(name) => name,
        })
    }
}
