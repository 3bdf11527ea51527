//! Between columns and sets of rows: tests that give a set, and writes that take one.
//!
//! AVX2's masked stores are very slow on some processors, so without AVX-512 the writes blend and
//! store every row.

use super::{LANES, Rows};
use crate::graph::{Operand, each_form};
use multiversion::multiversion;
use multiversion::target::target_cfg_f;
use std::hint::select_unpredictable;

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

/// The rows in which a gate passes, and whether any may have met a fault.
#[inline]
pub fn passing(gate: Operand<'_>) -> (Rows, bool) {
    #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
    fn along(gates: &[f64]) -> (Rows, bool) {
        let (gates, mut signs) = (&gates[..LANES], 0);
        for gate in gates {
            signs |= gate.to_bits();
        }
        (Rows::such_that(|row| gates[row] > 0.0), signs >> 63 != 0)
    }
    match gate {
        Operand::One(one) => (positive(gate), one < 0.0),
        Operand::Many(gates) => along(gates),
    }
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

/// What a column holds.
pub trait Word: Copy {
    /// `new` if the mask is -1, and itself if it is 0.
    fn blend(self, new: Self, mask: i32) -> Self;
}

impl Word for u64 {
    #[inline(always)]
    fn blend(self, new: u64, mask: i32) -> u64 {
        self ^ ((self ^ new) & i64::from(mask) as u64)
    }
}

impl Word for u32 {
    #[inline(always)]
    fn blend(self, new: u32, mask: i32) -> u32 {
        self ^ ((self ^ new) & mask as u32)
    }
}

impl Word for f64 {
    #[inline(always)]
    fn blend(self, new: f64, mask: i32) -> f64 {
        f64::from_bits(self.to_bits().blend(new.to_bits(), mask))
    }
}

/// Each byte's bits, as 0 or -1. The compiler can't see through a table, so it keeps a blend by
/// these as arithmetic.
static MASKS: [[i32; 8]; 256] = {
    let (mut masks, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        masks[at / 8][at % 8] = -(((at / 8) >> (at % 8)) as i32 & 1);
        at += 1;
    }
    masks
};

/// Gives the rows a value made from each one's number and old value.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
pub fn update<T: Word>(
    has_masks: bool,
    column: &mut [T; LANES],
    rows: Rows,
    new: impl Fn(usize, T) -> T,
) {
    for (half, bits) in rows.halves().into_iter().enumerate() {
        if has_masks {
            for (bit, row) in (64 * half..64 * half + 64).enumerate() {
                column[row] =
                    select_unpredictable(bits >> bit & 1 == 1, new(row, column[row]), column[row]);
            }
            continue;
        }
        for (eight, byte) in (8 * half..).zip(bits.to_le_bytes()) {
            let (masks, values) =
                (&MASKS[byte as usize], &mut column.as_chunks_mut::<8>().0[eight]);
            let mut blended = *values;
            for lane in 0..8 {
                blended[lane] =
                    values[lane].blend(new(8 * eight + lane, values[lane]), masks[lane]);
            }
            *values = blended;
        }
    }
}

#[inline]
pub fn put(column: &mut [f64; LANES], rows: Rows, values: Operand<'_>) {
    #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
    fn along(column: &mut [f64; LANES], rows: Rows, values: Operand<'_>) {
        each_form!(LANES, [values] { update(target_cfg_f!(target_feature = "avx512f"), column, rows, #[inline(always)] |row, _| values(row)) })
    }
    if !rows.is_empty() {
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
                update(target_cfg_f!(target_feature = "avx512f"), column, rows, #[inline(always)] |$row, $old| $new)
            }
            if !rows.is_empty() {
                along(column, rows $(, $arg)*);
            }
        }
    )+};
}

writes! {
    fill(_old: u64, _row, value: u64) => value,
    fill_short(_old: u32, _row, value: u32) => value,
    copy_whole(_old: u64, row, from: &[u64; LANES]) => from[row],
    copy_short(_old: u32, row, from: &[u32; LANES]) => from[row],
    count_up(old: u64, _row) => old.wrapping_add(1),
    add(old: f64, _row, amount: f64) => old + amount,
    deadline_whole(_old: u64, row, clocks: &[u64; LANES], ticks: u64, latest: u64) => {
        clocks[row].saturating_add(ticks).min(latest)
    },
}

#[inline]
pub fn copy(column: &mut [u64; LANES], rows: Rows, from: &[u64]) {
    match from.first_chunk() {
        Some(from) => copy_whole(column, rows, from),
        None => rows.iter().for_each(|row| column[row] = from[row]),
    }
}

#[inline]
pub fn deadline(column: &mut [u64; LANES], rows: Rows, clocks: &[u64], ticks: u64, latest: u64) {
    match clocks.first_chunk() {
        Some(clocks) => deadline_whole(column, rows, clocks, ticks, latest),
        None => {
            rows.iter().for_each(|row| column[row] = clocks[row].saturating_add(ticks).min(latest))
        }
    }
}
