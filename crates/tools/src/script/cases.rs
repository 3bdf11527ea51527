//! What each `expect` line found, over all the times that it ran.

use std::sync::Arc;

use temperament_compiler::Span;
use temperament_compiler::script::{Command, Comparison, Condition, Operand, Script};
use temperament_runtime::text;

use super::{Failure, Individual, walk};
use crate::words;

/// The error that `==` allows, relative where the numbers exceed 1.
const TOLERANCE: f64 = 1e-6;
/// A series keeps about this many cases, evenly spaced, and its extremes besides.
const MOST_KEPT: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demand {
    Always,
    /// `in 90% of cases`, from 0 to 1.
    Share(f64),
    Average,
}

/// One `expect` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub span: Span,
    pub demand: Demand,
    pub count: u64,
    pub held: u64,
    /// One for each comparison of numbers in the line, or else one without sides.
    pub series: Vec<Series>,
}

/// The cases of one comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// With its two sides. Under a `not`, it is the opposite of the one that is written.
    pub comparison: Option<(Comparison, [Span; 2])>,
    count: u64,
    /// Of the sides, and of `within`.
    sums: [f64; 2],
    within: Option<f64>,
    /// Every `stride`th case, by seed and then as played.
    kept: Vec<Case>,
    stride: u64,
    /// The cases with the least and the greatest left side, right side and margin.
    extremes: Vec<Case>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub who: Arc<Individual>,
    pub elapsed: f64,
    /// Whether the whole line held.
    pub held: bool,
    pub sides: [f64; 2],
    /// The room that the comparison had to spare. Below 0, how far it was from holding.
    pub margin: f64,
}

impl Demand {
    /// `None` for all but an `expect`.
    pub fn of(command: &Command) -> Option<Demand> {
        match command {
            Command::Expect { cases, .. }
            | Command::ExpectNear { cases, .. }
            | Command::ExpectChoice { cases, .. } => {
                Some(cases.map_or(Demand::Always, Demand::Share))
            }
            Command::ExpectAverage { .. } => Some(Demand::Average),
            _ => None,
        }
    }
}

impl Expectation {
    /// Each line once, with no cases yet.
    pub(super) fn all(script: &Script) -> Vec<Expectation> {
        let mut known = std::collections::BTreeSet::new();
        let lines = walk(&script.statements).into_iter().filter_map(|statement| {
            let demand = Demand::of(&statement.command).filter(|_| known.insert(statement.span))?;
            let compared = comparisons(&statement.command).into_iter();
            let mut series: Vec<_> = compared
                .map(|(how, [left, right])| Series::new(Some((how, [left.span, right.span]))))
                .collect();
            if series.is_empty() {
                series.push(Series::new(None));
            }
            Some(Expectation { span: statement.span, demand, count: 0, held: 0, series })
        });
        lines.collect()
    }

    pub fn passed(&self) -> bool {
        match self.demand {
            Demand::Always => self.held == self.count,
            Demand::Share(share) => is_enough(self.held, self.count, share),
            Demand::Average => self.series.iter().all(|series| {
                let compared = series.comparison.zip(series.means());
                compared.is_some_and(|((how, _), means)| holds(how, means, series.within()))
            }),
        }
    }

    /// `held in 12 of 40 cases (30%)`.
    pub fn verdict(&self) -> String {
        let cases = text::count(self.count as usize, "case");
        match (self.demand, self.series.first().and_then(Series::means)) {
            _ if self.count == 0 => "never ran".into(),
            (Demand::Average, Some(means)) => {
                // Sides that differ must look it.
                let digits = (4..9).find(|digits| {
                    text::significant(means[0], *digits) != text::significant(means[1], *digits)
                });
                let [left, right] = means.map(|it| text::significant(it, digits.unwrap_or(9)));
                format!("averages {left} against {right}, over {cases}")
            }
            _ => format!(
                "held in {} of {cases} ({})",
                self.held,
                words::share(self.held, self.count)
            ),
        }
    }

    /// A plain `expect` stops its seed instead.
    pub(super) fn failure(&self) -> Option<Box<Failure>> {
        (self.demand != Demand::Always && !self.passed()).then(|| {
            let mut failure = Failure::new(self.span, format!("this {}", self.verdict()));
            failure.is_overall = true;
            failure
        })
    }

    /// Adds the same line's cases from a later seed.
    pub(super) fn absorb(&mut self, later: Expectation) {
        self.count += later.count;
        self.held += later.held;
        self.series.iter_mut().zip(later.series).for_each(|(own, later)| own.absorb(later));
    }
}

impl Series {
    fn new(comparison: Option<(Comparison, [Span; 2])>) -> Series {
        let (kept, extremes) = (Vec::new(), Vec::new());
        Series { comparison, count: 0, sums: [0.0; 2], within: None, kept, stride: 1, extremes }
    }

    /// All of them, or an even sample if they are very many.
    pub fn cases(&self) -> &[Case] {
        &self.kept
    }

    /// The cases with the least and greatest sides and margin, which a sample may lack.
    pub fn extremes(&self) -> &[Case] {
        &self.extremes
    }

    pub fn means(&self) -> Option<[f64; 2]> {
        (self.count > 0).then(|| self.sums.map(|sum| sum / self.count as f64))
    }

