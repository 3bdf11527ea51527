//! One walk over every expression as it is written, which knows what each place expects.
//!
//! It infers a unit, a range and a scale for each expression, and notes every [`Pairing`]: a value
//! that is given to, compared with or added to something that should be like it. The rules about
//! units, percentages and ranges read only those, so they reach whatever the walk reaches, and the
//! walk matches every kind of line by name. An inherited line is visited once, where it is written.

mod calls;
mod effects;
mod expression;
mod names;
mod places;
mod statements;
mod times;
mod unit;

pub use times::{Clock, Time};
pub use unit::Unit;

use super::family::Family;
use crate::diagnostic::Span;
use crate::ranges::Numbers;
use crate::source::PRELUDE;
use crate::syntax::ast::{self, Ast, Name, Operator};
use names::Names;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::Range;

/// Expressions that are followed into function calls, besides two for each that is written.
const CALL_ALLOWANCE: usize = 20_000;
/// Bounds the memory. Figures after this many are not judged.
const MAX_PAIRINGS: usize = 1 << 19;
/// How many different uses of one trait its figures are held against.
const MAX_USES: usize = 4;

/// What the walk found.
#[derive(Default)]
pub struct Survey<'a> {
    pub pairings: Vec<Pairing>,
    pub quantities: Vec<Quantity<'a>>,
    /// The parts of each `ratio` that are figures.
    pub ratios: Vec<Vec<Figure>>,
    /// The two ends of each roll.
    pub rolls: Vec<(Span, Span)>,
    pub shares: Vec<Share<'a>>,
    /// Those that an archetype sends without a `by`.
    pub messages: Vec<Message<'a>>,
    /// Each literal in hours or in game time, with a clock that it is measured on.
    pub times: Vec<(Time, Clock)>,
    /// `day lasts`, in seconds.
    pub day: Option<f64>,
    /// The shortest duration that is written outside the tests.
    pub shortest: Option<f64>,
}

/// `share(ACTION in ENTRY)`, with the archetype that is in hand.
#[derive(Clone, Copy)]
pub struct Share<'a> {
    pub archetype: u32,
    pub action: &'a Name,
    pub entry: Option<&'a Name>,
}

/// An `emit … to …` of an event that has a source.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub archetype: u32,
    pub event: u32,
    /// The event's name and the amount.
    pub span: Span,
    /// The sense of the event's source.
    pub source: u32,
    /// The sense of those that it goes to.
    pub to: u32,
    /// Whether it goes to a target of the motive that sends it.
    pub is_to_target: bool,
    /// A variable of the source's sense that is in scope.
    pub at_hand: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Pairing {
    pub expected: Expected,
    pub found: Inferred,
    pub relation: Relation,
    /// Whether it holds only for one call of a function.
    pub in_call: bool,
}

#[derive(Clone, Copy)]
pub struct Expected {
    pub by: Expecter,
    pub unit: Unit,
    pub numbers: Numbers,
    pub scale: Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Expecter {
    /// A setting, a statement or a built-in function.
    Word(&'static str),
    /// A name or an expression.
    Text(Span),
}

/// What size of number suits a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Free,
    /// That of one of [`Survey::quantities`].
    Of(u32),
    Count,
    Probability,
    Inertia,
    Valve,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// It follows a word that needs a unit or a scale.
    Setting,
    /// A default, a `start`, a `rest`, or what a test or a call gives. It is clamped.
    Given,
    /// By a reaction, or by a test of the clamping, where going too far may be meant.
    Written,
    /// The operator has what is expected on its left.
    Compared(Operator),
    Tolerance,
    /// Where a slope such as `linear` starts or ends.
    Edge,
    /// In `min`, `max` or `clamp`.
    Bound,
    Added,
    /// The other branch of an `if`, the other end of a range, or an heir's `let`.
    Alternative,
}

/// What is known of an expression.
#[derive(Clone, Copy)]
pub struct Inferred {
    pub span: Span,
    pub unit: Unit,
    pub numbers: Numbers,
    /// A number without a unit that it is made from.
    pub figure: Option<Figure>,
    /// Whether it is made of literals alone.
    pub is_literal: bool,
    /// The first literals in hours or in game time that its unit comes from.
    pub times: [Option<Time>; 2],
    scale: Scale,
    /// Whether its unit came about by arithmetic, so that it may be meant as a plain number.
    is_derived: bool,
    /// The trait, if it is just that.
    named: Option<u32>,
    /// The sense, if it is an item.
    sense: Option<u32>,
}

/// A bare number or a percentage.
#[derive(Clone, Copy)]
pub struct Figure {
    pub span: Span,
    pub value: f64,
    pub is_percent: bool,
    pub fit: Fit,
}

/// How much of an expression a figure is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Part,
    /// It sets the size, as in `4% per h`.
    Size,
    Whole,
}

