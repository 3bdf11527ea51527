use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::suggest::listed;
use crate::syntax::ast::{Mode, Part, TankSetting};
use rustc_hash::{FxHashMap, FxHashSet};

pub const RULE: Entry = Entry {
    code: "clashing-parents",
    severity: Severity::Warning,
    summary: "Two unrelated parents declare the same motive or group, or change the same setting of a tank.",
    reason: "\
The later parent's replaces the earlier one's without a word, even inside the
earlier parent's own groups. Rename one of them, or `override` it in the heir to say
what is meant. Two changes to one setting of a tank don't add up either; give the
heir the setting that it should have.",
    bad: Text(
        "
input danger: 0..1
action flee

archetype Timid { motive flee { when danger > 0.2 } }
archetype Steady { motive flee { when danger > 0.8 } }

archetype Recruit extends Timid, Steady {
  decide first { flee }
}",
    ),
    good: Text(
        "
input danger: 0..1
action flee

archetype Timid { motive flee { when danger > 0.2 } }
archetype Steady { motive flee { when danger > 0.8 } }

archetype Recruit extends Timid, Steady {
  override motive flee { when danger > 0.5 }
  decide first { flee }
}",
    ),
};

/// What a later parent replaces whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    /// A motive or a group.
    Choice(&'a str),
    /// A tank, and the word for one of its settings.
    Setting(&'a str, &'static str),
}

/// An archetype, and the place where it declares something.
type Declared = (u32, Span);

#[derive(Clone, Copy)]
struct Clash<'a> {
    key: Key<'a>,
    kept: Declared,
    lost: Declared,
}

pub fn check(family: &Family) -> Vec<Diagnostic> {
    // Many heirs may have the same parents.
    let mut by_ancestors = FxHashMap::default();
    let mut rows = FxHashSet::default();
    let mut found = Vec::new();
    for index in family.archetypes() {
        let heir = family.written(index).archetype;
        if heir.parents.len() < 2 {
            continue;
        }
        let ancestors = family.ancestors(index);
        // The rows of a cast would all say the same.
        if heir.is_row && !rows.insert(ancestors) {
            continue;
        }
        let clashes = by_ancestors.entry(ancestors).or_insert_with(|| clashes(family, ancestors));
        let own: FxHashSet<Key> =
            family.parts(index).flat_map(|it| keys(&it.kind)).map(|it| it.0).collect();
        let open: Vec<&Clash> = clashes.iter().filter(|it| !own.contains(&it.key)).collect();
        let kind = |it: &Clash| (it.kept.0, it.lost.0, matches!(it.key, Key::Choice(_)));
        found.extend(
            open.chunk_by(|a, b| kind(a) == kind(b)).map(|same| warning(family, index, same)),
        );
    }
    found
}

fn clashes<'a>(family: &Family<'a>, ancestors: &[u32]) -> Vec<Clash<'a>> {
    let descends = |heir: u32, from: u32| heir == from || family.ancestors(heir).contains(&from);
    // Each key's latest declaration, and one that was replaced by an archetype unaware of it.
    let mut latest: FxHashMap<Key, (Declared, Option<Declared>)> = FxHashMap::default();
    let mut first_to_have: FxHashMap<&str, u32> = FxHashMap::default();
    for &index in ancestors {
        for part in family.parts(index) {
            if let Part::Tank(tank) = &part.kind {
                tank.names
                    .iter()
                    .for_each(|it| _ = first_to_have.entry(it.as_str()).or_insert(index));
            }
            for (key, span) in keys(&part.kind) {
                let earlier = latest.get(&key).into_iter().flat_map(|it| [Some(it.0), it.1]);
                let lost = earlier.flatten().find(|it| !descends(index, it.0));
                latest.insert(key, ((index, span), lost));
            }
        }
    }
    let text = |it: Declared| family.checked.sources.one_line(it.1);
    let is_news = |&Clash { key, kept, lost }: &Clash| {
        let is_inherited = ancestors.iter().any(|&it| descends(it, kept.0) && descends(it, lost.0));
        // To change a tank that another parent brings is what a part is for.
        let is_meant = matches!(key, Key::Setting(tank, _)
            if first_to_have.get(tank) == Some(&lost.0) || text(kept) == text(lost));
        !is_inherited && !is_meant
    };
    let clashes =
        latest.into_iter().filter_map(|(key, (kept, lost))| Some(Clash { key, kept, lost: lost? }));
    let mut clashes: Vec<_> = clashes.filter(is_news).collect();
    clashes.sort_by_key(|it| {
        (it.kept.0, it.lost.0, matches!(it.key, Key::Choice(_)), it.kept.1, name(it.key))
    });
    clashes
}

pub fn keys(part: &Part) -> Vec<(Key<'_>, Span)> {
    match part {
        Part::Motive(it) if it.mode != Mode::Extend => {
            vec![(Key::Choice(it.name.as_str()), it.name.span)]
        }
        Part::Group(it) if it.mode != Mode::Extend => {
            vec![(Key::Choice(it.name.as_str()), it.name.span)]
        }
        Part::Tank(tank) => {
            let settings = tank.settings.iter().map(|setting| {
                let word = match setting.kind {
                    TankSetting::Range(_) => "range",
                    TankSetting::Rest(_) => "rest",
                    TankSetting::Start(_) => "start",
                    TankSetting::Leak(_) | TankSetting::Halflife(_) => "leak or halflife",
                    TankSetting::Fill(_) => "fill",
                    TankSetting::Keep(_) => "keep",
                    TankSetting::Broken => "",
                };
                (word, setting.span)
            });
            let of_each = |(word, span)| {
                tank.names.iter().map(move |it| (Key::Setting(it.as_str(), word), span))
            };
            settings.flat_map(of_each).collect()
        }
        _ => Vec::new(),
    }
}

fn name(key: Key<'_>) -> &str {
    let (Key::Choice(name) | Key::Setting(name, _)) = key;
    name
}

fn warning<'a>(family: &Family<'a>, index: u32, same: &[&Clash<'a>]) -> Diagnostic {
    let Clash { key, kept, lost } = *same[0];
    let heir = family.written(index).archetype;
    let winner = family.name(kept.0);
    let loser = family.name(lost.0);
    let mut names: Vec<_> = same.iter().map(|it| name(it.key)).collect();
    names.dedup();
    let (what, help) = match key {
        Key::Choice(_) => {
            (listed(names), format!("rename one, or `override` it in `{}`", heir.name))
        }
        Key::Setting(tank, word) => {
            let what = if same.len() == 1 { format!("the {word}") } else { "settings".to_owned() };
            let setting = family.checked.sources.one_line(kept.1);
            let header = family.declarations(kept.0, tank).find_map(|it| match &it.part.kind {
                Part::Tank(it) => it.target.as_ref(),
                _ => None,
            });
            let each =
                header.map_or(String::new(), |it| format!(" for {} in {}", it.variable, it.sense));
            let help = format!(
                "they don't add up: say which in `{}`, as in `tank {tank}{each} {{ {setting} }}`",
                heir.name
            );
            (format!("{what} of {}", listed(names)), help)
        }
    };
    let message = format!(
        "`{}` inherits {what} from both `{loser}` and `{winner}`, and loses `{loser}`'s",
        heir.name
    );
    let span = heir.parents.iter().find(|it| it.text == winner.text).unwrap_or(&heir.name).span;
    (RULE.warning(span, message))
        .with_label(lost.1, "this is lost")
        .with_label(kept.1, "this replaces it")
        .with_help(help)
}
