use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::ranges::figure;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::walk::{Clock, Survey, Time};
use crate::source::Sources;
use rustc_hash::FxHashSet;
use temperament_runtime::text::{brief, duration};

pub const RULE: Entry = Entry {
    code: "real-hours",
    severity: Severity::Warning,
    summary: "A program with a short day says `h` where it surely means `gh`.",
    reason: "\
`h` stays an hour of advanced time, whatever `day lasts` says. With a day of 20
minutes, `8h` is 24 days, and `4 per h` is 4 in three days. An hour on the dial is
`gh`. The rule speaks only of durations and rates that come to a day or more, and
never of a window's settings or of `time`. Where real time is meant, write it in
minutes.",
    bad: Text(
        "
day lasts 20min
action sleep, work

archetype Baker {
  tank fatigue { fill 4 per h }
  motive sleep { when fatigue > 60 }
  decide first { sleep, work }
}",
    ),
    good: Text(
        "
day lasts 20min
action sleep, work

archetype Baker {
  tank fatigue { fill 4 per gh }
  motive sleep { when fatigue > 60 }
  decide first { sleep, work }
}",
    ),
};

const HOUR: f64 = 3600.0;
/// In a longer day, real hours are an ordinary way to give a time.
const LONGEST_DAY: f64 = 4.0 * HOUR;

pub fn check(sources: &Sources, survey: &Survey) -> Vec<Diagnostic> {
    let Some(day) = survey.day.filter(|it| *it <= LONGEST_DAY) else { return Vec::new() };
    let on = |clock| survey.times.iter().filter(move |it| it.1 == clock).map(|it| it.0);
    // Game time would be an error in a constant that a window reads too.
    let on_dial: FxHashSet<Span> = on(Clock::Dial).map(|it| it.span).collect();
    let is_slip = |it: &Time| {
        // In a test, `wait 1h` may only mean "long enough".
        let is_long = it.seconds >= day && !(it.in_test && it.seconds == HOUR);
        is_long && !it.is_game_time && !on_dial.contains(&it.span)
    };
    let warning = |Time { span, seconds, .. }| {
        let text = sources.text(span);
        let days = brief(seconds / day);
        let length = if seconds == day { "a whole day".to_owned() } else { format!("{days} days") };
        let message = format!("a day lasts {}, so `{text}` is {length}", duration(day));
        let number = text.trim_end_matches('h');
        let help = format!(
            "write `{number}gh` for hours on the dial, or `{}min` for real time",
            figure(seconds / 60.0)
        );
        RULE.warning(span, message).with_help(help)
    };
    on(Clock::Advanced).filter(is_slip).map(warning).collect()
}
