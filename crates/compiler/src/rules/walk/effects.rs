//! Reactions, and the `set` and `emit` lines that stages and tests share with them.

use super::{Inferred, Message, Relation, Scale, Scope, Unit, Walk};
use crate::ranges::Numbers;
use crate::syntax::ast::{Assignment, Effect, Emit, ExprKind, Name, Reaction, Recipient, Trigger};

impl<'a> Walk<'_, 'a> {
    pub(super) fn reaction(&mut self, scope: Scope<'a>, archetype: u32, reaction: &'a Reaction) {
        let Reaction { trigger, name, variables, header: _, effects } = reaction;
        let senses = match trigger {
            Trigger::Event => {
                self.locals.push(("amount", self.amount(name)));
                vec![self.source(name).map(|it| it.1)]
            }
            Trigger::Start | Trigger::Finish | Trigger::Fail | Trigger::Stop => {
                let targets = self.inherited_targets(archetype, name);
                targets.iter().map(|it| self.names.sense(&it.sense)).collect()
            }
        };
        for (variable, sense) in variables.iter().zip(senses) {
            self.locals.push((variable.as_str(), Inferred::item(variable.span, sense)));
        }
        for effect in effects {
            match &effect.kind {
                Effect::When(it) => self.anything(scope, *it),
                Effect::Set(it) => self.set(scope, it, Relation::Written),
                Effect::Emit(it) => self.emit(scope, it, *trigger != Trigger::Event),
                Effect::Broken => {}
            }
        }
        self.locals.truncate(scope.locals);
    }

    pub(super) fn set(&mut self, scope: Scope<'a>, line: &'a Assignment, relation: Relation) {
        let Assignment { item, name, value } = line;
        let mut target = match *item {
            Some(item) => {
                let sense = self.infer(scope, item).sense;
                self.field(scope, sense, name)
            }
            None => self.stored(scope, name),
        };
        if target.unit == Unit::TimeOfDay && target.scale == Scale::Free {
            // Setting `time` wraps round the dial.
            target.numbers = Numbers::ANY;
        }
        let value = self.infer(scope, *value);
        self.give(target, relation, value);
    }

    /// `has_targets` says whether the variables in scope are a motive's.
    pub(super) fn emit(&mut self, scope: Scope<'a>, line: &'a Emit, has_targets: bool) {
        let Emit { event, amount, by, to } = line;
        let outer = self.locals.len();
        let (to, is_to_target) = match to {
            None => (None, false),
            Some(Recipient::One(item)) => {
                let is_local =
                    |name: &Name| self.locals[scope.locals..].iter().any(|it| it.0 == name.text);
                let is_variable =
                    matches!(&scope.ast[*item].kind, ExprKind::Name(it) if is_local(it));
                (self.infer(scope, *item).sense, has_targets && is_variable)
            }
            Some(Recipient::Each(target, filter)) => {
                self.bind_target(target);
                filter.iter().for_each(|&it| self.anything(scope, it));
                (self.names.sense(&target.sense), false)
            }
        };
        if let Some(amount) = amount.map(|it| self.infer(scope, it)) {
            self.give(self.amount(event), Relation::Given, amount);
        }
        by.iter().for_each(|&it| self.anything(scope, it));
        self.locals.truncate(outer);

        let sender = scope.archetype.filter(|_| by.is_none() && !scope.in_test);
        if let (Some(archetype), Some(to), Some((index, source))) = (sender, to, self.source(event))
        {
            let locals = &self.locals[scope.locals..];
            self.survey.messages.push(Message {
                archetype,
                event: index,
                span: amount.map_or(event.span, |it| event.span.to(scope.ast[it].span)),
                source,
                to,
                is_to_target,
                at_hand: locals.iter().find(|it| it.1.sense == Some(source)).map(|it| it.0),
            });
        }
    }

    /// The event, and the sense of its source.
    fn source(&self, event: &Name) -> Option<(u32, u32)> {
        let index = *self.names.events.get(event.as_str())?;
        Some((index, self.family.checked.ir.source(index)?))
    }
}
