//! A map as the page draws it.

use temperament_tools::sweep::{Axis, Map, Row, Subject};

use crate::page::{self, AxisKind};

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

fn drawn(axis: &Axis, values: Vec<f64>) -> page::Axis {
    let kind = match axis.subject {
        _ if axis.is_named() => AxisKind::Named,
        Subject::Time => AxisKind::TimeOfDay,
        _ => AxisKind::Number,
    };
    let labels = values.iter().map(|at| axis.label(*at)).collect();
    page::Axis { name: axis.name.clone(), values, labels, kind }
}
