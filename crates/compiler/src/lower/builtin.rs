//! The built-in functions: what each takes, and how the editor describes it.

use temperament_runtime::ir::Builtin as Op;

pub(crate) struct Builtin {
    pub name: &'static str,
    /// As the manual writes them.
    pub parameters: &'static str,
    pub doc: &'static str,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// From at least and at most this many numbers.
    Numbers(Op, usize, usize),
    Distance,
    Chance,
    Random,
    Quirk,
    Targeting,
    Since,
    Doing,
    Share,
    /// Written only with `in`, which makes it an aggregate and not a call.
    Fold,
}

const fn builtin(
    name: &'static str,
    parameters: &'static str,
    form: Form,
    doc: &'static str,
) -> Builtin {
    Builtin { name, parameters, doc, form }
}

const fn takes(op: Op, count: usize) -> Form {
    Form::Numbers(op, count, count)
}

#[rustfmt::skip]
pub(crate) const BUILTINS: &[Builtin] = &[
    builtin("abs", "x", takes(Op::Abs, 1), "`x` without its sign."),
    builtin("floor", "x", takes(Op::Floor, 1), "`x` rounded down."),
    builtin("ceil", "x", takes(Op::Ceil, 1), "`x` rounded up."),
    builtin("round", "x", takes(Op::Round, 1), "The nearest whole number; halves go away from zero."),
    builtin("sqrt", "x", takes(Op::Sqrt, 1), "The square root."),
    builtin("exp", "x", takes(Op::Exp, 1), "e to the power of `x`."),
    builtin("ln", "x", takes(Op::Ln, 1), "The natural logarithm."),
    builtin("sin", "x", takes(Op::Sin, 1), "The sine of an angle in radians."),
    builtin("cos", "x", takes(Op::Cos, 1), "The cosine of an angle in radians."),
    builtin("min", "a, b, …", Form::Numbers(Op::Min, 1, usize::MAX), "The least. Over a sense: `min(E for x in SENSE where C)`."),
    builtin("max", "a, b, …", Form::Numbers(Op::Max, 1, usize::MAX), "The greatest. Over a sense: `max(E for x in SENSE where C)`."),
    builtin("clamp", "x, low, high", takes(Op::Clamp, 3), "`x`, kept between `low` and `high`."),
    builtin("mod", "x, m", takes(Op::Mod, 2), "The remainder, with the sign of `m`."),
    builtin("lerp", "a, b, t", takes(Op::Lerp, 3), "`a` when `t` is 0, and `b` when it is 1."),
    builtin("linear", "x, from, to", takes(Op::Linear, 3), "Goes from 0 to 1 as `x` goes from `from` to `to`."),
    builtin("smoothstep", "x, from, to", takes(Op::Smoothstep, 3), "Like `linear`, but eased at both ends."),
    builtin("logistic", "x, midpoint, steepness", takes(Op::Logistic, 3), "An S-curve from 0 to 1, which is 0.5 at `midpoint`."),
    builtin("trapezoid", "x, a, b, c, d", takes(Op::Trapezoid, 5), "Rises from `a` to `b`, stays at 1 until `c`, and falls to 0 at `d`."),
    builtin("point", "x, y", Form::Numbers(Op::Point, 2, 3), "A position. A third coordinate is optional."),
    builtin("distance", "p, q", Form::Distance, "The straight-line distance between two points."),
    builtin("chance", "p", Form::Chance, "True with probability `p`, until the dice are thrown again."),
    builtin("random", "low, high", Form::Random, "A number in this range, until the dice are thrown again."),
    builtin("quirk", "item", Form::Quirk, "A number in 0..1 that is fixed for this agent and this item."),
    builtin("targeting", "item", Form::Targeting, "Whether the item is a target of an entry's latest choice."),
    builtin("since", "EVENT", Form::Since, "Seconds since the event last reached this agent; infinity if it never has."),
    builtin("doing", "MOTIVE", Form::Doing, "Whether the motive is current."),
    builtin("share", "ACTION", Form::Share, "In a test, the fraction of the latest `run` or `repeat`'s decisions with this action."),
    builtin("sum", "E for x in SENSE", Form::Fold, "The total over a sense's items; `where C` may follow."),
    builtin("mean", "E for x in SENSE", Form::Fold, "The average over a sense's items, or 0 with none; `where C` may follow."),
    builtin("count", "x in SENSE", Form::Fold, "How many items a sense has; `where C` may follow."),
    builtin("any", "x in SENSE", Form::Fold, "Whether a sense has an item; `where C` may follow."),
];

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.parameters)
    }
}
