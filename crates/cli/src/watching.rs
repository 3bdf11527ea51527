//! `--watch`: do the job again whenever a file that it read has changed.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use temperament::Diagnostic;
use temperament::snapshot::Snapshot;
use temperament::watch::{POLL_INTERVAL, Watcher};
use temperament_compiler::{Findings, Workspace};

use crate::output::{Out, notice, report};
use crate::{Done, Error, Status, findings};

#[derive(Clone, Copy, clap::Args)]
pub struct Watching {
    /// Keep running, and follow each edit of the files
    #[arg(long)]
    watch: bool,
    /// With --watch, read the files four times a second (for network drives)
    #[arg(long, requires = "watch")]
    poll: bool,
}

impl Watching {
    pub fn watcher(self) -> Option<Watcher> {
        let start = || if self.poll { Watcher::polling(POLL_INTERVAL) } else { Watcher::system() };
        self.watch.then(start)
    }

    /// What `check` would warn of. Whoever is editing under `--watch` doesn't stop to run it.
    pub fn warnings(self, paths: &[PathBuf], files: &Snapshot) -> Vec<Diagnostic> {
        if !self.watch {
            return Vec::new();
        }
        let Findings { sources, mut diagnostics, .. } = Workspace::new(files).check(paths);
        diagnostics.retain(|found| !found.is_error());
        findings::located(&diagnostics, &sources)
    }

    /// `read` does all the reading, and `show` the rest. Files that are caught in the middle of a
    /// save are read again without being shown.
    pub fn each_time<T>(
        self,
        out: &mut Out,
        read: impl Fn(&Snapshot) -> Result<T, Error>,
        mut show: impl FnMut(T, &mut Out) -> Done,
    ) -> Done {
        let mut seen = Snapshot::default();
        let mut status = show(read(&seen)?, out)?;
        let Some(mut watcher) = self.watcher() else { return Ok(status) };
        while out.flush() {
            if io::stderr().is_terminal() {
                notice("\nWatching for edits. Press Ctrl-C to stop.");
            }
            let Some((next, found)) = watcher.rebuild(&seen, &read) else { break };
            seen = next;
            out.turn_page();
            status = found.and_then(|found| show(found, out)).unwrap_or_else(|error| {
                out.flush();
                report(&error);
                Status::Faulty
            });
        }
        Ok(status)
    }
}