    /// The mean of its `within`.
    pub fn within(&self) -> Option<f64> {
        self.within.map(|sum| sum / self.count as f64)
    }

    pub(super) fn add(&mut self, case: Case, within: Option<f64>) {
        self.sum(case.sides, within);
        self.note_extreme(&case);
        if self.count.is_multiple_of(self.stride) {
            self.kept.push(case);
            self.thin();
        }
        self.count += 1;
    }

    fn absorb(&mut self, later: Series) {
        self.sum(later.sums, later.within);
        later.extremes.iter().for_each(|case| self.note_extreme(case));
        while self.stride < later.stride {
            self.halve();
        }
        let numbered = (self.count / later.stride..).zip(later.kept);
        let ratio = self.stride / later.stride;
        self.kept.extend(numbered.filter(|(at, _)| at.is_multiple_of(ratio)).map(|(_, it)| it));
        self.count += later.count;
        self.thin();
    }

    fn sum(&mut self, sides: [f64; 2], within: Option<f64>) {
        self.sums = [self.sums[0] + sides[0], self.sums[1] + sides[1]];
        self.within = within.map(|it| it + self.within.unwrap_or(0.0)).or(self.within);
    }

    fn note_extreme(&mut self, case: &Case) {
        let measures = |it: &Case| {
            let [left, right] = it.sides;
            [left, -left, right, -right, it.margin]
        };
        self.extremes.resize_with(measures(case).len(), || case.clone());
        for (index, extreme) in self.extremes.iter_mut().enumerate() {
            let known = measures(extreme)[index];
            if measures(case)[index] < known || known.is_nan() {
                *extreme = case.clone();
            }
        }
    }

    fn thin(&mut self) {
        while self.kept.len() > MOST_KEPT {
            self.halve();
        }
    }

    fn halve(&mut self) {
        self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
        self.stride *= 2;
    }
}

/// The comparisons of numbers in an `expect`, each as it must come out.
pub(super) fn comparisons(command: &Command) -> Vec<(Comparison, [&Operand; 2])> {
    match command {
        Command::Expect { parts, .. } => comparisons_in(parts, false),
        Command::ExpectNear { left, right, .. } => vec![(Comparison::Equal, [left, right])],
        Command::ExpectAverage { left, comparison, right, .. } => {
            vec![(*comparison, [left, right])]
        }
        _ => Vec::new(),
    }
}

fn comparisons_in(condition: &Condition, is_negated: bool) -> Vec<(Comparison, [&Operand; 2])> {
    match condition {
        Condition::Compare { left, comparison, right } => {
            vec![(if is_negated { opposite(*comparison) } else { *comparison }, [left, right])]
        }
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().flat_map(|part| comparisons_in(part, is_negated)).collect()
        }
        Condition::Not(inner) => comparisons_in(inner, !is_negated),
        Condition::Truth(_) => Vec::new(),
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::GreaterOrEqual,
        Comparison::LessOrEqual => Comparison::Greater,
        Comparison::Greater => Comparison::LessOrEqual,
        Comparison::GreaterOrEqual => Comparison::Less,
    }
}

/// Whether so many cases are at least that share. A line that never ran has too few.
pub fn is_enough(held: u64, count: u64, share: f64) -> bool {
    // 7 of 100 is `7%`, though that is stored as a little more.
    count > 0 && held as f64 / count as f64 >= share * (1.0 - 4.0 * f64::EPSILON)
}

/// As `on average` compares its means. A sum rounds, so sides as near as that are the same.
pub fn holds(comparison: Comparison, [a, b]: [f64; 2], within: Option<f64>) -> bool {
    let is_same = a == b || (a - b).abs() <= 1e-10 * a.abs().min(b.abs());
    match comparison {
        Comparison::Equal => within.map_or(near(a, b), |allowed| is_within(a, b, allowed)),
        Comparison::NotEqual => !near(a, b),
        Comparison::Less => a < b && !is_same,
        Comparison::LessOrEqual => a < b || is_same,
        Comparison::Greater => a > b && !is_same,
        Comparison::GreaterOrEqual => a > b || is_same,
    }
}

/// A side that is NaN is as far from holding as can be.
pub(super) fn margin(comparison: Comparison, [a, b]: [f64; 2], within: Option<f64>) -> f64 {
    let gap = if a == b { 0.0 } else { a - b };
    match comparison {
        _ if gap.is_nan() => f64::NEG_INFINITY,
        Comparison::Equal => within.unwrap_or(0.0) - gap.abs(),
        Comparison::NotEqual => gap.abs(),
        Comparison::Less | Comparison::LessOrEqual => -gap,
        Comparison::Greater | Comparison::GreaterOrEqual => gap,
    }
}

pub(super) fn near(a: f64, b: f64) -> bool {
    a == b || (a - b).is_finite() && (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0)
}

/// `1.1 == 1 within 0.1` holds, though the subtraction rounds up.
fn is_within(a: f64, b: f64, allowed: f64) -> bool {
    let rounding = 4.0 * f64::EPSILON * a.abs().max(b.abs());
    a == b || (a - b).is_finite() && (a - b).abs() <= allowed + rounding
}
