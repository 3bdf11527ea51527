//! Reactions, and the rule that events don't emit each other in a circle.

use super::Lowering;
use super::base::Over;
use super::context::{ExprContext, Local, Locals};
use super::names::{EVENT, MOTIVE, TARGETS};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph;
use crate::inherit::{Flat, Ordered};
use crate::kind::Kind;
use crate::suggest::arrows;
use crate::syntax::ast::{self, Effect, Emit, Line, Name, Part, Reaction};
use temperament_runtime::ir::{self, Op, Trigger, Type};
use temperament_runtime::text::count;

impl<'a> Lowering<'a> {
    pub(super) fn reactions(
        &mut self,
        flat: &Flat<'a>,
        over: Option<&Over<'a>>,
        archetype: &mut ir::Archetype,
    ) {
        for (row, line) in flat.reactions.iter().enumerate() {
            if over.is_some_and(|over| !over.changes.lines.contains(&line.span)) {
                continue;
            }
            let Part::Reaction(reaction) = &line.kind else { continue };
            let name = &reaction.name;
            let trigger = match reaction.trigger {
                ast::Trigger::Event => self.find_index(name, &EVENT).map(Trigger::Event),
                ast::Trigger::Start => self.find_index(name, &MOTIVE).map(Trigger::Start),
                ast::Trigger::Finish => self.find_index(name, &MOTIVE).map(Trigger::Finish),
                ast::Trigger::Fail => self.find_index(name, &MOTIVE).map(Trigger::Fail),
                ast::Trigger::Stop => self.find_index(name, &MOTIVE).map(Trigger::Stop),
            };
            let locals = self.reaction_locals(reaction, trigger, flat);
            let context = self.context(line.span).with(&locals, 0);
            let effects =
                reaction.effects.iter().filter_map(|it| self.effect(context, it)).collect();
            let place = self.place(reaction.header);
            let names_targets =
                reaction.trigger != ast::Trigger::Event && !reaction.variables.is_empty();
            if let Some(trigger) = trigger {
                archetype
                    .reactions
                    .set(row, ir::Reaction { trigger, place, effects, names_targets });
            }
        }
        if archetype.reactions.own().next().is_some() {
            self.refuse_emit_circles(flat);
        }
    }

    fn reaction_locals(
        &mut self,
        reaction: &'a Reaction,
        trigger: Option<Trigger>,
        flat: &Flat<'a>,
    ) -> Locals<'a> {
        let mut locals = Locals::default();
        let is_event = reaction.trigger == ast::Trigger::Event;
        if is_event {
            let span = reaction.header;
            let node = Some(self.node(Op::Local(0), Type::Number, span));
            locals.by_name.insert("amount", Local { span, kind: Kind::Parameter, node, from: 0 });
        }
        let types =
            trigger.and_then(|it| self.variable_types(reaction, it, flat)).unwrap_or_default();
        for (index, name) in reaction.variables.iter().enumerate() {
            let span = name.span;
            let local = Op::Local(index as u32 + u32::from(is_event));
            let node = types.get(index).map(|&ty| self.node(local, ty, span));
            self.declare_local(
                &mut locals,
                name,
                Local { span, kind: Kind::Parameter, node, from: 0 },
            );
        }
        locals
    }

    /// Of the names in a reaction's parentheses, if it has any and they fit.
    fn variable_types(
        &mut self,
        reaction: &'a Reaction,
        trigger: Trigger,
        flat: &Flat<'a>,
    ) -> Option<Vec<Type>> {
        let Reaction { name, variables, .. } = reaction;
        let span = variables.first()?.span.to(variables.last()?.span);
        let (message, help) = match trigger {
            Trigger::Event(event) => {
                let sense = self.source_of(event, name, span, "the parentheses")?;
                if variables.len() == 1 {
                    return Some(vec![Type::Item(sense)]);
                }
                let help = format!("write `on {name}({})`; its amount is `amount`", variables[0]);
                (format!("`{name}` has one source, but this names {}", variables.len()), help)
            }
            Trigger::Start(_) | Trigger::Finish(_) | Trigger::Fail(_) | Trigger::Stop(_) => {
                let targets = flat.motive(name.as_str()).map_or(&[][..], |it| it.targets);
                if targets.len() == variables.len() {
                    let ty =
                        |it: &'a ast::Target| self.peek(it.sense.as_str(), &TARGETS)?.as_type();
                    return targets.iter().map(ty).collect();
                }
                let names: Vec<_> = targets.iter().map(|it| it.variable.as_str()).collect();
                let help = match names[..] {
                    [] => "remove the parentheses".into(),
                    _ => format!("name them all, as in `{name}({})`, or none", names.join(", ")),
                };
                (
                    format!(
                        "`{name}` has {}, but this names {}",
                        count(targets.len(), "target"),
                        variables.len()
                    ),
                    help,
                )
            }
        };
        self.report.fail(Diagnostic::error(Code::WrongArguments, span, message).with_help(help))
    }

    fn effect(
        &mut self,
        context: ExprContext<'a, '_>,
        line: &'a Line<Effect>,
    ) -> Option<ir::Effect> {
        match &line.kind {
            Effect::When(id) => {
                self.placed(context, *id, Type::Bool, "`when`").map(ir::Effect::When)
            }
            Effect::Set(assignment) => self.assignment(context, assignment),
            Effect::Emit(emit) => self.emit(context, emit, line.span),
            Effect::Broken => None,
        }
    }

    fn refuse_emit_circles(&mut self, flat: &Flat<'a>) {
        // For each event with a reaction, the events that it emits and where.
        let mut emits: Ordered<u32, Vec<(u32, Span)>> = Ordered::default();
        let event = |name: &'a Name| self.peek(name.as_str(), &EVENT)?.index();
        for line in &flat.reactions {
            let Part::Reaction(reaction) = &line.kind else { continue };
            for line in reaction.effects.iter().filter(|_| reaction.trigger == ast::Trigger::Event)
            {
                // A message waits for the next advance, so it closes no circle.
                if let Effect::Emit(Emit { event: to, to: None, .. }) = &line.kind
                    && let Some((from, to)) = event(&reaction.name).zip(event(to))
                {
                    emits.entry(from).or_default().push((to, line.span));
                }
            }
        }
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
