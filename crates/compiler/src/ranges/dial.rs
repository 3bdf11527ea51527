//! Windows, and the 24-hour dial that they lie on.

use super::Numbers;
use super::arithmetic::{add, multiply, subtract};
use super::builtins::{lerp, linear};

pub const DAY: f64 = 86_400.0;

/// A time this far outside a window is outside however the window's bounds are rounded.
pub const EDGE: f64 = 0.001;
/// Seconds. Bounds beyond this are too coarse for [`EDGE`].
const FURTHEST: f64 = 1e9;

/// The part of the dial that a window covers.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    /// A time of day.
    pub start: f64,
    pub span: f64,
}

impl Arc {
    /// From a center and a span, or from two ends, if both are fixed.
    pub fn new(centered: bool, a: Numbers, b: Numbers) -> Option<Arc> {
        let fixed = |numbers: Numbers| numbers.single().filter(|it| it.abs() < FURTHEST);
        let a = fixed(a)?;
        let b = fixed(b)?;
        let (start, span) = if centered { (a - b / 2.0, b) } else { (a, (b - a).rem_euclid(DAY)) };
        Some(Arc { start: start.rem_euclid(DAY), span })
    }

    fn misses(self, time: Numbers) -> bool {
        let start = self.start - EDGE;
        let end = self.start + self.span + EDGE;
        let meets = |turn: f64| time.meets(Numbers::between(start + turn, end + turn));
        self.span <= 0.0 || (self.span < DAY && ![-DAY, 0.0, DAY].into_iter().any(meets))
    }
}

/// `operands` are two bounds, the ramp, the peak, the base and the time.
pub fn window(centered: bool, operands: &[Numbers]) -> Numbers {
    let &[a, b, ramp, peak, base, time] = operands else { return Numbers::ANY };
    let half = Numbers::only(0.5);
    let (span, reach) = if centered {
        (b, multiply(b, half))
    } else {
        let span = Numbers::between(0.0, DAY).union(subtract(b, a).not_finite());
        (span, span)
    };
    let is_placed = add(a, reach).is_finite() && subtract(a, reach).is_finite();

    let arc = Arc::new(centered, a, b);
    let is_closed = arc.is_some_and(|arc| arc.misses(time));
    let mut value = Numbers::NONE.with_nan_if(!is_placed || ramp.has_nan());
    if ramp.low() <= 0.0 {
        value = value.union(if is_closed { base } else { base.union(peak) });
    }
    if ramp.high() > 0.0 {
        let deepest = if is_closed { 0.0 } else { arc.map_or(span.high(), |arc| arc.span) * 0.5 };
        let depth = Numbers::between(0.0, deepest.max(0.0));
        let risen = linear(depth, Numbers::ZERO, ramp.intersect(Numbers::ABOVE_ZERO));
        value = value.union(lerp(base, peak, risen));
    }
    value
}
