//! A crowd split into parts, for the game's own job system.

use super::World;
use super::bulk::Table;
use super::context::{BadAgents, CallContext, Scratch};
use super::names::Names;
use super::roster::Slot;
use super::values::{Reader, USUAL_AMOUNT};
use crate::agent::Ending;
use crate::decision::{Decision, Decisions};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::eval::{Scene, Shared};
use crate::handle::{Agent, Entry, Event, Field, Sense, Ticket, Var};
use crate::named::Values;
use crate::page::{Page, Rows};
use crate::program::Compiled;
use crate::ties::Ties;
use crate::value::{Column, Value};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// Some of a world's agents, for one job to take through a frame. Its calls are the world's, and
/// give the same bits.
///
/// A part owes its agents the step that the world was split with. It takes it at
/// [`Part::advance`], or else before it decides or when it is dropped.
pub struct Part<'a> {
    program: &'a Compiled,
    names: &'a Names,
    dormant: &'a Values,
    slots: &'a [Slot],
    /// Each page, under its plan's index and its number there, in that order.
    pages: Vec<Numbered<'a>>,
    scratch: &'a mut Scratch,
    /// The step still owed, and the shared state before it.
    owed: Option<(u64, Shared)>,
    shared: &'a Shared,
    /// Where its messages, and the claims if it has them, go when it is dropped.
    home: Option<Arc<Mutex<&'a mut Ties>>>,
}

type Numbered<'a> = ((usize, usize), &'a mut Page);

impl World {
    /// Advances the world by `seconds`, leaving the agents' share of the step to at most `parts`
    /// parts of about equal size, which can be sent to other threads.
    ///
    /// The messages that wait are delivered here, before any part begins. Agents whose archetypes use
    /// claims all go to the first part, since they must decide in order.
    pub fn split(&mut self, parts: usize, seconds: f64) -> Result<Vec<Part<'_>>> {
        if parts == 0 {
            fail!(ErrorKind::BadValue, "a world can't be split into 0 parts");
        }
        let ticks = self.step_for_all(seconds)?;
        if !self.scratch.machine.ties.mail.is_empty() {
            self.advance(0.0)?;
        }
        self.tend_events();
        let before = self.shared.clone();
        self.shared.dial.turn(ticks, self.program.0.vocabulary.day);
        self.shared.version += 1;

        let count = self.roster.pages().count();
        let parts = parts.min(count).max(1);
        if self.spares.len() < parts {
            self.spares.resize_with(parts, Scratch::default);
        }
        let (is_logged, only) = (self.scratch.events.is_some(), self.scratch.only.clone());
        let wants_claims = self.scratch.wants_claims;
        self.unlogged_split = is_logged.then_some(seconds);

        let program = &*self.program.0;
        let pages = self.roster.sections.iter_mut().enumerate().flat_map(|(section, pages)| {
            pages.iter_mut().enumerate().map(move |(number, page)| ((section, number), page))
        });
        let uses_claims = |page: &Numbered<'_>| program.plans[page.1.plan_index].uses_claims;
        let mut pages: Vec<Numbered<'_>> = pages.collect();
        pages.sort_unstable_by_key(|page| std::cmp::Reverse((!uses_claims(page), page.0)));
        let claiming = pages.iter().filter(|page| uses_claims(page)).count();
        let ties = &mut self.scratch.machine.ties;
        self.spares[0].machine.ties.claims = ties.claims.take();
        self.spares.iter_mut().for_each(|spare| spare.machine.ties.mail.branch_from(&ties.mail));
        let home =
            (program.uses_claims || program.sends_messages).then(|| Arc::new(Mutex::new(ties)));
        let split = self.spares.iter_mut().take(parts).enumerate().map(|(part, scratch)| {
            scratch.events = is_logged.then(Vec::new);
            scratch.only.clone_from(&only);
            scratch.wants_claims = wants_claims;
            let share = (pages.len() / (parts - part)).max(if part == 0 { claiming } else { 0 });
            let mut own = pages.split_off(pages.len() - share);
            own.sort_unstable_by_key(|page| page.0);
            let (owed, shared) = (Some((ticks, before.clone())), &self.shared);
            Part {
                program: &self.program.0,
                names: &self.names,
                dormant: &self.dormant,
                slots: &self.roster.slots,
                pages: own,
                scratch,
                owed,
                shared,
                home: home.clone(),
            }
        });
        Ok(split.collect())
    }

    /// Splits the world over rayon's threads, runs `frame` on each part, and gives their results.
    #[cfg(feature = "rayon")]
    pub fn par_frame<T: Send>(
        &mut self,
        seconds: f64,
        frame: impl Fn(&mut Part<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        use rayon::iter::{IntoParallelIterator, ParallelIterator};
        let parts = self.split(rayon::current_num_threads(), seconds)?;
        parts.into_par_iter().map(|mut part| frame(&mut part)).collect()
    }
}

