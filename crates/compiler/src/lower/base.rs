//! In a large cast, an heir is lowered over a *base*: an ancestor that was lowered whole. Only what
//! its further layers change is lowered again, and its tables inherit the rest.

use super::Lowering;
use super::heirs::Sibling;
use super::names::{ANY_TANK, Names};
use super::rain::{Loose, loose};
use crate::diagnostic::Span;
use crate::inherit::{Changes, Family, Flat, FlatGroup, Member, ValueKind, Words};
use crate::kind::{Kind, Set};
use crate::suggest::loosely;
use crate::syntax::ast::{ExprId, Name, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use temperament_runtime::ir;
use temperament_runtime::limits::INHERITED_PER_NODE;

/// How much of their ancestors a program's heirs may copy, in nodes. A copy decides a little faster.
const COPYING_ALLOWANCE: usize = 25_000;
/// What any archetype takes, in nodes.
const LEAST_SIZE: usize = 32;
/// An heir with a base counts as one in this many copies, since it has pages and batches of its own.
const COPIES: usize = 16;

/// Archetypes are known here by their index in the family.
#[derive(Default)]
pub(super) struct Bases<'a> {
    /// Those of the archetypes that have heirs and were lowered whole.
    names: FxHashMap<usize, Rc<Names<'a>>>,
    /// Each is made for its first heir.
    ready: FxHashMap<usize, Rc<Base<'a>>>,
    /// How many archetypes extend each.
    children: Vec<usize>,
    /// What each one's own lines take, in nodes.
    sizes: Vec<usize>,
    copied: usize,
}

pub(super) struct Base<'a> {
    pub index: usize,
    pub names: Rc<Names<'a>>,
    pub flat: Flat<'a>,
    /// It has shared its rows.
    pub tables: ir::Archetype,
    words: Words<'a>,
    headings: Loose<'a>,
    /// The actions that stand for motives, which come last.
    pub implicit: FxHashSet<&'a str>,
    /// The motives that are steps of sequences.
    steps: FxHashSet<&'a str>,
    /// Where each row is in its table: a `let` by its name, a member by its first step, a part of a
    /// ratio by its line, and a cell of rain by whether it is for items, its event and its tank.
    pub lets: FxHashMap<String, usize>,
    members: FxHashMap<Span, usize>,
    pub parts: FxHashMap<(Span, ExprId), usize>,
    pub cells: FxHashMap<(bool, u32, u32), usize>,
}

/// An heir with a base.
pub(super) struct Over<'a> {
    pub base: Rc<Base<'a>>,
    pub changes: Changes<'a>,
    /// Whether the actions that stand for motives must be found anew, as when a group has lost one.
    pub relists: bool,
}

impl<'a> Bases<'a> {
    pub fn new(family: &Family<'a>) -> Bases<'a> {
        let mut children = vec![0; family.all.len()];
        let parents = family.all.iter().flat_map(|it| &it.parents);
        parents.for_each(|(parent, _)| children[*parent] += 1);
        Bases { children, sizes: super::size::of_layers(family), ..Bases::default() }
    }

    /// What an archetype takes with all that it inherits.
    pub fn size(&self, family: &Family<'a>, index: usize) -> usize {
        family.lineage(index).map(|it| self.sizes[it]).sum()
    }

    /// Whether heirs have copied so much that they shouldn't copy this archetype too.
    pub fn is_large(&self, family: &Family<'a>, parent: usize) -> bool {
        self.copied + self.size(family, parent) > COPYING_ALLOWANCE
    }
}

impl<'a> Lowering<'a> {
    /// Notes an archetype that has just been lowered whole, and whose names are in `self.own`.
    pub(super) fn keep_names(&mut self, family: &Family<'a>, index: usize) {
        self.bases.copied += self.bases.size(family, index) - self.bases.sizes[index];
        if self.bases.children[index] > 0 {
            self.bases.names.insert(index, self.own.share());
        }
    }

