//! How far a wrong choice is from the expected one, read from its explanation.

use temperament_compiler::script::ExpectedStep;
use temperament_runtime::explanation::{CandidateExplanation, GroupExplanation, Verdict};
use temperament_runtime::ir::{self, Choice, Does, Ir};
use temperament_runtime::{Explanation, Program, Value};

use super::{condition, margins, proportion};
use crate::Moment;

/// For an obstacle that has no size.
const FAR: f64 = 1.0;
/// Seconds of waiting that count as half of that.
const LONG_WAIT: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub steps: &'a [ExpectedStep],
    /// Those of all the steps, in order.
    pub arguments: &'a [Value],
    pub is_negated: bool,
    /// In place of steps, a motive that should be current.
    pub motive: Option<&'a str>,
}

pub fn distance(program: &Program, moment: Moment<'_>, wanted: Wanted<'_>) -> f64 {
    let Some(explanation) = moment.explanation else { return FAR };
    let ir = program.ir();
    let archetype = body(ir, &explanation.archetype);
    let (Some(archetype), Some(entry)) = (archetype, explanation.groups.first()) else {
        return FAR;
    };
    let judge = Judge { ir, archetype, explanation, moment, wanted };
    match wanted.is_negated || wanted.steps.is_empty() && wanted.motive.is_none() {
        true => judge.to_lose(entry),
        false => judge.to_win(entry),
    }
}

/// The same for a condition that is just `doing(…)`, from the decision that would come next.
pub fn to_doing(program: &Program, moment: Moment<'_>, condition: &str) -> Option<f64> {
    let (ir, world) = (program.ir(), moment.world);
    let archetype = body(ir, world.archetype(moment.agent).ok()?)?;
    let node = archetype.lets.iter().find(|it| it.name == condition)?.value.0;
    let ir::Op::Doing(motive) = ir.nodes[node.0 as usize].0 else { return None };
    let motive = Some(archetype.motives[motive as usize].name.as_str());
    let wanted = Wanted { steps: &[], arguments: &[], is_negated: false, motive };
    let explanations = world
        .entries(moment.agent)
        .ok()?
        .into_iter()
        .flat_map(|it| world.explain(moment.agent, it));
    explanations
        .map(|it| distance(program, Moment { explanation: Some(&it), ..moment }, wanted))
        .reduce(f64::min)
}

fn body<'a>(ir: &'a Ir, name: &str) -> Option<&'a ir::Archetype> {
    let heir =
        || ir.heirs.iter().find(|it| it.name == name).map(|it| &ir.archetypes[it.body as usize]);
    ir.archetypes.iter().find(|it| it.name == name).or_else(heir)
}

struct Judge<'a> {
    ir: &'a Ir,
    archetype: &'a ir::Archetype,
    explanation: &'a Explanation,
    moment: Moment<'a>,
    wanted: Wanted<'a>,
}

