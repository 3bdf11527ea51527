//! From a root file to a program: the compiler's front door.

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::files::Files;
use crate::lower::{Lowered, lower};
use crate::resolution::{Checked, Resolution};
use crate::script::Script;
use crate::source::Sources;
use crate::workspace::{Loaded, Workspace};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use temperament_runtime::{Error, ErrorKind, Limit, Program};

/// Compiles one root file and all that it imports. For several roots, use a [`Workspace`].
pub fn compile(root: &Path, files: &impl Files, options: Options) -> Compilation {
    Workspace::new(files).compile(root, options)
}

/// The default is what a game wants. It leaves `test` blocks unchecked but for their syntax, so
/// that a test which lags behind an edit doesn't hold up a reload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Give the tests as [`Script`]s, and add to the program what they need.
    pub tests: bool,
    /// Check the tests, and look for warnings.
    pub lints: bool,
    /// Check the tests, and record what each name stands for.
    pub references: bool,
    /// Lower every heir over a base, and not only those of a large cast. It is for testing that.
    pub shares_always: bool,
}

#[derive(Clone, Debug)]
pub struct Compilation {
    pub root: FileId,
    pub sources: Sources,
    /// By path and then by place. There are warnings only when there is no error.
    pub diagnostics: Vec<Diagnostic>,
    /// Warnings that stand only if every program that has their file agrees; see [`crate::Tally`].
    pub provisional: Vec<Diagnostic>,
    /// `None` if there was an error.
    pub program: Option<Program>,
    /// Of every file of the program; `span.file` says which. Empty if there was an error.
    pub scripts: Vec<Script>,
    pub reads: Reads,
    pub resolution: Resolution,
    /// The files as they were read, without any variation.
    pub(crate) loaded: Arc<Loaded>,
}

/// Every path that was read or found missing: what a watcher must follow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    pub files: BTreeSet<PathBuf>,
    /// Imported folders, where a new `.npc` file changes the program.
    pub folders: BTreeSet<PathBuf>,
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The program as the lints see it, if it has no errors.
    pub fn checked(&self) -> Option<Checked<'_>> {
        let sources = &self.sources;
        let resolution = &self.resolution;
        Some(Checked { ir: self.program.as_ref()?.ir(), sources, root: self.root, resolution })
    }

    pub(crate) fn new(loaded: Loaded, options: Options) -> Compilation {
        let loaded = Arc::new(loaded);
        Compilation::of(&loaded, loaded.clone(), options)
    }

    pub(crate) fn of(varied: &Loaded, loaded: Arc<Loaded>, options: Options) -> Compilation {
        let Lowered { ir, mut resolution, scripts, errors, .. } = lower(varied, options, None);
        resolution.order.clone_from(&varied.order);
        let root = varied.root;
        let mut diagnostics = varied.errors.clone();
        diagnostics.extend(errors);
        let mut program = None;
        if diagnostics.is_empty() {
            match Program::from_ir(ir) {
                Ok(built) => program = Some(built),
                Err(error) => {
                    let span = error.place().and_then(|it| resolution.spans.get(it.0 as usize));
                    diagnostics
                        .push(refusal(&error, span.copied().unwrap_or(Span::new(root, 0..0))));
                }
            }
        }
        let scripts = if program.is_some() { scripts } else { Vec::new() };
        let provisional = Vec::new();
        let mut compilation = Compilation {
            root,
            sources: varied.sources.clone(),
            diagnostics,
            provisional,
            program,
            scripts,
            reads: varied.reads.clone(),
            resolution,
            loaded,
        };
        if let Some(checked) = compilation.checked().filter(|_| options.lints) {
            let crate::rules::Report { warnings, provisional } = crate::rules::check(checked);
            compilation.diagnostics = warnings;
            compilation.provisional = provisional;
        }
        compilation.sources.sort(&mut compilation.diagnostics);
        compilation
    }
}

/// What the runtime refuses. The compiler has checked everything but the limits by then.
pub(crate) fn refusal(error: &Error, span: Span) -> Diagnostic {
    if error.limit() == Some(Limit::Program) {
        return Diagnostic { message: error.message().into(), ..crate::lower::too_large(span) };
    }
    let help = match error.kind() {
        ErrorKind::Limit => "flatten what is nested here, or split it among several archetypes",
        _ => "the compiler should have explained this; please report it, with this file",
    };
    Diagnostic::error(Code::LimitExceeded, span, error.message()).with_help(help)
}
