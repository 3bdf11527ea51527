//! A table of items that the game has given: checking some of them, and making them an agent's.

use super::bulk::Feed;
use super::context::CallContext;
use super::events::WorldEvent;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Field, Kind, Sense};
use crate::ir::{Range as Bounds, Type};
use crate::layout::{Cell, SensePlan};
use crate::math::confine;
use crate::page::{Page, are_finite, rank};
use crate::stored::{Datum, StoredList};
use crate::value::{Column, Value};
use smallvec::SmallVec;
use std::ops::Range;

/// The fields that the game gives, each with its values.
#[derive(Clone, Copy)]
pub enum Feeds<'a> {
    Columns(&'a [(Field, Column<'a>)]),
    Rows(&'a [Field], &'a [Value]),
}

pub struct SenseInput<'p, 'f> {
    sense: Sense,
    ids: &'f [u64],
    feeds: Feeds<'f>,
    /// The sense's index and plan, unless an edit has removed it.
    live: Option<(usize, &'p SensePlan)>,
    /// For each of the plan's fields, its values if they are given.
    sources: SmallVec<[Option<Feed<'f>>; 16]>,
    has_dormant: bool,
    /// Whether every value is known to suit its field.
    is_sound: bool,
}

impl<'a> Feeds<'a> {
    #[inline(always)]
    fn at(self, offset: usize) -> (Field, Feed<'a>) {
        match self {
            Feeds::Columns(columns) => {
                (columns[offset].0, Feed { values: columns[offset].1, stride: 1, offset: 0 })
            }
            Feeds::Rows(fields, values) => (
                fields[offset],
                Feed { values: Column::Values(values), stride: fields.len(), offset },
            ),
        }
    }

    #[inline]
    fn iter(self) -> impl Iterator<Item = (Field, Feed<'a>)> {
        let width = match self {
            Feeds::Columns(columns) => columns.len(),
            Feeds::Rows(fields, _) => fields.len(),
        };
        (0..width).map(move |offset| self.at(offset))
    }
}

impl<'a> CallContext<'a> {
    /// Checks the names.
    #[inline]
    pub fn sense_input<'f>(
        &self,
        sense: Sense,
        ids: &'f [u64],
        feeds: Feeds<'f>,
    ) -> Result<SenseInput<'a, 'f>> {
        let (vocabulary, names) = (&self.program.vocabulary, self.names);
        let live = vocabulary.sense_index.get(&sense).map(|at| (*at, &vocabulary.senses[*at]));
        if live.is_none() && !names.is_retired(sense) {
            return Err(names.unknown(Kind::Sense, sense));
        }
        let mut sources = smallvec::smallvec![None; live.map_or(0, |live| live.1.fields.len())];
        let (mut has_dormant, mut is_sound) = (false, true);
        for (position, (field, feed)) in feeds.iter().enumerate() {
            if feeds.iter().take(position).any(|earlier| earlier.0 == field) {
                fail!(ErrorKind::Duplicate, "the field `{}` is given twice", names.name(field));
            }
            match live.and_then(|(_, plan)| plan.field(field)) {
                Some((index, cell)) => {
                    sources[index] = Some(feed);
                    is_sound &= match (cell.ty, feed.values) {
                        (Type::Number, Column::Numbers(all)) => are_finite(all),
                        (Type::Bool, Column::Bools(_)) => true,
                        _ => false,
                    };
                }
                None if names.is_retired(field) => (has_dormant, is_sound) = (true, false),
                None => fail!(
                    ErrorKind::UnknownName,
                    "the sense `{}` has no field named `{}`",
                    names.name(sense),
                    names.name(field)
                ),
            }
        }
        Ok(SenseInput { sense, ids, feeds, live, sources, has_dormant, is_sound })
    }

    /// Checks one agent's items, and adds their ranks to the scratch's.
    #[inline(always)]
    pub fn check_items(&mut self, input: &SenseInput<'_, '_>, span: Range<usize>) -> Result<()> {
        if !input.is_sound {
            for (field, feed) in input.feeds.iter() {
                let cell = input.live.and_then(|(_, plan)| plan.field(field)).map(|found| found.1);
                let items = span.clone().map(|item| (input.ids[item], feed.at(item)));
                self.check_field(input.sense, field, cell, items)?;
            }
        }
        if let Some(id) = rank(&input.ids[span], &mut self.scratch.ranks) {
            let sense = self.names.name(input.sense);
            fail!(ErrorKind::Duplicate, "`{sense}` has two items with the id {id}");
        }
        Ok(())
    }

    /// The items have been checked, and their ranks lie in the scratch from `ranked` on.
    #[inline(always)]
    pub fn write_items(
        &mut self,
        page: &mut Page,
        row: usize,
        input: &SenseInput<'_, '_>,
        span: Range<usize>,
        ranked: usize,
    ) {
        let live = input.live.filter(|_| !self.plan(page).frozen);
        if let Some((index, plan)) = live {
            let data = page.list_mut(index, row).reset(span.len(), plan.width);
            let ranks = &self.scratch.ranks[ranked..][..span.len()];
            write(data, plan, input, span.clone(), ranks);
        }
        if input.has_dormant || live.is_none() || page.extras(row).is_some() {
            self.see_dormant(page, row, input, live.map(|live| live.1), span.clone());
        }
        self.log(|| {
            let feeds = || input.feeds.iter();
            let values = span.clone().flat_map(|item| feeds().map(move |(_, feed)| feed.at(item)));
            WorldEvent::Saw {
                agent: page.agents[row],
                sense: input.sense,
                fields: feeds().map(|(field, _)| field).collect(),
                values: values.collect(),
                ids: input.ids[span].to_vec(),
            }
        });
    }

    fn check_field(
        &self,
        sense: Sense,
        field: Field,
        cell: Option<&Cell>,
        mut items: impl Iterator<Item = (u64, Value)>,
    ) -> Result<()> {
        let names = self.names;
        items.try_for_each(|(id, value)| {
            let checked = match cell {
                Some(cell) => cell.encode(value).map(drop).ok_or_else(|| names.misfit(cell, value)),
                None => names.check_loose(names.name(field), value),
            };
            checked.map_err(|error| {
                Error::new(
                    error.kind(),
                    format!("{error}, in item {id} of `{}`", names.name(sense)),
                )
            })
        })
    }

    /// Keeps whatever the program has no place for now, instead of what was kept before.
    #[inline(never)]
    fn see_dormant(
        &self,
        page: &mut Page,
        row: usize,
        input: &SenseInput<'_, '_>,
        live: Option<&SensePlan>,
        span: Range<usize>,
    ) {
        let (name, ids) = (self.names.name(input.sense), input.ids);
        let mut feeds = input
            .feeds
            .iter()
            .filter(|(field, _)| !live.is_some_and(|plan| plan.handles.contains(field)))
            .peekable();
        if span.is_empty() || (live.is_some() && feeds.peek().is_none()) {
            page.existing_extras(row).map(|extras| extras.dormant.senses.remove(name));
            return;
        }
        let mut order: Vec<usize> = span.collect();
        order.sort_unstable_by_key(|item| ids[*item]);
        let fields = feeds.map(|(field, feed)| {
            let column = order.iter().map(|item| {
                Datum::from_value(feed.at(*item), |variant| self.names.name(variant).into())
            });
            (self.names.name(field).into(), column.collect())
        });
        let list = StoredList {
            fields: fields.collect(),
            ids: order.iter().map(|item| ids[*item]).collect(),
        };
        page.extras_mut(row).dormant.senses.insert(name.into(), list);
    }
}

/// `ranks` says where each item goes.
#[inline(always)]
fn write(
    data: &mut [f64],
    sense: &SensePlan,
    input: &SenseInput<'_, '_>,
    span: Range<usize>,
    ranks: &[u32],
) {
    let len = ranks.len();
    place(&mut data[..len], ranks, &input.ids[span.clone()], f64::from_bits);
    for (cell, source) in sense.fields.iter().zip(&input.sources) {
        let out = &mut data[cell.column as usize * len..];
        match source.as_ref().map(|feed| feed.values) {
            Some(Column::Numbers(all)) => {
                let Bounds { low, high } = cell.range;
                place(out, ranks, &all[span.clone()], |number| confine(number, low, high))
            }
            Some(Column::Bools(all)) => {
                place(out, ranks, &all[span.clone()], |holds| f64::from(u8::from(holds)))
            }
            _ => place_any(out, ranks, cell, source, span.start),
        }
    }
}

#[inline(never)]
fn place_any(out: &mut [f64], ranks: &[u32], cell: &Cell, source: &Option<Feed<'_>>, first: usize) {
    for (rank, item) in ranks.iter().zip(first..) {
        let parts = source.and_then(|feed| cell.encode(feed.at(item))).unwrap_or(cell.default);
        let columns = out[*rank as usize..].iter_mut().step_by(ranks.len());
        columns.zip(&parts[..cell.columns().len()]).for_each(|(out, part)| *out = *part);
    }
}

/// By fours, since the loop itself would cost as much as the moves.
#[inline(always)]
fn place<T: Copy>(out: &mut [f64], ranks: &[u32], values: &[T], encode: impl Fn(T) -> f64) {
    let mut put = |ranks: &[u32], values: &[T]| {
        ranks.iter().zip(values).for_each(|(rank, value)| out[*rank as usize] = encode(*value))
    };
    let (ranks, values) = (ranks.as_chunks::<4>(), values.as_chunks::<4>());
    ranks.0.iter().zip(values.0).for_each(|(ranks, values)| put(ranks, values));
    put(ranks.1, values.1);
}
