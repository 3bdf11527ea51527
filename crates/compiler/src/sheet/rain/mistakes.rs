//! Why a sheet doesn't load.

use super::layout::Layout;
use super::{Known, Table};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::sheet::grid::{Field, Grid, Row};
use crate::sheet::{bad_table, number, shown};

pub fn no_table(file: FileId) -> Diagnostic {
    let help = "it needs a row of tanks, as in `event,fear`, and then a row for each event, as in \
                `bitten,70%`";
    bad_table(Span::new(file, 0..0), "there is no table in this file", help)
}

pub fn no_header(layout: &Layout) -> Option<Diagnostic> {
    let header = &layout.header().fields;
    let help = "add a row above it that names the tanks, as in `event,fear`";
    let is_data = header.iter().all(|it| it.column == layout.labels || number::is_like(it.text()));
    is_data.then(|| bad_table(header[0].name.span, "this table has no header", help))
}

pub fn no_events(layout: &Layout) -> Option<Diagnostic> {
    let is_label = |it: &Field| it.column == layout.labels && !number::is_like(it.text());
    let first = layout.cells().next().filter(|_| !layout.cells().any(is_label))?;
    let help = "start each row with its event, as in `bitten,70%`";
    Some(bad_table(first.name.span, "this table names no events", help))
}

pub fn no_heading(field: &Field, delimiter: char) -> Diagnostic {
    let help = match delimiter {
        ',' => "name a tank above it; if it is the end of a number like `0,5`, write `0.5`",
        _ => "name a tank above it, or clear it",
    };
    bad_table(field.name.span, "this cell has no heading", help)
}

/// The header was sorted along with the rows.
pub fn header_below(grid: &Grid, known: Known) -> Option<Diagnostic> {
    let rows = &grid.rows;
    let has_number = |row: &Row| row.texts().any(number::is_like);
    let first = rows.iter().position(|row| row.texts().any(known.is_event) && has_number(row))?;
    let most = rows[..=first].iter().map(|row| known.tanks_in(row)).max()?;
    let header = rows[first..].iter().find(|row| known.tanks_in(row) > most && !has_number(row))?;
    let error =
        bad_table(header.span, "the header is below some of its rows", "move it above them");
    Some(moving(error, grid, header, &rows[first]))
}

/// Gives a finding the fix that moves a row up, to stand directly above another.
pub fn moving(finding: Diagnostic, grid: &Grid, row: &Row, other: &Row) -> Diagnostic {
    let line_end = &grid.text[other.span.range().end..grid.lines_of(other).range().end];
    let text = [&grid.text[row.span.range()], line_end].concat();
    let above = Span { end: other.span.start, ..other.span };
    finding.with_fix(above, text).with_fix(grid.lines_of(row), "")
}

pub fn transposed(grid: &Grid, known: Known) -> Option<Diagnostic> {
    let rows = &grid.rows;
    let has_number = |row: &Row| row.texts().any(number::is_like);
    let first = rows.iter().position(|row| known.tanks_in(row) > 0 && has_number(row))?;
    let tank = rows[first].fields.iter().find(|it| (known.is_tank)(it.text()))?;
    let is_event = |it: &&Field| it.column > tank.column && (known.is_event)(it.text());
    let event = rows[..first].iter().rev().find_map(|row| row.fields.iter().find(is_event))?;
    let message = "this table has its events across the top, and its tanks down the side";
    let help = format!(
        "swap its rows and columns (Paste Special, Transpose), so that `{}` heads a column and \
         `{}` starts a row",
        tank.name, event.name
    );
    Some(bad_table(event.name.span, message, help))
}

/// Headings such as `Fear (%)`. Dropping the `%` alone would make each cell 100 times too large, so
/// the fix moves it into the cells. The table gets the bare names, so that this is the one error.
pub fn units_in_headings(layout: &Layout, table: &mut Table, known: Known) -> Option<Diagnostic> {
    let mut error: Option<Diagnostic> = None;
    let mut columns = Vec::new();
    for heading in layout.header().fields.iter().filter(|it| !(known.is_tank)(it.text())) {
        let Some(tank) = without_percent(heading.text()).filter(|it| (known.is_tank)(it)) else {
            continue;
        };
        let span = heading.name.span;
        let Ok(index) = table.columns.binary_search_by_key(&span, |it| it.span) else { continue };
        table.columns[index].text = tank.into();
        columns.push(heading.column);
        let found = error.take().unwrap_or_else(|| {
            let message = format!("`{}` has a unit in it", shown(heading.text()));
            let help = format!("write `{tank}`, and put the `%` in each cell below, as in `20%`");
            bad_table(span, message, help)
        });
        error = Some(found.with_fix(span, tank));
    }
    let is_bare = |it: &&Field| {
        columns.binary_search(&it.column).is_ok()
            && number::is_like(it.text())
            && !number::is_percentage(it.text())
    };
    let add_percent = |error: Diagnostic, cell: &Field| {
        // An accountant's bracket goes around the `%` too.
        let end =
            cell.name.span.end - u32::from(layout.grid.text[cell.name.span.range()].ends_with(')'));
        error.with_fix(Span { start: end, end, ..cell.name.span }, "%")
    };
    Some(layout.cells().filter(is_bare).fold(error?, add_percent))
}

/// `Fear` for `Fear (%)`, `Fear [in %]`, `Fear, %` and `% Fear`.
fn without_percent(heading: &str) -> Option<&str> {
    let is_mark = |c: char| c.is_whitespace() || "%％()[],/".contains(c);
    let bare = heading.trim_matches(is_mark);
    let bare = bare.strip_suffix("in").filter(|it| it.ends_with(is_mark)).unwrap_or(bare);
    heading.contains(['%', '％']).then(|| bare.trim_matches(is_mark))
}
