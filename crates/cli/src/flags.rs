//! Flags that several commands share.

use temperament_runtime::limits::{MAX_TEST_STEPS, MAX_WORK};
use temperament_tools::Monitor;
use temperament_tools::script::{self, Runner};

#[derive(Clone, Copy, clap::Args)]
pub struct Limits {
    /// The most nodes that one agent's decision may evaluate
    #[arg(long, value_name = "NODES", default_value_t = MAX_WORK)]
    max_work: u64,
    /// The most decisions, and the most steps, in one seed of a test
    #[arg(long, value_name = "COUNT", default_value_t = MAX_TEST_STEPS)]
    max_steps: u64,
    /// Play a test's seeds on this many threads; the results are the same [default: one for each core]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Limits {
    pub fn runner(self, monitor: Monitor<'_>) -> Runner<'_> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let limits = script::Limits { work: self.max_work, steps: self.max_steps };
        Runner { limits, monitor, threads: self.threads.map_or_else(cores, usize::from) }
    }
}
