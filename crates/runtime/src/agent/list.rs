//! One agent's items of one sense.

use crate::eval::{LANES, Lanes};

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
