//! Every place that writes one name, across heirs, tables and the programs that share its files.

use super::Analysis;
use crate::compilation::{Compilation, Options};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::source::PRELUDE;
use crate::workspace::Workspace;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::Path;

/// A program with what each of its names stands for.
pub(super) fn resolved(workspace: &mut Workspace, root: &Path) -> Compilation {
    let options = Options { references: true, ..Options::default() };
    super::links::linked(workspace.compile(root, options))
}

/// What some programs say about names. Those that share a file mostly repeat each other.
#[derive(Default)]
pub(super) struct Links {
    /// Each name with its declaration.
    references: FxHashSet<(Span, Span)>,
    ties: FxHashSet<(Span, Span)>,
    /// The first one. A line with an error may hold a use that was never resolved.
    pub error: Option<Diagnostic>,
}

/// Finds the places that go with one.
pub(super) type Group = fn(&Links, Span) -> BTreeSet<Span>;

impl Links {
    pub fn of(program: &Compilation) -> Links {
        let mut links = Links::default();
        links.add(program);
        links
    }

    pub fn add(&mut self, program: &Compilation) {
        self.references.extend(program.resolution.references.iter().map(|it| (it.span, it.target)));
        self.ties.extend(&program.resolution.ties);
        let error = || program.diagnostics.iter().find(|it| it.is_error()).cloned();
        self.error = self.error.take().or_else(error);
    }

    /// The declarations and uses of one thing.
    pub fn uses(&self, name: Span) -> BTreeSet<Span> {
        connected(name, self.references.iter())
    }

    /// The names that must change together with this one.
    pub fn namesakes(&self, name: Span) -> BTreeSet<Span> {
        connected(name, self.references.iter().chain(&self.ties))
    }
}

impl Analysis<'_> {
    /// Every declaration and use of the name at a place, each with whether it is a declaration.
    pub fn references(&self, offset: u32) -> Vec<(Span, bool)> {
        let Some(name) = self.name_at(offset) else { return Vec::new() };
        let (links, _) = self.survey(name, Links::uses);
        self.marked(links.uses(name), |file| file != PRELUDE)
    }

    /// The references in this file, for which no other program is compiled.
    pub fn highlights(&self, offset: u32) -> Vec<(Span, bool)> {
        let Some(name) = self.name_at(offset) else { return Vec::new() };
        self.marked(Links::of(self.program).uses(name), |file| file == self.source.id)
    }

    /// The links of every program that has a file of the name's group, and those programs' indexes.
    pub(super) fn survey(&self, name: Span, group: Group) -> (Links, BTreeSet<usize>) {
        let roots = &self.project.roots;
        let mut workspace = Workspace::resume(self.files, self.project.cache.clone());
        let mut links = Links::of(self.program);
        let mut surveyed = BTreeSet::from([self.root]);
        loop {
            let files = group(&links, name).iter().map(|span| span.file).collect();
            let reached = (0..roots.len()).filter(|&it| !roots[it].files.is_disjoint(&files));
            let new: Vec<_> = reached.filter(|&index| surveyed.insert(index)).collect();
            if new.is_empty() {
                return (links, surveyed);
            }
            for index in new {
                links.add(&resolved(&mut workspace, &roots[index].path));
            }
        }
    }

    fn marked(
        &self,
        mut spans: BTreeSet<Span>,
        keep: impl Fn(FileId) -> bool,
    ) -> Vec<(Span, bool)> {
        spans.retain(|span| keep(span.file));
        let declared: FxHashSet<_> =
            self.declarations(&spans).iter().map(|it| it.name_span).collect();
        spans.into_iter().map(|span| (span, declared.contains(&span))).collect()
    }
}

/// All that can be reached from `start` by links, in either direction.
fn connected<'l>(start: Span, links: impl Iterator<Item = &'l (Span, Span)>) -> BTreeSet<Span> {
    let mut neighbors: FxHashMap<Span, Vec<Span>> = FxHashMap::default();
    for &(a, b) in links {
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
