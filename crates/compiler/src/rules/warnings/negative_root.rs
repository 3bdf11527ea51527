use crate::diagnostic::Severity;
use crate::diagnostic::{Diagnostic, Span};
use crate::ranges::Hazard;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::fault::Fault;

pub const RULE: Entry = Entry {
    code: "negative-root",
    severity: Severity::Warning,
    summary: "A line takes a root or logarithm of something that can be negative.",
    reason: "\
The result is NaN, as the logarithm of 0 is infinite. Either is a fault, and the
candidate becomes unavailable. The warning gives values that pass the motive's
guards and bring it about.",
    bad: Text(
        "
input health: 0..100
action fight

archetype Wolf {
  motive fight { term sqrt(health - 20) }
  decide best { fight }
}",
    ),
    good: Text(
        "
input health: 0..100
action fight

archetype Wolf {
  motive fight { term sqrt(max(health - 20, 0)) }
  decide best { fight }
}",
    ),
};

pub fn warning(span: Span, Fault { witness, line, when, outcome }: &Fault) -> Diagnostic {
    let (operation, safe) = match witness.hazard {
        Hazard::Logarithm => ("the logarithm of 0 or less", "ln(1 + max(x, 0))"),
        _ => ("the root of a negative number", "sqrt(max(x, 0))"),
    };
    RULE.warning(span, format!("{line} takes {operation}{when}, {outcome}"))
        .with_help(format!("bound it, as in `{safe}`, or rule that case out with a `when`"))
}
