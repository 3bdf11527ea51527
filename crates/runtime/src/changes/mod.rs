//! What an edit changed in a program, and what a reload or a load did to state.

mod compare;
mod fingerprint;
mod motive;
mod outline;
mod own;
mod state;

pub(crate) use state::Tally;
pub use state::{Effect, StateChange};

use crate::program::Program;
use std::fmt;
use std::sync::Arc;

/// What differs between two programs. Its `Display` is a report for the designer.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// Descriptions such as "tank `fear` in Beast, Wolf".
    pub added: Vec<String>,
    /// The same, of what is gone. Its state lies dormant.
    pub removed: Vec<String>,
    /// The same, of what now means something else.
    pub changed: Vec<String>,
    /// The names of actions that the game may not carry out yet.
    pub new_actions: Vec<String>,
    /// The names of inputs, world values, senses and fields that the game may not give yet.
    pub new_inputs: Vec<String>,
    /// All that was added, removed and changed, as data.
    pub details: Vec<Change>,
    /// The values that a reload reset or clamped.
    pub state: Vec<StateChange>,
    /// Each name that went as another of its kind came, and that other, unless a `renamed` line says so.
    pub likely_renames: Vec<(String, String)>,
    /// The names that this game has looked up, and that a reload took away. A field's is `sense.field`.
    pub lost: Vec<String>,
}

/// One thing that differs in the same way for some archetypes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// How it differs.
    pub difference: Difference,
    /// What sort of thing it is.
    pub kind: Kind,
    /// Its name. A field's is `sense.field`, and rain and reactions have their event's.
    pub name: String,
    /// Whose it is, sorted. There are none for a top-level thing.
    pub archetypes: Vec<Arc<str>>,
    /// What differs within a thing that changed.
    pub settings: Vec<SettingChange>,
}

/// How a thing differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Difference {
    Added,
    Removed,
    Changed,
}

/// One line of a thing that changed, in words. A value is `None` where the line wasn't there; both
/// are if there is no short way to show them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SettingChange {
    /// Such as `halflife`, or nothing where the thing is just one value.
    pub name: String,
    /// Such as `20s`.
    pub before: Option<String>,
    /// Such as `30s`.
    pub after: Option<String>,
}

macro_rules! kinds {
    ($($kind:ident = $noun:literal,)+) => {
        /// The sorts of named things. Its `Display` is the report's word.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Kind { $($kind,)+ }

        impl fmt::Display for Kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Kind::$kind => $noun,)+ })
            }
        }
    };
}

// In the order in which a report lists them.
kinds! {
    Action = "action",
    Archetype = "archetype",
    Cooldown = "cooldown of",
    Day = "day lasts",
    Entry = "entry",
    Enum = "enum",
    Event = "event",
    Field = "field",
    Group = "group",
    Input = "input",
    Let = "let",
    Memory = "memory",
    Motive = "motive",
    Rain = "rain of",
    Reaction = "reaction to",
    Reroll = "reroll",
    Sense = "sense",
    Sequence = "sequence",
    Tank = "tank",
    Trait = "trait",
    Value = "value",
    Valve = "valve",
    Window = "window",
    WorldValue = "world value",
}

impl Program {
    /// What a reload from this program to the other would add, remove and change.
    pub fn changes_to(&self, other: &Program) -> Changes {
        let details =
            if self.is(other) { Vec::new() } else { compare::programs(&self.0, &other.0) };
        let described = |difference| {
            let alike = things(&details).filter(|alike| alike[0].difference == difference);
            alike.map(describe).collect()
        };
        let new_names = |kinds: &[Kind]| {
            let added = details.iter().filter(|change| change.difference == Difference::Added);
            let wanted = added.filter(|change| kinds.contains(&change.kind));
            wanted.map(|change| change.name.clone()).collect()
        };
        Changes {
            added: described(Difference::Added),
            removed: described(Difference::Removed),
            changed: described(Difference::Changed),
            new_actions: new_names(&[Kind::Action]),
            new_inputs: new_names(&[Kind::Input, Kind::WorldValue, Kind::Sense, Kind::Field]),
            state: Vec::new(),
            lost: Vec::new(),
            likely_renames: likely_renames(&details, [self, other]),
            details,
        }
    }
}

impl Changes {
    /// Whether the two programs behave alike.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }
}

fn suggestion(old: &str, new: &str) -> String {
    format!("if `{old}` is now `{new}`, add `renamed {old} to {new}` to carry its state over")
}

