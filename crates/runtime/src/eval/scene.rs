//! What an expression can read.

use crate::clone::clone_by_fields;
use crate::dice;
use crate::graph::Binder;
use crate::handle::Key;
use crate::layout;
use crate::page::{List, Page, Retries};
use crate::plan::{Bundle, Plan, StepPlan, Wait};
use crate::time::Dial;

/// What all agents share.
#[derive(Debug)]
pub struct Shared {
    pub dial: Dial,
    pub values: Vec<f64>,
    /// Rises whenever the above change.
    pub version: u64,
    pub work_limit: u64,
    /// How many events each agent keeps for explanations.
    pub history: usize,
}

clone_by_fields!(Shared { dial, values, version, work_limit, history });

/// One agent, as an expression sees it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub plan: &'a Plan,
    pub shared: &'a Shared,
    pub page: &'a Page,
    pub row: usize,
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn word(&self, column: u32) -> u64 {
        self.page.word(column, self.row)
    }

    #[inline]
    pub fn list(&self, binder: Binder) -> List<'a> {
        self.page.list(self.plan.graph.sense(binder), self.row)
    }

    #[inline]
    pub fn key(&self) -> Key {
        self.page.agents[self.row].key
    }

    /// Where an id is in one of the agent's lists.
    #[inline]
    pub fn position(&self, list: usize, id: u64) -> Option<u32> {
        match self.plan.layout.lists.enum_of(list) {
            Some(_) => self.page.list(list, self.row).find_variant(id),
            None => self.page.list(list, self.row).find(id),
        }
    }

    pub fn archetype(&self) -> &'a str {
        let frozen = self.page.extras(self.row).and_then(|extras| extras.frozen.as_ref());
        frozen.map_or(self.plan.name_of(self.heir()), |frozen| &frozen.archetype)
    }

    /// Which of its plan's heirs the agent is, or 0.
    pub fn heir(&self) -> usize {
        self.plan.layout.heir.map_or(0, |column| self.word(column) as usize)
    }

    /// What one of the agent's entries has thrown.
    #[inline]
    pub fn dice(&self, entry: usize) -> u64 {
        let Some(entry) = self.plan.entries.get(entry) else { return 0 };
        let [seed, throws, clock] =
            [layout::SEED, entry.layout.throws(), layout::CLOCK].map(|column| self.word(column));
        dice::throw(seed, entry.handle.0, throws, clock, self.plan.reroll)
    }

    /// The same, for every agent of the page.
    pub fn dice_along(&self, entry: usize, out: &mut [u64]) {
        let Some(entry) = self.plan.entries.get(entry) else { return out.fill(0) };
        let columns = [layout::SEED, entry.layout.throws(), layout::CLOCK];
        let [seeds, throws, clocks] = columns.map(|column| self.page.words(column));
        dice::throw_each(out, seeds, entry.handle.0, throws, clocks, self.plan.reroll);
    }

    /// Whether any candidate of the bundle could be in retry.
    #[inline]
    pub fn has_retries(&self, bundle: &Bundle) -> bool {
        self.retries().is_some_and(|retries| {
            let each = bundle.steps.iter().flat_map(|step| &step.waits).map(|wait| wait.key);
            let mut keys = bundle.steps.iter().map(|step| step.key).chain([bundle.key]).chain(each);
            keys.any(|key| retries.concerns(key, self.word(layout::CLOCK)))
        })
    }

    /// The ticks of retry that a candidate, or one of its steps, has left. `id` gives each target's.
    pub fn retry_left(&self, bundle: &Bundle, id: impl Fn(usize) -> u64) -> Option<u64> {
        let retries = self.retries()?;
        let steps = bundle.steps.iter().map(|step| (step.key, step.targets.clone()));
        let all = bundle.steps.last().map(|last| 0..last.targets.end);
        let whole = all.filter(|_| bundle.steps.len() > 1).map(|all| (bundle.key, all));
        let ends = steps.chain(whole).map(|(key, targets)| retries.end(key, targets.map(&id)));
        self.left(ends.max()?)
    }

    /// The ticks that one of a step's targets has yet to wait.
    pub fn wait_left(
        &self,
        step: &StepPlan,
        wait: &Wait,
        id: impl Fn(usize) -> u64,
    ) -> Option<u64> {
        let target = id(step.targets.start + wait.target);
        self.left(self.retries()?.end(wait.key, [target].into_iter()))
    }

    /// Whether a candidate is in retry, or has a target that waits.
    pub fn is_waiting(&self, bundle: &Bundle, id: impl Fn(usize) -> u64) -> bool {
        let waits =
            |step: &StepPlan| step.waits.iter().any(|it| self.wait_left(step, it, &id).is_some());
        self.retry_left(bundle, &id).is_some() || bundle.steps.iter().any(waits)
    }

    fn left(&self, end: u64) -> Option<u64> {
        end.checked_sub(self.word(layout::CLOCK)).filter(|left| *left > 0)
    }

    #[inline]
    pub fn retries(&self) -> Option<&'a Retries> {
        if !self.page.has_pending {
            return None;
        }
        self.page
            .extras(self.row)
            .map(|extras| &extras.retries)
            .filter(|retries| !retries.is_empty())
    }
}
