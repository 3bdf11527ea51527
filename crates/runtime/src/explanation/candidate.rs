//! One candidate's numbers, and the first reason why it isn't available.

use super::build::Explainer;
use super::{CandidateExplanation, Contribution, StepExplanation, Verdict};
use crate::graph::Val;
use crate::ir;
use crate::layout;
use crate::plan::{Bundle, Condition, StepPlan};
use crate::{text, time};

impl<'a> Explainer<'a> {
    /// Its verdict is `Chosen` if nothing makes it unavailable; the caller ranks it.
    pub fn candidate(&mut self, member: u32, items: &[u32]) -> CandidateExplanation {
        let plan = self.selection.scene.plan;
        let mut candidate = self.unscored(member, self.label(member, items), Verdict::Chosen);
        if let Some(bundle) = plan.bundle(member) {
            self.compute(bundle, items);
            candidate.steps =
                bundle.steps.iter().map(|step| self.step(bundle, step, items)).collect();
            candidate.verdict = self.obstacle(bundle, items).unwrap_or(Verdict::Chosen);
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
        let steps = bundle.steps.iter().map(|step| {
            text::call(&step.name, self.ids(bundle, step, items).map(|id| id.to_string()))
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

    fn ids(&self, bundle: &Bundle, step: &StepPlan, items: &[u32]) -> impl Iterator<Item = u64> {
        step.targets
            .clone()
            .map(|target| self.selection.scene.list(bundle.binders[target]).id(items[target]))
    }

    pub fn written(&self, step: &StepPlan) -> &'a ir::Motive {
        &self.program.ir.archetypes[self.selection.scene.page.plan_index].motives
            [step.motive as usize]
    }

    fn value(&self, value: Val) -> f64 {
        let value = self.selection.machine.value(value);
        if value.is_nan() { f64::NAN } else { value }
    }

    fn step(&self, bundle: &Bundle, step: &StepPlan, items: &[u32]) -> StepExplanation {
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
            targets: self.ids(bundle, step, items).collect(),
            factors: contributions(&step.factors, &motive.factors),
            terms,
            mean: motive.mean,
            product,
            sum,
            score: self.value(step.score),
        }
    }

    /// The first condition that the candidate fails.
    fn obstacle(&self, bundle: &Bundle, items: &[u32]) -> Option<Verdict> {
        let mut conditions = bundle.conditions().into_iter();
        match conditions.find(|(step, condition)| self.fails(bundle, items, step, *condition)) {
            Some((step, condition)) => self.failure(bundle, items, step, condition),
            None => bundle.score.and_then(|(score, place)| self.fault(score, place)),
        }
    }

    pub fn fails(
        &self,
        bundle: &Bundle,
        items: &[u32],
        step: &StepPlan,
        condition: Condition,
    ) -> bool {
        let scene = self.selection.scene;
        match condition {
            Condition::Cooldown(end) => scene.word(end) > scene.word(layout::CLOCK),
            Condition::Retry => scene.retry_left(bundle, items).is_some(),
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
        items: &[u32],
        step: &StepPlan,
        condition: Condition,
    ) -> Option<Verdict> {
        let scene = self.selection.scene;
        match condition {
            Condition::Cooldown(end) => {
                let left = time::seconds(scene.word(end) - scene.word(layout::CLOCK));
                Some(Verdict::Cooldown { motive: step.name.to_string(), left })
            }
            Condition::Retry => {
                Some(Verdict::Retry { left: time::seconds(scene.retry_left(bundle, items)?) })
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
