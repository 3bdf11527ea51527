//! The operations of the graph. Each is written once, and runs on one value or along a column.
//!
//! Everything is a float: a truth is 0 or 1, a variant its position, and an id or a die its bits.

use super::Fold;
use crate::dice;
use crate::math::{self, truth};
use multiversion::multiversion;

/// An operand: one value for every lane, or a value for each.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    One(f64),
    Many(&'a [f64]),
}

impl Operand<'_> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> f64 {
        match self {
            Operand::One(value) => value,
            Operand::Many(values) => values[lane],
        }
    }

    #[inline]
    pub fn is_all_zero(self) -> bool {
        match self {
            Operand::One(value) => value == 0.0,
            Operand::Many(values) => values.iter().fold(0, |all, it| all | it.to_bits()) == 0,
        }
    }

    #[inline]
    pub fn copy_to(self, out: &mut [f64]) {
        match self {
            Operand::One(value) => out.fill(value),
            Operand::Many(values) => out.copy_from_slice(values),
        }
    }
}

/// Expands the body for each mix of single and columnar operands, so that every loop is plain
/// enough to vectorise. In the body, each operand is a function of the lane.
macro_rules! each_form {
    ($len:expr, [] $body:block) => { $body };
    ($len:expr, [$first:ident $(, $rest:ident)*] $body:block) => {
        match $first {
            $crate::graph::Operand::One(value) => {
                let $first = |_: usize| value;
                each_form!($len, [$($rest),*] $body)
            }
            $crate::graph::Operand::Many(values) => {
                let values = &values[..$len];
                let $first = |lane: usize| values[lane];
                each_form!($len, [$($rest),*] $body)
            }
        }
    };
}
pub(crate) use each_form;

/// Operations run on whole chunks of lanes, so that no loop has a remainder to take one at a time.
/// Whatever holds columns has this much room after the last.
pub const CHUNK: usize = 16;

/// Fills `out` chunk by chunk, for each mix of single and columnar operands. In the body, each
/// operand is its value in one lane.
macro_rules! each_chunk {
    ($out:ident, [$($arg:ident),*] $body:expr) => { each_chunk!(@ $out, [$($arg),*] [$($arg),*] $body) };
    (@ $out:ident, [] [$($arg:ident),*] $body:expr) => {
        for chunk in 0..$out.len() {
            $(let $arg = $arg(chunk);)*
            let mut results = [0.0; $crate::graph::CHUNK];
            for lane in 0..$crate::graph::CHUNK {
                $(let $arg = $arg[lane];)*
                results[lane] = $body;
            }
            $out[chunk] = results;
        }
    };
    (@ $out:ident, [$first:ident $(, $rest:ident)*] $all:tt $body:expr) => {
        match $first {
            $crate::graph::Operand::One(value) => {
                let $first = |_: usize| [value; $crate::graph::CHUNK];
                each_chunk!(@ $out, [$($rest),*] $all $body)
            }
            $crate::graph::Operand::Many(values) => {
                let chunks = &values.as_chunks::<{ $crate::graph::CHUNK }>().0[..$out.len()];
                let $first = |chunk: usize| chunks[chunk];
                each_chunk!(@ $out, [$($rest),*] $all $body)
            }
        }
    };
}

