//! An agent's jobs through a run: each stage, and why it ended.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value as Json, json};
use temperament_runtime::inspect::{Choice, StageEnd};
use temperament_runtime::{Ticket, WorldEvent};

use super::pack::{Packer, position};
use super::profile::{Profile, entry_name};
use crate::{Moment, words};

/// Why a stage ended. `web/jobs.js` has the words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Finished,
    Until,
    Lasted,
    Limit,
    Timeout,
    Failed,
    Fault,
    Interrupted,
    Forgotten,
    /// By a despawn, a load or a reload.
    Cut,
    /// The run ended first.
    Open,
}

pub struct JobTrace {
    jobs: BTreeMap<String, Job>,
    /// By entry.
    current: BTreeMap<String, Present>,
    /// How many more stages can be kept one by one.
    room: usize,
}

#[derive(Default)]
struct Job {
    /// By action, and by rank among the stages with that action, as a reload knows them.
    totals: Vec<((String, usize), BTreeMap<Ending, usize>)>,
    stages: Vec<(Present, End)>,
}

struct Present {
    ticket: Ticket,
    motive: String,
    /// Its row among the job's totals.
    row: usize,
    index: usize,
    count: usize,
    text: String,
    from: f64,
    elapsed: f64,
}

struct End {
    to: f64,
    seconds: f64,
    why: Ending,
    /// The choice that interrupted it.
    by: Option<String>,
}

/// Whether a choice may have ended or begun.
pub fn moves_stages(event: &WorldEvent) -> bool {
    match event {
        WorldEvent::Decided { decision, .. } => decision.changed() || !decision.ended().is_empty(),
        WorldEvent::Ended { .. } | WorldEvent::Forgot { .. } => true,
        _ => super::event::replaces_state(event),
    }
}

impl JobTrace {
    pub fn new(room: usize) -> JobTrace {
        JobTrace { jobs: BTreeMap::new(), current: BTreeMap::new(), room }
    }

    pub fn learn(&mut self, profile: &Profile) {
        for (name, actions) in &profile.jobs {
            let totals = &mut self.jobs.entry(name.clone()).or_default().totals;
            for stage in (0..actions.len()).map(|index| identity(actions, index)) {
                if totals.iter().all(|(known, _)| *known != stage) {
                    totals.push((stage, BTreeMap::new()));
                }
            }
        }
    }

    pub fn event(&mut self, now: Moment<'_>, profile: &Profile, event: &WorldEvent, at: f64) {
        if self.jobs.is_empty() || !moves_stages(event) {
            return;
        }
        let names: Vec<String> = match event {
            WorldEvent::Decided { entry, .. } | WorldEvent::Ended { entry, .. } => {
                vec![entry_name(now, *entry).into()]
            }
            _ => (profile.entries.iter().map(|it| &it.name))
                .chain(self.current.keys())
                .cloned()
                .collect(),
        };
        for name in names {
            let choice = now.world.entry(&name).and_then(|it| now.world.current(now.agent, it));
            let choice = choice.ok().flatten();
            let ticket = choice.as_ref().map(|choice| choice.ticket);
            if self.current.get(&name).map(|present| present.ticket) == ticket {
                continue;
            }
            if let Some(present) = self.current.remove(&name) {
                let why = ending(now, event, &present.motive);
                let by = choice.as_ref().filter(|_| why == Ending::Interrupted);
                let by = by.map(|choice| words::choice(now.world, choice.steps()));
                self.end(present, (at, now.elapsed), why, by);
            }
            if let Some(present) = choice.and_then(|it| self.begin(now, profile, &it, at)) {
                self.current.insert(name, present);
            }
        }
    }

    pub fn finish(mut self, end: (f64, f64), pack: &mut Packer) -> Json {
        for present in std::mem::take(&mut self.current).into_values() {
            self.end(present, end, Ending::Open, None);
        }
        let mut packed = |name, Job { totals, stages }| {
            let stages = stages.into_iter().map(|(present, End { to, seconds, why, by })| {
                let [from, to, seconds] = [present.from, to, seconds].map(position);
                let (text, by) = (pack.text(present.text), by.map(|by| pack.text(by)));
                json!([from, to, seconds, present.index, present.count, text, why, by])
            });
            let totals = totals.into_iter().map(|((action, _), endings)| {
                json!({ "action": action, "endings": Vec::from_iter(endings) })
            });
            json!({ "name": name, "totals": totals.collect::<Json>(), "stages": stages.collect::<Json>() })
        };
        let begun = |job: &Job| job.totals.iter().any(|(_, endings)| !endings.is_empty());
        self.jobs
            .into_iter()
            .filter(|it| begun(&it.1))
            .map(|(name, job)| packed(name, job))
            .collect()
    }

    fn begin(
        &self,
        now: Moment<'_>,
        profile: &Profile,
        choice: &Choice,
        at: f64,
    ) -> Option<Present> {
        let stage = choice.stage.as_ref()?;
        let (_, actions) = profile.jobs.iter().find(|(name, _)| *name == choice.motive)?;
        let known = identity(actions, stage.index);
        Some(Present {
            ticket: choice.ticket,
            motive: choice.motive.clone(),
            row: self.jobs.get(&choice.motive)?.totals.iter().position(|it| it.0 == known)?,
            index: stage.index,
            count: stage.count,
            text: words::choice(now.world, choice.steps()),
            from: at,
            elapsed: now.elapsed,
        })
    }

    fn end(
        &mut self,
        present: Present,
        (to, elapsed): (f64, f64),
        why: Ending,
        by: Option<String>,
    ) {
        let Some(job) = self.jobs.get_mut(&present.motive) else { return };
        *job.totals[present.row].1.entry(why).or_default() += 1;
        if self.room > 0 {
            self.room -= 1;
            let seconds = elapsed - present.elapsed;
            job.stages.push((present, End { to, seconds, why, by }));
        }
    }
}

fn identity(actions: &[String], index: usize) -> (String, usize) {
    let action = actions.get(index).cloned().unwrap_or_default();
    let rank = actions.iter().take(index).filter(|other| **other == action).count();
    (action, rank)
}

/// Only an explanation tells why a job's last stage ended, so the survey asks for one there.
fn ending(now: Moment<'_>, event: &WorldEvent, motive: &str) -> Ending {
    match event {
        WorldEvent::Ended { failed: false, .. } => Ending::Finished,
        WorldEvent::Ended { failed: true, .. } => Ending::Failed,
        WorldEvent::Forgot { .. } => Ending::Forgotten,
        WorldEvent::Decided { .. } => {
            let ended = now.explanation.and_then(|it| it.ended.as_ref());
            match ended.filter(|ended| ended.motive == motive).map(|ended| ended.why) {
                Some(StageEnd::Finished) => Ending::Finished,
                Some(StageEnd::Until) => Ending::Until,
                Some(StageEnd::Lasted) => Ending::Lasted,
                Some(StageEnd::Timeout) => Ending::Timeout,
                Some(StageEnd::Limit) => Ending::Limit,
                Some(StageEnd::Fault) => Ending::Fault,
                _ => Ending::Interrupted,
            }
        }
        _ => Ending::Cut,
    }
}
