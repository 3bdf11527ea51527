//! Finds actual values at which a line faults.
//!
//! Ranges alone would cry wolf: they can't tell that `a - b` isn't 0 once `a > b`, nor that
//! `min(1 / d, 10)` is harmless. So a fault is reported only with values that pass the motive's
//! guards and leave the line with no finite result.

use super::{Availability, Facts, Graph, Id, Kind, Known, Numbers, Ranges, Root, Value, Within};
use temperament_runtime::ir::{Binary, Builtin, Fold, Type};

const MAX_VISITS: usize = 200;
const MAX_DEPTH: usize = 48;
const MAX_VARIABLES: usize = 6;
/// Combinations of values that are tried for one line.
const MAX_TRIALS: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    ZeroDivisor,
    NegativeRoot,
    Logarithm,
    EmptySense,
}

#[derive(Clone, Debug)]
pub struct Witness {
    pub hazard: Hazard,
    /// The operation that has no finite answer.
    pub operation: Id,
    /// The state at which it happens.
    pub state: Vec<(Id, Value)>,
}

/// A factor or a term, by its place among its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Factor(usize),
    Term(usize),
}

impl Graph<'_> {
    /// The operand that can leave this operation without a finite answer, and the values that do.
    pub(super) fn hazard(&self, id: Id) -> Option<(Hazard, Id, Value)> {
        let numbers = |id: Id| self[id].value.numbers;
        let (hazard, operand, bad) = match (self[id].kind, &self[id].operands[..]) {
            (Kind::Binary(Binary::Divide) | Kind::Builtin(Builtin::Mod), &[_, divisor]) => {
                (Hazard::ZeroDivisor, divisor, Numbers::ZERO.into())
            }
            (Kind::Binary(Binary::Power), &[base, exponent]) => {
                let exponent = numbers(exponent).single()?;
                if exponent.fract() != 0.0 && numbers(base).meets(Numbers::BELOW_ZERO) {
                    (Hazard::NegativeRoot, base, Numbers::BELOW_ZERO.into())
                } else if exponent < 0.0 {
                    (Hazard::ZeroDivisor, base, Numbers::ZERO.into())
                } else {
                    return None;
                }
            }
            (Kind::Builtin(Builtin::Sqrt), &[x]) => {
                (Hazard::NegativeRoot, x, Numbers::BELOW_ZERO.into())
            }
            (Kind::Builtin(Builtin::Ln), &[x]) => {
                (Hazard::Logarithm, x, Numbers::BELOW_ZERO.union(Numbers::ZERO).into())
            }
            (Kind::Aggregate(Fold::Min | Fold::Max), &[sensed, ..]) => {
                (Hazard::EmptySense, sensed, Value::FALSE)
            }
            _ => return None,
        };
        (!self[operand].value.intersect(bad).is_empty()).then_some((hazard, operand, bad))
    }
}

impl Ranges<'_> {
    /// A state in which the line faults.
    pub fn witness(&self, motive: u32, line: Line) -> Option<Witness> {
        let lines = &self.lines[motive as usize];
        let (root, factors) = match line {
            Line::Factor(index) => (lines.factors[index], index),
            Line::Term(index) => (lines.terms[index], usize::MAX),
        };
        self.search(Some(motive), root, factors, Vec::new())
    }

    /// The same for any other line. It is taken to have passed its motive's guards, and the
    /// conditions that come before it.
    pub fn witness_at(&self, root: Root) -> Option<Witness> {
        let motive = match root.within {
            Within::Motive(index) | Within::Targets(index) => Some(index),
            Within::Archetype | Within::Event(_) | Within::ItemTank(_) => None,
        };
        let before = |root: &Root| root.given.map(|it| self.roots[it as usize]);
        let given = std::iter::successors(before(&root), before).take(MAX_DEPTH);
        let path: Vec<_> = given.map(|it| (self.root_id(it), true)).collect();
        (path.len() < MAX_DEPTH)
            .then(|| self.search(motive, self.root_id(root), usize::MAX, path))?
    }

    fn search(
        &self,
        motive: Option<u32>,
        root: Id,
        factors: usize,
        path: Vec<(Id, bool)>,
    ) -> Option<Witness> {
        let expr = &self.graph[root];
        if !expr.risky || expr.value.numbers.is_finite() {
            return None;
        }
        Search { ranges: self, motive, root, factors, path, visits: 0, trials: 0 }.visit(root, 0)
    }
}

struct Search<'r> {
    ranges: &'r Ranges<'r>,
    motive: Option<u32>,
    root: Id,
    /// How many factors are tried before the line.
    factors: usize,
    /// The conditions under which the expression being visited counts.
    path: Vec<(Id, bool)>,
    visits: usize,
    trials: u32,
}