impl Part<'_> {
    /// The agents of this part.
    pub fn agents(&self) -> impl Iterator<Item = Agent> + use<> {
        let agents: Vec<Agent> =
            self.pages.iter().flat_map(|(_, page)| &page.agents).copied().collect();
        agents.into_iter()
    }

    /// See [`World::set`].
    pub fn set(&mut self, agent: Agent, var: Var, value: impl Into<Value>) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.set(page, row, var, value.into())
    }

    /// See [`World::set_column`]. Every part takes the whole column, and reads its own agents' values.
    pub fn set_column(&mut self, var: Var, values: Column<'_>) -> Result<()> {
        self.set_columns(&[(var, values)])
    }

    /// See [`World::set_columns`].
    pub fn set_columns(&mut self, columns: &[(Var, Column<'_>)]) -> Result<()> {
        self.set_table(Table::Columns(columns), BadAgents::refuse()).map(drop)
    }

    /// See [`World::set_columns_or_skip`].
    pub fn set_columns_or_skip(
        &mut self,
        columns: &[(Var, Column<'_>)],
    ) -> Result<Vec<(Agent, Error)>> {
        self.set_table(Table::Columns(columns), BadAgents::skip())
    }

    /// See [`World::set_rows`]. Every part takes all the rows, and reads its own agents'.
    pub fn set_rows(&mut self, vars: &[Var], rows: &[f64]) -> Result<()> {
        self.set_table(Table::Rows(vars, rows), BadAgents::refuse()).map(drop)
    }

    /// See [`World::set_rows_or_skip`].
    pub fn set_rows_or_skip(&mut self, vars: &[Var], rows: &[f64]) -> Result<Vec<(Agent, Error)>> {
        self.set_table(Table::Rows(vars, rows), BadAgents::skip())
    }

    /// See [`World::set_row`].
    pub fn set_row(&mut self, agent: Agent, vars: &[Var], row: &[f64]) -> Result<()> {
        let (mut context, page, at) = self.open(agent)?;
        context.set_row(page, at, vars, row)
    }

    /// See [`World::get`].
    pub fn get(&self, agent: Agent, var: Var) -> Result<Value> {
        let (reader, scene) = self.read(agent)?;
        reader.get(&scene, var)
    }

    /// See [`World::level`].
    pub fn level(&self, agent: Agent, tank: Var, item: u64) -> Result<f64> {
        let (reader, scene) = self.read(agent)?;
        reader.level(&scene, tank, item)
    }

    /// See [`World::set_level`].
    pub fn set_level(&mut self, agent: Agent, tank: Var, item: u64, level: f64) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.set_level(page, row, tank, item, level)
    }

    /// See [`World::see`].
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

    /// See [`World::see_columns`].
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

    /// See [`World::see_all`]. Every part takes all the spans, and reads its own agents'.
    pub fn see_all(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<()> {
        self.see_crowd(sense, spans, ids, columns, BadAgents::refuse()).map(drop)
    }

    /// See [`World::see_all_or_skip`].
    pub fn see_all_or_skip(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
    ) -> Result<Vec<(Agent, Error)>> {
        self.see_crowd(sense, spans, ids, columns, BadAgents::skip())
    }

    /// See [`World::emit`].
    pub fn emit(&mut self, agent: Agent, event: Event) -> Result<()> {
        self.emit_amount(agent, event, USUAL_AMOUNT)
    }

    /// See [`World::emit_amount`].
    pub fn emit_amount(&mut self, agent: Agent, event: Event, amount: f64) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.emit(page, row, event, amount, None)
    }

    /// See [`World::emit_by`].
    pub fn emit_by(&mut self, agent: Agent, event: Event, amount: f64, source: u64) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.emit(page, row, event, amount, Some(source))
    }

    /// See [`World::finish`].
    pub fn finish(&mut self, agent: Agent, ticket: Ticket) -> Result<bool> {
        let (mut context, page, row) = self.open(agent)?;
        Ok(context.end_ticket(page, row, ticket, Ending::Finished))
    }

    /// See [`World::fail`].
    pub fn fail(&mut self, agent: Agent, ticket: Ticket) -> Result<bool> {
        let (mut context, page, row) = self.open(agent)?;
        Ok(context.end_ticket(page, row, ticket, Ending::Failed))
    }

    /// See [`World::finish_in`].
    pub fn finish_in(&mut self, agent: Agent, entry: Entry) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.end(page, row, entry, Ending::Finished)
    }

    /// See [`World::fail_in`].
    pub fn fail_in(&mut self, agent: Agent, entry: Entry) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.end(page, row, entry, Ending::Failed)
    }

    /// Takes the step that this part owes, if it still does.
    pub fn advance(&mut self) {
        let Some((ticks, before)) = self.owed.take() else { return };
        for (_, page) in &mut self.pages {
            crate::agent::advance(
                &self.program.plans[page.plan_index],
                &before,
                page,
                &mut self.scratch.machine,
                ticks,
            );
        }
        self.scratch.logged_before_step = self.scratch.events.as_ref().map_or(0, Vec::len);
    }

    /// See [`World::decide`].
    pub fn decide(&mut self, agent: Agent) -> Result<Decision> {
        self.decide_in(agent, Entry::DEFAULT)
    }

    /// See [`World::decide_in`].
    pub fn decide_in(&mut self, agent: Agent, entry: Entry) -> Result<Decision> {
        self.advance();
        let (mut context, page, row) = self.open(agent)?;
        context.decide(page, row, entry)
    }

    /// See [`World::decide_all`]. The world keeps the decisions' memory for the next split.
    pub fn decide_all(&mut self, entry: Entry) -> Result<&Decisions> {
        self.decide_crowd(&[], |page| Rows::first(page.len()), entry)
    }

    /// See [`World::decide_some`]. Every part takes the whole list, and passes over the agents that
    /// aren't its own.
    pub fn decide_some(&mut self, agents: &[Agent], entry: Entry) -> Result<&Decisions> {
        self.decide_crowd(agents, Page::take_wanted, entry)
    }
}

