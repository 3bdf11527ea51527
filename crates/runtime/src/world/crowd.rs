//! Deciding for a crowd, or for some of it.

use super::World;
use super::claims::Home;
use super::context::{CallContext, Scratch};
use super::events::WorldEvent;
use crate::decide::{self, Gathering, Job};
use crate::decision::Decisions;
use crate::error::Result;
use crate::handle::{Agent, Entry, Kind};
use crate::page::{LANES, Page, Rows};
use crate::plan::BatchPlan;

/// With fewer of a page's rows wanted than this, they are decided along with other pages'.
const SPARSE: usize = LANES * 3 / 8;

/// The plan whose members' shapes were last added to the decisions, and where they begin.
pub type Shapes = Option<(usize, u32)>;

impl World {
    /// Decides an entry for every agent that has it, exactly as they would decide one by one, by
    /// rising key. `out` is cleared first.
    pub fn decide_all(&mut self, entry: Entry, out: &mut Decisions) -> Result<()> {
        let (mut context, roster) = self.context();
        context.begin_crowd(entry, out)?;
        context.decide_pages(roster.pages_mut(), |page| Rows::first(page.len()), entry, out);
        Ok(())
    }

    /// [`World::decide_all`] for just these agents, such as those near the player. Their order
    /// doesn't matter, one that is named twice decides once, and a stale one is listed in
    /// [`Decisions::errors`].
    pub fn decide_some(
        &mut self,
        agents: &[Agent],
        entry: Entry,
        out: &mut Decisions,
    ) -> Result<()> {
        let (mut context, roster) = self.context();
        context.begin_crowd(entry, out)?;
        for agent in agents {
            match roster.find_mut(*agent) {
                Ok((page, row)) => page.wanted.insert(row),
                Err(error) => out.push_error(*agent, error),
            }
        }
        context.decide_pages(roster.pages_mut(), Page::take_wanted, entry, out);
        Ok(())
    }
}

impl<'a> CallContext<'a> {
    pub fn begin_crowd(&self, entry: Entry, out: &mut Decisions) -> Result<()> {
        if entry != Entry::DEFAULT && !self.names.knows(entry) {
            return Err(self.names.unknown(Kind::Entry, entry));
        }
        out.clear();
        Ok(())
    }

