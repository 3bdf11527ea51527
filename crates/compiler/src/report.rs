//! Collects errors, each once, although an inherited line is checked again for every heir.

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::suggest::Speller;
use crate::syntax::{MAX_ERRORS, ast::Name};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Report<'a> {
    pub errors: Vec<Diagnostic>,
    pub speller: Speller,
    /// The archetype being checked, and the span of its whole declaration.
    pub heir: Option<(&'a Name, Span)>,
    seen: FxHashSet<Span>,
}

impl Report<'_> {
    /// One place gets one error: the first, which comes from the archetype that wrote the line.
    pub fn add(&mut self, mut error: Diagnostic) {
        if self.errors.len() > MAX_ERRORS || !self.seen.insert(error.span) {
            return;
        }
        if self.errors.len() == MAX_ERRORS {
            let message = format!("this program has more than {MAX_ERRORS} errors");
            error = Diagnostic::error(Code::TooManyErrors, error.span, message)
                .with_help("fix those first");
        }
        if let Some((name, _)) = self.heir.filter(|(_, whole)| !whole.contains(error.span)) {
            error = error.with_label(name.span, format!("when it is part of `{name}`"));
        }
        self.errors.push(error);
    }

    /// Adds an error, and gives what a failed step returns.
    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.add(error);
        None
    }

    /// Forgets all but the first `count` errors. Says whether there were more, or may have been.
    pub fn take_back(&mut self, count: usize) -> bool {
        let had_more = self.errors.len() > count.min(MAX_ERRORS);
        self.errors.drain(count..).for_each(|error| _ = self.seen.remove(&error.span));
        had_more
    }

    /// Whether there is nothing more to say about a place.
    pub fn has(&self, span: Span) -> bool {
        self.errors.len() > MAX_ERRORS || self.seen.contains(&span)
    }

    pub fn duplicate_name(&mut self, name: &Name, first: Span) {
        let message = format!("`{name}` is declared twice");
        let error = Diagnostic::error(Code::DuplicateName, name.span, message);
        self.add(error.with_label(first, "first declared here").with_help("rename or remove one"));
    }

    /// `what` is a whole phrase, such as "`hold`" or "the term `harm`".
    pub fn duplicate_setting(&mut self, what: &str, span: Span, first: Span) {
        let error =
            Diagnostic::error(Code::DuplicateSetting, span, format!("{what} is given twice"));
        self.add(error.with_label(first, "first given here").with_help("remove one"));
    }
}
