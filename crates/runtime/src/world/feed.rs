//! A game's column of values: checking many at once, and copying them into ours, by type.

use crate::ir::{Range as Bounds, Type};
use crate::layout::Cell;
use crate::math::{confine, sign_unless_finite};
use crate::page::{are_finite, gather};
use crate::value::{Column, Value};
use multiversion::multiversion;
use std::ops::Range;

/// A value for each index: a whole column, or one column of a table that is stored by rows.
#[derive(Clone, Copy)]
pub struct Feed<'a> {
    pub values: Column<'a>,
    pub stride: usize,
    pub offset: usize,
}

/// Which of a feed's indexes are wanted, in order.
#[derive(Clone, Copy)]
pub enum Picks<'a> {
    From(usize),
    Each(&'a [u32]),
}

impl<'a> Feed<'a> {
    #[inline]
    pub fn of(values: Column<'a>) -> Feed<'a> {
        Feed { values, stride: 1, offset: 0 }
    }

    #[inline]
    pub fn at(self, index: usize) -> Value {
        self.values.at(index * self.stride + self.offset)
    }

    /// Whether values of its type could suit the cell.
    #[inline]
    pub fn has_type_for(self, cell: &Cell) -> bool {
        match self.values {
            Column::Numbers(_) | Column::Floats(_) => cell.ty == Type::Number,
            Column::Bools(_) => cell.ty == Type::Bool,
            Column::Points(_) | Column::FloatPoints(_) => cell.ty == Type::Point,
            Column::Variants(_) => cell.choices.is_some(),
            Column::Values(_) => true,
        }
    }

    /// Whether only the cell can tell which of its values are good.
    #[inline]
    pub fn depends_on_cell(self) -> bool {
        matches!(self.values, Column::Variants(_) | Column::Values(_))
    }

    /// Whether the rows at these indexes exist, and are finite. It says nothing of variants.
    #[inline]
    pub fn is_finite(self, indexes: Range<usize>) -> bool {
        let rows = indexes.start * self.stride..indexes.end * self.stride;
        rows.end <= self.values.len() && is_finite(self.values, rows)
    }

    /// Whether the cell takes the value at each of these indexes.
    #[inline]
    pub fn suits(self, cell: &Cell, mut indexes: Range<usize>) -> bool {
        self.has_type_for(cell)
            && self.is_finite(indexes.clone())
            && match (self.values, cell.choices.as_ref().and_then(|choices| choices.few)) {
                (Column::Variants(all), Some(few)) => are_among(&all[indexes], &few),
                _ if self.depends_on_cell() => indexes.all(|at| cell.encode(self.at(at)).is_some()),
                _ => true,
            }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn is_finite(values: Column<'_>, rows: Range<usize>) -> bool {
    let floats = |all: &[f32]| all.iter().fold(true, |are, x| are & x.is_finite());
    match values {
        Column::Numbers(all) => are_finite(&all[rows]),
        Column::Floats(all) => floats(&all[rows]),
        Column::FloatPoints(all) => floats(all[rows].as_flattened()),
        Column::Points(all) => {
            let parts = all[rows].iter().map(|p| [p.x, p.y, p.z].map(sign_unless_finite));
            parts.fold(0, |any, [x, y, z]| any | x | y | z) >> 63 == 0
        }
        Column::Bools(_) | Column::Variants(_) | Column::Values(_) => true,
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn are_among(variants: &[crate::Variant], few: &[crate::Variant; 8]) -> bool {
    let is_among = |variant| few.iter().fold(false, |is, own| is | (own == variant));
    variants.iter().fold(true, |are, variant| are & is_among(variant))
}

/// Fills one of the cell's columns. The values are known to suit it.
#[multiversion(targets("x86_64+avx2"))]
pub fn store(out: &mut [f64], cell: &Cell, part: usize, feed: &Feed<'_>, picks: Picks<'_>) {
    let Bounds { low, high } = cell.range;
    let copy = Copier { out: &mut *out, feed, picks };
    match (feed.values, part, cell.choices.as_ref().and_then(|choices| choices.few)) {
        (Column::Numbers(all), ..) if matches!(picks, Picks::From(_)) => {
            copy.each(all, |number| confine(*number, low, high))
        }
        (Column::Numbers(all), ..) => {
            // Gathering goes one number at a time, but clamping needn't.
            copy.each(all, |number| *number);
            for number in out {
                *number = confine(*number, low, high);
            }
        }
        (Column::Floats(all), ..) => copy.each(all, |number| confine((*number).into(), low, high)),
        (Column::Bools(all), ..) => copy.each(all, |holds| f64::from(u8::from(*holds))),
        (Column::Points(all), 0, _) => copy.each(all, |point| point.x),
        (Column::Points(all), 1, _) => copy.each(all, |point| point.y),
        (Column::Points(all), ..) => copy.each(all, |point| point.z),
        (Column::FloatPoints(all), ..) => copy.each(all, |point| point[part % 3].into()),
        (Column::Variants(all), _, Some(few)) => copy.each(all, |variant| {
            let positions = (0..few.len()).rev();
            positions.fold(0.0, |found, at| if few[at] == *variant { at as f64 } else { found })
        }),
        (Column::Variants(all), ..) => {
            copy.each(all, |variant| cell.encode((*variant).into()).unwrap_or_default()[0])
        }
        (Column::Values(all), ..) => {
            copy.each(all, |value| cell.encode(*value).unwrap_or_default()[part])
        }
    }
}

struct Copier<'a> {
    out: &'a mut [f64],
    feed: &'a Feed<'a>,
    picks: Picks<'a>,
}

impl Copier<'_> {
    #[inline(always)]
    fn each<T>(self, all: &[T], encode: impl Fn(&T) -> f64) {
        let Copier { out, feed: &Feed { stride, offset, .. }, picks } = self;
        match (picks, stride) {
            (Picks::From(first), 1) => {
                for (out, value) in out.iter_mut().zip(&all[first..]) {
                    *out = encode(value);
                }
            }
            (Picks::From(first), _) => {
                for (out, index) in out.iter_mut().zip(first..) {
                    *out = encode(&all[index * stride + offset]);
                }
            }
            (Picks::Each(indexes), 1) => gather(
                out,
                indexes,
                #[inline(always)]
                |index| encode(&all[index as usize]),
            ),
            (Picks::Each(indexes), _) => {
                for (out, index) in out.iter_mut().zip(indexes) {
                    *out = encode(&all[*index as usize * stride + offset]);
                }
            }
        }
    }
}
