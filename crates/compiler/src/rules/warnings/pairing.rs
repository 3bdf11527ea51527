//! Words for a pairing, for the rules that read the walk's.

use crate::diagnostic::Diagnostic;
use crate::rules::context::excerpt;
use crate::rules::walk::{Expecter, Figure, Pairing};
use crate::source::{PRELUDE, Sources};

/// What expects the value, in backticks.
pub fn expecter(sources: &Sources, pairing: &Pairing) -> String {
    match pairing.expected.by {
        Expecter::Word(word) => format!("`{word}`"),
        Expecter::Text(span) => format!("`{}`", excerpt(sources, span)),
    }
}

/// Shows where a figure is read, if it gets there through a name.
pub fn with_use(warning: Diagnostic, pairing: &Pairing, figure: Figure) -> Diagnostic {
    match Some(pairing.found.span).filter(|it| !it.contains(figure.span) && it.file != PRELUDE) {
        Some(span) => warning.with_label(span, "it is read here"),
        None => warning,
    }
}
