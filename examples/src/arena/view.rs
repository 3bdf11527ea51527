//! The arena on screen.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Text},
    widgets::Widget,
};
use temperament::{Point, World};

use super::{
    Arena, STEP,
    actions::target,
    bindings::Action,
    cast::{BREEDS, Body, FIELD, LOOT, TERRITORIES, Territory},
};
use crate::{
    Journal,
    map::{self, Map},
    panel::{self, Gauge, Mind},
};

const GRASS: Color = Color::Indexed(233);
const CLAIMED: Color = Color::Indexed(236);
const LOOT_COLOR: Color = Color::Indexed(213);
/// On a map this wide there is room to say what everyone is doing.
const ROOMY: u16 = 64;

pub(super) fn draw(
    arena: &Arena,
    world: &World,
    journal: &Journal,
    area: Rect,
    screen: &mut Buffer,
) {
    let [field, footer, side] = map::layout(area, 6);
    let player = &arena.bodies[arena.bodies.len() - 1];
    let status = match player.health {
        0.0 => "you died, and will be back".into(),
        health => format!("@ you: {health:.0} health"),
    };
    let inside = panel::frame(status.into(), field, screen);
    draw_field(arena, Map { area: inside, size: FIELD, screen });

    let [key, log] = Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]).areas(footer);
    Text::from(legend()).render(key, screen);
    journal.draw(log, screen);

    let body = &arena.bodies[arena.selected];
    let title = Line::from(vec![
        body.name().fg(body.breed.color).bold(),
        format!(" ({})", body.breed.archetype.unwrap_or_default()).into(),
    ]);
    let inside = panel::frame(title, side, screen);
    let Some(agent) = body.agent else {
        return Line::from("Dead, and soon back.").render(inside, screen);
    };
    let health =
        Gauge { name: "health".into(), level: body.health, low: 0.0, high: body.breed.health };
    let mind = Mind { world, agent, doing: arena.describe(body.intent), gauges: vec![health] };
    mind.draw(|id| arena.name_of(id), inside, screen);
}

fn draw_field(arena: &Arena, mut map: Map<'_>) {
    map.fill(|point, textured, cell| {
        let territory = TERRITORIES.iter().find(|territory| territory.holds(point));
        cell.set_bg(if territory.is_some() { CLAIMED } else { GRASS });
        if let Some(territory) = territory.filter(|_| textured) {
            cell.set_symbol(territory.texture).set_fg(territory.tint);
        }
    });
    for Territory { name, center, radius, tint, .. } in &TERRITORIES {
        // At the outer edge, where creatures seldom stand among the letters.
        let y = center.y + (radius - 0.5).copysign(center.y - FIELD.y / 2.0);
        map.write(Point::new(center.x, y), &format!(" {name} "), *tint);
    }
    for body in arena.bodies.iter().filter(|body| !body.is_alive()) {
        map.write(body.position, "x", Color::Indexed(160));
    }
    let selected = &arena.bodies[arena.selected];
    let others = arena.bodies.iter().filter(|body| body.id != selected.id && body.is_alive());
    let captioned =
        [selected].into_iter().chain(others.clone().filter(|_| map.area.width >= ROOMY));
    let captions: Vec<_> = captioned
        .filter(|body| body.is_alive() && !body.is_player())
        .map(|body| (body.position, body.intent.map_or("idle", Action::name), body.breed.color))
        .collect();
    let bodies = arena.bodies.iter().filter(|body| body.is_alive()).map(|body| body.position);
    map.captions(&captions, bodies);
    for &(from, to, _) in &arena.shots {
        map.trail(from, to, "•", Color::Indexed(229));
    }
    for loot in &arena.loot {
        map.write(loot.position, loot.kind.glyph, Style::new().fg(LOOT_COLOR).bold());
    }
    for body in others.chain([selected]).filter(|body| body.is_alive()) {
        map.write(body.position, body.breed.glyph, look(arena, body, selected));
    }
}

fn look(arena: &Arena, body: &Body, selected: &Body) -> Style {
    let mut style = Style::new().fg(body.breed.color).bold();
    if body.intent == Some(Action::Hide) {
        style = style.not_bold().dim();
    }
    if arena.now() - body.hurt_at < 2.5 * STEP {
        style = style.bg(Color::Indexed(160));
    }
    if target(selected.intent) == Some(body.id) {
        style = style.underlined();
    }
    if body.id == selected.id { style.reversed() } else { style }
}

fn legend() -> Vec<Line<'static>> {
    let entry = |glyph: &str, color, name: &str| {
        [" ".into(), glyph.to_owned().fg(color).bg(GRASS).bold(), format!(" {name}").into()]
    };
    let breeds = BREEDS.iter().filter(|breed| breed.archetype.is_some());
    let loot = LOOT.iter().zip(["medical kit", "ammunition", "weapon"]);
    vec![
        breeds.flat_map(|breed| entry(breed.glyph, breed.color, breed.name)).collect(),
        loot.flat_map(|(kind, name)| entry(kind.glyph, LOOT_COLOR, name)).collect(),
    ]
}
