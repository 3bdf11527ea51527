//! Plays a test's script on a fresh world, and tells an observer what happens.

mod budget;
mod expect;
mod observer;
mod player;

use temperament::{Explanation, Fault, Program, Value, World};
use temperament_compiler::diagnostic::Span;
use temperament_compiler::script::Script;
use temperament_runtime::limits::{MAX_TEST_STEPS, MAX_WORK};

pub use observer::{Happening, Moment, Observer};
use player::Player;

/// How many recent events an explanation can show.
pub const EVENTS_KEPT: usize = 6;

/// The two limits that a user may adjust.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Limits {
    /// The most nodes that one agent's decision may evaluate
    #[arg(long = "max-work", value_name = "NODES", default_value_t = MAX_WORK)]
    pub work: u64,
    /// The most decisions, and the most steps, in one test
    #[arg(long = "max-steps", value_name = "COUNT", default_value_t = MAX_TEST_STEPS)]
    pub steps: u64,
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
    /// Of the choice that wasn't the expected one.
    pub explanation: Option<Explanation>,
}

/// `program` must come from the same compilation as `script`.
pub fn play(
    program: &Program,
    script: &Script,
    limits: Limits,
    observer: &mut dyn Observer,
) -> Outcome {
    Player::play(program, script, limits, observer)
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
}

impl Failure {
    fn new(span: Span, message: impl Into<String>) -> Box<Failure> {
        let (values, rounds) = Default::default();
        Box::new(Failure { span, message: message.into(), values, rounds, explanation: None })
    }
}

impl Stop {
    fn at(self, span: Span) -> Box<Failure> {
        match self {
            Stop::Refused(message) => Failure::new(span, message),
            Stop::Failed(failure) => failure,
        }
    }
}

impl From<temperament::Error> for Stop {
    fn from(error: temperament::Error) -> Stop {
        let message = error.to_string();
        let advice = if message.contains("work limit") { "; `--max-work` raises it" } else { "" };
        Stop::Refused(message + advice)
    }
}
