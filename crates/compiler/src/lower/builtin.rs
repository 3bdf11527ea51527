//! The built-in functions: what each takes, and how the editor describes it.

use temperament_runtime::ir::Builtin as Op;
use temperament_runtime::ir::builtin::{SIGNATURES, Signature};

#[derive(Clone, Copy)]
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
    Sensed,
    Claims,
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

/// Those that the runtime's table has, and then the rest.
pub(crate) const BUILTINS: &[Builtin] = &{
    let mut all = [OTHERS[0]; SIGNATURES.len() + OTHERS.len()];
    let mut index = 0;
    while index < all.len() {
        all[index] = if index < SIGNATURES.len() {
            let Signature { builtin, name, parameters, least, most, doc } = SIGNATURES[index];
            Builtin { name, parameters, doc, form: Form::Numbers(builtin, least, most) }
        } else {
            OTHERS[index - SIGNATURES.len()]
        };
        index += 1;
    }
    all
};

/// Those that take or give something other than numbers, or read the agent.
#[rustfmt::skip]
const OTHERS: &[Builtin] = &[
    builtin("point", "x, y", Form::Numbers(Op::Point, 2, 3), "A position. A third coordinate is optional."),
    builtin("distance", "p, q", Form::Distance, "The straight-line distance between two points."),
    builtin("chance", "p", Form::Chance, "True with probability `p`, until the dice are thrown again."),
    builtin("random", "low, high", Form::Random, "A number in this range, until the dice are thrown again."),
    builtin("quirk", "item", Form::Quirk, "A number in 0..1 that is fixed for this agent and this item."),
    builtin("targeting", "item", Form::Targeting, "Whether the item is a target of an entry's latest choice."),
    builtin("sensed", "item", Form::Sensed, "Whether the item is in its sense now."),
    builtin("claims", "item", Form::Claims, "How many other agents have this claim: on an item, a variant, or `item as variant`."),
    builtin("since", "EVENT", Form::Since, "Seconds since the event last reached this agent; infinity if it never has."),
    builtin("doing", "MOTIVE", Form::Doing, "Whether the motive is current."),
    builtin("share", "ACTION", Form::Share, "In a test, the fraction of the latest `run` or `repeat`'s decisions with this action."),
    builtin("sum", "E for x in SENSE", Form::Fold, "The total over a sense's items; `where C` may follow."),
    builtin("mean", "E for x in SENSE", Form::Fold, "The average over a sense's items, or 0 with none; `where C` may follow."),
    builtin("count", "x in SENSE", Form::Fold, "How many items a sense has; `where C` may follow."),
    builtin("any", "x in SENSE", Form::Fold, "Whether a sense has an item; `where C` may follow."),
    builtin("argmax", "E for x in SENSE", Form::Fold, "The item with the highest `E`, or `nothing`; `where C` may follow."),
    builtin("argmin", "E for x in SENSE", Form::Fold, "The item with the lowest `E`, or `nothing`; `where C` may follow."),
];

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.parameters)
    }
}
