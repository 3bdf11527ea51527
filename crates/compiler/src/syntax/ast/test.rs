//! Tests written in the language.

use super::{ActionCall, Binding, ExprId, Line, Name, Table, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: Text,
    pub statements: Vec<Line<Statement>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Seed(u64),
    Spawn(Name),
    Set(Binding),
    /// `see enemies {}` has a table with no columns.
    See(Name, Table),
    /// The event and its amount.
    Emit(Name, Option<ExprId>),
    Wait(ExprId),
    /// This and the next two hold the name after `in`.
    Decide(Option<Name>),
    Finish(Option<Name>),
    Fail(Option<Name>),
    Run {
        duration: ExprId,
        every: Option<ExprId>,
        until: Option<ExprId>,
    },
    /// `finish ACTION after E`
    FinishAfter(Name, ExprId),
    /// Nested at most `MAX_NESTING` deep.
    Repeat(ExprId, Vec<Line<Statement>>),
    /// The parser takes `within` after any condition.
    Expect {
        condition: ExprId,
        within: Option<ExprId>,
    },
    /// No steps is `expect choice nothing`.
    ExpectChoice {
        steps: Vec<ActionCall>,
        entry: Option<Name>,
    },
    /// It may have been a `spawn`.
    Broken,
}
