//! Corrections that a designer makes while looking at a decision: to one number, or to the outcome.

mod numbers;
mod outcome;

use std::path::{Path, PathBuf};

use temperament_compiler::{Compilation, Files, Options, Workspace};

use crate::{Error, Result, script};
pub use numbers::{Listing, listings, with_number};
pub use outcome::{Proposal, Wish, propose};

/// One file's next content. It is to be written only if the file still has the bytes that it had.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Rewrite {
    /// `files` must give the bytes that `after` was made from.
    pub fn of(files: &dyn Files, path: &Path, after: Vec<u8>) -> Result<Rewrite> {
        let before = files.read(path).map_err(|cause| Error::file("read", path, cause))?;
        Ok(Rewrite { path: path.to_owned(), before, after })
    }

    pub fn undone(self) -> Rewrite {
        Rewrite { path: self.path, before: self.after, after: self.before }
    }
}

/// The program, or its first error.
fn compiled(root: &Path, files: &dyn Files, options: Options) -> Result<Compilation> {
    let compilation = Workspace::new(files).compile(root, options);
    match compilation.diagnostics.iter().find(|it| it.is_error()) {
        Some(error) => Err(Error::new(format!(
            "{}: {}",
            script::place(&compilation.sources, error.span),
            error.message
        ))),
        None => Ok(compilation),
    }
}
