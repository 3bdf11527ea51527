//! What an editor asks about a set of files. Places are byte offsets, and no protocol is known here.

mod actions;
mod completion;
mod cursor;
mod hover;
mod keywords;
mod links;
mod outline;
mod project;
mod references;
mod rename;
mod renamed;
mod scope;

pub use crate::kind::Kind;
pub use actions::{Action, actions, formatting, uncertain_places};
pub use completion::Completion;
pub use hover::Hover;
pub use outline::{Declared, outline};
pub use project::Project;

use crate::compilation::Compilation;
use crate::diagnostic::{FileId, Span};
use crate::files::{Files, normalize};
use crate::resolution::Reference;
use crate::source::{PRELUDE, Source, Sources};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// One file, as part of the first program that has it. Errors don't stop a query.
pub struct Analysis<'p> {
    pub project: &'p Project,
    pub source: &'p Source,
    files: &'p dyn Files,
    /// The program's index among the project's roots.
    root: usize,
    program: &'p Compilation,
}

impl Analysis<'_> {
    /// Where the name at a place is declared, or the start of the file that a path there names.
    /// A declaration that replaces or extends an inherited one leads to that.
    pub fn definition(&self, offset: u32) -> Option<Span> {
        let at = self.point(offset);
        let imports = &self.program.resolution.imports;
        if let Some((_, target)) = imports.iter().find(|(span, _)| span.contains(at)) {
            return Some(Span::new(*target, 0..0));
        }
        let name = self.name_at(offset)?;
        let target = self.reference(name).map_or(name, |it| it.target);
        (target.file != PRELUDE).then_some(target)
    }

    fn sources(&self) -> &Sources {
        self.project.sources()
    }

    fn point(&self, offset: u32) -> Span {
        Span { file: self.source.id, start: offset, end: offset }
    }

    /// What a name stands for in the archetype that wrote it, which is resolved before any heir.
    fn reference(&self, name: Span) -> Option<&Reference> {
        self.program.resolution.references.iter().find(|it| it.span == name && it.target != name)
    }

    /// The name that a place is in or just after.
    fn name_at(&self, offset: u32) -> Option<Span> {
        let declared = outline::flattened(outline(self.source));
        let used = self.program.resolution.references.iter().map(|it| it.span);
        let names = declared.iter().map(|it| it.name_span).chain(used);
        names.filter(|span| span.contains(self.point(offset))).max_by_key(|span| span.start)
    }

    /// Those of these names that are declarations.
    fn declarations(&self, names: &BTreeSet<Span>) -> Vec<Declared> {
        let files: BTreeSet<FileId> = names.iter().map(|span| span.file).collect();
        let all = files.iter().flat_map(|&file| {
            // A file that several programs share may have a cast's rows only in this one's tree.
            let source = self.program.sources.get(file).unwrap_or_else(|| &self.sources()[file]);
            outline::flattened(outline(source))
        });
        all.filter(|it| names.contains(&it.name_span)).collect()
    }
}

fn identity(files: &dyn Files, path: &Path) -> PathBuf {
    files.identity(path).unwrap_or_else(|_| normalize(path))
}
