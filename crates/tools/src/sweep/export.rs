//! A map as CSV.

use temperament_runtime::text;

use super::axis::{Axis, Subject};
use super::{Map, Plot};
use crate::figures::Spread;

/// After those of the axes.
const COLUMNS: [&str; 3] = ["choice", "score", "threshold"];

/// A record for each sample and each threshold, in order.
pub fn csv(map: &Map) -> csv::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let names = [&map.across].into_iter().chain(&map.up).map(|axis| axis.name.as_str());
    csv.write_record(names.chain(COLUMNS))?;
    for row in &map.rows {
        let samples = map.columns.iter().zip(&row.winners).map(|(at, winner)| (*at, winner, ""));
        let thresholds = row.stretches.iter().skip(1).filter(|_| !map.across.is_named());
        let thresholds = thresholds
            .map(|it| (it.from, &it.winner, if it.is_inclusive { "from" } else { "above" }));
        let mut records: Vec<_> = samples.chain(thresholds).collect();
        records.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (at, winner, threshold) in records {
            let spot = map.spot(at, row.up).into_iter().map(|(axis, at)| cell(axis, at));
            let rest = [winner.choice.clone(), text::number(winner.score), threshold.into()];
            csv.write_record(spot.chain(rest))?;
        }
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}

/// A record for each value, or pair of values.
pub fn outcome_csv(plot: &Plot<'_>) -> csv::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let names = plot.axes.iter().map(|axis| axis.name.as_str());
    csv.write_record(names.chain(["least", "median", "greatest", "mean", "p10", "p90", "cases"]))?;
    for sample in &plot.samples {
        let spot = plot.axes.iter().zip(&sample.at).map(|(axis, at)| cell(axis, *at));
        let figures = sample.spread.map(|Spread { least, low, median, high, greatest, mean }| {
            [least, median, greatest, mean, low, high].map(text::number)
        });
        csv.write_record(
            spot.chain(figures.unwrap_or_default()).chain([sample.cases.to_string()]),
        )?;
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}

fn cell(axis: &Axis, at: f64) -> String {
    match axis.is_named() || axis.subject == Subject::Time {
        true => axis.label(at),
        false => text::number(at),
    }
}
