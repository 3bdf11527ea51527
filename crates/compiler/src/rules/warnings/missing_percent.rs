use super::pairing::{expecter, with_use};
use super::stray_percent;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::figure;
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::tanks::TankLines;
use crate::rules::walk::{Figure, Fit, Pairing, Scale, Survey};
use crate::source::{SourceKind, Sources};
use crate::syntax::ast::Part;
use rustc_hash::FxHashMap;
use temperament_runtime::ir::RainCell;

pub const RULE: Entry = Entry {
    code: "missing-percent",
    severity: Severity::Warning,
    summary: "A rain cell, valve, `inertia` or `chance` such as `70` was probably meant to be `70%`.",
    reason: "\
An event adds its amount times the cell, and the amount is 100 unless the game gives
another. So `70` adds 7,000 and fills any ordinary tank at once. The rule stays
quiet when a test emits the event with an amount that suits the cell, unless the
cell stands in a row of percentages. Likewise `valve fear = 300` multiplies the
rain by 300, `inertia 20` adds 2,000% to a score, and `chance(30)` is always true.",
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

/// How an archetype writes its rain.
#[derive(Default)]
pub struct RainStyle {
    /// By event.
    percentages: FxHashMap<u32, usize>,
    whole_numbers: usize,
    /// A cell such as `0.7` shows that the designer thinks in multipliers.
    has_fraction: bool,
}

impl RainStyle {
    pub fn new(context: &RuleContext) -> RainStyle {
        let mut style = RainStyle::default();
        for cell in context.archetype.rain.iter().chain(&context.archetype.item_rain) {
            if text(context, cell).contains('%') {
                *style.percentages.entry(cell.event).or_default() += 1;
            } else if let Some(value) = bare(context, cell) {
                style.whole_numbers += usize::from(value.fract() == 0.0 && value != 0.0);
                style.has_fraction |= value.fract() != 0.0;
            }
        }
        style
    }
}

fn text<'a>(context: &RuleContext<'_, 'a>, cell: &RainCell) -> &'a str {
    context.checked.sources.text(context.place(cell.value))
}

fn bare(context: &RuleContext, cell: &RainCell) -> Option<f64> {
    let is_bare = |c: char| c.is_ascii_digit() || c.is_whitespace() || "+-−.,_\"".contains(c);
    context.numbers(cell.value).single().filter(|_| text(context, cell).chars().all(is_bare))
}

pub fn check_rain<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    style: &RainStyle,
    found: &mut Vec<LocalFinding<'a>>,
) {
    let tank = lines.tank;
    let room = tank.range.high - tank.range.low;
    for cell in &lines.rain {
        let Some(value) = bare(context, cell) else { continue };
        // Among percentages, neither a narrow valve nor a small amount explains it.
        let is_alone = style.percentages.get(&cell.event).is_some_and(|&in_row| in_row >= 2);
        let valve =
            tank.valve.filter(|_| value > 0.0 && !is_alone).map(|it| context.numbers(it).high());
        let each = (value * valve.unwrap_or(1.0).min(1.0)).abs();
        if value.abs() < 2.0 || each * DEFAULT_AMOUNT < 2.0 * room {
            continue;
        }
        // A small figure may be a true multiplier, unless it stands among percentages, or in a
        // table of whole numbers that reads as points.
        let is_odd =
            !style.percentages.is_empty() || (style.whole_numbers > 2 && !style.has_fraction);
        let event = &context.checked.ir.events[cell.event as usize];
        let tested = context.family.tested.amounts.get(event.as_str());
        let is_tested = tested.is_some_and(|amount| amount * each <= room) && !is_alone;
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
        let is_in_sheet =
            context.checked.sources[local.warning.span.file].kind == SourceKind::Sheet;
        if is_in_sheet {
            local.causes.extend(sheets.map(|part| part.span));
        }
        found.push(local);
    }
}

/// Whether any valve is written as a percentage.
pub fn has_percent_valve(survey: &Survey) -> bool {
    let valves = survey.pairings.iter().filter(|it| it.expected.scale == Scale::Valve);
    valves.filter_map(|it| it.figure(Fit::Whole)).any(|it| it.is_percent)
}

pub fn check(sources: &Sources, has_percent_valve: bool, pairing: &Pairing) -> Option<Diagnostic> {
    let number = pairing.figure(Fit::Size).filter(|it| !it.is_percent)?;
    let value = number.value;
    let by = || expecter(sources, pairing);
    let message = match pairing.expected.scale {
        Scale::Probability if (2.0..=100.0).contains(&value) => {
            format!("{} takes a number from 0 to 1, so `{}` counts as 100%", by(), figure(value))
        }
        // A larger one is a way to say "never change".
        Scale::Inertia if (3.0..=100.0).contains(&value) => {
            format!(
                "`inertia {}` adds {}% to the current score",
                figure(value),
                figure(value * 100.0)
            )
        }
        Scale::Valve if value >= 20.0 || (value >= 5.0 && has_percent_valve) => {
            format!("this valve lets in {} times the rain", figure(value))
        }
        _ => return None,
    };
    Some(with_use(warning(number, message), pairing, number))
}

/// A `ratio` with both percentages and whole numbers.
pub fn check_ratio(parts: &[Figure]) -> Vec<Diagnostic> {
    let (percentages, bare): (Vec<Figure>, Vec<Figure>) =
        parts.iter().partition(|it| it.is_percent);
    if percentages.is_empty() || bare.is_empty() || bare.iter().any(|it| it.value < 1.0) {
        return Vec::new();
    }
    let sum = |parts: &[Figure]| parts.iter().map(|it| it.value).sum::<f64>();
    if (100.0 * sum(&percentages) + sum(&bare) - 100.0).abs() < 1.5 {
        let message = |it: &Figure| {
            format!(
                "`{}` is {}% here, among percentages",
                figure(it.value),
                figure(it.value * 100.0)
            )
        };
        bare.iter().map(|it| warning(*it, message(it))).collect()
    } else {
        // `1 : 50%` is half, and `1 : 5%` a rare case, but `2 : 3%` is hardly meant.
        let is_odd = |it: &&Figure| {
            it.value < 0.05 || (it.value < 0.1 && bare.iter().any(|it| it.value > 1.0))
        };
        let reason = "the other parts are whole numbers";
        percentages
            .iter()
            .filter(is_odd)
            .map(|it| stray_percent::warning(it.span, it.value, reason, 100.0))
            .collect()
    }
}

fn warning(number: Figure, message: String) -> Diagnostic {
    RULE.warning(number.span, message).with_help(format!("write `{}%`", figure(number.value)))
}
