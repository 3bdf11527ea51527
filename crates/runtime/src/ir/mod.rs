//! The stored form of a program: flat tables with names and source places.
//!
//! Inheritance is already applied; functions are not inlined. Whatever makes a program fast is
//! derived at load, so tuning never changes this format. Every `u32` indexes the table that its
//! field names.

mod archetype;
pub mod builtin;
mod motive;
mod node;
mod reaction;
mod reads;
mod table;

pub use archetype::*;
pub use builtin::Builtin;
pub use motive::*;
pub use node::*;
pub use reaction::*;
pub use reads::{Locals, Reads};
pub use table::{Rows, Table};

use serde::{Deserialize, Serialize};

/// The format version that this release writes.
pub const VERSION: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ir {
    /// Must be [`VERSION`].
    #[serde(deserialize_with = "crate::format::read_version::<_, VERSION>")]
    pub version: u32,
    /// Paths relative to the root file's folder, with `/` between the parts.
    pub files: Vec<String>,
    pub places: Vec<Place>,
    pub enums: Vec<Enum>,
    pub inputs: Vec<Slot>,
    pub worlds: Vec<Slot>,
    pub senses: Vec<Sense>,
    pub events: Vec<String>,
    pub actions: Vec<Action>,
    /// A node reads only earlier nodes, and calls only functions whose body is earlier.
    pub nodes: Vec<Node>,
    pub functions: Vec<Function>,
    pub curves: Vec<Curve>,
    #[serde(deserialize_with = "archetype::read_all")]
    pub archetypes: Vec<Archetype>,
    /// The rest of the archetypes. Version 1 has none.
    #[serde(default)]
    pub heirs: Vec<Heir>,
    /// The `///` comments, without their slashes. Version 1 has none.
    #[serde(default)]
    pub docs: Vec<(Documented, String)>,
    /// Each event that may come with a source, and that source's sense.
    #[serde(default)]
    pub sources: Vec<(u32, u32)>,
    /// `day lasts`, in seconds: finite and above 0. Units of game time are already constants.
    #[serde(default)]
    pub day: Option<f64>,
    #[serde(default)]
    pub renames: Vec<Rename>,
}

/// A `renamed` line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    /// For a variant or a field, its enum or sense: as written before `old`, and before `new`.
    pub within: Option<(String, String)>,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Documented {
    /// Whatever has this `place`: a slot, archetype, heir, tank, motive or group, or a `let` whose
    /// value has. An inherited one is documented once.
    Place(PlaceId),
    Sense(u32),
    Event(u32),
    Action(u32),
    Enum(u32),
    Variant(u32, u32),
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct PlaceId(pub u32);

/// Where something starts in the source. Lines and columns count characters from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Number,
    Bool,
    Point,
    Enum(u32),
    /// An item of this sense, or `nothing`. Of the slots, only a memory has this type.
    Item(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    Number(f64),
    Bool(bool),
    Point(f64, f64, f64),
    /// An enum and one of its variants.
    Variant(u32, u32),
    /// No item of this sense. It is also an item memory's default.
    Nothing(u32),
}

/// Inclusive bounds; an open end is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY };
}

/// An input, world value, field, trait or memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub name: String,
    /// [`Range::ANY`] unless this is a number.
    pub range: Range,
    /// Finite, and gives the slot its type. It is clamped into the range at load.
    pub default: Constant,
    pub place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sense {
    pub name: String,
    pub fields: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    pub parameters: Vec<Type>,
}

/// A function written in an archetype has one entry for each archetype that has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// Parameter `i` is `Op::Local(i)` in the body.
    pub parameters: Vec<Type>,
    pub body: NodeId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub name: String,
    /// At least one point, finite, with x strictly rising.
    pub points: Vec<(f64, f64)>,
}

impl Constant {
    pub fn ty(self) -> Type {
        match self {
            Constant::Number(_) => Type::Number,
            Constant::Bool(_) => Type::Bool,
            Constant::Point(..) => Type::Point,
            Constant::Variant(of, _) => Type::Enum(of),
            Constant::Nothing(sense) => Type::Item(sense),
        }
    }
}

impl Ir {
    /// Those of every archetype. An inherited one comes once.
    pub fn motives(&self) -> impl Iterator<Item = &Motive> {
        self.archetypes.iter().flat_map(|archetype| archetype.motives.own_rows())
    }

    /// Those of every reaction and stage, likewise.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.archetypes.iter().flat_map(|archetype| {
            let stages = archetype.motives.own_rows().flat_map(Motive::stages);
            let reactions = archetype.reactions.own_rows().flat_map(|reaction| &reaction.effects);
            stages.flat_map(|stage| &stage.effects).chain(reactions)
        })
    }

    /// Every `emit … to` line.
    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.effects().filter_map(|effect| {
            if let Effect::Send(message) = effect { Some(message) } else { None }
        })
    }

    /// The actions that a group of a valid archetype can lead to, some more than once.
    pub fn actions_of(&self, archetype: &Archetype, group: u32) -> impl Iterator<Item = &str> {
        let (mut actions, mut pending) = (Vec::new(), vec![group]);
        let mut is_seen = vec![false; archetype.groups.len()];
        while let Some(group) = pending.pop() {
            if std::mem::replace(&mut is_seen[group as usize], true) {
                continue;
            }
            let Group { members, fallback, .. } = &archetype.groups[group as usize];
            for Member(choice, _) in members.iter().chain(fallback) {
                if let Choice::Group(inner) = choice {
                    pending.push(*inner);
                }
                for motive in choice.motives() {
                    match &archetype.motives[*motive as usize].does {
                        Does::Group(inner) => pending.push(*inner),
                        Does::Action(action, _) => actions.push(*action),
                        Does::Stages(stages) => actions.extend(stages.iter().map(|it| it.action)),
                    }
                }
            }
        }
        actions.into_iter().map(|action| self.actions[action as usize].name.as_str())
    }

    /// The sense of an event's source, if it has one.
    pub fn source(&self, event: u32) -> Option<u32> {
        self.sources.iter().find(|source| source.0 == event).map(|source| source.1)
    }

    pub fn location(&self, place: PlaceId) -> crate::Location {
        let place = self.places.get(place.0 as usize);
        let Place { file, line, column } =
            place.copied().unwrap_or(Place { file: 0, line: 1, column: 1 });
        let file = self.files.get(file as usize).cloned().unwrap_or_default();
        crate::Location { file, line, column }
    }
}
