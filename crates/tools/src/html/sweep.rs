//! The page of a sweep: which choice wins where, and why.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use temperament_compiler::Sources;

use super::document::{self, Heading};
use super::pack::{Explanations, Packer};
use super::priority::prioritize;
use crate::script;
use crate::sweep::{Axis, Subject, Sweep};

/// The most cells that are explained.
const MOST_EXPLAINED: usize = 6_000;

/// As many cells are explained as the page has room for.
pub fn sweep(sweep: &mut Sweep<'_>, sources: &Sources) -> String {
    let Sweep { map, test, subject, remarks, explainer } = sweep;
    let columns = map.columns.len().max(1);
    let (mut names, mut indexes) = (Vec::new(), HashMap::new());
    let mut index_of = |winner| {
        *indexes.entry(winner).or_insert_with(|| {
            names.push(winner);
            names.len() - 1
        })
    };
    let cells: Vec<usize> =
        map.rows.iter().flat_map(|row| &row.winners).map(|it| index_of(&it.choice)).collect();

    let picked = prioritize(notable(&cells, columns, names.len()), MOST_EXPLAINED);
    let mut picked: Vec<_> = picked.into_iter().map(|(cell, priority)| (priority, cell)).collect();
    picked.sort_unstable();
    let mut explanations = Explanations::default();
    for (priority, cell) in picked {
        if explanations.has_room_for(priority)
            && let Some(explanation) =
                explainer.explain(map, map.columns[cell % columns], map.rows[cell / columns].up)
        {
            explanations.offer(priority, cell, cell, &explanation);
        }
    }

    let mut pack = Packer::default();
    let explained: Json =
        explanations.into_kept().map(|(cell, why)| json!([cell, pack.explanation(&why)])).collect();
    let thresholds = map.rows.iter().enumerate().flat_map(|(index, row)| {
        let pairs = row.stretches.windows(2).filter(|_| !map.across.is_named());
        pairs.map(move |pair| (index, &pair[0], &pair[1]))
    });
    let thresholds = thresholds.map(|(row, before, after)| {
        let (at, label) = (after.from, map.across.label(after.from));
        let (before, after) = (&before.winner.choice, &after.winner.choice);
        json!({ "row": row, "at": at, "label": label, "before": before, "after": after })
    });
    let data = json!({
        "across": axis(&map.across, map.columns.clone()),
        "up": map.up.as_ref().map(|up| axis(up, map.rows.iter().map(|row| row.up).collect())),
        "names": names,
        "cells": cells,
        "thresholds": thresholds.collect::<Json>(),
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
