//! The references that only an editor needs: from a cast's headings, from `renamed` lines, and from
//! the inherited members that an `extend` names.

use super::outline::{Declared, flattened, outline};
use super::references::Links;
use crate::compilation::Compilation;
use crate::diagnostic::Span;
use crate::kind::Kind;
use crate::resolution::Reference;
use crate::source::Sources;
use crate::syntax::ast::{Archetype, Declaration, Group, GroupLine, Line, Mode, Name, Part, Path};
use rustc_hash::FxHashMap;

pub(super) fn linked(mut program: Compilation) -> Compilation {
    move_to_headings(&mut program);
    link_inherited_members(&mut program);
    link_renames(&mut program);
    program
}

/// Each cell of a row, with the name in its heading.
pub(super) fn headed(row: &Archetype) -> impl Iterator<Item = (&Line<Part>, Span)> {
    row.parts.iter().zip(row.headings.iter().copied())
}

pub(super) fn top_level(sources: &Sources) -> impl Iterator<Item = &Line<Declaration>> {
    sources.iter().flat_map(|source| &source.ast.declarations)
}

/// The two sides of each `renamed` line.
pub(super) fn renames(sources: &Sources) -> impl Iterator<Item = (&Path, &Path)> {
    top_level(sources).filter_map(|line| match &line.kind {
        Declaration::Renamed(old, new) => Some((old, new)),
        _ => None,
    })
}

/// Whether a running game or a save keeps anything under a name of this kind.
pub(super) fn is_stored(kind: Kind) -> bool {
    use Kind::*;
    match kind {
        Input | World | Trait | Memory | Tank | ItemTank | Sense | Field | Enum | Variant
        | Event | Motive | Group | Archetype => true,
        Const | Action | Function | Curve | Window | Let | Parameter | Target | Test | Scene
        | Agent => false,
    }
}

/// To the compiler a cell declares its trait, so that errors point at it. The name is written in
/// the heading.
fn move_to_headings(program: &mut Compilation) {
    let sources = &program.sources;
    let rows = top_level(sources).filter_map(|line| match &line.kind {
        Declaration::Archetype(it) if it.is_row => Some(it),
        _ => None,
    });
    let cells = rows.flat_map(headed).filter_map(|(line, heading)| {
        let name = match &line.kind {
            Part::Trait(it) => &it.name,
            Part::Valve(it) => &it.name,
            Part::RatioParts(name, _) => name,
            _ => return None,
        };
        Some((name.span, (name, heading)))
    });
    let cells: FxHashMap<Span, (&Name, Span)> = cells.collect();
    if cells.is_empty() {
        return;
    }
    for reference in &mut program.resolution.references {
        if let Some((_, heading)) = cells.get(&reference.target) {
            reference.target = *heading;
        }
        if let Some((name, heading)) = cells.get(&reference.span) {
            // A cell that holds a variant or a constant is a use of that as well.
            let target = sources.text(reference.target);
            let is_value = target != name.as_str()
                && crate::suggest::loosely(sources.text(reference.span))
                    == crate::suggest::loosely(target);
            if !is_value {
                reference.span = *heading;
            }
        }
    }
}

/// `howl before flee` and `extend ratio r { flee = 1 }` add no `flee` to the group, so the compiler
/// never resolves it. It means what it means where the group first listed it.
fn link_inherited_members(program: &mut Compilation) {
    let parts = top_level(&program.sources).flat_map(|line| match &line.kind {
        Declaration::Archetype(it) => &it.parts[..],
        Declaration::Patch(it) => &it.parts,
        _ => &[],
    });
    let groups = parts.filter_map(|line| match &line.kind {
        Part::Group(group) => Some(group),
        _ => None,
    });
    let groups: Vec<&Group> = groups.collect();
    let mut extensions = groups.iter().filter(|it| it.mode == Mode::Extend).peekable();
    if extensions.peek().is_none() {
        return;
    }
    let references = program.resolution.references.iter().rev();
    let resolved: FxHashMap<Span, &Reference> = references.map(|it| (it.span, it)).collect();
    let links = std::cell::LazyCell::new(|| Links::of(program));
    let mut found = Vec::new();
    for group in extensions {
        for name in members(group).filter(|it| !resolved.contains_key(&it.span)) {
            let same = links.uses(group.name.span);
            let layers = groups.iter().filter(|it| same.contains(&it.name.span));
            let listed = layers.flat_map(|it| members(it)).filter(|it| it.text == name.text);
            let first = listed.filter_map(|it| resolved.get(&it.span)).next();
            found.extend(first.map(|first| Reference { span: name.span, ..**first }));
        }
    }
    program.resolution.references.extend(found);
}

fn members(group: &Group) -> impl Iterator<Item = &Name> {
    group.lines.iter().flat_map(|line| {
        let (names, more): (&[Name], &[Name]) = match &line.kind {
            GroupLine::Member(names) | GroupLine::Ratio(names, _) => (names, &[]),
            GroupLine::Before(new, old) => (new, old),
            _ => (&[], &[]),
        };
        names.iter().chain(more)
    })
}

/// A new name that means several unrelated things is left unlinked, since renaming one of them must
/// not take the line from the others.
fn link_renames(program: &mut Compilation) {
    if renames(&program.sources).next().is_none() {
        return;
    }
    let top: Vec<Declared> = program.sources.iter().flat_map(outline).collect();
    let all = flattened(top.clone());
    let links = Links::of(program);
    let owner = |path: &Path| {
        let name = path.owner.as_ref()?;
        top.iter().find(|it| matches!(it.kind, Kind::Enum | Kind::Sense) && it.name == name.text)
    };
    let meaning = |path: &Path| {
        if path.owner.is_some() {
            let member = owner(path)?.children.iter().find(|it| it.name == path.name.text);
            return member.map(|it| it.name_span);
        }
        let is_plain = |kind| is_stored(kind) && !matches!(kind, Kind::Field | Kind::Variant);
        let mut named = all.iter().filter(|it| it.name == path.name.text && is_plain(it.kind));
        let first = named.next()?.name_span;
        let namesakes = std::cell::LazyCell::new(|| links.namesakes(first));
        named.all(|it| namesakes.contains(&it.name_span)).then_some(first)
    };
    let mut found = Vec::new();
    for (old, new) in renames(&program.sources) {
        found.extend(meaning(new).map(|target| (new.name.span, target)));
        let of_owner = |path: &Path| Some((path.owner.as_ref()?.span, owner(path)?.name_span));
        found.extend([old, new].into_iter().filter_map(of_owner));
    }
    let reference = |(span, target)| Reference { span, target, archetype: None, node: None };
    program.resolution.references.extend(found.into_iter().map(reference));
}
