use crate::diagnostic::Severity;
use crate::ranges::figure;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::TankLines;
use temperament_runtime::ir::{Decay, Placed};

pub const RULE: Entry = Entry {
    code: "swallowed-fill",
    severity: Severity::Warning,
    summary: "A tank's leak always swallows its fill.",
    reason: "\
At `rest`, a leak cancels an inflow up to its own size. When every `fill` together
is no more than the leak, they never lift the level at all. Often one rate is per
hour and the other per second.",
    bad: Text(
        "
action eat

archetype Goat {
  tank eat { fill 4 per h, leak 1 per s }
  decide best { eat }
}",
    ),
    good: Text(
        "
action eat

archetype Goat {
  tank eat { fill 4 per h, leak 1 per h }
  decide best { eat }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, lines: &TankLines<'a>) -> Option<LocalFinding<'a>> {
    let tank = lines.tank;
    let Some(Decay::Leak(leak)) = tank.decay else { return None };
    let most = |it: Placed| context.numbers(it).finite().high().max(0.0);
    let inflow: f64 =
        tank.fill.into_iter().chain(lines.flows.iter().map(|it| it.rate)).map(most).sum();
    let least = context.numbers(leak).low();
    let name = &tank.name;
    // A rate that faults is skipped.
    if inflow == 0.0 || inflow > least || !context.numbers(leak).is_finite() {
        return None;
    }
    let (unit, seconds) = context.rate_unit(inflow);
    let message = format!(
        "`{name}` fills by at most {} per {unit} but leaks at least {} per {unit}, so filling \
             never lifts it above its rest",
        figure(inflow * seconds),
        figure(least * seconds)
    );
    let warning = (RULE.warning(context.place(leak), message))
        .with_help("check the units, and make the fill larger than the leak");
    Some(context.finding(About::Value(name), warning).blaming_heir(true))
}
