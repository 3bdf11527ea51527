//! The walk over an expression, and its operators.

use super::context::{ExprContext, Local};
use super::item::NOTHING;
use super::{Lowering, Reads, names};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Kind;
use crate::syntax::ast::{self, Aggregate, Ast, ExprId, ExprKind, Link, Name, Operator, Unit};
use temperament_runtime::ir::{Binary, Constant, Fold, NodeId, Op, Placed, Type};
use temperament_runtime::limits::MAX_NESTING;

/// An enclosing aggregate's variable.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub name: &'a Name,
    pub local: Local,
}

/// The walk keeps its own stack, so that the deepest legal expression fits any thread.
enum Task {
    Enter(ExprId),
    /// Its operands' results are the last of this many.
    Leave(ExprId, usize),
    /// An operand that has been reported already.
    Skip,
}

impl<'a> Lowering<'a> {
    pub(super) fn expression(
        &mut self,
        context: ExprContext<'a, '_>,
        root: ExprId,
    ) -> Option<NodeId> {
        if self.is_too_large(context.ast[root].span) {
            return None;
        }
        let mut tasks = Vec::new();
        let mut results = Vec::new();
        let mut loops = Vec::from_iter(context.recipient);
        let mut next = Some(Task::Enter(root));
        while let Some(task) = next {
            let (id, node) = match task {
                Task::Enter(id) => (id, self.enter(context, id, &mut tasks, &mut loops)),
                Task::Leave(id, count) => {
                    let first = results.len() - count;
                    let node = self.leave(context, id, &results[first..], &mut loops);
                    results.truncate(first);
                    (id, Some(node))
                }
                Task::Skip => (root, Some(None)),
            };
            next = tasks.pop();
            if let Some(node) = node {
                let node = node.and_then(|node| self.admit(context, id, node, loops.is_empty()));
                if next.is_none() {
                    return node;
                }
                results.push(node);
            }
        }
        None
    }

    /// An expression that must have this type. `what` says who needs it.
    pub(super) fn typed(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        ty: Type,
        what: &str,
    ) -> Option<NodeId> {
        let node = self.expression(context, id);
        self.expect(node, context.ast[id].span, ty, || what.into())
    }

    pub(super) fn placed(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        ty: Type,
        what: &str,
    ) -> Option<Placed> {
        let known = self.ir.nodes.len();
        let node = self.typed(context, id, ty, what)?;
        let node = self.note_setting(context, id, node, known, None);
        Some(Placed(node, self.place(context.ast[id].span)))
    }

    /// Gives the result of an expression that has no operands to wait for.
    fn enter(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        tasks: &mut Vec<Task>,
        loops: &mut Vec<Loop<'a>>,
    ) -> Option<Option<NodeId>> {
        let ast::Expr { kind, span } = &context.ast[id];
        if let Some(number) = self.varied(*span) {
            return Some(Some(self.literal(Constant::Number(number), *span)));
        }
        match kind {
            ExprKind::Number(it) if it.unit == Unit::GameDuration => {
                return Some(Some(self.game_time(it.value, *span)));
            }
            ExprKind::Number(it) => {
                return Some(Some(self.literal(Constant::Number(it.value), *span)));
            }
            ExprKind::Bool(it) => return Some(Some(self.literal(Constant::Bool(*it), *span))),
            ExprKind::Error => return Some(None),
            ExprKind::Name(name) => {
                let context =
                    if is_item(context.ast, id) { context.with_item(id) } else { context };
                return Some(self.value(context, loops, name));
            }
            ExprKind::Field(of, variant) => {
                if let Some(symbol) = self.enum_named(context, loops, *of) {
                    return Some(self.variant(context.ast[*of].span, symbol, variant, *span));
                }
            }
            ExprKind::Call(name, arguments) if self.takes_a_name(context, name) => {
                return Some(self.call_on_name(context, name, arguments, *span));
            }
            ExprKind::Call(name, arguments) if self.names_an_item(context, name) => {
                return Some(self.item_by_id(context, loops, name, arguments, *span));
            }
            ExprKind::ShareIn(it) => return Some(self.share(&it.action, Some(&it.entry), *span)),
            ExprKind::Aggregate(aggregate) => loops.push(self.open_loop(&aggregate.target)),
            ExprKind::Chain(first, links) => {
                tasks.push(Task::Leave(id, links.len() + 1));
                for link in links.iter().rev() {
                    let is_unit = self.divides_by_unit(context, loops, link);
                    tasks.push(if is_unit { Task::Skip } else { Task::Enter(link.operand) });
                }
                tasks.push(Task::Enter(*first));
                return None;
            }
            _ => {}
        }
        let operands = kind.operands();
        tasks.push(Task::Leave(id, operands.len()));
        tasks.extend(operands.into_iter().rev().map(Task::Enter));
        None
    }

