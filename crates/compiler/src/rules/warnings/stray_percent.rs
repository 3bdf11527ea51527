use super::pairing::{expecter, with_use};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::ranges::{Kind, figure};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::walk::{Figure, Fit, Pairing, Quantity, Relation, Scale, Survey, Unit};
use crate::source::Sources;
use rustc_hash::FxHashSet;
use temperament_runtime::ir::{Binary, Choice, Floor, Group, Range};

pub const RULE: Entry = Entry {
    code: "stray-percent",
    severity: Severity::Warning,
    summary: "A percentage is given to, or compared with, a value that runs to 100.",
    reason: "\
`50%` is the number 0.5, not half of the range. For a trait, tank, input or memory
that runs 0..100, that is next to nothing. So it is for an event's amount, which is
100 by default, for a count, and for a `floor` or `margin` among such scores. A
value without a range is judged by its default and by the other numbers that it is
given or compared with.",
    bad: Text(
        "
archetype Knight {
  trait bravery: 0..100 = 50%
}",
    ),
    good: Text(
        "
archetype Knight {
  trait bravery: 0..100 = 50
}",
    ),
};

/// A range that ends lower, such as 0..10, may well be one of multipliers.
const SMALLEST_TOP: f64 = 50.0;

/// And so may a value that is never given a number this large.
const SMALLEST_AMOUNT: f64 = 10.0;

/// `1 + 20%` and `2 + 50%` are multipliers.
const SMALLEST_SUMMAND: f64 = 3.0;

/// The figures that one quantity is given or compared with.
#[derive(Clone, Default)]
pub struct Habit {
    largest: Option<Figure>,
    /// How many are bare and at least 2.
    large: usize,
    percentages: usize,
    has_fraction: bool,
}

pub fn habits(survey: &Survey) -> Vec<Habit> {
    use Relation::*;
    let mut habits = vec![Habit::default(); survey.quantities.len()];
    let mut seen = FxHashSet::default();
    for pairing in &survey.pairings {
        if let (Scale::Of(quantity), Some(number)) =
            (pairing.expected.scale, pairing.figure(Fit::Whole))
            && matches!(pairing.relation, Given | Written | Compared(_) | Edge)
            && seen.insert((quantity, number.span))
        {
            let habit = &mut habits[quantity as usize];
            let size = number.value.abs();
            if number.is_percent {
                habit.percentages += 1;
                continue;
            }
            habit.large += usize::from(size >= 2.0);
            habit.has_fraction |= size < 1.0;
            habit.largest = habit.largest.filter(|it| it.value.abs() >= size).or(Some(number));
        }
    }
    habits
}

pub fn check(
    sources: &Sources,
    survey: &Survey,
    habits: &[Habit],
    pairing: &Pairing,
) -> Option<Diagnostic> {
    let number = pairing.figure(Fit::Size).filter(|it| it.is_percent)?;
    // `max(health, 1%)` only keeps a divisor from 0.
    if pairing.relation == Relation::Bound && number.value <= 0.01 {
        return None;
    }
    let (reason, whole, example) = match pairing.expected.scale {
        Scale::Of(index) => {
            scale(&survey.quantities[index as usize], &habits[index as usize], number)?
        }
        Scale::Count => {
            (format!("{} counts whole things", expecter(sources, pairing)), 100.0, None)
        }
        // `0.5%` is the two ways to write a half, at once.
        Scale::Inertia | Scale::Valve if number.value.abs() < 0.01 => {
            (format!("{} then does next to nothing", expecter(sources, pairing)), 100.0, None)
        }
        // A calculator makes 55 of `50 + 10%`.
        Scale::Free if pairing.relation == Relation::Added && pairing.found.is_literal => {
            let other =
                pairing.expected.numbers.single().filter(|it| it.abs() >= SMALLEST_SUMMAND)?;
            (pairing.expected.unit == Unit::Plain && number.value.abs() <= 1.0).then_some(())?;
            (format!("it stands beside {} in a sum", figure(other)), 100.0, None)
        }
        Scale::Free | Scale::Probability | Scale::Inertia | Scale::Valve => return None,
    };
    let mut warning = warning(number.span, number.value, &reason, whole);
    if let Some(example) = example {
        warning = warning.with_label(example, "as here");
    }
    Some(with_use(warning, pairing, number))
}

