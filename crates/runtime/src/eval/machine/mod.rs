//! Runs tapes.

mod fault;
mod fold;
mod read;

use super::Scene;
use super::operation::{Register, operate, operate_along, split};
use super::pairs::PageMemo;
use crate::graph::{Operand, Typed, Val};
use crate::ir::PlaceId;
use crate::layout::Parts;
use crate::math::curve;
use crate::page::{LANES, Lanes, LevelScratch, Page, Rows, SpareExtras, gather};
use crate::plan::Formula;
use crate::tape::{Routine, Source, Step, Tape};
use crate::ties::Ties;
use read::others;
use rustc_hash::FxHashMap;

pub type Faults = FxHashMap<PlaceId, u64>;

#[derive(Clone, Default)]
pub struct Machine {
    /// One float for each value of the current archetype's graph.
    frame: Frame,
    /// The other archetypes' frames.
    idle: Vec<Frame>,
    pub(super) registers: Vec<Register>,
    memos: Vec<Memo>,
    pub(super) page_memos: Vec<PageMemo>,
    /// Room for gathered items, one for each loop that may be inside another.
    pub(super) gathered: Vec<Vec<f64>>,
    /// Along a page: the rows whose results matter, and where each one's target is in its table.
    pub(super) wanted: Rows,
    targets: Vec<u32>,
    /// Rises for each agent or page that is entered, which voids the memos.
    pub(super) visit: u64,
    /// The item that each binder stands at.
    pub bound: Vec<u32>,
    /// The entry that is being decided.
    pub entry: usize,
    pub amount: f64,
    given: Vec<f64>,
    /// Seconds in the step that is being taken.
    pub step: f64,
    /// Nodes evaluated for this agent.
    pub work: u64,
    pub faults: Faults,
    pub spare_extras: SpareExtras,
    pub ties: Ties,
    pub levels: LevelScratch,
    /// Finds the term at fault, while this one is in the middle of a search.
    second: Option<Box<Machine>>,
}

#[derive(Clone, Default)]
struct Frame {
    values: Vec<f64>,
    family: Option<usize>,
    /// The shared state and step that its shared values were computed for.
    valid_for: Option<(u64, u64)>,
}

#[derive(Clone, Default)]
struct Memo {
    visit: u64,
    results: Vec<Option<f64>>,
}

impl Machine {
    /// One for a call that changes nothing.
    pub fn seeing(ties: &Ties) -> Machine {
        let mut machine = Machine::default();
        machine.ties.claims.clone_from(&ties.claims);
        machine
    }

    /// Must be called when the program changes.
    pub fn forget_program(&mut self) {
        self.frame = Frame::default();
        self.idle = Vec::new();
        self.second = None;
    }

    /// Must be called when the shared state is replaced, since its version may then come round again.
    pub fn forget_shared(&mut self) {
        self.idle.iter_mut().chain([&mut self.frame]).for_each(|frame| frame.valid_for = None);
        self.second = None;
    }

    /// Makes ready for any agent of the scene's archetype.
    #[inline]
    fn prepare(&mut self, scene: &Scene<'_>) {
        let now = Some((scene.shared.version, self.step.to_bits()));
        if self.frame.family != Some(scene.plan.family) {
            self.switch_frame(scene);
        }
        if self.frame.valid_for != now {
            // This is nobody's work, so that no agent's count depends on who went first.
            let work = self.work;
            self.run_scalar(
                scene.plan.shared.get_or_init(|| Tape::shared(&scene.plan.graph)),
                scene,
            );
            self.work = work;
            self.frame.valid_for = now;
        }
    }

    /// Makes ready for the scene's agent, as it is now.
    #[inline]
    pub fn enter(&mut self, scene: &Scene<'_>) {
        self.prepare(scene);
        let (values, page) = (self.frame.values.as_mut_slice(), scene.page);
        for (value, column) in &scene.plan.loads {
            values[value.0 as usize] = page.number(*column, scene.row);
        }
        self.visit += 1;
    }

    /// Makes ready for the scene's page, as it is now.
    #[inline]
    pub fn enter_page(&mut self, scene: &Scene<'_>) {
        self.prepare(scene);
        self.visit += 1;
    }

    /// Replaces what `Read::Given` reads.
    #[inline]
    pub fn give(&mut self, values: impl IntoIterator<Item = f64>) {
        self.given.clear();
        self.given.extend(values);
        self.visit += 1;
    }

    #[inline]
    pub fn give_ids(&mut self, ids: &[u64]) {
        self.give(ids.iter().copied().map(f64::from_bits));
    }

    /// Says where each row's target is, for the tapes along a page that read it.
    #[inline]
    pub fn aim(&mut self, items: &[u32; LANES]) {
        self.targets.clear();
        self.targets.extend_from_slice(items);
    }

    /// The results are good in the wanted rows.
    #[inline]
    pub fn run_along_page(&mut self, tape: &Tape, scene: &Scene<'_>, wanted: Rows) {
        if !tape.steps.is_empty() {
            self.wanted = wanted;
            self.work = 0;
            self.run(tape, scene, &scene.page.lanes());
        }
    }

    /// An output of a tape along a page, with a value for each of [`LANES`] rows.
    #[inline]
    pub fn whole<'a>(&'a self, source: Source, page: &'a Page) -> Operand<'a> {
        match source {
            Source::Scalar(value) => Operand::One(self.value(value)),
            Source::Register(register) => Operand::Many(&self.registers[register as usize].0),
            Source::Column(column) => Operand::Many(page.whole_numbers(column)),
        }
    }

