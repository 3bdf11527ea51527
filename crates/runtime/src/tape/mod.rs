//! Orders graph values into tapes, and gives the columnar ones registers.

mod operation;
mod work;

pub use operation::{Run, Term, WideOperation};
pub use work::{Survey, Work};

use crate::graph::{Binder, Def, Fold, Function, Graph, Read, Val, Varies};
use operation::{Operation, regroup};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::OnceLock;

#[derive(Debug, Default)]
pub struct Tape {
    pub steps: Vec<Step>,
    /// How many values it computes.
    pub nodes: usize,
    /// How many registers must exist.
    pub registers: usize,
}

/// Where a value is found once its tape has run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Scalar(Val),
    Register(u32),
    /// A column of the lanes themselves, read in place.
    Column(u32),
}

#[derive(Debug)]
pub enum Step {
    /// Operations on single values, gathered so that a tight loop can run them.
    Apply(Vec<Run>),
    Read(Val, Read),
    Curve(Val, u32, Val),
    Claims(Val, Option<u32>, [Val; 3]),
    /// One result, from a body that runs along the sense's items.
    Fold(Val, Box<Loop>),
    WideApply(Vec<WideOperation>),
    WideRead(u32, Read),
    WideCurve(u32, u32, Source),
    WideClaims(u32, Option<u32>, [Source; 3]),
    /// A result for each lane, from a body that runs once for each item.
    WideFold(u32, Box<Loop>),
    /// A result for each lane, from a body that runs along the items of all the lanes' agents.
    PairFold(u32, Box<PairFold>),
}

#[derive(Debug)]
pub struct PairFold {
    pub fold: Fold,
    pub pairs: PairLoop,
    /// A result that depends on no variable is kept for the rest of the page.
    pub memo: Option<u32>,
    /// Whether it needs another fold's result from outside its loop.
    pub reads_a_fold: bool,
}

/// A tape that runs along pairs of an outer lane and an item of that lane's agent.
#[derive(Debug)]
pub struct PairLoop {
    pub sense: usize,
    /// The items' columns that it needs, in rising order.
    pub fields: Vec<u32>,
    /// The outer lanes' values that it needs, each with the register to spread it into.
    pub given: Vec<(Source, u32)>,
    pub tape: Tape,
    pub outputs: Vec<Source>,
    /// Whether it has a loop inside.
    pub is_nested: bool,
}

#[derive(Debug)]
pub struct Loop {
    pub fold: Fold,
    pub binder: Binder,
    pub body: Tape,
    pub value: Source,
    /// A result that depends on at most one variable is kept for the rest of the decision.
    pub memo: Option<(u32, Option<Binder>)>,
}

/// Values that are wanted together. Their tapes are made when first needed.
#[derive(Debug, Default)]
pub struct Routine {
    outputs: Vec<Val>,
    scalar: OnceLock<Tape>,
    wide: OnceLock<Wide>,
}

/// A tape that runs along a page of agents.
#[derive(Debug)]
pub struct Wide {
    pub tape: Tape,
    pub outputs: Vec<Source>,
}

impl Tape {
    /// Computes the values that are the same for every agent.
    pub fn shared(graph: &Graph) -> Tape {
        let values = graph.iter().filter(|(_, info)| info.varies == Varies::ByWorld);
        let steps: Vec<Step> = values.map(|(value, info)| scalar_step(value, info.def)).collect();
        let nodes = steps.len();
        Tape::of(steps, nodes)
    }

    fn of(steps: Vec<Step>, nodes: usize) -> Tape {
        let mut tape = Tape { nodes, ..Tape::default() };
        for step in steps {
            match (tape.steps.last_mut(), step) {
                (Some(Step::Apply(run)), Step::Apply(more)) => run.extend(more),
                (Some(Step::WideApply(run)), Step::WideApply(more)) => run.extend(more),
                (_, step) => tape.steps.push(step),
            }
        }
        for step in &mut tape.steps {
            if let Step::Apply(run) = step {
                *run = regroup(std::mem::take(run));
            }
        }
        tape
    }
}

impl Routine {
    pub fn new(outputs: impl IntoIterator<Item = Val>) -> Routine {
        Routine { outputs: outputs.into_iter().collect(), ..Routine::default() }
    }

    #[inline]
    pub fn outputs(&self) -> &[Val] {
        &self.outputs
    }

    #[inline]
    pub fn scalar(&self, graph: &Graph) -> &Tape {
        self.scalar
            .get_or_init(|| Scheduler::new(graph, Lane::None, &self.outputs).tape(&self.outputs))
    }

    #[inline]
    pub fn wide(&self, graph: &Graph) -> &Wide {
        self.wide.get_or_init(|| Wide::new(graph, &self.outputs))
    }
}

