//! A page's items of one sense: one table by columns, in which each agent has a stretch.
//!
//! An agent's items are in rising order of id, so that neither a sum's rounding nor a tie depends on
//! the order in which the game gave them. A list that grows moves to the table's end, and leaves a
//! gap until the table is next full.

use super::{LANES, Lanes, Rows};
use crate::clone::clone_by_fields;
use crate::graph::CHUNK;
use std::ops::Range;

/// The owner of a gap.
pub const NOBODY: u8 = LANES as u8;

#[derive(Debug, Default)]
pub struct SenseTable {
    /// The ids' bits come first.
    data: Vec<f64>,
    width: usize,
    stride: usize,
    /// For each column, the bits that it has throughout, if that is known. Games leave many fields at
    /// their defaults, which then cost nothing.
    uniform: Vec<Option<u64>>,
    /// The row that each position belongs to. It is as long as the table has room for.
    owners: Vec<u8>,
    /// The end of the last stretch.
    used: usize,
    /// Rows past its end have no items.
    spans: Vec<Range<usize>>,
    occupied: Rows,
    /// No list is longer.
    longest: usize,
}

clone_by_fields!(SenseTable {
    data,
    width,
    stride,
    uniform,
    owners,
    used,
    spans,
    occupied,
    longest
});

/// One agent's items.
#[derive(Clone, Copy, Default)]
pub struct List<'a> {
    data: &'a [f64],
    width: usize,
    stride: usize,
    len: usize,
}

/// Room for some items. The caller fills every column.
pub struct ListMut<'a> {
    table: &'a mut SenseTable,
    start: usize,
    len: usize,
}

impl SenseTable {
    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.spans.get(row).cloned().unwrap_or_default()
    }

    #[inline]
    pub fn list(&self, row: usize) -> List<'_> {
        let span = self.span(row);
        List {
            data: &self.data[span.start..],
            width: self.width,
            stride: self.stride,
            len: span.len(),
        }
    }

    /// Everybody's items, and the gaps between them.
    #[inline]
    pub fn all(&self) -> List<'_> {
        List { data: &self.data, width: self.width, stride: self.stride, len: self.used }
    }

    #[inline]
    pub fn owners(&self) -> &[u8] {
        &self.owners[..self.used]
    }

    /// The rows that have an item with this id.
    pub fn rows_with(&self, id: u64) -> Rows {
        rows_with(&self.data[..self.used], self.owners(), id)
    }

    /// The rows that have any items.
    #[inline]
    pub fn occupied(&self) -> Rows {
        self.occupied
    }

    #[inline]
    pub fn longest(&self) -> usize {
        self.longest
    }

    /// Replaces one agent's items.
    #[inline]
    pub fn replace(&mut self, row: usize, len: usize, width: u32) -> ListMut<'_> {
        // A page that takes copies may be given a wider list than it had.
        if len > 0 && self.width < width as usize {
            self.grow(self.used + len, width as usize);
        }
        if len != self.span(row).len() {
            self.resize(row, len, width as usize);
        }
        let start = self.span(row).start;
        ListMut { table: self, start, len }
    }

    /// One agent's items, to change in place.
    #[inline]
    pub fn list_mut(&mut self, row: usize) -> ListMut<'_> {
        let span = self.span(row);
        ListMut { table: self, start: span.start, len: span.len() }
    }

    #[inline]
    pub fn all_mut(&mut self) -> ListMut<'_> {
        ListMut { start: 0, len: self.used, table: self }
    }

    /// Replaces every agent's items, laying them end to end.
    #[inline]
    pub fn replace_all(&mut self, lens: &[u32], width: u32) -> ListMut<'_> {
        let (total, longest, occupied) = measure(lens);
        self.spans.resize(lens.len(), 0..0);
        self.used = 0;
        // Owners are written a chunk at a time, which spares short lists a loop.
        if total + CHUNK > self.stride {
            self.grow(total + CHUNK, width as usize);
        }
        let (owners, mut start) = (&mut self.owners[..], 0);
        for (row, (span, len)) in self.spans.iter_mut().zip(lens).enumerate() {
            let row = row as u8;
            *span = start..start + *len as usize;
            owners[start..start + CHUNK].copy_from_slice(&[row; CHUNK]);
            if *len as usize > CHUNK {
                owners[span.clone()].fill(row);
            }
            start = span.end;
        }
        self.occupied = occupied;
        self.used = total;
        self.longest = longest;
        ListMut { table: self, start: 0, len: total }
    }

    /// Gives a row the items that a row of another table has.
    pub fn copy(&mut self, row: usize, from: &SenseTable, from_row: usize) {
        let (list, width) = (from.list(from_row), from.width as u32);
        let mut room = self.replace(row, list.len(), width);
        for column in (0..width).filter(|_| list.len() > 0) {
            room.column(column).copy_from_slice(list.column(column));
        }
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.used = 0;
        self.occupied = Rows::NONE;
        self.longest = 0;
    }

    fn resize(&mut self, row: usize, len: usize, width: usize) {
        if self.spans.len() <= row {
            self.spans.resize(row + 1, 0..0);
        }
        let old = std::mem::take(&mut self.spans[row]);
        self.owners[old.clone()].fill(NOBODY);
        self.occupied.remove(row);
        if old.end == self.used {
            self.used = old.start;
        }
        if len == 0 {
            return;
        }
        if len > old.len() && self.used + len > self.stride {
            self.close_gaps();
            // With little room left, it would be closing gaps all the time.
            if 5 * (self.used + len) > 4 * self.stride {
                self.grow(self.used + len, width);
            }
        }
        let start = if len < old.len() { old.start } else { self.used };
        self.spans[row] = start..start + len;
        self.owners[start..start + len].fill(row as u8);
        self.occupied.insert(row);
        self.used = self.used.max(start + len);
        self.longest = self.longest.max(len);
    }

    fn close_gaps(&mut self) {
        let (mut from, mut to) = (0, 0);
        while from < self.used {
            let Some(span) = self.spans.get_mut(self.owners[from] as usize) else {
                from += 1;
                continue;
            };
            for column in self.data.chunks_exact_mut(self.stride).take(self.width) {
                column.copy_within(span.clone(), to);
            }
            self.owners.copy_within(span.clone(), to);
            from = span.end;
            *span = to..to + span.len();
            to = span.end;
        }
        self.used = to;
    }

    /// Leaves room to spare, so that a steady game soon stops allocating.
    #[cold]
    fn grow(&mut self, needed: usize, width: usize) {
        let stride = (needed + needed / 3 + self.spans.len() / 2).max(self.stride) | 1;
        let (kept, width) = (self.width, width.max(self.width));
        let mut data = vec![0.0; stride * width + CHUNK];
        for (new, old) in
            data.chunks_mut(stride).zip(self.data.chunks(self.stride.max(1))).take(kept)
        {
            new[..self.used].copy_from_slice(&old[..self.used]);
        }
        self.data = data;
        self.width = width;
        self.uniform.clear();
        self.uniform.resize(width, None);
        self.stride = stride;
        self.owners.resize(stride, NOBODY);
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn rows_with(ids: &[f64], owners: &[u8], id: u64) -> Rows {
    let mut rows = Rows::NONE;
    for (ids, owners) in ids.chunks(32).zip(owners.chunks(32)) {
        if ids.iter().fold(false, |any, own| any | (own.to_bits() == id)) {
            let found =
                ids.iter().zip(owners).filter(|(own, row)| own.to_bits() == id && **row != NOBODY);
            found.for_each(|(_, row)| rows.insert((*row).into()));
        }
    }
    rows
}

/// The lists' total and longest, and the rows in which they aren't empty.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn measure(lens: &[u32]) -> (usize, usize, Rows) {
    let (mut total, mut longest, mut occupied) = (0, 0, [false; LANES]);
    for (len, occupied) in lens.iter().zip(&mut occupied) {
        total += *len as usize;
        longest = longest.max(*len);
        *occupied = *len != 0;
    }
    (total, longest as usize, Rows::from_bools(&occupied))
}

