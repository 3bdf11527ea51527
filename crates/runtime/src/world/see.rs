//! Replacing a sense's items.

use super::World;
use super::context::{BadAgents, CallContext};
use super::sense_input::{Feeds, SenseInput};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Field, Sense};
use crate::page::{Page, Rows, order};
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
        self.see_crowd(sense, spans, ids, columns, BadAgents::refuse()).map(drop)
    }

    /// [`World::see_all`], except that an agent with a bad span or item doesn't stop the rest. It
    /// keeps the items that it had, and is listed with the cause. An unknown name, too few spans, or
    /// a column of the wrong length or type, still refuses the whole call.
    pub fn see_all_or_skip(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<Vec<(Agent, Error)>> {
        self.see_crowd(sense, spans, ids, columns, BadAgents::skip())
    }

    fn see_crowd(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
        mut bad: BadAgents,
    ) -> Result<Vec<(Agent, Error)>> {
        let (mut context, roster) = self.context();
        let input = context.check_all(roster.pages(), sense, spans, ids, columns, &mut bad)?;
        Ok(context.write_all(roster.pages_mut(), &input, spans, bad))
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
        self.scratch.senses.ids.clear();
        self.scratch.senses.values.clear();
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
            self.scratch.senses.ids.push(id);
            self.scratch.senses.values.extend_from_slice(item);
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

    /// Leaves in the scratch the order of the items of all the agents that aren't to be skipped.
    pub fn check_all<'p, 'f>(
        &mut self,
        pages: impl Iterator<Item = &'p Page>,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &'f [u64],
        columns: &'f [(Field, Column<'f>)],
        bad: &mut BadAgents,
    ) -> Result<SenseInput<'a, 'f>> {
        let input = self.sense_input(sense, ids, self.feeds(ids, columns)?)?;
        let is_sound = self.are_sound(&input, 0..ids.len());
        let mut first = 0;
        for page in pages {
            let order = &mut self.scratch.senses.order;
            let ordered = is_sound.then(|| order::of_page(&page.agents, spans, ids, order, first));
            if let Some(end) = ordered.flatten() {
                first = end;
                continue;
            }
            for agent in &page.agents {
                first += self.check_agent(*agent, &input, spans, first, bad)?;
            }
        }
        Ok(input)
    }

    pub fn write_all<'p>(
        &mut self,
        pages: impl Iterator<Item = &'p mut Page>,
        input: &SenseInput<'_, '_>,
        spans: &[Range<usize>],
        mut bad: BadAgents,
    ) -> Vec<(Agent, Error)> {
        let mut first = 0;
        for page in pages {
            let skipped = bad.rows_of(page);
            if skipped.is_empty()
                && let Some(count) = self.write_page_items(page, input, spans, first)
            {
                first += count;
                continue;
            }
            for row in (Rows::first(page.len()) - skipped).iter() {
                let span = &spans[page.agents[row].index()];
                self.write_items(page, row, input, span.clone(), first);
                first += span.len();
            }
        }
        bad.into_list()
    }

    /// Gives how many items it has put in order.
    fn check_agent(
        &mut self,
        agent: Agent,
        input: &SenseInput<'_, '_>,
        spans: &[Range<usize>],
        first: usize,
        bad: &mut BadAgents,
    ) -> Result<usize> {
        let (index, key) = (agent.index(), agent.key.0);
        let Some(span) = spans.get(index) else {
            let given = spans.len();
            fail!(
                ErrorKind::BadValue,
                "{given} spans are too few: agent {key} has the index {index}"
            );
        };
        if input.ids.get(span.clone()).is_none() {
            let given = input.ids.len();
            let message = format!("the span {span:?} of agent {key} isn't within the {given} ids");
            return bad
                .note_as_it_is(agent, Error::new(ErrorKind::BadValue, message), true)
                .map(|()| 0);
        }
        match self.check_items(input, span.clone(), first) {
            Ok(()) => Ok(span.len()),
            Err((error, is_its_own)) => bad.note(agent, error, is_its_own).map(|()| 0),
        }
    }

    /// Checks one agent's items, and leaves their order in the scratch from `first` on.
    #[inline]
    fn check_items(
        &mut self,
        input: &SenseInput<'_, '_>,
        span: Range<usize>,
        first: usize,
    ) -> std::result::Result<(), (Error, bool)> {
        if !self.are_sound(input, span.clone()) {
            self.check_values(input, span.clone())?;
        }
        match order::of_list(input.ids, span, &mut self.scratch.senses.order, first) {
            Some(id) => Err((self.repeated_id(input, id), true)),
            None => Ok(()),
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
        let (ids, values) = (
            std::mem::take(&mut self.scratch.senses.ids),
            std::mem::take(&mut self.scratch.senses.values),
        );
        let seen = self.see(page, row, sense, &ids, Feeds::Rows(fields, &values));
        self.scratch.senses.ids = ids;
        self.scratch.senses.values = values;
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
        self.check_items(&input, 0..ids.len(), 0).map_err(|(error, _)| error)?;
        self.write_items(page, row, &input, 0..ids.len(), 0);
        Ok(())
    }
}