/// A named value, an event's amount, or all coordinates together.
pub struct Quantity<'a> {
    /// `None` for coordinates.
    pub name: Option<&'a str>,
    pub range: Range,
    /// Its first default, or an event's usual amount.
    pub usual: Option<f64>,
    /// A trait's figures: its defaults in every heir, and what is written to it.
    figures: Vec<Inferred>,
    uses: Vec<Pairing>,
}

struct Walk<'f, 'a> {
    family: &'f Family<'a>,
    names: Names<'a>,
    survey: Survey<'a>,
    /// By the name in each declaration that has been visited.
    values: FxHashMap<Span, Inferred>,
    locals: Vec<(&'a str, Inferred)>,
    /// By event.
    amounts: FxHashMap<&'a str, u32>,
    coordinates: u32,
    /// The traits whose default is in game time.
    game_timed: FxHashSet<u32>,
    /// The sides of the latest comparison.
    compared: Option<[Inferred; 2]>,
    depth: u32,
    calls: u32,
    allowance: usize,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Scope<'a> {
    ast: &'a Ast,
    archetype: Option<u32>,
    /// The first of [`Walk::locals`] that it sees.
    locals: usize,
    in_test: bool,
}

impl<'a> Survey<'a> {
    pub fn new(family: &Family<'a>) -> Survey<'a> {
        let sources = family.checked.sources;
        let written: usize = sources.iter().map(|source| source.ast.exprs.len()).sum();
        let mut walk = Walk {
            family,
            names: Names::new(family),
            survey: Survey { day: family.checked.ir.day, ..Survey::default() },
            values: FxHashMap::default(),
            locals: Vec::new(),
            amounts: FxHashMap::default(),
            coordinates: 0,
            game_timed: FxHashSet::default(),
            compared: None,
            depth: 0,
            calls: 0,
            allowance: CALL_ALLOWANCE + 2 * written,
        };
        walk.coordinates = walk.quantity(None, Range::ANY, None);
        walk.events();
        for source in sources.iter().filter(|source| source.id != PRELUDE) {
            for line in &source.ast.declarations {
                walk.declaration(walk.scope(&source.ast, None), &line.kind);
            }
        }

        // A trait's figures must suit the places that read it.
        let mut survey = walk.survey;
        for Quantity { figures, uses, range, .. } in &survey.quantities {
            for (used, figure) in uses.iter().flat_map(|it| figures.iter().map(move |f| (it, f))) {
                let found = Inferred { span: used.found.span, is_literal: false, ..*figure };
                let mut pairing = Pairing { found, ..*used };
                if (range.high - range.low).is_finite() {
                    // Its own range has the last word on their size.
                    pairing.expected.scale = Scale::Free;
                    pairing.expected.numbers = Numbers::ANY;
                }
                if survey.pairings.len() < MAX_PAIRINGS {
                    survey.pairings.push(pairing);
                }
            }
        }
        survey
    }
}

impl<'a> Walk<'_, 'a> {
    fn scope(&self, ast: &'a Ast, archetype: Option<u32>) -> Scope<'a> {
        Scope { ast, archetype, locals: self.locals.len(), in_test: false }
    }

    fn quantity(&mut self, name: Option<&'a str>, range: Range, usual: Option<f64>) -> u32 {
        let quantity = Quantity { name, range, usual, figures: Vec::new(), uses: Vec::new() };
        self.survey.quantities.push(quantity);
        self.survey.quantities.len() as u32 - 1
    }

    fn pair(&mut self, expected: Expected, relation: Relation, found: Inferred) {
        self.note_times(expected, found);
        let expects = expected.unit.power().is_some_and(|it| it != 0)
            || expected.scale != Scale::Free
            || (relation == Relation::Added && found.figure.is_some_and(|it| it.is_percent))
            || (expected.numbers != Numbers::ANY && expected.numbers.single().is_none());
        let pairing = Pairing { expected, found, relation, in_call: self.calls > 0 };
        match (found.named, found.unit) {
            _ if !expects || self.survey.pairings.len() >= MAX_PAIRINGS => {}
            (Some(named), Unit::Plain | Unit::Unknown) => {
                let uses = &mut self.survey.quantities[named as usize].uses;
                let is_like = |it: &Pairing| {
                    (it.expected.unit, it.expected.scale) == (expected.unit, expected.scale)
                };
                if uses.len() < MAX_USES && !uses.iter().any(is_like) {
                    uses.push(pairing);
                }
            }
            (_, Unit::Plain | Unit::Unknown) if found.figure.is_none() && !found.is_literal => {}
            _ => self.survey.pairings.push(pairing),
        }
    }

    /// Two values that should be alike.
    fn pair_both(&mut self, a: Inferred, relation: Relation, b: Inferred) {
        self.pair(a.expects(), relation, b);
        self.pair(b.expects(), relation, a);
    }

    /// A value that is stored in `target`.
    fn give(&mut self, target: Inferred, relation: Relation, found: Inferred) {
        let mut expected = target.expects();
        if let Some(named) = target.named {
            let quantity = &mut self.survey.quantities[named as usize];
            expected.numbers = Numbers::within(quantity.range);
            if found.figure.is_some_and(|it| it.fit == Fit::Whole) {
                quantity.figures.push(found);
            }
        }
        if target.named.is_some_and(|it| self.game_timed.contains(&it)) {
            self.measure(found, Clock::Advanced);
        }
        self.pair(expected, relation, found);
    }
}

impl Inferred {
    fn unknown(span: Span) -> Inferred {
        Inferred::new(span, Unit::Unknown, Numbers::ANY)
    }

