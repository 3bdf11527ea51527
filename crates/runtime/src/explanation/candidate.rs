//! One candidate's numbers, and the first reason why it isn't available.

use super::build::Explainer;
use super::{CandidateExplanation, Contribution, StepExplanation, Verdict};
use crate::decide::Items;
use crate::graph::Val;
use crate::ir::{self, Type};
use crate::plan::{Bundle, StepPlan, layout};
use crate::{text, time};

/// How many of a member's candidates are looked through for unavailable ones.
const SAMPLED: usize = 64;

impl<'a> Explainer<'a> {
    /// Its verdict is `Chosen` if nothing makes it unavailable; the caller ranks it.
    pub fn candidate(&mut self, member: u32, items: &[u32]) -> CandidateExplanation {
        let (scene, plan) = (self.selection.scene, self.selection.scene.plan);
        let mut candidate = self.unscored(member, self.label(member, items), Verdict::Chosen);
        if let Some(bundle) = plan.bundle(member) {
            self.selection.machine.work = 0;
            self.selection.bind(bundle, items);
            self.selection.machine.compute(&bundle.detail, &scene);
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

    /// The first few of a member's candidates that aren't available.
    pub fn unavailable(
        &mut self,
        member: u32,
        count: usize,
        is_listed: impl Fn(&[u32]) -> bool,
    ) -> Vec<CandidateExplanation> {
        let scene = self.selection.scene;
        let senses: Vec<usize> = scene.plan.senses(member).collect();
        let sizes: Vec<usize> =
            senses.iter().map(|sense| scene.page.list(*sense, scene.row).len()).collect();
        if let Some(empty) = sizes.iter().position(|size| *size == 0) {
            let sense = self.program.vocabulary.senses[senses[empty]].name.clone();
            return vec![self.unscored(
                member,
                scene.plan.member(member).name.to_string(),
                Verdict::NoTargets { sense },
            )];
        }
        let all = sizes.iter().fold(1usize, |all, size| all.saturating_mul(*size));
        let combinations = (0..all.min(SAMPLED)).map(|mut number| {
            let mut items = Items::from_elem(0, sizes.len());
            for (item, size) in items.iter_mut().zip(&sizes).rev() {
                (*item, number) = ((number % size) as u32, number / size);
            }
            items
        });
        let candidates = combinations
            .filter(|items| !is_listed(items))
            .take(count)
            .map(|items| self.candidate(member, &items));
        candidates.filter(|candidate| candidate.verdict != Verdict::Chosen).collect()
    }

    pub fn label(&self, member: u32, items: &[u32]) -> String {
        let plan = self.selection.scene.plan;
        let Some(bundle) = plan.bundle(member) else { return plan.member(member).name.to_string() };
        let steps = bundle.steps.iter().map(|step| {
            text::call(&step.name, self.ids(bundle, step, items).map(|id| id.to_string()))
        });
        steps.collect::<Vec<_>>().join(" then ")
    }

    fn unscored(&self, member: u32, label: String, verdict: Verdict) -> CandidateExplanation {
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

    fn written(&self, step: &StepPlan) -> &'a ir::Motive {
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

    /// In the order in which the language tries them.
    fn obstacle(&self, bundle: &Bundle, items: &[u32]) -> Option<Verdict> {
        let (scene, ir) = (self.selection.scene, &self.program.ir);
        let cooling = bundle.steps.iter().find_map(|step| {
            let end = scene.word(scene.plan.layout.cooldowns[step.motive as usize]?);
            let left = end.checked_sub(scene.word(layout::CLOCK)).filter(|left| *left > 0)?;
            Some(Verdict::Cooldown { motive: step.name.to_string(), left: time::seconds(left) })
        });
        let retrying = || {
            scene.retry_left(bundle, items).map(|left| Verdict::Retry { left: time::seconds(left) })
        };
        let overflow = || {
            let (_, place) = bundle.score.filter(|(score, _)| !self.value(*score).is_finite())?;
            Some(Verdict::Fault { location: ir.location(place) })
        };
        cooling
            .or_else(retrying)
            .or_else(|| bundle.steps.iter().find_map(|step| self.step_obstacle(step)))
            .or_else(overflow)
    }

    fn step_obstacle(&self, step: &StepPlan) -> Option<Verdict> {
        let (motive, ir, machine) =
            (self.written(step), &self.program.ir, &*self.selection.machine);
        if let Some(((_, shown), guard)) =
            step.guards.iter().zip(&motive.guards).find(|(guard, _)| self.value(guard.0) == 0.0)
        {
            let shown = shown.iter().zip(&guard.shown).filter(|(_, (text, _))| *text != guard.text);
            let values = shown.map(|(typed, (text, _))| {
                (
                    text.clone(),
                    self.show(
                        self.program.vocabulary.decode(typed.ty, machine.parts(typed)),
                        text::brief,
                    ),
                )
            });
            return Some(Verdict::Guard {
                text: guard.text.clone(),
                values: values.collect(),
                location: ir.location(guard.value.1),
            });
        }
        for (factor, part) in step.factors.iter().zip(&motive.factors) {
            let (value, location) = (self.value(*factor), ir.location(part.value.1));
            if !value.is_finite() {
                return Some(Verdict::Fault { location });
            } else if value <= 0.0 {
                return Some(Verdict::Factor { label: part.label.clone(), value, location });
            }
        }
        let arguments =
            step.arguments.iter().filter(|(typed, _)| !matches!(typed.ty, Type::Item(_)));
        let arguments =
            arguments.flat_map(|(typed, place)| typed.parts.iter().map(|part| (*part, *place)));
        let (_, place) = [(step.score, motive.place)]
            .into_iter()
            .chain(arguments)
            .find(|(value, _)| !self.value(*value).is_finite())?;
        Some(Verdict::Fault { location: ir.location(place) })
    }
}
