//! Durations and rates. They are plain numbers to the types, so only what is spelled out is judged.

use super::Lowering;
use super::context::ExprContext;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Ast, ExprId, ExprKind, Operator, Unit};
use temperament_runtime::ir::{Placed, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Duration,
    TimeOfDay,
    Rate,
}

/// What an expression made only of literals measures.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Bare,
    Percent,
    Duration,
    Rate,
    PercentRate,
}

/// Brackets deeper than this are not looked into.
const DEPTH: usize = 16;

impl<'a> Lowering<'a> {
    /// The expression after `word`, which calls for a unit.
    pub(super) fn measured(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        measure: Measure,
        word: &str,
    ) -> Option<Placed> {
        let span = context.ast[id].span;
        let unit = if measure == Measure::Rate { " per s" } else { "s" };
        let known = self.ir.nodes.len();
        let node = self.expression(context, id);
        let node = self.expect_in(node, span, Type::Number, unit, || format!("`{word}`"))?;
        let placed = Placed(self.note_setting(context, id, node, known, None), self.place(span));
        let mut pending = vec![id];
        while let Some(part) = pending.pop() {
            match &context.ast[part].kind {
                ExprKind::If(_, then, otherwise) => pending.extend([*otherwise, *then]),
                ExprKind::Paren(inner) => pending.push(*inner),
                // In `if calm then 0 else 2 per s`, the other branch shows that the unit is known.
                ExprKind::Number(number) if number.value == 0.0 && part != id => {}
                _ => {
                    if let Some(error) = self.unit_error(context.ast, part, measure, word) {
                        return self.report.fail(error);
                    }
                }
            }
        }
        Some(placed)
    }

    fn unit_error(
        &self,
        ast: &Ast,
        id: ExprId,
        measure: Measure,
        word: &str,
    ) -> Option<Diagnostic> {
        let shape = shape(ast, id, DEPTH)?;
        let span = ast[id].span;
        let text = self.excerpt(span);
        let literal = match ast[id].kind {
            ExprKind::Number(number) if number.unit == Unit::Plain => Some(number.value),
            _ => None,
        };
        let is_sum = matches!(&ast[id].kind, ExprKind::Chain(..));
        let operand = if is_sum { format!("({text})") } else { text.clone() };
        let (found, help) = match (measure, shape) {
            (Measure::Rate, Shape::Percent | Shape::PercentRate) if word == "leak" => {
                let message = "a leak is a number of points in a time, not a percentage";
                let help = "write `leak 5 per s` to lose 5 points a second, \
                            or `halflife 14s` to lose about 5% of the level a second";
                return Some(Diagnostic::error(Code::PercentLeak, span, message).with_help(help));
            }
            (Measure::Rate, Shape::Rate | Shape::PercentRate) => return None,
            (Measure::Duration | Measure::TimeOfDay, Shape::Duration) => return None,
            (Measure::Rate, Shape::Duration) => {
                ("a duration", format!("say how much, as in `1 per {text}`"))
            }
            (Measure::Rate, _) => (
                "a bare number",
                format!("write `{operand} per s`, `{operand} per min` or `{operand} per h`"),
            ),
            (_, Shape::Rate | Shape::PercentRate) => {
                ("a rate", format!("write a time, as in `{word} 5s`"))
            }
            (Measure::TimeOfDay, _) => {
                let hour = literal.filter(|it| it.fract() == 0.0 && *it < 24.0).unwrap_or(6.0);
                ("a bare number", format!("write a time of day, as in `{hour:02}:00`"))
            }
            (Measure::Duration, _) if literal.is_some() => (
                "a bare number",
                format!("write `{text}s`, `{text}min`, `{text}h` or `{text}turns`"),
            ),
            (Measure::Duration, _) => ("a bare number", format!("write `{operand} * 1s`")),
        };
        let wanted = match measure {
            Measure::Duration => "a duration",
            Measure::TimeOfDay => "a time of day",
            Measure::Rate => "a rate",
        };
        let message = format!("`{word}` needs {wanted}, but this is {found}");
        Some(Diagnostic::error(Code::MissingUnit, span, message).with_help(help))
    }
}

fn shape(ast: &Ast, id: ExprId, depth: usize) -> Option<Shape> {
    let inner = |id| shape(ast, id, depth.checked_sub(1)?);
    match &ast[id].kind {
        ExprKind::Number(number) => Some(match number.unit {
            Unit::Plain => Shape::Bare,
            Unit::Percent => Shape::Percent,
            Unit::Duration | Unit::GameDuration | Unit::TimeOfDay => Shape::Duration,
        }),
        ExprKind::Paren(id) | ExprKind::Negate(id) => inner(*id),
        ExprKind::If(_, then, otherwise) => {
            inner(*then).filter(|it| Some(*it) == inner(*otherwise))
        }
        ExprKind::Chain(first, links) => links.iter().try_fold(inner(*first)?, |left, link| {
            use {Operator::*, Shape::*};
            match (left, link.operator, inner(link.operand)?) {
                (_, Add | Subtract, right) if right == left => Some(left),
                // `50% * 4` is an amount, and no longer a percentage.
                (Bare | Percent, Multiply | Divide | Power, Bare | Percent) => Some(Bare),
                (Bare | Percent, Multiply, other) | (other, Multiply | Divide, Bare | Percent) => {
                    Some(other)
                }
                (Bare, Divide | Per, Duration) => Some(Rate),
                (Percent, Divide | Per, Duration) => Some(PercentRate),
                _ => None,
            }
        }),
        _ => None,
    }
}
