//! Handles. Each is a hash of a name, so it holds across reloads, saves and worlds.

use crate::dice;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Makes all of a world's dice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seed(pub u64);

/// The game's own number for an agent. With the [`Seed`], it fixes the agent's dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Key(pub u64);

/// Names one choice of one agent. Counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ticket(pub u64);

/// An agent of a world. It goes stale when the agent is despawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Agent {
    pub(crate) key: Key,
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl Agent {
    /// The key that it was spawned with.
    #[inline]
    pub fn key(self) -> Key {
        self.key
    }

    /// Its place in the arrays of bulk input. Indexes count from 0 in the order of spawning, and
    /// a despawned agent's is given to a later one.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    #[doc(hidden)]
    pub fn to_bits(self) -> (u64, u64) {
        (self.key.0, u64::from(self.generation) << 32 | u64::from(self.index))
    }

    #[doc(hidden)]
    pub fn from_bits(key: u64, slot: u64) -> Agent {
        Agent { key: Key(key), index: slot as u32, generation: (slot >> 32) as u32 }
    }
}

/// Something that stands for a name. [`World::name`](crate::World::name) gives the name back.
pub trait Handle: Copy + sealed::Sealed {
    #[doc(hidden)]
    fn bits(self) -> u64;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident = $salt:literal, $noun:literal;)+) => {
        /// The sets of names that a game can ask for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) enum Kind {
            $($name = $salt,)+
        }

        impl Kind {
            pub fn noun(self) -> &'static str {
                match self {
                    $(Kind::$name => $noun,)+
                }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub struct $name(pub(crate) u64);

            impl $name {
                pub(crate) fn named(name: &str) -> Self {
                    Self(Kind::$name.hash(name))
                }

                #[doc(hidden)]
                #[inline]
                pub fn to_bits(self) -> u64 {
                    self.0
                }

                #[doc(hidden)]
                pub fn from_bits(bits: u64) -> Self {
                    Self(bits)
                }
            }

            impl sealed::Sealed for $name {}

            impl Handle for $name {
                #[inline]
                fn bits(self) -> u64 {
                    self.0
                }
            }
        )+
    };
}

handles! {
    /// An input, world value, trait, tank, memory, window or `let`.
    Var = 1, "value";
    /// Something that the game reports to an agent.
    Event = 2, "event";
    /// Something that the game carries out.
    Action = 3, "action";
    /// A list that the game gives each agent.
    Sense = 4, "sense";
    /// A field of a sense's items.
    Field = 5, "field";
    /// A variant of an enum.
    Variant = 6, "variant";
    /// A group that the game can ask for a decision.
    Entry = 7, "entry";
}

impl Entry {
    /// The agent's `main` entry, or else its first.
    pub const DEFAULT: Entry = Entry(0);
}

impl Kind {
    pub fn hash(self, name: &str) -> u64 {
        dice::mix(dice::hash(name), self as u64)
    }
}

/// Names are compared in NFC.
pub(crate) fn normalized(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}
