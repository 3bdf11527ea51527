//! Hands each note of a run to the pass that is under way.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use temperament::{Agent, Key, World};
use temperament_compiler::script::is_hidden;

use super::life::{Life, Room};
use super::note::{Note, Now};
use super::pack::{Pack, Shelf};
use super::profile::Profile;
use super::spread::spread;
use super::survey::Survey;
use super::table::{Columns, Table};

/// The most agents on a page.
const MOST_AGENTS: usize = 16;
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
    is_recording: bool,
    page: Option<Page>,
    table: Option<Table>,
}

struct Page {
    lives: Vec<Life>,
    /// The decisions to have explained, each with its priority: lower ones are kept first.
    picked: BTreeMap<usize, usize>,
    /// Explanations, by life, entry and moment.
    shelf: Shelf<(usize, usize, Json)>,
}

impl Trace {
    /// Call this just after each happening, with the seconds since the run began.
    pub fn note(&mut self, world: &World, agent: Agent, elapsed: f64, note: Note<'_>) {
        if world.archetype(agent).is_ok_and(|name| !is_hidden(name)) {
            self.follow(Now { world, agent, elapsed }, note);
        }
        self.decisions += usize::from(matches!(note, Note::Decided { .. }));
    }

    /// Whether the next decision should be noted with its explanation.
    pub fn wants_explanation(&self) -> bool {
        self.table.is_some()
            || self.page.as_ref().is_some_and(|page| page.picked.contains_key(&self.decisions))
    }

    /// Whether this is the first of the two passes.
    pub fn is_survey(&self) -> bool {
        !self.is_recording
    }

    pub(super) fn survey() -> Trace {
        Trace::default()
    }

    pub(super) fn begin_recording(&mut self, page: bool, table: bool) {
        let surveys = std::mem::take(&mut self.surveys);
        let page = page.then(|| {
            let picked = spread(surveys.iter().flat_map(Survey::notable), MOST_READ);
            let room = Room::shared_by(&surveys);
            let lives = surveys.into_iter().map(|survey| Life::new(survey, room)).collect();
            Page { lives, picked, shelf: Shelf::default() }
        });
        let table = table.then(|| Table::new(std::mem::take(&mut self.columns)));
        *self = Trace { is_recording: true, page, table, ..Trace::default() };
    }

    /// The page's data and the CSV.
    pub(super) fn finish(self) -> (Option<Json>, Option<Vec<u8>>) {
        let run = self.page.map(|Page { mut lives, shelf, .. }| {
            let mut pack = Pack::default();
            for ((life, entry, moment), explanation) in shelf.into_kept() {
                lives[life].keep(entry, moment, pack.explanation(&explanation));
            }
            let omitted = self.appeared.saturating_sub(lives.len());
            let agents: Vec<_> = lives.into_iter().map(|life| life.finish(&mut pack)).collect();
            json!({ "agents": agents, "omitted": omitted, "texts": pack.into_texts() })
        });
        (run, self.table.map(Table::finish))
    }

    fn follow(&mut self, now: Now<'_>, note: Note<'_>) {
        let key = now.agent.key();
        let place = self.known.get(&key).map(|(place, _)| *place);
        let place = place.filter(|_| !matches!(note, Note::Spawned));
        let is_new = place.is_none() || matches!(note, Note::Reloaded);
        if is_new {
            let profile = Profile::of(now);
            if !self.is_recording {
                self.columns.include(&profile);
            }
            self.known.insert(key, (place.unwrap_or(self.appeared), profile));
            self.appeared += usize::from(place.is_none());
        }
        let (place, profile) = &self.known[&key];

        if !self.is_recording && *place < MOST_AGENTS {
            if *place == self.surveys.len() {
                self.surveys.push(Survey::new(now, profile));
            }
            self.surveys[*place].note(now, profile, note, self.decisions);
        }
        if let Some(table) = &mut self.table {
            table.note(now, profile, note);
        }
        let Some(page) = &mut self.page else { return };
        let Some(life) = page.lives.get_mut(*place) else { return };
        if is_new {
            life.learn(profile);
        }
        let priority = page.picked.get(&self.decisions);
        let moment = life.note(now, profile, note, priority.is_some());
        if let (
            Some((entry, moment)),
            Some(priority),
            Note::Decided { explanation: Some(why), .. },
        ) = (moment, priority, note)
        {
            page.shelf.offer(*priority, self.decisions, (*place, entry, moment), why);
        }
    }
}
