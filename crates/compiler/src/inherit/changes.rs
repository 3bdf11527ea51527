//! Which declarations of a flattened archetype some further layers change.
//!
//! Those are the ones that the layers name, and the inherited ones whose meaning then changes. The
//! latter are found by their words, which may find too many but misses none.

use super::Family;
use crate::diagnostic::Span;
use crate::kind::Set;
use crate::source::Sources;
use crate::syntax::ast::{Line, Part};
use crate::syntax::{lex, normalized};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each word in an archetype or in its ancestors, the declarations that have it.
pub struct Words<'a>(FxHashMap<String, Vec<&'a Line<Part>>>);

#[derive(Default)]
pub struct Changes<'a> {
    /// Values, functions, curves, motives and groups.
    names: FxHashSet<(Set, &'a str)>,
    pub valves: FxHashSet<&'a str>,
    /// Rain and reactions, which have no names.
    pub lines: FxHashSet<Span>,
    /// The names that don't mean what they did, so that all which has them is changed too.
    pub redefined: FxHashSet<&'a str>,
    /// The groups that have such a name.
    pub rereading: FxHashSet<&'a str>,
}

impl<'a> Family<'a> {
    /// An archetype's own declarations, and then those of its patches.
    pub fn parts(&self, index: usize) -> impl Iterator<Item = &'a Line<Part>> {
        let patches = self.all[index].patches.iter().flat_map(|(patch, _)| &patch.parts);
        self.all[index].archetype.parts.iter().chain(patches)
    }

    pub fn words(&self, index: usize, sources: &Sources) -> Words<'a> {
        let mut words: FxHashMap<String, Vec<&Line<Part>>> = FxHashMap::default();
        for part in self.lineage(index).flat_map(|it| self.parts(it)) {
            for word in lex::words(&sources[part.span.file].text[part.span.range()]) {
                let parts = words.entry(normalized(word)).or_default();
                if parts.last().is_none_or(|last| last.span != part.span) {
                    parts.push(part);
                }
            }
        }
        Words(words)
    }
}

impl<'a> Changes<'a> {
    pub fn count(&self) -> usize {
        self.names.len() + self.valves.len() + self.lines.len()
    }

    pub fn has(&self, set: Set, name: &str) -> bool {
        self.names.contains(&(set, name))
    }

    pub fn names(&self, set: Set) -> impl Iterator<Item = &'a str> {
        self.names.iter().filter(move |it| it.0 == set).map(|it| it.1)
    }

    /// Notes what a declaration declares or amends.
    pub fn add(&mut self, part: &'a Line<Part>) {
        match (&part.kind, part.kind.declares()) {
            (_, Some((kind, names))) => {
                self.names.extend(names.iter().map(|name| (kind.set(), name.as_str())))
            }
            (Part::RatioParts(name, _), _) => _ = self.names.insert((Set::Member, name.as_str())),
            (Part::Valve(valve), _) => _ = self.valves.insert(valve.name.as_str()),
            _ => _ = self.lines.insert(part.span),
        }
    }

    /// Notes that a name has a new meaning, and so has each definition that reads it.
    pub fn redefine(&mut self, name: &'a str, words: &Words<'a>) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            let readers = words.0.get(name).filter(|_| !self.redefined.contains(name));
            self.redefined.insert(name);
            for part in readers.into_iter().flatten() {
                self.add(part);
                match &part.kind {
                    Part::Let(it) => pending.push(it.name.as_str()),
                    Part::Window(it) => pending.push(it.name.as_str()),
                    Part::Function(it) => pending.push(it.name.as_str()),
                    Part::Curve(it) => pending.push(it.name.as_str()),
                    Part::Group(it) => _ = self.rereading.insert(it.name.as_str()),
                    Part::RatioParts(name, _) => _ = self.rereading.insert(name.as_str()),
                    _ => {}
                }
            }
        }
    }
}
