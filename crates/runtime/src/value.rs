//! What passes between a game and its agents.

use crate::handle::Variant;
use serde::{Deserialize, Serialize};

/// A position. A flat game leaves `z` at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A value of any of the language's types.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number, duration or time of day.
    Number(f64),
    /// A truth.
    Bool(bool),
    /// A position.
    Point(Point),
    /// One of an enum's variants.
    Variant(Variant),
    /// The id of an item: an action's argument, or what a memory or a `let` holds.
    Item(u64),
    /// No item. An action's argument is never this.
    Nothing,
}

/// Many values of one type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Column<'a> {
    Numbers(&'a [f64]),
    Bools(&'a [bool]),
    Points(&'a [Point]),
    Variants(&'a [Variant]),
    /// The slowest form, for callers that learn the type only as they run.
    Values(&'a [Value]),
    /// Numbers, each widened exactly.
    Floats(&'a [f32]),
    /// Points, each as its `x`, `y` and `z`.
    FloatPoints(&'a [[f32; 3]]),
}

impl Point {
    /// A point on the plane where `z` is 0.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Point {
        Point { x, y, z: 0.0 }
    }

    /// The same number as the language's `distance`.
    pub fn distance(self, other: Point) -> f64 {
        let (x, y, z) = (self.x - other.x, self.y - other.y, self.z - other.z);
        (x * x + y * y + z * z).sqrt()
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Point {
        Point::new(x, y)
    }
}

impl From<[f64; 3]> for Point {
    fn from([x, y, z]: [f64; 3]) -> Point {
        Point { x, y, z }
    }
}

macro_rules! accessors {
    ($($method:ident: $variant:ident($inner:ty)),+) => {
        impl Value {$(
            #[doc = concat!("The content of a [`Value::", stringify!($variant), "`].")]
            #[inline]
            pub fn $method(self) -> Option<$inner> {
                if let Value::$variant(inner) = self { Some(inner) } else { None }
            }
        )+}
    };
}
accessors!(number: Number(f64), bool: Bool(bool), point: Point(Point), variant: Variant(Variant), item: Item(u64));

macro_rules! conversions {
    ($($variant:ident($inner:ty)),+) => {$(
        impl From<$inner> for Value {
            #[inline]
            fn from(inner: $inner) -> Value {
                Value::$variant(inner)
            }
        }
    )+};
}
conversions!(Number(f64), Bool(bool), Point(Point), Variant(Variant));

impl Value {
    pub(crate) fn is_finite(self) -> bool {
        match self {
            Value::Number(x) => x.is_finite(),
            Value::Point(p) => p.x.is_finite() && p.y.is_finite() && p.z.is_finite(),
            Value::Bool(_) | Value::Variant(_) | Value::Item(_) | Value::Nothing => true,
        }
    }
}

impl Column<'_> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self {
            Column::Numbers(all) => all.len(),
            Column::Bools(all) => all.len(),
            Column::Points(all) => all.len(),
            Column::Variants(all) => all.len(),
            Column::Values(all) => all.len(),
            Column::Floats(all) => all.len(),
            Column::FloatPoints(all) => all.len(),
        }
    }

    #[inline]
    pub(crate) fn at(self, index: usize) -> Value {
        match self {
            Column::Numbers(all) => all[index].into(),
            Column::Bools(all) => all[index].into(),
            Column::Points(all) => all[index].into(),
            Column::Variants(all) => all[index].into(),
            Column::Values(all) => all[index],
            Column::Floats(all) => f64::from(all[index]).into(),
            Column::FloatPoints(all) => Value::Point(all[index].map(f64::from).into()),
        }
    }
}
