//! Every program among some files, checked again only where an edit reaches, and one at a time.
//!
//! Hundreds of programs may share a file. So only their findings are kept, and a whole compilation
//! only for the file that is being worked on.

use super::{Analysis, identity};
use crate::compilation::{Compilation, Options};
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::files::Files;
use crate::rules;
use crate::source::{Source, SourceKind, Sources};
use crate::workspace::{Cache, Workspace};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::{Path, PathBuf};

/// Its methods must be given the same files, until it is told of a change.
#[derive(Default)]
pub struct Project {
    paths: Vec<PathBuf>,
    pub(super) cache: Cache,
    pub(super) roots: Vec<Root>,
    sources: Sources,
    /// By identity.
    ids: FxHashMap<PathBuf, FileId>,
    /// The files of `paths`.
    given: BTreeSet<FileId>,
    /// The files whose findings may have changed since [`Project::take_findings`] gave them.
    unreported: BTreeSet<FileId>,
    /// A file whose findings are wanted before all of its programs have been checked.
    urgent: Option<FileId>,
    /// The program that was last asked about.
    latest: Option<Compilation>,
}

pub(super) struct Root {
    pub path: PathBuf,
    pub files: BTreeSet<FileId>,
    /// `None` until it is checked.
    findings: Option<Findings>,
}

/// Each list is in the order of [`key`].
struct Findings {
    certain: Vec<Diagnostic>,
    provisional: Vec<Diagnostic>,
}

/// All that a file's findings depend on.
#[derive(PartialEq)]
struct Contents {
    path: PathBuf,
    text: String,
    is_guessed: bool,
    errors: Vec<Diagnostic>,
}

impl Contents {
    fn of(source: &Source) -> Contents {
        let Source { path, text, is_guessed, errors, .. } = source;
        Contents {
            path: path.clone(),
            text: text.clone(),
            is_guessed: *is_guessed,
            errors: errors.clone(),
        }
    }
}

impl Project {
    /// Reads everything again. A program whose files are as they were keeps its findings.
    pub fn refresh(&mut self, files: &dyn Files, paths: Vec<PathBuf>) {
        // The old trees go before the new ones are built, or a large project would be held twice.
        let old_contents: FxHashMap<_, _> =
            self.sources.iter().map(|source| (source.id, Contents::of(source))).collect();
        let mut old_roots: FxHashMap<_, _> =
            take(self).roots.into_iter().map(|root| (root.path.clone(), root)).collect();
        let mut workspace = Workspace::new(files);
        for path in workspace.roots(&paths) {
            let loaded = workspace.load(&path);
            self.sources.extend(&loaded.sources);
            let files = ids(&loaded.sources);
            let old = old_roots.remove(&path).filter(|old| old.files == files);
            // A file that is missing is not among the sources, so it can't be compared.
            let findings = old.and_then(|old| old.findings).filter(|it| {
                let missing: &str = Code::MissingFile.into();
                !it.certain.iter().chain(&loaded.errors).any(|error| error.code == missing)
            });
            self.roots.push(Root { path, files, findings });
        }
        let is_same = |new: &Source| old_contents.get(&new.id) == Some(&Contents::of(new));
        let changed = self.sources.iter().filter(|it| !is_same(it)).map(|it| it.id).collect();
        self.forget_findings(&changed);

        self.ids = self.sources.iter().map(|it| (identity(files, &it.path), it.id)).collect();
        self.given = paths.iter().filter_map(|path| workspace.id(path)).collect();
        self.unreported = ids(&self.sources);
        self.cache = workspace.suspend();
        self.paths = paths;
    }

    /// Reads one file again, which is far quicker than [`Project::refresh`] unless its imports have
    /// changed.
    pub fn reread(&mut self, files: &dyn Files, path: &Path) {
        let Some(old) = self.source(files, path) else { return };
        let file = old.id;
        let importer = (old.kind != SourceKind::Sheet).then(|| old.path.clone());
        let imports = |workspace: &mut Workspace| {
            importer.as_ref().map(|path| ids(&workspace.load(path).sources))
        };
        self.latest = None;
        let mut workspace = Workspace::resume(files, take(&mut self.cache));
        let before = imports(&mut workspace);
        match workspace.reread(file) {
            Ok(source) if imports(&mut workspace) == before => {
                self.sources.insert(&source);
                self.cache = workspace.suspend();
                self.forget_findings(&BTreeSet::from([file]));
            }
            _ => {
                drop(workspace);
                self.refresh(files, self.paths.clone());
            }
        }
    }

    /// Has a program with this file checked next, and the file's findings given as soon as it is.
    pub fn prioritize(&mut self, files: &dyn Files, path: &Path) {
        self.urgent = self.source(files, path).map(|source| source.id);
    }

