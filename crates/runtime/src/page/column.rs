//! A page's columns, and whole-column checks and copies.

use super::LANES;
use crate::graph::CHUNK;
use crate::ir::Range;
use crate::math::{confine, sign_unless_finite};
use aligned_vec::{ABox, AVec, ConstAlign};
use multiversion::multiversion;
use std::ops::{Deref, DerefMut};

/// Aligned, so that no vector of a full page straddles two cache lines.
#[derive(Debug)]
pub struct Columns<T> {
    all: ABox<[T], ConstAlign<64>>,
    count: u32,
}

impl<T: Copy + Default> Columns<T> {
    pub fn new(count: u32, stride: usize) -> Columns<T> {
        // With room after the last, each can be read as a whole page's.
        let after = if stride > 1 { LANES.saturating_sub(stride) } else { CHUNK };
        let zeroes = std::iter::repeat_n(T::default(), count as usize * stride + after);
        Columns { all: AVec::from_iter(64, zeroes).into_boxed_slice(), count }
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn whole(&self, start: usize) -> &[T; LANES] {
        &self.all[start..][..LANES].as_chunks().0[0]
    }

    #[inline]
    pub fn whole_mut(&mut self, start: usize) -> &mut [T; LANES] {
        &mut self.all[start..][..LANES].as_chunks_mut().0[0]
    }
}

impl<T: Copy> Clone for Columns<T> {
    fn clone(&self) -> Columns<T> {
        Columns { all: AVec::from_slice(64, &self.all).into_boxed_slice(), count: self.count }
    }

    fn clone_from(&mut self, source: &Columns<T>) {
        if self.all.len() == source.all.len() {
            self.all.copy_from_slice(&source.all);
            self.count = source.count;
        } else {
            *self = source.clone();
        }
    }
}

impl<T> Deref for Columns<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.all
    }
}

impl<T> DerefMut for Columns<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.all
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn count_nonzero(numbers: &[f64]) -> u64 {
    numbers.iter().map(|x| u64::from(*x != 0.0)).sum()
}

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

/// By fours, since the loop itself would cost as much as the moves.
#[inline(always)]
pub fn gather<I: Copy, T>(out: &mut [T], indexes: &[I], value: impl Fn(I) -> T) {
    let (out, indexes) = (out[..indexes.len()].as_chunks_mut::<4>(), indexes.as_chunks::<4>());
    for ([a, b, c, d], indexes) in out.0.iter_mut().zip(indexes.0) {
        *a = value(indexes[0]);
        *b = value(indexes[1]);
        *c = value(indexes[2]);
        *d = value(indexes[3]);
    }
    for (out, index) in out.1.iter_mut().zip(indexes.1) {
        *out = value(*index);
    }
}
