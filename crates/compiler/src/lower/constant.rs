//! Constants, and what is made of them: ranges, defaults and rolls.

use super::context::ExprContext;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Set;
use crate::syntax::ast::{self, Bounds, ExprId, Initial, TypeKind, Variable};
use temperament_runtime::ir::{Builtin, Constant, NodeId, Op, Range, Slot, Trait, Type};

impl<'a> Lowering<'a> {
    /// The value of a node that reads nothing.
    pub(super) fn fold(&mut self, node: NodeId, span: Span) -> Option<Constant> {
        self.note_folded(node);
        if let Op::Constant(constant) = self.op(node) {
            return Some(*constant);
        }
        match self.ir.constant(node) {
            Ok(Some(constant)) => Some(constant),
            Ok(None) => {
                let error = Diagnostic::error(Code::NotConstant, span, "this must be constant");
                self.report.fail(error.with_help("write a number or a `const`"))
            }
            Err(error) => self.report.fail(crate::compilation::refusal(&error, span)),
        }
    }

    /// The value of a number that happens to be constant.
    pub(super) fn known_number(&mut self, node: NodeId, span: Span) -> Option<f64> {
        if self.reads(node) == Reads::Nothing { number(self.fold(node, span)?) } else { None }
    }

    /// A constant that must be finite. `what` says what it is.
    pub(super) fn finite(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        ty: Type,
        what: &'static str,
    ) -> Option<Constant> {
        let node = self.typed(context.fixed(Reads::Nothing, what), id, ty, what)?;
        self.finite_value(node, context.ast[id].span, what)
    }

    pub(super) fn finite_value(
        &mut self,
        node: NodeId,
        span: Span,
        what: &str,
    ) -> Option<Constant> {
        let constant = self.fold(node, span)?;
        let is_finite = match constant {
            Constant::Number(number) => number.is_finite(),
            Constant::Point(x, y, z) => [x, y, z].iter().all(|axis| axis.is_finite()),
            Constant::Bool(_) | Constant::Variant(..) | Constant::Nothing(_) => true,
        };
        if !is_finite {
            let error = Diagnostic::error(
                Code::BadValue,
                span,
                format!("{what} must be finite, but this is not"),
            );
            return self.report.fail(
                error.with_help("look for a division by 0, or the root of a negative number"),
            );
        }
        Some(constant)
    }

    pub(super) fn finite_number(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        what: &'static str,
    ) -> Option<f64> {
        number(self.finite(context, id, Type::Number, what)?)
    }

    pub(super) fn range(
        &mut self,
        context: ExprContext<'a, '_>,
        bounds: Bounds,
        what: &'static str,
    ) -> Option<Range> {
        let mut end = |id: Option<ExprId>, open| {
            id.map_or(Some(open), |id| self.finite_number(context, id, what))
        };
        let low = end(bounds.low, f64::NEG_INFINITY);
        let high = end(bounds.high, f64::INFINITY);
        let (low, high) = low.zip(high)?;
        if let Some((first, last)) = bounds.low.zip(bounds.high).filter(|_| low > high) {
            let first = context.ast[first].span;
            let last = context.ast[last].span;
            let message = format!("{what} runs from low to high, but {low} is above {high}");
            let help = format!("write `{}..{}`", self.excerpt(last), self.excerpt(first));
            return self
                .report
                .fail(Diagnostic::error(Code::BadValue, first.to(last), message).with_help(help));
        }
        Some(Range { low, high })
    }

    /// The range that a type gives, if it gives one.
    pub(super) fn range_of(&mut self, written: Option<&'a ast::Type>) -> Range {
        let Some(ast::Type { kind: TypeKind::Range(bounds), span }) = written else {
            return Range::ANY;
        };
        self.range(self.context(*span), *bounds, "a range").unwrap_or(Range::ANY)
    }

    pub(super) fn clamped(&mut self, mut node: NodeId, range: Range, span: Span) -> NodeId {
        for (builtin, bound) in [(Builtin::Max, range.low), (Builtin::Min, range.high)] {
            if bound.is_finite() {
                let bound = self.literal(Constant::Number(bound), span);
                node = self.node(Op::Builtin(builtin, vec![node, bound]), Type::Number, span);
            }
        }
        node
    }

    /// A stored value of the type `ty`, which is `written` resolved, and its roll if it has one.
    pub(super) fn slot(
        &mut self,
        variable: &'a Variable,
        written: Option<&'a ast::Type>,
        ty: Option<Type>,
    ) -> (Slot, Option<Range>) {
        let name = &variable.name;
        let range = self.range_of(written);
        let context = self.context(name.span);
        let mut default = None;
        let mut roll = None;
        match (variable.default, ty) {
            (Some(Initial::Value(id)), Some(ty))
                if written.is_some() || !self.lacks_type(context, variable, id) =>
            {
                default = self.finite(context, id, ty, "a default");
            }
            (Some(Initial::Roll(low, high)), Some(Type::Number)) => {
                roll = self.range(context, Bounds { low: Some(low), high: Some(high) }, "a roll");
            }
            (Some(Initial::Roll(low, high)), Some(ty)) => {
                let message =
                    format!("only a number can be rolled, but `{name}` is {}", self.describe(ty));
                let error = Diagnostic::error(
                    Code::TypeMismatch,
                    context.ast[low].span.to(context.ast[high].span),
                    message,
                );
                self.report.add(error.with_help("roll a number, and compare it in a `let`"));
            }
            _ => {}
        }
        let default = match default.unwrap_or(initial(ty.unwrap_or(Type::Number))) {
            Constant::Number(number) => Constant::Number(number.clamp(range.low, range.high)),
            other => other,
        };
        (Slot { name: name.text.clone(), range, default, place: self.place(name.span) }, roll)
    }

