//! Game time in whole ticks, and the limit on how long a test may go on.

use temperament_compiler::script::{Command, Computed, Operand, Statement};
use temperament_runtime::limits::{self, TICKS_PER_SECOND};

use super::{Played, Stop};

/// Counted as the runtime counts, so that ten steps of 100 ms are exactly a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticks(pub u64);

impl Ticks {
    pub const SECOND: Ticks = Ticks(TICKS_PER_SECOND);

    /// A negative or NaN duration is 0.
    pub fn from_seconds(seconds: f64) -> Ticks {
        Ticks(limits::ticks(seconds))
    }

    pub fn seconds(self) -> f64 {
        limits::seconds(self.0)
    }

    /// How many steps of `every` cover this time; the last may be shorter.
    pub fn steps_of(self, every: Ticks) -> Option<u64> {
        (every.0 > 0).then(|| self.0.div_ceil(every.0))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub decisions: u64,
    pub steps: u64,
    /// Of `repeat` and `with`, whose bodies may neither decide nor advance.
    pub rounds: u64,
    /// Those spawned.
    pub agents: u64,
}

pub(super) struct Budget {
    limit: u64,
    spent: Cost,
}

impl Cost {
    pub const NONE: Cost = Cost { decisions: 0, steps: 0, rounds: 0, agents: 0 };
    pub const DECISION: Cost = Cost { decisions: 1, ..Cost::NONE };
    pub const STEP: Cost = Cost { steps: 1, ..Cost::NONE };
    pub const ROUND: Cost = Cost { rounds: 1, ..Cost::NONE };
    pub const SPAWN: Cost = Cost { agents: 1, ..Cost::NONE };

    /// The least that `count` rounds of these statements can cost.
    pub fn of_repeat(count: u64, body: &[Statement]) -> Cost {
        body.iter().map(Cost::least).fold(Cost::ROUND, Cost::plus).times(count)
    }

    fn least(statement: &Statement) -> Cost {
        let known = |operand: &Operand| match operand.value {
            Computed::Number(number) => Some(number),
            _ => None,
        };
        let ticks = |operand| known(operand).map(Ticks::from_seconds);
        match &statement.command {
            Command::Wait { .. } => Cost::STEP,
            Command::Decide { .. } | Command::ExpectChoice { .. } => Cost::DECISION,
            Command::Repeat { count, body } => {
                Cost::of_repeat(known(count).map_or(0, |count| count as u64), body)
            }
            Command::Spawn { count, .. } => Cost::SPAWN.times(*count),
            Command::Run { duration, every, until: None } => {
                let every = every.as_ref().map_or(Some(Ticks::SECOND), ticks);
                let steps = ticks(duration).zip(every).and_then(|(all, one)| all.steps_of(one));
                Cost::STEP.times(steps.unwrap_or(0))
            }
            _ => Cost::NONE,
        }
    }

    pub fn plus(self, other: Cost) -> Cost {
        Cost {
            decisions: self.decisions.saturating_add(other.decisions),
            steps: self.steps.saturating_add(other.steps),
            rounds: self.rounds.saturating_add(other.rounds),
            agents: self.agents.saturating_add(other.agents),
        }
    }

    pub fn times(self, count: u64) -> Cost {
        Cost {
            decisions: self.decisions.saturating_mul(count),
            steps: self.steps.saturating_mul(count),
            rounds: self.rounds.saturating_mul(count),
            agents: self.agents.saturating_mul(count),
        }
    }
}

impl Budget {
    pub fn new(limit: u64) -> Budget {
        Budget { limit, spent: Cost::NONE }
    }

    pub fn spend(&mut self, cost: Cost) -> Played {
        self.afford(cost)?;
        self.spent = self.spent.plus(cost);
        Ok(())
    }

    /// Refuses at once what would pass the limit later.
    pub fn afford(&self, cost: Cost) -> Played {
        let Cost { decisions, steps, rounds, agents } = self.spent.plus(cost);
        let counts = [
            (steps, "steps"),
            (decisions, "decisions"),
            (rounds, "rounds of `repeat`"),
            (agents, "agents"),
        ];
        match counts.into_iter().find(|&(count, _)| count > self.limit) {
            Some((count, what)) => Err(Stop::Refused(format!(
                "this takes the test to {count} {what}, past the step limit of {}; \
                 take fewer or longer steps, or raise `--max-steps`",
                self.limit
            ))),
            None => Ok(()),
        }
    }
}
