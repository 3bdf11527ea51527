//! Bulk input: a value of every agent, or the items of a sense.

use std::ffi::c_void;
use std::ops::Range;

use smallvec::SmallVec;
use temperament::{Column, Field, Point, Sense, Var, Variant};

use crate::names::TmtHandle;
use crate::pointers::{array, check_array, unique};
use crate::status::{Result, TMT_BAD_VALUE, TMT_LIMIT, TmtStatus, call, refuse};
use crate::values::{TMT_BOOL, TMT_NUMBER, TMT_POINT, TMT_VARIANT, TmtPoint, TmtType, unwritable};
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
    /// TMT_NUMBER, TMT_BOOL, TMT_POINT or TMT_VARIANT.
    pub r#type: TmtType,
}

/// Sets one input, trait, tank or memory of every agent that has it. The column has `count` values,
/// with one at each living agent's `index`. Those at other indexes are read, and ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_column(
    world: *mut TmtWorld,
    column: TmtColumn,
    count: usize,
) -> TmtStatus {
    call(|| unsafe {
        let TmtWorld { inner, staging, .. } = unique(world, "world")?;
        staging.clear();
        let staged = staging.add(column, count)?;
        Ok(inner.set_column(Var::from_bits(column.handle), staging.column(staged))?)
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
        let TmtWorld { inner, staging, .. } = unique(world, "world")?;
        let ids = array(ids, count, "ids")?;
        staging.clear();
        let mut staged = SmallVec::<[_; USUAL_FIELDS]>::new();
        for column in array(columns, column_count, "columns")? {
            staged.push((Field::from_bits(column.handle), staging.add(*column, count)?));
        }
        let columns: SmallVec<[_; USUAL_FIELDS]> =
            staged.into_iter().map(|(field, staged)| (field, staging.column(staged))).collect();
        Ok(inner.see_columns(agent.into(), Sense::from_bits(sense), ids, &columns)?)
    })
}

/// Up to this many fields, `tmt_see` allocates nothing.
const USUAL_FIELDS: usize = 32;

/// Room for the columns that can't be read where they lie.
#[derive(Default)]
pub(crate) struct Staging {
    numbers: Vec<f64>,
    bools: Vec<bool>,
    points: Vec<Point>,
    variants: Vec<Variant>,
}

enum Staged<'a> {
    InPlace(&'a [f64]),
    Numbers(Range<usize>),
    Bools(Range<usize>),
    Points(Range<usize>),
    Variants(Range<usize>),
}

impl Staging {
    fn clear(&mut self) {
        self.numbers.clear();
        self.bools.clear();
        self.points.clear();
        self.variants.clear();
    }

    unsafe fn add<'a>(&mut self, column: TmtColumn, count: usize) -> Result<Staged<'a>> {
        let numbers = column.values.cast::<f64>();
        let is_plain = [0, size_of::<f64>()].contains(&column.stride) && numbers.is_aligned();
        Ok(unsafe {
            match column.r#type {
                TMT_NUMBER if is_plain => Staged::InPlace(array(numbers, count, "values")?),
                TMT_NUMBER => Staged::Numbers(gather(column, count, &mut self.numbers, |x| x)?),
                TMT_BOOL => Staged::Bools(gather(column, count, &mut self.bools, |x: u8| x != 0)?),
                TMT_POINT => {
                    Staged::Points(gather(column, count, &mut self.points, |x: TmtPoint| x.into())?)
                }
                TMT_VARIANT => {
                    Staged::Variants(gather(column, count, &mut self.variants, Variant::from_bits)?)
                }
                other => return Err(unwritable(other)),
            }
        })
    }

    fn column<'a>(&'a self, staged: Staged<'a>) -> Column<'a> {
        match staged {
            Staged::InPlace(numbers) => Column::Numbers(numbers),
            Staged::Numbers(range) => Column::Numbers(&self.numbers[range]),
            Staged::Bools(range) => Column::Bools(&self.bools[range]),
            Staged::Points(range) => Column::Points(&self.points[range]),
            Staged::Variants(range) => Column::Variants(&self.variants[range]),
        }
    }
}

/// Appends a column's values, and says where they went.
unsafe fn gather<C, R>(
    column: TmtColumn,
    count: usize,
    into: &mut Vec<R>,
    convert: impl Fn(C) -> R,
) -> Result<Range<usize>> {
    let first = column.values.cast::<u8>();
    let size = size_of::<C>();
    let stride = if column.stride == 0 { size } else { column.stride };
    if stride < size {
        let message = format!("a stride of {stride} bytes is less than a value's {size}");
        return Err(refuse(TMT_BAD_VALUE, message));
    }
    check_array(first, count, stride, "values")?;
    into.try_reserve(count)
        .map_err(|_| refuse(TMT_LIMIT, format!("there is no memory for {count} values")))?;
    // A member of a packed struct needn't be aligned.
    let read = |index: usize| unsafe { first.add(index * stride).cast::<C>().read_unaligned() };
    into.extend((0..count).map(read).map(convert));
    Ok(into.len() - count..into.len())
}
