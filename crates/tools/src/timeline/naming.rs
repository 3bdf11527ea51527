//! Items in a test's words: by an agent's name where the id is that agent's key.

use std::collections::{BTreeMap, BTreeSet};

use temperament_compiler::script::{Command, Computed, Operand, Script};
use temperament_runtime::inspect::{Schema, Type};
use temperament_runtime::{Decision, Program, Value, World, text};

use crate::{script, words};

pub struct Naming {
    pub schema: Schema,
    /// By key.
    pub agents: BTreeMap<u64, String>,
    /// The senses whose ids are agents' keys. A bed's id may equal one by chance.
    of_agents: BTreeSet<String>,
}

impl Naming {
    pub fn new(program: &Program, script: &Script) -> Naming {
        let mut naming = Naming {
            schema: program.schema(),
            agents: BTreeMap::new(),
            of_agents: BTreeSet::new(),
        };
        let is_agent = |operand: &Operand| matches!(operand.value, Computed::Agent(_));
        for statement in script::walk(&script.statements) {
            match &statement.command {
                Command::See { sense, items, .. }
                    if items.iter().any(|item| is_agent(&item.id)) =>
                {
                    naming.of_agents.insert(sense.clone());
                }
                Command::Emit { event, by: Some(by), .. } if is_agent(by) => {
                    naming.sources_are_agents(event)
                }
                _ => {}
            }
        }
        naming
    }

    pub fn sources_are_agents(&mut self, event: &str) {
        self.of_agents.extend(self.sense_of(event).map(String::from));
    }

    /// Of an event's sources.
    pub fn sense_of(&self, event: &str) -> Option<&str> {
        self.schema.sources.iter().find(|(own, _)| own == event).map(|(_, sense)| sense.as_str())
    }

    pub fn agent(&self, key: u64) -> String {
        self.agents.get(&key).cloned().unwrap_or_else(|| key.to_string())
    }

    pub fn item(&self, sense: &str, id: u64) -> String {
        if self.of_agents.contains(sense) { self.agent(id) } else { id.to_string() }
    }

    /// `insult(bob) then flee`.
    pub fn choice(&self, world: &World, decision: &Decision) -> String {
        text::sequence(decision.steps().map(|step| {
            let name = world.name(step.action);
            let action = self.schema.actions.iter().find(|action| action.name == name);
            let argument = |(index, value): (usize, &Value)| match (
                action.and_then(|it| it.parameters.get(index)),
                *value,
            ) {
                (Some(Type::Item(sense)), Value::Item(id)) => self.item(sense, id),
                (_, value) => words::value(world, value),
            };
            text::call(name, step.args.iter().enumerate().map(argument))
        }))
    }
}
