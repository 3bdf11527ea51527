//! The first pass over one agent's life: how long it is, and what deserves a closer look.

use std::collections::{BTreeMap, BTreeSet};

use temperament_runtime::{Action, Key, WorldEvent};

use super::event::{self, LaneKind};
use super::job;
use super::levels::LevelSurvey;
use super::profile::{Profile, entry_name, is_present, read};
use crate::Moment;

/// A step longer than this share of the life is drawn through points inside it.
pub const LONG_STEP: f64 = 1.0 / 300.0;
/// The most steps in which the moment that a tank reached its cap is searched for.
const MOST_ARRIVALS: usize = 10_000;

pub struct Survey {
    pub key: Key,
    pub from: f64,
    pub to: f64,
    pub events: usize,
    /// How many had come when the agent was last in the world.
    pub events_present: usize,
    /// The place of each among all of the run's.
    pub decisions: Vec<usize>,
    /// Those at which a job's stage ended.
    pub stage_ends: Vec<usize>,
    /// How many lines the page will draw, besides those of item tanks.
    pub series: usize,
    pub levels: LevelSurvey,
    /// How many marks each lane has.
    pub marks: BTreeMap<(LaneKind, String), usize>,
    entries: BTreeMap<String, EntrySurvey>,
    /// The events of steps that may turn out long, with their seconds.
    steps: Vec<(usize, f64)>,
    /// The events of steps in which a tank reached its cap.
    arrivals: Vec<usize>,
    capped: Vec<bool>,
}

/// Decisions are named by their place among all of the run's.
#[derive(Default)]
struct EntrySurvey {
    all: Vec<usize>,
    /// By first action, so that one rare choice isn't lost among many common ones.
    changes: BTreeMap<Option<Action>, Vec<usize>>,
    /// Just before a change, just after an event, or at a peak of the winner's score.
    notable: Vec<usize>,
    /// Each action's highest score.
    highest: BTreeMap<Option<Action>, (f64, usize)>,
    score: f64,
    is_rising: bool,
    follows_event: bool,
    is_in_stage: bool,
    changed_at: f64,
    /// How many choices were replaced without any time passing.
    instant: usize,
}

impl Survey {
    pub fn new(now: Moment<'_>, profile: &Profile) -> Survey {
        let groups = profile.entries.iter().flat_map(|entry| &entry.groups);
        let scores: usize = groups.map(|group| group.members.len()).sum();
        Survey {
            key: now.agent.key(),
            from: now.elapsed,
            to: now.elapsed,
            events: 0,
            events_present: 0,
            decisions: Vec::new(),
            stage_ends: Vec::new(),
            levels: LevelSurvey::default(),
            series: profile.tanks.len() + profile.windows.len() + scores,
            marks: BTreeMap::new(),
            entries: BTreeMap::new(),
            steps: Vec::new(),
            arrivals: Vec::new(),
            capped: Vec::new(),
        }
    }

    pub fn event(&mut self, now: Moment<'_>, profile: &Profile, event: &WorldEvent, index: usize) {
        let seconds = now.elapsed - std::mem::replace(&mut self.to, now.elapsed);
        if seconds > (self.to - self.from) * LONG_STEP {
            self.steps.push((self.events, seconds));
        }
        let mut has_arrived = false;
        self.capped.resize(profile.tanks.len(), false);
        for (tank, capped) in profile.tanks.iter().zip(&mut self.capped) {
            let was_capped = std::mem::replace(capped, read(now, tank.var) >= tank.high);
            has_arrived |= *capped && !was_capped;
        }
        if has_arrived && seconds > 0.0 && self.arrivals.len() < MOST_ARRIVALS {
            self.arrivals.push(self.events);
        }
        if let Some(lane) = event::lane(event, now) {
            self.mark(lane);
        }
        if !matches!(event, WorldEvent::Set { .. } | WorldEvent::Saw { .. }) {
            self.levels.read(now, profile);
        }
        if !profile.jobs.is_empty() && job::moves_stages(event) {
            self.follow_stages(now, profile, event, index);
        }
        if let WorldEvent::Decided { entry, decision, .. } = event {
            let choice = (decision.action(), decision.score(), decision.changed());
            self.entries.entry(entry_name(now, *entry).into()).or_default().decided(
                index,
                choice,
                now.elapsed,
            );
            self.decisions.push(index);
        }
        self.events += 1;
        if is_present(now) {
            self.events_present = self.events;
        }
    }

