//! What follows an event, or the start or end of a motive or stage.

use super::{PlaceId, Placed};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reaction {
    pub trigger: Trigger,
    pub place: PlaceId,
    pub effects: Vec<Effect>,
    /// Whether it names its motive's targets. Target `i` is then `Op::Local(i)`.
    #[serde(default)]
    pub names_targets: bool,
}

/// An event, or a motive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    /// In its effects, `amount` is `Op::Local(0)`, and the source, if it has one, `Op::Local(1)`.
    Event(u32),
    Start(u32),
    Finish(u32),
    Fail(u32),
    Stop(u32),
}

impl Trigger {
    pub fn motive(self) -> Option<u32> {
        match self {
            Trigger::Event(_) => None,
            Trigger::Start(it) | Trigger::Finish(it) | Trigger::Fail(it) | Trigger::Stop(it) => {
                Some(it)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Set(Written, Placed),
    /// An event and its amount, which is 100 unless written.
    Emit(u32, Placed),
    /// The same, and then its source.
    EmitBy(u32, Placed, Placed),
    /// An item tank, the item, and the level.
    SetLevel(u32, Placed, Placed),
    Send(Message),
    /// If it is false, the rest of the block is skipped.
    When(Placed),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Written {
    Memory(u32),
    Tank(u32),
    Trait(u32),
}

/// `emit … to …`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Where too many waiting messages are reported. None of its expressions has this place.
    pub place: PlaceId,
    pub event: u32,
    pub amount: Placed,
    pub by: Option<Placed>,
    pub to: Recipients,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Recipients {
    /// An item of any sense.
    One(Placed),
    /// The filter, the amount and the source may read `local`, numbered as an aggregate's is.
    Each { sense: u32, local: u32, filter: Option<Placed> },
}

impl Effect {
    pub fn expressions(&self) -> SmallVec<[Placed; 3]> {
        match *self {
            Effect::Set(_, a) | Effect::Emit(_, a) | Effect::When(a) => smallvec![a],
            Effect::EmitBy(_, a, b) | Effect::SetLevel(_, a, b) => smallvec![a, b],
            Effect::Send(Message { amount, by, to, .. }) => {
                let to = match to {
                    Recipients::One(item) => Some(item),
                    Recipients::Each { filter, .. } => filter,
                };
                [Some(amount), by, to].into_iter().flatten().collect()
            }
        }
    }
}
