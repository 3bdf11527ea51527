//! One self-erasing line on standard error, for jobs that turn out to be long.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use temperament::text::harmless;

use crate::script::{Happening, Moment, Observer};
use crate::words;

const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
/// Columns of the label; a line that wrapped could not be erased.
const LABEL_WIDTH: usize = 24;

/// Shows nothing unless standard error is a terminal. Erases itself when dropped.
pub struct Progress {
    label: String,
    /// When to draw next; `None` off a terminal.
    due: Option<Instant>,
    drawn: bool,
    steps: (u64, u64),
}

impl Progress {
    pub fn new(label: &str) -> Progress {
        let due = io::stderr().is_terminal().then(|| Instant::now() + DELAY);
        let label = words::clipped(&harmless(label), LABEL_WIDTH);
        Progress { label, due, drawn: false, steps: (0, 0) }
    }

    /// `state` is only called when it is time to draw.
    pub fn show(&mut self, state: impl FnOnce() -> String) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            let _ = write!(io::stderr(), "\r{}: {}\x1b[K", self.label, state());
            (self.due, self.drawn) = (Some(Instant::now() + INTERVAL), true);
        }
    }
}

impl Observer for Progress {
    fn observe(&mut self, moment: Moment<'_>, happening: Happening<'_>) {
        match happening {
            Happening::Running { steps } => self.steps = (0, steps),
            Happening::Advanced { .. } => self.steps.0 += 1,
            _ => {}
        }
        let (done, all) = self.steps;
        self.show(|| {
            let time = words::duration(moment.elapsed.floor());
            match done < all {
                true => format!("{time} played, {:.0}%", done as f64 / all as f64 * 100.0),
                false => format!("{time} played"),
            }
        });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
