use crate::diagnostic::Severity;
use crate::ranges::arithmetic::add;
use crate::ranges::{Numbers, figure};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::{Side, TankLines, Threshold};
use temperament_runtime::ir::Decay;

pub const RULE: Entry = Entry {
    code: "endless-hold",
    severity: Severity::Warning,
    summary: "A hold waits for a level that its tank never gets to.",
    reason: "\
While the motive is current, the tank's `fill`, its leak or half-life and the
motive's own flows never carry it to where the `until` is true, and no event or
reaction does. So the agent stays as it is until the game finishes the choice. A
half-life only ever approaches `rest`, and a level that moves steadily steps over an
exact value.",
    bad: Text(
        "
action sleep, work

archetype Baker {
  tank fatigue { start 60, fill 4 per h }
  motive sleep { when fatigue > 50, drain fatigue by 3 per h, hold until fatigue < 5 }
  decide first { sleep, work }
}",
    ),
    good: Text(
        "
action sleep, work

archetype Baker {
  tank fatigue { start 60, fill 4 per h }
  motive sleep { when fatigue > 50, drain fatigue by 12 per h, hold until fatigue < 5 }
  decide first { sleep, work }
}",
    ),
};

pub fn check<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    until: &Threshold,
) -> Option<LocalFinding<'a>> {
    let motive = &context.archetype.motives[until.motive as usize];
    if until.stage.is_some() || motive.hold?.duration.is_some() || motive.limit.is_some() {
        return None;
    }
    // A job ends by itself after its last stage.
    if !motive.stages().is_empty() {
        return None;
    }
    let during = format!("while `{}` is current", motive.name);
    let (cause, help) = shortfall(context, lines, until, &during, "a `limit`")?;
    let span = context.span(until.line.1);
    let message = format!("{cause}, so `{}` never ends the hold", context.text(span));
    let warning = RULE.warning(span, message).with_help(help);
    Some(context.line_finding(warning).blaming_heir(true).unless_a_part())
}

/// Why the tank never gets to the level, and what to do. `timer` is the other way to end the wait.
pub fn shortfall(
    context: &RuleContext,
    lines: &TankLines,
    until: &Threshold,
    during: &str,
    timer: &str,
) -> Option<(String, String)> {
    let tank = lines.tank;
    let inflow = lines.inflow(context, Some(until));
    // One that nothing in the file moves is the game's to write.
    if lines.flows.is_empty() && tank.fill.is_none() && tank.decay.is_none() {
        return None;
    }
    let name = lines.name(context, until);
    let rest = lines.rest(context);
    let side = match (until.side, until.level.single()) {
        (Side::At, Some(level)) if level == tank.range.low => Side::Below,
        (Side::At, Some(level)) if level == tank.range.high => Side::Above,
        (side, _) => side,
    };
    // The level that is easiest to get to, and the way there.
    let (level, sign, back, past) = match side {
        Side::Above => (until.level.low().max(tank.range.low), 1.0, "<", ">"),
        Side::Below => (until.level.high().min(tank.range.high), -1.0, ">", "<"),
        Side::At => (until.level.single()?, -1.0, ">", "<"),
    };
    let is_at_rest = tank.decay.is_some() && rest.single() == Some(level);
    let is_halflife = matches!(tank.decay, Some(Decay::Halflife(_)));
    if lines.can_jump(context, side) {
        return None;
    }
    // A leak runs at its full rate right up to `rest`, and a half-life ever more slowly.
    let step = if until.is_inclusive { -sign } else { sign };
    let beside = if step > 0.0 { level.next_up() } else { level.next_down() };
    let rate = add(inflow, lines.decay(context, if is_halflife { level } else { beside }));
    let progress = if sign > 0.0 { rate.high() } else { -rate.low() };
    if !rate.is_finite() {
        return None;
    }

    let room = (tank.range.high - tank.range.low) / 100.0;
    let near = format!("`{name} {past} {}`", figure(level - sign * room));
    Some(if is_at_rest && is_halflife && inflow == Numbers::ZERO {
        (
            format!("a half-life only approaches {}", figure(level)),
            format!("wait for a level close by, as in {near}"),
        )
    } else if side == Side::At {
        if (rest.contains(level) && tank.decay.is_some()) || rate == Numbers::ZERO {
            return None;
        }
        let order = if rate.low() > 0.0 { back } else { past };
        (
            format!("`{name}` steps over exactly {}", figure(level)),
            format!("wait for `{name} {order}= {}`", figure(level)),
        )
    } else if progress > 0.0 {
        return None;
    } else {
        let (word, moves) = if sign > 0.0 { ("fill", "falls") } else { ("drain", "rises") };
        let own = lines.own_flow(context, until);
        let own = if sign > 0.0 { own.high() } else { -own.low() };
        let needed = own - progress;
        let (unit, seconds) =
            context.rate_unit(if needed == 0.0 { inflow.high().abs().max(room) } else { needed });
        let cause = match progress {
            0.0 => format!("{during}, `{name}` doesn't get past {}", figure(level)),
            _ => format!(
                "{during}, `{name}` still {moves} by {} per {unit} at {}",
                figure(-progress * seconds),
                figure(level)
            ),
        };
        let help = match own {
            0.0 => format!(
                "add `{word} {name} by {} per {unit}`, or {timer}",
                figure((3.0 * needed * seconds).ceil().max(1.0))
            ),
            _ => format!(
                "{word} `{name}` by more than {} per {unit}, or add {timer}",
                figure(needed.max(0.0) * seconds)
            ),
        };
        (cause, help)
    })
}
