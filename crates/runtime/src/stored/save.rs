//! A saved world or agent.

use super::slot::slots;
use crate::agent::Actor;
use crate::error::Result;
use crate::eval::{Machine, Scene, Shared};
use crate::handle::{Agent, Key, Kind, Ticket};
use crate::layout;
use crate::named::{NamedState, Values};
use crate::page::{EventRecord, Extras, Frozen, Page, Retry};
use crate::program::Compiled;
use crate::time::{Dial, MAX_CLOCK};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// The whole state of a world, or of one agent, by name. It loads into an edited program by the
/// rules of a reload.
///
/// It goes through any serde format, self-describing or not, and is validated as it is read.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Contents")]
pub struct Save(pub(crate) Contents);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Save", deny_unknown_fields)]
pub(crate) struct Contents {
    #[serde(deserialize_with = "super::read_version::<_, VERSION>")]
    version: u32,
    /// A save of one agent has none.
    pub world: Option<StoredWorld>,
    pub agents: Vec<StoredAgent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredWorld {
    pub seed: u64,
    pub dial: Dial,
    pub values: Values,
    /// For each agent index, how often it has been used.
    pub generations: Vec<u32>,
    /// The indexes that no agent has, the next to be used last. The agents have the rest, in order.
    pub free: Vec<u32>,
    /// Every name that the game may hold a handle for, and whether an edit has removed it.
    pub names: Vec<(Kind, String, bool)>,
    /// Not yet taken by the game: file, line, column and count.
    pub faults: Vec<(String, u32, u32, u64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredAgent {
    pub key: Key,
    pub archetype: String,
    default_entry: Option<String>,
    seed: u64,
    pub clock: u64,
    tickets: u64,
    pub state: NamedState,
    retries: Vec<Retry>,
    ended: Vec<(String, Ticket)>,
    history: Vec<EventRecord>,
}

impl Save {
    /// Reads what [`Save::to_ron`] wrote. A damaged or newer save is refused.
    pub fn from_ron(text: &str) -> Result<Save> {
        super::from_ron(text, "save")
    }

    /// The save as RON text.
    pub fn to_ron(&self) -> String {
        super::to_ron(self, 2)
    }

    pub(crate) fn new(world: Option<StoredWorld>, agents: Vec<StoredAgent>) -> Save {
        Save(Contents { version: VERSION, world, agents })
    }
}

impl Serialize for Save {
    fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.serialize(to)
    }
}

impl TryFrom<Contents> for Save {
    type Error = String;

    fn try_from(contents: Contents) -> std::result::Result<Save, String> {
        let mut keys = FxHashSet::default();
        for agent in &contents.agents {
            let flaw = if keys.insert(agent.key) { agent.flaw() } else { Some("is there twice") };
            flaw.map_or(Ok(()), |flaw| {
                Err(format!("it is damaged: agent {} {flaw}", agent.key.0))
            })?;
        }
        let flaw = match &contents.world {
            Some(world) => world.flaw(contents.agents.len()),
            None => {
                (contents.agents.len() != 1).then_some("it has neither a world nor just one agent")
            }
        };
        flaw.map_or(Ok(Save(contents)), |flaw| Err(format!("it is damaged: {flaw}")))
    }
}

impl StoredWorld {
    fn flaw(&self, agents: usize) -> Option<&'static str> {
        let free: FxHashSet<_> =
            self.free.iter().filter(|index| (**index as usize) < self.generations.len()).collect();
        first_flaw([
            (self.dial.is_valid(), "its time is past the end of the day"),
            (are_finite(&self.values), "a world value isn't finite"),
            (
                free.len() == self.free.len() && free.len() + agents == self.generations.len(),
                "its agents and their indexes don't match",
            ),
        ])
    }
}

impl StoredAgent {
    pub fn spawned(key: Key, archetype: &str, world_seed: u64) -> StoredAgent {
        StoredAgent {
            key,
            archetype: archetype.into(),
            default_entry: None,
            seed: crate::dice::agent_seed(world_seed, key.0),
            clock: 0,
            tickets: 0,
            state: NamedState::default(),
            retries: Vec::new(),
            ended: Vec::new(),
            history: Vec::new(),
        }
    }

