use crate::diagnostic::Severity;
use crate::ranges::words::figure;
use crate::ranges::{Available, Block, Facts, Kind, Numbers};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Suspicion;
use crate::rules::subject::{Subject, at_most};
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

pub fn check<'a>(subject: &Subject<'_, 'a>, found: &mut Vec<Suspicion<'a>>) {
    factors(subject, found);
    let (ranges, mut judge) = (subject.ranges, subject.judge());
    for group in &subject.archetype.groups {
        let floor = judge.floor(group);
        for (position, Member(choice, place)) in group.members.iter().enumerate() {
            let Some(score) = judge.score(choice).filter(|it| !it.is_empty()) else { continue };
            if score.high() > floor.low()
                || floor.has_nan()
                || subject.is_fallback(group, choice)
                || judge.member(group, position) != Available::Never
            {
                continue;
            }
            let (name, bound) = (subject.name(choice), at_most(score.high()));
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
            let warning = RULE.warning(subject.span(*place), message).with_help(help);
            found.push(subject.suspect_line(warning).blaming_heir(!is_turned_off));
        }
    }
}

fn factors<'a>(subject: &Subject<'_, 'a>, found: &mut Vec<Suspicion<'a>>) {
    let ranges = subject.ranges;
    for (index, motive) in subject.archetype.motives.iter().enumerate() {
        let Some(Block::Factor(position)) = ranges.outlooks[index].block else { continue };
        let (lines, mut facts) = (&ranges.lines[index], Facts::new(&ranges.graph));
        let (id, span) = (lines.factors[position], subject.span(motive.factors[position].value.1));
        _ = lines.pass(&mut facts, usize::MAX, position);
        let (factor, expr) = (facts.numbers(id).finite(), &ranges.graph[id]);
        // Other rules speak of faults and of empty windows.
        let is_empty_window =
            matches!(expr.kind, Kind::Window { .. }) && expr.value.numbers == Numbers::ZERO;
        if factor.is_empty() || is_empty_window || (expr.reads == 0 && subject.is_switch(span)) {
            continue;
        }
        let is_guarded = expr.value.numbers.meets(Numbers::ABOVE_ZERO.finite());
        let message = format!(
            "{}the factor `{}` {}, so `{}` is never available",
            if is_guarded { "given the motive's other lines, " } else { "" },
            subject.text(span),
            at_most(factor.high().min(0.0)),
            motive.name
        );
        let warning = RULE.warning(span, message).with_help("every factor must be above 0");
        found.push(subject.suspect_line(warning).blaming_heir(factor != Numbers::ZERO));
    }
}
