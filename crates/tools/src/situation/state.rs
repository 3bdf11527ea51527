//! What a world doesn't tell about an agent but its save does. The save's format is a promise.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use temperament_calls::{Id, Item, Json, Number};
use temperament_runtime::Save;

/// Times are readings of the agent's own clock, in ticks.
#[derive(Default)]
pub struct State {
    pub archetype: String,
    pub clock: u64,
    pub values: BTreeMap<String, Json>,
    pub senses: BTreeMap<String, Vec<Item>>,
    /// When each event last came.
    pub events: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct Saved {
    agents: (SavedAgent,),
}

#[derive(Deserialize)]
struct SavedAgent {
    archetype: String,
    clock: u64,
    state: NamedState,
}

#[derive(Deserialize)]
struct NamedState {
    values: BTreeMap<String, (IgnoredAny, Datum)>,
    senses: BTreeMap<String, List>,
    events: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct List {
    ids: Vec<u64>,
    fields: BTreeMap<String, Vec<Datum>>,
}

#[derive(Deserialize)]
enum Datum {
    Number(f64),
    Bool(bool),
    Point(f64, f64, f64),
    Variant(Option<String>, String),
    Item(u64),
}

impl State {
    /// Empty unless the save is of one agent.
    pub fn of(save: &Save) -> State {
        let saved = serde_json::to_value(save).and_then(serde_json::from_value);
        let Ok(Saved { agents: (SavedAgent { archetype, clock, state },) }) = saved else {
            return State::default();
        };
        let values = state.values.into_iter().map(|(name, (_, datum))| (name, datum.json()));
        let senses = state.senses.into_iter().map(|(name, list)| (name, list.items()));
        let (values, senses) = (values.collect(), senses.collect());
        State { archetype, clock, values, senses, events: state.events }
    }
}

impl List {
    fn items(&self) -> Vec<Item> {
        let item = |(row, id): (usize, &u64)| {
            let cells = self.fields.iter();
            let cells = cells.filter_map(|(name, all)| Some((name.clone(), all.get(row)?.json())));
            Item { id: Id(*id), fields: cells.collect() }
        };
        self.ids.iter().enumerate().map(item).collect()
    }
}

impl Datum {
    fn json(&self) -> Json {
        match self {
            Datum::Number(number) => Json::Number(Number(*number)),
            Datum::Bool(truth) => Json::Bool(*truth),
            Datum::Point(x, y, z) => Json::Point(vec![Number(*x), Number(*y), Number(*z)]),
            Datum::Variant(Some(of), name) => Json::Word(format!("{of}.{name}")),
            Datum::Variant(None, name) => Json::Word(name.clone()),
            Datum::Item(id) => Json::Item(Id(*id)),
        }
    }
}
