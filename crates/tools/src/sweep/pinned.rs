//! A test with some values held where a sweep has them.

use temperament_calls::Json;
use temperament_compiler::script::{self, Command, Computed, Operand, Statement};
use temperament_compiler::{Compilation, Options, Variation};
use temperament_runtime::Program;

use super::axis::{Axis, Subject};
use crate::script::rewritten;
use crate::situation::Kind;
use crate::{Error, Result};

/// Compiles the program again, with the constants among these values. `base` is how else it departs
/// from its files.
pub fn with_constants(
    compilation: &Compilation,
    base: &Variation,
    spot: &[(&Axis, f64)],
) -> Result<Option<(Program, Compilation)>> {
    let mut variation = base.clone();
    for (axis, at) in spot {
        if let Subject::Constant(span) = axis.subject {
            variation.numbers.insert(span, *at);
        }
    }
    if variation == *base {
        return Ok(None);
    }
    let varied = compilation.vary(&variation, Options { tests: true, ..Options::default() });
    let cause = varied.diagnostics.first().map_or("", |error| &error.message);
    let program = varied.program.clone();
    let program =
        program.ok_or_else(|| Error::new(format!("the program has an error ({cause})")))?;
    Ok(Some((program, varied)))
}

/// Gives each world value from the start, and each other value to an agent as it is spawned, if
/// `has` says that its archetype has it. The test's own `set`s of them are left out.
pub fn with_values(
    statements: &[Statement],
    spot: &[(&Axis, f64)],
    has: impl Fn(&str, &str) -> bool,
) -> Vec<Statement> {
    let Some(first) = statements.first() else { return Vec::new() };
    let pins = spot.iter().filter_map(|(axis, at)| {
        let subject = match &axis.subject {
            Subject::Value(name, Kind::World) => script::Subject::World(name.clone()),
            Subject::Value(name, _) => script::Subject::Agent(name.clone()),
            _ => return None,
        };
        let value = match axis.value(*at, None) {
            Json::Bool(truth) => Computed::Bool(truth),
            Json::Word(variant) => Computed::Variant(variant),
            _ => Computed::Number(*at),
        };
        Some((subject, Operand { span: first.span, value }))
    });
    let pins: Vec<_> = pins.collect();
    let sets = |archetype: Option<&str>| -> Vec<Command> {
        let pins = pins.iter().filter(|(subject, _)| match (subject, archetype) {
            (script::Subject::Agent(name), Some(archetype)) => has(archetype, name),
            (subject, archetype) => {
                archetype.is_none() && matches!(subject, script::Subject::World(_))
            }
        });
        pins.cloned().map(|(subject, value)| Command::Set { subject, value }).collect()
    };
    let placed = |commands: Vec<Command>| {
        commands
            .into_iter()
            .map(|command| Statement { span: first.span, command })
            .collect::<Vec<_>>()
    };
    let rest = rewritten(statements, &|statement| match &statement.command {
        Command::Set { subject, .. } if pins.iter().any(|(pinned, _)| pinned == subject) => {
            Vec::new()
        }
        spawn @ Command::Spawn { archetype, name: Some(name), count: 2.., .. } => {
            let body = placed(sets(Some(archetype)));
            vec![spawn.clone(), Command::WithEach { names: vec![name.clone()], body }]
        }
        spawn @ Command::Spawn { archetype, .. } => {
            [vec![spawn.clone()], sets(Some(archetype))].concat()
        }
        other => vec![other.clone()],
    });
    [placed(sets(None)), rest].concat()
}
