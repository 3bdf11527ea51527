//! The arithmetic behind the built-ins. Each gives the same bits on every platform, and passes
//! NaN on.

#[inline(always)]
pub fn truth(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    if (a < b) | a.is_nan() { a } else { b }
}

#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    if (a > b) | a.is_nan() { a } else { b }
}

/// Clamps between bounds that are known not to be NaN.
#[inline(always)]
pub fn confine(x: f64, low: f64, high: f64) -> f64 {
    let x = if low > x { low } else { x };
    if high < x { high } else { x }
}

#[inline(always)]
pub fn high_half(id: u64) -> f64 {
    f64::from((id >> 32) as u32)
}

#[inline(always)]
pub fn low_half(id: u64) -> f64 {
    f64::from(id as u32)
}

/// The bits of the id that has these halves.
#[inline(always)]
pub fn joined(high: f64, low: f64) -> f64 {
    f64::from_bits((high as u64) << 32 | low as u64)
}

/// A word whose sign bit is set unless `x` is finite: the carry out of an exponent of all ones.
#[inline(always)]
pub fn sign_unless_finite(x: f64) -> u64 {
    (x.to_bits() & f64::INFINITY.to_bits()) + (1 << 52)
}

/// The remainder with the sign of `m`.
#[inline]
pub fn modulo(x: f64, m: f64) -> f64 {
    // Times of day are nearly always within one turn, and `fmod` is slow.
    let rest = if x.abs() < m.abs() { x } else { libm::fmod(x, m) };
    if rest == 0.0 {
        0.0
    } else if (rest < 0.0) == (m < 0.0) {
        rest
    } else {
        rest + m
    }
}

#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
}

#[inline(always)]
pub fn linear(x: f64, from: f64, to: f64) -> f64 {
    let step = if x.is_nan() { x } else { truth(x >= from) };
    let slope = confine((x - from) / (to - from), 0.0, 1.0);
    if from == to { step } else { slope + 0.0 }
}

#[inline(always)]
pub fn logistic(x: f64, midpoint: f64, steepness: f64) -> f64 {
    1.0 / (1.0 + exp(-steepness * (x - midpoint)))
}

/// Within an ulp of the true value. Unlike `libm`'s it has no branch, so it vectorises.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    // ln 2, split so that a multiple of the first part is exact.
    const LN2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
    const LN2_LOW: f64 = f64::from_bits(0x3DEA_39EF_3579_3C76);
    // The Taylor series from its second-order term on.
    const C: [f64; 12] = {
        let (mut terms, mut factorial, mut i) = ([0.0; 12], 1.0, 0);
        while i < terms.len() {
            factorial *= (i + 2) as f64;
            terms[i] = 1.0 / factorial;
            i += 1;
        }
        terms
    };

    let x = confine(x, -746.0, 710.0);
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let k = shifted - ROUNDER;
    let r = (x - k * LN2_HIGH) - k * LN2_LOW;
    let r2 = r * r;
    let r4 = r2 * r2;
    let four = |i: usize| (C[i] + C[i + 1] * r) + (C[i + 2] + C[i + 3] * r) * r2;
    let series = 1.0 + (r + r2 * (four(0) + r4 * (four(4) + r4 * four(8))));

    // 2^k in two halves, so that overflow and subnormal results come out right.
    let biased = shifted.to_bits().wrapping_sub(ROUNDER.to_bits()).wrapping_add(2 * 1023);
    let half = biased >> 1;
    series * f64::from_bits(half << 52) * f64::from_bits((biased - half) << 52)
}

/// For a positive, normal `x`, within two ulps. It has no branch, so it vectorises.
#[inline(always)]
pub fn ln_of_normal(x: f64) -> f64 {
    // x = m * 2^k, with m within a factor of the root of 2 from 1.
    let offset = 1f64.to_bits() - std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let biased = (x.to_bits() + offset) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    const WHOLE: f64 = (1u64 << 52) as f64;
    let k = f64::from_bits(WHOLE.to_bits() | biased) - (WHOLE + 1023.0);

    // ln m = 2 artanh s, by its series.
    let s = (m - 1.0) / (m + 1.0);
    let (s2, term) = (s * s, |i: u8| 1.0 / f64::from(2 * i + 3));
    let (s4, pair) = (s2 * s2, |i: u8| term(i) + term(i + 1) * s2);
    let tail = pair(0) + s4 * (pair(2) + s4 * (pair(4) + s4 * (pair(6) + s4 * pair(8))));
    k * std::f64::consts::LN_2 + 2.0 * (s + s * s2 * tail)
}

