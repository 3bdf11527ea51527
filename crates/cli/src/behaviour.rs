//! The program that `replay` or `diff` was given: source, or built IR.

use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament::{Changes, Program, Seed, Source, World, disk};
use temperament_compiler::{Compilation, Options};

use crate::output::{Out, PLAIN};
use crate::{Trouble, findings, project};

/// Compiled as a game would, without its tests.
pub struct Behaviour {
    pub path: PathBuf,
    pub program: Program,
    /// Built IR has none.
    pub source: Option<(Compilation, Snapshot)>,
}

impl Behaviour {
    /// `None` once the file's errors have been printed.
    pub fn load(path: &Path, out: &mut Out) -> Result<Option<Behaviour>, Trouble> {
        let loaded = |program, source| Behaviour { path: path.to_owned(), program, source };
        if disk::is_built(path) {
            disk::open(path).map_err(|cause| Trouble::file("read", path, cause))?;
            let source = Source::load(path).map_err(|errors| _ = out.block(0, PLAIN, errors));
            return Ok(source.ok().map(|source| loaded(source.program().clone(), None)));
        }
        let files = Snapshot::default();
        let compilation = project::compile_file(path, &files, Options::default())?;
        let Some(program) = compilation.program.clone() else {
            findings::print_errors(out, &compilation.diagnostics, &compilation.sources);
            return Ok(None);
        };
        Ok(Some(loaded(program, Some((compilation, files)))))
    }
}

/// What a reload from one to the other would report.
pub fn changes(old: &Program, new: &Program) -> Changes {
    World::new(old, Seed(0)).reload(new)
}

/// One line for each thing added, removed or changed.
pub fn listed(changes: &Changes) -> Vec<String> {
    [("added", &changes.added), ("removed", &changes.removed), ("changed", &changes.changed)]
        .into_iter()
        .flat_map(|(verb, things)| things.iter().map(move |thing| format!("{verb} {thing}")))
        .collect()
}
