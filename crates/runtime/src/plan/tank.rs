//! Tanks: where they start, and the exact solution of their flows over a step.

use super::flow::Flows;
use super::{Builder, Check, Formula, LevelStep};
use crate::error::Result;
use crate::graph::Function::*;
use crate::graph::{Graph, Read, Scope, Typed, Val};
use crate::ir::{self, Decay, Type};
use crate::tape::{Routine, Survey, Work};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Debug)]
pub struct Tanks {
    pub starts: Vec<Start>,
    /// Each tank that time can move, and its level after the step, not yet clamped.
    pub moving: Vec<(usize, Val)>,
    pub checks: Vec<Check>,
    /// Gives `moving`'s levels, then the checks.
    pub step: Routine,
    pub levels: Vec<LevelStep>,
    /// Each item tank's `rest`.
    pub rests: Vec<Formula>,
    /// What a step can cost, if it loops over a sense. The work limit stops nothing else.
    pub work: Option<Work>,
    /// By motive, for the archetypes that have this one as their base.
    pub(super) flows: FxHashMap<usize, Flows>,
}

#[derive(Debug)]
pub struct Start {
    pub level: Val,
    pub checks: Vec<Check>,
    pub routine: Routine,
}

impl Builder<'_> {
    /// `checks` are those of the item tanks' `rest`.
    pub(super) fn tanks(&mut self, mut checks: Vec<Check>) -> Result<Arc<Tanks>> {
        if let Some(base) = self.base
            && self.archetype.tanks.own().all(|(at, own)| {
                // Only rain goes through a valve.
                base.archetype
                    .tanks
                    .get(at)
                    .is_some_and(|it| *it == ir::Tank { valve: it.valve, ..own.clone() })
            })
            && self.archetype.item_tanks.own().next().is_none()
            && self.has_flows_of(base)?
        {
            return Ok(base.plan.tanks.clone());
        }
        let fills = self
            .archetype
            .tanks
            .iter()
            .map(|tank| self.setting(tank.fill, Graph::ZERO, &mut checks));
        let mut sums = fills.collect::<Result<Vec<Val>>>()?;
        let flows = self.all_flows()?;
        let inflows: Vec<_> = flows.iter().flat_map(|(_, own)| &own.inflows).copied().collect();
        checks.extend(flows.iter().flat_map(|(_, own)| &own.checks));
        for inflow in inflows.iter().filter(|inflow| inflow.item.is_none()) {
            sums[inflow.tank] = self.graph().apply(Add, [sums[inflow.tank], inflow.rate]);
        }
        let (mut starts, mut moving) = (Vec::new(), Vec::new());
        for (index, (tank, inflow)) in self.archetype.tanks.iter().zip(sums).enumerate() {
            let mut rest_checks = Vec::new();
            let rest = self.rest(tank, &mut rest_checks)?;
            let column = self.layout()?.tanks[index].column;
            let flow = Flow { level: self.graph().read(Read::Number(column)), rest, inflow };
            let after = self.after(tank, flow, &mut Scope::default(), &mut checks)?;
            if tank.decay.is_some() {
                checks.extend(&rest_checks);
            }
            if after != flow.level {
                moving.push((index, after));
            }

            let mut checks = rest_checks;
            let level = self.setting(tank.start, rest, &mut checks)?;
            let routine = Routine::new(checks.iter().map(|check| check.0).chain([level]));
            starts.push(Start { level, checks, routine });
        }
        let levels = self.level_steps(&inflows)?;
        let rests = self.inliner.rests.iter().zip(&self.archetype.item_tanks);
        let rests =
            rests.map(|(rest, own)| Formula::new(Typed::number(*rest), own.tank.place)).collect();
        let outputs = moving.iter().map(|tank| tank.1).chain(checks.iter().map(|check| check.0));
        let (step, graph) = (Routine::new(outputs), &self.inliner.graph);
        let all: Vec<Val> = step
            .outputs()
            .iter()
            .chain(levels.iter().flat_map(|it| &it.outputs))
            .copied()
            .collect();
        let work = all.iter().any(|output| graph.info(*output).folds).then(|| {
            let mut survey = Survey::new(graph);
            let mut work = survey.once(step.outputs());
            for LevelStep { outputs, binder, .. } in &levels {
                work += survey.once(outputs);
                work += survey.for_each_item(outputs, *binder);
            }
            work
        });
        let flows = flows.into_iter().filter(|_| self.base.is_none()).collect();
        Ok(Arc::new(Tanks { step, work, starts, moving, checks, levels, rests, flows }))
    }

    pub(super) fn rest(&mut self, tank: &ir::Tank, checks: &mut Vec<Check>) -> Result<Val> {
        let rest = self.setting(tank.rest, Graph::ZERO, checks)?;
        let graph = self.graph();
        let (low, high) = (graph.constant(tank.range.low), graph.constant(tank.range.high));
        Ok(graph.clamp(rest, low, high))
    }

    /// The level after a step, not yet clamped.
    pub(super) fn after(
        &mut self,
        tank: &ir::Tank,
        flow: Flow,
        scope: &mut Scope,
        checks: &mut Vec<Check>,
    ) -> Result<Val> {
        Ok(match tank.decay {
            None => flow.steady(self.graph()),
            Some(Decay::Leak(leak)) => {
                let leak = self.setting_in(scope, Some(leak), Graph::ZERO, checks)?;
                flow.leaking(self.graph(), leak)
            }
            Some(Decay::Halflife(placed)) => {
                let halflife = self.typed(placed, Type::Number, scope)?.parts[0];
                let sound = self.check(halflife, Graph::ONE, placed.1, checks);
                let graph = self.graph();
                let operands = [sound, flow.halving(graph, halflife), flow.steady(graph)];
                graph.apply(Select, operands)
            }
        })
    }
}

