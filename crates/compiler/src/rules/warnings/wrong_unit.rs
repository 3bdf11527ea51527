use super::pairing::expecter;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::dial::DAY;
use crate::ranges::figure;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::excerpt;
use crate::rules::walk::{Expecter, Pairing, Relation, Unit};
use crate::source::{PRELUDE, Sources};

pub const RULE: Entry = Entry {
    code: "wrong-unit",
    severity: Severity::Warning,
    summary: "A rate, a duration or a count of days stands where another is needed.",
    reason: "\
`day` is the number of days that have gone by, which is 0 at first. It is no length
of time, so `30 / day` divides by 0, and `2 * day` is 0 seconds. A day's length is
written `24h`. Likewise a rate can't stand for a duration, nor a duration for a
rate.",
    bad: Text(
        "
action eat, rest

archetype Aunt {
  tank hunger { fill 30 / day }
  motive eat { when hunger > 90 }
  decide first { eat, rest }
}",
    ),
    good: Text(
        "
action eat, rest

archetype Aunt {
  tank hunger { fill 30 per 24h }
  motive eat { when hunger > 90 }
  decide first { eat, rest }
}",
    ),
};

pub fn check(sources: &Sources, pairing: &Pairing) -> Option<Diagnostic> {
    use Unit::*;
    let Pairing { expected, found, relation, .. } = *pairing;
    let is_one_way = matches!(relation, Relation::Setting | Relation::Given | Relation::Written);
    let by = || expecter(sources, pairing);
    let text = || excerpt(sources, found.span);
    let verb = if relation == Relation::Setting { "needs" } else { "is" };
    let (span, message, help) = match (expected.unit, found.unit) {
        (Days(day), Duration) if expected.by == Expecter::Text(day) && found.is_literal => {
            let days = figure(found.numbers.single()? / DAY);
            (
                found.span,
                format!("`day` counts whole days, but `{}` is a duration", text()),
                format!("write `{days}`"),
            )
        }
        // That was the case above, seen from the other side.
        (Duration, Days(day))
            if found.span == day && !is_one_way && expected.numbers.single().is_some() =>
        {
            return None;
        }
        (TimeOfDay, Days(_)) if relation == Relation::Added => return None,
        (TimeOfDay, Days(day)) => {
            let message = "`day` counts the days that have gone by, and is no time of day";
            (day, message.to_owned(), "write `time`".to_owned())
        }
        (Duration | Elapsed | Rate, Days(day)) => {
            let message =
                "`day` counts the days that have gone by, from 0, and is no length of time";
            (day, message.to_owned(), "write `24h`".to_owned())
        }
        (Duration | Elapsed | TimeOfDay, Rate) => {
            let message = format!("`{}` is a rate, but {} {verb} a time", text(), by());
            let help = format!(
                "write `100 / ({})` for the time that 100 takes at that rate",
                sources.one_line(found.span)
            );
            (found.span, message, help)
        }
        (Rate, Duration | Elapsed | TimeOfDay) if is_one_way => {
            let message = format!("`{}` is a time, but {} {verb} a rate", text(), by());
            (
                found.span,
                message,
                format!("write `100 / ({})` for 100 in that time", sources.one_line(found.span)),
            )
        }
        _ => return None,
    };
    (span.file != PRELUDE).then(|| RULE.warning(span, message).with_help(help))
}
