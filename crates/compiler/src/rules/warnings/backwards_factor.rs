use crate::diagnostic::Severity;
use crate::ranges::{Facts, Numbers};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::{RuleContext, at_most};

pub const RULE: Entry = Entry {
    code: "backwards-factor",
    severity: Severity::Warning,
    summary: "A factor varies over a sum that is always negative.",
    reason: "\
A score is its factors times the sum of its terms. When the sum is negative, a
larger factor makes the score lower, so the motive is least wanted just when the
factor favours it. If the factor is meant to scale a cost, write it inside the term.",
    bad: Text(
        "
input danger: 0..1
input effort: 1..10
action hide

archetype Rabbit {
  motive hide { factor 1 + danger, term -effort }
  decide best { hide, floor none }
}",
    ),
    good: Text(
        "
input danger: 0..1
input effort: 1..10
action hide

archetype Rabbit {
  motive hide { factor 1 + danger, term 10 - effort }
  decide best { hide, floor none }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ranges = context.ranges;
    for (index, motive) in context.archetype.motives.iter().enumerate() {
        let bounds = &ranges.motive_bounds[index];
        let sum = ranges.motive_bounds[index].sum.finite();
        if sum.high() > 0.0 || sum.low() >= 0.0 {
            continue;
        }
        let mut facts = Facts::with(&ranges.graph, bounds.known.clone());
        for (part, &id) in motive.factors.iter().zip(&ranges.lines[index].factors) {
            let factor = facts.numbers(id).intersect(Numbers::ABOVE_ZERO.finite());
            if factor.single().is_some() || ranges.graph[id].reads == 0 {
                continue;
            }
            let span = context.span(part.value.1);
            let message = format!(
                "the sum of `{}`'s terms {}, so a larger `{}` ({factor}) lowers its score",
                motive.name,
                at_most(sum.high()),
                context.text(span)
            );
            let help = "make the sum positive; or, to scale a cost, multiply inside the term";
            found.push(
                context
                    .line_finding(RULE.warning(span, message).with_help(help))
                    .blaming_heir(true),
            );
        }
    }
}
