//! One pass through a recording, which checks every decision and takes stock.

use std::collections::BTreeMap;
use std::path::Path;

use temperament_calls::recording::{self, is_same_decision};
use temperament_calls::{Call, DecisionAnswer, Id};
use temperament_runtime::Program;
use temperament_runtime::text;

use super::Playback;
use crate::words::code;
use crate::{Error, Result, situation};

/// Times are printed to the millisecond, and must find what they were printed for.
const SLACK_SECONDS: f64 = 0.0005;

/// The decision that somebody asks about: an agent's latest that isn't past these.
pub struct Wanted {
    pub agent: Id,
    pub entry: Option<String>,
    pub elapsed: f64,
    pub line: u64,
}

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
    found: Option<u64>,
}

/// A program that the game ran.
pub struct Ran {
    pub from: f64,
    pub is_file: bool,
}

#[derive(Default)]
pub struct AgentSummary {
    pub archetype: String,
    pub first_decision: f64,
    pub decisions: u64,
    pub choices: BTreeMap<String, u64>,
}

impl Audit {
    pub fn of(mut playback: Playback<'_>, wanted: Option<&Wanted>) -> Result<Audit> {
        let mut audit = Audit { from: playback.elapsed(), ..Audit::default() };
        while let Some(call) = playback.next_call()? {
            if let Some(decision) = playback.make(&call)? {
                audit.count(&playback, &call, &recording::answer(&playback.world, &decision));
                if wanted.is_some_and(|wanted| wanted.admits(&playback, &call)) {
                    audit.found = Some(playback.calls.line);
                }
            } else if let Call::Program { .. } = call {
                let is_file = playback.is_running_file();
                audit.programs.push(Ran { from: playback.elapsed(), is_file });
                audit.last_program = Some(playback.world.program().clone());
            }
        }
        Ok(Audit { to: playback.elapsed(), cut: playback.calls.cut(), ..audit })
    }

    /// The line of the wanted decision.
    pub fn line_of(&self, wanted: &Wanted) -> Result<u64> {
        self.found.ok_or_else(|| {
        let (key, first) = (wanted.agent.0, self.agents[&wanted.agent].first_decision);
        let entry = wanted.entry.as_ref().map_or("its default entry".into(), code);
        Error::new(format!(
            "agent {key} has made no decision in {entry} by then; its first in any entry is at {}",
            text::duration(first)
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
        let (from, until) = (text::duration(programs[from].from), text::duration(until));
        format!(
            "The game ran {file} from {from} to {until}; the recording holds its other programs."
        )
    })
    }

    /// The game's last program, if the file is none that it ran.
    pub fn other_program(&self) -> Option<&Program> {
        self.last_program.as_ref().filter(|_| !self.programs.iter().any(|ran| ran.is_file))
    }

    fn count(&mut self, playback: &Playback<'_>, call: &Call, decision: &DecisionAnswer) {
        let Some((key, entry)) = situation::decider(call) else { return };
        let world = &playback.world;
        let summary = self.agents.entry(key).or_insert_with(|| {
            let agent = situation::find(world, key, entry);
            let archetype = agent.and_then(|(agent, _)| world.archetype(agent)).unwrap_or_default();
            let first_decision = playback.elapsed();
            AgentSummary { archetype: archetype.into(), first_decision, ..AgentSummary::default() }
        });
        summary.decisions += 1;
        *summary.choices.entry(situation::actions(&decision.steps)).or_default() += 1;
        self.decisions += 1;

        let Some(recorded) = recording::result(call) else { return };
        self.checked += 1;
        if !is_same_decision(recorded, decision) {
            self.mismatches += 1;
            self.first_mismatch.get_or_insert_with(|| {
                let (line, time) = (playback.calls.line, text::duration(playback.elapsed()));
                let (recorded, replayed) = (in_full(recorded), in_full(decision));
                format!(
                    "The first is agent {}'s at {time}, on line {line}:\n  \
                     recorded  {recorded}\n  replayed  {replayed}",
                    key.0
                )
            });
        }
    }
}

impl Wanted {
    pub fn admits(&self, playback: &Playback<'_>, call: &Call) -> bool {
        let world = &playback.world;
        let Some((key, entry)) = situation::decider(call) else { return false };
        let named = |entry| situation::unless_default(world, key, entry);
        key == self.agent
            && playback.elapsed() <= self.elapsed + SLACK_SECONDS
            && playback.calls.line <= self.line
            && named(entry) == named(&self.entry)
    }
}

fn in_full(decision: &DecisionAnswer) -> String {
    let DecisionAnswer { steps, score, changed, ticket, ended, .. } = decision;
    let ticket = ticket.map_or("none".into(), |ticket| ticket.0.to_string());
    let ended: Vec<_> = ended.iter().map(|ticket| ticket.0).collect();
    let choice = situation::choice(steps);
    format!("{choice}, score {}, changed {changed}, ticket {ticket}, ended {ended:?}", score.0)
}
