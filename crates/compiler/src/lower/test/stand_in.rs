//! `on doing`: what a test does in the game's place.

use super::agent::Hand;
use super::scene::Step;
use super::{Spawned, TestScopes};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::names::ACTION;
use crate::lower::units::Measure;
use crate::lower::{Lowering, optional};
use crate::script::Command;
use crate::syntax::ast::{OnDoing, Statement};
use temperament_runtime::ir::{Does, Motive, Type};
use temperament_runtime::text::count;

impl<'a> Lowering<'a> {
    /// It is checked for each of the test's archetypes that can do the action. With none, it
    /// could never be played, and is left out.
    pub(super) fn on_doing(
        &mut self,
        scopes: &mut TestScopes<'a>,
        line: &'a OnDoing,
        body: &[Step<'a>],
    ) -> Option<Command> {
        let OnDoing { action, variables, after, statements: _ } = line;
        let index = self.find_index(action, &ACTION);
        let doers: Spawned = scopes
            .cast
            .iter()
            .copied()
            .filter(|&it| index.is_some_and(|action| self.can_do(it, action)))
            .collect();
        let types = index.and_then(|index| self.argument_types(line, index)).unwrap_or_default();
        let mut arguments = Vec::new();
        for (position, name) in variables.iter().enumerate() {
            if let Some(first) = self.testing.as_ref()?.variable(name) {
                self.report.duplicate_name(name, first.name.span);
            }
            arguments.extend(self.declare_variable(&doers, name, types.get(position).copied()));
        }
        self.testing.as_mut()?.is_deferred = true;
        let context = self.context(action.span);
        let after = after.map(|id| {
            let lower =
                |this: &mut Self| Some(this.measured(context, id, Measure::Duration, "after")?.0);
            Some(self.operand_from(scopes, &doers, context.ast[id].span, lower)?.0)
        });
        let mut hand = Hand::of(doers);
        let body = body.iter().filter_map(|step| {
            self.admit_to_stand_in(step)?;
            self.line(scopes, &mut hand, step)
        });
        let body = body.collect();
        let testing = self.testing.as_mut()?;
        testing.is_deferred = false;
        testing.variables.clear();
        let command = Command::OnDoing {
            action: action.text.clone(),
            arguments,
            after: optional(after)?,
            body,
        };
        (!hand.spawned.is_empty()).then_some(command)
    }

    fn can_do(&self, archetype: u32, action: u32) -> bool {
        let does = |motive: &Motive| match &motive.does {
            Does::Action(it, _) => *it == action,
            Does::Stages(stages) => stages.iter().any(|stage| stage.action == action),
            Does::Group(_) => false,
        };
        self.ir.archetypes[self.sharing.body_of(archetype as usize)].motives.iter().any(does)
    }

    fn argument_types(&mut self, line: &OnDoing, action: u32) -> Option<Vec<Type>> {
        let OnDoing { action: name, variables, .. } = line;
        let span = variables.first()?.span.to(variables.last()?.span);
        let signature = self.vocabulary.signatures[action as usize].as_ref()?;
        if signature.len() == variables.len() {
            return Some(signature.iter().map(|(ty, _)| *ty).collect());
        }
        let message = format!(
            "`{name}` has {}, but this names {}",
            count(signature.len(), "argument"),
            variables.len()
        );
        let help = format!(
            "name one for each of `{}`, or leave out the parentheses",
            self.action_usage(action, None)
        );
        self.report.fail(Diagnostic::error(Code::WrongArguments, span, message).with_help(help))
    }

    fn admit_to_stand_in(&mut self, step: &Step<'a>) -> Option<()> {
        let (span, message, help) = match &step.line.kind {
            Statement::Set(_)
            | Statement::See(..)
            | Statement::Emit(_)
            | Statement::Finish(None)
            | Statement::Fail(None)
            | Statement::Play(_)
            | Statement::Broken => return Some(()),
            Statement::Finish(Some(entry)) | Statement::Fail(Some(entry)) => (
                entry.span,
                "in `on doing`, `finish` and `fail` mean the choice that is being done",
                format!("remove `in {entry}`"),
            ),
            _ => (
                step.line.span,
                "`on doing` can only `set`, `see`, `emit`, `finish` and `fail`",
                "move this line out of the block".into(),
            ),
        };
        self.report.fail(Diagnostic::error(Code::MisplacedStatement, span, message).with_help(help))
    }
}
