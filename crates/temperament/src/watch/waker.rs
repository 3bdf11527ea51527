//! What a watching thread sleeps on. Flags, unlike a queue, can't grow while it compiles.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::lock;

#[derive(Default)]
pub struct Waker {
    flags: Mutex<Flags>,
    changed: Condvar,
}

#[derive(Default)]
struct Flags {
    event: bool,
    interrupted: bool,
}

pub(super) enum Woken {
    Event,
    Timeout,
}

impl Waker {
    /// Ends the current wait, or else the next.
    pub fn interrupt(&self) {
        lock(&self.flags).interrupted = true;
        self.changed.notify_all();
    }

    pub(super) fn wake(&self) {
        lock(&self.flags).event = true;
        self.changed.notify_all();
    }

    /// Sleeps until an event. `None` if interrupted.
    pub(super) fn wait(&self, timeout: Duration) -> Option<Woken> {
        self.sleep(timeout, |flags| flags.event)?;
        let event = std::mem::take(&mut lock(&self.flags).event);
        Some(if event { Woken::Event } else { Woken::Timeout })
    }

    /// Sleeps through events. `None` if interrupted.
    pub(super) fn pause(&self, time: Duration) -> Option<()> {
        self.sleep(time, |_| false)
    }

    fn sleep(&self, timeout: Duration, done: impl Fn(&Flags) -> bool) -> Option<()> {
        let asleep = |flags: &mut Flags| !flags.interrupted && !done(flags);
        let woken = self.changed.wait_timeout_while(lock(&self.flags), timeout, asleep);
        let (mut flags, _) = woken.unwrap_or_else(std::sync::PoisonError::into_inner);
        (!std::mem::take(&mut flags.interrupted)).then_some(())
    }
}
