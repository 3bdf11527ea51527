//! Looks through a member's unavailable candidates for those that got furthest, and counts the
//! rest by what stopped them.

use super::build::Explainer;
use super::{CandidateExplanation, RuledOut, Verdict};
use crate::decide::Items;
use crate::graph::{Def, Function, Val};
use crate::plan::{Bundle, Condition, StepPlan};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The nodes that the look may evaluate. With no candidate available, why not is the whole story.
const WORK: u64 = 20_000;
const WORK_WITH_NONE_AVAILABLE: u64 = 2_000_000;

impl Explainer<'_> {
    /// At most `room` of them, furthest first, and counts of the others.
    pub fn unavailable(
        &mut self,
        member: u32,
        room: usize,
        has_available: bool,
        picked: Option<&[u32]>,
    ) -> (Vec<CandidateExplanation>, Vec<RuledOut>) {
        let scene = self.selection.scene;
        let name = scene.plan.member(member).name.to_string();
        let senses: Vec<usize> = scene.plan.senses(member).collect();
        let sizes: Vec<usize> =
            senses.iter().map(|sense| scene.page.list(*sense, scene.row).len()).collect();
        if let Some(empty) = sizes.iter().position(|size| *size == 0) {
            let sense = self.program.vocabulary.senses[senses[empty]].name.clone();
            return (vec![self.unscored(member, name, Verdict::NoTargets { sense })], Vec::new());
        }
        let Some(bundle) = scene.plan.bundle(member).filter(|_| !sizes.is_empty()) else {
            let only = (!has_available && picked.is_none()).then(|| self.candidate(member, &[]));
            let only = only.filter(|candidate| candidate.verdict != Verdict::Chosen);
            return (only.into_iter().collect(), Vec::new());
        };

        let conditions = bundle.conditions();
        let (mut furthest, mut counts) = (Vec::new(), BTreeMap::<usize, u64>::new());
        let mut work = if has_available { WORK } else { WORK_WITH_NONE_AVAILABLE };
        for items in combinations(&sizes).filter(|items| Some(items.as_slice()) != picked) {
            self.compute(bundle, &items);
            let fails =
                |(step, condition): &(&StepPlan, _)| self.fails(bundle, &items, step, *condition);
            if let Some(stop) = conditions.iter().position(fails) {
                *counts.entry(stop).or_default() += 1;
                let progress = Reverse((stop, self.conjuncts_passed(conditions[stop])));
                let place = furthest.partition_point(|(other, _)| *other <= progress);
                furthest.insert(place, (progress, items));
                furthest.truncate(room);
            }
            let cost = self.selection.machine.work + conditions.len() as u64;
            let Some(left) = work.checked_sub(cost) else { break };
            work = left;
        }
        let shown = furthest.into_iter().map(|(Reverse((stop, _)), items)| {
            counts.entry(stop).and_modify(|count| *count -= 1);
            self.candidate(member, &items)
        });
        let shown = shown.collect();
        let counts = counts.into_iter().rev().filter(|(_, count)| *count > 0);
        let others = counts.map(|(stop, count)| RuledOut {
            member: name.clone(),
            count,
            reason: self.reason(conditions[stop]),
        });
        (shown, others.collect())
    }

    pub fn compute(&mut self, bundle: &Bundle, items: &[u32]) {
        self.selection.machine.work = 0;
        self.selection.bind(bundle, items);
        self.selection.machine.compute(&bundle.detail, &self.selection.scene);
    }

    /// How many of a false guard's `and`s are true before the first that isn't.
    fn conjuncts_passed(&self, (step, condition): (&StepPlan, Condition)) -> usize {
        let Condition::Guard(guard) = condition else { return 0 };
        let mut conjunct: Val = step.guards[guard].0;
        let mut later = 0;
        // `a and b and c` is `(a and b) and c`, so the last conjunct is outermost.
        while let Def::Apply(Function::And, [earlier, ..]) =
            self.selection.scene.plan.graph.info(conjunct).def
            && self.selection.machine.value(earlier) == 0.0
        {
            conjunct = earlier;
            later += 1;
        }
        usize::MAX - later
    }

    fn reason(&self, (step, condition): (&StepPlan, Condition)) -> String {
        match condition {
            Condition::Cooldown(_) => format!("`{}` is in cooldown", step.name),
            Condition::Retry => "failed; in retry".into(),
            Condition::Guard(guard) => {
                format!("`{}` is false", self.written(step).guards[guard].text)
            }
            Condition::Factor(factor, _) => {
                format!(
                    "factor `{}` isn't a number above 0",
                    self.written(step).factors[factor].label
                )
            }
            Condition::Score(_) | Condition::Argument(..) => "a value is NaN or infinite".into(),
        }
    }
}

/// Every choice of one item from each list, the last list's changing fastest.
fn combinations(sizes: &[usize]) -> impl Iterator<Item = Items> {
    let all = sizes.iter().fold(1usize, |all, size| all.saturating_mul(*size));
    (0..all).map(move |mut number| {
        let mut items = Items::from_elem(0, sizes.len());
        for (item, size) in items.iter_mut().zip(sizes).rev() {
            *item = (number % size) as u32;
            number /= size;
        }
        items
    })
}
