//! One archetype's expressions as a graph of floats, inlined, folded and shared.
//!
//! Each value knows what it varies with. That alone decides where it is computed: once at load,
//! once for the world, once for an agent, or inside a loop over a sense.

mod builtin;
mod function;
mod inline;
mod item;

pub(crate) use function::each_form;
pub use function::{CHUNK, Function, Operand, accumulate, apply_along};
pub use inline::{Body, Inliner, Scope, Situation, Typed};
pub use item::{PRESENT, RECALLED, SENSED};

use crate::ir::PlaceId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::sync::Arc;

/// A value of the graph. It reads only values with lower numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Val(pub u32);

/// A variable that runs over one of an agent's lists, which is its "sense" here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Binder(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    Constant(u64),
    Read(Read),
    /// Unused operands are [`Graph::ZERO`].
    Apply(Function, [Val; 3]),
    Curve(u32, Val),
    Fold(Fold, Binder, Val),
    /// How many other agents have a claim: its sense, and then its id, its variant and the agent's key.
    Claims(Option<u32>, [Val; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    World(u32),
    Time,
    Day,
    /// Seconds in the step that is being taken.
    Step,
    /// The amount of the event that is being emitted.
    Amount,
    /// What the machine has been given: an event's source, or the ids of a candidate's targets.
    Given(u32),
    /// The bits of the agent's key.
    Key,
    /// One of the agent's number columns.
    Number(u32),
    /// The bits of one of its word columns.
    Word(u32),
    /// Seconds since the time in a word column.
    Since(u32),
    /// Whether the deadline in a word column has come.
    Reached(u32),
    /// The throw of the entry that is being decided.
    Dice,
    /// A column of the item that the binder stands at. Column 0 is the id.
    Field(Binder, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Min,
    Max,
    /// The last that isn't NaN.
    Find,
    /// Of ids' bits.
    LeastId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    Never,
    ByWorld,
    ByAgent,
}

#[derive(Clone, Debug)]
pub struct Info {
    pub def: Def,
    pub varies: Varies,
    /// The binders that it reads and doesn't itself loop over, in rising order.
    pub binders: SmallVec<[Binder; 4]>,
    /// Whether it takes a loop over a sense to compute.
    pub folds: bool,
}

/// What a fold's body reads from outside its loop, and where its results are kept.
#[derive(Clone, Debug)]
pub struct Loop {
    pub captures: Vec<Val>,
    pub memo: u32,
}

#[derive(Debug, Default)]
pub struct Graph {
    values: Vec<Info>,
    known: FxHashMap<Def, Val>,
    known_binders: FxHashMap<(u32, u32), Binder>,
    /// By the address of their points.
    known_curves: FxHashMap<usize, usize>,
    loops: FxHashMap<Val, Loop>,
    /// Each binder's sense, and its number among that sense's binders.
    binders: Vec<(u32, u32)>,
    pub curves: Vec<Arc<[(f64, f64)]>>,
    /// Counts against the limit on an archetype's size.
    pub effort: usize,
    /// Whether a claim has been read.
    pub reads_claims: bool,
}

impl Graph {
    pub const ZERO: Val = Val(0);
    pub const ONE: Val = Val(1);

    pub fn new() -> Graph {
        let mut graph = Graph::default();
        graph.constant(0.0);
        graph.constant(1.0);
        graph
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Val, &Info)> {
        (0..).map(Val).zip(&self.values)
    }

    pub fn info(&self, value: Val) -> &Info {
        &self.values[value.0 as usize]
    }

    pub fn as_constant(&self, value: Val) -> Option<f64> {
        match self.info(value).def {
            Def::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// What must be known before the value can be computed.
    pub fn operands(&self, value: Val) -> &[Val] {
        match &self.info(value).def {
            Def::Constant(_) | Def::Read(_) => &[],
            Def::Apply(_, operands) | Def::Claims(_, operands) => operands,
            Def::Curve(_, x) => std::slice::from_ref(x),
            Def::Fold(..) => &self.loops[&value].captures,
        }
    }

    pub fn memo(&self, fold: Val) -> u32 {
        self.loops[&fold].memo
    }

    pub fn memos(&self) -> usize {
        self.loops.len()
    }

    pub fn binders(&self) -> usize {
        self.binders.len()
    }

    pub fn sense(&self, binder: Binder) -> usize {
        self.binders[binder.0 as usize].0 as usize
    }

    /// Which of its sense's binders it is.
    pub fn number(&self, binder: Binder) -> u32 {
        self.binders[binder.0 as usize].1
    }

    /// Motives that loop over the same sense get the same binder, and so share their values.
    pub fn binder(&mut self, sense: u32, number: u32) -> Binder {
        *self.known_binders.entry((sense, number)).or_insert_with(|| {
            self.binders.push((sense, number));
            Binder(self.binders.len() as u32 - 1)
        })
    }

    /// The values that `roots` need, in an order fit to compute them, not looking past `stop`.
    pub fn needed(&self, roots: &[Val], stop: impl Fn(Val) -> bool) -> Vec<Val> {
        let mut seen = FxHashSet::default();
        let mut pending = roots.to_vec();
        let mut needed = Vec::new();
        while let Some(value) = pending.pop() {
            if !stop(value) && seen.insert(value) {
                needed.push(value);
                pending.extend(self.operands(value));
            }
        }
        needed.sort_unstable();
        needed
    }

    /// What a loop over the binder needs from outside it, besides what is the same for every agent.
    pub fn captures(&self, roots: &[Val], binder: Binder) -> Vec<Val> {
        let inside = self.needed(roots, |value| !self.info(value).binders.contains(&binder));
        let mut captures = self.frontier(roots, &inside);
        captures.retain(|value| self.info(*value).varies == Varies::ByAgent);
        captures
    }

    /// The values at which [`Graph::needed`] stops.
    pub fn frontier(&self, roots: &[Val], needed: &[Val]) -> Vec<Val> {
        let read = roots.iter().chain(needed.iter().flat_map(|value| self.operands(*value)));
        let mut edge: Vec<Val> =
            read.copied().filter(|value| needed.binary_search(value).is_err()).collect();
        edge.sort_unstable();
        edge.dedup();
        edge
    }

    pub fn constant(&mut self, value: f64) -> Val {
        self.word(value.to_bits())
    }

    pub fn word(&mut self, bits: u64) -> Val {
        self.add(Def::Constant(bits))
    }

    pub fn read(&mut self, what: Read) -> Val {
        self.add(Def::Read(what))
    }

    /// Each of the first `count` number columns that it reads, with its value.
    pub fn loads(&self, count: u32) -> Vec<(Val, u32)> {
        let load = |column| Some((*self.known.get(&Def::Read(Read::Number(column)))?, column));
        (0..count).filter_map(load).collect()
    }

    /// The operand of [`Function::Admit`] that names a place, and perhaps the step whose score it is.
    pub fn fault(&mut self, place: PlaceId, step: Option<usize>) -> Val {
        let code = step.map_or(0, |step| step as u64 + 1) << 32 | u64::from(place.0);
        self.constant(-1.0 - code as f64)
    }

    pub fn curve(&mut self, points: &Arc<[(f64, f64)]>, x: Val) -> Val {
        if let Some(x) = self.as_constant(x) {
            return self.constant(crate::math::curve(points, x));
        }
        let index = *self.known_curves.entry(points.as_ptr().addr()).or_insert_with(|| {
            self.curves.push(points.clone());
            self.curves.len() - 1
        });
        self.add(Def::Curve(index as u32, x))
    }

    pub fn claims(&mut self, sense: Option<u32>, id: Val, variant: Val) -> Val {
        self.reads_claims = true;
        let key = self.read(Read::Key);
        self.add(Def::Claims(sense, [id, variant, key]))
    }

    pub fn fold(&mut self, fold: Fold, binder: Binder, body: Val) -> Val {
        let value = self.add(Def::Fold(fold, binder, body));
        if !self.loops.contains_key(&value) {
            let inside = self.needed(&[body], |read| !self.info(read).binders.contains(&binder));
            self.effort += inside.len() / 4;
            let captures = self.frontier(&[body], &inside);
            self.loops.insert(value, Loop { captures, memo: self.loops.len() as u32 });
        }
        value
    }

    pub fn apply<const N: usize>(&mut self, function: Function, given: [Val; N]) -> Val {
        let operands = std::array::from_fn(|i| given.get(i).copied().unwrap_or(Graph::ZERO));
        if let [Some(a), Some(b), Some(c)] = operands.map(|operand| self.as_constant(operand)) {
            return self.constant(function.apply([a, b, c]));
        }
        match self.simplify(function, operands) {
            Some(simpler) => simpler,
            None => self.add(Def::Apply(function, operands)),
        }
    }

    /// Rewrites that leave every result's bits as they were.
    fn simplify(&mut self, function: Function, [a, b, c]: [Val; 3]) -> Option<Val> {
        use Function::*;
        const ZERO: Val = Graph::ZERO;
        const ONE: Val = Graph::ONE;
        Some(match (function, a, b) {
            (Multiply | Divide | And, kept, ONE) | (Multiply | And | Then, ONE, kept) => kept,
            (Or | Subtract, kept, ZERO) | (Or, ZERO, kept) | (Then, kept, ONE) => kept,
            (And, _, ZERO) | (And | Then, ZERO, _) => ZERO,
            (Or, _, ONE) | (Or, ONE, _) => ONE,
            (Select, ONE, _) => b,
            (Select, ZERO, _) => c,
            (Select, ..) if b == c => b,
            (SameId, ..) if a == b => ONE,
            // A level's column may hold NaN, but is read only through `OrElse`.
            (Finite, ..)
                if matches!(self.info(a).def, Def::Read(Read::Number(_) | Read::Field(..))) =>
            {
                ONE
            }
            (Taint, ..) if self.as_constant(b).is_some_and(|b| !b.is_nan()) => a,
            (Power, ..) if self.as_constant(b) == Some(2.0) => self.apply(Multiply, [a, a]),
            (Multiply, ..) if a == b => {
                let [x, y, _] = self.fusable(Subtract, a, b)?;
                self.apply(GapSquared, [x, y])
            }
            (Multiply, ..) => self.fuse(Multiply, Multiply3, a, b)?,
            (Add, ..) => self
                .fuse(GapSquared, GapSquaredAdd, a, b)
                .or_else(|| self.fuse(Multiply, MultiplyAdd, a, b))?,
            (Divide, ..) => {
                let [x, y, _] = self.fusable(Add, b, a)?;
                self.apply(DivideBySum, [a, x, y])
            }
            _ => return None,
        })
    }

    /// Merges a commutative operation with whichever operand is an `inner` one.
    fn fuse(&mut self, inner: Function, fused: Function, a: Val, b: Val) -> Option<Val> {
        let mut sides = [(b, a), (a, b)].into_iter();
        let ([x, y, _], other) =
            sides.find_map(|(side, other)| Some((self.fusable(inner, side, other)?, other)))?;
        Some(self.apply(fused, [x, y, other]))
    }

    /// The operands of `value`, unless merging it with `other` would move it into a deeper loop.
    fn fusable(&self, function: Function, value: Val, other: Val) -> Option<[Val; 3]> {
        let (info, other) = (self.info(value), self.info(other));
        let as_deep = info.varies >= other.varies
            && other.binders.iter().all(|binder| info.binders.contains(binder));
        match info.def {
            Def::Apply(found, operands) if found == function && as_deep => Some(operands),
            _ => None,
        }
    }

    fn add(&mut self, def: Def) -> Val {
        if let Some(known) = self.known.get(&def) {
            return *known;
        }
        let mut info = Info { def, varies: Varies::Never, binders: SmallVec::new(), folds: false };
        let mut include = |operand: &Val| {
            let read = self.info(*operand);
            info.varies = info.varies.max(read.varies);
            info.folds |= read.folds;
            info.binders.extend_from_slice(&read.binders);
        };
        match def {
            Def::Constant(_) => {}
            Def::Read(Read::World(_) | Read::Time | Read::Day | Read::Step) => {
                info.varies = Varies::ByWorld
            }
            Def::Read(read) => {
                info.varies = Varies::ByAgent;
                if let Read::Field(binder, _) = read {
                    info.binders.push(binder);
                }
            }
            Def::Apply(_, operands) | Def::Claims(_, operands) => operands.iter().for_each(include),
            Def::Curve(_, x) => include(&x),
            Def::Fold(_, binder, body) => {
                include(&body);
                info.binders.retain(|free| *free != binder);
                info.varies = Varies::ByAgent;
                info.folds = true;
            }
        }
        info.binders.sort_unstable();
        info.binders.dedup();
        let value = Val(self.values.len() as u32);
        self.values.push(info);
        self.known.insert(def, value);
        value
    }

    /// Frees what only building needed.
    pub fn seal(&mut self) {
        self.known = FxHashMap::default();
        self.known_binders = FxHashMap::default();
        self.known_curves = FxHashMap::default();
        self.values.shrink_to_fit();
    }
}

/// The place that a gate below 0 names, and the step if it is that one's score.
pub fn fault_of(gate: f64) -> (PlaceId, Option<usize>) {
    let code = (-1.0 - gate) as u64;
    (PlaceId(code as u32), ((code >> 32) as usize).checked_sub(1))
}

impl Fold {
    pub fn identity(self) -> f64 {
        match self {
            Fold::Sum => 0.0,
            Fold::Min => f64::INFINITY,
            Fold::Max => f64::NEG_INFINITY,
            Fold::Find => f64::NAN,
            Fold::LeastId => f64::from_bits(u64::MAX),
        }
    }

    #[inline(always)]
    pub fn combine(self, so_far: f64, next: f64) -> f64 {
        match self {
            Fold::Sum => so_far + next,
            Fold::Min => crate::math::min(so_far, next),
            Fold::Max => crate::math::max(so_far, next),
            Fold::Find => Function::OrElse.apply([next, so_far, 0.0]),
            Fold::LeastId => f64::from_bits(so_far.to_bits().min(next.to_bits())),
        }
    }
}
