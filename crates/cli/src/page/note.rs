//! What a trace is told, by a test's script or by a replay.

use temperament::{Agent, Entry, Explanation, Step, Value, World};

use super::Trace;
use crate::script::{Happening, Moment, Observer};
use crate::words;

/// Something that has just happened to an agent.
#[derive(Clone, Copy)]
pub enum Note<'a> {
    Spawned,
    Advanced,
    /// An agent's value, a world value, `time` or `day` was written.
    Set {
        name: &'a str,
        value: Value,
    },
    Saw {
        sense: &'a str,
        items: usize,
    },
    /// Without an amount, the default one.
    Emitted {
        event: &'a str,
        amount: Option<f64>,
    },
    /// The explanation is taken just before deciding, if [`Trace::wants_explanation`].
    Decided {
        entry: Entry,
        steps: &'a [Step<'a>],
        score: f64,
        changed: bool,
        explanation: Option<&'a Explanation>,
    },
    Finished {
        entry: Entry,
    },
    Failed {
        entry: Entry,
    },
    /// The program was replaced, or a save was loaded.
    Reloaded,
    Remark(&'a str),
}

/// An agent just after a note.
#[derive(Clone, Copy)]
pub struct Now<'a> {
    pub world: &'a World,
    pub agent: Agent,
    pub elapsed: f64,
}

impl<'a> Note<'a> {
    /// The call's name, as a test or a recording has it.
    pub(super) fn verb(&self) -> &'static str {
        match self {
            Note::Spawned => "spawn",
            Note::Advanced => "advance",
            Note::Set { .. } => "set",
            Note::Saw { .. } => "see",
            Note::Emitted { .. } => "emit",
            Note::Decided { .. } => "decide",
            Note::Finished { .. } => "finish",
            Note::Failed { .. } => "fail",
            Note::Reloaded => "reload",
            Note::Remark(_) => "remark",
        }
    }

    /// What follows the verb.
    pub(super) fn detail(&self, world: &World) -> String {
        match *self {
            Note::Set { name: "time", .. } => {
                format!("time = {}", words::time_of_day(world.time()))
            }
            Note::Set { name, value } => format!("{name} = {}", words::value(world, value)),
            Note::Saw { sense, items } => format!("{sense}: {}", words::count(items, "item")),
            Note::Emitted { event, amount: None } => event.to_owned(),
            Note::Emitted { event, amount: Some(amount) } => {
                format!("{event} {}", words::number(amount))
            }
            Note::Decided { steps, .. } => words::choice(world, steps.iter().copied()),
            Note::Remark(text) => text.to_owned(),
            _ => String::new(),
        }
    }

    /// The lane of the page that marks it, and whether that is an event's.
    pub(super) fn lane(&self) -> Option<(&'a str, bool)> {
        match *self {
            Note::Spawned | Note::Advanced | Note::Decided { .. } => None,
            Note::Emitted { event, .. } => Some((event, true)),
            _ => Some((self.verb(), false)),
        }
    }
}

impl Now<'_> {
    /// Seconds since the first midnight, by the shared dial.
    pub fn dial(&self) -> f64 {
        self.world.day() * super::dial::DAY + self.world.time()
    }
}

impl Observer for Trace {
    fn observe(&mut self, moment: Moment<'_>, happening: Happening<'_>) {
        let steps: Vec<_>;
        let note = match happening {
            Happening::Spawned => Note::Spawned,
            Happening::Advanced { .. } => Note::Advanced,
            Happening::Set { name, value } => Note::Set { name, value },
            Happening::Saw { sense, ids } => Note::Saw { sense, items: ids.len() },
            Happening::Emitted { event, amount } => Note::Emitted { event, amount },
            Happening::Decided { entry, decision, explanation, .. } => {
                steps = decision.steps().collect();
                let (score, changed) = (decision.score(), decision.changed());
                Note::Decided { entry, steps: &steps, score, changed, explanation }
            }
            Happening::Finished { entry } => Note::Finished { entry },
            Happening::Failed { entry } => Note::Failed { entry },
            Happening::Running { .. } | Happening::Met => return,
        };
        self.note(moment.world, moment.agent, moment.elapsed, note);
    }

    fn wants_explanation(&self) -> bool {
        Trace::wants_explanation(self)
    }
}
