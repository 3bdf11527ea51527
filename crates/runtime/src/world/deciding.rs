//! Deciding for one agent, and ending choices.

use super::World;
use super::context::{CallContext, Scratch};
use super::events::WorldEvent;
use crate::agent::{Actor, Ending};
use crate::decide::Selection;
use crate::decision::{Committed, Decision, Decisions, Steps};
use crate::error::{ErrorKind, Result, fail};
use crate::eval::Scene;
use crate::handle::{Agent, Entry, Kind, Ticket};
use crate::named::NamedState;
use crate::page::{Page, Rows};

impl World {
    /// Decides the agent's default entry.
    #[inline]
    pub fn decide(&mut self, agent: Agent) -> Result<Decision> {
        self.decide_in(agent, Entry::DEFAULT)
    }

    /// Decides one of the agent's entries: [`World::evaluate`] and [`World::commit`] in one.
    pub fn decide_in(&mut self, agent: Agent, entry: Entry) -> Result<Decision> {
        let (mut context, page, row) = self.open(agent)?;
        context.decide(page, row, entry)
    }

    /// The agent's entries, in the order of their declaration.
    pub fn entries(&self, agent: Agent) -> Result<Vec<Entry>> {
        Ok(self.scene(agent)?.plan.entries.iter().map(|entry| entry.handle).collect())
    }

    /// Reports that a choice, or a job's stage, has been carried out. A stale ticket is ignored, and
    /// gives `false`.
    pub fn finish(&mut self, agent: Agent, ticket: Ticket) -> Result<bool> {
        let (mut context, page, row) = self.open(agent)?;
        Ok(context.end_ticket(page, row, ticket, Ending::Finished))
    }

    /// Reports that a choice couldn't be carried out, which puts its candidate into retry. A stale
    /// ticket is ignored, and gives `false`.
    pub fn fail(&mut self, agent: Agent, ticket: Ticket) -> Result<bool> {
        let (mut context, page, row) = self.open(agent)?;
        Ok(context.end_ticket(page, row, ticket, Ending::Failed))
    }

    /// Finishes whatever an entry has chosen. With no current choice, it only throws the dice.
    pub fn finish_in(&mut self, agent: Agent, entry: Entry) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.end(page, row, entry, Ending::Finished)
    }

    /// Fails whatever an entry has chosen. With no current choice, it only throws the dice.
    pub fn fail_in(&mut self, agent: Agent, entry: Entry) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.end(page, row, entry, Ending::Failed)
    }
}

