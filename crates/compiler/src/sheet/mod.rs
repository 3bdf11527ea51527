//! Tables as spreadsheets save them: any delimiter, with titles, gaps and notes around them.
//!
//! `encoding`, `grid`, `quote` and `number` know nothing of what a table means. `rain` finds a rain
//! table among their rows, and `crate::cast` a cast.

mod catalogue;
mod encoding;
pub(crate) mod grid;
pub(crate) mod number;
pub(crate) mod quote;
mod rain;

pub use catalogue::RULES;
pub(crate) use encoding::decode;
pub(crate) use rain::{Known, Table, read};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::source::Source;

/// The ways to write a cell that a finding says could be read two ways.
pub(crate) fn choices(source: &Source, finding: &Diagnostic) -> Option<[String; 2]> {
    let spellings = number::spellings(source.text.get(finding.span.range())?)?;
    (finding.help == Some(number::either(&spellings))).then_some(spellings)
}

pub(crate) fn bad_table(
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(Code::BadTable, span, message).with_help(help)
}

pub(crate) fn unread_cell(
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::warning(catalogue::UNREAD_CELL.code, span, message).with_help(help)
}

/// As much of a cell as a message can show.
pub(crate) fn shown(text: &str) -> String {
    text.lines().next().unwrap_or("").chars().take(40).collect()
}
