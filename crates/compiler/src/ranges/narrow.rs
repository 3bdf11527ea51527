//! Works backwards from what an expression is to what its operands must be.

use super::{Facts, Id, Kind, Numbers, Value, builtins};
use temperament_runtime::ir::{Binary, Builtin, Type};

const INFINITY: f64 = f64::INFINITY;

impl Facts<'_> {
    /// Records that the expression is among `wanted`. False if it can't be.
    pub(super) fn narrow(&mut self, id: Id, wanted: Value) -> bool {
        let before = self.evaluate(id);
        let after = before.intersect(wanted);
        if after.is_empty() {
            return false;
        }
        if after == before {
            return true;
        }
        let possible = self.deeper(|facts| facts.narrow_operands(id, after)).unwrap_or(true);
        self.record(id, after);
        possible
    }

    fn narrow_operands(&mut self, id: Id, value: Value) -> bool {
        let expr = &self.graph[id];
        match (expr.kind, &expr.operands[..]) {
            (Kind::Not, &[a]) => self.narrow(a, value.opposite()),
            (Kind::IsSensed, &[item]) => value.can_be(false) || self.narrow(item, Value::ITEM),
            (Kind::Negate, &[a]) => self.narrow(a, value.numbers.negated().into()),
            (Kind::Builtin(Builtin::Abs), &[a]) => {
                self.narrow(a, value.numbers.union(value.numbers.negated()).into())
            }
            (Kind::If, &[condition, then, otherwise]) => {
                if self.evaluate(then).intersect(value).is_empty() {
                    self.narrow(condition, Value::FALSE) && self.narrow(otherwise, value)
                } else if self.evaluate(otherwise).intersect(value).is_empty() {
                    self.narrow(condition, Value::TRUE) && self.narrow(then, value)
                } else {
                    true
                }
            }
            (Kind::Aggregate(fold), &[sensed, ..]) => {
                let can_be_empty = !builtins::over_nothing(fold).intersect(value).is_empty();
                can_be_empty || self.narrow(sensed, Value::TRUE)
            }
            (Kind::Binary(binary), &[a, b]) if expr.ty == Some(Type::Number) => {
                self.narrow_arithmetic(binary, a, b, value.numbers)
            }
            (Kind::Binary(binary), &[a, b]) if value.is_one_choice() => {
                self.narrow_condition(binary, a, b, value.can_be(true))
            }
            _ => true,
        }
    }

    fn narrow_condition(&mut self, binary: Binary, a: Id, b: Id, truth: bool) -> bool {
        let wanted = Value::truth(truth);
        match (binary, truth) {
            (Binary::And, true) | (Binary::Or, false) => {
                self.narrow(a, wanted) && self.narrow(b, wanted)
            }
            (Binary::And, false) | (Binary::Or, true) => {
                (self.evaluate(a).can_be(truth) || self.narrow(b, wanted))
                    && (self.evaluate(b).can_be(truth) || self.narrow(a, wanted))
            }
            (Binary::Less | Binary::LessOrEqual, true) => {
                self.narrow_order(a, b, binary == Binary::Less, false)
            }
            (Binary::Less | Binary::LessOrEqual, false) => {
                self.narrow_order(b, a, binary != Binary::Less, true)
            }
            (Binary::Equal, true) | (Binary::NotEqual, false) => {
                let mut shared = self.evaluate(a).intersect(self.evaluate(b));
                shared.numbers = shared.numbers.without_nan();
                self.narrow(a, shared) && self.narrow(b, shared)
            }
            (Binary::Equal, false) | (Binary::NotEqual, true) => {
                self.narrow_unlike(a, b) && self.narrow_unlike(b, a)
            }
            _ => true,
        }
    }

    /// `small` is below `large`. When a comparison is false, either may be NaN instead.
    fn narrow_order(&mut self, small: Id, large: Id, strictly: bool, or_nan: bool) -> bool {
        let below = self.evaluate(small).numbers;
        let above = self.evaluate(large).numbers;
        let low = below.low();
        let high = above.high();
        let (low, high) = if strictly { (low.next_up(), high.next_down()) } else { (low, high) };
        let up_to = Numbers::between(-INFINITY, high).with_nan_if(or_nan);
        let from = Numbers::between(low, INFINITY).with_nan_if(or_nan);
        ((or_nan && above.has_nan()) || self.narrow(small, up_to.into()))
            && ((or_nan && below.has_nan()) || self.narrow(large, from.into()))
    }

    fn narrow_unlike(&mut self, id: Id, other: Id) -> bool {
        let other = self.evaluate(other);
        match (self.graph[id].ty, other.numbers.single()) {
            (Some(Type::Number), Some(number)) => {
                let rest = self.evaluate(id).numbers.without(number);
                self.narrow(id, rest.into())
            }
            _ => !other.is_one_choice() || self.narrow(id, Value::choices(!other.choices)),
        }
    }

    /// Sees through arithmetic with a fixed number, as in `1 - health / 100 > 0.7`.
    fn narrow_arithmetic(&mut self, binary: Binary, a: Id, b: Id, result: Numbers) -> bool {
        let fixed = |facts: &Self, id: Id| {
            facts.graph[id].value.numbers.single().filter(|k| k.is_finite() && *k != 0.0)
        };
        let (id, allowed) = match (binary, fixed(self, a), fixed(self, b)) {
            (Binary::Add, Some(k), _) => (b, preimage(result, |x| k + x)),
            (Binary::Add, _, Some(k)) => (a, preimage(result, |x| x + k)),
            (Binary::Subtract, Some(k), _) => (b, preimage(result, |x| k - x)),
            (Binary::Subtract, _, Some(k)) => (a, preimage(result, |x| x - k)),
            (Binary::Multiply, Some(k), _) => (b, preimage(result, |x| k * x)),
            (Binary::Multiply, _, Some(k)) => (a, preimage(result, |x| x * k)),
            (Binary::Divide, _, Some(k)) => (a, preimage(result, |x| x / k)),
            _ => return true,
        };
        self.narrow(id, allowed.into())
    }
}

/// The arguments for which a monotonic function is within the bounds of `result`. Searching the
/// floats is exact, where an inverse formula would round differently from the function.
fn preimage(result: Numbers, function: impl Fn(f64) -> f64) -> Numbers {
    let sign = function(INFINITY).signum();
    let rising = |rank: i64| function(sign * float(rank));
    let low = result.low();
    let high = result.high();
    let from = first(|rank| rising(rank) >= low);
    let beyond = first(|rank| rising(rank) > high);
    let found = if from < beyond {
        Numbers::between(float(from), float(beyond - 1))
    } else {
        Numbers::NONE
    };
    if sign < 0.0 { found.negated() } else { found }.with_nan_if(result.has_nan())
}

/// The rank of the lowest float that passes a test which all higher ones pass too.
fn first(passes: impl Fn(i64) -> bool) -> i64 {
    let top = INFINITY.to_bits() as i64;
    let mut low = -top;
    let mut high = top + 1;
    while low < high {
        let middle = (low >> 1) + (high >> 1) + (low & high & 1);
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

/// The float that is `rank` steps from zero.
fn float(rank: i64) -> f64 {
    let size = f64::from_bits(rank.unsigned_abs());
    if rank < 0 { -size } else { size }
}