impl<'a> Part<'a> {
    fn shared(&self) -> &Shared {
        self.owed.as_ref().map_or(self.shared, |(_, before)| before)
    }

    fn read(&self, agent: Agent) -> Result<(Reader<'_>, Scene<'_>)> {
        let (page, row) = self.find(agent).ok_or_else(|| elsewhere(agent))?;
        let Part { program, names, dormant, .. } = *self;
        let (page, shared, ties) =
            (&*self.pages[page].1, self.shared(), &self.scratch.machine.ties);
        let scene = Scene { plan: &program.plans[page.plan_index], shared, page, row };
        Ok((Reader { program, names, shared, dormant, ties }, scene))
    }

    fn context(&mut self) -> (CallContext<'_>, &mut [Numbered<'a>]) {
        let Part { program, names, pages, scratch, owed, shared, .. } = self;
        let shared = owed.as_ref().map_or(*shared, |(_, before)| before);
        (CallContext { program, shared, names, scratch }, pages)
    }

    /// Which of the part's pages the agent is on, and its row.
    fn find(&self, agent: Agent) -> Option<(usize, usize)> {
        let slot = self.slots.get(agent.index())?;
        let (number, row) = slot.page_and_row();
        let key = (slot.section as usize, number);
        let page = self.pages.binary_search_by_key(&key, |page| page.0).ok()?;
        (self.pages[page].1.agents.get(row) == Some(&agent)).then_some((page, row))
    }

    fn open(&mut self, agent: Agent) -> Result<(CallContext<'_>, &mut Page, usize)> {
        let (page, row) = self.find(agent).ok_or_else(|| elsewhere(agent))?;
        let (context, pages) = self.context();
        Ok((context, pages[page].1, row))
    }

    fn set_table(&mut self, table: Table<'_>, mut bad: BadAgents) -> Result<Vec<(Agent, Error)>> {
        let (mut context, pages) = self.context();
        context.check_table(table, pages.iter().map(|(_, page)| &**page), &mut bad)?;
        context.write_table(table, pages.iter_mut().map(|(_, page)| &mut **page), bad)
    }

    fn see_crowd(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        columns: &[(Field, Column<'_>)],
        mut bad: BadAgents,
    ) -> Result<Vec<(Agent, Error)>> {
        let (mut context, pages) = self.context();
        let own = pages.iter().map(|(_, page)| &**page);
        let input = context.check_all(own, sense, spans, ids, columns, &mut bad)?;
        Ok(context.write_all(pages.iter_mut().map(|(_, page)| &mut **page), &input, spans, bad))
    }

    fn decide_crowd(
        &mut self,
        marked: &[Agent],
        wanted: impl Fn(&mut Page) -> Rows,
        entry: Entry,
    ) -> Result<&Decisions> {
        self.advance();
        let mut out = std::mem::take(&mut self.scratch.decisions);
        let begun = self.context().0.begin_crowd(entry, &mut out);
        if begun.is_ok() {
            for agent in marked {
                if let Some((page, row)) = self.find(*agent) {
                    self.pages[page].1.wanted.insert(row);
                }
            }
            let (mut context, pages) = self.context();
            context.decide_pages(
                pages.iter_mut().map(|(_, page)| &mut **page),
                wanted,
                entry,
                &mut out,
            );
        }
        self.scratch.decisions = out;
        begun.map(|()| &self.scratch.decisions)
    }
}

#[cold]
fn elsewhere(agent: Agent) -> Error {
    Error::new(ErrorKind::StaleAgent, format!("agent {} isn't in this part", agent.key.0))
}

impl Drop for Part<'_> {
    fn drop(&mut self) {
        self.advance();
        let (Some(home), own) = (&self.home, &mut self.scratch.machine.ties) else { return };
        let mut home = home.lock().unwrap_or_else(PoisonError::into_inner);
        own.mail.iter().for_each(|(_, message)| _ = home.mail.send(message));
        own.mail.clear();
        home.claims = own.claims.take().or(home.claims.take());
    }
}

impl std::fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Part").field("agents", &self.agents().count()).finish_non_exhaustive()
    }
}
