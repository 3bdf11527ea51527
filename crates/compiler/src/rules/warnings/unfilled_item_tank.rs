use super::unfilled_tank::{closed_valve, stuck_at};
use crate::diagnostic::Severity;
use crate::ranges::figure;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::TankLines;

pub const RULE: Entry = Entry {
    code: "unfilled-item-tank",
    severity: Severity::Warning,
    summary: "Nothing fills a tank that is kept for each item.",
    reason: "\
No rain, `fill`, `rest` or `set` ever moves a level, in this archetype or in an heir,
so all items look alike. Rain reaches it only from an event that has a source of its
sense. If only the game writes the levels, a test that sets one shows that.",
    bad: Text(
        "
sense people { distance: 0.. }
event insulted(people)
action insult(people), idle

archetype Neighbour {
  tank anger
  tank grudge for p in people { halflife 1min }
  rain {
    | event    | anger |
    | insulted |   40% |
  }
  motive insult for p in people { when anger > 20, term p.grudge }
  decide first { insult, idle }
}",
    ),
    good: Text(
        "
sense people { distance: 0.. }
event insulted(people)
action insult(people), idle

archetype Neighbour {
  tank anger
  tank grudge for p in people { halflife 1min }
  rain {
    | event    | anger | grudge |
    | insulted |   40% |    40% |
  }
  motive insult for p in people { when anger > 20, term p.grudge }
  decide first { insult, idle }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, lines: &TankLines<'a>) -> Option<LocalFinding<'a>> {
    let sense = &context.checked.ir.senses[lines.sense? as usize].name;
    let name = &lines.tank.name;
    let level =
        stuck_at(context, lines).filter(|_| !context.family.tested.set.contains(&**name))?;
    let message =
        format!("nothing fills `{name}`, so it stays at {} for all `{sense}`", figure(level));
    let help = closed_valve(context, lines).unwrap_or_else(|| {
        format!("give it a column in `rain`, for an event with a source in `{sense}`; or a setting such as `fill 1 per s`")
    });
    let warning = RULE.warning(context.span(lines.tank.place), message).with_help(help);
    Some(context.finding(About::Value(name), warning).unless_a_part())
}
