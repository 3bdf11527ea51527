//! The candidates that an agent has failed, and when it may try each again.
//!
//! An agent seldom has more than a few, which lie inline. With a long `retry` it may have thousands,
//! so the rest go into an index, which a snapshot of the agent shares.

use crate::dice;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

const INLINE: usize = 3;

/// As it is saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    /// The motive or sequence. A wait `for each` target adds `#cooldown` or `#retry`.
    pub name: String,
    pub targets: Vec<u64>,
    pub until: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Retries {
    older: Option<Arc<Index>>,
    recent: SmallVec<[Failure; INLINE]>,
    /// How many it has ever been given.
    pushed: usize,
}

#[derive(Clone, Debug)]
struct Failure {
    name: Arc<str>,
    candidate: Candidate,
    until: u64,
}

/// The hash of its name, and its targets' ids.
type Candidate = (u64, SmallVec<[u64; 2]>);

#[derive(Clone, Debug, Default)]
struct Index {
    /// In the order of failing, which a save keeps. Some may be over.
    all: Vec<Failure>,
    ends: FxHashMap<Candidate, u64>,
    /// The latest end for each name, and of all.
    names: FxHashMap<u64, u64>,
    latest: u64,
    /// How many were left when those that are over were last dropped.
    kept: usize,
}

impl Retries {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.older.as_ref().is_none_or(|older| older.all.is_empty())
    }

    pub fn push(&mut self, name: Arc<str>, targets: SmallVec<[u64; 2]>, until: u64, clock: u64) {
        self.pushed += 1;
        if self.recent.len() == INLINE {
            let older = Arc::make_mut(self.older.get_or_insert_default());
            if older.all.len() > 2 * older.kept {
                older.drop_ended(clock);
            }
            self.recent.drain(..).for_each(|failure| older.insert(failure));
        }
        self.recent.push(Failure { candidate: (dice::hash(&name), targets), name, until });
    }

    #[inline]
    pub fn mark(&self) -> usize {
        self.pushed
    }

    /// Takes back those that were added since the mark, as far as they are still kept.
    pub fn take_back(&mut self, mark: usize) {
        let all = self.older.iter().flat_map(|older| &older.all).chain(&self.recent);
        let mut all: Vec<Failure> = all.cloned().collect();
        all.truncate(all.len().saturating_sub(self.pushed - mark));
        *self = Retries::default();
        all.into_iter().for_each(|own| self.push(own.name, own.candidate.1, own.until, 0));
    }

    /// Whether [`expire`](Self::expire) would drop anything.
    #[inline]
    pub fn is_due(&self, clock: u64) -> bool {
        self.recent.iter().any(|failure| !failure.is_running(clock))
            || self.older.as_ref().is_some_and(|older| older.is_over(clock))
    }

    /// Drops what is over, as far as that is cheap.
    #[inline]
    pub fn expire(&mut self, clock: u64) {
        self.recent.retain(|failure| failure.is_running(clock));

        // A small index keeps its room, so that a steady game allocates nothing.
        match self.older.as_mut().filter(|older| older.is_over(clock)).map(Arc::get_mut) {
            Some(Some(older)) if older.all.capacity() <= 64 => older.drop_ended(clock),
            Some(_) => self.older = None,
            None => {}
        }
    }

    /// Ends the waits that `is_over` picks by their name and targets.
    pub fn end_early(&mut self, clock: u64, is_over: impl Fn(&str, &[u64]) -> bool) {
        let all = self.older.iter().flat_map(|older| &older.all).chain(&self.recent);
        if all.into_iter().any(|failure| is_over(&failure.name, &failure.candidate.1)) {
            let mut stored = self.stored(clock);
            stored.retain(|retry| !is_over(&retry.name, &retry.targets));
            *self = stored.into();
        }
    }

    /// Whether any candidate of this name may be waiting.
    #[inline]
    pub fn concerns(&self, name: u64, clock: u64) -> bool {
        let older = || self.older.as_ref()?.names.get(&name).copied();
        self.recent.iter().any(|failure| failure.candidate.0 == name) || older() > Some(clock)
    }

    /// When the candidate may be tried again; 0 if it hasn't failed.
    pub fn end(&self, name: u64, targets: impl Iterator<Item = u64>) -> u64 {
        let candidate = (name, targets.collect());
        let recent = self.recent.iter().filter(|failure| failure.is(&candidate));
        let older = self.older.as_ref().and_then(|older| older.ends.get(&candidate));
        recent.map(|failure| failure.until).chain(older.copied()).max().unwrap_or(0)
    }

    /// Those still running, in the order of failing.
    pub fn stored(&self, clock: u64) -> Vec<Retry> {
        let all = self.older.iter().flat_map(|older| &older.all).chain(&self.recent);
        let running = all.filter(|failure| failure.is_running(clock));
        let stored = running.map(|Failure { name, candidate, until }| Retry {
            name: name.to_string(),
            targets: candidate.1.to_vec(),
            until: *until,
        });
        stored.collect()
    }
}

