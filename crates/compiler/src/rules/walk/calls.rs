//! Calls: of functions, of curves and of what is built in.

use super::names::Callee;
use super::{Clock, Expected, Fit, Inferred, Relation, Scale, Scope, Share, Unit, Walk};
use crate::ranges::{self, Numbers};
use crate::syntax::ast::{Curve, CurvePoint, ExprId, ExprKind, Function, Name, Parameter};
use temperament_runtime::ir::Builtin;
use temperament_runtime::ir::builtin::SIGNATURES;

impl<'a> Walk<'_, 'a> {
    pub(super) fn call(
        &mut self,
        scope: Scope<'a>,
        name: &'a Name,
        arguments: &[ExprId],
    ) -> Inferred {
        let span = name.span;
        let callee = self.callee(scope, name);
        match (&callee, name.as_str(), arguments.first().map(|&it| &scope.ast[it].kind)) {
            (None, "since", _) => {
                return Inferred::new(
                    span,
                    Unit::Elapsed(Clock::Advanced),
                    Numbers::between(0.0, f64::INFINITY),
                );
            }
            (None, "share", Some(ExprKind::Name(action))) => {
                return self.share(scope, action, None);
            }
            (None, "doing", _) => return Inferred::unknown(span),
            _ => {}
        }
        let given: Vec<_> = arguments.iter().map(|&it| self.infer(scope, it)).collect();
        let Some((callee, inside, is_open)) = callee else { return self.built_in(name, &given) };
        if self.allowance == 0 {
            return Inferred::unknown(span);
        }
        self.calls += 1;
        let value = match callee {
            Callee::Function(function) => self.function(inside, function, &given),
            Callee::Curve(curve) => self.curve(inside, curve, given.first().copied()),
        };
        self.calls -= 1;
        let numbers = if is_open { Numbers::ANY } else { value.numbers };
        // Its figures belong to every call, so they are blamed for none.
        let figure = value.figure.map(|it| it.at_most(Fit::Part));
        Inferred { numbers, figure, is_literal: false, ..value }
    }

    pub(super) fn share(
        &mut self,
        scope: Scope<'a>,
        action: &'a Name,
        entry: Option<&'a Name>,
    ) -> Inferred {
        self.survey.shares.extend(scope.archetype.map(|archetype| Share {
            archetype,
            action,
            entry,
        }));
        Inferred::new(action.span, Unit::Plain, Numbers::UNIT)
    }

    /// With no arguments, each parameter is whatever its type allows.
    pub(super) fn function(
        &mut self,
        scope: Scope<'a>,
        function: &'a Function,
        given: &[Inferred],
    ) -> Inferred {
        let Function { name: _, parameters, lets, result } = function;
        for (index, Parameter { name, ty }) in parameters.iter().enumerate() {
            let typed = ty.as_ref().and_then(|ty| self.parameter(scope.ast, name, ty));
            let given = given.get(index).copied();
            if let Some((typed, given)) = typed.zip(given) {
                self.pair(typed.expects(), Relation::Written, given);
            }
            self.locals
                .push((name.as_str(), typed.or(given).unwrap_or(Inferred::unknown(name.span))));
        }
        for line in lets {
            let value = self.infer(scope, line.kind.value);
            self.locals.push((line.kind.name.as_str(), value));
        }
        let value = self.infer(scope, *result);
        self.locals.truncate(scope.locals);
        value
    }

    pub(super) fn curve(
        &mut self,
        scope: Scope<'a>,
        curve: &'a Curve,
        given: Option<Inferred>,
    ) -> Inferred {
        for point in &curve.points {
            let CurvePoint { x, y } = point.kind;
            let x = self.infer(scope, x);
            self.infer(scope, y);
            // As for a sum: an x can't be written `22:00`, and may lie beyond the argument's range.
            given.iter().for_each(|it| self.pair(it.expects(), Relation::Added, x));
        }
        Inferred::unknown(curve.name.span)
    }

    fn built_in(&mut self, name: &Name, given: &[Inferred]) -> Inferred {
        let unknown = Inferred::unknown(name.span);
        let builtin = match (name.as_str(), given) {
            _ if self.names.sense(name).is_some()
                && given.len() == 1
                && !SIGNATURES.iter().any(|it| it.name == name.text) =>
            {
                return Inferred::item(name.span, self.names.sense(name));
            }
            ("claims", _) => return Inferred::claims(name.span),
            ("point", _) => Builtin::Point,
            ("distance", _) => Builtin::Distance,
            ("quirk", _) => return Inferred::new(name.span, Unit::Plain, Numbers::UNIT),
            ("chance", &[p]) => {
                let expected = Expected::word("chance", Unit::Plain, Scale::Probability);
                self.pair(expected, Relation::Setting, p);
                return unknown;
            }
            ("random", &[low, high]) => {
                self.pair_both(low, Relation::Alternative, high);
                let ends = [low.numbers, high.numbers, Numbers::UNIT];
                return Inferred {
                    numbers: ranges::apply(Builtin::Lerp, &ends),
                    ..low.either(high)
                };
            }
            (name, _) => match SIGNATURES.iter().find(|it| it.name == name) {
                Some(signature) => signature.builtin,
                None => return unknown,
            },
        };
        let Some((&first, others)) = given.split_first() else { return unknown };
        let numbers: Vec<_> = given.iter().map(|it| it.numbers).collect();
        let numbers = ranges::apply(builtin, &numbers);
        let plain = Inferred::new(name.span, Unit::Plain, numbers);
        let coordinate = Inferred { scale: Scale::Of(self.coordinates), ..unknown };
        let value = match builtin {
            Builtin::Abs | Builtin::Floor | Builtin::Ceil | Builtin::Round => first.either(first),
            Builtin::Exp | Builtin::Ln | Builtin::Sin | Builtin::Cos => plain,
            Builtin::Sqrt => unknown,
            Builtin::Min | Builtin::Max | Builtin::Clamp => {
                others.iter().fold(first, |all, &next| {
                    self.pair_both(all, Relation::Bound, next);
                    let mut value = all.either(next);
                    value.figure = value.figure.map(|it| it.at_most(Fit::Part));
                    value
                })
            }
            Builtin::Mod => match (first.unit, others[0].unit) {
                (Unit::Plain | Unit::Days(_), Unit::Plain) => plain,
                (Unit::Elapsed(_), Unit::Duration) => Inferred { unit: first.unit, ..unknown },
                (_, Unit::Duration) => Inferred { unit: Unit::Elapsed(Clock::Dial), ..unknown },
                _ => unknown,
            },
            Builtin::Lerp => {
                self.pair_both(first, Relation::Alternative, others[0]);
                first.either(others[0])
            }
            Builtin::Linear | Builtin::Smoothstep | Builtin::Trapezoid => {
                others.iter().for_each(|&edge| self.pair(first.expects(), Relation::Edge, edge));
                plain
            }
            Builtin::Logistic => {
                self.pair(first.expects(), Relation::Edge, others[0]);
                plain
            }
            Builtin::Point => {
                given.iter().for_each(|&it| self.pair(coordinate.expects(), Relation::Given, it));
                return unknown;
            }
            Builtin::Distance => {
                return Inferred { numbers: Numbers::between(0.0, f64::INFINITY), ..coordinate };
            }
        };
        Inferred { numbers, ..value }
    }
}
