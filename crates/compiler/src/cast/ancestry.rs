//! What a heading can mean for a row, judged from the lines of its ancestors as they are written.

use super::Draft;
use crate::suggest::loosely;
use crate::syntax::ast::{
    Ast, Declaration, Enum, Group, GroupLine, GroupRule, Line, Mode, Name, Part, Type, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;
use temperament_runtime::limits::{MAX_NESTING, MAX_PROGRAM_NODES};

#[derive(Clone, Copy)]
pub(super) enum Column<'a> {
    Trait(Holds<'a>),
    Valve,
    /// With how many members it had before any `extend`.
    Ratio(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Holds<'a> {
    Number,
    Bool,
    Variant(&'a Enum),
}

/// The headings that the heirs of some parents can have.
#[derive(Default)]
pub(super) struct Columns<'a> {
    /// By their loose spelling, each with the name that it sets.
    all: BTreeMap<String, Vec<(&'a str, Column<'a>)>>,
    /// Whether an error may have cost it some.
    pub is_open: bool,
}

#[derive(Default)]
struct Ancestor<'a> {
    parents: Vec<String>,
    /// Its own lines, unless it is a row, and then those of its patches.
    layers: Vec<&'a [Line<Part>]>,
    is_declared: bool,
    is_broken: bool,
}

#[derive(Default)]
pub(super) struct Ancestry<'a> {
    ancestors: FxHashMap<String, Ancestor<'a>>,
    enums: FxHashMap<&'a str, &'a Enum>,
    /// These two are spelled loosely, and are those of the whole program.
    headings: FxHashSet<String>,
    variants: FxHashSet<String>,
    columns: FxHashMap<Vec<String>, Rc<Columns<'a>>>,
    is_partial: bool,
    /// How many ancestors and lines have been gone through.
    size: usize,
}

pub(super) fn is_extends(heading: &str) -> bool {
    loosely(heading) == "extends"
}

impl<'a> Ancestry<'a> {
    pub fn new(asts: &[&'a Ast], is_partial: bool) -> Ancestry<'a> {
        let mut ancestry = Ancestry { is_partial, ..Ancestry::default() };
        let declarations = || asts.iter().flat_map(|ast| &ast.declarations).map(|line| &line.kind);
        for declaration in declarations() {
            match declaration {
                Declaration::Archetype(it) => {
                    ancestry.declare(&it.name, &it.parents).is_broken = it.broken_header;
                    ancestry.add_layer(&it.name, &it.parts);
                }
                Declaration::Enum(it) => {
                    ancestry.enums.insert(it.name.as_str(), it);
                    ancestry
                        .variants
                        .extend(it.variants.iter().map(|it| loosely(it.kind.as_str())));
                }
                Declaration::Broken(_) => ancestry.is_partial = true,
                _ => {}
            }
        }
        for declaration in declarations() {
            if let Declaration::Patch(patch) = declaration {
                ancestry.add_layer(&patch.name, &patch.parts);
            }
        }
        ancestry
    }

    fn declare(&mut self, name: &Name, parents: &[Name]) -> &mut Ancestor<'a> {
        let ancestor = self.ancestors.entry(name.text.clone()).or_default();
        ancestor.parents = parents.iter().map(|it| it.text.clone()).collect();
        ancestor.is_declared = true;
        ancestor
    }

    fn add_layer(&mut self, name: &Name, parts: &'a [Line<Part>]) {
        self.ancestors.entry(name.text.clone()).or_default().layers.push(parts);
        for line in parts {
            match &line.kind {
                Part::Trait(it) => self.headings.extend([loosely(it.name.as_str())]),
                Part::Tank(it) => {
                    self.headings.extend(it.names.iter().map(|it| valve(it.as_str())))
                }
                Part::Group(it) if it.rule == GroupRule::Ratio => {
                    self.headings.extend([loosely(it.name.as_str())])
                }
                _ => {}
            }
        }
    }

    /// Also gives each parent in an `extends` cell the spelling of its declaration.
    pub fn add_rows(&mut self, drafts: &mut [Draft], is_partial: bool) {
        self.is_partial |= is_partial;
        for (_, heir) in drafts.iter().flat_map(|draft| &draft.heirs) {
            self.declare(&heir.name, &[]);
        }
        let mut spellings: FxHashMap<String, Option<String>> = FxHashMap::default();
        for (name, _) in self.ancestors.iter().filter(|(_, it)| it.is_declared) {
            let spelling = spellings.entry(loosely(name));
            spelling.and_modify(|it| *it = None).or_insert_with(|| Some(name.clone()));
        }
        for Draft { parents, heirs, .. } in drafts {
            for (_, heir) in heirs {
                if heir.parents != *parents {
                    for parent in &mut heir.parents {
                        if let Some(Some(spelling)) = spellings.get(&loosely(parent.as_str())) {
                            parent.text.clone_from(spelling);
                        }
                    }
                }
                self.declare(&heir.name, &heir.parents);
            }
        }
    }

    /// Whether this would be a heading in a cast of any archetype at all.
    pub fn is_heading(&self, text: &str) -> bool {
        is_extends(text) || self.headings.contains(&loosely(text))
    }

    pub fn is_variant(&self, text: &str) -> bool {
        self.variants.contains(&loosely(text))
    }

    pub fn is_archetype(&self, name: &str) -> bool {
        self.ancestors.get(name).is_some_and(|it| it.is_declared)
    }

    /// `None` once the program has proved too large.
    pub fn columns(&mut self, parents: &[Name]) -> Option<Rc<Columns<'a>>> {
        let mut parents: Vec<String> = parents.iter().map(|it| it.text.clone()).collect();
        // A row declares nothing new, so its heirs have the headings that it has.
        for _ in 0..MAX_NESTING {
            let [parent] = &parents[..] else { break };
            match self.ancestors.get(parent) {
                Some(row) if row.layers.is_empty() => parents.clone_from(&row.parents),
                _ => break,
            }
        }
        if let Some(known) = self.columns.get(&parents) {
            return Some(known.clone());
        }
        let mut layers = Vec::new();
        let mut seen = FxHashSet::default();
        let is_whole = self.list_layers(&parents, 0, &mut seen, &mut layers);
        self.size += seen.len() + layers.iter().map(|it| it.len()).sum::<usize>();
        let mut columns = self.merge(&layers);
        columns.is_open |= self.is_partial || !is_whole;
        let columns = Rc::new(columns);
        self.columns.insert(parents, columns.clone());
        Some(columns).filter(|_| !self.is_too_large())
    }