impl From<Vec<Retry>> for Retries {
    fn from(stored: Vec<Retry>) -> Retries {
        let mut retries = Retries::default();
        for Retry { name, targets, until } in stored {
            retries.push(name.into(), SmallVec::from_slice(&targets), until, 0);
        }
        retries
    }
}

impl Index {
    /// Whether it has failures, and all of them have ended.
    #[inline]
    fn is_over(&self, clock: u64) -> bool {
        self.latest <= clock && !self.all.is_empty()
    }
    fn insert(&mut self, failure: Failure) {
        let end = self.ends.entry(failure.candidate.clone()).or_default();
        *end = failure.until.max(*end);
        let end = self.names.entry(failure.candidate.0).or_default();
        *end = failure.until.max(*end);
        self.latest = self.latest.max(failure.until);
        self.all.push(failure);
    }

    fn drop_ended(&mut self, clock: u64) {
        self.all.retain(|failure| failure.is_running(clock));
        self.ends.retain(|_, end| *end > clock);
        self.kept = self.all.len();
    }
}

impl Failure {
    #[inline]
    fn is(&self, candidate: &Candidate) -> bool {
        #[cfg(test)]
        tests::count_look();
        self.candidate == *candidate
    }

    #[inline]
    fn is_running(&self, clock: u64) -> bool {
        #[cfg(test)]
        tests::count_look();
        self.until > clock
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    thread_local!(static LOOKS: Cell<u64> = const { Cell::new(0) });

    pub fn count_look() {
        LOOKS.set(LOOKS.get() + 1);
    }

    /// Fails one id a tick, as an agent does between decisions, and counts the failures looked at.
    fn fail_each(ids: u64, wait: u64) -> (Retries, u64) {
        let (mut retries, name) = (Retries::default(), dice::hash("eat"));
        LOOKS.set(0);
        for id in 0..ids {
            retries.expire(id);
            assert_eq!(retries.end(name, [id].into_iter()), 0);
            retries.push("eat".into(), SmallVec::from_slice(&[id]), id + wait, id);
            let earlier = id - id.min(wait - 1) / 2;
            assert_eq!(retries.end(name, [earlier].into_iter()), earlier + wait);
        }
        (retries, LOOKS.get())
    }

    #[test]
    fn each_failure_costs_the_same_however_many_wait() {
        for ids in [2_000, 20_000] {
            let (retries, looks) = fail_each(ids, 1_000_000);
            assert!(looks <= (3 * INLINE as u64 + 2) * ids, "{looks} looks for {ids} ids");
            assert!(retries.stored(ids).iter().map(|retry| retry.targets[0]).eq(0..ids));
        }
    }

    #[test]
    fn those_that_are_over_take_no_lasting_room() {
        let (mut retries, _) = fail_each(20_000, 100);
        assert!(retries.older.as_ref().is_some_and(|older| older.all.len() <= 210));
        retries.expire(20_100);
        assert!(retries.is_empty());
    }
}
