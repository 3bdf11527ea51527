//! What the tests say of the game, which the rules otherwise know nothing about.

use crate::source::Sources;
use crate::syntax::ast::{Ast, Declaration, ExprId, ExprKind, Number, Statement, Test};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Tested<'a> {
    /// The smallest amount that a test gives each event.
    pub amounts: FxHashMap<&'a str, f64>,
    /// The events that a test gives a negative amount.
    pub negative: FxHashSet<&'a str>,
    /// The values that a test sets.
    pub set: FxHashSet<&'a str>,
    /// The actions that a test finishes after a time.
    pub finished: FxHashSet<&'a str>,
}

impl<'a> Tested<'a> {
    pub fn new(sources: &'a Sources) -> Tested<'a> {
        let mut tested = Tested::default();
        for ast in sources.iter().map(|source| &source.ast) {
            for statement in tests(ast).flat_map(statements) {
                match statement {
                    Statement::Emit(event, Some(amount)) => {
                        if let Some(amount) = literal(ast, *amount).filter(|it| it.value != 0.0) {
                            let known =
                                tested.amounts.entry(event.as_str()).or_insert(f64::INFINITY);
                            *known = amount.value.abs().min(*known);
                            tested.negative.extend((amount.value < 0.0).then_some(event.as_str()));
                        }
                    }
                    Statement::Set(it) => _ = tested.set.insert(it.name.as_str()),
                    Statement::FinishAfter(action, _) => {
                        _ = tested.finished.insert(action.as_str())
                    }
                    _ => {}
                }
            }
        }
        tested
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

/// In source order, with those inside a `repeat`.
pub fn statements(test: &Test) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<_> = test.statements.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = &pending.pop()?.kind;
        if let Statement::Repeat(_, body) = statement {
            pending.extend(body.iter().rev());
        }
        Some(statement)
    })
}
