//! Which clock a duration is measured on. With `day lasts`, the dial's hours aren't real ones.

use super::{Expected, Expecter, Inferred, MAX_PAIRINGS, Scope, Unit, Walk};
use crate::diagnostic::Span;
use crate::ranges::Numbers;
use crate::ranges::dial::DAY;
use crate::syntax::ast::{self, Number};

/// A literal such as `8h` or `30gmin`, or the unit after `per`.
#[derive(Clone, Copy)]
pub struct Time {
    pub span: Span,
    /// As the dial counts them.
    pub seconds: f64,
    pub is_game_time: bool,
    pub in_test: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// `time`, and a window's settings.
    Dial,
    /// The time by which the game advances: durations, rates, `since` and `elapsed`.
    Advanced,
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn number(&mut self, scope: Scope<'a>, span: Span, number: Number) -> Inferred {
        let mut literal = Inferred::literal(span, number);
        let is_game_time = number.unit == ast::Unit::GameDuration;
        if !is_game_time && number.unit != ast::Unit::Duration {
            return literal;
        }
        let day = self.survey.day.filter(|_| is_game_time);
        let seconds = day.map_or(number.value, |day| number.value * day / DAY);
        literal.numbers = Numbers::only(seconds);
        if seconds > 0.0 && !scope.in_test {
            let shortest = self.survey.shortest.get_or_insert(seconds);
            *shortest = shortest.min(seconds);
        }
        if is_game_time || self.family.checked.sources.text(span).ends_with('h') {
            let in_test = scope.in_test;
            literal.times[0] = Some(Time { span, seconds: number.value, is_game_time, in_test });
        }
        literal
    }

    pub(super) fn note_times(&mut self, expected: Expected, found: Inferred) {
        let clock = match (expected.by, expected.unit) {
            (Expecter::Word("day lasts"), _) => return,
            (Expecter::Word("span" | "ramp"), _) | (_, Unit::TimeOfDay) => Clock::Dial,
            (Expecter::Word(_), Unit::Duration | Unit::Rate)
            | (_, Unit::Elapsed(Clock::Advanced)) => Clock::Advanced,
            _ => return,
        };
        self.measure(found, clock);
    }

    pub(super) fn measure(&mut self, value: Inferred, clock: Clock) {
        if self.survey.day.is_some() && self.survey.times.len() < MAX_PAIRINGS {
            self.survey.times.extend(value.times.into_iter().flatten().map(|it| (it, clock)));
        }
    }
}

/// Those of a value that is made from two others, and has that unit.
pub(super) fn joined(a: Inferred, b: Inferred, unit: Unit) -> [Option<Time>; 2] {
    // In `time / 1h`, the hour only converts.
    let is_spent = [a.unit, b.unit].contains(&Unit::TimeOfDay) || unit.power() == Some(0);
    let mut all = a.times.into_iter().chain(b.times).flatten().filter(|_| !is_spent);
    [all.next(), all.next()]
}
