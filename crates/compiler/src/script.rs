//! In-language tests as data, for a runner that needs only a `World`.
//!
//! With `Options::tests`, the program gains names that no file can spell: a `let` for each
//! expression of a test, in every archetype that it may run on; the world values below, which the
//! runner keeps current; memories, through which the runner hands values to an agent's
//! expressions; and the archetype [`STAGE`].
//!
//! A scene's statements stand in place of each `play`, with their own spans. A line is known by
//! its span, however often it appears.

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
    /// `over N seeds`, at least 1.
    pub seeds: Option<u64>,
    /// Whether any `spawn` has an `as`.
    pub names_agents: bool,
    pub statements: Vec<Statement>,
    /// Each `share(ACTION)` that the test reads.
    pub shares: Vec<Share>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub action: String,
    /// `None` is the default entry.
    pub entry: Option<String>,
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
        /// A constant, at least 1.
        count: u64,
        /// The runner adds the agents to those of this name, as only a repeated line can have any.
        name: Option<String>,
        /// The world value that the runner sets to the key of the last one spawned.
        key_world: Option<String>,
    },
    /// Takes an agent in hand: the last spawned of that name.
    With {
        name: String,
    },
    /// Plays the body for each agent of these names, once, by rising key.
    WithEach {
        names: Vec<String>,
        body: Vec<Statement>,
    },
    /// The compiler refuses what it can see to be in hand. The runner must check too.
    Despawn {
        name: String,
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
        /// An item or `nothing`. A message without one has the sender's key.
        by: Option<Operand>,
        to: Option<Recipients>,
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
    /// `Finish` and `Fail` in the body have no entry, and mean the choice that is due.
    OnDoing {
        action: String,
        /// None, or a hidden memory for each argument. The runner writes them on the agent before
        /// it reads `after` or plays the body.
        arguments: Vec<String>,
        after: Option<Operand>,
        body: Vec<Statement>,
    },
    Repeat {
        count: Operand,
        body: Vec<Statement>,
    },
    /// `sides` are those of a comparison, to show when it fails.
    Expect {
        condition: Operand,
        sides: Option<(Operand, Operand)>,
        /// The same condition, taken apart.
        parts: Condition,
        /// `in 90% of cases`, from 0 to 1, here and below.
        cases: Option<f64>,
    },
    /// `expect a == b` on numbers.
    ExpectNear {
        left: Operand,
        right: Operand,
        within: Option<Operand>,
        cases: Option<f64>,
    },
    /// Both sides are numbers. `within` comes only with `Equal`.
    ExpectAverage {
        left: Operand,
        comparison: Comparison,
        right: Operand,
        within: Option<Operand>,
    },
    /// No steps is `nothing`.
    ExpectChoice {
        steps: Vec<ExpectedStep>,
        entry: Option<String>,
        /// `expect choice not …`
        is_negated: bool,
        cases: Option<f64>,
    },
}

/// A condition, down to its comparisons of numbers. An `==` among them is exact.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Compare {
        left: Operand,
        comparison: Comparison,
        right: Operand,
    },
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// Any other `bool`.
    Truth(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// What follows an `emit`'s `to`.
#[derive(Clone, Debug, PartialEq)]
pub enum Recipients {
    /// An item or `nothing`.
    One(Operand),
    /// For each item that the agent senses, by rising id, the runner writes it to the hidden
    /// `memory`, and then reads the filter, the amount and `by`.
    Each { sense: String, memory: String, filter: Option<Operand> },
}

/// What `set` writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// An input, trait, tank or memory.
    Agent(String),
    /// `set people(7).opinion`. The item may be `nothing`, and then nothing is written.
    Level {
        tank: String,
        item: Operand,
    },
    World(String),
    Time,
    Day,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// [`Computed::Item`] or [`Computed::Agent`].
    pub id: Operand,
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
    Nothing,
    /// The item whose id is the key of the last agent spawned with this name, even if despawned.
    Agent(String),
    /// A hidden `let`, to read from the agent in hand.
    Let(String),
}
