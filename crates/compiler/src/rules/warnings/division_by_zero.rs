use crate::diagnostic::Severity;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::fault::Fault;

pub const RULE: Entry = Entry {
    code: "division-by-zero",
    severity: Severity::Warning,
    summary: "A score, rate, argument or written value divides by something that can be 0.",
    reason: "\
The result is infinite or NaN, which is a fault: the candidate becomes unavailable,
often just when it should score highest, or the flow or write is dropped. The
warning gives values that pass the motive's guards and bring it about. A division
that is made safe, as in `min(1 / distance, 10)`, gets no warning.",
    bad: Text(
        "
sense enemies { distance: 0.. }
action attack(enemies)

archetype Wolf {
  motive attack for e in enemies { term 1 / e.distance }
  decide best { attack }
}",
    ),
    good: Text(
        "
sense enemies { distance: 0.. }
action attack(enemies)

archetype Wolf {
  motive attack for e in enemies { term 1 / (1 + e.distance) }
  decide best { attack }
}",
    ),
};

pub fn warning(span: Span, Fault { line, when, outcome, .. }: &Fault) -> Diagnostic {
    RULE.warning(span, format!("{line} divides by 0{when}, {outcome}")).with_help(
        "add to the divisor, as in `1 / (1 + x)`, or keep it from 0 with a `when` or a range",
    )
}
