//! How a test or a replay is watched.

use temperament_compiler::script::Statement;
use temperament_runtime::{Agent, Explanation, Value, World, WorldEvent};

/// Watches a test or a replay. It can't change what the agents do.
pub trait Observer {
    /// Called just after each event that reaches a followed agent.
    fn event(&mut self, moment: Moment<'_>, event: &WorldEvent);

    /// An event about a test's whole world comes to [`Observer::event`] for the agent in hand, and
    /// then here for each other named agent.
    fn event_for_other(&mut self, moment: Moment<'_>, event: &WorldEvent) {
        self.event(moment, event);
    }

    /// Whether the next decision should come with its explanation.
    fn wants_explanation(&self) -> bool {
        false
    }

    /// Whether to keep events at all, which slows a test.
    fn wants_events(&self) -> bool {
        true
    }

    /// A test's `run` is about to take up to this many steps.
    fn running(&mut self, _steps: u64) {}

    /// A test's `expect` was met, or a `run` ended because its `until` held.
    fn met(&mut self, _: Moment<'_>) {}

    /// An `expect` or a `run`'s `until` was tested, whether or not it held.
    fn checked(&mut self, _: Moment<'_>, _: Check<'_>) {}

    /// Whether a test goes on past an `expect` that fails, or an `until` that never comes true.
    fn goes_on(&self) -> bool {
        false
    }

    /// Whether every `expect choice` should come to [`Observer::checked`] with its explanation.
    fn wants_choices_explained(&self) -> bool {
        self.goes_on()
    }
}

/// One test of an `expect` or an `until`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Check<'a> {
    pub held: bool,
    /// Of a comparison of numbers.
    pub sides: Option<(f64, f64)>,
    pub within: Option<f64>,
    /// Those that an `expect choice` names, step after step.
    pub arguments: &'a [Value],
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub world: &'a World,
    /// Whom the event is about; in a test, failing that, the agent in hand. After a despawn or a
    /// load, it gives only its key.
    pub agent: Agent,
    /// What a test of several agents calls it: `ann`, `folk #3`.
    pub name: Option<&'a str>,
    /// Seconds of game time since the test or the recording began.
    pub elapsed: f64,
    /// In a test, the innermost statement being played.
    pub statement: Option<&'a Statement>,
    /// Of a decision, if it was wanted. It was taken just before deciding.
    pub explanation: Option<&'a Explanation>,
}

/// Watches nothing.
impl Observer for () {
    fn event(&mut self, _: Moment<'_>, _: &WorldEvent) {}

    fn wants_events(&self) -> bool {
        false
    }
}
