//! One tank through a run: its line, its extremes and its time at the cap.

use serde_json::{Value as Json, json};
use temperament_runtime::World;

use super::pack::position;
use super::profile::{self, read};
use super::series::{Series, Slices};
use crate::Moment;

/// Seconds to within which the moment that a tank reached its cap is found.
const PRECISION: f64 = 1e-5;

pub struct TankTrace {
    pub name: String,
    pub line: Series,
    range: (f64, f64),
    extremes: (f64, f64),
    is_capped: bool,
    at_cap: f64,
}

impl TankTrace {
    pub fn new(name: &str, slices: Slices) -> TankTrace {
        let (line, extremes) = (Series::new(slices), (f64::INFINITY, f64::NEG_INFINITY));
        TankTrace {
            name: name.into(),
            line,
            range: extremes,
            extremes,
            is_capped: false,
            at_cap: 0.0,
        }
    }

    /// `seconds` have passed since the last reading. `before` is the world as it was then, if the
    /// survey saw that this step needs it.
    pub fn read(
        &mut self,
        now: Moment<'_>,
        tank: &profile::Tank,
        at: f64,
        (seconds, before): (f64, Option<&World>),
    ) {
        let level = read(now, tank.var);
        self.line.push(at, level);
        self.range = (self.range.0.min(tank.low), self.range.1.max(tank.high));
        self.extremes = (self.extremes.0.min(level), self.extremes.1.max(level));
        let was_capped = std::mem::replace(&mut self.is_capped, level >= tank.high);
        self.at_cap += match (was_capped, self.is_capped, before) {
            (true, true, _) => seconds,
            (false, true, Some(world)) => {
                seconds - time_to_cap(Moment { world, ..now }, tank, seconds)
            }
            _ => 0.0,
        };
    }

    /// An edit has taken the tank away.
    pub fn lapse(&mut self, at: f64) {
        self.line.push(at, f64::NAN);
        self.is_capped = false;
    }

    pub fn finish(self) -> Json {
        json!({
            "name": self.name,
            "low": self.range.0,
            "high": self.range.1,
            "least": self.extremes.0,
            "most": self.extremes.1,
            "atCap": position((self.at_cap * 1e3).round() / 1e3),
            "line": self.line.finish(),
        })
    }
}

/// Rates are fixed for a step, so a shorter step from the same state follows the same curve.
fn time_to_cap(before: Moment<'_>, tank: &profile::Tank, seconds: f64) -> f64 {
    let (mut early, mut late) = (0.0, seconds);
    for _ in 0..(seconds / PRECISION).log2().ceil() as usize {
        let (mut world, middle) = (before.world.clone(), (early + late) / 2.0);
        let is_capped = world.advance_agent(before.agent, middle).is_ok()
            && read(Moment { world: &world, ..before }, tank.var) >= tank.high;
        *(if is_capped { &mut late } else { &mut early }) = middle;
    }
    late
}
