//! One agent's items of one sense.

use crate::page::{LANES, Lanes};
use multiversion::multiversion;

/// Stored by columns, the ids' bits first. The items are in rising order of id, so that neither a
/// sum's rounding nor a tie depends on the order in which the game gave them.
#[derive(Clone, Debug, Default)]
pub struct List {
    len: usize,
    data: Vec<f64>,
}

impl List {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, column: u32, item: usize) -> f64 {
        self.data[column as usize * self.len + item]
    }

    #[inline]
    pub fn column(&self, column: u32) -> &[f64] {
        &self.data[column as usize * self.len..][..self.len]
    }

    #[inline]
    pub fn id(&self, item: u32) -> u64 {
        self.data[item as usize].to_bits()
    }

    #[inline]
    pub fn find(&self, id: u64) -> Option<u32> {
        let found = self.data[..self.len].binary_search_by_key(&id, |own| own.to_bits());
        found.ok().map(|item| item as u32)
    }

    /// Makes room for new items. The caller fills every column.
    #[inline]
    pub fn reset(&mut self, len: usize, width: u32) -> &mut [f64] {
        self.len = len;
        self.data.resize(len * width as usize, 0.0);
        &mut self.data
    }

    /// Becomes some of another list's items.
    pub fn select(&mut self, from: &List, items: &[u32]) {
        self.len = items.len();
        self.data.clear();
        for column in from.data.chunks(from.len.max(1)) {
            self.data.extend(items.iter().map(|item| column[*item as usize]));
        }
    }

    #[inline]
    pub fn block(&self, start: usize) -> Lanes<'_> {
        Lanes {
            data: &self.data,
            stride: self.len,
            start,
            len: LANES.min(self.len - start),
            items: None,
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = Lanes<'_>> {
        (0..self.len).step_by(LANES).map(|start| self.block(start))
    }
}

/// Appends each id's place in rising order. Gives an id that is there twice, if any.
#[inline]
pub fn rank(ids: &[u64], ranks: &mut Vec<u32>) -> Option<u64> {
    let start = ranks.len();
    if ids.len() <= 64 && count_below(ids, ranks) {
        return None;
    }
    ranks.truncate(start);
    rank_by_sorting(ids, ranks)
}

fn rank_by_sorting(ids: &[u64], ranks: &mut Vec<u32>) -> Option<u64> {
    // The second half is room to sort in.
    let start = ranks.len();
    ranks.extend((0..ids.len() as u32).chain(0..ids.len() as u32));
    let (places, order) = ranks[start..].split_at_mut(ids.len());
    let id = |item: &u32| ids[*item as usize];
    order.sort_unstable_by_key(id);
    (0..).zip(&*order).for_each(|(place, item)| places[*item as usize] = place);
    let twice = order.windows(2).find(|pair| id(&pair[0]) == id(&pair[1])).map(|pair| id(&pair[0]));
    ranks.truncate(start + ids.len());
    twice
}

/// For a short list, comparing all pairs beats sorting, since it has no branch to mispredict. Says
/// whether the ids all differ.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn count_below(ids: &[u64], ranks: &mut Vec<u32>) -> bool {
    let (end, mut total) = (ranks.len() + ids.len(), 0);
    let (eights, rest) = ids.as_chunks::<8>();
    // Nothing is below 0, so the padding adds nothing to the total.
    let padded = (!rest.is_empty()).then(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
    for own in eights.iter().chain(&padded) {
        let mut below = [0u64; 8];
        for others in eights {
            others.iter().for_each(|id| tally(&mut below, own, *id));
        }
        rest.iter().for_each(|id| tally(&mut below, own, *id));
        ranks.extend_from_slice(&below.map(|below| below as u32));
        total += below.iter().sum::<u64>() as usize;
    }
    ranks.truncate(end);
    2 * total + ids.len() == ids.len() * ids.len()
}

#[inline(always)]
fn tally(below: &mut [u64; 8], own: &[u64; 8], id: u64) {
    below.iter_mut().zip(own).for_each(|(below, own)| *below += u64::from(id < *own));
}
