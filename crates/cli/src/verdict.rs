//! Why a test failed, and the faults that it met.

use temperament::{Diagnostic, Fault};
use temperament_compiler::{self as compiler, Sources, Span};

use crate::output::{BAD, BOLD, DIM, Out, PLAIN, WARN};
use crate::script::Outcome;
use crate::words;

/// Characters of an expression that are shown beside its value.
const EXPRESSION_WIDTH: usize = 60;

/// `file:line:column`.
pub fn place(sources: &Sources, span: Span) -> String {
    let position = sources.position(span);
    format!("{}:{}:{}", sources[span.file].path.display(), position.line, position.column)
}

pub fn print_failure(out: &mut Out, indent: usize, outcome: &Outcome, sources: &Sources) {
    let Some(failure) = &outcome.failure else { return };
    let margin = " ".repeat(indent);
    let mut when = format!("after {}", words::duration(outcome.elapsed));
    for round in failure.rounds.iter().rev() {
        when += &format!(", round {round}");
    }
    out.raw(&margin).text(BOLD, place(sources, failure.span)).raw(": ").text(BAD, &failure.message);
    out.line(DIM, format_args!(" ({when})"));

    let located = Diagnostic::new(&compiler::Diagnostic::error("", failure.span, ""), sources);
    out.raw(&margin).text(DIM, "  │ ").line(PLAIN, located.source_line().trim());
    for &(span, value) in &failure.values {
        let (written, value) = (sources.one_line(span), words::value(&outcome.world, value));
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

/// A fault fails no test, but is rarely what was meant.
pub fn print_faults(out: &mut Out, indent: usize, outcome: &Outcome) {
    outcome.faults.iter().for_each(|it| _ = out.block(indent, WARN, fault(it)));
}

pub fn fault(fault: &Fault) -> String {
    let times = words::count(fault.count as usize, "time");
    format!("fault: the value at {} was NaN or infinite {times}", fault.location)
}
