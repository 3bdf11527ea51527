//! Tanks: where they start, and the exact solution of their flows over a step.

use super::{Builder, Check};
use crate::error::{Result, pick};
use crate::graph::Function::*;
use crate::graph::{Graph, Read, Val};
use crate::ir::Decay;
use crate::tape::{Routine, Survey, Work};

#[derive(Debug)]
pub struct Tanks {
    pub starts: Vec<Start>,
    /// Each tank that time can move, and its level after the step, not yet clamped.
    pub moving: Vec<(usize, Val)>,
    pub checks: Vec<Check>,
    /// Gives `moving`'s levels, then the checks.
    pub step: Routine,
    /// What a step can cost, if it loops over a sense. The work limit stops nothing else.
    pub work: Option<Work>,
}

#[derive(Debug)]
pub struct Start {
    pub level: Val,
    pub checks: Vec<Check>,
    pub routine: Routine,
}

impl Builder<'_> {
    pub(super) fn tanks(&mut self) -> Result<Tanks> {
        let mut checks = Vec::new();
        let inflows = self.inflows(&mut checks)?;
        let (mut starts, mut moving) = (Vec::new(), Vec::new());
        for (index, (tank, inflow)) in self.archetype.tanks.iter().zip(inflows).enumerate() {
            let mut rest_checks = Vec::new();
            let rest = self.setting(tank.rest, Graph::ZERO, &mut rest_checks)?;
            let column = self.layout()?.tanks[index].column;
            let graph = self.graph();
            let (low, high) = (graph.constant(tank.range.low), graph.constant(tank.range.high));
            let rest = graph.clamp(rest, low, high);
            let flow = Flow { level: graph.read(Read::Number(column)), rest, inflow };

            let after = match tank.decay {
                None => flow.steady(graph),
                Some(Decay::Leak(leak)) => {
                    let leak = self.setting(Some(leak), Graph::ZERO, &mut checks)?;
                    flow.leaking(self.graph(), leak)
                }
                Some(Decay::Halflife(placed)) => {
                    let halflife = self.number(placed)?;
                    let sound = self.check(halflife, Graph::ONE, placed.1, &mut checks);
                    let graph = self.graph();
                    let operands = [sound, flow.halving(graph, halflife), flow.steady(graph)];
                    graph.apply(Select, operands)
                }
            };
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
        let outputs = moving.iter().map(|tank| tank.1).chain(checks.iter().map(|check| check.0));
        let (step, graph) = (Routine::new(outputs), &self.inliner.graph);
        let has_fold = step.outputs().iter().any(|output| graph.info(*output).folds);
        let work = has_fold.then(|| Survey::new(graph).once(step.outputs()));
        Ok(Tanks { step, work, starts, moving, checks })
    }

    /// Each tank's own `fill`, plus the flows of the motives that are current.
    fn inflows(&mut self, checks: &mut Vec<Check>) -> Result<Vec<Val>> {
        let fills =
            self.archetype.tanks.iter().map(|tank| self.setting(tank.fill, Graph::ZERO, checks));
        let mut inflows = fills.collect::<Result<Vec<Val>>>()?;
        // By name, so that moving a motive in the file can't change how the sum rounds.
        let mut motives: Vec<_> = (0..).zip(&self.archetype.motives).collect();
        motives.sort_by_key(|(_, motive)| &motive.name);
        for (index, motive) in motives {
            for flow in &motive.flows {
                let before = *pick(&inflows, flow.tank, "tank")?;
                let (rate, current) = (self.number(flow.rate)?, self.inliner.doing(index)?);
                let flowing = self.check(rate, current, flow.rate.1, checks);
                let added = self.graph().apply(Select, [flowing, rate, Graph::ZERO]);
                inflows[flow.tank as usize] = self.graph().apply(Add, [before, added]);
            }
        }
        Ok(inflows)
    }
}

/// Solved exactly, so the level doesn't depend on the frame rate.
#[derive(Clone, Copy)]
struct Flow {
    level: Val,
    rest: Val,
    inflow: Val,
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
