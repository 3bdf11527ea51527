//! A sheet's text as rows of fields, each with its place.

use crate::diagnostic::Span;
use crate::source::Source;
use crate::syntax::ast::Name;
use csv_core::{ReadFieldResult, ReaderBuilder};
use unicode_normalization::UnicodeNormalization;

/// A field that isn't empty.
pub struct Field {
    pub column: usize,
    /// Trimmed, unquoted and in NFC.
    pub name: Name,
}

impl Field {
    pub fn text(&self) -> &str {
        self.name.as_str()
    }
}

/// The delimiters that the text might use. One that is in it is seldom there by accident, except
/// for the comma.
pub fn delimiters(text: &str) -> impl Iterator<Item = u8> {
    b"\t;,|".iter().copied().filter(|delimiter| text.as_bytes().contains(delimiter))
}

pub fn split(source: &Source, delimiter: u8) -> Vec<Vec<Field>> {
    let bytes = source.text.as_bytes();
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut unquoted = vec![0; bytes.len() + 1];
    let mut start = 0;
    let mut at = 0;
    let mut length = 0;
    let mut column = 0;
    loop {
        let (result, read, written) = reader.read_field(&bytes[at..], &mut unquoted[length..]);
        (at, length) = (at + read, length + written);
        let record_end = match result {
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::OutputFull | ReadFieldResult::End => return rows,
            ReadFieldResult::Field { record_end } => record_end,
        };
        let text = String::from_utf8_lossy(&unquoted[..length]);
        let text: String =
            trim(&text, delimiter).chars().filter(|&c| !is_invisible(c)).nfc().collect();
        if !text.is_empty() {
            let raw = source.text.get(start..at).unwrap_or_default();
            let inner = trim(raw, delimiter);
            let first = start + raw.find(inner).unwrap_or(0);
            row.push(Field {
                column,
                name: Name { text, span: Span::new(source.id, first..first + inner.len()) },
            });
        }
        (start, length, column) = (at, 0, if record_end { 0 } else { column + 1 });
        if record_end && !row.is_empty() {
            rows.push(std::mem::take(&mut row));
        }
    }
}

/// A quote after a space is left in the field by the CSV rules, but is still meant as a quote.
fn trim(text: &str, delimiter: u8) -> &str {
    let is_padding = |c: char| c.is_whitespace() || is_invisible(c) || c == '"';
    text.strip_suffix(char::from(delimiter)).unwrap_or(text).trim_matches(is_padding)
}

/// Marks of direction, zero-width spaces, and the end-of-file character of old programs.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{1A}' | '\u{61C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'
            ..='\u{202E}' | '\u{2060}' | '\u{FEFF}'
    )
}