impl Judge<'_> {
    /// Until a candidate that leads to the expected steps is chosen.
    fn to_win(&self, group: &GroupExplanation) -> f64 {
        let wanted = group.candidates.iter().filter_map(|candidate| {
            let below = match self.inner_group(&candidate.member) {
                _ if candidate.steps.iter().any(|it| self.wanted.motive == Some(&it.motive)) => 0.0,
                Some(inner) if self.group_leads_there(inner) => {
                    self.explained(inner).map_or(0.0, |inner| self.to_win(inner))
                }
                None if self.wanted.motive.is_none() && self.is_expected(candidate) => 0.0,
                Some(_) | None => return None,
            };
            Some(self.obstacle(group, candidate) + below)
        });
        wanted.reduce(f64::min).unwrap_or(FAR)
    }

    /// Until what is chosen no longer is.
    fn to_lose(&self, group: &GroupExplanation) -> f64 {
        let rivals = group.candidates.iter().filter(|it| it.verdict != Verdict::Chosen);
        let rivals = rivals.filter(|_| self.wanted.is_negated).map(|it| self.obstacle(group, it));
        rivals.fold(self.to_clear(group, |_| true), f64::min)
    }

    fn obstacle(&self, group: &GroupExplanation, candidate: &CandidateExplanation) -> f64 {
        let own = score(candidate);
        let winner = group.candidates.iter().find(|it| it.verdict == Verdict::Chosen);
        let rival = winner.filter(|it| group.rule == "best" && !it.fallback);
        let behind = rival.map_or(0.0, |it| proportion(score(it), own).max(0.0));
        let wait = |left: f64| left / (left + LONG_WAIT);
        match &candidate.verdict {
            Verdict::Chosen | Verdict::ChoseNothing { .. } => 0.0,
            Verdict::Guard { values, .. } => {
                let margin = values.iter().find(|(name, _)| name == margins::GUARD);
                margin.and_then(|(_, it)| it.parse().ok()).map_or(FAR, f64::abs) + behind
            }
            Verdict::Floor { floor } => proportion(*floor, own).max(behind),
            Verdict::Factor { value, .. } => FAR / 2.0 + proportion(0.0, *value) / 2.0,
            Verdict::Cooldown { left, .. } | Verdict::Retry { left } => wait(*left) + behind,
            Verdict::Held { left, .. } => left.map_or(FAR, wait) + behind,
            Verdict::Outscored { gap, .. } => {
                let ousted = winner.map_or(FAR, |it| self.to_rule_out(it));
                proportion(own + gap, own).min(ousted)
            }
            Verdict::Preceded { .. } => {
                let place = group.candidates.iter().position(|it| std::ptr::eq(it, candidate));
                self.to_clear(group, |index| Some(index) < place)
            }
            Verdict::NotNeeded => self.to_clear(group, |_| true),
            Verdict::Unlucky => FAR - candidate.odds.unwrap_or(0.0),
            _ => FAR,
        }
    }

    /// Until none of some candidates is available.
    fn to_clear(&self, group: &GroupExplanation, counts: impl Fn(usize) -> bool) -> f64 {
        let is_available = |it: &CandidateExplanation| {
            use Verdict::*;
            !it.fallback
                && matches!(it.verdict, Chosen | Outscored { .. } | Preceded { .. } | Unlucky)
        };
        let available =
            group.candidates.iter().enumerate().filter(|(at, it)| counts(*at) && is_available(it));
        let distances = available.map(|(_, it)| {
            let floor = self.value(&margins::floor_of(&group.name)).filter(|_| it.score.is_some());
            floor.map_or(FAR, |floor| proportion(score(it), floor)).min(self.to_rule_out(it))
        });
        distances.reduce(f64::max).unwrap_or(FAR)
    }

    /// Until a guard stops an available candidate, or its own group has nothing.
    fn to_rule_out(&self, candidate: &CandidateExplanation) -> f64 {
        let guards =
            candidate.steps.iter().filter_map(|it| self.value(&margins::of_motive(&it.motive)));
        let inner = self.inner_group(&candidate.member).and_then(|it| self.explained(it));
        let emptied = inner.filter(|it| !it.candidates.iter().any(|it| it.fallback));
        // The margin is read after the decision, whose reactions may have turned it.
        guards
            .filter(|it| *it >= 0.0)
            .chain(emptied.map(|it| self.to_clear(it, |_| true)))
            .fold(FAR, f64::min)
    }

    fn is_expected(&self, candidate: &CandidateExplanation) -> bool {
        let mut arguments = self.wanted.arguments.iter();
        candidate.steps.len() == self.wanted.steps.len()
            && candidate.steps.iter().zip(self.wanted.steps).all(|(step, wanted)| {
                let is_target = |argument: &Value| match argument {
                    Value::Item(id) => step.targets.is_empty() || step.targets.contains(id),
                    _ => true,
                };
                let count = wanted.arguments.as_ref().map_or(0, Vec::len);
                self.motive(&step.motive).is_some_and(|it| self.does(it, &wanted.action))
                    && arguments.by_ref().take(count).all(is_target)
            })
    }

    fn group_leads_there(&self, group: &ir::Group) -> bool {
        let action = self.wanted.steps.first().map(|it| &it.action);
        let mut pending = vec![group];
        let mut seen = std::collections::BTreeSet::new();
        while let Some(group) = pending.pop() {
            for member in group.members.iter().chain(&group.fallback) {
                let motive = match &member.0 {
                    Choice::Motive(motive) => &self.archetype.motives[*motive as usize],
                    Choice::Sequence(steps) => &self.archetype.motives[steps[0] as usize],
                    Choice::Group(inner) => {
                        pending.extend(
                            seen.insert(*inner).then(|| &self.archetype.groups[*inner as usize]),
                        );
                        continue;
                    }
                };
                match motive.does {
                    _ if self.wanted.motive == Some(&motive.name) => return true,
                    Does::Group(inner) if seen.insert(inner) => {
                        pending.push(&self.archetype.groups[inner as usize])
                    }
                    _ if action.is_some_and(|it| self.does(motive, it)) => return true,
                    _ => {}
                }
            }
        }
        false
    }

    fn does(&self, motive: &ir::Motive, action: &str) -> bool {
        let is_it = |index: u32| self.ir.actions[index as usize].name == action;
        match &motive.does {
            Does::Action(index, _) => is_it(*index),
            Does::Stages(stages) => stages.iter().any(|stage| is_it(stage.action)),
            Does::Group(_) => false,
        }
    }

    /// The group that a member is, or does.
    fn inner_group(&self, member: &str) -> Option<&ir::Group> {
        match self.motive(member).map(|it| &it.does) {
            Some(Does::Group(index)) => self.archetype.groups.get(*index as usize),
            Some(_) => None,
            None => self.archetype.groups.iter().find(|it| it.name == member),
        }
    }

    fn motive(&self, name: &str) -> Option<&ir::Motive> {
        self.archetype.motives.iter().find(|it| it.name == name)
    }

    fn explained(&self, group: &ir::Group) -> Option<&GroupExplanation> {
        self.explanation.groups.iter().find(|it| it.name == group.name)
    }

    fn value(&self, name: &str) -> Option<f64> {
        condition::read(name, self.moment)
    }
}

/// With inertia. An unavailable candidate has the score that it would have had.
fn score(candidate: &CandidateExplanation) -> f64 {
    candidate.steps.iter().map(|step| step.score).sum::<f64>() + candidate.inertia
}
