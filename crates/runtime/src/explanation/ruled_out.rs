//! Looks through a member's unavailable candidates for those that got furthest, and counts the
//! rest by what stopped them.

use super::build::Explainer;
use super::{CandidateExplanation, RuledOut, Verdict};
use crate::decide::{Items, NOTED, Pool};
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
        available: &Pool,
        picked: Option<&[u32]>,
    ) -> (Vec<CandidateExplanation>, Vec<RuledOut>) {
        let has_available = !available.ranked.is_empty();
        let scene = self.selection.scene;
        let name = scene.plan.member(member).name.to_string();
        let senses: Vec<usize> = scene.plan.senses(member).collect();
        let sizes: Vec<usize> =
            senses.iter().map(|sense| scene.page.list(*sense, scene.row).len()).collect();
        // A job's current candidate is evaluated from its present stage, and may lack a target.
        let current = scene
            .plan
            .bundle(member)
            .filter(|it| it.is_job())
            .and_then(|it| self.selection.current_job_items(it));
        if let Some(empty) = sizes.iter().position(|size| *size == 0) {
            let sense =
                scene.plan.layout.lists.name(&self.program.vocabulary, senses[empty]).into();
            let only = match current {
                _ if has_available || picked.is_some() => None,
                Some(items) => Some(self.candidate(member, &items)),
                None => Some(self.unscored(member, name, Verdict::NoTargets { sense })),
            };
            return (only.into_iter().collect(), Vec::new());
        }
        let Some(bundle) = scene.plan.bundle(member).filter(|_| !sizes.is_empty()) else {
            let only = (!has_available && picked.is_none())
                .then(|| self.candidate(member, &current.unwrap_or_default()));
            let only = only.filter(|candidate| candidate.verdict != Verdict::Chosen);
            return (only.into_iter().collect(), Vec::new());
        };

        let conditions = bundle.conditions();
        let (mut furthest, mut counts) = (Vec::new(), BTreeMap::<usize, u64>::new());
        let mut work = if has_available { WORK } else { WORK_WITH_NONE_AVAILABLE };
        let marked = available
            .ranked
            .iter()
            .map(|it| available.items(it))
            .filter(|it| it.len() > sizes.len());
        let offered: Vec<&[u32]> = marked.chain(picked).map(|it| &it[..sizes.len()]).collect();
        let is_resuming =
            matches!(&available.ranked[..], [only] if available.items(only).last() == Some(&NOTED));
        let mut displaced = 0;
        for items in combinations(&sizes).filter(|items| !offered.contains(&items.as_slice())) {
            let items = current.clone().filter(|own| own.starts_with(&items)).unwrap_or(items);
            let (ids, form) = (self.ids(bundle, &items), self.compute(bundle, &items));
            let own = (!std::ptr::eq(form, bundle)).then(|| form.conditions());
            let own = own.as_ref().unwrap_or(&conditions);
            let stop =
                own.iter().position(|(step, condition)| self.fails(form, &ids, step, *condition));
            displaced += u64::from(is_resuming && stop.is_none());
            if let Some(stop) = stop.filter(|stop| *stop < conditions.len()) {
                *counts.entry(stop).or_default() += 1;
                let progress = Reverse((stop, self.conjuncts_passed(own[stop])));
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
        let reason = "the interrupted job resumes first".into();
        let displaced =
            (displaced > 0).then(|| RuledOut { member: name.clone(), count: displaced, reason });
        (shown, displaced.into_iter().chain(others).collect())
    }

    /// Gives the form of the bundle that it has evaluated.
    pub fn compute<'b>(&mut self, bundle: &'b Bundle, items: &[u32]) -> &'b Bundle {
        self.selection.machine.work = 0;
        let bundle = self.selection.bind(bundle, items);
        self.selection.machine.compute(&bundle.detail, &self.selection.scene);
        bundle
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
            Condition::Wait(wait) if step.waits[wait].is_cooldown => {
                "the target is in cooldown".into()
            }
            Condition::Retry | Condition::Wait(_) => "failed; in retry".into(),
            Condition::Claim(_) => "others have the claim".into(),
            Condition::Stage(_) => Verdict::NoStage.to_string(),
            Condition::Argument(_, place) if super::candidate::is_item(step, place) => {
                "an argument is `nothing`".into()
            }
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
