//! The shipped behaviours, as they were at release 1, in a game loop.
//!
//! The game works out a [`Frame`], untimed. A [`Mind`] is then timed as it takes the frame in,
//! advances, decides every entry, and writes each agent's [`Order`].

pub mod casts;
pub mod ours;
pub mod stage;

use crate::race::{self, Contender, Figure};
use crate::{Result, crowd};
use casts::{ARENA, Cast, GUARD, MOODS, VILLAGE};
use ours::Ours;
use stage::{Frame, Stage};
use temperament::{Action, Point, World};

pub const AGENTS: usize = 1_000;
pub const ALL: [&Cast; 4] = [&VILLAGE, &GUARD, &MOODS, &ARENA];
/// Before the race, this many frames of six steps each put the agents out of step with each other.
const WARM_UP: usize = 600;

/// What the game keeps of a decision, to animate and steer by.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Order {
    /// From [`code`], or 0 for nothing.
    pub action: u32,
    pub ticket: u32,
    /// An item's id, a variant's bits or a [`spot`].
    pub argument: u64,
}

pub trait Mind {
    /// Puts the frame where the mind can reach it, untimed.
    fn receive(&mut self, _frame: &Frame) -> Result<()> {
        Ok(())
    }

    fn think(&mut self, frame: &Frame) -> Result<()>;

    fn order(&self, entry: usize, agent: usize) -> Order;
}

pub struct Game<M> {
    stage: Stage,
    pub mind: M,
}

impl<M: Mind> Game<M> {
    /// `world` only gives the stage its names' handles.
    pub fn new(cast: &'static Cast, agents: usize, world: &World, mind: M) -> Result<Game<M>> {
        let mut game = Game { stage: Stage::new(cast, agents, world)?, mind };
        for frame in 0..WARM_UP {
            game.step(6)?;
            game.tick(frame)?;
        }
        Ok(game)
    }

    fn step(&mut self, steps: u32) -> Result<()> {
        self.stage.step(steps, |entry, agent| self.mind.order(entry, agent));
        self.mind.receive(&self.stage.frame)
    }

    fn orders(&self) -> impl Iterator<Item = Order> {
        let entries = 0..self.stage.cast.entries.len();
        entries.flat_map(move |entry| {
            (0..self.stage.agents).map(move |agent| self.mind.order(entry, agent))
        })
    }

    /// The share of decisions that change, which says how lively the workload is.
    fn changes(&mut self) -> Result<f64> {
        const FRAMES: usize = 200;
        let mut changes = 0;
        let mut before: Vec<Order> = self.orders().collect();
        for frame in 0..FRAMES {
            race::play(self, frame)?;
            for (before, now) in before.iter_mut().zip(self.orders()) {
                changes += usize::from(before.ticket != now.ticket);
                *before = now;
            }
        }
        Ok(changes as f64 / (FRAMES * before.len()) as f64)
    }
}

impl Game<Ours> {
    pub fn ours(cast: &'static Cast, agents: usize) -> Result<Game<Ours>> {
        let ours = Ours::new(cast, agents)?;
        Game::new(cast, agents, &World::new(ours.world.program(), ours::SEED), ours)
    }
}

impl<M: Mind> Contender for Game<M> {
    fn prepare(&mut self, _frame: usize) -> Result<()> {
        self.step(1)
    }

    fn tick(&mut self, _frame: usize) -> Result<()> {
        self.mind.think(&self.stage.frame)
    }

    fn choices(&self) -> Vec<u64> {
        let words = |order: Order| [order.action.into(), order.ticket.into(), order.argument];
        self.orders().flat_map(words).collect()
    }
}

pub fn against_crowd(cast: &'static Cast) -> Result<Vec<Figure>> {
    let inputs = crowd::Inputs::new(AGENTS);
    let mut game = Game::ours(cast, AGENTS)?;
    // The village's rounds then add up to a day.
    let times = race::time(96, [&mut game, &mut crowd::plain(&inputs, AGENTS)?])?;
    let [ours, crowd] = times.map(|time| time / AGENTS as f64);
    let unit = format!("an agent; {:.2}% of choices change", 100.0 * game.changes()?);
    Ok(vec![Figure::ratio(cast.key, cast.target, ours, crowd, &unit)])
}

#[inline]
pub fn code(action: Action) -> u32 {
    action.to_bits() as u32
}

/// A place on the map, in the precision that games steer by.
#[inline]
pub fn spot(point: Point) -> u64 {
    u64::from((point.x as f32).to_bits()) << 32 | u64::from((point.y as f32).to_bits())
}
