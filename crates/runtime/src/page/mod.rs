//! A page holds up to [`LANES`] agents of one archetype, by columns. It is the unit of both
//! vector work and a job system's.

mod column;
mod list;

pub use column::{are_finite, copy_within_range};
pub use list::{List, rank};

use crate::handle::{Agent, Ticket};
use crate::layout::{Cell, Layout, Parts};
use crate::named::NamedState;
use aligned_vec::{ABox, AVec, ConstAlign};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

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
}

impl<'a> Lanes<'a> {
    #[inline]
    pub fn column(&self, column: u32) -> &'a [f64] {
        &self.data[column as usize * self.stride + self.start..][..self.len]
    }

    #[inline]
    pub fn item(&self, lane: usize) -> u32 {
        self.items.map_or((self.start + lane) as u32, |items| items[self.start + lane])
    }
}

#[derive(Clone, Debug)]
pub struct Page {
    /// The index of its agents' plan.
    pub plan_index: usize,
    pub agents: Vec<Agent>,
    /// Whether the agents' indexes count up without a gap, so that bulk input is a plain copy.
    pub is_run: bool,
    /// False only if no agent has a retry or an unreported ticket.
    pub has_pending: bool,
    stride: usize,
    numbers: Columns<f64>,
    words: Columns<u64>,
    senses: usize,
    lists: Vec<List>,
    extras: Vec<Option<Box<Extras>>>,
}

/// Aligned, so that no vector of a full page straddles two cache lines.
type Columns<T> = ABox<[T], ConstAlign<64>>;

fn zeroes<T: Clone + Default>(len: usize) -> Columns<T> {
    AVec::from_iter(64, std::iter::repeat_n(T::default(), len)).into_boxed_slice()
}

/// What few agents have. It goes by name, so a reload leaves it alone.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub retries: Vec<Retry>,
    /// Choices that ended between decisions, with their entries.
    pub ended: Vec<(String, Ticket)>,
    pub dormant: NamedState,
    pub frozen: Option<Frozen>,
    pub history: VecDeque<EventRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    /// The motive or sequence.
    pub name: String,
    pub targets: Vec<u64>,
    pub until: u64,
}

/// What an agent was, while its archetype is gone.
#[derive(Clone, Debug)]
pub struct Frozen {
    pub archetype: String,
    pub default_entry: Option<String>,
}

/// What one event did to the tanks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventRecord {
    pub event: String,
    pub clock: u64,
    pub amount: f64,
    pub added: Vec<(String, f64)>,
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
            stride,
            numbers: zeroes(layout.numbers as usize * stride),
            words: zeroes(layout.words as usize * stride),
            senses: layout.lists,
            lists: vec![List::default(); layout.lists * capacity],
            extras: vec![None; capacity],
        }
    }

    /// An empty page for the same agents under another layout. Their extras go with them.
    pub fn successor(&mut self, plan_index: usize, layout: &Layout) -> Page {
        Page {
            agents: self.agents.clone(),
            extras: std::mem::take(&mut self.extras),
            is_run: self.is_run,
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
        Lanes { data: &self.numbers, stride: self.stride, start: 0, len: self.len(), items: None }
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

    /// A number column for writing, beside the agents.
    #[inline]
    pub fn numbers_and_agents(&mut self, column: u32) -> (&mut [f64], &[Agent]) {
        let span = self.span(column);
        (&mut self.numbers[span], &self.agents)
    }

    /// Several word columns at once, if they all differ.
    #[inline]
    pub fn word_columns<const N: usize>(&mut self, columns: [u32; N]) -> Option<[&mut [u64]; N]> {
        let spans = columns.map(|column| self.span(column));
        self.words.get_disjoint_mut(spans).ok()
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
    pub fn list(&self, sense: usize, row: usize) -> &List {
        &self.lists[row * self.senses + sense]
    }

    #[inline]
    pub fn list_mut(&mut self, sense: usize, row: usize) -> &mut List {
        &mut self.lists[row * self.senses + sense]
    }

    #[inline]
    pub fn extras(&self, row: usize) -> Option<&Extras> {
        self.extras[row].as_deref()
    }

    /// Whether the agent has a retry or an unreported ticket.
    #[inline]
    pub fn is_pending(&self, row: usize) -> bool {
        self.has_pending && self.extras(row).is_some_and(Extras::has_pending)
    }

    #[inline]
    pub fn existing_extras(&mut self, row: usize) -> Option<&mut Extras> {
        self.extras[row].as_deref_mut()
    }

    pub fn extras_mut(&mut self, row: usize) -> &mut Extras {
        self.extras[row].get_or_insert_default()
    }

    pub fn keep_dormant(&mut self, row: usize, state: NamedState) {
        if !state.is_empty() {
            self.extras_mut(row).dormant = state;
        }
        self.extras[row].take_if(|extras| {
            !extras.has_pending()
                && extras.dormant.is_empty()
                && extras.frozen.is_none()
                && extras.history.is_empty()
        });
    }

    /// A page of this one agent.
    pub fn snapshot(&self, row: usize, layout: &Layout) -> Page {
        let mut copy = Page::new(self.plan_index, layout, 1);
        copy.agents.push(self.agents[row]);
        copy.copy_columns(0, self, row);
        copy.lists.clone_from_slice(&self.lists[row * self.senses..][..self.senses]);
        copy.extras[0].clone_from(&self.extras[row]);
        copy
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
            self.is_run = self.agents.is_sorted_by(|a, b| a.index + 1 == b.index);
        }
    }

    /// Takes the last agent out, into a page of its own.
    pub fn pop(&mut self, layout: &Layout) -> Page {
        let mut alone = Page::new(self.plan_index, layout, 1);
        alone.adopt(self, layout);
        alone
    }

    fn take_row(&mut self, row: usize, from: &mut Page, from_row: usize) {
        self.copy_columns(row, from, from_row);
        for sense in 0..self.senses {
            *self.list_mut(sense, row) = std::mem::take(from.list_mut(sense, from_row));
        }
        self.extras[row] = from.extras[from_row].take();
    }

    fn copy_columns(&mut self, row: usize, from: &Page, from_row: usize) {
        for column in 0..(self.numbers.len() / self.stride) as u32 {
            self.set_number(column, row, from.number(column, from_row));
        }
        for column in 0..(self.words.len() / self.stride) as u32 {
            self.set_word(column, row, from.word(column, from_row));
        }
        self.has_pending |= from.has_pending;
    }

    #[inline(always)]
    fn span(&self, column: u32) -> std::ops::Range<usize> {
        let start = column as usize * self.stride;
        start..start + self.len()
    }
}

impl Extras {
    pub fn has_pending(&self) -> bool {
        !(self.retries.is_empty() && self.ended.is_empty())
    }
}
