//! Hands each event of a run to the pass that is under way.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::{Value as Json, json};
use temperament_compiler::script::is_hidden;
use temperament_runtime::{Key, WorldEvent};

use super::agent::{AgentTrace, Budget, When};
use super::event::LaneKind;
use super::pack::{Explanations, Packer};
use super::priority::{Priorities, prioritize};
use super::profile::{Profile, is_present};
use super::survey::Survey;
use super::table::{Columns, Table};
use super::{Formats, event};
use crate::{Moment, Observer};

/// The most agents on a page, besides one whose test failed.
pub const MOST_AGENTS: usize = 16;
/// The most decisions whose scores are read for a page. A week by the minute fits.
const MOST_READ: usize = 12_000;

/// Collects the reports of a run.
#[derive(Default)]
pub struct Trace {
    /// The agent in whose time a test fails.
    failed: Option<Key>,
    /// The keys that have a tab, in order of appearance.
    tabs: Vec<Key>,
    /// What the running program says of each key, and of each archetype.
    known: BTreeMap<Key, Rc<Profile>>,
    profiles: HashMap<String, Rc<Profile>>,
    decisions: usize,
    surveys: Vec<Survey>,
    columns: Columns,
    is_second_pass: bool,
    page: Option<Page>,
    table: Option<Table>,
}

struct Page {
    agents: Vec<AgentTrace>,
    /// The decisions to have explained.
    picked: Priorities,
    /// Those whose explanations are only read, for why a stage ended.
    stage_ends: BTreeSet<usize>,
    /// By agent, entry and moment.
    explanations: Explanations<(usize, usize, When)>,
}

impl Observer for Trace {
    fn event(&mut self, now: Moment<'_>, event: &WorldEvent) {
        if let WorldEvent::Delivered { .. } = event {
            self.deliver(now, event);
        } else if event::verb(event).is_some()
            && !now.world.archetype(now.agent).is_ok_and(is_hidden)
        {
            self.follow(now, event);
        }
        self.decisions += usize::from(matches!(event, WorldEvent::Decided { .. }));
    }

    fn wants_explanation(&self) -> bool {
        self.table.is_some()
            || self.page.as_ref().is_some_and(|page| {
                page.picked.contains_key(&self.decisions)
                    || page.stage_ends.contains(&self.decisions)
            })
    }
}

impl Trace {
    pub fn survey(failed: Option<Key>) -> Trace {
        Trace { failed, ..Trace::default() }
    }

    /// The agents that it has met, and that get no tab.
    pub fn left_out(&self) -> Vec<Key> {
        self.known.keys().copied().filter(|key| !self.tabs.contains(key)).collect()
    }

    pub fn second_pass(self, formats: Formats) -> Trace {
        let Trace { failed, surveys, columns, decisions, .. } = self;
        let page = formats.html.then(|| {
            let mut picked = prioritize(surveys.iter().flat_map(Survey::notable), MOST_READ);
            // The last decision may be the failure, so it comes before all others.
            picked.values_mut().for_each(|priority| *priority += 1);
            picked.insert(decisions.saturating_sub(1), 0);
            let budget = Budget::shared_by(&surveys);
            let stage_ends = surveys.iter().flat_map(|it| &it.stage_ends).copied().collect();
            let agents = surveys.into_iter().map(|it| AgentTrace::new(it, budget)).collect();
            Page { agents, picked, stage_ends, explanations: Explanations::default() }
        });
        let table = formats.csv.then(|| Table::new(columns));
        Trace { failed, is_second_pass: true, page, table, ..Trace::default() }
    }

    /// The page's data and the CSV.
    pub fn finish(self) -> (Option<Json>, Option<Vec<u8>>) {
        let run = self.page.map(|Page { mut agents, explanations, .. }| {
            let mut pack = Packer::default();
            for ((agent, entry, when), explanation) in explanations.into_kept() {
                agents[agent].keep(entry, when, pack.explanation(&explanation));
            }
            let agents: Vec<_> = agents.into_iter().map(|agent| agent.finish(&mut pack)).collect();
            json!({ "agents": agents, "texts": pack.into_texts() })
        });
        (run, self.table.map(Table::finish))
    }

    fn follow(&mut self, now: Moment<'_>, event: &WorldEvent) {
        let key = now.agent.key();
        let is_first = !self.known.contains_key(&key);
        let is_new = (is_first || event::replaces_state(event)) && is_present(now);
        if matches!(event, WorldEvent::Reloaded { .. }) {
            self.profiles.clear();
        }
        if is_new {
            let profile = self.profile(now);
            self.known.insert(key, profile);
            if is_first && (self.tabs.len() < MOST_AGENTS || self.failed == Some(key)) {
                self.tabs.push(key);
            }
        }
        let Some(profile) = self.known.get(&key) else { return };
        if let Some(table) = &mut self.table {
            table.event(now, profile, event);
        }

        let Some(tab) = self.tabs.iter().position(|it| *it == key) else { return };
        if !self.is_second_pass {
            self.surveys.extend(is_first.then(|| Survey::new(now, profile)));
            self.surveys[tab].event(now, profile, event, self.decisions);
        }
        let Some(Page { agents, picked, explanations, .. }) = &mut self.page else { return };
        let Some(agent) = agents.get_mut(tab) else { return };
        if is_new {
            agent.learn(profile);
        }
        if let Some((entry, when)) = agent.event(now, profile, event, picked)
            && let (Some(priority), Some(why)) = (picked.get(&self.decisions), now.explanation)
        {
            explanations.offer(*priority, self.decisions, when.bytes(), (tab, entry, when), why);
        }
        if self.failed == Some(key) {
            agent.fail_if_last(now, profile, event);
        }
    }

    /// A message is marked for both of its agents. `now` is after the step that delivered it.
    fn deliver(&mut self, now: Moment<'_>, delivered: &WorldEvent) {
        let WorldEvent::Delivered { agent, from, event, .. } = *delivered else { return };
        let to = agent.key();
        if let (Some(table), Some(profile)) = (&mut self.table, self.known.get(&to)) {
            table.event(Moment { agent, ..now }, profile, delivered);
        }
        for (key, kind, way, other) in
            [(to, LaneKind::Received, "from", from), (from, LaneKind::Sent, "to", to)]
        {
            let Some(tab) = self.tabs.iter().position(|it| *it == key) else { continue };
            let lane = (kind, now.world.name(event).to_owned());
            if !self.is_second_pass {
                self.surveys[tab].mark(lane);
            } else if let Some(trace) = self.page.as_mut().and_then(|page| page.agents.get_mut(tab))
            {
                let verb = if kind == LaneKind::Sent { "send" } else { "receive" };
                let message = event::message(delivered, now.world);
                trace.mark_message(&lane, format!("{verb} {message} {way} {}", other.0));
            }
        }
    }

    fn profile(&mut self, now: Moment<'_>) -> Rc<Profile> {
        let archetype = now.world.archetype(now.agent).unwrap_or_default();
        let profile = self.profiles.entry(archetype.into()).or_insert_with(|| {
            let profile = Profile::of(now);
            self.columns.include(&profile);
            Rc::new(profile)
        });
        Rc::clone(profile)
    }
}
