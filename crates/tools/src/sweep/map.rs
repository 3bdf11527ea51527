//! Maps which choice wins where, and finds the thresholds between them by bisection.

use std::collections::{BTreeMap, BTreeSet};

use super::axis::Axis;
use super::scene::{Scene, Winner};
use crate::situation::rounded;
use crate::{Monitor, Result};

/// Bisection stops at this share of the axis.
const RESOLUTION: f64 = 1e-10;
/// Bounds the search where the choice flips without end.
const MOST_FLIPS_IN_A_STEP: usize = 8;

pub struct Map {
    pub across: Axis,
    pub up: Option<Axis>,
    /// Where `across` is sampled.
    pub columns: Vec<f64>,
    /// By rising `up`. Without that there is one.
    pub rows: Vec<Row>,
}

pub struct Row {
    pub up: f64,
    /// One for each column.
    pub winners: Vec<Winner>,
    /// The first starts where the axis does; each other starts at a threshold.
    pub stretches: Vec<Stretch>,
}

pub struct Stretch {
    pub from: f64,
    /// Whether it wins at `from` itself, and not only above.
    pub is_inclusive: bool,
    pub winner: Winner,
}

impl Stretch {
    /// `from bravery 66.7`, `above distance 20`, or the same without the name.
    pub fn start(&self, axis: &Axis, is_named: bool) -> String {
        let word = if self.is_inclusive { "from" } else { "above" };
        let name = if is_named { format!("{} ", axis.name) } else { String::new() };
        format!("{word} {name}{}", axis.label(self.from))
    }
}

impl Map {
    pub(super) fn survey(
        scene: &mut Scene,
        across: Axis,
        up: Option<Axis>,
        steps: Option<u32>,
        monitor: Monitor<'_>,
    ) -> Result<Map> {
        let ups = up.as_ref().map_or(vec![0.0], |up| up.samples(steps));
        let mut map = Map { columns: across.samples(steps), across, up, rows: Vec::new() };
        let all = ups.len() * map.columns.len();
        for up in ups {
            let mut winner = |at| scene.winner(&map.spot(at, up));
            let mut row = Row { up, winners: Vec::new(), stretches: Vec::new() };
            for (column, &at) in map.columns.iter().enumerate() {
                let done = map.rows.len() * map.columns.len() + column;
                monitor.count("sweep", done as u64, all as u64)?;
                let here = winner(at);
                match row.winners.last() {
                    Some(last) if last.choice == here.choice => {}
                    Some(last) if !map.across.is_named() => {
                        let low = (map.columns[column - 1], last.clone());
                        let high = (at, here.clone());
                        row.stretches.extend(flips(&map.across, low, high, &mut winner));
                    }
                    _ => row.stretches.push(Stretch {
                        from: at,
                        is_inclusive: true,
                        winner: here.clone(),
                    }),
                }
                row.winners.push(here);
            }
            map.rows.push(row);
        }
        Ok(map)
    }

    pub fn spot(&self, across: f64, up: f64) -> Vec<(&Axis, f64)> {
        [(&self.across, across)]
            .into_iter()
            .chain(self.up.as_ref().map(|axis| (axis, up)))
            .collect()
    }

    /// Every choice that wins somewhere, in the order of first appearance.
    pub fn choices(&self) -> Vec<&str> {
        let mut known = BTreeSet::new();
        let stretches = self.rows.iter().flat_map(|row| &row.stretches);
        stretches.map(|it| it.winner.choice.as_str()).filter(|it| known.insert(*it)).collect()
    }

    /// Each choice, and a spot where it wins: across, and up.
    pub fn typical_spots(&self) -> Vec<(&str, f64, f64)> {
        let mut spots = BTreeMap::<&str, Vec<_>>::new();
        for row in &self.rows {
            for (stretch, at) in row.stretches.iter().zip(self.middles(row)) {
                spots.entry(&stretch.winner.choice).or_default().push((at, row.up));
            }
        }
        let typical = |choice| {
            let (across, up) = spots[choice][spots[choice].len() / 2];
            (choice, across, up)
        };
        self.choices().into_iter().map(typical).collect()
    }

    /// A spot well inside each of a row's stretches.
    fn middles(&self, row: &Row) -> Vec<f64> {
        let ends = row.stretches.iter().skip(1).map(|next| next.from).chain([self.across.high]);
        let middle = |(stretch, end): (&Stretch, f64)| match self.across.is_named() {
            true => stretch.from,
            false => stretch.from.midpoint(end),
        };
        row.stretches.iter().zip(ends).map(middle).collect()
    }
}

/// The stretches that begin between two neighbouring samples, whose winners differ.
fn flips(
    axis: &Axis,
    (mut low, mut before): (f64, Winner),
    (end, last): (f64, Winner),
    winner: &mut impl FnMut(f64) -> Winner,
) -> Vec<Stretch> {
    let resolution =
        ((axis.high - axis.low) * RESOLUTION).max(end.abs().max(low.abs()) * 4.0 * f64::EPSILON);
    let start = low;
    let mut stretches = Vec::new();
    while before.choice != last.choice {
        let mut high = end;
        let mut after = last.clone();
        let is_last_try = stretches.len() + 1 == MOST_FLIPS_IN_A_STEP;
        while high - low > resolution.max(f64::MIN_POSITIVE) {
            let middle = low.midpoint(high);
            let found = winner(middle);
            match found.choice == before.choice || is_last_try && found.choice != last.choice {
                true => low = middle,
                false => {
                    high = middle;
                    after = found;
                }
            }
        }
        // A threshold is most often a number that somebody typed.
        let short = [0.0].into_iter().chain((1..=9).map(|digits| rounded(high, digits)));
        let mut short = short.filter(|it| (low - resolution..=high + resolution).contains(it));
        let (from, is_inclusive) = match short.find(|it| (start..=end).contains(it)) {
            Some(from) => (from, winner(from).choice == after.choice),
            None => (high, true),
        };
        stretches.push(Stretch { from, is_inclusive, winner: after.clone() });
        low = high;
        before = after;
    }
    stretches
}
