//! What a motive does besides scoring: its durations, its stages and its reactions.
//!
//! These are evaluated when a target may be out of sight, so they find their targets by id. The
//! machine is given the ids.

use super::{Builder, Effect, Formula, Reaction};
use crate::dice;
use crate::error::{Limit, Result, damaged, fail, pick};
use crate::graph::{Read, Scope};
use crate::ir::{self, Does, Placed, Table, Type};
use crate::layout::distinct;
use crate::limits::MAX_NESTING;
use std::sync::Arc;

#[derive(Debug)]
pub struct MotivePlan {
    pub name: String,
    /// A hold, with its duration if it has one.
    pub hold: Option<Option<Formula>>,
    pub limit: Option<Formula>,
    pub cooldown: Option<Formula>,
    pub retry: Option<Formula>,
    pub cooldown_each: Option<(Wait, Formula)>,
    pub retry_each: Option<(Wait, Formula)>,
    pub job: Option<JobPlan>,
    pub on_start: Vec<Reaction>,
    pub on_finish: Vec<Reaction>,
    pub on_fail: Vec<Reaction>,
    pub on_stop: Vec<Reaction>,
}

/// A cooldown or retry `for each` target. It lies among the agent's retries.
#[derive(Clone, Debug)]
pub struct Wait {
    pub name: Arc<str>,
    /// The hash of its name.
    pub key: u64,
    /// Among the motive's.
    pub target: usize,
    pub is_cooldown: bool,
}

#[derive(Debug)]
pub struct JobPlan {
    pub stages: Vec<StagePlan>,
    pub resume: Option<Formula>,
    /// A bit for each target that no stage reads.
    unread: u128,
}

#[derive(Debug)]
pub struct StagePlan {
    /// Its action's.
    pub name: String,
    pub when: Option<Formula>,
    pub until: Option<Formula>,
    pub lasts: Option<Formula>,
    pub timeout: Option<Formula>,
    pub effects: Vec<Effect>,
    pub always: bool,
    reads: u128,
}

/// How far a job has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The first stage that isn't done.
    pub next: u32,
    /// Before this stage, only those marked `always` are gone through.
    pub resumed: u32,
}

impl JobPlan {
    pub fn remaining(&self, progress: Progress) -> impl Iterator<Item = (u32, &StagePlan)> {
        let later = (0..).zip(&self.stages).skip(progress.next as usize);
        later.filter(move |(index, stage)| *index >= progress.resumed || stage.always)
    }

    /// A bit for each target that must be sensed.
    pub fn needs(&self, progress: Progress) -> u128 {
        self.remaining(progress).fold(self.unread, |all, (_, stage)| all | stage.reads)
    }

    /// A stage's action, and how many earlier stages have it. An edit leaves these alone.
    pub fn name_of(&self, stage: u32) -> (String, u32) {
        let name = &self.stages[stage as usize].name;
        let earlier = self.stages[..stage as usize].iter().filter(|own| own.name == *name);
        (name.clone(), earlier.count() as u32)
    }

    pub fn named(&self, (name, rank): &(String, u32)) -> Option<u32> {
        let mut alike = (0..).zip(&self.stages).filter(|(_, stage)| stage.name == *name);
        alike.nth(*rank as usize).map(|(index, _)| index)
    }
}

impl MotivePlan {
    pub fn waits(&self) -> impl Iterator<Item = &Wait> {
        self.cooldown_each.iter().chain(&self.retry_each).map(|(wait, _)| wait)
    }
}

