//! Why a test failed, what its population did, and the faults that it met.

use temperament::{Diagnostic, Fault};
use temperament_compiler::script::Script;
use temperament_compiler::{self as compiler, Code, Sources};
use temperament_tools::figures::figures;
use temperament_tools::results::Tested;
use temperament_tools::script::{Demand, Outcome, fault, place};

use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN, WARN};
use crate::words;

/// Characters of an expression that are shown beside its value.
const EXPRESSION_WIDTH: usize = 60;

pub fn print_failure(
    out: &mut Out,
    indent: usize,
    script: &Script,
    outcome: &Outcome,
    sources: &Sources,
) {
    let Some(failure) = &outcome.failure else { return };
    let margin = " ".repeat(indent);
    let when = outcome.circumstances(script).map(|when| format!(" ({when})"));
    out.raw(&margin).text(BOLD, place(sources, failure.span)).raw(": ").text(BAD, &failure.message);
    out.line(DIM, when.unwrap_or_default());

    let located =
        Diagnostic::new(&compiler::Diagnostic::error(Code::BadValue, failure.span, ""), sources);
    out.raw(&margin).text(DIM, "  │ ").line(PLAIN, located.source_line().trim());
    for (written, value) in outcome.values(sources) {
        let written = words::clipped(&written, EXPRESSION_WIDTH);
        out.raw(&margin).text(PLAIN, format_args!("  {written} is ")).line(BOLD, value);
    }
    if let Some(explanation) = &failure.explanation {
        out.end_line().block(indent + 2, PLAIN, explanation);
    }
}

/// Prints nothing for a test that isn't of a population.
pub fn print_population(out: &mut Out, indent: usize, tested: &Tested<'_>, sources: &Sources) {
    tested.stops().iter().for_each(|stops| _ = out.block(indent, BAD, stops));
    for line in tested.lines(sources) {
        let (sign, style) = match line.passed {
            Some(true) => ('✓', GOOD),
            Some(false) => ('✗', BAD),
            None => ('·', DIM),
        };
        out.raw(" ".repeat(indent)).text(style, sign).raw(" ").text(PLAIN, &line.text);
        if line.passed == Some(false) {
            out.raw("  ").text(DIM, place(sources, line.span));
        }
        out.end_line().block(
            indent + 4,
            if line.passed == Some(false) { BAD } else { DIM },
            line.verdict,
        );
        line.details.iter().for_each(|detail| _ = out.block(indent + 4, PLAIN, detail));
    }
}

/// What one seed of several adds to the lines that are about them all.
pub fn print_cases(out: &mut Out, outcome: &Outcome, sources: &Sources) {
    for line in outcome.expectations.iter().filter(|it| it.demand != Demand::Always && it.count > 0)
    {
        out.text(DIM, "· ").line(PLAIN, sources.one_line(line.span)).block(4, DIM, line.verdict());
        for figure in figures(line, sources).iter().filter(|figure| figure.is_number()) {
            out.block(4, PLAIN, format_args!("{}: {}", figure.text, figure.summary()));
        }
    }
}

pub fn print_faults(out: &mut Out, indent: usize, faults: &[Fault]) {
    faults.iter().for_each(|it| _ = out.block(indent, WARN, fault(it)));
}
