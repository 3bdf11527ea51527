//! The unit, range and scale of each operator's result.

use super::times::joined;
use super::{Expected, Figure, Fit, Inferred, Relation, Scale, Scope, Unit, Walk};
use crate::diagnostic::Span;
use crate::ranges::Numbers;
use crate::ranges::arithmetic::{add, divide, multiply, power, subtract};
use crate::source::PRELUDE;
use crate::syntax::ast::{self, Aggregate, ExprId, ExprKind, Fold, Operator};

/// Of expressions, and of the `let`s and calls that they lead to. It bounds the stack.
const MAX_DEPTH: u32 = 64;
/// A figure that turns one unit of time into another by hand.
const CONVERSIONS: [f64; 5] = [60.0, 1000.0, 1440.0, 3600.0, 86_400.0];

impl<'a> Walk<'_, 'a> {
    /// Whether a declaration that is first needed here should wait for its own turn.
    pub(super) fn is_deep(&self) -> bool {
        self.depth >= MAX_DEPTH / 2
    }

    pub(super) fn infer(&mut self, scope: Scope<'a>, id: ExprId) -> Inferred {
        let span = scope.ast[id].span;
        if self.depth >= MAX_DEPTH {
            return Inferred::unknown(span);
        }
        if self.calls > 0 {
            self.allowance = self.allowance.saturating_sub(1);
        }
        self.depth += 1;
        let value = self.operate(scope, id);
        self.depth -= 1;
        Inferred { span, ..value }
    }

    fn operate(&mut self, scope: Scope<'a>, id: ExprId) -> Inferred {
        let ast::Expr { kind, span } = &scope.ast[id];
        match kind {
            ExprKind::Number(number) => {
                let mut literal = self.number(scope, *span, *number);
                literal.figure = literal.figure.filter(|_| span.file != PRELUDE);
                literal
            }
            ExprKind::Bool(_) | ExprKind::Error => Inferred::unknown(*span),
            ExprKind::Name(name) => self.read(scope, name),
            ExprKind::Field(of, name) => {
                let sense = self.infer(scope, *of).sense;
                self.field(scope, sense, name)
            }
            ExprKind::ClaimsAs(_, item, variant) => {
                self.infer(scope, *item);
                self.infer(scope, *variant);
                Inferred::claims(*span)
            }
            ExprKind::ShareIn(it) => self.share(scope, &it.action, Some(&it.entry)),
            ExprKind::Call(name, arguments) => self.call(scope, name, arguments),
            ExprKind::Aggregate(aggregate) => self.aggregate(scope, aggregate),
            ExprKind::Paren(inner) => self.infer(scope, *inner),
            ExprKind::Negate(inner) => {
                let mut value = self.infer(scope, *inner);
                value.numbers = value.numbers.negated();
                if let Some(figure) = value.figure.as_mut().filter(|it| it.span == value.span) {
                    figure.span = *span;
                    figure.value = -figure.value;
                }
                value
            }
            ExprKind::Not(inner) => {
                self.infer(scope, *inner);
                Inferred::unknown(*span)
            }
            ExprKind::Chain(first, links) => {
                let mut left = self.infer(scope, *first);
                for link in links {
                    let right = self.infer(scope, link.operand);
                    left = self.binary(link.operator, left, right);
                }
                left
            }
            ExprKind::If(condition, then, otherwise) => {
                self.infer(scope, *condition);
                let then = self.infer(scope, *then);
                let otherwise = self.infer(scope, *otherwise);
                self.pair_both(then, Relation::Alternative, otherwise);
                then.either(otherwise)
            }
        }
    }

    fn binary(&mut self, operator: Operator, a: Inferred, b: Inferred) -> Inferred {
        use Operator::*;
        let span = a.span.to(b.span);
        let value = match operator {
            Or | And => return Inferred::unknown(span),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                let flipped = match operator {
                    Less => Greater,
                    LessOrEqual => GreaterOrEqual,
                    Greater => Less,
                    GreaterOrEqual => LessOrEqual,
                    same => same,
                };
                self.pair(a.expects(), Relation::Compared(operator), b);
                self.pair(b.expects(), Relation::Compared(flipped), a);
                self.compared = Some([a, b]);
                return Inferred::unknown(span);
            }
            Add | Subtract => {
                self.pair_both(a, Relation::Added, b);
                let mut sum = a.either(b);
                sum.figure = sum.figure.map(|it| it.at_most(Fit::Part));
                if sum.scale == Scale::Count {
                    sum.scale = Scale::Free;
                }
                match operator {
                    Add => Inferred { numbers: add(a.numbers, b.numbers), ..sum },
                    _ => Inferred {
                        numbers: subtract(a.numbers, b.numbers),
                        unit: a.unit.minus(b.unit),
                        ..sum
                    },
                }
            }
            Multiply => product(a, b),
            Divide | Per => {
                // `health / 100%` is meant to scale it down, and divides by 1.
                if b.figure.is_some_and(|it| it.is_percent && it.value == 1.0) && b.is_literal {
                    let expected = Expected { unit: Unit::Unknown, ..a.expects() };
                    self.pair(expected, Relation::Added, b);
                }
                quotient(a, b, operator == Per)
            }
            Power => {
                let unit = if a.unit == Unit::Plain { Unit::Plain } else { Unit::Unknown };
                Inferred::new(span, unit, power(a.numbers, b.numbers))
            }
        };
        Inferred { span, is_literal: a.is_literal && b.is_literal, ..value }
    }

    fn aggregate(&mut self, scope: Scope<'a>, aggregate: &'a Aggregate) -> Inferred {
        let Aggregate { fold, fold_span: span, value, target, filter } = aggregate;
        self.bind_target(target);
        let value = value.map_or(Inferred::unknown(*span), |it| self.infer(scope, it));
        filter.iter().for_each(|&it| _ = self.infer(scope, it));
        self.locals.pop();
        let over = |fold| {
            let some = crate::ranges::over_some(fold, value.numbers).numbers;
            some.union(crate::ranges::over_nothing(fold).numbers)
        };
        let like = |numbers| Inferred { numbers, ..value.either(value) };
        use temperament_runtime::ir::Fold as Ir;
        match fold {
            Fold::Sum => like(over(Ir::Sum)),
            Fold::Mean => like(over(Ir::Mean)),
            Fold::Min => like(over(Ir::Min)),
            Fold::Max => like(over(Ir::Max)),
            Fold::Count => Inferred {
                scale: Scale::Count,
                ..Inferred::new(*span, Unit::Plain, over(Ir::Count))
            },
            Fold::Any => Inferred::unknown(*span),
            Fold::ArgMax | Fold::ArgMin => Inferred::item(*span, self.names.sense(&target.sense)),
        }
    }

    pub(super) fn bind_target(&mut self, ast::Target { variable, sense }: &'a ast::Target) {
        self.locals
            .push((variable.as_str(), Inferred::item(variable.span, self.names.sense(sense))));
    }
}

