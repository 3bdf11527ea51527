//! The second pass over one key: everything that its tab of the page shows.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};
use temperament_runtime::{Entry, World, WorldEvent};

use super::entry::EntryTrace;
use super::event::{self, LaneKind};
use super::job::JobTrace;
use super::levels::LevelTrace;
use super::marks::{Lane, Mark};
use super::pack::{Packer, TankState, figure, position};
use super::profile::{Profile, entry_name, is_present, read};
use super::series::{Series, Slices};
use super::survey::{LONG_STEP, Survey};
use super::tank::TankTrace;
use super::{dial, priority::Priorities};
use crate::Moment;

/// The slices that all of a page's lines and lanes share, and the fewest and most for one.
const SLICES: (usize, usize, usize) = (60_000, 100, 2_000);
/// The most choices, and the most events, that a page keeps one by one.
const MOST_SINGLE: usize = 20_000;

/// How finely a page can afford to draw.
#[derive(Clone, Copy)]
pub struct Budget {
    slices: usize,
    single: usize,
}

pub struct AgentTrace {
    survey: Survey,
    /// What a test calls it.
    name: Option<String>,
    /// A game may use the key for another.
    archetypes: Vec<String>,
    /// The axis counts decisions, not seconds.
    is_timeless: bool,
    is_crowded: bool,
    slices: Slices,
    detailed_steps: BTreeSet<usize>,
    /// The world as it is, if the next event is one of those steps.
    before: Option<World>,
    events: usize,
    decisions: usize,
    elapsed: f64,
    is_present: bool,
    absent_seconds: f64,
    /// A recording empties the world before it loads each agent, so this is no despawn yet.
    unloaded: Option<Mark>,
    dial: f64,
    /// The least and the most that the dial was ahead of `elapsed`, at its own rate, while time passed.
    dial_lead: (f64, f64),
    dial_rate: f64,
    levels: LevelTrace,
    jobs: JobTrace,
    tanks: Vec<TankTrace>,
    /// Where each of the profile's tanks is among those.
    tank_indexes: Vec<usize>,
    /// Each with its line and its latest reading.
    windows: Vec<(String, Series, f64)>,
    /// The slice of that reading.
    windows_read: Option<usize>,
    round_the_dial: Json,
    entries: Vec<EntryTrace>,
    default_entry: Option<String>,
    lanes: BTreeMap<(LaneKind, String), Lane>,
    /// Each motive's place, and whether it has been chosen.
    motives: BTreeMap<String, (String, bool)>,
    failure: Option<Failure>,
}

/// What came last before a test failed.
enum Failure {
    Decision { entry: String },
    State { when: When, tanks: Vec<TankState> },
}

/// The place of a decision or a failure, and the windows and item levels there.
pub struct When {
    place: Json,
    windows: Vec<Json>,
    levels: Vec<Json>,
}

impl Budget {
    pub fn shared_by(surveys: &[Survey]) -> Budget {
        let lines: usize =
            surveys.iter().map(|it| it.series + it.levels.lines() + it.marks.len()).sum();
        let slices = (SLICES.0 / lines.max(1)).clamp(SLICES.1, SLICES.2);
        Budget { slices, single: MOST_SINGLE / surveys.len().max(1) }
    }
}

impl When {
    /// About how many it takes on the page.
    pub fn bytes(&self) -> usize {
        40 + 5 * (self.windows.len() + self.levels.len())
    }

    fn with(self, explanation: Json) -> Json {
        json!([self.place, self.windows, explanation, self.levels])
    }
}

impl AgentTrace {
    pub fn new(mut survey: Survey, budget: Budget) -> AgentTrace {
        let is_timeless = survey.is_timeless();
        let (from, to) = match is_timeless {
            true => (0.0, survey.decisions.len().max(1) as f64),
            false => (survey.from, survey.to),
        };
        let slices = Slices { from, to, count: budget.slices };
        let events = survey.marks.iter().filter(|((kind, _), _)| *kind != LaneKind::Call);
        let events_fit = events.map(|(_, marks)| marks).sum::<usize>() <= budget.single;
        let lanes = survey.marks.iter().map(|(lane, marks)| {
            let fits = *marks <= slices.count || (events_fit && lane.0 != LaneKind::Call);
            (lane.clone(), Lane::new((!fits).then_some(slices)))
        });
        AgentTrace {
            name: None,
            archetypes: Vec::new(),
            is_timeless,
            is_crowded: survey.changes() > budget.single,
            slices,
            detailed_steps: survey.detailed_steps(),
            before: None,
            events: 0,
            decisions: 0,
            elapsed: survey.from,
            is_present: false,
            absent_seconds: 0.0,
            unloaded: None,
            dial: 0.0,
            dial_lead: (f64::INFINITY, f64::NEG_INFINITY),
            dial_rate: 1.0,
            levels: LevelTrace::new(std::mem::take(&mut survey.levels), slices),
            jobs: JobTrace::new(budget.single),
            tanks: Vec::new(),
            tank_indexes: Vec::new(),
            windows: Vec::new(),
            windows_read: None,
            round_the_dial: json!([]),
            entries: Vec::new(),
            default_entry: None,
            lanes: lanes.collect(),
            motives: BTreeMap::new(),
            failure: None,
            survey,
        }
    }

