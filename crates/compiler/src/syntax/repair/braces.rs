//! Balances braces. Counting says how many are wrong; indentation and keywords say which.

use super::{Repairer, too_deep};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::lex::is_space;
use crate::syntax::token::{Kind, solid_before, solid_from, starts_line};
use std::ops::Range;
use temperament_runtime::limits::MAX_NESTING;

/// Each added `{` may nest the text deeper than was counted, so there are only a few.
const MAX_ADDED_OPENINGS: usize = 16;

#[derive(Clone, Copy)]
struct Block {
    brace: usize,
    /// The first token of the brace's line, and how far it is indented.
    line: usize,
    indent: usize,
    /// Whether its content isn't indented, so that indentation says nothing about its end.
    is_flat: bool,
}

impl Repairer<'_, '_> {
    pub(super) fn braces(&mut self) {
        let is_balanced = self.surplus(0..self.tokens.len()) == 0;
        let mut start = 0;
        let mut is_indented = false;
        for index in 0..self.tokens.len() {
            if !starts_line(self.tokens, index) || self.kind(index).ends_line() {
                continue;
            }
            // In a file without indentation, such a line may just be in the wrong block.
            if self.indent(index) > 0 {
                is_indented = true;
            } else if (is_indented || !is_balanced) && self.starts_declaration(index) {
                self.balance(start..index);
                start = index;
                is_indented = false;
            }
        }
        self.balance(start..self.tokens.len() - 1);
    }

    /// How many more braces open than close.
    fn surplus(&self, tokens: Range<usize>) -> isize {
        let count =
            |kind| isize::from(kind == Kind::OpenBrace) - isize::from(kind == Kind::CloseBrace);
        self.tokens[tokens].iter().map(|token| count(token.kind)).sum()
    }

    /// The width of the space before the first token of a line.
    fn indent(&self, first: usize) -> usize {
        let before = self.text[..self.tokens[first].range().start].chars().rev();
        before.take_while(|&c| is_space(c)).map(|c| if c == '\t' { 4 } else { 1 }).sum()
    }

    /// Whether what starts here can only be at the top level.
    fn starts_declaration(&self, index: usize) -> bool {
        match self.kind(index + 1) {
            Kind::Text => matches!(self.text_of(index), "test" | "import"),
            Kind::Word => matches!(
                (self.text_of(index), self.text_of(index + 1)),
                (
                    "archetype"
                        | "input"
                        | "world"
                        | "sense"
                        | "event"
                        | "action"
                        | "enum"
                        | "const"
                        | "scene"
                        | "renamed",
                    _
                ) | ("cast", "extends")
                    | ("extend", "archetype")
                    | ("day", "lasts")
            ),
            _ => false,
        }
    }

    /// Whether what starts here can only be directly in an archetype.
    fn starts_part(&self, index: usize) -> bool {
        self.kind(index + 1) == Kind::Word
            && (self.text_of(index), self.text_of(index + 1)) != ("on", "doing")
            && matches!(
                self.text_of(index),
                "motive"
                    | "tank"
                    | "window"
                    | "trait"
                    | "memory"
                    | "valve"
                    | "override"
                    | "extend"
                    | "decide"
                    | "best"
                    | "ratio"
                    | "first"
                    | "on"
            )
    }

    fn balance(&mut self, tokens: Range<usize>) {
        let mut surplus = self.surplus(tokens.clone());
        let mut open: Vec<Block> = Vec::new();
        // The earlier lines that no later one is indented less than: their indents and first tokens.
        let mut outline: Vec<(usize, usize)> = Vec::new();
        let mut line = tokens.start;
        let mut indent = 0;
        let mut header = None;
        let mut added = 0;
        let mut last_extra = None;
        for index in tokens.clone() {
            let kind = self.kind(index);
            if starts_line(self.tokens, index) && kind != Kind::Newline {
                line = index;
                indent = self.indent(index);
                while surplus > 0 && self.has_ended(&open, index, indent) {
                    self.missing_close(&open[open.len() - 1..], index);
                    open.pop();
                    surplus -= 1;
                }
                let inner = outline.partition_point(|&(other, _)| other <= indent);
                let has_inner = inner < outline.len();
                outline.truncate(inner);
                header = outline.pop_if(|(other, _)| *other == indent).filter(|_| has_inner);
                outline.push((indent, index));
            }
            match kind {
                Kind::OpenBrace if open.len() == MAX_NESTING => {
                    surplus -= self.hide_block(index..tokens.end, open.len());
                    if self.kind(tokens.end - 1) == Kind::Hidden {
                        return;
                    }
                }
                Kind::OpenBrace => {
                    let next = solid_from(self.tokens, index + 1);
                    let is_flat = indent == 0 && next > index + 1 && self.indent(next) == 0;
                    open.push(Block { brace: index, line, indent, is_flat });
                }
                Kind::CloseBrace => {
                    let closes =
                        |block: &Block| surplus >= 0 || self.closes(block, index, line, indent);
                    if open.pop_if(|block| closes(block)).is_some() {
                        continue;
                    }
                    surplus += 1;
                    let header = header.filter(|_| line == index && added < MAX_ADDED_OPENINGS);
                    match header.and_then(|(_, first)| self.header_end(first)) {
                        Some(last) => {
                            added += 1;
                            self.missing_open(last, index);
                        }
                        // A run of them is one mistake.
                        None if last_extra.replace(index) == Some(index.wrapping_sub(1)) => {
                            self.edits.push((self.tokens[index].range(), "".into()));
                        }
                        None => self.extra_close(index, line),
                    }
                }
                _ => {}
            }
        }
        if !open.is_empty() {
            self.missing_close(&open, tokens.end);
        }
    }