/// Why a percentage is too small for it, what 100% would be, and a place that shows it.
fn scale(
    quantity: &Quantity,
    habit: &Habit,
    number: Figure,
) -> Option<(String, f64, Option<Span>)> {
    let Quantity { name, range: Range { low, high }, usual, .. } = *quantity;
    let name = name.map_or("a coordinate".to_owned(), |it| format!("`{it}`"));
    let is_small_beside = |size: f64| number.value.abs() <= (size / 10.0).max(1.0);
    if (high - low).is_finite() && high.max(-low) >= SMALLEST_TOP {
        let reason = format!("{name} runs {}..{}", figure(low), figure(high));
        return is_small_beside(high.max(-low)).then_some((reason, high.max(-low), None));
    }
    if let Some(usual) = usual.filter(|it| *it >= SMALLEST_AMOUNT && is_small_beside(*it)) {
        let whole = if usual >= SMALLEST_TOP { usual } else { 100.0 };
        return Some((format!("{name} is {} by default", figure(usual)), whole, None));
    }
    let largest =
        habit.largest.filter(|_| !habit.has_fraction && habit.percentages <= habit.large)?;
    let size = largest.value.abs();
    // What starts at 1 is often a multiplier, which may be 50% here and 10 there.
    let least = if usual == Some(1.0) { 2.0 * SMALLEST_AMOUNT } else { SMALLEST_AMOUNT };
    let is_clear = size >= least || (size >= least / 2.0 && habit.large >= 2);
    let reason = format!("{name} takes numbers such as {}", figure(largest.value));
    (is_clear && is_small_beside(size)).then_some((reason, 100.0, Some(largest.span)))
}

/// A `floor` or a `margin` among scores that are made of levels.
pub fn check_group(context: &RuleContext, group: &Group) -> Vec<Diagnostic> {
    let ranges = context.ranges;
    let graph = &ranges.graph;
    let floor = if let Floor::At(floor) = group.floor { Some(floor) } else { None };
    let is_level = |&id: &crate::ranges::Id| {
        graph[id].kind.is_state()
            && (SMALLEST_TOP..f64::MAX).contains(&graph[id].value.numbers.high())
    };
    let scores_a_level = |choice: &Choice| {
        let Choice::Motive(index) = *choice else { return false };
        ranges.motive_bounds[index as usize].score.high() >= SMALLEST_TOP
            && ranges.lines[index as usize].terms.iter().any(|term| {
                let is_weighted = graph[*term].kind == Kind::Binary(Binary::Multiply);
                is_level(term) || (is_weighted && graph[*term].operands.iter().any(is_level))
            })
    };
    let stray = |setting| {
        let span = context.place(setting);
        let text = context.checked.sources.text(span);
        let value = context.numbers(setting).single().filter(|it| *it != 0.0 && it.abs() <= 1.0)?;
        text.strip_suffix('%')?.parse::<f64>().ok()?;
        let member = group.members.iter().find(|it| scores_a_level(&it.0))?;
        let reason = format!("`{}` can score {SMALLEST_TOP} and more", context.name(&member.0));
        Some(warning(span, value, &reason, 100.0))
    };
    floor.into_iter().chain(group.margin).filter_map(stray).collect()
}

pub fn warning(span: Span, value: f64, reason: &str, whole: f64) -> Diagnostic {
    let message = format!("`{}%` is {}, but {reason}", figure(value * 100.0), figure(value));
    RULE.warning(span, message).with_help(format!("write `{}`", figure(value * whole)))
}
