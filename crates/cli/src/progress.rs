//! One self-erasing line on standard error, for jobs that turn out to be long.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use temperament_runtime::text;
use temperament_runtime::text::harmless;
use temperament_tools::Monitor;

const DELAY: Duration = Duration::from_millis(500);

/// Does a job, which must not print. Shows nothing unless standard error is a terminal.
pub fn with_progress<T>(job: impl FnOnce(Monitor<'_>) -> T) -> T {
    let line = ProgressBar::no_length();
    let (false, Ok(style)) = (line.is_hidden(), ProgressStyle::with_template("{wide_msg}")) else {
        return job(Monitor::default());
    };
    line.set_style(style);
    let started = Instant::now();
    let result = job(Monitor::new(&|progress| {
        if started.elapsed() >= DELAY {
            let played = progress.played.map(|it| text::duration(it.floor()) + " played");
            let share = progress.share.map(|it| format!("{:.0}%", it * 100.0));
            let state: Vec<_> = played.into_iter().chain(share).collect();
            line.set_message(format!("{}: {}", harmless(progress.task), state.join(", ")));
        }
        ControlFlow::Continue(())
    }));
    line.finish_and_clear();
    result
}
