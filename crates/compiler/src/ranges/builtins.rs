//! Built-in functions, curves and aggregates, on sets of numbers. Each follows the runtime's own
//! order of operations, so that it rounds the same way.

use super::arithmetic::{self, add, divide, loosen, max, min, multiply, nearly_rising};
use super::arithmetic::{rising, square, subtract};
use super::{Numbers, Value};
use temperament_runtime::ir::builtin::{self, Arithmetic, Primitive};
use temperament_runtime::ir::{Builtin, Fold};

const INFINITY: f64 = f64::INFINITY;

/// No sense has enough items for a sum of smaller numbers than this to overflow.
const SAFE_TO_SUM: f64 = 1e290;
/// Past this many points, a curve is taken to reach any height.
const MAX_CURVE_POINTS: usize = 1_000;

pub fn apply(builtin: Builtin, arguments: &[Numbers]) -> Numbers {
    match (builtin, arguments) {
        // One set stands for all of a point's coordinates.
        (Builtin::Distance, &[p, q]) => builtin::distance(&mut Bounds, [p; 3], [q; 3]),
        _ => builtin.apply(&mut Bounds, arguments).unwrap_or(Numbers::ANY),
    }
}

/// Works the runtime's formulas on sets.
struct Bounds;

impl Arithmetic for Bounds {
    type Number = Numbers;

    fn of(&mut self, primitive: Primitive<Numbers>) -> Numbers {
        let when = |holds: bool, these| if holds { these } else { Numbers::NONE };
        let either = |x: Numbers, y: Numbers, can_hold, can_fail| {
            let can_fail = can_fail || x.has_nan() || y.has_nan();
            when(can_hold, Numbers::only(1.0)).union(when(can_fail, Numbers::ZERO))
        };
        match primitive {
            Primitive::Constant(number) => Numbers::only(number),
            Primitive::Add(a, b) => add(a, b),
            Primitive::Subtract(a, b) => subtract(a, b),
            Primitive::Multiply(a, b) | Primitive::And(a, b) => multiply(a, b),
            Primitive::Square(x) => square(x),
            Primitive::Abs(x) => arithmetic::abs(x),
            Primitive::Floor(x) => rising(x, f64::floor),
            Primitive::Ceil(x) => rising(x, f64::ceil),
            Primitive::Round(x) => rising(x, f64::round),
            Primitive::Sqrt(x) => rising(x, f64::sqrt),
            Primitive::Exp(x) => exp(x),
            Primitive::Ln(x) => nearly_rising(x, libm::log),
            Primitive::Sin(x) => wave(x, libm::sin),
            Primitive::Cos(x) => wave(x, libm::cos),
            Primitive::Min(a, b) => min(a, b),
            Primitive::Max(a, b) => max(a, b),
            Primitive::Modulo(x, m) => modulo(x, m),
            Primitive::Lerp(a, b, t) => lerp(a, b, t),
            Primitive::Linear(x, from, to) => linear(x, from, to),
            Primitive::Logistic(x, midpoint, steepness) => {
                let one = Numbers::only(1.0);
                divide(one, add(one, exp(multiply(steepness.negated(), subtract(x, midpoint)))))
            }
            Primitive::Less(x, y) => either(x, y, x.low() < y.high(), x.high() >= y.low()),
            Primitive::LessOrEqual(x, y) => either(x, y, x.low() <= y.high(), x.high() > y.low()),
            Primitive::Select(condition, a, b) => {
                when(condition.contains(1.0), a).union(when(condition.contains(0.0), b))
            }
            Primitive::Taint(a, b) => a.union(when(b.has_nan(), Numbers::NAN)),
        }
    }

    fn rising(&mut self, x: Numbers, formula: fn(&mut Self, Numbers) -> Numbers) -> Numbers {
        nearly_rising(x, |x| formula(&mut Bounds, Numbers::only(x)).low())
    }
}

pub fn lerp(a: Numbers, b: Numbers, t: Numbers) -> Numbers {
    let gap = subtract(b, a);
    let result = add(a, multiply(gap, t));
    if !(gap.is_finite() && t.is_within(Numbers::UNIT)) {
        return result;
    }
    // The formula reads `a` twice, which alone would make the bounds far too wide.
    let ends = a.union(b);
    let slack = 4.0 * f64::EPSILON * ends.low().abs().max(ends.high().abs());
    let low = if ends.low() < 0.0 { ends.low() - slack } else { (ends.low() - slack).max(0.0) };
    let high = if ends.high() > 0.0 { ends.high() + slack } else { (ends.high() + slack).min(0.0) };
    result.intersect(Numbers::between(low, high))
}

