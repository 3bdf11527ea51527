//! The groups below an entry, which the schema doesn't list.

use std::collections::BTreeSet;

use temperament_runtime::ir::{self, Choice, Does, Ir, Rule};

pub struct EntrySchema {
    pub name: String,
    pub is_default: bool,
    /// The groups that it can reach, its own first.
    pub groups: Vec<Group>,
}

pub struct Group {
    pub name: String,
    pub rule: &'static str,
    /// Those with a score.
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    /// Those that it does itself.
    pub actions: Vec<String>,
}

pub fn of_entry(ir: &Ir, archetype: &str, index: usize) -> Vec<Group> {
    let heir = ir.heirs.iter().find(|heir| heir.name == archetype);
    let body = match heir {
        Some(heir) => ir.archetypes.get(heir.body as usize),
        None => ir.archetypes.iter().find(|it| it.name == archetype),
    };
    body.map(|body| groups_below(ir, body, body.entries[index])).unwrap_or_default()
}

fn groups_below(ir: &Ir, archetype: &ir::Archetype, root: u32) -> Vec<Group> {
    let (mut groups, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![root]);
    while let Some(index) = pending.pop() {
        if !seen.insert(index) {
            continue;
        }
        let (group, first_child) = (&archetype.groups[index as usize], pending.len());
        let mut members: Vec<Member> = Vec::new();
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
                    Does::Action(action, _) => {
                        actions.push(ir.actions[action as usize].name.clone())
                    }
                    Does::Group(child) => pending.push(child),
                }
            }
            let name = names.join(" then ");
            if members.iter().all(|other| other.name != name) {
                members.push(Member { name, actions });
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
