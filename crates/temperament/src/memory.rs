//! Compiling files that the game has read for itself, from an archive or an asset server.

use std::path::{Path, PathBuf};

use temperament_compiler::{self as compiler, Files, Options};
use temperament_runtime::Program;

use crate::LoadError;
use crate::report::program_of;

/// Compiles a program of one file. `name` stands for it in errors and faults.
///
/// ```
/// let text = "action graze\narchetype Cow { decide first { graze } }";
/// let program = temperament::compile_text("cow.npc", text)?;
/// assert!(program.archetypes().eq(["Cow"]));
/// # Ok::<(), temperament::LoadError>(())
/// ```
pub fn compile_text(name: &str, text: &str) -> Result<Program, LoadError> {
    let mut files = MemoryFiles::new();
    files.insert(name, text);
    files.compile(name).program
}

/// Behaviour files and tables held in memory.
///
/// To fetch only what a program needs, insert its root file and compile; then insert each missing
/// file, and every `.npc` file in each folder, that the result names, until it names nothing new.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(compiler::MemoryFiles);

/// The result of [`MemoryFiles::compile`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Built {
    /// The program, or the errors.
    pub program: Result<Program, LoadError>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// The files that were wanted and not there.
    pub missing: Vec<PathBuf>,
    /// The folders that were imported, whether or not they were there.
    pub folders: Vec<PathBuf>,
}

impl MemoryFiles {
    /// No files.
    pub fn new() -> MemoryFiles {
        MemoryFiles::default()
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        self.0.insert(path, content);
    }

    /// Adds a folder, so that importing it while it holds no file is not an error.
    pub fn insert_folder(&mut self, path: impl AsRef<Path>) {
        // An import passes over hidden files.
        self.0.insert(path.as_ref().join(".folder"), []);
    }

    /// Compiles `root` and all that it imports.
    pub fn compile(&self, root: impl AsRef<Path>) -> Built {
        self.compile_for(root, None)
    }

    #[doc(hidden)]
    pub fn compile_for(&self, root: impl AsRef<Path>, contract: Option<&crate::Contract>) -> Built {
        let mut compilation = compiler::compile(root.as_ref(), &self.0, Options::default());
        let reads = std::mem::take(&mut compilation.reads);
        let (files, missing) = reads.files.into_iter().partition(|path| self.0.read(path).is_ok());
        let folders = reads.folders.into_iter().collect();
        Built { program: program_of(compilation, contract), files, missing, folders }
    }
}
