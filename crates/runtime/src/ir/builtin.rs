//! The built-in functions of numbers. Each is written once, with its signature and its help, in
//! terms of a few primitives. The graph evaluates that formula, and `check` bounds it.

use Primitive::*;
use serde::{Deserialize, Serialize};

/// What formulas are made of. A truth is 0 or 1.
#[derive(Clone, Copy)]
pub enum Primitive<N> {
    Constant(f64),
    Add(N, N),
    Subtract(N, N),
    Multiply(N, N),
    Square(N),
    Abs(N),
    Floor(N),
    Ceil(N),
    Round(N),
    Sqrt(N),
    Exp(N),
    Ln(N),
    Sin(N),
    Cos(N),
    Min(N, N),
    Max(N, N),
    Modulo(N, N),
    /// Reads its first operand twice, so its bounds don't follow from its parts'.
    Lerp(N, N, N),
    Linear(N, N, N),
    Logistic(N, N, N),
    Less(N, N),
    LessOrEqual(N, N),
    And(N, N),
    Select(N, N, N),
    /// The first, unless the second is NaN.
    Taint(N, N),
}

/// Something that formulas can be worked in: values of a graph, or sets of numbers.
pub trait Arithmetic: Sized {
    type Number: Copy;

    fn of(&mut self, primitive: Primitive<Self::Number>) -> Self::Number;

    /// A formula that never falls as `x` rises, so that its bounds are its values at `x`'s.
    fn rising(
        &mut self,
        x: Self::Number,
        formula: fn(&mut Self, Self::Number) -> Self::Number,
    ) -> Self::Number {
        formula(self, x)
    }
}

/// How a built-in is called, and how the editors describe it.
#[derive(Clone, Copy)]
pub struct Signature {
    pub builtin: Builtin,
    pub name: &'static str,
    /// As the manual writes them.
    pub parameters: &'static str,
    pub least: usize,
    pub most: usize,
    pub doc: &'static str,
}

macro_rules! builtins {
    ($math:ident; $(
        #[doc = $doc:literal]
        $variant:ident = $name:tt($first:ident $(, $argument:ident)* $(; ..$rest:ident)?)
            => $formula:expr,
    )+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Builtin {
            $($variant,)+
            /// Of two or three numbers.
            Point,
            /// Of two points; see [`distance`].
            Distance,
        }

        /// Those that take numbers and give one.
        pub const SIGNATURES: &[Signature] = &[$({
            let least = [stringify!($first) $(, stringify!($argument))*].len();
            let is_open = !concat!("" $(, stringify!($rest))?).is_empty();
            Signature {
                builtin: Builtin::$variant,
                name: stringify!($name),
                parameters: concat!(
                    stringify!($first) $(, ", ", stringify!($argument))*
                    $(, ", ", stringify!($rest), ", …")?
                ),
                least,
                most: if is_open { usize::MAX } else { least },
                doc: $doc.trim_ascii(),
            }
        }),+];

        impl Builtin {
            /// `None` unless it is one of the [`SIGNATURES`], with as many arguments as it takes.
            pub fn apply<A: Arithmetic>(self, $math: &mut A, all: &[A::Number]) -> Option<A::Number> {
                match self {
                    $(Builtin::$variant => {
                        let &[$first $(, $argument)* $(, ref $rest @ ..)?] = all else { return None };
                        Some($formula)
                    })+
                    Builtin::Point | Builtin::Distance => None,
                }
            }
        }
    };
}

builtins! { math;
    /// `x` without its sign.
    Abs = abs(x) => math.of(Abs(x)),
    /// `x` rounded down.
    Floor = floor(x) => math.of(Floor(x)),
    /// `x` rounded up.
    Ceil = ceil(x) => math.of(Ceil(x)),
    /// The nearest whole number; halves go away from zero.
    Round = round(x) => math.of(Round(x)),
    /// The square root.
    Sqrt = sqrt(x) => math.of(Sqrt(x)),
    /// e to the power of `x`.
    Exp = exp(x) => math.of(Exp(x)),
    /// The natural logarithm.
    Ln = ln(x) => math.of(Ln(x)),
    /// The sine of an angle in radians.
    Sin = sin(x) => math.of(Sin(x)),
    /// The cosine of an angle in radians.
    Cos = cos(x) => math.of(Cos(x)),
    /// The least. Over a sense: `min(E for x in SENSE where C)`.
    Min = min(a; ..b) => b.iter().fold(a, |least, next| math.of(Min(least, *next))),
    /// The greatest. Over a sense: `max(E for x in SENSE where C)`.
    Max = max(a; ..b) => b.iter().fold(a, |greatest, next| math.of(Max(greatest, *next))),
    /// `x`, kept between `low` and `high`.
    Clamp = clamp(x, low, high) => clamp(math, x, low, high),
    /// The remainder, with the sign of `m`.
    Mod = mod(x, m) => math.of(Modulo(x, m)),
    /// `a` when `t` is 0, and `b` when it is 1.
    Lerp = lerp(a, b, t) => math.of(Lerp(a, b, t)),
    /// Goes from 0 to 1 as `x` goes from `from` to `to`.
    Linear = linear(x, from, to) => math.of(Linear(x, from, to)),
    /// Like `linear`, but eased at both ends.
    Smoothstep = smoothstep(x, from, to) => {
        let t = math.of(Linear(x, from, to));
        math.rising(t, |math, t| {
            let [minus_two, three] = [-2.0, 3.0].map(|number| math.of(Constant(number)));
            let falling = math.of(Multiply(minus_two, t));
            let [square, rest] = [Square(t), Add(falling, three)].map(|it| math.of(it));
            math.of(Multiply(square, rest))
        })
    },
    /// An S-curve from 0 to 1, which is 0.5 at `midpoint`.
    Logistic = logistic(x, midpoint, steepness) => math.of(Logistic(x, midpoint, steepness)),
    /// Rises from `a` to `b`, stays at 1 until `c`, and falls to 0 at `d`.
    Trapezoid = trapezoid(x, a, b, c, d) => {
        let [on_top, inside] = [(b, c), (a, d)].map(|(low, high)| {
            let [above, below] = [LessOrEqual(low, x), LessOrEqual(x, high)].map(|it| math.of(it));
            math.of(And(above, below))
        });
        let [early, up, down] = [Less(x, b), Linear(x, a, b), Linear(x, d, c)].map(|it| math.of(it));
        let [zero, one] = [0.0, 1.0].map(|number| math.of(Constant(number)));
        let slope = math.of(Select(early, up, down));
        let side = math.of(Select(inside, slope, zero));
        let value = math.of(Select(on_top, one, side));
        [x, a, b, c, d].into_iter().fold(value, |value, argument| math.of(Taint(value, argument)))
    },
}

pub fn clamp<A: Arithmetic>(
    math: &mut A,
    x: A::Number,
    low: A::Number,
    high: A::Number,
) -> A::Number {
    let raised = math.of(Max(x, low));
    math.of(Min(raised, high))
}

pub fn distance<A: Arithmetic>(math: &mut A, p: [A::Number; 3], q: [A::Number; 3]) -> A::Number {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let gap = math.of(Subtract(p[axis], q[axis]));
        math.of(Square(gap))
    });
    let flat = math.of(Add(x, y));
    let sum = math.of(Add(flat, z));
    math.of(Sqrt(sum))
}
