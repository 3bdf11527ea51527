//! What a script reports as it plays.

use temperament_compiler::script::Statement;
use temperament_runtime::{Agent, Decision, Entry, Explanation, Value, World};

/// Watches a script. It can't change what happens.
pub trait Observer {
    /// Called just after each happening.
    fn observe(&mut self, moment: Moment<'_>, happening: Happening<'_>);

    /// Whether the next decision should come with its explanation.
    fn wants_explanation(&self) -> bool {
        false
    }
}

/// The state of a script.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub world: &'a World,
    /// The agent last spawned.
    pub agent: Agent,
    /// Seconds of game time since the script began.
    pub elapsed: f64,
    /// The innermost statement being played.
    pub statement: &'a Statement,
}

#[derive(Clone, Copy)]
pub enum Happening<'a> {
    Spawned,
    /// An agent's value, a world value, `time` or `day` was written.
    Set {
        name: &'a str,
        value: Value,
    },
    Saw {
        sense: &'a str,
        ids: &'a [u64],
    },
    /// Without an amount, the default one.
    Emitted {
        event: &'a str,
        amount: Option<f64>,
    },
    /// A `run` is about to take up to this many steps.
    Running {
        steps: u64,
    },
    Advanced {
        seconds: f64,
    },
    /// `entry` is never `Entry::DEFAULT`: `default` says whether it is that one.
    Decided {
        entry: Entry,
        default: bool,
        decision: &'a Decision,
        explanation: Option<&'a Explanation>,
    },
    Finished {
        entry: Entry,
    },
    Failed {
        entry: Entry,
    },
    /// An `expect` was met, or a `run` ended because its `until` held.
    Met,
}

/// Watches nothing.
impl Observer for () {
    fn observe(&mut self, _: Moment<'_>, _: Happening<'_>) {}
}

/// Both watch.
impl<A: Observer, B: Observer> Observer for (&mut A, &mut B) {
    fn observe(&mut self, moment: Moment<'_>, happening: Happening<'_>) {
        self.0.observe(moment, happening);
        self.1.observe(moment, happening);
    }

    fn wants_explanation(&self) -> bool {
        self.0.wants_explanation() || self.1.wants_explanation()
    }
}