    /// Meets the agent's program, at first and whenever it may differ. What is gone stays on the page.
    pub fn learn(&mut self, profile: &Profile) {
        let (at, slices) = (self.at(self.elapsed), self.slices);
        place(&mut self.archetypes, |it| *it == profile.archetype, || profile.archetype.clone());
        self.dial_rate = profile.dial_rate;
        self.jobs.learn(profile);
        let indexes = profile.tanks.iter().map(|tank| {
            place(&mut self.tanks, |it| it.name == tank.name, || TankTrace::new(&tank.name, slices))
        });
        self.tank_indexes = indexes.collect();
        let tanks = self.tanks.iter_mut().enumerate();
        let gone = tanks.filter(|(index, _)| !self.tank_indexes.contains(index));
        gone.for_each(|(_, tank)| tank.lapse(at));
        for (name, _) in &profile.windows {
            let new = || (name.clone(), Series::new(slices), f64::NAN);
            place(&mut self.windows, |it| it.0 == *name, new);
        }
        for entry in &profile.entries {
            let new = || EntryTrace::new(&entry.name, slices, self.is_crowded);
            let index = place(&mut self.entries, |it| it.name == entry.name, new);
            self.entries[index].learn(entry);
        }
        if let Some(entry) = profile.entries.iter().find(|entry| entry.is_default) {
            self.default_entry = Some(entry.name.clone());
        }
        for (name, location) in &profile.motives {
            self.motives.entry(name.clone()).or_default().0.clone_from(location);
        }
    }

    /// For a decision that was `picked` to be explained, gives its entry and when it was.
    pub fn event(
        &mut self,
        now: Moment<'_>,
        profile: &Profile,
        event: &WorldEvent,
        picked: &Priorities,
    ) -> Option<(usize, When)> {
        let (mut seconds, before) = (now.elapsed - self.elapsed, self.before.take());
        if !std::mem::replace(&mut self.is_present, is_present(now)) {
            self.absent_seconds += std::mem::take(&mut seconds);
        }
        if seconds > 0.0 {
            self.advanced(now, profile, seconds, before.as_ref());
        }
        self.elapsed = now.elapsed;
        self.dial = dial::reading(now.world);
        let at = self.at(now.elapsed);
        for (tank, index) in profile.tanks.iter().zip(&self.tank_indexes) {
            self.tanks[*index].read(now, tank, at, (seconds, before.as_ref()));
        }
        if self.name.is_none() {
            self.name = now.name.map(String::from);
        }
        self.levels.read(now, profile, at);
        self.jobs.event(now, profile, event, at);
        let explained = self.update_entries(now, event, picked);
        self.mark(now, event);
        self.events += 1;

        // A decision may change what a window reads, so they are read before it.
        let is_last = self.events == self.survey.events;
        let is_shown = is_last || self.is_next_picked(picked);
        if is_shown || event::replaces_state(event) || event::verb(event) == Some("set") {
            self.windows_read = None;
        }
        self.read_windows(now, profile);
        self.before = self.detailed_steps.contains(&self.events).then(|| now.world.clone());
        if self.events == self.survey.events_present {
            self.round_the_dial = dial::windows(now, profile);
        }
        explained
    }

    /// Call this after each event of the agent in whose time a test fails.
    pub fn fail_if_last(&mut self, now: Moment<'_>, profile: &Profile, event: &WorldEvent) {
        self.failure = (self.events == self.survey.events).then(|| match event {
            WorldEvent::Decided { entry, .. } => {
                Failure::Decision { entry: entry_name(now, *entry).into() }
            }
            _ => Failure::State {
                when: self.when(self.at(now.elapsed), 0, false),
                tanks: tank_states(now, profile),
            },
        });
    }

    /// It came before the step that is next to be told.
    pub fn mark_message(&mut self, lane: &(LaneKind, String), text: String) {
        let (at, elapsed, order) = (self.at(self.elapsed), self.elapsed, self.events);
        if let Some(lane) = self.lanes.get_mut(lane) {
            lane.push(Mark { at, elapsed, order, text, count: 1 });
        }
    }

