//! Decides a whole page at once: each group chooses for a set of rows, not for one.
//!
//! It takes only the rows whose choice involves nothing but a path, a target and a ticket. The
//! rest, with their holds, retries, faults, reactions or loops over a sense, it leaves to be
//! decided one by one.

mod commit;
mod one;
mod outline;
mod pairs;
mod plain;
mod rows;
mod running_best;
mod select;

pub use commit::BatchResults;
pub use outline::{Arguments, MemberFacts};

use crate::decision::{Decisions, Steps};
use crate::eval::{Machine, Scene, Shared};
use crate::layout::{self, EntryLayout, Vocabulary};
use crate::page::Page;
use crate::plan::{EntryPlan, Plan};
use outline::Group;
use rows::Rows;
use select::{BatchSelection, Tables};

#[derive(Debug)]
pub struct BatchPlan {
    /// The entry's position in its plan.
    index: usize,
    entry: EntryLayout,
    /// A placeholder for no group, then the entry's own, then those below it.
    groups: Vec<Group>,
    /// For each member of the plan.
    pub members: Vec<MemberFacts>,
    /// Whether a member alone tells one choice from another.
    is_flat: bool,
    /// Whether any choice can follow any other with nothing more to do.
    is_quiet: bool,
    computes_arguments: bool,
    /// No batched agent's decision evaluates more nodes than this.
    most_work: u64,
}

/// The entry's own group.
const ROOT: usize = 1;

/// Memory that batches reuse.
#[derive(Default)]
pub struct BatchScratch {
    tables: Tables,
    steps: Steps,
    pub results: Box<BatchResults>,
}

/// What a batch works with, besides the page.
pub struct Job<'a> {
    pub plan: &'a Plan,
    pub vocabulary: &'a Vocabulary,
    pub shared: &'a Shared,
    pub machine: &'a mut Machine,
    pub scratch: &'a mut BatchScratch,
    /// Where the members' shapes begin among the decisions'.
    pub shapes: u32,
}

impl BatchPlan {
    #[inline]
    pub fn of<'a>(plan: &'a Plan, index: usize, shared: &Shared) -> Option<&'a BatchPlan> {
        let EntryPlan { batch, .. } = &plan.entries[index];
        let batch = batch.get_or_init(|| BatchPlan::new(plan, index)).as_ref();
        batch.filter(|batch| batch.most_work <= shared.work_limit)
    }

    /// Decides and commits, into the scratch's results. `out` gets only the shapes that they need.
    pub fn run(&self, job: Job<'_>, page: &mut Page, out: &mut Decisions) {
        let Job { plan, vocabulary, shared, machine, scratch, shapes } = job;
        let BatchScratch { tables, steps, results } = scratch;
        let (all, mut left) = (Rows::first(page.len()), Rows::NONE);
        if !self.is_quiet || page.has_pending {
            left = all.filter(|row| self.is_scalar_only(page, row));
            page.has_pending &= left.iter().any(|row| page.is_pending(row));
        }

        let scene = Scene { plan, shared, page, row: 0 };
        machine.entry = self.index;
        machine.prepare(&scene);
        tables.reset(self.groups.len());
        let mut selection = BatchSelection { batch: self, scene, machine, tables, left };
        let chosen = selection.choose(ROOT, all - left);
        results.left = selection.left;

        self.trace(tables, all - (chosen - results.left), page, results);
        results.name_shapes(shapes);
        if self.computes_arguments {
            for row in (all - results.left).iter() {
                let (leaf, target) = (results.leaves[row], results.targets[row]);
                if self.members[leaf as usize].arguments == Arguments::Computed {
                    let scene = Scene { row, ..scene };
                    compute_step(&scene, vocabulary, machine, leaf as u32, target, steps);
                    results.shapes[row] = out.push_shape(steps);
                }
            }
        }
        self.commit(page, results);
    }

    /// Whether the agent's current choice needs more than selection.
    #[inline]
    fn is_scalar_only(&self, page: &Page, row: usize) -> bool {
        let has_come = |end: Option<u32>| {
            end.is_some_and(|end| page.word(layout::CLOCK, row) >= page.word(end, row))
        };
        page.is_pending(row)
            || (0..self.entry.depth).any(|depth| {
                let facts = &self.members[page.word(self.entry.member(depth), row) as usize];
                facts.needs_scalar_path
                    || (facts.has_hold && !has_come(self.entry.hold(depth)))
                    || (facts.has_limit && has_come(self.entry.limit(depth)))
            })
    }
}

fn compute_step(
    scene: &Scene<'_>,
    vocabulary: &Vocabulary,
    machine: &mut Machine,
    leaf: u32,
    target: u64,
    steps: &mut Steps,
) {
    steps.clear();
    let Some(bundle) = scene.plan.bundle(leaf) else { return };
    machine.enter(scene);
    for binder in &bundle.binders {
        machine.bound[binder.0 as usize] = scene.list(*binder).find(target).unwrap_or(0);
    }
    machine.compute(&bundle.outcome, scene);
    bundle.steps.iter().for_each(|step| steps.push_computed(step, vocabulary, machine));
}
