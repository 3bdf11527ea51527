//! Runs tapes.

use super::Scene;
use super::operation::{Register, operate, operate_along, split};
use super::pairs::PageMemo;
use crate::graph::fault_of;
use crate::graph::{Binder, Operand, PRESENT, Read, Typed, Val};
use crate::handle::Key;
use crate::ir::{PlaceId, Type};
use crate::layout::{self, Parts};
use crate::math::{curve, truth};
use crate::page::{LANES, Lanes, LevelScratch, Page, Rows, SpareExtras, gather};
use crate::plan::{Bundle, Call, Check, Formula};
use crate::tape::{Loop, Routine, Source, Step, Tape};
use crate::ties::{Claim, Ties};
use crate::time;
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
    plan_index: Option<usize>,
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
        if self.frame.plan_index != Some(scene.page.plan_index) {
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

    /// Replaces what [`Read::Given`] reads.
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

    pub fn fault(&mut self, place: PlaceId, count: u64) {
        if count > 0 {
            *self.faults.entry(place).or_default() += count;
        }
    }

    /// Counts the fault that a gate below 0 names. `lane` is the item that isn't among `bound`.
    #[cold]
    pub fn gate_fault(
        &mut self,
        gate: f64,
        bundle: &Bundle,
        scene: &Scene<'_>,
        lane: Option<(Binder, u32)>,
    ) {
        match fault_of(gate) {
            (place, None) => self.fault(place, 1),
            (_, Some(step)) => self.score_fault(step, bundle, scene, lane),
        }
    }

    /// Counts a score that isn't finite: at the step's first term that isn't, or else at its motive.
    #[cold]
    pub fn score_fault(
        &mut self,
        step: usize,
        bundle: &Bundle,
        scene: &Scene<'_>,
        lane: Option<(Binder, u32)>,
    ) {
        let (step, second) = (&bundle.steps[step], self.second.get_or_insert_default());
        second.entry = self.entry;
        second.work = self.work;
        second.enter(scene);
        second.given.clone_from(&self.given);
        second.ties.claims.clone_from(&self.ties.claims);
        second.bound.clone_from(&self.bound);
        if let Some((binder, item)) = lane {
            second.bound[binder.0 as usize] = item;
        }
        second.compute(&step.each_term, scene);
        self.work = second.work;
        second.ties.claims = None;
        let mut terms = step.terms.iter().zip(&step.term_places);
        let faulty = terms.find(|(term, _)| !second.value(**term).is_finite());
        let place = faulty.map_or(step.place, |(_, place)| *place);
        if !self.is_exhausted(scene) {
            self.fault(place, 1);
        }
    }

    /// The place of the first argument that faults, among those that have been computed.
    pub fn faulty_argument(&self, call: &Call) -> Option<PlaceId> {
        let faults = |typed: &Typed| match (typed.ty, self.parts(typed)) {
            (Type::Item(_), parts) => parts[PRESENT] == 0.0,
            (_, parts) => !parts.iter().all(|part| part.is_finite()),
        };
        call.arguments.iter().find(|argument| faults(&argument.0)).map(|argument| argument.1)
    }

    /// Counts the faults among checks that have been computed.
    #[inline]
    pub fn report(&mut self, checks: &[Check]) {
        for Check(faulty, place) in checks {
            self.fault(*place, self.value(*faulty) as u64);
        }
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

    #[inline]
    fn read(&self, read: Read, scene: &Scene<'_>) -> f64 {
        match read {
            Read::Field(binder, column) => {
                scene.list(binder).get(column, self.bound[binder.0 as usize] as usize)
            }
            Read::World(column) => scene.shared.values[column as usize],
            Read::Time => scene.shared.dial.time(),
            Read::Day => scene.shared.dial.day(),
            Read::Step => self.step,
            Read::Amount => self.amount,
            Read::Given(index) => self.given.get(index as usize).copied().unwrap_or(0.0),
            Read::Key => f64::from_bits(scene.key().0),
            Read::Dice => f64::from_bits(scene.dice(self.entry)),
            Read::Number(column) => scene.page.number(column, scene.row),
            Read::Word(column) => f64::from_bits(scene.word(column)),
            Read::Reached(column) => truth(scene.word(layout::CLOCK) >= scene.word(column)),
            Read::Since(column) => since(scene.word(column), scene.word(layout::CLOCK)),
        }
    }

    /// Reads along a page of agents.
    #[inline(never)]
    fn wide_read(&mut self, out: u32, read: Read, scene: &Scene<'_>, lanes: &Lanes<'_>) {
        let page = scene.page;
        let same = match read {
            Read::World(_)
            | Read::Time
            | Read::Day
            | Read::Step
            | Read::Amount
            | Read::Given(_) => self.read(read, scene),
            _ => 0.0,
        };
        let (out, clocks) =
            (&mut self.registers[out as usize].0[..lanes.len], page.words(layout::CLOCK));
        match read {
            Read::World(_)
            | Read::Time
            | Read::Day
            | Read::Step
            | Read::Amount
            | Read::Given(_) => out.fill(same),
            Read::Number(column) => out.copy_from_slice(page.numbers(column)),
            Read::Key => out
                .iter_mut()
                .zip(&page.agents)
                .for_each(|(out, agent)| *out = f64::from_bits(agent.key.0)),
            Read::Word(column) | Read::Reached(column) | Read::Since(column) => {
                read_words(out, read, page.words(column), clocks)
            }
            Read::Dice => {
                let mut dice = [0; LANES];
                scene.dice_along(self.entry, &mut dice[..lanes.len]);
                read_words(out, read, &dice[..lanes.len], clocks);
            }
            Read::Field(binder, column) => {
                let items = page.sense(scene.plan.graph.sense(binder)).all();
                for row in self.wanted.iter() {
                    out[row] = items.get(column, self.targets[row] as usize);
                }
            }
        }
    }

    #[inline(never)]
    fn wide_claims(
        &mut self,
        out: u32,
        sense: Option<u32>,
        sources: [Source; 3],
        lanes: &Lanes<'_>,
    ) {
        let (out, rest) = split(&mut self.registers, &self.frame.values, lanes, out);
        let operands = sources.map(|source| rest.get(source));
        for (lane, out) in out.iter_mut().enumerate() {
            *out = others(&self.ties, sense, operands.map(|operand| operand.at(lane)));
        }
    }

    /// Gives NaN once the work limit is passed.
    #[inline(never)]
    fn fold(&mut self, fold: &Loop, scene: &Scene<'_>) -> f64 {
        let item = fold
            .memo
            .and_then(|(_, binder)| binder)
            .map_or(0, |binder| self.bound[binder.0 as usize]);
        if let Some(known) = self.memo(fold, scene).and_then(|results| results[item as usize]) {
            return known;
        }
        let list = scene.list(fold.binder);
        let mut result = fold.fold.identity();
        for lanes in list.blocks() {
            self.work += lanes.len as u64;
            if self.is_exhausted(scene) {
                return f64::NAN;
            }
            self.run(&fold.body, scene, &lanes);
            let values = self.operand(fold.value, &lanes);
            result = (0..lanes.len)
                .fold(result, |so_far, lane| fold.fold.combine(so_far, values.at(lane)));
        }
        if let Some(results) = self.memo(fold, scene) {
            results[item as usize] = Some(result);
        }
        result
    }

    #[inline(never)]
    fn wide_fold(&mut self, out: u32, fold: &Loop, scene: &Scene<'_>, lanes: &Lanes<'_>) {
        let mut results = [fold.fold.identity(); LANES];
        let results = &mut results[..lanes.len];
        let known = self.memo(fold, scene).is_some_and(|memo| {
            let all = (0..lanes.len).all(|lane| memo[lanes.item(lane) as usize].is_some());
            for (lane, result) in results.iter_mut().enumerate().filter(|_| all) {
                *result = memo[lanes.item(lane) as usize].unwrap_or(f64::NAN);
            }
            all
        });
        if !known {
            for item in 0..scene.list(fold.binder).len() {
                self.work += lanes.len as u64;
                if self.is_exhausted(scene) {
                    results.fill(f64::NAN);
                    break;
                }
                self.bound[fold.binder.0 as usize] = item as u32;
                self.run(&fold.body, scene, lanes);
                crate::graph::accumulate(fold.fold, results, self.operand(fold.value, lanes));
            }
            if let Some(memo) = self.memo(fold, scene) {
                (0..lanes.len)
                    .for_each(|lane| memo[lanes.item(lane) as usize] = Some(results[lane]));
            }
        }
        self.registers[out as usize].0[..lanes.len].copy_from_slice(results);
    }

    fn memo(&mut self, fold: &Loop, scene: &Scene<'_>) -> Option<&mut [Option<f64>]> {
        let (index, binder) = fold.memo?;
        let memo = &mut self.memos[index as usize];
        if memo.visit != self.visit {
            memo.visit = self.visit;
            memo.results.clear();
            memo.results.resize(binder.map_or(1, |binder| scene.list(binder).len()), None);
        }
        Some(&mut memo.results)
    }

    fn switch_frame(&mut self, scene: &Scene<'_>) {
        let (plan_index, graph) = (scene.page.plan_index, &scene.plan.graph);
        if self.idle.len() <= plan_index {
            self.idle.resize(plan_index + 1, Frame::default());
        }
        if let Some(previous) = self.frame.plan_index {
            std::mem::swap(&mut self.frame, &mut self.idle[previous]);
        }
        std::mem::swap(&mut self.frame, &mut self.idle[plan_index]);
        if self.frame.plan_index.is_none() {
            let values = graph.iter().map(|(value, _)| graph.as_constant(value).unwrap_or(0.0));
            let values = values.chain(std::iter::repeat(0.0)).take(graph.len().next_power_of_two());
            self.frame =
                Frame { values: values.collect(), plan_index: Some(plan_index), valid_for: None };
            self.bound.resize(self.bound.len().max(graph.binders()), 0);
            self.memos.resize(self.memos.len().max(graph.memos()), Memo::default());
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn read_words(out: &mut [f64], read: Read, words: &[u64], clocks: &[u64]) {
    let (words, clocks) = (&words[..out.len()], &clocks[..out.len()]);
    match read {
        Read::Reached(_) => {
            for row in 0..out.len() {
                out[row] = truth(clocks[row] >= words[row]);
            }
        }
        Read::Since(_) => {
            for row in 0..out.len() {
                out[row] = since(words[row], clocks[row]);
            }
        }
        _ => {
            for row in 0..out.len() {
                out[row] = f64::from_bits(words[row]);
            }
        }
    }
}

#[inline(always)]
fn others(ties: &Ties, sense: Option<u32>, operands: [f64; 3]) -> f64 {
    let [id, variant, key] = operands.map(f64::to_bits);
    let claim = Claim { sense, id, variant };
    ties.claims.as_ref().map_or(0.0, |claims| claims.others(claim, Key(key)) as f64)
}

#[inline(always)]
fn since(then: u64, clock: u64) -> f64 {
    let seconds = time::seconds(clock.saturating_sub(then));
    if then == time::NEVER { f64::INFINITY } else { seconds }
}
