use crate::diagnostic::Severity;
use crate::ranges::{Availability, Available};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Choice, Group, Member, Rule};

pub const RULE: Entry = Entry {
    code: "unreachable-member",
    severity: Severity::Warning,
    summary: "A member of `first` stands behind one that is always available.",
    reason: "\
`first` takes the first member that is available. If an earlier one always is, or is
whenever this one is, this one is chosen only in the moment after the game reports
that the earlier one failed. Put the narrower case first. A member that is meant for
such failures is a `fallback`.",
    bad: Text(
        "
input health: 0..100
action limp, flee

archetype Deer {
  motive limp { when health < 50 }
  motive flee { when health < 20 }
  decide first { limp, flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action limp, flee

archetype Deer {
  motive limp { when health < 50 }
  motive flee { when health < 20 }
  decide first { flee, limp }
}",
    ),
};

/// How many earlier members are compared with a member's own guards.
const LOOK_BACK: usize = 16;

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let mut availability = context.availability();
    for group in context.archetype.groups.iter().filter(|group| group.rule == Rule::First) {
        let mut always_available = None;
        for (position, Member(choice, place)) in group.members.iter().enumerate() {
            let available = availability.member(group, position);
            if available == Available::Never || context.is_fallback(group, choice) {
                continue;
            }
            if let Some(earlier) = always_available.or_else(|| shadow(context, group, position)) {
                let Member(blocker, blocker_place) = &group.members[earlier];
                let name = context.name(choice);
                let other = context.name(blocker);
                let how = match always_available {
                    Some(_) => "is always available".to_owned(),
                    None => format!("is available whenever `{name}` is"),
                };
                let message = format!(
                    "`{other}` comes before `{name}` and {how}, so `{}` gets to `{name}` only when \
                     `{other}` has just failed",
                    group.name
                );
                let warning = (RULE.warning(context.span(*place), message))
                    .with_label(context.span(*blocker_place), "this comes first")
                    .with_help(format!(
                        "put `{name}` before `{other}`, or narrow `{other}` with a `when`"
                    ));
                found.push(context.line_finding(warning));
            }
            if always_available.is_none()
                && available == Available::Always
                && !context.expects_failure(choice)
            {
                always_available = Some(position);
            }
        }
    }
}

/// An earlier member that is available whenever this one's guards hold.
fn shadow(context: &RuleContext, group: &Group, position: usize) -> Option<usize> {
    let Choice::Motive(motive) = group.members[position].0 else { return None };
    let ranges = context.ranges;
    let known = &context.ranges.motive_bounds[motive as usize].known;
    (position.saturating_sub(LOOK_BACK)..position).find(|&earlier| {
        let choice = &group.members[earlier].0;
        let Choice::Motive(other) = *choice else { return false };
        let lines = &ranges.lines[other as usize];
        lines.senses.is_empty()
            && known.concerns(lines.reads(&ranges.graph))
            && Availability::new(ranges, known.clone()).member(group, earlier) == Available::Always
            && !context.expects_failure(choice)
    })
}