    fn leave(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        operands: &[Option<NodeId>],
        loops: &mut Vec<Loop<'a>>,
    ) -> Option<NodeId> {
        let ast = context.ast;
        let span = context.ast[id].span;
        match &ast[id].kind {
            ExprKind::Field(_, field) => self.field(operands[0]?, field, span),
            ExprKind::Call(name, arguments) => {
                let spans = arguments.iter().map(|&argument| ast[argument].span);
                let arguments: Vec<_> = operands.iter().copied().zip(spans).collect();
                self.call(context, loops, name, &arguments, span)
            }
            ExprKind::Aggregate(aggregate) => {
                let variable = loops.pop()?.local.node;
                self.aggregate(context, aggregate, variable, operands, span)
            }
            ExprKind::ClaimsAs(_, item, variant) => self.claims_as(
                (operands[0], ast[*item].span),
                (operands[1], ast[*variant].span),
                span,
            ),
            ExprKind::Negate(inner) => {
                let is_point = self.ty(operands[0]?) == Type::Point;
                let ty = if is_point { Type::Point } else { Type::Number };
                let node = self.expect(operands[0], ast[*inner].span, ty, || "`-`".into())?;
                Some(self.node(Op::Negate(node), ty, span))
            }
            ExprKind::Not(inner) => {
                let node =
                    self.expect(operands[0], ast[*inner].span, Type::Bool, || "`not`".into())?;
                Some(self.node(Op::Not(node), Type::Bool, span))
            }
            ExprKind::Chain(first, links) => {
                let mut left = (operands[0], ast[*first].span);
                for (link, &right) in links.iter().zip(&operands[1..]) {
                    let right = (right, ast[link.operand].span);
                    left = (self.binary(link, left, right), left.1.to(right.1));
                }
                left.0
            }
            ExprKind::If(condition, _, otherwise) => {
                let condition =
                    self.expect(operands[0], ast[*condition].span, Type::Bool, || "`if`".into());
                let ty = self.common_type(operands[1]?, operands[2]);
                let then = self.expect(operands[1], span, ty, String::new)?;
                let what = || "to match its `then`, this `else`".into();
                let otherwise = self.expect(operands[2], ast[*otherwise].span, ty, what)?;
                Some(self.node(Op::If(condition?, then, otherwise), ty, span))
            }
            _ => *operands.first()?,
        }
    }

    /// Refuses what reads too much, at the very name that does, and notes what a guard shows.
    fn admit(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        node: NodeId,
        is_outside: bool,
    ) -> Option<NodeId> {
        let ast::Expr { kind, span } = &context.ast[id];
        if let Some((most, what)) = context.fixed.filter(|(most, _)| self.reads(node) > *most) {
            let text = self.excerpt(*span);
            let (message, help) = match most {
                Reads::Nothing => (
                    format!("{what} must be constant, but `{text}` is not"),
                    "write a number or a `const`",
                ),
                _ => (
                    format!("{what} may read only constants and traits, but `{text}` can change"),
                    "write a number, a `const` or a trait",
                ),
            };
            return self
                .report
                .fail(Diagnostic::error(Code::NotConstant, *span, message).with_help(help));
        }
        if context.is_flow && self.facts[node.0 as usize].throws_dice {
            let message = format!("a flow can't use dice, but `{}` does", self.excerpt(*span));
            let help = "`remember` the roll in a memory and read that, or roll a trait";
            return self
                .report
                .fail(Diagnostic::error(Code::MisplacedDice, *span, message).with_help(help));
        }
        let is_part = matches!(
            kind,
            ExprKind::Name(_)
                | ExprKind::Field(..)
                | ExprKind::Call(..)
                | ExprKind::Aggregate(_)
                | ExprKind::ClaimsAs(..)
        );
        if context.is_guard && is_outside && is_part {
            // A variant and a `point(1, 2)` would only repeat their own text.
            let is_plain = self.reads(node) == Reads::Nothing
                && matches!(self.ty(node), Type::Enum(_) | Type::Point);
            if !is_plain && !matches!(self.ty(node), Type::Item(_)) {
                self.shown.push((*span, node));
            }
        }
        Some(node)
    }

