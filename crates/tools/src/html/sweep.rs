//! The page of a sweep: which choice wins where, and why.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use temperament_compiler::Sources;
use temperament_runtime::text;

use super::document::{self, Heading};
use super::pack::{Explanations, Packer};
use super::priority::prioritize;
use crate::script;
use crate::sweep::{Axis, Map, Row, Subject, Sweep};

/// The most cells that are explained.
const MOST_EXPLAINED: usize = 6_000;

/// As many cells are explained as the page has room for.
pub fn sweep(sweep: &mut Sweep<'_>, sources: &Sources) -> String {
    let Sweep { map, test, subject, remarks, explainer } = sweep;
    let names = map.choices();
    let indexes: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    // The row and the value of a spot in each stretch that lies between two columns.
    let mut between = Vec::new();
    let rows = map.rows.iter().enumerate().map(|(index, row)| match map.across.is_named() {
        true => named_stretches(map, row, &indexes),
        false => stretches(map, row, &indexes, |at| between.push((index, at))),
    });
    let rows: Json = rows.collect();

    let winners = map.rows.iter().flat_map(|row| &row.winners);
    let cells: Vec<usize> = winners.map(|winner| indexes[winner.choice.as_str()]).collect();
    let columns = map.columns.len().max(1);
    let spot = |cell: usize| match cell.checked_sub(cells.len()) {
        Some(index) => between[index],
        None => (cell / columns, map.columns[cell % columns]),
    };
    let mut lists = notable(&cells, columns, names.len());
    lists.push(((cells.len()..cells.len() + between.len()).collect(), 1));
    let mut picked: Vec<_> = prioritize(lists, MOST_EXPLAINED).into_iter().collect();
    picked.sort_unstable_by_key(|(_, priority)| *priority);
    let mut explanations = Explanations::default();
    for (cell, priority) in picked {
        let (row, at) = spot(cell);
        if explanations.has_room_for(priority)
            && let Some(explanation) = explainer.explain(map, at, map.rows[row].up)
        {
            explanations.offer(priority, cell, 40, (row, at), &explanation);
        }
    }

    let mut pack = Packer::default();
    let explained = (explanations.into_kept())
        .map(|((row, at), why)| json!({ "row": row, "at": at, "why": pack.explanation(&why) }));
    let explained: Json = explained.collect();
    let data = json!({
        "across": axis(&map.across, map.columns.clone()),
        "up": map.up.as_ref().map(|up| axis(up, map.rows.iter().map(|row| row.up).collect())),
        "names": names,
        "rows": rows,
        "explained": explained,
        "texts": pack.into_texts(),
    });
    let heading = Heading {
        title: test.name.clone(),
        source: format!("{} · {subject}", script::place(sources, test.span)),
        remarks: remarks.clone(),
        ..Heading::default()
    };
    document::sweep(&heading, &data)
}

/// `between` is told of a value inside each stretch that holds no column.
fn stretches(
    map: &Map,
    row: &Row,
    indexes: &HashMap<&str, usize>,
    mut between: impl FnMut(f64),
) -> Json {
    let axis = &map.across;
    let first_column = |index: usize| match row.stretches.get(index) {
        Some(it) => {
            map.columns.partition_point(|at| *at < it.from || *at == it.from && !it.is_inclusive)
        }
        None => map.columns.len(),
    };
    let stretches = row.stretches.iter().enumerate().map(|(index, stretch)| {
        let inside = (first_column(index) >= first_column(index + 1)).then(|| {
            let to = row.stretches.get(index + 1).map_or(axis.high, |next| next.from);
            let at = shortest_between(stretch.from, to);
            between(at);
            // The axis would round a number onto the stretch's edge.
            let is_time = matches!(axis.subject, Subject::Time | Subject::Wait);
            json!({ "at": at, "label": if is_time { axis.label(at) } else { text::number(at) } })
        });
        let is_alone = row.stretches.len() == 1;
        json!({
            "from": stretch.from,
            "start": stretch.start(axis, false),
            "words": if is_alone { "everywhere".into() } else { stretch.start(axis, true) },
            "winner": indexes[stretch.winner.choice.as_str()],
            "column": first_column(index),
            "inside": inside,
        })
    });
    stretches.collect()
}

/// Each name of the axis is a stretch of its own.
fn named_stretches(map: &Map, row: &Row, indexes: &HashMap<&str, usize>) -> Json {
    let stretches =
        map.columns.iter().zip(&row.winners).enumerate().map(|(column, (at, winner))| {
            json!({
                "from": at,
                "start": "",
                "words": format!("when {} is {}", map.across.name, map.across.label(*at)),
                "winner": indexes[winner.choice.as_str()],
                "column": column,
                "inside": null,
            })
        });
    stretches.collect()
}

/// The middle, with as few digits as keep it inside.
fn shortest_between(from: f64, to: f64) -> f64 {
    let middle = from.midpoint(to);
    let mut rounded = (1..=9).filter_map(|it| format!("{middle:.0$e}", it - 1).parse().ok());
    rounded.find(|at| from < *at && *at < to).unwrap_or(middle)
}

fn axis(axis: &Axis, values: Vec<f64>) -> Json {
    let kind = match axis.subject {
        _ if axis.is_named() => "named",
        Subject::Time => "timeOfDay",
        _ => "number",
    };
    let labels: Vec<_> = values.iter().map(|at| axis.label(*at)).collect();
    json!({ "name": axis.name, "values": values, "labels": labels, "kind": kind })
}

/// Each winner's cells that touch another's, and then all cells, more sparingly.
fn notable(cells: &[usize], columns: usize, winners: usize) -> Vec<(Vec<usize>, usize)> {
    let mut lists = vec![(Vec::new(), 1); winners];
    for (cell, winner) in cells.iter().enumerate() {
        let beside = [cell.checked_sub(1), Some(cell + 1)]
            .map(|it| it.filter(|it| it / columns == cell / columns));
        let neighbours =
            beside.into_iter().chain([cell.checked_sub(columns), Some(cell + columns)]);
        if neighbours.flatten().any(|other| cells.get(other).is_some_and(|it| it != winner)) {
            lists[*winner].0.push(cell);
        }
    }
    // Halving row by row would favour a few columns when their number is a power of two.
    let mut all: Vec<usize> = (0..cells.len()).collect();
    all.sort_by_key(|cell| z_order(cell % columns, cell / columns));
    lists.push((all, 1));
    lists
}

/// Interleaves the bits, so that cells which are near in this order are near on the map.
fn z_order(column: usize, row: usize) -> u64 {
    let spaced =
        |value: usize| (0..32).map(|bit| (value as u64 >> bit & 1) << (2 * bit)).sum::<u64>();
    spaced(column) | spaced(row) << 1
}
