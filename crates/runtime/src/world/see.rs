//! Replacing a sense's items.

use super::World;
use super::bulk::{Feed, all_finite};
use super::desk::Desk;
use super::journal::Logged;
use crate::agent::Page;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Field, Kind, Sense};
use crate::ir::Type;
use crate::math::truth;
use crate::plan::{Cell, SensePlan};
use crate::stored::{Datum, StoredList};
use crate::value::{Column, Value};
use multiversion::multiversion;

impl World {
    /// Replaces the agent's items of a sense. Each item is its id, and a value for each of `fields`;
    /// the other fields take their defaults. The items' order doesn't matter.
    pub fn see<R: AsRef<[Value]>>(
        &mut self,
        agent: Agent,
        sense: Sense,
        fields: &[Field],
        items: impl IntoIterator<Item = (u64, R)>,
    ) -> Result<()> {
        let (mut desk, page, row) = self.open(agent)?;
        desk.see_rows(page, row, sense, fields, items)
    }

    /// The same as [`World::see`], by columns, which is faster. Each column has a value for each id.
    pub fn see_columns(
        &mut self,
        agent: Agent,
        sense: Sense,
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<()> {
        let (mut desk, page, row) = self.open(agent)?;
        desk.see_columns(page, row, sense, ids, columns)
    }
}

/// The fields that the game gives, each with its values.
trait Feeds<'a>: Iterator<Item = (Field, Feed<'a>)> + Clone {}
impl<'a, T: Iterator<Item = (Field, Feed<'a>)> + Clone> Feeds<'a> for T {}

