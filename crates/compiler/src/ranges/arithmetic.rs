//! The operators, on sets of numbers.

use super::Numbers;
use super::numbers::TINY;

const INFINITY: f64 = f64::INFINITY;

/// Far more than the error of `exp`, `ln` or `^`, which unlike the operators aren't monotonic in
/// their last bit.
const SLACK: f64 = 1e-12;

pub fn add(a: Numbers, b: Numbers) -> Numbers {
    pairs(a, b, |x, y| (x.0 + y.0, x.1 + y.1))
}

pub fn subtract(a: Numbers, b: Numbers) -> Numbers {
    add(a, b.negated())
}

pub fn multiply(a: Numbers, b: Numbers) -> Numbers {
    pairs(a, b, |x, y| {
        let ((x_near, x_far), (y_near, y_far)) = (outwards(x), outwards(y));
        ordered(x_near * y_near, x_far * y_far)
    })
}

pub fn divide(a: Numbers, b: Numbers) -> Numbers {
    let by_others = pairs(a, b.without(0.0), |x, y| {
        let ((x_near, x_far), (y_near, y_far)) = (outwards(x), outwards(y));
        ordered(x_near / y_far, x_far / y_near)
    });
    if !b.contains(0.0) {
        return by_others;
    }
    // Zero has two signs.
    let by_zero = pairs(a, Numbers::ZERO, |x, _| (x.0 / 0.0, x.1 / 0.0));
    by_others.union(by_zero).union(by_zero.negated())
}

pub fn square(a: Numbers) -> Numbers {
    multiply(abs(a), abs(a))
}

pub fn power(base: Numbers, exponent: Numbers) -> Numbers {
    if exponent.single() == Some(2.0) {
        return square(base);
    }
    let of_size = |size: Numbers| {
        pairs(size.without_nan(), exponent.without_nan(), |x, y| {
            let corners = [(x.0, y.0), (x.0, y.1), (x.1, y.0), (x.1, y.1)];
            let corners = corners.map(|(x, y)| if y == 2.0 { x * x } else { libm::pow(x, y) });
            let low = corners.into_iter().fold(INFINITY, f64::min);
            let high = corners.into_iter().fold(0.0, f64::max);
            if x.0 == x.1 && y.0 == y.1 { (low, high) } else { loosen(low, high) }
        })
    };
    let plus = of_size(base.intersect(Numbers::between(0.0, INFINITY)));
    let minus = of_size(base.intersect(Numbers::between(-INFINITY, 0.0)).negated());
    let no_root = base.finite().meets(Numbers::BELOW_ZERO);
    let minus = match exponent.single() {
        Some(whole) if whole.is_infinite() || whole % 2.0 == 0.0 => minus,
        Some(whole) if whole.fract() == 0.0 => minus.negated(),
        Some(_) => {
            let rooted = base.intersect(Numbers::ZERO.union(Numbers::only(-INFINITY)));
            of_size(rooted.negated()).with_nan_if(no_root)
        }
        None => minus.union(minus.negated()).with_nan_if(no_root),
    };
    // IEEE 754 makes `1 ^ NaN` and `NaN ^ 0` one.
    let unknown = base.has_nan() || exponent.has_nan();
    let one = unknown && (base.contains(1.0) || exponent.contains(0.0));
    plus.union(minus)
        .union(if one { Numbers::only(1.0) } else { Numbers::NONE })
        .with_nan_if(unknown)
}

pub fn abs(a: Numbers) -> Numbers {
    a.union(a.negated()).intersect(Numbers::between(0.0, INFINITY).union(Numbers::NAN))
}

pub fn min(a: Numbers, b: Numbers) -> Numbers {
    pairs(a, b, |x, y| (x.0.min(y.0), x.1.min(y.1)))
}

pub fn max(a: Numbers, b: Numbers) -> Numbers {
    pairs(a, b, |x, y| (x.0.max(y.0), x.1.max(y.1)))
}

/// A function that never falls, and is NaN for a whole piece or for none of it.
pub fn rising(a: Numbers, function: impl Fn(f64) -> f64) -> Numbers {
    pairs(a, Numbers::ZERO, |x, _| (function(x.0), function(x.1)))
}

/// The same for a function that is only nearly exact.
pub fn nearly_rising(a: Numbers, function: impl Fn(f64) -> f64) -> Numbers {
    pairs(a, Numbers::ZERO, |x, _| loosen(function(x.0), function(x.1)))
}

/// Widens bounds by [`SLACK`], but not across 0 or 1, where these functions are exact.
pub fn loosen(low: f64, high: f64) -> (f64, f64) {
    let widen = |bound: f64, direction: f64| {
        let step = (bound.abs().min(f64::MAX) * SLACK).max(bound.abs().min(TINY));
        let moved = bound + direction * step;
        let crosses_one = (bound - 1.0) * direction <= 0.0 && (moved - 1.0) * direction > 0.0;
        if crosses_one { 1.0 } else { moved }
    };
    (widen(low, -1.0), widen(high, 1.0))
}

/// Applies an operation to each pair of pieces. NaN is passed on.
fn pairs(a: Numbers, b: Numbers, bounds: impl Fn((f64, f64), (f64, f64)) -> (f64, f64)) -> Numbers {
    let mut result = Numbers::NONE.with_nan_if(a.has_nan() || b.has_nan());
    let others = b.pieces();
    for &x in a.pieces().iter() {
        for &y in others.iter() {
            let (low, high) = bounds(x, y);
            result.add(low, high);
        }
    }
    result
}

/// A piece's ends, the one nearer to zero first.
fn outwards((low, high): (f64, f64)) -> (f64, f64) {
    if low < 0.0 { (high, low) } else { (low, high) }
}

fn ordered(a: f64, b: f64) -> (f64, f64) {
    if a > b { (b, a) } else { (a, b) }
}
