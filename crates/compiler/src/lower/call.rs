//! Calls: of the program's functions and curves, of the prelude, and of what is built in.

use super::Lowering;
use super::builtin::{BUILTINS, Builtin, Form};
use super::context::ExprContext;
use super::expression::Loop;
use super::names::{EVENT, FUNCTION, MOTIVE};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::source::PRELUDE;
use crate::syntax::ast::{Declaration, ExprId, ExprKind, Function, Name};
use temperament_runtime::ir::{self, Binary, NodeId, Op, Type};
use temperament_runtime::text::count;

pub(super) type Argument = (Option<NodeId>, Span);

impl<'a> Lowering<'a> {
    pub(super) fn call(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        name: &'a Name,
        arguments: &[Argument],
        span: Span,
    ) -> Option<NodeId> {
        if let Some(symbol) = self.symbol(context, Set::Function, name) {
            self.refer(name.span, symbol.span, None);
            let index = symbol.index()?;
            if symbol.kind == Kind::Function {
                return self.call_function(index, name, arguments, span);
            }
            let nodes =
                self.arguments(name, arguments, &[Type::Number], span, |_| format!("{name}(x)"))?;
            return Some(self.node(Op::Curve(index, nodes[0]), Type::Number, span));
        }
        if self.is_lost(name) {
            return None;
        }
        if let Some(builtin) = Builtin::named(name.as_str()) {
            return self.call_builtin(context, loops, builtin, name, arguments, span);
        }
        if let Some(function) = self.prelude_functions().find(|it| it.name.text == name.text) {
            self.mention(name.span, function.name.span, None);
            if !self.prelude.contains_key(name.as_str()) {
                let index = self.function(function);
                self.prelude.insert(name.as_str(), index);
            }
            return self.call_function(self.prelude[name.as_str()]?, name, arguments, span);
        }
        let prelude = self.prelude_functions().map(|function| function.name.as_str());
        let also: Vec<_> = BUILTINS.iter().map(|builtin| builtin.name).chain(prelude).collect();
        self.unknown(name, &FUNCTION, &also);
        None
    }

    /// Whether this is `since`, `doing` or `share`, whose argument is not an expression.
    pub(super) fn takes_a_name(&self, context: ExprContext<'a, '_>, name: &'a Name) -> bool {
        matches!(name.as_str(), "since" | "doing" | "share")
            && self.symbol(context, Set::Function, name).is_none()
            && !self.is_lost(name)
    }

    pub(super) fn call_on_name(
        &mut self,
        context: ExprContext<'a, '_>,
        name: &'a Name,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<NodeId> {
        let builtin = Builtin::named(name.as_str())?;
        let argument = match arguments.iter().map(|&id| &context.ast[id].kind).collect::<Vec<_>>()[..]
        {
            [ExprKind::Name(argument)] => argument,
            [ExprKind::Error] => return None,
            _ => {
                let message = format!("`{name}` takes one name");
                let error = Diagnostic::error(Code::WrongArguments, span, message);
                return self.report.fail(error.with_help(format!("write `{}`", builtin.usage())));
            }
        };
        let (op, ty) = match builtin.form {
            Form::Since => (Op::Since(self.find_index(argument, &EVENT)?), Type::Number),
            Form::Doing if self.own.owner.is_none() && self.testing.is_none() => {
                let error =
                    Diagnostic::error(Code::OutOfScope, span, "`doing` works only in an archetype");
                return self
                    .report
                    .fail(error.with_help("move this into the archetype that has the motive"));
            }
            Form::Doing => (Op::Doing(self.find_index(argument, &MOTIVE)?), Type::Bool),
            _ => return self.share(argument, None, span),
        };
        Some(self.node(op, ty, span))
    }

    /// Whether this is `people(…)`. Any function of that name wins, but for the newest built-ins.
    pub(super) fn names_an_item(&self, context: ExprContext<'a, '_>, name: &'a Name) -> bool {
        let yields = |it: &Builtin| matches!(it.form, Form::Sensed | Form::Claims | Form::Fold);
        self.symbol(context, Set::Value, name).is_some_and(|it| it.kind == Kind::Sense)
            && self.symbol(context, Set::Function, name).is_none()
            && !self.is_lost(name)
            && Builtin::named(name.as_str()).is_none_or(yields)
            && self.prelude_functions().all(|it| it.name.text != name.text)
    }

    /// Whether an unreadable line declares a function that would shadow the built-in one.
    fn is_lost(&self, name: &Name) -> bool {
        [&self.own, &self.program]
            .iter()
            .any(|names| names.gaps.names(Set::Function, name.as_str()))
    }

    fn prelude_functions(&self) -> impl Iterator<Item = &'a Function> + use<'a> {
        self.sources[PRELUDE].ast.declarations.iter().filter_map(|line| match &line.kind {
            Declaration::Function(function) => Some(function),
            _ => None,
        })
    }

