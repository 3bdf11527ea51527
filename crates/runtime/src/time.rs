//! Time counts in whole ticks, so that steps add up exactly however long a game runs.

use crate::error::{ErrorKind, Limit, Result, fail};
use serde::{Deserialize, Serialize};

/// Every common frame rate divides it.
pub const TICKS_PER_SECOND: u64 = 705_600_000;
pub const DAY_SECONDS: f64 = 86_400.0;
const DAY_TICKS: u64 = 86_400 * TICKS_PER_SECOND;

/// No clock passes this, which is 400 years.
pub const MAX_CLOCK: u64 = 400 * 365 * DAY_TICKS;
/// A deadline that never comes, or an event that never came.
pub const NEVER: u64 = u64::MAX;

/// A negative or NaN duration is 0.
pub fn ticks(seconds: f64) -> u64 {
    // In two parts, since a long duration's ticks outnumber a float's digits.
    let whole = seconds.trunc();
    let part = ((seconds - whole) * TICKS_PER_SECOND as f64).round();
    (whole as u64).saturating_mul(TICKS_PER_SECOND).saturating_add(part as u64)
}

/// The inverse of [`ticks`].
#[inline(always)]
pub fn seconds(ticks: u64) -> f64 {
    ticks as f64 / TICKS_PER_SECOND as f64
}

/// The ticks of a step that takes on a clock now at `clock`.
pub fn step(seconds: f64, clock: u64) -> Result<u64> {
    if !(seconds >= 0.0 && seconds.is_finite()) {
        fail!(
            ErrorKind::BadValue,
            "can't advance by {seconds} seconds: a step is 0 or more, and finite"
        );
    }
    let step = ticks(seconds);
    if clock.saturating_add(step) > MAX_CLOCK {
        fail!(Limit::Clock, "advancing by {seconds:?} seconds passes the clock limit of 400 years");
    }
    Ok(step)
}

/// The 24-hour dial that all agents share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dial {
    day: u64,
    ticks: u64,
    /// What a day of another length has left over, in parts of a tick, so that it doesn't drift.
    #[serde(default)]
    remainder: u64,
}

impl Dial {
    pub fn at(day: u64, ticks: u64) -> Dial {
        Dial { day, ticks, remainder: 0 }
    }

    pub fn time(self) -> f64 {
        seconds(self.ticks)
    }

    pub fn day(self) -> f64 {
        self.day as f64
    }

    pub fn is_valid(self) -> bool {
        self.ticks < DAY_TICKS
    }

    /// It goes round once in `length` ticks.
    pub fn turn(&mut self, step: u64, length: u64) {
        let [step, length, day] = [step, length, DAY_TICKS].map(u128::from);
        let parts = step * day + u128::from(self.remainder) % length;
        let total = u128::from(self.ticks) + parts / length;
        self.remainder = (parts % length) as u64;
        self.day = self.day.saturating_add((total / day).try_into().unwrap_or(u64::MAX));
        self.ticks = (total % day) as u64;
    }

    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        if !seconds.is_finite() {
            fail!(ErrorKind::BadValue, "`time` can't be {seconds}");
        }
        self.ticks = ticks(crate::math::modulo(seconds, DAY_SECONDS)) % DAY_TICKS;
        self.remainder = 0;
        Ok(())
    }

    pub fn set_day(&mut self, day: f64) -> Result<()> {
        if !(0.0..=(1u64 << 53) as f64).contains(&day) {
            fail!(ErrorKind::BadValue, "`day` counts whole days from 0, so it can't be {day:?}");
        }
        self.day = day as u64;
        Ok(())
    }
}
