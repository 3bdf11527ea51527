//! Mends a copy of the text, so that one mistake gets one error and the rest can still be read.
//!
//! What is certain is replaced by what was meant. What is not, or is too deep for the parser's
//! stack, is hidden behind a character that no rule takes, and errors there are muted.

mod braces;
mod habits;
mod numbers;
mod parens;

use super::lex::Lexed;
use super::report::Report;
use super::token::{Kind, Token};
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use temperament_runtime::limits::MAX_NESTING;

pub(super) struct Repaired<'a> {
    pub text: Cow<'a, str>,
    /// Each replacement's place in `text` and in the original, in order.
    moves: Vec<(Range<usize>, Range<usize>)>,
    /// Stretches of the original that have been reported, in order and apart.
    muted: Vec<Range<usize>>,
}

pub(super) fn repair<'a>(
    file: FileId,
    text: &'a str,
    lexed: &mut Lexed,
    report: &mut Report,
) -> Repaired<'a> {
    find_edits(file, text, lexed, report).finish()
}

/// The text as it is, if it needs no repair.
pub(super) fn sound<'a>(
    file: FileId,
    text: &'a str,
    lexed: &mut Lexed,
    report: &mut Report,
) -> Option<Repaired<'a>> {
    let repairer = find_edits(file, text, lexed, report);
    repairer.report.is_empty().then(|| repairer.finish())
}

fn find_edits<'a, 'b>(
    file: FileId,
    text: &'a str,
    lexed: &'b mut Lexed,
    report: &'b mut Report,
) -> Repairer<'a, 'b> {
    let tokens = &mut lexed.tokens;
    let mut repairer =
        Repairer { file, text, tokens, report, edits: Vec::new(), muted: Vec::new() };
    repairer.invisible_characters(&lexed.invisible);
    repairer.comments(&lexed.comments);
    repairer.spellings();
    repairer.numbers();
    repairer.parentheses();
    repairer.braces();
    repairer.nesting();
    repairer
}

impl Repaired<'_> {
    /// The place in the original of a range of the repaired text.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        if self.moves.is_empty() {
            return range;
        }
        let before = |count: usize| count.checked_sub(1).map(|index| &self.moves[index]);
        let start = match before(self.moves.partition_point(|(new, _)| new.start <= range.start)) {
            Some((new, old)) if range.start < new.end => old.start,
            Some((new, old)) => old.end + (range.start - new.end),
            None => range.start,
        };
        let end = match before(self.moves.partition_point(|(new, _)| new.start < range.end)) {
            Some((new, old)) => old.end + range.end.saturating_sub(new.end),
            None => range.end,
        };
        start..end.max(start)
    }

    /// Whether an error at this place in the original would only repeat one already reported.
    pub fn is_muted(&self, at: usize) -> bool {
        let index = self.muted.partition_point(|range| range.end <= at);
        self.muted.get(index).is_some_and(|range| range.start <= at)
    }
}

struct Repairer<'a, 'b> {
    file: FileId,
    text: &'a str,
    tokens: &'b mut [Token],
    report: &'b mut Report,
    edits: Vec<(Range<usize>, Cow<'static, str>)>,
    muted: Vec<Range<usize>>,
}

impl<'a> Repairer<'a, '_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn span_of(&self, index: usize) -> Span {
        self.span(self.tokens[index].range())
    }

    fn text_of(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.text[token.range()])
    }

    /// Beyond either end of the text there is only `End`.
    fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    fn kind_before(&self, index: usize) -> Kind {
        self.kind(index.wrapping_sub(1))
    }

    /// The last of the tokens of one kind that start at `first`.
    fn run_end(&self, first: usize) -> usize {
        let kind = self.kind(first);
        first + self.tokens[first + 1..].iter().take_while(|token| token.kind == kind).count()
    }

    /// Puts a `{` after this token. Whatever is wrong there is taken to be the same mistake.
    fn open_block_after(&mut self, token: usize) {
        let end = self.tokens[token].range().end;
        self.replace(end..end, " {");
        self.muted.push(end..self.tokens[token + 1].range().start + 1);
    }

    fn replace(&mut self, range: Range<usize>, text: impl Into<Cow<'static, str>>) {
        if !self.report.is_full() {
            self.muted.push(range.clone());
            self.edits.push((range, text.into()));
        }
    }

    /// Reports an error, and reads on as if its fix had been applied.
    fn fix(&mut self, error: Diagnostic) {
        for edit in &error.fix {
            self.replace(edit.span.range(), edit.text.clone());
        }
        self.report.add(error);
    }

    /// Reports an error, and keeps these tokens from the parser.
    fn hide(&mut self, tokens: RangeInclusive<usize>, error: Diagnostic) {
        self.replace(self.span_of(*tokens.start()).to(self.span_of(*tokens.end())).range(), "?");
        self.tokens[tokens].iter_mut().for_each(|token| token.kind = Kind::Hidden);
        self.report.add(error);
    }

    fn finish(mut self) -> Repaired<'a> {
        if self.edits.is_empty() {
            return Repaired { text: self.text.into(), moves: Vec::new(), muted: Vec::new() };
        }
        // At one place, insertions go first; then the widest edit wins.
        self.edits.sort_by_key(|(old, _)| (old.start, !old.is_empty(), usize::MAX - old.end));
        let mut text = String::new();
        let mut moves = Vec::new();
        let mut copied = 0;
        for (old, new) in self.edits {
            if old.start >= copied {
                text.push_str(&self.text[copied..old.start]);
                copied = old.end;
                moves.push((text.len()..text.len() + new.len(), old));
                text.push_str(&new);
            }
        }
        text.push_str(&self.text[copied..]);

        self.muted.sort_by_key(|range| range.start);
        self.muted.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        Repaired { text: text.into(), moves, muted: self.muted }
    }
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    let message = format!("this is nested more than {MAX_NESTING} deep");
    Diagnostic::error(Code::NestingTooDeep, span, message).with_help(
        "name some of the inner parts with `let`, or use a `curve` for a long `if` chain",
    )
}
