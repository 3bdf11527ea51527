//! A recorded decision, and the agent's changes of choice that led to it.

use std::collections::VecDeque;

use temperament_calls::{Call, DecisionAnswer, Id, recording};
use temperament_runtime::{Explanation, Key};

use super::past::{Others, Transition};
use super::{Playback, Wanted, subject};
use crate::{Result, situation};

/// The most earlier decisions, finishes and failures that a test can play again.
const TRANSITIONS_KEPT: usize = 8;

pub struct Moment {
    pub agent: Id,
    pub line: u64,
    pub elapsed: f64,
    pub time_of_day: f64,
    /// As it follows `expect choice`.
    pub choice: String,
    pub decision: DecisionAnswer,
    pub explanation: Explanation,
    pub is_file: bool,
    /// It was proposed earlier than it was committed, or by part of a search.
    pub is_commit: bool,
    /// The last is the decision.
    pub(super) transitions: Vec<Transition>,
    /// The agents that had a claim that it wanted, and how they came by it.
    pub(super) holders: Vec<(Key, Vec<Transition>)>,
}

impl Moment {
    /// Plays up to the wanted decision, which is on `line`.
    pub fn at(mut playback: Playback<'_>, wanted: &Wanted, line: u64) -> Result<Moment> {
        let mut transitions = VecDeque::new();
        let mut others = Others::default();
        let mut schema = playback.world.program().schema();
        while let Some(call) = playback.next_call()? {
            let is_own = subject(&call) == Some(wanted.agent);
            let transition =
                is_own.then(|| Transition::of(&playback.world, &schema, &call)).flatten();
            let is_it = playback.calls.line == line && wanted.is_decided_by(&playback.world, &call);
            let explanation = is_it.then(|| {
                let (agent, entry) = situation::find(&playback.world, wanted.agent, &wanted.entry)?;
                playback.world.explain(agent, entry)
            });
            let decision = playback.make(&call)?;
            if let Call::Program { .. } = call {
                schema = playback.world.program().schema();
            }
            if let Some(made) = decision.as_ref().filter(|_| !is_own) {
                others.note(&playback.world, &schema, playback.calls.line, &call, made);
            }
            if matches!(call, Call::Restore { .. })
                || is_own && matches!(call, Call::Despawn { .. })
            {
                transitions.clear();
            }
            transitions.extend(
                transition.filter(|_| is_it || decision.as_ref().is_none_or(|it| it.changed())),
            );
            transitions.drain(..transitions.len().saturating_sub(TRANSITIONS_KEPT + 1));
            if let (Some(explanation), Some(decision)) = (explanation, decision) {
                let decision = recording::answer(&playback.world, &decision);
                let explanation = explanation.map_err(|cause| playback.calls.refusal(cause))?;
                return Ok(Moment {
                    agent: wanted.agent,
                    choice: situation::choice(&decision.steps),
                    line,
                    elapsed: playback.elapsed(),
                    time_of_day: playback.world.time(),
                    decision,
                    holders: others.holders(&explanation),
                    explanation,
                    is_file: playback.is_running_file(),
                    is_commit: matches!(call, Call::Commit { .. }),
                    transitions: transitions.into(),
                });
            }
        }
        Err(playback.calls.refusal("it changed while it was being read"))
    }
}
