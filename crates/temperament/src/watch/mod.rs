//! Waits until files that were read have changed, and an editor has finished saving them.
//!
//! The system's events only say when to look. What changed is always decided by comparing the
//! disk with a [`Snapshot`], so no style of saving needs to be recognised, and a lost event costs
//! a second at most.

mod folders;
mod waker;

use std::sync::Arc;
use std::time::{Duration, Instant};

use folders::Folders;
pub use waker::Waker;
use waker::Woken;

use crate::snapshot::{Difference, Look, Snapshot};

/// How often files are polled when the system's watcher can't start.
pub const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How often files are looked at beside the system's watcher, which is deaf to network drives and
/// to the renaming of a folder far above.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A save has finished when its files have been still for this long.
const STILL: Duration = Duration::from_millis(25);
/// Files that never stop changing are read anyway after this long.
const LONGEST_WAIT: Duration = Duration::from_millis(400);
/// How long a file may be missing before it counts as deleted. Editors and version control take
/// files away for a moment, and a reload without one would end its agents' choices.
const GRACE: Duration = Duration::from_secs(1);

pub struct Watcher {
    /// `None` when polling.
    folders: Option<Folders>,
    interval: Duration,
    waker: Arc<Waker>,
}

impl Watcher {
    /// Uses the system's watcher, or polls if that fails, now or later.
    pub fn system() -> Watcher {
        Watcher::system_with_heartbeat(HEARTBEAT)
    }

    /// With a long heartbeat, a test can show that the system's events are enough.
    pub fn system_with_heartbeat(interval: Duration) -> Watcher {
        let waker = Arc::new(Waker::default());
        match Folders::new(waker.clone()) {
            Ok(folders) => Watcher { folders: Some(folders), interval, waker },
            Err(_) => Watcher::polling(POLL_INTERVAL),
        }
    }

    pub fn polling(interval: Duration) -> Watcher {
        Watcher { folders: None, interval: interval.max(STILL), waker: Arc::default() }
    }

    /// Lets another thread interrupt [`Watcher::rebuild`].
    pub fn waker(&self) -> Arc<Waker> {
        self.waker.clone()
    }

    /// Waits until the disk differs from `seen`, and gives what `build` then makes of it, with
    /// what it read. `build` may run more than once. `None` if interrupted.
    pub fn rebuild<T>(
        &mut self,
        seen: &Snapshot,
        mut build: impl FnMut(&Snapshot) -> T,
    ) -> Option<(Snapshot, T)> {
        loop {
            self.wait_for_change(seen, None)?;
            self.wait_until_still(seen)?;
            let next = seen.successor();
            let built = build(&next);
            let unfinished = next.has_lost_part_of(seen)
                && self.wait_for_change(&next, Some(Instant::now() + GRACE))?;
            if !unfinished && !next.has_content_of(seen) {
                return Some((next, built));
            }
        }
    }

    /// False if the deadline came first.
    fn wait_for_change(&mut self, seen: &Snapshot, deadline: Option<Instant>) -> Option<bool> {
        let mut look = Look::Content;
        // Watching before looking leaves no gap for a save to fall into.
        self.follow(seen);
        loop {
            match seen.compare(look) {
                Difference::Content => return Some(true),
                Difference::Stamps => {
                    // The same text in another file: the old folder or link target may be gone.
                    self.follow(seen);
                    self.waker.pause(STILL)?;
                    continue;
                }
                Difference::None => {}
            }
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                return Some(false);
            }
            look = match self.waker.wait(self.interval.min(left.unwrap_or(Duration::MAX)))? {
                Woken::Event => {
                    self.waker.pause(STILL / 5)?;
                    // The event may be a missing folder's creation, with the file yet to come.
                    self.follow(seen);
                    Look::Content
                }
                Woken::Timeout if self.folders.is_some() => Look::Stamps,
                // A network drive may serve old stamps until a file is opened.
                Woken::Timeout => Look::Content,
            };
        }
    }

    fn wait_until_still(&self, seen: &Snapshot) -> Option<()> {
        let started = Instant::now();
        let mut before = seen.stamps_now();
        loop {
            self.waker.pause(STILL)?;
            let after = seen.stamps_now();
            if after == before || started.elapsed() >= LONGEST_WAIT {
                return Some(());
            }
            before = after;
        }
    }

    fn follow(&mut self, seen: &Snapshot) {
        if self.folders.as_mut().is_some_and(|folders| folders.follow(seen).is_err()) {
            self.folders = None;
            self.interval = POLL_INTERVAL;
        }
    }
}
