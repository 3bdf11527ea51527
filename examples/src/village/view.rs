//! The village on screen, with a strip for each person's last 24 hours.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{Color, Style, Stylize},
    text::{Line, Span, Text},
    widgets::{Block, BorderType, Widget},
};
use temperament::World;

use super::{FIELD, FORGE, FRAMES_A_DAY, Person, Place, SQUARE, TAVERN, Village};
use crate::{
    map::{self, Map},
    panel::{self, Mind},
};

/// Each action's mark in a strip, and its colour.
const MARKS: [(&str, &str, u8); 6] = [
    ("sleep", "z", 61),
    ("work", "w", 166),
    ("eat", "e", 28),
    ("drink", "d", 127),
    ("gossip", "g", 30),
    ("potter", "p", 240),
];
const NAME_WIDTH: usize = 3;

pub(super) fn draw(village: &Village, world: &World, area: Rect, screen: &mut Buffer) {
    let [field, footer, side] = map::layout(area, 7);
    let hour = village.frames % FRAMES_A_DAY * 24 / FRAMES_A_DAY;
    let (light, ground) = match hour {
        7..19 => ("daylight", 22),
        5..7 | 19..21 => ("twilight", 237),
        _ => ("night", 17),
    };
    let inside = panel::frame(format!("{}, {light}", village.clock()).into(), field, screen);
    draw_lanes(village, Map { area: inside, size: FIELD, screen }, Color::Indexed(ground));
    strips(village, footer.width.into()).render(footer, screen);

    let person = &village.people[village.selected];
    let archetype = world.archetype(person.agent).unwrap_or_default();
    let title =
        Line::from(vec![person.name.fg(person.color).bold(), format!(" ({archetype})").into()]);
    let inside = panel::frame(title, side, screen);
    let way = if person.place() == person.goal { "at" } else { "after the walk to" };
    let doing = format!("{} {way} {}", person.action, person.goal.name());
    let mind = Mind { world, agent: person.agent, doing, gauges: Vec::new() };
    mind.draw(|id| id.to_string(), inside, screen);
}

fn draw_lanes(village: &Village, mut map: Map<'_>, ground: Color) {
    map.fill(|_, _, cell| _ = cell.set_bg(ground));
    let homes = village.people.iter().map(|person| ("home", person.home, person.color));
    let shared = [("forge", FORGE, Color::Indexed(209)), ("tavern", TAVERN, Color::Indexed(229))];
    for (name, door, color) in homes.chain(shared) {
        map.trail(SQUARE, door, "·", Color::Indexed(144));
        let middle = map.cell(door);
        let walls =
            Rect::new(middle.x.saturating_sub(4), middle.y.saturating_sub(1), 8, 3).clamp(map.area);
        for at in walls.positions() {
            map.screen[at].set_symbol(" ").set_bg(Color::Indexed(234));
        }
        let building = Block::bordered().border_type(BorderType::Rounded).border_style(color);
        building.title(name).render(walls, map.screen);
    }
    map.write(SQUARE, "o", Color::Indexed(144));
    for (index, person) in village.people.iter().enumerate() {
        let mut at = map.cell(person.position());
        if person.place() != Place::Road {
            // Each has a seat of their own indoors.
            at.x = (at.x + index as u16).saturating_sub(2);
        }
        if let Some(cell) = map.screen.cell_mut(at) {
            cell.set_symbol(&person.name[..1]).set_style(look(village, index));
        }
    }
}

fn look(village: &Village, index: usize) -> Style {
    let style = Style::new().fg(village.people[index].color).bg(Color::Indexed(234)).bold();
    if index == village.selected { style.reversed() } else { style }
}

fn strips(village: &Village, width: usize) -> Text<'static> {
    let cells = (width - NAME_WIDTH - 1) / 4 * 4;
    let hours = ["0h", "6h", "12h", "18h"].map(|hour| format!("{hour:<0$}", cells / 4)).concat();
    let mut lines = vec![Line::from(format!("{:NAME_WIDTH$}{hours}", "")).dim()];
    let now = village.frames % FRAMES_A_DAY * cells / FRAMES_A_DAY;
    for (index, person) in village.people.iter().enumerate() {
        let name = [" ".into(), Span::styled(&person.name[..1], look(village, index)), " ".into()];
        let strip =
            (0..cells).map(|cell| if cell == now { "│".bold() } else { mark(person, cell, cells) });
        lines.push(name.into_iter().chain(strip).collect());
    }
    for row in MARKS.chunks(3) {
        let entry = |&(action, mark, color): &(&str, &'static str, u8)| {
            ["   ".into(), swatch(mark, color), format!(" {action:6}").into()]
        };
        lines.push(row.iter().flat_map(entry).collect());
    }
    lines.into()
}

fn mark(person: &Person, cell: usize, cells: usize) -> Span<'static> {
    let Some(action) = &person.day[(2 * cell + 1) * FRAMES_A_DAY / (2 * cells)] else {
        return "·".dim();
    };
    let known = MARKS.iter().find(|(name, ..)| name == action);
    known.map_or("?".into(), |&(_, mark, color)| swatch(mark, color))
}

fn swatch(mark: &'static str, color: u8) -> Span<'static> {
    mark.fg(Color::Indexed(255)).bg(Color::Indexed(color))
}
