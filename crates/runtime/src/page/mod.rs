//! A page holds up to [`LANES`] agents of one archetype, by columns. It is the unit of both
//! vector work and a job system's.

mod column;
mod extras;
mod levels;
pub mod masks;
pub mod order;
mod retries;
mod rows;
mod sense;

pub use column::{are_finite, copy_within_range, count_nonzero, gather};
pub use extras::{EventRecord, Extras, Frozen, SpareExtras};
pub use levels::LevelScratch;
pub use retries::{Retries, Retry};
pub use rows::Rows;
pub use sense::{List, ListMut, SenseTable};

use crate::clone::clone_by_fields;
use crate::handle::Agent;
use crate::layout::{self, Cell, Layout, Parts};
use crate::named::NamedState;
use crate::tape::Work;
use column::Columns;
use extras::ExtrasColumn;
use std::collections::VecDeque;
use std::ops::Range;

/// The most rows that one operation covers. Its operands then stay in the first-level cache.
pub const LANES: usize = 128;

/// Some rows of a table that is stored by columns: a page of agents, or a sense's items.
#[derive(Clone, Copy, Default)]
pub struct Lanes<'a> {
    pub data: &'a [f64],
    pub stride: usize,
    pub start: usize,
    pub len: usize,
    /// For a shortened list, each row's position in the whole one.
    pub items: Option<&'a [u32]>,
    /// For gathered pairs of agent and item, each one's agent.
    pub owners: Option<&'a [u8; LANES]>,
}

impl<'a> Lanes<'a> {
    #[inline]
    pub fn column(&self, column: u32) -> &'a [f64] {
        &self.data[column as usize * self.stride + self.start..][..self.len]
    }

    /// A column, and all that lies after it.
    #[inline]
    pub fn onward(&self, column: u32) -> &'a [f64] {
        &self.data[column as usize * self.stride + self.start..]
    }

    /// The row of a lane's agent, along a page or along gathered pairs.
    #[inline]
    pub fn row(&self, lane: usize) -> usize {
        self.owners.map_or(lane, |owners| owners[lane].into())
    }

    #[inline]
    pub fn item(&self, lane: usize) -> u32 {
        self.items.map_or((self.start + lane) as u32, |items| items[self.start + lane])
    }
}

#[derive(Debug)]
pub struct Page {
    /// The index of its agents' plan.
    pub plan_index: usize,
    pub agents: Vec<Agent>,
    /// Whether the agents' indexes count up without a gap, so that bulk input is a plain copy.
    pub is_run: bool,
    /// False only if no agent has a retry or an unreported ticket.
    pub has_pending: bool,
    /// The rows that a call for some agents has yet to come to.
    pub wanted: Rows,
    /// Every agent's index is within it.
    indexes: Range<usize>,
    stride: usize,
    numbers: Columns<f64>,
    words: Columns<u64>,
    senses: Vec<SenseTable>,
    extras: ExtrasColumn,
}

clone_by_fields!(Page {
    plan_index,
    agents,
    is_run,
    has_pending,
    wanted,
    indexes,
    stride,
    numbers,
    words,
    senses,
    extras,
});

/// A row's columns, to put back if a call is refused.
#[derive(Default)]
pub struct RowCopy {
    numbers: Vec<f64>,
    words: Vec<u64>,
    history: VecDeque<EventRecord>,
    retries: Option<usize>,
    /// Only of the lists that have levels.
    lists: Vec<SenseTable>,
}

impl Page {
    pub fn new(plan_index: usize, layout: &Layout, capacity: usize) -> Page {
        // Columns a power of two apart would all fall in the same few sets of the cache.
        let stride = if capacity == LANES { capacity + 8 } else { capacity };
        Page {
            plan_index,
            agents: Vec::with_capacity(capacity),
            is_run: true,
            has_pending: false,
            wanted: Rows::NONE,
            indexes: 0..0,
            stride,
            numbers: Columns::new(layout.numbers, stride),
            words: Columns::new(layout.words, stride),
            senses: vec![SenseTable::default(); layout.lists.len()],
            extras: ExtrasColumn::default(),
        }
    }