    fn binary(
        &mut self,
        link: &Link,
        left: (Option<NodeId>, Span),
        right: (Option<NodeId>, Span),
    ) -> Option<NodeId> {
        use Type::{Bool, Number, Point};
        let types = (left.0.map(|it| self.ty(it)), right.0.map(|it| self.ty(it)));
        let operator = operator(link.operator);
        let (wants_left, wants_right, result) = match (operator, types) {
            (Binary::And | Binary::Or, _) => (Bool, Bool, Bool),
            (Binary::Equal | Binary::NotEqual, _) => {
                let ty = self.common_type(left.0?, right.0);
                (ty, ty, Bool)
            }
            (Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual, _) => {
                (Number, Number, Bool)
            }
            (Binary::Add | Binary::Subtract, (Some(Point), _) | (None, Some(Point))) => {
                (Point, Point, Point)
            }
            (Binary::Multiply | Binary::Divide, (Some(Point), _)) => (Point, Number, Point),
            (Binary::Multiply, (_, Some(Point))) => (Number, Point, Point),
            _ => (Number, Number, Number),
        };
        let what = || match operator {
            Binary::Equal | Binary::NotEqual => {
                format!("to match its left side, `{}`", link.operator.as_str())
            }
            _ => format!("`{}`", link.operator.as_str()),
        };
        let a = self.expect(left.0, left.1, wants_left, what);
        // Two sides of the same wrong type are one mistake.
        if a.is_none() && types.0 == types.1 {
            return None;
        }
        let b = self.expect(right.0, right.1, wants_right, what);
        Some(self.node(Op::Binary(operator, a?, b?), result, left.1.to(right.1)))
    }

    /// The first one's type, unless that is `nothing` and the second tells of which sense.
    fn common_type(&self, first: NodeId, second: Option<NodeId>) -> Type {
        match (self.ty(first), second.map(|it| self.ty(it))) {
            (NOTHING, Some(ty @ Type::Item(_))) => ty,
            (ty, _) => ty,
        }
    }

    pub(super) fn open_loop(&mut self, target: &'a ast::Target) -> Loop<'a> {
        let name = &target.variable;
        // A `let` that holds an aggregate may be read inside any other, so no number is used twice.
        let number = MAX_NESTING as u32 + self.aggregates;
        self.aggregates += 1;
        let sense = self.find_index(&target.sense, &names::SENSE);
        let node = sense.map(|sense| self.node(Op::Local(number), Type::Item(sense), name.span));
        self.mention(name.span, name.span, node);
        Loop { name, local: Local { span: name.span, kind: Kind::Target, node, from: 0 } }
    }

    fn aggregate(
        &mut self,
        context: ExprContext<'a, '_>,
        aggregate: &Aggregate,
        variable: Option<NodeId>,
        operands: &[Option<NodeId>],
        span: Span,
    ) -> Option<NodeId> {
        let mut operands = operands.iter().copied();
        let mut part = |id: Option<ExprId>, ty, word: &str| match id {
            Some(id) => self
                .expect(operands.next()?, context.ast[id].span, ty, || format!("`{word}`"))
                .map(Some),
            None => Some(None),
        };
        let value = part(aggregate.value, Type::Number, aggregate.fold.as_str());
        let (value, filter) = value.zip(part(aggregate.filter, Type::Bool, "where"))?;
        let (&Op::Local(local), Type::Item(sense)) = (self.op(variable?), self.ty(variable?))
        else {
            return None;
        };
        let (fold, ty) = match aggregate.fold {
            ast::Fold::Sum => (Fold::Sum, Type::Number),
            ast::Fold::Mean => (Fold::Mean, Type::Number),
            ast::Fold::Min => (Fold::Min, Type::Number),
            ast::Fold::Max => (Fold::Max, Type::Number),
            ast::Fold::Count => (Fold::Count, Type::Number),
            ast::Fold::Any => (Fold::Any, Type::Bool),
            ast::Fold::ArgMax => (Fold::ArgMax, Type::Item(sense)),
            ast::Fold::ArgMin => (Fold::ArgMin, Type::Item(sense)),
        };
        Some(self.node(Op::Aggregate { fold, sense, local, value, filter }, ty, span))
    }

    pub(super) fn op(&self, node: NodeId) -> &Op {
        &self.ir.nodes[node.0 as usize].0
    }
}

fn operator(operator: Operator) -> Binary {
    match operator {
        Operator::Or => Binary::Or,
        Operator::And => Binary::And,
        Operator::Equal => Binary::Equal,
        Operator::NotEqual => Binary::NotEqual,
        Operator::Less => Binary::Less,
        Operator::LessOrEqual => Binary::LessOrEqual,
        Operator::Greater => Binary::Greater,
        Operator::GreaterOrEqual => Binary::GreaterOrEqual,
        Operator::Add => Binary::Add,
        Operator::Subtract => Binary::Subtract,
        Operator::Multiply => Binary::Multiply,
        Operator::Divide | Operator::Per => Binary::Divide,
        Operator::Power => Binary::Power,
    }
}

/// Whether what is done with a name shows it to be an item. An expression follows its last operand.
fn is_item(ast: &Ast, id: ExprId) -> bool {
    ast.exprs.get(id.0 as usize + 1).is_some_and(|next| match &next.kind {
        ExprKind::Field(of, field) => *of == id && !matches!(field.as_str(), "x" | "y" | "z"),
        ExprKind::Call(name, arguments) => name.text == "sensed" && arguments[..] == [id],
        _ => false,
    })
}
