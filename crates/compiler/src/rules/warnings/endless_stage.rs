use super::endless_hold::shortfall;
use crate::diagnostic::Severity;
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::{TankLines, Threshold};

pub const RULE: Entry = Entry {
    code: "endless-stage",
    severity: Severity::Warning,
    summary: "A stage waits for a level that its flows never reach.",
    reason: "\
During the stage, the tank's own settings and the flows of the stage and its motive
never carry it to where the `until` is true, and no event or reaction does. So the
job stops there until the game finishes the stage, or its `timeout` fails it. Another
stage's flows don't count.",
    bad: Text(
        "
action fetch, eat, idle

archetype Cook {
  tank hunger { start 80, fill 4 per h }
  motive dine {
    when hunger > 50
    stage fetch
    stage eat { drain hunger by 3 per h, until hunger < 5 }
  }
  decide first { dine, idle }
}",
    ),
    good: Text(
        "
action fetch, eat, idle

archetype Cook {
  tank hunger { start 80, fill 4 per h }
  motive dine {
    when hunger > 50
    stage fetch
    stage eat { drain hunger by 3 per min, until hunger < 5 }
  }
  decide first { dine, idle }
}",
    ),
};

pub fn check<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    until: &Threshold,
) -> Option<LocalFinding<'a>> {
    let motive = &context.archetype.motives[until.motive as usize];
    let stage = &motive.stages()[until.stage? as usize];
    // With a time as well, the `until` is only a way to stop early.
    if stage.lasts.is_some() || motive.limit.is_some() {
        return None;
    }
    let during = format!("during `{}`", context.checked.ir.actions[stage.action as usize].name);
    let (cause, help) = shortfall(context, lines, until, &during, "a `lasts`")?;
    let span = context.span(until.line.1);
    let message = format!("{cause}, so `{}` never ends the stage", context.text(span));
    let warning = RULE.warning(span, message).with_help(help);
    Some(context.line_finding(warning).blaming_heir(true).unless_a_part())
}
