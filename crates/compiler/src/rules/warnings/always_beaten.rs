use crate::diagnostic::Severity;
use crate::ranges::Numbers;
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::{RuleContext, at_least, at_most};
use temperament_runtime::ir::{Choice, Does, Group, Keep, Member, Rule};

pub const RULE: Entry = Entry {
    code: "always-beaten",
    severity: Severity::Warning,
    summary: "A rival in the same `best` group always scores higher.",
    reason: "\
The rival is always available and its lowest score beats this member's highest, so
this member is chosen only in the moment after the game reports that the rival
failed. Usually the two are scored on different scales, such as 0..1 and 0..100. A
member that is meant as a last resort is a `fallback`.",
    bad: Text(
        "
input hunger: 0..1
input fatigue: 0..100
action eat, sleep

archetype Goat {
  motive eat { term hunger }
  motive sleep { term 10 + fatigue }
  decide best { eat, sleep }
}",
    ),
    good: Text(
        "
input hunger: 0..1
input fatigue: 0..100
action eat, sleep

archetype Goat {
  motive eat { term 100 * hunger }
  motive sleep { term 10 + fatigue }
  decide best { eat, sleep }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let mut availability = context.availability();
    for group in &context.archetype.groups {
        if !keeps_one(context, group) || !availability.favours_current(group) {
            continue;
        }
        let Some((rank, rival, least)) = strongest(context, group) else { continue };
        if context.expects_failure(&rival.0) {
            continue;
        }
        let floor = availability.floor(group).low();
        for (position, Member(choice, place)) in group.members.iter().enumerate() {
            let most = availability.score(choice).unwrap_or(Numbers::ANY).high();
            let loses = most < least || (most == least && rank < position);
            if !loses || most <= floor || *choice == rival.0 || context.is_fallback(group, choice) {
                continue;
            }
            let name = context.name(choice);
            let winner = context.name(&rival.0);
            let message = format!(
                "`{winner}` always beats `{name}`: its score {}, while that of `{name}` {}{}",
                at_least(least),
                at_most(most),
                if most == least { ", and a tie goes to the earlier member" } else { "" }
            );
            let warning = (RULE.warning(context.span(*place), message))
                .with_label(context.span(rival.1), "always available")
                .with_help(match (&group.fallback, choice) {
                    (None, Choice::Motive(_)) => {
                        format!("put both scores on one scale, or write `fallback {name}`")
                    }
                    _ => format!("put both scores on one scale, or give `{winner}` a `when`"),
                });
            let is_heirs_own = context.declares(rival.1)
                || matches!(rival.0, Choice::Motive(it) if context.declares(context.archetype.motives[it as usize].place));
            found.push(context.line_finding(warning).blaming_heir(!is_heirs_own));
        }
    }
}

fn keeps_one(context: &RuleContext, group: &Group) -> bool {
    match group.rule {
        Rule::Best { keep: None, weighted } => !weighted,
        Rule::Best { keep: Some(Keep::Top(it) | Keep::Difficulty(it)), .. } => {
            context.ranges.numbers(it).single() == Some(1.0)
        }
        Rule::First | Rule::Ratio(_) => false,
    }
}

/// Of the members that are always available, the first whose lowest score is highest.
fn strongest<'g>(context: &RuleContext, group: &'g Group) -> Option<(usize, &'g Member, f64)> {
    let mut availability = context.availability();
    let sure = group.members.iter().enumerate().filter_map(|(position, member)| {
        let Choice::Motive(index) = member.0 else { return None };
        let bounds = &context.ranges.motive_bounds[index as usize];
        let chooses = match context.archetype.motives[index as usize].does {
            Does::Group(inner) => availability.group(inner) == crate::ranges::Available::Always,
            Does::Action(..) | Does::Stages(_) => true,
        };
        (bounds.always_available && chooses).then(|| (position, member, bounds.score.low()))
    });
    sure.reduce(|best, next| if next.2 > best.2 { next } else { best })
}
