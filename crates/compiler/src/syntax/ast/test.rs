//! Tests written in the language.

use super::{ActionCall, Assignment, Emit, ExprId, Line, Name, Table, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: Text,
    /// `over 100 seeds`
    pub seeds: Option<ExprId>,
    pub statements: Vec<Line<Statement>>,
}

/// Statements that tests share.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub name: Name,
    pub statements: Vec<Line<Statement>>,
}

/// `spawn 12 Colonist as folk`
#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub count: Option<ExprId>,
    pub archetype: Name,
    pub name: Option<Name>,
}

/// `on doing walk(b) after 10min { … }`. The parser takes any statement in its block.
#[derive(Clone, Debug, PartialEq)]
pub struct OnDoing {
    pub action: Name,
    /// Empty without parentheses.
    pub variables: Vec<Name>,
    pub after: Option<ExprId>,
    pub statements: Vec<Line<Statement>>,
}

/// How an `expect` is judged at the end of its test, over all the times that it ran.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overall {
    /// `in 90% of cases`
    Cases(ExprId),
    /// `on average`. The parser takes it after any condition.
    Average,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Seed(u64),
    Spawn(Spawn),
    Despawn(Name),
    /// `with ann`
    With(Name),
    /// `with ann, folk { … }`
    WithEach(Vec<Name>, Vec<Line<Statement>>),
    Play(Name),
    OnDoing(OnDoing),
    Set(Assignment),
    /// `see enemies {}` has a table with no columns.
    See(Name, Table),
    Emit(Emit),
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
        overall: Option<Overall>,
    },
    /// No steps is `expect choice nothing`.
    ExpectChoice {
        steps: Vec<ActionCall>,
        entry: Option<Name>,
        /// `expect choice not flee`
        is_negated: bool,
        /// `in 90% of cases`
        cases: Option<ExprId>,
    },
    /// It may have been a `spawn`.
    Broken,
}
