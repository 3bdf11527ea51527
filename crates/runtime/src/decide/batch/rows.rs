//! Sets of a page's rows.

use crate::page::LANES;
use std::ops::{BitAnd, BitOrAssign, Sub, SubAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rows(u128);

impl Rows {
    pub const NONE: Rows = Rows(0);

    /// The first `len`, which is at least 1.
    #[inline]
    pub fn first(len: usize) -> Rows {
        Rows(u128::MAX >> (LANES - len))
    }

    /// Tests every row with no branch, so the test should be cheap.
    #[inline(always)]
    pub fn such_that(test: impl Fn(usize) -> bool) -> Rows {
        let half = |from: usize| {
            (0..64usize).fold(0, |bits, bit| bits | u64::from(test(from + bit)) << bit)
        };
        Rows(u128::from(half(0)) | u128::from(half(64)) << 64)
    }

    #[inline]
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Rows {
        Rows(self.iter().fold(0, |bits, row| bits | u128::from(test(row)) << row))
    }

    #[inline]
    pub fn insert(&mut self, row: usize) {
        self.0 |= 1 << row;
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let row = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES)?;
            bits &= bits - 1;
            Some(row)
        })
    }
}

impl BitAnd for Rows {
    type Output = Rows;

    fn bitand(self, other: Rows) -> Rows {
        Rows(self.0 & other.0)
    }
}

impl BitOrAssign for Rows {
    fn bitor_assign(&mut self, other: Rows) {
        self.0 |= other.0;
    }
}

impl Sub for Rows {
    type Output = Rows;

    fn sub(self, other: Rows) -> Rows {
        Rows(self.0 & !other.0)
    }
}

impl SubAssign for Rows {
    fn sub_assign(&mut self, other: Rows) {
        *self = *self - other;
    }
}
