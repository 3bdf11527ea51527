//! A set of floats that contains every value that an expression can take.

use std::fmt;
use temperament_runtime::ir::Range;
use temperament_runtime::text;

/// The smallest number above zero.
pub const TINY: f64 = f64::from_bits(1);
const INFINITY: f64 = f64::INFINITY;

const ZERO: u8 = 1;
const PLUS_INFINITY: u8 = 2;
const MINUS_INFINITY: u8 = 4;
const NAN: u8 = 8;

/// Inclusive bounds. Empty when the first is above the second.
pub type Piece = (f64, f64);
const NO_PIECE: Piece = (INFINITY, -INFINITY);

/// An interval on each side of zero, and a flag for each special value.
///
/// Arithmetic is monotonic within such pieces, and so is rounding, so applying an operation to
/// their corners bounds it exactly. Zero stands for both of its signs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    negative: Piece,
    positive: Piece,
    flags: u8,
}

impl Numbers {
    pub const NONE: Numbers = Numbers { negative: NO_PIECE, positive: NO_PIECE, flags: 0 };
    pub const NAN: Numbers = Numbers { flags: NAN, ..Numbers::NONE };
    pub const ZERO: Numbers = Numbers { flags: ZERO, ..Numbers::NONE };
    pub const FINITE: Numbers =
        Numbers { negative: (f64::MIN, -TINY), positive: (TINY, f64::MAX), flags: ZERO };
    pub const ANY: Numbers =
        Numbers { flags: ZERO | PLUS_INFINITY | MINUS_INFINITY | NAN, ..Numbers::FINITE };
    pub const ABOVE_ZERO: Numbers =
        Numbers { positive: (TINY, f64::MAX), flags: PLUS_INFINITY, ..Numbers::NONE };
    pub const BELOW_ZERO: Numbers =
        Numbers { negative: (f64::MIN, -TINY), flags: MINUS_INFINITY, ..Numbers::NONE };
    pub const UNIT: Numbers = Numbers { positive: (TINY, 1.0), flags: ZERO, ..Numbers::NONE };

    pub fn only(value: f64) -> Numbers {
        Numbers::between(value, value)
    }

    /// Both ends included, even infinite ones.
    pub fn between(low: f64, high: f64) -> Numbers {
        let mut numbers = Numbers::NONE;
        numbers.add(low, high);
        numbers
    }

    /// What a game can write to something with this range.
    pub fn within(range: Range) -> Numbers {
        Numbers::between(range.low.max(f64::MIN), range.high.min(f64::MAX))
    }

    /// Adds `low..high`, or NaN if either end is NaN.
    pub fn add(&mut self, low: f64, high: f64) {
        if low.is_nan() || high.is_nan() {
            self.flags |= NAN;
            return;
        }
        if low > high {
            return;
        }
        if high > 0.0 && low < INFINITY {
            self.positive = hull(self.positive, (low.max(TINY), high.min(f64::MAX)));
        }
        if low < 0.0 && high > -INFINITY {
            self.negative = hull(self.negative, (low.max(f64::MIN), high.min(-TINY)));
        }
        self.flags |= (u8::from(low <= 0.0 && high >= 0.0) * ZERO)
            | (u8::from(high == INFINITY) * PLUS_INFINITY)
            | (u8::from(low == -INFINITY) * MINUS_INFINITY);
    }

    #[must_use]
    pub fn union(self, other: Numbers) -> Numbers {
        Numbers {
            negative: hull(self.negative, other.negative),
            positive: hull(self.positive, other.positive),
            flags: self.flags | other.flags,
        }
    }

    #[must_use]
    pub fn intersect(self, other: Numbers) -> Numbers {
        Numbers {
            negative: overlap(self.negative, other.negative),
            positive: overlap(self.positive, other.positive),
            flags: self.flags & other.flags,
        }
    }

    #[must_use]
    pub fn finite(self) -> Numbers {
        Numbers { flags: self.flags & ZERO, ..self }
    }

    #[must_use]
    pub fn not_finite(self) -> Numbers {
        Numbers { flags: self.flags & !ZERO, ..Numbers::NONE }
    }

    #[must_use]
    pub fn without_nan(self) -> Numbers {
        Numbers { flags: self.flags & !NAN, ..self }
    }

    #[must_use]
    pub fn with_nan_if(self, nan: bool) -> Numbers {
        Numbers { flags: self.flags | (u8::from(nan) * NAN), ..self }
    }

    /// Removes a value, unless that would leave a hole in a piece.
    #[must_use]
    pub fn without(self, value: f64) -> Numbers {
        let trim = |(low, high): Piece| {
            let low = if low == value { low.next_up() } else { low };
            let high = if high == value { high.next_down() } else { high };
            if low <= high { (low, high) } else { NO_PIECE }
        };
        let flags = self.flags & !Numbers::only(value).flags;
        Numbers { negative: trim(self.negative), positive: trim(self.positive), flags }
    }

