//! A table of items that the game has given: checking some of them, and making them agents'.

use super::context::CallContext;
use super::events::WorldEvent;
use super::feed::{self, Feed, Picks};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Field, Kind, Sense};
use crate::layout::{Levels, SensePlan};
use crate::named::{Datum, StoredList};
use crate::page::{LANES, ListMut, Page, gather};
use crate::value::{Column, Value};
use std::ops::Range;

/// The fields that the game gives, each with its values.
#[derive(Clone, Copy)]
pub enum Feeds<'a> {
    Columns(&'a [(Field, Column<'a>)]),
    Rows(&'a [Field], &'a [Value]),
}

pub struct SenseInput<'p, 'f> {
    sense: Sense,
    pub ids: &'f [u64],
    feeds: Feeds<'f>,
    /// The sense's index and plan, unless an edit has removed it.
    live: Option<(usize, &'p SensePlan)>,
    has_dormant: bool,
}

/// Memory that seeing reuses.
#[derive(Default)]
pub struct SenseScratch {
    /// For each of the sense's fields, which feed has its values.
    sources: Vec<Option<usize>>,
    /// The checked items' positions among the game's, agent by agent and then by rising id.
    pub order: Vec<u32>,
    /// Where items that come as rows are put together.
    pub ids: Vec<u64>,
    pub values: Vec<Value>,
}

impl<'a> Feeds<'a> {
    #[inline(always)]
    fn at(self, offset: usize) -> (Field, Feed<'a>) {
        match self {
            Feeds::Columns(columns) => (columns[offset].0, Feed::of(columns[offset].1)),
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
        &mut self,
        sense: Sense,
        ids: &'f [u64],
        feeds: Feeds<'f>,
    ) -> Result<SenseInput<'a, 'f>> {
        let (vocabulary, names) = (&self.program.vocabulary, self.names);
        let live = vocabulary.sense_index.get(&sense).map(|at| (*at, &vocabulary.senses[*at]));
        if live.is_none() && !names.is_retired(sense) {
            return Err(names.unknown(Kind::Sense, sense));
        }
        if ids.len() > i32::MAX as usize {
            fail!(ErrorKind::BadValue, "{} items are too many for one call", ids.len());
        }
        let sources = &mut self.scratch.senses.sources;
        sources.clear();
        sources.resize(live.map_or(0, |live| live.1.fields.len()), None);
        let mut has_dormant = false;
        for (position, (field, _)) in feeds.iter().enumerate() {
            let is_repeated = match live.and_then(|(_, plan)| plan.positions.get(&field)) {
                Some(index) => sources[*index].replace(position).is_some(),
                None if names.is_retired(field) => {
                    has_dormant = true;
                    feeds.iter().take(position).any(|earlier| earlier.0 == field)
                }
                None => fail!(
                    ErrorKind::UnknownName,
                    "the sense `{}` has no field named `{}`",
                    names.name(sense),
                    names.name(field)
                ),
            };
            if is_repeated {
                fail!(ErrorKind::Duplicate, "the field `{}` is given twice", names.name(field));
            }
        }
        Ok(SenseInput { sense, ids, feeds, live, has_dormant })
    }

    /// Whether every value of these items is sure to be good.
    #[inline]
    pub fn are_sound(&self, input: &SenseInput<'_, '_>, items: Range<usize>) -> bool {
        let fields = input.live.iter().flat_map(|(_, plan)| &plan.fields);
        !input.has_dormant
            && fields.zip(&self.scratch.senses.sources).all(|(cell, source)| {
                source.is_none_or(|source| input.feeds.at(source).1.suits(cell, items.clone()))
            })
    }

    /// Gives the first bad value among the items, and whether its column at least has the right type.
    pub fn check_values(
        &self,
        input: &SenseInput<'_, '_>,
        items: Range<usize>,
    ) -> std::result::Result<(), (Error, bool)> {
        let names = self.names;
        for (field, feed) in input.feeds.iter() {
            let cell =
                input.live.and_then(|(_, plan)| Some(&plan.fields[*plan.positions.get(&field)?]));
            for item in items.clone() {
                let value = feed.at(item);
                let checked = match cell {
                    Some(cell) => {
                        cell.encode(value).map(drop).ok_or_else(|| names.misfit(cell, value))
                    }
                    None => names.check_loose(names.name(field), value),
                };
                if let Err(error) = checked {
                    let (id, sense) = (input.ids[item], names.name(input.sense));
                    let error =
                        Error::new(error.kind(), format!("{error}, in item {id} of `{sense}`"));
                    return Err((error, cell.is_none_or(|cell| feed.has_type_for(cell))));
                }
            }
        }
        Ok(())
    }

    #[cold]
    pub fn repeated_id(&self, input: &SenseInput<'_, '_>, id: u64) -> Error {
        let sense = self.names.name(input.sense);
        Error::new(ErrorKind::Duplicate, format!("`{sense}` has two items with the id {id}"))
    }

    /// The items have been checked, and their order lies in the scratch from `first` on.
    #[inline]
    pub fn write_items(
        &mut self,
        page: &mut Page,
        row: usize,
        input: &SenseInput<'_, '_>,
        span: Range<usize>,
        first: usize,
    ) {
        let live = input.live.filter(|_| !self.plan(page).frozen);
        if let Some((index, plan)) = live {
            let levels = self.plan(page).layout.lists.levels_of(index);
            levels
                .into_iter()
                .for_each(|it| page.lift_levels(it, Some(row), &mut self.scratch.machine.levels));
            let width = plan.width + levels.map_or(0, Levels::count);
            self.fill(page.sense_mut(index).replace(row, span.len(), width), plan, input, first);
            levels.into_iter().for_each(|levels| self.settle_levels(page, levels, row, 0));
        }
        if input.has_dormant || live.is_none() || page.extras(row).is_some() {
            self.see_dormant(page, row, input, live.map(|live| live.1), span.clone());
        }
        if self.is_logged(page.agents[row]) {
            self.log_items(page.agents[row], input, span);
        }
    }

    fn log_items(&mut self, agent: Agent, input: &SenseInput<'_, '_>, span: Range<usize>) {
        self.log(|| {
            let feeds = || input.feeds.iter();
            let values = span.clone().flat_map(|item| feeds().map(move |(_, feed)| feed.at(item)));
            WorldEvent::Saw {
                agent,
                sense: input.sense,
                fields: feeds().map(|(field, _)| field).collect(),
                values: values.collect(),
                ids: input.ids[span].to_vec(),
            }
        });
    }

    /// [`CallContext::write_items`] for a whole page, unless its agents need care one by one. Gives
    /// how many items it wrote.
    #[inline]
    pub fn write_page_items(
        &mut self,
        page: &mut Page,
        input: &SenseInput<'_, '_>,
        spans: &[Range<usize>],
        first: usize,
    ) -> Option<usize> {
        let is_plain = !input.has_dormant && !self.plan(page).frozen;
        let (index, plan) = input.live.filter(|_| is_plain)?;
        for row in page.rows_with(|extras| !extras.dormant.senses.is_empty()).iter() {
            self.see_dormant(page, row, input, Some(plan), 0..0);
        }
        let mut lens = [0; LANES];
        let lens = &mut lens[..page.len()];
        let len_of = |span: &Range<usize>| (span.end - span.start) as u32;
        if page.is_run {
            lens.iter_mut().zip(&spans[page.indexes()]).for_each(|(len, span)| *len = len_of(span));
        } else {
            gather(lens, &page.agents, |agent| len_of(&spans[agent.index()]));
        }
        let levels = self.plan(page).layout.lists.levels_of(index);
        levels
            .into_iter()
            .for_each(|it| page.lift_levels(it, None, &mut self.scratch.machine.levels));
        let room =
            page.sense_mut(index).replace_all(lens, plan.width + levels.map_or(0, Levels::count));
        let count = room.len();
        self.fill(room, plan, input, first);
        if let Some(levels) = levels {
            (0..page.len()).for_each(|row| self.settle_levels(page, levels, row, row));
        }
        for agent in self.logged_rows(page).iter().map(|row| page.agents[row]) {
            self.log_items(agent, input, spans[agent.index()].clone());
        }
        Some(count)
    }

    #[inline]
    fn settle_levels(&mut self, page: &mut Page, levels: &Levels, row: usize, lifted: usize) {
        if page.settle_levels(levels, row, lifted, &mut self.scratch.machine.levels) {
            self.actor(page, row).keep_all(levels);
        }
    }

    #[inline]
    fn fill(
        &self,
        mut room: ListMut<'_>,
        plan: &SensePlan,
        input: &SenseInput<'_, '_>,
        first: usize,
    ) {
        if room.len() == 0 {
            return;
        }
        let SenseScratch { sources, order, .. } = &self.scratch.senses;
        let order = &order[first..][..room.len()];
        gather(room.column(0), order, |item| f64::from_bits(input.ids[item as usize]));
        for (cell, source) in plan.fields.iter().zip(sources) {
            for (part, column) in cell.columns().enumerate() {
                match source {
                    Some(source) => feed::store(
                        room.column(column),
                        cell,
                        part,
                        &input.feeds.at(*source).1,
                        Picks::Each(order),
                    ),
                    None => room.fill(column, cell.default[part]),
                }
            }
        }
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
            .filter(|(field, _)| !live.is_some_and(|plan| plan.positions.contains_key(field)))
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
