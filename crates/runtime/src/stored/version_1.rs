//! Saves of format version 1, as formats without field names hold them. Where fields have names,
//! today's types read such a save, since each field that it lacks has a default.

use super::agent::StoredAgent;
use super::save::StoredWorld;
use crate::handle::{Key, Kind, Ticket};
use crate::named::{NamedState, StoredChoice, StoredEntry, StoredList, StoredMember, Values};
use crate::page::{EventRecord, Retry};
use crate::time::Dial;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub struct World {
    seed: u64,
    /// The day, and the ticks since midnight.
    dial: (u64, u64),
    values: Values,
    generations: Vec<u32>,
    free: Vec<u32>,
    names: Vec<(Kind, String, bool)>,
    faults: Vec<(String, u32, u32, u64)>,
}

#[derive(Deserialize)]
pub struct Agent {
    key: Key,
    archetype: String,
    default_entry: Option<String>,
    seed: u64,
    clock: u64,
    tickets: u64,
    state: State,
    retries: Vec<Retry>,
    ended: Vec<(String, Ticket)>,
    history: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    event: String,
    clock: u64,
    amount: f64,
    added: Vec<(String, f64)>,
}

#[derive(Deserialize)]
struct State {
    values: Values,
    senses: BTreeMap<String, StoredList>,
    events: BTreeMap<String, u64>,
    cooldowns: BTreeMap<String, u64>,
    entries: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    throws: u64,
    targets: Vec<(String, u64)>,
    choice: Option<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    ticket: Ticket,
    score: f64,
    actions: Vec<String>,
    path: Vec<StoredMember>,
}

impl From<World> for StoredWorld {
    fn from(World { seed, dial, values, generations, free, names, faults }: World) -> StoredWorld {
        let (dial, starts, messages) = (Dial::at(dial.0, dial.1), Values::new(), Vec::new());
        StoredWorld { seed, dial, values, generations, free, names, faults, starts, messages }
    }
}

impl From<Agent> for StoredAgent {
    fn from(old: Agent) -> StoredAgent {
        let State { values, senses, events, cooldowns, entries } = old.state;
        let entries = entries.into_iter().map(|(name, Entry { throws, targets, choice })| {
            let choice = choice.map(|Choice { ticket, score, actions, path }| StoredChoice {
                ticket,
                score,
                actions,
                path,
                began: None,
                arguments: Vec::new(),
                stage: None,
            });
            (name, StoredEntry { throws, targets, choice })
        });
        let history = old.history.into_iter().map(|Record { event, clock, amount, added }| {
            EventRecord { event, clock, amount, added, source: None }
        });
        StoredAgent {
            key: old.key,
            archetype: old.archetype,
            default_entry: old.default_entry,
            seed: old.seed,
            clock: old.clock,
            tickets: old.tickets,
            state: NamedState {
                values,
                senses,
                events,
                cooldowns,
                entries: entries.collect(),
                ..NamedState::default()
            },
            retries: old.retries,
            ended: old.ended,
            history: history.collect(),
            rolls: Vec::new(),
        }
    }
}
