//! The end of a game, within a budget of memory.

use std::collections::VecDeque;

/// Dropping the oldest segment loses about this share of the budget.
const SEGMENTS: usize = 4;

/// Each segment begins with a checkpoint, so a recording can begin with any of them.
pub struct Ring {
    budget: usize,
    all: VecDeque<Segment>,
}

struct Segment {
    /// A header and a checkpoint.
    opening: Vec<u8>,
    calls: Vec<u8>,
}

impl Ring {
    pub fn new(budget: usize) -> Ring {
        Ring { budget, all: VecDeque::new() }
    }

    /// A checkpoint is worth its time only once the calls since the last outweigh it.
    pub fn wants_checkpoint(&self) -> bool {
        self.all.back().is_none_or(|last| {
            last.len() >= self.budget / SEGMENTS && last.calls.len() >= last.opening.len()
        })
    }

    pub fn begin(&mut self, mut opening: Vec<u8>) {
        opening.shrink_to_fit();
        self.all.iter_mut().for_each(|segment| segment.calls.shrink_to_fit());
        self.all.push_back(Segment { opening, calls: Vec::new() });
        self.trim();
    }

    pub fn extend(&mut self, calls: &[u8]) {
        if let Some(last) = self.all.back_mut() {
            // Doubling would hold memory that the budget doesn't count.
            if last.calls.capacity() - last.calls.len() < calls.len() {
                last.calls.reserve_exact(calls.len() + last.calls.len() / 8);
            }
            last.calls.extend_from_slice(calls);
        }
        self.trim();
    }

    /// The recording, without its last line.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let opening = self.all.front().map(|first| first.opening.as_slice());
        let calls = self.all.iter().map(|segment| segment.calls.as_slice());
        opening.into_iter().chain(calls)
    }

    /// Two segments always stay, since the last may have only just begun.
    fn trim(&mut self) {
        while self.all.len() > 2 && self.all.iter().map(Segment::len).sum::<usize>() > self.budget {
            self.all.pop_front();
        }
    }
}

impl Segment {
    fn len(&self) -> usize {
        self.opening.len() + self.calls.len()
    }
}
