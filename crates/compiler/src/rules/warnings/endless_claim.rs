use crate::diagnostic::Severity;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Claim, Does, Hold, Motive, Trigger};

pub const RULE: Entry = Entry {
    code: "endless-claim",
    severity: Severity::Warning,
    summary: "A motive holds on to a claim, and nothing in the file ends it.",
    reason: "\
A bare `hold` asks no guard again, so the first agent to get the claim keeps it until
the game finishes the choice, and the others never get a turn. The same goes for a
job whose last stage moves a tank but has no `until`, `lasts` or `timeout`. The rule
stays quiet if a reaction or a test shows that the game does end the choice.",
    bad: Text(
        "
sense beds { comfort: 0..1 }
input tired: bool
action sleep(beds), idle

archetype Sleeper {
  motive sleep for b in beds { when tired, claim b, hold }
  decide first { sleep, idle }
}",
    ),
    good: Text(
        "
sense beds { comfort: 0..1 }
input tired: bool
action sleep(beds), idle

archetype Sleeper {
  motive sleep for b in beds { when tired, claim b, hold until not tired }
  decide first { sleep, idle }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let tested = &context.family.tested;
    for (index, motive) in (0..).zip(&context.archetype.motives) {
        let Some((claim, action)) = kept(motive) else { continue };
        let action = context.checked.ir.actions[action as usize].name.as_str();
        let is_job = !motive.stages().is_empty();
        // Any stage of a job may be the one that fails or is finished.
        let is_awaited = motive.retry.is_some()
            || [Trigger::Finish(index), Trigger::Fail(index)]
                .into_iter()
                .any(|it| context.reacts_to(it));
        if tested.finished.contains(action)
            || tested.ended.contains(action)
            || (is_awaited && !is_job)
        {
            continue;
        }
        let name = &motive.name;
        let (cause, help) = if is_job {
            (
                format!("nothing ends the stage `{action}`"),
                "give that stage an `until` or a `lasts`; or add `limit 10min` to the motive",
            )
        } else {
            (
                "its hold has no end".to_owned(),
                "give the hold a duration or an `until`; or add `limit 10s` to the motive",
            )
        };
        let message =
            format!("`{name}` keeps this claim until the game finishes it, since {cause}");
        let warning = RULE.warning(context.span(claim.place), message).with_help(help);
        found.push(context.finding(About::Choice(name), warning).unless_a_part());
    }
}

/// A claim that lasts for as long as an action that has no end.
fn kept(motive: &Motive) -> Option<(&Claim, u32)> {
    let (Some(Hold { duration: None, until: None }), None) = (motive.hold, motive.limit) else {
        return None;
    };
    match &motive.does {
        Does::Action(action, _) => Some((motive.claims.first()?, *action)),
        Does::Stages(stages) => {
            // Without a flow, it is an action such as a walk, which the game knows the end of.
            let last = stages.last().filter(|it| !it.flows.is_empty() && it.effects.is_empty())?;
            let is_open = last.until.or(last.lasts).or(last.timeout).is_none();
            Some((last.claims.first().or(motive.claims.first()).filter(|_| is_open)?, last.action))
        }
        // Its members may have limits of their own.
        Does::Group(_) => None,
    }
}
