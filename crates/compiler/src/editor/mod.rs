//! What an editor asks about a set of files. Places are byte offsets, and no protocol is known here.

mod completion;
mod cursor;
mod hover;
mod keywords;
mod outline;
mod rename;

pub use crate::kind::Kind;
pub use completion::Completion;
pub use hover::Hover;
pub use outline::{Declared, outline};

use crate::compilation::{Compilation, Options};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::files::{Files, normalize};
use crate::resolution::Reference;
use crate::source::{PRELUDE, Source, Sources};
use crate::syntax::ast::Name;
use crate::workspace::{Findings, Tally, Workspace};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Every program among some files, as they were at one moment. Errors don't stop a query.
pub struct Analysis {
    paths: Vec<PathBuf>,
    findings: Findings,
    programs: Vec<Compilation>,
    /// By identity.
    ids: FxHashMap<PathBuf, FileId>,
}

impl Analysis {
    /// Checks the files as `check` would.
    pub fn new(files: &dyn Files, paths: &[PathBuf]) -> Analysis {
        let mut workspace = Workspace::new(files);
        let options = Options { lints: true, references: true, ..Options::default() };
        let roots = workspace.roots(paths);
        let programs: Vec<_> = roots.iter().map(|root| workspace.compile(root, options)).collect();
        let mut tally = Tally::default();
        programs.iter().for_each(|program| tally.add(program));
        let findings =
            tally.findings(&paths.iter().filter_map(|path| workspace.id(path)).collect());
        let ids = findings.sources.iter().map(|it| (identity(files, &it.path), it.id)).collect();
        Analysis { paths: paths.to_vec(), findings, programs, ids }
    }

    pub fn sources(&self) -> &Sources {
        &self.findings.sources
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.findings.diagnostics
    }

    /// The file at a path, by any route, if a program reads it.
    pub fn source(&self, files: &dyn Files, path: &Path) -> Option<&Source> {
        self.sources().get(*self.ids.get(&identity(files, path))?)
    }

    /// Where the name at a place is declared, or the start of the file that a path there names.
    /// A declaration that replaces or extends an inherited one leads to that.
    pub fn definition(&self, file: FileId, offset: u32) -> Option<Span> {
        let at = point(file, offset);
        let mut imports = self.programs.iter().flat_map(|program| &program.resolution.imports);
        if let Some((_, target)) = imports.find(|(span, _)| span.contains(at)) {
            return Some(point(*target, 0));
        }
        let name = self.name_at(at)?;
        let target = self.reference(name).map_or(name, |(_, it)| it.target);
        (target.file != PRELUDE).then_some(target)
    }

    /// Every declaration and use of the name at a place, through all heirs, each with whether it is
    /// a declaration.
    pub fn references(&self, file: FileId, offset: u32) -> Vec<(Span, bool)> {
        let Some(name) = self.name_at(point(file, offset)) else { return Vec::new() };
        let spans = connected(name, self.links());
        let declared = self.declarations(&spans);
        let in_files = spans.iter().filter(|span| span.file != PRELUDE);
        in_files.map(|span| (*span, declared.iter().any(|it| it.name_span == *span))).collect()
    }

    fn all_references(&self) -> impl Iterator<Item = (&Compilation, &Reference)> {
        self.programs
            .iter()
            .flat_map(|it| it.resolution.references.iter().map(move |found| (it, found)))
    }

    /// What a name stands for in the archetype that wrote it, which is resolved before any heir.
    fn reference(&self, name: Span) -> Option<(&Compilation, &Reference)> {
        self.all_references().find(|(_, it)| it.span == name && it.target != name)
    }

    fn links(&self) -> impl Iterator<Item = (Span, Span)> {
        self.all_references().map(|(_, it)| (it.span, it.target))
    }

    /// The name that a place is in or just after.
    fn name_at(&self, at: Span) -> Option<Span> {
        let declared = outline::flattened(outline(self.sources().get(at.file)?));
        let used = self.all_references().map(|(_, it)| it.span);
        let names = declared.iter().map(|it| it.name_span).chain(used);
        names.filter(|span| span.contains(at)).max_by_key(|span| span.start)
    }

    /// Those of these names that are declarations.
    fn declarations(&self, names: &BTreeSet<Span>) -> Vec<Declared> {
        let files: BTreeSet<FileId> = names.iter().map(|span| span.file).collect();
        let all = files.iter().flat_map(|&file| outline::flattened(outline(&self.sources()[file])));
        all.filter(|it| names.contains(&it.name_span)).collect()
    }

    /// The first program that has a file.
    fn program(&self, file: FileId) -> Option<&Compilation> {
        self.programs.iter().find(|program| program.sources.get(file).is_some())
    }

    fn name(&self, span: Span) -> Name {
        let text =
            unicode_normalization::UnicodeNormalization::nfc(self.sources().text(span)).collect();
        Name { text, span }
    }
}

fn point(file: FileId, offset: u32) -> Span {
    Span { file, start: offset, end: offset }
}

fn identity(files: &dyn Files, path: &Path) -> PathBuf {
    files.identity(path).unwrap_or_else(|_| normalize(path))
}

/// All that can be reached from `start` by links, in either direction.
fn connected(start: Span, links: impl Iterator<Item = (Span, Span)>) -> BTreeSet<Span> {
    let mut neighbors: FxHashMap<Span, Vec<Span>> = FxHashMap::default();
    for (a, b) in links {
        neighbors.entry(a).or_default().push(b);
        neighbors.entry(b).or_default().push(a);
    }
    let mut found = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(span) = pending.pop() {
        found.insert(span);
        pending.extend(neighbors.remove(&span).unwrap_or_default());
    }
    found
}
