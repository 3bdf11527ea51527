//! The village on screen.

use ratatui::{
    buffer::Buffer,
    layout::{Position, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Span},
    widgets::{Block, BorderType, Widget},
};
use temperament::{Point, Value, World};

use super::{
    Person, Village,
    actions::clock,
    charts,
    places::{BUILDINGS, FIELD, FURNITURE},
};
use crate::{
    Journal,
    map::{self, Map},
    panel::{self, Mind},
};

const FLOOR: Color = Color::Indexed(234);
const WALL: Color = Color::Indexed(144);
/// On a map this wide there is room to say what everyone is doing.
const ROOMY: u16 = 64;

pub(super) fn draw(
    village: &Village,
    world: &World,
    journal: &Journal,
    area: Rect,
    screen: &mut Buffer,
) {
    let [field, footer, side] = map::layout(area, (area.height / 2).saturating_sub(2));
    let (sky, ground) = match (world.time() / 3600.0) as u32 {
        _ if village.is_stormy() => ("storm", 236),
        7..19 => ("daylight", 22),
        5..7 | 19..21 => ("twilight", 237),
        _ => ("night", 17),
    };
    let inside = panel::frame(format!("day {}, {sky}", clock(world)).into(), field, screen);
    let mut map = Map { area: inside, size: FIELD, screen };
    draw_ground(village, &mut map, Color::Indexed(ground));
    draw_furniture(village, world, &mut map);
    draw_people(village, &mut map);
    charts::draw(village, world, journal, footer, screen);

    let Some(person) = village.people.get(village.selected) else {
        let inside = panel::frame("Nobody".into(), side, screen);
        return Line::from("Add a row to villagers.csv.").render(inside, screen);
    };
    let title = [person.name.clone().fg(person.color()).bold()].into_iter();
    let inside = panel::frame(title.chain(quirks(world, person)).collect(), side, screen);
    let mind = Mind { world, agent: person.agent, doing: person.doing.clone(), gauges: Vec::new() };
    mind.draw(|id| village.name_of(id), inside, screen);
}

/// The names of its traits that are true.
fn quirks(world: &World, person: &Person) -> impl Iterator<Item = Span<'static>> {
    let traits = world.state(person.agent).unwrap_or_default().traits.into_iter();
    traits.filter(|it| it.value == Value::Bool(true)).map(|it| format!(", {}", it.name).into())
}

fn draw_ground(village: &Village, map: &mut Map<'_>, ground: Color) {
    let mut drops = village.frames;
    map.fill(|_, textured, cell| {
        cell.set_bg(ground);
        drops += u32::from(textured);
        if textured && village.is_stormy() && drops.is_multiple_of(3) {
            cell.set_symbol("/").set_fg(Color::Indexed(67));
        }
    });
    for (name, middle, width) in BUILDINGS {
        let [left, right] =
            [-0.5, 0.5].map(|side| map.cell(Point::new(middle.x + side * width, middle.y)));
        let walls = Rect::new(left.x, left.y.saturating_sub(1), right.x - left.x + 1, 3);
        let walls = walls.clamp(map.area);
        for at in walls.positions() {
            map.screen[at].set_symbol(" ").set_bg(FLOOR);
        }
        let building = Block::bordered().border_type(BorderType::Rounded).border_style(WALL);
        building.title(name).render(walls, map.screen);
    }
}

/// A piece that is claimed has its claimant's colour.
fn draw_furniture(village: &Village, world: &World, map: &mut Map<'_>) {
    let senses = &village.names.senses;
    for (kind, sense) in FURNITURE.iter().zip([senses.beds, senses.benches, senses.stoves]) {
        for &(id, at, _) in kind.pieces {
            let claimants = world.claims(Some((sense, id)), None).unwrap_or_default();
            let owner = village.people.iter().find(|person| claimants.contains(&person.agent));
            map.write(at, kind.glyph, owner.map_or(Color::DarkGray, Person::color));
        }
    }
}

fn draw_people(village: &Village, map: &mut Map<'_>) {
    let selected = village.people.get(village.selected);
    let speeches = village
        .people
        .iter()
        .filter_map(|person| Some((person.position, person.saying.as_deref()?, person.color())));
    let is_roomy = map.area.width >= ROOMY;
    let busy = selected.into_iter().filter(|_| !is_roomy);
    let busy = busy.chain(village.people.iter().filter(|_| is_roomy));
    let deeds = busy
        .filter(|person| person.saying.is_none() && !person.is_asleep())
        .map(|person| (person.position, person.motive.as_str(), Color::Gray));
    let captions: Vec<_> = speeches.chain(deeds).collect();
    map.captions(&captions, village.people.iter().map(|person| person.position));

    let mut taken: Vec<Position> = Vec::new();
    for person in &village.people {
        // Those who stand on one spot are drawn side by side.
        let middle = map.cell(person.position);
        let beside = (0..12).flat_map(|gap| [middle.x + gap, middle.x.saturating_sub(gap)]);
        let mut cells = beside.map(|x| Position { x, ..middle });
        let at = cells.find(|at| map.area.contains(*at) && !taken.contains(at)).unwrap_or(middle);
        map.screen[at].set_symbol(&person.initial()).set_style(look(village, person));
        taken.push(at);
    }
}

pub(super) fn look(village: &Village, person: &Person) -> Style {
    let style = Style::new().fg(person.color()).bg(FLOOR);
    let style = if person.is_asleep() { style.dim() } else { style.bold() };
    let is_selected = village.people.get(village.selected).is_some_and(|it| it.id() == person.id());
    if is_selected { style.reversed() } else { style }
}
