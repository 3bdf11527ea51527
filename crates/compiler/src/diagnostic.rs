//! Places in source text, and the one value that every error and warning is reported as.

pub use crate::rules::errors::Code;

use std::fmt;
use std::ops::Range;

/// A file among the sources of one compilation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a file's text, exactly as it was given to the parser.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// An error or a warning. Terminals, JSON, GitHub and editors each render it their own way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// A kebab-case name such as `unknown-name`.
    pub code: &'static str,
    pub severity: Severity,
    /// What is wrong, in a designer's words.
    pub message: String,
    /// What to type.
    pub help: Option<String>,
    pub span: Span,
    /// Other places that explain this one, in any file.
    pub labels: Vec<Label>,
    /// Edits that are certain to be what was meant, to be applied together. Empty if there are none.
    pub fix: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// Replaces the text of `span`, which is empty for an insertion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Span {
    /// Offsets fit in 32 bits because a source file is at most `MAX_SOURCE_BYTES` long.
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}@{}..{}>", self.file.0, self.start, self.end)
    }
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, ..Diagnostic::warning(code.into(), span, message) }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            severity: Severity::Warning,
            message: message.into(),
            help: None,
            span,
            labels: Vec::new(),
            fix: Vec::new(),
        }
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    #[must_use]
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    /// Adds one edit to the fix.
    #[must_use]
    pub fn with_fix(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.fix.push(Edit { span, text: text.into() });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Applies to `text` the fixes of those diagnostics that are in `file`, and counts them.
/// A fix that overlaps an earlier one is left for another round.
pub fn apply_fixes(file: FileId, text: &str, diagnostics: &[Diagnostic]) -> (String, usize) {
    let mut fixes: Vec<(Span, Vec<&Edit>)> = Vec::new();
    for diagnostic in diagnostics {
        let mut edits: Vec<&Edit> = diagnostic.fix.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let fits = edits.iter().all(|e| e.span.file == file && text.get(e.span.range()).is_some())
            && edits.is_sorted_by(|a, b| a.span.end <= b.span.start);
        if let (true, Some(first), Some(last)) = (fits, edits.first(), edits.last()) {
            fixes.push((first.span.to(last.span), edits));
        }
    }
    fixes.sort_by_key(|(span, _)| *span);
    fixes.dedup();

    let mut fixed = String::with_capacity(text.len());
    let mut copied = 0;
    let mut count = 0;
    for (span, edits) in fixes {
        if span.range().start < copied {
            continue;
        }
        for edit in edits {
            fixed.push_str(&text[copied..edit.span.range().start]);
            fixed.push_str(&edit.text);
            copied = edit.span.range().end;
        }
        count += 1;
    }
    fixed.push_str(&text[copied..]);
    (fixed, count)
}
