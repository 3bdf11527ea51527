//! The crowd through the public API.

use super::{ACTIONS, INPUTS, Inputs, START};
use crate::Result;
use crate::race::{Contender, FRAME};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use temperament::{Action, Agent, Column, Decisions, Entry, Key, Program, Seed, Var, World};

#[derive(Clone, Copy)]
pub enum Way {
    Crowd,
    OneByOne,
    Threads,
    /// Only deciding and reading are timed.
    DecideAll,
    /// Likewise, but for every tenth agent, and another tenth in each frame.
    DecideTenth,
}

pub struct Ours<'a> {
    pub world: World,
    inputs: &'a Inputs,
    way: Way,
    vars: Vec<Var>,
    agents: Vec<Agent>,
    tenths: [Vec<Agent>; 10],
    decisions: Decisions,
    /// Each agent's action. Atomic only so that threads can share it: the stores are plain ones.
    chosen: Vec<AtomicU64>,
}

impl<'a> Ours<'a> {
    pub fn new(program: &Program, inputs: &'a Inputs, count: usize, way: Way) -> Result<Ours<'a>> {
        Ours::of_kinds(program, &["Citizen".into()], inputs, count, way)
    }

    /// Spawns the archetypes in turn.
    pub fn of_kinds(
        program: &Program,
        kinds: &[String],
        inputs: &'a Inputs,
        count: usize,
        way: Way,
    ) -> Result<Ours<'a>> {
        let mut world = World::new(program, Seed(7));
        world.set_time(START)?;
        let mut agents = Vec::with_capacity(count);
        for (key, kind) in (0..count as u64).zip(kinds.iter().cycle()) {
            agents.push(world.spawn(kind, Key(key))?);
        }
        let vars =
            INPUTS.iter().map(|(name, _)| world.var(name)).collect::<temperament::Result<_>>()?;
        let chosen = (0..count).map(|_| AtomicU64::new(0)).collect();
        let tenths =
            std::array::from_fn(|first| agents[first..].iter().step_by(10).copied().collect());
        Ok(Ours {
            world,
            inputs,
            way,
            vars,
            agents,
            tenths,
            decisions: Decisions::default(),
            chosen,
        })
    }

    /// Each agent's bravery, diligence and warmth, for the baselines to share.
    pub fn traits(&self) -> Result<Vec<[f64; 3]>> {
        let vars =
            [self.world.var("bravery")?, self.world.var("diligence")?, self.world.var("warmth")?];
        let read = |agent, var| {
            self.world.get(agent, var).ok().and_then(|value| value.number()).unwrap_or(f64::NAN)
        };
        Ok(self.agents.iter().map(|agent| vars.map(|var| read(*agent, var))).collect())
    }

    fn columns(&self, frame: usize) -> [(Var, Column<'a>); 8] {
        std::array::from_fn(|input| {
            (self.vars[input], Column::Numbers(self.inputs.column(input, frame, self.agents.len())))
        })
    }

    pub fn games_own_bytes(&self) -> usize {
        let tenths: usize = self.tenths.iter().map(Vec::capacity).sum();
        (self.agents.capacity() + tenths) * size_of::<Agent>() + size_of_val(self.chosen.as_slice())
    }
}

impl Contender for Ours<'_> {
    fn prepare(&mut self, frame: usize) -> Result<()> {
        if matches!(self.way, Way::DecideAll | Way::DecideTenth) {
            self.world.set_columns(&self.columns(frame))?;
            self.world.advance(FRAME)?;
        }
        Ok(())
    }

    fn tick(&mut self, frame: usize) -> Result<()> {
        let columns = self.columns(frame);
        let Ours { world, inputs, vars, agents, tenths, decisions, chosen, .. } = self;
        let chosen = chosen.as_slice();
        let note = move |agent: Agent, action: Option<Action>| {
            chosen[agent.index()].store(action.map_or(0, Action::to_bits), Relaxed)
        };
        match self.way {
            Way::Crowd => {
                world.set_columns(&columns)?;
                world.advance(FRAME)?;
                world.decide_all(Entry::DEFAULT, decisions)?;
                decisions.iter().for_each(|decision| note(decision.agent(), decision.action()));
            }
            Way::DecideAll => {
                world.decide_all(Entry::DEFAULT, decisions)?;
                decisions.iter().for_each(|decision| note(decision.agent(), decision.action()));
            }
            Way::DecideTenth => {
                world.decide_some(&tenths[frame % 10], Entry::DEFAULT, decisions)?;
                decisions.iter().for_each(|decision| note(decision.agent(), decision.action()));
            }
            Way::Threads => {
                world.par_frame(FRAME, |part| {
                    part.set_columns(&columns)?;
                    part.decide_all(Entry::DEFAULT)?
                        .iter()
                        .for_each(|decision| note(decision.agent(), decision.action()));
                    Ok(())
                })?;
            }
            Way::OneByOne => {
                for (agent, row) in agents.iter().zip(inputs.rows(frame)) {
                    world.set_row(*agent, vars, row)?;
                }
                world.advance(FRAME)?;
                for agent in agents.iter() {
                    note(*agent, world.decide(*agent)?.action());
                }
            }
        }
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        let actions = ACTIONS.map(|name| self.world.action(name).map_or(0, Action::to_bits));
        let number =
            |chosen: &AtomicU64| actions.iter().position(|action| *action == chosen.load(Relaxed));
        self.chosen.iter().map(|chosen| number(chosen).unwrap_or(ACTIONS.len()) as u64).collect()
    }
}
