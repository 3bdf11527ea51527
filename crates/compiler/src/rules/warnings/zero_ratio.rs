use crate::diagnostic::Severity;
use crate::ranges::Numbers;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::Rule;

pub const RULE: Entry = Entry {
    code: "zero-ratio",
    severity: Severity::Warning,
    summary: "No part of a `ratio` is ever above 0.",
    reason: "\
A `ratio` picks only among members whose part is above 0, so this one never picks
any.",
    bad: Text(
        "
action attack, wander

archetype Zombie {
  decide ratio { attack : wander = 0 : 0 }
}",
    ),
    good: Text(
        "
action attack, wander

archetype Zombie {
  decide ratio { attack : wander = 1 : 0 }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    for group in &context.archetype.groups {
        let Rule::Ratio(parts) = &group.rule else { continue };
        let (Some(first), Some(last)) = (parts.iter().next(), parts.iter().next_back()) else {
            continue;
        };
        if parts.iter().any(|&part| context.ranges.numbers(part).meets(Numbers::ABOVE_ZERO)) {
            continue;
        }
        let span = context.place(*first).to(context.place(*last));
        let outcome = match &group.fallback {
            Some(fallback) => format!("only ever falls back to `{}`", context.name(&fallback.0)),
            None => "never chooses anything".to_owned(),
        };
        let written = context.text(span);
        let name = &group.name;
        let message = format!("no part of `{written}` is above 0, so `{name}` {outcome}");
        let warning =
            RULE.warning(span, message).with_help("give at least one member a part above 0");
        found.push(context.finding(About::Choice(name), warning).blaming_heir(true));
    }
}
