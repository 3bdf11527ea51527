//! The page of a sweep: which choice wins where, and why.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value as Json, json};
use temperament::Explanation;

use super::pack::{Pack, Shelf};
use super::spread::spread;
use super::{Heading, document, save};
use crate::Trouble;
use crate::output::Out;

/// The most cells that are explained.
const MOST_EXPLAINED: usize = 6_000;

pub struct Map {
    pub across: Axis,
    pub up: Option<Axis>,
    /// Row by row, from the first value of `up`.
    pub winners: Vec<String>,
    pub thresholds: Vec<Threshold>,
}

#[derive(Serialize)]
pub struct Axis {
    pub name: String,
    /// Rising. Those of an enum or a truth count from 0.
    pub values: Vec<f64>,
    /// One for each value.
    pub labels: Vec<String>,
    pub kind: AxisKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum AxisKind {
    Number,
    TimeOfDay,
    Named,
}

/// Where the choice flips, along one row.
#[derive(Serialize)]
pub struct Threshold {
    pub row: usize,
    pub at: f64,
    pub label: String,
    pub before: String,
    pub after: String,
}

/// `explain` is given a column and a row. It is asked about as many cells as the page has room for.
pub fn write_map(
    path: &Path,
    heading: &Heading,
    map: &Map,
    out: &mut Out,
    mut explain: impl FnMut(usize, usize) -> Option<Explanation>,
) -> Result<(), Trouble> {
    let columns = map.across.values.len().max(1);
    let (mut names, mut indexes) = (Vec::new(), HashMap::new());
    let mut index_of = |winner| {
        *indexes.entry(winner).or_insert_with(|| {
            names.push(winner);
            names.len() - 1
        })
    };
    let cells: Vec<usize> = map.winners.iter().map(&mut index_of).collect();

    let picked = spread(notable(&cells, columns, names.len()), MOST_EXPLAINED);
    let mut picked: Vec<_> = picked.into_iter().map(|(cell, priority)| (priority, cell)).collect();
    picked.sort_unstable();
    let mut shelf = Shelf::default();
    for (priority, cell) in picked {
        if shelf.has_room_for(priority)
            && let Some(explanation) = explain(cell % columns, cell / columns)
        {
            shelf.offer(priority, cell, cell, &explanation);
        }
    }

    let mut pack = Pack::default();
    let explained: Json =
        shelf.into_kept().map(|(cell, why)| json!([cell, pack.explanation(&why)])).collect();
    let data = json!({
        "across": map.across,
        "up": map.up,
        "names": names,
        "cells": cells,
        "thresholds": map.thresholds,
        "explained": explained,
        "texts": pack.into_texts(),
    });
    save(path, document::sweep(heading, &data).as_bytes(), out)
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
