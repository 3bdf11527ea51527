//! Expressions. They live in one table for each file, so dropping them never recurses.
//!
//! Operators of one precedence form a flat [`ExprKind::Chain`], so a long sum is one level deep.
//! Each of at most `MAX_NESTING` levels of brackets, `if`, `not`, `-` or `^` can still hold one
//! node of every precedence, so a recursive walk must keep its frames small: it may go
//! about 800 deep.

use super::Name;
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Number(Number),
    Bool(bool),
    Name(Name),
    /// `item.field`, `p.x` or `Place.home`.
    Field(ExprId, Name),
    /// Any `f(args)`, including `since(EVENT)` and `doing(MOTIVE)`, whose argument is a name.
    Call(Name, Vec<ExprId>),
    Aggregate(Box<Aggregate>),
    /// `claims(f as melee)`: the word `claims`, the item and the variant. Without `as` it is a call.
    ClaimsAs(Span, ExprId, ExprId),
    /// `share(ACTION in ENTRY)`
    ShareIn(Box<ShareIn>),
    Paren(ExprId),
    Negate(ExprId),
    Not(ExprId),
    /// A first operand and one or more links of one precedence, applied left to right.
    /// A comparison and a power have exactly one link; `a ^ b ^ c` nests to the right.
    Chain(ExprId, Vec<Link>),
    /// The condition, then the two branches.
    If(ExprId, ExprId, ExprId),
    /// Stands for a whole expression that could not be read. It has any type.
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShareIn {
    /// The place of the word `share`.
    pub word: Span,
    pub action: Name,
    pub entry: Name,
}

/// A numeric literal. It is finite and never negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// With the unit applied: `70%` is 0.7, `2min` is 120, `01:00` is 3600.
    pub value: f64,
    pub unit: Unit,
    /// The exact value if it is written as digits alone, for ids and seeds above 2^53.
    pub integer: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Plain,
    Percent,
    Duration,
    /// `1day`, `8gh` or `30gmin`. The value is in the dial's seconds, of which a day has 86,400.
    GameDuration,
    TimeOfDay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub operator: Operator,
    /// The operator's own place.
    pub span: Span,
    pub operand: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Its operand is always a duration literal: the `h` of `per h` is read as `1h`.
    Per,
    Power,
}

/// `sum(E for x in SENSE where C)` or `count(x in SENSE where C)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub fold: Fold,
    /// The place of the word `sum`, `count` and so on.
    pub fold_span: Span,
    /// `None` exactly for `count` and `any`.
    pub value: Option<ExprId>,
    pub target: Target,
    pub filter: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Mean,
    Min,
    Max,
    Count,
    Any,
    ArgMax,
    ArgMin,
}

/// `e in enemies`. In a motive's header, the sense may be an enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub variable: Name,
    pub sense: Name,
}

impl ExprKind {
    /// The expressions directly inside this one, in source order.
    pub fn operands(&self) -> Vec<ExprId> {
        match self {
            Self::Number(_) | Self::Bool(_) | Self::Name(_) | Self::ShareIn(_) | Self::Error => {
                Vec::new()
            }
            Self::ClaimsAs(_, item, variant) => vec![*item, *variant],
            Self::Field(a, _) | Self::Paren(a) | Self::Negate(a) | Self::Not(a) => vec![*a],
            Self::Call(_, arguments) => arguments.clone(),
            Self::Aggregate(it) => it.value.into_iter().chain(it.filter).collect(),
            Self::Chain(first, links) => {
                std::iter::once(*first).chain(links.iter().map(|link| link.operand)).collect()
            }
            Self::If(a, b, c) => vec![*a, *b, *c],
        }
    }
}

impl Operator {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Per => "per",
            Self::Power => "^",
        }
    }
}

impl Fold {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Min => "min",
            Self::Max => "max",
            Self::Count => "count",
            Self::Any => "any",
            Self::ArgMax => "argmax",
            Self::ArgMin => "argmin",
        }
    }
}
