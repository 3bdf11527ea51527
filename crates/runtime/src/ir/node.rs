//! Expressions. They are pure, so a `let` or `const` is just a node with several readers.

use super::{Builtin, Constant, PlaceId};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NodeId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node(pub Op, pub PlaceId);

/// `Trait`, `Tank`, `Level`, `Memory` and `Doing` index the tables of the archetype that uses the
/// node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Constant(Constant),
    Input(u32),
    World(u32),
    Trait(u32),
    Tank(u32),
    Memory(u32),
    /// A function's parameter, or a variable of a motive, reaction or item tank, each counted from
    /// 0; or the variable of an enclosing aggregate or of a message to many.
    Local(u32),
    /// An item and one of its sense's fields.
    Field(NodeId, u32),
    /// A point and an axis: 0, 1 or 2.
    Coordinate(NodeId, u32),
    Negate(NodeId),
    Not(NodeId),
    Binary(Binary, NodeId, NodeId),
    If(NodeId, NodeId, NodeId),
    Builtin(Builtin, Vec<NodeId>),
    Call(u32, Vec<NodeId>),
    Curve(u32, NodeId),
    Aggregate {
        fold: Fold,
        sense: u32,
        /// The variable's number, unlike that of any other local in scope.
        local: u32,
        /// `None` for `count` and `any`.
        value: Option<NodeId>,
        filter: Option<NodeId>,
    },
    Window {
        bounds: Bounds,
        ramp: NodeId,
        peak: NodeId,
        base: NodeId,
    },
    Time,
    Day,
    Since(u32),
    Doing(u32),
    Targeting(NodeId),
    Quirk(NodeId),
    /// A number in 0..1. `chance(p)` is `die < p`; `random(lo, hi)` is `lerp(lo, hi, die)`.
    Die {
        motive: u32,
        /// How many dice are written before this one in the motive, inherited lines first.
        rank: u32,
        /// The `for` variables, those over enums too, and then those of enclosing aggregates.
        items: Vec<NodeId>,
    },
    /// The item of this sense that has an id, sensed or not.
    Item(u32, Id),
    Sensed(NodeId),
    /// An item, and one of the item tanks of its sense.
    Level(NodeId, u32),
    /// How many other agents have the claim on an item, a variant, or an item as a variant.
    Claims {
        item: Option<NodeId>,
        variant: Option<NodeId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Id {
    /// The agent's own key.
    Me,
    Exactly(u64),
    /// A whole number from 0 to 2^53, such as the key of an agent that a test has named.
    Number(NodeId),
}

/// `==` and `!=` take any two values of one type. Points add and subtract, multiply by a number
/// on either side, and divide by one. `per` is a division.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fold {
    Sum,
    Mean,
    Min,
    Max,
    Count,
    Any,
    /// These give an item, or `nothing`.
    ArgMax,
    ArgMin,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bounds {
    Centered { center: NodeId, span: NodeId },
    Between { from: NodeId, to: NodeId },
}

impl Op {
    /// The nodes that this one reads, without the body of a called function.
    pub fn operands(&self) -> SmallVec<[NodeId; 5]> {
        match self {
            Op::Constant(_)
            | Op::Input(_)
            | Op::World(_)
            | Op::Trait(_)
            | Op::Tank(_)
            | Op::Memory(_)
            | Op::Local(_)
            | Op::Time
            | Op::Day
            | Op::Since(_)
            | Op::Doing(_)
            | Op::Item(_, Id::Me | Id::Exactly(_)) => smallvec![],
            Op::Field(a, _)
            | Op::Coordinate(a, _)
            | Op::Negate(a)
            | Op::Not(a)
            | Op::Curve(_, a)
            | Op::Targeting(a)
            | Op::Quirk(a)
            | Op::Item(_, Id::Number(a))
            | Op::Sensed(a)
            | Op::Level(a, _) => smallvec![*a],
            Op::Claims { item, variant } => item.iter().chain(variant).copied().collect(),
            Op::Binary(_, a, b) => smallvec![*a, *b],
            Op::If(a, b, c) => smallvec![*a, *b, *c],
            Op::Builtin(_, all) | Op::Call(_, all) | Op::Die { items: all, .. } => {
                SmallVec::from_slice(all)
            }
            Op::Aggregate { value, filter, .. } => value.iter().chain(filter).copied().collect(),
            Op::Window { bounds, ramp, peak, base } => {
                let (Bounds::Centered { center: a, span: b } | Bounds::Between { from: a, to: b }) =
                    *bounds;
                smallvec![a, b, *ramp, *peak, *base]
            }
        }
    }
}
