//! Decides a whole page at once: each group chooses for a set of rows, not for one.
//!
//! It takes only the rows whose choice involves nothing but a path, a target and a ticket. The
//! rest, with their holds, retries, faults, reactions or loops over a sense, it leaves to be
//! decided one by one.

mod commit;
mod lead;
mod one;
mod outline;
mod pairs;
mod plain;
mod rows;
mod select;

pub use commit::Swept;
pub use outline::{Arguments, SeatFacts};

use crate::agent::Page;
use crate::decision::{Decisions, Steps};
use crate::eval::{Machine, Scene, Shared};
use crate::plan::{EntryLayout, EntryPlan, Plan, Vocabulary, layout};
use outline::Group;
use rows::Rows;
use select::{Sweeper, Tables};

#[derive(Debug)]
pub struct Sweep {
    /// The entry's position in its plan.
    index: usize,
    entry: EntryLayout,
    /// A placeholder for no group, then the entry's own, then those below it.
    groups: Vec<Group>,
    /// For each seat of the plan.
    pub seats: Vec<SeatFacts>,
    /// Whether a seat alone tells one choice from another.
    is_flat: bool,
    /// Whether any choice can follow any other with nothing more to do.
    is_quiet: bool,
    computes_arguments: bool,
    /// No swept agent's decision evaluates more nodes than this.
    most_work: u64,
}

/// The entry's own group.
const ROOT: usize = 1;

/// Memory that sweeps reuse.
#[derive(Default)]
pub struct Broom {
    tables: Tables,
    steps: Steps,
    pub swept: Box<Swept>,
}

/// What a sweep works with, besides the page.
pub struct Job<'a> {
    pub plan: &'a Plan,
    pub vocabulary: &'a Vocabulary,
    pub shared: &'a Shared,
    pub machine: &'a mut Machine,
    pub broom: &'a mut Broom,
    /// Where the seats' shapes begin among the decisions'.
    pub shapes: u32,
}

impl Sweep {
    #[inline]
    pub fn of<'a>(plan: &'a Plan, index: usize, shared: &Shared) -> Option<&'a Sweep> {
        let EntryPlan { sweep, .. } = &plan.entries[index];
        let sweep = sweep.get_or_init(|| Sweep::new(plan, index)).as_ref();
        sweep.filter(|sweep| sweep.most_work <= shared.work_limit)
    }

    /// Decides and commits, into the broom's results. `out` gets only the shapes that they need.
    pub fn run(&self, job: Job<'_>, page: &mut Page, out: &mut Decisions) {
        let Job { plan, vocabulary, shared, machine, broom, shapes } = job;
        let Broom { tables, steps, swept } = broom;
        let (all, mut left) = (Rows::first(page.len()), Rows::NONE);
        if !self.is_quiet || page.has_loose_ends {
            left = all.filter(|row| self.is_tied_up(page, row));
            page.has_loose_ends &= left.iter().any(|row| page.is_loose(row));
        }

        let scene = Scene { plan, shared, page, row: 0 };
        machine.entry = self.index;
        machine.prepare(&scene);
        tables.reset(self.groups.len());
        let mut sweeper = Sweeper { sweep: self, scene, machine, tables, left };
        let chosen = sweeper.choose(ROOT, all - left);
        swept.left = sweeper.left;

        self.trace(tables, all - (chosen - swept.left), page, swept);
        swept.name_shapes(shapes);
        if self.computes_arguments {
            for row in (all - swept.left).iter() {
                let (leaf, target) = (swept.leaves[row], swept.targets[row]);
                if self.seats[leaf as usize].arguments == Arguments::Computed {
                    let scene = Scene { row, ..scene };
                    compute_step(&scene, vocabulary, machine, leaf as u32, target, steps);
                    swept.shapes[row] = out.push_shape(steps);
                }
            }
        }
        self.commit(page, swept);
    }

    /// Whether the agent's current choice needs more than selection.
    #[inline]
    fn is_tied_up(&self, page: &Page, row: usize) -> bool {
        let has_come = |end: Option<u32>| {
            end.is_some_and(|end| page.word(layout::CLOCK, row) >= page.word(end, row))
        };
        page.is_loose(row)
            || (0..self.entry.depth).any(|depth| {
                let facts = &self.seats[page.word(self.entry.seat(depth), row) as usize];
                facts.is_elaborate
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
