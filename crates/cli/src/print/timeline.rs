//! Lays a timeline's rows out as a table.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};
use temperament::Tank;
use temperament_runtime::{limits, text};
use temperament_tools::timeline::{Kind, Row, Timeline};
use temperament_tools::words;
use unicode_width::UnicodeWidthStr;

use crate::output::{ACCENT, BOLD, DIM, GOOD, Out, PLAIN, WARN};

/// Columns of the story that the tanks leave room for; a longer row pushes its own tanks right.
const STORY_WIDTH: usize = 40;
/// Columns that bars may fill the table out to.
const TABLE_WIDTH: usize = 100;
const LEVEL_WIDTH: usize = 5;
const BAR_WIDTH: usize = 10;
/// Time of day matters from this long, even to a test that never sets it.
const LONG_SECONDS: f64 = 3600.0;

struct Layout {
    time: usize,
    dial: bool,
    /// Columns for the agents' names, in a test of several.
    who: usize,
    story: usize,
    bar: usize,
    /// In a test of several, all their tanks, so that each has one column.
    shared: Option<Vec<Tank>>,
}

pub fn print(out: &mut Out, timeline: &Timeline<'_>) {
    let layout = Layout::of(|| timeline.rows(), timeline.has_dial);
    let mut above: Option<&Row> = None;
    if let Some(tanks) = layout.shared.as_ref().filter(|tanks| !tanks.is_empty()) {
        layout.print_names(out, tanks, layout.margin() + 2 + layout.story);
        out.end_line();
    }
    for (index, row) in timeline.rows().enumerate() {
        if let Some((_, omitted)) = timeline.gap().filter(|(before, _)| *before == index) {
            out.line(DIM, format_args!("{:1$}  ⋮ {omitted} rows left out", "", layout.time));
        }
        let is_new_table = row.kind == Kind::Spawn && layout.shared.is_none();
        if is_new_table && above.is_some() {
            out.end_line();
        }
        layout.print_row(out, row, above.filter(|_| !is_new_table));
        if let Some(explanation) = &row.explanation {
            out.end_line().block(layout.margin() + 2, PLAIN, explanation).end_line();
        }
        above = Some(row);
    }
    out.end_line();
    print_time_spent(out, &timeline.time_spent(), timeline.ticks_followed());
}

/// The sign of a kind of row, the sign's style, and the text's.
pub fn look(kind: Kind) -> (char, Style, Style) {
    match kind {
        Kind::Spawn => ('●', BOLD, BOLD),
        Kind::Input => ('›', DIM, PLAIN),
        Kind::Event => ('!', WARN, WARN),
        Kind::Choice => ('▶', ACCENT, ACCENT),
        Kind::Remark => ('·', DIM, PLAIN),
        Kind::Time => ('┊', DIM, DIM),
        Kind::Met => ('✓', GOOD, DIM),
    }
}

fn print_time_spent(out: &mut Out, spent: &[(&str, u64)], ticks: u64) {
    let total = spent.iter().fold(0, |total, (_, ticks)| ticks.saturating_add(total));
    let share = |(action, ticks): &(&str, u64)| format!("{action} {}", words::share(*ticks, total));
    if !spent.is_empty() {
        let shares = spent.iter().map(share).collect::<Vec<_>>().join(", ");
        out.text(DIM, format_args!("Over {}: ", text::duration(limits::seconds(ticks))))
            .line(PLAIN, shares);
    }
}

impl Layout {
    fn of<'r, R: Iterator<Item = &'r Row>>(rows: impl Fn() -> R, dial: bool) -> Layout {
        let time = rows().map(|row| text::duration(row.elapsed).len()).max().unwrap_or(0);
        let dial = dial || rows().any(|row| row.elapsed >= LONG_SECONDS);
        let beside_tanks = rows().filter(|row| row.kind != Kind::Met);
        let story = beside_tanks.map(story_width).filter(|&width| width <= STORY_WIDTH).max();
        let who = rows().filter_map(|row| Some(row.who.as_ref()?.width() + 1)).max().unwrap_or(0);
        let shared = (who > 0).then(|| {
            let mut known = BTreeSet::new();
            rows()
                .flat_map(|row| &row.tanks)
                .filter(|it| known.insert(&it.name))
                .cloned()
                .collect::<Vec<_>>()
        });
        let tanks = rows().map(|row| row.tanks.len()).chain(shared.as_ref().map(Vec::len));
        let tanks = tanks.max().unwrap_or(0).max(1);
        let mut layout = Layout { time, dial, who, story: story.unwrap_or(0), bar: 0, shared };
        let each = TABLE_WIDTH.saturating_sub(layout.margin() + layout.story) / tanks;
        layout.bar = match each.saturating_sub(LEVEL_WIDTH + 2) {
            0..3 => 0,
            room => room.min(BAR_WIDTH),
        };
        layout
    }

