use crate::diagnostic::Severity;
use crate::ranges::{Numbers, figure};
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::TankLines;
use temperament_runtime::ir::Placed;

pub const RULE: Entry = Entry {
    code: "unfilled-tank",
    severity: Severity::Warning,
    summary: "Nothing fills a tank.",
    reason: "\
No rain, `fill`, `start`, `rest` or `set` ever raises its level, in this archetype
or in an heir, so whatever reads it sees an empty tank. If only the game writes the
value, make it an `input`.",
    bad: Text(
        "
event bitten
action flee, graze

archetype Deer {
  tank fear { leak 2 per s }
  rain {
    | event  | fear |
    | bitten | -70% |
  }
  motive flee { when fear > 50 }
  decide first { flee, graze }
}",
    ),
    good: Text(
        "
event bitten
action flee, graze

archetype Deer {
  tank fear { leak 2 per s }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > 50 }
  decide first { flee, graze }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, lines: &TankLines<'a>) -> Option<LocalFinding<'a>> {
    let empty = stuck_at(context, lines).filter(|_| lines.sense.is_none())?;
    let name = &lines.tank.name;
    let message = format!("nothing fills `{name}`, so it stays at {}", figure(empty));
    let help = closed_valve(context, lines).unwrap_or_else(|| {
        "give it a column in `rain`, a `fill` or a `start`; or make it an `input`".to_owned()
    });
    let warning = RULE.warning(context.span(lines.tank.place), message).with_help(help);
    Some(context.finding(About::Value(name), warning).unless_a_part())
}

/// The level that the tank never leaves, although something reads it.
pub fn stuck_at(context: &RuleContext, lines: &TankLines) -> Option<f64> {
    let tank = lines.tank;
    let can_rise = |it: Placed| context.numbers(it).meets(Numbers::ABOVE_ZERO);
    let can_fall = |it: Placed| context.numbers(it).meets(Numbers::BELOW_ZERO);
    let cells = || lines.rain.iter().map(|cell| cell.value);
    let rates = || lines.flows.iter().map(|flow| flow.rate).chain(tank.fill);
    let rises = lines.is_set
        || rates().any(can_rise)
        || (cells().any(can_rise) && tank.valve.is_none_or(can_rise));
    let falls = cells().chain(rates()).any(can_fall);
    let empty = 0.0_f64.max(tank.range.low).min(tank.range.high);
    let is_given =
        |it: Placed| !context.numbers(it).is_within(Numbers::ZERO.union(Numbers::only(empty)));
    let is_given = tank.start.is_some_and(is_given) || tank.rest.is_some_and(is_given);
    let moves = rises || is_given || (falls && tank.range.low < empty);
    (lines.is_used && !moves).then_some(empty)
}

/// The help for a stuck tank that has rain.
pub fn closed_valve(context: &RuleContext, lines: &TankLines) -> Option<String> {
    let has_rain = lines.rain.iter().any(|it| context.numbers(it.value).meets(Numbers::ABOVE_ZERO));
    has_rain
        .then(|| format!("its valve lets no rain in: raise `valve {}` above 0", lines.tank.name))
}
