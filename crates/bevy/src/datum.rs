//! Values as a Bevy game writes them, with variants by name.

use std::borrow::Cow;

use bevy_ecs::entity::Entity;
use temperament::{Point, Value, World};

use crate::items::EntityIds;

/// A value of any of the language's types.
///
/// Numbers, `bool`s, a variant's name and arrays such as `Vec3::to_array`'s convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// A number, duration or time of day.
    Number(f64),
    /// A truth.
    Bool(bool),
    /// A position.
    Point(Point),
    /// The name of one of an enum's variants.
    Variant(Cow<'static, str>),
    /// An item's id: an action's argument, or what a memory holds.
    Item(u64),
    /// An [item that is an entity](crate::ItemId), for a memory. It is read back as an `Item`.
    Entity(Entity),
    /// No item, to empty a memory.
    Nothing,
}

macro_rules! accessors {
    ($($method:ident: $variant:ident($inner:ty)),+) => {$(
        #[doc = concat!("The content of a [`Datum::", stringify!($variant), "`].")]
        pub fn $method(&self) -> Option<$inner> {
            if let Datum::$variant(inner) = self { Some(*inner) } else { None }
        }
    )+};
}

impl Datum {
    accessors!(number: Number(f64), bool: Bool(bool), point: Point(Point), item: Item(u64));

    /// The content of a [`Datum::Variant`].
    pub fn variant(&self) -> Option<&str> {
        if let Datum::Variant(name) = self { Some(name) } else { None }
    }

    pub(crate) fn to_value(&self, world: &World, ids: &EntityIds) -> temperament::Result<Value> {
        Ok(match self {
            Datum::Number(number) => Value::Number(*number),
            Datum::Bool(truth) => Value::Bool(*truth),
            Datum::Point(point) => Value::Point(*point),
            Datum::Variant(name) => Value::Variant(world.variant(name)?),
            Datum::Item(id) => Value::Item(*id),
            Datum::Entity(entity) => Value::Item(ids.of(*entity)),
            Datum::Nothing => Value::Nothing,
        })
    }

    /// Takes on a value, and says whether that changed it.
    pub(crate) fn update(&mut self, value: Value, world: &World) -> bool {
        let new = match value {
            Value::Variant(variant) if self.variant() == Some(world.name(variant)) => return false,
            Value::Variant(variant) => world.name(variant).to_owned().into(),
            Value::Number(number) => Datum::Number(number),
            Value::Bool(truth) => Datum::Bool(truth),
            Value::Point(point) => Datum::Point(point),
            Value::Item(id) => Datum::Item(id),
            _ => return false,
        };
        std::mem::replace(self, new) != *self
    }
}

macro_rules! conversions {
    ($($variant:ident($($from:ty),+)),+) => {$($(
        impl From<$from> for Datum {
            fn from(value: $from) -> Datum {
                Datum::$variant(value.into())
            }
        }
    )+)+};
}
conversions!(
    Number(f64, f32, i32, u32),
    Bool(bool),
    Point(Point, [f64; 2], [f64; 3]),
    Variant(&'static str, String),
    Entity(Entity)
);

impl From<[f32; 2]> for Datum {
    fn from(point: [f32; 2]) -> Datum {
        point.map(f64::from).into()
    }
}

impl From<[f32; 3]> for Datum {
    fn from(point: [f32; 3]) -> Datum {
        point.map(f64::from).into()
    }
}
