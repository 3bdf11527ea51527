use crate::diagnostic::Severity;
use crate::ranges::Numbers;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Does, Group, Hold, Rule, Trigger};

pub const RULE: Entry = Entry {
    code: "unstarted-cooldown",
    severity: Severity::Warning,
    summary: "A motive has a timed hold and a cooldown, but nothing ends it.",
    reason: "\
A `hold` is the least time that a motive lasts, and a cooldown starts only when the
motive stops. One that has no guard is chosen again when its hold is over, so it
goes on until the game finishes it. `limit` is what ends a motive after a time. The
rule stays quiet if a reaction or a test shows that the game does finish it.",
    bad: Text(
        "
action shout, wait

archetype Crier {
  motive shout { hold 1s, cooldown 4s }
  decide first { shout, wait }
}",
    ),
    good: Text(
        "
action shout, wait

archetype Crier {
  motive shout { limit 1s, cooldown 4s }
  decide first { shout, wait }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ranges = context.ranges;
    for (index, motive) in (0..).zip(&context.archetype.motives) {
        let (
            Some(Hold { duration: Some(duration), until: None }),
            Some(cooldown),
            None,
            Does::Action(action, _),
        ) = (motive.hold, motive.cooldown, motive.limit, &motive.does)
        else {
            continue;
        };
        let lines = &ranges.lines[index as usize];
        let is_positive = |&id: &_| ranges.graph[id].value.numbers.is_within(Numbers::ABOVE_ZERO);
        let score = ranges.motive_bounds[index as usize].score;
        let keeps_it = |group: &&Group| {
            let has_no_rival = group.rule == Rule::First || group.members.len() == 1;
            has_no_rival && score.low() > context.availability().floor(group).high()
        };
        let action = context.checked.ir.actions[*action as usize].name.as_str();
        if !motive.guards.is_empty()
            || !motive.targets.is_empty()
            || !lines.factors.iter().all(is_positive)
            || score.is_empty()
            || !context.groups_of(index).iter().any(keeps_it)
            || context.reacts_to(Trigger::Finish(index))
            || context.family.tested.finished.contains(action)
        {
            continue;
        }
        let name = &motive.name;
        let span = context.place(cooldown);
        let message = format!(
            "`{name}` is chosen again when its hold is over, so its cooldown starts only if the game finishes it"
        );
        let time = context.checked.sources.one_line(context.place(duration));
        let warning = RULE
            .warning(span, message)
            .with_help(format!("add `limit {time}` to end it after that long"));
        found.push(context.finding(About::Choice(name), warning));
    }
}
