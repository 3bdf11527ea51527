//! Reactions, and the rule that events don't emit each other in a circle.

use super::Lowering;
use super::context::{ExprContext, Local, Locals};
use super::names::{EVENT, MOTIVE, WRITTEN};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph;
use crate::inherit::{Flat, Ordered};
use crate::kind::Kind;
use crate::suggest::arrows;
use crate::syntax::ast::{self, Binding, Effect, Line, Part};
use temperament_runtime::ir::{self, Constant, Op, Placed, Trigger, Type, Written};

const DEFAULT_AMOUNT: f64 = 100.0;

impl<'a> Lowering<'a> {
    pub(super) fn reactions(&mut self, flat: &Flat<'a>) -> Vec<ir::Reaction> {
        let mut emits: Ordered<u32, Vec<(u32, Span)>> = Ordered::default();
        let mut reactions = Vec::new();
        for line in &flat.reactions {
            let Part::Reaction(reaction) = &line.kind else { continue };
            let name = &reaction.name;
            let mut locals = Locals::default();
            let trigger = match reaction.trigger {
                ast::Trigger::Event => self.find_index(name, &EVENT).map(Trigger::Event),
                ast::Trigger::Start => self.find_index(name, &MOTIVE).map(Trigger::Start),
                ast::Trigger::Finish => self.find_index(name, &MOTIVE).map(Trigger::Finish),
                ast::Trigger::Fail => self.find_index(name, &MOTIVE).map(Trigger::Fail),
            };
            if reaction.trigger == ast::Trigger::Event {
                let span = reaction.header;
                let node = Some(self.node(Op::Local(0), Type::Number, span));
                locals
                    .by_name
                    .insert("amount", Local { span, kind: Kind::Parameter, node, from: 0 });
            }
            let context = self.context(line.span).with(&locals, 0);
            let mut effects = Vec::new();
            for line in &reaction.effects {
                let effect = self.effect(context, line);
                if let (Some(Trigger::Event(from)), Some(ir::Effect::Emit(to, _))) =
                    (trigger, effect)
                {
                    emits.entry(from).or_default().push((to, line.span));
                }
                effects.extend(effect);
            }
            let place = self.place(reaction.header);
            reactions.extend(trigger.map(|trigger| ir::Reaction { trigger, place, effects }));
        }
        self.refuse_emit_circles(&emits);
        reactions
    }

    fn effect(
        &mut self,
        context: ExprContext<'a, '_>,
        line: &'a Line<Effect>,
    ) -> Option<ir::Effect> {
        match &line.kind {
            Effect::Set(Binding { name, value }) => {
                let symbol = self.find(name, &WRITTEN);
                let slot = symbol.and_then(|it| it.slot());
                let value = self.written(context, *value, slot.map(|(_, ty)| ty), name)?;
                let written = match symbol?.kind {
                    Kind::Memory => Written::Memory,
                    Kind::Tank => Written::Tank,
                    _ => Written::Trait,
                };
                Some(ir::Effect::Set(written(slot?.0), value))
            }
            Effect::Emit(name, amount) => {
                let event = self.find_index(name, &EVENT);
                let amount = match amount {
                    Some(id) => self.placed(context, *id, Type::Number, "an amount")?,
                    None => Placed(
                        self.literal(Constant::Number(DEFAULT_AMOUNT), line.span),
                        self.place(line.span),
                    ),
                };
                Some(ir::Effect::Emit(event?, amount))
            }
            Effect::Broken => None,
        }
    }

    /// `emits` has, for each event with a reaction, the events that it emits and where.
    fn refuse_emit_circles(&mut self, emits: &Ordered<u32, Vec<(u32, Span)>>) {
        let onward = |all: &Vec<(u32, Span)>| {
            all.iter().filter_map(|(to, _)| emits.get_index_of(to)).collect()
        };
        let edges: Vec<Vec<usize>> = emits.values().map(onward).collect();
        let events: Vec<u32> = emits.keys().copied().collect();
        for cycle in graph::components(&edges).iter().filter(|component| component.is_cycle) {
            let circle = cycle.circle(&edges, cycle.nodes[0]);
            let Some((_, span)) = emits[circle[0]].iter().find(|(to, _)| *to == events[circle[1]])
            else {
                continue;
            };
            let names = circle.iter().map(|&index| self.ir.events[events[index] as usize].as_str());
            let message = format!("these events would emit each other for ever: {}", arrows(names));
            let error = Diagnostic::error(Code::CircularDefinition, *span, message);
            self.report.add(error.with_help("remove one `emit` of the circle"));
        }
    }
}
