//! What few agents have, and so is kept outside the columns.

use super::{Retries, Rows};
use crate::clone::clone_by_fields;
use crate::handle::Ticket;
use crate::named::NamedState;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// It goes by name, so a reload leaves it alone.
#[derive(Debug, Default)]
pub struct Extras {
    pub retries: Retries,
    /// Choices that ended between decisions, with their entries.
    pub ended: Vec<(String, Ticket)>,
    pub dormant: NamedState,
    pub frozen: Option<Frozen>,
    pub history: VecDeque<EventRecord>,
}

clone_by_fields!(Extras { retries, ended, dormant, frozen, history });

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

/// A page's extras.
#[derive(Debug, Default)]
#[allow(clippy::vec_box)]
pub struct ExtrasColumn {
    /// It is empty until some row has any.
    rows: Vec<Option<Box<Extras>>>,
    present: Rows,
    /// Emptied ones, so that the next agent to fail allocates nothing.
    spare: Vec<Box<Extras>>,
}

impl Extras {
    pub fn has_pending(&self) -> bool {
        !(self.retries.is_empty() && self.ended.is_empty())
    }

    fn is_empty(&self) -> bool {
        let Extras { retries, ended, dormant, frozen, history } = self;
        retries.is_empty()
            && ended.is_empty()
            && dormant.is_empty()
            && frozen.is_none()
            && history.is_empty()
    }
}

impl ExtrasColumn {
    #[inline]
    pub fn present(&self) -> Rows {
        self.present
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&Extras> {
        self.rows.get(row)?.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self, row: usize) -> Option<&mut Extras> {
        self.rows.get_mut(row)?.as_deref_mut()
    }

    /// `len` is how many agents the page has.
    pub fn get_or_insert(&mut self, row: usize, len: usize) -> &mut Extras {
        self.make_room(len.max(row + 1));
        if self.rows[row].is_none() && self.spare.is_empty() {
            // More than it needs, so that a page soon has enough for its busiest tick.
            let more = self.present.count().max(len / 16);
            self.spare.reserve(self.present.count() + more);
            self.spare.resize_with(more, Box::default);
        }
        self.present.insert(row);
        self.rows[row].get_or_insert_with(|| self.spare.pop().unwrap_or_default())
    }

    pub fn drop_if_empty(&mut self, row: usize) {
        if self.get(row).is_some_and(Extras::is_empty) {
            let emptied = self.take(row);
            self.spare.extend(emptied.filter(|_| self.spare.len() < self.spare.capacity()));
        }
    }

    pub fn take(&mut self, row: usize) -> Option<Box<Extras>> {
        self.present.remove(row);
        self.rows.get_mut(row)?.take()
    }

    pub fn put(&mut self, row: usize, extras: Option<Box<Extras>>) {
        self.take(row);
        if extras.is_some() {
            self.make_room(row + 1);
            self.present.insert(row);
            self.rows[row] = extras;
        }
    }

    fn make_room(&mut self, len: usize) {
        if self.rows.len() < len {
            self.rows.resize_with(len, || None);
        }
    }
}

impl Clone for ExtrasColumn {
    fn clone(&self) -> ExtrasColumn {
        ExtrasColumn { rows: self.rows.clone(), present: self.present, spare: Vec::new() }
    }

    fn clone_from(&mut self, source: &ExtrasColumn) {
        for row in (self.present - source.present).iter() {
            self.get_mut(row).map(std::mem::take);
            self.drop_if_empty(row);
        }
        for (row, extras) in source.present.iter().filter_map(|row| Some((row, source.get(row)?))) {
            self.get_or_insert(row, source.rows.len()).clone_from(extras);
        }
    }
}
