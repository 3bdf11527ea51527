//! The piece of a source line that a diagnostic carries with it.
//!
//! miette is given only these: its cost grows with the size of a source, and it panics on a label
//! far enough to the right.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use temperament_compiler::{Source, Span};
use unicode_width::UnicodeWidthStr;

use crate::text::harmless;

/// Characters kept of what is marked, and on each side of it.
const REACH: usize = 100;
/// miette sees one source, in which each excerpt starts at a multiple of this.
const STRIDE: usize = 1 << 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    file: String,
    line: u32,
    column: u32,
    pub text: String,
    marked: Range<usize>,
}

/// A diagnostic's own excerpt, then those of its notes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Excerpts(pub Vec<Excerpt>);

impl Excerpt {
    /// A span of several lines is marked to the end of its first.
    pub fn new(source: &Source, span: Span) -> Excerpt {
        let position = source.position(span.start);
        let line = source.line_range(position.line);
        let within = |at: u32| source.text.floor_char_boundary((at as usize).min(line.end));
        let start = within(span.start);
        let end = within(span.end).max(start);

        let marked = &source.text[start..end];
        let after = &source.text[end..line.end];
        let before = tail(&source.text[line.start..start]);
        let after = if marked.chars().nth(REACH).is_some() { String::new() } else { head(after) };
        let marked = head(marked);
        Excerpt {
            file: harmless(&source.path.to_string_lossy()),
            line: position.line,
            column: position.column,
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &after,
        }
    }

    /// What goes under the text to point at the mark. Tabs stay, to be as wide as those above.
    pub fn carets(&self) -> String {
        let blanks = self.text[..self.marked.start].split('\t').map(|it| " ".repeat(it.width()));
        let carets = "^".repeat(self.text[self.marked.clone()].width().max(1));
        blanks.collect::<Vec<_>>().join("\t") + &carets
    }
}

impl Excerpts {
    pub fn label(&self, index: usize, text: Option<String>) -> Option<LabeledSpan> {
        let excerpt = self.0.get(index).filter(|excerpt| !excerpt.text.is_empty())?;
        Some(LabeledSpan::new(text, index * STRIDE + excerpt.marked.start, excerpt.marked.len()))
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let index = span.offset() / STRIDE;
        // Refusing a span across two excerpts makes miette draw them apart.
        let excerpt = self.0.get(index).filter(|_| (span.offset() + span.len()) / STRIDE == index);
        let excerpt = excerpt.ok_or(MietteError::OutOfBounds)?;
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.file.clone(),
            excerpt.text.as_bytes(),
            (index * STRIDE, excerpt.text.len()).into(),
            excerpt.line as usize - 1,
            excerpt.column as usize - 1,
            1,
        )))
    }
}

fn head(text: &str) -> String {
    match text.char_indices().nth(REACH) {
        Some((cut, _)) => harmless(&text[..cut]) + "…",
        None => harmless(text),
    }
}

fn tail(text: &str) -> String {
    match text.char_indices().nth_back(REACH) {
        Some((cut, _)) => format!("…{}", harmless(&text[cut..])),
        None => harmless(text),
    }
}
