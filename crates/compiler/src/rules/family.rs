//! The archetypes of a program as they are written, and how they are related.
//!
//! An index counts the IR's archetypes, and then the heirs that share one's body.

use super::scripts::Tested;
use crate::diagnostic::Span;
use crate::resolution::Checked;
use crate::syntax::ast::{self, Ast, Declaration, Line, Name, Part, Patch};
use rustc_hash::FxHashMap;
use temperament_runtime::ir;

pub struct Family<'a> {
    pub checked: Checked<'a>,
    pub tested: Tested<'a>,
    /// `None` for an archetype that the compiler made up.
    written: Vec<Option<Written<'a>>>,
    by_name: FxHashMap<&'a str, u32>,
    heirs: Vec<Vec<u32>>,
    /// Each archetype's, in the order in which they apply.
    patches: FxHashMap<u32, Vec<(&'a Patch, Span)>>,
    /// Whether each archetype, or one of its heirs, has an entry.
    decides: Vec<bool>,
    /// The traits, memories, tanks, windows and `let`s that each archetype declares itself, and then in its patches.
    values: FxHashMap<(u32, &'a str), Vec<Declared<'a>>>,
}

/// An archetype's declaration.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub archetype: &'a ast::Archetype,
    pub span: Span,
    /// Whether its file has any test.
    is_tested: bool,
}

/// A name, and the part of an archetype that declares it.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub archetype: u32,
    pub name: &'a Name,
    pub part: &'a Line<Part>,
}

impl<'a> Family<'a> {
    pub fn new(checked: Checked<'a>) -> Family<'a> {
        let ir = checked.ir;
        let names = ir.archetypes.iter().map(|it| &*it.name);
        let names = names.chain(ir.heirs.iter().map(|it| &*it.name));
        let count = ir.archetypes.len() + ir.heirs.len();
        let mut family = Family {
            checked,
            tested: Tested::new(checked.sources),
            written: vec![None; count],
            by_name: names.zip(0..).collect(),
            heirs: vec![Vec::new(); count],
            decides: vec![false; count],
            patches: FxHashMap::default(),
            values: FxHashMap::default(),
        };
        for &file in &checked.resolution.order {
            for line in &checked.sources[file].ast.declarations {
                if let Declaration::Patch(patch) = &line.kind
                    && let Some(index) = family.find(patch.name.as_str())
                {
                    family.patches.entry(index).or_default().push((patch, line.span));
                }
            }
        }
        for ast in checked.sources.iter().map(|source| &source.ast) {
            let is_tested =
                ast.declarations.iter().any(|it| matches!(it.kind, Declaration::Test(_)));
            for line in &ast.declarations {
                if let Declaration::Archetype(archetype) = &line.kind {
                    family.add(Written { archetype, span: line.span, is_tested });
                }
            }
        }
        family
    }

    fn add(&mut self, written: Written<'a>) {
        let Some(index) = self.find(written.archetype.name.as_str()) else { return };
        self.written[index as usize] = Some(written);
        let decides = !self.archetype(index).entries.is_empty();
        self.decides[index as usize] |= decides;
        for &ancestor in self.ancestors(index) {
            self.heirs[ancestor as usize].push(index);
            self.decides[ancestor as usize] |= decides;
        }
        for part in self.parts(index).collect::<Vec<_>>() {
            for name in value_names(&part.kind) {
                let declared = Declared { archetype: index, name, part };
                self.values.entry((index, name.as_str())).or_default().push(declared);
            }
        }
    }

    pub fn patches(&self, index: u32) -> &[(&'a Patch, Span)] {
        self.patches.get(&index).map_or(&[], Vec::as_slice)
    }

    /// The archetype's own declarations, and then those of each of its patches.
    pub fn layers(&self, index: u32) -> impl DoubleEndedIterator<Item = &'a [Line<Part>]> {
        let patches = self.patches(index).iter().map(|it| &it.0.parts[..]);
        std::iter::once(&self.written(index).archetype.parts[..]).chain(patches)
    }

    pub fn parts(&self, index: u32) -> impl DoubleEndedIterator<Item = &'a Line<Part>> {
        self.layers(index).flatten()
    }

    /// Whether the place is in the archetype's declaration or in a patch of it.
    pub fn declares(&self, index: u32, span: Span) -> bool {
        self.written(index).span.contains(span)
            || self.patches(index).iter().any(|it| it.1.contains(span))
    }

    /// The tree that holds what is written there.
    pub fn ast(&self, span: Span) -> &'a Ast {
        &self.checked.sources[span.file].ast
    }

    pub fn archetypes(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.written).filter(|it| it.1.is_some()).map(|it| it.0)
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    /// `None` for an archetype that has a body of its own.
    pub fn sharing(&self, index: u32) -> Option<&'a ir::Heir> {
        let ir = self.checked.ir;
        ir.heirs.get((index as usize).checked_sub(ir.archetypes.len())?)
    }

    /// The archetype whose tables it has.
    pub fn body(&self, index: u32) -> u32 {
        self.sharing(index).map_or(index, |heir| heir.body)
    }

    /// Its body.
    pub fn archetype(&self, index: u32) -> &'a ir::Archetype {
        &self.checked.ir.archetypes[self.body(index) as usize]
    }

    pub fn written(&self, index: u32) -> Written<'a> {
        self.written[index as usize].expect("only written archetypes are checked or extended")
    }

    pub fn name(&self, index: u32) -> &'a Name {
        &self.written(index).archetype.name
    }

    pub fn ancestors(&self, index: u32) -> &'a [u32] {
        &self.checked.resolution.ancestors[index as usize]
    }

    /// The archetype and its ancestors, the last to apply first.
    pub fn lineage(&self, index: u32) -> impl DoubleEndedIterator<Item = u32> + use<'a> {
        self.ancestors(index).iter().copied().chain([index]).rev()
    }

    pub fn heirs(&self, index: u32) -> &[u32] {
        &self.heirs[index as usize]
    }

    /// Each declaration of a value in the archetype and its ancestors, the last to apply first.
    pub fn declarations(&self, index: u32, name: &'a str) -> impl Iterator<Item = Declared<'a>> {
        let own = move |it| self.values.get(&(it, name));
        self.lineage(index).filter_map(own).flat_map(|all| all.iter().rev().copied())
    }

    /// Whether it is more than a part for archetypes in other programs to extend.
    pub fn is_whole(&self, index: u32) -> bool {
        self.written(index).is_tested || self.decides[index as usize]
    }
}

/// The values that a part declares.
pub fn value_names(part: &Part) -> &[Name] {
    match part {
        Part::Trait(it) | Part::Memory(it) => std::slice::from_ref(&it.name),
        Part::Window(it) => std::slice::from_ref(&it.name),
        Part::Let(it) => std::slice::from_ref(&it.name),
        Part::Tank(it) => &it.names,
        Part::Rain(_)
        | Part::RainFrom(_)
        | Part::Valve(_)
        | Part::Function(_)
        | Part::Curve(_)
        | Part::Motive(_)
        | Part::Group(_)
        | Part::RatioParts(..)
        | Part::Reroll(_)
        | Part::Reaction(_)
        | Part::Broken(_) => &[],
    }
}
