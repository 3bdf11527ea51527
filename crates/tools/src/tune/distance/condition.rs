//! The gaps of one case of a condition.

use temperament_compiler::script::{Comparison, Computed, Condition, Operand};

use super::{HAIR, margins, proportion};
use crate::Moment;

/// One gap in one case.
#[derive(Clone, Copy)]
pub struct Edge {
    pub margin: f64,
    /// Of the sides.
    pub size: f64,
    /// The most room that it can have while the other edge of its window has as much.
    pub most_room: f64,
}

impl Edge {
    /// For a margin between -1 and 1.
    pub fn plain(margin: f64) -> Edge {
        Edge { margin, size: 1.0, most_room: f64::INFINITY }
    }
}

/// The parts that must all hold.
pub fn clauses(condition: &Condition) -> Vec<&Condition> {
    match condition {
        Condition::All(all) => all.iter().flat_map(clauses).collect(),
        single => vec![single],
    }
}

/// The parts that compare no numbers, and so need margins in the program.
pub fn truths(condition: &Condition) -> Vec<&Operand> {
    match condition {
        Condition::Compare { .. } => Vec::new(),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(truths).collect(),
        Condition::Not(inner) => truths(inner),
        Condition::Truth(truth) => vec![truth],
    }
}

/// `width` is how far apart the sides of `==` may be.
pub fn edges(comparison: Comparison, [a, b]: [f64; 2], width: f64) -> Vec<Edge> {
    let size = a.abs().max(b.abs());
    let gap = if a == b { 0.0 } else { (a - b).clamp(-1e100, 1e100) };
    let hair = HAIR * size.clamp(1.0, 1e100);
    let edge = |margin| Edge { margin, size, most_room: f64::INFINITY };
    match comparison {
        Comparison::Greater => vec![edge(gap - hair)],
        Comparison::GreaterOrEqual => vec![edge(gap)],
        Comparison::Less => vec![edge(-gap - hair)],
        Comparison::LessOrEqual => vec![edge(-gap)],
        Comparison::NotEqual => vec![edge(gap.abs() - hair)],
        Comparison::Equal => {
            let width = width.max(hair);
            [width + gap, width - gap].map(|it| Edge { most_room: width / 2.0, ..edge(it) }).into()
        }
    }
}

/// Of a whole condition, between -1 and 1.
pub fn margin(condition: &Condition, moment: Moment<'_>) -> f64 {
    match condition {
        Condition::Truth(truth) => truth_margin(truth, moment),
        Condition::All(all) => all.iter().map(|it| margin(it, moment)).fold(1.0, f64::min),
        Condition::Any(any) => any.iter().map(|it| margin(it, moment)).fold(-1.0, f64::max),
        Condition::Not(inner) => -margin(inner, moment),
        Condition::Compare { left, comparison, right } => {
            let above = proportion(number(left, moment), number(right, moment));
            match comparison {
                Comparison::Greater => above - HAIR,
                Comparison::GreaterOrEqual => above + HAIR,
                Comparison::Less => -above - HAIR,
                Comparison::LessOrEqual => HAIR - above,
                Comparison::Equal => HAIR - above.abs(),
                Comparison::NotEqual => above.abs() - HAIR,
            }
        }
    }
}

pub fn truth_margin(truth: &Operand, moment: Moment<'_>) -> f64 {
    match &truth.value {
        Computed::Let(name) => read(&margins::of_condition(name), moment).unwrap_or(f64::NAN),
        Computed::Bool(true) => 1.0,
        _ => -1.0,
    }
}

pub fn number(operand: &Operand, moment: Moment<'_>) -> f64 {
    match &operand.value {
        Computed::Number(number) => *number,
        Computed::Let(name) => read(name, moment).unwrap_or(f64::NAN),
        _ => f64::NAN,
    }
}

/// A hidden `let` of the agent in hand.
pub fn read(name: &str, moment: Moment<'_>) -> Option<f64> {
    moment.world.get(moment.agent, moment.world.var(name).ok()?).ok()?.number()
}
