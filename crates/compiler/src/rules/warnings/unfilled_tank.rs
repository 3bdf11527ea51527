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
    let tank = lines.tank;
    let can_rise = |it: Placed| context.numbers(it).meets(Numbers::ABOVE_ZERO);
    let can_fall = |it: Placed| context.numbers(it).meets(Numbers::BELOW_ZERO);
    let cells = || lines.rain.iter().map(|cell| cell.value);
    let rates = || lines.flows.iter().map(|flow| flow.1).chain(tank.fill);
    let has_rain = cells().any(can_rise);
    let rises =
        lines.is_set || rates().any(can_rise) || (has_rain && tank.valve.is_none_or(can_rise));
    let falls = cells().chain(rates()).any(can_fall);

    let empty = 0.0_f64.max(tank.range.low).min(tank.range.high);
    let is_given =
        |it: Placed| !context.numbers(it).is_within(Numbers::ZERO.union(Numbers::only(empty)));
    let is_given = tank.start.is_some_and(is_given) || tank.rest.is_some_and(is_given);
    if rises || is_given || (falls && tank.range.low < empty) || !lines.is_used {
        return None;
    }
    let name = &tank.name;
    let message = format!("nothing fills `{name}`, so it stays at {}", figure(empty));
    let help = if has_rain {
        format!("its valve lets no rain in: raise `valve {name}` above 0")
    } else {
        "give it a column in `rain`, a `fill` or a `start`; or make it an `input`".to_owned()
    };
    let warning = RULE.warning(context.span(tank.place), message).with_help(help);
    Some(context.finding(About::Value(name), warning).unless_a_part())
}
