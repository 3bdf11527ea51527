//! Members' scores against a group's best so far. It has no branch, since the winner is
//! unpredictable.

use crate::decide::GroupSettings;
use crate::graph::{Operand, each_form};
use crate::math::sign_unless_finite;
use crate::page::{LANES, Rows, masks};
use multiversion::multiversion;
use std::hint::select_unpredictable;
use std::ops::Range;

#[repr(C, align(64))]
pub struct Contest {
    /// The adjusted score to beat: the floor, and then the leader's.
    pub bars: [f64; LANES],
    /// The leader's score, without inertia.
    pub scores: [f64; LANES],
    /// The adjusted score of the latest to contend.
    pub adjusted: [f64; LANES],
    /// These three mean something only if it has a favourite.
    pub current: [u64; LANES],
    pub inertia: [f64; LANES],
    pub margin: [f64; LANES],
    pub has_favourite: bool,
    /// The settings while they are the same for every row, and have yet to be put in the columns.
    pub uniform: Option<GroupSettings>,
}

impl Default for Contest {
    fn default() -> Contest {
        Contest {
            bars: [0.0; LANES],
            scores: [0.0; LANES],
            adjusted: [0.0; LANES],
            current: [0; LANES],
            inertia: [0.0; LANES],
            margin: [0.0; LANES],
            has_favourite: false,
            uniform: None,
        }
    }
}

impl Contest {
    /// A group is on a path at most once, at whichever of its depths.
    #[inline]
    pub fn find_current<'a>(
        &mut self,
        mut depths: impl Iterator<Item = &'a [u64; LANES]>,
        members: &Range<u32>,
    ) {
        self.current = *depths.next().unwrap_or(&[0; LANES]);
        depths.for_each(|taken| merge_current(&mut self.current, taken, members));
    }

    #[inline(always)]
    pub fn favour(&self, row: usize, score: f64) -> f64 {
        let (inertia, margin) = (self.inertia[row], self.margin[row]);
        GroupSettings { inertia, margin, floor: 0.0 }.favour(score)
    }

    /// Makes the latest to contend the leader in these rows.
    #[inline]
    pub fn take(&mut self, rows: Rows, scores: Operand<'_>) {
        if self.uniform.is_some() {
            masks::put(&mut self.scores, rows, scores);
        } else if !rows.is_empty() {
            take(self, rows, scores);
        }
    }
}

/// Gives the rows in which the gate passes and the score beats the bar, and whether any row may
/// have met a fault.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn contend(
    contest: &mut Contest,
    member: u64,
    gate: Operand<'_>,
    score: Operand<'_>,
) -> (Rows, bool) {
    let mut suspected = 0;
    let leading = each_form!(LANES, [gate, score] {
        match contest.has_favourite {
            true => Rows::such_that(#[inline(always)] |row| {
                let favoured = contest.favour(row, score(row));
                let adjusted = blend(contest.current[row] == member, favoured, score(row));
                contest.adjusted[row] = adjusted;
                suspected |= suspicion(gate(row), score(row));
                (gate(row) > 0.0) & (adjusted > contest.bars[row])
            }),
            false => Rows::such_that(#[inline(always)] |row| {
                contest.adjusted[row] = score(row);
                suspected |= suspicion(gate(row), score(row));
                (gate(row) > 0.0) & (score(row) > contest.bars[row])
            }),
        }
    });
    (leading, suspected >> 63 != 0)
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn take(contest: &mut Contest, rows: Rows, scores: Operand<'_>) {
    let has_masks = multiversion::target::target_cfg_f!(target_feature = "avx512f");
    let Contest { bars, scores: leading, adjusted, .. } = contest;
    masks::update(
        has_masks,
        bars,
        rows,
        #[inline(always)]
        |row, _| adjusted[row],
    );
    each_form!(LANES, [scores] { masks::update(has_masks, leading, rows, #[inline(always)] |row, _| scores(row)) })
}

#[multiversion(targets("x86_64+avx2"))]
fn merge_current(current: &mut [u64; LANES], taken: &[u64; LANES], members: &Range<u32>) {
    let members = i64::from(members.start)..i64::from(members.end);
    for (current, taken) in current.iter_mut().zip(taken) {
        let own = |member: u64| if members.contains(&(member as i64)) { member } else { 0 };
        *current = own(*current) | own(*taken);
    }
}

/// Its top bit is set at a fault, and seldom otherwise. An `|` of these is cheap to gather.
#[inline(always)]
pub fn suspicion(gate: f64, score: f64) -> u64 {
    gate.to_bits() | sign_unless_finite(blend(gate > 0.0, score, 0.0))
}

#[inline(always)]
pub fn blend(condition: bool, a: f64, b: f64) -> f64 {
    f64::from_bits(select_unpredictable(condition, a.to_bits(), b.to_bits()))
}