impl Desk<'_> {
    pub fn see_rows<R: AsRef<[Value]>>(
        &mut self,
        page: &mut Page,
        row: usize,
        sense: Sense,
        fields: &[Field],
        items: impl IntoIterator<Item = (u64, R)>,
    ) -> Result<()> {
        self.scratch.ids.clear();
        self.scratch.values.clear();
        for (id, item) in items {
            let item = item.as_ref();
            if item.len() != fields.len() {
                fail!(
                    ErrorKind::BadValue,
                    "item {id} has {} values for {} fields",
                    item.len(),
                    fields.len()
                );
            }
            self.scratch.ids.push(id);
            self.scratch.values.extend_from_slice(item);
        }
        self.see_staged(page, row, sense, fields)
    }

    #[inline]
    pub fn see_columns(
        &mut self,
        page: &mut Page,
        row: usize,
        sense: Sense,
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<()> {
        if let Some((field, column)) = columns.iter().find(|(_, column)| column.len() != ids.len())
        {
            fail!(
                ErrorKind::BadValue,
                "`{}` has {} values for {} items",
                self.names.name(*field),
                column.len(),
                ids.len()
            );
        }
        let feeds =
            columns.iter().map(|&(field, values)| (field, Feed { values, stride: 1, offset: 0 }));
        self.see(page, row, sense, ids, feeds)
    }

    fn see_staged(
        &mut self,
        page: &mut Page,
        row: usize,
        sense: Sense,
        fields: &[Field],
    ) -> Result<()> {
        let (ids, values) =
            (std::mem::take(&mut self.scratch.ids), std::mem::take(&mut self.scratch.values));
        let feed = |offset| Feed { values: Column::Values(&values), stride: fields.len(), offset };
        let seen = self.see(
            page,
            row,
            sense,
            &ids,
            fields.iter().enumerate().map(|(offset, field)| (*field, feed(offset))),
        );
        (self.scratch.ids, self.scratch.values) = (ids, values);
        seen
    }

    #[inline]
    fn see<'f>(
        &mut self,
        page: &mut Page,
        row: usize,
        sense: Sense,
        ids: &[u64],
        feeds: impl Feeds<'f>,
    ) -> Result<()> {
        let vocabulary = &self.program.vocabulary;
        let index = vocabulary.sense_index.get(&sense).copied();
        if index.is_none() && !self.names.is_retired(sense) {
            return Err(self.names.unknown(Kind::Sense, sense));
        }
        let plan = index.map(|index| &vocabulary.senses[index]);
        let mut has_dormant = false;
        for (position, (field, feed)) in feeds.clone().enumerate() {
            if feeds.clone().take(position).any(|earlier| earlier.0 == field) {
                fail!(
                    ErrorKind::Duplicate,
                    "the field `{}` is given twice",
                    self.names.name(field)
                );
            }
            let cell = plan.and_then(|plan| {
                Some(&plan.fields[plan.handles.iter().position(|own| *own == field)?])
            });
            has_dormant |= cell.is_none();
            match (cell.map(|cell| cell.ty), feed.values) {
                (Some(Type::Number), Column::Numbers(all)) if all_finite(all) => {}
                (Some(Type::Bool), Column::Bools(_)) => {}
                _ => self.check_field(sense, field, cell, ids, feed)?,
            }
        }
        let is_in_order = ids.is_sorted_by(|a, b| a < b);
        if !is_in_order && let Some(id) = rank(ids, &mut self.scratch.ranks) {
            fail!(
                ErrorKind::Duplicate,
                "`{}` has two items with the id {id}",
                self.names.name(sense)
            );
        }
        let ranks = (!is_in_order).then_some(self.scratch.ranks.as_slice());

        let live = index.zip(plan).filter(|_| !self.plan(page).frozen);
        if let Some((index, plan)) = live {
            write(
                page.list_mut(index, row).reset(ids.len(), plan.width),
                plan,
                ids,
                ranks,
                feeds.clone(),
            );
        }
        if has_dormant || live.is_none() || page.extras(row).is_some() {
            self.see_dormant(page, row, sense, live.map(|live| live.1), ids, feeds.clone());
        }
        self.log(|| {
            let values =
                (0..ids.len()).flat_map(|item| feeds.clone().map(move |(_, feed)| feed.at(item)));
            let (key, fields) =
                (page.agents[row].key, feeds.clone().map(|(field, _)| field).collect());
            Logged::See { key, sense, fields, ids: ids.to_vec(), values: values.collect() }
        });
        Ok(())
    }

    fn check_field(
        &self,
        sense: Sense,
        field: Field,
        cell: Option<&Cell>,
        ids: &[u64],
        feed: Feed<'_>,
    ) -> Result<()> {
        let names = self.names;
        if cell.is_none() && !names.is_retired(field) {
            fail!(
                ErrorKind::UnknownName,
                "the sense `{}` has no field named `{}`",
                names.name(sense),
                names.name(field)
            );
        }
        ids.iter().enumerate().try_for_each(|(item, id)| {
            let value = feed.at(item);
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
    fn see_dormant<'f>(
        &self,
        page: &mut Page,
        row: usize,
        sense: Sense,
        live: Option<&SensePlan>,
        ids: &[u64],
        feeds: impl Feeds<'f>,
    ) {
        let name = self.names.name(sense);
        let mut feeds = feeds
            .filter(|(field, _)| !live.is_some_and(|plan| plan.handles.contains(field)))
            .peekable();
        if ids.is_empty() || (live.is_some() && feeds.peek().is_none()) {
            page.existing_extras(row).map(|extras| extras.dormant.senses.remove(name));
            return;
        }
        let mut order: Vec<usize> = (0..ids.len()).collect();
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

/// `ranks` says where each item goes, unless they are already in order.
#[inline]
fn write<'f>(
    data: &mut [f64],
    sense: &SensePlan,
    ids: &[u64],
    ranks: Option<&[u32]>,
    feeds: impl Feeds<'f>,
) {
    let len = ids.len();
    place(&mut data[..len], ranks, ids.iter().map(|id| f64::from_bits(*id)));
    for (cell, handle) in sense.fields.iter().zip(&sense.handles) {
        let feed = feeds.clone().find(|(field, _)| field == handle).map(|(_, feed)| feed);
        for (column, part) in cell.columns().zip(0..) {
            let out = &mut data[column as usize * len..][..len];
            match feed.map(|feed| (feed, feed.values)) {
                None => out.fill(cell.default[part]),
                Some((_, Column::Numbers(all))) => {
                    place(out, ranks, all.iter().map(|x| cell.clamp(*x)))
                }
                Some((_, Column::Bools(all))) => {
                    place(out, ranks, all.iter().map(|holds| truth(*holds)))
                }
                Some((feed, _)) => place(
                    out,
                    ranks,
                    (0..len)
                        .map(|item| cell.encode(feed.at(item)).map_or(0.0, |parts| parts[part])),
                ),
            }
        }
    }
}

#[inline(always)]
fn place(out: &mut [f64], ranks: Option<&[u32]>, values: impl Iterator<Item = f64>) {
    match ranks {
        None => out.iter_mut().zip(values).for_each(|(out, value)| *out = value),
        Some(ranks) => {
            ranks.iter().zip(values).for_each(|(rank, value)| out[*rank as usize] = value)
        }
    }
}

/// Works out each id's place in rising order. Gives an id that is there twice, if any.
fn rank(ids: &[u64], ranks: &mut Vec<u32>) -> Option<u64> {
    ranks.resize(ids.len(), 0);
    if ids.len() <= 64 && count_below(ids, ranks) {
        return None;
    }
    // The second half is room to sort in.
    ranks.extend(0..ids.len() as u32);
    let (places, order) = ranks.split_at_mut(ids.len());
    order.sort_unstable_by_key(|item| ids[*item as usize]);
    (0..).zip(&*order).for_each(|(place, item)| places[*item as usize] = place);
    let twice = order
        .windows(2)
        .find(|pair| ids[pair[0] as usize] == ids[pair[1] as usize])
        .map(|pair| ids[pair[0] as usize]);
    ranks.truncate(ids.len());
    twice
}

/// For a short list, comparing all pairs beats sorting, since it has no branch to mispredict. Says
/// whether the ids all differ.
#[multiversion(targets("x86_64+avx2"))]
fn count_below(ids: &[u64], ranks: &mut [u32]) -> bool {
    let ((eights, rest), mut total) = (ids.as_chunks::<8>(), 0);
    let (ranks_of_eights, ranks_of_rest) = ranks.as_chunks_mut::<8>();
    for (own, ranks) in eights.iter().zip(ranks_of_eights) {
        let mut below = [0u64; 8];
        for id in ids {
            // Makes the compiler vectorise across the eight, and not along this short loop.
            std::hint::black_box(());
            below.iter_mut().zip(own).for_each(|(below, own)| *below += u64::from(id < own));
        }
        *ranks = below.map(|below| below as u32);
        total += below.iter().sum::<u64>() as usize;
    }
    for (own, rank) in rest.iter().zip(ranks_of_rest) {
        *rank = ids.iter().filter(|id| *id < own).count() as u32;
        total += *rank as usize;
    }
    total == ids.len() * (ids.len() - 1) / 2
}
