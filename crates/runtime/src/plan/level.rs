//! How time moves item tanks: one formula along a sense's items, and one along those out of sight.

use super::flow::Inflow;
use super::tank::Flow;
use super::{Builder, Check};
use crate::error::Result;
use crate::graph::Function::*;
use crate::graph::{Binder, Graph, Scope, Val};
use crate::layout::{AT_REST, Levels};
use crate::tape::{Lane, PairLoop, Routine, Scheduler, Source, Tape};
use std::sync::OnceLock;

#[derive(Debug)]
pub struct LevelStep {
    pub list: usize,
    pub binder: Binder,
    /// The columns that time can move.
    pub columns: Vec<u32>,
    pub checks: Vec<Check>,
    /// Those columns after the step, and then the checks.
    pub outputs: Vec<Val>,
    alone: OnceLock<(Routine, Tape, Vec<Source>)>,
    along_page: OnceLock<(Tape, PairLoop)>,
}

impl LevelStep {
    /// For one agent: what comes before the loop, the loop, and its outputs.
    pub fn alone(&self, graph: &Graph) -> &(Routine, Tape, Vec<Source>) {
        self.alone.get_or_init(|| {
            let given = graph.captures(&self.outputs, self.binder);
            let mut scheduler =
                Scheduler::given(graph, Lane::Items(self.binder), &self.outputs, &given);
            let tape = scheduler.tape(&self.outputs);
            let outputs = self.outputs.iter().map(|output| scheduler.source(*output)).collect();
            (Routine::new(given), tape, outputs)
        })
    }

    pub fn along_page(&self, graph: &Graph) -> &(Tape, PairLoop) {
        self.along_page.get_or_init(|| {
            let given = graph.captures(&self.outputs, self.binder);
            let mut scheduler = Scheduler::new(graph, Lane::Agents, &given);
            (scheduler.tape(&given), scheduler.pairs(self.binder, &self.outputs))
        })
    }
}

impl Builder<'_> {
    /// Must come first, since any expression may read a level. Gives the faults of those that time moves.
    pub(super) fn rests(&mut self) -> Result<Vec<Check>> {
        let (mut rests, mut all) = (Vec::new(), Vec::new());
        for own in &self.archetype.item_tanks {
            let mut checks = Vec::new();
            rests.push(self.rest(&own.tank, &mut checks)?);
            all.extend(checks.into_iter().filter(|_| own.tank.decay.is_some()));
        }
        self.inliner.rests = rests;
        Ok(all)
    }

    pub(super) fn level_steps(&mut self, inflows: &[Inflow]) -> Result<Vec<LevelStep>> {
        let mut steps = Vec::new();
        for levels in self.layout()?.lists.levels.clone() {
            for (list, first) in levels.homes() {
                steps.push(self.level_step(&levels, list, first, inflows)?);
            }
        }
        steps.retain(|step| !step.columns.is_empty());
        Ok(steps)
    }

    fn level_step(
        &mut self,
        levels: &Levels,
        list: usize,
        first: u32,
        inflows: &[Inflow],
    ) -> Result<LevelStep> {
        let (binder, is_sensed) = (self.graph().binder(list as u32, 0), list == levels.sense);
        let item = match is_sensed {
            true => self.inliner.item(binder)?,
            false => self.inliner.absent_item(levels.sense as u32, binder)?,
        };
        let mut scope = Scope::new([item.clone()]);
        let (mut columns, mut outputs, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        for (column, &index) in (first..).zip(&levels.tanks) {
            let (tank, mut own_checks) = (&self.archetype.item_tanks[index].tank, Vec::new());
            let fill = tank.fill.filter(|_| is_sensed);
            let mut inflow = self.setting_in(&mut scope, fill, Graph::ZERO, &mut own_checks)?;
            for own in inflows.iter().filter(|own| is_sensed && own.tank == index) {
                let (Some(id), graph) = (own.item, self.graph()) else { continue };
                let is_it = graph.apply(SameId, [item.parts[0], id]);
                let added = graph.apply(Select, [is_it, own.rate, Graph::ZERO]);
                inflow = graph.apply(Add, [inflow, added]);
            }
            let stored = self.inliner.stored_level(&item, index as u32)?;
            let (level, rest) =
                (self.inliner.level(&item, index as u32)?, self.inliner.rests[index]);
            let after =
                self.after(tank, Flow { level, rest, inflow }, &mut scope, &mut own_checks)?;
            if after == level {
                continue;
            }
            let graph = self.graph();
            let [low, high, at_rest] =
                [tank.range.low, tank.range.high, AT_REST].map(|it| graph.constant(it));
            let after = graph.clamp(after, low, high);
            let rests = graph.apply(Equal, [after, rest]);
            let moved = graph.apply(Select, [rests, at_rest, after]);
            let is_sound = graph.apply(Finite, [after]);
            columns.push(column);
            outputs.push(graph.apply(Select, [is_sound, moved, stored]));
            // Out of sight, a level at rest isn't there, so it has no faults.
            let is_there =
                if is_sensed { Graph::ONE } else { graph.apply(Equal, [stored, stored]) };
            let own = own_checks.into_iter();
            checks.extend(
                own.map(|Check(faulty, at)| Check(graph.apply(And, [faulty, is_there]), at)),
            );
        }
        outputs.extend(checks.iter().map(|check| check.0));
        let (alone, along_page) = Default::default();
        Ok(LevelStep { list, binder, columns, checks, outputs, alone, along_page })
    }
}