    pub fn decide_pages<'p>(
        &mut self,
        pages: impl Iterator<Item = &'p mut Page>,
        wanted: impl Fn(&mut Page) -> Rows,
        entry: Entry,
        out: &mut Decisions,
    ) {
        let (mut gathering, mut shapes) = (Gathering::default(), None);
        let mut claiming = smallvec::SmallVec::<[Home<'p>; 128]>::new();
        for page in pages {
            let (plan, rows) = (self.plan(page), wanted(page));
            let Some(index) = plan.entry(entry) else {
                self.decide_dormant_rows(page, rows, entry, out);
                continue;
            };
            if plan.uses_claims {
                claiming.push(Home::new(page, rows));
                continue;
            }
            let is_whole = rows.count() == page.len();
            // A cast may have thousands of archetypes with one agent each, whose batches needn't be planned.
            let is_crowd = page.len() >= decide::FEWEST;
            match is_crowd.then(|| plan.batch(index, &self.program.vocabulary)).flatten() {
                Some(_) if rows.is_empty() => {}
                Some(_) if !is_whole && rows.count() < SPARSE => {
                    // A retry or an unreported ticket stays on its agent's own page.
                    let (retrying, unreported) =
                        page.pending(rows, &mut self.scratch.machine.spare_extras);
                    let alone = retrying | unreported;
                    alone.iter().for_each(|row| self.decide_into(page, row, index, out));
                    if !gathering.has_room_for(page, rows - alone) {
                        self.decide_gathered(&mut gathering, entry, &mut shapes, out);
                    }
                    gathering.push(page, rows - alone);
                }
                Some(batch) if rows.count() >= decide::FEWEST => {
                    self.decide_page(page, rows, batch, &mut shapes, out)
                }
                _ => rows.iter().for_each(|row| self.decide_into(page, row, index, out)),
            }
        }
        self.decide_gathered(&mut gathering, entry, &mut shapes, out);
        if !claiming.is_empty() {
            self.decide_in_order(&mut claiming, entry, &mut shapes, out);
        }
        out.finish();
        if let Some(events) = &mut self.scratch.events {
            let decided = |decision| WorldEvent::Decided { entry, decision, proposal: None };
            let first = events.len();
            match &self.scratch.only {
                Some(only) => events
                    .extend(only.iter().flat_map(|it| out.get(*it)).map(|it| decided(it.into()))),
                None => events.extend(out.iter().map(|decision| decided(decision.into()))),
            }
            if !claiming.is_empty() {
                events[first..].sort_by_key(WorldEvent::agent);
            }
        }
    }

    fn decide_page(
        &mut self,
        page: &mut Page,
        mut rows: Rows,
        batch: &BatchPlan,
        shapes: &mut Shapes,
        out: &mut Decisions,
    ) {
        for row in self.run_batch(page, rows, batch, shapes, out).iter() {
            out.push_page(page, rows & Rows::first(row), batch.entry, &self.scratch.batch.results);
            self.decide_into(page, row, batch.index, out);
            rows -= Rows::first(row + 1);
        }
        out.push_page(page, rows, batch.entry, &self.scratch.batch.results);
    }

    fn decide_gathered(
        &mut self,
        gathering: &mut Gathering<'_>,
        entry: Entry,
        shapes: &mut Shapes,
        out: &mut Decisions,
    ) {
        let Some(plan) = gathering.homes.first().map(|(page, _)| self.plan(page)) else { return };
        let Some(batch) =
            plan.entry(entry).and_then(|index| plan.batch(index, &self.program.vocabulary))
        else {
            return;
        };
        let all = Rows::first(gathering.len());
        let mut left = all;
        if gathering.len() >= decide::FEWEST {
            let mut spare = self.scratch.gathered.take();
            let page = gathering.gather(&mut spare, &plan.layout, &batch.footprint);
            left = self.run_batch(page, all, batch, shapes, out);
            out.push_page(page, all - left, batch.entry, &self.scratch.batch.results);
            gathering.scatter(page, &batch.footprint);
            self.scratch.gathered = spare;
        }
        for (page, rows) in &mut gathering.homes {
            if left.is_empty() {
                break;
            }
            for (_, row) in rows.iter().enumerate().filter(|(lane, _)| left.contains(*lane)) {
                self.decide_into(page, row, batch.index, out);
            }
            left = left.starting_at(rows.count());
        }
        gathering.clear();
    }

    /// Gives the rows that are left to be decided alone.
    fn run_batch(
        &mut self,
        page: &mut Page,
        rows: Rows,
        batch: &BatchPlan,
        shapes: &mut Shapes,
        out: &mut Decisions,
    ) -> Rows {
        let (plan, vocabulary, shared) = (self.plan(page), &self.program.vocabulary, self.shared);
        let shapes = shapes_of(page, batch, shapes, out);
        let Scratch { machine, batch: scratch, .. } = &mut *self.scratch;
        Job { plan, batch, vocabulary, shared, machine, scratch, shapes }.run(page, rows, out)
    }

    pub fn decide_into(&mut self, page: &mut Page, row: usize, index: usize, out: &mut Decisions) {
        let agent = page.agents[row];
        match self.decide_row(page, row, index) {
            Ok(committed) => {
                let outcome = &self.scratch.outcome;
                out.push(agent, &outcome.steps, outcome.score, &committed)
            }
            Err(error) => out.push_error(agent, error),
        }
    }
}

/// Where the batch's shapes begin among the decisions'.
pub fn shapes_of(page: &Page, batch: &BatchPlan, shapes: &mut Shapes, out: &mut Decisions) -> u32 {
    shapes.take_if(|(plan_index, _)| *plan_index != page.plan_index);
    shapes.get_or_insert_with(|| (page.plan_index, out.push_shapes(&batch.shapes))).1
}
