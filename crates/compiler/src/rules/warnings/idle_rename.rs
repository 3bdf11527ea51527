use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::rules::tanks::tanks;
use crate::suggest::{Speller, did_you_mean};
use crate::syntax::ast::{Declaration, Path};
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::Ir;

pub const RULE: Entry = Entry {
    code: "idle-rename",
    severity: Severity::Warning,
    summary: "A `renamed` line leads nowhere.",
    reason: "\
The new name doesn't exist, even through other `renamed` lines, so what was stored
under the old one is lost on the next load. Or the old name still exists wherever the
new one does, so nothing moves. Only what holds state can be renamed: an action, a
constant or a function needs no such line.",
    bad: Text(
        "
renamed fear to dred
action flee

archetype Deer {
  tank dread { fill 1 per s }
  motive flee { when dread > 50 }
  decide first { flee }
}",
    ),
    good: Text(
        "
renamed fear to dread
action flee

archetype Deer {
  tank dread { fill 1 per s }
  motive flee { when dread > 50 }
  decide first { flee }
}",
    ),
};

/// Through how many renames an enum's or a sense's name is followed.
const MAX_CHAIN: usize = 128;

/// A name, after its enum or sense if it has one.
type Key<'a> = (Option<&'a str>, &'a str);

/// A set of names within which a rename applies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Set {
    Values,
    Senses,
    Enums,
    Events,
    Archetypes,
    /// Of one enum or sense.
    Members,
    /// Of an archetype.
    OwnValues(usize),
    Choices(usize),
}

pub fn check(family: &Family) -> Vec<Diagnostic> {
    let lines = family.checked.sources.iter().flat_map(|source| &source.ast.declarations);
    let lines = lines.filter_map(|line| match &line.kind {
        Declaration::Renamed(old, new) => Some((old, new)),
        _ => None,
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return Vec::new();
    }
    let written = lines.iter().flat_map(|it| [it.0, it.1]).map(|it| it.name.as_str());
    let names = names(family.checked.ir, &written.collect());
    let plain = lines.iter().filter(|it| it.0.owner.is_none());
    let plain: FxHashMap<_, _> = plain.map(|it| (it.0.name.as_str(), it.1.name.as_str())).collect();
    let keys: Vec<_> =
        lines.iter().map(|it| [it.0, it.1].map(|it| key(&names, &plain, it))).collect();
    let leading = leading(&names, &keys);

    let speller = Speller::default();
    let mut found = Vec::new();
    for (&(old_path, new_path), &[old, new]) in lines.iter().zip(&keys) {
        let [old_span, new_span] = [old_path, new_path].map(span);
        let [old_text, new_text] =
            [old_span, new_span].map(|it| family.checked.sources.one_line(it));
        let both = old_span.to(new_span);
        let warning = match (names.get(&old), names.get(&new)) {
            (Some(had), Some(has)) if has.is_subset(had) => RULE
                .warning(
                    both,
                    format!("`{old_text}` still exists, so nothing moves to `{new_text}`"),
                )
                .with_help(format!("remove this line, or the declaration of `{old_text}`")),
            _ if leading.contains(&new) => continue,
            (Some(_), _) => RULE
                .warning(both, format!("there is no `{new_text}`, but there is a `{old_text}`"))
                .with_help(format!("write `{new_text} to {old_text}`: the old name comes first")),
            (None, _) => {
                let message = format!(
                    "nothing that holds state is named `{new_text}`, so what was stored as `{old_text}` is lost"
                );
                let known = names.keys().filter(|it| it.0 == new.0).map(|it| it.1);
                let help = speller.nearest(new.1, known).map_or(
                    "give the name that it has now, or remove this line".to_owned(),
                    did_you_mean,
                );
                RULE.warning(new_path.name.span, message).with_help(help)
            }
        };
        found.push(warning);
    }
    found
}

fn span(Path { owner, name }: &Path) -> Span {
    owner.as_ref().map_or(name.span, |it| it.span.to(name.span))
}

/// With the name that the enum or sense has now.
fn key<'a>(
    names: &FxHashMap<Key<'a>, FxHashSet<Set>>,
    plain: &FxHashMap<&str, &'a str>,
    path: &'a Path,
) -> Key<'a> {
    let owner = path.owner.as_ref().map(|owner| {
        let chain = std::iter::successors(Some(owner.as_str()), |it| plain.get(it).copied());
        let is_owner =
            |sets: &FxHashSet<Set>| sets.contains(&Set::Senses) || sets.contains(&Set::Enums);
        chain
            .take(MAX_CHAIN)
            .find(|&it| names.get(&(None, it)).is_some_and(is_owner))
            .unwrap_or(owner.as_str())
    });
    (owner, path.name.as_str())
}

/// The names in the renames that exist, or lead to one that does.
fn leading<'a>(
    names: &FxHashMap<Key<'a>, FxHashSet<Set>>,
    renames: &[[Key<'a>; 2]],
) -> FxHashSet<Key<'a>> {
    let mut earlier: FxHashMap<Key, Vec<Key>> = FxHashMap::default();
    renames.iter().for_each(|&[old, new]| earlier.entry(new).or_default().push(old));
    let mut pending: Vec<Key> =
        earlier.keys().copied().filter(|it| names.contains_key(it)).collect();
    let mut leading = FxHashSet::default();
    while let Some(name) = pending.pop() {
        leading.insert(name);
        pending.extend(earlier.remove(&name).unwrap_or_default());
    }
    leading
}

/// Every name that a rename can lead to. Heirs repeat most, so only the `written` ones get all their sets.
fn names<'a>(ir: &'a Ir, written: &FxHashSet<&str>) -> FxHashMap<Key<'a>, FxHashSet<Set>> {
    let mut names: FxHashMap<Key, FxHashSet<Set>> = FxHashMap::default();
    let mut add = |set, owner: Option<&'a str>, name: &'a str| {
        let is_wanted = written.contains(name) || matches!(set, Set::Senses | Set::Enums);
        names.entry((owner, name)).or_default().extend(is_wanted.then_some(set));
    };
    ir.inputs.iter().chain(&ir.worlds).for_each(|it| add(Set::Values, None, &it.name));
    ir.events.iter().for_each(|it| add(Set::Events, None, it));
    ir.heirs.iter().for_each(|it| add(Set::Archetypes, None, &it.name));
    for sense in &ir.senses {
        add(Set::Senses, None, &sense.name);
        sense.fields.iter().for_each(|it| add(Set::Members, Some(&sense.name), &it.name));
    }
    for of in &ir.enums {
        add(Set::Enums, None, &of.name);
        of.variants.iter().for_each(|it| add(Set::Members, Some(&of.name), it));
    }
    for (index, archetype) in ir.archetypes.iter().enumerate() {
        add(Set::Archetypes, None, &archetype.name);
        let slots = archetype.traits.iter().map(|it| &it.slot).chain(&archetype.memories);
        let values = slots.map(|it| &it.name).chain(tanks(archetype).map(|it| &it.name));
        values.for_each(|it| add(Set::OwnValues(index), None, it));
        let motives = archetype.motives.iter().map(|it| &it.name);
        motives
            .chain(archetype.groups.iter().map(|it| &it.name))
            .for_each(|it| add(Set::Choices(index), None, it));
    }
    names
}