fn product(a: Inferred, b: Inferred) -> Inferred {
    let unit = a.unit.times(b.unit, 1);
    let mut value = scaled(a, b, unit, multiply(a.numbers, b.numbers));
    // Something between 0 and 1 that varies only turns the other factor down.
    let dims = |it: Inferred| it.numbers.is_within(Numbers::UNIT) && it.numbers.single().is_none();
    if let Some((kept, _)) = [(a, b), (b, a)].into_iter().find(|it| dims(it.1) && !dims(it.0)) {
        value.figure = kept.figure.map(|it| it.at_most(Fit::Size));
        if kept.scale != Scale::Count {
            value.scale = kept.scale;
        }
    }
    value
}

fn quotient(a: Inferred, b: Inferred, is_per: bool) -> Inferred {
    // In `10 / speed`, the trait may well be a rate.
    let is_named = b.unit == Unit::Plain && !b.is_literal && a.unit == Unit::Plain;
    let unit = if is_named { Unit::Unknown } else { a.unit.times(b.unit, -1) };
    let numbers = divide(a.numbers, b.numbers);
    // `health / 100` is a share, whatever health is measured in.
    let is_share =
        a.unit == Unit::Unknown && b.unit == Unit::Plain && numbers.is_within(Numbers::UNIT);
    let mut value = scaled(a, b, if is_share { Unit::Plain } else { unit }, numbers);
    if is_per {
        value.is_derived = false;
    }
    if b.unit == Unit::Duration && b.is_literal {
        value.figure = a.figure.map(|it| it.at_most(Fit::Size));
    }
    value
}

fn scaled(a: Inferred, b: Inferred, unit: Unit, numbers: Numbers) -> Inferred {
    let converts = |it: Inferred| {
        it.unit == Unit::Plain && it.numbers.single().is_some_and(|it| CONVERSIONS.contains(&it))
    };
    // Nobody converts a number between 0 and 1.
    let is_share = |it: Inferred| it.numbers.is_within(Numbers::UNIT);
    let is_converted = (converts(a) && !is_share(b)) || (converts(b) && !is_share(a));
    let unit = match unit {
        // `60 / day` is still a slip, but `day * 86400` is seconds.
        Unit::Days(_) if converts(a) && a.numbers.low() <= 1000.0 => unit,
        Unit::Rate => unit,
        _ if is_converted => Unit::Unknown,
        _ => unit,
    };
    Inferred {
        figure: a.figure.or(b.figure).map(|it| it.at_most(Fit::Part)),
        is_derived: true,
        times: joined(a, b, unit),
        ..Inferred::new(a.span, unit, numbers)
    }
}

impl Inferred {
    /// An item, or whatever else a variable stands for if there is no sense.
    pub(super) fn item(span: Span, sense: Option<u32>) -> Inferred {
        Inferred { sense, ..Inferred::unknown(span) }
    }

    pub(super) fn claims(span: Span) -> Inferred {
        Inferred {
            scale: Scale::Count,
            ..Inferred::new(span, Unit::Plain, crate::ranges::claims())
        }
    }

    /// A value that is one or the other.
    pub(super) fn either(self, other: Inferred) -> Inferred {
        Inferred {
            figure: self.figure.or(other.figure).map(|it| it.at_most(Fit::Size)),
            scale: if self.scale == Scale::Free { other.scale } else { self.scale },
            is_derived: self.is_derived || other.is_derived,
            sense: self.sense.or(other.sense),
            times: joined(self, other, self.unit.either(other.unit)),
            ..Inferred::new(
                self.span,
                self.unit.either(other.unit),
                self.numbers.union(other.numbers),
            )
        }
    }
}

impl Figure {
    pub(super) fn at_most(self, fit: Fit) -> Figure {
        Figure { fit: self.fit.min(fit), ..self }
    }
}
