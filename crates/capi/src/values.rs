//! One value or event at a time.

use temperament::{Event, Point, Value, Var, Variant};

use crate::names::TmtHandle;
use crate::pointers::{fill, output};
use crate::status::{Refusal, Result, TMT_WRONG_TYPE, TmtStatus, call, refuse};
use crate::world::{TmtAgent, TmtWorld};

/// The type of a value or of a column.
pub type TmtType = u32;
/// A double: a number, a duration or a time of day.
pub const TMT_NUMBER: TmtType = 1;
/// One byte, such as a bool: 0 is false, and anything else is true.
pub const TMT_TYPE_BOOL: TmtType = 2;
/// A TmtPoint.
pub const TMT_POINT: TmtType = 3;
/// The TmtHandle of an enum's variant.
pub const TMT_VARIANT: TmtType = 4;
/// The uint64_t id of an item: an action's argument, or a memory. No column has this type.
pub const TMT_ITEM: TmtType = 5;
/// A float. Only a column has this type.
pub const TMT_NUMBER_F32: TmtType = 6;
/// Three floats, as in most engines' vectors. Only a column has this type.
pub const TMT_POINT_F32: TmtType = 7;
/// No item, in a memory or a `let` that could hold one. It has no data.
pub const TMT_NOTHING: TmtType = 8;

/// The amount of an event that has none of its own.
#[allow(dead_code, reason = "for the header")]
pub const TMT_USUAL_AMOUNT: f64 = 100.0;

/// A position. A flat game leaves `z` at 0.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct TmtPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A value's content. Its `type` says which member to use.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub union TmtData {
    pub number: f64,
    pub truth: u8,
    pub point: TmtPoint,
    pub variant: TmtHandle,
    pub item: u64,
}

/// A value of any type. tmt_number, tmt_bool, tmt_point, tmt_variant, tmt_item and tmt_nothing
/// make one.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct TmtValue {
    pub r#type: TmtType,
    pub data: TmtData,
}

/// Sets an agent's input, trait, tank or memory. A number is clamped into its range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set(
    world: *mut TmtWorld,
    agent: TmtAgent,
    var: TmtHandle,
    value: TmtValue,
) -> TmtStatus {
    call(|| unsafe {
        let world = &mut TmtWorld::unique(world)?.inner;
        Ok(world.set(agent.into(), Var::from_bits(var), value.read()?)?)
    })
}

/// Reads any value that an agent sees, windows and `let`s included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_get(
    world: *const TmtWorld,
    agent: TmtAgent,
    var: TmtHandle,
    value: *mut TmtValue,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let value = output(value, "value")?;
        value.write(world.inner.get(agent.into(), Var::from_bits(var))?.into());
        Ok(())
    })
}

/// Sets a world value, which all agents share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_world(
    world: *mut TmtWorld,
    var: TmtHandle,
    value: TmtValue,
) -> TmtStatus {
    call(|| unsafe {
        Ok(TmtWorld::unique(world)?.inner.set_world(Var::from_bits(var), value.read()?)?)
    })
}

/// Reads a world value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_get_world(
    world: *const TmtWorld,
    var: TmtHandle,
    value: *mut TmtValue,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let value = output(value, "value")?;
        value.write(world.inner.get_world(Var::from_bits(var))?.into());
        Ok(())
    })
}

/// Reports an event to an agent, with TMT_USUAL_AMOUNT or an amount such as the damage taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_emit(
    world: *mut TmtWorld,
    agent: TmtAgent,
    event: TmtHandle,
    amount: f64,
) -> TmtStatus {
    call(|| {
        let world = &mut unsafe { TmtWorld::unique(world) }?.inner;
        Ok(world.emit_amount(agent.into(), Event::from_bits(event), amount)?)
    })
}

/// Packs circles of `body_radius` hexagonally into the circle of radius `reach` about `center`: the
/// spots that a body can move to. It writes the first `capacity` centres, by rising y and then x.
/// `*count` is how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_pack_circles(
    center: TmtPoint,
    reach: f64,
    body_radius: f64,
    spots: *mut TmtPoint,
    capacity: usize,
    count: *mut usize,
) -> TmtStatus {
    call(|| {
        let packed = temperament::pack_circles(center.into(), reach, body_radius)?;
        unsafe { fill(packed.into_iter().map(TmtPoint::from), (spots, "spots"), capacity, count) }
    })
}

impl TmtValue {
    #[inline]
    pub(crate) unsafe fn read(&self) -> Result<Value> {
        Ok(match self.r#type {
            TMT_NUMBER => Value::Number(unsafe { self.data.number }),
            TMT_TYPE_BOOL => Value::Bool(unsafe { self.data.truth } != 0),
            TMT_POINT => Value::Point(unsafe { self.data.point }.into()),
            TMT_VARIANT => Value::Variant(Variant::from_bits(unsafe { self.data.variant })),
            TMT_ITEM => Value::Item(unsafe { self.data.item }),
            TMT_NOTHING => Value::Nothing,
            other => return Err(unwritable(other)),
        })
    }
}

#[cold]
pub(crate) fn unwritable(of: TmtType) -> Refusal {
    let types = "TMT_NUMBER, TMT_TYPE_BOOL, TMT_POINT or TMT_VARIANT";
    refuse(TMT_WRONG_TYPE, format!("the type must be {types}, but is {of}"))
}

impl From<Value> for TmtValue {
    #[inline]
    fn from(value: Value) -> TmtValue {
        // The widest member first, so that every byte is defined.
        let mut data = TmtData { point: Point::default().into() };
        let r#type = match value {
            Value::Number(number) => {
                data.number = number;
                TMT_NUMBER
            }
            Value::Bool(truth) => {
                data.truth = truth.into();
                TMT_TYPE_BOOL
            }
            Value::Point(point) => {
                data.point = point.into();
                TMT_POINT
            }
            Value::Variant(variant) => {
                data.variant = variant.to_bits();
                TMT_VARIANT
            }
            Value::Item(id) => {
                data.item = id;
                TMT_ITEM
            }
            Value::Nothing => TMT_NOTHING,
            _ => 0,
        };
        TmtValue { r#type, data }
    }
}

impl From<TmtPoint> for Point {
    fn from(TmtPoint { x, y, z }: TmtPoint) -> Point {
        Point { x, y, z }
    }
}

impl From<Point> for TmtPoint {
    fn from(Point { x, y, z }: Point) -> TmtPoint {
        TmtPoint { x, y, z }
    }
}
