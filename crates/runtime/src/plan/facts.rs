//! What a batch must know of each member: what keeps it current, and what taking or leaving it does.

use super::{Bundle, Call, Formula, MotivePlan, Plan, StepPlan};
use crate::graph::Graph;
use crate::tape::Routine;
use crate::time::{self, NEVER};

#[derive(Debug, Default)]
pub struct MemberFacts {
    /// The batch's number for the group below it.
    pub child: Option<usize>,
    /// The first of the entry's members that is the same motive or sequence.
    pub first_alike: u32,
    /// The same, among its own group's.
    pub first_in_group: u32,
    pub first_shape: u32,
    /// Its first target's list.
    pub sense: Option<usize>,
    /// If it has a hold: gives whether `until` is true, and then the arguments that must be finite.
    pub hold_check: Option<Routine>,
    /// The same for each stage, if it is a job.
    pub stage_checks: Vec<Routine>,
    /// The word that says when its note lapses.
    pub note: Option<u32>,
    pub has_limit: bool,
    pub has_varying_arguments: bool,
    /// Whether choosing it takes running its bundle's outcome.
    pub has_outcome: bool,
    /// `None` if an agent whose choice changes to or from it is decided alone.
    pub transition: Option<Transition>,
}

/// What taking and leaving a member do, when that is the same for every agent. Times are ticks.
#[derive(Debug, Default)]
pub struct Transition {
    /// With the latest that it can end.
    pub hold: Option<(u64, u64)>,
    pub limit: Option<u64>,
    pub motives: Vec<MotiveTransition>,
}

#[derive(Debug)]
pub struct MotiveTransition {
    /// The column that counts the paths that it is on, if one does.
    pub paths: Option<u32>,
    /// Its column and length.
    pub cooldown: Option<(u32, u64)>,
}

/// `is_unique` says that the motive or sequence can stand in only one place on the entry's paths.
pub fn facts(plan: &Plan, member: u32, is_unique: bool) -> MemberFacts {
    let Some(bundle) = plan.bundle(member) else {
        return MemberFacts { transition: Some(Transition::default()), ..MemberFacts::default() };
    };
    // No `..`, here and below, so that a new setting doesn't build until the batch has dealt with it.
    let Bundle {
        steps,
        until,
        checks,
        motives,
        // An offer scores it from these.
        binders: _,
        lists: _,
        gates: _,
        score: _,
        child: _,
        // A job begins, and resumes, only alone.
        first_stage: _,
        by_id: _,
        // These only restate the steps.
        name: _,
        key: _,
        tests: _,
        outcomes: _,

        detail: _,
        scoring: _,
    } = bundle;
    let (mut has_varying_arguments, mut has_outcome) = (false, !checks.is_empty());
    let mut moves_alone = bundle.is_job();
    for step in steps {
        let StepPlan {
            calls,
            claims,
            remembers,
            // An offer looks these up among the retries.
            waits: _,
            // The bundle's gates and score are made of these.
            conditions: _,
            guards: _,
            factors: _,
            terms: _,
            each_term: _,
            term_places: _,
            place: _,
            parts: _,
            score: _,
            stage: _,
            targets: _,
            motive: _,
            name: _,
            key: _,
        } = step;
        let mut parts = calls.iter().flat_map(|call| &call.arguments).flat_map(|it| &it.0.parts);
        has_varying_arguments |= parts.any(|part| plan.graph.as_constant(*part).is_none());
        has_outcome |= has_varying_arguments || !remembers.is_empty();
        moves_alone |=
            !claims.is_empty() || calls.iter().any(|call| call.recalled().next().is_some());
    }
    let check = |until, calls: &[Call]| {
        Routine::new(
            [until].into_iter().chain(calls.iter().flat_map(|it| &it.checks).map(|it| it.0)),
        )
    };
    let (motive, calls) = (plan.motive(member), &steps[0].calls[..]);
    let (stages, action) = if bundle.is_job() { (calls, &[][..]) } else { (&[][..], calls) };
    let until = until.as_ref().map_or(Graph::ZERO, |until| until.value.parts[0]);
    MemberFacts {
        sense: plan.senses(member).next(),
        hold_check: motive.filter(|motive| motive.hold.is_some()).map(|_| check(until, action)),
        stage_checks: stages.chunks(1).map(|stage| check(stage[0].until, stage)).collect(),
        note: plan.layout.notes[motives[0] as usize].map(|note| note.end),
        has_limit: motive.is_some_and(|motive| motive.limit.is_some()),
        has_varying_arguments,
        has_outcome,
        transition: transition(plan, member, bundle).filter(|own| {
            !moves_alone && (is_unique || (own.hold.is_none() && own.limit.is_none()))
        }),
        ..MemberFacts::default()
    }
}

fn transition(plan: &Plan, member: u32, bundle: &Bundle) -> Option<Transition> {
    let ticks = |length: &Formula| plan.graph.as_constant(length.value.parts[0]).map(time::ticks);
    let mut transition = Transition::default();
    for index in bundle.motives.iter().map(|motive| *motive as usize) {
        let MotivePlan {
            hold,
            limit,
            cooldown,
            cooldown_each,
            on_start,
            on_stop,
            // These apply when a choice or stage is ended, which is never done in a batch.
            retry: _,
            retry_each: _,
            job: _,
            on_finish: _,
            on_fail: _,
            name: _,
        } = &plan.motives[index];
        if !(on_start.is_empty() && on_stop.is_empty() && cooldown_each.is_none()) {
            return None;
        }
        // A sequence has neither hold nor limit.
        if plan.motive(member).is_some() {
            transition.hold = match hold {
                Some(Some(length)) => Some((ticks(length)?, NEVER - 1)),
                Some(None) => Some((NEVER, NEVER)),
                None => None,
            };
            transition.limit = match limit {
                Some(length) => Some(ticks(length)?),
                None => None,
            };
        }
        let cooldown = match plan.layout.cooldowns[index].zip(cooldown.as_ref()) {
            Some((column, length)) => Some((column, ticks(length)?)),
            None => None,
        };
        transition.motives.push(MotiveTransition { paths: plan.layout.tracked[index], cooldown });
    }
    Some(transition)
}