    /// A page of one agent, whose columns are all 0.
    pub fn of(agent: Agent, plan_index: usize, layout: &Layout) -> Page {
        let mut page = Page::new(plan_index, layout, 1);
        page.agents.push(agent);
        page.note_indexes();
        page
    }

    /// Empties it, to take copies of another plan's agents. Its columns keep what they had.
    pub fn reuse(&mut self, plan_index: usize, layout: &Layout) {
        if self.numbers.count() < layout.numbers {
            self.numbers = Columns::new(layout.numbers, self.stride);
        }
        if self.words.count() < layout.words {
            self.words = Columns::new(layout.words, self.stride);
        }
        self.plan_index = plan_index;
        self.agents.clear();
        self.senses.iter_mut().for_each(SenseTable::clear);
        self.senses.resize_with(self.senses.len().max(layout.lists.len()), SenseTable::default);
    }

    /// An empty page for the same agents under another layout. Their extras go with them.
    pub fn successor(&mut self, plan_index: usize, layout: &Layout) -> Page {
        Page {
            agents: self.agents.clone(),
            extras: std::mem::take(&mut self.extras),
            is_run: self.is_run,
            indexes: self.indexes(),
            has_pending: self.has_pending,
            ..Page::new(plan_index, layout, self.stride.min(LANES))
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.agents.len()
    }

    #[inline]
    pub fn lanes(&self) -> Lanes<'_> {
        Lanes {
            data: &self.numbers,
            stride: self.stride,
            start: 0,
            len: self.len(),
            ..Lanes::default()
        }
    }

    #[inline(always)]
    pub fn number(&self, column: u32, row: usize) -> f64 {
        self.numbers[column as usize * self.stride + row]
    }

    #[inline(always)]
    pub fn set_number(&mut self, column: u32, row: usize, number: f64) {
        self.numbers[column as usize * self.stride + row] = number;
    }

    #[inline(always)]
    pub fn word(&self, column: u32, row: usize) -> u64 {
        self.words[column as usize * self.stride + row]
    }

    #[inline(always)]
    pub fn set_word(&mut self, column: u32, row: usize, word: u64) {
        self.words[column as usize * self.stride + row] = word;
    }

    #[inline]
    pub fn numbers(&self, column: u32) -> &[f64] {
        &self.numbers[self.span(column)]
    }

    #[inline]
    pub fn numbers_mut(&mut self, column: u32) -> &mut [f64] {
        let span = self.span(column);
        &mut self.numbers[span]
    }

    #[inline]
    pub fn words(&self, column: u32) -> &[u64] {
        &self.words[self.span(column)]
    }

    #[inline]
    pub fn words_mut(&mut self, column: u32) -> &mut [u64] {
        let span = self.span(column);
        &mut self.words[span]
    }

    /// A column, and whatever lies after it, for loops of a fixed length. A page of one has none.
    #[inline]
    pub fn whole_numbers(&self, column: u32) -> &[f64; LANES] {
        self.numbers.whole(column as usize * self.stride)
    }

    #[inline]
    pub fn whole_numbers_mut(&mut self, column: u32) -> &mut [f64; LANES] {
        self.numbers.whole_mut(column as usize * self.stride)
    }

    #[inline]
    pub fn whole_words(&self, column: u32) -> &[u64; LANES] {
        self.words.whole(column as usize * self.stride)
    }

    #[inline]
    pub fn whole_words_mut(&mut self, column: u32) -> &mut [u64; LANES] {
        self.words.whole_mut(column as usize * self.stride)
    }

    /// A word column to write, and an earlier one to read. That may be short on a small page.
    #[inline]
    pub fn whole_words_beside(&mut self, column: u32, earlier: u32) -> (&mut [u64; LANES], &[u64]) {
        let (before, after) = self.words.split_at_mut(column as usize * self.stride);
        (&mut after[..LANES].as_chunks_mut().0[0], &before[earlier as usize * self.stride..])
    }

    #[inline]
    pub fn indexes(&self) -> Range<usize> {
        self.indexes.clone()
    }

    #[inline]
    pub fn take_wanted(&mut self) -> Rows {
        std::mem::take(&mut self.wanted)
    }

