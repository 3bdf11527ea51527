//! The markers that a version control system leaves in a file that it could not merge.

use crate::diagnostic::{Code, Diagnostic, FileId, Span};

/// For a sheet, where a title may well be decorated with one such run: it takes two.
pub(crate) fn merge_conflict(file: FileId, text: &str) -> Option<Diagnostic> {
    let mut markers = markers(file, text);
    let (first, mark) = markers.next()?;
    markers.any(|(_, other)| other != mark).then(|| error(first))
}

/// For source, where no line can start with a marker, so even a half-resolved conflict is one.
pub(super) fn any_marker(file: FileId, text: &str) -> Option<Diagnostic> {
    markers(file, text).next().map(|(span, _)| error(span))
}

fn markers(file: FileId, text: &str) -> impl Iterator<Item = (Span, char)> {
    let mut start = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        start += line.len();
        let line = line.trim_start();
        let mark = line.chars().next().filter(|c| matches!(c, '<' | '=' | '>'))?;
        let rest = line.trim_start_matches(mark);
        let span = Span::new(file, start - line.len()..start - rest.len());
        // Only the outer markers name a side.
        let is_whole = rest.trim().is_empty() || (mark != '=' && rest.starts_with(' '));
        (span.range().len() >= 7 && is_whole).then_some((span, mark))
    })
}

fn error(span: Span) -> Diagnostic {
    Diagnostic::error(Code::MergeConflict, span, "this file has an unresolved merge conflict")
        .with_help(
            "keep the lines that you want, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines",
        )
}
