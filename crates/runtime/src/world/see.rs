//! Replacing a sense's items.

use super::World;
use super::context::CallContext;
use super::sense_input::{Feeds, SenseInput};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Field, Sense};
use crate::page::Page;
use crate::value::{Column, Value};
use std::ops::Range;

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
        let (mut context, page, row) = self.open(agent)?;
        context.see_rows(page, row, sense, fields, items)
    }

    /// The same as [`World::see`], by columns, which is faster. Each column has a value for each id.
    pub fn see_columns(
        &mut self,
        agent: Agent,
        sense: Sense,
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.see_columns(page, row, sense, ids, columns)
    }

    /// [`World::see_columns`] for every agent at once, which is fastest. `spans` says, at each
    /// [`Agent::index`], which of the ids and values are that agent's items. Spans may overlap.
    pub fn see_all(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<()> {
        let (mut context, roster) = self.context();
        let input = context.check_all(roster.pages(), sense, spans, ids, columns)?;
        context.write_all(roster.pages_mut(), &input, spans);
        Ok(())
    }
}

impl<'a> CallContext<'a> {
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
        self.see(page, row, sense, ids, self.feeds(ids, columns)?)
    }

    /// Leaves the ranks of all the agents' items in the scratch.
    pub fn check_all<'p, 'f>(
        &mut self,
        pages: impl Iterator<Item = &'p Page>,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &'f [u64],
        columns: &'f [(Field, Column<'f>)],
    ) -> Result<SenseInput<'a, 'f>> {
        let input = self.sense_input(sense, ids, self.feeds(ids, columns)?)?;
        self.scratch.ranks.clear();
        for agent in pages.flat_map(|page| &page.agents) {
            let (index, key) = (agent.index(), agent.key.0);
            let Some(span) = spans.get(index) else {
                fail!(
                    ErrorKind::BadValue,
                    "{} spans are too few: agent {key} has the index {index}",
                    spans.len()
                );
            };
            if ids.get(span.clone()).is_none() {
                fail!(
                    ErrorKind::BadValue,
                    "the span {span:?} of agent {key} isn't within the {} ids",
                    ids.len()
                );
            }
            self.check_items(&input, span.clone()).map_err(|error| {
                Error::new(error.kind(), format!("{error}, for agent {key} at index {index}"))
            })?;
        }
        Ok(input)
    }

    pub fn write_all<'p>(
        &mut self,
        pages: impl Iterator<Item = &'p mut Page>,
        input: &SenseInput<'_, '_>,
        spans: &[Range<usize>],
    ) {
        let mut ranked = 0;
        for page in pages {
            for row in 0..page.len() {
                let span = &spans[page.agents[row].index()];
                self.write_items(page, row, input, span.clone(), ranked);
                ranked += span.len();
            }
        }
    }

    #[inline]
    fn feeds<'f>(&self, ids: &[u64], columns: &'f [(Field, Column<'f>)]) -> Result<Feeds<'f>> {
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
        Ok(Feeds::Columns(columns))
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
        let seen = self.see(page, row, sense, &ids, Feeds::Rows(fields, &values));
        self.scratch.ids = ids;
        self.scratch.values = values;
        seen
    }

    #[inline]
    fn see<'f>(
        &mut self,
        page: &mut Page,
        row: usize,
        sense: Sense,
        ids: &'f [u64],
        feeds: Feeds<'f>,
    ) -> Result<()> {
        let input = self.sense_input(sense, ids, feeds)?;
        self.scratch.ranks.clear();
        self.check_items(&input, 0..ids.len())?;
        self.write_items(page, row, &input, 0..ids.len(), 0);
        Ok(())
    }
}