impl<'a> List<'a> {
    /// Copies some of another list's items into `data`.
    pub fn select(data: &mut Vec<f64>, from: List<'_>, items: &[u32]) {
        data.clear();
        for column in (0..from.width as u32).map(|column| from.column(column)) {
            data.extend(items.iter().map(|item| column[*item as usize]));
        }
        data.extend([0.0; CHUNK]);
    }

    /// What [`List::select`] wrote.
    pub fn selected(data: &'a [f64], from: List<'_>, len: usize) -> List<'a> {
        List { data, width: from.width, stride: len, len }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(self, column: u32, item: usize) -> f64 {
        self.data[column as usize * self.stride + item]
    }

    #[inline]
    pub fn column(self, column: u32) -> &'a [f64] {
        &self.data[column as usize * self.stride..][..self.len]
    }

    #[inline]
    pub fn id(self, item: u32) -> u64 {
        self.data[item as usize].to_bits()
    }

    #[inline]
    pub fn find(self, id: u64) -> Option<u32> {
        let found = self.data[..self.len].binary_search_by_key(&id, |own| own.to_bits());
        found.ok().map(|item| item as u32)
    }

    /// The same, for an enum's list, whose ids are in no order.
    pub fn find_variant(self, id: u64) -> Option<u32> {
        (0..self.len as u32).find(|item| self.id(*item) == id)
    }

    /// How many of its ids are lower.
    pub fn rank(self, id: u64) -> u32 {
        self.data[..self.len].partition_point(|own| own.to_bits() < id) as u32
    }

    #[inline]
    pub fn block(self, start: usize) -> Lanes<'a> {
        let len = LANES.min(self.len - start);
        Lanes { data: self.data, stride: self.stride, start, len, ..Lanes::default() }
    }

    pub fn blocks(self) -> impl Iterator<Item = Lanes<'a>> {
        (0..self.len).step_by(LANES).map(move |start| self.block(start))
    }
}

impl ListMut<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn column(&mut self, column: u32) -> &mut [f64] {
        let SenseTable { data, stride, uniform, .. } = self.table;
        if let Some(uniform) = uniform.get_mut(column as usize) {
            *uniform = None;
        }
        &mut data[column as usize * *stride + self.start..][..self.len]
    }

    /// There must be some items.
    #[inline]
    pub fn fill(&mut self, column: u32, value: f64) {
        let SenseTable { data, stride, uniform, used, .. } = self.table;
        if uniform[column as usize] == Some(value.to_bits()) {
            return;
        }
        if self.len == *used {
            data[column as usize * *stride..][..*stride].fill(value);
            uniform[column as usize] = Some(value.to_bits());
        } else {
            self.column(column).fill(value);
        }
    }
}
