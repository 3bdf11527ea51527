//! Plays a test's script on a fresh world, and tells an observer what happens.

mod budget;
mod expect;
mod player;

use temperament_compiler::script::Script;
use temperament_compiler::{Sources, Span};
use temperament_runtime::limits::{MAX_TEST_STEPS, MAX_WORK};
use temperament_runtime::{Entry, Explanation, Fault, Key, Limit, Program, Value, World, text};

use player::Player;

use crate::{Error, Monitor, Observer};

/// How many recent events an explanation can show.
pub const EVENTS_KEPT: usize = 6;

/// The two limits that a user may adjust.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most nodes that one agent's decision may evaluate
    pub work: u64,
    /// The most decisions, and the most steps, in one test
    pub steps: u64,
}

/// What every job that plays tests is given.
#[derive(Clone, Copy, Default)]
pub struct Runner<'a> {
    pub limits: Limits,
    pub monitor: Monitor<'a>,
}

/// How a script ended.
pub struct Outcome {
    /// The statement that stopped it, if one did.
    pub failure: Option<Box<Failure>>,
    /// Seconds of game time.
    pub elapsed: f64,
    pub faults: Vec<Fault>,
    /// As the script left it.
    pub world: World,
}

#[derive(Debug)]
pub struct Failure {
    pub span: Span,
    pub message: String,
    /// Expressions of the statement, with the values that they had.
    pub values: Vec<(Span, Value)>,
    /// Of each `repeat` around the statement, innermost first, from 1.
    pub rounds: Vec<u64>,
    /// The agent last spawned, if any.
    pub agent: Option<Key>,
    /// Where the choice wasn't the expected one. That was the script's last decision.
    pub entry: Option<Entry>,
    /// Of that choice.
    pub explanation: Option<Explanation>,
}

impl Runner<'_> {
    /// `program` must come from the same compilation as `script`.
    pub fn play(
        self,
        program: &Program,
        script: &Script,
        observer: &mut dyn Observer,
    ) -> crate::Result<Outcome> {
        match Player::play(program, script, self, observer) {
            (_, Some(error)) => Err(error),
            (outcome, None) => Ok(outcome),
        }
    }
}

/// The same where nobody follows the progress.
pub fn play(
    program: &Program,
    script: &Script,
    limits: Limits,
    observer: &mut dyn Observer,
) -> Outcome {
    Player::play(program, script, Runner { limits, ..Runner::default() }, observer).0
}

/// `file:line:column`.
pub fn place(sources: &Sources, span: Span) -> String {
    let position = sources.position(span);
    format!("{}:{}:{}", sources[span.file].path.display(), position.line, position.column)
}

/// A fault fails no test, but is rarely what was meant.
pub fn fault(fault: &Fault) -> String {
    let times = text::count(fault.count as usize, "time");
    format!("fault: the value at {} was NaN or infinite {times}", fault.location)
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
        })
    }
}

impl Stop {
    fn at(self, span: Span) -> Stop {
        match self {
            Stop::Refused(message) => Stop::Failed(Failure::new(span, message)),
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
