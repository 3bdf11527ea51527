//! What a motive can score, and whether it can be, or must be, available.

use super::arithmetic::{add, multiply};
use super::builtins::geometric_mean;
use super::{Facts, Graph, Id, Known, Numbers, Scope, Value};
use smallvec::SmallVec;
use temperament_runtime::ir::Type;

/// A motive's lines, as expressions.
#[derive(Debug)]
pub struct Lines {
    pub scope: Scope,
    /// For each `for` variable over a sense, whether that has any item.
    pub senses: SmallVec<[Id; 2]>,
    /// A job stays a candidate without the targets that it no longer needs.
    pub is_job: bool,
    pub guards: SmallVec<[Id; 2]>,
    pub factors: SmallVec<[Id; 2]>,
    /// Its own tank, or 1, if none is written.
    pub terms: SmallVec<[Id; 4]>,
    /// Of its action, or of all its stages.
    pub arguments: SmallVec<[Id; 2]>,
    /// The tank of the motive's name.
    pub tank: Option<u32>,
    pub mean: bool,
    /// Whether a cooldown, a claim or a job's stages can keep it from being available.
    pub can_be_barred: bool,
}

/// The first line that no candidate gets past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailingLine {
    Guard(usize),
    Factor(usize),
}

/// Leaves out the group that the motive may do, and retry.
#[derive(Clone, Debug)]
pub struct MotiveBounds {
    pub failing_line: Option<FailingLine>,
    /// What holds of a candidate that has passed the guards and factors.
    pub known: Known,
    /// Of the terms.
    pub sum: Numbers,
    /// Of an available candidate. Empty if there never is one.
    pub score: Numbers,
    pub always_available: bool,
}

impl Lines {
    /// Narrows `facts` to a candidate that has passed the first `guards` guards and `factors`
    /// factors, or says where it must have stopped.
    pub fn pass(
        &self,
        facts: &mut Facts,
        guards: usize,
        factors: usize,
    ) -> Result<(), FailingLine> {
        for &sensed in self.senses.iter().filter(|_| !self.is_job) {
            if !facts.assume(sensed, Value::TRUE) {
                return Err(FailingLine::Guard(0));
            }
        }
        for (index, &guard) in self.guards.iter().enumerate().take(guards) {
            facts.assume(guard, Value::TRUE).then_some(()).ok_or(FailingLine::Guard(index))?;
        }
        for (index, &factor) in self.factors.iter().enumerate().take(factors) {
            let usable = Numbers::ABOVE_ZERO.finite();
            facts.assume(factor, usable).then_some(()).ok_or(FailingLine::Factor(index))?;
        }
        Ok(())
    }

    pub fn bounds(&self, graph: &Graph, known: Known) -> MotiveBounds {
        let mut facts = Facts::with(graph, known);
        let always_passes = self.senses.is_empty()
            && !self.can_be_barred
            && self.guards.iter().all(|&guard| !facts.value(guard).can_be(false))
            && self
                .factors
                .iter()
                .all(|&factor| facts.numbers(factor).is_within(Numbers::ABOVE_ZERO.finite()));
        if let Err(failing_line) = self.pass(&mut facts, usize::MAX, usize::MAX) {
            let failing_line = Some(failing_line);
            let known = facts.known;
            let none = Numbers::NONE;
            return MotiveBounds {
                failing_line,
                known,
                sum: none,
                score: none,
                always_available: false,
            };
        }

        let sum = self.terms.iter().map(|&term| facts.numbers(term)).reduce(add);
        let sum = sum.unwrap_or(Numbers::NONE);
        let usable = |&factor: &Id| facts.numbers(factor).intersect(Numbers::ABOVE_ZERO.finite());
        let score = match self.factors.iter().map(usable).reduce(multiply) {
            Some(product) if self.mean => {
                multiply(geometric_mean(product, self.factors.len()), sum)
            }
            Some(product) => multiply(product, sum),
            None => sum,
        };
        let never_faults = |&argument: &Id| match graph[argument].ty {
            Some(Type::Item(_)) => !facts.value(argument).meets(Value::NOTHING),
            _ => facts.numbers(argument).is_finite(),
        };
        let always_available =
            always_passes && score.is_finite() && self.arguments.iter().all(never_faults);
        MotiveBounds {
            failing_line: None,
            known: facts.known,
            sum,
            score: score.finite(),
            always_available,
        }
    }

    /// The state that decides whether a candidate is available, as [`super::Expr::reads`] has it.
    pub fn reads(&self, graph: &Graph) -> u64 {
        let lines = self.guards.iter().chain(&self.factors).chain(&self.terms);
        lines.fold(0, |reads, &id| reads | graph[id].reads)
    }
}
