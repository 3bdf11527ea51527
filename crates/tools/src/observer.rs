//! How a test or a replay is watched.

use temperament_compiler::script::Statement;
use temperament_runtime::{Agent, Explanation, World, WorldEvent};

/// Watches a test or a replay. It can't change what happens.
pub trait Observer {
    /// Called just after each event that reaches a followed agent.
    fn event(&mut self, moment: Moment<'_>, event: &WorldEvent);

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
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub world: &'a World,
    /// In a test, the agent last spawned. After a despawn or a load, it gives only its key.
    pub agent: Agent,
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
