use crate::diagnostic::Severity;
use crate::ranges::{Numbers, figure};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::family::{About, LocalFinding};
use temperament_runtime::ir::{Effect, Placed, Written};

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

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let archetype = context.archetype;
    let numbers = |it: Placed| context.ranges.numbers(it);
    let can_rise = |it: Placed| numbers(it).meets(Numbers::ABOVE_ZERO);
    let can_fall = |it: Placed| numbers(it).meets(Numbers::BELOW_ZERO);
    // For each tank, whether anything raises it, and whether anything lowers it.
    let mut moves: Vec<_> = (archetype.tanks.iter())
        .map(|tank| (tank.fill.is_some_and(can_rise), tank.fill.is_some_and(can_fall)))
        .collect();
    let is_used = context.used_tanks();
    let mut is_shut = vec![false; moves.len()];
    for cell in &archetype.rain {
        let tank = cell.tank as usize;
        let is_open = archetype.tanks[tank].valve.is_none_or(can_rise);
        moves[tank].0 |= can_rise(cell.value) && is_open;
        moves[tank].1 |= can_fall(cell.value);
        is_shut[tank] |= can_rise(cell.value) && !is_open;
    }
    for flow in archetype.motives.iter().flat_map(|motive| &motive.flows) {
        moves[flow.tank as usize].0 |= can_rise(flow.rate);
        moves[flow.tank as usize].1 |= can_fall(flow.rate);
    }
    for effect in archetype.reactions.iter().flat_map(|reaction| &reaction.effects) {
        if let Effect::Set(Written::Tank(tank), _) = *effect {
            moves[tank as usize].0 = true;
        }
    }

    for (index, tank) in archetype.tanks.iter().enumerate() {
        let (rises, falls) = moves[index];
        let empty = 0.0_f64.max(tank.range.low).min(tank.range.high);
        let is_given = |it: Placed| {
            !numbers(it).is_within(Numbers::between(0.0, 0.0).union(Numbers::only(empty)))
        };
        let is_given = tank.start.is_some_and(is_given) || tank.rest.is_some_and(is_given);
        if rises || is_given || (falls && tank.range.low < empty) || !is_used[index] {
            continue;
        }
        let name = &tank.name;
        let level = figure(empty);
        let message = format!("nothing fills `{name}`, so it stays at {level}");
        let help = if is_shut[index] {
            format!("its valve lets no rain in: raise `valve {name}` above 0")
        } else {
            "give it a column in `rain`, a `fill` or a `start`; or make it an `input`".to_owned()
        };
        let warning = RULE.warning(context.span(tank.place), message).with_help(help);
        found.push(context.finding(About::Value(name), warning).unless_a_part());
    }
}
