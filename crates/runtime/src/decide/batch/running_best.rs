//! One agent's share of a contest. It has no branch, since the winner is unpredictable.

use crate::decide::GroupSettings;
use std::hint::select_unpredictable;

/// How a contender can take the lead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    ByScore,
    IfFirst,
}

/// The current member stands aside while the others contend, so its favour is computed only once.
#[derive(Clone, Copy)]
pub struct RunningBest {
    /// 0 while nobody bests.
    pub member: u64,
    /// The score to beat: the floor, and then the leader's.
    pub bar: f64,
    /// The current member's score, once it has been offered.
    pub own: f64,
}

/// The winner of a contest, or member 0.
pub struct Winner {
    pub member: u64,
    pub score: f64,
    pub adjusted: f64,
}

pub const UNAVAILABLE: f64 = f64::NEG_INFINITY;

impl RunningBest {
    /// Members must contend in rising order.
    #[inline(always)]
    pub fn challenged(
        self,
        member: u64,
        way: Way,
        current: u64,
        gate: f64,
        score: f64,
    ) -> RunningBest {
        let (offered, is_current) = (blend(gate > 0.0, score, UNAVAILABLE), member == current);
        let rival = blend(is_current, UNAVAILABLE, offered);
        let rival = blend(way == Way::ByScore || self.member == 0, rival, UNAVAILABLE);
        RunningBest {
            member: select_unpredictable(rival > self.bar, member, self.member),
            bar: if rival > self.bar { rival } else { self.bar },
            own: blend(is_current, offered, self.own),
        }
    }

    /// Lets the current member contend at last. `floor` is the bar that the contest began with.
    #[inline(always)]
    pub fn settled(self, way: Way, current: u64, settings: GroupSettings, floor: f64) -> Winner {
        let (favoured, is_earlier) =
            (settings.favour(self.own), (current as i64) < self.member as i64);
        let stays = match way {
            Way::ByScore => (favoured > self.bar) | ((favoured == self.bar) & is_earlier),
            Way::IfFirst => (favoured > floor) & ((self.member == 0) | is_earlier),
        };
        Winner {
            member: select_unpredictable(stays, current, self.member),
            score: blend(stays, self.own, blend(self.member == 0, 0.0, self.bar)),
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

/// The ticket of the new member, and how many the agent has then been given.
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