    pub fn keep(&mut self, entry: usize, when: When, explanation: Json) {
        self.entries[entry].moments.push(when.with(explanation));
    }

    pub fn finish(mut self, pack: &mut Packer) -> Json {
        self.confirm_unloading();
        self.entries.sort_by_key(|entry| Some(&entry.name) != self.default_entry.as_ref());
        let entries: Json = self.entries.into_iter().map(|entry| entry.finish(pack)).collect();
        let failure = self.failure.map(|failure| match failure {
            Failure::Decision { entry } => json!({ "entry": entry, "state": null }),
            Failure::State { when, tanks } => {
                json!({ "entry": null, "state": when.with(pack.state(&tanks)) })
            }
        });
        let lanes = (self.lanes.into_iter().filter(|(_, lane)| !lane.is_empty())).map(
            |((kind, name), lane)| json!({ "name": name, "kind": kind, "marks": lane.finish(pack) }),
        );
        let lanes: Json = lanes.collect();
        let windows = (self.windows.into_iter())
            .map(|(name, line, _)| json!({ "name": name, "line": line.finish() }));
        let never = self.motives.iter().filter(|(_, (_, chosen))| !chosen);
        let (least, most) = self.dial_lead;
        json!({
            "key": self.survey.key.0.to_string(),
            "name": self.name,
            "archetype": self.archetypes.join(" / "),
            "timeless": self.is_timeless,
            "from": position(self.slices.from),
            "to": position(self.slices.to),
            "seconds": position(self.survey.to - self.survey.from - self.absent_seconds),
            "dialLead": ((most - least).abs() < 1e-3 * self.dial_rate.max(1.0)).then(|| position(least)),
            "dialRate": self.dial_rate,
            "itemTanks": self.levels.finish(),
            "jobs": self.jobs.finish((self.slices.to, self.elapsed), pack),
            "tanks": self.tanks.into_iter().map(TankTrace::finish).collect::<Json>(),
            "windows": windows.collect::<Json>(),
            "dial": self.round_the_dial,
            "entries": entries,
            "lanes": lanes,
            "neverChosen": never.map(|(name, (place, _))| json!([name, place])).collect::<Json>(),
            "failure": failure,
        })
    }

    fn at(&self, elapsed: f64) -> f64 {
        if self.is_timeless { self.decisions as f64 } else { elapsed }
    }

    fn is_next_picked(&self, picked: &Priorities) -> bool {
        self.survey.decisions.get(self.decisions).is_some_and(|next| picked.contains_key(next))
    }

    fn when(&self, at: f64, decision: usize, is_change: bool) -> When {
        let [at, elapsed, dial] = [at, self.elapsed, self.dial].map(position);
        let value = |(.., value): &(_, _, f64)| json!((!value.is_nan()).then(|| figure(*value)));
        let place = json!([at, elapsed, dial, self.events, decision, u8::from(is_change)]);
        When {
            place,
            windows: self.windows.iter().map(value).collect(),
            levels: self.levels.latest(),
        }
    }

    fn advanced(
        &mut self,
        now: Moment<'_>,
        profile: &Profile,
        seconds: f64,
        before: Option<&World>,
    ) {
        // An agent that is advanced alone leaves the dial where it was.
        let reading = dial::reading(now.world);
        let turns_dial = reading != self.dial;
        let dial = (if turns_dial { reading - seconds * self.dial_rate } else { reading }, reading);
        self.entries.iter_mut().for_each(|entry| entry.advanced(seconds, dial));
        for lead in [dial.0 - self.elapsed * self.dial_rate, dial.1 - now.elapsed * self.dial_rate]
        {
            self.dial_lead = (self.dial_lead.0.min(lead), self.dial_lead.1.max(lead));
        }

        let Some(before) = before.filter(|_| !self.is_timeless) else { return };
        let parts = (seconds / (self.slices.to - self.slices.from) / LONG_STEP).ceil();
        for part in (1..parts as usize).map(|part| seconds * part as f64 / parts) {
            let mut world = before.clone();
            let advanced =
                if turns_dial { world.advance(part) } else { world.advance_agent(now.agent, part) };
            if advanced.is_ok() {
                let inside = Moment { world: &world, elapsed: self.elapsed + part, ..now };
                for (tank, index) in profile.tanks.iter().zip(&self.tank_indexes) {
                    self.tanks[*index].line.push(inside.elapsed, read(inside, tank.var));
                }
                self.levels.read(inside, profile, inside.elapsed);
                self.read_windows(inside, profile);
            }
        }
    }

