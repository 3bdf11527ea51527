//! Between columns and sets of rows: tests that give a set, and writes that take one.
//!
//! The writes blend and store every row. A store under a condition would compile to masked stores,
//! which are very slow on some processors.

use super::{LANES, Rows};
use crate::graph::{Operand, each_form};
use multiversion::multiversion;

/// Up to this many rows are quicker to visit one by one.
const FEW: usize = 4;

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn equal(words: &[u64; LANES], value: u64) -> Rows {
    Rows::such_that(|row| words[row] == value)
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn alike(a: &[u64; LANES], b: &[u64; LANES]) -> Rows {
    Rows::such_that(|row| a[row] == b[row])
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn reached(clocks: &[u64; LANES], deadlines: &[u64; LANES]) -> Rows {
    Rows::such_that(|row| clocks[row] >= deadlines[row])
}

/// Defines a function that gives the rows in which an operand passes a test.
macro_rules! tests {
    ($($name:ident($x:ident) => $test:expr,)+) => {$(
        #[inline]
        pub fn $name(operand: Operand<'_>) -> Rows {
            #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
            fn along(values: &[f64]) -> Rows {
                let values = &values[..LANES];
                Rows::such_that(|row| { let $x = values[row]; $test })
            }
            match operand {
                Operand::One($x) => Rows::first(if $test { LANES } else { 0 }),
                Operand::Many(values) => along(values),
            }
        }
    )+};
}

tests! {
    nonzero(x) => x != 0.0,
    positive(x) => x > 0.0,
    negative(x) => x < 0.0,
    not_finite(x) => !x.is_finite(),
}

#[inline(always)]
fn mix(mask: u64, new: u64, old: u64) -> u64 {
    std::hint::select_unpredictable(mask != 0, new, old)
}

#[inline]
pub fn put(column: &mut [f64; LANES], rows: Rows, values: Operand<'_>) {
    #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
    fn along(column: &mut [f64; LANES], rows: Rows, values: Operand<'_>) {
        each_form!(LANES, [values] {
            rows.each_mask(|row, mask| {
                column[row] = f64::from_bits(mix(mask, values(row).to_bits(), column[row].to_bits()));
            })
        })
    }
    if is_few(rows) {
        rows.iter().for_each(|row| column[row] = values.at(row));
    } else {
        along(column, rows, values);
    }
}

/// Defines a function that gives some rows of a column a new value, made from the old.
macro_rules! writes {
    ($($name:ident($old:ident: $word:ty, $row:ident $(, $arg:ident: $ty:ty)*) => $new:expr,)+) => {$(
        #[inline]
        pub fn $name(column: &mut [$word; LANES], rows: Rows $(, $arg: $ty)*) {
            #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
            fn along(column: &mut [$word; LANES], rows: Rows $(, $arg: $ty)*) {
                rows.each_mask(|$row, mask| {
                    let $old = column[$row];
                    column[$row] = std::hint::select_unpredictable(mask != 0, $new, $old);
                })
            }
            if is_few(rows) {
                for $row in rows.iter() {
                    let $old = column[$row];
                    column[$row] = $new;
                }
            } else {
                along(column, rows $(, $arg)*);
            }
        }
    )+};
}

writes! {
    fill(_old: u64, row, value: u64) => value,
    fill_short(_old: u32, row, value: u32) => value,
    copy(_old: u64, row, from: &[u64; LANES]) => from[row],
    copy_short(_old: u32, row, from: &[u32; LANES]) => from[row],
    count_up(old: u64, row) => old.wrapping_add(1),
    add(old: f64, row, amount: f64) => old + amount,
    deadline(_old: u64, row, clocks: &[u64; LANES], ticks: u64, latest: u64) => {
        clocks[row].saturating_add(ticks).min(latest)
    },
}

#[inline(always)]
fn is_few(rows: Rows) -> bool {
    rows.is_empty() || rows.count() <= FEW
}
