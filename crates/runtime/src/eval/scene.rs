//! What an expression can read.

use crate::clone::clone_by_fields;
use crate::dice;
use crate::graph::Binder;
use crate::layout;
use crate::page::{List, Page, Retries};
use crate::plan::{Bundle, Plan};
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
            let mut keys = bundle.steps.iter().map(|step| step.key).chain([bundle.key]);
            keys.any(|key| retries.concerns(key, self.word(layout::CLOCK)))
        })
    }

    /// The ticks of retry that a candidate, or one of its steps, has left.
    pub fn retry_left(&self, bundle: &Bundle, items: &[u32]) -> Option<u64> {
        let retries = self.retries()?;
        let id = |target: usize| self.list(bundle.binders[target]).id(items[target]);
        let steps = bundle.steps.iter().map(|step| (step.key, step.targets.clone()));
        let whole = (bundle.steps.len() > 1).then_some((bundle.key, 0..items.len()));
        let end =
            steps.chain(whole).map(|(key, targets)| retries.end(key, targets.map(id))).max()?;
        end.checked_sub(self.word(layout::CLOCK)).filter(|left| *left > 0)
    }

    /// Whether a motive with one target is waiting to try this one again.
    pub fn is_in_retry(&self, key: u64, id: u64) -> bool {
        self.retries().is_some_and(|all| all.end(key, [id].into_iter()) > self.word(layout::CLOCK))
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