    /// Gives each lane of a register the value that its outer lane has.
    #[inline]
    pub(super) fn spread(&mut self, out: u32, source: Source, outer: &Lanes<'_>, parents: &[u8]) {
        let (out, rest) =
            split(&mut self.registers, &self.frame.values, &Lanes { len: LANES, ..*outer }, out);
        let out = &mut out[..parents.len()];
        let values = match source {
            Source::Column(column) => Operand::Many(outer.onward(column)),
            _ => rest.get(source),
        };
        match values {
            Operand::One(value) => out.fill(value),
            Operand::Many(values) => match values.first_chunk::<LANES>() {
                Some(values) => gather(out, parents, |parent| values[parent as usize % LANES]),
                None => gather(out, parents, |parent| *values.get(parent as usize).unwrap_or(&0.0)),
            },
        }
    }

    #[inline(always)]
    pub fn value(&self, value: Val) -> f64 {
        self.frame.values[value.0 as usize]
    }

    #[inline]
    pub fn parts(&self, typed: &Typed) -> Parts {
        std::array::from_fn(|i| typed.parts.get(i).map_or(0.0, |part| self.value(*part)))
    }

    #[inline]
    pub fn operand<'a>(&'a self, source: Source, lanes: &Lanes<'a>) -> Operand<'a> {
        match source {
            Source::Scalar(value) => Operand::One(self.value(value)),
            Source::Register(register) => {
                Operand::Many(&self.registers[register as usize].0[..lanes.len])
            }
            Source::Column(column) => Operand::Many(lanes.column(column)),
        }
    }

    /// An output of a tape that runs along nothing.
    #[inline]
    pub fn scalar(&self, source: Source) -> f64 {
        if let Source::Scalar(value) = source { self.value(value) } else { f64::NAN }
    }

    /// Lends a register for writing, with operands that lie elsewhere.
    #[inline(always)]
    pub fn split<'a, const N: usize>(
        &'a mut self,
        out: u32,
        sources: [Source; N],
        lanes: &Lanes<'a>,
    ) -> (&'a mut [f64], [Operand<'a>; N]) {
        let (out, rest) = split(&mut self.registers, &self.frame.values, lanes, out);
        (out, sources.map(|source| rest.get(source)))
    }

    #[inline]
    pub fn is_exhausted(&self, scene: &Scene<'_>) -> bool {
        self.work > scene.shared.work_limit
    }

    #[inline]
    pub fn compute(&mut self, routine: &Routine, scene: &Scene<'_>) {
        self.run_scalar(routine.scalar(&scene.plan.graph), scene);
    }

    pub fn evaluate(&mut self, formula: &Formula, scene: &Scene<'_>) -> Parts {
        self.compute(&formula.routine, scene);
        self.parts(&formula.value)
    }

    #[inline]
    pub fn run_scalar(&mut self, tape: &Tape, scene: &Scene<'_>) {
        if !tape.steps.is_empty() {
            self.run(tape, scene, &Lanes { len: 1, ..Lanes::default() });
        }
    }

    #[inline]
    pub fn make_room(&mut self, tape: &Tape) {
        if self.registers.len() < tape.registers {
            self.registers.resize(tape.registers, Register([0.0; LANES]));
        }
    }

    pub fn run(&mut self, tape: &Tape, scene: &Scene<'_>, lanes: &Lanes<'_>) {
        self.make_room(tape);
        self.work += (tape.nodes * lanes.len) as u64;
        for step in &tape.steps {
            self.perform(step, scene, lanes);
        }
    }

    #[inline(always)]
    fn perform(&mut self, step: &Step, scene: &Scene<'_>, lanes: &Lanes<'_>) {
        let (out, result) = match step {
            Step::Apply(operations) => return operate(&mut self.frame.values, operations),
            Step::Read(out, read) => (out, self.read(*read, scene)),
            Step::Curve(out, points, x) => {
                (out, curve(&scene.plan.graph.curves[*points as usize], self.value(*x)))
            }
            Step::Fold(out, fold) => (out, self.fold(fold, scene)),
            Step::Claims(out, sense, operands) => {
                (out, others(&self.ties, *sense, operands.map(|operand| self.value(operand))))
            }
            Step::WideClaims(out, sense, sources) => {
                return self.wide_claims(*out, *sense, *sources, lanes);
            }
            Step::WideApply(run) => {
                return operate_along(&mut self.registers, &self.frame.values, lanes, run);
            }
            Step::WideRead(out, read) => return self.wide_read(*out, *read, scene, lanes),
            Step::WideCurve(out, points, x) => {
                let (out, [x]) = self.split(*out, [*x], lanes);
                let points = &scene.plan.graph.curves[*points as usize];
                return (0..).zip(out).for_each(|(lane, out)| *out = curve(points, x.at(lane)));
            }
            Step::WideFold(out, fold) => return self.wide_fold(*out, fold, scene, lanes),
            Step::PairFold(out, fold) => return self.pair_fold(*out, fold, scene, lanes),
        };
        self.frame.values[out.0 as usize] = result;
    }

    fn switch_frame(&mut self, scene: &Scene<'_>) {
        let (index, graph) = (scene.plan.family, &scene.plan.graph);
        if self.idle.len() <= index {
            self.idle.resize(index + 1, Frame::default());
        }
        if let Some(previous) = self.frame.family {
            std::mem::swap(&mut self.frame, &mut self.idle[previous]);
        }
        std::mem::swap(&mut self.frame, &mut self.idle[index]);
        if self.frame.family.is_none() {
            let values = graph.iter().map(|(value, _)| graph.as_constant(value).unwrap_or(0.0));
            let values = values.chain(std::iter::repeat(0.0)).take(graph.len().next_power_of_two());
            self.frame = Frame { values: values.collect(), family: Some(index), valid_for: None };
            self.bound.resize(self.bound.len().max(graph.binders()), 0);
            self.memos.resize(self.memos.len().max(graph.memos()), Memo::default());
        }
    }
}