    /// Lowers an archetype over a base and leaves its names in `self.own`, unless a copy is better.
    pub(super) fn lower_over_base(
        &mut self,
        family: &Family<'a>,
        index: usize,
        sibling: Option<&Sibling<'a>>,
    ) -> Option<()> {
        let (bases, relative) = (&self.bases, &family.all[index]);
        // Its layers must be the first that apply.
        let is_base = |it: &&usize| {
            let lineage = relative.ancestors.get(..=family.all[**it].ancestors.len());
            bases.names.contains_key(it)
                && lineage.is_some_and(|all| all.iter().copied().eq(family.lineage(**it)))
        };
        let base = *relative.ancestors.iter().rfind(is_base)?;
        let (whole, inherited) = (bases.size(family, index), bases.size(family, base));
        let cost = whole - inherited + LEAST_SIZE + inherited / COPIES;
        // A copy spares its heirs its lines, and gives those like it a body to share.
        let is_dearer = cost * (1 + bases.children[index]) >= whole;
        if (is_dearer || !bases.is_large(family, base)) && !self.options.shares_always
            || self.sharing.passed_over(family, index, sibling).is_some_and(|spent| *spent >= whole)
        {
            return None;
        }

        let nodes = self.ir.nodes.len();
        self.report.heir = Some((&relative.archetype.name, relative.span));
        let (flat, over) = self.over(family, index, base)?;
        self.own = Names::over(over.base.names.clone());
        self.archetype(family, index, &flat, Some(&over));
        let relowered = over.changes.count() * super::size::DECLARATION;
        self.size += (whole - inherited).max(relowered) + inherited / (8 * INHERITED_PER_NODE);
        if let Some(spent) = self.sharing.passed_over(family, index, sibling) {
            *spent += cost + self.ir.nodes.len() - nodes;
        }
        Some(())
    }

    /// Flattens an archetype, and finds what it changes. `None` if it needs tables of its own.
    fn over(
        &mut self,
        family: &Family<'a>,
        index: usize,
        base: usize,
    ) -> Option<(Flat<'a>, Over<'a>)> {
        let base = self.base(family, base);
        let layers = || family.lineage(index).skip(family.all[base.index].ancestors.len() + 1);
        let mut flat = Flat { redeclared: Vec::new(), ..base.flat.clone() };
        flat.gaps.is_open |= family.all[index].is_orphan;
        family.apply(&mut flat, index, layers(), &mut self.report);
        let mut changes = Changes::default();
        layers().flat_map(|it| family.parts(it)).for_each(|part| changes.add(part));

        let mut redefined: Vec<&'a str> = changes.names(Set::Function).collect();
        let mut relists = false;
        for (name, value) in
            changes.names(Set::Value).filter_map(|it| flat.values.get_key_value(it))
        {
            let (kind, inherited) = (value.kind.kind(), base.names.get(Set::Value, name));
            let is_computed = |kind| matches!(kind, Kind::Let | Kind::Window);
            let is_tank = matches!(kind, Kind::Tank | Kind::ItemTank);
            let is_refused = match inherited {
                Some(it) => it.kind != kind && !(is_computed(it.kind) && is_computed(kind)),
                None => is_tank && base.headings.contains_key(&loosely(name)),
            };
            if is_refused {
                return None;
            }
            let ty = match value.kind {
                ValueKind::Trait(_, written) => self.stored_type(written, kind),
                ValueKind::Memory(it) => self.stored_type(it.ty.as_ref(), kind),
                _ => None,
            };
            let slot = inherited.and_then(|it| it.slot());
            if !slot.is_some_and(|(_, inherited)| is_tank || ty == Some(inherited)) {
                redefined.push(name);
                // A tank scores the motive that has its name.
                relists |= is_tank && base.implicit.contains(name);
            }
        }
        for (name, member) in
            changes.names(Set::Member).filter_map(|it| flat.members.get_key_value(it))
        {
            if base.names.get(Set::Member, name).is_some_and(|it| it.kind != member.kind()) {
                return None;
            }
            let is_alike = match (&**member, base.flat.members.get(name).map(|it| &**it)) {
                (Member::Group(group), Some(Member::Group(before))) => {
                    relists |= base.loses_implicit(before, group);
                    true
                }
                (Member::Motive(motive), Some(Member::Motive(before))) => {
                    senses(motive.targets).eq(senses(before.targets))
                }
                _ => false,
            };
            if !is_alike || base.steps.contains(name) || flat.gaps.names(Set::Member, name) {
                redefined.push(name);
            }
        }
        redefined.extend(base.implicit.iter().filter(|_| relists));
        redefined.into_iter().for_each(|name| changes.redefine(name, &base.words));
        Some((flat, Over { base, changes, relists }))
    }