    fn call_function(
        &mut self,
        index: u32,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Option<NodeId> {
        let ir::Function { parameters, body, .. } = &self.ir.functions[index as usize];
        let parameters = parameters.clone();
        let ty = self.ty(*body);
        let usage = |this: &Self| {
            format!("{name}({})", this.vocabulary.parameters[index as usize].join(", "))
        };
        let nodes = self.arguments(name, arguments, &parameters, span, usage)?;
        Some(self.node(Op::Call(index, nodes), ty, span))
    }

    fn call_builtin(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        builtin: &Builtin,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Option<NodeId> {
        let types = match builtin.form {
            Form::Numbers(_, least, most) => vec![Type::Number; arguments.len().clamp(least, most)],
            Form::Distance => vec![Type::Point; 2],
            Form::Chance => vec![Type::Number],
            Form::Random => vec![Type::Number; 2],
            Form::Quirk | Form::Targeting | Form::Sensed => {
                vec![self.item_argument(name, arguments)?]
            }
            Form::Claims => return self.claims(name, arguments, span),
            _ => {
                // An argument such as a bare sense has been reported, with this very help.
                arguments.iter().try_for_each(|(node, _)| node.map(drop))?;
                let message = format!("`{name}` goes through the items of a sense");
                let error = Diagnostic::error(Code::WrongArguments, span, message);
                return self.report.fail(error.with_help(format!("write `{}`", builtin.usage())));
            }
        };
        let nodes = self.arguments(name, arguments, &types, span, |_| builtin.usage())?;
        let (op, ty) = match builtin.form {
            Form::Numbers(op @ ir::Builtin::Point, ..) => (Op::Builtin(op, nodes), Type::Point),
            Form::Numbers(op, ..) => (Op::Builtin(op, nodes), Type::Number),
            Form::Distance => (Op::Builtin(ir::Builtin::Distance, nodes), Type::Number),
            Form::Quirk => (Op::Quirk(nodes[0]), Type::Number),
            Form::Targeting => (Op::Targeting(nodes[0]), Type::Bool),
            Form::Sensed => (Op::Sensed(nodes[0]), Type::Bool),
            Form::Chance => (
                Op::Binary(Binary::Less, self.die(context, loops, name, span)?, nodes[0]),
                Type::Bool,
            ),
            _ => {
                let operands = vec![nodes[0], nodes[1], self.die(context, loops, name, span)?];
                (Op::Builtin(ir::Builtin::Lerp, operands), Type::Number)
            }
        };
        Some(self.node(op, ty, span))
    }

    /// The type of the one argument, which may be an item of any sense.
    fn item_argument(&mut self, name: &Name, arguments: &[Argument]) -> Option<Type> {
        let &[(node, span)] = arguments else { return Some(Type::Number) };
        let ty = self.ty(node?);
        if let Type::Item(_) = ty {
            return Some(ty);
        }
        let message =
            format!("`{name}` needs an item of a sense, but this is {}", self.describe(ty));
        let help = format!("give it a `for` variable, as in `{name}(e)`");
        self.report.fail(Diagnostic::error(Code::TypeMismatch, span, message).with_help(help))
    }

    /// Checks the count and the types of a call's arguments.
    pub(super) fn arguments(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        types: &[Type],
        span: Span,
        usage: impl Fn(&Self) -> String,
    ) -> Option<Vec<NodeId>> {
        if arguments.len() != types.len() {
            return self.miscounted(name, types.len(), arguments.len(), span, &usage(self));
        }
        let check = |(&(node, span), &ty): (&Argument, &Type)| {
            self.expect(node, span, ty, || format!("`{name}`"))
        };
        let nodes: Vec<_> = arguments.iter().zip(types).map(check).collect();
        nodes.into_iter().collect()
    }

    pub(super) fn miscounted<T>(
        &mut self,
        name: &Name,
        takes: usize,
        given: usize,
        span: Span,
        usage: &str,
    ) -> Option<T> {
        let message = format!("`{name}` takes {}, but is given {given}", count(takes, "argument"));
        let error = Diagnostic::error(Code::WrongArguments, span, message);
        self.report.fail(error.with_help(format!("write `{usage}`")))
    }

    /// A die whose rank is filled in once the whole motive is known.
    fn die(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        name: &Name,
        span: Span,
    ) -> Option<NodeId> {
        let Some((motive, targets)) = context.dice else {
            let message = format!(
                "`{name}` may be written only in a motive's `let`, `when`, `term`, `factor` and `do` lines, \
                 its durations, its claims and its stages' arguments"
            );
            let help = "move it to one of those; for a difference between agents, roll a trait: `trait luck = 0..1` \
                        or `trait lucky: bool = chance(25%)`";
            return self
                .report
                .fail(Diagnostic::error(Code::MisplacedDice, span, message).with_help(help));
        };
        let enclosing = loops.iter().map(|it| it.local.node);
        let items = targets.iter().copied().map(Some).chain(enclosing).collect::<Option<_>>()?;
        let node = self.node(Op::Die { motive, rank: 0, items }, Type::Number, span);
        self.dice.push(((context.position, span.start), node));
        Some(node)
    }
}
