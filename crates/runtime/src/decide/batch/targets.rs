//! Scores a motive with one target along the pairs of agent and item, and finds each agent's best.

use super::BatchSelection;
use super::contest::{Contest, blend, suspicion};
use crate::eval::Scene;
use crate::graph::{Operand, each_form};
use crate::page::masks::Word;
use crate::page::{LANES, Lanes, Rows, masks};
use crate::plan::Targeted;
use multiversion::multiversion;
use std::hint::select_unpredictable;

const UNAVAILABLE: f64 = f64::NEG_INFINITY;

/// Each row's best item so far. The one past the last takes the gaps.
struct Tops {
    keys: [i64; LANES + 1],
    /// Where it is in the sense's table.
    items: [u32; LANES + 1],
    /// Where the current target is, if it is favoured, and its score without the favour.
    favoured: [u32; LANES + 1],
    own: [f64; LANES],
}

impl<'a> BatchSelection<'a> {
    pub(super) fn offer_targets(&mut self, index: usize, member: u32, of: &Targeted, rows: Rows) {
        let (scene, table) = (self.scene, self.scene.page.sense(of.pairs.sense));
        let rows = rows & table.occupied();
        if rows.is_empty() {
            return;
        }
        self.machine.run_along_page(&of.head, &scene, rows);
        self.state.left |= rows & masks::negative(self.output(of.gate));
        let rows = rows & masks::positive(self.output(of.gate));
        if rows.is_empty() {
            return;
        }
        self.machine.run_along_page(&of.rest, &scene, rows);

        self.spread(index);
        let aimed = self.words(self.batch.entry.target_id(0));
        let state = &mut *self.state;
        let contest = &mut *state.tables[index].contest;
        let mut tops = Tops {
            keys: [key_of(UNAVAILABLE); _],
            items: [0; _],
            favoured: [u32::MAX; _],
            own: [0.0; _],
        };
        let listed = self.batch.members[member as usize].first_in_group;
        let favoured = match contest.has_favourite {
            true => rows & masks::equal(&contest.current, listed.into()),
            false => Rows::NONE,
        };
        let may_wait = |row| {
            scene.plan.bundle(member).is_some_and(|it| Scene { row, ..scene }.has_retries(it))
        };
        let retrying = (rows & state.retrying).filter(may_wait);
        let (mut faulty, mut may_have_minus_zero) = (Rows::NONE, false);
        let lanes = scene.page.lanes();
        self.machine.along_pairs(&of.pairs, &scene, &lanes, rows, |machine, lanes, parents| {
            let [gate, score] =
                [0, 1].map(|output| machine.operand(of.pairs.outputs[output], lanes));
            let mut offered = [0; LANES];
            let offered = &mut offered[..lanes.len];
            let rows = (0..).zip(parents.iter().map(|parent| *parent as usize));
            let (is_suspect, has_minus_zero) = admit(offered, gate, score);
            may_have_minus_zero |= has_minus_zero;
            if is_suspect {
                for (lane, row) in rows.clone().filter(|(_, row)| *row < LANES) {
                    let (gate, score) = (gate.at(lane), score.at(lane));
                    if gate < 0.0 || (gate > 0.0 && !score.is_finite()) {
                        faulty.insert(row);
                    }
                }
            }
            let ids = lanes.column(0);
            if let Some(bundle) = scene.plan.bundle(member).filter(|_| !retrying.is_empty()) {
                for (lane, row) in rows.clone().filter(|(_, row)| retrying.contains(*row)) {
                    if (Scene { row, ..scene }).is_waiting(bundle, |_| ids[lane].to_bits()) {
                        offered[lane] = key_of(UNAVAILABLE);
                    }
                }
            }
            if !favoured.is_empty() {
                let mut is_aimed = [false; LANES];
                for ((is_aimed, id), row) in is_aimed.iter_mut().zip(ids).zip(parents) {
                    *is_aimed = id.to_bits() == aimed[*row as usize % LANES];
                }
                for lane in Rows::from_bools(&is_aimed).iter() {
                    let row = parents[lane] as usize;
                    if favoured.contains(row) && offered[lane] != key_of(UNAVAILABLE) {
                        tops.favoured[row] = lanes.item(lane);
                        tops.own[row] = score.at(lane);
                        let adjusted = contest.favour(row, score.at(lane));
                        offered[lane] =
                            key_of(if adjusted.is_nan() { UNAVAILABLE } else { adjusted });
                    }
                }
            }
            tops.rank(offered, lanes, parents);
        });
        state.left |= rows & faulty;

        let mut taken = rows & tops.settle(contest);
        // A key doesn't say which zero it was.
        if may_have_minus_zero {
            let zeroes = taken - masks::nonzero(Operand::Many(&tops.own));
            state.left |= zeroes;
            taken -= zeroes;
        }
        contest.take(taken, Operand::Many(&tops.own));
        if let Some(items) = tops.items.first_chunk() {
            masks::copy_short(&mut state.tables[index].items, taken, items);
        }
        self.pick(index, member, taken);
    }
}

