//! What one archetype declares, with all that it inherits.

use super::{Type, Variable};
use crate::error::{Location, Result};
use crate::ir::{self, Documented, Does, Op};
use crate::plan::Plan;
use crate::program::Program;
use rustc_hash::FxHashSet;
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
    /// Its tanks that have a level for each item.
    pub item_tanks: Vec<TankSchema>,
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
    /// The sense, if it has a level for each item.
    pub sense: Option<String>,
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
    /// The sense or enum of each `for` variable.
    pub targets: Vec<String>,
    /// The action that it does, unless it does a group or is a job.
    pub action: Option<String>,
    /// If it is a job, each stage's action.
    pub stages: Vec<String>,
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
    /// Its own group, and then every other that it can reach, depth first.
    pub groups: Vec<GroupSchema>,
}

/// A group.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupSchema {
    /// Its name.
    pub name: String,
    /// `best`, `first` or `ratio`.
    pub rule: &'static str,
    /// Its motives and sequences, the fallback last, each once. Groups that it lists are left out.
    pub members: Vec<MemberSchema>,
}

/// A motive or a sequence in a group.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MemberSchema {
    /// Its name, such as `move then attack`.
    pub name: String,
    /// Its steps' or stages' actions. A motive that does a group has none.
    pub actions: Vec<String>,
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
            let mut variable = program.variable(own.place, &own.cell);
            if variable.doc.is_empty() {
                variable.doc = doc(body.traits[index].slot.place);
            }
            Variable {
                roll: own.roll.map(|roll| roll.low..=roll.high),
                chance: own.chance,
                ..variable
            }
        });
        let tank = |tank: &ir::Tank, sense: Option<u32>| TankSchema {
            name: tank.name.clone(),
            doc: doc(tank.place),
            location: ir.location(tank.place),
            range: tank.range.low..=tank.range.high,
            sense: sense.map(|sense| ir.senses[sense as usize].name.clone()),
        };
        let memories = body.memories.iter().zip(&plan.layout.memories);
        let computed = body.lets.iter().zip(&plan.lets).map(|(named, formula)| Computed {
            name: named.name.clone(),
            doc: doc(named.value.1),
            location: ir.location(named.value.1),
            ty: program.named_type(formula.value.ty),
            is_window: matches!(ir.nodes[named.value.0.0 as usize].0, Op::Window { .. }),
        });
        let motives = body.motives.iter().map(|motive| MotiveSchema {
            name: motive.name.clone(),
            doc: doc(motive.place),
            location: ir.location(motive.place),
            targets: (motive.targets.iter())
                .map(|target| program.named_type(target.ty()).to_string())
                .collect(),
            action: action_of(ir, motive),
            stages: stages_of(ir, motive).collect(),
        });
        let entries = plan.entries.iter().enumerate().map(|(index, entry)| {
            let place = body.groups[entry.root as usize].place;
            EntrySchema {
                name: entry.name.clone(),
                doc: doc(place),
                location: ir.location(place),
                is_default: index == plan.default_entry,
                groups: groups_below(ir, body, plan, entry.root),
            }
        });
        let place = heir.map_or(body.place, |heir| heir.place);
        Ok(ArchetypeSchema {
            name: plan.name_of(found.heir).into(),
            doc: doc(place),
            location: ir.location(place),
            traits: traits.collect(),
            tanks: body.tanks.iter().map(|own| tank(own, None)).collect(),
            item_tanks: body
                .item_tanks
                .iter()
                .map(|own| tank(&own.tank, Some(own.sense)))
                .collect(),
            memories: memories.map(|(slot, cell)| program.variable(slot.place, cell)).collect(),
            computed: computed.collect(),
            motives: motives.collect(),
            entries: entries.collect(),
        })
    }
}

fn action_of(ir: &ir::Ir, motive: &ir::Motive) -> Option<String> {
    match motive.does {
        Does::Action(action, _) => Some(ir.actions[action as usize].name.clone()),
        Does::Group(_) | Does::Stages(_) => None,
    }
}

fn stages_of<'a>(ir: &'a ir::Ir, motive: &'a ir::Motive) -> impl Iterator<Item = String> {
    motive.stages().iter().map(|stage| ir.actions[stage.action as usize].name.clone())
}

fn groups_below(ir: &ir::Ir, body: &ir::Archetype, plan: &Plan, root: u32) -> Vec<GroupSchema> {
    let (mut groups, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
    while let Some(index) = pending.pop() {
        if !seen.insert(index) {
            continue;
        }
        let (own, written) = (&plan.groups[index as usize], &body.groups[index as usize]);
        let children: Vec<_> = own.with_fallback().filter_map(|it| plan.member(it).child).collect();
        pending.extend(children.into_iter().rev());
        let mut listed = FxHashSet::default();
        let bundles = own.with_fallback().filter_map(|member| plan.bundle(member));
        let members = bundles.filter(|bundle| listed.insert(&bundle.name)).map(|bundle| {
            let steps = bundle.steps.iter().map(|step| &body.motives[step.motive as usize]);
            let actions = steps
                .flat_map(|motive| action_of(ir, motive).into_iter().chain(stages_of(ir, motive)))
                .collect();
            MemberSchema { name: bundle.name.to_string(), actions }
        });
        let (name, rule) = (written.name.clone(), written.rule.word());
        groups.push(GroupSchema { name, rule, members: members.collect() });
    }
    groups
}
