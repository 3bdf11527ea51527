//! What an agent holds, and what it is doing.

use crate::decision::{Step, Steps};
use crate::eval::Scene;
use crate::handle::Ticket;
use crate::layout::{self, Cell};
use crate::program::Compiled;
use crate::time::{self, NEVER};
use crate::value::Value;

/// What an agent holds, each list in the order of its declaration. Times are in seconds. State
/// that lies dormant is left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Its archetype.
    pub archetype: String,
    /// How far it has been advanced.
    pub clock: f64,
    /// What the game last wrote.
    pub inputs: Vec<NamedValue>,
    /// Its traits.
    pub traits: Vec<NamedValue>,
    /// Its tanks' levels.
    pub tanks: Vec<NamedValue>,
    /// Its item tanks' levels.
    pub levels: Vec<Levels>,
    /// Its memories.
    pub memories: Vec<NamedValue>,
    /// Every sense, with or without items.
    pub senses: Vec<SenseState>,
    /// Each event that has reached it, and how long ago it last did.
    pub events: Vec<(String, f64)>,
    /// Each motive that is in cooldown, and for how much longer.
    pub cooldowns: Vec<(String, f64)>,
}

/// One of an agent's values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedValue {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Value,
}

/// One item tank.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Levels {
    /// Its name.
    pub name: String,
    /// Its sense.
    pub sense: String,
    /// By rising id, each id whose level is away from rest, and that level.
    pub items: Vec<(u64, f64)>,
}

/// The present stage of a job.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// Its place among the job's stages, from 0.
    pub index: usize,
    /// How many stages the job has.
    pub count: usize,
    /// Its action.
    pub action: String,
    /// Why the stage before it ended, unless the job began or resumed with this one.
    pub after: Option<super::StageEnd>,
}

/// What an agent senses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SenseState {
    /// The sense.
    pub name: String,
    /// The names of its fields.
    pub fields: Vec<String>,
    /// By rising id: the id, and a value for each field.
    pub items: Vec<(u64, Vec<Value>)>,
}

/// An entry's current choice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// What to pass to `finish` or `fail`.
    pub ticket: Ticket,
    /// The motive that does the action, or the sequence: `move then attack`.
    pub motive: String,
    /// Every motive that it makes current, outermost first, and then in step order.
    pub motives: Vec<String>,
    /// Its targets' ids. A variant's is a hash of its name.
    pub targets: Vec<u64>,
    /// Its score at the latest decision.
    pub score: f64,
    /// Seconds on the agent's clock since the decision that gave the ticket. A save of format
    /// version 1 doesn't say, so there it counts from the load.
    pub age: f64,
    /// Its stage, if it is a job.
    pub stage: Option<Stage>,
    pub(crate) steps: Steps,
}

impl Choice {
    /// What to do, in order, with the arguments as they are now. A target that is no longer sensed
    /// has its fields' defaults.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        self.steps.iter()
    }
}

pub(crate) fn state_of(program: &Compiled, scene: &Scene<'_>) -> AgentState {
    let (vocabulary, layout) = (&program.vocabulary, &scene.plan.layout);
    let clock = scene.word(layout::CLOCK);
    let archetype = scene.archetype().into();
    let bare = AgentState { archetype, clock: time::seconds(clock), ..AgentState::default() };
    if scene.plan.frozen {
        return bare;
    }
    let named = |cell: &Cell| NamedValue {
        name: cell.name.clone(),
        value: cell.decode(scene.page.read(cell, scene.row)),
    };
    let senses = vocabulary.senses.iter().enumerate().map(|(index, sense)| {
        let list = scene.page.list(index, scene.row);
        let item = |item: usize| {
            let value = |field: &Cell| field.decode(field.gather(|column| list.get(column, item)));
            (list.id(item as u32), sense.fields.iter().map(value).collect())
        };
        SenseState {
            name: sense.name.clone(),
            fields: sense.fields.iter().map(|field| field.name.clone()).collect(),
            items: (0..list.len()).map(item).collect(),
        }
    });
    let events = vocabulary.events.iter().enumerate().filter_map(|(index, name)| {
        let then = scene.word(layout::since(index));
        (then != NEVER).then(|| (name.clone(), time::seconds(clock.saturating_sub(then))))
    });
    let cooldowns = layout.cooldowns.iter().zip(&scene.plan.motives).filter_map(|(end, motive)| {
        let left = scene.word((*end)?).saturating_sub(clock);
        (left > 0).then(|| (motive.name.clone(), time::seconds(left)))
    });
    let levels =
        layout.lists.item_tanks.iter().zip(scene.item_levels()).map(|(tank, items)| Levels {
            name: tank.cell.name.clone(),
            sense: vocabulary.senses[layout.lists.levels[tank.levels].sense].name.clone(),
            items,
        });
    AgentState {
        levels: levels.collect(),
        inputs: vocabulary.inputs.iter().map(named).collect(),
        traits: layout.traits.iter().map(|own| named(&own.cell)).collect(),
        tanks: layout.tanks.iter().map(named).collect(),
        memories: layout.memories.iter().map(named).collect(),
        senses: senses.collect(),
        events: events.collect(),
        cooldowns: cooldowns.collect(),
        ..bare
    }
}
