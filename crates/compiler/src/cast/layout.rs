//! Finds a cast's table in a sheet, and reports whatever looks like data but is left out of it.

use super::ancestry::Ancestry;
use super::cell::is_value;
use super::{Table, spawned_name};
use crate::diagnostic::{Diagnostic, Span};
use crate::sheet::grid::{Grid, Row};
use crate::sheet::quote::{Line, Quote};
use crate::sheet::{bad_table, number, shown, unread_cell};
use crate::source::Source;
use crate::suggest::loosely;
use crate::syntax::lex::is_name;
use std::cmp::Reverse;

/// One way to read the file.
struct Layout<'t> {
    grid: Grid<'t>,
    /// The index of the header among the grid's rows.
    header: usize,
    ancestry: &'t Ancestry<'t>,
}

/// `None` if there is no table, which has then been reported.
pub(super) fn table(
    source: &Source,
    ancestry: &Ancestry,
    report: &mut dyn FnMut(Diagnostic),
) -> Option<Table> {
    if !source.errors.is_empty() {
        return None;
    }
    // The last is for a list of names, which has no delimiter.
    let list = std::iter::once_with(|| Grid::split(source.id, &source.text, ','));
    let grids = Grid::all(source.id, &source.text)
        .chain(list.take(usize::from(!source.text.contains(','))));
    let layouts = grids.filter_map(|grid| Layout::find(grid, ancestry));
    let Some(layout) = layouts.min_by_key(|it| Reverse(fit(it.header(), ancestry))) else {
        let help = "it needs a row of headings, as in `name,nerve`, and then a row for each archetype, as in `Wolf,60`";
        report(bad_table(Span::new(source.id, 0..0), "there is no table in this file", help));
        return None;
    };
    let names = layout.names();
    let strays: Vec<_> = layout.grid.quotes.iter().filter_map(|it| layout.stray(it)).collect();
    if let Some(error) =
        strays.iter().find(|it| it.is_error()).cloned().or_else(|| layout.refusal(names))
    {
        report(error);
        return None;
    }
    strays.into_iter().chain(layout.warnings(names)).for_each(&mut *report);

    let Layout { mut grid, header, .. } = layout;
    let mut rows = grid.rows.split_off(header + 1);
    let header = grid.rows.pop()?;
    rows.retain(|row| !is_repeat(row, &header) && !is_note(row, names));
    Some(Table { header, names, rows, delimiter: Some(grid.delimiter) })
}

/// How much a row looks like the header.
fn fit(row: &Row, ancestry: &Ancestry) -> (usize, bool) {
    (row.texts().filter(|it| ancestry.is_heading(it)).count(), row.fields.len() > 1)
}

fn is_repeat(row: &Row, header: &Row) -> bool {
    row.texts().map(loosely).eq(header.texts().map(loosely))
}

/// A name alone is an heir that inherits everything, so a note is what can't be one.
fn is_note(row: &Row, names: usize) -> bool {
    matches!(&row.fields[..], [only] if only.column == names && !is_name(spawned_name(&only.name).as_str()))
}