    /// Checks one program, or returns false if none needs it.
    pub fn check_next(&mut self, files: &dyn Files) -> bool {
        let is_unchecked = |index: &usize| self.roots[*index].findings.is_none();
        if let Some(index) = self.urgent.and_then(|it| self.first_root(it)).filter(is_unchecked) {
            self.latest = Some(self.check(files, index));
        } else if let Some(index) = (0..self.roots.len()).find(is_unchecked) {
            self.check(files, index);
        } else {
            return false;
        }
        true
    }

    /// Each file whose findings may have changed, once all its programs are checked. The urgent
    /// file comes first, and doesn't wait for all.
    pub fn take_findings(&mut self) -> Vec<(FileId, Vec<Diagnostic>)> {
        let is_checked = |root: &Root| root.findings.is_some();
        let urgent = self.urgent.filter(|&file| self.roots_of(file).any(is_checked));
        self.urgent = self.urgent.filter(|_| urgent.is_none());
        let is_ready = |&file: &FileId| Some(file) != urgent && self.roots_of(file).all(is_checked);
        let ready = urgent.into_iter().chain(self.unreported.iter().copied().filter(is_ready));
        let found = ready.map(|file| (file, self.findings(file))).collect();
        self.unreported.clear();
        found
    }

    /// What `check` finds in a file, as far as its programs have been checked.
    pub fn findings(&self, file: FileId) -> Vec<Diagnostic> {
        let programs: Vec<_> = self.roots_of(file).map(|root| root.findings.as_ref()).collect();
        let mut found = BTreeMap::new();
        for certain in programs.iter().flatten().flat_map(|it| in_file(&it.certain, file)) {
            found.entry(key(certain)).or_insert(certain);
        }
        let agrees = |program: Option<&Findings>, warning: &Diagnostic| {
            program
                .is_some_and(|it| it.provisional.binary_search_by_key(&key(warning), key).is_ok())
        };
        let first = programs.first().copied().flatten();
        for warning in first.into_iter().flat_map(|it| in_file(&it.provisional, file)) {
            if programs.iter().all(|program| agrees(*program, warning)) {
                found.entry(key(warning)).or_insert(warning);
            }
        }
        let stands = |it: &&Diagnostic| {
            self.given.contains(&file) || !rules::awaits_importers(it, &self.sources[file])
        };
        found.into_values().filter(stands).cloned().collect()
    }

    /// Prepares for questions about a file, if a program reads it.
    pub fn analysis<'p>(&'p mut self, files: &'p dyn Files, path: &Path) -> Option<Analysis<'p>> {
        let file = self.source(files, path)?.id;
        let root = self.first_root(file)?;
        let root_file = self.source(files, &self.roots[root].path)?.id;
        if self.latest.as_ref().is_none_or(|latest| latest.root != root_file) {
            self.latest = None;
            self.latest = Some(self.check(files, root));
        }
        let program = self.latest.as_ref()?;
        Some(Analysis { files, project: self, root, program, source: program.sources.get(file)? })
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The file at a path, by any route, if a program reads it.
    pub fn source(&self, files: &dyn Files, path: &Path) -> Option<&Source> {
        self.sources.get(*self.ids.get(&identity(files, path))?)
    }

    fn check(&mut self, files: &dyn Files, index: usize) -> Compilation {
        let root = &mut self.roots[index];
        let mut workspace = Workspace::resume(files, take(&mut self.cache));
        let options = Options { lints: true, references: true, ..Options::default() };
        let program = super::links::linked(workspace.compile(&root.path, options));
        self.cache = workspace.suspend();
        let sorted = |found: &[Diagnostic]| {
            let mut found = found.to_vec();
            found.sort_by_key(key);
            found
        };
        root.findings = Some(Findings {
            certain: sorted(&program.diagnostics),
            provisional: sorted(&program.provisional),
        });
        self.unreported.extend(&root.files);
        program
    }

    fn forget_findings(&mut self, changed: &BTreeSet<FileId>) {
        for root in self.roots.iter_mut().filter(|root| !root.files.is_disjoint(changed)) {
            root.findings = None;
        }
    }

    fn roots_of(&self, file: FileId) -> impl Iterator<Item = &Root> {
        self.roots.iter().filter(move |root| root.files.contains(&file))
    }

    fn first_root(&self, file: FileId) -> Option<usize> {
        self.roots.iter().position(|root| root.files.contains(&file))
    }
}

fn ids(sources: &Sources) -> BTreeSet<FileId> {
    sources.iter().map(|source| source.id).collect()
}

/// Findings that have this in common are one.
fn key(finding: &Diagnostic) -> (Span, &'static str) {
    (finding.span, finding.code)
}

fn in_file(sorted: &[Diagnostic], file: FileId) -> &[Diagnostic] {
    let start = sorted.partition_point(|it| it.span.file < file);
    &sorted[start..sorted.partition_point(|it| it.span.file <= file)]
}
