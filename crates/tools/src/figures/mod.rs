//! What a population did: the spread of each figure that a test compares, its worst cases, and the
//! traits that it follows.

mod statistics;

use std::collections::BTreeSet;

use temperament_compiler::Sources;
use temperament_runtime::{Value, text};

pub use statistics::{Driver, Spread, by_individual};

use crate::script::{Case, Expectation, Individual, Series};

/// How many of the worst cases a figure has.
const MOST_WORST: usize = 5;

/// One side of a comparison, or a line that compares no numbers.
pub struct Figure<'a> {
    /// As written. Empty if the figure is whether the line held, as 1 or 0.
    pub text: String,
    pub unit: Unit,
    /// What the line compares it with, where that is always the same.
    pub bounds: Vec<f64>,
    /// `None` if it was never a finite number.
    pub spread: Option<Spread>,
    /// The nearest to failing, or the furthest from holding, each for another agent or seed.
    pub worst: Vec<&'a Case>,
    /// Each rolled trait that varies, the strongest first.
    pub drivers: Vec<Driver>,
    series: &'a Series,
    side: usize,
}

/// How a figure is written, which is how its test writes what it is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Number,
    Percent,
    Duration,
}

/// One for each side that varies, or else for the first.
pub fn figures<'a>(expectation: &'a Expectation, sources: &Sources) -> Vec<Figure<'a>> {
    let mut figures: Vec<Figure<'a>> = Vec::new();
    for series in expectation.series.iter().filter(|series| !series.cases().is_empty()) {
        let texts = series.comparison.map(|(_, sides)| sides.map(|it| sources.one_line(it)));
        let texts = texts.unwrap_or_default();
        let fixed = [0, 1].map(|side| constant(series, side));
        let is_literal = |side: usize| texts[side].starts_with(|it: char| it.is_ascii_digit());
        let sides: &[usize] = match fixed {
            [None, None] => &[0, 1],
            [Some(_), None] => &[1],
            [Some(_), Some(_)] if is_literal(0) && !is_literal(1) => &[1],
            [_, Some(_)] => &[0],
        };
        for &side in sides {
            // `a >= 7 and a <= 9` is about one figure.
            let known = figures.iter().position(|figure| figure.text == texts[side]);
            let index = known.unwrap_or_else(|| {
                figures.push(Figure::new(texts[side].clone(), Unit::of(&texts), series, side));
                figures.len() - 1
            });
            let figure = &mut figures[index];
            let offsets = series.within().map_or(vec![0.0], |within| vec![-within, within]);
            let bound = fixed[1 - side].filter(|it| it.is_finite() && series.comparison.is_some());
            figure.bounds.extend(offsets.iter().filter_map(|offset| Some(bound? + offset)));
            if side == figure.side {
                figure.worst = worst(
                    series.extremes().iter().chain(series.cases()).chain(figure.worst.clone()),
                );
            }
        }
    }
    figures
}

impl<'a> Figure<'a> {
    pub fn new(text: String, unit: Unit, series: &'a Series, side: usize) -> Figure<'a> {
        Figure {
            text,
            unit,
            bounds: Vec::new(),
            spread: Spread::of(series, side),
            worst: Vec::new(),
            drivers: statistics::drivers(series.cases(), side),
            series,
            side,
        }
    }

    /// Whether it is a number of the test's, and not only whether the line held.
    pub fn is_number(&self) -> bool {
        self.series.comparison.is_some()
    }

    pub fn varies(&self) -> bool {
        constant(self.series, self.side).is_none()
    }

    pub fn cases(&self) -> &'a [Case] {
        self.series.cases()
    }

    /// Of the same expression, where its line was played with another program.
    pub fn spread_in(&self, line: &Expectation) -> Option<Spread> {
        let series = line.series.iter().find(|it| it.comparison == self.series.comparison)?;
        Spread::of(series, self.side)
    }

    pub fn side(&self) -> usize {
        self.side
    }

    pub fn value(&self, case: &Case) -> f64 {
        case.sides[self.side]
    }

    /// `least 4, median 5.02, greatest 6, mean 5.01`.
    pub fn summary(&self) -> String {
        let Some(Spread { least, median, greatest, mean, .. }) = self.spread else {
            return "never a finite number".into();
        };
        let [least, median, greatest, mean] =
            [least, median, greatest, mean].map(|it| self.unit.show(it));
        match self.varies() {
            true => format!("least {least}, median {median}, greatest {greatest}, mean {mean}"),
            false => format!("always {median}"),
        }
    }

    /// `rises with stamina (r = 0.93), falls with lazy (r = -0.4)`, if any trait clearly matters.
    pub fn trend(&self) -> Option<String> {
        let clear =
            self.drivers.iter().filter(|driver| driver.is_clear && *driver.name != self.text);
        let words = clear.take(3).map(|Driver { name, correlation, .. }| {
            let way = match (self.is_number(), *correlation > 0.0) {
                (true, true) => "rises",
                (true, false) => "falls",
                (false, true) => "holds more often",
                (false, false) => "holds less often",
            };
            format!("{way} with {name} (r = {correlation:.2})")
        });
        Some(words.collect::<Vec<_>>().join(", ")).filter(|words| !words.is_empty())
    }
}

impl Unit {
    /// By how any of these expressions is written.
    pub fn of(texts: &[String]) -> Unit {
        let of = |text: &String| {
            let suffix = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
            let is_share = text.starts_with("share(") && text.find(')') == Some(text.len() - 1);
            match suffix {
                _ if is_share => Some(Unit::Percent),
                "elapsed" => Some(Unit::Duration),
                _ if suffix.len() == text.len() => None,
                "%" => Some(Unit::Percent),
                "ms" | "s" | "min" | "h" => Some(Unit::Duration),
                _ => None,
            }
        };
        texts.iter().find_map(of).unwrap_or(Unit::Number)
    }

    pub fn show(self, value: f64) -> String {
        match self {
            Unit::Number => text::brief(value),
            Unit::Percent => format!("{}%", text::significant(value * 100.0, 3)),
            Unit::Duration if value.abs() >= 60.0 => text::duration(value.round()),
            Unit::Duration => text::duration(value),
        }
    }
}

impl Individual {
    /// `seed 12, ann: lazy true, stamina 4.1`.
    pub fn describe(&self) -> String {
        let name = self.name.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
        let colon = if self.traits.is_empty() { "" } else { ": " };
        format!("seed {}{name}{colon}{}", self.seed, self.describe_traits())
    }

    pub fn describe_traits(&self) -> String {
        let show = |value: Value| text::value(value, text::brief, |_| "");
        let traits = self.traits.iter().map(|(name, value)| format!("{name} {}", show(*value)));
        traits.collect::<Vec<_>>().join(", ")
    }
}

/// The value of a side that is always the same.
fn constant(series: &Series, side: usize) -> Option<f64> {
    let mut values = series.extremes().iter().chain(series.cases()).map(|case| case.sides[side]);
    let first = values.next()?;
    values.all(|value| value == first || value.is_nan() && first.is_nan()).then_some(first)
}

fn worst<'a>(cases: impl Iterator<Item = &'a Case>) -> Vec<&'a Case> {
    let mut cases: Vec<_> = cases.collect();
    let who = |case: &Case| (case.who.seed, case.who.key);
    cases.sort_by(|a, b| {
        a.held.cmp(&b.held).then(a.margin.total_cmp(&b.margin)).then(who(a).cmp(&who(b)))
    });
    let mut known = BTreeSet::new();
    cases.into_iter().filter(|case| known.insert(who(case))).take(MOST_WORST).collect()
}
