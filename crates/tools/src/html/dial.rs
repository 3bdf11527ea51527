//! The 24-hour axis: each window round the dial, and the hours at which something was done.

use serde_json::{Value as Json, json};
use temperament_runtime::World;

use super::profile::{Profile, read};
use super::series::{Series, Slices};
use crate::Moment;

pub const DAY: f64 = 86_400.0;
const MINUTES: usize = 1440;
const HALF_HOURS: usize = 48;

/// Seconds spent in each half hour of the day.
pub struct Hours(pub [f64; HALF_HOURS]);

impl Default for Hours {
    fn default() -> Hours {
        Hours([0.0; HALF_HOURS])
    }
}

impl Hours {
    /// Adds the time between two readings of the dial.
    pub fn add(&mut self, from: f64, to: f64) {
        let width = DAY / HALF_HOURS as f64;
        let until = |dial: f64, start: f64| {
            (dial / DAY).floor() * width + (dial.rem_euclid(DAY) - start).clamp(0.0, width)
        };
        let first = (from.rem_euclid(DAY) / width) as usize;
        let touched = ((to - from) / width + 2.0).min(HALF_HOURS as f64) as usize;
        for index in (first..first + touched).map(|index| index % HALF_HOURS) {
            let start = index as f64 * width;
            self.0[index] += until(to, start) - until(from, start);
        }
    }
}

/// Seconds since the first midnight, by the shared dial.
pub fn reading(world: &World) -> f64 {
    world.day() * DAY + world.time()
}

/// Each window's value at every minute of the day, for the agent as it is now.
pub fn windows(now: Moment<'_>, profile: &Profile) -> Json {
    if profile.windows.is_empty() {
        return json!([]);
    }
    let mut world = now.world.clone();
    let line = |(name, var): &(String, _)| {
        let mut series = Series::new(Slices { from: 0.0, to: DAY, count: MINUTES });
        for time in (0..=MINUTES).map(|minute| minute as f64 * 60.0) {
            if world.set_time(time).is_ok() {
                series.push(time, read(Moment { world: &world, ..now }, *var));
            }
        }
        json!({ "name": name, "line": series.finish() })
    };
    profile.windows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_shared_out_across_midnight_and_over_whole_days() {
        let mut hours = Hours::default();
        hours.add(DAY - 600.0, 3.0 * DAY + 2000.0);
        let mut expected = [3600.0; HALF_HOURS];
        expected[47] = 4200.0;
        expected[0] = 5400.0;
        expected[1] = 3800.0;
        assert_eq!(hours.0, expected);
    }
}
