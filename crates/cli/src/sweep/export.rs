//! A map as CSV, and as the page draws it.

use std::path::PathBuf;

use temperament::disk;

use super::axis::{Axis, Subject};
use super::{Map, Row};
use crate::page::{self, AxisKind, as_text};
use crate::words;

/// After those of the axes.
const COLUMNS: [&str; 3] = ["choice", "score", "threshold"];

/// Rain tables are CSV files too, so only an earlier sweep is replaced.
pub fn csv_path(text: &str) -> Result<PathBuf, String> {
    let path = page::report_path(text)?;
    let old = disk::read_stored(&path).unwrap_or_default();
    let header = old.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let header = String::from_utf8_lossy(header);
    match old.trim_ascii().is_empty() || COLUMNS.iter().all(|column| header.contains(column)) {
        true => Ok(path),
        false => Err("this file holds something other than a sweep; name another".into()),
    }
}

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
            let rest = [
                as_text(&winner.choice).into_owned(),
                words::number(winner.score),
                threshold.into(),
            ];
            csv.write_record(spot.chain(rest))?;
        }
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}

pub fn picture(map: &Map) -> page::Map {
    let ups = || map.rows.iter().map(|row| row.up).collect();
    let winners = map.rows.iter().flat_map(|row| &row.winners);
    let thresholds = |(index, row): (usize, &Row)| {
        let pairs = row.stretches.windows(2).filter(|_| !map.across.is_named());
        let thresholds = pairs.map(|pair| page::Threshold {
            row: index,
            at: pair[1].from,
            label: map.across.label(pair[1].from),
            before: pair[0].winner.choice.clone(),
            after: pair[1].winner.choice.clone(),
        });
        thresholds.collect::<Vec<_>>()
    };
    page::Map {
        across: drawn(&map.across, map.columns.clone()),
        up: map.up.as_ref().map(|up| drawn(up, ups())),
        winners: winners.map(|winner| winner.choice.clone()).collect(),
        thresholds: map.rows.iter().enumerate().flat_map(thresholds).collect(),
    }
}

fn cell(axis: &Axis, at: f64) -> String {
    match axis.is_named() || axis.subject == Subject::Time {
        true => axis.label(at),
        false => words::number(at),
    }
}

fn drawn(axis: &Axis, values: Vec<f64>) -> page::Axis {
    let kind = match axis.subject {
        _ if axis.is_named() => AxisKind::Named,
        Subject::Time => AxisKind::TimeOfDay,
        _ => AxisKind::Number,
    };
    let labels = values.iter().map(|at| axis.label(*at)).collect();
    page::Axis { name: axis.name.clone(), values, labels, kind }
}
