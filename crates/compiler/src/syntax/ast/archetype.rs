//! Archetypes and all that they hold.

use super::{
    Binding, Bounds, Broken, Curve, ExprId, Function, Line, Name, Path, Table, Target, Text,
    Variable,
};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Archetype {
    pub name: Name,
    pub parents: Vec<Name>,
    /// Whether the text before `{` is broken, so that parents may be missing.
    pub broken_header: bool,
    pub parts: Vec<Line<Part>>,
    /// Whether it was made from a row of a cast, which all its spans then point into.
    pub is_row: bool,
    /// For a row, the place of the name in each part's heading: only `fear` of `valve fear`.
    pub headings: Vec<Span>,
}

/// `extend archetype Wolf { … }`
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub name: Name,
    pub parts: Vec<Line<Part>>,
}

/// `cast extends Beast { … }`. When a program is loaded, each row becomes an [`Archetype`] in the
/// tree of the file or sheet that has the row, so later stages pass over the cast itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    pub parents: Vec<Name>,
    pub rows: CastRows,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CastRows {
    /// The headings, then the rows. What a cell means depends on its column, so it is left as text.
    Inline(Vec<Line<Vec<Name>>>),
    From(Text),
}

/// A declaration inside an archetype.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Trait(Variable),
    Memory(Variable),
    Tank(Tank),
    Rain(Table),
    RainFrom(Text),
    Valve(Binding),
    Window(Window),
    Let(Binding),
    Function(Function),
    Curve(Curve),
    Motive(Motive),
    Group(Group),
    /// `ratio ajr = 2 : 3 : 1`
    RatioParts(Name, Vec<ExprId>),
    /// `None` is `reroll never`.
    Reroll(Option<ExprId>),
    Reaction(Reaction),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tank {
    pub names: Vec<Name>,
    /// `for p in people`
    pub target: Option<Target>,
    pub settings: Vec<Line<TankSetting>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TankSetting {
    Range(Bounds),
    Rest(ExprId),
    Start(ExprId),
    Leak(ExprId),
    Halflife(ExprId),
    Fill(ExprId),
    Keep(ExprId),
    Broken,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub name: Name,
    pub settings: Vec<Line<WindowSetting>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowSetting {
    Center(ExprId),
    Span(ExprId),
    From(ExprId),
    To(ExprId),
    Ramp(ExprId),
    Peak(ExprId),
    Base(ExprId),
    Broken,
}

/// How a motive or group relates to an inherited one of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Declare,
    Override,
    Extend,
}

/// A motive whose header is unreadable is a [`Broken`].
#[derive(Clone, Debug, PartialEq)]
pub struct Motive {
    pub mode: Mode,
    pub name: Name,
    pub targets: Vec<Target>,
    pub lines: Vec<Line<MotiveLine>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MotiveLine {
    Let(Binding),
    When(ExprId),
    Weights(Vec<Line<Binding>>),
    Term(Option<Name>, ExprId),
    Factor(Option<Name>, ExprId),
    CombineMean,
    Do(ActionCall),
    Hold {
        duration: Option<ExprId>,
        until: Option<ExprId>,
    },
    Limit(ExprId),
    Cooldown(ExprId),
    Retry(ExprId),
    /// `cooldown E for each p`
    CooldownEach(ExprId, Name),
    RetryEach(ExprId, Name),
    Resume(ExprId),
    Claim(Claim),
    Stage(Stage),
    Drain(Flow),
    Fill(Flow),
    /// `assume position = E`, or `assume f.health = E` with `health` as the field.
    Assume {
        name: Name,
        field: Option<Name>,
        value: ExprId,
    },
    Remember(Binding),
    /// It declares a name if it may have been a `let`.
    Broken(Broken),
}

/// What follows `drain` or `fill`: `hunger by E`, or `p.opinion by E` with `p` as the item.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub item: Option<Name>,
    pub name: Name,
    pub value: ExprId,
}

/// `claim f as melee up to E`
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// A `for` variable, or a variant by itself.
    pub subject: Claimed,
    pub variant: Option<Claimed>,
    pub limit: Option<ExprId>,
}

/// `f`, `melee` or `Slot.melee`, as words and as the expression that they make.
#[derive(Clone, Debug, PartialEq)]
pub struct Claimed {
    pub path: Path,
    pub value: ExprId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub call: ActionCall,
    pub lines: Vec<Line<StageLine>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StageLine {
    When(ExprId),
    Until(ExprId),
    Lasts(ExprId),
    Timeout(ExprId),
    Drain(Flow),
    Fill(Flow),
    Claim(Claim),
    Set(Assignment),
    Emit(Emit),
    Always,
    Broken,
}

/// An action or group after `do` or `stage`, or a step after `expect choice`.
#[derive(Clone, Debug, PartialEq)]
pub struct ActionCall {
    pub name: Name,
    /// `None` without parentheses.
    pub arguments: Option<Vec<ExprId>>,
    pub span: Span,
}

/// A group whose header is unreadable is a [`Broken`].
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub mode: Mode,
    /// Whether `decide` is written before it.
    pub is_entry: bool,
    pub rule: GroupRule,
    /// For `decide best { … }` it is `main`, placed at the word `best`.
    pub name: Name,
    pub is_named: bool,
    pub lines: Vec<Line<GroupLine>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GroupRule {
    Best,
    Ratio,
    First,
}

/// The parser takes any line in any kind of group.
#[derive(Clone, Debug, PartialEq)]
pub enum GroupLine {
    /// One name, or the steps of `a then b`.
    Member(Vec<Name>),
    /// `howl before flee`. Each side is one name, or the steps of a sequence.
    Before(Vec<Name>, Vec<Name>),
    /// `a : b = 2 : 3`. The parser has checked that the two lists are equally long.
    Ratio(Vec<Name>, Vec<ExprId>),
    Inertia(ExprId),
    Margin(ExprId),
    /// `None` is `floor none`.
    Floor(Option<ExprId>),
    Fallback(Name),
    Difficulty(ExprId),
    Top(ExprId),
    PickWeighted,
    Broken,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reaction {
    pub trigger: Trigger,
    /// The event or the motive.
    pub name: Name,
    /// The names in parentheses: the event's source, or the motive's targets.
    pub variables: Vec<Name>,
    /// From `on` to the name.
    pub header: Span,
    pub effects: Vec<Line<Effect>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trigger {
    Event,
    Start,
    Finish,
    Fail,
    Stop,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    When(ExprId),
    Set(Assignment),
    Emit(Emit),
    Broken,
}

/// What follows `set`: `mood = E`, or `p.opinion = E` with `p` as the item.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub item: Option<ExprId>,
    pub name: Name,
    pub value: ExprId,
}

/// `emit EVENT AMOUNT by ITEM to ITEM`
#[derive(Clone, Debug, PartialEq)]
pub struct Emit {
    pub event: Name,
    pub amount: Option<ExprId>,
    pub by: Option<ExprId>,
    pub to: Option<Recipient>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Recipient {
    One(ExprId),
    /// `a in allies where C`
    Each(Target, Option<ExprId>),
}

impl GroupRule {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Best => "best",
            Self::Ratio => "ratio",
            Self::First => "first",
        }
    }
}
