//! What makes a candidate available. Selection's gates are made from this list, and an explanation
//! walks it for the first condition that fails, so the two can't disagree.

use super::{Bundle, StepPlan};
use crate::graph::Function::*;
use crate::graph::{Def, Graph, Read, Val};
use crate::ir::PlaceId;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// The deadline in this word column has come.
    Cooldown(u32),
    /// The candidate isn't waiting out a failure.
    Retry,
    /// Nor is its target waiting, by the step's wait at this position.
    Wait(usize),
    /// The step's guard at this position is true.
    Guard(usize),
    /// The step's claim at this position has room.
    Claim(usize),
    /// The step's factor at this position is finite and above 0.
    Factor(usize, PlaceId),
    /// The step's score is finite.
    Score(PlaceId),
    /// The job has a stage to begin with.
    Stage(Val),
    /// This is finite, so an argument doesn't fault.
    Argument(Val, PlaceId),
}

impl Bundle {
    /// Every step's conditions, in the order in which the language tries them.
    pub fn conditions(&self) -> Vec<(&StepPlan, Condition)> {
        let of = |step| StepPlan::conditions(step).map(move |condition| (step, condition));
        let mut all: Vec<_> = self.steps.iter().flat_map(of).collect();
        all.sort_by_key(|(step, condition)| match condition {
            Condition::Cooldown(_) => 0,
            Condition::Wait(wait) => usize::from(!step.waits[*wait].is_cooldown),
            Condition::Retry => 1,
            Condition::Guard(_)
            | Condition::Claim(_)
            | Condition::Stage(_)
            | Condition::Factor(..)
            | Condition::Score(_)
            | Condition::Argument(..) => 2,
        });
        all
    }

    /// Adds a step's guards, split so that each can be tried as early as possible, and then one
    /// gate for its factors, score and arguments.
    pub(super) fn add_gates(&mut self, graph: &mut Graph, step: &StepPlan, is_last: bool) {
        let first = self.tests.len();
        let mut seen = FxHashSet::default();
        let mut gate = Graph::ONE;
        let mut arguments = Graph::ONE;
        let mut score = Graph::ONE;
        for condition in step.conditions() {
            match condition {
                Condition::Cooldown(end) => self.add_test(graph.read(Read::Reached(end)), graph),
                // Retries aren't columns, so selection looks each candidate up as it ranks it.
                Condition::Retry | Condition::Wait(_) => {}
                Condition::Claim(claim) => {
                    self.add_guard(step.claims[claim].passes, graph, &mut seen)
                }
                Condition::Stage(has_one) => arguments = graph.apply(Then, [arguments, has_one]),
                Condition::Guard(guard) => self.add_guard(step.guards[guard].0, graph, &mut seen),
                Condition::Factor(factor, place) => {
                    let fault = graph.fault(place, None);
                    gate = graph.apply(Admit, [gate, step.factors[factor], fault]);
                }
                Condition::Score(place) => {
                    let fault = graph.fault(place, Some(self.steps.len()));
                    score = finite(graph, Graph::ONE, step.score, fault)
                }
                Condition::Argument(part, place) => {
                    let fault = graph.fault(place, None);
                    arguments = finite(graph, arguments, part, fault)
                }
            }
        }
        graph.effort += seen.len() / 4;
        // The whole bundle's score is checked as it is ranked.
        if !is_last || arguments != Graph::ONE {
            gate = graph.chain(Then, &[gate, score, arguments]);
        }
        if gate != Graph::ONE {
            let guards = self.tests[first..].iter().flat_map(|test| &test.1);
            let mut binders: Vec<_> = guards.chain(&graph.info(gate).binders).copied().collect();
            binders.sort_unstable();
            binders.dedup();
            self.tests.push((gate, binders));
        }
    }

    fn add_guard(&mut self, guard: Val, graph: &Graph, seen: &mut FxHashSet<Val>) {
        let mut pending = vec![guard];
        while let Some(guard) = pending.pop() {
            match graph.info(guard).def {
                _ if guard == Graph::ONE || !seen.insert(guard) => {}
                Def::Apply(And, [a, b, _]) => pending.extend([b, a]),
                _ => self.add_test(guard, graph),
            }
        }
    }

    fn add_test(&mut self, test: Val, graph: &Graph) {
        self.tests.push((test, graph.info(test).binders.to_vec()));
    }
}

impl StepPlan {
    fn conditions(&self) -> impl Iterator<Item = Condition> {
        self.conditions.iter().copied()
    }
}

fn finite(graph: &mut Graph, gate: Val, value: Val, fault: Val) -> Val {
    let finite = graph.apply(Finite, [value]);
    let own = graph.apply(Select, [finite, Graph::ONE, fault]);
    graph.apply(Then, [gate, own])
}
