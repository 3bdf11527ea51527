use crate::diagnostic::Severity;
use crate::ranges::arithmetic::add;
use crate::ranges::{Facts, Kind, Numbers, figure};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::{Side, TankLines, Threshold};
use temperament_runtime::ir::{Does, Group, Rule};

pub const RULE: Entry = Entry {
    code: "dithering-guard",
    severity: Severity::Warning,
    summary: "A motive moves a tank across its own guard, and nothing holds it.",
    reason: "\
The motive stops the moment that the level crosses the threshold. The tank then
comes back, and the motive starts again, so the agent switches at nearly every
decision. A `hold until` with a second threshold gives it room; `inertia` doesn't,
because a guard is tested first.",
    bad: Text(
        "
action rest, work

archetype Baker {
  tank fatigue { start 50, fill 4 per h }
  motive rest { when fatigue > 20, drain fatigue by 12 per h }
  decide first { rest, work }
}",
    ),
    good: Text(
        "
action rest, work

archetype Baker {
  tank fatigue { start 50, fill 4 per h }
  motive rest { when fatigue > 20, drain fatigue by 12 per h, hold until fatigue < 5 }
  decide first { rest, work }
}",
    ),
};

pub fn check<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    guard: &Threshold,
) -> Option<LocalFinding<'a>> {
    let motive = &context.archetype.motives[guard.motive as usize];
    let tank = lines.tank;
    let own = lines.own_flow(context, guard);
    let is_steadied = motive.hold.is_some()
        || motive.cooldown.is_some()
        || motive.cooldown_each.is_some()
        || matches!(motive.does, Does::Group(_));
    if is_steadied || lines.is_set || own == Numbers::ZERO {
        return None;
    }
    let low = guard.level.low().max(tank.range.low);
    let high = guard.level.high().min(tank.range.high);
    let level = low.midpoint(high);
    let idle = add(lines.fill(context), lines.decay(context, level));
    let busy = add(idle, own);
    let (dithers, end, order) = match guard.side {
        Side::Above => {
            (idle.low() >= 0.0 && idle.high() > 0.0 && busy.low() < 0.0, tank.range.low, "<")
        }
        Side::Below => {
            (idle.high() <= 0.0 && idle.low() < 0.0 && busy.high() > 0.0, tank.range.high, ">")
        }
        Side::At => return None,
    };
    if !dithers || !busy.is_finite() || !is_unsteadied(context, lines, guard, level) {
        return None;
    }
    let name = lines.name(context, guard);
    let span = context.span(guard.line.1);
    let message = format!(
        "`{0}` moves `{name}` until `{1}` is false, and `{name}` then comes back, so `{0}` starts and stops at nearly every decision",
        motive.name,
        context.text(span)
    );
    let is_drawn_back =
        !add(own, add(lines.fill(context), lines.decay(context, level.midpoint(end))))
            .meets(if end < level { Numbers::BELOW_ZERO } else { Numbers::ABOVE_ZERO });
    let help = if guard.level.single().is_none() || level == end || is_drawn_back {
        "add `cooldown 10s`, or a `hold`".to_owned()
    } else {
        format!("add `hold until {name} {order} {}`", figure(level.midpoint(end)))
    };
    Some(
        context
            .line_finding(RULE.warning(span, message).with_help(help))
            .blaming_heir(true)
            .unless_a_part(),
    )
}

/// Whether the motive can be chosen at that level, and nothing else gives it a memory.
fn is_unsteadied(context: &RuleContext, lines: &TankLines, guard: &Threshold, level: f64) -> bool {
    let ranges = context.ranges;
    let own = &ranges.lines[guard.motive as usize];
    let remembers = |kind| {
        matches!(
            kind,
            Kind::Doing(_) | Kind::Memory(_) | Kind::Since(_) | Kind::Die { .. } | Kind::Opaque(_)
        )
    };
    let roots = [&own.guards[..], &own.factors, &own.terms].concat();
    // Where a step is a turn, taking turns is the idea.
    let is_per_turn =
        lines.flows_of(guard).any(|it| context.text(context.place(it)).contains("turn"));
    if is_per_turn || context.search(&roots, remembers).is_none_or(|found| !found.is_empty()) {
        return false;
    }
    let mut facts = Facts::new(&ranges.graph);
    let near = (lines.tank.range.high - lines.tank.range.low) / 100.0;
    if !facts.assume(guard.reader, Numbers::between(level - near, level + near)) {
        return false;
    }
    let score = own.bounds(&ranges.graph, facts.known).score.high();
    let flickers = |group: &&Group| {
        let is_keen = match group.rule {
            Rule::First => true,
            // Otherwise the rival that takes over is favoured in its turn.
            Rule::Best { .. } => group.inertia.is_none() && group.margin.is_none(),
            Rule::Ratio(_) => false,
        };
        is_keen && score > context.availability().floor(group).high()
    };
    context.groups_of(guard.motive).iter().any(flickers)
}