/// Solved exactly, so the level doesn't depend on the frame rate.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub level: Val,
    pub rest: Val,
    pub inflow: Val,
}

impl Flow {
    fn steady(self, graph: &mut Graph) -> Val {
        self.at_rate(graph, self.inflow)
    }

    fn at_rate(self, graph: &mut Graph, rate: Val) -> Val {
        if rate == Graph::ZERO {
            return self.level;
        }
        let step = graph.read(Read::Step);
        let moved = graph.apply(Multiply, [rate, step]);
        graph.apply(Add, [self.level, moved])
    }

    fn leaking(self, graph: &mut Graph, leak: Val) -> Val {
        let Flow { level, rest, inflow } = self;
        let leak = graph.apply(Max, [leak, Graph::ZERO]);
        let rate_above = graph.apply(Subtract, [inflow, leak]);
        let rate_below = graph.apply(Add, [inflow, leak]);
        let (lowest, highest) = (self.at_rate(graph, rate_above), self.at_rate(graph, rate_below));
        let mut after = graph.clamp(rest, lowest, highest);

        // An inflow that outruns the leak passes through rest, and goes on at the other rate.
        let rising = [(Graph::ZERO, rate_above), (level, rest), (rest, highest)];
        let falling = [(rate_below, Graph::ZERO), (rest, level), (lowest, rest)];
        let crossings = [
            (rising, highest, [rate_above, rate_below]),
            (falling, lowest, [rate_below, rate_above]),
        ];
        for (conditions, unchecked, rates) in crossings {
            let conditions = conditions.map(|(a, b)| graph.apply(Less, [a, b]));
            let crosses = graph.chain(And, &conditions);
            let beyond =
                [graph.apply(Subtract, [unchecked, rest]), graph.apply(Divide, rates), rest];
            let crossed = graph.apply(MultiplyAdd, beyond);
            after = graph.apply(Select, [crosses, crossed, after]);
        }
        after
    }

    fn halving(self, graph: &mut Graph, halflife: Val) -> Val {
        let Flow { level, rest, inflow } = self;
        let step = graph.read(Read::Step);
        let halvings = graph.apply(Divide, [step, halflife]);
        let exponent = graph.apply(Negate, [halvings]);
        let left = [graph.apply(Subtract, [level, rest]), graph.apply(Exp2, [exponent]), rest];
        let mut after = graph.apply(MultiplyAdd, left);
        if inflow != Graph::ZERO {
            // The seconds' worth of inflow still there at the end. `expm1` keeps a short step exact.
            let minus_ln2 = graph.constant(-std::f64::consts::LN_2);
            let natural = graph.apply(Multiply, [halvings, minus_ln2]);
            let lost = graph.apply(ExpMinusOne, [natural]);
            let scaled = graph.apply(Multiply, [lost, halflife]);
            let kept = graph.apply(Divide, [scaled, minus_ln2]);
            after = graph.apply(MultiplyAdd, [inflow, kept, after]);
        }
        let instant = graph.apply(LessOrEqual, [halflife, Graph::ZERO]);
        graph.apply(Select, [instant, rest, after])
    }
}
