//! The contest among neighbouring members that have no target and no group.

use super::Rows;
use super::running_best::{RunningBest, UNAVAILABLE, Way, has_fault, suspicion};
use super::select::{BatchSelection, Table, Tables};
use crate::graph::{Operand, each_form};
use crate::page::LANES;
use crate::tape::Routine;
use multiversion::multiversion;
use std::ops::Range;

/// Each row's [`RunningBest`].
#[repr(C, align(64))]
pub struct RunningBests {
    members: [u64; LANES],
    bars: [f64; LANES],
    own: [f64; LANES],
}

impl Default for RunningBests {
    fn default() -> RunningBests {
        RunningBests { members: [0; LANES], bars: [0.0; LANES], own: [0.0; LANES] }
    }
}

impl RunningBests {
    #[inline(always)]
    fn at(&self, row: usize) -> RunningBest {
        RunningBest { member: self.members[row], bar: self.bars[row], own: self.own[row] }
    }
}

/// Expands the body for each way, so that no loop in it has to ask.
macro_rules! each_way {
    ($way:ident $body:block) => {
        if $way == Way::ByScore {
            let $way = Way::ByScore;
            $body
        } else {
            let $way = Way::IfFirst;
            $body
        }
    };
}

impl<'a> BatchSelection<'a> {
    pub fn offer_plain(
        &mut self,
        index: usize,
        members: &Range<u32>,
        routine: &'a Routine,
        way: Way,
        rows: Rows,
    ) {
        let (lanes, outputs) = (self.scene.page.lanes(), self.compute(routine));
        let Tables { groups, bests: [bests, next], .. } = &mut *self.tables;
        let table = &mut groups[index];
        bests.members.fill(0);
        bests.bars.copy_from_slice(&table.bars);
        bests.own.fill(UNAVAILABLE);
        for (member, sources) in members.clone().zip(outputs.as_chunks::<2>().0) {
            let gate = self.machine.operand(sources[0], &lanes);
            let score = self.machine.operand(sources[1], &lanes);
            if contend(bests, next, &table.current[..lanes.len], member.into(), way, gate, score) {
                self.left |= rows.filter(|row| has_fault(gate.at(row), score.at(row)));
            }
            std::mem::swap(bests, next);
        }
        take_winners(table, bests, next, way, rows);
    }
}

/// Gives the member each row in which it beats the bar. Says whether any row may have met a fault.
///
/// In place, it would compile to masked stores, which are very slow on some processors.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn contend(
    bests: &RunningBests,
    next: &mut RunningBests,
    current: &[u64],
    member: u64,
    way: Way,
    gate: Operand<'_>,
    score: Operand<'_>,
) -> bool {
    let (len, mut suspected) = (current.len().min(LANES), 0);
    each_way!(way {
        each_form!(len, [gate, score] {
            for row in 0..len {
                let (gate, score) = (gate(row), score(row));
                let best = bests.at(row).challenged(member, way, current[row], gate, score);
                (next.members[row], next.bars[row], next.own[row]) = (best.member, best.bar, best.own);
                suspected |= suspicion(gate, score);
            }
        })
    });
    suspected >> 63 != 0
}

#[multiversion(targets("x86_64+avx2"))]
fn take_winners(
    table: &mut Table,
    bests: &RunningBests,
    won: &mut RunningBests,
    way: Way,
    rows: Rows,
) {
    each_way!(way {
        for row in 0..LANES {
            let (current, floor) = (table.current[row], table.bars[row]);
            let winner = bests.at(row).settled(way, current, table.settings(row), floor);
            won.members[row] = winner.member;
            (won.bars[row], won.own[row]) = (winner.adjusted, winner.score);
        }
    });
    if way == Way::ByScore {
        table.bars = won.bars;
    }
    let taken = rows & Rows::such_that(|row| won.members[row] != 0);
    // With no pick to spoil, it is quicker to write every row.
    if table.chosen.is_empty() {
        table.members = won.members;
        table.scores = won.own;
    } else {
        for row in taken.iter() {
            (table.members[row], table.scores[row]) = (won.members[row], won.own[row]);
        }
    }
    table.chosen |= taken;
}
