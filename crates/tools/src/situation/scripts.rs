//! Plays tests that a file doesn't have, or has in another form.

use temperament_compiler::script::{Command, Statement};
use temperament_compiler::{Compilation, Options, Variation};

/// Compiles a program again, with these tests in place of its own.
pub fn with_tests(plain: &Compilation, extra_tests: Vec<String>) -> Compilation {
    let variation = Variation { extra_tests, omits_own_tests: true, ..Variation::default() };
    plain.vary(&variation, Options { tests: true, ..Options::default() })
}

/// The same happenings, but nothing to fail: `expect choice` only decides.
pub fn without_expects(statements: &[Statement]) -> Vec<Statement> {
    let lenient = |statement: &Statement| {
        let command = match &statement.command {
            Command::Expect { .. } | Command::ExpectNear { .. } => return None,
            Command::ExpectChoice { entry, .. } => Command::Decide { entry: entry.clone() },
            Command::Repeat { count, body } => {
                Command::Repeat { count: count.clone(), body: without_expects(body) }
            }
            other => other.clone(),
        };
        Some(Statement { span: statement.span, command })
    };
    statements.iter().filter_map(lenient).collect()
}
