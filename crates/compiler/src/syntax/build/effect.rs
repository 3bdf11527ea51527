//! Reactions, and the `set` and `emit` that stages and tests have too.

use super::{Builder, Built, Failed, Pair, Pairs, Place, inner, split_block, take};
use crate::diagnostic::Span;
use crate::syntax::ast::{Assignment, Effect, Emit, ExprKind, Name, Reaction, Recipient, Trigger};
use temperament_grammar::Rule;

impl<'a> Builder<'a> {
    pub(super) fn reaction(&mut self, pair: Pair<'a>) -> Built<Reaction> {
        let start = self.span(&pair).start;
        let (header, block) = split_block(pair, Rule::effects);
        let reaction = self.reaction_header(header, start);
        let effect = |this: &mut Self, pair: Pair<'a>| match pair.as_rule() {
            Rule::guard => this.setting(pair).map(Effect::When),
            Rule::set => this.assignment(pair).map(Effect::Set),
            _ => this.emit(pair).map(Effect::Emit),
        };
        let effects = self.lines(block.ok_or(Failed)?, Place::Reaction, effect, |_| Effect::Broken);
        reaction.map(|reaction| Reaction { effects, ..reaction })
    }

    fn reaction_header(&mut self, mut pairs: Pairs<'a>, start: u32) -> Built<Reaction> {
        let trigger = match take(&mut pairs, Rule::trigger).map(|trigger| trigger.as_str()) {
            Some("start") => Trigger::Start,
            Some("finish") => Trigger::Finish,
            Some("fail") => Trigger::Fail,
            Some(_) => Trigger::Stop,
            None => Trigger::Event,
        };
        let name = self.name(&mut pairs)?;
        let variables = self.variables(&mut pairs)?;
        self.done(pairs)?;
        let header = Span { start, ..name.span };
        Ok(Reaction { trigger, name, variables, header, effects: Vec::new() })
    }

    pub(super) fn variables(&mut self, pairs: &mut Pairs<'a>) -> Built<Vec<Name>> {
        take(pairs, Rule::variables).map_or(Ok(Vec::new()), |names| self.names(inner(names)))
    }

    pub(super) fn assignment(&mut self, pair: Pair<'a>) -> Built<Assignment> {
        let mut pairs = inner(pair);
        let first = self.name(&mut pairs)?;
        let call = take(&mut pairs, Rule::arguments).map(|it| self.call(first.clone(), it));
        let call = call.transpose()?;
        let (item, name) = match take(&mut pairs, Rule::field) {
            Some(field) => {
                let span = first.span;
                let item = call.unwrap_or_else(|| self.leaf(ExprKind::Name(first), span));
                (Some(item), self.name(&mut inner(field))?)
            }
            None => (None, first),
        };
        Ok(Assignment { item, name, value: self.value(&mut pairs)? })
    }

    pub(super) fn emit(&mut self, pair: Pair<'a>) -> Built<Emit> {
        let mut pairs = inner(pair);
        Ok(Emit {
            event: self.name(&mut pairs)?,
            amount: take(&mut pairs, Rule::expr).map(|amount| self.expr(amount)).transpose()?,
            by: self.clause(&mut pairs, Rule::source)?,
            to: self.maybe(&mut pairs)?.map(|to| self.recipient(to)).transpose()?,
        })
    }

    fn recipient(&mut self, pair: Pair<'a>) -> Built<Recipient> {
        let mut pairs = inner(pair);
        match take(&mut pairs, Rule::over) {
            Some(over) => self.over(over).map(|(target, filter)| Recipient::Each(target, filter)),
            None => self.value(&mut pairs).map(Recipient::One),
        }
    }
}
