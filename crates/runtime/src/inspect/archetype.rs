//! What one archetype declares, with all that it inherits.

use super::{Type, Variable};
use crate::error::{Location, Result};
use crate::ir::{self, Documented, Does, Op};
use crate::program::Program;
use std::ops::RangeInclusive;

/// An archetype, with all that it inherits, in the order of its declaration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArchetypeSchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Where it is declared.
    pub location: Location,
    /// Its traits.
    pub traits: Vec<Variable>,
    /// Its tanks.
    pub tanks: Vec<TankSchema>,
    /// Its memories.
    pub memories: Vec<Variable>,
    /// Its windows and `let`s.
    pub computed: Vec<Computed>,
    /// Its motives, and then the actions that its groups list as members.
    pub motives: Vec<MotiveSchema>,
    /// The groups that the game can ask.
    pub entries: Vec<EntrySchema>,
}

/// A tank.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TankSchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Where it is first declared.
    pub location: Location,
    /// Its lowest and highest level.
    pub range: RangeInclusive<f64>,
}

/// A window or a `let`, which the game can read but not write.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Computed {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Where it is declared.
    pub location: Location,
    /// Its type.
    pub ty: Type,
    /// Whether it is a window.
    pub is_window: bool,
}

/// A motive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotiveSchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Where it is first declared.
    pub location: Location,
    /// The sense of each `for` variable.
    pub targets: Vec<String>,
    /// The action that it does, unless it does a group.
    pub action: Option<String>,
}

/// An entry.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntrySchema {
    /// Its name.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
    /// Where it is first declared.
    pub location: Location,
    /// Whether [`Entry::DEFAULT`](crate::Entry::DEFAULT) means this one.
    pub is_default: bool,
}

impl Program {
    /// What one of its [archetypes](Program::archetypes) declares.
    pub fn archetype(&self, name: &str) -> Result<ArchetypeSchema> {
        let (program, ir) = (&*self.0, &self.0.ir);
        let found = program.archetype(name)?;
        let (plan, body) = (&program.plans[found.plan], &ir.archetypes[found.plan]);
        let heir = plan.heir(found.heir);
        let doc = |place| program.doc(Documented::Place(place));

        let traits = (0..body.traits.len()).map(|index| {
            let own = plan.trait_of(found.heir, index);
            let variable = program.variable(own.place, &own.cell);
            Variable { roll: own.roll.map(|roll| roll.low..=roll.high), ..variable }
        });
        let tanks = body.tanks.iter().map(|tank| TankSchema {
            name: tank.name.clone(),
            doc: doc(tank.place),
            location: ir.location(tank.place),
            range: tank.range.low..=tank.range.high,
        });
        let memories = body.memories.iter().zip(&plan.layout.memories);
        let computed = body.lets.iter().zip(&plan.lets).map(|(named, formula)| Computed {
            name: named.name.clone(),
            doc: doc(named.value.1),
            location: ir.location(named.value.1),
            ty: program.named_type(formula.value.ty),
            is_window: named.is_window(ir),
        });
        let motives = body.motives.iter().map(|motive| MotiveSchema {
            name: motive.name.clone(),
            doc: doc(motive.place),
            location: ir.location(motive.place),
            targets: (motive.targets.iter())
                .map(|target| ir.senses[target.sense as usize].name.clone())
                .collect(),
            action: match motive.does {
                Does::Action(action, _) => Some(ir.actions[action as usize].name.clone()),
                Does::Group(_) => None,
            },
        });
        let entries = plan.entries.iter().enumerate().map(|(index, entry)| {
            let place = body.groups[entry.root as usize].place;
            EntrySchema {
                name: entry.name.clone(),
                doc: doc(place),
                location: ir.location(place),
                is_default: index == plan.default_entry,
            }
        });
        let place = heir.map_or(body.place, |heir| heir.place);
        Ok(ArchetypeSchema {
            name: plan.name_of(found.heir).into(),
            doc: doc(place),
            location: ir.location(place),
            traits: traits.collect(),
            tanks: tanks.collect(),
            memories: memories.map(|(slot, cell)| program.variable(slot.place, cell)).collect(),
            computed: computed.collect(),
            motives: motives.collect(),
            entries: entries.collect(),
        })
    }
}

impl ir::Let {
    pub(crate) fn is_window(&self, ir: &ir::Ir) -> bool {
        matches!(ir.nodes.get(self.value.0.0 as usize), Some(ir::Node(Op::Window { .. }, _)))
    }
}
