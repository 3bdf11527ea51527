//! From a root file to a program: the compiler's front door.

use crate::diagnostic::{Diagnostic, FileId};
use crate::files::Files;
use crate::resolution::Resolution;
use crate::script::Script;
use crate::source::Sources;
use crate::workspace::{Loaded, Workspace};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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
}

#[derive(Clone, Debug)]
pub struct Compilation {
    pub root: FileId,
    pub sources: Sources,
    /// By path and then by place. There are warnings only when there is no error.
    pub diagnostics: Vec<Diagnostic>,
    /// Warnings that stand only if every program that has their file agrees; see [`crate::Tally`].
    pub provisional: Vec<Diagnostic>,
    /// Of every file of the program; `span.file` says which. Empty if there was an error.
    pub scripts: Vec<Script>,
    pub reads: Reads,
    pub resolution: Resolution,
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

    pub(crate) fn of(loaded: Loaded, _options: Options) -> Compilation {
        let Loaded { root, sources, reads, errors: diagnostics, .. } = loaded;
        let (provisional, scripts, resolution) = Default::default();
        Compilation { root, sources, diagnostics, provisional, scripts, reads, resolution }
    }
}