    /// Whether the line that starts at `first` is outside the innermost block.
    fn has_ended(&self, open: &[Block], first: usize, indent: usize) -> bool {
        let Some(block) = open.last() else { return false };
        match self.kind(first) {
            Kind::CloseBrace => indent < block.indent,
            _ if open.len() > 1 && self.starts_part(first) => true,
            Kind::CloseParen => false,
            kind => !block.is_flat && !kind.continues_above() && indent <= block.indent,
        }
    }

    /// Whether this `}` looks like the end of `block`, where there is one too many.
    fn closes(&self, block: &Block, brace: usize, line: usize, indent: usize) -> bool {
        if block.line == line || block.is_flat {
            return true;
        }
        if brace == line {
            return indent <= block.indent;
        }
        let next = solid_from(self.tokens, brace + 1);
        let limit = block.indent + usize::from(self.kind(next) != Kind::CloseBrace);
        next == brace + 1 || self.kind(next) == Kind::End || self.indent(next) < limit
    }

    /// The last token of the line that starts at `first`, if a `{` could follow it.
    fn header_end(&self, first: usize) -> Option<usize> {
        let line = self.tokens[first..].split(|token| token.kind.ends_line()).next()?;
        let has_brace = line.iter().any(|t| matches!(t.kind, Kind::OpenBrace | Kind::CloseBrace));
        (self.kind(first) == Kind::Word && !has_brace).then(|| first + line.len() - 1)
    }

    /// Hides the block that opens `tokens`, and returns how many of its braces never close.
    fn hide_block(&mut self, tokens: Range<usize>, outer: usize) -> isize {
        let mut depth = 0;
        let close = tokens.clone().find(|&index| {
            depth += self.surplus(index..index + 1);
            depth == 0
        });
        let last = close.unwrap_or(tokens.end - 1);
        let error =
            too_deep(self.span_of(tokens.start)).with_help("use fewer blocks inside blocks");
        self.hide(tokens.start..=last, error);
        if close.is_none() {
            let end = self.tokens[last].range().end;
            self.replace(end..end, "}".repeat(outer) + "\n");
        }
        depth
    }

    fn is_one_line(&self, tokens: Range<usize>) -> bool {
        self.tokens[tokens].iter().all(|token| token.kind != Kind::Newline)
    }

    /// Ends these blocks before the token `next`.
    fn missing_close(&mut self, blocks: &[Block], next: usize) {
        let (Some(block), Some(last)) = (blocks.last(), solid_before(self.tokens, next)) else {
            return;
        };
        let end = self.tokens[last].range().end;
        self.replace(end..end, "}".repeat(blocks.len()));
        // If the block was meant to end within its line, the rest of that line is misread.
        if self.kind(last) == Kind::CloseBrace && self.is_one_line(block.brace..last) {
            self.muted.push(self.span_of(block.brace).to(self.span_of(last)).range());
        }
        let help = match blocks.len() {
            1 => "add a `}` where the block ends".to_owned(),
            count => format!("add a `}}` for each of the {count} blocks that are open here"),
        };
        let error = Diagnostic::error(
            Code::MissingBrace,
            self.span_of(block.brace),
            "this `{` is never closed",
        );
        self.report
            .add(error.with_help(help).with_label(self.span_of(last), "it seems to end here"));
    }

    fn missing_open(&mut self, last: usize, close: usize) {
        self.open_block_after(last);
        let message = "the block below this line has no `{`";
        let error = Diagnostic::error(Code::MissingBrace, self.span_of(last), message)
            .with_help("add a `{` at the end of the line")
            .with_label(self.span_of(close), "it ends here");
        self.report.add(error);
    }

    fn extra_close(&mut self, brace: usize, line: usize) {
        let span = self.span_of(brace);
        let error = Diagnostic::error(Code::ExtraBrace, span, "this `}` has no `{` before it");
        if brace == line || self.kind_before(brace) == Kind::CloseBrace {
            self.replace(span.range(), "");
            self.report.add(error.with_help("delete it"));
        } else {
            // If the `{` was left out, the rest of this line is wrong for the same reason.
            self.muted.push(self.span_of(line).to(span).range());
            self.hide(brace..=brace, error.with_help("delete it, or add the `{`"));
        }
    }
}
