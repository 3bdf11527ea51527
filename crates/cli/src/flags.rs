//! Flags that several commands share.

use temperament_runtime::limits::{MAX_TEST_STEPS, MAX_WORK};
use temperament_tools::Monitor;
use temperament_tools::script::{self, Runner};

#[derive(Clone, Copy, clap::Args)]
pub struct Limits {
    /// The most nodes that one agent's decision may evaluate
    #[arg(long, value_name = "NODES", default_value_t = MAX_WORK)]
    max_work: u64,
    /// The most decisions, and the most steps, in one test
    #[arg(long, value_name = "COUNT", default_value_t = MAX_TEST_STEPS)]
    max_steps: u64,
}

impl Limits {
    pub fn runner(self, monitor: Monitor<'_>) -> Runner<'_> {
        Runner { limits: script::Limits { work: self.max_work, steps: self.max_steps }, monitor }
    }
}