    /// A trait is a slot, but for the default `chance(…)`.
    pub(super) fn own_trait(
        &mut self,
        variable: &'a Variable,
        written: Option<&'a ast::Type>,
        ty: Option<Type>,
    ) -> Trait {
        let name = &variable.name;
        let context = self.context(name.span);
        if let Some(Initial::Value(id)) = variable.default
            && let ast::ExprKind::Call(word, arguments) = &context.ast[id].kind
            && word.text == "chance"
            && self.lookup(Set::Function, "chance").is_none()
        {
            let span = context.ast[id].span;
            let chance = match (ty, &arguments[..]) {
                (None, _) => None,
                (Some(Type::Bool), &[odds]) => self.odds(context, odds, "a trait's `chance`"),
                (Some(Type::Bool), _) => {
                    self.miscounted(word, 1, arguments.len(), span, "chance(25%)")
                }
                (Some(ty), _) => {
                    let message =
                        format!("`chance` gives a `bool`, but `{name}` is {}", self.describe(ty));
                    let error = Diagnostic::error(Code::TypeMismatch, span, message)
                        .with_help(format!("write `{name}: bool`"));
                    let after_name = Span { start: name.span.end, ..name.span };
                    self.report.fail(if written.is_none() {
                        error.with_fix(after_name, ": bool")
                    } else {
                        error
                    })
                }
            };
            let place = self.place(name.span);
            let slot = Slot {
                name: name.text.clone(),
                range: Range::ANY,
                default: Constant::Bool(false),
                place,
            };
            return Trait { slot, roll: None, chance };
        }
        let (slot, roll) = self.slot(variable, written, ty);
        Trait { slot, roll, chance: None }
    }

    /// A constant from 0 to 1.
    pub(super) fn odds(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        what: &'static str,
    ) -> Option<f64> {
        let odds = self.finite_number(context, id, what)?;
        if (0.0..=1.0).contains(&odds) {
            return Some(odds);
        }
        let message = format!("{what} must be from 0% to 100%, but this is {}%", odds * 100.0);
        let help = format!(
            "write a percentage, as in `{}%`",
            if (1.0..=100.0).contains(&odds) { odds } else { 25.0 }
        );
        self.report
            .fail(Diagnostic::error(Code::BadValue, context.ast[id].span, message).with_help(help))
    }

    /// A constant whole number within these bounds.
    pub(super) fn whole_number(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        what: &'static str,
        bounds: std::ops::RangeInclusive<u32>,
    ) -> Option<u32> {
        let number = self.finite_number(context, id, what)?;
        let (low, high) = bounds.into_inner();
        if number.fract() == 0.0 && (f64::from(low)..=f64::from(high)).contains(&number) {
            return Some(number as u32);
        }
        let message =
            format!("{what} must be a whole number from {low} to {high}, but this is {number}");
        let help = format!("write `{}`", number.round().clamp(low.into(), high.into()).abs());
        self.report
            .fail(Diagnostic::error(Code::BadValue, context.ast[id].span, message).with_help(help))
    }

    pub(super) fn has_bad_default(&self, variable: &Variable) -> bool {
        let Some(Initial::Value(id)) = variable.default else { return false };
        self.report.has(self.context(variable.name.span).ast[id].span)
    }

    /// Reports `input alert = true`, whose mistake is the missing type and not the default.
    fn lacks_type(
        &mut self,
        context: ExprContext<'a, '_>,
        variable: &Variable,
        default: ExprId,
    ) -> bool {
        if matches!(context.ast[default].kind, ast::ExprKind::Number(_)) {
            return false;
        }
        let Some(node) = self.expression(context.fixed(Reads::Nothing, "a default"), default)
        else {
            return true;
        };
        let name = &variable.name;
        let ty = self.ty(node);
        if ty == super::item::NOTHING {
            self.expect(Some(node), context.ast[default].span, Type::Number, || {
                format!("without a type, `{name}`")
            });
        } else if ty != Type::Number {
            let message =
                format!("without a type `{name}` is a number, but this is {}", self.describe(ty));
            let error = Diagnostic::error(Code::TypeMismatch, context.ast[default].span, message)
                .with_help(format!("write `{name}: {}`", self.spell(ty)))
                .with_fix(
                    Span { start: name.span.end, ..name.span },
                    format!(": {}", self.spell(ty)),
                );
            self.report.add(error);
        }
        ty != Type::Number
    }
}

pub fn number(constant: Constant) -> Option<f64> {
    match constant {
        Constant::Number(number) => Some(number),
        _ => None,
    }
}

pub fn initial(ty: Type) -> Constant {
    match ty {
        Type::Number => Constant::Number(0.0),
        Type::Item(sense) => Constant::Nothing(sense),
        Type::Bool => Constant::Bool(false),
        Type::Point => Constant::Point(0.0, 0.0, 0.0),
        Type::Enum(of) => Constant::Variant(of, 0),
    }
}
