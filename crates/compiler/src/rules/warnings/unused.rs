use crate::diagnostic::Diagnostic;
use crate::diagnostic::Severity;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::family::Family;
use crate::rules::tanks::TankLines;
use crate::rules::{Certainty, Finding};
use crate::source::PRELUDE;
use crate::syntax::ast::{Binding, Declaration, Function, MotiveLine, Name, Part, Scene};
use rustc_hash::FxHashSet;
use temperament_runtime::ir::{Archetype, Choice, Does};

pub const RULE: Entry = Entry {
    code: "unused",
    severity: Severity::Warning,
    summary: "An event, action, tank, motive, group or `let` is never used.",
    reason: "\
It is either left over, or something forgot to use it: a motive that is in no group
is never chosen. A use in an heir or in a test counts, and a tank is used only if
something reads it.

A file that holds only declarations for others to import is judged only when it is
checked together with programs that import it, and then a use in any of them counts.
Allow the warning for a value that only the game reads.",
    bad: Text(
        "
input health: 0..100
action flee, graze

archetype Deer {
  motive flee { when health < 50 }
  decide first { graze }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee, graze

archetype Deer {
  motive flee { when health < 50 }
  decide first { flee, graze }
}",
    ),
};

/// Motives and groups. With `past`, only those that the archetype has beyond that one's.
pub fn check<'a>(
    context: &RuleContext<'_, 'a>,
    past: Option<&Archetype>,
    found: &mut Vec<LocalFinding<'a>>,
) {
    let archetype = context.family.archetype(context.index);
    let first = past.map_or((0, 0), |it| (it.motives.len(), it.groups.len()));
    if first == (archetype.motives.len(), archetype.groups.len()) {
        return;
    }
    let mut motives = vec![false; archetype.motives.len()];
    let mut groups = vec![false; archetype.groups.len()];
    archetype.entries.iter().for_each(|&entry| groups[entry as usize] = true);
    for member in archetype.groups.iter().flat_map(|it| it.members.iter().chain(&it.fallback)) {
        match &member.0 {
            Choice::Motive(motive) => motives[*motive as usize] = true,
            Choice::Group(group) => groups[*group as usize] = true,
            Choice::Sequence(steps) => steps.iter().for_each(|&step| motives[step as usize] = true),
        }
    }
    for motive in &archetype.motives {
        if let Does::Group(group) = motive.does {
            groups[group as usize] = true;
        }
    }

    let mut report = |about, place, message: String, help: &str| {
        let warning = RULE.warning(context.span(place), message).with_help(help);
        found.push(context.finding(about, warning).unless_a_part());
    };
    for (motive, _) in archetype.motives.iter().zip(motives).skip(first.0).filter(|it| !it.1) {
        let message = format!("the motive `{}` is in no group, so it is never chosen", motive.name);
        report(
            About::Choice(&motive.name),
            motive.place,
            message,
            "add it to a group, or remove it",
        );
    }
    for (group, _) in archetype.groups.iter().zip(groups).skip(first.1).filter(|it| !it.1) {
        let message = format!("nothing leads to the group `{}`, so it never chooses", group.name);
        let help = "make it a member, `do` it in a motive, or write `decide` before it";
        report(About::Choice(&group.name), group.place, message, help);
    }
}

pub fn check_tank<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
) -> Option<LocalFinding<'a>> {
    let TankLines { tank, is_used: false, .. } = *lines else { return None };
    let message = format!("nothing reads the tank `{}`", tank.name);
    let warning = (RULE.warning(context.span(tank.place), message))
        .with_help("use it in a motive, or remove it");
    Some(context.finding(About::Value(&tank.name), warning).unless_a_part())
}

