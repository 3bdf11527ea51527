//! One candidate's numbers, and the first reason why it isn't available.

use super::build::Explainer;
use super::{CandidateExplanation, Contribution, StepExplanation, Verdict};
use crate::agent::Ids;
use crate::graph::Val;
use crate::handle::Variant;
use crate::ir;
use crate::layout;
use crate::plan::{Bundle, ClaimPlan, Condition, StepPlan};
use crate::{text, time};

impl<'a> Explainer<'a> {
    /// Its verdict is `Chosen` if nothing makes it unavailable; the caller ranks it.
    pub fn candidate(&mut self, member: u32, items: &[u32]) -> CandidateExplanation {
        let plan = self.selection.scene.plan;
        let mut candidate = self.unscored(member, self.label(member, items), Verdict::Chosen);
        if let Some(bundle) = plan.bundle(member) {
            let ids = self.ids(bundle, items);
            self.targets.extend(bundle.lists.iter().copied().zip(ids.iter().copied()));
            let bundle = self.compute(bundle, items);
            candidate.steps = bundle.steps.iter().map(|step| self.step(step, &ids)).collect();
            candidate.verdict = self.obstacle(bundle, &ids).unwrap_or(Verdict::Chosen);
        }
        if let (Some(child), Verdict::Chosen) = (plan.member(member).child, &candidate.verdict)
            && self.selection.selector.pick(child).is_none()
        {
            candidate.verdict =
                Verdict::ChoseNothing { group: plan.groups[child as usize].name.clone() };
        }
        candidate
    }

    pub fn label(&self, member: u32, items: &[u32]) -> String {
        let plan = self.selection.scene.plan;
        let Some(bundle) = plan.bundle(member) else { return plan.member(member).name.to_string() };
        let ids = self.ids(bundle, items);
        let steps = bundle.steps.iter().map(|step| {
            text::call(
                &step.name,
                step.targets.clone().map(|target| {
                    match plan.layout.lists.enum_of(bundle.lists[target]) {
                        Some(_) => self.variant(ids[target]),
                        None => ids[target].to_string(),
                    }
                }),
            )
        });
        steps.collect::<Vec<_>>().join(" then ")
    }

    pub fn unscored(&self, member: u32, label: String, verdict: Verdict) -> CandidateExplanation {
        let plan = self.selection.scene.plan;
        CandidateExplanation {
            member: plan.member(member).name.to_string(),
            label,
            location: self.program.ir.location(plan.member(member).place),
            fallback: plan.is_fallback(member),
            score: None,
            inertia: 0.0,
            rank: None,
            odds: None,
            verdict,
            steps: Vec::new(),
        }
    }

    pub fn ids(&self, bundle: &Bundle, items: &[u32]) -> Ids {
        (0..bundle.lists.len()).map(|target| self.selection.id(bundle, items, target)).collect()
    }

    fn variant(&self, id: u64) -> String {
        self.show(Variant(id).into(), text::brief)
    }

