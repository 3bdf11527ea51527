//! A list that can have most of its rows in common with another, and costs only the rest.

use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

/// It is stored as a list or, if it inherits, as a map from each range of inherited rows to the own
/// rows that follow them. A binary format can't tell those apart, so it always gets the list.
pub struct Table<T> {
    own: Vec<T>,
    /// Without one, the own rows are all that there is.
    splice: Option<Box<Splice<T>>>,
}

struct Splice<T> {
    inherited: Arc<[T]>,
    runs: Vec<Run>,
}

/// Rows that lie together both in the table and where they come from.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    end: usize,
    from: usize,
    is_own: bool,
}

impl<T> Table<T> {
    #[inline]
    pub fn len(&self) -> usize {
        match &self.splice {
            None => self.own.len(),
            Some(splice) => splice.runs.last().map_or(0, |run| run.end),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        match &self.splice {
            None => self.own.get(index),
            Some(splice) => splice.onward(&self.own, index).first(),
        }
    }

    #[inline]
    pub fn iter(&self) -> Rows<'_, T> {
        let first = if self.splice.is_none() { &self.own[..] } else { &[] };
        Rows { table: self, first: first.iter(), rest: first.len()..self.len() }
    }

    /// Goes through the rows by slices, each with its first index.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(usize, &[T])) {
        let mut start = 0;
        while start < self.len() {
            let run = self.splice.as_ref().map_or(&self.own[..], |it| it.onward(&self.own, start));
            visit(start, run);
            start += run.len().max(1);
        }
    }

    /// The rows that it doesn't inherit, each with its index.
    pub fn own(&self) -> impl Iterator<Item = (usize, &T)> + Clone {
        let runs = self.runs().filter(|run| run.is_own);
        runs.flat_map(|run| (run.start..run.end).zip(&self.own[run.from..]))
    }

    /// The same, without the indexes.
    pub fn own_rows(&self) -> impl Iterator<Item = &T> + Clone {
        self.own().map(|(_, row)| row)
    }

    /// Its own rows if `is_own`, or else all of them.
    pub fn own_or_all(&self, is_own: bool) -> impl Iterator<Item = &T> + Clone {
        let all = self.iter().take(if is_own { 0 } else { usize::MAX });
        self.own_rows().take(if is_own { usize::MAX } else { 0 }).chain(all)
    }

    /// Where an inherited row is in the table that it comes from.
    pub fn origin(&self, index: usize) -> Option<usize> {
        let splice = self.splice.as_ref()?;
        let run = splice.runs.get(splice.find(index)).filter(|run| !run.is_own)?;
        Some(run.from + index - run.start)
    }

    /// Each run of rows in turn, with where it begins in the table that it is inherited from.
    pub fn origins(&self) -> impl Iterator<Item = (Range<usize>, Option<usize>)> {
        self.origins_of(0..self.len())
    }

    /// The same, for some of the rows.
    pub fn origins_of(
        &self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Option<usize>)> {
        let first = self.splice.as_ref().map_or(0, |splice| splice.find(rows.start));
        self.runs().skip(first).map_while(move |run| {
            let part = run.start.max(rows.start)..run.end.min(rows.end);
            let from = (!run.is_own).then(|| run.from + part.start - run.start);
            (!part.is_empty()).then_some((part, from))
        })
    }

    /// In no order.
    pub fn own_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.own.iter_mut()
    }

    /// Whether each inherited row has kept its index.
    pub fn is_aligned(&self) -> bool {
        self.runs().all(|run| run.is_own || run.start == run.from)
    }

    /// Gives up its rows to be inherited. It still has them, and so does any [`Table::heir`] of it.
    pub fn share(&mut self) {
        if self.splice.is_none() {
            let inherited: Arc<[T]> = std::mem::take(&mut self.own).into();
            let rows = 0..inherited.len();
            self.splice = Some(Box::new(Splice { inherited, runs: Vec::new() }));
            self.inherit(rows);
        }
    }

    /// A table that inherits the first `count` of the rows that this one has shared.
    pub fn heir(&self, count: usize) -> Table<T> {
        let inherited = self.splice.as_ref().map(|splice| splice.inherited.clone());
        let splice = inherited.map(|inherited| Box::new(Splice { inherited, runs: Vec::new() }));
        let mut heir = Table { own: Vec::new(), splice };
        heir.inherit(0..count);
        heir
    }

    /// Appends those of these shared rows that there are.
    pub fn inherit(&mut self, rows: Range<usize>) {
        if let Some(splice) = &mut self.splice {
            splice.append(rows.start..rows.end.min(splice.inherited.len()), false);
        }
    }

    pub fn push(&mut self, row: T) {
        if let Some(splice) = &mut self.splice {
            splice.append(self.own.len()..self.own.len() + 1, true);
        }
        self.keep(row);
    }

    /// Replaces a row. Past the end, it appends one.
    pub fn set(&mut self, index: usize, row: T) {
        let (Some(_), Some(splice)) = (self.origin(index), &mut self.splice) else {
            return if index < self.len() { self[index] = row } else { self.push(row) };
        };
        let at = splice.find(index);
        let run = splice.runs[at];
        let parts = [
            Run { end: index, ..run },
            Run { start: index, end: index + 1, from: self.own.len(), is_own: true },
            Run { start: index + 1, from: run.from + index + 1 - run.start, ..run },
        ];
        splice.runs.splice(at..=at, parts.into_iter().filter(|run| run.start < run.end));
        self.keep(row);
    }

    /// A row for each of these. With `shared`, only the own rows are made, and it has the others.
    pub fn map_onto<U, E>(
        &self,
        shared: Option<&Table<U>>,
        mut make: impl FnMut(usize, &T) -> Result<U, E>,
    ) -> Result<Table<U>, E> {
        let Some(shared) = shared else {
            return self.iter().enumerate().map(|(index, row)| make(index, row)).collect();
        };
        let mut table = shared.heir(self.len());
        for (index, row) in self.own() {
            table.set(index, make(index, row)?);
        }
        Ok(table)
    }

    /// Gives a table that was read the rows that it inherits. False if they aren't all there.
    pub(super) fn link(&mut self, shared: Option<&Table<T>>) -> bool {
        let Some(splice) = &mut self.splice else { return true };
        let Some(shared) = shared.and_then(|it| it.splice.as_ref()) else { return false };
        splice.inherited = shared.inherited.clone();
        let mut inherited = splice.runs.iter().filter(|run| !run.is_own);
        inherited.all(|run| run.from + (run.end - run.start) <= shared.inherited.len())
    }

    fn keep(&mut self, row: T) {
        // Most heirs have one own row, and a `Vec` would make room for four.
        self.own.reserve_exact(usize::from(self.own.is_empty()));
        self.own.push(row);
    }

    fn runs(&self) -> impl Iterator<Item = Run> + Clone {
        let whole = Run { start: 0, end: self.own.len(), from: 0, is_own: true };
        let runs = self.splice.as_ref().map_or(&[][..], |splice| &splice.runs).iter().copied();
        runs.chain(self.splice.is_none().then_some(whole))
    }
}

