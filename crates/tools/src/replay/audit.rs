//! One pass through a recording, which checks every decision and takes stock.

use std::collections::BTreeMap;
use std::path::Path;

use temperament_calls::recording::{self, is_same_decision};
use temperament_calls::{Call, DecisionAnswer, Id};
use temperament_runtime::Program;
use temperament_runtime::text;

use super::search::Search;
use super::summary::Summaries;
use super::{AgentSummary, Found, Playback, Wanted, When};
use crate::situation::Reads;
use crate::words::code;
use crate::{Error, Result, situation};

#[derive(Default)]
pub struct Audit {
    /// Seconds of game time at its start and end.
    pub from: f64,
    pub to: f64,
    pub programs: Vec<Ran>,
    last_program: Option<Program>,
    pub agents: BTreeMap<Id, AgentSummary>,
    pub decisions: u64,
    /// Of those, the ones that came with their results.
    pub checked: u64,
    pub mismatches: u64,
    pub first_mismatch: Option<String>,
    pub cut: Option<String>,
    pub found: Found,
    /// Whether the last program reads the time of day.
    pub reads_time: bool,
}

/// A program that the game ran.
pub struct Ran {
    pub from: f64,
    pub is_file: bool,
}

impl Audit {
    pub fn of(mut playback: Playback<'_>, wanted: Option<&Wanted>) -> Result<Audit> {
        let mut audit = Audit { from: playback.elapsed(), ..Audit::default() };
        let follower = playback.world.follow();
        let mut summaries = Summaries::default();
        let mut search = wanted.map(|wanted| Search::new(wanted, &playback.world));
        while let Some(call) = playback.next_call()? {
            let decision = playback.make(&call)?;
            for event in playback.world.events(&follower).unwrap_or_default() {
                summaries.event(&playback.world, playback.elapsed(), &event);
            }
            search.iter_mut().for_each(|search| search.after(&playback, &call));
            if let Some(decision) = decision {
                audit.check(&playback, &call, &recording::answer(&playback.world, &decision));
            } else if let Call::Program { .. } = call {
                let is_file = playback.is_running_file();
                audit.programs.push(Ran { from: playback.elapsed(), is_file });
                audit.last_program = Some(playback.world.program().clone());
            }
        }
        Ok(Audit {
            to: playback.elapsed(),
            cut: playback.calls.cut(),
            agents: summaries.finish(),
            found: search.map(Search::finish).unwrap_or_default(),
            reads_time: Reads::of(playback.world.program()).time,
            ..audit
        })
    }

    /// The line of the wanted decision.
    pub fn line_of(&self, wanted: &Wanted) -> Result<u64> {
        self.found.line.ok_or_else(|| {
            let key = wanted.agent.0;
            let entry = wanted.entry.as_ref().map_or("its default entry".into(), code);
            let first = self.agents.get(&wanted.agent).and_then(|agent| agent.first_decision);
            let when = match wanted.when {
                When::TimeOfDay(time) => format!("by a time when the dial shows {}", text::time_of_day(time)),
                When::Elapsed(_) | When::Line(_) => "by then".into(),
            };
            Error::new(format!(
                "agent {key} has made no decision in {entry} {when}; its first in any entry is at {}",
                text::duration(first.unwrap_or(0.0))
            ))
        })
    }

    /// Whether the decisions match, in a sentence.
    pub fn verdict(&self) -> String {
        let unchecked = text::count((self.decisions - self.checked) as usize, "decision");
        let checked = match (self.mismatches, self.checked) {
            (_, 0) if self.decisions == 0 => return "The recording has no decision.".into(),
            (_, 0) => {
                return format!("Replayed {unchecked}; the recording has no results to check.");
            }
            (0, 1) => "The one decision matches the recording.".into(),
            (0, all) => format!("All {all} decisions match the recording."),
            (some, all) => format!("{some} of {all} decisions differ from the recording."),
        };
        match self.decisions > self.checked {
            true => format!("{checked} It has no results for {unchecked} more."),
            false => checked,
        }
    }

    /// How the file stands to the programs in the recording, unless it is the only one.
    pub fn provenance(&self, file: &Path) -> Option<String> {
        let file = code(file.display());
        let programs = &self.programs;
        let Some(index) = programs.iter().rposition(|ran| ran.is_file) else {
            return programs.last().map(|_| {
            format!(
                "{file} is not a program that the game ran, so the recording's own was replayed."
            )
        });
        };
        let from = programs[..index].iter().rposition(|ran| !ran.is_file).map_or(0, |it| it + 1);
        let until = programs.get(index + 1).map_or(self.to, |next| next.from);
        programs.iter().any(|ran| !ran.is_file).then(|| {
        let from = text::duration(programs[from].from);
let until = text::duration(until);
        format!(
            "The game ran {file} from {from} to {until}; the recording holds its other programs."
        )
    })
    }

    /// The game's last program, if the file is none that it ran.
    pub fn other_program(&self) -> Option<&Program> {
        self.last_program.as_ref().filter(|_| !self.programs.iter().any(|ran| ran.is_file))
    }

    fn check(&mut self, playback: &Playback<'_>, call: &Call, decision: &DecisionAnswer) {
        let Some((key, _)) = situation::decider(call) else { return };
        self.decisions += 1;

        let Some(recorded) = recording::result(call) else { return };
        self.checked += 1;
        if !is_same_decision(recorded, decision) {
            self.mismatches += 1;
            self.first_mismatch.get_or_insert_with(|| {
                let line = playback.calls.line;
                let time = text::duration(playback.elapsed());
                let recorded = in_full(recorded);
                let replayed = in_full(decision);
                format!(
                    "The first is agent {}'s at {time}, on line {line}:\n  \
                     recorded  {recorded}\n  replayed  {replayed}",
                    key.0
                )
            });
        }
    }
}

fn in_full(decision: &DecisionAnswer) -> String {
    let DecisionAnswer { steps, score, changed, ticket, ended, .. } = decision;
    let ticket = ticket.map_or("none".into(), |ticket| ticket.0.to_string());
    let ended: Vec<_> = ended.iter().map(|ticket| ticket.0).collect();
    let choice = situation::choice(steps);
    format!("{choice}, score {}, changed {changed}, ticket {ticket}, ended {ended:?}", score.0)
}
