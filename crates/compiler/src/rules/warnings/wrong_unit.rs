use super::pairing::expecter;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::dial::DAY;
use crate::ranges::figure;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::excerpt;
use crate::rules::walk::{Clock, Expecter, Pairing, Relation, Survey, Time, Unit};
use crate::source::{PRELUDE, Sources};

pub const RULE: Entry = Entry {
    code: "wrong-unit",
    severity: Severity::Warning,
    summary: "A rate, a duration or a count of days stands where another is needed.",
    reason: "\
`day` is the number of days that have gone by, which is 0 at first. It is no length
of time, so `30 / day` divides by 0, and `2 * day` is 0 seconds. A day's length is
written `24h`, or `1day` in a program with `day lasts`. Likewise a rate can't stand
for a duration, nor a duration for a rate. And `time` is read from the dial, so what
it is compared with is written `08:00` or `8h`, never `8gh`.",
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

/// Game time beside a reading of the dial.
pub fn check_dial(sources: &Sources, survey: &Survey) -> Vec<Diagnostic> {
    let literals = survey.times.iter().filter(|it| it.1 == Clock::Dial && it.0.is_game_time);
    let warning = |&(Time { span, seconds, .. }, _): &(Time, Clock)| {
        let message = format!(
            "`{}` is a length of game time, but `time` is read from a dial of 24 hours",
            excerpt(sources, span)
        );
        RULE.warning(span, message).with_help(format!("write `{}h`", figure(seconds / 3600.0)))
    };
    literals.filter(|_| survey.day.is_some_and(|it| it != DAY)).map(warning).collect()
}

pub fn check(sources: &Sources, survey: &Survey, pairing: &Pairing) -> Option<Diagnostic> {
    use Unit::*;
    let Pairing { expected, found, relation, .. } = *pairing;
    let is_one_way = matches!(relation, Relation::Setting | Relation::Given | Relation::Written);
    let by = || expecter(sources, pairing);
    let text = || excerpt(sources, found.span);
    let verb = if relation == Relation::Setting { "needs" } else { "is" };
    let (span, message, help) = match (expected.unit, found.unit) {
        (Days(day), Duration) if expected.by == Expecter::Text(day) && found.is_literal => {
            let is_game_time = found.times[0].is_some_and(|it| it.is_game_time);
            let day = survey.day.filter(|_| is_game_time).unwrap_or(DAY);
            let days = figure(found.numbers.single()? / day);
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
        (Duration | Elapsed(_) | Rate, Days(day)) => {
            let message =
                "`day` counts the days that have gone by, from 0, and is no length of time";
            let is_dial = matches!(expected.by, Expecter::Word("span" | "ramp" | "day lasts"));
            let length = if survey.day.is_some() && !is_dial { "1day" } else { "24h" };
            (day, message.to_owned(), format!("write `{length}`"))
        }
        (Duration | Elapsed(_) | TimeOfDay, Rate) => {
            let message = format!("`{}` is a rate, but {} {verb} a time", text(), by());
            let help = format!(
                "write `100 / ({})` for the time that 100 takes at that rate",
                sources.one_line(found.span)
            );
            (found.span, message, help)
        }
        (Rate, Duration | Elapsed(_) | TimeOfDay) if is_one_way => {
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
