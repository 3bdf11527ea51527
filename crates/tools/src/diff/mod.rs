//! Puts two programs through the same situations, and counts where they part ways.

mod drawn;
mod inlined;
mod pair;
mod scripted;
mod shifts;
mod touched;

use std::collections::BTreeMap;

use temperament_calls::StepAnswer;
use temperament_calls::recording::is_same_choice;
use temperament_runtime::{Changes, Explanation, Program, text};

use crate::replay::{Calls, Recording};
use crate::{Monitor, situation};
use pair::Pair;

pub use drawn::over_drawn_situations;
pub use scripted::over_tests;
pub use shifts::{Shift, Shifts};

/// The most edits that are listed.
const MOST_EDITS: usize = 30;
const CANNOT_REACT: &str = "A recording can't react to an edit: after the first change, the game's \
    calls still follow the old choices. For outcomes, compare a test that has `on doing`.";

/// What an edit does to one set of decisions. Each pair of things is before, then after.
#[derive(Default)]
pub struct Comparison {
    /// As it follows "Over".
    pub over: String,
    pub decisions: u64,
    /// Those whose actions or arguments differ.
    pub changed: u64,
    /// How many decisions have each action among their steps.
    pub actions: BTreeMap<String, [u64; 2]>,
    /// How often one choice became another.
    pub turns: BTreeMap<[String; 2], u64>,
    pub first: Option<FirstChange>,
    /// Of each test of a population.
    pub shifts: Vec<Shifts>,
    /// What could not be compared.
    pub notes: Vec<String>,
    /// Archetypes that were skipped, since the edit can't reach them.
    pub untouched: usize,
}

pub struct FirstChange {
    pub place: String,
    /// A test that leads up to it.
    pub test: Option<String>,
    /// An error says why there was no decision.
    pub explanations: [Result<Explanation, String>; 2],
}

impl Comparison {
    /// Whether any decision or figure did.
    pub fn has_changed(&self) -> bool {
        self.changed > 0 || self.shifts.iter().flat_map(|it| &it.lines).any(|line| line.has_moved)
    }

    /// Says whether the decision changed.
    fn count(&mut self, choices: [&[StepAnswer]; 2]) -> bool {
        self.decisions += 1;
        for (side, steps) in choices.iter().enumerate() {
            let mut actions: Vec<_> = steps.iter().map(|step| step.action.as_str()).collect();
            actions.extend(steps.is_empty().then_some("nothing"));
            actions.sort_unstable();
            actions.dedup();
            actions
                .iter()
                .for_each(|it| self.actions.entry(it.to_string()).or_default()[side] += 1);
        }
        let is_changed = !is_same_choice(choices[0], choices[1]);
        if is_changed {
            self.changed += 1;
            *self.turns.entry(choices.map(situation::actions)).or_default() += 1;
        }
        is_changed
    }
}

/// Each program runs from start to end, in place of those that the game ran.
pub fn over_recording(
    programs: [&Program; 2],
    recording: &dyn Recording,
    monitor: Monitor<'_>,
) -> crate::Result<Comparison> {
    let mut calls = Calls::open(recording, monitor)?;
    let programs = programs.map(situation::Declarations::of);
    let mut pair = Pair::new(&programs, 0);
    let mut comparison = Comparison { over: "the recording".into(), ..Comparison::default() };
    while let Some(call) = calls.next_call(pair.old())? {
        let first = pair.make(&call, &mut comparison).map_err(|cause| calls.refusal(cause))?;
        if let (Some(explanations), Some((agent, _))) = (first, situation::decider(&call)) {
            let time = text::duration(calls.reader.elapsed());
            let place =
                format!("agent {} at {time}, on line {} of the recording", agent.0, calls.line);
            comparison.first = Some(FirstChange { place, test: None, explanations });
        }
    }
    comparison.notes.extend((comparison.changed > 0).then(|| CANNOT_REACT.into()));
    comparison.notes.extend(calls.cut());
    comparison.notes.extend(pair.refusals());
    Ok(comparison)
}

/// A line for each of the first few things added, removed or changed.
pub fn listed(changes: &Changes) -> Vec<String> {
    let more = changes.details.len().saturating_sub(MOST_EDITS);
    let first = changes.details.iter().take(MOST_EDITS).map(ToString::to_string);
    first.chain((more > 0).then(|| format!("and {more} more"))).collect()
}