/// Whether the `libm` that this build has resolved gives the bits that ours did, by a sample of each
/// function that we take from it. A release of `libm` may round differently.
pub fn libm_is_as_released() -> bool {
    const RELEASED: u64 = 0x0845_A6C2_B010_046B;
    let samples = (0..2048).flat_map(|index| {
        // From about 2^-16 to 2^15, with every bit of the mantissa in play.
        let unit = crate::dice::unit(crate::dice::mix(1, index));
        let x = unit * f64::from_bits((1008 + index % 31) << 52);
        let signed = if index % 2 == 0 { x } else { -x };
        let [exp2, expm1, sin, cos] =
            [libm::exp2, libm::expm1, libm::sin, libm::cos].map(|of| of(signed));
        [exp2, expm1, sin, cos, libm::log(x), libm::pow(x, 8.0 * unit - 4.0)]
    });
    samples.map(f64::to_bits).fold(0, crate::dice::mix) == RELEASED
}

/// Linear between the points, and flat beyond them.
pub fn curve(points: &[(f64, f64)], x: f64) -> f64 {
    let after = points.partition_point(|point| point.0 <= x);
    match (after.checked_sub(1).map(|i| points[i]), points.get(after)) {
        _ if x.is_nan() => x,
        (Some((x0, y0)), Some((x1, y1))) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
        (Some((_, y)), None) | (None, Some(&(_, y))) => y,
        (None, None) => f64::NAN,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_within_an_ulp_of_libm() {
        for i in -75_000..=71_000 {
            let x = f64::from(i) * 0.010_003;
            let (ours, theirs) = (exp(x), libm::exp(x));
            assert!(ours.to_bits().abs_diff(theirs.to_bits()) <= 1, "exp({x}) = {ours}");
        }
        assert_eq!(exp(0.0), 1.0);
        assert_eq!(exp(f64::INFINITY), f64::INFINITY);
        assert_eq!(exp(f64::NEG_INFINITY), 0.0);
        assert!(exp(f64::NAN).is_nan());
    }

    #[test]
    fn ln_of_a_die_is_within_two_ulps_of_libm() {
        let dice = (0..100_000).map(|i| crate::dice::mix(1, i) >> (i % 64)).chain([0, u64::MAX]);
        for x in dice.map(crate::dice::unit) {
            let (ours, theirs) = (ln_of_normal(x), libm::log(x));
            assert!(ours < 0.0 && ours.to_bits().abs_diff(theirs.to_bits()) <= 2, "ln({x})");
        }
    }

    #[test]
    fn the_locked_libm_is_as_released() {
        assert!(libm_is_as_released());
    }

    #[test]
    fn modulo_has_the_sign_of_the_divisor() {
        let cases = [(7.0, 3.0, 1.0), (-7.0, 3.0, 2.0), (7.0, -3.0, -2.0), (-1.0, 3.0, 2.0)];
        for (x, m, rest) in cases {
            assert_eq!(modulo(x, m), rest);
        }
        assert!(modulo(1.0, 0.0).is_nan() && modulo(1.0, f64::NAN).is_nan());
    }

    #[test]
    fn nan_is_passed_on_from_every_argument() {
        for function in [|x, a, b| min(max(x, a), b), linear, logistic] {
            assert!(function(f64::NAN, 1.0, 1.0).is_nan());
            assert!(function(1.0, f64::NAN, 1.0).is_nan());
            assert!(function(1.0, 1.0, f64::NAN).is_nan());
        }
        assert!(curve(&[(0.0, 1.0)], f64::NAN).is_nan());
    }
}
