//! A test's situation, in which values can be tried.

use std::collections::BTreeMap;

use temperament_calls::{Call, Id, Json, Number};
use temperament_compiler::script::Script;
use temperament_compiler::{Compilation, Variation};
use temperament_runtime::{Agent, Entry, Explanation, Program, World};

use super::axis::{Axis, Subject};
use super::pinned;
use crate::script::{Limits, Outcome, Runner};
use crate::situation::{self, Declarations, Kind, Situation};
use crate::{Error, Result};

/// Worlds that are kept, each for one setting of the varied traits and constants.
const MOST_KEPT: usize = 1024;
/// The end of the dial is its start again, so the top of an axis stops this short of it.
const INSTANT: f64 = 1e-6;

pub struct Scene {
    pub compilation: Compilation,
    test: Script,
    /// How many of its statements come before the decision.
    cut: usize,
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
    /// `outcome` is of the test's [`opening`].
    pub fn new(
        (compilation, program): (&Compilation, &Program),
        (test, cut): (&Script, usize),
        limits: Limits,
        entry: Option<String>,
        Outcome { world, in_hand, .. }: Outcome,
    ) -> Result<Scene> {
        let agent = in_hand.ok_or_else(|| Error::new("it has not spawned an agent by then"))?;
        let agent = world.agent(agent)?;
        let key = Id(agent.key().0);
        world.evaluate(agent, situation::find(&world, key, &entry)?.1)?;
        let declarations = Declarations::of(program);
        let state = Situation::of(&world, &declarations.schema, agent)?;
        let played = BTreeMap::from([(Vec::new(), world)]);
        let (compilation, test) = (compilation.clone(), test.clone());
        Ok(Scene {
            compilation,
            test,
            cut,
            limits,
            key,
            entry,
            declarations,
            state,
            refusal: None,
            played,
        })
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
                    calls.push(Call::set(agent, name, value));
                }
                Subject::Level { sense, item, tank } => {
                    let seen = self.state.senses.get(sense).into_iter().flatten().map(|it| it.id);
                    let ids = item.map_or_else(|| seen.collect(), |id| vec![id]);
                    calls.extend(ids.into_iter().map(|id| Call::Set {
                        agent: Some(self.key),
                        name: tank.clone(),
                        item: Some(id),
                        value: situation::number(at),
                    }));
                }
                // It is lifelong.
                Subject::Constant(_) => {}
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
                Subject::Wait => wait = Some(Call::advance(None, at)),
            }
        }
        calls.iter().chain(&wait).try_for_each(|call| call.apply(&mut world).map(drop))?;
        let (agent, entry) = situation::find(&world, self.key, &self.entry)?;
        Ok((world, agent, entry))
    }

    /// The world after the test is played with these constants, and these traits from each spawn.
    fn lived_with(&mut self, traits: &[(&Axis, f64)]) -> Result<World> {
        let key: Vec<u64> = traits.iter().map(|(_, at)| at.to_bits()).collect();
        if let Some(world) = self.played.get(&key) {
            return Ok(world.clone());
        }
        let varied = pinned::with_constants(&self.compilation, &Variation::default(), traits)?;
        let tests = varied.iter().flat_map(|(_, varied)| &varied.scripts);
        let test = { tests }.find(|it| it.span == self.test.span).unwrap_or(&self.test);
        let program = varied.as_ref().map_or(self.declarations.program(), |(program, _)| program);
        let mut script = opening(test, self.cut);
        let is_subject = |archetype: &str, _: &str| archetype == self.state.archetype;
        script.statements = pinned::with_values(&script.statements, traits, is_subject);
        let outcome =
            Runner { limits: self.limits, ..Runner::default() }.play(program, &script, &mut ())?;
        if let Some(failure) = outcome.failure {
            return Err(Error::new(format!("the test stops ({})", failure.message)));
        }
        if self.played.len() < MOST_KEPT {
            self.played.insert(key, outcome.world.clone());
        }
        Ok(outcome.world)
    }
}

/// A test's first statements, with no `expect`.
pub fn opening(test: &Script, cut: usize) -> Script {
    let statements = test.statements.get(..cut).unwrap_or(&test.statements);
    Script { statements: situation::without_expects(statements), ..test.clone() }
}

impl Axis {
    /// A trait or a constant shapes all that the test does to the agent, as through a valve.
    fn is_lifelong(&self) -> bool {
        matches!(self.subject, Subject::Value(_, Kind::Trait { .. }) | Subject::Constant(_))
            && self.coordinate.is_none()
    }
}
