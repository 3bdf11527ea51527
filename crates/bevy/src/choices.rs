//! What each agent has chosen.

use bevy_ecs::prelude::*;
use temperament::inspect::Stage;
use temperament::{Agent, DecisionRef, Entry, Ticket, World};

use crate::Datum;

/// An agent's latest decision in each of its entries.
///
/// It counts as changed when a ticket or an argument does, but not for a score alone.
#[derive(Component, Clone, Debug, Default)]
pub struct Choices {
    all: Vec<(Entry, Box<str>, Choice)>,
    default: Option<Entry>,
    /// Entries whose choices came from a save, and that the game has yet to hear of.
    resumed: Vec<Entry>,
}

/// One entry's latest decision.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    steps: Vec<Step>,
    score: f64,
    ticket: Option<Ticket>,
    stage: Option<Stage>,
}

/// An action to carry out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The action's name.
    pub action: String,
    /// Its arguments, evaluated afresh at every tick.
    pub args: Vec<Datum>,
}

static NOTHING: Choice = Choice { steps: Vec::new(), score: 0.0, ticket: None, stage: None };

impl Choices {
    /// The choice of the `main` entry, or else of the first. It is empty until there is one.
    pub fn main(&self) -> &Choice {
        let found = self.all.iter().find(|(entry, ..)| Some(*entry) == self.default);
        found.map_or(&NOTHING, |(.., choice)| choice)
    }

    /// The choice of the entry of this name. It is empty until there is one.
    pub fn entry(&self, name: &str) -> &Choice {
        let found = self.all.iter().find(|(_, own, _)| **own == *name);
        found.map_or(&NOTHING, |(.., choice)| choice)
    }

    /// Reads what an edit or a load may have moved.
    pub(crate) fn refresh(&mut self, world: &World, agent: Agent) {
        self.all.iter_mut().for_each(|(entry, _, choice)| choice.read_stage(world, agent, *entry));
        self.default = world.default_entry(agent).ok().flatten();
    }

    pub(crate) fn resume(&mut self, world: &World, agent: Agent) {
        self.resumed = world.entries(agent).unwrap_or_default();
    }

    pub(crate) fn take_resumed(&mut self, entry: Entry) -> bool {
        let index = self.resumed.iter().position(|own| *own == entry);
        index.map(|index| self.resumed.swap_remove(index)).is_some()
    }

    pub(crate) fn of(&mut self, entry: Entry, world: &World) -> &mut Choice {
        let index = self.all.iter().position(|(own, ..)| *own == entry).unwrap_or_else(|| {
            self.all.push((entry, world.name(entry).into(), Choice::default()));
            self.all.len() - 1
        });
        &mut self.all[index].2
    }
}

impl Choice {
    /// What to do, in order. There are none if nothing was chosen.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The first step's action.
    pub fn action(&self) -> Option<&str> {
        Some(&self.steps.first()?.action)
    }

    /// The first step's arguments.
    pub fn args(&self) -> &[Datum] {
        self.steps.first().map_or(&[], |step| &step.args)
    }

    /// The score of the chosen motive or sequence, without inertia; 0 if nothing was chosen.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// What [`Finish`](crate::Finish) and [`Fail`](crate::Fail) take. It stays the same until the
    /// choice changes.
    pub fn ticket(&self) -> Option<Ticket> {
        self.ticket
    }

    /// If it is a job: which stage this is, and why the one before it ended.
    pub fn stage(&self) -> Option<&Stage> {
        self.stage.as_ref()
    }

    fn read_stage(&mut self, world: &World, agent: Agent, entry: Entry) {
        self.stage = world.current(agent, entry).ok().flatten().and_then(|choice| choice.stage);
    }

    /// Takes on a decision in its own memory, and says whether more than the score changed.
    pub(crate) fn update(&mut self, made: DecisionRef<'_>, entry: Entry, world: &World) -> bool {
        if self.ticket != made.ticket() {
            self.read_stage(world, made.agent(), entry);
        }
        let mut differs = self.ticket != made.ticket() || self.steps.len() != made.steps().len();
        self.score = made.score();
        self.ticket = made.ticket();
        self.steps.resize_with(made.steps().len(), Step::default);
        for (own, step) in self.steps.iter_mut().zip(made.steps()) {
            let action = world.name(step.action);
            if own.action != action || own.args.len() != step.args.len() {
                action.clone_into(&mut own.action);
                own.args.resize(step.args.len(), Datum::Bool(false));
                differs = true;
            }
            for (own, arg) in own.args.iter_mut().zip(step.args) {
                differs |= own.update(*arg, world);
            }
        }
        differs
    }
}
