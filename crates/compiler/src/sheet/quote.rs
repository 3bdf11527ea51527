//! A quoted field runs to the next `"`, so a stray one makes a note of the cells that follow it.

use super::grid::{Grid, LINE_ENDS, clean};
use crate::diagnostic::{Edit, Span};

/// A field that starts with `"`.
pub struct Quote<'t> {
    /// From the opening mark to the end of the field.
    pub raw: &'t str,
    pub mark: Span,
    pub column: usize,
    /// How many fields its row has.
    pub row_width: usize,
    /// Whether it is closed, with nothing after that. A spreadsheet writes no other kind.
    pub is_tidy: bool,
}

/// A line that a quote touches, split as if the quote weren't there.
pub struct Line {
    /// Each with its column.
    pub cells: Vec<(usize, String)>,
    /// How many of the cells are in the quote.
    quoted: usize,
    pub span: Span,
}

impl Line {
    pub fn inside(&self) -> &[(usize, String)] {
        &self.cells[..self.quoted]
    }
}

impl<'t> Quote<'t> {
    /// `raw` is a field as it is written, with what ends it. `None` if it can hide no cell.
    pub fn of(raw: &'t str, span: Span, column: usize, delimiter: char) -> Option<Quote<'t>> {
        let splits = [delimiter, '\r', '\n'];
        let after_mark = raw.strip_prefix('"')?.replace("\"\"", "");
        let after_close = after_mark.split_once('"').map(|(_, rest)| rest);
        let raw = raw.strip_suffix(splits).filter(|_| after_close.is_some()).unwrap_or(raw);
        let is_tidy = after_close.is_some_and(|it| it.trim_matches(splits).trim().is_empty());
        let mark = Span { end: span.start + 1, ..span };
        raw.contains(splits).then_some(Quote { raw, mark, column, row_width: 0, is_tidy })
    }

    /// The first line from the quote on, and then each later line, whole.
    pub fn lines(&self, grid: &Grid) -> impl Iterator<Item = Line> {
        let mut next = self.mark.range().start;
        self.raw.split(LINE_ENDS).enumerate().map(move |(index, quoted)| {
            let start = next;
            next += quoted.len() + 1;
            let (first, text) = match index {
                0 => (self.column, quoted),
                _ => (0, grid.text[start..].split(LINE_ENDS).next().unwrap_or(quoted)),
            };
            let cells = text.split(grid.delimiter).map(|cell| clean(cell, grid.delimiter));
            Line {
                cells: (first..).zip(cells).collect(),
                quoted: quoted.split(grid.delimiter).count(),
                span: Span::new(self.mark.file, start..start + text.len()),
            }
        })
    }

    pub fn is_tall(&self) -> bool {
        self.raw.contains(LINE_ENDS)
    }

    /// Removes the opening mark, and the closing one if that is on the same line.
    pub fn removal(&self) -> Vec<Edit> {
        let close = self.raw.rfind('"').filter(|_| self.is_tidy && !self.is_tall());
        let remove = |offset: usize| {
            let start = self.mark.range().start + offset;
            Edit { span: Span::new(self.mark.file, start..start + 1), text: String::new() }
        };
        [0].into_iter().chain(close).map(remove).collect()
    }

    /// Closes it on its first line, before any empty cells.
    pub fn closing(&self, delimiter: char) -> Edit {
        let line = self.raw.split(LINE_ENDS).next().unwrap_or(self.raw);
        let end = self.mark.range().start + line.trim_end_matches(delimiter).len();
        Edit { span: Span::new(self.mark.file, end..end), text: "\"".into() }
    }
}
