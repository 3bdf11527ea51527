//! The messages that wait. Each recipient's are chained, so advancing one agent costs only its own.

use crate::clone::clone_by_fields;
use crate::handle::{Event, Key};
use crate::limits::MAX_WAITING;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Message {
    pub from: Key,
    pub to: Key,
    pub event: Event,
    pub amount: f64,
    pub source: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Mail {
    /// In the order sent, each with its recipient's one before. Those taken leave gaps.
    all: Vec<(Option<Message>, Option<usize>)>,
    gaps: usize,
    latest: FxHashMap<Key, usize>,
    /// How many each sender has waiting.
    counts: FxHashMap<Key, u32>,
    /// Recipients that may be no agent.
    unchecked: Vec<Key>,
}

clone_by_fields!(Mail { all, gaps, latest, counts, unchecked });

impl Mail {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.len() == self.gaps
    }

    /// A place to go back to, good until any is taken.
    #[inline]
    pub fn mark(&self) -> usize {
        self.all.len()
    }

    /// Says whether its sender had room for it.
    pub fn send(&mut self, message: Message) -> bool {
        let count = self.counts.entry(message.from).or_default();
        if *count >= MAX_WAITING {
            return false;
        }
        *count += 1;
        self.chain(message);
        true
    }

    /// Takes back those sent since the mark.
    pub fn unsend(&mut self, mark: usize) {
        while self.all.len() > mark {
            let Some((Some(message), before)) = self.all.pop() else { continue };
            self.uncount(message.from);
            match before {
                Some(before) => self.latest.insert(message.to, before),
                None => self.latest.remove(&message.to),
            };
        }
    }

    /// In the order sent, each with a number that rises.
    pub fn iter(&self) -> impl Iterator<Item = (usize, Message)> {
        self.all.iter().enumerate().filter_map(|(at, (message, _))| Some((at, (*message)?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Message> {
        self.all.iter_mut().filter_map(|(message, _)| message.as_mut())
    }

    /// Moves all of them, or those to one recipient, to `out` in the order of their delivery.
    pub fn take(&mut self, to: Option<Key>, out: &mut Vec<(usize, Message)>) {
        out.clear();
        match to {
            Some(to) => self.take_each(to, |at, message| out.push((at, message))),
            None => {
                out.extend(self.iter());
                self.clear();
            }
        }
        out.sort_unstable_by_key(|(at, message)| (message.from, *at));
    }

    /// Must be called when an agent is despawned.
    pub fn doubt(&mut self, recipient: Key) {
        self.unchecked.extend(self.latest.contains_key(&recipient).then_some(recipient));
    }

    /// Drops those that are addressed to no agent.
    pub fn drop_strays(&mut self, exists: impl Fn(Key) -> bool) {
        while let Some(recipient) = self.unchecked.pop() {
            if !exists(recipient) {
                self.take_each(recipient, |_, _| {});
            }
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.gaps = 0;
        self.latest.clear();
        self.counts.clear();
        self.unchecked.clear();
    }

    /// Empties it, for a part of a world to send into. What waits there counts against its senders.
    pub fn branch_from(&mut self, world: &Mail) {
        self.clear();
        self.counts.extend(&world.counts);
    }

    fn chain(&mut self, message: Message) {
        let before = self.latest.insert(message.to, self.all.len());
        self.unchecked.extend(before.is_none().then_some(message.to));
        self.all.push((Some(message), before));
    }

    fn take_each(&mut self, to: Key, mut take: impl FnMut(usize, Message)) {
        let mut next = self.latest.remove(&to);
        while let Some(at) = next {
            next = self.all[at].1;
            let Some(message) = self.all[at].0.take() else { continue };
            self.gaps += 1;
            self.uncount(message.from);
            take(at, message);
        }
        if 2 * self.gaps > self.all.len() {
            self.close_gaps();
        }
    }

    fn close_gaps(&mut self) {
        self.all.retain(|(message, _)| message.is_some());
        self.gaps = 0;
        for at in 0..self.all.len() {
            let Some(message) = self.all[at].0 else { continue };
            let is_first = self.all[at].1.is_none();
            self.all[at].1 = self.latest.insert(message.to, at).filter(|_| !is_first);
        }
    }

    fn uncount(&mut self, sender: Key) {
        match self.counts.get_mut(&sender) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.counts.remove(&sender),
        }
    }
}
