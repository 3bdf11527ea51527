//! What the tests say of the game, which the rules otherwise know nothing about.

use crate::diagnostic::Span;
use crate::source::Sources;
use crate::syntax::ast::{
    Ast, Declaration, Emit, ExprId, ExprKind, Line, Number, OnDoing, Scene, Statement, Test,
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Tested<'a> {
    /// The smallest amount that a test gives each event.
    pub amounts: FxHashMap<&'a str, f64>,
    /// The events that a test gives a negative amount.
    pub negative: FxHashSet<&'a str>,
    /// The values that a test sets.
    pub set: FxHashSet<&'a str>,
    /// The actions that a test finishes or fails after a time.
    pub finished: FxHashSet<&'a str>,
    /// The actions that a test expects, and then finishes or fails.
    pub ended: FxHashSet<&'a str>,
    pub scenes: FxHashMap<&'a str, &'a Scene>,
    /// The scenes that a test or another scene plays.
    pub played: FxHashSet<&'a str>,
    /// Of every test and scene, in order.
    spans: Vec<Span>,
}

impl<'a> Tested<'a> {
    pub fn new(sources: &'a Sources) -> Tested<'a> {
        let mut tested = Tested::default();
        for ast in sources.iter().map(|source| &source.ast) {
            for line in &ast.declarations {
                let lines = match &line.kind {
                    Declaration::Test(test) => &test.statements,
                    Declaration::Scene(scene) => {
                        tested.scenes.insert(scene.name.as_str(), scene);
                        &scene.statements
                    }
                    _ => continue,
                };
                tested.spans.push(line.span);
                tested.add(ast, lines);
            }
        }
        tested.spans.sort_unstable();
        tested
    }

    fn add(&mut self, ast: &Ast, lines: &'a [Line<Statement>]) {
        let ends = |it: &Statement| matches!(it, Statement::Finish(_) | Statement::Fail(_));
        let mut expected = None;
        for statement in statements(lines) {
            match statement {
                Statement::Emit(Emit { event, amount: Some(amount), .. }) => {
                    if let Some(amount) = literal(ast, *amount).filter(|it| it.value != 0.0) {
                        let known = self.amounts.entry(event.as_str()).or_insert(f64::INFINITY);
                        *known = amount.value.abs().min(*known);
                        self.negative.extend((amount.value < 0.0).then_some(event.as_str()));
                    }
                }
                Statement::Set(it) => _ = self.set.insert(it.name.as_str()),
                Statement::FinishAfter(action, _) => _ = self.finished.insert(action.as_str()),
                Statement::OnDoing(it) if statements(&it.statements).any(ends) => {
                    self.finished.insert(it.action.as_str());
                    expected = None;
                }
                Statement::ExpectChoice { steps, is_negated: false, .. } => {
                    expected = steps.first().map(|it| it.name.as_str());
                }
                Statement::Finish(_) | Statement::Fail(_) => self.ended.extend(expected),
                Statement::Play(scene) => _ = self.played.insert(scene.as_str()),
                _ => {}
            }
        }
    }

    /// Whether the place is in a test or a scene.
    pub fn contains(&self, span: Span) -> bool {
        let after = self.spans.partition_point(|it| (it.file, it.start) <= (span.file, span.start));
        self.spans[..after].last().is_some_and(|it| it.contains(span))
    }
}

/// The number, if the expression is just a literal, with or without a minus.
fn literal(ast: &Ast, id: ExprId) -> Option<Number> {
    match ast[id].kind {
        ExprKind::Number(number) => Some(number),
        ExprKind::Negate(inner) => match ast[inner].kind {
            ExprKind::Number(number) => Some(Number { value: -number.value, ..number }),
            _ => None,
        },
        _ => None,
    }
}

pub fn tests(ast: &Ast) -> impl Iterator<Item = &Test> {
    ast.declarations.iter().filter_map(|declaration| match &declaration.kind {
        Declaration::Test(test) => Some(test),
        _ => None,
    })
}

/// The statements between its braces.
pub fn block(statement: &Statement) -> &[Line<Statement>] {
    match statement {
        Statement::Repeat(_, statements)
        | Statement::WithEach(_, statements)
        | Statement::OnDoing(OnDoing { statements, .. }) => statements,
        _ => &[],
    }
}

/// In source order, with those inside blocks, but not those of scenes.
pub fn statements(lines: &[Line<Statement>]) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<_> = lines.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = &pending.pop()?.kind;
        pending.extend(block(statement).iter().rev());
        Some(statement)
    })
}
