//! Whatever looks like data, among all that a sheet which loads has had passed over: the insides of
//! quotes, the rows above the header, the corner, asides, and the columns under no tank.

use super::layout::Layout;
use super::{Known, mistakes, quotes};
use crate::diagnostic::{Diagnostic, Span};
use crate::sheet::grid::{DELIMITERS, Field, Row};
use crate::sheet::{number, shown, unread_cell};
use crate::suggest::loosely;
use std::collections::{BTreeMap, BTreeSet};

pub fn warnings(layout: &Layout, known: Known) -> impl Iterator<Item = Diagnostic> {
    let quoted = layout.grid.quotes.iter().filter_map(move |it| quotes::warning(it, layout, known));
    let quoted: Vec<_> = quoted.collect();
    let swallowed: Vec<Span> = quoted.iter().map(|it| it.span).collect();
    let is_new = move |warning: &Diagnostic| {
        let next = swallowed.partition_point(|it| it.end <= warning.span.start);
        swallowed.get(next).is_none_or(|it| it.start >= warning.span.end)
    };
    let above = layout.above().iter().filter_map(move |row| above_header(row, layout, known));
    let asides = layout.body().iter().filter(move |row| layout.is_aside(row, known));
    let rows = above.chain(asides.filter_map(move |row| aside(row, layout, known))).filter(is_new);
    quoted.into_iter().chain(rows).chain(corner(layout, known)).chain(columns(layout, known))
}

fn above_header(row: &Row, layout: &Layout, known: Known) -> Option<Diagnostic> {
    let numbers = || row.fields.iter().filter(|it| number::is_like(it.text()));
    let values = || numbers().filter(|it| layout.is_under_tank(it.column, known));
    // Not `Version,2`, nor a row that numbers the columns.
    let is_named = row.at(layout.labels).is_some_and(|it| !number::is_like(it.text()));
    let is_data = (row.texts().any(known.is_event) && numbers().next().is_some())
        || values().any(|it| number::is_percentage(it.text()))
        || (is_named && values().count() > 1);
    if is_data {
        let message = "this row is above the header, so it isn't read";
        let warning = unread_cell(row.span, message, "move the header above it");
        return Some(mistakes::moving(warning, &layout.grid, layout.header(), row));
    }
    // A title may be a tank's name.
    let is_header = || row.fields.len() > 1 || layout.is_under_tank(row.fields[0].column, known);
    let packed = row.fields.iter().find_map(|field| packed_row(field, layout, known));
    packed.or_else(|| other_header(row, layout, known).filter(|_| is_header()))
}

/// A header that has no cell above the events puts each value under the next tank.
fn corner(layout: &Layout, known: Known) -> Option<Diagnostic> {
    let header = layout.header();
    let corner = header.at(layout.labels).filter(|it| (known.is_tank)(it.text()))?;
    let name = loosely(corner.text());
    if layout.body().is_empty() || header.texts().filter(|it| loosely(it) == name).count() > 1 {
        return None;
    }
    let message = format!(
        "`{}` stands above the events, so it gets no rain, and its values may go to the next tank",
        corner.name
    );
    let help = "start the header with a cell for the events, such as `event`";
    let start = Span { end: header.span.start, ..header.span };
    let cell = format!("event{}", layout.grid.delimiter);
    let warning = unread_cell(corner.name.span, message, help);
    Some(if layout.labels == 0 { warning.with_fix(start, cell) } else { warning })
}

fn aside(row: &Row, layout: &Layout, known: Known) -> Option<Diagnostic> {
    let first = &row.fields[0];
    let figure = || {
        let message = format!("`{}` has no event, so it isn't read", shown(first.text()));
        number::is_near_percentage(first.text()).then(|| {
            unread_cell(first.name.span, message, "move it to an event's row, or clear it")
        })
    };
    other_header(row, layout, known).or_else(|| packed_row(first, layout, known)).or_else(figure)
}

/// A row that puts a tank where the header has something else.
fn other_header(row: &Row, layout: &Layout, known: Known) -> Option<Diagnostic> {
    // Alone among the events, a tank's name is a subtitle.
    let has_several = known.tanks_in(row) > 1;
    let differs = |field: &&Field| {
        let heading = layout.header().at(field.column);
        (known.is_tank)(field.text())
            && (field.column != layout.labels || has_several)
            && heading.is_none_or(|it| loosely(it.text()) != loosely(field.text()))
    };
    let field = row.fields.iter().find(differs)?;
    let message = format!("`{}` isn't read as a heading: a sheet has one header", field.name);
    let help = "give each tank one column, under the header, and remove this row";
    let warning = unread_cell(field.name.span, message, help);
    Some(warning.with_label(layout.header().span, "the header"))
}

/// A whole row in one cell, such as `fed 10% 5%`.
fn packed_row(field: &Field, layout: &Layout, known: Known) -> Option<Diagnostic> {
    let text = field.text();
    let is_gap = |c: char| c.is_whitespace() || "=:%\"".contains(c) || DELIMITERS.contains(&c);
    let parts = text.split(is_gap).filter(|part| !part.is_empty());
    let (numbers, words): (Vec<_>, Vec<_>) = parts.partition(|part| number::is_like(part));
    let cells = || text.split(DELIMITERS);
    // Prose has commas too, so they alone show nothing.
    let is_row = (cells().any(known.is_event) && cells().any(number::is_like))
        || (known.is_event)(&words.join(" "))
        || (text.contains('%') && (words.len() <= 1 || text.contains(['\t', ';', '|'])));
    if numbers.is_empty() || !is_row {
        return None;
    }
    let message = format!("`{}` is all in one cell, so it isn't read", shown(text));
    let help = match layout.grid.delimiter {
        '\t' => "put it below the header, with a tab between its cells".into(),
        mark => format!("put it below the header, with `{mark}` between its cells"),
    };
    Some(unread_cell(field.name.span, message, help))
}

/// One warning for each column that is under no tank, and holds more than remarks or row numbers.
fn columns(layout: &Layout, known: Known) -> Vec<Diagnostic> {
    let mut columns: BTreeMap<usize, Vec<&Field>> = BTreeMap::new();
    let rows = layout.body().iter().filter(|row| !layout.is_aside(row, known));
    for field in rows.flat_map(|row| &row.fields).filter(|it| it.column != layout.labels) {
        columns.entry(field.column).or_default().push(field);
    }
    let has_tanks = layout.header().fields.iter().any(|it| layout.heads_values(it, known));
    columns.retain(|&column, _| !layout.is_under_tank(column, known));

    let warning = |(column, cells): (usize, Vec<&Field>)| {
        let heading = layout.header().at(column);
        let texts = || cells.iter().map(|it| it.text());
        let mut ids = BTreeSet::new();
        let is_value = |text: &str| {
            number::is_near_percentage(text)
                || number::is_like(text) && !(number::is_whole(text) && ids.insert(text.to_owned()))
        };
        let is_events =
            heading.is_some_and(|it| loosely(it.text()) == "event") && texts().all(known.is_event);
        let (message, help) = if is_events {
            let message = "this column isn't read: the events are taken from one to its left";
            (message.into(), "move it to the far left")
        } else if !has_tanks || texts().any(is_value) {
            let message = match heading {
                Some(it) => format!("`{}` is no tank, so its column isn't read", shown(it.text())),
                None => "this column has no heading, so it isn't read".into(),
            };
            (message, "write a tank's name above it, and numbers or percentages in it")
        } else {
            return None;
        };
        Some(unread_cell(heading.unwrap_or(cells[0]).name.span, message, help))
    };
    columns.into_iter().filter_map(warning).collect()
}
