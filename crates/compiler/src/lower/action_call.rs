//! What a motive does: an action with its arguments, or a group.

use super::Lowering;
use super::context::ExprContext;
use super::names::{ACTION, Wanted};
use crate::diagnostic::{Code, Diagnostic};
use crate::inherit::FlatMotive;
use crate::kind::{Kind, Set};
use crate::syntax::ast::{ActionCall, Name};
use temperament_runtime::ir::{Does, NodeId, Placed, Type};

impl<'a> Lowering<'a> {
    pub(super) fn action_call(
        &mut self,
        context: ExprContext<'a, '_>,
        action_call: &'a ActionCall,
        motive: &FlatMotive<'a>,
        wanted: &Wanted,
    ) -> Option<Does> {
        let name = &action_call.name;
        let written = action_call.arguments.as_deref().unwrap_or_default();
        let arguments: Vec<_> = written
            .iter()
            .map(|&id| (self.expression(context, id), context.ast[id].span))
            .collect();
        if self.peek(name.as_str(), wanted).is_none() {
            let ty =
                |(node, _): &(Option<NodeId>, _)| node.map_or("…", |it| self.spell(self.ty(it)));
            let types: Vec<_> = arguments.iter().map(ty).collect();
            let declaration = format!("action {}", applied(name.as_str(), &types));
            self.undeclared(name, wanted, &[], &declaration);
        }
        let symbol = self.find(name, wanted)?;
        let index = symbol.index()?;
        if symbol.kind == Kind::Group {
            let error = if !motive.targets.is_empty() {
                let message =
                    format!("a motive with `for` must do an action, but `{name}` is a group");
                let help = format!("move the `for` to the motives inside `{name}`");
                Diagnostic::error(Code::WrongKind, name.span, message).with_help(help)
            } else if !arguments.is_empty() {
                return self.miscounted(
                    name,
                    0,
                    arguments.len(),
                    action_call.span,
                    &format!("do {name}"),
                );
            } else {
                return Some(Does::Group(index));
            };
            return self.report.fail(error);
        }
        if self.own.get(Set::Member, name.as_str()).is_some_and(|it| it.kind == Kind::Group) {
            return None;
        }
        let signature = self.vocabulary.signatures[index as usize].clone()?;
        let types: Vec<_> = signature.iter().map(|(ty, _)| *ty).collect();
        let word = if wanted.kinds.contains(&Kind::Group) { "do" } else { "stage" };
        let usage = |this: &Self| format!("{word} {}", this.action_usage(index, Some(motive)));
        let nodes = self.arguments(name, &arguments, &types, action_call.span, usage)?;
        let placed = nodes.into_iter().zip(signature).zip(arguments).map(
            |((node, (_, range)), (_, span))| {
                Placed(self.clamped(node, range, span), self.place(span))
            },
        );
        Some(Does::Action(index, placed.collect()))
    }

    /// Without `do`, a motive does the action of its own name with its `for` variables.
    pub(super) fn default_action(
        &mut self,
        motive: &FlatMotive<'a>,
        targets: &[Option<NodeId>],
    ) -> Option<Does> {
        let name = motive.name;
        if motive.is_broken {
            return None;
        }
        let Some(action) = self.peek(name.as_str(), &ACTION) else {
            self.no_own_action(motive);
            return None;
        };
        self.tie(name.span, action.span);
        let index = action.index()?;
        let targets: Vec<NodeId> = targets.iter().copied().collect::<Option<_>>()?;
        let takes = self.vocabulary.signatures[index as usize].as_ref()?.iter().map(|(ty, _)| *ty);
        if takes.eq(targets.iter().map(|&node| self.ty(node))) {
            let placed = targets.iter().map(|&node| Placed(node, self.ir.nodes[node.0 as usize].1));
            return Some(Does::Action(index, placed.collect()));
        }
        let declared = self.action_usage(index, None);
        let (message, help) = match self.ir.actions[index as usize].parameters[..] {
            [ty @ Type::Item(_)] if targets.is_empty() => (
                format!("the action `{declared}` needs a target, but this motive has no `for`"),
                format!("write `motive {name} for x in {}`", self.spell(ty)),
            ),
            _ => (
                format!(
                    "this motive's `for` variables are not the arguments of the action `{declared}`"
                ),
                format!("add the line `do {}`", self.action_usage(index, Some(motive))),
            ),
        };
        let error = Diagnostic::error(Code::WrongArguments, name.span, message).with_help(help);
        self.report.fail(error.with_label(action.span, "the action"))
    }

    fn no_own_action(&mut self, motive: &FlatMotive<'a>) {
        let name = motive.name;
        if self.report.has(name.span) || self.is_excused(name.as_str(), &ACTION) {
            return;
        }
        let actions = self.ir.actions.iter().map(|action| action.name.as_str());
        let senses: Vec<_> = motive.targets.iter().map(|target| target.sense.as_str()).collect();
        // A listed action stands for a motive, but has the action's own span.
        let is_taken = |near| {
            let declared = |set| self.lookup(set, near).map(|it| it.span);
            declared(Set::Member).is_some_and(|span| Some(span) != declared(Set::Action))
        };
        let help = match self.report.speller.nearest(name.as_str(), actions) {
            // To rename the motive would only move the error, if anything relies on either name.
            Some(near) if self.own.is_listed(name.as_str()) || is_taken(near) => {
                format!("if it does `{near}`, give the two one name, or add a `do` line")
            }
            Some(near) => crate::suggest::did_you_mean(near),
            None => {
                format!("declare `action {}`, or add a `do` line", applied(name.as_str(), &senses))
            }
        };
        let message = format!("`{name}` has no `do`, and there is no action of its own name");
        self.report.add(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help));
    }

    /// An action with its parameters' types, or with a motive's variables where they fit.
    pub(super) fn action_usage(&self, action: u32, motive: Option<&FlatMotive<'a>>) -> String {
        let action = &self.ir.actions[action as usize];
        let variable = |sense: &str| -> Option<&Name> {
            motive?.targets.iter().find(|it| it.sense.text == sense).map(|it| &it.variable)
        };
        let parameters = action.parameters.iter().map(|&ty| self.spell(ty));
        let parameters: Vec<_> =
            parameters.map(|ty| variable(ty).map_or(ty, Name::as_str)).collect();
        applied(&action.name, &parameters)
    }
}

fn applied(name: &str, arguments: &[&str]) -> String {
    if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) }
}
