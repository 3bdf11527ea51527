//! The second pass over one agent's life: everything that its tab of the page shows.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};
use temperament::{Entry, World};

use super::dial;
use super::marks::{Lane, Mark};
use super::note::{Note, Now};
use super::pack::{Pack, position};
use super::profile::{Profile, read};
use super::series::{Series, Slices};
use super::strip::Strip;
use super::survey::{LONG_STEP, Survey};
use super::tank::Gauge;

/// The slices that all of a page's lines and lanes share, and the fewest and most for one.
const SLICES: (usize, usize, usize) = (60_000, 100, 2_000);
/// The most choices that a page keeps one by one.
const MOST_CHOICES: usize = 20_000;

/// How finely a page can afford to draw.
#[derive(Clone, Copy)]
pub struct Room {
    slices: usize,
    choices: usize,
}

pub struct Life {
    survey: Survey,
    /// The axis counts decisions, not seconds.
    is_timeless: bool,
    is_crowded: bool,
    slices: Slices,
    closer_looks: BTreeSet<usize>,
    /// The world as it is, if the next note is a step that needs a closer look.
    before: Option<World>,
    notes: usize,
    decisions: usize,
    elapsed: f64,
    dial: f64,
    /// The least and the most that the dial was ahead of `elapsed` while time passed.
    dial_lead: (f64, f64),
    gauges: Vec<Gauge>,
    /// The gauge of each of the profile's tanks.
    gauge_of: Vec<usize>,
    windows: Vec<(String, Series)>,
    windows_read: Option<usize>,
    round_the_dial: Json,
    strips: Vec<Strip>,
    default_entry: Option<String>,
    lanes: BTreeMap<(String, bool), Lane>,
    /// Each motive's place, and whether it has been chosen.
    motives: BTreeMap<String, (String, bool)>,
}

impl Room {
    pub fn shared_by(surveys: &[Survey]) -> Room {
        let lines: usize = surveys.iter().map(|it| it.series + it.marks.len()).sum();
        let slices = (SLICES.0 / lines.max(1)).clamp(SLICES.1, SLICES.2);
        Room { slices, choices: MOST_CHOICES / surveys.len().max(1) }
    }
}

impl Life {
    pub fn new(survey: Survey, room: Room) -> Life {
        let is_timeless = survey.is_timeless();
        let (from, to) = match is_timeless {
            true => (0.0, survey.decisions.max(1) as f64),
            false => (survey.from, survey.to),
        };
        let slices = Slices { from, to, count: room.slices };
        let lanes =
            survey.marks.iter().map(|(lane, marks)| (lane.clone(), Lane::new(*marks, slices)));
        Life {
            is_timeless,
            is_crowded: survey.changes() > room.choices,
            slices,
            closer_looks: survey.closer_looks(),
            before: None,
            notes: 0,
            decisions: 0,
            elapsed: survey.from,
            dial: 0.0,
            dial_lead: (f64::INFINITY, f64::NEG_INFINITY),
            gauges: Vec::new(),
            gauge_of: Vec::new(),
            windows: Vec::new(),
            windows_read: None,
            round_the_dial: json!([]),
            strips: Vec::new(),
            default_entry: None,
            lanes: lanes.collect(),
            motives: BTreeMap::new(),
            survey,
        }
    }

    /// Meets the agent's program, at first and after each reload. What is gone stays on the page.
    pub fn learn(&mut self, profile: &Profile) {
        let (at, slices) = (self.at(self.elapsed), self.slices);
        let gauge_of = profile.tanks.iter().map(|tank| {
            place(&mut self.gauges, |it| it.name == tank.name, || Gauge::new(&tank.name, slices))
        });
        self.gauge_of = gauge_of.collect();
        let gone =
            self.gauges.iter_mut().enumerate().filter(|(index, _)| !self.gauge_of.contains(index));
        gone.for_each(|(_, gauge)| gauge.lapse(at));
        for (name, _) in &profile.windows {
            place(&mut self.windows, |it| it.0 == *name, || (name.clone(), Series::new(slices)));
        }
        for entry in &profile.entries {
            let new = || Strip::new(&entry.name, slices, self.is_crowded);
            let index = place(&mut self.strips, |it| it.name == entry.name, new);
            self.strips[index].learn(entry);
        }
        let is_gone = |strip: &&mut Strip| profile.entries.iter().all(|it| it.name != strip.name);
        self.strips.iter_mut().filter(is_gone).for_each(|strip| _ = strip.end(at));
        if let Some(entry) = profile.entry(Entry::DEFAULT) {
            self.default_entry = Some(entry.name.clone());
        }
        for (name, location) in &profile.motives {
            self.motives.entry(name.clone()).or_default().0.clone_from(location);
        }
    }

