//! What an expression can be, given what is known: a guard that holds, a branch that is taken.
//!
//! Every question has a fixed allowance of steps and depth. Past it, an expression's range without
//! any facts is used, which is wider and so still true.

use super::{Graph, Id, Kind, Numbers, Value, arithmetic, builtins, dial};
use smallvec::SmallVec;
use temperament_runtime::ir::{Binary, Builtin, Fold, Type};

const MAX_STEPS: u32 = 400;
const MAX_DEPTH: u32 = 32;
const MAX_FACTS: usize = 96;

/// Expressions, each with all that it can be. A later entry is within an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Known {
    values: Vec<(Id, Value)>,
    reads: u64,
    alike: bool,
}

impl Known {
    /// What is said of an aggregate's variable will hold for every item, as if all were alike.
    pub fn alike() -> Known {
        Known { alike: true, ..Known::default() }
    }

    /// Whether further facts are being dropped.
    pub fn is_full(&self) -> bool {
        self.values.len() >= MAX_FACTS
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Whether this may say anything about an expression that reads that state.
    pub fn concerns(&self, reads: u64) -> bool {
        self.reads & reads != 0
    }
}

#[derive(Clone)]
pub struct Facts<'g> {
    pub graph: &'g Graph<'g>,
    pub known: Known,
    steps: u32,
    depth: u32,
}

impl<'g> Facts<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Facts<'g> {
        Facts::with(graph, Known::default())
    }

    pub fn with(graph: &'g Graph<'g>, known: Known) -> Facts<'g> {
        Facts { graph, known, steps: 0, depth: 0 }
    }

    pub fn value(&mut self, id: Id) -> Value {
        self.steps = 0;
        self.evaluate(id)
    }

    pub fn numbers(&mut self, id: Id) -> Numbers {
        self.value(id).numbers
    }

    /// Takes it as known that the expression is among `wanted`. False if it can't be.
    #[must_use]
    pub fn assume(&mut self, id: Id, wanted: impl Into<Value>) -> bool {
        self.steps = 0;
        self.narrow(id, wanted.into())
    }

    pub(super) fn evaluate(&mut self, id: Id) -> Value {
        let expr = &self.graph[id];
        let mut value = expr.value;
        if !self.known.concerns(expr.reads) {
            return value;
        }
        if !expr.kind.is_state() {
            value = value.intersect(self.deeper(|facts| facts.compute(id)).unwrap_or(value));
        }
        match self.known.values.iter().rev().find(|fact| fact.0 == id) {
            Some(fact) => value.intersect(fact.1),
            None => value,
        }
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.steps >= MAX_STEPS || self.depth >= MAX_DEPTH {
            return None;
        }
        self.steps += 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn record(&mut self, id: Id, value: Value) {
        if !self.known.is_full() {
            self.known.values.push((id, value));
            self.known.reads |= self.graph[id].reads;
        }
    }

    /// From the operands' values.
    pub(super) fn compute(&mut self, id: Id) -> Value {
        let expr = &self.graph[id];
        match (expr.kind, &expr.operands[..]) {
            (Kind::If, &[condition, then, otherwise]) => {
                self.given(condition, true, then).union(self.given(condition, false, otherwise))
            }
            (Kind::Binary(binary @ (Binary::And | Binary::Or)), &[a, b]) => {
                let goes_on = binary == Binary::And;
                let settled = self.evaluate(a).intersect(Value::truth(!goes_on));
                settled.union(self.given(a, goes_on, b))
            }
            (Kind::Aggregate(fold), &[sensed, item, filter, value]) => {
                self.aggregate(fold, sensed, item, filter, value)
            }
            (kind, operands) if kind.is_state() => state(self.graph, kind, operands),
            (_, operands) => {
                let values: SmallVec<[Value; 3]> =
                    operands.iter().map(|&operand| self.evaluate(operand)).collect();
                apply(self.graph, id, &values)
            }
        }
    }

    /// The value of `id` wherever `condition` is `truth`.
    fn given(&mut self, condition: Id, truth: bool, id: Id) -> Value {
        if self.graph[condition].reads & self.graph[id].reads == 0 {
            let possible = self.evaluate(condition).can_be(truth);
            return if possible { self.evaluate(id) } else { Value::NONE };
        }
        let count = self.known.values.len();
        let reads = self.known.reads;
        let possible = self.narrow(condition, Value::truth(truth));
        let value = if possible { self.evaluate(id) } else { Value::NONE };
        self.known.values.truncate(count);
        self.known.reads = reads;
        value
    }

    fn aggregate(&mut self, fold: Fold, sensed: Id, item: Id, filter: Id, value: Id) -> Value {
        let sensed = self.evaluate(sensed);
        if !sensed.can_be(true) {
            return builtins::over_nothing(fold);
        }
        // Another aggregate's variable may share this one's level, but not what is known of it.
        let graph = self.graph;
        let level = self.graph[item].items;
        let is_foreign = |fact: &(Id, Value)| graph[fact.0].items & level != 0;
        let foreign = !self.known.alike && self.known.values.iter().any(is_foreign);
        let outside = foreign.then(|| self.known.values.clone());
        self.known.values.retain(|fact| !foreign || !is_foreign(fact));
        let can_skip = self.evaluate(filter).can_be(false);
        let each = self.given(filter, true, value);
        if let Some(outside) = outside {
            self.known.values = outside;
        }
        let none = sensed.can_be(false) || can_skip;
        let none = if none { builtins::over_nothing(fold) } else { Value::NONE };
        if each.is_empty() { none } else { none.union(builtins::over_some(fold, each.numbers)) }
    }
}