    fn new(span: Span, unit: Unit, numbers: Numbers) -> Inferred {
        Inferred {
            span,
            unit,
            numbers,
            figure: None,
            is_literal: false,
            times: [None; 2],
            scale: Scale::Free,
            is_derived: false,
            named: None,
            sense: None,
        }
    }

    fn literal(span: Span, number: ast::Number) -> Inferred {
        let unit = match number.unit {
            ast::Unit::Plain | ast::Unit::Percent if number.value == 0.0 => Unit::Zero,
            ast::Unit::Plain | ast::Unit::Percent => Unit::Plain,
            ast::Unit::Duration | ast::Unit::GameDuration => Unit::Duration,
            ast::Unit::TimeOfDay => Unit::TimeOfDay,
        };
        let is_percent = number.unit == ast::Unit::Percent;
        let figure = Figure { span, value: number.value, is_percent, fit: Fit::Whole };
        Inferred {
            figure: (unit == Unit::Plain).then_some(figure),
            is_literal: true,
            ..Inferred::new(span, unit, Numbers::only(number.value))
        }
    }

    /// What it asks of a value beside it.
    fn expects(self) -> Expected {
        let unit = if self.is_derived { Unit::Unknown } else { self.unit };
        Expected { by: Expecter::Text(self.span), unit, numbers: self.numbers, scale: self.scale }
    }
}

impl Expected {
    fn word(word: &'static str, unit: Unit, scale: Scale) -> Expected {
        Expected { by: Expecter::Word(word), unit, numbers: Numbers::ANY, scale }
    }

    /// Whether it runs from 0 or -1 to 1, so that a figure is likely to be a percentage.
    pub fn is_share(&self) -> bool {
        self.numbers.high() > 0.5
            && self.numbers.without_nan().is_within(Numbers::between(-1.0, 1.0))
            && self.numbers.single().is_none()
            && self.unit.power().is_none_or(|it| it == 0)
    }
}

impl Pairing {
    /// The figure, if it is at least that much of what was found.
    pub fn figure(&self, fit: Fit) -> Option<Figure> {
        self.found.figure.filter(|it| it.fit >= fit)
    }
}
