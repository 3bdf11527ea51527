//! Selection: from an agent's state to what it would do. Nothing here changes an agent, except
//! the batch path, which also commits.

mod batch;
mod group;
mod hold;
mod job;
mod pool;
mod rank;
mod search;

pub use batch::{BatchScratch, FEWEST, Gathering, Job};
pub use job::{CURRENT, NOTED};
pub use pool::{GroupSettings, Pool, Ranked};

use crate::agent::Outcome;
use crate::error::{Error, Limit};
use crate::eval::{Machine, Scene};
use crate::layout::Vocabulary;
use crate::plan::{Bundle, EntryPlan};
use group::GroupState;
use hold::Holds;
use search::Cursor;
use smallvec::SmallVec;

/// Why a selection stopped short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    /// The budget is spent. Running it again carries on from there.
    Paused,
    /// The work limit is passed.
    Exhausted,
}

pub type Flow<T> = Result<T, Halt>;

/// Each target's position in its sense's list.
pub type Items = SmallVec<[u32; 4]>;

/// The state of one selection. It is reused, so a steady game allocates nothing.
#[derive(Clone, Default)]
pub struct Selector {
    entry: usize,
    /// Rises with each selection, which voids the groups' states.
    visit: u64,
    groups: Vec<GroupState>,
    current: Vec<u32>,
    holds: Holds,
    dice: Option<u64>,
    cursor: Cursor,
    /// The candidates of the job in hand that have been offered apart from its search.
    passed_over: SmallVec<[Items; 2]>,
    /// Candidates that may still be examined.
    pub budget: u64,
    /// Makes every search end where it stands, to find the best so far.
    pub settle: bool,
    /// The candidates of the searches that have ended.
    pub searched: f64,
}

pub struct Selection<'a> {
    pub scene: Scene<'a>,
    pub machine: &'a mut Machine,
    pub selector: &'a mut Selector,
}

impl<'a> Selection<'a> {
    #[inline]
    pub fn begin(&mut self, entry: usize) {
        let (scene, selector) = (&self.scene, &mut *self.selector);
        let layout = scene.plan.entries[entry].layout;
        self.machine.entry = entry;
        self.machine.work = 0;
        self.machine.enter(scene);
        if selector.groups.len() < scene.plan.groups.len() {
            selector.groups.resize(scene.plan.groups.len(), GroupState::default());
        }
        selector.entry = entry;
        selector.visit += 1;
        selector.current.clear();
        scene.members(layout).for_each(|member| selector.current.push(member));
        selector.holds = Holds::default();
        selector.cursor.stop();
        selector.dice = None;
        selector.budget = u64::MAX;
        selector.settle = false;
        selector.searched = 0.0;
    }

    /// Carries on until every group that matters has chosen.
    #[inline]
    pub fn run(&mut self) -> Flow<()> {
        if self.entry().layout.holds {
            self.check_holds()?;
        }
        self.choose(self.entry().root)?;
        self.within_limit()
    }

    /// Reads off the result of a selection that has run to its end.
    #[inline]
    pub fn conclude(&mut self, vocabulary: &Vocabulary, outcome: &mut Outcome) -> Flow<()> {
        let plan = self.scene.plan;
        let entry = self.entry().layout;
        outcome.taken.path.clear();
        outcome.taken.targets.clear();
        outcome.arguments.clear();
        outcome.stage = 0;
        outcome.resumes = false;
        outcome.steps.clear();
        outcome.remembers.clear();
        outcome.broken_holds.clear();
        self.selector.holds.broken().for_each(|depth| outcome.broken_holds.push(depth));
        outcome.score = 0.0;

        let mut next = Some(self.entry().root);
        while let Some((pick, items)) = next.and_then(|group| self.selector.pick(group)) {
            outcome.taken.path.push(pick.member);
            outcome.score = pick.score;
            next = plan.member(pick.member).child;
            let Some(bundle) = plan.bundle(pick.member) else { continue };
            for target in 0..bundle.lists.len() {
                outcome.taken.targets.push(self.scene.id(entry, bundle, items, target));
            }
            let bundle = self.scene.bind(self.machine, entry, bundle, items);
            if let Some(first_stage) = &bundle.first_stage {
                self.machine.compute(first_stage, &self.scene);
                outcome.stage = self.machine.value(bundle.steps[0].stage) as u32;
                outcome.resumes = items.last() == Some(&NOTED);
            }
            self.machine.compute(&bundle.outcomes[outcome.stage as usize], &self.scene);
            self.machine.report(&bundle.checks);
            for call in bundle.calls(outcome.stage) {
                outcome.steps.push_computed(call, vocabulary, self.machine);
                for item in call.recalled().map(|typed| self.machine.parts(typed)) {
                    outcome
                        .arguments
                        .push((item[0].to_bits(), item[crate::graph::RECALLED] != 0.0));
                }
            }
            for step in &bundle.steps {
                for (memory, value, place) in &step.remembers {
                    match plan.layout.memories[*memory].admit(self.machine.parts(value)) {
                        Some(parts) => outcome.remembers.push((*memory, parts)),
                        None => self.machine.fault(*place, 1),
                    }
                }
            }
        }
        self.within_limit()
    }

    /// The whole of a decision that isn't sliced.
    #[inline]
    pub fn evaluate(
        &mut self,
        vocabulary: &Vocabulary,
        entry: usize,
        outcome: &mut Outcome,
    ) -> crate::Result<()> {
        self.begin(entry);
        self.run().and_then(|()| self.conclude(vocabulary, outcome)).map_err(|_| self.over_limit())
    }

    #[cold]
    pub fn over_limit(&self) -> Error {
        let (plan, entry) = (self.scene.plan, self.entry());
        let message = format!(
            "deciding `{}` for a `{}` passes the work limit of {} evaluated nodes",
            entry.name,
            self.scene.archetype(),
            self.scene.shared.work_limit
        );
        Error::new(Limit::Work, message).at(plan.groups[entry.root as usize].place)
    }

    #[inline]
    pub fn entry(&self) -> &'a EntryPlan {
        &self.scene.plan.entries[self.selector.entry]
    }

    /// Gives the form of the bundle to evaluate.
    #[inline]
    pub fn bind<'b>(&mut self, bundle: &'b Bundle, items: &[u32]) -> &'b Bundle {
        self.scene.bind(
            self.machine,
            self.scene.plan.entries[self.selector.entry].layout,
            bundle,
            items,
        )
    }

    #[inline]
    pub fn id(&self, bundle: &Bundle, items: &[u32], target: usize) -> u64 {
        self.scene.id(self.entry().layout, bundle, items, target)
    }

    #[inline]
    fn within_limit(&self) -> Flow<()> {
        if self.machine.is_exhausted(&self.scene) { Err(Halt::Exhausted) } else { Ok(()) }
    }

    #[inline]
    fn dice(&mut self) -> u64 {
        *self.selector.dice.get_or_insert_with(|| self.scene.dice(self.selector.entry))
    }
}

impl Scene<'_> {
    /// Where a bundle's targets are in their lists, if they are all there.
    #[inline]
    pub fn find(&self, bundle: &Bundle, ids: impl Iterator<Item = u64>) -> Option<Items> {
        let mut items = Items::new();
        for (list, id) in bundle.lists.iter().zip(ids) {
            items.push(self.position(*list, id)?);
        }
        Some(items)
    }

    /// How many candidates a bundle has.
    pub fn candidates(&self, bundle: &Bundle) -> f64 {
        bundle.binders.iter().map(|binder| self.list(*binder).len() as f64).product()
    }
}
