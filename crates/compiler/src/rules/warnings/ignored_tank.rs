use crate::diagnostic::Severity;
use crate::ranges::{Kind, Role};
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;

pub const RULE: Entry = Entry {
    code: "ignored-tank",
    severity: Severity::Warning,
    summary: "A motive has terms, and none of its lines reads the tank of its own name.",
    reason: "\
A motive without terms scores the level of the tank of its name. The first `term` or
`weights` replaces that level rather than adding to it, which is easy to miss, above
all in `extend motive`.",
    bad: Text(
        "
input noise: 0..1
action flee

archetype Deer {
  tank flee { fill 1 per min }
  motive flee { weights { noise: 20 } }
  decide best { flee }
}",
    ),
    good: Text(
        "
input noise: 0..1
action flee

archetype Deer {
  tank flee { fill 1 per min }
  motive flee { weights { flee: 1, noise: 20 } }
  decide best { flee }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    for (index, motive) in context.archetype.motives.iter().enumerate() {
        let lines = &context.ranges.lines[index];
        let (Some(tank), Some(term)) = (lines.tank, motive.terms.first()) else { continue };
        let mut roots =
            [&lines.guards[..], &lines.factors, &lines.terms, &lines.arguments].concat();
        let awaited = context
            .roots_of(index as u32)
            .iter()
            .filter(|it| matches!(it.role, Role::Until | Role::Condition));
        roots.extend(awaited.map(|&it| context.ranges.root_id(it)));
        let reads = |kind| kind == Kind::Tank(tank) || matches!(kind, Kind::Opaque(_));
        let name = &motive.name;
        if context.search(&roots, reads).is_none_or(|found| !found.is_empty()) {
            continue;
        }
        let message =
            format!("`{name}` has terms, so the level of the tank `{name}` isn't in its score");
        let warning = (RULE.warning(context.span(term.value.1), message))
            .with_label(context.span(context.archetype.tanks[tank as usize].place), "the tank")
            .with_help(format!("add `term {name}`, or rename the tank"));
        // An heir that writes the motive anew has seen all that it says.
        let is_rewritten = context.declares(motive.place);
        found.push(context.finding(About::Choice(name), warning).blaming_heir(!is_rewritten));
    }
}
