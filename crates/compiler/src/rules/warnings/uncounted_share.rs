use crate::diagnostic::{Diagnostic, Severity};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::rules::walk::Survey;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{Archetype, Choice, Does, Ir};

pub const RULE: Entry = Entry {
    code: "uncounted-share",
    severity: Severity::Warning,
    summary: "A test reads the `share` of an action that only another entry chooses.",
    reason: "\
`share` counts the decisions of the default entry, so for this action it is always
0. Use `expect choice ACTION in ENTRY`.",
    bad: Text(
        "
action work, hello

archetype Smith {
  decide first { work }
  decide first speech { hello }
}

test \"it speaks\" {
  spawn Smith
  run 10s
  expect share(hello) > 0
}",
    ),
    good: Text(
        "
action work, hello

archetype Smith {
  decide first { work }
  decide first speech { hello }
}

test \"it speaks\" {
  spawn Smith
  run 10s
  expect choice hello in speech
}",
    ),
};

pub fn check(family: &Family, survey: &Survey) -> Vec<Diagnostic> {
    let mut by_body = FxHashMap::default();
    let mut found = Vec::new();
    for &(index, action) in &survey.shares {
        let archetype = family.archetype(index);
        let name = |entry: u32| archetype.groups[entry as usize].name.as_str();
        let main = archetype.entries.iter().find(|&&it| name(it) == "main");
        let Some(&default) = main.or(archetype.entries.first()) else { continue };
        let entries = by_body
            .entry(family.body(index))
            .or_insert_with(|| entries(family.checked.ir, archetype, default));
        if let Some(&entry) = entries.get(action.as_str()).filter(|&&it| it != default) {
            let message = format!(
                "`share` counts the entry `{}`, which never chooses `{action}`, so it is always 0",
                name(default)
            );
            let help = format!(
                "only `{0}` chooses it: test that with `expect choice {action} in {0}`",
                name(entry)
            );
            found.push(RULE.warning(action.span, message).with_help(help));
        }
    }
    found
}

/// For each action, an entry that can choose it: the default one if that can.
fn entries<'a>(ir: &'a Ir, archetype: &Archetype, default: u32) -> FxHashMap<&'a str, u32> {
    let mut entries = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for &entry in [default].iter().chain(&archetype.entries) {
        let mut pending = vec![Choice::Group(entry)];
        while let Some(choice) = pending.pop() {
            match choice {
                _ if !seen.insert(choice.clone()) => {}
                Choice::Group(index) => {
                    let group = &archetype.groups[index as usize];
                    pending
                        .extend(group.members.iter().chain(&group.fallback).map(|it| it.0.clone()));
                }
                Choice::Sequence(steps) => pending.extend(steps.into_iter().map(Choice::Motive)),
                Choice::Motive(index) => match archetype.motives[index as usize].does {
                    Does::Group(group) => pending.push(Choice::Group(group)),
                    Does::Action(action, _) => {
                        _ = entries.entry(&*ir.actions[action as usize].name).or_insert(entry)
                    }
                },
            }
        }
    }
    entries
}
