//! Loops over a sense for many agents at once: each lane is one agent with one of its items.
//!
//! When most of a page is wanted, the lanes are the sense's table itself. Otherwise the wanted
//! agents' items are gathered. A loop inside a loop pairs each lane with its agent's items again.

use super::{Machine, Scene};
use crate::graph::{Fold, Operand, each_form};
use crate::page::{LANES, Lanes, Rows, gather, masks};
use crate::tape::{PairFold, PairLoop};

/// A fold's results for a page, kept so that every group and argument shares them.
#[derive(Clone)]
pub struct PageMemo {
    visit: u64,
    known: Rows,
    results: [f64; LANES],
}

/// Only so many folds keep their results, at a kilobyte each.
const MOST_MEMOS: usize = 512;

/// Pairs that are waiting to fill the lanes. Four at a time are written, so there is room past the end.
struct Gathered {
    len: usize,
    parents: [u8; LANES + 4],
    items: [u32; LANES + 4],
}

impl Machine {
    /// Runs the loop for the `wanted` ones of the outer lanes, and perhaps for others. After each
    /// block, `take` gets its lanes and the outer lane of each, which is past the last for a gap.
    /// Says whether it ran for all.
    #[inline]
    pub fn along_pairs(
        &mut self,
        pairs: &PairLoop,
        scene: &Scene<'_>,
        outer: &Lanes<'_>,
        wanted: Rows,
        mut take: impl FnMut(&Machine, &Lanes<'_>, &[u8]),
    ) -> bool {
        let table = scene.page.sense(pairs.sense);
        self.make_room(&pairs.tape);
        let wanted = if outer.owners.is_none() { wanted & table.occupied() } else { wanted };
        let is_dense = outer.owners.is_none()
            && !pairs.is_nested
            && 3 * wanted.count() > table.occupied().count();
        if is_dense {
            for (lanes, parents) in table.all().blocks().zip(table.owners().chunks(LANES)) {
                self.run_block(pairs, scene, outer, &lanes, parents);
                take(self, &lanes, parents);
            }
            return true;
        }

        let mut block = Gathered { len: 0, parents: [0; _], items: [0; _] };
        for parent in wanted.iter() {
            let mut span = table.span(outer.row(parent));
            while !span.is_empty() {
                let count = span.len().min(LANES - block.len).min(4);
                block.parents[block.len..][..4].fill(parent as u8);
                let items = [0, 1, 2, 3].map(|offset| (span.start as u32).wrapping_add(offset));
                block.items[block.len..][..4].copy_from_slice(&items);
                block.len += count;
                span.start += count;
                if block.len == LANES {
                    self.run_gathered(pairs, scene, outer, &mut block, &mut take);
                }
            }
        }
        if block.len > 0 {
            self.run_gathered(pairs, scene, outer, &mut block, &mut take);
        }
        false
    }

    /// Reduces each lane's items, in order of id.
    #[inline(never)]
    pub(super) fn pair_fold(
        &mut self,
        out: u32,
        PairFold { fold, pairs, memo, reads_a_fold }: &PairFold,
        scene: &Scene<'_>,
        lanes: &Lanes<'_>,
    ) {
        let memo = memo.map(|memo| memo as usize).filter(|memo| *memo < MOST_MEMOS);
        let mut wanted = if lanes.owners.is_none() { self.wanted } else { Rows::first(lanes.len) };
        if let Some(memo) = memo {
            wanted -= self.page_memo(memo).known;
        }
        // The one past the last takes the gaps.
        let mut results = [fold.identity(); LANES + 1];
        let is_whole = !wanted.is_empty()
            && self.along_pairs(pairs, scene, lanes, wanted, |machine, lanes, parents| {
                reduce(*fold, &mut results, parents, machine.operand(pairs.outputs[0], lanes));
            });
        let mut results = &results[..LANES];
        if let Some(memo) = memo {
            // Another fold's results are good only in the wanted rows.
            let fresh = if is_whole && !reads_a_fold { Rows::first(LANES) } else { wanted };
            let memo = &mut self.page_memos[memo];
            masks::put(&mut memo.results, fresh, Operand::Many(results));
            memo.known |= fresh;
            results = &memo.results;
        }
        self.registers[out as usize].0.copy_from_slice(results);
    }

    fn page_memo(&mut self, index: usize) -> &PageMemo {
        if self.page_memos.len() <= index {
            let empty = PageMemo { visit: 0, known: Rows::NONE, results: [0.0; LANES] };
            self.page_memos.resize(index + 1, empty);
        }
        let memo = &mut self.page_memos[index];
        if memo.visit != self.visit {
            memo.visit = self.visit;
            memo.known = Rows::NONE;
        }
        memo
    }

    fn run_gathered(
        &mut self,
        pairs: &PairLoop,
        scene: &Scene<'_>,
        outer: &Lanes<'_>,
        block: &mut Gathered,
        take: &mut impl FnMut(&Machine, &Lanes<'_>, &[u8]),
    ) {
        let len = std::mem::take(&mut block.len);
        let (parents, items) = (&block.parents[..len], &block.items[..len]);
        let mut data = self.gathered.pop().unwrap_or_default();
        let width = pairs.fields.last().map_or(0, |last| *last as usize + 1);
        data.resize(data.len().max(width * LANES), 0.0);
        for field in &pairs.fields {
            let column = scene.page.sense(pairs.sense).all().column(*field);
            gather(&mut data[*field as usize * LANES..], items, |item| column[item as usize]);
        }
        let mut owners = [0; LANES];
        for (owner, parent) in owners.iter_mut().zip(parents).filter(|_| pairs.is_nested) {
            *owner = outer.row(*parent as usize) as u8;
        }
        let (items, owners) = (Some(items), Some(&owners));
        let lanes = Lanes { data: &data, stride: LANES, start: 0, len, items, owners };
        self.run_block(pairs, scene, outer, &lanes, parents);
        take(self, &lanes, parents);
        self.gathered.push(data);
    }

    fn run_block(
        &mut self,
        pairs: &PairLoop,
        scene: &Scene<'_>,
        outer: &Lanes<'_>,
        lanes: &Lanes<'_>,
        parents: &[u8],
    ) {
        for (source, register) in &pairs.given {
            self.spread(*register, *source, outer, parents);
        }
        self.run(&pairs.tape, scene, lanes);
    }
}

/// It goes through memory, since a loop for each agent would mispredict where each one's items end.
#[inline]
fn reduce(fold: Fold, results: &mut [f64; LANES + 1], parents: &[u8], values: Operand<'_>) {
    let mut each = |fold: Fold| {
        each_form!(parents.len(), [values] {
            for (lane, parent) in parents.iter().enumerate() {
                let result = &mut results[*parent as usize];
                *result = fold.combine(*result, values(lane));
            }
        })
    };
    // Each arm gets a loop of its own.
    match fold {
        Fold::Sum => each(Fold::Sum),
        Fold::Min => each(Fold::Min),
        Fold::Max => each(Fold::Max),
        Fold::Find => each(Fold::Find),
        Fold::LeastId => each(Fold::LeastId),
    }
}