impl<'r> Search<'r> {
    fn visit(&mut self, id: Id, depth: usize) -> Option<Witness> {
        let expr = &self.ranges.graph[id];
        if !expr.risky || self.visits >= MAX_VISITS || depth >= MAX_DEPTH {
            return None;
        }
        self.visits += 1;
        let mut given = |conditions: &[(Id, bool)], operand: Id| {
            self.path.extend_from_slice(conditions);
            let found = self.visit(operand, depth + 1);
            self.path.truncate(self.path.len() - conditions.len());
            found
        };
        // The innermost cause comes first.
        let inner = match (expr.kind, &expr.operands[..]) {
            (Kind::If, &[condition, then, otherwise]) => given(&[(condition, true)], then)
                .or_else(|| given(&[(condition, false)], otherwise)),
            (Kind::Aggregate(_), &[sensed, _, filter, value]) => {
                given(&[(sensed, true), (filter, true)], value)
            }
            (_, operands) => operands.iter().find_map(|&operand| given(&[], operand)),
        };
        inner.or_else(|| self.provoke(id))
    }

    fn provoke(&mut self, operation: Id) -> Option<Witness> {
        let (hazard, operand, bad) = self.ranges.graph.hazard(operation)?;
        let mut hints = self.candidate(&[])?;
        if !hints.assume(operand, bad) {
            return None;
        }
        let variables = variables(&self.ranges.graph, operand)?;
        let mut state = Vec::new();
        self.pin(&variables, &hints, &mut state, (operand, bad)).then_some(Witness {
            hazard,
            operation,
            state,
        })
    }

    /// Tries plain values for each variable. `hints` knows that the operand has a bad value.
    fn pin(
        &mut self,
        variables: &[Id],
        hints: &Facts,
        state: &mut Vec<(Id, Value)>,
        goal: (Id, Value),
    ) -> bool {
        let Some((&variable, others)) = variables.split_first() else {
            return self.faults(state, goal);
        };
        for value in samples(hints.clone().value(variable)) {
            self.trials += 1;
            let mut hints = hints.clone();
            if self.trials <= MAX_TRIALS && hints.assume(variable, value) {
                state.push((variable, value));
                if self.pin(others, &hints, state, goal) {
                    return true;
                }
                state.pop();
            }
        }
        false
    }

    fn faults(&self, state: &[(Id, Value)], (operand, bad): (Id, Value)) -> bool {
        let Some(mut facts) = self.candidate(state) else { return false };
        let value = facts.value(operand);
        !value.is_empty()
            && value.intersect(bad) == value
            && facts.numbers(self.root).finite().is_empty()
            && self.motive.is_none_or(|it| Availability::new(self.ranges, facts.known).reaches(it))
    }

    /// What is known of a candidate in that state that gets as far as the visited expression.
    fn candidate(&self, state: &[(Id, Value)]) -> Option<Facts<'r>> {
        let mut facts = Facts::with(&self.ranges.graph, Known::alike());
        let possible = state.iter().all(|&(id, value)| facts.assume(id, value))
            && self.path.iter().all(|&(id, truth)| facts.assume(id, Value::truth(truth)));
        let lines = self.motive.map(|it| &self.ranges.lines[it as usize]);
        let passes = possible
            && lines.is_none_or(|it| {
                it.senses.iter().all(|&sensed| facts.assume(sensed, Value::TRUE))
                    && it.pass(&mut facts, usize::MAX, self.factors).is_ok()
            });
        // A guard that was left out for lack of room might have ruled this state out.
        (passes && !facts.known.is_full()).then_some(facts)
    }
}

/// The state that an expression is made of, unless there is too much of it.
fn variables(graph: &Graph, root: Id) -> Option<Vec<Id>> {
    let mut pending = vec![root];
    let mut found = Vec::new();
    for _ in 0..MAX_VISITS {
        let Some(id) = pending.pop() else {
            return (found.len() <= MAX_VARIABLES).then_some(found);
        };
        let expr = &graph[id];
        let is_whole = match expr.kind {
            Kind::Opaque(_) => return None,
            _ if expr.reads == 0 || matches!(expr.ty, Some(Type::Item(_) | Type::Point)) => {
                continue;
            }
            Kind::Window { .. } => true,
            // The item was picked for its values, so it may be unable to have others.
            Kind::Field(_) | Kind::Level(_) if !graph[expr.operands[0]].kind.is_state() => {
                return None;
            }
            Kind::Builtin(Builtin::Distance) | Kind::Coordinate(_) => {
                // Of computed points, these may be unable to take every value of their range.
                let is_free = |&point: &Id| graph[point].kind.is_state() || graph[point].reads == 0;
                expr.operands.iter().all(is_free).then_some(true)?
            }
            kind => kind.is_state(),
        };
        if !is_whole {
            pending.extend(expr.operands.iter().rev());
        } else if !found.contains(&id) {
            found.push(id);
        }
    }
    None
}

/// A few single values that a designer would recognise.
fn samples(value: Value) -> Vec<Value> {
    let choices = (0..63).map(Value::variant).filter(|it| it.choices & value.choices != 0);
    let mut samples: Vec<Value> = choices.take(4).collect();
    let low = value.numbers.finite().low();
    let high = value.numbers.finite().high();
    let rounded = ((low + high) * 5e5).round() / 1e6;
    for number in [0.0, low.ceil(), high.floor(), -1.0, 1.0, rounded, low, high] {
        let is_plain = number == 0.0 || (1e-6..1e15).contains(&number.abs());
        let sample = Numbers::only(number).into();
        if is_plain && value.numbers.contains(number) && !samples.contains(&sample) {
            samples.push(sample);
        }
    }
    samples
}
