//! A proposal by name, so that a recording can commit it again.

use super::World;
use super::search::{Basis, Proposal};
use crate::agent::Outcome;
use crate::decision::Decision;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::{Action, Agent, Entry, Var};
use crate::named::Datum;
use crate::plan::{Own, Plan};
use crate::value::Value;
use serde::{Deserialize, Serialize};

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