impl Builder<'_> {
    pub(super) fn motives(&mut self) -> Result<Table<MotivePlan>> {
        let ir::Archetype { motives, groups, entries, reactions, .. } = self.archetype;
        let has_base = self.base.is_some();
        let names = (motives.own_or_all(has_base).map(|motive| &motive.name))
            .chain(groups.own_or_all(has_base).map(|group| &group.name));
        let inherited =
            names.clone().filter(|name| self.base.is_some_and(|it| it.gives(name, self.archetype)));
        distinct("motive or group", inherited.chain(names))?;
        let mut listings = vec![0; motives.len()];
        for ir::Member(choice, _) in
            groups.iter().flat_map(|own| own.members.iter().chain(&own.fallback))
        {
            choice.motives().iter().for_each(|motive| listings[*motive as usize] += entries.len());
        }
        for (index, motive) in (0..).zip(motives) {
            // A motive that can be on two paths cools down only once it has left both.
            if listings[index as usize] > 1 && motive.cooldown.is_some() {
                self.layout()?.track(index);
            }
        }
        let shared = self.base.map(|base| &base.plan.motives);
        let mut plan = |motive: &ir::Motive| self.motive(motive).map_err(|it| it.at(motive.place));
        let mut plans = motives.map_onto(shared, |_, motive| plan(motive))?;
        // A motive's plan has the reactions to it.
        for index in reactions.own_rows().filter_map(|reaction| reaction.trigger.motive()) {
            if plans.origin(index as usize).is_some() {
                plans.set(index as usize, plan(&motives[index as usize])?);
            }
        }
        Ok(plans)
    }

    fn motive(&mut self, motive: &ir::Motive) -> Result<MotivePlan> {
        // No `..`, so that a new setting doesn't build until it has a place in the plan.
        let ir::Motive {
            name,
            hold,
            limit,
            cooldown,
            retry,
            cooldown_each,
            retry_each,
            resume,
            does,
            targets,
            // These go into its bundle.
            place: _,
            guards: _,
            factors: _,
            terms: _,
            mean: _,
            assumes: _,
            remembers: _,
            claims: _,
            // These go into the tanks' step.
            flows: _,
        } = motive;
        if targets.len() > MAX_NESTING {
            fail!(
                Limit::Nesting,
                "one candidate passes the nesting limit of {MAX_NESTING} `for` variables"
            );
        }
        let job = match does {
            Does::Stages(stages) => Some(self.job(motive, stages)?),
            _ if resume.is_some() => damaged!("`{name}` resumes, but has no stages"),
            _ => None,
        };
        let hold =
            hold.map(|ir::Hold { duration, until: _ }| self.by_id(motive, duration, Type::Number));
        Ok(MotivePlan {
            name: name.clone(),
            hold: hold.transpose()?,
            limit: self.by_id(motive, *limit, Type::Number)?,
            cooldown: self.by_id(motive, *cooldown, Type::Number)?,
            retry: self.by_id(motive, *retry, Type::Number)?,
            cooldown_each: self.wait(motive, *cooldown_each, true)?,
            retry_each: self.wait(motive, *retry_each, false)?,
            job,
            on_start: Vec::new(),
            on_finish: Vec::new(),
            on_fail: Vec::new(),
            on_stop: Vec::new(),
        })
    }

    fn job(&mut self, motive: &ir::Motive, stages: &[ir::Stage]) -> Result<JobPlan> {
        if !(1..=MAX_NESTING).contains(&stages.len()) {
            fail!(Limit::Nesting, "a job has from 1 to {MAX_NESTING} stages");
        }
        let plans = stages.iter().map(|stage| {
            let ir::Stage {
                action,
                when,
                until,
                lasts,
                timeout,
                effects,
                always,
                // These go into the bundle, and the tanks' step.
                place: _,
                arguments: _,
                claims: _,
                flows: _,
            } = stage;
            let mut scope = self.given(motive, effects.iter().flat_map(ir::Effect::expressions))?;
            Ok(StagePlan {
                name: pick(&self.ir.actions, *action, "action")?.name.clone(),
                when: self.by_id(motive, *when, Type::Bool)?,
                until: self.by_id(motive, *until, Type::Bool)?,
                lasts: self.by_id(motive, *lasts, Type::Number)?,
                timeout: self.by_id(motive, *timeout, Type::Number)?,
                effects: self.effects(effects, &mut scope)?,
                always: *always,
                reads: self.reads.of_stage(stage),
            })
        });
        let stages = plans.collect::<Result<Vec<_>>>()?;
        Ok(JobPlan {
            unread: !stages.iter().fold(0, |all, stage| all | stage.reads),
            resume: self.by_id(motive, motive.resume, Type::Number)?,
            stages,
        })
    }

    fn wait(
        &mut self,
        motive: &ir::Motive,
        each: Option<(u32, Placed)>,
        is_cooldown: bool,
    ) -> Result<Option<(Wait, Formula)>> {
        let Some((target, duration)) = each else { return Ok(None) };
        pick(&motive.targets, target, "variable")?;
        let name = format!("{}#{}", motive.name, if is_cooldown { "cooldown" } else { "retry" });
        let wait = Wait {
            key: dice::hash(&name),
            name: name.into(),
            target: target as usize,
            is_cooldown,
        };
        Ok(self.by_id(motive, Some(duration), Type::Number)?.map(|duration| (wait, duration)))
    }

    fn by_id(
        &mut self,
        motive: &ir::Motive,
        placed: Option<Placed>,
        ty: Type,
    ) -> Result<Option<Formula>> {
        let Some(placed) = placed else { return Ok(None) };
        let mut scope = self.given(motive, [placed])?;
        self.formula(placed, ty, &mut scope).map(Some)
    }

    /// A scope with those of the motive's targets that the expressions use.
    pub(super) fn given(
        &mut self,
        motive: &ir::Motive,
        expressions: impl IntoIterator<Item = Placed>,
    ) -> Result<Scope> {
        let mut scope = Scope::default();
        if motive.targets.is_empty() {
            return Ok(scope);
        }
        let used =
            expressions.into_iter().fold(0, |all, placed| all | self.reads.of(placed.0).used);
        for (index, target) in (0..).zip(&motive.targets).filter(|own| used >> own.0 & 1 == 1) {
            let (list, id) =
                (self.layout()?.lists.of(target), self.graph().read(Read::Given(index)));
            scope.bind(index, self.inliner.target(list, id)?);
        }
        Ok(scope)
    }
}