pub fn linear(x: Numbers, from: Numbers, to: Numbers) -> Numbers {
    let slope = divide(subtract(x, from), subtract(to, from).without(0.0));
    let slope = rising(slope, |t| t.clamp(0.0, 1.0));
    if !from.without_nan().meets(to) {
        return slope;
    }
    slope.union(Numbers::ZERO).union(Numbers::only(1.0)).with_nan_if(x.has_nan())
}

pub fn modulo(x: Numbers, m: Numbers) -> Numbers {
    let undefined = !x.is_finite() || m.has_nan() || m.contains(0.0);
    if x.finite().is_empty() || m.without(0.0).without_nan().is_empty() {
        return Numbers::NAN;
    }
    let rest = if x.low() >= 0.0 && x.high() < m.low() {
        x
    } else if x.low() >= 0.0 && m.low() > 0.0 {
        // Only a negative number's remainder can round up to `m` itself.
        Numbers::between(0.0, m.high().next_down())
    } else {
        Numbers::between(m.low().min(0.0), m.high().max(0.0))
    };
    rest.with_nan_if(undefined)
}

pub fn curve(points: &[(f64, f64)], x: Numbers) -> Numbers {
    let mut heights = Numbers::NONE.with_nan_if(x.has_nan());
    let (Some(first), Some(last), true) = (points.first(), points.last(), x.low() <= x.high())
    else {
        return Numbers::NAN;
    };
    let from = points.partition_point(|point| point.0 <= x.low()).saturating_sub(1);
    let to = points.partition_point(|point| point.0 <= x.high()).min(points.len() - 1);
    if to - from > MAX_CURVE_POINTS {
        return Numbers::ANY;
    }
    for pair in points[from..=to].windows(2) {
        let [(x0, y0), (x1, y1)] = [pair[0], pair[1]];
        let here = x.intersect(Numbers::between(x0, x1));
        let along = divide(subtract(here, Numbers::only(x0)), Numbers::only(x1 - x0));
        let rise = multiply(Numbers::only(y1 - y0), along);
        heights = heights.union(add(Numbers::only(y0), rise));
    }
    for (is_beyond, end) in [(x.low() < first.0, first), (x.high() >= last.0, last)] {
        if is_beyond {
            heights.add(end.1, end.1);
        }
    }
    heights
}

/// A count of agents.
pub fn claims() -> Numbers {
    Numbers::ZERO.union(Numbers::between(1.0, f64::MAX))
}

pub fn over_nothing(fold: Fold) -> Value {
    match fold {
        Fold::Sum | Fold::Mean | Fold::Count => Numbers::ZERO.into(),
        Fold::Min => Numbers::only(INFINITY).into(),
        Fold::Max => Numbers::only(-INFINITY).into(),
        Fold::Any => Value::FALSE,
        Fold::ArgMax | Fold::ArgMin => Value::NOTHING,
    }
}

/// An aggregate of one or more items.
pub fn over_some(fold: Fold, each: Numbers) -> Value {
    match fold {
        Fold::Min | Fold::Max => each.into(),
        Fold::Count => Numbers::between(1.0, f64::MAX).into(),
        Fold::Any => Value::TRUE,
        // An item whose value is NaN is passed over.
        Fold::ArgMax | Fold::ArgMin if each.has_nan() => Value::ITEM_OR_NOTHING,
        Fold::ArgMax | Fold::ArgMin => Value::ITEM,
        Fold::Sum => total(each).into(),
        Fold::Mean => {
            let total = total(each);
            // Each addition may round away from the true sum.
            let low = each.finite().low();
            let high = each.finite().high();
            let low = low - low.abs() * 1e-6;
            let high = high + high.abs() * 1e-6;
            let mean = if low <= high { Numbers::between(low, high) } else { Numbers::NONE };
            mean.union(total.not_finite()).into()
        }
    }
}

fn total(each: Numbers) -> Numbers {
    let low = each.finite().low();
    let high = each.finite().high();
    let mut total = each;
    if low <= high {
        let furthest = |size: f64| if size > SAFE_TO_SUM { INFINITY } else { f64::MAX };
        let low = if low < 0.0 { -furthest(-low) } else { low };
        total.add(low, if high > 0.0 { furthest(high) } else { high });
    }
    total.with_nan_if(total.contains(INFINITY) && total.contains(-INFINITY))
}

fn exp(x: Numbers) -> Numbers {
    nearly_rising(x, libm::exp)
}

fn wave(x: Numbers, function: fn(f64) -> f64) -> Numbers {
    match x.single() {
        Some(x) => Numbers::only(function(x)),
        None if x.finite().is_empty() => Numbers::NAN,
        None => Numbers::between(-1.0, 1.0).with_nan_if(!x.is_finite()),
    }
}

/// Of `count` factors above zero.
pub fn geometric_mean(product: Numbers, count: usize) -> Numbers {
    let root = |size: f64| libm::pow(size, 1.0 / count as f64);
    let (low, high) = loosen(root(product.low()), root(product.high()));
    Numbers::between(low, high)
}
