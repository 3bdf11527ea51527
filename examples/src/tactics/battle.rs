//! The rules of a battle, which are the same for the player and for the agents.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use temperament::{Agent, Key, Point, Result, World};

use super::board::{self, BOARD};

pub const REACH: f64 = 1.5;
/// A battle that lasts longer is a draw.
const MOST_ROUNDS: usize = 30;
const FULL_MANA: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Blue,
    Red,
}

pub struct Skill {
    pub id: u64,
    pub name: &'static str,
    pub reach: f64,
    pub power: f64,
    pub cost: f64,
    pub heals: bool,
}

pub struct Class {
    pub name: &'static str,
    pub archetype: &'static str,
    pub health: f64,
    pub damage: f64,
    /// The radius of its movement circle.
    pub stride: f64,
    pub skills: &'static [Skill],
}

pub static CLASSES: [Class; 3] = [
    Class {
        name: "brute",
        archetype: "Brute",
        health: 60.0,
        damage: 14.0,
        stride: 4.0,
        skills: &[Skill {
            id: 11,
            name: "smash",
            reach: REACH,
            power: 24.0,
            cost: 8.0,
            heals: false,
        }],
    },
    Class {
        name: "coward",
        archetype: "Coward",
        health: 40.0,
        damage: 8.0,
        stride: 3.5,
        skills: &[
            Skill { id: 12, name: "arrow", reach: 6.0, power: 9.0, cost: 0.0, heals: false },
            Skill { id: 13, name: "flame", reach: 4.5, power: 18.0, cost: 8.0, heals: false },
        ],
    },
    Class {
        name: "healer",
        archetype: "Healer",
        health: 40.0,
        damage: 8.0,
        stride: 3.5,
        skills: &[
            Skill { id: 14, name: "mend", reach: 3.5, power: 14.0, cost: 5.0, heals: true },
            Skill { id: 15, name: "spark", reach: 6.0, power: 5.0, cost: 0.0, heals: false },
        ],
    },
];

pub struct Unit {
    /// Its agent's key, and its id in the others' senses.
    pub id: u64,
    pub agent: Agent,
    pub side: Side,
    pub class: &'static Class,
    pub position: Point,
    pub health: f64,
    pub mana: f64,
}

impl Unit {
    pub fn name(&self) -> String {
        format!("{} {}", self.side.name(), self.class.name)
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }
}

impl Side {
    pub fn name(self) -> &'static str {
        ["blue", "red"][self as usize]
    }
}

/// Spots and units are given by index, and skills by their place in the actor's class.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Move(usize),
    Attack(usize),
    Use(usize, usize),
}

pub struct Battle {
    pub units: Vec<Unit>,
    turns: usize,
    /// Where the actor could walk to when its turn began.
    pub spots: Vec<Point>,
    pub may_move: bool,
    pub may_strike: bool,
}

impl Battle {
    /// Equal sides, in mirrored places. The seed picks those, and which side goes first.
    pub fn new(world: &mut World, seed: u64) -> Result<Self> {
        for agent in world.agents().collect::<Vec<_>>() {
            world.despawn(agent)?;
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let sides = if seed % 2 == 1 { [Side::Blue, Side::Red] } else { [Side::Red, Side::Blue] };
        let mut units = Vec::new();
        for (class, row) in CLASSES.iter().zip([6.0, 2.5, 9.5]) {
            let west = Point::new(rng.random_range(1.5..4.5), row + rng.random_range(-1.2..1.2));
            for side in sides {
                let id = units.len() as u64 + 1;
                let agent = world.spawn(class.archetype, Key(id))?;
                let east = Point::new(BOARD.x - west.x, BOARD.y - west.y);
                let position = if side == Side::Blue { west } else { east };
                let health = class.health;
                let mana = FULL_MANA;
                units.push(Unit { id, agent, side, class, position, health, mana });
            }
        }
        let mut battle =
            Self { units, turns: 0, spots: Vec::new(), may_move: true, may_strike: true };
        battle.begin_turn()?;
        Ok(battle)
    }

    pub fn actor(&self) -> &Unit {
        &self.units[self.turns % self.units.len()]
    }

    pub fn round(&self) -> usize {
        self.turns / self.units.len() + 1
    }

    pub fn winner(&self) -> Option<Side> {
        let mut sides = self.units.iter().filter(|unit| unit.is_alive()).map(|unit| unit.side);
        let first = sides.next()?;
        sides.all(|side| side == first).then_some(first)
    }

    pub fn is_over(&self) -> bool {
        self.winner().is_some() || self.round() > MOST_ROUNDS
    }

    pub fn is_fresh_turn(&self) -> bool {
        self.may_move && self.may_strike
    }

    pub fn allows(&self, order: Order) -> bool {
        let actor = self.actor();
        let (target, reach, friendly) = match order {
            Order::Move(spot) => return self.may_move && spot < self.spots.len(),
            Order::Attack(target) => (target, REACH, false),
            Order::Use(skill, target) => match &actor.class.skills[skill] {
                skill if skill.cost > actor.mana => return false,
                skill => (target, skill.reach, skill.heals),
            },
        };
        let target = &self.units[target];
        self.may_strike
            && target.is_alive()
            && target.id != actor.id
            && (target.side == actor.side) == friendly
            && actor.position.distance(target.position) <= reach
    }

    /// Every attack and skill that the actor could use from where it stands.
    pub fn strikes(&self) -> Vec<Order> {
        let on = |target| {
            let skills =
                (0..self.actor().class.skills.len()).map(move |skill| Order::Use(skill, target));
            skills.chain([Order::Attack(target)])
        };
        (0..self.units.len()).flat_map(on).filter(|&order| self.allows(order)).collect()
    }

    /// Carries out an order that the rules allow.
    pub fn perform(&mut self, order: Order) {
        let me = self.turns % self.units.len();
        let class = self.units[me].class;
        let (target, change) = match order {
            Order::Move(spot) => {
                self.units[me].position = self.spots[spot];
                self.may_move = false;
                return;
            }
            Order::Attack(target) => (target, -class.damage),
            Order::Use(skill, target) => {
                let skill = &class.skills[skill];
                self.units[me].mana -= skill.cost;
                // A skill ends the turn.
                self.may_move = false;
                (target, if skill.heals { skill.power } else { -skill.power })
            }
        };
        self.may_strike = false;
        let target = &mut self.units[target];
        target.health = (target.health + change).clamp(0.0, target.class.health);
    }

    pub fn end_turn(&mut self) -> Result<()> {
        self.turns += 1;
        while !self.actor().is_alive() {
            self.turns += 1;
        }
        self.begin_turn()
    }

    fn begin_turn(&mut self) -> Result<()> {
        let me = self.turns % self.units.len();
        self.units[me].mana = (self.units[me].mana + 1.0).min(FULL_MANA);
        let actor = self.actor();
        let others = self.units.iter().filter(|unit| unit.is_alive() && unit.id != actor.id);
        let others: Vec<Point> = others.map(|unit| unit.position).collect();
        self.spots = board::spots(actor.position, actor.class.stride, &others)?;
        self.may_move = true;
        self.may_strike = true;
        Ok(())
    }
}
