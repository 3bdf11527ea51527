use crate::diagnostic::Severity;
use crate::ranges::figure;
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::TankLines;
use crate::rules::warnings::literals::{literal, statements};
use crate::source::Sources;
use crate::syntax::ast::{Part, Statement};
use rustc_hash::FxHashMap;
use temperament_runtime::ir::RainCell;

pub const RULE: Entry = Entry {
    code: "missing-percent",
    severity: Severity::Warning,
    summary: "A rain cell such as `70` was probably meant to be `70%`.",
    reason: "\
An event adds its amount times the cell, and the amount is 100 unless the game gives
another. So `70` adds 7,000 and fills any ordinary tank at once. The rule stays
quiet when a test emits the event with an amount that suits the cell.",
    bad: Text(
        "
event bitten
action flee

archetype Deer {
  tank flee
  rain {
    | event  | flee |
    | bitten |   70 |
  }
  decide best { flee }
}",
    ),
    good: Text(
        "
event bitten
action flee

archetype Deer {
  tank flee
  rain {
    | event  | flee |
    | bitten |  70% |
  }
  decide best { flee }
}",
    ),
};

const DEFAULT_AMOUNT: f64 = 100.0;

/// The smallest amount that a test gives each event.
pub fn smallest_amounts(sources: &Sources) -> FxHashMap<&str, f64> {
    let mut smallest = FxHashMap::default();
    for ast in sources.iter().map(|source| &source.ast) {
        for statement in super::literals::tests(ast).flat_map(statements) {
            if let Statement::Emit(event, Some(amount)) = statement
                && let Some(amount) = literal(ast, *amount).filter(|it| it.value != 0.0)
            {
                let known = smallest.entry(event.as_str()).or_insert(f64::INFINITY);
                *known = amount.value.abs().min(*known);
            }
        }
    }
    smallest
}

pub fn check<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    amounts: &FxHashMap<&str, f64>,
    found: &mut Vec<LocalFinding<'a>>,
) {
    let archetype = context.archetype;
    let tank = lines.tank;
    let text = |cell: &RainCell| context.checked.sources.text(context.place(cell.value));
    let mut has_percentages = None;
    for cell in &lines.rain {
        let Some(value) = context.numbers(cell.value).single() else { continue };
        let valve = tank
            .valve
            .filter(|_| value > 0.0)
            .map_or(1.0, |it| context.numbers(it).high().min(1.0));
        let each = (value * valve).abs();
        let room = tank.range.high - tank.range.low;
        let is_bare = |c: char| c.is_ascii_digit() || c.is_whitespace() || "+-−.,_\"".contains(c);
        if value.abs() < 2.0
            || each * DEFAULT_AMOUNT < 2.0 * room
            || !text(cell).chars().all(is_bare)
        {
            continue;
        }
        // A small figure may be a true multiplier, unless it stands among percentages.
        let is_odd = *has_percentages
            .get_or_insert_with(|| archetype.rain.iter().any(|it| text(it).contains('%')));
        let event = &context.checked.ir.events[cell.event as usize];
        let is_tested = amounts.get(event.as_str()).is_some_and(|amount| amount * each <= room);
        if is_tested || (!is_odd && each * DEFAULT_AMOUNT < 5.0 * room) {
            continue;
        }
        let added = figure(value * DEFAULT_AMOUNT);
        let message = format!(
            "one `{event}` adds {added} to `{}`, which runs {}..{}",
            tank.name,
            figure(tank.range.low),
            figure(tank.range.high)
        );
        let help = format!(
            "write `{0}%` to add {0}: a cell is multiplied by the event's amount, 100 by default",
            figure(value)
        );
        let mut local =
            context.line_finding(RULE.warning(context.place(cell.value), message).with_help(help));
        // A sheet has no comments, so its `allow` goes above the line that reads it.
        let sheets = context.parts().filter(|part| matches!(part.kind, Part::RainFrom(_)));
        let is_in_sheet = context.checked.sources[local.warning.span.file].kind
            == crate::source::SourceKind::Sheet;
        if is_in_sheet {
            local.causes.extend(sheets.map(|part| part.span));
        }
        found.push(local);
    }
}