    /// Once for each slice, since a window costs an evaluation.
    fn read_windows(&mut self, now: Moment<'_>, profile: &Profile) {
        let at = self.at(now.elapsed);
        if self.windows_read.replace(self.slices.index(at)) != Some(self.slices.index(at)) {
            for (name, line, value) in &mut self.windows {
                let window = profile.windows.iter().find(|(other, _)| other == name);
                *value = window.map_or(f64::NAN, |(_, var)| read(now, *var));
                line.push(at, *value);
            }
        }
    }

    fn update_entries(
        &mut self,
        now: Moment<'_>,
        event: &WorldEvent,
        picked: &Priorities,
    ) -> Option<(usize, When)> {
        let at = self.at(now.elapsed);
        if let WorldEvent::Decided { entry, decision, .. } = event {
            let explanation = now.explanation.filter(|_| self.is_next_picked(picked));
            self.decisions += 1;
            let index = self.index_of(now, *entry)?;
            self.note_motives(now, *entry);
            let entry = &mut self.entries[index];
            let is_change = entry.decided(now.world, at, decision);
            entry.read_scores(at, Some(explanation?));
            let decision = entry.decisions;
            return Some((index, self.when(at, decision, is_change)));
        }
        let is_forget = matches!(event, WorldEvent::Forgot { .. });
        for index in (0..self.entries.len()).filter(|_| is_forget || event::replaces_state(event)) {
            let handle = now.world.entry(&self.entries[index].name).ok();
            let choice = handle.and_then(|it| now.world.current(now.agent, it).ok()?);
            handle.into_iter().for_each(|it| self.note_motives(now, it));
            let entry = &mut self.entries[index];
            if !is_forget && !matches!(event, WorldEvent::Reloaded { .. }) {
                entry.end(at);
                entry.read_scores(at, None);
            }
            entry.resume(now.world, at, choice.as_ref());
        }
        None
    }

    fn index_of(&self, now: Moment<'_>, entry: Entry) -> Option<usize> {
        self.entries.iter().position(|it| it.name == entry_name(now, entry))
    }

    fn note_motives(&mut self, now: Moment<'_>, entry: Entry) {
        let current = now.world.current(now.agent, entry).ok().flatten();
        for motive in current.into_iter().flat_map(|choice| choice.motives) {
            self.motives.entry(motive).and_modify(|(_, chosen)| *chosen = true);
        }
    }

    fn mark(&mut self, now: Moment<'_>, event: &WorldEvent) {
        let is_load = matches!(event, WorldEvent::Loaded { .. });
        self.unloaded.take_if(|mark| is_load && mark.elapsed == now.elapsed);
        self.confirm_unloading();
        // Its arrival needs no mark.
        let Some(lane) = event::lane(event, now).filter(|_| self.events > 0) else { return };
        let at = self.at(now.elapsed);
        let detail = match event {
            WorldEvent::Ended { entry, .. } => {
                self.index_of(now, *entry).and_then(|index| self.entries[index].end(at))
            }
            WorldEvent::Spawned { archetype, .. } => Some(archetype.clone()),
            WorldEvent::Despawned { .. } => None,
            _ => Some(event::detail(event, now.world)),
        };
        let text =
            format!("{} {}", event::verb(event).unwrap_or_default(), detail.unwrap_or_default());
        let text = text.trim_end().to_owned();
        let mark = Mark { at, elapsed: now.elapsed, order: self.events, text, count: 1 };
        if is_load && !self.is_present {
            self.unloaded = Some(Mark { text: "removed by a load".into(), ..mark });
        } else if let Some(lane) = self.lanes.get_mut(&lane) {
            lane.push(mark);
        }
    }

    fn confirm_unloading(&mut self) {
        if let Some(mark) = self.unloaded.take()
            && let Some(lane) = self.lanes.get_mut(&(LaneKind::Life, "despawn".into()))
        {
            lane.push(mark);
        }
    }
}

fn tank_states(now: Moment<'_>, profile: &Profile) -> Vec<TankState> {
    // Only an explanation has the rain, and the failure may be that none can be had.
    let explained = now.world.explain(now.agent, Entry::DEFAULT).map(|it| it.tanks);
    let explained = explained.unwrap_or_default();
    let states = profile.tanks.iter().map(|tank| {
        let rain = explained.iter().find(|it| it.name == tank.name).map(|it| it.events.clone());
        let figures = [read(now, tank.var), tank.low, tank.high];
        TankState { name: tank.name.clone(), figures, rain: rain.unwrap_or_default() }
    });
    states.collect()
}

/// The index of the item that fits, which is added if there is none.
fn place<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    items.iter().position(fits).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}
