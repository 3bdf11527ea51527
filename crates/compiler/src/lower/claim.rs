//! Claims: the lines that make them, and the call that counts them.

use super::Lowering;
use super::call::Argument;
use super::context::ExprContext;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Kind;
use crate::syntax::ast::{Claim, Claimed, Name, Path};
use temperament_runtime::ir::{self, ClaimedAs, Constant, NodeId, Op, Type};

/// One of the two parts that name a claim.
enum Named {
    Target(u32),
    Variant(ClaimedAs),
}

impl<'a> Lowering<'a> {
    pub(super) fn claim(
        &mut self,
        context: ExprContext<'a, '_>,
        claim: &'a Claim,
        line: Span,
    ) -> Option<ir::Claim> {
        let Claim { subject, variant, limit } = claim;
        let first = self.claimed(context, subject);
        let second =
            variant.as_ref().map(|it| (self.claimed(context, it), context.ast[it.value].span));
        let limit = limit.map(|id| self.placed(context, id, Type::Number, "`up to`"));
        let (target, variant) = match (first?, second) {
            (Named::Target(target), None) => (Some(target), None),
            (Named::Variant(variant), None) => (None, Some(variant)),
            (Named::Target(target), Some((Some(Named::Variant(variant)), _))) => {
                (Some(target), Some(variant))
            }
            (_, Some((None, _))) => return None,
            (Named::Target(_), Some((Some(Named::Target(_)), span))) => {
                let error = Diagnostic::error(
                    Code::BadClaim,
                    span,
                    "after `as` stands a variant, but this is an item",
                );
                return self
                    .report
                    .fail(error.with_help("give each item a `claim` line of its own"));
            }
            (Named::Variant(_), Some(_)) => {
                let span = context.ast[subject.value].span;
                let error = Diagnostic::error(
                    Code::BadClaim,
                    span,
                    "before `as` stands an item, but this is a variant",
                );
                return self.report.fail(
                    error.with_help("name a `for` variable over a sense, or remove the `as`"),
                );
            }
        };
        Some(ir::Claim { place: self.place(line), target, variant, limit: super::optional(limit)? })
    }

    fn claimed(&mut self, context: ExprContext<'a, '_>, claimed: &'a Claimed) -> Option<Named> {
        let Claimed { path: Path { owner, name }, value } = claimed;
        let is_target =
            context.locals?.by_name.get(name.as_str()).is_some_and(|it| it.kind == Kind::Target);
        // No other value could be meant here, so none hides a variant.
        let node = match owner {
            None if !is_target && self.vocabulary.variants.contains_key(name.as_str()) => {
                self.bare_variant(name)?
            }
            _ => self.expression(context, *value)?,
        };
        match (self.op(node), self.ty(node)) {
            (&Op::Local(target), Type::Item(_)) if is_target => Some(Named::Target(target)),
            (&Op::Local(target), Type::Enum(_)) if is_target => {
                Some(Named::Variant(ClaimedAs::Target(target)))
            }
            (&Op::Constant(Constant::Variant(of, index)), _) => {
                self.note_folded(node);
                Some(Named::Variant(ClaimedAs::Variant(of, index)))
            }
            (_, ty) => {
                let span = context.ast[*value].span;
                let text = self.excerpt(span);
                let message =
                    format!("a claim names a `for` variable or a variant, but `{text}` is neither");
                let help = match ty {
                    Type::Item(_) | Type::Enum(_) => format!(
                        "give the motive `for x in {}` and `when x == {text}`, and claim `x`",
                        self.spell(ty)
                    ),
                    _ => "write `claim b` for a target, or `claim voice` for a variant of an enum"
                        .into(),
                };
                self.report.fail(Diagnostic::error(Code::BadClaim, span, message).with_help(help))
            }
        }
    }

    /// `claims(b)` or `claims(voice)`.
    pub(super) fn claims(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Option<NodeId> {
        let &[(node, place)] = arguments else {
            return self.miscounted(name, 1, arguments.len(), span, "claims(item as variant)");
        };
        match self.ty(node?) {
            Type::Item(_) => self.count_claims(node, None, span),
            Type::Enum(_) => self.count_claims(None, node, span),
            other => {
                let message = format!(
                    "`claims` needs an item or a variant, but this is {}",
                    self.describe(other)
                );
                let help = "give it what a `claim` line names; in a test, an item is written as in `beds(7)`";
                self.report
                    .fail(Diagnostic::error(Code::TypeMismatch, place, message).with_help(help))
            }
        }
    }

    pub(super) fn claims_as(
        &mut self,
        item: Argument,
        variant: Argument,
        span: Span,
    ) -> Option<NodeId> {
        let item = item.0.and_then(|node| self.any_item(node, item.1, "`claims`"));
        let ty = self.ty(variant.0?);
        if !matches!(ty, Type::Enum(_)) {
            let message = format!("`as` needs a variant, but this is {}", self.describe(ty));
            let help =
                "write a variant, with its enum's name if a value hides it, as in `Slot.melee`";
            return self
                .report
                .fail(Diagnostic::error(Code::TypeMismatch, variant.1, message).with_help(help));
        }
        self.count_claims(Some(item?), variant.0, span)
    }

    fn count_claims(
        &mut self,
        item: Option<NodeId>,
        variant: Option<NodeId>,
        span: Span,
    ) -> Option<NodeId> {
        if self.own.owner.is_none() && self.testing.is_none() {
            let error = Diagnostic::error(
                Code::OutOfScope,
                span,
                "`claims` works only in an archetype or a test",
            );
            return self.report.fail(error.with_help("move this into an archetype"));
        }
        Some(self.node(Op::Claims { item, variant }, Type::Number, span))
    }
}
