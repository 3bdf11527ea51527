//! What an expression of any type can be.

use super::Numbers;
use temperament_runtime::ir::{Constant, Slot};

/// A number uses `numbers`, and a point too, for all of its coordinates. A truth or a variant uses
/// `choices`, with a bit for each; the top bit stands for all variants from there on. An item has
/// the lowest bit for `nothing`, and the top one for every id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub numbers: Numbers,
    pub choices: u64,
}

/// The bit that the 64th and later variants of an enum share.
pub const LATER_VARIANTS: u64 = 1 << 63;

impl Value {
    pub const NONE: Value = Value::choices(0);
    pub const FALSE: Value = Value::choices(1);
    pub const TRUE: Value = Value::choices(2);
    pub const EITHER: Value = Value::choices(3);
    pub const NOTHING: Value = Value::choices(1);
    pub const ITEM: Value = Value::choices(LATER_VARIANTS);
    pub const ITEM_OR_NOTHING: Value = Value::choices(LATER_VARIANTS | 1);
    pub const ANY: Value = Value { numbers: Numbers::ANY, choices: u64::MAX };

    pub const fn choices(choices: u64) -> Value {
        Value { numbers: Numbers::NONE, choices }
    }

    pub fn truth(value: bool) -> Value {
        if value { Value::TRUE } else { Value::FALSE }
    }

    pub fn truths(can_be_true: bool, can_be_false: bool) -> Value {
        Value::choices((u64::from(can_be_true) << 1) | u64::from(can_be_false))
    }

    pub fn variant(index: u32) -> Value {
        Value::choices(1 << index.min(63))
    }

    /// Any variant of an enum that has so many.
    pub fn variants(count: usize) -> Value {
        Value::choices(u64::MAX >> (64 - count.clamp(1, 64)))
    }

    pub fn constant(constant: Constant) -> Value {
        match constant {
            Constant::Number(number) => Numbers::only(number).into(),
            Constant::Bool(truth) => Value::truth(truth),
            Constant::Point(x, y, z) => {
                Numbers::only(x).union(Numbers::only(y)).union(Numbers::only(z)).into()
            }
            Constant::Variant(_, index) => Value::variant(index),
            Constant::Nothing(_) => Value::NOTHING,
        }
    }

    /// Whatever a game can write to the slot. `variants` counts those of an enum.
    pub fn slot(slot: &Slot, variants: impl Fn(u32) -> usize) -> Value {
        match slot.default {
            Constant::Number(_) => Numbers::within(slot.range).into(),
            Constant::Bool(_) => Value::EITHER,
            Constant::Point(..) => Numbers::FINITE.into(),
            Constant::Variant(of, _) => Value::variants(variants(of)),
            Constant::Nothing(_) => Value::ITEM_OR_NOTHING,
        }
    }

    pub fn can_be(self, truth: bool) -> bool {
        self.choices & Value::truth(truth).choices != 0
    }

    pub fn meets(self, other: Value) -> bool {
        !self.intersect(other).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self.choices == 0 && self.numbers.is_empty()
    }

    /// Whether this is one known truth or variant.
    pub fn is_one_choice(self) -> bool {
        self.choices.is_power_of_two() && self.choices != LATER_VARIANTS
    }

    #[must_use]
    pub fn opposite(self) -> Value {
        Value::truths(self.can_be(false), self.can_be(true))
    }

    #[must_use]
    pub fn union(self, other: Value) -> Value {
        Value { numbers: self.numbers.union(other.numbers), choices: self.choices | other.choices }
    }

    #[must_use]
    pub fn intersect(self, other: Value) -> Value {
        let numbers = self.numbers.intersect(other.numbers);
        Value { numbers, choices: self.choices & other.choices }
    }
}

impl From<Numbers> for Value {
    fn from(numbers: Numbers) -> Value {
        Value { numbers, choices: 0 }
    }
}
