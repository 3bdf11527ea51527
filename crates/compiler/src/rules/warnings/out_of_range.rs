use super::pairing::{expecter, with_use};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::figure;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::excerpt;
use crate::rules::walk::{Fit, Pairing, Relation};
use crate::source::{PRELUDE, Sources};
use crate::syntax::ast::Operator;

pub const RULE: Entry = Entry {
    code: "out-of-range",
    severity: Severity::Warning,
    summary: "A number lies outside the range of what it is given to or compared with.",
    reason: "\
A default, a roll, a `start` or a `rest` is clamped to the range without a word, and
a comparison always comes out the same way. Often a `%` is missing. A number that a
reaction writes may overshoot on purpose, and so may one that a test sets and then
looks at.",
    bad: Text(
        "
archetype Archer {
  trait skill: 0..1 = 30
}",
    ),
    good: Text(
        "
archetype Archer {
  trait skill: 0..1 = 30%
}",
    ),
};

pub fn check(sources: &Sources, pairing: &Pairing) -> Option<Diagnostic> {
    let Pairing { expected, found, relation, in_call } = *pairing;
    let range = expected.numbers.without_nan();
    let value = found.numbers.single()?;
    let low = range.low();
    let high = range.high();
    if (low..=high).contains(&value)
        || range.single().is_some()
        || range.is_empty()
        || found.span.file == PRELUDE
    {
        return None;
    }
    let number = pairing.figure(Fit::Whole).filter(|it| !it.is_percent);
    let percent = number.filter(|it| {
        expected.is_share() && value.abs() <= 100.0 && range.contains(it.value / 100.0)
    });
    // A named figure, or a small overshoot, may be there to turn something off.
    let least = if found.is_literal && relation != Relation::Edge { 2.0 } else { 5.0 };
    let percent = percent.filter(|_| value.abs() >= least && (found.is_literal || value < 99.0));
    let outcome = match relation {
        _ if !found.is_literal && percent.is_none() => return None,
        Relation::Given => format!(", so it is clamped to {}", figure(value.clamp(low, high))),
        // A function may well test for what only some of its callers give it.
        Relation::Compared(_) if in_call && found.is_literal => return None,
        Relation::Compared(operator) => {
            let is_true = match operator {
                Operator::Less | Operator::LessOrEqual => value > high,
                Operator::Greater | Operator::GreaterOrEqual => value < low,
                other => other == Operator::NotEqual,
            };
            // `health < 101` is only a clumsy way to say "any".
            let is_near = (value - value.clamp(low, high)).abs() <= 0.1 * (high - low);
            let is_near = is_near && (operator != Operator::NotEqual || high == f64::MAX);
            if is_true && (is_near || expected.numbers.has_nan()) {
                return None;
            }
            format!(", so the comparison is {} true", if is_true { "always" } else { "never" })
        }
        Relation::Written | Relation::Tolerance | Relation::Edge if percent.is_some() => {
            String::new()
        }
        Relation::Written
        | Relation::Tolerance
        | Relation::Edge
        | Relation::Setting
        | Relation::Bound
        | Relation::Added
        | Relation::Alternative => return None,
    };
    let span = percent.map_or(found.span, |it| it.span);
    let by = expecter(sources, pairing);
    let nearest = value.clamp(low, high);
    let message = match figure(nearest) == figure(value) {
        true => format!("{by} never reaches {}{outcome}", figure(value)),
        false => format!(
            "`{}` is outside the range of {by}, which is {}{outcome}",
            excerpt(sources, span),
            range.finite()
        ),
    };
    let warning = RULE.warning(span, message);
    Some(match percent {
        Some(it) => {
            with_use(warning.with_help(format!("write `{}%`", figure(it.value))), pairing, it)
        }
        None => warning.with_help(format!("change the number, or the range of {by}")),
    })
}
