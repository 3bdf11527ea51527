//! The battle on screen, and the bundles that the latest thinker ranked highest.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Span, Text},
    widgets::Widget,
};
use temperament::{
    Explanation, Point,
    explanation::{CandidateExplanation, StepExplanation, Verdict},
};

use super::{
    Phase, Tactics, Thought,
    battle::{Battle, CLASSES, Order, Side, Unit},
    board::{BOARD, in_wall},
    senses,
};
use crate::{
    Journal,
    map::{self, Map},
    panel,
};

const GROUND: Color = Color::Indexed(234);
const CIRCLE: Color = Color::Indexed(237);
const WALL: Color = Color::Indexed(137);
const PLAN: Color = Color::Indexed(228);

pub(super) fn draw(game: &Tactics, journal: &Journal, area: Rect, screen: &mut Buffer) {
    let [field, footer, side] = map::layout(area, 6);
    let actor = game.battle.actor().name();
    let status = match game.phase {
        Phase::Over { .. } => format!("{}; another battle follows", game.outcome()),
        Phase::Player { .. } => format!("round {}: your turn, {actor}", game.battle.round()),
        _ => format!("round {}: {actor}", game.battle.round()),
    };
    let inside = panel::frame(status.into(), field, screen);
    draw_board(game, Map { area: inside, size: BOARD, screen });
    let menu = match game.phase {
        Phase::Player { .. } => menu(&game.battle, footer.width.into()),
        _ => Text::default(),
    };
    let [choices, log] =
        Layout::vertical([Constraint::Length(menu.height() as u16), Constraint::Fill(1)])
            .areas(footer);
    menu.render(choices, screen);
    journal.draw(log, screen);

    let [top, bottom] = Layout::vertical([Constraint::Length(5), Constraint::Fill(1)]).areas(side);
    let inside = panel::frame("health, mana".into(), top, screen);
    roster(&game.battle, inside.width.into()).render(inside, screen);

    let Some(thought) = &game.thought else {
        let inside = panel::frame("top bundles".into(), bottom, screen);
        return Line::from("Red's plans will show here.").dim().render(inside, screen);
    };
    let thinker = &game.battle.units[thought.unit];
    let title =
        Line::from(vec![thinker.name().fg(color(thinker.side)).bold(), ": top bundles".into()]);
    let inside = panel::frame(title, bottom, screen);
    bundles(game, thought, inside).render(inside, screen);
}

fn draw_board(game: &Tactics, mut map: Map<'_>) {
    let battle = &game.battle;
    let actor = battle.actor();
    let moving = battle.may_move && !battle.is_over();
    map.fill(|point, _, cell| {
        let in_circle = moving && point.distance(actor.position) <= actor.class.stride;
        cell.set_bg(if in_circle { CIRCLE } else { GROUND });
        if in_wall(point) {
            cell.set_symbol("▓").set_fg(WALL);
        }
    });
    for &spot in battle.spots.iter().filter(|_| moving) {
        map.write(spot, "·", color(actor.side));
    }
    match (&game.phase, &game.thought) {
        (&Phase::Player { cursor }, _) if moving => {
            if let Some(&spot) = battle.spots.get(cursor) {
                map.write(spot, "◆", PLAN);
            }
        }
        (Phase::Thinking { .. } | Phase::Acting { .. }, Some(thought)) if moving => {
            let mut spots = thought.best.0.iter().filter_map(|order| match order {
                Order::Move(spot) => thought.spots.get(*spot),
                _ => None,
            });
            if let Some(&spot) = spots.next()
                && thought.unit as u64 + 1 == actor.id
            {
                map.write(spot, "◇", PLAN);
            }
        }
        _ => {}
    }
    if let Some((from, to)) = game.trail {
        map.trail(from, to, "•", PLAN);
    }
    for unit in battle.units.iter().filter(|unit| unit.is_alive()) {
        let mut glyph = glyph(unit);
        if game.trail.is_some_and(|(_, to)| to == unit.position) {
            glyph = glyph.bg(Color::Indexed(94));
        }
        let style = if unit.id == actor.id { glyph.style.reversed() } else { glyph.style };
        map.write(unit.position, &glyph.content, style);
    }
}

fn menu(battle: &Battle, width: usize) -> Text<'static> {
    let key = |key: String, job: String| vec![format!(" {key} ").bold().cyan(), job.into()];
    let actor = battle.actor();
    let mut lines = Vec::new();
    if battle.may_move {
        lines.push(Line::from(key("Enter".into(), "move to ◆".into())));
    }
    let strikes = (1..=9).zip(battle.strikes()).filter_map(|(digit, order)| {
        let (means, power, target) = match order {
            Order::Move(_) => return None,
            Order::Attack(target) => ("attack", actor.class.damage, target),
            Order::Use(skill, target) => {
                let skill = &actor.class.skills[skill];
                (skill.name, skill.power, target)
            }
        };
        let job = format!("{means} {} {power}", battle.units[target].class.name);
        Some(key(digit.to_string(), format!("{job:<0$}", width / 2 - 3)))
    });
    let strikes: Vec<_> = strikes.collect();
    lines.extend(strikes.chunks(2).map(|pair| Line::from(pair.concat())));
    if strikes.is_empty() && battle.may_strike {
        lines.extend(actor.class.skills.iter().map(|skill| {
            Line::from(format!(
                " {} {}: reach {}, {} mana; no target",
                skill.name, skill.power, skill.reach, skill.cost
            ))
            .dim()
        }));
    }
    lines.into()
}

