//! Deals tokens and comments out to indented lines.

use super::page::{Content, Line};
use super::spacing::Spacing;
use crate::syntax::lex::Lexed;
use crate::syntax::token::{Kind, Token, solid_from};
use std::ops::Range;

pub(super) fn break_lines<'a>(text: &'a str, lexed: &Lexed, spacing: &Spacing) -> Vec<Line<'a>> {
    let mut breaker = Breaker {
        text,
        spacing,
        lines: Vec::new(),
        current: Vec::new(),
        brackets: Vec::new(),
        last: None,
        is_open: false,
        line_ends: 0,
        unplaced: 0,
        indent: 0,
    };
    let tokens = &lexed.tokens;
    let tall = tall_blocks(lexed);
    let mut comments = lexed.comments.iter().peekable();
    for (index, &token) in tokens.iter().enumerate() {
        while let Some(comment) = comments.next_if(|comment| comment.start < token.range().start) {
            breaker.comment(comment.clone());
        }
        match token.kind {
            Kind::Newline => breaker.line_ends += 1,
            Kind::End => breaker.end_line(),
            Kind::Comma if breaker.is_needless_comma(tokens[index + 1].kind) => {}
            _ => breaker.token(token, tall[index]),
        }
    }
    breaker.lines
}

/// For each `{`, whether its block is to take several lines.
fn tall_blocks(Lexed { tokens, comments, .. }: &Lexed) -> Vec<bool> {
    let mut tall = vec![false; tokens.len()];
    let mut open = Vec::new();
    let mut line = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Newline => line += 1,
            Kind::OpenBrace => open.push((index, line)),
            Kind::CloseBrace => {
                let Some((brace, first_line)) = open.pop() else { continue };
                let before =
                    |token: Token| comments.partition_point(|c| c.start < token.range().start);
                let mut first = solid_from(tokens, brace + 1);
                while tokens[first].kind == Kind::Comma {
                    first = solid_from(tokens, first + 1);
                }
                let is_empty = first == index && before(tokens[brace]) == before(*token);
                tall[brace] = line > first_line && !is_empty;
            }
            _ => {}
        }
    }
    tall
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Paren,
    OneLineBlock,
    TallBlock,
}

struct Breaker<'a, 'b> {
    text: &'a str,
    spacing: &'b Spacing,
    lines: Vec<Line<'a>>,
    /// The tokens of the last line, while it is open.
    current: Vec<Token>,
    is_open: bool,
    /// The open brackets, each with the indent of its line.
    brackets: Vec<(Bracket, usize)>,
    last: Option<Token>,
    /// Line ends in the source since the last token or comment.
    line_ends: usize,
    /// How many of the last lines are comments, which take the indent of the code below them.
    unplaced: usize,
    indent: usize,
}

