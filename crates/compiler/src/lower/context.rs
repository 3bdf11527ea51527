//! What an expression can see and may do, given where it is written.

use super::expression::Loop;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Gaps, Kind, Set};
use crate::source::PRELUDE;
use crate::syntax::ast::{Ast, ExprId, Name};
use rustc_hash::FxHashMap;
use temperament_runtime::ir::NodeId;
use temperament_runtime::limits::MAX_NESTING;

#[derive(Clone, Copy)]
pub struct ExprContext<'a, 's> {
    pub ast: &'a Ast,
    pub locals: Option<&'s Locals<'a>>,
    /// Of this line among those of its motive or function. Later `let`s are out of scope.
    pub position: usize,
    /// The word of an item tank's setting that may not read its variable.
    pub barred_by: Option<&'static str>,
    /// The motive whose dice it may throw, and that motive's `for` variables.
    pub dice: Option<(u32, &'s [NodeId])>,
    /// The most that it may read, and a phrase that says what it is.
    pub fixed: Option<(Reads, &'static str)>,
    /// Whether to note its parts for explanations.
    pub is_guard: bool,
    /// Whether it is a flow's rate, which no die may reach.
    pub is_flow: bool,
    /// The variable of `to a in allies`.
    pub recipient: Option<Loop<'a>>,
    /// A part of it that must be an item.
    pub item: Option<Span>,
}

/// The parameters or `for` variables, and the `let`s, of one function, motive or reaction.
#[derive(Default)]
pub struct Locals<'a> {
    pub by_name: FxHashMap<&'a str, Local>,
    /// The names that a motive's unreadable lines may have declared.
    pub lost: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub span: Span,
    pub kind: Kind,
    pub node: Option<NodeId>,
    /// The first position that can see it.
    pub from: usize,
}

impl<'a> ExprContext<'a, '_> {
    pub fn with<'s>(self, locals: &'s Locals<'a>, position: usize) -> ExprContext<'a, 's> {
        ExprContext { locals: Some(locals), position, dice: None, ..self.plain() }
    }

    fn plain<'s>(self) -> ExprContext<'a, 's> {
        let ExprContext { ast, barred_by, fixed, is_guard, is_flow, recipient, .. } = self;
        ExprContext {
            ast,
            locals: None,
            position: 0,
            barred_by,
            dice: None,
            fixed,
            is_guard,
            is_flow,
            recipient,
            item: None,
        }
    }

    pub fn fixed(self, most: Reads, what: &'static str) -> Self {
        ExprContext { fixed: Some((most, what)), ..self }
    }

    pub fn with_item(self, id: ExprId) -> Self {
        ExprContext { item: Some(self.ast[id].span), ..self }
    }

    /// The prelude sees none of the program's names.
    pub fn is_prelude(&self) -> bool {
        self.ast.file == PRELUDE
    }
}

impl<'a> Locals<'a> {
    pub fn with_gaps(gaps: &Gaps<'a>) -> Locals<'a> {
        Locals { by_name: FxHashMap::default(), lost: gaps.lost(Set::Value).collect() }
    }
}

impl<'a> Lowering<'a> {
    /// What is in scope of an archetype's or a top-level line, anywhere in the file of `span`.
    pub(super) fn context(&self, span: Span) -> ExprContext<'a, 'a> {
        let ast = &self.sources[span.file].ast;
        ExprContext {
            ast,
            locals: None,
            position: 0,
            barred_by: None,
            dice: None,
            fixed: None,
            is_guard: false,
            is_flow: false,
            recipient: None,
            item: None,
        }
    }

    /// Adds a local. Only a `let` may not shadow a value.
    pub(super) fn declare_local(&mut self, locals: &mut Locals<'a>, name: &'a Name, local: Local) {
        if let Some(first) = locals.by_name.get_mut(name.as_str()) {
            first.node = None;
            return self.report.duplicate_name(name, first.span);
        }
        let outer = || self.lookup(Set::Value, name.as_str());
        if local.kind == Kind::Let
            && name.span.file != PRELUDE
            && let Some(outer) = outer()
        {
            self.shadows(name, outer);
        }
        self.mention(name.span, name.span, local.node);
        locals.by_name.insert(name.as_str(), local);
    }

    /// Aggregates number their variables from `MAX_NESTING`, so no list of others may be longer.
    pub(super) fn limit_variables(
        &mut self,
        mut names: impl Iterator<Item = &'a Name>,
        what: &str,
    ) {
        if let Some(name) = names.nth(MAX_NESTING) {
            let message = format!("this passes the limit of {MAX_NESTING} {what}");
            self.report.add(
                Diagnostic::error(Code::LimitExceeded, name.span, message).with_help("use fewer"),
            );
        }
    }
}