fn roster(battle: &Battle, width: usize) -> Text<'static> {
    let entry = |unit: &Unit| {
        let share = unit.health / unit.class.health;
        let [full, empty] = panel::bar(share, (width / 2).saturating_sub(10), color(unit.side));
        let numbers = if unit.is_alive() {
            format!("{:3},{:2}  ", unit.health, unit.mana)
        } else {
            " dead   ".into()
        };
        [glyph(unit), " ".into(), full, empty, numbers.into()]
    };
    let pairs = battle.units.chunks(2).map(|pair| {
        let sides = [Side::Blue, Side::Red].into_iter();
        sides
            .flat_map(|side| pair.iter().find(|unit| unit.side == side))
            .flat_map(entry)
            .collect::<Line>()
    });
    pairs.collect()
}

fn bundles(game: &Tactics, thought: &Thought, area: Rect) -> Text<'static> {
    let width = usize::from(area.width);
    let [full, empty] = panel::bar(thought.progress, width.saturating_sub(14), Color::Yellow);
    let percent = format!("{:4.0}%", 100.0 * thought.progress);
    let mut lines = vec![Line::from(vec!["searched ".into(), full, empty, percent.into()])];
    let Some(explanation) = &thought.explanation else {
        let (orders, score) = &thought.best;
        lines.push(Line::from(vec![format!(" {score:5.1} ").bold(), "the best so far".dim()]));
        let steps = orders.iter().map(|&order| match order {
            Order::Move(spot) => format!("move {}", bearing(thought.from, thought.spots[spot])),
            Order::Attack(target) => format!("attack {}", game.battle.units[target].name()),
            Order::Use(skill, target) => {
                let skill = game.battle.units[thought.unit].class.skills[skill].name;
                format!("{skill} {}", game.battle.units[target].name())
            }
        });
        lines.extend(steps.map(|step| Line::from(format!("{:9}{step}", ""))));
        return lines.into();
    };
    for bundle in ranked(explanation) {
        let chosen = bundle.verdict == Verdict::Chosen;
        let (mark, style) =
            if chosen { ('▶', Style::new().green().bold()) } else { (' ', Style::new().bold()) };
        if lines.len() + 1 + bundle.steps.len() > area.height.into() {
            break;
        }
        let total = format!("{mark}{:5.1} ", bundle.score.unwrap_or_default());
        lines.push(Line::from(vec![Span::styled(total, style), standing(bundle).dim()]));
        lines.extend(bundle.steps.iter().map(|step| {
            let score = format!("   {:+5.1} ", step.score);
            Line::from(score + &describe(game, thought, step))
        }));
    }
    lines.into()
}

/// The chosen bundle, which below difficulty 1 may not be the best, and then the rest by score.
fn ranked(explanation: &Explanation) -> Vec<&CandidateExplanation> {
    let candidates = explanation.groups.iter().take(1).flat_map(|group| &group.candidates);
    let mut bundles: Vec<_> = candidates.filter(|bundle| bundle.rank.is_some()).collect();
    bundles.sort_by_key(|bundle| (bundle.verdict != Verdict::Chosen, bundle.rank));
    bundles
}

fn standing(bundle: &CandidateExplanation) -> String {
    let verdict = match &bundle.verdict {
        Verdict::Outscored { gap, .. } if *gap > 0.0 => format!("{gap:.1} behind"),
        Verdict::Outscored { .. } => "a tie, but listed later".into(),
        verdict => verdict.to_string(),
    };
    format!("#{}, {verdict}", bundle.rank.unwrap_or_default())
}

fn describe(game: &Tactics, thought: &Thought, step: &StepExplanation) -> String {
    let name = |id| {
        let spot = senses::spot(id).and_then(|spot| thought.spots.get(spot));
        let spot = spot.map(|&to| bearing(thought.from, to));
        let unit = || game.battle.units.iter().find(|unit| unit.id == id).map(Unit::name);
        let skill = || CLASSES.iter().flat_map(|class| class.skills).find(|skill| skill.id == id);
        spot.or_else(unit).or_else(|| skill().map(|skill| skill.name.into())).unwrap_or_default()
    };
    step.targets.iter().fold(step.motive.clone(), |text, &id| format!("{text} {}", name(id)))
}

fn bearing(from: Point, to: Point) -> String {
    let east = to.x - from.x;
    let south = to.y - from.y;
    let across = if east < 0.0 { '←' } else { '→' };
    let down = if south < 0.0 { '↑' } else { '↓' };
    format!("{across}{:.1} {down}{:.1}", east.abs(), south.abs())
}

/// Blue is in capitals, so that the sides differ without colour too.
fn glyph(unit: &Unit) -> Span<'static> {
    let initial = &unit.class.name[..1];
    let initial = if unit.side == Side::Blue { initial.to_uppercase() } else { initial.into() };
    initial.fg(color(unit.side)).bg(GROUND).bold()
}

fn color(side: Side) -> Color {
    Color::Indexed(if side == Side::Blue { 75 } else { 203 })
}
