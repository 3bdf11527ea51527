//! One pass through a recording, which checks every decision and takes stock.

use std::collections::BTreeMap;

use temperament::Program;
use temperament::calls::{Call, DecisionAnswer, Id};
use temperament::recording::{self, is_same_decision};

use super::Playback;
use crate::{Trouble, situation, words};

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
    pub agents: BTreeMap<Id, Career>,
    pub decisions: u64,
    /// Of those, the ones that came with their results.
    pub checked: u64,
    pub mismatches: u64,
    pub first_mismatch: Option<String>,
    pub cut: Option<String>,
    /// The line of the wanted decision.
    pub found: Option<u64>,
}

/// A program that the game ran.
pub struct Ran {
    pub program: Program,
    pub from: f64,
    pub is_file: bool,
}

#[derive(Default)]
pub struct Career {
    pub archetype: String,
    pub first_decision: f64,
    pub decisions: u64,
    pub choices: BTreeMap<String, u64>,
}

impl Audit {
    pub fn of(mut playback: Playback<'_>, wanted: Option<&Wanted>) -> Result<Audit, Trouble> {
        let mut audit = Audit { from: playback.elapsed(), ..Audit::default() };
        while let Some(call) = playback.next()? {
            if let Some(decision) = playback.make(&call)? {
                audit.count(&playback, &call, &recording::answer(&playback.world, &decision));
                if wanted.is_some_and(|wanted| wanted.admits(&playback, &call)) {
                    audit.found = Some(playback.calls.line);
                }
            } else if let Call::Program { .. } = call {
                let (program, is_file) = (playback.world.program(), playback.is_running_file());
                audit.programs.push(Ran {
                    program: program.clone(),
                    from: playback.elapsed(),
                    is_file,
                });
            }
        }
        Ok(Audit { to: playback.elapsed(), cut: playback.calls.cut(), ..audit })
    }

    fn count(&mut self, playback: &Playback<'_>, call: &Call, decision: &DecisionAnswer) {
        let Some((key, entry)) = situation::decider(call) else { return };
        let world = &playback.world;
        let career = self.agents.entry(key).or_insert_with(|| {
            let agent = situation::find(world, key, entry);
            let archetype = agent.and_then(|(agent, _)| world.archetype(agent)).unwrap_or_default();
            let first_decision = playback.elapsed();
            Career { archetype: archetype.into(), first_decision, ..Career::default() }
        });
        career.decisions += 1;
        *career.choices.entry(situation::actions(&decision.steps)).or_default() += 1;
        self.decisions += 1;

        let Some(recorded) = recording::result(call) else { return };
        self.checked += 1;
        if !is_same_decision(recorded, decision) {
            self.mismatches += 1;
            self.first_mismatch.get_or_insert_with(|| {
                let (line, time) = (playback.calls.line, words::duration(playback.elapsed()));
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
