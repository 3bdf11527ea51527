//! Plays a test's script on a fresh world, and tells an observer what happens.

mod agents;
mod budget;
mod cases;
mod expect;
mod inputs;
mod player;
mod run;
mod seeds;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use temperament_compiler::script::Script;
use temperament_compiler::{Sources, Span};
use temperament_runtime::limits::{MAX_TEST_STEPS, MAX_WORK};
use temperament_runtime::{
    Entry, Explanation, Fault, FaultCause, Key, Limit, Program, Value, World, text,
};

pub use agents::Individual;
pub use cases::{Case, Demand, Expectation, Series, holds, is_enough};
use player::Player;
pub(crate) use seeds::Unwatched;
pub use seeds::{Report, Seeds};
pub use tree::{rewritten, walk};

use crate::{Error, Monitor, Observer};

/// How many recent events an explanation can show.
pub const EVENTS_KEPT: usize = 6;
/// Of an event that is emitted without one.
pub(crate) const USUAL_AMOUNT: f64 = 100.0;

/// The two limits that a user may adjust.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most nodes that one agent's decision may evaluate
    pub work: u64,
    /// The most decisions, and the most steps, in one seed of a test
    pub steps: u64,
}

/// What every job that plays tests is given.
#[derive(Clone, Copy, Default)]
pub struct Runner<'a> {
    pub limits: Limits,
    pub monitor: Monitor<'a>,
    /// For a test's seeds. With 0 or 1, they are played on the caller's.
    pub threads: usize,
}

/// How one seed of a script ended.
pub struct Outcome {
    /// The statement that stopped it, if one did.
    pub failure: Option<Box<Failure>>,
    /// Seconds of game time.
    pub elapsed: f64,
    pub faults: Vec<Fault>,
    /// As the script left it.
    pub world: World,
    pub seed: u64,
    /// The agent that was in hand at the end.
    pub in_hand: Option<Key>,
    /// What messages call the agents of a test that names any: `ann`, `folk #3`.
    pub names: BTreeMap<Key, Arc<str>>,
    /// Each `expect`, as written. Only a population's have their cases; see [`is_population`].
    pub expectations: Vec<Expectation>,
    /// How many `until`s never came true.
    pub unmet_untils: u64,
}

#[derive(Debug)]
pub struct Failure {
    pub span: Span,
    pub message: String,
    /// Expressions of the statement, with the values that they had.
    pub values: Vec<(Span, Value)>,
    /// Of each `repeat` around the statement, innermost first, from 1.
    pub rounds: Vec<u64>,
    /// The agent in hand, if any.
    pub agent: Option<Key>,
    /// Where the choice wasn't the expected one. That was the script's last decision.
    pub entry: Option<Entry>,
    /// Of that choice.
    pub explanation: Option<Explanation>,
    /// Whether it is of a line's cases taken together, and so of no moment or agent.
    pub is_overall: bool,
    /// Whether the statement could not be played at all, as at a limit.
    pub is_refusal: bool,
}

impl Runner<'_> {
    /// Plays the script's first seed. `program` must come from the same compilation.
    pub fn play(
        self,
        program: &Program,
        script: &Script,
        observer: &mut dyn Observer,
    ) -> crate::Result<Outcome> {
        self.play_seed(program, script, script.seed, observer)
    }

    /// One seed of several can't fail a line that is about all their cases.
    pub fn play_seed(
        self,
        program: &Program,
        script: &Script,
        seed: u64,
        observer: &mut dyn Observer,
    ) -> crate::Result<Outcome> {
        let (outcome, error) = self.play_and_judge(program, script, seed, observer);
        error.map_or(Ok(outcome), Err)
    }

    fn play_and_judge(
        self,
        program: &Program,
        script: &Script,
        seed: u64,
        observer: &mut dyn Observer,
    ) -> (Outcome, Option<Error>) {
        let is_whole = Seeds::of(script).count == 1 && !observer.goes_on();
        let (mut outcome, error) = Player::play(program, script, seed, self, observer);
        if is_whole && outcome.failure.is_none() {
            outcome.failure = outcome.expectations.iter().find_map(Expectation::failure);
        }
        (outcome, error)
    }
}

