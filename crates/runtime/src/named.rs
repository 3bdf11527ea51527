//! An agent's state under its names. These types are the save format.

use crate::handle::{Ticket, Variant};
use crate::layout::{Cell, Parts, SensePlan};
use crate::value::Value;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Bound;

/// A value that has lost its name to another type or role lies under a [`tagged`] one.
pub type Values = BTreeMap<String, StoredValue>;

/// Times are readings of the agent's own clock, in ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedState {
    pub values: Values,
    pub senses: BTreeMap<String, StoredList>,
    /// When each event last came.
    pub events: BTreeMap<String, u64>,
    /// When each motive's cooldown ends.
    pub cooldowns: BTreeMap<String, u64>,
    pub entries: BTreeMap<String, StoredEntry>,
    /// By sense and then by item tank, the levels that are away from rest, by rising id.
    #[serde(default)]
    pub levels: BTreeMap<String, BTreeMap<String, Vec<(u64, f64)>>>,
    /// What each interrupted job has noted.
    #[serde(default)]
    pub notes: BTreeMap<String, StoredNote>,
}

/// A stage's action, and how many earlier stages have that action.
pub type StageName = (String, u32);

/// Each target's sense or enum, and its id. A variant's id is the hash of its name.
pub type Targets = Vec<(String, u64)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredNote {
    pub end: u64,
    pub targets: Targets,
    pub stage: StageName,
    pub spent: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredStage {
    /// The present one or, if the choice's ticket is 0, the one that is done.
    pub name: StageName,
    pub began: u64,
    pub lasts: Option<u64>,
    pub timeout: Option<u64>,
    /// The stage that the job resumes at, and the ticks that it had spent there.
    pub resumed: StageName,
    pub spent: u64,
    /// How the stage before ended, or 0.
    pub after: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredValue(pub Role, pub Datum);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Input,
    World,
    /// It follows the file, as a trait does until it is overwritten, so it is only there to read.
    Trait,
    OverwrittenTrait,
    Tank,
    Memory,
    /// Written while the program had no such name. It fits whatever the name returns as.
    Written,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Datum {
    Number(f64),
    Bool(bool),
    Point(f64, f64, f64),
    /// The enum, if it is known, and the variant.
    Variant(Option<String>, String),
    Item(u64),
    /// What an item memory holds: the sense, if it is known, and the id.
    Memory(Option<String>, Option<u64>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredList {
    /// In rising order.
    pub ids: Vec<u64>,
    pub fields: BTreeMap<String, Vec<Datum>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredEntry {
    pub throws: u64,
    /// The latest choice's, even if it is over.
    pub targets: Targets,
    pub choice: Option<StoredChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredChoice {
    pub ticket: Ticket,
    pub score: f64,
    pub actions: Vec<String>,
    pub path: Vec<StoredMember>,
    /// Version 1 doesn't say.
    #[serde(default)]
    pub began: Option<u64>,
    /// The item arguments that may have been recalled: each id, and whether it was.
    #[serde(default)]
    pub arguments: Vec<(u64, bool)>,
    #[serde(default)]
    pub stage: Option<StoredStage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredMember {
    pub member: String,
    pub fallback: bool,
    /// When they end, if the motive has them.
    pub hold: Option<u64>,
    pub limit: Option<u64>,
}

/// How a stored value suits a cell.
pub enum Fit {
    Fits(Parts),
    /// The enum has lost this variant, which may yet return.
    Dormant,
    OtherType,
}

impl NamedState {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
            && self.senses.is_empty()
            && self.events.is_empty()
            && self.cooldowns.is_empty()
            && self.entries.is_empty()
            && self.levels.is_empty()
            && self.notes.is_empty()
    }

    /// Adds an item with its fields' defaults, unless it is there.
    pub fn add_item(&mut self, sense: &SensePlan, id: u64) {
        let list = self.senses.entry(sense.name.clone()).or_default();
        let Err(at) = list.ids.binary_search(&id) else { return };
        list.ids.insert(at, id);
        for field in &sense.fields {
            let column = list.fields.entry(field.name.clone()).or_default();
            column.insert(at, Datum::of(field, field.default));
        }
    }
}

impl Datum {
    pub fn of(cell: &Cell, parts: Parts) -> Datum {
        if let Some(sense) = &cell.sense {
            return Datum::Memory(Some(sense.to_string()), cell.decode(parts).item());
        }
        let mut datum = Datum::from_value(cell.decode(parts), |_| {
            let choices =
                cell.choices.as_ref().and_then(|choices| choices.variants.get(parts[0] as usize));
            choices.cloned().unwrap_or_default()
        });
        if let Datum::Variant(of, _) = &mut datum {
            *of = cell.choices.as_ref().map(|choices| choices.name.clone());
        }
        datum
    }

    pub fn from_value(value: Value, name: impl FnOnce(Variant) -> String) -> Datum {
        match value {
            Value::Number(x) => Datum::Number(x),
            Value::Bool(holds) => Datum::Bool(holds),
            Value::Point(p) => Datum::Point(p.x, p.y, p.z),
            Value::Variant(variant) => Datum::Variant(None, name(variant)),
            Value::Item(id) => Datum::Item(id),
            Value::Nothing => Datum::Memory(None, None),
        }
    }

    pub fn value(&self) -> Value {
        match *self {
            Datum::Number(x) => x.into(),
            Datum::Bool(holds) => holds.into(),
            Datum::Point(x, y, z) => Value::Point([x, y, z].into()),
            Datum::Variant(_, ref name) => Variant::named(name).into(),
            Datum::Item(id) | Datum::Memory(_, Some(id)) => Value::Item(id),
            Datum::Memory(_, None) => Value::Nothing,
        }
    }

    pub fn is_outside(&self, cell: &Cell) -> bool {
        matches!(*self, Datum::Number(x) if cell.clamp(x) != x)
    }

    pub fn fit(&self, cell: &Cell) -> Fit {
        match (self, &cell.choices, cell.encode(self.value())) {
            (Datum::Variant(Some(of), _), Some(choices), _) if *of != choices.name => {
                Fit::OtherType
            }
            (Datum::Memory(Some(sense), _), ..) if cell.sense.as_deref() != Some(sense) => {
                Fit::OtherType
            }
            (.., Some(parts)) => Fit::Fits(parts),
            (Datum::Variant(..), Some(_), None) => Fit::Dormant,
            _ => Fit::OtherType,
        }
    }
}

/// No name has a `#`, which also sorts before whatever a name has.
pub fn tagged(name: &str, tag: &str) -> String {
    format!("{name}#{tag}")
}

pub fn is_tagged(key: &str) -> bool {
    key.get(1..).is_some_and(|rest| rest.contains('#'))
}

pub fn with_tags<'a>(
    values: &'a Values,
    name: &str,
) -> impl Iterator<Item = (&'a String, &'a StoredValue)> {
    let later = values.range::<str, _>((Bound::Excluded(name), Bound::Unbounded));
    later.take_while(move |(key, _)| key.strip_prefix(name).is_some_and(|tag| tag.starts_with('#')))
}

pub fn stow_value(values: &mut Values, role: Role, cell: &Cell, parts: Parts) {
    // A default that only stands in for a dormant variant doesn't replace it.
    if !(values.contains_key(&cell.name) && (parts == cell.default || role == Role::Trait)) {
        values.insert(cell.name.clone(), StoredValue(role, Datum::of(cell, parts)));
    }
}

/// What the stored values hold for a cell.
pub enum Restored {
    Kept(Parts),
    Clamped(Parts),
    /// Only a value of another type or role, or a variant that is gone.
    Reset,
    Nothing,
}

impl StoredValue {
    pub fn fit(&self, role: Role, cell: &Cell) -> Fit {
        if self.0 == role || self.0 == Role::Written { self.1.fit(cell) } else { Fit::OtherType }
    }

    fn tag(&self) -> String {
        let ty = match &self.1 {
            Datum::Number(_) => "number",
            Datum::Bool(_) => "bool",
            Datum::Point(..) => "point",
            Datum::Variant(of, _) => of.as_deref().unwrap_or("variant"),
            Datum::Item(_) => "item",
            Datum::Memory(sense, _) => sense.as_deref().unwrap_or("item"),
        };
        format!("{:?} {ty}", self.0)
    }
}

/// Takes out the cell's value. One that no longer suits its name is set aside until it does.
pub fn restore_value(values: &mut Values, role: Role, cell: &Cell) -> Restored {
    let suits = |stored: &StoredValue| !matches!(stored.fit(role, cell), Fit::OtherType);
    let (mut found, mut otherwise) = (values.remove(&cell.name), Restored::Nothing);
    if let Some(other) =
        found.take_if(|stored| !suits(stored)).filter(|other| other.0 != Role::Trait)
    {
        values.insert(tagged(&cell.name, &other.tag()), other);
        otherwise = Restored::Reset;
    }
    let found = found.or_else(|| {
        let key = with_tags(values, &cell.name).find(|(_, stored)| suits(stored))?.0.clone();
        values.remove(&key)
    });
    let Some(stored) = found else { return otherwise };
    match stored.1.fit(cell) {
        Fit::Fits(parts) if stored.1.is_outside(cell) => Restored::Clamped(parts),
        Fit::Fits(parts) => Restored::Kept(parts),
        Fit::Dormant | Fit::OtherType => {
            values.insert(cell.name.clone(), stored);
            Restored::Reset
        }
    }
}
