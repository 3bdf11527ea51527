use crate::diagnostic::{Diagnostic, Severity};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::rules::walk::{Share, Survey};
use rustc_hash::{FxHashMap, FxHashSet};

pub const RULE: Entry = Entry {
    code: "uncounted-share",
    severity: Severity::Warning,
    summary: "A test reads the `share` of an action that only another entry chooses.",
    reason: "\
`share` counts the decisions of one entry, so for this action it is always 0. That
is the default entry, unless it is written `share(ACTION in ENTRY)`.",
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
  expect share(hello in speech) > 0
}",
    ),
};

pub fn check(family: &Family, survey: &Survey) -> Vec<Diagnostic> {
    let mut chosen = FxHashMap::default();
    let mut found = Vec::new();
    // A scene's line is met once for each test that plays it.
    let mut seen = FxHashSet::default();
    for &Share { archetype: index, action, entry } in &survey.shares {
        let archetype = family.archetype(index);
        let name = |entry: u32| archetype.groups[entry as usize].name.as_str();
        let mut chooses = |entry: u32| {
            let all = chosen.entry((family.body(index), entry));
            all.or_insert_with(|| {
                family.checked.ir.actions_of(archetype, entry).collect::<FxHashSet<_>>()
            })
            .contains(action.as_str())
        };
        let entries = || archetype.entries.iter().copied();
        let named = entries().find(|&it| name(it) == entry.map_or("main", |it| it.as_str()));
        let counted = named.or(entries().next().filter(|_| entry.is_none()));
        if let Some(counted) = counted.filter(|&it| !chooses(it))
            && let Some(other) = entries().take(MAX_ENTRIES).find(|&it| chooses(it))
            && seen.insert(action.span)
        {
            let message = format!(
                "`share` counts the entry `{}`, which never chooses `{action}`, so it is always 0",
                name(counted)
            );
            let span = entry.map_or(action.span, |it| action.span.to(it.span));
            let help = format!("write `{action} in {}`", name(other));
            found.push(RULE.warning(span, message).with_help(help));
        }
    }
    found
}

/// Those that are searched for the action.
const MAX_ENTRIES: usize = 32;
