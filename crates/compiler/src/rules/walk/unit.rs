//! What a number measures, and what arithmetic makes of that.

use super::Clock;
use crate::diagnostic::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// A bare 0, which suits any unit.
    Zero,
    Plain,
    /// A multiple of the `day` that is written there.
    Days(Span),
    Duration,
    /// A duration that the runtime measures, which the manual gives in seconds.
    Elapsed(Clock),
    TimeOfDay,
    Rate,
    /// What the game writes may measure anything.
    Unknown,
}

impl Unit {
    /// Of seconds.
    pub fn power(self) -> Option<i8> {
        match self {
            Unit::Plain | Unit::Days(_) => Some(0),
            Unit::Duration | Unit::Elapsed(_) | Unit::TimeOfDay => Some(1),
            Unit::Rate => Some(-1),
            Unit::Zero | Unit::Unknown => None,
        }
    }

    /// Of a value that is one or the other. A mismatch is reported where the two meet, not again.
    pub(super) fn either(self, other: Unit) -> Unit {
        match (self, other) {
            (Unit::Zero, it) | (it, Unit::Zero) => it,
            _ if self.power() != other.power() => Unit::Unknown,
            (Unit::Days(_), _) | (_, Unit::Days(_)) => Unit::Plain,
            (Unit::TimeOfDay, _) | (_, Unit::TimeOfDay) => Unit::TimeOfDay,
            (it @ Unit::Elapsed(_), _) | (_, it @ Unit::Elapsed(_)) => it,
            _ => self,
        }
    }

    pub(super) fn minus(self, other: Unit) -> Unit {
        match (self, other) {
            (Unit::TimeOfDay, Unit::TimeOfDay) => Unit::Elapsed(Clock::Dial),
            _ => self.either(other),
        }
    }

    /// Of a product if `sign` is 1, and of a quotient if it is -1.
    pub(super) fn times(self, other: Unit, sign: i8) -> Unit {
        let (Some(a), Some(b)) = (self.power(), other.power()) else { return Unit::Unknown };
        match (a + sign * b, self, other) {
            (0, days @ Unit::Days(_), Unit::Plain) | (0, Unit::Plain, days @ Unit::Days(_)) => days,
            (0, ..) => Unit::Plain,
            (1, ..) => Unit::Duration,
            (-1, ..) => Unit::Rate,
            _ => Unit::Unknown,
        }
    }
}
