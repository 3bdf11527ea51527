//! A proposal by name, so that a recording can commit it again.

use super::World;
use super::search::{Basis, Proposal};
use crate::agent::{Opening, Outcome, StageEnd};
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
    /// What it does to a job first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opening: Option<Opening>,
    /// A job's stage, and whether it resumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stage: Option<(u32, bool)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<(u64, bool)>,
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
        let at_limit =
            recorded.at_limit.then_some(Opening { end: Some(StageEnd::Limit), next: None });
        basis.opening = at_limit.or(recorded.opening).filter(|_| !basis.current.1.is_empty());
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
            claims: Vec::new(),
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
        let at_limit = basis.opening.is_some_and(|opening| opening.end == Some(StageEnd::Limit));
        Recorded {
            path: outcome
                .taken
                .path
                .iter()
                .map(|member| (plan.member(*member).name.to_string(), plan.is_fallback(*member)))
                .collect(),
            targets: outcome.taken.targets.to_vec(),
            score: outcome.score,
            steps: steps.collect(),
            remembers: remembers.collect(),
            broken_holds: outcome.broken_holds.to_vec(),
            at_limit,
            opening: basis.opening.filter(|_| !at_limit),
            stage: plan.job(&outcome.taken.path).map(|_| (outcome.stage, outcome.resumes)),
            arguments: outcome.arguments.to_vec(),
        }
    }

    fn outcome(&self, plan: &Plan, index: Option<usize>) -> Option<Outcome> {
        let (stage, resumes) = self.stage.unwrap_or_default();
        let arguments = self.arguments.as_slice().into();
        let mut outcome =
            Outcome { score: self.score, stage, resumes, arguments, ..Outcome::default() };
        outcome.taken.targets = self.targets.as_slice().into();
        let entry = index.map(|index| &plan.entries[index]);
        if !self.path.is_empty() {
            let route = self.path.iter().map(|(member, fallback)| (member.as_str(), *fallback));
            outcome.taken.path = plan.find_path(entry?.root, route)?;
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
        let path = &outcome.taken.path;
        let targets = path.last().map_or(0, |leaf| plan.senses(*leaf).count());
        let has_stage = plan.job(path).is_none_or(|(_, job)| (stage as usize) < job.stages.len());
        let has_room = index.is_some() || self.arguments.is_empty();
        (targets == self.targets.len() && self.score.is_finite() && has_stage && has_room)
            .then_some(outcome)
    }
}
