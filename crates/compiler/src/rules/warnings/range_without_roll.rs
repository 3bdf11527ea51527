use crate::diagnostic::Severity;
use crate::ranges::figure;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::{Certainty, Finding};
use crate::syntax::ast::{Part, Variable};
use rustc_hash::FxHashMap;

pub const RULE: Entry = Entry {
    code: "range-without-roll",
    severity: Severity::Warning,
    summary: "A trait has a range that looks like a roll, and no default.",
    reason: "\
After `:` a range only bounds the trait. With no default, every agent starts at the
end that is nearest to 0. A range after `=` is rolled for each agent. To keep the
bounds as they are, write the default out.",
    bad: Text(
        "
archetype Wolf {
  trait nerve: 40..60
}",
    ),
    good: Text(
        "
archetype Wolf {
  trait nerve: 0..100 = 40..60
}",
    ),
};

pub fn check(context: &RuleContext, found: &mut Vec<Finding>) {
    let traits = context.archetype.traits.iter();
    let traits: FxHashMap<_, _> = traits.map(|it| (&*it.slot.name, it)).collect();
    for part in context.family.parts(context.index) {
        let Part::Trait(Variable { name, ty: Some(ty), default: None }) = &part.kind else {
            continue;
        };
        let Some(it) = traits.get(name.as_str()) else {
            continue;
        };
        let low = it.slot.range.low;
        let high = it.slot.range.high;
        // A level or a rank counts from 1, and starts there.
        let starts_at_an_end = (low > 0.0 && low != 1.0) || high < 0.0;
        if !starts_at_an_end || low == high || !(high - low).is_finite() {
            continue;
        }
        let start = figure(0.0_f64.max(low).min(high));
        let range = context.text(ty.span);
        let message = format!("`{range}` only bounds `{name}`, so every agent starts with {start}");
        let help = format!("to roll it for each agent, write `trait {name}: {range} = {range}`");
        found
            .push(Finding::new(RULE.warning(ty.span, message).with_help(help), Certainty::Certain));
    }
}
