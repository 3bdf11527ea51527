//! Lays a file out in the one standard style.
//!
//! The author chooses where lines break, and so whether a block takes one line or several.
//! The formatter decides the rest: indentation, spaces, blank lines and the columns of tables.
//! It works on tokens, copying each as it was written, so it can't lose a comment or a digit.

mod lines;
mod page;
mod spacing;

use crate::diagnostic::{Diagnostic, FileId};
use crate::syntax::lex::lex;
use crate::syntax::parse;

/// The text in the standard style, with the line ends and byte order mark that it came with.
///
/// # Errors
/// The text's syntax errors, if it has any.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (ast, errors) = parse(file, text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let lines = lines::break_lines(text, &lex(text), &spacing::Spacing::of(&ast, text));
    let mut formatted = String::with_capacity(text.len());
    if text.starts_with('\u{FEFF}') {
        formatted.push('\u{FEFF}');
    }
    page::write(lines, line_end(text), &mut formatted);
    Ok(formatted)
}

/// The line end that most of the text has.
pub(crate) fn line_end(text: &str) -> &'static str {
    let both = text.matches("\r\n").count();
    let returns = text.matches('\r').count() - both;
    let feeds = text.matches('\n').count() - both;
    let counts = [(returns, "\r"), (both, "\r\n"), (feeds, "\n")];
    counts.into_iter().max_by_key(|(count, _)| *count).map_or("\n", |(_, end)| end)
}
