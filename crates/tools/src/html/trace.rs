//! Hands each event of a run to the pass that is under way.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use temperament_compiler::script::is_hidden;
use temperament_runtime::{Key, WorldEvent};

use super::agent::{AgentTrace, Budget};
use super::pack::{Explanations, Packer};
use super::priority::prioritize;
use super::profile::Profile;
use super::survey::Survey;
use super::table::{Columns, Table};
use super::{Formats, event};
use crate::{Moment, Observer};

/// The most agents on a page.
pub const MOST_AGENTS: usize = 16;
/// The most decisions whose scores are read for a page. A week by the minute fits.
const MOST_READ: usize = 12_000;

/// Collects the reports of a run.
#[derive(Default)]
pub struct Trace {
    /// Each living agent's place in order of appearance, and what its program says of it.
    known: BTreeMap<Key, (usize, Profile)>,
    appeared: usize,
    decisions: usize,
    surveys: Vec<Survey>,
    columns: Columns,
    is_second_pass: bool,
    page: Option<Page>,
    table: Option<Table>,
}

struct Page {
    agents: Vec<AgentTrace>,
    /// The decisions to have explained, each with its priority: lower ones are kept first.
    picked: BTreeMap<usize, usize>,
    /// Explanations, by agent, entry and moment.
    explanations: Explanations<(usize, usize, Json)>,
}

impl Observer for Trace {
    fn event(&mut self, now: Moment<'_>, event: &WorldEvent) {
        if event::verb(event).is_some() && !now.world.archetype(now.agent).is_ok_and(is_hidden) {
            self.follow(now, event);
        }
        self.decisions += usize::from(matches!(event, WorldEvent::Decided { .. }));
    }

    fn wants_explanation(&self) -> bool {
        self.table.is_some()
            || self.page.as_ref().is_some_and(|page| page.picked.contains_key(&self.decisions))
    }
}

impl Trace {
    /// What follows the survey.
    pub fn second_pass(self, formats: Formats) -> Trace {
        let Trace { surveys, columns, .. } = self;
        let page = formats.html.then(|| {
            let picked = prioritize(surveys.iter().flat_map(Survey::notable), MOST_READ);
            let budget = Budget::shared_by(&surveys);
            let agents =
                surveys.into_iter().map(|survey| AgentTrace::new(survey, budget)).collect();
            Page { agents, picked, explanations: Explanations::default() }
        });
        let table = formats.csv.then(|| Table::new(columns));
        Trace { is_second_pass: true, page, table, ..Trace::default() }
    }

    /// The page's data and the CSV.
    pub fn finish(self) -> (Option<Json>, Option<Vec<u8>>) {
        let run = self.page.map(|Page { mut agents, explanations, .. }| {
            let mut pack = Packer::default();
            for ((agent, entry, moment), explanation) in explanations.into_kept() {
                agents[agent].keep(entry, moment, pack.explanation(&explanation));
            }
            let omitted = self.appeared.saturating_sub(agents.len());
            let agents: Vec<_> = agents.into_iter().map(|agent| agent.finish(&mut pack)).collect();
            json!({ "agents": agents, "omitted": omitted, "texts": pack.into_texts() })
        });
        (run, self.table.map(Table::finish))
    }

    fn follow(&mut self, now: Moment<'_>, event: &WorldEvent) {
        let key = now.agent.key();
        let place = self.known.get(&key).map(|(place, _)| *place);
        let place = place.filter(|_| !matches!(event, WorldEvent::Spawned { .. }));
        let is_new = place.is_none() || matches!(event, WorldEvent::Reloaded { .. });
        if is_new {
            let profile = Profile::of(now);
            if !self.is_second_pass {
                self.columns.include(&profile);
            }
            self.known.insert(key, (place.unwrap_or(self.appeared), profile));
            self.appeared += usize::from(place.is_none());
        }
        let (place, profile) = &self.known[&key];

        if !self.is_second_pass && *place < MOST_AGENTS {
            if *place == self.surveys.len() {
                self.surveys.push(Survey::new(now, profile));
            }
            self.surveys[*place].event(now, profile, event, self.decisions);
        }
        if let Some(table) = &mut self.table {
            table.event(now, profile, event);
        }
        let Some(page) = &mut self.page else { return };
        let Some(agent) = page.agents.get_mut(*place) else { return };
        if is_new {
            agent.learn(profile);
        }
        let priority = page.picked.get(&self.decisions);
        let moment = agent.event(now, profile, event, priority.is_some());
        if let (Some((entry, moment)), Some(priority), Some(why)) =
            (moment, priority, now.explanation)
        {
            page.explanations.offer(*priority, self.decisions, (*place, entry, moment), why);
        }
    }
}
