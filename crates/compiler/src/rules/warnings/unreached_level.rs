use crate::diagnostic::Severity;
use crate::ranges::figure;
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::{Side, TankLines, Threshold};
use temperament_runtime::ir::Decay;

pub const RULE: Entry = Entry {
    code: "unreached-level",
    severity: Severity::Warning,
    summary: "A guard waits for a level above the one at which its tank settles.",
    reason: "\
A half-life takes more the higher the level is, so a steady `fill` lifts the tank
only until the two balance. If nothing else raises the tank, a guard beyond that
point is never true.",
    bad: Text(
        "
action eat, graze

archetype Goat {
  tank hunger { fill 4 per h, halflife 1h }
  motive eat { when hunger > 50 }
  decide first { eat, graze }
}",
    ),
    good: Text(
        "
action eat, graze

archetype Goat {
  tank hunger { fill 4 per h, halflife 12h }
  motive eat { when hunger > 50 }
  decide first { eat, graze }
}",
    ),
};

pub fn check<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    guard: &Threshold,
) -> Option<LocalFinding<'a>> {
    let tank = lines.tank;
    let (Some(Decay::Halflife(time)), Side::Above) = (tank.decay, guard.side) else { return None };
    let inflow = Some(lines.inflow(context, None)).filter(|it| it.is_finite())?.high();
    let level = guard.level.low();
    let rest = lines.rest(context).high();
    let start = tank.start.map_or(rest, |it| context.numbers(it).high());
    let seconds_held = context.numbers(time).high() / std::f64::consts::LN_2;
    let settled = rest + inflow * seconds_held;
    let is_short = inflow > 0.0 && seconds_held > 0.0 && settled < level && start < level;
    if !is_short || lines.can_jump(context, Side::Above) {
        return None;
    }
    let span = context.span(guard.line.1);
    let message = format!(
        "the fill and the half-life of `{}` balance at {}, so `{}` is never true",
        tank.name,
        temperament_runtime::text::brief(settled),
        context.text(span)
    );
    let needed = (level - rest) / seconds_held;
    let (unit, seconds) = context.rate_unit(needed);
    let help = format!(
        "fill it by at least {} per {unit}, or lengthen the half-life",
        figure((needed * seconds).floor() + 1.0)
    );
    Some(context.line_finding(RULE.warning(span, message).with_help(help)).unless_a_part())
}
