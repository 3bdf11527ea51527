//! Plays tests that a file doesn't have, or has in another form.

use temperament_compiler::script::{Command, Statement};
use temperament_compiler::{Compilation, Options, Variation};

use crate::script::{Demand, rewritten};

/// Compiles a program again, with these tests in place of its own.
pub fn with_tests(plain: &Compilation, extra_tests: Vec<String>) -> Compilation {
    let variation = Variation { extra_tests, omits_own_tests: true, ..Variation::default() };
    plain.vary(&variation, Options { tests: true, ..Options::default() })
}

/// The same happenings, but nothing to fail: `expect choice` only decides.
pub fn without_expects(statements: &[Statement]) -> Vec<Statement> {
    rewritten(statements, &|statement| match &statement.command {
        Command::ExpectChoice { entry, .. } => vec![Command::Decide { entry: entry.clone() }],
        other if Demand::of(other).is_some() => Vec::new(),
        other => vec![other.clone()],
    })
}
