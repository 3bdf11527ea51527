//! What is under the village's map: the news, who thinks what of whom, and everybody's last day.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    style::{Color, Stylize},
    text::{Line, Span, Text},
    widgets::Widget,
};
use temperament::World;

use super::{MARKS_A_DAY, Person, Village, mark_at, view::look};
use crate::Journal;

/// Each motive's mark in a strip, and its colour.
const MARKS: [(&str, &str, u8); 7] = [
    ("sleep", "z", 61),
    ("rough", "f", 95),
    ("work", "w", 166),
    ("meal", "m", 28),
    ("visit", "v", 30),
    ("quarrel", "!", 160),
    ("shelter", "s", 240),
];
const NAME_WIDTH: usize = 3;
const LEAST_NEWS: u16 = 4;

#[derive(Clone, Copy)]
pub enum Chart {
    News,
    Opinions,
    Days,
}

impl Chart {
    pub fn next(self) -> Self {
        match self {
            Self::News => Self::Opinions,
            Self::Opinions => Self::Days,
            Self::Days => Self::News,
        }
    }
}

/// The chosen chart, or all three if there is room.
pub fn draw(village: &Village, world: &World, journal: &Journal, area: Rect, screen: &mut Buffer) {
    let opinions = opinions(village, world);
    let days = days(village, world, area.width.into());
    let [upper, lower] = [&opinions, &days].map(|chart| chart.height() as u16 + 1);
    if area.height >= upper + lower + LEAST_NEWS {
        let rows = [Constraint::Length(upper), Constraint::Length(lower), Constraint::Fill(1)];
        let [upper, lower, news] = Layout::vertical(rows).areas(area);
        opinions.render(upper, screen);
        days.render(lower, screen);
        return journal.draw(news, screen);
    }
    match village.chart {
        Chart::News => journal.draw(area, screen),
        Chart::Opinions => opinions.render(area, screen),
        Chart::Days => days.render(area, screen),
    }
}

fn label(village: &Village, person: &Person) -> [Span<'static>; 3] {
    [" ".into(), Span::styled(person.initial(), look(village, person)), " ".into()]
}

/// A row for each villager, with their opinion of each other.
fn opinions(village: &Village, world: &World) -> Text<'static> {
    let heading = |of: &Person| format!("{:>4}", of.initial()).fg(of.color()).bold();
    let headings = ["of:".dim()].into_iter().chain(village.people.iter().map(heading));
    let opinion = world.var("opinion").ok();
    let rows = village.people.iter().map(|person| {
        let cells = village.people.iter().map(|of| {
            let level = opinion.and_then(|var| world.level(person.agent, var, of.id()).ok());
            match level.map_or(0, |level| level.round() as i64) {
                _ if of.id() == person.id() => "    ".into(),
                0 => "   ·".dim(),
                level => {
                    format!("{level:>+4}").fg(if level < 0 { Color::Red } else { Color::Green })
                }
            }
        });
        label(village, person).into_iter().chain(cells).collect::<Line>()
    });
    [headings.collect::<Line>()].into_iter().chain(rows).collect()
}

fn days(village: &Village, world: &World, width: usize) -> Text<'static> {
    let cells = (width - NAME_WIDTH - 1) / 4 * 4;
    let hours = ["0h", "6h", "12h", "18h"].map(|hour| format!("{hour:<0$}", cells / 4)).concat();
    let mut lines = vec![Line::from(format!("{:NAME_WIDTH$}{hours}", "")).dim()];

    let now = mark_at(world.time()) * cells / MARKS_A_DAY;
    for person in &village.people {
        let strip =
            (0..cells).map(|cell| if cell == now { "│".bold() } else { mark(person, cell, cells) });
        lines.push(label(village, person).into_iter().chain(strip).collect());
    }
    let entry = |&(motive, mark, color): &(&str, &'static str, u8)| {
        [" ".into(), swatch(mark, color), format!(" {motive}").into()]
    };
    lines.extend(MARKS.chunks(width / 10).map(|row| row.iter().flat_map(entry).collect::<Line>()));
    lines.into()
}

fn mark(person: &Person, cell: usize, cells: usize) -> Span<'static> {
    let motive = &person.day[(2 * cell + 1) * MARKS_A_DAY / (2 * cells)];
    let known = MARKS.iter().find(|(name, ..)| name == motive);
    known.map_or("·".dim(), |&(_, mark, color)| swatch(mark, color))
}

fn swatch(mark: &'static str, color: u8) -> Span<'static> {
    mark.fg(Color::Indexed(255)).bg(Color::Indexed(color))
}
