//! The second pass over one agent's life: everything that its tab of the page shows.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};
use temperament_runtime::{World, WorldEvent};

use super::entry::EntryTrace;
use super::marks::{Lane, Mark};
use super::pack::{Packer, position};
use super::profile::{Profile, entry_name, read};
use super::series::{Series, Slices};
use super::survey::{LONG_STEP, Survey};
use super::tank::TankTrace;
use super::{dial, event};
use crate::Moment;

/// The slices that all of a page's lines and lanes share, and the fewest and most for one.
const SLICES: (usize, usize, usize) = (60_000, 100, 2_000);
/// The most choices that a page keeps one by one.
const MOST_CHOICES: usize = 20_000;

/// How finely a page can afford to draw.
#[derive(Clone, Copy)]
pub struct Budget {
    slices: usize,
    choices: usize,
}

pub struct AgentTrace {
    survey: Survey,
    /// The axis counts decisions, not seconds.
    is_timeless: bool,
    is_crowded: bool,
    slices: Slices,
    detailed_steps: BTreeSet<usize>,
    /// The world as it is, if the next event is a step that needs a closer look.
    before: Option<World>,
    events: usize,
    decisions: usize,
    elapsed: f64,
    dial: f64,
    /// The least and the most that the dial was ahead of `elapsed` while time passed.
    dial_lead: (f64, f64),
    tanks: Vec<TankTrace>,
    /// Where each of the profile's tanks is among those.
    tank_indexes: Vec<usize>,
    windows: Vec<(String, Series)>,
    windows_read: Option<usize>,
    round_the_dial: Json,
    entries: Vec<EntryTrace>,
    default_entry: Option<String>,
    lanes: BTreeMap<(String, bool), Lane>,
    /// Each motive's place, and whether it has been chosen.
    motives: BTreeMap<String, (String, bool)>,
}

impl Budget {
    pub fn shared_by(surveys: &[Survey]) -> Budget {
        let lines: usize = surveys.iter().map(|it| it.series + it.marks.len()).sum();
        let slices = (SLICES.0 / lines.max(1)).clamp(SLICES.1, SLICES.2);
        Budget { slices, choices: MOST_CHOICES / surveys.len().max(1) }
    }
}

impl AgentTrace {
    pub fn new(survey: Survey, budget: Budget) -> AgentTrace {
        let is_timeless = survey.is_timeless();
        let (from, to) = match is_timeless {
            true => (0.0, survey.decisions.max(1) as f64),
            false => (survey.from, survey.to),
        };
        let slices = Slices { from, to, count: budget.slices };
        let lanes =
            survey.marks.iter().map(|(lane, marks)| (lane.clone(), Lane::new(*marks, slices)));
        AgentTrace {
            is_timeless,
            is_crowded: survey.changes() > budget.choices,
            slices,
            detailed_steps: survey.detailed_steps(),
            before: None,
            events: 0,
            decisions: 0,
            elapsed: survey.from,
            dial: 0.0,
            dial_lead: (f64::INFINITY, f64::NEG_INFINITY),
            tanks: Vec::new(),
            tank_indexes: Vec::new(),
            windows: Vec::new(),
            windows_read: None,
            round_the_dial: json!([]),
            entries: Vec::new(),
            default_entry: None,
            lanes: lanes.collect(),
            motives: BTreeMap::new(),
            survey,
        }
    }

