//! A sheet's text as rows of fields, each with its place.

use super::quote::Quote;
use crate::diagnostic::{FileId, Span};
use crate::syntax::ast::Name;
use csv_core::{ReadFieldResult, ReaderBuilder};
use unicode_normalization::UnicodeNormalization;

/// In order of preference. One that is in a text is seldom there by accident, except for the comma.
pub const DELIMITERS: [char; 4] = ['\t', ';', ',', '|'];
pub const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A text, split at one delimiter.
pub struct Grid<'t> {
    pub text: &'t str,
    pub delimiter: char,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    /// Those that hold a delimiter or a line end, and so may hide cells.
    pub quotes: Vec<Quote<'t>>,
}

pub struct Row {
    /// Without the empty ones, and never none.
    pub fields: Vec<Field>,
    /// With the empty ones.
    pub width: usize,
    /// Without its line end.
    pub span: Span,
}

pub struct Field {
    pub column: usize,
    /// Trimmed, unquoted and in NFC.
    pub name: Name,
}

impl<'t> Grid<'t> {
    /// A grid for each delimiter that the text might use.
    pub fn all(file: FileId, text: &'t str) -> impl Iterator<Item = Grid<'t>> {
        let delimiters = DELIMITERS.into_iter().filter(|delimiter| text.contains(*delimiter));
        delimiters.map(move |delimiter| Grid::split(file, text, delimiter))
    }

    pub fn split(file: FileId, text: &'t str, delimiter: char) -> Grid<'t> {
        let mut grid = Grid { text, delimiter, rows: Vec::new(), quotes: Vec::new() };
        let mut reader = ReaderBuilder::new().delimiter(delimiter as u8).build();
        let mut unquoted = vec![0; text.len() + 1];
        let mut fields = Vec::new();
        let mut quotes = Vec::new();
        let mut row_start = 0;
        let mut column = 0;
        let mut end = 0;
        loop {
            let start = end;
            let mut length = 0;
            let ends_row = loop {
                let (result, read, written) =
                    reader.read_field(&text.as_bytes()[end..], &mut unquoted[length..]);
                end += read;
                length += written;
                match result {
                    ReadFieldResult::InputEmpty => {}
                    ReadFieldResult::OutputFull | ReadFieldResult::End => return grid,
                    ReadFieldResult::Field { record_end } => break record_end,
                }
            };
            // A row's first field comes with the blank lines above it.
            let raw = text.get(start..end).unwrap_or_default().trim_start_matches(LINE_ENDS);
            let start = end - raw.len();
            if column == 0 {
                row_start = start;
            }
            quotes.extend(Quote::of(raw, Span::new(file, start..end), column, delimiter));
            let cell = clean(&String::from_utf8_lossy(&unquoted[..length]), delimiter);
            if !cell.is_empty() {
                let inner = trim(raw, delimiter);
                let first = start + raw.find(inner).unwrap_or(0);
                let span = Span::new(file, first..first + inner.len());
                fields.push(Field { column, name: Name { text: cell, span } });
            }
            column += 1;
            if ends_row {
                let width = std::mem::take(&mut column);
                grid.quotes.extend(quotes.drain(..).map(|it| Quote { row_width: width, ..it }));
                if !fields.is_empty() {
                    let end = start + raw.trim_end_matches(LINE_ENDS).len();
                    let span = Span::new(file, row_start..end);
                    grid.rows.push(Row { fields: std::mem::take(&mut fields), width, span });
                }
            }
        }
    }

    /// A row's text with its line end, if it has one.
    pub fn lines_of(&self, row: &Row) -> Span {
        let rest = &self.text[row.span.range().end..];
        let line_end = ["\r\n", "\n", "\r"].into_iter().find(|it| rest.starts_with(it));
        Span { end: row.span.end + line_end.map_or(0, str::len) as u32, ..row.span }
    }
}

impl Row {
    pub fn at(&self, column: usize) -> Option<&Field> {
        let index = self.fields.binary_search_by_key(&column, |field| field.column).ok()?;
        Some(&self.fields[index])
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(Field::text)
    }
}

impl Field {
    pub fn text(&self) -> &str {
        self.name.as_str()
    }
}

/// What a cell says.
pub fn clean(text: &str, delimiter: char) -> String {
    trim(text, delimiter).chars().filter(|&c| !is_invisible(c)).nfc().collect()
}

/// A quote after a space is left in the field by the CSV rules, but is still meant as a quote.
fn trim(text: &str, delimiter: char) -> &str {
    let is_padding = |c: char| c.is_whitespace() || is_invisible(c) || c == '"';
    text.strip_suffix(delimiter).unwrap_or(text).trim_matches(is_padding)
}

/// Marks of direction, zero-width spaces, and the end-of-file character of old programs.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{1A}' | '\u{61C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'
            ..='\u{202E}' | '\u{2060}' | '\u{FEFF}'
    )
}