impl<T> Splice<T> {
    #[inline]
    fn find(&self, index: usize) -> usize {
        self.runs.partition_point(|run| run.end <= index)
    }

    /// The rows from one to the end of its run. It is out of line, so that a table which inherits
    /// nothing is as quick as a slice.
    #[inline(never)]
    fn onward<'a>(&'a self, own: &'a [T], index: usize) -> &'a [T] {
        let Some(run) = self.runs.get(self.find(index)) else { return &[] };
        let all = if run.is_own { own } else { &self.inherited };
        all.get(run.from + index - run.start..run.from + run.end - run.start).unwrap_or_default()
    }

    fn append(&mut self, rows: Range<usize>, is_own: bool) {
        let start = self.runs.last().map_or(0, |run| run.end);
        match self.runs.last_mut() {
            _ if rows.is_empty() => {}
            Some(last) if last.is_own == is_own && last.from + start - last.start == rows.start => {
                last.end += rows.len()
            }
            _ => self.runs.push(Run { start, end: start + rows.len(), from: rows.start, is_own }),
        }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("an index is within its table")
    }
}

/// Only an own row can be changed.
impl<T> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        let Some(splice) = &self.splice else { return &mut self.own[index] };
        let run = splice.runs[splice.find(index)];
        assert!(run.is_own, "an inherited row is replaced, not changed");
        &mut self.own[run.from + index - run.start]
    }
}