fn state(graph: &Graph, kind: Kind, operands: &[Id]) -> Value {
    let variants = |of: u32| graph.ir.enums[of as usize].variants.len();
    if let Some(slot) = graph.slot(kind, operands) {
        return Value::slot(slot, variants);
    }
    match kind {
        Kind::Tank(index) => Numbers::within(graph.archetype.tanks[index as usize].range).into(),
        Kind::Time => Numbers::between(0.0, dial::DAY).into(),
        Kind::Day => Numbers::between(0.0, f64::MAX).into(),
        Kind::Amount => Numbers::FINITE.into(),
        Kind::Since(_) => Numbers::between(0.0, f64::INFINITY).into(),
        Kind::Quirk | Kind::Die { .. } => Numbers::UNIT.into(),
        Kind::Doing(_) | Kind::Sensed(_) | Kind::Targeting => Value::EITHER,
        Kind::Level(index) => {
            Numbers::within(graph.archetype.item_tanks[index as usize].tank.range).into()
        }
        Kind::Claims => builtins::claims().into(),
        Kind::Target(..) => match graph.type_of(kind, operands) {
            Some(Type::Enum(of)) => Value::variants(variants(of)),
            _ => Value::ITEM,
        },
        Kind::Item { .. } | Kind::Each(_) | Kind::Me(_) | Kind::WithId(..) => Value::ITEM,
        Kind::Source(_) | Kind::Numbered(_) => Value::ITEM_OR_NOTHING,
        _ => Value::ANY,
    }
}

/// An operation that always reads all of its operands.
fn apply(graph: &Graph, id: Id, values: &[Value]) -> Value {
    let expr = &graph[id];
    if values.iter().any(|value| value.is_empty()) {
        return Value::NONE;
    }
    let numbers = || values.iter().map(|value| value.numbers).collect::<SmallVec<[Numbers; 6]>>();
    match (expr.kind, values) {
        (Kind::Number(bits), _) => Numbers::only(f64::from_bits(bits)).into(),
        (Kind::Truth(truth), _) => Value::truth(truth),
        (Kind::Variant(_, index), _) => Value::variant(index),
        (Kind::Nothing(_), _) => Value::NOTHING,
        (Kind::IsSensed, [item]) => Value::truths(item.meets(Value::ITEM), true),
        (Kind::Coordinate(_), [point]) => point.numbers.into(),
        (Kind::Negate, [a]) => a.numbers.negated().into(),
        (Kind::Not, [a]) => a.opposite(),
        (Kind::Binary(Binary::Multiply), [a, _])
            if expr.operands[0] == expr.operands[1] && expr.ty == Some(Type::Number) =>
        {
            arithmetic::square(a.numbers).into()
        }
        (Kind::Binary(binary), &[a, b]) => self::binary(binary, a, b),
        (Kind::Builtin(Builtin::Point), _) => {
            let flat = if values.len() < 3 { Numbers::ZERO } else { Numbers::NONE };
            numbers().into_iter().fold(flat, Numbers::union).into()
        }
        (Kind::Builtin(builtin), _) => builtins::apply(builtin, &numbers()).into(),
        (Kind::Curve(curve), [x]) => {
            builtins::curve(&graph.ir.curves[curve as usize].points, x.numbers).into()
        }
        (Kind::Window { centered }, _) => dial::window(centered, &numbers()).into(),
        _ => Value::ANY,
    }
}

fn binary(binary: Binary, a: Value, b: Value) -> Value {
    let x = a.numbers;
    let y = b.numbers;
    let unordered = x.has_nan() || y.has_nan();
    match binary {
        Binary::Add => arithmetic::add(x, y).into(),
        Binary::Subtract => arithmetic::subtract(x, y).into(),
        Binary::Multiply => arithmetic::multiply(x, y).into(),
        Binary::Divide => arithmetic::divide(x, y).into(),
        Binary::Power => arithmetic::power(x, y).into(),
        Binary::Less => Value::truths(x.low() < y.high(), unordered || x.high() >= y.low()),
        Binary::LessOrEqual => Value::truths(x.low() <= y.high(), unordered || x.high() > y.low()),
        Binary::Equal => equal(a, b),
        Binary::NotEqual => equal(a, b).opposite(),
        // The graph has no `>` or `>=`, and `and` and `or` are lazy.
        Binary::Greater | Binary::GreaterOrEqual | Binary::And | Binary::Or => Value::EITHER,
    }
}

fn equal(a: Value, b: Value) -> Value {
    let shared = a.intersect(b);
    let surely = a == b && (a.is_one_choice() || a.numbers.single().is_some());
    Value::truths(shared.choices != 0 || !shared.numbers.without_nan().is_empty(), !surely)
}