    /// For a decision that `is_picked` to be explained, gives its entry and when it was.
    pub fn note(
        &mut self,
        now: Now<'_>,
        profile: &Profile,
        note: Note<'_>,
        is_picked: bool,
    ) -> Option<(usize, Json)> {
        let (seconds, before) = (now.elapsed - self.elapsed, self.before.take());
        if seconds > 0.0 {
            self.advanced(now, profile, seconds, before.as_ref());
        }
        (self.elapsed, self.dial) = (now.elapsed, now.dial());
        let at = self.at(now.elapsed);
        for (tank, gauge) in profile.tanks.iter().zip(&self.gauge_of) {
            self.gauges[*gauge].read(now, tank, at, (seconds, before.as_ref()));
        }
        let is_last = self.notes + 1 == self.survey.notes;
        if is_last || matches!(note, Note::Set { .. } | Note::Reloaded) {
            self.windows_read = None;
        }
        self.read_windows(now, profile);

        let moment = self.happened(now, profile, note, is_picked);
        self.notes += 1;
        self.before = self.closer_looks.contains(&self.notes).then(|| now.world.clone());
        if is_last {
            self.round_the_dial = dial::windows(now, profile);
        }
        moment
    }

    pub fn keep(&mut self, entry: usize, when: Json, explanation: Json) {
        self.strips[entry].moments.push(json!([when, explanation]));
    }

    pub fn finish(mut self, pack: &mut Pack) -> Json {
        self.strips.sort_by_key(|strip| Some(&strip.name) != self.default_entry.as_ref());
        let entries: Json = self.strips.into_iter().map(|strip| strip.finish(pack)).collect();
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
            "tanks": self.gauges.into_iter().map(Gauge::finish).collect::<Json>(),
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

    fn advanced(&mut self, now: Now<'_>, profile: &Profile, seconds: f64, before: Option<&World>) {
        // An agent that is advanced alone leaves the dial where it was.
        let turns_dial = now.dial() != self.dial;
        let dial = (if turns_dial { now.dial() - seconds } else { now.dial() }, now.dial());
        self.strips.iter_mut().for_each(|strip| strip.advanced(seconds, dial));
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
                let inside = Now { world: &world, agent: now.agent, elapsed: self.elapsed + part };
                for (tank, gauge) in profile.tanks.iter().zip(&self.gauge_of) {
                    self.gauges[*gauge].line.push(inside.elapsed, read(inside, tank.var));
                }
                self.read_windows(inside, profile);
            }
        }
    }

    /// Once for each slice, since a window costs an evaluation.
    fn read_windows(&mut self, now: Now<'_>, profile: &Profile) {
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
        now: Now<'_>,
        profile: &Profile,
        note: Note<'_>,
        is_picked: bool,
    ) -> Option<(usize, Json)> {
        let at = self.at(now.elapsed);
        let strip_of = |entry| {
            let entry = profile.entry(entry)?;
            Some((entry.handle, self.strips.iter().position(|it| it.name == entry.name)?))
        };
        let detail = match note {
            Note::Decided { entry, steps, changed, explanation, .. } => {
                self.decisions += 1;
                let (entry, index) = strip_of(entry)?;
                for motive in now.world.current_motives(now.agent, entry) {
                    let known =
                        profile.motives.get(motive).and_then(|it| self.motives.get_mut(&it.0));
                    known.into_iter().for_each(|(_, chosen)| *chosen = true);
                }
                let strip = &mut self.strips[index];
                let is_new = strip.decided(now.world, at, steps, changed);
                strip.read_scores(at, explanation.filter(|_| is_picked)?);
                let [at, elapsed, dial] = [at, now.elapsed, now.dial()].map(position);
                return Some((
                    index,
                    json!([at, elapsed, dial, self.notes, strip.decisions, u8::from(is_new)]),
                ));
            }
            Note::Finished { entry } | Note::Failed { entry } => strip_of(entry)
                .and_then(|(_, index)| self.strips[index].end(at))
                .unwrap_or_default(),
            _ => note.detail(now.world),
        };
        let (name, is_event) = note.lane()?;
        let lane = self.lanes.get_mut(&(name.to_owned(), is_event))?;
        let text = match note {
            Note::Remark(_) => detail,
            _ => format!("{} {detail}", note.verb()).trim_end().to_owned(),
        };
        lane.push(Mark { at, elapsed: now.elapsed, order: self.notes, text, count: 1 });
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
