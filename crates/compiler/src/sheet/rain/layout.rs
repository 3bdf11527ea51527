//! Where in a grid the rain table is, judged by the names of the tanks and events.

use super::Known;
use crate::diagnostic::FileId;
use crate::sheet::grid::{Field, Grid, Row};
use crate::sheet::number;
use rustc_hash::FxHashSet;

/// One way to read the file.
pub struct Layout<'t> {
    pub grid: Grid<'t>,
    /// The index of the header among the grid's rows.
    header: usize,
    /// The column of the events.
    pub labels: usize,
}

impl<'t> Layout<'t> {
    pub fn best(file: FileId, text: &'t str, known: Known) -> Option<Layout<'t>> {
        let layouts = Grid::all(file, text).filter_map(|grid| Layout::find(grid, known));
        layouts.min_by_key(|layout| std::cmp::Reverse(layout.fit(known)))
    }

    fn find(grid: Grid<'t>, known: Known) -> Option<Layout<'t>> {
        let rows = &grid.rows;
        let event = |row: &Row| {
            let at = row.texts().position(known.is_event)?;
            (!row.texts().skip(at + 1).any(known.is_tank)).then_some(row.fields[at].column)
        };
        let is_heading = |row: &Row| row.texts().filter(|it| !number::is_like(it)).count() > 1;

        // The header is the row with the most tanks above the first event.
        let rank = |&at: &usize| {
            (known.tanks_in(&rows[at]), is_heading(&rows[at]), rows[at].fields.len() > 1)
        };
        let header = match (1..rows.len()).find(|&at| event(&rows[at]).is_some()) {
            Some(end) => (0..end).max_by_key(rank)?,
            None => (0..rows.len()).rev().max_by_key(rank)?,
        };
        let corner = &rows[header].fields[0];
        let body = &rows[header + 1..];
        let labels = match (body.iter().find_map(event), body.first()) {
            (Some(column), _) => column,
            (None, Some(row)) => row.fields[0].column.min(corner.column),
            (None, None) if (known.is_tank)(corner.text()) => 0,
            (None, None) => corner.column,
        };
        let has_headings = rows[header].fields.iter().any(|field| field.column != labels);
        has_headings.then_some(Layout { grid, header, labels })
    }

    /// How many known names stand where they should, and then how wide the header is.
    fn fit(&self, known: Known) -> (usize, usize) {
        let header = &self.header().fields;
        let tanks = header.iter().filter(|it| self.heads_values(it, known));
        let labels = self.body().iter().filter_map(|row| row.at(self.labels));
        (tanks.count() + labels.filter(|it| (known.is_event)(it.text())).count(), header.len())
    }

    pub fn above(&self) -> &[Row] {
        &self.grid.rows[..self.header]
    }

    pub fn header(&self) -> &Row {
        &self.grid.rows[self.header]
    }

    pub fn body(&self) -> &[Row] {
        &self.grid.rows[self.header + 1..]
    }

    pub fn cells(&self) -> impl Iterator<Item = &Field> {
        self.body().iter().flat_map(|row| &row.fields)
    }

    /// Whether this is a tank's name, in a column where it could be a heading.
    pub fn heads_values(&self, field: &Field, known: Known) -> bool {
        field.column != self.labels && (known.is_tank)(field.text())
    }

    pub fn is_under_tank(&self, column: usize, known: Known) -> bool {
        self.header().at(column).is_some_and(|heading| self.heads_values(heading, known))
    }

    /// The columns that hold no number and are not under a tank, whose loss can lose nothing.
    pub fn remarks(&self, known: Known) -> FxHashSet<usize> {
        let header = &self.header().fields;
        let (numbers, words): (Vec<_>, Vec<_>) =
            self.cells().partition(|it| number::is_like(it.text()));
        let tanks: Vec<_> = header.iter().filter(|it| (known.is_tank)(it.text())).collect();
        // Beside a tank, a column of notes may have none in it yet. A digit suggests stray data.
        let headed =
            header.iter().filter(|it| !tanks.is_empty() && !it.text().contains(char::is_numeric));
        let mut columns: FxHashSet<_> = headed.chain(words).map(|it| it.column).collect();
        for field in tanks.into_iter().chain(numbers) {
            columns.remove(&field.column);
        }
        columns
    }

    /// Whether a row of the body is a note, a subtitle or the header again.
    pub fn is_aside(&self, row: &Row, known: Known) -> bool {
        let hides_cells = |text: &str| text.split([',', ';', '\t']).skip(1).any(number::is_like);
        match &row.fields[..] {
            [only] => {
                !(known.is_event)(only.text())
                    && !number::is_like(only.text())
                    && !hides_cells(only.text())
            }
            _ => row.texts().eq(self.header().texts()),
        }
    }
}