/// Plays a whole test where nobody follows the progress. The observer sees the first seed. The
/// outcome is of a seed that fails, if any does.
pub fn play(
    program: &Program,
    script: &Script,
    limits: Limits,
    observer: &mut dyn Observer,
) -> Outcome {
    let runner = Runner { limits, ..Runner::default() };
    let (mut first, _) = runner.play_and_judge(program, script, script.seed, observer);
    let seeds = Seeds::of(script);
    if first.failure.is_none()
        && seeds.count > 1
        && let Ok(report) = runner.judge(program, script, seeds)
    {
        first.failure = report.expectations.iter().find_map(Expectation::failure);
        return report.failure.unwrap_or(first);
    }
    first
}

/// Whether a test has several seeds, or a line about many cases.
pub fn is_population(script: &Script) -> bool {
    let demands = walk(&script.statements).into_iter().filter_map(|it| Demand::of(&it.command));
    script.seeds.is_some() || { demands }.any(|demand| demand != Demand::Always)
}

impl Outcome {
    /// When its failure came, and to whom: `after 2min, round 3, ann, seed 7`.
    pub fn circumstances(&self, script: &Script) -> Option<String> {
        let failure = self.failure.as_ref().filter(|failure| !failure.is_overall)?;
        let mut parts = vec![format!("after {}", text::duration(self.elapsed))];
        parts.extend(failure.rounds.iter().rev().map(|round| format!("round {round}")));
        parts.extend(
            failure.agent.and_then(|key| self.names.get(&key)).map(|it| format!("for {it}")),
        );
        parts.extend(script.seeds.map(|_| format!("seed {}", self.seed)));
        Some(parts.join(", "))
    }

    /// Each expression of the failed statement that isn't its own value, and that value.
    pub fn values(&self, sources: &Sources) -> Vec<(String, String)> {
        let mut values = Vec::new();
        for &(span, value) in self.failure.iter().flat_map(|failure| &failure.values) {
            let pair = (sources.one_line(span), crate::words::value(&self.world, value));
            if pair.0 != pair.1 && !values.contains(&pair) {
                values.push(pair);
            }
        }
        values
    }
}

/// `file:line:column`.
pub fn place(sources: &Sources, span: Span) -> String {
    let position = sources.position(span);
    format!("{}:{}:{}", sources[span.file].path.display(), position.line, position.column)
}

/// A fault fails no test, but is rarely what was meant.
pub fn fault(fault: &Fault) -> String {
    let times = text::count(fault.count as usize, "time");
    let Fault { location, cause, .. } = fault;
    match cause {
        FaultCause::NotFinite => {
            format!("fault: the value at {location} was NaN or infinite {times}")
        }
        FaultCause::Nothing => {
            format!("fault: the action's argument at {location} was `nothing` {times}")
        }
        FaultCause::TooManyMessages => format!(
            "fault: the message at {location} was dropped {times}, as its sender had too many waiting"
        ),
        _ => format!("fault: {cause}, at {location}, {times}"),
    }
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { work: MAX_WORK, steps: MAX_TEST_STEPS }
    }
}

/// A failure whose place is filled in by the statement that it stops.
type Played<T = ()> = Result<T, Stop>;

#[derive(Debug)]
enum Stop {
    Refused(String),
    Failed(Box<Failure>),
    Interrupted(Error),
}

impl Failure {
    fn new(span: Span, message: impl Into<String>) -> Box<Failure> {
        Box::new(Failure {
            span,
            message: message.into(),
            values: Vec::new(),
            rounds: Vec::new(),
            agent: None,
            entry: None,
            explanation: None,
            is_overall: false,
            is_refusal: false,
        })
    }
}

impl Stop {
    fn at(self, span: Span) -> Stop {
        match self {
            Stop::Refused(message) => {
                Stop::Failed(Box::new(Failure { is_refusal: true, ..*Failure::new(span, message) }))
            }
            Stop::Failed(_) | Stop::Interrupted(_) => self,
        }
    }
}

impl From<temperament_runtime::Error> for Stop {
    fn from(error: temperament_runtime::Error) -> Stop {
        let advice =
            if error.limit() == Some(Limit::Work) { "; `--max-work` raises it" } else { "" };
        Stop::Refused(format!("{error}{advice}"))
    }
}
