use crate::diagnostic::Severity;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::rules::scripts::{statements, tests};
use crate::rules::{Certainty, Finding};
use crate::syntax::ast::{Statement, Test};
use rustc_hash::FxHashSet;

pub const RULE: Entry = Entry {
    code: "test-without-expect",
    severity: Severity::Warning,
    summary: "A test has no `expect`.",
    reason: "\
It passes whatever the agent does. A `run … until` counts as an expectation, since
it fails if its condition never holds. Allow the warning for a script that is there
only to be watched with `temperament run`.",
    bad: Text(
        "
action graze

archetype Deer { decide first { graze } }

test \"a deer grazes\" {
  spawn Deer
  decide
}",
    ),
    good: Text(
        "
action graze

archetype Deer { decide first { graze } }

test \"a deer grazes\" {
  spawn Deer
  expect choice graze
}",
    ),
};

pub fn check(family: &Family, found: &mut Vec<Finding>) {
    for test in family.checked.sources.iter().flat_map(|source| tests(&source.ast)) {
        if !can_fail(family, test) {
            let message =
                format!("the test \"{}\" expects nothing, so it always passes", test.name.value);
            let warning = (RULE.warning(test.name.span, message))
                .with_help("add `expect choice ACTION` or `expect CONDITION`");
            found.push(Finding::new(warning, Certainty::Certain));
        }
    }
}

fn can_fail(family: &Family, test: &Test) -> bool {
    let mut pending = vec![&test.statements];
    let mut played = FxHashSet::default();
    while let Some(lines) = pending.pop() {
        for statement in statements(lines) {
            match statement {
                Statement::Expect { .. }
                | Statement::ExpectChoice { .. }
                | Statement::Run { until: Some(_), .. } => return true,
                Statement::Play(name) if played.insert(name.as_str()) => {
                    pending
                        .extend(family.tested.scenes.get(name.as_str()).map(|it| &it.statements));
                }
                _ => {}
            }
        }
    }
    false
}
