//! Ways into the syntax tree, for the rules that look at how something is written.

use crate::syntax::ast::{Ast, Declaration, ExprId, ExprKind, Number, Statement, Test};

/// The number, if the expression is just a literal, with or without a minus.
pub fn literal(ast: &Ast, id: ExprId) -> Option<Number> {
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
