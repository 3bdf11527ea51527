//! Tells a quote that swallows data from a note that has commas or several lines.

use super::Known;
use super::layout::Layout;
use crate::diagnostic::Diagnostic;
use crate::sheet::grid::Grid;
use crate::sheet::quote::{Line, Quote};
use crate::sheet::{bad_table, number, unread_cell};

/// In a sheet that loads.
pub fn warning(quote: &Quote, layout: &Layout, known: Known) -> Option<Diagnostic> {
    finding(quote, &layout.grid, Some(layout), known)
}

/// In a sheet that doesn't load, whose layout may itself be the quote's doing.
pub fn error(grid: &Grid, known: Known) -> Option<Diagnostic> {
    grid.quotes.iter().filter(|it| it.is_tall()).find_map(|it| finding(it, grid, None, known))
}

fn finding(
    quote: &Quote,
    grid: &Grid,
    layout: Option<&Layout>,
    known: Known,
) -> Option<Diagnostic> {
    let width = layout.map(|it| it.header().width);
    let is_value = |(column, text): &(usize, String)| {
        number::is_like(text) && layout.is_none_or(|it| it.is_under_tank(*column, known))
    };
    let is_label = |(column, text): &(usize, String)| {
        (known.is_event)(text) && layout.is_none_or(|it| it.labels == *column)
    };
    let hides_event = |line: &Line| {
        line.inside().iter().any(is_label) && line.cells.iter().any(|it| number::is_like(&it.1))
    };
    let is_row = |line: &Line| {
        let is_full = Some(line.cells.len()) == width;
        hides_event(line)
            || (is_full && line.inside().iter().any(|it| is_value(it) || is_label(it)))
    };
    let lines: Vec<Line> = quote.lines(grid).collect();
    let (first, later) = lines.split_first()?;
    // A note is closed, and leaves its row as wide as the header.
    let is_odd = !quote.is_tidy || width.is_some_and(|it| it != quote.row_width);
    // Empty cells or headings in a quote shift those after it.
    let hidden = || first.cells[1..].iter().map(|(_, text)| text.as_str());
    let is_in_header = layout.is_some_and(|it| it.header().span.contains(quote.mark));
    let shifts = match is_in_header {
        true => hidden().any(known.is_tank),
        false => hidden().any(str::is_empty) && width == Some(quote.row_width + hidden().count()),
    };
    let hides_own_row =
        hides_event(first) || shifts || (is_odd && first.cells[1..].iter().any(is_value));
    let is_stray = hides_own_row || !quote.is_tidy || later.iter().any(is_row);
    let has_digits = |line: &&Line| line.cells.iter().any(|it| it.1.contains(char::is_numeric));
    let last = later.iter().rfind(has_digits).filter(|_| is_stray);
    let last = last.or(hides_own_row.then_some(first))?;

    // A quote that starts on a number can only be a slip.
    let (help, fix) = match hides_own_row || number::is_like(&first.cells[0].1) {
        true => ("remove the `\"`", quote.removal()),
        false => ("end the note with a `\"` on this line", vec![quote.closing(grid.delimiter)]),
    };
    let message = match last.span == first.span {
        true if is_in_header => "this `\"` makes one heading of several, so the columns shift",
        true => "this `\"` makes one cell of those after it, so their numbers aren't read",
        false => "this `\"` runs on into the rows below, so they aren't read",
    };
    let new = if layout.is_some() { unread_cell } else { bad_table };
    let finding = new(quote.mark.to(last.span), message, help);
    Some(Diagnostic { fix, ..finding })
}
