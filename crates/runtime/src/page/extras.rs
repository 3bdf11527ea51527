//! What few agents have, and so is kept outside the columns.

use super::{Retries, Rows};
use crate::clone::clone_by_fields;
use crate::handle::Ticket;
use crate::named::NamedState;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::VecDeque;

const MOST_SPARE: usize = 1024;

/// It goes by name, so a reload leaves it alone.
#[derive(Debug, Default)]
pub struct Extras {
    pub retries: Retries,
    /// Choices that ended between decisions, with their entries.
    pub ended: Vec<(String, Ticket)>,
    pub dormant: NamedState,
    pub frozen: Option<Frozen>,
    pub history: VecDeque<EventRecord>,
    /// Each renamed trait, with the name that it is still rolled by.
    pub rolls: Vec<(String, String)>,
}

clone_by_fields!(Extras { retries, ended, dormant, frozen, history, rolls });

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
    #[serde(default)]
    pub source: Option<u64>,
}

/// A page's extras.
#[derive(Debug, Default)]
pub struct ExtrasColumn {
    present: Rows,
    /// Those rows' in order, and then perhaps some that are spare.
    boxes: SmallVec<[Box<Extras>; 16]>,
}

/// Emptied extras, so that the next agent to fail allocates nothing.
#[derive(Clone, Default)]
#[allow(clippy::vec_box)]
pub struct SpareExtras(Vec<Box<Extras>>);

impl Extras {
    pub fn has_pending(&self) -> bool {
        !(self.retries.is_empty() && self.ended.is_empty())
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        let Extras { retries, ended, dormant, frozen, history, rolls } = self;
        retries.is_empty()
            && ended.is_empty()
            && dormant.is_empty()
            && frozen.is_none()
            && history.is_empty()
            && rolls.is_empty()
    }
}

impl ExtrasColumn {
    #[inline]
    pub fn present(&self) -> Rows {
        self.present
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Extras)> {
        self.present.iter().zip(self.boxes.iter().map(|extras| &**extras))
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&Extras> {
        self.present.contains(row).then(|| &*self.boxes[self.position(row)])
    }

    #[inline]
    pub fn get_mut(&mut self, row: usize) -> Option<&mut Extras> {
        let position = self.present.contains(row).then(|| self.position(row))?;
        Some(&mut self.boxes[position])
    }

    pub fn get_or_insert(&mut self, row: usize, new: impl FnOnce() -> Box<Extras>) -> &mut Extras {
        let position = self.position(row);
        if !self.present.contains(row) {
            self.put(row, Some(new()));
        }
        &mut self.boxes[position]
    }

    pub fn take_if_empty(&mut self, row: usize) -> Option<Box<Extras>> {
        self.get(row).is_some_and(Extras::is_empty).then(|| self.take(row))?
    }

    pub fn take(&mut self, row: usize) -> Option<Box<Extras>> {
        let position = self.present.contains(row).then(|| self.position(row))?;
        self.present.remove(row);
        Some(self.boxes.remove(position))
    }

    pub fn put(&mut self, row: usize, extras: Option<Box<Extras>>) {
        self.take(row);
        if let Some(extras) = extras {
            self.boxes.insert(self.position(row), extras);
            self.present.insert(row);
        }
    }

    #[inline]
    fn position(&self, row: usize) -> usize {
        (self.present & Rows::first(row)).count()
    }
}

impl Clone for ExtrasColumn {
    fn clone(&self) -> ExtrasColumn {
        let mut clone = ExtrasColumn::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &ExtrasColumn) {
        let count = source.present.count();
        self.present = source.present;
        self.boxes.resize_with(count.max(self.boxes.len()), Box::default);
        let pairs = self.boxes.iter_mut().zip(&source.boxes[..count]);
        pairs.for_each(|(own, source)| own.clone_from(source));
    }
}

impl SpareExtras {
    /// When it runs out, it makes enough for the busier ticks to come. `agents` is a page's worth.
    pub fn take(&mut self, agents: usize) -> Box<Extras> {
        if self.0.is_empty() {
            self.0.reserve(MOST_SPARE.min(agents * 8));
            self.0.resize_with(agents / 2, Box::default);
        }
        self.0.pop().unwrap_or_default()
    }

    pub fn keep(&mut self, emptied: Box<Extras>) {
        if self.0.len() < MOST_SPARE {
            self.0.push(emptied);
        }
    }
}
