//! Sets of a page's rows.

use super::LANES;
use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub, SubAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rows(u128);

impl Rows {
    pub const NONE: Rows = Rows(0);

    #[inline]
    pub fn first(count: usize) -> Rows {
        Rows(u128::MAX.unbounded_shr((LANES - count) as u32))
    }

    /// Tests every row with no branch, so the test should be cheap.
    #[inline(always)]
    pub fn such_that(mut test: impl FnMut(usize) -> bool) -> Rows {
        let mut halves = [0u64; 2];
        for (half, bits) in halves.iter_mut().enumerate() {
            for bit in 0..64 {
                *bits |= u64::from(test(64 * half + bit)) << bit;
            }
        }
        Rows(u128::from(halves[0]) | u128::from(halves[1]) << 64)
    }

    #[inline]
    pub fn from_bools(bools: &[bool; LANES]) -> Rows {
        // The product gathers each byte's low bit in the top byte.
        let pack = |eight: &[bool; 8]| {
            (u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56)
                as u8
        };
        Rows(u128::from_le_bytes(std::array::from_fn(|byte| pack(&bools.as_chunks().0[byte]))))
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
    pub fn remove(&mut self, row: usize) {
        self.0 &= !(1 << row);
    }

    #[inline]
    pub fn contains(self, row: usize) -> bool {
        self.0.unbounded_shr(row as u32) & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The rows from `first` on, numbered from 0.
    #[inline]
    pub fn starting_at(self, first: usize) -> Rows {
        Rows(self.0.unbounded_shr(first as u32))
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let [mut bits, mut later] = self.halves();
        let mut base = 0;
        std::iter::from_fn(move || {
            if bits == 0 {
                bits = std::mem::take(&mut later);
                base = 64;
                if bits == 0 {
                    return None;
                }
            }
            let row = base + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(row % LANES)
        })
    }

    /// Its stretches of neighbouring rows.
    #[inline]
    pub fn runs(mut self) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = (!self.is_empty()).then(|| self.0.trailing_zeros())?;
            let end = (start + (self.0 >> start).trailing_ones()) as usize;
            self -= Rows::first(end);
            Some(start as usize..end)
        })
    }

    #[inline(always)]
    pub(super) fn halves(self) -> [u64; 2] {
        [self.0 as u64, (self.0 >> 64) as u64]
    }
}

impl BitAnd for Rows {
    type Output = Rows;

    fn bitand(self, other: Rows) -> Rows {
        Rows(self.0 & other.0)
    }
}

impl BitOr for Rows {
    type Output = Rows;

    fn bitor(self, other: Rows) -> Rows {
        Rows(self.0 | other.0)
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
