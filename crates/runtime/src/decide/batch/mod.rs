//! Decides a page at once. Every step works on a set of rows: those that are in a member, that a
//! hold keeps there, for which a member wins, or whose choice changes.
//!
//! Nothing is written until all is chosen. So at any point a row can be left to be decided alone,
//! which is what happens to one that meets a fault, or anything that the batch plan doesn't cover.

mod commit;
mod contest;
mod current;
mod gather;
mod outcome;
mod select;
mod targets;

pub use gather::Gathering;

use crate::decision::{Decisions, PageResults};
use crate::eval::{Machine, Scene, Shared};
use crate::graph::Operand;
use crate::layout::Vocabulary;
use crate::page::{LANES, Page, Rows};
use crate::plan::{BatchPlan, Plan};
use crate::tape::{Routine, Source};
use outcome::Remembered;
use select::Table;

/// A batch costs about as much as this many agents alone, however few it has.
pub const FEWEST: usize = 4;

/// Memory that batches reuse.
#[derive(Default)]
pub struct BatchScratch {
    state: State,
    pub results: Box<PageResults>,
}

/// What a batch works with, besides the page.
pub struct Job<'a> {
    pub plan: &'a Plan,
    pub batch: &'a BatchPlan,
    pub vocabulary: &'a Vocabulary,
    pub shared: &'a Shared,
    pub machine: &'a mut Machine,
    pub scratch: &'a mut BatchScratch,
    /// Where the members' shapes begin among the decisions'.
    pub shapes: u32,
}

#[derive(Default)]
struct State {
    /// For each of the batch plan's groups.
    tables: Vec<Table>,
    /// For each member of the plan.
    members: Vec<MemberRows>,
    /// The current paths and the chosen ones. A row's outer members come before its inner.
    old: Vec<Visit>,
    new: Vec<Visit>,
    /// For each depth, the rows whose hold there is found to have ended.
    broken: Vec<Rows>,
    /// Each row's dice, once a ratio has needed them.
    dice: Vec<u64>,
    remembered: Remembered,
    moves: commit::Moves,
    /// The rows that have a retry running.
    retrying: Rows,
    /// The rows that are to be decided alone.
    left: Rows,
}

#[derive(Clone, Copy, Default)]
struct MemberRows {
    current: Rows,
    /// For the first of those that are the same motive or sequence: where any of them is current.
    any_alike_current: Rows,
    /// Where a hold keeps its group in it.
    held: Rows,
    /// Where it took the lead in its group. The last to do so is the pick.
    won: Rows,
    /// Where it is on the chosen path.
    chosen: Rows,
}

/// The rows whose paths have a member at a depth.
#[derive(Clone, Copy)]
struct Visit {
    group: usize,
    depth: u32,
    member: u32,
    rows: Rows,
}

/// The part of a batch that changes no agent.
struct BatchSelection<'a> {
    batch: &'a BatchPlan,
    scene: Scene<'a>,
    machine: &'a mut Machine,
    state: &'a mut State,
}

impl Job<'_> {
    /// Decides and commits the rows, into the scratch's results, and gives those that it has left.
    /// `out` gets only their arguments.
    pub fn run(&mut self, page: &mut Page, rows: Rows, out: &mut Decisions) -> Rows {
        let decided = self.select(page, rows, out);
        self.scratch.commit(self.batch, page, decided);
        rows - decided
    }

    /// The first half of [`Job::run`]. Gives the rows that it has decided.
    pub fn select(&mut self, page: &mut Page, rows: Rows, out: &mut Decisions) -> Rows {
        let Job { plan, batch, vocabulary, shared, shapes, .. } = *self;
        let BatchScratch { state, results } = &mut *self.scratch;
        state.reset(batch);
        let (retrying, unreported) = page.pending(rows, &mut self.machine.spare_extras);
        state.retrying = retrying;
        state.left = unreported | page.over_limit(batch.work, shared.work_limit);

        let scene = Scene { plan, shared, page, row: 0 };
        self.machine.entry = batch.index;
        self.machine.enter_page(&scene);
        let mut selection = BatchSelection { batch, scene, machine: self.machine, state };
        selection.trace_current(0, 0, rows);
        selection.check_limits();
        selection.check_stages();
        selection.check_holds();
        let chosen = selection.choose(0, rows);
        selection.trace_chosen(0, 0, chosen);
        let moves = selection.find_moves(rows, rows - chosen);
        selection.compute_outcomes(vocabulary, shapes, results, out);

        state.moves = moves;
        rows - state.left
    }
}

impl BatchScratch {
    /// The second half, for some or all of the rows that were decided. Others may have changed since.
    #[inline]
    pub fn commit(&mut self, batch: &BatchPlan, page: &mut Page, rows: Rows) {
        commit::commit(batch, &self.state, rows, page, &mut self.results);
    }
}

impl State {
    fn reset(&mut self, batch: &BatchPlan) {
        if self.tables.len() < batch.groups.len() {
            self.tables.resize_with(batch.groups.len(), Table::default);
        }
        if self.members.len() < batch.members.len() {
            self.members.resize(batch.members.len(), MemberRows::default());
        }
        for (table, group) in self.tables.iter_mut().zip(&batch.groups) {
            table.reset();
            let members = group.members.start as usize..group.members.end as usize;
            self.members[members].fill(MemberRows::default());
        }
        for visits in [&mut self.old, &mut self.new] {
            visits.clear();
            visits.reserve(batch.members.len());
        }
        self.broken.clear();
        self.broken.resize(batch.entry.depth as usize, Rows::NONE);
        self.dice.clear();
        self.remembered.clear();
    }

    #[inline]
    fn member(&mut self, member: u32) -> &mut MemberRows {
        &mut self.members[member as usize]
    }
}

impl<'a> BatchSelection<'a> {
    /// Runs a routine along the page. Its outputs are good in these rows.
    fn compute(&mut self, routine: &'a Routine, rows: Rows) -> &'a [Source] {
        let wide = routine.wide(&self.scene.plan.graph);
        self.machine.run_along_page(&wide.tape, &self.scene, rows);
        &wide.outputs
    }

    /// A routine's output, with a value for each of [`LANES`] rows.
    #[inline]
    fn output(&self, source: Source) -> Operand<'_> {
        self.machine.whole(source, self.scene.page)
    }

    #[inline]
    fn words(&self, column: u32) -> &'a [u64; LANES] {
        self.scene.page.whole_words(column)
    }
}
