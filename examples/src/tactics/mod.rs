//! A turn-based battle. The player leads blue; red thinks about each turn a slice at a time, so
//! the screen stays live.

mod battle;
mod bindings;
mod board;
mod duel;
mod senses;
mod view;

use std::collections::VecDeque;

use ratatui::{buffer::Buffer, crossterm::event::KeyCode, layout::Rect};
use temperament::{Entry, ErrorKind, Explanation, Point, Result, Search, Ticket, World};

pub use self::{battle::Side, duel::duel};
use self::{
    battle::{Battle, Order},
    bindings::Names,
};
use crate::{Game, Journal, map::arrow};

/// Tiny, so that you can watch it think. A real game would allow thousands.
const CANDIDATES_A_FRAME: u64 = 30;
const FRAMES_A_STEP: u32 = 6;
const FRAMES_BETWEEN_BATTLES: u32 = 50;

pub struct Tactics {
    names: Names,
    seed: u64,
    battle: Battle,
    phase: Phase,
    thought: Option<Thought>,
    /// The last blow or spell of this turn.
    trail: Option<(Point, Point)>,
    autoplay: bool,
}

enum Phase {
    Starting,
    /// The cursor is one of the battle's spots.
    Player {
        cursor: usize,
    },
    Thinking {
        search: Box<Search>,
        frames: u32,
    },
    Acting {
        orders: VecDeque<Order>,
        ticket: Option<Ticket>,
        wait: u32,
    },
    Over {
        wait: u32,
    },
}

/// The latest search, as far as it got. It outlasts its turn, so that the player can read it.
struct Thought {
    unit: usize,
    from: Point,
    spots: Vec<Point>,
    progress: f64,
    /// The best bundle so far, and its score.
    best: (Vec<Order>, f64),
    /// Explaining ranks every bundle, so it waits for the search's end.
    explanation: Option<Explanation>,
}

impl Game for Tactics {
    const NAME: &str = "tactics";
    const CONTRACT: &str = bindings::CONTRACT;
    const KEYS: &[(&str, &str)] =
        &[("←↑↓→ Enter", "move"), ("1-9", "act"), ("e", "end turn"), ("a", "auto")];
    const FRAMES: u32 = 20_000;

    fn new(world: &mut World, seed: u64) -> Result<Self> {
        let names = Names::resolve(world)?;
        let battle = Battle::new(world, seed)?;
        Ok(Self {
            names,
            seed,
            battle,
            phase: Phase::Starting,
            thought: None,
            trail: None,
            autoplay: false,
        })
    }

    fn autoplay(&mut self) {
        self.autoplay = true;
    }

    fn frame(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        match &mut self.phase {
            Phase::Starting => self.start_turn(world, journal)?,
            Phase::Player { .. } => {}
            Phase::Thinking { .. } => self.think(world, journal)?,
            Phase::Acting { wait: wait @ 1.., .. } | Phase::Over { wait: wait @ 1.. } => *wait -= 1,
            Phase::Acting { orders, ticket, wait } => match orders.pop_front() {
                Some(order) => {
                    *wait = FRAMES_A_STEP;
                    self.perform(order, journal);
                }
                None => {
                    if let Some(ticket) = *ticket {
                        world.finish(self.battle.actor().agent, ticket)?;
                    }
                    self.end_turn(world)?;
                }
            },
            Phase::Over { .. } => {
                self.seed = self.seed.wrapping_add(1);
                self.battle = Battle::new(world, self.seed)?;
                self.phase = Phase::Starting;
                self.thought = None;
            }
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over { .. })
    }

    fn press(&mut self, key: KeyCode, world: &mut World, journal: &mut Journal) -> Result<()> {
        self.autoplay ^= key == KeyCode::Char('a');
        let Phase::Player { cursor } = self.phase else { return Ok(()) };
        let order = match key {
            KeyCode::Char('a') if self.battle.is_fresh_turn() => {
                return self.start_turn(world, journal);
            }
            KeyCode::Char('a' | 'e') => return self.end_turn(world),
            KeyCode::Enter => Some(Order::Move(cursor)),
            KeyCode::Char(digit @ '1'..='9') => {
                self.battle.strikes().get(digit as usize - '1' as usize).copied()
            }
            key => {
                let cursor = arrow(key)
                    .and_then(|way| next_spot(&self.battle.spots, cursor, way))
                    .unwrap_or(cursor);
                self.phase = Phase::Player { cursor };
                None
            }
        };
        if let Some(order) = order.filter(|&order| self.battle.allows(order)) {
            self.perform(order, journal);
            if self.battle.is_over() || !self.battle.may_move && self.battle.strikes().is_empty() {
                self.phase =
                    Phase::Acting { orders: VecDeque::new(), ticket: None, wait: FRAMES_A_STEP };
            }
        }
        Ok(())
    }