    #[inline]
    pub fn read(&self, cell: &Cell, row: usize) -> Parts {
        cell.gather(|column| self.number(column, row))
    }

    #[inline]
    pub fn write(&mut self, cell: &Cell, row: usize, parts: Parts) {
        self.set_number(cell.column, row, parts[0]);
        if cell.columns().len() > 1 {
            self.set_number(cell.column + 1, row, parts[1]);
            self.set_number(cell.column + 2, row, parts[2]);
        }
    }

    #[inline]
    pub fn list(&self, sense: usize, row: usize) -> List<'_> {
        self.senses[sense].list(row)
    }

    #[inline]
    pub fn sense(&self, sense: usize) -> &SenseTable {
        &self.senses[sense]
    }

    #[inline]
    pub fn sense_mut(&mut self, sense: usize) -> &mut SenseTable {
        &mut self.senses[sense]
    }

    /// The second comes later.
    #[inline]
    fn two_senses_mut(&mut self, first: usize, second: usize) -> [&mut SenseTable; 2] {
        let (before, after) = self.senses.split_at_mut(second);
        [&mut before[first], &mut after[0]]
    }

    /// The rows whose lists are so long that this work could pass the limit.
    #[inline]
    pub fn over_limit(&self, work: Work, limit: u64) -> Rows {
        let longest = self.senses.iter().map(SenseTable::longest).max();
        if work.fits(longest.unwrap_or(0), limit) {
            return Rows::NONE;
        }
        Rows::first(self.len()).filter(|row| {
            let longest = self.senses.iter().map(|table| table.span(row).len()).max();
            !work.fits(longest.unwrap_or(0), limit)
        })
    }

    #[inline]
    pub fn extras(&self, row: usize) -> Option<&Extras> {
        self.extras.get(row)
    }

    #[inline]
    pub fn rows_with(&self, test: impl Fn(&Extras) -> bool) -> Rows {
        self.extras.present().filter(|row| self.extras(row).is_some_and(&test))
    }

    #[inline]
    pub fn existing_extras(&mut self, row: usize) -> Option<&mut Extras> {
        self.extras.get_mut(row)
    }

    pub fn extras_mut(&mut self, row: usize) -> &mut Extras {
        self.extras.get_or_insert(row, Box::default)
    }

    /// Its retries, for one more to be added.
    pub fn retries_mut(&mut self, row: usize, spare: &mut SpareExtras) -> &mut Retries {
        self.has_pending = true;
        &mut self.extras.get_or_insert(row, || spare.take(self.agents.len())).retries
    }

    /// Of these rows, those with a retry running, and those with a ticket to report.
    #[inline]
    pub fn pending(&mut self, rows: Rows, spare: &mut SpareExtras) -> (Rows, Rows) {
        if !self.has_pending {
            return (Rows::NONE, Rows::NONE);
        }
        let [mut retrying, mut unreported, mut due] = [Rows::NONE; 3];
        for (row, extras) in self.extras.iter() {
            if !extras.ended.is_empty() {
                unreported.insert(row);
            }
            if extras.is_empty() || extras.retries.is_due(self.word(layout::CLOCK, row)) {
                due.insert(row);
            }
            if !extras.retries.is_empty() {
                retrying.insert(row);
            }
        }
        for row in (rows & due).iter() {
            self.expire_retries(row, spare);
            if self.extras(row).is_none_or(|extras| extras.retries.is_empty()) {
                retrying.remove(row);
            }
        }
        self.has_pending = !(retrying | unreported).is_empty();
        (rows & retrying, rows & unreported)
    }

    #[inline]
    pub fn expire_retries(&mut self, row: usize, spare: &mut SpareExtras) {
        let clock = self.word(layout::CLOCK, row);
        if let Some(extras) = self.extras.get_mut(row) {
            extras.retries.expire(clock);
            self.extras.take_if_empty(row).into_iter().for_each(|emptied| spare.keep(emptied));
        }
    }

    pub fn keep_dormant(&mut self, row: usize, state: NamedState) {
        if !state.is_empty() {
            self.extras_mut(row).dormant = state;
        }
        self.extras.take_if_empty(row);
    }

    /// A page of this one agent.
    pub fn snapshot(&self, row: usize, layout: &Layout) -> Page {
        let mut copy = Page::of(self.agents[row], self.plan_index, layout);
        copy.copy_row(0, self, row);
        copy.extras.put(0, self.extras(row).cloned().map(Box::new));
        copy
    }

    /// Keeps all that ending a choice or a stage can change.
    pub fn copy_out(&self, row: usize, layout: &Layout, copy: &mut RowCopy) {
        copy.retries = self.extras(row).map(|own| own.retries.mark());
        copy.lists.resize_with(copy.lists.len().max(layout.lists.len()), SenseTable::default);
        for (list, _) in layout.lists.levels.iter().flat_map(|levels| levels.homes()) {
            copy.lists[list].copy(0, &self.senses[list], row);
        }
        copy.numbers.clear();
        copy.numbers.extend((0..self.numbers.count()).map(|column| self.number(column, row)));
        copy.words.clear();
        copy.words.extend((0..self.words.count()).map(|column| self.word(column, row)));
        copy.history.clear();
        copy.history.extend(self.extras(row).into_iter().flat_map(|own| &own.history).cloned());
    }

    pub fn copy_back(&mut self, row: usize, layout: &Layout, copy: &mut RowCopy) {
        for (list, _) in layout.lists.levels.iter().flat_map(|levels| levels.homes()) {
            self.senses[list].copy(row, &copy.lists[list], 0);
        }
        (0..).zip(&copy.numbers).for_each(|(column, number)| self.set_number(column, row, *number));
        (0..).zip(&copy.words).for_each(|(column, word)| self.set_word(column, row, *word));
        if let Some(extras) = self.existing_extras(row) {
            extras.history = std::mem::take(&mut copy.history);
            extras.retries.take_back(copy.retries.unwrap_or(0));
        }
    }

    /// Appends the last agent of another page with the same layout.
    pub fn adopt(&mut self, from: &mut Page, layout: &Layout) {
        if self.len() == self.stride {
            let mut larger = Page::new(self.plan_index, layout, (2 * self.stride).min(LANES));
            larger.agents.clone_from(&self.agents);
            (0..self.len()).for_each(|row| larger.take_row(row, self, row));
            *self = larger;
        }
        self.agents.extend(from.agents.last());
        self.replace(self.len() - 1, from);
    }

    /// Puts the last agent of another page in place of this one.
    pub fn replace(&mut self, row: usize, from: &mut Page) {
        if let Some(agent) = from.agents.pop() {
            self.agents[row] = agent;
            self.take_row(row, from, from.len());
            self.note_indexes();
            from.note_indexes();
        }
    }

    /// Takes the last agent out, into a page of its own.
    pub fn pop(&mut self, layout: &Layout) -> Page {
        let mut alone = Page::new(self.plan_index, layout, 1);
        alone.adopt(self, layout);
        alone
    }

    fn note_indexes(&mut self) {
        let indexes = self.agents.iter().map(|agent| agent.index());
        self.indexes = indexes.clone().min().unwrap_or(0)..indexes.max().map_or(0, |last| last + 1);
        self.is_run = self.agents.is_sorted_by(|a, b| a.index + 1 == b.index);
    }

    fn take_row(&mut self, row: usize, from: &mut Page, from_row: usize) {
        self.copy_row(row, from, from_row);
        from.senses.iter_mut().for_each(|table| _ = table.replace(from_row, 0, 0));
        self.extras.put(row, from.extras.take(from_row));
    }

    fn copy_row(&mut self, row: usize, from: &Page, from_row: usize) {
        for column in 0..self.numbers.count() {
            self.set_number(column, row, from.number(column, from_row));
        }
        for column in 0..self.words.count() {
            self.set_word(column, row, from.word(column, from_row));
        }
        for (table, source) in self.senses.iter_mut().zip(&from.senses) {
            table.copy(row, source, from_row);
        }
        self.has_pending |= from.has_pending;
    }

    #[inline(always)]
    fn span(&self, column: u32) -> Range<usize> {
        let start = column as usize * self.stride;
        start..start + self.len()
    }
}
