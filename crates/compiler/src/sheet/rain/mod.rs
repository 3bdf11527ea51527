//! A sheet as a rain table: tanks across the top, and events down the side.

mod layout;
mod mistakes;
mod quotes;
mod unread;

use super::grid::{self, Field, Grid};
use super::{bad_table, number};
use crate::diagnostic::{Diagnostic, FileId, Span, apply_fixes};
use crate::source::Source;
use crate::suggest::loosely;
use crate::syntax::{MAX_ERRORS, ast::Name};
use layout::Layout;
use rustc_hash::FxHashSet;

/// Each fix is tried by reading the sheet again, so only this many are offered.
const MOST_FIXES: usize = 8;

#[derive(Default)]
pub(crate) struct Table {
    pub columns: Vec<Name>,
    pub rows: Vec<Row>,
    /// About what was passed over, or could be read two ways.
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct Row {
    pub label: Name,
    /// Each with its index among the table's columns.
    pub cells: Vec<(usize, Span, f64)>,
}

/// The names that tell the table from what surrounds it.
#[derive(Clone, Copy)]
pub(crate) struct Known<'k> {
    pub is_tank: &'k dyn Fn(&str) -> bool,
    pub is_event: &'k dyn Fn(&str) -> bool,
}

/// The table, and the errors in it other than unknown names.
pub(crate) fn read(source: &Source, known: Known) -> (Table, Vec<Diagnostic>) {
    if !source.errors.is_empty() {
        return Default::default();
    }
    let Source { id, text, .. } = source;
    let layout = Layout::best(*id, text, known);
    let (mut table, mut errors) = match &layout {
        Some(layout) => table(layout, known),
        None => refusal(mistakes::no_table(*id)),
    };
    if let Some(layout) = layout.as_ref().filter(|_| errors.is_empty() && table.is_known(known)) {
        let mut tries = 0..MOST_FIXES;
        for mut warning in unread::warnings(layout, known).take(MAX_ERRORS) {
            let is_tried = !warning.fix.is_empty() && tries.next().is_some();
            if !(is_tried && loads_when_fixed(*id, text, &warning, known)) {
                warning.fix = Vec::new();
            }
            table.warnings.push(warning);
        }
        return (table, errors);
    }
    // The sheet won't load. One cause is more use than all that follows from it.
    let cause = Grid::all(*id, text).find_map(|grid| {
        quotes::error(&grid, known)
            .or_else(|| mistakes::header_below(&grid, known))
            .or_else(|| mistakes::transposed(&grid, known))
    });
    if let Some(cause) = cause {
        return refusal(cause);
    }
    errors.extend(layout.and_then(|it| mistakes::units_in_headings(&it, &mut table, known)));
    (table, errors)
}

fn refusal(error: Diagnostic) -> (Table, Vec<Diagnostic>) {
    (Table::default(), vec![error])
}

fn table(layout: &Layout, known: Known) -> (Table, Vec<Diagnostic>) {
    if let Some(error) = mistakes::no_header(layout).or_else(|| mistakes::no_events(layout)) {
        return refusal(error);
    }
    let labels = layout.labels;
    let remarks = layout.remarks(known);
    // Left of the events there may be row numbers or remarks.
    let is_read = |it: &&Field| {
        (it.column > labels || layout.heads_values(it, known)) && !remarks.contains(&it.column)
    };
    let headings: Vec<&Field> = layout.header().fields.iter().filter(is_read).collect();
    let is_tank: Vec<bool> = headings.iter().map(|it| (known.is_tank)(it.text())).collect();
    let reader = number::Reader::new(layout.grid.delimiter, layout.cells().map(Field::text));

    let mut rows = Vec::new();
    let mut errors = Vec::new();
    let mut numbers = Vec::new();
    for row in layout.body().iter().filter(|row| !layout.is_aside(row, known)) {
        if errors.len() > MAX_ERRORS {
            break;
        }
        let Some(label) = row.at(labels) else {
            let help = "write one in its first cell";
            errors.push(bad_table(row.fields[0].name.span, "this row has no event", help));
            continue;
        };
        let mut cells = Vec::new();
        for field in row.fields.iter().filter(|it| it.column != labels) {
            match headings.binary_search_by_key(&field.column, |heading| heading.column) {
                // Under an unknown heading, the heading is the one mistake.
                Ok(column) if !is_tank[column] => {}
                Ok(column) => match reader.read(&field.name) {
                    Ok(number) => {
                        cells.push((column, field.name.span, number));
                        numbers.push(&field.name);
                    }
                    Err(error) => errors.push(*error),
                },
                Err(_) if field.column < labels || remarks.contains(&field.column) => {}
                Err(_) => {
                    errors.push(mistakes::no_heading(field, layout.grid.delimiter));
                    break;
                }
            }
        }
        rows.push(Row { label: label.name.clone(), cells });
    }
    let columns = headings.into_iter().map(|it| it.name.clone()).collect();
    let warnings = number::doubts(&numbers).take(MAX_ERRORS).collect();
    (Table { columns, rows, warnings }, errors)
}

/// What was passed over may hold mistakes of its own, and a fix must not break a working sheet.
fn loads_when_fixed(file: FileId, text: &str, warning: &Diagnostic, known: Known) -> bool {
    let (text, _) = apply_fixes(file, text, std::slice::from_ref(warning));
    let Some(layout) = Layout::best(file, &text, known) else { return false };
    let (table, errors) = table(&layout, known);
    errors.is_empty() && table.is_known(known) && !table.repeats_a_cell()
}

impl Table {
    fn is_known(&self, known: Known) -> bool {
        self.columns.iter().all(|name| (known.is_tank)(name.as_str()))
            && self.rows.iter().all(|row| (known.is_event)(row.label.as_str()))
    }

    fn repeats_a_cell(&self) -> bool {
        let mut seen = FxHashSet::default();
        self.rows.iter().any(|row| {
            let key =
                |column: usize| [&row.label, &self.columns[column]].map(|it| loosely(&it.text));
            row.cells.iter().any(|&(column, ..)| !seen.insert(key(column)))
        })
    }
}

impl Known<'_> {
    fn tanks_in(self, row: &grid::Row) -> usize {
        row.texts().filter(|text| (self.is_tank)(text)).count()
    }
}
