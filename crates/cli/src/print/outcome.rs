//! Why a test failed, and the faults that it met.

use temperament::Diagnostic;
use temperament_compiler::{self as compiler, Code, Sources};
use temperament_runtime::text;
use temperament_tools::script::{Outcome, fault, place};

use crate::output::{BAD, BOLD, DIM, Out, PLAIN, WARN};
use crate::words;

/// Characters of an expression that are shown beside its value.
const EXPRESSION_WIDTH: usize = 60;

pub fn print_failure(out: &mut Out, indent: usize, outcome: &Outcome, sources: &Sources) {
    let Some(failure) = &outcome.failure else { return };
    let margin = " ".repeat(indent);
    let mut when = format!("after {}", text::duration(outcome.elapsed));
    for round in failure.rounds.iter().rev() {
        when += &format!(", round {round}");
    }
    out.raw(&margin).text(BOLD, place(sources, failure.span)).raw(": ").text(BAD, &failure.message);
    out.line(DIM, format_args!(" ({when})"));

    let located =
        Diagnostic::new(&compiler::Diagnostic::error(Code::BadValue, failure.span, ""), sources);
    out.raw(&margin).text(DIM, "  │ ").line(PLAIN, located.source_line().trim());
    for &(span, value) in &failure.values {
        let written = sources.one_line(span);
        let value = words::value(&outcome.world, value);
        // A literal is its own value.
        if written != value {
            let written = words::clipped(&written, EXPRESSION_WIDTH);
            out.raw(&margin).text(PLAIN, format_args!("  {written} is ")).line(BOLD, value);
        }
    }
    if let Some(explanation) = &failure.explanation {
        out.end_line().block(indent + 2, PLAIN, explanation);
    }
}

pub fn print_faults(out: &mut Out, indent: usize, outcome: &Outcome) {
    outcome.faults.iter().for_each(|it| _ = out.block(indent, WARN, fault(it)));
}
