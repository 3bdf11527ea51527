//! Flat geometry, and a field of any size drawn in whatever cells there are.

use ratatui::{
    buffer::{Buffer, Cell},
    crossterm::event::KeyCode,
    layout::{Constraint, Layout, Position, Rect},
    style::{Color, Style},
};
use temperament::Point;

/// At most `step` along the way from `from` to `to`. A negative step goes the other way.
pub(crate) fn toward(from: Point, to: Point, step: f64) -> Point {
    let distance = from.distance(to);
    if distance <= step || distance == 0.0 { to } else { between(from, to, step / distance) }
}

pub(crate) fn between(from: Point, to: Point, share: f64) -> Point {
    Point::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
}

pub(crate) fn arrow(key: KeyCode) -> Option<(f64, f64)> {
    match key {
        KeyCode::Left => Some((-1.0, 0.0)),
        KeyCode::Right => Some((1.0, 0.0)),
        KeyCode::Up => Some((0.0, -1.0)),
        KeyCode::Down => Some((0.0, 1.0)),
        _ => None,
    }
}

/// The screen of every game: a map, `footer` rows or more beneath it, and a panel beside both.
pub(crate) fn layout(area: Rect, footer: u16) -> [Rect; 3] {
    let panel_width = (area.width * 2 / 5).clamp(40.min(area.width / 2), 70);
    let [left, panel] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(panel_width)]).areas(area);
    // A cell is twice as tall as it is wide, and the fields are about 10 by 7.
    let map_height = (left.width * 7 / 20 + 2).min(left.height - footer);
    let [map, footer] =
        Layout::vertical([Constraint::Length(map_height), Constraint::Fill(1)]).areas(left);
    [map, footer, panel]
}

pub(crate) struct Map<'a> {
    pub area: Rect,
    /// The far corner of the field.
    pub size: Point,
    pub screen: &'a mut Buffer,
}

impl Map<'_> {
    /// Calls `paint` with the middle of each cell, and whether that cell is one of a sparse
    /// scatter that suits a texture.
    pub fn fill(&mut self, mut paint: impl FnMut(Point, bool, &mut Cell)) {
        for at in self.area.positions() {
            let column = at.x - self.area.x;
            let row = at.y - self.area.y;
            let x = (f64::from(column) + 0.5) / f64::from(self.area.width) * self.size.x;
            let y = (f64::from(row) + 0.5) / f64::from(self.area.height) * self.size.y;
            paint(Point::new(x, y), (column + 2 * row).is_multiple_of(4), &mut self.screen[at]);
        }
    }

    pub fn cell(&self, point: Point) -> Position {
        let along = |share: f64, cells: u16| ((share * f64::from(cells)) as u16).min(cells - 1);
        Position {
            x: self.area.x + along(point.x / self.size.x, self.area.width),
            y: self.area.y + along(point.y / self.size.y, self.area.height),
        }
    }

    /// Writes `text` centred on `point`, or as near as fits.
    pub fn write(&mut self, point: Point, text: &str, style: impl Into<Style>) {
        let place = self.centred(self.cell(point), text);
        self.screen.set_stringn(place.x, place.y, text, place.width.into(), style);
    }

    /// Writes each text above its point, or else below. One that would touch a body or an earlier
    /// text is left out.
    pub fn captions(
        &mut self,
        captions: &[(Point, &str, Color)],
        bodies: impl Iterator<Item = Point>,
    ) {
        let mut taken: Vec<Rect> =
            bodies.map(|body| self.centred(self.cell(body), "...")).collect();
        for &(point, text, color) in captions {
            let at = self.cell(point);
            let rows = [at.y.wrapping_sub(1), at.y + 1].map(|y| Position { y, ..at });
            let mut places = rows
                .into_iter()
                .filter(|&at| self.area.contains(at))
                .map(|at| self.centred(at, text));
            if let Some(place) =
                places.find(|place| !taken.iter().any(|other| other.intersects(*place)))
            {
                self.screen.set_stringn(place.x, place.y, text, place.width.into(), color);
                taken.push(Rect { x: place.x.saturating_sub(1), width: place.width + 2, ..place });
            }
        }
    }

    pub fn trail(&mut self, from: Point, to: Point, mark: &str, color: Color) {
        let start = self.cell(from);
        let end = self.cell(to);
        let cells = start.x.abs_diff(end.x).max(start.y.abs_diff(end.y));
        for step in 1..cells {
            self.write(between(from, to, f64::from(step) / f64::from(cells)), mark, color);
        }
    }

    fn centred(&self, at: Position, text: &str) -> Rect {
        let width = (text.chars().count() as u16).min(self.area.width);
        let x = at.x.saturating_sub(width / 2).clamp(self.area.x, self.area.right() - width);
        Rect::new(x, at.y, width, 1)
    }
}
