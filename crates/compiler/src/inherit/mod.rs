//! Inheritance: who descends from whom, and each archetype with its ancestors' lines merged in.
//!
//! This stage moves lines about and resolves no expression.

mod changes;
mod flat;
mod group;
mod motive;
mod tank;

pub use changes::{Changes, Words};
pub use flat::{Flat, Member, Value, ValueKind};
pub use group::FlatGroup;
pub use motive::{FlatMotive, MotiveItem};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph;
use crate::kind::{Gaps, Set};
use crate::report::Report;
use crate::suggest::{arrows, did_you_mean};
use crate::syntax::ast::{Archetype, Ast, Declaration, Name, Patch};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use temperament_runtime::limits::{MAX_NESTING, MAX_PROGRAM_NODES};

/// A map that keeps each key at the place where it first came.
pub type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The index of each name's first archetype.
type Named<'a> = FxHashMap<&'a str, usize>;

/// Every archetype of a program.
#[derive(Default)]
pub struct Family<'a> {
    /// In the order of their declaration.
    pub all: Vec<Relative<'a>>,
    /// Parents before their heirs.
    pub order: Vec<usize>,
    /// How many ancestors have been gone through.
    size: usize,
}

pub struct Relative<'a> {
    pub archetype: &'a Archetype,
    pub span: Span,
    /// Each `extend archetype` of it with its whole span, in the order in which they apply.
    pub patches: Vec<(&'a Patch, Span)>,
    /// Each with the name that `extends` gives for it.
    pub parents: Vec<(usize, &'a Name)>,
    /// In the order in which they apply.
    pub ancestors: Vec<usize>,
    /// Whether an error cost it an ancestor.
    pub is_orphan: bool,
    depth: usize,
}

impl Relative<'_> {
    pub fn parent_indexes(&self) -> Vec<usize> {
        self.parents.iter().map(|(parent, _)| *parent).collect()
    }
}

impl<'a> Family<'a> {
    pub fn new(asts: &[&'a Ast], gaps: &Gaps, report: &mut Report) -> Family<'a> {
        let mut all = Vec::new();
        for line in asts.iter().flat_map(|ast| &ast.declarations) {
            if let Declaration::Archetype(archetype) = &line.kind {
                all.push(Relative {
                    archetype,
                    span: line.span,
                    patches: Vec::new(),
                    parents: Vec::new(),
                    ancestors: Vec::new(),
                    is_orphan: archetype.broken_header,
                    depth: 0,
                });
            }
        }
        let mut family = Family { all, order: Vec::new(), size: 0 };
        let named = family.all.iter().enumerate().rev();
        let named = named.map(|(index, it)| (it.archetype.name.as_str(), index)).collect();
        family.find_parents(&named, gaps, report);
        family.find_patches(asts, &named, gaps, report);

        let edges: Vec<_> = family.all.iter().map(Relative::parent_indexes).collect();
        for component in graph::components(&edges) {
            if component.is_cycle {
                family.break_circle(&component, &edges, report);
            }
            for index in component.nodes {
                family.list_ancestors(index, report);
                family.order.push(index);
            }
        }
        family
    }

    /// The ancestors and then the archetype itself: the order in which they apply.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        self.all[index].ancestors.iter().copied().chain([index])
    }

    fn find_parents(&mut self, named: &Named, gaps: &Gaps, report: &mut Report) {
        for heir in &mut self.all {
            for name in &heir.archetype.parents {
                if let Some(&parent) = named.get(name.as_str()) {
                    heir.parents.push((parent, name));
                    continue;
                }
                heir.is_orphan = true;
                let others = named.keys().copied().filter(|it| *it != heir.archetype.name.as_str());
                unknown_archetype(name, others, gaps, report);
            }
        }
    }

    fn find_patches(&mut self, asts: &[&'a Ast], named: &Named, gaps: &Gaps, report: &mut Report) {
        for line in asts.iter().flat_map(|ast| &ast.declarations) {
            let Declaration::Patch(patch) = &line.kind else { continue };
            match named.get(patch.name.as_str()) {
                Some(&index) => self.all[index].patches.push((patch, line.span)),
                None => unknown_archetype(&patch.name, named.keys().copied(), gaps, report),
            }
        }
    }

    fn break_circle(
        &mut self,
        cycle: &graph::Component,
        edges: &[Vec<usize>],
        report: &mut Report,
    ) {
        let first = &self.all[cycle.nodes[0]];
        let circle = cycle.circle(edges, cycle.nodes[0]);
        let through = first.parents.iter().find(|(parent, _)| *parent == circle[1]);
        let span = through.map_or(first.archetype.name.span, |(_, name)| name.span);
        let circle = arrows(circle.iter().map(|&index| self.all[index].archetype.name.as_str()));
        let message = format!("`{}` extends itself: {circle}", first.archetype.name);
        let error = Diagnostic::error(Code::CircularDefinition, span, message);
        report.add(error.with_help("move what they share into an archetype that both extend"));
        for &index in &cycle.nodes {
            self.all[index].is_orphan = true;
            self.all[index].parents.retain(|(it, _)| cycle.nodes.binary_search(it).is_err());
        }
    }

    fn list_ancestors(&mut self, index: usize, report: &mut Report) {
        let heir = &self.all[index];
        let parents = || heir.parents.iter().map(|(parent, _)| (*parent, &self.all[*parent]));
        let depth = parents().map(|(_, parent)| parent.depth + 1).max().unwrap_or(0);
        if depth == MAX_NESTING + 1 {
            let name = &heir.archetype.name;
            let message = format!("`{name}` passes the limit of {MAX_NESTING} levels of `extends`");
            let error = Diagnostic::error(Code::LimitExceeded, name.span, message);
            report.add(error.with_help("merge some of its ancestors"));
        }
        let size = self.size + parents().map(|(_, parent)| parent.ancestors.len()).sum::<usize>();
        if size > MAX_PROGRAM_NODES && self.size <= MAX_PROGRAM_NODES {
            report.add(crate::lower::too_large(heir.archetype.name.span));
        }
        let fits = depth <= MAX_NESTING && size <= MAX_PROGRAM_NODES;
        let mut ancestors = IndexSet::with_hasher(FxBuildHasher);
        for (index, parent) in parents().filter(|_| fits) {
            if !ancestors.contains(&index) {
                ancestors.extend(parent.ancestors.iter().copied().chain([index]));
            }
        }
        let is_orphan = !fits || parents().any(|(_, parent)| parent.is_orphan);
        self.size = size;
        let heir = &mut self.all[index];
        heir.is_orphan |= is_orphan;
        if !fits {
            heir.parents.clear();
        }
        heir.depth = depth;
        heir.ancestors = ancestors.into_iter().collect();
    }
}

fn unknown_archetype<'k>(
    name: &Name,
    known: impl Iterator<Item = &'k str>,
    gaps: &Gaps,
    report: &mut Report,
) {
    // The rows of a cast share their header's parents.
    if gaps.hides(Set::Archetype, name.as_str()) || report.has(name.span) {
        return;
    }
    let help = match report.speller.nearest(name.as_str(), known) {
        Some(near) => did_you_mean(near),
        None => format!("declare `archetype {name} {{ … }}`, or `import` its file"),
    };
    let message = format!("there is no archetype named `{name}`");
    report.add(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help));
}
