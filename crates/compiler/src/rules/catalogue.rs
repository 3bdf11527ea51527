//! Every code with its explanation: what `temperament rule` prints and the manual is made from.

use super::{allow, errors, warnings};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::suggest::Speller;
use std::fmt::{self, Write};

/// One code. As text, it is the whole explanation.
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry {
    pub code: &'static str,
    pub severity: Severity,
    /// One line.
    pub summary: &'static str,
    /// Why it matters and what to do, as Markdown.
    pub reason: &'static str,
    /// Gets this code and no other.
    pub bad: Example,
    /// Gets no code at all.
    pub good: Example,
}

#[derive(Debug)]
#[non_exhaustive]
pub enum Example {
    Text(&'static str),
    /// Paths and their contents, the root first.
    Files(&'static [(&'static str, &'static str)]),
    /// What can't be printed: a description, and a way to make the root file (`None` for no file).
    Made(&'static str, fn() -> Option<Vec<u8>>),
}

/// Warnings, then errors.
pub fn catalogue() -> impl Iterator<Item = &'static Entry> {
    let warnings = warnings::ALL.iter().copied().chain(&crate::sheet::RULES).chain([
        &crate::contract::NEVER_SENT,
        &allow::STALE,
        &allow::BAD,
    ]);
    warnings.chain(errors::ALL.iter().copied().flatten())
}

pub fn find(code: &str) -> Option<&'static Entry> {
    catalogue().find(|entry| entry.code == code)
}

/// The code that was probably meant.
pub fn nearest(code: &str) -> Option<&'static str> {
    let codes = || catalogue().map(|entry| entry.code);
    let contains = || codes().find(|known| code.len() > 3 && known.contains(code));
    let starts = || codes().find(|known| code.starts_with(known));
    Speller::default().nearest(code, codes()).or_else(contains).or_else(starts)
}

/// The text of `docs/rules.md`.
pub fn manual() -> String {
    let mut page = String::from(
        "# Rules\n\n\
         <!-- Generated from crates/compiler/src/rules. To update it: \
         UPDATE=1 cargo test -p temperament-compiler rules::catalogue -->\n\n\
         Every code that `temperament check` can report. `temperament rule NAME` prints the same \
         text.\n[Checking](checking.md) explains how the warnings are found and how to allow one.\n",
    );
    for (title, severity) in [("Warnings", Severity::Warning), ("Errors", Severity::Error)] {
        let entries = || catalogue().filter(move |entry| entry.severity == severity);
        _ = write!(page, "\n## {title}\n\n| Code | Meaning |\n|---|---|\n");
        for Entry { code, summary, .. } in entries() {
            _ = writeln!(page, "| [`{code}`](#{code}) | {} |", summary.replace('|', "\\|"));
        }
        for Entry { code, summary, reason, bad, good, .. } in entries() {
            _ = write!(page, "\n### {code}\n\n{summary}\n\n{reason}\n");
            // Only what compiles by itself is an `npc` block.
            let is_whole = matches!(good, Example::Text(_));
            for (title, example, language) in
                [("Bad", bad, "text"), ("Good", good, if is_whole { "npc" } else { "text" })]
            {
                _ = match example {
                    Example::Made(words, _) => write!(page, "\n{title}: {words}\n"),
                    _ => write!(page, "\n{title}:\n\n```{language}\n{example}\n```\n"),
                };
            }
        }
    }
    page
}

impl Entry {
    pub(super) fn warning(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(self.code, span, message)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}\n\n{}\n", self.severity, self.code, self.summary, self.reason)?;
        for (title, example) in [("Bad", &self.bad), ("Good", &self.good)] {
            write!(f, "\n{title}:\n\n")?;
            for line in example.to_string().lines() {
                writeln!(f, "{}{line}", if line.is_empty() { "" } else { "    " })?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Example::Text(text) | Example::Made(text, _) => f.write_str(text.trim_matches('\n')),
            Example::Files(files) => {
                let show = |(path, text): &(&str, &str)| {
                    format!("--- {path}\n{}", text.trim_matches('\n'))
                };
                f.write_str(&files.iter().map(show).collect::<Vec<_>>().join("\n\n"))
            }
        }
    }
}