    fn draw(&self, _: &World, journal: &Journal, area: Rect, screen: &mut Buffer) {
        view::draw(self, journal, area, screen);
    }
}

impl Tactics {
    fn start_turn(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        self.phase = if self.battle.is_over() {
            journal.headline(self.clock(), self.outcome());
            Phase::Over { wait: FRAMES_BETWEEN_BATTLES }
        } else if self.battle.actor().side == Side::Blue && !self.autoplay {
            Phase::Player { cursor: 0 }
        } else {
            senses::brief(&self.names, world, &self.battle)?;
            let search = world.search(self.battle.actor().agent, Entry::DEFAULT)?;
            Phase::Thinking { search: Box::new(search), frames: 0 }
        };
        Ok(())
    }

    fn think(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        // If the search fails, the next frame starts another, with whatever the files then say.
        let Phase::Thinking { mut search, frames } =
            std::mem::replace(&mut self.phase, Phase::Starting)
        else {
            return Ok(());
        };
        let done = search.run(CANDIDATES_A_FRAME)?;
        let frames = frames + 1;
        let actor = self.battle.actor();
        let best = search.best()?;
        let orders: Vec<Order> = best
            .steps()
            .filter_map(|step| senses::order(self.names.action(step)?, &self.battle))
            .collect();
        self.thought = Some(Thought {
            unit: actor.id as usize - 1,
            from: actor.position,
            spots: self.battle.spots.clone(),
            progress: search.progress(),
            best: (orders.clone(), best.score()),
            explanation: done.then(|| search.explain()).transpose()?,
        });
        if !done {
            self.phase = Phase::Thinking { search, frames };
            return Ok(());
        }
        match world.commit(best) {
            Ok(decision) => {
                let plan: Vec<&str> =
                    decision.steps().map(|step| world.name(step.action)).collect();
                let plan = if plan.is_empty() { "nothing".into() } else { plan.join(" then ") };
                let name = actor.name();
                let health = actor.health;
                let score = decision.score();
                let text = format!(
                    "{name} ({health} health): {plan}, scoring {score:.1}, in {frames} frames"
                );
                journal.detail(self.clock(), text);
                self.phase = Phase::Acting {
                    orders: orders.into(),
                    ticket: decision.ticket(),
                    wait: FRAMES_A_STEP,
                };
            }
            Err(error) if error.kind() == ErrorKind::StaleProposal => {
                journal.headline(self.clock(), format!("{} thinks again", actor.name()));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn perform(&mut self, order: Order, journal: &mut Journal) {
        let name = self.battle.actor().name();
        let from = self.battle.actor().position;
        if !self.battle.allows(order) {
            // An edited file can choose what the rules forbid.
            return journal.headline(self.clock(), format!("{name} tries what the rules forbid"));
        }
        self.battle.perform(order);
        let (target, means) = match order {
            Order::Move(spot) => {
                let to = self.battle.spots[spot];
                let text = format!(" from {:.1},{:.1} to {:.1},{:.1}", from.x, from.y, to.x, to.y);
                return journal.note(self.clock(), format!("{name} moves"), &text);
            }
            Order::Attack(target) => (target, "attack"),
            Order::Use(skill, target) => (target, self.battle.actor().class.skills[skill].name),
        };
        let target = &self.battle.units[target];
        self.trail = Some((from, target.position));
        journal.headline(
            self.clock(),
            format!("{name}: {means} {} → {}", target.name(), target.health),
        );
    }

    fn end_turn(&mut self, world: &mut World) -> Result<()> {
        self.phase = Phase::Starting;
        self.trail = None;
        // A turn is a second of an agent's own time.
        world.advance_agent(self.battle.actor().agent, 1.0)?;
        self.battle.end_turn()
    }

    fn outcome(&self) -> String {
        self.battle.winner().map_or("a draw".into(), |side| format!("{} wins", side.name()))
    }

    fn clock(&self) -> String {
        format!("{:2}", self.battle.round())
    }
}

/// The nearest spot in a direction, preferring those straight ahead.
fn next_spot(spots: &[Point], cursor: usize, (x, y): (f64, f64)) -> Option<usize> {
    let from = spots.get(cursor)?;
    let costs = spots.iter().enumerate().filter_map(|(index, spot)| {
        let dx = spot.x - from.x;
        let dy = spot.y - from.y;
        let ahead = dx * x + dy * y;
        let aside = (dx * y - dy * x).abs();
        (ahead > 0.1).then_some((index, ahead + 1.5 * aside))
    });
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}
