//! The available candidates of one group, and how they rank.

use super::job::rank;
use std::cmp::Ordering;

/// How a group weighs its candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct GroupSettings {
    pub inertia: f64,
    pub margin: f64,
    pub floor: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    pub adjusted: f64,
    pub score: f64,
    pub member: u32,
    /// Its share of the pool's items.
    items: (u32, u32),
}

#[derive(Clone, Debug, Default)]
pub struct Pool {
    pub settings: GroupSettings,
    /// Otherwise only the top one is kept, so memory doesn't grow with the candidates.
    pub keeps_all: bool,
    /// With `keeps_all`, how many of the top ones are enough.
    pub cap: Option<usize>,
    pub ranked: Vec<Ranked>,
    items: Vec<u32>,
}

impl GroupSettings {
    #[inline]
    pub fn has_favourite(self) -> bool {
        self.inertia != 0.0 || self.margin != 0.0
    }

    /// The score of the group's current candidate.
    #[inline(always)]
    pub fn favour(self, score: f64) -> f64 {
        score + self.inertia * score.abs() + self.margin
    }
}

impl Pool {
    #[inline]
    pub fn reset(&mut self, settings: GroupSettings, keeps_all: bool) {
        self.settings = settings;
        self.keeps_all = keeps_all;
        self.cap = None;
        self.ranked.clear();
        self.items.clear();
    }

    /// A candidate whose adjusted score is below this can't get in.
    #[inline]
    pub fn threshold(&self) -> f64 {
        match self.ranked.first() {
            Some(top) if !self.keeps_all => top.adjusted,
            _ => self.settings.floor,
        }
    }

    #[inline]
    pub fn items(&self, ranked: &Ranked) -> &[u32] {
        &self.items[ranked.items.0 as usize..ranked.items.1 as usize]
    }

    /// Members are offered in order, but one member's candidates in any order.
    #[inline]
    pub fn offer(&mut self, adjusted: f64, score: f64, member: u32, items: &[u32]) {
        let wins_tie = |top: &Ranked| {
            !self.keeps_all
                && adjusted == top.adjusted
                && member == top.member
                && items.iter().map(rank).lt(self.items(top).iter().map(rank))
        };
        if adjusted > self.threshold() || self.ranked.first().is_some_and(wins_tie) {
            self.put(adjusted, score, member, items);
        }
    }

    #[inline]
    pub fn put(&mut self, adjusted: f64, score: f64, member: u32, items: &[u32]) {
        if !self.keeps_all {
            self.ranked.clear();
            self.items.clear();
        } else if let Some(cap) = self.cap.filter(|cap| self.ranked.len() >= 4 * cap) {
            self.shed(cap);
        }
        let start = self.items.len() as u32;
        items.iter().for_each(|item| self.items.push(*item));
        self.ranked.push(Ranked {
            adjusted,
            score,
            member,
            items: (start, self.items.len() as u32),
        });
    }

    /// Keeps the top `count`, in no order.
    pub fn keep(&mut self, count: usize) {
        if count < self.ranked.len() {
            self.ranked.select_nth_unstable_by(count, |a, b| order(&self.items, a, b));
            self.ranked.truncate(count);
        }
    }

    #[cold]
    fn shed(&mut self, cap: usize) {
        self.keep(cap);
        let (ranked, items) = (std::mem::take(&mut self.ranked), std::mem::take(&mut self.items));
        for Ranked { adjusted, score, member, items: (start, end) } in ranked {
            self.put(adjusted, score, member, &items[start as usize..end as usize]);
        }
    }

    pub fn sort(&mut self) {
        self.ranked.sort_unstable_by(|a, b| order(&self.items, a, b));
    }

    pub fn order(&self, a: &Ranked, b: &Ranked) -> Ordering {
        order(&self.items, a, b)
    }
}

/// By adjusted score, then member, then target ids, which rise with their positions.
fn order(items: &[u32], a: &Ranked, b: &Ranked) -> Ordering {
    let targets = |of: &Ranked| items[of.items.0 as usize..of.items.1 as usize].iter().map(rank);
    let by_score = b.adjusted.partial_cmp(&a.adjusted).unwrap_or(Ordering::Equal);
    by_score.then(a.member.cmp(&b.member)).then_with(|| targets(a).cmp(targets(b)))
}
