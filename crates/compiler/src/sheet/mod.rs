//! Rain tables as spreadsheets save them: any delimiter, with titles, gaps and notes around them.

mod encoding;
mod grid;
mod number;

pub(crate) use encoding::decode;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::source::Source;
use crate::syntax::{MAX_ERRORS, ast::Name};
use grid::Field;
use rustc_hash::FxHashSet;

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

/// One way to read the file.
struct Layout {
    delimiter: u8,
    /// Without empty fields and rows, from the header on.
    rows: Vec<Vec<Field>>,
    /// The column of the events.
    labels: usize,
}

pub(crate) fn read(source: &Source, known: Known) -> (Table, Vec<Diagnostic>) {
    if !source.errors.is_empty() {
        return Default::default();
    }
    let mut layouts: Vec<_> =
        grid::delimiters(&source.text).filter_map(|it| Layout::find(source, it, known)).collect();
    // Of equals, the last wins; the first should.
    layouts.reverse();
    let Some(layout) = layouts.into_iter().max_by_key(|layout| layout.fit(known)) else {
        let error = Diagnostic::error(Code::BadTable, Span::new(source.id, 0..0), "there is no table in this file")
            .with_help("it needs a row of tanks, as in `event,fear`, and then a row for each event, as in `bitten,70%`");
        return (Table::default(), vec![error]);
    };
    layout.table(known)
}

impl Layout {
    fn find(source: &Source, delimiter: u8, known: Known) -> Option<Layout> {
        let mut rows = grid::split(source, delimiter);
        let tanks = |row: &[Field]| row.iter().filter(|it| (known.is_tank)(it.text())).count();
        let event = |row: &[Field]| {
            let at = row.iter().position(|it| (known.is_event)(it.text()))?;
            (tanks(&row[at + 1..]) == 0).then_some(row[at].column)
        };
        let is_heading =
            |row: &[Field]| row.iter().filter(|it| !number::is_like(it.text())).count() > 1;

        // The header is the row with the most tanks above the first event.
        let end = rows
            .iter()
            .skip(1)
            .position(|row| event(row).is_some())
            .map_or(rows.len(), |at| at + 1);
        let rank = |at: &usize| (tanks(&rows[*at]), is_heading(&rows[*at]), rows[*at].len() > 1);
        let header = if end < rows.len() {
            (0..end).max_by_key(rank)?
        } else {
            (0..end).rev().max_by_key(rank)?
        };
        rows.drain(..header);
        let labels = match (rows.iter().skip(1).find_map(|row| event(row)), rows.get(1)) {
            (Some(column), _) => column,
            (None, Some(row)) => row[0].column.min(rows[0][0].column),
            (None, None) if rows[0][0].column > 0 && (known.is_tank)(rows[0][0].text()) => 0,
            (None, None) => rows[0][0].column,
        };
        rows[0].iter().any(|field| field.column != labels).then_some(Layout {
            delimiter,
            rows,
            labels,
        })
    }

    /// How many known names stand where they should, and then how wide the header is.
    fn fit(&self, known: Known) -> (usize, usize) {
        let tanks =
            self.rows[0].iter().filter(|it| it.column != self.labels && (known.is_tank)(it.text()));
        let labels = self.rows[1..].iter().flatten().filter(|it| it.column == self.labels);
        (
            tanks.count() + labels.filter(|it| (known.is_event)(it.text())).count(),
            self.rows[0].len(),
        )
    }

    fn table(&self, known: Known) -> (Table, Vec<Diagnostic>) {
        let header = &self.rows[0];
        let body = &self.rows[1..];
        let bad = |span, message: &str, help: &str| {
            Diagnostic::error(Code::BadTable, span, message).with_help(help)
        };
        if header.iter().all(|it| it.column == self.labels || number::is_like(it.text())) {
            let help = "add a row above it that names the tanks, as in `event,fear`";
            return (
                Table::default(),
                vec![bad(header[0].name.span, "this table has no header", help)],
            );
        }
        let is_label = |it: &Field| it.column == self.labels && !number::is_like(it.text());
        if let Some(first) = body.first().filter(|_| !body.iter().flatten().any(is_label)) {
            let help = "start each row with its event, as in `bitten,70%`";
            return (
                Table::default(),
                vec![bad(first[0].name.span, "this table names no events", help)],
            );
        }
        let remarks = remarks(header, body, known);
        // Left of the events there may be row numbers or remarks.
        let is_read = |it: &&Field| {
            it.column > self.labels || (it.column < self.labels && (known.is_tank)(it.text()))
        };
        let headings: Vec<&Field> =
            header.iter().filter(is_read).filter(|it| !remarks.contains(&it.column)).collect();
        let is_tank: Vec<bool> = headings.iter().map(|it| (known.is_tank)(it.text())).collect();
        let reader = number::Reader::new(self.delimiter, body.iter().flatten().map(Field::text));

        let mut rows = Vec::new();
        let mut errors = Vec::new();
        for row in body.iter().filter(|row| !is_aside(row, header, known)) {
            if errors.len() > MAX_ERRORS {
                break;
            }
            let Some(label) = row.iter().find(|it| it.column == self.labels) else {
                errors.push(bad(
                    row[0].name.span,
                    "this row has no event",
                    "write one in its first cell",
                ));
                continue;
            };
            let mut cells = Vec::new();
            for field in row.iter().filter(|it| it.column != self.labels) {
                match headings.binary_search_by_key(&field.column, |heading| heading.column) {
                    // Under an unknown heading, the heading is the one mistake.
                    Ok(column) if !is_tank[column] => {}
                    Ok(column) => match reader.read(&field.name) {
                        Ok(number) => cells.push((column, field.name.span, number)),
                        Err(error) => errors.push(*error),
                    },
                    Err(_) if field.column < self.labels || remarks.contains(&field.column) => {}
                    Err(_) => {
                        let help = match self.delimiter {
                            b',' => {
                                "name a tank above it; if it is the end of a number like `0,5`, write `0.5`"
                            }
                            _ => "name a tank above it, or clear it",
                        };
                        errors.push(bad(field.name.span, "this cell has no heading", help));
                        break;
                    }
                }
            }
            rows.push(Row { label: label.name.clone(), cells });
        }
        let columns = headings.into_iter().map(|it| it.name.clone()).collect();
        (Table { columns, rows, warnings: Vec::new() }, errors)
    }
}

/// The columns that hold only words and are not under a tank, whose loss can lose no number.
fn remarks(header: &[Field], body: &[Vec<Field>], known: Known) -> FxHashSet<usize> {
    let (numbers, words): (Vec<_>, Vec<_>) =
        body.iter().flatten().partition(|it| number::is_like(it.text()));
    let mut columns: FxHashSet<_> = words.iter().map(|it| it.column).collect();
    for field in header.iter().filter(|it| (known.is_tank)(it.text())).chain(numbers) {
        columns.remove(&field.column);
    }
    columns
}

/// A note, a subtitle or the header again: a row whose loss can lose no number.
fn is_aside(row: &[Field], header: &[Field], known: Known) -> bool {
    let hides_cells = |text: &str| text.split([',', ';', '\t']).skip(1).any(number::is_like);
    match row {
        [only] => {
            !(known.is_event)(only.text())
                && !number::is_like(only.text())
                && !hides_cells(only.text())
        }
        _ => row.iter().map(Field::text).eq(header.iter().map(Field::text)),
    }
}
