//! Whole-column checks and copies, for input and for tanks.

use crate::ir::Range;
use crate::math::{confine, sign_unless_finite};
use multiversion::multiversion;

#[multiversion(targets("x86_64+avx2"))]
pub fn are_finite(numbers: &[f64]) -> bool {
    numbers.iter().fold(0, |any, x| any | sign_unless_finite(*x)) >> 63 == 0
}

#[multiversion(targets("x86_64+avx2"))]
pub fn copy_within_range(column: &mut [f64], values: &[f64], range: Range) {
    for (number, value) in column.iter_mut().zip(values) {
        *number = confine(*value, range.low, range.high);
    }
}