    /// Meets the agent's program, at first and after each reload. What is gone stays on the page.
    pub fn learn(&mut self, profile: &Profile) {
        let (at, slices) = (self.at(self.elapsed), self.slices);
        let tank_indexes = profile.tanks.iter().map(|tank| {
            place(&mut self.tanks, |it| it.name == tank.name, || TankTrace::new(&tank.name, slices))
        });
        self.tank_indexes = tank_indexes.collect();
        let gone = self
            .tanks
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !self.tank_indexes.contains(index));
        gone.for_each(|(_, tank)| tank.lapse(at));
        for (name, _) in &profile.windows {
            place(&mut self.windows, |it| it.0 == *name, || (name.clone(), Series::new(slices)));
        }
        for entry in &profile.entries {
            let new = || EntryTrace::new(&entry.name, slices, self.is_crowded);
            let index = place(&mut self.entries, |it| it.name == entry.name, new);
            self.entries[index].learn(entry);
        }
        let is_gone = |own: &&mut EntryTrace| profile.entries.iter().all(|it| it.name != own.name);
        self.entries.iter_mut().filter(is_gone).for_each(|entry| _ = entry.end(at));
        if let Some(entry) = profile.entries.iter().find(|entry| entry.is_default) {
            self.default_entry = Some(entry.name.clone());
        }
        for (name, location) in &profile.motives {
            self.motives.entry(name.clone()).or_default().0.clone_from(location);
        }
    }

    /// For a decision that `is_picked` to be explained, gives its entry and when it was.
    pub fn event(
        &mut self,
        now: Moment<'_>,
        profile: &Profile,
        event: &WorldEvent,
        is_picked: bool,
    ) -> Option<(usize, Json)> {
        let (seconds, before) = (now.elapsed - self.elapsed, self.before.take());
        if seconds > 0.0 {
            self.advanced(now, profile, seconds, before.as_ref());
        }
        self.elapsed = now.elapsed;
        self.dial = dial::reading(now.world);
        let at = self.at(now.elapsed);
        let is_alive = !matches!(event, WorldEvent::Despawned { .. });
        for (tank, index) in profile.tanks.iter().zip(&self.tank_indexes).filter(|_| is_alive) {
            self.tanks[*index].read(now, tank, at, (seconds, before.as_ref()));
        }
        let is_last = self.events + 1 == self.survey.events;
        if is_last || matches!(event::verb(event), Some("set" | "reload")) {
            self.windows_read = None;
        }
        self.read_windows(now, profile);

        let moment = self.happened(now, event, is_picked);
        self.events += 1;
        self.before = self.detailed_steps.contains(&self.events).then(|| now.world.clone());
        if is_last {
            self.round_the_dial = dial::windows(now, profile);
        }
        moment
    }

    pub fn keep(&mut self, entry: usize, when: Json, explanation: Json) {
        self.entries[entry].moments.push(json!([when, explanation]));
    }

    pub fn finish(mut self, pack: &mut Packer) -> Json {
        self.entries.sort_by_key(|entry| Some(&entry.name) != self.default_entry.as_ref());
        let entries: Json = self.entries.into_iter().map(|entry| entry.finish(pack)).collect();
        let lanes = self.lanes.into_iter().map(|((name, is_event), lane)| {
            json!({ "name": name, "isEvent": is_event, "marks": lane.finish(pack) })
        });
        let windows = (self.windows.into_iter())
            .map(|(name, line)| json!({ "name": name, "line": line.finish() }));
        let never = self.motives.iter().filter(|(_, (_, chosen))| !chosen);
        let (least, most) = self.dial_lead;
        json!({
            "key": self.survey.key.0.to_string(),
            "archetype": self.survey.archetype,
            "timeless": self.is_timeless,
            "from": position(self.slices.from),
            "to": position(self.slices.to),
            "seconds": position(self.survey.to - self.survey.from),
            "dialLead": ((most - least).abs() < 1e-3).then(|| position(least)),
            "tanks": self.tanks.into_iter().map(TankTrace::finish).collect::<Json>(),
            "windows": windows.collect::<Json>(),
            "dial": self.round_the_dial,
            "entries": entries,
            "lanes": lanes.collect::<Json>(),
            "neverChosen": never.map(|(name, (place, _))| json!([name, place])).collect::<Json>(),
        })
    }

    fn at(&self, elapsed: f64) -> f64 {
        if self.is_timeless { self.decisions as f64 } else { elapsed }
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
        let dial = (if turns_dial { reading - seconds } else { reading }, reading);
        self.entries.iter_mut().for_each(|entry| entry.advanced(seconds, dial));
        for lead in [dial.0 - self.elapsed, dial.1 - now.elapsed] {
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
                self.read_windows(inside, profile);
            }
        }
    }

    /// Once for each slice, since a window costs an evaluation.
    fn read_windows(&mut self, now: Moment<'_>, profile: &Profile) {
        let at = self.at(now.elapsed);
        if self.windows_read.replace(self.slices.index(at)) != Some(self.slices.index(at)) {
            for (name, line) in &mut self.windows {
                let window = profile.windows.iter().find(|(other, _)| other == name);
                line.push(at, window.map_or(f64::NAN, |(_, var)| read(now, *var)));
            }
        }
    }

    fn happened(
        &mut self,
        now: Moment<'_>,
        event: &WorldEvent,
        is_picked: bool,
    ) -> Option<(usize, Json)> {
        let at = self.at(now.elapsed);
        let index_of = |entry| self.entries.iter().position(|it| it.name == entry_name(now, entry));
        let detail = match event {
            WorldEvent::Decided { entry, decision, .. } => {
                self.decisions += 1;
                let index = index_of(*entry)?;
                let current = now.world.current(now.agent, *entry).ok().flatten();
                for motive in current.into_iter().flat_map(|choice| choice.motives) {
                    self.motives.entry(motive).and_modify(|(_, chosen)| *chosen = true);
                }
                let entry = &mut self.entries[index];
                let is_new = u8::from(entry.decided(now.world, at, decision));
                entry.read_scores(at, now.explanation.filter(|_| is_picked)?);
                let [at, elapsed, dial] = [at, now.elapsed, self.dial].map(position);
                let when = json!([at, elapsed, dial, self.events, entry.decisions, is_new]);
                return Some((index, when));
            }
            WorldEvent::Ended { entry, .. } => {
                index_of(*entry).and_then(|index| self.entries[index].end(at)).unwrap_or_default()
            }
            _ => event::detail(event, now.world),
        };
        let lane = self.lanes.get_mut(&event::lane(event, now.world)?)?;
        let text = match event {
            WorldEvent::Despawned { .. } => detail,
            _ => format!("{} {detail}", event::verb(event)?).trim_end().to_owned(),
        };
        lane.push(Mark { at, elapsed: now.elapsed, order: self.events, text, count: 1 });
        None
    }
}

/// The index of the item that fits, which is added if there is none.
fn place<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    items.iter().position(fits).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}
