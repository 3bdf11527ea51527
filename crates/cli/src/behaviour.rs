//! The program that `replay` or `diff` was given: source, or built IR.

use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament::{Program, Source, disk};
use temperament_compiler::{Compilation, Options};

use crate::output::{Out, PLAIN};
use crate::{Error, findings, project};

/// Compiled as a game would, without its tests.
pub struct Behaviour {
    pub path: PathBuf,
    pub program: Program,
    /// Built IR has none.
    pub source: Option<Compilation>,
}

impl Behaviour {
    /// `None` once the file's errors have been printed.
    pub fn load(path: &Path, out: &mut Out) -> Result<Option<Behaviour>, Error> {
        let loaded = |program, source| Behaviour { path: path.to_owned(), program, source };
        if disk::is_built(path) {
            disk::open(path).map_err(|cause| Error::file("read", path, cause))?;
            let source = Source::load(path).map_err(|errors| _ = out.block(0, PLAIN, errors));
            return Ok(source.ok().map(|source| loaded(source.program().clone(), None)));
        }
        let compilation = project::compile_file(path, &Snapshot::default(), Options::default())?;
        let Some(program) = compilation.program.clone() else {
            findings::print_errors(out, &compilation.diagnostics, &compilation.sources);
            return Ok(None);
        };
        Ok(Some(loaded(program, Some(compilation))))
    }
}
