//! What the running program says of one agent: its tanks, windows, entries and motives.

use std::collections::BTreeSet;

use temperament::{Entry, Explanation, Var};
use temperament_compiler::script::is_hidden;
use temperament_runtime::ir::{self, Choice, Does, Ir, Op, Rule};

use super::note::Now;

#[derive(Default)]
pub struct Profile {
    pub archetype: String,
    pub tanks: Vec<Tank>,
    pub windows: Vec<(String, Var)>,
    /// In the order of their declaration.
    pub entries: Vec<EntryProfile>,
    /// Each with its place, in the order of the IR.
    pub motives: Vec<(String, String)>,
}

pub struct Tank {
    pub name: String,
    pub var: Var,
    pub low: f64,
    pub high: f64,
}

pub struct EntryProfile {
    pub name: String,
    pub handle: Entry,
    /// The groups that it can reach, its own first.
    pub groups: Vec<Group>,
}

pub struct Group {
    pub name: String,
    pub rule: &'static str,
    /// Those with a score, each with the actions that it does itself, as a test writes them.
    pub members: Vec<(String, String)>,
}

impl Profile {
    pub fn of(now: Now<'_>) -> Profile {
        let (world, ir) = (now.world, now.world.program().ir());
        let name = world.archetype(now.agent).unwrap_or_default();
        let Some(archetype) = ir.archetypes.iter().find(|it| it.name == name) else {
            return Profile { archetype: name.into(), ..Profile::default() };
        };
        let tanks = archetype.tanks.iter().filter_map(|tank| {
            let (name, var) = (tank.name.clone(), world.var(&tank.name).ok()?);
            Some(Tank { name, var, low: tank.range.low, high: tank.range.high })
        });
        // A `let` that merely names a window shares its node, and is shown as one.
        let windows = (archetype.lets.iter())
            .filter(|it| !is_hidden(&it.name))
            .filter(|it| matches!(ir.nodes[it.value.0.0 as usize].0, Op::Window { .. }))
            .filter_map(|it| Some((it.name.clone(), world.var(&it.name).ok()?)));
        let entries = archetype.entries.iter().filter_map(|&root| {
            let name = archetype.groups[root as usize].name.clone();
            let handle = world.entry(&name).ok()?;
            Some(EntryProfile { name, handle, groups: groups_below(ir, archetype, root) })
        });
        let place = |motive: &ir::Motive| ir.location(motive.place).to_string();
        Profile {
            archetype: name.into(),
            tanks: tanks.collect(),
            windows: windows.collect(),
            entries: entries.collect(),
            motives: archetype.motives.iter().map(|it| (it.name.clone(), place(it))).collect(),
        }
    }

    pub fn entry(&self, entry: Entry) -> Option<&EntryProfile> {
        match entry == Entry::DEFAULT {
            true => self.entries.iter().find(|it| it.name == "main").or(self.entries.first()),
            false => self.entries.iter().find(|it| it.handle == entry),
        }
    }
}

/// A tank's level or a window's value; NaN if it can't be had.
pub fn read(now: Now<'_>, var: Var) -> f64 {
    now.world.get(now.agent, var).ok().and_then(|value| value.number()).unwrap_or(f64::NAN)
}

/// The best score among a member's available candidates, without inertia; NaN if there is none.
pub fn score(explanation: &Explanation, group: &str, member: &str) -> f64 {
    let groups = explanation.groups.iter().filter(|it| it.name == group);
    let own = groups.flat_map(|group| &group.candidates).filter(|it| it.member == member);
    own.filter_map(|candidate| candidate.score).fold(f64::NAN, f64::max)
}

fn groups_below(ir: &Ir, archetype: &ir::Archetype, root: u32) -> Vec<Group> {
    let (mut groups, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![root]);
    while let Some(index) = pending.pop() {
        if !seen.insert(index) {
            continue;
        }
        let (group, first_child) = (&archetype.groups[index as usize], pending.len());
        let mut members: Vec<(String, String)> = Vec::new();
        for ir::Member(choice, _) in group.members.iter().chain(&group.fallback) {
            let steps = match choice {
                Choice::Group(child) => {
                    pending.push(*child);
                    continue;
                }
                Choice::Motive(motive) => std::slice::from_ref(motive),
                Choice::Sequence(steps) => steps,
            };
            let (mut names, mut actions) = (Vec::new(), Vec::new());
            for motive in steps.iter().map(|step| &archetype.motives[*step as usize]) {
                names.push(motive.name.as_str());
                match motive.does {
                    Does::Action(action, _) => actions.push(&*ir.actions[action as usize].name),
                    Does::Group(child) => pending.push(child),
                }
            }
            let name = names.join(" then ");
            if members.iter().all(|(other, _)| *other != name) {
                members.push((name, actions.join(" then ")));
            }
        }
        pending[first_child..].reverse();
        let rule = match group.rule {
            Rule::First => "first",
            Rule::Ratio(_) => "ratio",
            Rule::Best { .. } => "best",
        };
        groups.push(Group { name: group.name.clone(), rule, members });
    }
    groups
}