macro_rules! functions {
    (
        vectorised { $($(#[$doc:meta])* $name:ident($($arg:ident),+) => $body:expr,)+ }
        one_by_one { $($(#[$slow_doc:meta])* $slow:ident($($slow_arg:ident),+) => $slow_body:expr,)+ }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $($(#[$doc])* $name,)+
            $($(#[$slow_doc])* $slow,)+
        }

        impl Function {
            /// Operands beyond the function's own are ignored.
            #[inline(always)]
            pub fn apply(self, operands: [f64; 3]) -> f64 {
                match self {
                    $(Function::$name => { let [$($arg,)+ ..] = operands; $body })+
                    $(Function::$slow => { let [$($slow_arg,)+ ..] = operands; $slow_body })+
                }
            }

            /// Applies it for each place to write to, with the places of its operands.
            #[inline(always)]
            pub fn apply_each(self, values: &mut [f64], places: impl Iterator<Item = (usize, [usize; 3])>) {
                match self {
                    $(Function::$name => for (out, [$($arg,)+ ..]) in places {
                        $(let $arg = values[$arg];)+
                        values[out] = $body;
                    })+
                    $(Function::$slow => for (out, [$($slow_arg,)+ ..]) in places {
                        $(let $slow_arg = values[$slow_arg];)+
                        values[out] = $slow_body;
                    })+
                }
            }
        }

        /// Only the first `len` lanes matter. Inlined, so that it uses its caller's vector instructions.
        #[inline(always)]
        #[allow(clippy::needless_range_loop)]
        pub fn apply_along(function: Function, out: &mut [[f64; CHUNK]], len: usize, operands: &[Operand<'_>; 3]) {
            match function {
                $(Function::$name => {
                    let [$($arg,)+ ..] = *operands;
                    each_chunk!(out, [$($arg),+] $body)
                })+
                $(Function::$slow => {
                    let [$($slow_arg,)+ ..] = *operands;
                    for (lane, out) in out.as_flattened_mut()[..len].iter_mut().enumerate() {
                        $(let $slow_arg = $slow_arg.at(lane);)+
                        *out = $slow_body;
                    }
                })+
            }
        }
    };
}

functions! {
    vectorised {
        Add(a, b) => a + b,
        Subtract(a, b) => a - b,
        Multiply(a, b) => a * b,
        Divide(a, b) => a / b,
        Negate(a) => -a,
        Abs(a) => a.abs(),
        Floor(a) => a.floor(),
        Ceil(a) => a.ceil(),
        Sqrt(a) => a.sqrt(),
        Exp(a) => math::exp(a),
        Min(a, b) => math::min(a, b),
        Max(a, b) => math::max(a, b),
        Linear(x, from, to) => math::linear(x, from, to),
        Logistic(x, midpoint, steepness) => math::logistic(x, midpoint, steepness),
        Equal(a, b) => truth(a == b),
        Less(a, b) => truth(a < b),
        LessOrEqual(a, b) => truth(a <= b),
        SameId(a, b) => truth(a.to_bits() == b.to_bits()),
        Finite(a) => truth(a.is_finite()),
        Not(a) => 1.0 - a,
        And(a, b) => a * b,
        Or(a, b) => if a > b { a } else { b },
        Select(condition, a, b) => if condition != 0.0 { a } else { b },
        /// `a`, unless `b` is NaN.
        Taint(a, b) => if b.is_nan() { b } else { a },
        /// `a`, or `b` in place of NaN.
        OrElse(a, b) => if a.is_nan() { b } else { a },
        Mix(a, b) => f64::from_bits(dice::mix(a.to_bits(), b.to_bits())),
        Unit(a) => dice::unit(a.to_bits()),

        // Fused forms. They round after each operation, as their parts would.
        MultiplyAdd(a, b, c) => a * b + c,
        Multiply3(a, b, c) => a * b * c,
        DivideBySum(a, b, c) => a / (b + c),
        GapSquared(a, b) => (a - b) * (a - b),
        GapSquaredAdd(a, b, c) => (a - b) * (a - b) + c,

        /// A gate is 1 to pass, 0 to fail, or a negative number that names a fault's place.
        /// This one passes a factor that is finite and above 0.
        Admit(gate, factor, fault) => {
            let own = if factor.is_finite() { truth(factor > 0.0) } else { fault };
            if gate > 0.0 { own } else { gate }
        },
        /// The first of two gates that doesn't pass.
        Then(first, second) => if first > 0.0 { second } else { first },
    }
    one_by_one {
        Round(a) => a.round(),
        Exp2(a) => libm::exp2(a),
        ExpMinusOne(a) => libm::expm1(a),
        Ln(a) => libm::log(a),
        Sin(a) => libm::sin(a),
        Cos(a) => libm::cos(a),
        Power(a, b) => math::power(a, b),
        Modulo(a, b) => math::modulo(a, b),
        /// The bits of an id: from a whole number, or from the halves that a memory holds.
        Id(a) => f64::from_bits(a as u64),
        Joined(high, low) => math::joined(high, low),
        HighHalf(id) => math::high_half(id.to_bits()),
        LowHalf(id) => math::low_half(id.to_bits()),
    }
}

/// Folds one more item into each lane.
#[multiversion(targets("x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
pub fn accumulate(fold: Fold, so_far: &mut [f64], next: Operand<'_>) {
    each_form!(so_far.len(), [next] {
        for lane in 0..so_far.len() {
            so_far[lane] = fold.combine(so_far[lane], next(lane));
        }
    })
}
