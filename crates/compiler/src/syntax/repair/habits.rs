//! Characters and spellings that come from other languages or from word processors.

use super::Repairer;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::report::quote;
use crate::syntax::token::{Kind, solid_before, starts_line};
use std::ops::Range;

impl Repairer<'_, '_> {
    pub(super) fn invisible_characters(&mut self, runs: &[Range<usize>]) {
        for run in runs {
            let c = self.text[run.clone()].chars().next().unwrap_or_default();
            let name = match c {
                '\u{200B}' => "a zero-width space",
                '\u{200C}' | '\u{200D}' | '\u{2060}' => "a zero-width joiner",
                '\u{AD}' => "a soft hyphen",
                '\u{FEFF}' => "a byte order mark",
                '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' => "a mark of text direction",
                _ if c.is_control() => "a control code",
                _ => "a formatting code",
            };
            let span = self.span(run.clone());
            let message =
                format!("there is an invisible character here: {name} (U+{:04X})", c as u32);
            let error = Diagnostic::error(Code::InvisibleCharacter, span, message);
            self.fix(error.with_help("delete it, or type this part again").with_fix(span, ""));
        }
    }

    pub(super) fn comments(&mut self, comments: &[Range<usize>]) {
        for range in comments {
            let text = &self.text[range.clone()];
            if text.starts_with("//") {
                continue;
            }
            let hashes = text.len() - text.trim_start_matches('#').len();
            let mark = self.span(range.start..range.start + if hashes > 0 { hashes } else { 2 });
            let message = format!("{} does not start a comment", quote(&self.text[mark.range()]));
            let error = Diagnostic::error(Code::ForeignComment, mark, message);
            if hashes > 0 {
                self.fix(error.with_help("write `//`").with_fix(mark, "//"));
                continue;
            }
            let error = error.with_help("start each line of the comment with `//`");
            let is_one_line = !text.contains(['\n', '\r']);
            let after = self.text[range.end..].trim_start_matches([' ', '\t']);
            match text[2..].strip_suffix("*/") {
                Some(body)
                    if is_one_line && (after.is_empty() || after.starts_with(['\n', '\r'])) =>
                {
                    let comment = format!("// {}", body.trim_matches([' ', '*']));
                    self.fix(error.with_fix(self.span(range.clone()), comment));
                }
                _ => {
                    self.replace(range.clone(), " ");
                    self.report.add(error);
                }
            }
        }
    }

    pub(super) fn spellings(&mut self) {
        for index in 0..self.tokens.len() {
            let kind = self.kind(index);
            let text = self.text_of(index);
            match kind {
                Kind::Text if !(text.starts_with('"') && text.ends_with('"')) => self.quotes(index),
                Kind::UnclosedText => {
                    let message = "this text has no closing quote on its line";
                    let error = Diagnostic::error(Code::UnclosedText, self.span_of(index), message);
                    self.hide(index..=index, error.with_help("end it with `\"`"));
                }
                // A heading is any text, but recovery would take its brackets for real ones.
                Kind::Label if text.contains(['{', '}', '(', ')', '"', '/', ',']) => {
                    self.edits.push((self.tokens[index].range(), "_".into()));
                }
                Kind::Minus if self.is_dash_cell(index) => self.dash_cell(index),
                Kind::Comma if text == ";" => self.semicolon(index),
                Kind::OpenBrace if starts_line(self.tokens, index) => self.lone_brace(index),
                _ => match kind.spelling() {
                    Some(meant) if meant != text => self.misspelling(index, meant),
                    _ => {}
                },
            }
        }
    }

    fn is_dash_cell(&self, first: usize) -> bool {
        self.kind_before(first) == Kind::Bar && self.kind(self.run_end(first) + 1) == Kind::Bar
    }

    /// A dash for "nothing", as printed tables have it.
    fn dash_cell(&mut self, first: usize) {
        let last = self.run_end(first);
        let span = self.span_of(first).to(self.span_of(last));
        let blank = " ".repeat(self.text[span.range()].chars().count());
        let error =
            Diagnostic::error(Code::IncompleteLine, span, "this cell has a dash, but no number")
                .with_help("leave the cell empty to say nothing, or add the number");
        self.tokens[first..=last].iter_mut().for_each(|token| token.kind = Kind::Hidden);
        self.fix(error.with_fix(span, blank));
    }

