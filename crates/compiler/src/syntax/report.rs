//! The errors of one parse.

use crate::diagnostic::{Code, Diagnostic};

/// Syntax errors reported for one file. Past it, a file is not `.npc` text at all.
pub const MAX_ERRORS: usize = 10_000;

#[derive(Default)]
pub(super) struct Report {
    errors: Vec<Diagnostic>,
}

impl Report {
    pub fn add(&mut self, error: Diagnostic) {
        if !self.is_full() {
            self.errors.push(error);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.errors.len() > MAX_ERRORS
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        let full = self.is_full();
        self.errors.sort_by_key(|error| error.span);
        if let (true, Some(last)) = (full, self.errors.last_mut()) {
            let message = format!("this file has more than {MAX_ERRORS} syntax errors");
            *last = Diagnostic::error(Code::TooManyErrors, last.span, message)
                .with_help("check that it is meant to be an `.npc` file");
        }
        self.errors
    }
}

/// Source text for a message: in backticks, short, and with nothing that a terminal would obey.
pub(super) fn quote(text: &str) -> String {
    const LONGEST: usize = 40;
    let mut shown: String = text.chars().filter(|c| !c.is_control()).take(LONGEST + 1).collect();
    if shown.chars().count() > LONGEST {
        shown.pop();
        shown.push('…');
    }
    format!("`{shown}`")
}
