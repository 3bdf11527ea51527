//! What each agent of a recording spent its time on, entry by entry.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use temperament_calls::Id;
use temperament_runtime::{Agent, Entry, Key, Step, World, WorldEvent, limits, text};

const NOTHING: &str = "nothing";

/// All the agents that had one key.
#[derive(Default)]
pub struct AgentSummary {
    /// Each once, in order of appearance.
    pub archetypes: Vec<String>,
    pub lives: u64,
    pub first_decision: Option<f64>,
    /// In the order of their first choice.
    pub entries: Vec<EntrySummary>,
    /// Ticks by which the agent alone was advanced.
    own_time: u64,
}

pub struct EntrySummary {
    pub name: String,
    pub is_default: bool,
    pub decisions: u64,
    choices: BTreeMap<String, Spent>,
    /// What it is doing, and since when.
    current: Option<(String, u64)>,
}

#[derive(Clone, Copy, Default)]
struct Spent {
    ticks: u64,
    decisions: u64,
}

/// Parts of a whole, the largest first.
pub struct Shares<'a> {
    pub parts: Vec<(&'a str, u64)>,
    pub whole: u64,
    /// They are of decisions if no choice lasted any time, as in a game of turns.
    pub are_of_time: bool,
}

#[derive(Default)]
pub(super) struct Summaries {
    agents: BTreeMap<Key, AgentSummary>,
    /// Ticks by which the whole world was advanced.
    time: u64,
}

impl Summaries {
    pub fn event(&mut self, world: &World, elapsed: f64, event: &WorldEvent) {
        match event {
            WorldEvent::Advanced { agent, seconds, .. } => {
                let time = match agent {
                    Some(agent) => &mut self.agents.entry(agent.key()).or_default().own_time,
                    None => &mut self.time,
                };
                *time = time.saturating_add(limits::ticks(*seconds));
            }
            WorldEvent::Spawned { agent, .. } => self.meet(world, *agent).lives += 1,
            WorldEvent::Despawned { agent, .. } => {
                self.agents.entry(agent.key()).or_default().pause(self.time);
            }
            WorldEvent::Loaded { agent: Some(agent), .. } => self.resume(world, *agent),
            WorldEvent::Loaded { agent: None, .. } => {
                self.agents.values_mut().for_each(|summary| summary.pause(self.time));
                world.agents().for_each(|agent| self.resume(world, agent));
            }
            WorldEvent::Decided { entry, decision, .. } => {
                let agent = decision.agent();
                let choice = actions(world, decision.steps());
                self.agents.entry(agent.key()).or_default().first_decision.get_or_insert(elapsed);
                let entry = self.begin(world, agent, *entry, choice.clone());
                entry.decisions += 1;
                entry.choices.entry(choice).or_default().decisions += 1;
            }
            WorldEvent::Ended { agent, entry, .. } => {
                self.begin(world, *agent, *entry, NOTHING.into());
            }
            WorldEvent::Forgot { .. } => {
                world.agents().for_each(|agent| self.notice_ends(world, agent))
            }
            _ => {}
        }
    }

    /// Those that made a decision.
    pub fn finish(self) -> BTreeMap<Id, AgentSummary> {
        let agents = self.agents.into_iter().filter(|(_, it)| it.first_decision.is_some());
        let finished = agents.map(|(key, mut summary)| {
            summary.pause(self.time);
            summary.entries.retain(|entry| entry.decisions > 0 || entry.shares().whole > 0);
            summary.entries.sort_by_key(|entry| !entry.is_default);
            (Id(key.0), summary)
        });
        finished.collect()
    }

    fn meet(&mut self, world: &World, agent: Agent) -> &mut AgentSummary {
        let summary = self.agents.entry(agent.key()).or_default();
        let archetype = world.archetype(agent).unwrap_or_default();
        if !summary.archetypes.iter().any(|known| known == archetype) {
            summary.archetypes.push(archetype.into());
        }
        summary
    }

    /// A choice that targets a forgotten item ends at once.
    fn notice_ends(&mut self, world: &World, agent: Agent) {
        for entry in world.entries(agent).unwrap_or_default() {
            let own = self.agents.get(&agent.key()).map_or(&[][..], |it| &it.entries);
            let has_chosen =
                own.iter().any(|it| it.name == world.name(entry) && it.current.is_some());
            if has_chosen && matches!(world.current(agent, entry), Ok(None)) {
                self.begin(world, agent, entry, NOTHING.into());
            }
        }
    }

    /// A loaded agent goes on with what it was doing.
    fn resume(&mut self, world: &World, agent: Agent) {
        let summary = self.meet(world, agent);
        summary.lives = summary.lives.max(1);
        for entry in world.entries(agent).unwrap_or_default() {
            if let Ok(Some(choice)) = world.current(agent, entry) {
                self.begin(world, agent, entry, actions(world, choice.steps()));
            }
        }
    }

    fn begin(
        &mut self,
        world: &World,
        agent: Agent,
        entry: Entry,
        choice: String,
    ) -> &mut EntrySummary {
        let default = world.default_entry(agent).ok().flatten();
        let entry = default.filter(|_| entry == Entry::DEFAULT).unwrap_or(entry);
        let name = world.name(entry);
        let summary = self.agents.entry(agent.key()).or_default();
        let now = self.time.saturating_add(summary.own_time);
        let index = summary.entries.iter().position(|it| it.name == name).unwrap_or_else(|| {
            summary.entries.push(EntrySummary {
                name: name.into(),
                is_default: Some(entry) == default,
                decisions: 0,
                choices: BTreeMap::new(),
                current: None,
            });
            summary.entries.len() - 1
        });
        let entry = &mut summary.entries[index];
        entry.end(now);
        entry.current = Some((choice, now));
        entry
    }
}

impl AgentSummary {
    fn pause(&mut self, world_time: u64) {
        let now = world_time.saturating_add(self.own_time);
        self.entries.iter_mut().for_each(|entry| entry.end(now));
    }
}

impl EntrySummary {
    pub fn shares(&self) -> Shares<'_> {
        let lasted = |(choice, spent): (&String, &Spent)| choice != NOTHING && spent.ticks > 0;
        let are_of_time = self.choices.iter().any(lasted)
            || self.choices.iter().all(|(choice, spent)| choice == NOTHING && spent.ticks > 0);
        let parts = self.choices.iter().map(|(choice, spent)| {
            (choice.as_str(), if are_of_time { spent.ticks } else { spent.decisions })
        });
        let mut parts: Vec<_> = parts.filter(|(_, part)| *part > 0).collect();
        parts.sort_by_key(|(_, part)| Reverse(*part));
        Shares { whole: parts.iter().map(|(_, part)| part).sum(), parts, are_of_time }
    }

    fn end(&mut self, now: u64) {
        if let Some((choice, since)) = self.current.take() {
            self.choices.entry(choice).or_default().ticks += now - since;
        }
    }
}

/// `move then attack`.
fn actions<'a>(world: &World, steps: impl Iterator<Item = Step<'a>>) -> String {
    text::sequence(steps.map(|step| world.name(step.action).to_owned()))
}
