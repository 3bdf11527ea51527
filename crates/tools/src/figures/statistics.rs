//! The spread of a figure, and how closely it follows each trait.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use temperament_runtime::{Key, Value};

use crate::script::{Case, Series};

/// Student's t beyond which a correlation is named. Chance passes it about once in a thousand.
const CLEAR: f64 = 3.5;
const FEWEST_INDIVIDUALS: usize = 8;

/// Of the cases that are finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub least: f64,
    /// A tenth of the cases lie below it.
    pub low: f64,
    pub median: f64,
    /// A tenth lie above it.
    pub high: f64,
    pub greatest: f64,
    pub mean: f64,
}

/// A trait, and how closely a figure follows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Driver {
    pub name: Arc<str>,
    /// Pearson's, from -1 to 1.
    pub correlation: f64,
    /// Whether chance alone would hardly give so strong a one.
    pub is_clear: bool,
    pub is_bool: bool,
}

impl Spread {
    pub fn of(series: &Series, side: usize) -> Option<Spread> {
        let finite = |cases: &[Case]| -> Vec<f64> {
            cases.iter().map(|case| case.sides[side]).filter(|it| it.is_finite()).collect()
        };
        let mut values = finite(series.cases());
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let at = |share: f64| {
            let place = share * last as f64;
            let [below, above] = [place.floor(), place.ceil()].map(|it| values[it as usize]);
            if below == above {
                below
            } else {
                below * (1.0 - place.fract()) + above * place.fract()
            }
        };
        let extremes = finite(series.extremes());
        let exact = series.means().map(|means| means[side]).filter(|mean| mean.is_finite());
        Some(Spread {
            least: extremes.iter().copied().fold(values[0], f64::min),
            low: at(0.1),
            median: at(0.5),
            high: at(0.9),
            greatest: extremes.iter().copied().fold(values[last], f64::max),
            mean: exact.unwrap_or_else(|| mean(values.iter().copied())),
        })
    }
}

/// For each agent of each seed that has the trait: its first case, the trait, and the mean of its
/// figure. One agent's cases are not independent, so they count as one.
pub fn by_individual<'a>(cases: &'a [Case], side: usize, name: &str) -> Vec<(&'a Case, [f64; 2])> {
    let mut groups = BTreeMap::<(u64, Key), Vec<(&Case, f64)>>::new();
    for case in cases.iter().filter(|case| case.sides[side].is_finite()) {
        let value = case.who.traits.iter().find(|(own, _)| **own == *name).map(|it| it.1);
        let value = match value {
            Some(Value::Number(number)) => number,
            Some(Value::Bool(truth)) => f64::from(u8::from(truth)),
            _ => continue,
        };
        groups.entry((case.who.seed, case.who.key)).or_default().push((case, value));
    }
    let point = |group: Vec<(&'a Case, f64)>| {
        let figure = mean(group.iter().map(|(case, _)| case.sides[side]));
        (group[0].0, [mean(group.iter().map(|(_, value)| *value)), figure])
    };
    groups.into_values().map(point).collect()
}

pub(super) fn drivers(cases: &[Case], side: usize) -> Vec<Driver> {
    let traits = cases.iter().flat_map(|case| &case.who.traits);
    let traits: BTreeMap<_, _> =
        traits.map(|(name, it)| (name, matches!(it, Value::Bool(_)))).collect();
    let driver = |(name, is_bool): (&Arc<str>, bool)| {
        let points: Vec<_> = by_individual(cases, side, name).into_iter().map(|it| it.1).collect();
        let r = correlation(&points)?;
        let is_clear = points.len() >= FEWEST_INDIVIDUALS
            && r * r * (points.len() - 2) as f64 > CLEAR * CLEAR * (1.0 - r * r);
        Some(Driver { name: name.clone(), correlation: r, is_clear, is_bool })
    };
    let mut drivers: Vec<_> = traits.into_iter().filter_map(driver).collect();
    drivers.sort_by(|a, b| b.correlation.abs().total_cmp(&a.correlation.abs()));
    drivers
}

/// `None` unless both vary.
fn correlation(points: &[[f64; 2]]) -> Option<f64> {
    let first = points.first()?;
    let varies = |axis: usize| points.iter().any(|point| point[axis] != first[axis]);
    let means = [0, 1].map(|axis| mean(points.iter().map(|point| point[axis])));
    let moment = |a: usize, b: usize| -> f64 {
        points.iter().map(|point| (point[a] - means[a]) * (point[b] - means[b])).sum()
    };
    let r = moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt();
    (varies(0) && varies(1) && r.is_finite()).then(|| r.clamp(-1.0, 1.0))
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