    pub fn mark(&mut self, lane: (LaneKind, String)) {
        let is_event = !matches!(lane.0, LaneKind::Call | LaneKind::Sent);
        *self.marks.entry(lane).or_default() += 1;
        self.entries.values_mut().for_each(|entry| entry.follows_event |= is_event);
    }

    fn follow_stages(
        &mut self,
        now: Moment<'_>,
        profile: &Profile,
        event: &WorldEvent,
        index: usize,
    ) {
        let decided = match event {
            WorldEvent::Decided { entry, .. } => Some(entry_name(now, *entry)),
            _ => None,
        };
        let names = profile.entries.iter().map(|entry| &entry.name);
        for name in names.filter(|name| decided.is_none_or(|decided| decided == *name)) {
            let choice = now.world.entry(name).and_then(|it| now.world.current(now.agent, it));
            let is_in_stage = matches!(choice, Ok(Some(choice)) if choice.stage.is_some());
            let entry = self.entries.entry(name.clone()).or_default();
            if std::mem::replace(&mut entry.is_in_stage, is_in_stage) && decided.is_some() {
                self.stage_ends.push(index);
            }
        }
    }

    /// Lists of decisions worth explaining, each with how sparingly to take from it.
    pub fn notable(&self) -> Vec<(Vec<usize>, usize)> {
        let mut lists = Vec::new();
        for entry in self.entries.values() {
            lists.push((entry.all.last().copied().into_iter().collect(), 1));
            lists.extend(entry.highest.values().map(|(_, decision)| (vec![*decision], 1)));
            lists.extend(entry.changes.values().map(|changes| (changes.clone(), 1)));
            lists.extend([(entry.notable.clone(), 2), (entry.all.clone(), 2)]);
        }
        lists
    }

    pub fn changes(&self) -> usize {
        self.entries.values().flat_map(|entry| entry.changes.values()).map(Vec::len).sum()
    }

    /// Time is no use as an axis when most choices take none.
    pub fn is_timeless(&self) -> bool {
        let unseen = |entry: &EntrySurvey| {
            entry.instant + usize::from(!entry.all.is_empty() && entry.changed_at == self.to)
        };
        self.to == self.from
            || self.entries.values().map(unseen).sum::<usize>() * 2 > self.changes().max(2)
    }

    /// The events of the steps that the second pass looks inside.
    pub fn detailed_steps(&self) -> BTreeSet<usize> {
        let long =
            self.steps.iter().filter(|(_, seconds)| *seconds > (self.to - self.from) * LONG_STEP);
        long.map(|(event, _)| *event).chain(self.arrivals.iter().copied()).collect()
    }
}

impl EntrySurvey {
    fn decided(&mut self, decision: usize, choice: (Option<Action>, f64, bool), elapsed: f64) {
        let ((action, score, changed), previous) = (choice, self.all.last().copied());
        if changed || previous.is_none() {
            self.changes.entry(action).or_default().push(decision);
            self.instant += usize::from(previous.is_some() && self.changed_at == elapsed);
            self.changed_at = elapsed;
        }
        if changed || (self.is_rising && score <= self.score) {
            self.notable.extend(previous);
        }
        if std::mem::take(&mut self.follows_event) {
            self.notable.push(decision);
        }
        let highest = self.highest.entry(action).or_insert((score, decision));
        if score > highest.0 {
            *highest = (score, decision);
        }
        self.is_rising = score > self.score;
        self.score = score;
        self.all.push(decision);
    }
}