impl CallContext<'_> {
    #[inline]
    pub fn decide(&mut self, page: &mut Page, row: usize, entry: Entry) -> Result<Decision> {
        // A decision is large, so the usual path builds it right where the caller wants it.
        if !self.is_logged(page.agents[row]) {
            return self.decide_unlogged(page, row, entry);
        }
        self.log_claims(page, row);
        self.decide_unlogged(page, row, entry).inspect(|decision| {
            self.log(|| WorldEvent::Decided { entry, decision: decision.clone(), proposal: None })
        })
    }

    #[inline]
    fn decide_unlogged(&mut self, page: &mut Page, row: usize, entry: Entry) -> Result<Decision> {
        let agent = page.agents[row];
        let Some(index) = self.plan(page).entry(entry) else {
            self.names.check_dormant_entry(
                &Scene { plan: self.plan(page), shared: self.shared, page, row },
                entry,
            )?;
            return Ok(Decision {
                agent,
                steps: Steps::default(),
                score: 0.0,
                committed: self.decide_dormant(page, row, entry),
            });
        };
        let committed = self.decide_row(page, row, index)?;
        let outcome = &self.scratch.outcome;
        Ok(Decision { agent, steps: outcome.steps.clone(), score: outcome.score, committed })
    }

    pub fn end_ticket(
        &mut self,
        page: &mut Page,
        row: usize,
        ticket: Ticket,
        ending: Ending,
    ) -> bool {
        let live = self
            .plan(page)
            .entries
            .iter()
            .find(|entry| ticket.0 != 0 && page.word(entry.layout.ticket, row) == ticket.0);
        let dormant = || {
            let mut entries = page.extras(row)?.dormant.entries.iter();
            let found = entries.find(|(_, entry)| {
                entry.choice.as_ref().is_some_and(|choice| choice.ticket == ticket && ticket.0 != 0)
            });
            found.map(|(name, _)| Entry::named(name))
        };
        let entry = live.map(|entry| entry.handle).or_else(dormant);
        entry.is_some_and(|entry| self.end(page, row, entry, ending).is_ok())
    }

    pub fn end(&mut self, page: &mut Page, row: usize, entry: Entry, ending: Ending) -> Result<()> {
        let (plan, vocabulary) = (self.plan(page), &self.program.vocabulary);
        if let Some(index) = plan.entry(entry) {
            self.actor(page, row).end(vocabulary, index, ending);
            self.note_claims(page, row);
        } else {
            self.names
                .check_dormant_entry(&Scene { plan, shared: self.shared, page, row }, entry)?;
            if let Some((name, state)) = dormant_entry(page, row, entry)
                && let Some(stored) = state.entries.get_mut(&name)
            {
                stored.choice = None;
                stored.throws = stored.throws.wrapping_add(1);
            }
        }
        self.log(|| WorldEvent::Ended {
            agent: page.agents[row],
            entry,
            failed: ending == Ending::Failed,
        });
        Ok(())
    }

    /// Leaves the steps and score in the scratch's outcome.
    #[inline]
    pub fn decide_row(&mut self, page: &mut Page, row: usize, index: usize) -> Result<Committed> {
        let (plan, shared, vocabulary) = (self.plan(page), self.shared, &self.program.vocabulary);
        let Scratch { machine, selector, outcome, row_copy, .. } = &mut *self.scratch;
        let (mut expired, mut mail) = (None, None);
        if let Some(mut opening) = (Actor { plan, shared, page, row, machine }).due(index) {
            page.copy_out(row, &plan.layout, row_copy);
            mail = Some(machine.ties.mail.mark());
            expired = Actor { plan, shared, page, row, machine }.open(
                vocabulary,
                index,
                &mut opening,
                false,
            );
        }
        let mut selection =
            Selection { scene: Scene { plan, shared, page, row }, machine, selector };
        if let Err(error) = selection.evaluate(vocabulary, index, outcome) {
            // A refused decision changes nothing, so the choice hasn't ended after all.
            if let Some(mark) = mail {
                page.copy_back(row, &plan.layout, row_copy);
                machine.ties.mail.unsend(mark);
            }
            return Err(error.located(&self.program.ir));
        }
        machine.work = 0;
        let mut committed =
            Actor { plan, shared, page, row, machine }.commit(vocabulary, index, outcome);
        expired.into_iter().for_each(|ticket| committed.ended.push(ticket));
        self.note_claims(page, row);
        Ok(committed)
    }

    /// An agent whose entry or archetype is gone chooses nothing.
    pub fn decide_dormant(&mut self, page: &mut Page, row: usize, entry: Entry) -> Committed {
        let mut committed = Committed::default();
        self.actor(page, row).settle_pending(None, &mut committed);
        if let Some((name, state)) = dormant_entry(page, row, entry)
            && let Some(stored) = state.entries.get_mut(&name)
        {
            committed.changed = stored.choice.is_some();
            committed
                .ended
                .extend(stored.choice.take().map(|choice| choice.ticket).filter(|it| it.0 != 0));
            stored.targets.clear();
        }
        committed
    }

    /// Of agents that lack the entry, only those that had it have anything to report.
    pub fn decide_dormant_rows(
        &mut self,
        page: &mut Page,
        rows: Rows,
        entry: Entry,
        out: &mut Decisions,
    ) {
        for row in (rows & page.rows_with(|_| true)).iter() {
            let is_asked = |name: &String| entry == Entry::DEFAULT || Entry::named(name) == entry;
            let has_news = page
                .extras(row)
                .is_some_and(|extras| extras.ended.iter().any(|(name, _)| is_asked(name)));
            if has_news || (self.plan(page).frozen && dormant_entry(page, row, entry).is_some()) {
                let committed = self.decide_dormant(page, row, entry);
                out.push(page.agents[row], &Steps::default(), 0.0, &committed);
            }
        }
    }
}

impl super::Names {
    /// Refuses an entry that the agent lacks, unless an edit took it away.
    pub fn check_dormant_entry(&self, scene: &Scene<'_>, entry: Entry) -> Result<()> {
        let archetype = scene.archetype();
        match entry {
            Entry::DEFAULT if scene.plan.frozen || self.has_retired(Kind::Entry) => Ok(()),
            Entry::DEFAULT => fail!(
                ErrorKind::UnknownName,
                "`{archetype}` has no entry to decide; write `decide` before one of its groups"
            ),
            _ if !self.knows(entry) => Err(self.unknown(Kind::Entry, entry)),
            _ if scene.plan.frozen || self.is_retired(entry) => Ok(()),
            _ => fail!(
                ErrorKind::UnknownName,
                "`{archetype}` has no entry named `{}`",
                self.name(entry)
            ),
        }
    }
}

fn dormant_entry(page: &mut Page, row: usize, entry: Entry) -> Option<(String, &mut NamedState)> {
    let extras = page.existing_extras(row)?;
    let name = match entry {
        Entry::DEFAULT => extras.frozen.as_ref()?.default_entry.as_ref(),
        _ => extras.dormant.entries.keys().find(|name| Entry::named(name) == entry),
    };
    Some((name?.clone(), &mut extras.dormant))
}