    #[must_use]
    pub fn negated(self) -> Numbers {
        let flags = (self.flags & (ZERO | NAN))
            | (u8::from(self.flags & PLUS_INFINITY != 0) * MINUS_INFINITY)
            | (u8::from(self.flags & MINUS_INFINITY != 0) * PLUS_INFINITY);
        let mirror = |(low, high): Piece| (-high, -low);
        Numbers { negative: mirror(self.positive), positive: mirror(self.negative), flags }
    }

    pub fn contains(self, value: f64) -> bool {
        self.meets(Numbers::only(value))
    }

    pub fn meets(self, other: Numbers) -> bool {
        !self.intersect(other).is_empty()
    }

    pub fn is_within(self, other: Numbers) -> bool {
        self.intersect(other) == self
    }

    pub fn is_empty(self) -> bool {
        self == Numbers::NONE
    }

    pub fn is_finite(self) -> bool {
        self.flags & !ZERO == 0
    }

    pub fn has_nan(self) -> bool {
        self.flags & NAN != 0
    }

    /// The lowest value that isn't NaN, or infinity if there is none.
    pub fn low(self) -> f64 {
        if self.flags & MINUS_INFINITY != 0 {
            -INFINITY
        } else if self.negative != NO_PIECE {
            self.negative.0
        } else if self.flags & ZERO != 0 {
            0.0
        } else {
            self.positive.0
        }
    }

    /// The highest value that isn't NaN, or minus infinity if there is none.
    pub fn high(self) -> f64 {
        0.0 - self.negated().low()
    }

    /// The one value in the set, if it has just one.
    pub fn single(self) -> Option<f64> {
        let low = self.low();
        (!self.has_nan() && low == self.high()).then_some(low)
    }

    /// The parts of the set that have one sign each, rising, without NaN.
    pub fn pieces(self) -> Pieces {
        let mut pieces = Pieces { all: [NO_PIECE; 5], count: 0 };
        let mut push = |present: bool, piece: Piece| {
            pieces.all[pieces.count] = piece;
            pieces.count += usize::from(present);
        };
        push(self.flags & MINUS_INFINITY != 0, (-INFINITY, -INFINITY));
        push(self.negative != NO_PIECE, self.negative);
        push(self.flags & ZERO != 0, (0.0, 0.0));
        push(self.positive != NO_PIECE, self.positive);
        push(self.flags & PLUS_INFINITY != 0, (INFINITY, INFINITY));
        pieces
    }
}

pub struct Pieces {
    all: [Piece; 5],
    count: usize,
}

impl std::ops::Deref for Pieces {
    type Target = [Piece];

    fn deref(&self) -> &[Piece] {
        &self.all[..self.count]
    }
}

/// As a range is written in the language: `3`, `0..100`, `0.., infinity or NaN`.
impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Ends this far out come from a range with an open end, not from a designer's figure.
        const OPEN: f64 = 1e100;
        let low = self.finite().low();
        let high = self.finite().high();
        let mut parts = Vec::new();
        if low <= high {
            let from = figure(low);
            let to = figure(high);
            parts.push(match (low < -OPEN, high > OPEN) {
                _ if from == to => from,
                (true, true) => "any number".to_owned(),
                (true, false) => format!("..{to}"),
                (false, true) => format!("{from}.."),
                (false, false) => format!("{from}..{to}"),
            });
        }
        let specials = [(PLUS_INFINITY, "infinity"), (MINUS_INFINITY, "-infinity"), (NAN, "NaN")];
        let present = specials.iter().filter(|(flag, _)| self.flags & flag != 0);
        parts.extend(present.map(|(_, name)| (*name).to_owned()));
        f.write_str(&list(&parts, "or"))
    }
}

/// To six significant digits, which hides the slack that rounding forces on a bound.
pub fn figure(bound: f64) -> String {
    // A bound this small stands for "just above zero".
    text::significant(if bound.abs() < 1e-100 { 0.0 } else { bound }, 6)
}

/// `a, b and c`, or with another last word.
pub fn list(items: &[String], last_word: &str) -> String {
    match items {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {last_word} {last}", others.join(", ")),
    }
}

fn hull(a: Piece, b: Piece) -> Piece {
    (if a.0 < b.0 { a.0 } else { b.0 }, if a.1 > b.1 { a.1 } else { b.1 })
}

fn overlap(a: Piece, b: Piece) -> Piece {
    let low = if a.0 > b.0 { a.0 } else { b.0 };
    let high = if a.1 < b.1 { a.1 } else { b.1 };
    if low <= high { (low, high) } else { NO_PIECE }
}
