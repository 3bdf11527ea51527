use crate::diagnostic::{Diagnostic, Severity};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::{Family, value_names};
use crate::suggest::{Speller, did_you_mean};
use crate::syntax::ast::{Mode, MotiveLine, Name, Part};
use rustc_hash::FxHashMap;

pub const RULE: Entry = Entry {
    code: "misspelt-override",
    severity: Severity::Warning,
    summary: "An heir or a patch declares a name that is nearly an inherited one.",
    reason: "\
A name replaces an inherited one only if the two are spelled alike. Otherwise it
declares something new, and the inherited one stays in force. The rule covers a
trait, memory, tank, window, `let`, function or curve that nothing reads, and a
named term or factor in `extend motive`.",
    bad: Text(
        "
input health: 0..100 = 100
action flee, fight

archetype Goblin {
  trait nerve: 0..100 = 30
  motive flee { when health < nerve }
  decide first { flee, fight }
}

archetype Chief extends Goblin { trait nerv = 5 }",
    ),
    good: Text(
        "
input health: 0..100 = 100
action flee, fight

archetype Goblin {
  trait nerve: 0..100 = 30
  motive flee { when health < nerve }
  decide first { flee, fight }
}

archetype Chief extends Goblin { trait nerve = 5 }",
    ),
};

/// Of the heirs of a part that has no parents, only this many show what it is meant to override.
const MAX_HEIRS: usize = 4;
/// Of one archetype. Each is compared with all before it.
const MAX_PATCHES: usize = 256;

/// A set within which one name replaces another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Set<'a> {
    Value,
    Function,
    /// Of that motive.
    Term(&'a str),
    Factor(&'a str),
}

/// An archetype, and which of its layers: its own is 0, and its patches follow.
type Layer = (u32, usize);

pub fn check(family: &Family) -> Vec<Diagnostic> {
    let mut declared: FxHashMap<(Layer, Set), FxHashMap<&str, &Name>> = FxHashMap::default();
    let layers = |index: u32| {
        family.layers(index).enumerate().map(move |(layer, parts)| ((index, layer), parts))
    };
    for (layer, parts) in family.archetypes().flat_map(layers) {
        for (set, name) in parts.iter().flat_map(|it| names(&it.kind)) {
            declared.entry((layer, set)).or_default().insert(name.as_str(), name);
        }
    }
    let speller = Speller::default();
    let mut found = Vec::new();
    let written = family
        .archetypes()
        .filter(|&it| !family.written(it).archetype.is_row || !family.patches(it).is_empty());
    for (layer @ (index, rank), parts) in written.flat_map(|it| layers(it).take(MAX_PATCHES)) {
        let heirs = family
            .heirs(index)
            .iter()
            .take(MAX_HEIRS)
            .filter(|_| family.ancestors(index).is_empty());
        let before =
            heirs.flat_map(|&heir| family.ancestors(heir).iter().take_while(|&&it| it != index));
        let earlier = family.ancestors(index).iter().chain(before).flat_map(|&it| layers(it));
        let earlier: Vec<_> = earlier.chain(layers(index).take(rank)).map(|it| it.0).collect();
        let is_own = |part: &&Part| !matches!(part, Part::Motive(it) if it.mode != Mode::Extend);
        let parts = parts.iter().map(|it| &it.kind).filter(is_own);
        for (set, name) in parts.flat_map(names).filter(|_| !earlier.is_empty()) {
            let inherited = || earlier.iter().filter_map(|&it| declared.get(&(it, set)));
            let find = |text: &str| inherited().find_map(|all| all.get(text).copied());
            // A weight is named after a value that exists.
            let is_value = matches!(set, Set::Term(_))
                && family.declarations(index, name.as_str()).next().is_some();
            if is_value
                || find(name.as_str()).is_some()
                || family.checked.resolution.used.contains(&name.span)
            {
                continue;
            }
            let own = &declared[&(layer, set)];
            let others = inherited().flat_map(|all| all.keys().copied());
            let near = speller.nearest(name.as_str(), others).filter(|it| !own.contains_key(it));
            let Some(near) = near.filter(|it| is_slip(name.as_str(), it)).and_then(find) else {
                continue;
            };
            let message =
                format!("`{name}` is new here, so it doesn't replace the inherited `{near}`");
            let warning =
                RULE.warning(name.span, message).with_label(near.span, "this stays in force");
            found.push(warning.with_help(did_you_mean(near.as_str())));
        }
    }
    found
}

/// `near` is not a slip for `fear`, nor `bonus2` for `bonus1`, nor `home_y` for `home_x`.
fn is_slip(name: &str, inherited: &str) -> bool {
    let initial = |name: &str| name.chars().flat_map(char::to_lowercase).next();
    let stem = |name: &'_ str| -> String {
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
        name.rsplit_once('_').filter(|it| it.1.len() <= 1).map_or(name, |it| it.0).to_owned()
    };
    let typos = strsim::osa_distance(&name.to_lowercase(), &inherited.to_lowercase());
    let allowed = if inherited.len() >= 9 { 2 } else { 1 };
    typos <= allowed && initial(name) == initial(inherited) && stem(name) != stem(inherited)
}

fn names(part: &Part) -> Vec<(Set<'_>, &Name)> {
    match part {
        Part::Function(it) => vec![(Set::Function, &it.name)],
        Part::Curve(it) => vec![(Set::Function, &it.name)],
        Part::Motive(motive) => (motive.lines.iter())
            .flat_map(|line| match &line.kind {
                MotiveLine::Term(Some(name), _) => vec![(Set::Term(motive.name.as_str()), name)],
                MotiveLine::Factor(Some(name), _) => {
                    vec![(Set::Factor(motive.name.as_str()), name)]
                }
                MotiveLine::Weights(all) => {
                    all.iter().map(|it| (Set::Term(motive.name.as_str()), &it.kind.name)).collect()
                }
                _ => Vec::new(),
            })
            .collect(),
        _ => value_names(part).iter().map(|name| (Set::Value, name)).collect(),
    }
}