    pub fn written(&self, step: &StepPlan) -> &'a ir::Motive {
        &self.program.ir.archetypes[self.selection.scene.page.plan_index].motives
            [step.motive as usize]
    }

    fn value(&self, value: Val) -> f64 {
        let value = self.selection.machine.value(value);
        if value.is_nan() { f64::NAN } else { value }
    }

    fn step(&self, step: &StepPlan, ids: &[u64]) -> StepExplanation {
        let (motive, ir) = (self.written(step), &self.program.ir);
        let contributions = |values: &[Val], parts: &[ir::Part]| -> Vec<Contribution> {
            let pairs = values.iter().zip(parts);
            pairs
                .map(|(value, part)| Contribution {
                    label: part.label.clone(),
                    value: self.value(*value),
                    location: ir.location(part.value.1),
                })
                .collect()
        };
        let (location, [product, sum]) =
            (ir.location(motive.place), step.parts.map(|part| self.value(part)));
        let mut terms = contributions(&step.terms, &motive.terms);
        if terms.is_empty() {
            let has_tank =
                self.selection.scene.plan.layout.tanks.iter().any(|tank| tank.name == motive.name);
            let label = if has_tank { motive.name.clone() } else { "1".into() };
            terms.push(Contribution { label, value: sum, location: location.clone() });
        }
        StepExplanation {
            motive: motive.name.clone(),
            location,
            targets: ids[step.targets.clone()].to_vec(),
            factors: contributions(&step.factors, &motive.factors),
            terms,
            mean: motive.mean,
            product,
            sum,
            score: self.value(step.score),
        }
    }

    /// The first condition that the candidate fails.
    fn obstacle(&self, bundle: &Bundle, ids: &[u64]) -> Option<Verdict> {
        let mut conditions = bundle.conditions().into_iter();
        match conditions.find(|(step, condition)| self.fails(bundle, ids, step, *condition)) {
            Some((step, condition)) => self.failure(bundle, ids, step, condition),
            None => bundle.score.and_then(|(score, place)| self.fault(score, place)),
        }
    }

    pub fn fails(
        &self,
        bundle: &Bundle,
        ids: &[u64],
        step: &StepPlan,
        condition: Condition,
    ) -> bool {
        let scene = self.selection.scene;
        match condition {
            Condition::Cooldown(end) => scene.word(end) > scene.word(layout::CLOCK),
            Condition::Retry => scene.retry_left(bundle, |at| ids[at]).is_some(),
            Condition::Wait(wait) => {
                scene.wait_left(step, &step.waits[wait], |at| ids[at]).is_some()
            }
            Condition::Claim(claim) => self.value(step.claims[claim].passes) == 0.0,
            Condition::Stage(has_one) => self.value(has_one) == 0.0,
            Condition::Guard(guard) => self.value(step.guards[guard].0) == 0.0,
            Condition::Factor(factor, _) => {
                let value = self.value(step.factors[factor]);
                !(value.is_finite() && value > 0.0)
            }
            Condition::Score(_) => !self.value(step.score).is_finite(),
            Condition::Argument(part, _) => !self.value(part).is_finite(),
        }
    }

    /// The verdict for a condition that it fails.
    fn failure(
        &self,
        bundle: &Bundle,
        ids: &[u64],
        step: &StepPlan,
        condition: Condition,
    ) -> Option<Verdict> {
        let scene = self.selection.scene;
        match condition {
            Condition::Cooldown(end) => {
                let left = time::seconds(scene.word(end) - scene.word(layout::CLOCK));
                Some(Verdict::Cooldown { motive: step.name.to_string(), left })
            }
            Condition::Retry => Some(Verdict::Retry {
                left: time::seconds(scene.retry_left(bundle, |at| ids[at])?),
            }),
            Condition::Wait(wait) => {
                let left = time::seconds(scene.wait_left(step, &step.waits[wait], |at| ids[at])?);
                let motive = step.name.to_string();
                Some(if step.waits[wait].is_cooldown {
                    Verdict::Cooldown { motive, left }
                } else {
                    Verdict::Retry { left }
                })
            }
            Condition::Claim(claim) => {
                Some(self.claimed(&step.claims[claim], &ids[step.targets.clone()]))
            }
            Condition::Stage(_) => Some(Verdict::NoStage),
            Condition::Argument(_, place) if is_item(step, place) => {
                Some(Verdict::Nothing { location: self.program.ir.location(place) })
            }
            Condition::Guard(guard) => Some(self.failed_guard(step, guard)),
            Condition::Factor(factor, place) => {
                self.fault(step.factors[factor], place).or_else(|| {
                    Some(Verdict::Factor {
                        label: self.written(step).factors[factor].label.clone(),
                        value: self.value(step.factors[factor]),
                        location: self.program.ir.location(place),
                    })
                })
            }
            Condition::Score(place) => {
                let mut terms = step.terms.iter().zip(&self.written(step).terms);
                let term = terms.find_map(|(value, term)| self.fault(*value, term.value.1));
                term.or_else(|| self.fault(step.score, place))
            }
            Condition::Argument(part, place) => self.fault(part, place),
        }
    }

    fn claimed(&self, line: &ClaimPlan, ids: &[u64]) -> Verdict {
        let (claim, own) = (line.of(ids), self.selection.scene.key());
        let item = claim.sense.map(|it| {
            format!("{}({})", self.program.vocabulary.senses[it as usize].name, claim.id)
        });
        let variant = (claim.variant != 0).then(|| self.variant(claim.variant));
        let holders = self.selection.machine.ties.claims.iter().flat_map(|all| all.holders(claim));
        Verdict::Claimed {
            claim: Vec::from_iter(item.into_iter().chain(variant)).join(" as "),
            by: holders.filter(|key| **key != own).map(|key| key.0).collect(),
            limit: self.value(line.limit),
            location: self.program.ir.location(line.place),
        }
    }

    fn fault(&self, value: Val, place: ir::PlaceId) -> Option<Verdict> {
        let is_faulty = !self.value(value).is_finite();
        is_faulty.then(|| Verdict::Fault { location: self.program.ir.location(place) })
    }

    fn failed_guard(&self, step: &StepPlan, index: usize) -> Verdict {
        let guard = &self.written(step).guards[index];
        let shown = step.guards[index].1.iter().zip(&guard.shown);
        let values =
            shown.filter(|(_, (text, _))| *text != guard.text).map(|(typed, (text, _))| {
                let value =
                    self.program.vocabulary.decode(typed.ty, self.selection.machine.parts(typed));
                (text.clone(), self.show(value, text::brief))
            });
        Verdict::Guard {
            text: guard.text.clone(),
            values: values.collect(),
            location: self.program.ir.location(guard.value.1),
        }
    }
}

/// Whether the argument at this place is an item.
pub fn is_item(step: &StepPlan, place: ir::PlaceId) -> bool {
    let mut arguments = step.calls.iter().flat_map(|call| &call.arguments);
    arguments.any(|(typed, own)| *own == place && matches!(typed.ty, ir::Type::Item(_)))
}
