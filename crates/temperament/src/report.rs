//! What a load or a reload tells the game.

use std::fmt::{self, Debug, Display};

use temperament_compiler::Compilation;
use temperament_compiler::contract::Contract;
use temperament_runtime::{Changes, Program};

use crate::Diagnostic;

/// The most errors that are printed. All are in [`LoadError::diagnostics`].
const MOST_PRINTED: usize = 20;

/// The outcome of an edit. It prints as plain text for a log or an on-screen console.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Report {
    /// The world runs the new program.
    Loaded(Changes),
    /// The files have errors, and the world still runs the last good program.
    Failed(LoadError),
}

/// Why files gave no program: one error or more.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError(Vec<Diagnostic>);

impl Report {
    /// Whether the world runs a new program.
    pub fn is_loaded(&self) -> bool {
        self.changes().is_some()
    }

    /// What the reload added, removed and changed; `None` if it failed.
    pub fn changes(&self) -> Option<&Changes> {
        match self {
            Report::Loaded(changes) => Some(changes),
            Report::Failed(_) => None,
        }
    }

    /// Why the reload failed; empty if it didn't.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Report::Loaded(_) => &[],
            Report::Failed(error) => error.diagnostics(),
        }
    }
}

impl LoadError {
    /// Every error, by file and then by place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    pub(crate) fn of(diagnostic: Diagnostic) -> LoadError {
        LoadError(vec![diagnostic])
    }
}

pub(crate) fn program_of(
    mut compilation: Compilation,
    contract: Option<&Contract>,
) -> Result<Program, LoadError> {
    let breaches = contract.map(|it| it.check(&compilation)).unwrap_or_default();
    for breach in breaches.into_iter().filter(|it| it.is_error()) {
        compilation.diagnostics.push(breach);
        compilation.program = None;
    }
    let Compilation { program, diagnostics, sources, .. } = compilation;
    program.ok_or_else(|| {
        LoadError(diagnostics.iter().map(|found| Diagnostic::new(found, &sources)).collect())
    })
}

/// The same for built IR, which has no place to point at.
#[doc(hidden)]
pub fn kept_to(
    program: Program,
    contract: Option<&Contract>,
    path: &std::path::Path,
) -> Result<Program, LoadError> {
    let breaches = contract.map(|it| it.breaches(&program)).unwrap_or_default();
    let errors = breaches.into_iter().filter(|it| it.is_error).map(|breach| {
        let mut error = Diagnostic::unreadable(path, "");
        error.code = Into::<&str>::into(temperament_compiler::Code::BrokenContract).into();
        error.message = breach.message;
        error.help = Some(breach.help);
        error
    });
    let errors: Vec<_> = errors.collect();
    if errors.is_empty() { Ok(program) } else { Err(LoadError(errors)) }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Report::Loaded(changes) => match changes.to_string() {
                one if !one.contains('\n') => write!(f, "reloaded: {one}"),
                several => write!(f, "reloaded:\n  {}", several.replace('\n', "\n  ")),
            },
            Report::Failed(error) => {
                write!(f, "not reloaded; the last good program is still running\n{error}")
            }
        }
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.0.iter().take(MOST_PRINTED).enumerate() {
            write!(f, "{}{diagnostic:#}", if index == 0 { "" } else { "\n" })?;
        }
        match self.0.len().saturating_sub(MOST_PRINTED) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

/// The same as `Display`, since this is what `?` in `main` and `unwrap` print.
impl Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}

impl miette::Diagnostic for LoadError {
    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.0.iter().take(MOST_PRINTED).map(|it| it as &dyn miette::Diagnostic)))
    }
}