    fn misspelling(&mut self, index: usize, meant: &'static str) {
        let text = self.text_of(index);
        let span = self.span_of(index);
        if !text.is_ascii() {
            return self.lookalike(index, meant);
        }
        let mut fix = meant.to_owned();
        if self.kind(index).is_reserved() {
            let is_apart = |c: char| c.is_whitespace() || c == '(';
            if !self.text[..span.range().start].ends_with(is_apart) {
                fix.insert(0, ' ');
            }
            if !self.text[span.range().end..].starts_with(|c: char| c.is_whitespace() || c == '!') {
                fix.push(' ');
            }
        }
        let message = format!("`{text}` is written `{meant}` in this language");
        let error = Diagnostic::error(Code::ForeignOperator, span, message);
        self.fix(error.with_help(format!("write `{meant}`")).with_fix(span, fix));
    }

    fn lookalike(&mut self, index: usize, meant: &'static str) {
        let text = self.text_of(index);
        let span = self.span_of(index);
        let code = text.chars().next().map_or(0, u32::from);
        let message = match text {
            "–" => "`–` is an en dash, not a minus sign".to_owned(),
            "—" => "`—` is an em dash, not a minus sign".to_owned(),
            _ => format!("`{text}` (U+{code:04X}) only looks like `{meant}`"),
        };
        let error = Diagnostic::error(Code::LookalikeCharacter, span, message);
        let is_between_numbers = self.kind_before(index) == Kind::Number
            && self.kind(index + 1) == Kind::Number
            && self.tokens[index - 1].end == span.start
            && self.tokens[index + 1].start == span.end;
        if meant == "-" && is_between_numbers {
            let error = error.with_help("write `..` for a range, or `-` to subtract");
            self.hide(index - 1..=index + 1, error);
        } else {
            self.fix(error.with_help(format!("write `{meant}`")).with_fix(span, meant));
        }
    }

    fn quotes(&mut self, index: usize) {
        let text = self.text_of(index);
        let span = self.span_of(index);
        let mut chars = text.chars();
        let open = chars.next();
        let close = chars.next_back();
        let wrong = open.filter(|&c| c != '"').or(close).unwrap_or('\'');
        let message = format!("text goes between plain double quotes, not `{wrong}`");
        let error = Diagnostic::error(Code::LookalikeCharacter, span, message)
            .with_help("write `\"` at both ends");
        match chars.as_str() {
            inner if inner.contains(['"', '\\']) => self.hide(index..=index, error),
            inner => self.fix(error.with_fix(span, format!("\"{inner}\""))),
        }
    }

    fn semicolon(&mut self, index: usize) {
        let span = self.span_of(index);
        let error = Diagnostic::error(Code::StrayPunctuation, span, "this language has no `;`");
        if matches!(self.kind(index + 1), Kind::Newline | Kind::End | Kind::CloseBrace) {
            self.fix(error.with_help("delete it").with_fix(span, ""));
        } else {
            self.replace(span.range(), ",");
            self.report.add(error.with_help("start a new line, or write `,` between items"));
        }
    }

    /// A `{` below its header, as C# has it.
    fn lone_brace(&mut self, index: usize) {
        let Some(header) = solid_before(self.tokens, index) else { return };
        if !matches!(self.kind(header), Kind::Word | Kind::Text | Kind::Number | Kind::CloseParen) {
            return;
        }
        let span = self.span_of(index);
        let end = self.tokens[header].end as usize;
        let removed = match self.kind(index + 1) {
            Kind::Newline if self.tokens[index + 1].start == span.end => {
                span.to(self.span_of(index - 1))
            }
            _ => span,
        };
        let error = Diagnostic::error(Code::MissingBrace, span, "this `{` is on a line of its own")
            .with_help("move it to the end of the line above");
        self.open_block_after(header);
        self.replace(removed.range(), "");
        self.report.add(error.with_fix(self.span(end..end), " {").with_fix(removed, ""));
    }
}