pub struct Rows<'a, T> {
    table: &'a Table<T>,
    first: std::slice::Iter<'a, T>,
    rest: Range<usize>,
}

impl<'a, T> Iterator for Rows<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        if self.first.len() == 0 && !self.rest.is_empty() {
            let run = self.table.splice.as_ref()?.onward(&self.table.own, self.rest.start);
            self.first = run[..run.len().min(self.rest.len())].iter();
            self.rest.start += self.first.len();
        }
        self.first.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.first.len() + self.rest.len();
        (left, Some(left))
    }
}

impl<'a, T> DoubleEndedIterator for Rows<'a, T> {
    fn next_back(&mut self) -> Option<&'a T> {
        self.rest.next_back().map_or_else(|| self.first.next_back(), |last| self.table.get(last))
    }
}

impl<T> ExactSizeIterator for Rows<'_, T> {}

impl<T> Clone for Rows<'_, T> {
    fn clone(&self) -> Self {
        Rows { table: self.table, first: self.first.clone(), rest: self.rest.clone() }
    }
}

impl<'a, T> IntoIterator for &'a Table<T> {
    type Item = &'a T;
    type IntoIter = Rows<'a, T>;

    #[inline]
    fn into_iter(self) -> Rows<'a, T> {
        self.iter()
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Table<T> {
        Table { own: rows.into_iter().collect(), splice: None }
    }
}

impl<T> Extend<T> for Table<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        rows.into_iter().for_each(|row| self.push(row));
    }
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { own: Vec::new(), splice: None }
    }
}

impl<T: Clone> Clone for Table<T> {
    fn clone(&self) -> Table<T> {
        let splice = self.splice.as_deref().map(|Splice { inherited, runs }| {
            Box::new(Splice { inherited: inherited.clone(), runs: runs.clone() })
        });
        Table { own: self.own.clone(), splice }
    }
}

impl<T: PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Table<T>) -> bool {
        self.iter().eq(other)
    }
}

impl<T: fmt::Debug> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<T: Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if !to.is_human_readable() || self.runs().all(|run| run.is_own) {
            return to.collect_seq(self);
        }
        let mut pieces: Vec<((usize, usize), Vec<&T>)> = Vec::new();
        for Run { start, end, from, is_own } in self.runs() {
            let rows = (start..end).map(|index| &self[index]);
            match (is_own, pieces.last_mut()) {
                (false, _) => pieces.push(((from, from + end - start), Vec::new())),
                (true, Some((_, own))) => own.extend(rows),
                (true, None) => pieces.push(((0, 0), rows.collect())),
            }
        }
        to.collect_map(pieces)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Table<T>, D::Error> {
        match from.is_human_readable() {
            true => from.deserialize_any(Reader(PhantomData)),
            false => from.deserialize_seq(Reader(PhantomData)),
        }
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Reader<T> {
    type Value = Table<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Table<T>, A::Error> {
        std::iter::from_fn(|| rows.next_element().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pieces: A) -> Result<Table<T>, A::Error> {
        let mut splice = Splice { inherited: Arc::default(), runs: Vec::new() };
        let (mut own, mut taken) = (Vec::new(), 0);
        while let Some(((start, end), rows)) = pieces.next_entry::<(u32, u32), Vec<T>>()? {
            // Otherwise a few bytes could stand for any number of rows.
            if start < taken || end < start {
                return Err(de::Error::custom("a table's inherited rows are out of order"));
            }
            taken = end;
            splice.append(start as usize..end as usize, false);
            splice.append(own.len()..own.len() + rows.len(), true);
            own.extend(rows);
        }
        own.shrink_to_fit();
        Ok(Table { own, splice: Some(Box::new(splice)) })
    }
}
