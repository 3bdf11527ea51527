//! An archetype, flattened: everything it inherits is written out.

use super::{NodeId, PlaceId, Range, Slot};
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Decay {
    /// For each second.
    Leak(Placed),
    Halflife(Placed),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Let {
    pub name: String,
    /// Of any type but an item.
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RainCell {
    pub event: u32,
    pub tank: u32,
    pub value: Placed,
}

/// An action that stands as a member is written out as an empty motive of its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motive {
    pub name: String,
    pub place: PlaceId,
    /// The `for` variables: variable `i` is `Op::Local(i)`.
    pub targets: Vec<Target>,
    pub guards: Vec<Guard>,
    pub factors: Vec<Part>,
    /// When empty, the sum is the level of the tank of the motive's name, or else 1.
    pub terms: Vec<Part>,
    /// `combine mean`.
    pub mean: bool,
    pub does: Does,
    pub hold: Option<Hold>,
    pub limit: Option<Placed>,
    pub cooldown: Option<Placed>,
    /// `None` is one second.
    pub retry: Option<Placed>,
    pub flows: Vec<Flow>,
    pub assumes: Vec<Assume>,
    pub remembers: Vec<Remember>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub sense: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// The condition as written, on one line, without comments.
    pub text: String,
    pub value: Placed,
    /// The names, fields and calls in it, as written, for an explanation to show with their values.
    pub shown: Vec<(String, NodeId)>,
}

/// A term or a factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Its name, or else the expression as written, on one line, without comments.
    pub label: String,
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Does {
    Action(u32, Vec<Placed>),
    Group(u32),
}

/// With neither part, it holds until the choice is finished.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub duration: Option<Placed>,
    pub until: Option<Placed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub tank: u32,
    /// For each second. A `drain` is the negated rate.
    pub rate: Placed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assume {
    pub subject: Assumed,
    pub value: Placed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Assumed {
    Input(u32),
    Tank(u32),
    /// A `for` variable and one of its fields.
    Field(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remember {
    pub memory: u32,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reaction {
    pub trigger: Trigger,
    pub place: PlaceId,
    pub effects: Vec<Effect>,
}

/// An event, or a motive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    /// In its effects, `amount` is `Op::Local(0)`.
    Event(u32),
    Start(u32),
    Finish(u32),
    Fail(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Set(Written, Placed),
    /// An event and its amount, which is 100 unless written.
    Emit(u32, Placed),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Written {
    Memory(u32),
    Tank(u32),
    Trait(u32),
}
