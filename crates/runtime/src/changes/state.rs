//! Counts the state that a reload or a load couldn't keep as it was.

use super::Kind;
use crate::named::Role;
use crate::text;
use std::collections::BTreeMap;
use std::fmt;

/// State that a reload or a load couldn't keep as it was. Its `Display` is a line for a report.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateChange {
    /// What became of it.
    pub effect: Effect,
    /// What sort of thing it is.
    pub kind: Kind,
    /// Its name. A field's is `sense.field`.
    pub name: String,
    /// For how many agents; 1 for a world value.
    pub count: usize,
    /// The new name that dormant state seems to have, which a `renamed` line would carry it to.
    pub renamed_to: Option<String>,
}

/// What became of some state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effect {
    /// The program has nothing of that name, so it lies dormant. Without their archetype, agents
    /// are frozen.
    Dormant,
    /// Its type, role or variant is gone, so it starts as at spawn. The old value lies dormant.
    Reset,
    /// It was outside the new range.
    Clamped,
    /// The current choice no longer exists.
    Ended,
}

#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<(Effect, Kind), BTreeMap<String, usize>>,
    renames: BTreeMap<(Kind, String), String>,
}

impl Tally {
    pub fn count(&mut self, effect: Effect, kind: Kind, name: &str) {
        let names = self.counts.entry((effect, kind)).or_default();
        match names.get_mut(name) {
            Some(count) => *count += 1,
            None => _ = names.insert(name.into(), 1),
        }
    }

    pub fn suggest(&mut self, kind: Kind, old: &str, new: &str) {
        self.renames.insert((kind, old.into()), new.into());
    }

    pub fn into_changes(mut self) -> impl Iterator<Item = StateChange> {
        let all = self
            .counts
            .into_iter()
            .flat_map(|(key, names)| names.into_iter().map(move |own| (key, own)));
        all.map(move |((effect, kind), (name, count))| {
            let renamed_to = (effect == Effect::Dormant)
                .then(|| self.renames.remove(&(kind, name.clone())))
                .flatten();
            StateChange { effect, kind, name, count, renamed_to }
        })
    }
}

impl Kind {
    pub(crate) fn of(role: Role) -> Kind {
        match role {
            Role::Input => Kind::Input,
            Role::World => Kind::WorldValue,
            Role::Trait | Role::OverwrittenTrait => Kind::Trait,
            Role::Tank => Kind::Tank,
            Role::Memory => Kind::Memory,
            Role::Written => Kind::Value,
        }
    }
}

impl fmt::Display for StateChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StateChange { effect, kind, name, count, renamed_to } = self;
        let agents = text::count(*count, "agent");
        let whose =
            if *kind == Kind::WorldValue { String::new() } else { format!(" for {agents}") };
        match (effect, kind) {
            (Effect::Dormant, Kind::Archetype) => {
                write!(f, "there is no archetype `{name}`, which leaves {agents} frozen")
            }
            (Effect::Dormant, _) => {
                write!(f, "there is no {kind} `{name}`, so it lies dormant{whose}")?;
                renamed_to
                    .iter()
                    .try_for_each(|new| write!(f, "; {}", super::suggestion(name, new)))
            }
            (Effect::Reset, _) => write!(f, "reset {kind} `{name}`{whose}"),
            (Effect::Clamped, _) => write!(f, "clamped {kind} `{name}`{whose}"),
            (Effect::Ended, _) => write!(f, "ended the choice `{name}`{whose}"),
        }
    }
}
