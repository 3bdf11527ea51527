use super::pairing::{expecter, with_use};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::figure;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::excerpt;
use crate::rules::walk::{Expecter, Figure, Fit, Pairing, Relation, Survey, Unit};
use crate::source::{PRELUDE, Sources};
use crate::syntax::ast::Operator;
use temperament_runtime::text::time_of_day;

pub const RULE: Entry = Entry {
    code: "bare-number",
    severity: Severity::Warning,
    summary: "A time, a duration or a rate comes from a number that has no unit.",
    reason: "\
Without a unit a number counts seconds, so `time > 22` is true from 22 seconds after
midnight, and `fill 4 * appetite` adds 4 each second. Units are followed through
`let`s, functions, traits and arithmetic. What the game writes may have any unit,
unless its default or range shows one.

A comparison such as `since(fed) > 5` is taken to mean seconds, unless every
duration outside the tests is a minute or more.",
    bad: Text(
        "
action sleep, work

archetype Baker {
  trait shift = 2
  window night { from 22:00 + shift, to 06:00 + shift }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
    good: Text(
        "
action sleep, work

archetype Baker {
  trait shift = 2h
  window night { from 22:00 + shift, to 06:00 + shift }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
};

/// Beside a time, a number this large is probably seconds, worked out by hand.
const SURELY_SECONDS: f64 = 100.0;

pub fn check(sources: &Sources, survey: &Survey, pairing: &Pairing) -> Option<Diagnostic> {
    use Relation::*;
    let number = pairing.figure(Fit::Part).filter(|_| pairing.found.unit == Unit::Plain)?;
    let is_small = pairing.found.numbers.single().is_some_and(|it| it.abs() < SURELY_SECONDS);
    let is_slow = survey.shortest.is_some_and(|it| it >= 60.0);
    let by = expecter(sources, pairing);
    let (wanted, units) = match (pairing.expected.unit, pairing.relation) {
        (Unit::TimeOfDay, Added) if is_small => {
            (format!("it moves the time {by}"), ["h", "min", "s"])
        }
        (Unit::TimeOfDay, Added | Tolerance) => return None,
        (Unit::TimeOfDay, _) => return time(sources, pairing, number, &by),
        (Unit::Duration, Setting) => (format!("{by} needs a duration"), ["s", "min", "h"]),
        (Unit::Duration, Given | Written) => (format!("{by} is a duration"), ["s", "min", "h"]),
        (Unit::Duration, Added | Alternative) if is_small => {
            (format!("{by} is a duration"), ["s", "min", "h"])
        }
        // Even in a slow game, `since(hit) < 5` may mean "just now".
        (Unit::Elapsed(_), Compared(Operator::Less | Operator::LessOrEqual)) => return None,
        (Unit::Duration | Unit::Elapsed(_), Compared(_) | Tolerance | Edge)
            if is_small && is_slow =>
        {
            (format!("{by} counts seconds"), ["h", "min", "s"])
        }
        (Unit::Rate, Setting) => (format!("{by} needs a rate"), [" per s", " per min", " per h"]),
        (Unit::Rate, Given | Written | Added | Alternative) => {
            (format!("{by} is a rate"), [" per s", " per min", " per h"])
        }
        _ => return None,
    };
    let is_rate = pairing.expected.unit == Unit::Rate;
    let (span, text) = if number.fit == Fit::Whole {
        let text = sources.one_line(number.span);
        (number.span, if is_rate { text } else { text.replace('%', "") })
    } else {
        let text = operand(sources, pairing)?;
        (pairing.found.span, if is_rate { text } else { format!("{text} * 1") })
    };
    let message = format!("`{}` has no unit, but {wanted}", excerpt(sources, span));
    // A large number may be milliseconds, and is hardly hours.
    let is_large = units[0] == "s" && number.value >= SURELY_SECONDS;
    let units = if is_large { ["s", "ms", "min"] } else { units };
    // An hour is a game hour, except on the dial.
    let is_dial = pairing.expected.unit == Unit::TimeOfDay
        || matches!(pairing.expected.by, Expecter::Word("span" | "ramp" | "day lasts"));
    let [a, b, c] = units.map(|it| match it {
        _ if is_dial || survey.day.is_none() => it,
        "h" => "gh",
        " per h" => " per gh",
        _ => it,
    });
    let help = if number.fit == Fit::Whole {
        format!("write `{text}{a}`, `{text}{b}` or `{text}{c}`")
    } else {
        format!(
            "write `{text}{a}`, or `{}` or `{}` in place of its `{}`",
            unit(b),
            unit(c),
            unit(a)
        )
    };
    let warning = RULE.warning(span, message).with_help(help);
    Some(if number.fit == Fit::Whole { with_use(warning, pairing, number) } else { warning })
}

fn unit(suffix: &str) -> &str {
    suffix.trim_start_matches(" per ")
}

fn time(sources: &Sources, pairing: &Pairing, number: Figure, by: &str) -> Option<Diagnostic> {
    let value = pairing.found.numbers.single()?;
    let message = |span| {
        let text = excerpt(sources, span);
        format!("`{text}` has no unit, so to {by} it is {} seconds after midnight", figure(value))
    };
    if number.fit != Fit::Whole {
        let span = pairing.found.span;
        let help = format!("write `{} * 1h`", operand(sources, pairing)?);
        return (value.abs() <= 24.0).then(|| RULE.warning(span, message(span)).with_help(help));
    }
    let minutes = match value {
        _ if number.is_percent => value * 24.0 * 60.0,
        0.0..=24.0 => value * 60.0,
        // As in `2230`, unless it is a round number of minutes in seconds.
        SURELY_SECONDS..2400.0 if value % 100.0 < 60.0 && value % 60.0 != 0.0 => {
            (value / 100.0).floor() * 60.0 + value % 100.0
        }
        _ => return None,
    };
    let meant = if minutes == 24.0 * 60.0 {
        "24:00".to_owned()
    } else {
        time_of_day(minutes.round() * 60.0)
    };
    let warning =
        RULE.warning(number.span, message(number.span)).with_help(format!("write `{meant}`"));
    Some(with_use(warning, pairing, number))
}

/// What was found, in a form that can be multiplied.
fn operand(sources: &Sources, pairing: &Pairing) -> Option<String> {
    let span = Some(pairing.found.span).filter(|it| it.file != PRELUDE)?;
    let text = sources.one_line(span);
    let mut depth = 0;
    let mut is_outside = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    let is_sum = text
        .chars()
        .skip(usize::from(text.starts_with('-')))
        .any(|c| is_outside(c) && "+-".contains(c));
    Some(if is_sum || text.starts_with("if ") { format!("({text})") } else { text })
}