/// Events, actions, scenes and `let`s.
pub fn check_names(family: &Family, found: &mut Vec<Finding>) {
    let is_used = |name: &Name| family.checked.resolution.used.contains(&name.span);
    let mut report = |warning: Diagnostic, is_whole: bool| {
        found.push(Finding::new(
            warning,
            if is_whole { Certainty::Provisional } else { Certainty::Suppressed },
        ));
    };
    let mut declared: Vec<(&str, &Name)> = Vec::new();
    let mut scenes = Vec::new();
    let mut has_tests = false;
    let sources = family.checked.sources.iter().filter(|source| source.id != PRELUDE);
    for declaration in sources.flat_map(|source| &source.ast.declarations) {
        match &declaration.kind {
            Declaration::Events(names) => {
                declared.extend(names.iter().map(|it| ("event", &it.name)))
            }
            Declaration::Actions(all) => declared.extend(all.iter().map(|it| ("action", &it.name))),
            Declaration::Function(function) => {
                local_lets(function)
                    .filter(|it| !is_used(it))
                    .for_each(|it| report(unused_let(it), true));
            }
            Declaration::Test(_) => has_tests = true,
            Declaration::Scene(Scene { name, .. })
                if !family.tested.played.contains(name.as_str()) =>
            {
                scenes.push(name)
            }
            _ => {}
        }
    }
    // A declaration may be repeated in other files.
    let used: FxHashSet<_> =
        declared.iter().filter(|it| is_used(it.1)).map(|it| (it.0, it.1.as_str())).collect();
    let is_program =
        has_tests || family.checked.ir.archetypes.iter().any(|it| !it.entries.is_empty());
    for (kind, name) in declared.into_iter().filter(|it| !used.contains(&(it.0, it.1.as_str()))) {
        let (message, help) = match kind {
            "event" => (
                format!("nothing responds to the event `{name}`"),
                "give it a row in `rain` or an `on`, or remove it",
            ),
            _ => (
                format!("nothing does the action `{name}`"),
                "add it to a group or a motive, or remove it",
            ),
        };
        report(RULE.warning(name.span, message).with_help(help), is_program);
    }

    for name in scenes {
        let warning = RULE.warning(name.span, format!("no test plays the scene `{name}`"));
        report(warning.with_help(format!("add `play {name}` to a test, or remove it")), has_tests);
    }

    // An heir that shares a body only replaces its `let`s, which are judged there.
    for index in family.archetypes().filter(|&it| family.sharing(it).is_none()) {
        let mut of_heirs: Option<FxHashSet<&str>> = None;
        for part in family.parts(index) {
            let names: Vec<&Name> = match &part.kind {
                Part::Let(Binding { name, .. }) if !is_used(name) => {
                    // An heir that replaces it and uses its own shows what it is there for.
                    let heirs =
                        family.heirs(index).iter().chain([&index]).flat_map(|&it| family.parts(it));
                    let replaced = heirs.filter_map(|part| match &part.kind {
                        Part::Let(it) if is_used(&it.name) => Some(it.name.as_str()),
                        _ => None,
                    });
                    let is_replaced =
                        of_heirs.get_or_insert_with(|| replaced.collect()).contains(name.as_str());
                    report(unused_let(name), family.is_whole(index) && !is_replaced);
                    continue;
                }
                Part::Function(function) => {
                    local_lets(function).filter(|it| !is_used(it)).collect()
                }
                Part::Motive(motive) => (motive.lines.iter())
                    .filter_map(|line| match &line.kind {
                        MotiveLine::Let(it) if !is_used(&it.name) => Some(&it.name),
                        _ => None,
                    })
                    .collect(),
                _ => continue,
            };
            names.into_iter().for_each(|name| report(unused_let(name), family.is_whole(index)));
        }
    }
}

fn local_lets(function: &Function) -> impl Iterator<Item = &Name> {
    function.lets.iter().map(|line| &line.kind.name)
}

fn unused_let(Name { text, span }: &Name) -> Diagnostic {
    RULE.warning(*span, format!("nothing reads `{text}`")).with_help("use it, or remove the `let`")
}