impl<'t> Layout<'t> {
    fn find(grid: Grid<'t>, ancestry: &'t Ancestry<'t>) -> Option<Layout<'t>> {
        let header =
            (0..grid.rows.len()).min_by_key(|&at| Reverse(fit(&grid.rows[at], ancestry)))?;
        Some(Layout { grid, header, ancestry })
    }

    fn header(&self) -> &Row {
        &self.grid.rows[self.header]
    }

    fn body(&self) -> impl Iterator<Item = &Row> {
        self.grid.rows[self.header + 1..].iter().filter(|row| !is_repeat(row, self.header()))
    }

    fn is_read(&self, column: usize) -> bool {
        self.header().at(column).is_some_and(|it| self.ancestry.is_heading(it.text()))
    }

    /// The first column that is in use, apart from one that numbers the rows.
    fn names(&self) -> usize {
        let rows = || self.body().filter(|row| row.fields.len() > 1);
        let columns =
            || rows().chain([self.header()]).flat_map(|row| &row.fields).map(|it| it.column);
        let lone =
            self.body().map(|row| row.fields[0].column).min().filter(|_| rows().next().is_none());
        let first = columns().chain(lone).min().unwrap_or(0);
        let is_count = |row: &Row| row.at(first).is_some_and(|it| number::is_whole(it.text()));
        let counts = !self.is_read(first) && rows().next().is_some() && rows().all(is_count);
        let next = columns().filter(|&it| it > first).min();
        next.filter(|&it| counts && !self.is_read(it)).unwrap_or(first)
    }

    /// Why nothing can be read. One cause is more use than all that follows from it.
    fn refusal(&self, names: usize) -> Option<Diagnostic> {
        let header = self.header();
        let corner = header.at(names).filter(|_| self.is_read(names));
        let datum = header.fields.iter().find(|it| {
            it.column != names && !self.is_read(it.column) && is_value(it.text(), self.ancestry)
        });
        let is_bare = header.fields.iter().all(|it| it.column == names || !self.is_read(it.column));
        let (span, message, help) = match (corner, datum.filter(|_| is_bare)) {
            (Some(corner), Some(_)) => (
                corner.name.span,
                "this table has its archetypes across the top, and its traits down the side",
                "swap its rows and columns (Paste Special, Transpose)",
            ),
            (None, Some(datum)) => (
                datum.name.span,
                "this table has no header",
                "add a row above it that names the traits, as in `name,nerve`",
            ),
            (Some(corner), None) if self.body().any(|row| row.width > header.width) => (
                corner.name.span,
                "this heading stands above the names, so each value is under the next heading",
                "start the header with a cell for the names, such as `name`",
            ),
            _ => return None,
        };
        Some(bad_table(span, message, help))
    }

    /// A quote that makes one cell of several cells or rows.
    fn stray(&self, quote: &Quote) -> Option<Diagnostic> {
        let is_datum = |(column, text): &(usize, String)| {
            self.is_read(*column) && is_value(text, self.ancestry)
        };
        let is_row = |line: &Line| {
            line.cells.iter().any(is_datum)
                || (line.cells.len() > 2 && line.cells.len() == self.header().width)
        };
        let lines: Vec<Line> = quote.lines(&self.grid).collect();
        let (first, later) = lines.split_first()?;
        let is_odd = !quote.is_tidy || quote.row_width != self.header().width;
        let hidden = &first.inside()[1..];
        let shifts = quote.row_width + hidden.len() == self.header().width;
        let hides_cells = is_odd
            && !hidden.is_empty()
            && !self.is_read(quote.column)
            && (shifts || hidden.iter().any(is_datum));
        let hides_rows = later.iter().any(|line| {
            let is_blank = line.cells.iter().all(|(_, text)| text.is_empty());
            !is_blank && (!quote.is_tidy || is_row(line))
        });
        let message = match (hides_rows, hides_cells) {
            (true, _) => "this `\"` runs on into the rows below, so they aren't read",
            (false, true) => {
                "this `\"` makes one cell of those after it, so they aren't read in their columns"
            }
            (false, false) => return None,
        };
        // No spreadsheet writes an untidy quote, but a tidy one may be a note after all.
        let new = if quote.is_tidy { unread_cell } else { bad_table };
        Some(new(quote.mark, message, "remove the `\"`, or close it where its cell ends"))
    }

    fn warnings(&self, names: usize) -> impl Iterator<Item = Diagnostic> {
        let header = self.header();
        let is_data = move |row: &&Row| {
            row.at(names).is_some_and(|it| !number::is_like(it.text()))
                && row.fields.iter().any(|it| {
                    self.is_read(it.column)
                        && it.column != names
                        && (is_value(it.text(), self.ancestry)
                            || self.ancestry.is_archetype(it.text()))
                })
        };
        let above = self.grid.rows[..self.header].iter().filter(is_data).map(|row| {
            unread_cell(
                row.span,
                "this row is above the header, so it isn't read",
                "move the header above it",
            )
        });
        let notes = self.body().filter(move |row| is_note(row, names)).map(|row| &row.fields[0]);
        let notes = notes.filter(|it| !it.text().starts_with(['#', '/'])).map(|it| {
            let message = format!("`{}` can't be a name, so its row isn't read", shown(it.text()));
            unread_cell(
                it.name.span,
                message,
                "start a note with `#`; a name has only letters, digits, spaces, `-` and `_`",
            )
        });
        let is_plain =
            |text: &str| matches!(loosely(text).as_str(), "name" | "names" | "archetype");
        let corner = header
            .at(names)
            .filter(|it| !is_plain(it.text()) && (self.is_read(names) || header.fields.len() == 1));
        let corner = corner.map(|it| {
            let message = format!(
                "`{}` is read only as the heading of the archetypes' names",
                shown(it.text())
            );
            unread_cell(
                it.name.span,
                message,
                "the first column holds the names, under a heading such as `name`",
            )
        });
        above.chain(notes).chain(corner).chain(self.split_decimals())
    }

    /// An unquoted `0,5` is two cells, which shows only in the width of its row.
    fn split_decimals(&self) -> impl Iterator<Item = Diagnostic> {
        let widths: Vec<_> =
            self.body().filter(|row| row.fields.len() > 1).map(|row| row.width).collect();
        // Some programs end every row but the header with a comma.
        let common = widths.iter().copied().min().filter(|_| widths.len() > 1).unwrap_or(0);
        let usual = self.header().width.max(common);
        self.body().filter(move |row| self.grid.delimiter == ',' && row.width > usual).filter_map(|row| {
            let pair = row.fields.windows(2).find(|pair| {
                pair[0].name.span.end + 1 == pair[1].name.span.start
                    && pair[0].text().ends_with(|c: char| c.is_ascii_digit())
                    && pair[1].text().starts_with(|c: char| c.is_ascii_digit())
            })?;
            let message = "this row has more cells than the header, so a number may have been split at its comma";
            let help = "write a fraction with a point, as in `0.5`, or remove the extra cell";
            Some(unread_cell(pair[0].name.span.to(pair[1].name.span), message, help))
        })
    }
}
