use crate::diagnostic::Severity;
use crate::ranges::{Available, Facts, FailingLine, Kind, Numbers, figure};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::{RuleContext, at_most};
use temperament_runtime::ir::{Choice, Floor, Member};

pub const RULE: Entry = Entry {
    code: "below-floor",
    severity: Severity::Warning,
    summary: "A motive's score never clears its group's floor, or a factor is never above 0.",
    reason: "\
A candidate must score above the floor, which is 0 unless the group sets one, and
each of its factors must be above 0. Raise the score, lower the floor, or write
`floor none` in a group whose scores are meant to be negative.",
    bad: Text(
        "
input hunger: 0..1
action eat

archetype Goat {
  motive eat { term hunger }
  decide best { eat, floor 10 }
}",
    ),
    good: Text(
        "
input hunger: 0..1
action eat

archetype Goat {
  motive eat { term 100 * hunger }
  decide best { eat, floor 10 }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    factors(context, found);
    let ranges = context.ranges;
    let mut availability = context.availability();
    for group in &context.archetype.groups {
        let floor = availability.floor(group);
        for (position, Member(choice, place)) in group.members.iter().enumerate() {
            let Some(score) = availability.score(choice).filter(|it| !it.is_empty()) else {
                continue;
            };
            if score.high() > floor.low()
                || floor.has_nan()
                || context.is_fallback(group, choice)
                || availability.member(group, position) != Available::Never
            {
                continue;
            }
            let name = context.name(choice);
            let bound = at_most(score.high());
            let floor = match floor.single() {
                Some(floor) => figure(floor),
                None => format!("{} or more", figure(floor.low())),
            };
            let message = format!(
                "the score of `{name}` {bound}, so it never clears `{}`'s floor of {floor}",
                group.name
            );
            let help = match group.floor {
                Floor::Zero => "a score must be above 0, unless the group says `floor none`",
                _ => "raise the score or lower the floor",
            };
            let is_turned_off = score == Numbers::ZERO
                || matches!(choice, Choice::Motive(it) if ranges.lines[*it as usize].reads(&ranges.graph) == 0);
            let warning = RULE.warning(context.span(*place), message).with_help(help);
            found.push(context.line_finding(warning).blaming_heir(!is_turned_off));
        }
    }
}

pub fn factors<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ranges = context.ranges;
    for (index, motive) in context.archetype.motives.iter().enumerate() {
        let Some(FailingLine::Factor(position)) = ranges.motive_bounds[index].failing_line else {
            continue;
        };
        let lines = &ranges.lines[index];
        let mut facts = Facts::new(&ranges.graph);
        let id = lines.factors[position];
        let span = context.span(motive.factors[position].value.1);
        _ = lines.pass(&mut facts, usize::MAX, position);
        let factor = facts.numbers(id).finite();
        let expr = &ranges.graph[id];
        // Other rules speak of faults and of empty windows.
        let is_empty_window =
            matches!(expr.kind, Kind::Window { .. }) && expr.value.numbers == Numbers::ZERO;
        if factor.is_empty() || is_empty_window || (expr.reads == 0 && context.is_switch(span)) {
            continue;
        }
        let is_guarded = expr.value.numbers.meets(Numbers::ABOVE_ZERO.finite());
        let message = format!(
            "{}the factor `{}` {}, so `{}` is never available",
            if is_guarded { "given the motive's other lines, " } else { "" },
            context.text(span),
            at_most(factor.high().min(0.0)),
            motive.name
        );
        let warning = RULE.warning(span, message).with_help("every factor must be above 0");
        found.push(context.line_finding(warning).blaming_heir(factor != Numbers::ZERO));
    }
}
