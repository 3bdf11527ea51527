//! In-language tests as data, for a runner that needs only a `World`.
//!
//! With `Options::tests`, the program gains names that no file can spell: a `let` for each
//! expression of a test, in every archetype that it may run on; the world values below, which the
//! runner keeps current; and the archetype [`STAGE`].

use crate::diagnostic::Span;

/// An archetype with no values or entries of its own. The runner spawns one first, with key 0, and
/// evaluates on it whatever comes before the test's first `spawn`.
pub const STAGE: &str = "#stage";
/// The world value behind `elapsed`. Like the next two, it exists whenever there is a script.
pub const ELAPSED: &str = "#elapsed";
/// The world value behind `score`.
pub const SCORE: &str = "#score";
/// The world value behind `switches`.
pub const SWITCHES: &str = "#switches";

/// Whether the compiler made this name up for the tests, so that nobody should be shown it.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('#')
}

/// One `test`.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub name: String,
    /// Of the quoted name.
    pub span: Span,
    pub seed: u64,
    pub statements: Vec<Statement>,
    /// Each `share(ACTION)` that the test reads.
    pub shares: Vec<Share>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub action: String,
    /// The world value that the runner sets to this action's share.
    pub world: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub span: Span,
    pub command: Command,
}

/// An `entry` of `None` is the default entry. Durations are seconds.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Spawn {
        archetype: String,
    },
    Set {
        subject: Subject,
        value: Operand,
    },
    /// Each item has one value for each of `fields`; an empty cell holds the field's default.
    See {
        sense: String,
        fields: Vec<String>,
        items: Vec<Item>,
    },
    Emit {
        event: String,
        amount: Option<Operand>,
    },
    Wait {
        duration: Operand,
    },
    Decide {
        entry: Option<String>,
    },
    Finish {
        entry: Option<String>,
    },
    Fail {
        entry: Option<String>,
    },
    Run {
        duration: Operand,
        every: Option<Operand>,
        until: Option<Operand>,
    },
    FinishAfter {
        action: String,
        duration: Operand,
    },
    Repeat {
        count: Operand,
        body: Vec<Statement>,
    },
    /// `sides` are those of a comparison, to show when it fails.
    Expect {
        condition: Operand,
        sides: Option<(Operand, Operand)>,
    },
    /// `expect a == b` on numbers.
    ExpectNear {
        left: Operand,
        right: Operand,
        within: Option<Operand>,
    },
    /// No steps is `nothing`.
    ExpectChoice {
        steps: Vec<ExpectedStep>,
        entry: Option<String>,
    },
}

/// What `set` writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// An input, trait, tank or memory.
    Agent(String),
    World(String),
    Time,
    Day,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: u64,
    pub values: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExpectedStep {
    pub action: String,
    /// `None` matches any arguments.
    pub arguments: Option<Vec<Operand>>,
}

/// An expression of a test.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub span: Span,
    pub value: Computed,
}

/// A value that is known already, or the way to get it.
#[derive(Clone, Debug, PartialEq)]
pub enum Computed {
    Number(f64),
    Bool(bool),
    Point([f64; 3]),
    /// As `Enum.variant`.
    Variant(String),
    Item(u64),
    /// A hidden `let`, to read from the agent last spawned.
    Let(String),
}