    pub fn is_too_large(&self) -> bool {
        self.size > 4 * MAX_PROGRAM_NODES
    }

    /// In the order in which they apply. Says whether every ancestor was found.
    fn list_layers<'s>(
        &'s self,
        parents: &'s [String],
        depth: usize,
        seen: &mut FxHashSet<&'s str>,
        layers: &mut Vec<&'a [Line<Part>]>,
    ) -> bool {
        let mut is_whole = true;
        for name in parents {
            match self.ancestors.get(name).filter(|it| it.is_declared && depth <= MAX_NESTING) {
                Some(ancestor) if seen.insert(name) => {
                    is_whole &= self.list_layers(&ancestor.parents, depth + 1, seen, layers);
                    is_whole &= !ancestor.is_broken;
                    layers.extend(&ancestor.layers);
                }
                Some(_) => {}
                None => is_whole = false,
            }
        }
        is_whole
    }

    fn merge(&self, layers: &[&'a [Line<Part>]]) -> Columns<'a> {
        let mut columns = Columns::default();
        let mut values = BTreeMap::new();
        let mut ratios = BTreeMap::new();
        for line in layers.iter().copied().flatten() {
            match &line.kind {
                Part::Trait(it) => {
                    let kept =
                        values.get(it.name.as_str()).filter(|it| matches!(it, Column::Trait(_)));
                    let column =
                        it.ty.as_ref().map(|ty| Column::Trait(self.holds(ty))).or(kept.copied());
                    values.insert(it.name.as_str(), column.unwrap_or(Column::Trait(Holds::Number)));
                }
                Part::Tank(it) => {
                    values.extend(it.names.iter().map(|it| (it.as_str(), Column::Valve)))
                }
                Part::Memory(it) => _ = values.remove(it.name.as_str()),
                Part::Let(it) => _ = values.remove(it.name.as_str()),
                Part::Window(it) => _ = values.remove(it.name.as_str()),
                Part::Group(it) if it.mode == Mode::Extend => {}
                Part::Group(it) if it.rule == GroupRule::Ratio => {
                    ratios.insert(it.name.as_str(), Column::Ratio(members(it)));
                }
                Part::Group(it) => _ = ratios.remove(it.name.as_str()),
                Part::Broken(_) => columns.is_open = true,
                _ => {}
            }
        }
        for (name, column) in values.into_iter().chain(ratios) {
            let heading = if matches!(column, Column::Valve) { valve(name) } else { loosely(name) };
            columns.all.entry(heading).or_default().push((name, column));
        }
        columns
    }

    fn holds(&self, ty: &Type) -> Holds<'a> {
        match &ty.kind {
            TypeKind::Named(name) if name.text == "bool" => Holds::Bool,
            TypeKind::Named(name) => {
                self.enums.get(name.as_str()).map_or(Holds::Number, |it| Holds::Variant(it))
            }
            TypeKind::Range(_) | TypeKind::Error => Holds::Number,
        }
    }
}

impl<'a> Columns<'a> {
    /// All that a heading could mean: those that it spells exactly, or else loosely.
    pub fn get(&self, heading: &str) -> Vec<(&'a str, Column<'a>)> {
        let alike = self.all.get(&loosely(heading)).map_or(&[][..], Vec::as_slice);
        let exact: Vec<_> = alike.iter().filter(|it| spelled(it) == heading).copied().collect();
        if exact.is_empty() { alike.to_vec() } else { exact }
    }

    pub fn headings(&self) -> impl Iterator<Item = String> {
        self.all.values().flatten().map(spelled)
    }
}

pub(super) fn spelled((name, column): &(&str, Column)) -> String {
    match column {
        Column::Valve => format!("valve {name}"),
        Column::Trait(_) | Column::Ratio(_) => (*name).to_owned(),
    }
}

fn valve(tank: &str) -> String {
    format!("valve_{}", loosely(tank))
}

fn members(ratio: &Group) -> usize {
    let count = |line: &Line<GroupLine>| match &line.kind {
        GroupLine::Ratio(names, _) => Some(names.len()),
        _ => None,
    };
    ratio.lines.iter().find_map(count).unwrap_or(0)
}