impl Wide {
    fn new(graph: &Graph, outputs: &[Val]) -> Wide {
        let mut scheduler = Scheduler::new(graph, Lane::Agents, outputs);
        let tape = scheduler.tape(outputs);
        let outputs = outputs.iter().map(|output| scheduler.source(*output)).collect();
        Wide { tape, outputs }
    }
}

/// What a tape's columns run along.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    None,
    Agents,
    Items(Binder),
    /// Outer lanes, each paired with each of its agent's items.
    Pairs(Binder),
}

/// Makes a series of tapes, each of which may use what the earlier ones computed.
pub struct Scheduler<'a> {
    graph: &'a Graph,
    lane: Lane,
    placed: FxHashMap<Val, Source>,
    /// Readers still to come. A register is free once its value has none.
    readers: FxHashMap<Val, u32>,
    free: Vec<u32>,
    registers: u32,
}

impl<'a> Scheduler<'a> {
    /// `outputs` is everything that the tapes will be asked for and that must stay readable.
    pub fn new(graph: &'a Graph, lane: Lane, outputs: &[Val]) -> Scheduler<'a> {
        Scheduler::given(graph, lane, outputs, &[])
    }

    /// The same, where an earlier tape has left `given` among the scalars.
    pub fn given(graph: &'a Graph, lane: Lane, outputs: &[Val], given: &[Val]) -> Scheduler<'a> {
        let placed = given.iter().map(|value| (*value, Source::Scalar(*value))).collect();
        let (readers, free) = (FxHashMap::default(), Vec::new());
        let mut scheduler = Scheduler { graph, lane, placed, readers, free, registers: 0 };
        scheduler.count_readers(outputs);
        scheduler
    }

    /// A loop that gives `outputs` for each item. Its captures must have been scheduled.
    pub fn pairs(&self, binder: Binder, outputs: &[Val]) -> PairLoop {
        let graph = self.graph;
        let mut inner = Scheduler::new(graph, Lane::Pairs(binder), &[]);
        inner.registers = self.registers;
        inner.free.clone_from(&self.free);
        let given = graph.captures(outputs, binder).into_iter().map(|value| {
            let register = inner.register();
            inner.placed.insert(value, Source::Register(register));
            (self.source(value), register)
        });
        let given = given.collect();
        inner.count_readers(outputs);
        let inside = graph.needed(outputs, |value| !graph.info(value).binders.contains(&binder));
        let defs = || inside.iter().map(|value| graph.info(*value).def);
        let fields = defs().filter_map(|def| match def {
            Def::Read(Read::Field(_, column)) => Some(column),
            _ => None,
        });
        PairLoop {
            sense: graph.sense(binder),
            fields: Vec::from_iter(fields.chain([0]).collect::<BTreeSet<u32>>()),
            given,
            tape: inner.tape(outputs),
            outputs: outputs.iter().map(|output| inner.source(*output)).collect(),
            is_nested: defs().any(|def| matches!(def, Def::Fold(..))),
        }
    }

    pub fn source(&self, value: Val) -> Source {
        self.find(value).unwrap_or(Source::Scalar(value))
    }

    pub fn register(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.registers += 1;
            self.registers - 1
        })
    }

    pub fn tape(&mut self, wanted: &[Val]) -> Tape {
        let values = self.missing(wanted);
        self.emit(&values)
    }

    fn missing(&self, wanted: &[Val]) -> Vec<Val> {
        self.graph.needed(wanted, |value| self.find(value).is_some())
    }

    fn count_readers(&mut self, outputs: &[Val]) {
        let needed = self.missing(outputs);
        for value in needed.iter().flat_map(|value| self.graph.operands(*value)).chain(outputs) {
            *self.readers.entry(*value).or_default() += 1;
        }
    }

    fn find(&self, value: Val) -> Option<Source> {
        let info = self.graph.info(value);
        match (info.def, self.lane) {
            _ if info.varies != Varies::ByAgent => Some(Source::Scalar(value)),
            (Def::Read(Read::Field(binder, column)), Lane::Items(own) | Lane::Pairs(own))
                if binder == own =>
            {
                Some(Source::Column(column))
            }
            (_, Lane::Pairs(_)) => self.placed.get(&value).copied(),
            (Def::Read(Read::Number(column)), Lane::Agents) => Some(Source::Column(column)),
            (Def::Read(Read::Number(_)), _) => Some(Source::Scalar(value)),
            _ => self.placed.get(&value).copied(),
        }
    }

    fn emit(&mut self, values: &[Val]) -> Tape {
        let mut steps = Vec::new();
        for (at, value) in values.iter().enumerate() {
            let previous = at.checked_sub(1).map(|at| values[at]);
            let is_merged = previous.is_some_and(|sum| self.add_term(&mut steps, sum, *value));
            if !is_merged {
                steps.push(self.step(*value));
            }
            // A value from an earlier tape is read again each time that this one loops.
            for operand in self.graph.operands(*value) {
                if let (Source::Register(register), Ok(_)) =
                    (self.source(*operand), values.binary_search(operand))
                {
                    let readers = self.readers.entry(*operand).or_insert(u32::MAX);
                    *readers -= 1;
                    if *readers == 0 && self.source(*value) != Source::Register(register) {
                        self.free.push(register);
                    }
                }
            }
        }
        Tape { registers: self.registers as usize, ..Tape::of(steps, values.len()) }
    }