    pub fn of(program: &Compiled, scene: &Scene<'_>) -> StoredAgent {
        let Extras { mut retries, ended, dormant: mut state, frozen, history } =
            scene.page.extras(scene.row).cloned().unwrap_or_default();
        slots(program, scene.plan).for_each(|slot| slot.stow(program, scene, &mut state));
        let Frozen { archetype, default_entry } = frozen.unwrap_or_else(|| Frozen {
            archetype: scene.plan.name.clone(),
            default_entry: scene
                .plan
                .entries
                .get(scene.plan.default_entry)
                .map(|entry| entry.name.clone()),
        });
        let [seed, clock, tickets] =
            [layout::SEED, layout::CLOCK, layout::TICKETS].map(|column| scene.word(column));
        retries.retain(|retry| retry.until > clock);
        let key = scene.page.agents[scene.row].key;
        StoredAgent {
            key,
            archetype,
            default_entry,
            seed,
            clock,
            tickets,
            state,
            retries,
            ended,
            history: history.into(),
        }
    }

    /// A page of just this agent, frozen if the program lacks its archetype.
    pub fn restore(
        self,
        agent: Agent,
        program: &Compiled,
        shared: &Shared,
        machine: &mut Machine,
    ) -> Page {
        let StoredAgent { archetype, default_entry, mut state, retries, ended, history, .. } = self;
        let plan_index = program.by_name.get(&archetype).copied().unwrap_or(program.frozen());
        let plan = &program.plans[plan_index];
        let mut page = Page::new(plan_index, &plan.layout, 1);
        page.agents.push(agent);
        let frozen = plan.frozen.then_some(Frozen { archetype, default_entry });
        let extras = Extras {
            retries,
            ended,
            dormant: NamedState::default(),
            frozen,
            history: history.into(),
        };
        page.has_pending = extras.has_pending();
        *page.extras_mut(0) = extras;

        let mut actor = Actor { plan, shared, page: &mut page, row: 0, machine };
        actor.set_word(layout::SEED, self.seed);
        actor.set_word(layout::CLOCK, self.clock);
        actor.set_word(layout::TICKETS, self.tickets);
        slots(program, plan).for_each(|slot| slot.restore(program, &mut actor, &mut state));
        page.keep_dormant(0, state);
        page
    }

    fn flaw(&self) -> Option<&'static str> {
        let NamedState { values, senses, events, entries, .. } = &self.state;
        let choices = || entries.values().filter_map(|entry| entry.choice.as_ref());
        let mut tickets =
            choices().map(|choice| choice.ticket).chain(self.ended.iter().map(|ended| ended.1));
        let mut seen = FxHashSet::default();
        let fields = || {
            senses
                .values()
                .flat_map(|list| list.fields.values().map(|column| (list.ids.len(), column)))
        };
        first_flaw([
            (self.clock <= MAX_CLOCK, "has a clock past the limit"),
            (events.values().all(|then| *then <= self.clock), "has an event in its future"),
            (self.tickets < 1 << 63, "has an impossible count of tickets"),
            (
                tickets.all(|ticket| (1..=self.tickets).contains(&ticket.0) && seen.insert(ticket)),
                "has a ticket that it was never given",
            ),
            (
                are_finite(values) && choices().all(|choice| choice.score.is_finite()),
                "has a value that isn't finite",
            ),
            (
                senses.values().all(|list| list.ids.is_sorted_by(|a, b| a < b)),
                "has items whose ids don't rise",
            ),
            (
                fields().all(|(len, column)| column.len() == len),
                "has a field without one value for each item",
            ),
            (
                fields().flat_map(|field| field.1).all(|datum| datum.value().is_finite()),
                "has a field that isn't finite",
            ),
        ])
    }
}

fn are_finite(values: &Values) -> bool {
    values.values().all(|stored| stored.1.value().is_finite())
}

fn first_flaw<const N: usize>(checks: [(bool, &'static str); N]) -> Option<&'static str> {
    checks.into_iter().find(|(holds, _)| !holds).map(|(_, flaw)| flaw)
}