fn likely_renames(all: &[Change], programs: [&Program; 2]) -> Vec<(String, String)> {
    use Kind::*;
    let mut pairs = Vec::new();
    for kind in [
        Archetype, Enum, Event, Field, Group, Input, Memory, Motive, Sense, Tank, Trait, WorldValue,
    ] {
        let [gone, come] = [Difference::Removed, Difference::Added].map(|difference| {
            Vec::from_iter(all.iter().filter(|it| it.kind == kind && it.difference == difference))
        });
        if let ([old], [new]) = (&gone[..], &come[..])
            && old.archetypes == new.archetypes
            && old.name.split_once('.').map(|it| it.0) == new.name.split_once('.').map(|it| it.0)
        {
            pairs.push((old.name.clone(), new.name.clone()));
        }
    }
    for change in all.iter().filter(|change| change.kind == Enum) {
        if let [SettingChange { before: Some(old), after: Some(new), .. }] = &change.settings[..] {
            pairs.push((format!("{}.{old}", change.name), format!("{}.{new}", change.name)));
        }
    }
    let lines = programs.iter().flat_map(|program| &program.0.ir.renames);
    let is_named = |name: &str| {
        let bare = name.rsplit('.').next();
        lines
            .clone()
            .any(|line| [&line.old, &line.new].iter().any(|own| Some(own.as_str()) == bare))
    };
    pairs.retain(|(old, _)| !is_named(old));
    pairs.sort();
    pairs.dedup();
    pairs
}

/// How many archetypes, settings, or ways in which one thing changed, a report spells out.
const LISTED: usize = 6;

/// The changes to each thing.
fn things(all: &[Change]) -> impl Iterator<Item = &[Change]> {
    all.chunk_by(|a, b| (a.difference, a.kind, &a.name) == (b.difference, b.kind, &b.name))
}

fn describe(alike: &[Change]) -> String {
    let Change { kind, name, .. } = &alike[0];
    let thing = if name.is_empty() { format!("`{kind}`") } else { format!("{kind} `{name}`") };
    let count = alike.iter().map(|change| change.archetypes.len()).sum();
    let owners = alike.iter().flat_map(|change| change.archetypes.iter().take(LISTED));
    let mut owners: Vec<_> = owners.collect();
    owners.sort();
    if count == 0 {
        thing
    } else {
        format!("{thing} in {}", listed(owners.into_iter(), count, ", "))
    }
}

fn listed(all: impl Iterator<Item = impl fmt::Display>, count: usize, between: &str) -> String {
    let first = all.take(LISTED).map(|each| each.to_string()).collect::<Vec<_>>().join(between);
    if count > LISTED { format!("{first} and {} more", count - LISTED) } else { first }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for alike in things(&self.details) {
            match alike.len() {
                ..=LISTED => lines.extend(alike.iter().map(Change::to_string)),
                _ => lines.push(format!("changed {}", describe(alike))),
            }
        }
        lines.extend(self.state.iter().map(StateChange::to_string));
        lines.extend(self.likely_renames.iter().map(|(old, new)| suggestion(old, new)));
        for (warning, names) in [("carry out", &self.new_actions), ("give", &self.new_inputs)] {
            if !names.is_empty() {
                lines.push(format!("the game may not {warning} `{}` yet", names.join("`, `")));
            }
        }
        if !self.lost.is_empty() {
            lines.push(format!(
                "the game uses `{}`, and won't find it at its next start",
                self.lost.join("`, `")
            ));
        }
        f.write_str(if lines.is_empty() { "no change in behaviour" } else { "" })?;
        f.write_str(&lines.join("\n"))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.difference {
            Difference::Added => "added",
            Difference::Removed => "removed",
            Difference::Changed => "changed",
        };
        write!(f, "{verb} {}", describe(std::slice::from_ref(self)))?;
        match self.settings.len() {
            0 => Ok(()),
            count => write!(f, ": {}", listed(self.settings.iter(), count, "; ")),
        }
    }
}

impl fmt::Display for SettingChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        let words = match (&self.before, &self.after) {
            (Some(before), Some(after)) => format!("{name} {before} -> {after}"),
            (Some(before), None) => format!("removed {name} {before}"),
            (None, Some(after)) => format!("added {name} {after}"),
            (None, None) => name.clone(),
        };
        f.write_str(words.trim())
    }
}