impl Tops {
    /// Items come in order of id, so the first of equals stays. It has no branch, since where each
    /// agent's items end is unpredictable.
    #[inline(never)]
    fn rank(&mut self, keys: &[i64], lanes: &Lanes<'_>, parents: &[u8]) {
        let Some(&(mut latest)) = parents.first() else { return };
        let (mut top, mut found) = (self.keys[latest as usize], self.items[latest as usize]);
        let mut offer = |key: i64, row: u8, item: u32| {
            top = select_unpredictable(row == latest, top, key_of(UNAVAILABLE));
            found = select_unpredictable(key > top, item, found);
            top = top.max(key);
            latest = row;
            self.keys[row as usize] = top;
            self.items[row as usize] = found;
        };
        let pairs = keys.iter().zip(parents);
        match lanes.items {
            Some(items) => pairs.zip(items).for_each(|((key, row), item)| offer(*key, *row, *item)),
            None => {
                let items = lanes.start as u32..(lanes.start + LANES) as u32;
                pairs.zip(items).for_each(|((key, row), item)| offer(*key, *row, item))
            }
        }
    }

    /// Leaves each best item's score in `own`, and gives the rows in which it beats the bar.
    #[inline]
    fn settle(&mut self, contest: &mut Contest) -> Rows {
        #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
        fn along(tops: &mut Tops, contest: &mut Contest) -> Rows {
            Rows::such_that(|row| {
                let is_favoured = tops.items[row] == tops.favoured[row];
                contest.adjusted[row] = f64::from_bits(flip(tops.keys[row]) as u64);
                tops.own[row] = contest.adjusted[row].blend(tops.own[row], -i32::from(is_favoured));
                contest.adjusted[row] > contest.bars[row]
            })
        }
        along(self, contest)
    }
}

/// Keeps the scores whose gates pass, and sinks the rest. Says whether any may have met a fault,
/// and whether any is -0.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn admit(out: &mut [i64], gate: Operand<'_>, score: Operand<'_>) -> (bool, bool) {
    let (mut suspected, mut minus_zeroes) = (0, 0);
    each_form!(out.len(), [gate, score] {
        for lane in 0..out.len() {
            let offered = blend(gate(lane) > 0.0, score(lane), UNAVAILABLE);
            out[lane] = key_of(offered);
            minus_zeroes += u64::from(offered.to_bits() == 1 << 63);
            suspected |= suspicion(gate(lane), score(lane));
        }
    });
    (suspected >> 63 != 0, minus_zeroes != 0)
}

/// A whole number that is in the same order as the scores, and quicker to compare in a chain.
#[inline(always)]
fn key_of(score: f64) -> i64 {
    flip((score + 0.0).to_bits() as i64)
}

#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}
