//! `set` and `emit`, in reactions and stages. Tests share the checks of an `emit`.

use super::context::ExprContext;
use super::names::{EVENT, WRITTEN};
use super::{Lowering, optional};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Kind;
use crate::syntax::ast::{Assignment, Emit, ExprId, ExprKind, Name, Recipient};
use temperament_runtime::ir::{
    Constant, Effect, Message, NodeId, Op, Placed, Recipients, Type, Written,
};

const DEFAULT_AMOUNT: f64 = 100.0;

impl<'a> Lowering<'a> {
    pub(super) fn assignment(
        &mut self,
        context: ExprContext<'a, '_>,
        assignment: &'a Assignment,
    ) -> Option<Effect> {
        let Assignment { item, name, value } = assignment;
        if let Some(item) = *item {
            let span = context.ast[item].span;
            let item = self.expression(context, item);
            let tank = self.written_level(item.zip(Some(span)), name);
            let value = self.written(context, *value, Some(Type::Number), name)?;
            return Some(Effect::SetLevel(tank?, Placed(item?, self.place(span)), value));
        }
        let symbol = self.find(name, &WRITTEN);
        let slot = symbol.and_then(|it| it.slot());
        let value = self.written(context, *value, slot.map(|(_, ty)| ty), name)?;
        let written = match symbol?.kind {
            Kind::Memory => Written::Memory,
            Kind::Tank => Written::Tank,
            _ => Written::Trait,
        };
        Some(Effect::Set(written(slot?.0), value))
    }

    pub(super) fn emit(
        &mut self,
        context: ExprContext<'a, '_>,
        emit: &'a Emit,
        line: Span,
    ) -> Option<Effect> {
        let Emit { event: name, amount, by, to } = emit;
        let event = self.find_index(name, &EVENT);
        let recipient = match to {
            Some(Recipient::Each(target, _)) => Some(self.open_loop(target)),
            Some(Recipient::One(_)) | None => None,
        };
        let context = ExprContext { recipient, ..context };
        let amount = match *amount {
            Some(id) => self
                .amount(context, id, name)
                .map(|node| Placed(node, self.place(context.ast[id].span))),
            None => Some(Placed(
                self.literal(Constant::Number(DEFAULT_AMOUNT), name.span),
                self.place(name.span),
            )),
        };
        let by = by.map(|id| {
            let span = context.ast[id].span;
            let item = self.expression(context.with_item(id), id);
            let sense = self.source_of(event?, name, span, "`by`")?;
            let item =
                self.expect(item, span, Type::Item(sense), || format!("the source of `{name}`"))?;
            Some(Placed(item, self.place(span)))
        });
        let to = to.as_ref().map(|to| self.recipients(context, to));
        let (event, amount, by) = (event?, amount?, optional(by)?);
        Some(match (by, optional(to)?) {
            (None, None) => Effect::Emit(event, amount),
            (Some(by), None) => Effect::EmitBy(event, amount, by),
            (by, Some(to)) => {
                Effect::Send(Message { place: self.place(line), event, amount, by, to })
            }
        })
    }

    fn recipients(&mut self, context: ExprContext<'a, '_>, to: &Recipient) -> Option<Recipients> {
        match *to {
            Recipient::One(id) => {
                let span = context.ast[id].span;
                let item = self.expression(context.with_item(id), id)?;
                Some(Recipients::One(Placed(self.any_item(item, span, "`to`")?, self.place(span))))
            }
            Recipient::Each(_, filter) => {
                let filter =
                    optional(filter.map(|id| self.placed(context, id, Type::Bool, "`where`")))?;
                let variable = context.recipient?.local.node?;
                let (&Op::Local(local), Type::Item(sense)) = (self.op(variable), self.ty(variable))
                else {
                    return None;
                };
                Some(Recipients::Each { sense, local, filter })
            }
        }
    }

    /// An event's amount. `emit insulted(p)` has one, although a source was meant.
    pub(super) fn amount(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        event: &Name,
    ) -> Option<NodeId> {
        let span = context.ast[id].span;
        let inner = if let ExprKind::Paren(inner) = context.ast[id].kind { inner } else { id };
        if !matches!(&context.ast[inner].kind, ExprKind::Name(name) if self.is_agent(name)) {
            let node = self.expression(context, id)?;
            if !matches!(self.ty(node), Type::Item(_)) {
                return self.expect(Some(node), span, Type::Number, || "an amount".into());
            }
        }
        let item = self.excerpt(context.ast[inner].span);
        let message =
            format!("what follows an event's name is its amount, but `{item}` is no number");
        let help = format!("to give a source, write `emit {event} by {item}`");
        self.report.fail(Diagnostic::error(Code::BadSource, span, message).with_help(help))
    }

    /// The sense of an event's source. `what`, which is at `span`, needs it to have one.
    pub(super) fn source_of(
        &mut self,
        event: u32,
        name: &Name,
        span: Span,
        what: &str,
    ) -> Option<u32> {
        if let Some(&sense) = self.vocabulary.sources.get(&event) {
            return sense;
        }
        let sense = self.ir.senses.first().map_or("SENSE", |it| &it.name);
        let help = format!(
            "declare it with the source's sense, as in `event {name}({sense})`, or remove {what}"
        );
        let error = Diagnostic::error(Code::BadSource, span, format!("`{name}` has no source"));
        self.report.fail(error.with_help(help))
    }
}