    fn base(&mut self, family: &Family<'a>, index: usize) -> Rc<Base<'a>> {
        if let Some(ready) = self.bases.ready.get(&index) {
            return ready.clone();
        }
        let (flat, names) = (family.flatten(index, &mut self.report), &self.bases.names[&index]);
        let tables = &self.ir.archetypes[index];
        let listed = || flat.groups().flat_map(FlatGroup::names).map(Name::as_str);
        let is_implicit = |name: &&'a str| {
            !flat.members.contains_key(name) && names.get(Set::Member, name).is_some()
        };
        let sequences = flat.groups().flat_map(|it| &it.members).filter(|steps| steps.len() > 1);
        let members = flat.groups().flat_map(|it| it.members.iter().zip(0..));
        let cells = [(false, &tables.rain), (true, &tables.item_rain)].into_iter().flat_map(
            |(has_items, all)| all.iter().map(move |it| (has_items, it.event, it.tank)).zip(0..),
        );
        let base = Rc::new(Base {
            index,
            names: names.clone(),
            tables: ir::Archetype { base: Some(index as u32), ..tables.shared() },
            words: family.words(index, self.sources),
            headings: loose(names, &ANY_TANK),
            implicit: listed().filter(is_implicit).collect(),
            steps: sequences.flat_map(|steps| *steps).map(Name::as_str).collect(),
            lets: tables.lets.iter().map(|it| it.name.clone()).zip(0..).collect(),
            members: members.filter_map(|(steps, at)| Some((steps.first()?.span, at))).collect(),
            parts: flat.groups().flat_map(|it| it.parts.iter().copied().zip(0..)).collect(),
            cells: cells.collect(),
            flat,
        });
        self.size += self.bases.size(family, index);
        self.bases.ready.entry(index).or_insert(base).clone()
    }
}

impl Over<'_> {
    /// For each of a group's members, where it is in the base's group, if it means the same there.
    pub fn members(&self, group: &FlatGroup) -> Vec<Option<usize>> {
        let name = group.name.as_str();
        let before = self.base.flat.members.get(name).and_then(|it| it.group());
        let before = before.map_or(&[][..], |it| &it.members);
        let rereads = self.changes.rereading.contains(name);
        let mut next = 0;
        let row = |steps: &&[Name]| {
            let row = match before.get(next) {
                Some(expected) if std::ptr::eq(*expected, *steps) => next,
                _ => *self.base.members.get(&steps.first()?.span)?,
            };
            next = row + 1;
            let is_redefined = |step: &Name| self.changes.redefined.contains(step.as_str());
            (!rereads || !steps.iter().any(is_redefined)).then_some(row)
        };
        group.members.iter().map(row).collect()
    }
}

impl Base<'_> {
    fn loses_implicit(&self, before: &FlatGroup, after: &FlatGroup) -> bool {
        let is_implicit = |name: &Name| self.implicit.contains(name.as_str());
        match (before.span == after.span, before.fallback()) {
            (true, fallback) => {
                fallback.is_some_and(|it| Some(it) != after.fallback() && is_implicit(it))
            }
            (false, _) => before.names().any(is_implicit),
        }
    }
}

fn senses(targets: &[Target]) -> impl Iterator<Item = &str> {
    targets.iter().map(|it| it.sense.as_str())
}
