use super::clashing_parents::{self, Key};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::{Family, value_names};
use crate::suggest::loosely;
use crate::syntax::ast::{Ast, Group, GroupLine, Line, Mode, Motive, MotiveLine, Part, Table};
use rustc_hash::FxHashMap;

pub const RULE: Entry = Entry {
    code: "clashing-patches",
    severity: Severity::Warning,
    summary: "Two patches of one archetype set the same thing.",
    reason: "\
The later one wins without a word, and which is later follows from the order of the
imports, or from the names of a folder's files. So one mod undoes part of another.
Lines that add up, such as guards, members and reactions, don't clash, and neither do
two that are written alike.",
    bad: Text(
        "
action flee, graze

archetype Deer {
  trait nerve: 0..100 = 50
  decide first { graze, fallback flee }
}

extend archetype Deer { trait nerve = 80 }
extend archetype Deer { trait nerve = 20 }",
    ),
    good: Text(
        "
action flee, graze

archetype Deer {
  trait nerve: 0..100 = 50
  decide first { graze, fallback flee }
}

extend archetype Deer { trait nerve = 80 }
extend archetype Deer { trait speed = 20 }",
    ),
};

/// What a line sets, in words, and where.
type Setting = (String, Span);

pub fn check(family: &Family) -> Vec<Diagnostic> {
    let sources = family.checked.sources;
    let mut found = Vec::new();
    for index in family.archetypes().filter(|&it| family.patches(it).len() > 1) {
        let mut latest: FxHashMap<String, (Span, Span)> = FxHashMap::default();
        for &(patch, whole) in family.patches(index) {
            for (what, span) in patch.parts.iter().flat_map(|it| settings(family.ast(whole), it)) {
                if let Some((other, lost)) = latest.insert(what.clone(), (whole, span))
                    && other != whole
                    && sources.one_line(lost) != sources.one_line(span)
                {
                    let message =
                        format!("two patches of `{}` set {what}, and this one wins", patch.name);
                    let help = "remove one; or, if this one is meant to win, put \
                                `// allow(clashing-patches): ` and why above it";
                    found.push(
                        RULE.warning(span, message)
                            .with_label(lost, "this is lost")
                            .with_help(help),
                    );
                }
            }
        }
    }
    found
}

fn settings(ast: &Ast, part: &Line<Part>) -> Vec<Setting> {
    let whole = |what: String| vec![(what, part.span)];
    match &part.kind {
        Part::Trait(_) | Part::Memory(_) | Part::Window(_) | Part::Let(_) => {
            value_names(&part.kind).iter().map(|it| (format!("`{it}`"), part.span)).collect()
        }
        Part::Function(it) => whole(format!("`{}(…)`", it.name)),
        Part::Curve(it) => whole(format!("`{}(…)`", it.name)),
        Part::Valve(it) => whole(format!("`valve {}`", it.name)),
        Part::Reroll(_) => whole("`reroll`".to_owned()),
        Part::RatioParts(name, _) => whole(format!("the parts of `{name}`")),
        Part::Rain(table) => cells(ast, table),
        Part::Motive(it) if it.mode == Mode::Extend => motive_lines(it),
        Part::Group(it) if it.mode == Mode::Extend => group_lines(ast, it),
        Part::Motive(_) | Part::Group(_) | Part::Tank(_) => {
            let setting = |(key, span)| match key {
                Key::Choice(name) => (format!("all of `{name}`"), part.span),
                Key::Setting(tank, word) => (format!("the {word} of `{tank}`"), span),
            };
            clashing_parents::keys(&part.kind).into_iter().map(setting).collect()
        }
        Part::RainFrom(_) | Part::Reaction(_) | Part::Broken(_) => Vec::new(),
    }
}

fn cells(ast: &Ast, table: &Table) -> Vec<Setting> {
    let mut all = Vec::new();
    for row in &table.rows {
        let event = row.label.as_ref().map_or(String::new(), |it| loosely(it.as_str()));
        for (tank, cell) in table.columns.iter().zip(&row.cells) {
            let what = || format!("the rain of `{event}` into `{}`", loosely(tank.as_str()));
            all.extend(cell.map(|it| (what(), ast[it].span)));
        }
    }
    all
}

/// Those that take the place of an earlier line.
fn motive_lines(Motive { name, lines, .. }: &Motive) -> Vec<Setting> {
    let mut all = Vec::new();
    for line in lines {
        let mut add = |words: &str, span| all.push((format!("`{words}` in `{name}`"), span));
        match &line.kind {
            MotiveLine::Term(Some(it), _) => add(&format!("term {it}"), line.span),
            MotiveLine::Factor(Some(it), _) => add(&format!("factor {it}"), line.span),
            MotiveLine::Weights(all) => {
                all.iter().for_each(|it| add(&format!("term {}", it.kind.name), it.span))
            }
            MotiveLine::Do(_) => add("do", line.span),
            MotiveLine::Hold { .. } => add("hold", line.span),
            MotiveLine::Limit(_) => add("limit", line.span),
            MotiveLine::Cooldown(_) => add("cooldown", line.span),
            MotiveLine::CooldownEach(..) => add("cooldown … for each", line.span),
            MotiveLine::Retry(_) => add("retry", line.span),
            MotiveLine::RetryEach(..) => add("retry … for each", line.span),
            MotiveLine::Resume(_) => add("resume", line.span),
            MotiveLine::Drain(it) => add(&format!("drain {}", it.name), line.span),
            MotiveLine::Fill(it) => add(&format!("fill {}", it.name), line.span),
            MotiveLine::Remember(it) => add(&format!("remember {}", it.name), line.span),
            MotiveLine::Claim(it) => {
                let variant =
                    it.variant.as_ref().map_or(String::new(), |it| format!(" as {}", it.path.name));
                add(&format!("claim {}{variant}", it.subject.path.name), line.span);
            }
            // A `let` may build on the one that it replaces.
            MotiveLine::Let(_)
            | MotiveLine::When(_)
            | MotiveLine::Term(None, _)
            | MotiveLine::Factor(None, _)
            | MotiveLine::CombineMean
            | MotiveLine::Stage(_)
            | MotiveLine::Assume { .. }
            | MotiveLine::Broken(_) => {}
        }
    }
    all
}

fn group_lines(ast: &Ast, Group { name, lines, .. }: &Group) -> Vec<Setting> {
    let mut all = Vec::new();
    for line in lines {
        let word = match &line.kind {
            GroupLine::Ratio(members, parts) => {
                let parts = members.iter().zip(parts);
                all.extend(parts.map(|(it, &part)| {
                    (format!("the part of `{it}` in `{name}`"), ast[part].span)
                }));
                continue;
            }
            GroupLine::Inertia(_) => "inertia",
            GroupLine::Margin(_) => "margin",
            GroupLine::Floor(_) => "floor",
            GroupLine::Fallback(_) => "fallback",
            GroupLine::Difficulty(_) | GroupLine::Top(_) => "top or difficulty",
            GroupLine::Member(_)
            | GroupLine::Before(..)
            | GroupLine::PickWeighted
            | GroupLine::Broken => continue,
        };
        all.push((format!("the {word} of `{name}`"), line.span));
    }
    all
}
