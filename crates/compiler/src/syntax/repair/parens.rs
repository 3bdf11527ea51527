//! Pairs up parentheses, and caps how deep they and `if`s nest.

use super::{Repairer, too_deep};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::token::{Kind, solid_before, solid_from};
use temperament_runtime::limits::MAX_NESTING;

/// What the parser would be inside of.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Paren,
    If,
    Else,
}

/// Whether no expression can go on past it.
fn ends_expression(kind: Kind) -> bool {
    matches!(kind, Kind::OpenBrace | Kind::CloseBrace | Kind::Bar | Kind::End)
}

impl Repairer<'_, '_> {
    pub(super) fn parentheses(&mut self) {
        let mut open = Vec::new();
        let mut line = 0;
        for index in 0..self.tokens.len() {
            match self.kind(index) {
                Kind::Newline => line = index + 1,
                Kind::OpenParen => open.push(index),
                Kind::CloseParen if open.pop().is_none() => {
                    // If the `(` was left out, the line before this is wrong for the same reason.
                    self.muted.push(self.span_of(line).to(self.span_of(index)).range());
                    let message = "this `)` has no `(` before it";
                    let error =
                        Diagnostic::error(Code::UnmatchedParenthesis, self.span_of(index), message);
                    self.hide(
                        index..=self.run_end(index),
                        error.with_help("delete it, or add the `(`"),
                    );
                }
                kind if !open.is_empty() && (ends_expression(kind) || self.starts_item(index)) => {
                    self.unclosed(&open);
                    open.clear();
                }
                _ => {}
            }
        }
    }

    /// Whether a line starts here with two words, as no part of an expression but `f as melee` does.
    fn starts_item(&self, index: usize) -> bool {
        self.kind_before(index) == Kind::Newline
            && self.kind(index) == Kind::Word
            && self.kind(index + 1) == Kind::Word
            && self.text_of(index + 1) != "as"
    }

    /// Hides each of these `(` with as much as seems to belong to it.
    fn unclosed(&mut self, open: &[usize]) {
        for &start in open {
            if self.kind(start) == Kind::Hidden {
                continue;
            }
            let mut last = start;
            let mut depth = 0usize;
            loop {
                let next = solid_from(self.tokens, last + 1);
                let before = self.kind(last);
                let after = self.kind(next);
                let goes_on = next == last + 1
                    || depth > 0
                    || before.continues_below()
                    || matches!(before, Kind::Comma | Kind::OpenParen)
                    || after.is_binary()
                    || matches!(after, Kind::Then | Kind::Else | Kind::For | Kind::Where);
                if ends_expression(after) || self.starts_item(next) || !goes_on {
                    break;
                }
                match after {
                    Kind::OpenParen if open.binary_search(&next).is_err() => depth += 1,
                    Kind::CloseParen => depth = depth.saturating_sub(1),
                    _ => {}
                }
                last = next;
            }
            let message = "this `(` is never closed";
            let error = Diagnostic::error(Code::UnmatchedParenthesis, self.span_of(start), message);
            self.hide(start..=last, error.with_help("add the `)`"));
        }
    }

    pub(super) fn nesting(&mut self) {
        let mut levels: Vec<(Level, usize)> = Vec::new();
        let leave = |levels: &mut Vec<(Level, usize)>, is_left: fn(Level) -> bool| {
            while levels.pop_if(|(level, _)| is_left(*level)).is_some() {}
        };
        for index in 0..self.tokens.len() {
            match self.kind(index) {
                Kind::OpenParen => levels.push((Level::Paren, index)),
                Kind::If => levels.push((Level::If, index)),
                _ if levels.is_empty() => {}
                Kind::Then => leave(&mut levels, |level| level == Level::Else),
                Kind::Else => {
                    leave(&mut levels, |level| level == Level::Else);
                    if let Some((level @ Level::If, _)) = levels.last_mut() {
                        *level = Level::Else;
                    }
                }
                Kind::Comma | Kind::For => leave(&mut levels, |level| level != Level::Paren),
                Kind::CloseParen => {
                    leave(&mut levels, |level| level != Level::Paren);
                    levels.pop();
                }
                Kind::Newline if levels.iter().any(|(level, _)| *level == Level::Paren) => {}
                kind if ends_expression(kind) || self.ends_item(index) => levels.clear(),
                _ => {}
            }
            if levels.len() > MAX_NESTING {
                let start = levels[0].1;
                self.hide(start..=self.item_end(start), too_deep(self.span_of(index)));
                levels.clear();
            }
        }
    }

    /// Whether this is the first line end after an item, were it outside parentheses.
    fn ends_item(&self, index: usize) -> bool {
        self.kind(index) == Kind::Newline
            && self.kind_before(index) != Kind::Newline
            && !self.kind_before(index).continues_below()
            && !self.kind(solid_from(self.tokens, index)).continues_above()
    }

    /// The last token of the item that goes on from `start`, which is outside parentheses.
    fn item_end(&self, start: usize) -> usize {
        let mut index = start;
        let mut depth = 0usize;
        loop {
            match self.kind(index) {
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth = depth.saturating_sub(1),
                kind if ends_expression(kind) => break,
                kind if depth == 0 && (kind == Kind::Comma || self.ends_item(index)) => break,
                _ => {}
            }
            index += 1;
        }
        solid_before(self.tokens, index).unwrap_or(start)
    }
}
