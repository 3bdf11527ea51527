//! Bulk input: a value of every agent, or the items of a sense.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use crate::crowd::{Items, Skips};
use crate::names::TmtHandle;
use crate::status::{TmtStatus, call};
use crate::values::TmtType;
use crate::world::{TmtAgent, TmtWorld};

/// Many values of one name: an array of them, or one member of each struct in an array.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TmtColumn {
    /// The var or the field.
    pub handle: TmtHandle,
    /// The first value. Borrowed.
    pub values: *const c_void,
    /// The bytes from one value to the next; 0 for a plain array, which is the fastest.
    pub stride: usize,
    /// TMT_NUMBER, TMT_TYPE_BOOL, TMT_POINT, TMT_VARIANT, TMT_NUMBER_F32 or TMT_POINT_F32.
    pub r#type: TmtType,
}

/// Which of the ids and values in tmt_see_all are one agent's items.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TmtSpan {
    /// The place of its first item.
    pub start: u32,
    /// How many it has.
    pub count: u32,
}

/// An agent that a bulk call left as it was, because of a bad value.
#[repr(C)]
pub struct TmtSkipped {
    /// Which agent.
    pub agent: TmtAgent,
    /// Why. Lent for as long as this is.
    pub error: *const c_char,
    /// The sort of mistake.
    pub status: TmtStatus,
}

/// Sets one input, trait, tank or memory of every agent that has it. The column has `count` values,
/// with one at each living agent's `index`. Those at other indexes are read, and ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_column(
    world: *mut TmtWorld,
    column: TmtColumn,
    count: usize,
) -> TmtStatus {
    unsafe { tmt_set_columns(world, &column, 1, count, null_mut(), null_mut()) }
}

/// Several of tmt_set_column in one pass over the agents. This is the fastest way in.
///
/// If `skipped` and `skipped_count` are both null, one bad value, such as a NaN, refuses the call.
/// Otherwise only its agent is left as it was, and listed. `*skipped` is lent until this world's
/// next tmt_set_column, tmt_set_columns or tmt_see_all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_columns(
    world: *mut TmtWorld,
    columns: *const TmtColumn,
    column_count: usize,
    count: usize,
    skipped: *mut *const TmtSkipped,
    skipped_count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let TmtWorld { inner, buffers, .. } = TmtWorld::unique(world)?;
        let skips = Skips::wanted(skipped, skipped_count)?;
        buffers.set_columns(inner, columns, column_count, count, skips)
    })
}

/// Replaces an agent's items of a sense. Each column is a field, with a value for each of the `count`
/// ids; the other fields take their defaults. The items' order doesn't matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_see(
    world: *mut TmtWorld,
    agent: TmtAgent,
    sense: TmtHandle,
    ids: *const u64,
    count: usize,
    columns: *const TmtColumn,
    column_count: usize,
) -> TmtStatus {
    call(|| unsafe {
        let TmtWorld { inner, buffers, .. } = TmtWorld::unique(world)?;
        buffers.see(inner, agent, Items { sense, ids, count, columns, column_count })
    })
}

/// tmt_see for every agent at once, which is fastest. `spans` has one at each living agent's
/// `index`, and they may overlap. `skipped` is as in tmt_set_columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_see_all(
    world: *mut TmtWorld,
    sense: TmtHandle,
    spans: *const TmtSpan,
    span_count: usize,
    ids: *const u64,
    count: usize,
    columns: *const TmtColumn,
    column_count: usize,
    skipped: *mut *const TmtSkipped,
    skipped_count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let TmtWorld { inner, buffers, .. } = TmtWorld::unique(world)?;
        let skips = Skips::wanted(skipped, skipped_count)?;
        let items = Items { sense, ids, count, columns, column_count };
        buffers.see_all(inner, spans, span_count, items, skips)
    })
}
