use crate::diagnostic::Severity;
use crate::ranges::{Numbers, figure};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::TankLines;

pub const RULE: Entry = Entry {
    code: "idle-valve",
    severity: Severity::Warning,
    summary: "A valve has no rain to act on.",
    reason: "\
A valve scales only the rain that raises its tank. It does nothing to a cell that
lowers the tank, nor to a `fill`. To soften a blow, give the heir its own cell.",
    bad: Text(
        "
event leader_died
action rout, fight

archetype Veteran {
  tank morale { start 80 }
  valve morale = 10%
  rain {
    | event       | morale |
    | leader died |   -60% |
  }
  motive rout { when morale < 30 }
  decide first { rout, fight }
}",
    ),
    good: Text(
        "
event leader_died
action rout, fight

archetype Veteran {
  tank morale { start 80 }
  rain {
    | event       | morale |
    | leader died |    -6% |
  }
  motive rout { when morale < 30 }
  decide first { rout, fight }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, lines: &TankLines<'a>) -> Option<LocalFinding<'a>> {
    let valve = lines.tank.valve?;
    if lines.rain.iter().any(|cell| context.numbers(cell.value).meets(Numbers::ABOVE_ZERO)) {
        return None;
    }
    let name = &lines.tank.name;
    let lowers = lines.rain.iter().find(|it| context.numbers(it.value).meets(Numbers::BELOW_ZERO));
    // An event with a negative amount turns the cell round.
    let events = &context.checked.ir.events;
    if lines
        .rain
        .iter()
        .any(|it| context.family.tested.negative.contains(&*events[it.event as usize]))
    {
        return None;
    }
    let message = format!("a valve scales only rain that raises `{name}`, and none does");
    let mut warning = RULE.warning(context.place(valve), message);
    warning = match lowers {
        Some(cell) => {
            let event = &events[cell.event as usize];
            let scaled = context.numbers(cell.value).single().zip(context.numbers(valve).single());
            let example =
                scaled.filter(|it| it.0 >= -1.0).map_or(String::new(), |(cell, valve)| {
                    format!(", such as `{}%`", figure(cell * valve * 100.0))
                });
            (warning.with_label(context.place(cell.value), "this lowers it")).with_help(format!(
                "remove the valve, and give `{event}` a cell of its own in `rain`{example}"
            ))
        }
        None => warning.with_help(format!(
            "give `{name}` a column in `rain`; or remove the valve, and scale its `fill`"
        )),
    };
    Some(context.line_finding(warning).unless_a_part())
}