    /// The columns before a row's sign.
    fn margin(&self) -> usize {
        self.time + 2 + self.who + if self.dial { "00:00  ".len() } else { 0 }
    }

    fn print_row(&self, out: &mut Out, row: &Row, above: Option<&Row>) {
        let moved =
            |above: &Row| (above.elapsed, above.time_of_day) != (row.elapsed, row.time_of_day);
        if above.is_none_or(moved) {
            out.text(DIM, format_args!("{:>1$}  ", text::duration(row.elapsed), self.time));
            if self.dial {
                out.text(PLAIN, text::time_of_day(row.time_of_day)).raw("  ");
            }
        } else {
            out.raw(" ".repeat(self.margin() - self.who));
        }
        if self.who > 0 {
            let who = row.who.as_deref().unwrap_or_default();
            out.text(BOLD, who).raw(" ".repeat(self.who - who.width()));
        }
        let (sign, sign_style, style) = look(row.kind);
        out.text(sign_style, sign).raw(" ").text(style, &row.text);
        if !row.detail.is_empty() {
            out.raw("  ").text(DIM, &row.detail);
        }

        let padding = self.story.saturating_sub(story_width(row));
        if row.kind == Kind::Spawn && self.shared.is_none() {
            self.print_names(out, &row.tanks, padding);
            if !row.tanks.is_empty() {
                out.end_line().raw(" ".repeat(self.margin())).text(DIM, "┊ ");
                self.print_levels(out, &row.tanks, &[], self.story);
            }
        } else if row.kind == Kind::Spawn
            || above.is_some() && (row.kind == Kind::Choice || row.have_tanks_moved)
        {
            let above = above.filter(|above| above.who == row.who).map(|above| &above.tanks[..]);
            self.print_levels(out, &row.tanks, above.unwrap_or_default(), padding);
        }
        if !row.levels.is_empty() {
            out.raw("  ").text(color(1), row.levels.join(", "));
        }
        out.end_line();
    }

    fn print_names(&self, out: &mut Out, tanks: &[Tank], mut padding: usize) {
        for tank in tanks {
            let (before, after) = self.around(tank, tank.name.width(), 0);
            out.raw(" ".repeat(padding + before)).text(BOLD, &tank.name);
            padding = after;
        }
    }

    fn print_levels(&self, out: &mut Out, tanks: &[Tank], above: &[Tank], mut padding: usize) {
        for (index, column) in self.shared.as_deref().unwrap_or(tanks).iter().enumerate() {
            let is_it = |tank: &&Tank| tank.name == column.name;
            let Some(tank) = tanks.iter().find(is_it) else {
                let (before, after) = self.around(column, 0, 0);
                padding += before + after;
                continue;
            };
            let text = level(tank);
            let bar = bar(tank, self.bar);
            let style = if above.iter().find(is_it).map(level).as_ref() == Some(&text) {
                DIM
            } else {
                PLAIN
            };
            let (before, after) = self.around(tank, text.len(), bar.width());
            out.raw(" ".repeat(padding + before)).text(style, text).text(color(index), bar);
            padding = after;
        }
    }

    /// The blanks before and after a cell of a tank's column: text that ends where its level does,
    /// or as near as it can, and then `trailing` columns of bar.
    fn around(&self, tank: &Tank, text: usize, trailing: usize) -> (usize, usize) {
        let bar = if self.bar > 0 { self.bar + 1 } else { 0 };
        let width = (LEVEL_WIDTH + bar).max(tank.name.width());
        let before = (width - bar).saturating_sub(text);
        (before + 2, width.saturating_sub(before + text + trailing))
    }
}

fn story_width(row: &Row) -> usize {
    row.text.width() + if row.detail.is_empty() { 0 } else { row.detail.width() + 2 }
}

fn level(tank: &Tank) -> String {
    text::rough(tank.level)
}

/// A space and then up to `width` columns, in eighths. A tank without bounds has no bar.
fn bar(tank: &Tank, width: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let share = (tank.level - tank.low) / (tank.high - tank.low);
    match (share.clamp(0.0, 1.0) * (width * 8) as f64).round() as usize {
        0 => String::new(),
        eighths => format!(" {}{}", "█".repeat(eighths / 8), PARTS[eighths % 8]),
    }
}

fn color(index: usize) -> Style {
    [AnsiColor::Blue, AnsiColor::Magenta][index % 2].on_default()
}
