use crate::diagnostic::Severity;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::rules::{Certainty, Finding};
use crate::suggest::listed;
use crate::syntax::ast::{Mode, Name, Part};
use rustc_hash::FxHashMap;

pub const RULE: Entry = Entry {
    code: "clashing-parents",
    severity: Severity::Warning,
    summary: "Two unrelated parents declare the same motive or group.",
    reason: "\
The later parent's replaces the earlier one's without a word, even inside the
earlier parent's own groups. Rename one of them, or `override` it in the heir to say
what is meant.",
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

/// An archetype, and the name in its declaration of a motive or group.
type Declared<'a> = (u32, &'a Name);

pub fn check(family: &Family, index: u32, found: &mut Vec<Finding>) {
    let heir = family.written(index).archetype;
    if heir.parents.len() < 2 {
        return;
    }
    let descends = |heir: u32, from: u32| heir == from || family.ancestors(heir).contains(&from);
    // Each name's latest declaration, and one that was replaced by an archetype unaware of it.
    let mut latest: FxHashMap<&str, (Declared, Option<Declared>)> = FxHashMap::default();
    for index in family.lineage(index).rev() {
        for part in &family.written(index).archetype.parts {
            let name = match &part.kind {
                Part::Motive(it) if it.mode != Mode::Extend => &it.name,
                Part::Group(it) if it.mode != Mode::Extend => &it.name,
                _ => continue,
            };
            let earlier = latest.get(name.as_str()).into_iter().flat_map(|it| [Some(it.0), it.1]);
            let lost = earlier.flatten().find(|it| !descends(index, it.0));
            latest.insert(name.as_str(), ((index, name), lost));
        }
    }
    let clashes = latest.into_values().filter_map(|(kept, lost)| Some((kept, lost?)));
    let is_inherited = |(kept, lost): &(Declared, Declared)| {
        family.ancestors(index).iter().any(|&it| descends(it, kept.0) && descends(it, lost.0))
    };
    let mut clashes: Vec<_> = clashes.filter(|it| !is_inherited(it)).collect();
    clashes.sort_by_key(|(kept, lost)| (kept.0, lost.0, kept.1.span));

    for same in clashes.chunk_by(|a, b| (a.0.0, a.1.0) == (b.0.0, b.1.0)) {
        let ((kept, kept_name), (lost, lost_name)) = same[0];
        let winner = family.name(kept).as_str();
        let loser = family.name(lost);
        let names = listed(same.iter().map(|it| it.0.1.as_str()));
        let message = format!(
            "`{}` inherits {names} from both `{loser}` and `{winner}`, and loses `{loser}`'s",
            heir.name
        );
        let span = heir.parents.iter().find(|it| it.text == winner).unwrap_or(&heir.name).span;
        let warning = (RULE.warning(span, message))
            .with_label(lost_name.span, "this is lost")
            .with_label(kept_name.span, "this replaces it")
            .with_help(format!("rename one, or `override` it in `{}`", heir.name));
        found.push(Finding::new(warning, Certainty::Certain));
    }
}
