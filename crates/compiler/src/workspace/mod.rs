//! A set of files that are each read and parsed once, however many programs they are part of.

mod imports;
mod size;

pub(crate) use imports::Loaded;
pub use imports::is_misnamed;

use crate::compilation::{Compilation, Options, Reads};
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::files::{Files, normalize};
use crate::source::{Source, SourceKind, Sources};
use crate::{graph, rules};
use imports::{Import, Unit};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Remembers all that it reads: once a file has changed, [`Workspace::reread`] it or start anew.
pub struct Workspace<'f> {
    files: &'f dyn Files,
    speller: crate::suggest::Speller,
    cache: Cache,
}

/// What a workspace has read, apart from where it reads.
#[derive(Clone)]
pub struct Cache {
    /// Files, sheets and folders. A [`FileId`] indexes this.
    units: Vec<Unit>,
    /// By identity and by every route taken so far.
    known: FxHashMap<(imports::Role, PathBuf), FileId>,
    size: size::Size,
}

impl Default for Cache {
    fn default() -> Cache {
        Cache {
            units: vec![Unit::file(Source::prelude())],
            known: FxHashMap::default(),
            size: Default::default(),
        }
    }
}

/// What `check` finds in a set of files.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub sources: Sources,
    /// Each finding once, by path and then by place.
    pub diagnostics: Vec<Diagnostic>,
    pub reads: Reads,
}

impl<'f> Workspace<'f> {
    pub fn new(files: &'f dyn Files) -> Workspace<'f> {
        Workspace::resume(files, Cache::default())
    }

    /// Goes on with what an earlier workspace had read.
    pub fn resume(files: &'f dyn Files, cache: Cache) -> Workspace<'f> {
        Workspace { files, speller: Default::default(), cache }
    }

    pub fn suspend(self) -> Cache {
        self.cache
    }

    /// Those of `paths` that no other of them imports, directly or not, in their given order.
    /// Of files that import each other, the first stands for all.
    pub fn roots(&mut self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let given: Vec<_> = paths.iter().map(|path| self.root(path)).collect();
        // Following a unit's imports adds the units that they name.
        let mut edges: Vec<Vec<usize>> = Vec::new();
        while edges.len() < self.cache.units.len() {
            let imports = self.imports(FileId(edges.len() as u32));
            let targets = imports.iter().filter_map(|Import { target, .. }| target.as_ref().ok());
            edges.push(targets.map(|target| target.0 as usize).collect());
        }
        let mut first_given = vec![None; edges.len()];
        for (order, id) in given.iter().enumerate().rev() {
            first_given[id.0 as usize] = Some(order);
        }
        let mut is_imported = vec![false; edges.len()];
        let mut roots = Vec::new();
        for component in graph::components(&edges).iter().rev() {
            let is_covered = component.nodes.iter().any(|&unit| is_imported[unit]);
            let first = component.nodes.iter().filter_map(|&unit| first_given[unit]).min();
            roots.extend(first.filter(|_| !is_covered));
            if is_covered || first.is_some() {
                let targets = component.nodes.iter().flat_map(|&unit| &edges[unit]);
                targets.for_each(|&target| is_imported[target] = true);
            }
        }
        roots.sort_unstable();
        roots.into_iter().map(|order| paths[order].clone()).collect()
    }

    /// Compiles the program that `root` and its imports make up.
    pub fn compile(&mut self, root: &Path, options: Options) -> Compilation {
        Compilation::new(self.load(root), options)
    }

    /// Compiles and lints every root among `paths`.
    pub fn check(&mut self, paths: &[PathBuf]) -> Findings {
        let roots = self.roots(paths);
        let options = Options { lints: true, ..Options::default() };
        let mut tally = Tally::default();
        for root in roots {
            tally.add(&self.compile(&root, options));
        }
        let given = paths.iter().filter_map(|path| self.id(path)).collect();
        tally.findings(&given)
    }

    /// The id of a file that has been read, by any route to it.
    pub fn id(&self, path: &Path) -> Option<FileId> {
        let identity = self.files.identity(path).unwrap_or_else(|_| normalize(path));
        let mut roles = [imports::Role::Behavior, imports::Role::Sheet].into_iter();
        roles.find_map(|role| self.cache.known.get(&(role, identity.clone())).copied())
    }

    /// A root that can't be read becomes an empty file that holds the error.
    fn root(&mut self, path: &Path) -> FileId {
        let path = normalize(path);
        self.open(imports::Role::Behavior, &path).unwrap_or_else(|cause| {
            let id = FileId(self.cache.units.len() as u32);
            let message = format!("can't read `{}`: {}", path.display(), imports::reason(&cause));
            let mut source = Source::new(id, path, SourceKind::Unreadable, String::new());
            source.errors.push(Diagnostic::error(
                Code::UnreadableFile,
                Span::new(id, 0..0),
                message,
            ));
            self.cache.units.push(Unit::file(Arc::new(source)));
            id
        })
    }
}

/// Merges the compilations of one workspace's roots.
#[derive(Default)]
pub struct Tally {
    findings: Findings,
    /// Each provisional warning, and how many programs raised it.
    votes: FxHashMap<(Span, &'static str), (Diagnostic, usize)>,
    /// How many programs each file is part of.
    voters: FxHashMap<FileId, usize>,
}

impl Tally {
    pub fn add(&mut self, compilation: &Compilation) {
        self.findings.sources.extend(&compilation.sources);
        self.findings.diagnostics.extend_from_slice(&compilation.diagnostics);
        self.findings.reads.files.extend(compilation.reads.files.iter().cloned());
        self.findings.reads.folders.extend(compilation.reads.folders.iter().cloned());
        for source in compilation.sources.iter() {
            *self.voters.entry(source.id).or_default() += 1;
        }
        let mut provisional = compilation.provisional.clone();
        compilation.sources.sort(&mut provisional);
        for warning in provisional {
            self.votes.entry((warning.span, warning.code)).or_insert((warning, 0)).1 += 1;
        }
    }

    /// A provisional warning stands if every program that has its file agrees.
    /// In a library that is not among the `given` files, nothing is called unused.
    pub fn findings(self, given: &BTreeSet<FileId>) -> Findings {
        let Tally { mut findings, votes, voters } = self;
        let agreed = votes.into_values().filter(|(it, count)| voters[&it.span.file] == *count);
        findings.diagnostics.extend(agreed.map(|(warning, _)| warning));
        findings.diagnostics.retain(|it| {
            given.contains(&it.span.file)
                || !rules::awaits_importers(it, &findings.sources[it.span.file])
        });
        findings.sources.sort(&mut findings.diagnostics);
        findings
    }
}
