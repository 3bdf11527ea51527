//! A test's situation, in which values can be tried.

use std::collections::BTreeMap;

use temperament_calls::{Call, Id, Json, Number};
use temperament_compiler::script::{
    self as compiled, Command, Computed, Operand, Script, Statement,
};
use temperament_runtime::{Agent, Entry, Explanation, Key, Program, World};

use super::axis::{Axis, Subject};
use crate::script::{self, Limits};
use crate::situation::{self, Declarations, Kind, Situation};
use crate::{Error, Result};

/// Worlds that are kept, each for one setting of the varied traits.
const MOST_KEPT: usize = 1024;
/// The end of the dial is its start again, so the top of an axis stops this short of it.
const INSTANT: f64 = 1e-6;

pub struct Scene {
    /// Up to the decision, and with no `expect`.
    script: Script,
    limits: Limits,
    key: Id,
    entry: Option<String>,
    pub declarations: Declarations,
    pub state: Situation,
    /// Why the first spot that had no decision had none.
    pub refusal: Option<Error>,
    played: BTreeMap<Vec<u64>, World>,
}

/// What wins at one spot.
#[derive(Clone)]
pub struct Winner {
    /// The steps, without arguments that vary smoothly.
    pub choice: String,
    pub score: f64,
}

impl Scene {
    /// `world` is as `script` leaves it.
    pub fn new(
        program: &Program,
        script: Script,
        limits: Limits,
        entry: Option<String>,
        world: World,
    ) -> Result<Scene> {
        let agent = world.agents().max_by_key(|agent| agent.key()).filter(|it| it.key() != Key(0));
        let agent = agent.ok_or_else(|| Error::new("it has not spawned an agent by then"))?;
        let key = Id(agent.key().0);
        world.evaluate(agent, situation::find(&world, key, &entry)?.1)?;
        let declarations = Declarations::of(program);
        let state = Situation::of(&world, &declarations.schema, agent)?;
        let played = BTreeMap::from([(Vec::new(), world)]);
        Ok(Scene { script, limits, key, entry, declarations, state, refusal: None, played })
    }

    pub fn winner(&mut self, spot: &[(&Axis, f64)]) -> Winner {
        let mut decide = || -> Result<Winner> {
            let (world, agent, entry) = self.arranged(spot)?;
            let proposal = world.evaluate(agent, entry)?;
            let mut steps = situation::named(&world, proposal.steps());
            for step in &mut steps {
                if step.args.iter().any(|it| matches!(it, Json::Number(_) | Json::Point(_))) {
                    step.args.clear();
                }
            }
            Ok(Winner { choice: situation::choice(&steps), score: proposal.score() })
        };
        decide().unwrap_or_else(|cause| {
            self.refusal.get_or_insert(cause);
            Winner { choice: "no decision".into(), score: 0.0 }
        })
    }

    pub fn explain(&mut self, spot: &[(&Axis, f64)]) -> Option<Explanation> {
        let (world, agent, entry) = self.arranged(spot).ok()?;
        world.explain(agent, entry).ok()
    }

    fn arranged(&mut self, spot: &[(&Axis, f64)]) -> Result<(World, Agent, Entry)> {
        let (traits, others): (Vec<_>, Vec<_>) =
            spot.iter().partition(|(axis, _)| axis.is_lifelong());
        let mut world = self.lived_with(&traits)?;
        let mut values = BTreeMap::new();
        let mut senses = BTreeMap::new();
        let mut calls = Vec::new();
        let mut wait = None;
        for (axis, at) in others {
            match &axis.subject {
                Subject::Value(name, kind) => {
                    let agent = (*kind != Kind::World).then_some(self.key);
                    let value = axis.value(at, values.get(name).or(self.state.values.get(name)));
                    values.insert(name, value.clone());
                    calls.push(Call::Set { agent, name: name.clone(), value });
                }
                Subject::Field { sense, item, field } => {
                    let seen = || self.state.senses.get(sense).cloned().unwrap_or_default();
                    let items = senses.entry(sense).or_insert_with(seen);
                    for seen in items.iter_mut().filter(|seen| item.is_none_or(|id| id == seen.id))
                    {
                        seen.fields.insert(field.clone(), axis.value(at, seen.fields.get(field)));
                    }
                    calls.push(Call::See {
                        agent: self.key,
                        sense: sense.clone(),
                        items: items.clone(),
                    });
                }
                Subject::Time => {
                    let time = Some(Number(at.min(axis.high - INSTANT)));
                    calls.push(Call::Dial { time, day: None });
                }
                Subject::Day => calls.push(Call::Dial { time: None, day: Some(Number(at)) }),
                Subject::Wait => wait = Some(Call::Advance { agent: None, seconds: Number(at) }),
            }
        }
        calls.iter().chain(&wait).try_for_each(|call| call.apply(&mut world).map(drop))?;
        let (agent, entry) = situation::find(&world, self.key, &self.entry)?;
        Ok((world, agent, entry))
    }

    /// The world after the test is played by an agent that has these traits from its spawn.
    fn lived_with(&mut self, traits: &[(&Axis, f64)]) -> Result<World> {
        let key: Vec<u64> = traits.iter().map(|(_, at)| at.to_bits()).collect();
        if let Some(world) = self.played.get(&key) {
            return Ok(world.clone());
        }
        let statements = self.with_traits(&self.script.statements, traits);
        let script = Script { statements, ..self.script.clone() };
        let outcome = script::play(self.declarations.program(), &script, self.limits, &mut ());
        if let Some(failure) = outcome.failure {
            return Err(Error::new(format!("the test stops ({})", failure.message)));
        }
        if self.played.len() < MOST_KEPT {
            self.played.insert(key, outcome.world.clone());
        }
        Ok(outcome.world)
    }

    fn with_traits(&self, statements: &[Statement], traits: &[(&Axis, f64)]) -> Vec<Statement> {
        let mut changed = Vec::new();
        for Statement { span, command } in statements {
            let mut push = |command| changed.push(Statement { span: *span, command });
            match command {
                Command::Set { subject: compiled::Subject::Agent(name), .. }
                    if traits.iter().any(|(axis, _)| axis.name == *name) => {}
                Command::Repeat { count, body } => {
                    push(Command::Repeat {
                        count: count.clone(),
                        body: self.with_traits(body, traits),
                    });
                }
                Command::Spawn { archetype } if *archetype == self.state.archetype => {
                    push(command.clone());
                    for (axis, at) in traits {
                        let value = match axis.value(*at, None) {
                            Json::Bool(truth) => Computed::Bool(truth),
                            Json::Word(variant) => Computed::Variant(variant),
                            _ => Computed::Number(*at),
                        };
                        let subject = compiled::Subject::Agent(axis.name.clone());
                        push(Command::Set { subject, value: Operand { span: *span, value } });
                    }
                }
                _ => push(command.clone()),
            }
        }
        changed
    }
}

impl Axis {
    /// A trait shapes all that the test does to the agent, as through a valve.
    fn is_lifelong(&self) -> bool {
        matches!(self.subject, Subject::Value(_, Kind::Trait { .. })) && self.coordinate.is_none()
    }
}
