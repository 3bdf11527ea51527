//! Whether a space goes between two tokens.

use crate::diagnostic::Span;
use crate::syntax::ast::{Ast, Declaration, ExprKind, GroupLine, Part};
use crate::syntax::token::{Kind, Token};

/// What the tree says about tokens that look alike, as flags for each byte of the text.
pub(super) struct Spacing(Vec<u8>);

const STARTS_VALUE: u8 = 1;
const ENDS_VALUE: u8 = 2;
/// A `-` that negates, or a `(` that groups.
const PREFIX: u8 = 4;
/// A time of day is three tokens.
const IN_LITERAL: u8 = 8;
const IN_RATIO: u8 = 16;

impl Spacing {
    pub fn of(ast: &Ast, text: &str) -> Spacing {
        let mut spacing = Spacing(vec![0; text.len() + 1]);
        for expr in &ast.exprs {
            let is_prefix = matches!(expr.kind, ExprKind::Negate(_) | ExprKind::Paren(_));
            spacing.0[expr.span.range().start] |= STARTS_VALUE | if is_prefix { PREFIX } else { 0 };
            spacing.0[expr.span.range().end] |= ENDS_VALUE;
            if let ExprKind::Number(_) = expr.kind {
                spacing.mark(Span { start: expr.span.start + 1, ..expr.span }, IN_LITERAL);
            }
        }
        for declaration in &ast.declarations {
            let parts = match &declaration.kind {
                Declaration::Archetype(it) => &it.parts,
                Declaration::Patch(it) => &it.parts,
                _ => continue,
            };
            for part in parts {
                match &part.kind {
                    Part::RatioParts(..) => spacing.mark(part.span, IN_RATIO),
                    Part::Group(group) => group
                        .lines
                        .iter()
                        .filter(|line| matches!(line.kind, GroupLine::Ratio(..)))
                        .for_each(|line| spacing.mark(line.span, IN_RATIO)),
                    _ => {}
                }
            }
        }
        spacing
    }

    pub fn separates(&self, left: Token, right: Token) -> bool {
        let has = |at: u32, flag: u8| self.0[at as usize] & flag != 0;
        match (left.kind, right.kind) {
            _ if has(right.start, IN_LITERAL) => false,
            (Kind::OpenParen | Kind::Dot, _) | (_, Kind::CloseParen | Kind::Dot | Kind::Comma) => {
                false
            }
            (Kind::OpenBrace, Kind::CloseBrace) => false,
            (Kind::Minus, _) => !has(left.start, PREFIX),
            (Kind::Dots, _) => !has(right.start, STARTS_VALUE),
            (_, Kind::Dots) => !has(left.end, ENDS_VALUE),
            (_, Kind::OpenParen) => has(right.start, PREFIX),
            (_, Kind::Colon) => has(right.start, IN_RATIO),
            _ => true,
        }
    }

    fn mark(&mut self, span: Span, flag: u8) {
        self.0[span.range()].iter_mut().for_each(|flags| *flags |= flag);
    }
}
