//! One agent by name, as a save holds it and as it is spawned.

use super::slot::slots;
use crate::agent::Actor;
use crate::changes::Tally;
use crate::eval::{Machine, Scene, Shared};
use crate::handle::{Agent, Key, Ticket};
use crate::layout;
use crate::named::{NamedState, Values};
use crate::page::{EventRecord, Extras, Frozen, Page, Retry};
use crate::program::{Archetype, Compiled};
use crate::time::MAX_CLOCK;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredAgent {
    pub key: Key,
    pub archetype: String,
    pub default_entry: Option<String>,
    pub seed: u64,
    pub clock: u64,
    pub tickets: u64,
    pub state: NamedState,
    pub retries: Vec<Retry>,
    pub ended: Vec<(String, Ticket)>,
    pub history: Vec<EventRecord>,
    /// Each renamed trait, with the name that it is still rolled by.
    #[serde(default)]
    pub rolls: Vec<(String, String)>,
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
            rolls: Vec::new(),
        }
    }

    pub fn of(program: &Compiled, scene: &Scene<'_>) -> StoredAgent {
        let Extras { retries, ended, dormant: mut state, frozen, history, rolls } =
            scene.page.extras(scene.row).cloned().unwrap_or_default();
        slots(program, scene.plan).for_each(|slot| slot.stow(program, scene, &mut state));
        let Frozen { archetype, default_entry } = frozen.unwrap_or_else(|| Frozen {
            archetype: scene.archetype().into(),
            default_entry: scene
                .plan
                .entries
                .get(scene.plan.default_entry)
                .map(|entry| entry.name.clone()),
        });
        let [seed, clock, tickets] =
            [layout::SEED, layout::CLOCK, layout::TICKETS].map(|column| scene.word(column));
        let retries = retries.stored(clock);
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
            rolls,
        }
    }

    /// A page of just this agent, frozen if the program lacks its archetype.
    pub fn restore(
        self,
        agent: Agent,
        program: &Compiled,
        shared: &Shared,
        machine: &mut Machine,
        tally: &mut Tally,
    ) -> Page {
        let StoredAgent {
            archetype, default_entry, mut state, retries, ended, history, rolls, ..
        } = self;
        let frozen = Archetype { plan: program.frozen(), heir: 0 };
        let Archetype { plan: plan_index, heir } =
            *program.by_name.get(&archetype).unwrap_or(&frozen);
        let plan = &program.plans[plan_index];
        let mut page = Page::of(agent, plan_index, &plan.layout);
        let frozen = plan.frozen.then_some(Frozen { archetype, default_entry });
        let extras = Extras {
            retries: retries.into(),
            ended,
            dormant: NamedState::default(),
            frozen,
            history: history.into(),
            rolls,
        };
        page.has_pending = extras.has_pending();
        *page.extras_mut(0) = extras;

        let mut actor = Actor { plan, shared, page: &mut page, row: 0, machine };
        actor.become_heir(heir);
        actor.set_word(layout::SEED, self.seed);
        actor.set_word(layout::CLOCK, self.clock);
        actor.set_word(layout::TICKETS, self.tickets);
        slots(program, plan).for_each(|slot| slot.restore(program, &mut actor, &mut state, tally));
        page.keep_dormant(0, state);
        page
    }

    pub fn flaw(&self) -> Option<&'static str> {
        let NamedState { values, senses, events, entries, levels, .. } = &self.state;
        let levels = || levels.values().flat_map(|tanks| tanks.values());
        let choices = || entries.values().filter_map(|entry| entry.choice.as_ref());
        let mut tickets = choices()
            .filter(|it| it.stage.is_none() || it.ticket.0 != 0)
            .map(|choice| choice.ticket)
            .chain(self.ended.iter().map(|ended| ended.1));
        let mut seen = FxHashSet::default();
        let fields = || {
            senses
                .values()
                .flat_map(|list| list.fields.values().map(|column| (list.ids.len(), column)))
        };
        first_flaw([
            (self.clock <= MAX_CLOCK, "has a clock past the limit"),
            (events.values().all(|then| *then <= self.clock), "has an event in its future"),
            (
                choices().all(|choice| {
                    choice.began.max(choice.stage.as_ref().map(|it| it.began)) <= Some(self.clock)
                }),
                "has a choice in its future",
            ),
            (self.tickets < 1 << 63, "has an impossible count of tickets"),
            (
                tickets.all(|ticket| (1..=self.tickets).contains(&ticket.0) && seen.insert(ticket)),
                "has a ticket that it was never given",
            ),
            (
                are_finite(values)
                    && levels().flatten().all(|own| own.1.is_finite())
                    && choices().all(|choice| choice.score.is_finite()),
                "has a value that isn't finite",
            ),
            (
                senses.values().all(|list| list.ids.is_sorted_by(|a, b| a < b))
                    && levels().all(|own| own.is_sorted_by(|a, b| a.0 < b.0)),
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

pub fn are_finite(values: &Values) -> bool {
    values.values().all(|stored| stored.1.value().is_finite())
}

pub fn first_flaw<const N: usize>(checks: [(bool, &'static str); N]) -> Option<&'static str> {
    checks.into_iter().find(|(holds, _)| !holds).map(|(_, flaw)| flaw)
}
