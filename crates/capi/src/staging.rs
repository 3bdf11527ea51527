//! From C's columns, with any stride, to the runtime's.

use std::ops::Range;

use smallvec::SmallVec;
use temperament::{Column, Point, Variant};

use crate::columns::TmtColumn;
use crate::names::TmtHandle;
use crate::pointers::{array, check_array};
use crate::status::{Result, TMT_BAD_VALUE, TMT_LIMIT, refuse};
use crate::values::{
    TMT_NUMBER, TMT_NUMBER_F32, TMT_POINT, TMT_POINT_F32, TMT_TYPE_BOOL, TMT_VARIANT, TmtPoint,
    unwritable,
};

/// Up to this many columns, a call allocates nothing.
const USUAL_COLUMNS: usize = 32;

/// Room for the columns that can't be read where they lie.
#[derive(Default)]
pub(crate) struct Staging {
    numbers: Vec<f64>,
    floats: Vec<f32>,
    float_points: Vec<[f32; 3]>,
    bools: Vec<bool>,
    points: Vec<Point>,
    variants: Vec<Variant>,
}

enum Staged<'a> {
    InPlace(Column<'a>),
    Numbers(Range<usize>),
    Floats(Range<usize>),
    FloatPoints(Range<usize>),
    Bools(Range<usize>),
    Points(Range<usize>),
    Variants(Range<usize>),
}

impl Staging {
    /// Each column has `count` values, and `name` types its handle.
    pub(crate) unsafe fn read<H>(
        &mut self,
        columns: *const TmtColumn,
        column_count: usize,
        count: usize,
        name: fn(TmtHandle) -> H,
    ) -> Result<SmallVec<[(H, Column<'_>); USUAL_COLUMNS]>> {
        self.clear();
        let mut staged = SmallVec::<[_; USUAL_COLUMNS]>::new();
        for column in unsafe { array(columns, column_count, "columns") }? {
            staged.push((name(column.handle), unsafe { self.add(*column, count) }?));
        }
        let all = &*self;
        Ok(staged.into_iter().map(|(name, staged)| (name, all.column(staged))).collect())
    }

    fn clear(&mut self) {
        let Staging { numbers, floats, float_points, bools, points, variants } = self;
        numbers.clear();
        floats.clear();
        float_points.clear();
        bools.clear();
        points.clear();
        variants.clear();
    }

    unsafe fn add<'a>(&mut self, column: TmtColumn, count: usize) -> Result<Staged<'a>> {
        Ok(unsafe {
            match column.r#type {
                TMT_NUMBER if is_plain::<f64>(column) => {
                    Staged::InPlace(Column::Numbers(array(column.values.cast(), count, "values")?))
                }
                TMT_NUMBER_F32 if is_plain::<f32>(column) => {
                    Staged::InPlace(Column::Floats(array(column.values.cast(), count, "values")?))
                }
                TMT_POINT_F32 if is_plain::<[f32; 3]>(column) => Staged::InPlace(
                    Column::FloatPoints(array(column.values.cast(), count, "values")?),
                ),
                TMT_NUMBER_F32 => Staged::Floats(gather(column, count, &mut self.floats, |x| x)?),
                TMT_POINT_F32 => {
                    Staged::FloatPoints(gather(column, count, &mut self.float_points, |x| x)?)
                }
                TMT_NUMBER => Staged::Numbers(gather(column, count, &mut self.numbers, |x| x)?),
                TMT_TYPE_BOOL => {
                    Staged::Bools(gather(column, count, &mut self.bools, |x: u8| x != 0)?)
                }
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
            Staged::InPlace(column) => column,
            Staged::Floats(range) => Column::Floats(&self.floats[range]),
            Staged::FloatPoints(range) => Column::FloatPoints(&self.float_points[range]),
            Staged::Numbers(range) => Column::Numbers(&self.numbers[range]),
            Staged::Bools(range) => Column::Bools(&self.bools[range]),
            Staged::Points(range) => Column::Points(&self.points[range]),
            Staged::Variants(range) => Column::Variants(&self.variants[range]),
        }
    }
}

fn is_plain<T>(column: TmtColumn) -> bool {
    [0, size_of::<T>()].contains(&column.stride) && column.values.cast::<T>().is_aligned()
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
