//! The kinds of thing that have names, and the sets within which names must differ.

use crate::syntax::ast::{Broken, Declares, Name, Part};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const,
    Enum,
    Variant,
    Input,
    World,
    Sense,
    Field,
    Event,
    Action,
    Function,
    Curve,
    Archetype,
    Trait,
    Memory,
    Tank,
    Window,
    Let,
    Parameter,
    /// A `for` variable.
    Target,
    Motive,
    Group,
    Test,
    /// A tank with a level for each item.
    ItemTank,
    Scene,
    /// The name that a test gives to one agent, or to several.
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Set {
    Value,
    Function,
    Event,
    Action,
    /// Motives and groups.
    Member,
    Archetype,
    Scene,
}

/// What an earlier error hides: uses of these names are not reported.
#[derive(Clone, Default)]
pub(crate) struct Gaps<'a> {
    /// A file or a parent is missing, so it might have declared anything.
    pub is_open: bool,
    names: FxHashSet<(Set, &'a str)>,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        self.with_article().split_once(' ').map_or("", |(_, noun)| noun)
    }

    pub fn with_article(self) -> &'static str {
        match self {
            Kind::Const => "a constant",
            Kind::Enum => "an enum",
            Kind::Variant => "a variant",
            Kind::Input => "an input",
            Kind::World => "a world value",
            Kind::Sense => "a sense",
            Kind::Field => "a field",
            Kind::Event => "an event",
            Kind::Action => "an action",
            Kind::Function => "a function",
            Kind::Curve => "a curve",
            Kind::Archetype => "an archetype",
            Kind::Trait => "a trait",
            Kind::Memory => "a memory",
            Kind::Tank => "a tank",
            Kind::Window => "a window",
            Kind::Let => "a `let`",
            Kind::Parameter => "a parameter",
            Kind::Target => "a `for` variable",
            Kind::Motive => "a motive",
            Kind::Group => "a group",
            Kind::Test => "a test",
            Kind::ItemTank => "a tank for each item",
            Kind::Scene => "a scene",
            Kind::Agent => "an agent",
        }
    }

    pub(crate) fn set(self) -> Set {
        match self {
            Kind::Function | Kind::Curve => Set::Function,
            Kind::Event => Set::Event,
            Kind::Action => Set::Action,
            Kind::Motive | Kind::Group => Set::Member,
            Kind::Archetype => Set::Archetype,
            Kind::Scene => Set::Scene,
            _ => Set::Value,
        }
    }
}

impl Part {
    /// The names that a line of an archetype declares or extends.
    pub(crate) fn declares(&self) -> Option<(Kind, &[Name])> {
        let (kind, name) = match self {
            Part::Tank(it) if it.target.is_some() => return Some((Kind::ItemTank, &it.names)),
            Part::Tank(it) => return Some((Kind::Tank, &it.names)),
            Part::Trait(it) => (Kind::Trait, &it.name),
            Part::Memory(it) => (Kind::Memory, &it.name),
            Part::Window(it) => (Kind::Window, &it.name),
            Part::Let(it) => (Kind::Let, &it.name),
            Part::Function(it) => (Kind::Function, &it.name),
            Part::Curve(it) => (Kind::Curve, &it.name),
            Part::Motive(it) => (Kind::Motive, &it.name),
            Part::Group(it) => (Kind::Group, &it.name),
            Part::Rain(_)
            | Part::RainFrom(_)
            | Part::Valve(_)
            | Part::RatioParts(..)
            | Part::Reroll(_)
            | Part::Reaction(_)
            | Part::Broken(_) => return None,
        };
        Some((kind, std::slice::from_ref(name)))
    }
}

impl Set {
    pub const ALL: [Set; 7] = [
        Set::Value,
        Set::Function,
        Set::Member,
        Set::Event,
        Set::Action,
        Set::Archetype,
        Set::Scene,
    ];
}

impl<'a> Gaps<'a> {
    pub fn add(&mut self, set: Set, name: &'a Name) {
        self.names.insert((set, name.as_str()));
    }

    pub fn add_broken(&mut self, broken: &'a Broken) {
        self.is_open |= broken.declares == Declares::Import;
        let sets: &[Set] = match broken.declares {
            Declares::Value => &[Set::Value],
            Declares::Function => &[Set::Function],
            Declares::Event => &[Set::Event],
            Declares::Action => &[Set::Action],
            Declares::Motive => &[Set::Member],
            Declares::Archetype => &[Set::Archetype],
            Declares::Import | Declares::Unknown => &Set::ALL,
        };
        for name in &broken.names {
            sets.iter().for_each(|&set| self.add(set, name));
        }
    }

    pub fn hides(&self, set: Set, name: &str) -> bool {
        self.is_open || self.names(set, name)
    }

    /// Whether this very name was lost.
    pub fn names(&self, set: Set, name: &str) -> bool {
        !self.names.is_empty() && self.names.contains(&(set, name))
    }

    pub fn lost(&self, set: Set) -> impl Iterator<Item = &'a str> {
        self.names.iter().filter(move |(of, _)| *of == set).map(|(_, name)| *name)
    }
}
