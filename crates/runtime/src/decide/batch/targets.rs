//! Scores a motive with one target along the pairs of agent and item, and finds each agent's best.

use super::BatchSelection;
use super::contest::{blend, suspicion};
use crate::eval::Scene;
use crate::graph::{Operand, each_form};
use crate::page::{LANES, Lanes, Rows, masks};
use crate::plan::Targeted;
use multiversion::multiversion;
use std::hint::select_unpredictable;

const UNAVAILABLE: f64 = f64::NEG_INFINITY;

/// Each row's best item so far. The one past the last takes the gaps.
struct Tops {
    adjusted: [f64; LANES + 1],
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

        let aimed = self.words(self.batch.entry.target_id(0));
        let state = &mut *self.state;
        let contest = &mut *state.tables[index].contest;
        let mut tops = Tops {
            adjusted: [UNAVAILABLE; _],
            items: [0; _],
            favoured: [u32::MAX; _],
            own: [0.0; _],
        };
        let listed = self.batch.members[member as usize].first_in_group;
        let favoured = match contest.has_favourite {
            true => rows & masks::equal(&contest.current, listed.into()),
            false => Rows::NONE,
        };
        let key = scene.plan.bundle(member).map_or(0, |bundle| bundle.key);
        let retrying = rows & state.retrying;
        let mut faulty = Rows::NONE;
        let lanes = scene.page.lanes();
        self.machine.along_pairs(&of.pairs, &scene, &lanes, rows, |machine, lanes, parents| {
            let [gate, score] =
                [0, 1].map(|output| machine.operand(of.pairs.outputs[output], lanes));
            let mut offered = [0.0; LANES];
            let offered = &mut offered[..lanes.len];
            let rows = (0..).zip(parents.iter().map(|parent| *parent as usize));
            if admit(offered, gate, score) {
                for (lane, row) in rows.clone().filter(|(_, row)| *row < LANES) {
                    let (gate, score) = (gate.at(lane), score.at(lane));
                    if gate < 0.0 || (gate > 0.0 && !score.is_finite()) {
                        faulty.insert(row);
                    }
                }
            }
            let ids = lanes.column(0);
            if !retrying.is_empty() {
                for (lane, row) in rows.clone().filter(|(_, row)| retrying.contains(*row)) {
                    if (Scene { row, ..scene }).is_in_retry(key, ids[lane].to_bits()) {
                        offered[lane] = UNAVAILABLE;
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
                    if favoured.contains(row) && offered[lane] != UNAVAILABLE {
                        tops.favoured[row] = lanes.item(lane);
                        tops.own[row] = offered[lane];
                        offered[lane] = contest.favour(row, offered[lane]);
                    }
                }
            }
            tops.rank(offered, lanes, parents);
        });
        state.left |= rows & faulty;

        contest.adjusted.copy_from_slice(&tops.adjusted[..LANES]);
        let taken = rows & tops.settle(&contest.bars);
        contest.take(taken, Operand::Many(&tops.own));
        if let Some(items) = tops.items.first_chunk() {
            masks::copy_short(&mut state.tables[index].items, taken, items);
        }
        self.pick(index, member, taken);
    }
}

impl Tops {
    /// Items come in order of id, so the first of equals stays.
    #[inline]
    fn rank(&mut self, offered: &[f64], lanes: &Lanes<'_>, parents: &[u8]) {
        let mut offer = |score: f64, row: u8, item: u32| {
            let (top, found) = (&mut self.adjusted[row as usize], &mut self.items[row as usize]);
            *found = select_unpredictable(score > *top, item, *found);
            *top = if score > *top { score } else { *top };
        };
        let pairs = offered.iter().zip(parents);
        match lanes.items {
            Some(items) => {
                pairs.zip(items).for_each(|((score, row), item)| offer(*score, *row, *item))
            }
            None => pairs
                .zip(lanes.start as u32..)
                .for_each(|((score, row), item)| offer(*score, *row, item)),
        }
    }

    /// Leaves each best item's score in `own`, and gives the rows in which it beats the bar.
    #[inline]
    fn settle(&mut self, bars: &[f64; LANES]) -> Rows {
        #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
        fn along(tops: &mut Tops, bars: &[f64; LANES]) -> Rows {
            Rows::such_that(|row| {
                let is_favoured = tops.items[row] == tops.favoured[row];
                tops.own[row] = blend(is_favoured, tops.own[row], tops.adjusted[row]);
                tops.adjusted[row] > bars[row]
            })
        }
        along(self, bars)
    }
}

/// Keeps the scores whose gates pass, and sinks the rest. Says whether any may have met a fault.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn admit(out: &mut [f64], gate: Operand<'_>, score: Operand<'_>) -> bool {
    let mut suspected = 0;
    each_form!(out.len(), [gate, score] {
        for lane in 0..out.len() {
            out[lane] = blend(gate(lane) > 0.0, score(lane), UNAVAILABLE);
            suspected |= suspicion(gate(lane), score(lane));
        }
    });
    suspected >> 63 != 0
}
