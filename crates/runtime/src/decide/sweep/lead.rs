//! One agent's share of a contest. It has no branch, since the winner is unpredictable.

use crate::decide::Taste;
use std::hint::select_unpredictable;

/// How a contender can take the lead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    ByScore,
    IfFirst,
}

/// The current seat stands aside while the others contend, so its favour is computed only once.
#[derive(Clone, Copy)]
pub struct Lead {
    /// 0 while nobody leads.
    pub seat: u64,
    /// The score to beat: the floor, and then the leader's.
    pub bar: f64,
    /// The current seat's score, once it has been offered.
    pub own: f64,
}

/// The winner of a contest, or seat 0.
pub struct Winner {
    pub seat: u64,
    pub score: f64,
    pub adjusted: f64,
}

pub const UNAVAILABLE: f64 = f64::NEG_INFINITY;

impl Lead {
    /// Seats must contend in rising order.
    #[inline(always)]
    pub fn challenged(self, seat: u64, way: Way, current: u64, gate: f64, score: f64) -> Lead {
        let (offered, is_current) = (blend(gate > 0.0, score, UNAVAILABLE), seat == current);
        let rival = blend(is_current, UNAVAILABLE, offered);
        let rival = blend(way == Way::ByScore || self.seat == 0, rival, UNAVAILABLE);
        Lead {
            seat: select_unpredictable(rival > self.bar, seat, self.seat),
            bar: if rival > self.bar { rival } else { self.bar },
            own: blend(is_current, offered, self.own),
        }
    }

    /// Lets the current seat contend at last. `floor` is the bar that the contest began with.
    #[inline(always)]
    pub fn settled(self, way: Way, current: u64, taste: Taste, floor: f64) -> Winner {
        let (favoured, is_earlier) = (taste.favour(self.own), (current as i64) < self.seat as i64);
        let stays = match way {
            Way::ByScore => (favoured > self.bar) | ((favoured == self.bar) & is_earlier),
            Way::IfFirst => (favoured > floor) & ((self.seat == 0) | is_earlier),
        };
        Winner {
            seat: select_unpredictable(stays, current, self.seat),
            score: blend(stays, self.own, blend(self.seat == 0, 0.0, self.bar)),
            adjusted: blend(stays, favoured, self.bar),
        }
    }
}

/// Its top bit is set if [`has_fault`], and seldom otherwise. An `|` of these is cheap to gather.
#[inline(always)]
pub fn suspicion(gate: f64, score: f64) -> u64 {
    gate.to_bits() | crate::math::sign_unless_finite(blend(gate > 0.0, score, 0.0))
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
    select_unpredictable(condition, u64::MAX, 0)
}

#[inline(always)]
fn blend(condition: bool, a: f64, b: f64) -> f64 {
    f64::from_bits(select_unpredictable(condition, a.to_bits(), b.to_bits()))
}
