//! A map in the terminal. Each choice has a pattern as well as a colour.

use anstyle::{AnsiColor, Style};
use temperament_tools::sweep::{Axis, Map, Row, Stretch, Subject};
use unicode_width::UnicodeWidthStr;

use crate::output::{BOLD, DIM, Out, PLAIN};

const PATTERNS: [char; 10] = ['░', '█', '▒', '#', '+', 'o', '/', '=', 'x', '~'];
const COLORS: [AnsiColor; 5] =
    [AnsiColor::Blue, AnsiColor::Yellow, AnsiColor::Cyan, AnsiColor::Magenta, AnsiColor::Green];
/// Columns of a lone strip, and of each row of a grid.
const STRIP_WIDTH: usize = 60;
const GRID_WIDTH: usize = 40;
/// The most thresholds beside a row of the grid.
const MOST_BESIDE: usize = 3;

pub fn print(out: &mut Out, map: &Map) {
    match &map.up {
        Some(up) => print_grid(out, map, up),
        None => map.rows.iter().for_each(|row| print_strip(out, map, row)),
    }
}

fn print_strip(out: &mut Out, map: &Map, row: &Row) {
    let axis = &map.across;
    let choices = map.choices();
    let lines: Vec<(&str, String)> = if axis.is_named() {
        let line = |at: &f64| format!("when {} is {}", axis.name, axis.label(*at));
        row.winners.iter().map(|it| it.choice.as_str()).zip(map.columns.iter().map(line)).collect()
    } else {
        print_bar(out.raw("  "), map, row, STRIP_WIDTH);
        let thresholds = row.stretches.iter().skip(1).map(|stretch| stretch.from);
        out.raw("\n  ").line(DIM, ruler(axis, thresholds, STRIP_WIDTH)).end_line();
        let line = |stretch| match row.stretches.len() {
            1 => "everywhere".into(),
            _ => Stretch::start(stretch, axis, true),
        };
        row.stretches.iter().map(|it| (it.winner.choice.as_str(), line(it))).collect()
    };
    let width = choices.iter().map(|choice| choice.width()).max().unwrap_or(0);
    for (choice, line) in lines {
        let (style, pattern) = look(&choices, choice);
        out.raw("  ").text(style, pattern).raw(" ").text(BOLD, choice);
        out.raw(" ".repeat(width - choice.width() + 1)).line(PLAIN, line);
    }
}

fn print_grid(out: &mut Out, map: &Map, up: &Axis) {
    let steps = map.rows.len() - 1;
    let stride = match up.subject {
        _ if up.is_named() => 1,
        Subject::Time => steps.div_ceil(12),
        _ => steps.div_ceil(10),
    };
    let shown =
        map.rows.iter().enumerate().filter(|(index, _)| index % stride == 0 || *index == steps);
    let shown: Vec<_> = shown.map(|(_, row)| (up.label(row.up), row)).collect();
    let margin = shown.iter().map(|(label, _)| label.width()).max().unwrap_or(0) + 2;
    out.raw("  ").line(BOLD, &up.name);
    for (label, row) in shown.iter().rev() {
        out.raw(" ".repeat(margin - label.width())).text(PLAIN, label).raw(" ");
        print_bar(out, map, row, GRID_WIDTH);
        out.raw("  ").line(PLAIN, in_words(map, row));
    }
    let axis = &map.across;
    let marks = match axis.is_named() {
        true => map.columns.clone(),
        false => [2.0, 1.0, 3.0].map(|it| axis.low + (axis.high - axis.low) * it / 4.0).into(),
    };
    let ruler = ruler(axis, marks.into_iter(), GRID_WIDTH);
    out.raw(" ".repeat(margin + 1)).text(DIM, format_args!("{ruler:GRID_WIDTH$}"));
    out.raw("  ").line(BOLD, &axis.name).end_line();
    let choices = map.choices();
    for choice in &choices {
        let (style, pattern) = look(&choices, choice);
        let is_it = |stretch: &Stretch| stretch.winner.choice == *choice;
        let is_shown = shown.iter().any(|(_, row)| row.stretches.iter().any(is_it));
        out.raw("  ").text(style, pattern).raw(" ").text(PLAIN, choice);
        out.line(DIM, if is_shown { "" } else { "  (only between the rows shown)" });
    }
}

fn in_words(map: &Map, row: &Row) -> String {
    let axis = &map.across;
    let mut words = Vec::new();
    for (index, stretch) in row.stretches.iter().enumerate().take(MOST_BESIDE + 1) {
        words.push(match index == 0 || axis.is_named() {
            true => stretch.winner.choice.clone(),
            false => format!("{} {}", stretch.winner.choice, stretch.start(axis, false)),
        });
    }
    words.extend((row.stretches.len() > words.len()).then(|| "…".into()));
    words.join(", ")
}

fn print_bar(out: &mut Out, map: &Map, row: &Row, width: usize) {
    let choices = map.choices();
    let starts = row.stretches.iter().map(|stretch| column(&map.across, stretch.from, width));
    let ends = starts.clone().skip(1).chain([width]);
    for (stretch, (start, end)) in row.stretches.iter().zip(starts.zip(ends)) {
        let (style, pattern) = look(&choices, &stretch.winner.choice);
        out.text(style, pattern.to_string().repeat(end.saturating_sub(start)));
    }
}

/// The labels of the ends, and of each mark that has room, starting at its column.
fn ruler(axis: &Axis, marks: impl Iterator<Item = f64>, width: usize) -> String {
    let high = axis.label(axis.high);
    let mut labels = match axis.is_named() {
        true => Vec::new(),
        false => vec![(0, axis.label(axis.low)), (width.saturating_sub(high.width()), high)],
    };
    for mark in marks {
        let start = column(axis, mark, width);
        let label = axis.label(mark);
        if labels
            .iter()
            .all(|(at, other)| start > at + other.width() || start + label.width() < *at)
        {
            labels.push((start, label));
        }
    }
    labels.sort();
    let mut ruler = String::new();
    for (start, label) in labels {
        let gap = start.saturating_sub(ruler.width()).max(usize::from(!ruler.is_empty()));
        ruler = ruler + &" ".repeat(gap) + &label;
    }
    ruler
}

fn column(axis: &Axis, at: f64, width: usize) -> usize {
    let length = axis.high - axis.low + f64::from(u8::from(axis.is_named()));
    ((at - axis.low) / length * width as f64).round() as usize
}

fn look(choices: &[&str], choice: &str) -> (Style, char) {
    let index = choices.iter().position(|known| *known == choice).unwrap_or(0);
    let letters = ('A'..='Z').filter(|letter| !"OX".contains(*letter));
    let pattern = PATTERNS.into_iter().chain(letters).nth(index).unwrap_or('?');
    (COLORS[index % COLORS.len()].on_default(), pattern)
}
