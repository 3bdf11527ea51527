//! Finds the decision that somebody asks about, in one pass.

use temperament_calls::{Call, Id};
use temperament_runtime::World;

use super::Playback;
use crate::situation;

/// Times are printed to the millisecond, and must find what they were printed for.
const SLACK_SECONDS: f64 = 0.0005;
const DAY: f64 = 86_400.0;
const MINUTE: f64 = 60.0;

/// An agent's latest decision by some point.
pub struct Wanted {
    pub agent: Id,
    pub entry: Option<String>,
    pub when: When,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    /// Seconds since the recorder began.
    Elapsed(f64),
    Line(u64),
    /// The end of the minute that starts at this time of day, the first time that it comes.
    TimeOfDay(f64),
}

/// Where the wanted decision is.
#[derive(Default)]
pub struct Found {
    pub line: Option<u64>,
    /// When the decision was made that the time of day finds on its next round.
    pub next_day: Option<f64>,
}

pub(super) struct Search<'a> {
    wanted: &'a Wanted,
    /// The line and time of the latest decision that is the wanted agent's, in the wanted entry.
    latest: Option<(u64, f64)>,
    dial: f64,
    /// The seconds in which the dial goes round.
    day: f64,
    found: Found,
}

impl Wanted {
    pub(super) fn is_decided_by(&self, world: &World, call: &Call) -> bool {
        let Some((key, entry)) = situation::decider(call) else { return false };
        let named = |entry| situation::unless_default(world, key, entry);
        key == self.agent && named(entry) == named(&self.entry)
    }
}

impl<'a> Search<'a> {
    pub fn new(wanted: &'a Wanted, world: &World) -> Search<'a> {
        let day = world.program().schema().day;
        Search { wanted, latest: None, dial: 0.0, day, found: Found::default() }
    }

    /// Takes in a call that has just been made.
    pub fn after(&mut self, playback: &Playback<'_>, call: &Call) {
        let line = playback.calls.line;
        if self.wanted.is_decided_by(&playback.world, call) {
            self.latest = Some((line, playback.elapsed()));
            let is_in_time = match self.wanted.when {
                When::Elapsed(seconds) => playback.elapsed() <= seconds + SLACK_SECONDS,
                When::Line(last) => line <= last,
                When::TimeOfDay(_) => false,
            };
            if is_in_time {
                self.found.line = Some(line);
            }
        }
        if let Call::Program { .. } = call {
            self.day = playback.world.program().schema().day;
        }
        let before = std::mem::replace(&mut self.dial, playback.world.time());
        let turned = match call {
            Call::Advance { agent: None, seconds, .. } if seconds.0 >= self.day => DAY,
            Call::Advance { agent: None, .. } => (self.dial - before).rem_euclid(DAY),
            // A game that keeps its own clock also sets the dial back a little.
            _ => (self.dial - before + DAY / 2.0).rem_euclid(DAY) - DAY / 2.0,
        };
        self.turn(before, turned);
    }

    pub fn finish(mut self) -> Found {
        // The recording may end within the minute.
        self.turn(self.dial, MINUTE);
        self.found
    }

    fn turn(&mut self, from: f64, seconds: f64) {
        let (When::TimeOfDay(start), Some((line, elapsed))) = (self.wanted.when, self.latest)
        else {
            return;
        };
        let left = DAY - (from - start - MINUTE).rem_euclid(DAY);
        if left <= seconds && *self.found.line.get_or_insert(line) != line {
            self.found.next_day.get_or_insert(elapsed);
        }
    }
}
