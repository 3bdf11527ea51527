//! The states that an agent has been in, as far as a test can set them again.

use std::collections::BTreeMap;

use temperament_calls::{Call, Ending, Id, Json};
use temperament_runtime::explanation::Verdict;
use temperament_runtime::inspect::Schema;
use temperament_runtime::{Agent, Decision, Explanation, Key, Value, World};

use super::subject;
use crate::situation::{self, FIRST, Situation};

/// The most other agents that a test brings in.
const MOST_HOLDERS: usize = 8;

/// A call that changed the agent's choice, and the state that it met.
pub struct Transition {
    pub call: Call,
    pub state: Situation,
    pub levels: Vec<ItemTank>,
}

pub struct ItemTank {
    pub name: String,
    pub sense: String,
    pub rest: f64,
    /// Those that are away from it.
    pub items: BTreeMap<u64, f64>,
}

/// How each of the other agents came by its choices, in case it has a claim that matters.
#[derive(Default)]
pub struct Others(BTreeMap<(Key, Option<String>), (u64, Transition)>);

impl Transition {
    /// With the agent as it is now.
    pub fn of(world: &World, schema: &Schema, call: &Call) -> Option<Transition> {
        let key = subject(call)?;
        let entry = |name| situation::unless_default(world, key, name);
        let ending = |it: &Ending| Ending {
            agent: FIRST,
            entry: situation::unless_default(world, key, &it.entry),
            ticket: None,
        };
        let call = match call {
            Call::Finish(it) => Call::Finish(ending(it)),
            Call::Fail(it) => Call::Fail(ending(it)),
            _ => situation::decide(FIRST, entry(situation::decider(call)?.1)),
        };
        let agent = world.agent(Key(key.0)).ok()?;
        let state = Situation::of(world, schema, agent).ok()?;
        Some(Transition { call, state, levels: item_tanks(world, agent)? })
    }
}

fn item_tanks(world: &World, agent: Agent) -> Option<Vec<ItemTank>> {
    let tanks = world.state(agent).ok()?.levels.into_iter().map(|levels| {
        let items = BTreeMap::from_iter(levels.items);
        let resting = (0..=u64::MAX).find(|id| !items.contains_key(id))?;
        let rest = world.level(agent, world.var(&levels.name).ok()?, resting).ok()?;
        Some(ItemTank { name: levels.name, sense: levels.sense, rest, items })
    });
    tanks.collect()
}

impl Others {
    /// Takes in a decision that has just been made, on this line.
    pub fn note(
        &mut self,
        world: &World,
        schema: &Schema,
        line: u64,
        call: &Call,
        made: &Decision,
    ) {
        let Some((key, entry)) = situation::decider(call).filter(|_| made.changed()) else {
            return;
        };
        let current = situation::find(world, key, entry).and_then(|it| world.current(it.0, it.1));
        let Ok(Some(choice)) = current else { return };
        // A job took its claims at its first stage.
        if choice.stage.is_some_and(|stage| stage.after.is_some()) {
            return;
        }
        let Some(mut transition) = Transition::of(world, schema, call) else { return };
        // It may have passed over a better target that a third agent had.
        let is_target = |Id(id)| made.steps().any(|step| step.args.contains(&Value::Item(id)));
        for items in transition.state.senses.values_mut() {
            if items.iter().any(|item| is_target(item.id)) {
                items.retain(|item| is_target(item.id));
            }
        }
        let entry = situation::unless_default(world, key, entry);
        self.0.insert((Key(key.0), entry), (line, transition));
    }

    /// Those whose claims kept a candidate out, in the order in which they chose.
    pub fn holders(self, explanation: &Explanation) -> Vec<(Key, Vec<Transition>)> {
        let candidates = explanation.groups.iter().flat_map(|group| &group.candidates);
        let is_holder = |key: Key| {
            (candidates.clone())
                .any(|it| matches!(&it.verdict, Verdict::Claimed { by, .. } if by.contains(&key.0)))
        };
        let mut choices: Vec<_> =
            self.0.into_iter().filter(|((key, _), _)| is_holder(*key)).collect();
        choices.sort_by_key(|(_, (line, _))| *line);
        let mut holders: Vec<(Key, Vec<Transition>)> = Vec::new();
        for ((key, _), (_, transition)) in choices {
            match holders.iter_mut().find(|(known, _)| *known == key) {
                Some((_, transitions)) => transitions.push(transition),
                None => holders.push((key, vec![transition])),
            }
        }
        holders.truncate(MOST_HOLDERS);
        holders
    }
}

/// An item as a test writes it: `people(7)`, or `nothing`.
pub fn item(sense: &str, value: &Json) -> Json {
    Json::Word(match value {
        Json::Item(Id(id)) => format!("{sense}({id})"),
        _ => "nothing".into(),
    })
}
