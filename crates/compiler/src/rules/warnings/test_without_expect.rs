use crate::diagnostic::Severity;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::scripts::{statements, tests};
use crate::rules::{Certainty, Finding};
use crate::source::Sources;
use crate::syntax::ast::Statement;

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

pub fn check(sources: &Sources, found: &mut Vec<Finding>) {
    let can_fail = |statement: &Statement| {
        matches!(
            statement,
            Statement::Expect { .. }
                | Statement::ExpectChoice { .. }
                | Statement::Run { until: Some(_), .. }
        )
    };
    for test in sources.iter().flat_map(|source| tests(&source.ast)) {
        if !statements(test).any(can_fail) {
            let message =
                format!("the test \"{}\" expects nothing, so it always passes", test.name.value);
            let warning = (RULE.warning(test.name.span, message))
                .with_help("add `expect choice ACTION` or `expect CONDITION`");
            found.push(Finding::new(warning, Certainty::Certain));
        }
    }
}
