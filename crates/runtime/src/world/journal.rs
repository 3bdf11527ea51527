//! The calls that changed a world, for a recorder to write down.
//!
//! Bulk calls and crowd decisions appear as one call for each agent, which replays to the same bits.

#![allow(missing_docs)]

use super::World;
use super::search::{Basis, Proposal};
use crate::agent::Outcome;
use crate::decision::Decision;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::{Action, Agent, Entry, Event, Field, Key, Sense, Var};
use crate::plan::{Own, Plan};
use crate::program::Program;
use crate::stored::{Datum, Save};
use crate::value::Value;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Logged {
    Spawn(Key, String),
    Despawn(Key),
    /// Without a key, a world value.
    Set(Option<Key>, Var, Value),
    SetTime(f64),
    SetDay(f64),
    /// `values` has a row for each id.
    See {
        key: Key,
        sense: Sense,
        fields: Vec<Field>,
        ids: Vec<u64>,
        values: Vec<Value>,
    },
    Emit(Key, Event, f64),
    /// Without a key, the whole world.
    Advance(Option<Key>, f64),
    Decide(Entry, Decision),
    /// A proposal may come from an earlier state or from part of a search, so deciding again
    /// wouldn't give it back. [`World::recommit`] does.
    Commit(Entry, Recorded, Decision),
    End {
        key: Key,
        entry: Entry,
        failed: bool,
    },
    Reload(Program),
    Load(Save),
    LoadAgent(Save),
    WorkLimit(u64),
}

/// A proposal by name. This is part of the recording format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    /// Each member, and whether it was the fallback.
    path: Vec<(String, bool)>,
    targets: Vec<u64>,
    score: f64,
    steps: Vec<(String, Vec<Datum>)>,
    remembers: Vec<(String, Datum)>,
    broken_holds: Vec<u32>,
    at_limit: bool,
}

impl World {
    /// Begins an empty journal, which is kept until what this gives is dropped.
    #[doc(hidden)]
    #[must_use]
    pub fn open_journal(&mut self) -> Arc<()> {
        self.tend_journal();
        let reader = Arc::new(());
        (self.scratch.journal, self.journal_reader) = (Some(Vec::new()), Arc::downgrade(&reader));
        reader
    }

    /// The calls since this was last called, or `None` if no journal is kept. A clone keeps none.
    #[doc(hidden)]
    pub fn take_journal(&mut self) -> Option<Vec<Logged>> {
        self.tend_journal();
        self.scratch.journal.as_mut().map(std::mem::take)
    }

    /// The work limit, which a save doesn't hold.
    #[doc(hidden)]
    pub fn work_limit(&self) -> u64 {
        self.shared.work_limit
    }

    #[doc(hidden)]
    pub fn recommit(
        &mut self,
        agent: Agent,
        entry: Entry,
        recorded: &Recorded,
    ) -> Result<Decision> {
        let mut basis = self.basis(agent, entry)?;
        basis.is_at_limit = recorded.at_limit && basis.current.0 != 0;
        let outcome = recorded.outcome(self.scene(agent)?.plan, basis.index);
        let misfit = || {
            Error::new(
                ErrorKind::StaleProposal,
                "the program can't make the recorded choice".into(),
            )
        };
        self.commit(Proposal {
            basis,
            outcome: outcome.ok_or_else(misfit)?,
            faults: Default::default(),
        })
    }

    #[inline]
    pub(super) fn log(&mut self, call: impl FnOnce() -> Logged) {
        self.context().0.log(call);
    }

    /// Takes in the calls of the latest split's parts, and drops a journal that nobody will read.
    #[inline]
    pub(super) fn tend_journal(&mut self) {
        if let Some(seconds) = self.unlogged_split {
            self.gather_journals(seconds);
        }
        if self.scratch.journal.is_some() && self.journal_reader.strong_count() == 0 {
            self.scratch.journal = None;
        }
    }

    /// Parts are independent, so their calls replay as those before the step, it, and those after.
    #[cold]
    fn gather_journals(&mut self, seconds: f64) {
        self.unlogged_split = None;
        let Some(journal) = &mut self.scratch.journal else { return };
        let mut after = vec![Logged::Advance(None, seconds)];
        for spare in &mut self.spares {
            let mut calls = spare.journal.take().unwrap_or_default().into_iter();
            journal.extend(calls.by_ref().take(spare.logged_before_step));
            after.extend(calls);
        }
        journal.extend(after);
    }
}

impl Recorded {
    pub(super) fn of(world: &World, plan: &Plan, basis: &Basis, outcome: &Outcome) -> Recorded {
        let datum = |value: &Value| Datum::from_value(*value, |variant| world.name(variant).into());
        let steps = outcome
            .steps
            .iter()
            .map(|step| (world.name(step.action).into(), step.args.iter().map(datum).collect()));
        let remembers = outcome.remembers.iter().map(|(memory, parts)| {
            let cell = &plan.layout.memories[*memory];
            (cell.name.clone(), Datum::of(cell, *parts))
        });
        Recorded {
            path: outcome
                .path
                .iter()
                .map(|member| (plan.member(*member).name.to_string(), plan.is_fallback(*member)))
                .collect(),
            targets: outcome.targets.to_vec(),
            score: outcome.score,
            steps: steps.collect(),
            remembers: remembers.collect(),
            broken_holds: outcome.broken_holds.to_vec(),
            at_limit: basis.is_at_limit,
        }
    }

    fn outcome(&self, plan: &Plan, index: Option<usize>) -> Option<Outcome> {
        let mut outcome = Outcome {
            score: self.score,
            targets: self.targets.as_slice().into(),
            ..Outcome::default()
        };
        let entry = index.map(|index| &plan.entries[index]);
        if !self.path.is_empty() {
            let route = self.path.iter().map(|(member, fallback)| (member.as_str(), *fallback));
            outcome.path = plan.find_path(entry?.root, route)?;
        }
        for (action, args) in &self.steps {
            outcome.steps.push(Action::named(action), args.iter().map(Datum::value));
        }
        for (name, datum) in &self.remembers {
            let Own::Memory(memory) = *plan.own.get(&Var::named(name))? else { return None };
            outcome.remembers.push((memory, plan.layout.memories[memory].encode(datum.value())?));
        }
        let depth = entry.map_or(0, |entry| entry.layout.depth);
        outcome.broken_holds.extend(self.broken_holds.iter().copied().filter(|hold| *hold < depth));
        let targets = outcome.path.last().map_or(0, |leaf| plan.senses(*leaf).count());
        (targets == self.targets.len() && self.score.is_finite()).then_some(outcome)
    }
}
