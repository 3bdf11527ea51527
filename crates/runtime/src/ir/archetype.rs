//! An archetype, flattened: everything it inherits is written out.

use super::{Motive, NodeId, PlaceId, Range, Reaction, Slot};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archetype {
    pub name: String,
    pub place: PlaceId,
    pub traits: Vec<Trait>,
    pub tanks: Vec<Tank>,
    pub memories: Vec<Slot>,
    /// Windows and `let`s, so that a game can read them. Expressions use their nodes directly.
    pub lets: Vec<Let>,
    pub rain: Vec<RainCell>,
    pub motives: Vec<Motive>,
    pub groups: Vec<Group>,
    /// The groups that a game can ask, in the order of their declaration.
    pub entries: Vec<u32>,
    /// Seconds between throws of the dice; `None` is `reroll never`.
    pub reroll: Option<f64>,
    /// In the order in which they run: ancestors' first.
    pub reactions: Vec<Reaction>,
    #[serde(default)]
    pub item_tanks: Vec<ItemTank>,
    /// Cells whose tank is an item tank. Each event has a source of that tank's sense.
    #[serde(default)]
    pub item_rain: Vec<RainCell>,
}

/// An archetype that differs from another only in numbers, and so shares its tables and its plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heir {
    pub name: String,
    pub place: PlaceId,
    /// The archetype whose tables it has.
    pub body: u32,
    /// Each takes the place of the body's trait at that index, and has its name, type and range.
    pub traits: Vec<(u32, Trait)>,
    /// Where the body reads the first node, this heir reads the second. Both are constants of
    /// one type: finite numbers, truths or variants. They may be expressions, such as `4 per h`.
    pub numbers: Vec<(NodeId, Placed)>,
}

/// An expression with the place that its faults and explanations point to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed(pub NodeId, pub PlaceId);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trait {
    pub slot: Slot,
    /// Finite bounds of a roll at spawn, which replaces the slot's default.
    pub roll: Option<Range>,
    /// For a `bool`, the finite odds that it is rolled true at spawn.
    #[serde(default)]
    pub chance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tank {
    pub name: String,
    pub place: PlaceId,
    pub range: Range,
    pub rest: Option<Placed>,
    pub start: Option<Placed>,
    pub decay: Option<Decay>,
    /// For each second.
    pub fill: Option<Placed>,
    pub valve: Option<Placed>,
}

/// A tank with a level for each id of a sense.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemTank {
    /// It has no `start`. In its `decay` and `fill`, the item is `Op::Local(0)`.
    pub tank: Tank,
    pub sense: u32,
    /// How many items that aren't sensed keep their levels: at most `limits::MAX_KEEP`.
    pub keep: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Decay {
    /// For each second.
    Leak(Placed),
    Halflife(Placed),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Let {
    pub name: String,
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RainCell {
    pub event: u32,
    pub tank: u32,
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub place: PlaceId,
    pub rule: Rule,
    pub members: Vec<Member>,
    pub fallback: Option<Member>,
    pub inertia: Option<Placed>,
    pub margin: Option<Placed>,
    pub floor: Floor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    First,
    /// One part for each member.
    Ratio(Vec<Placed>),
    Best {
        keep: Option<Keep>,
        weighted: bool,
    },
}

impl Rule {
    pub fn word(&self) -> &'static str {
        match self {
            Rule::First => "first",
            Rule::Ratio(_) => "ratio",
            Rule::Best { .. } => "best",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Keep {
    Difficulty(Placed),
    Top(Placed),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Floor {
    Zero,
    None,
    At(Placed),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member(pub Choice, pub PlaceId);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Choice {
    Motive(u32),
    Group(u32),
    /// Two or more motives.
    Sequence(Vec<u32>),
}