impl<'a> Breaker<'a, '_> {
    fn bracket(&self) -> Option<Bracket> {
        self.brackets.last().map(|(bracket, _)| *bracket)
    }

    fn last_kind(&self) -> Kind {
        self.last.map_or(Kind::Newline, |token| token.kind)
    }

    /// In a block, a line end already separates items.
    fn is_needless_comma(&self, next: Kind) -> bool {
        match self.bracket() {
            None => false,
            Some(Bracket::Paren) => next == Kind::CloseParen,
            Some(bracket) => {
                matches!(next, Kind::Newline | Kind::Comma | Kind::CloseBrace)
                    || self.line_ends > 0
                    || self.last_kind() == Kind::OpenBrace
                    || (bracket == Bracket::TallBlock && self.ends_tall_item())
            }
        }
    }

    /// Whether nothing more should share the line, in a block or file that has lines to spare.
    fn ends_tall_item(&self) -> bool {
        match self.current[..] {
            [Token { kind: Kind::CloseBrace, .. }] => true,
            [.., last] => matches!(last.kind, Kind::Bar | Kind::Divider),
            [] => false,
        }
    }

    fn comment(&mut self, range: Range<usize>) {
        let comment = Some(&self.text[range]);
        if self.is_open && self.line_ends == 0 {
            self.end_line();
        } else {
            self.indent = 0;
            self.start_line(true);
            self.is_open = false;
            self.unplaced += 1;
        }
        if let Some(line) = self.lines.last_mut() {
            line.comment = comment;
        }
        self.line_ends = 0;
    }

    fn token(&mut self, token: Token, is_tall: bool) {
        let is_closer = matches!(token.kind, Kind::CloseBrace | Kind::CloseParen);
        if !self.is_open || self.breaks_before(token) {
            let outer = self.brackets.last().map(|(_, indent)| *indent);
            let continues = self.bracket() != Some(Bracket::Paren)
                && (self.last_kind().continues_below() || token.kind.continues_above());
            let inner = outer.map_or(0, |indent| indent + 1) + usize::from(continues);
            self.indent = outer.filter(|_| is_closer).unwrap_or(inner);
            let comments = self.lines.len() - std::mem::take(&mut self.unplaced);
            self.lines[comments..].iter_mut().for_each(|line| line.indent = inner);
            self.start_line(!is_closer);
        }
        match token.kind {
            Kind::OpenParen => self.brackets.push((Bracket::Paren, self.indent)),
            Kind::OpenBrace => {
                // Not this line's indent, which is deeper if the header went on from above.
                let indent = self.brackets.last().map_or(0, |(_, indent)| indent + 1);
                let bracket = if is_tall { Bracket::TallBlock } else { Bracket::OneLineBlock };
                self.brackets.push((bracket, indent));
            }
            _ if is_closer => drop(self.brackets.pop()),
            _ => {}
        }
        self.current.push(token);
        self.last = Some(token);
        self.line_ends = 0;
    }

    fn breaks_before(&self, token: Token) -> bool {
        let after_comma =
            |last: Token| self.text[last.range().end..token.range().start].contains(',');
        match (self.bracket(), self.last_kind()) {
            (Some(Bracket::OneLineBlock), _) => false,
            _ if self.line_ends > 0 => true,
            (Some(Bracket::Paren), _) => false,
            (_, Kind::OpenBrace) => true,
            (_, Kind::CloseBrace) => token.kind != Kind::Comma,
            (_, Kind::Bar | Kind::Divider) if self.last.is_some_and(after_comma) => true,
            _ => token.kind == Kind::CloseBrace,
        }
    }

    fn start_line(&mut self, may_follow_blank: bool) {
        let after_opener = matches!(self.last_kind(), Kind::OpenBrace | Kind::OpenParen)
            && self.lines.last().is_some_and(|line| self.is_open || line.content != Content::Empty);
        self.end_line();
        let after_blank =
            self.line_ends > 1 && may_follow_blank && !after_opener && !self.lines.is_empty();
        let indent = self.indent;
        self.lines.push(Line { after_blank, indent, content: Content::Empty, comment: None });
        self.is_open = true;
    }

    fn end_line(&mut self) {
        if !std::mem::take(&mut self.is_open) {
            return;
        }
        let is_bar = |token: &Token| token.kind == Kind::Bar;
        let content = match &self.current[..] {
            [Token { kind: Kind::Divider, .. }] => Content::Divider,
            [first, cells @ .., last] if is_bar(first) && is_bar(last) => {
                Content::Row(cells.split(is_bar).map(|cell| self.join(cell)).collect())
            }
            tokens => Content::Code(self.join(tokens)),
        };
        self.current.clear();
        if let Some(line) = self.lines.last_mut() {
            line.content = content;
        }
    }

    fn join(&self, tokens: &[Token]) -> String {
        let mut joined = String::new();
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && self.spacing.separates(tokens[index - 1], token) {
                joined.push(' ');
            }
            joined.push_str(&self.text[token.range()]);
        }
        joined
    }
}