    /// If `value` only adds a weighted term to `sum`, which the last step gave and nothing else
    /// reads, has that step do it all. `value` then takes over the register.
    fn add_term(&mut self, steps: &mut [Step], sum: Val, value: Val) -> bool {
        let (Some(Step::WideApply(run)), Def::Apply(Function::MultiplyAdd, [a, b, c])) =
            (steps.last_mut(), self.graph.info(value).def)
        else {
            return false;
        };
        let is_merged = c == sum
            && self.readers.get(&sum) == Some(&1)
            && run.last_mut().is_some_and(|last| last.add_term(self.source(a), self.source(b)));
        if is_merged {
            self.placed.insert(value, self.source(sum));
        }
        is_merged
    }

    fn step(&mut self, value: Val) -> Step {
        let info = self.graph.info(value);
        let is_wide = match self.lane {
            Lane::None => false,
            Lane::Agents | Lane::Pairs(_) => true,
            Lane::Items(binder) => info.binders.contains(&binder),
        };
        if !is_wide {
            self.placed.insert(value, Source::Scalar(value));
            return match info.def {
                Def::Fold(fold, binder, body) => {
                    Step::Fold(value, self.along_items(value, fold, binder, body))
                }
                def => scalar_step(value, def),
            };
        }
        let out = self.register();
        let step = match info.def {
            Def::Apply(function, operands) => {
                let sources = operands.map(|operand| self.source(operand));
                Step::WideApply(vec![WideOperation::Apply(function, out, sources)])
            }
            Def::Read(read) => Step::WideRead(out, read),
            Def::Curve(curve, x) => Step::WideCurve(out, curve, self.source(x)),
            Def::Claims(sense, operands) => {
                Step::WideClaims(out, sense, operands.map(|it| self.source(it)))
            }
            Def::Fold(fold, binder, body) if matches!(self.lane, Lane::Items(_)) => {
                Step::WideFold(out, self.for_each_item(value, fold, binder, body))
            }
            Def::Fold(fold, binder, body) => {
                let (graph, pairs) = (self.graph, self.pairs(binder, &[body]));
                let memo = info.binders.is_empty().then(|| graph.memo(value));
                let reads_a_fold = graph.operands(value).iter().any(|read| graph.info(*read).folds);
                Step::PairFold(out, Box::new(PairFold { fold, pairs, memo, reads_a_fold }))
            }
            Def::Constant(_) => scalar_step(value, info.def),
        };
        self.placed.insert(value, Source::Register(out));
        step
    }

    fn along_items(&mut self, value: Val, fold: Fold, binder: Binder, body: Val) -> Box<Loop> {
        let mut inner =
            Scheduler::given(self.graph, Lane::Items(binder), &[body], self.graph.operands(value));
        inner.registers = self.registers;
        inner.free = std::mem::take(&mut self.free);
        let tape = inner.tape(&[body]);
        self.free = inner.free.clone();
        self.registers = inner.registers;
        Box::new(Loop {
            fold,
            binder,
            body: tape,
            value: inner.source(body),
            memo: self.memo(value),
        })
    }

    fn for_each_item(&mut self, value: Val, fold: Fold, binder: Binder, body: Val) -> Box<Loop> {
        let outer = std::mem::take(&mut self.readers);
        self.count_readers(&[body]);
        let values = self.missing(&[body]);
        let tape = self.emit(&values);
        let found = self.source(body);
        // They all depend on the binder, so another loop must compute them afresh.
        for value in &values {
            self.placed.remove(value);
        }
        self.readers = outer;
        Box::new(Loop { fold, binder, body: tape, value: found, memo: self.memo(value) })
    }

    fn memo(&self, fold: Val) -> Option<(u32, Option<Binder>)> {
        let binders = &self.graph.info(fold).binders;
        (binders.len() <= 1).then(|| (self.graph.memo(fold), binders.first().copied()))
    }
}

/// The step for a value that takes no loop.
fn scalar_step(out: Val, def: Def) -> Step {
    match def {
        Def::Apply(function, operands) => {
            Step::Apply(vec![Run { function, operations: vec![Operation { out, operands }] }])
        }
        Def::Read(read) => Step::Read(out, read),
        Def::Curve(curve, x) => Step::Curve(out, curve, x),
        Def::Claims(sense, operands) => Step::Claims(out, sense, operands),
        Def::Constant(_) | Def::Fold(..) => Step::Apply(Vec::new()),
    }
}
