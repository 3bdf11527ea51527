//! One agent's share of a contest. It is all masks and maxima: the winner is unpredictable, and a
//! conditional store would be slow along lanes.

use crate::decide::Taste;

/// How a contender can take the lead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    ByScore,
    IfFirst,
}

#[derive(Clone, Copy)]
pub struct Lead {
    /// 0 while nobody leads.
    pub seat: u64,
    /// The adjusted score to beat: the floor, and then the leader's.
    pub bar: f64,
    /// The bits of the current seat's own score, once it has contended.
    pub own: u64,
}

impl Lead {
    /// Seats must contend in rising order.
    #[inline(always)]
    pub fn challenged(
        self,
        seat: u64,
        way: Way,
        current: u64,
        taste: Taste,
        gate: f64,
        score: f64,
    ) -> Lead {
        let is_current = mask(seat == current);
        let adjusted = blend(is_current, taste.favour(score), score);
        let is_eligible = mask((gate > 0.0) & ((way == Way::ByScore) | (self.seat == 0)));
        let bar = blend(is_eligible, adjusted, f64::NEG_INFINITY);
        let wins = mask(bar > self.bar);
        Lead {
            seat: (self.seat as i64).max((seat & wins) as i64) as u64,
            bar: if bar > self.bar { bar } else { self.bar },
            own: self.own | (score.to_bits() & is_current),
        }
    }

    /// The leader's score, without inertia.
    #[inline(always)]
    pub fn score(self, current: u64) -> f64 {
        let score = blend(mask(self.seat == current), f64::from_bits(self.own), self.bar);
        blend(mask(self.seat == 0), 0.0, score)
    }
}

#[inline(always)]
pub fn has_fault(gate: f64, score: f64) -> bool {
    (gate < 0.0) | ((gate > 0.0) & !score.is_finite())
}

/// The ticket of the new seat, and how many the agent has then been given.
#[inline(always)]
pub fn next_ticket(old: u64, new: u64, ticket: u64, issued: u64) -> (u64, u64) {
    let (is_kept, is_fresh) = (mask(new == old), mask((new != old) & (new != 0)));
    let issued = issued + (is_fresh & 1);
    ((ticket & is_kept) | (issued & is_fresh), issued)
}

#[inline(always)]
fn mask(condition: bool) -> u64 {
    std::hint::select_unpredictable(condition, u64::MAX, 0)
}

#[inline(always)]
fn blend(mask: u64, a: f64, b: f64) -> f64 {
    f64::from_bits((a.to_bits() & mask) | (b.to_bits() & !mask))
}
