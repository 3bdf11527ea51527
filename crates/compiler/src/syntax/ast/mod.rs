//! The syntax tree of one file.
//!
//! It records what was written and resolves nothing: repeated settings, unknown names, units
//! and argument counts are for later stages to judge.
//!
//! Broken source leaves three kinds of trace, each of which has been reported already:
//! an [`ExprKind::Error`], a [`TypeKind::Error`], or a `Broken` line in a block. A later stage
//! says nothing about them, nor about what a block with a `Broken` line seems to lack.
//! A mistake whose meaning is certain (`&&`, `leak: 2 per s`) is read as what was meant.

mod archetype;
mod expr;
mod test;

pub use archetype::*;
pub use expr::*;
pub use test::*;

use crate::diagnostic::{FileId, Span};
use std::ops::Index;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ast {
    pub file: FileId,
    pub declarations: Vec<Line<Declaration>>,
    /// Every expression of the file, operands before their users. Read it as `ast[id]`.
    pub exprs: Vec<Expr>,
    /// Every comment, doc comments too, in source order.
    pub comments: Vec<Comment>,
    /// Whether parsing reported anything.
    pub has_errors: bool,
}

/// One item of a file or of a `{ }` block, however many lines of text it takes or shares.
#[derive(Clone, Debug, PartialEq)]
pub struct Line<T> {
    pub kind: T,
    pub span: Span,
    /// The `///` lines directly above, without their slashes, joined by `\n`.
    pub doc: Option<String>,
}

/// A name in NFC.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// Quoted text with its escapes resolved. The span includes the quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    /// From the first slash to the end of the line, without trailing white space.
    pub span: Span,
    /// What follows the `//` or `///`, untrimmed at its start.
    pub text: String,
    pub is_doc: bool,
    /// Whether it has a line to itself.
    pub own_line: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    Import(Text),
    Const(Binding),
    Enum(Enum),
    Input(Variable),
    World(Variable),
    Sense(Sense),
    /// `event a, b(people)`
    Events(Vec<Event>),
    /// `action a, b(x)`
    Actions(Vec<Action>),
    Function(Function),
    Curve(Curve),
    Archetype(Archetype),
    Patch(Patch),
    Cast(Cast),
    /// `day lasts E`
    DayLasts(ExprId),
    /// `renamed OLD to NEW`
    Renamed(Path, Path),
    Test(Test),
    Scene(Scene),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub name: Name,
    /// The sense of its source.
    pub source: Option<Name>,
}

/// `fear`, or `Tree.cedar` with `Tree` as the owner.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub owner: Option<Name>,
    pub name: Name,
}

/// A line that could not be read. Uses of the names that it may declare are not errors.
#[derive(Clone, Debug, PartialEq)]
pub struct Broken {
    pub declares: Declares,
    pub names: Vec<Name>,
}

/// The set that a [`Broken`] line's names belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declares {
    /// An import was lost, so any name at all may exist.
    Import,
    /// Values, senses, types and variants.
    Value,
    /// Functions and curves.
    Function,
    Event,
    Action,
    /// Motives and groups; the line may also have been an entry.
    Motive,
    Archetype,
    /// The keyword is unknown or misplaced, so the names may belong to any set.
    Unknown,
}

/// `NAME = E`, or `NAME: E` in `weights`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: Name,
    pub value: ExprId,
}

/// An enum with an unreadable variant is a [`Broken`] that names it and its variants.
#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: Name,
    pub variants: Vec<Line<Name>>,
}

/// An input, world value, sense field, trait or memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub ty: Option<Type>,
    pub default: Option<Initial>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initial {
    Value(ExprId),
    /// `= 30..70`. The parser allows it only in a trait.
    Roll(ExprId, ExprId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `number`, `bool`, `point`, an enum or a sense.
    Named(Name),
    Range(Bounds),
    Error,
}

/// `0..100`, `0..` or `..0`; never both open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Option<ExprId>,
    pub high: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sense {
    pub name: Name,
    pub fields: Vec<Line<Field>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Variable(Variable),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Type>,
    pub span: Span,
}

/// `fn f(x) = E` has no `lets`. One with an unreadable line is a [`Broken`].
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub lets: Vec<Line<Binding>>,
    pub result: ExprId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub ty: Option<Type>,
}

/// A curve with an unreadable point is a [`Broken`]. It may have no points.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub name: Name,
    pub points: Vec<Line<CurvePoint>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    pub x: ExprId,
    pub y: ExprId,
}

/// The table of `rain` or `see`. Markdown rules and unreadable rows are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Each column's heading: any text, trimmed, in NFC, perhaps empty.
    /// A rain table's first heading, which is above the events, is not among them.
    pub columns: Vec<Name>,
    pub rows: Vec<Row>,
    /// From `{` to `}`.
    pub span: Span,
    /// Whether an unreadable row was left out.
    pub broken: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// In a rain table, the event as written (`rocket hit`), never empty. `None` in `see`.
    pub label: Option<Name>,
    /// One for each of the table's columns; `None` where the cell is empty.
    pub cells: Vec<Option<ExprId>>,
    pub span: Span,
}

impl Index<ExprId> for Ast {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}
