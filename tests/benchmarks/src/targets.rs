//! A targets tick: give each wolf and zombie 16 fresh creatures, 8 kin and 8 items, advance a frame,
//! decide, and read each action and target.

use crate::race::{self, Contender, FRAME, Figure, race};
use crate::{Result, program};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use std::ops::Range;
use temperament::{Column, Decisions, Entry, Field, Key, Seed, Sense, World};

const AGENTS: usize = 1_000;
/// Each agent's creatures, kin and items.
const COUNTS: [usize; 3] = [16, 8, 8];
const SEED: u64 = 7;
/// Each frame reads the same random things from another offset, so every agent's are fresh.
const OFFSETS: usize = 997;
const ACTIONS: [&str; 4] = ["strike", "join", "loot", "wander"];

/// A creature, one of the kin or an item. Ids come in no order, as from a spatial query.
#[derive(Clone, Copy)]
struct Thing {
    id: u64,
    distance: f64,
    /// A creature's threat, or an item's value.
    size: f64,
    is_player: bool,
}

/// The game's data for one sense, laid out both ways.
struct Things {
    rows: Vec<Thing>,
    ids: Vec<u64>,
    distances: Vec<f64>,
    sizes: Vec<f64>,
    players: Vec<bool>,
}

struct Ours<'a> {
    things: &'a [Things; 3],
    world: World,
    spans: Vec<Range<usize>>,
    senses: [Sense; 3],
    fields: [Field; 4],
    decisions: Decisions,
    chosen: Vec<(u64, u64)>,
}

struct ByHand<'a> {
    things: &'a [Things; 3],
    beasts: Vec<Beast>,
    clock: u64,
    chosen: Vec<(u64, u64)>,
}

#[derive(Default)]
struct Beast {
    parts: [f64; 3],
    seed: u64,
    phase: u64,
    /// When the dice are next thrown, and the order that they gave Attack, Join and Random.
    next_throw: u64,
    order: [usize; 3],
    creatures: Vec<Thing>,
    kin: Vec<Thing>,
    items: Vec<Thing>,
}

pub fn against_baseline() -> Result<Vec<Figure>> {
    let things = std::array::from_fn(Things::new);
    let [ours, by_hand] = race(20, [&mut Ours::new(&things)?, &mut ByHand::new(&things)])?;
    Ok(vec![Figure::ratio(
        "targets_vs_rust",
        1.2,
        ours / AGENTS as f64,
        by_hand / AGENTS as f64,
        "an agent",
    )])
}

pub fn allocations() -> Result<f64> {
    race::allocations(&mut Ours::new(&std::array::from_fn(Things::new))?)
}

/// Where an agent's things lie among those of a sense.
fn span(sense: usize, agent: usize, frame: usize) -> Range<usize> {
    let start = agent * COUNTS[sense] + frame * 37 % OFFSETS;
    start..start + COUNTS[sense]
}

fn is_wolf(agent: usize) -> bool {
    agent.is_multiple_of(2)
}

impl Things {
    fn new(sense: usize) -> Things {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2 + sense as u64);
        let things = (0..AGENTS * COUNTS[sense] + OFFSETS).map(|_| Thing {
            id: random.next_u64() >> 20,
            distance: random.random::<f64>() * 30.0,
            size: random.random::<f64>() * 30.0,
            is_player: random.random_ratio(1, 16),
        });
        let rows: Vec<Thing> = things.collect();
        Things {
            ids: rows.iter().map(|thing| thing.id).collect(),
            distances: rows.iter().map(|thing| thing.distance).collect(),
            sizes: rows.iter().map(|thing| thing.size).collect(),
            players: rows.iter().map(|thing| thing.is_player).collect(),
            rows,
        }
    }
}

impl<'a> Ours<'a> {
    fn new(things: &'a [Things; 3]) -> Result<Ours<'a>> {
        let mut world = World::new(&program(include_str!("../../cases/ratios.npc"))?, Seed(SEED));
        for agent in 0..AGENTS {
            world.spawn(if is_wolf(agent) { "Wolf" } else { "Zombie" }, Key(agent as u64))?;
        }
        let senses @ [creatures, _, items] =
            [world.sense("creatures")?, world.sense("kin")?, world.sense("items")?];
        let of_creatures = |name| world.field(creatures, name);
        let fields = [
            of_creatures("distance")?,
            of_creatures("threat")?,
            of_creatures("is_player")?,
            world.field(items, "value")?,
        ];
        Ok(Ours {
            things,
            world,
            spans: vec![0..0; AGENTS],
            senses,
            fields,
            decisions: Decisions::default(),
            chosen: vec![(0, 0); AGENTS],
        })
    }
}

impl Contender for Ours<'_> {
    fn tick(&mut self, frame: usize) -> Result<()> {
        let [creatures, kin, items] = self.things;
        let [distance, threat, is_player, value] = self.fields;
        let columns: [&[_]; 3] = [
            &[
                (distance, Column::Numbers(&creatures.distances)),
                (threat, Column::Numbers(&creatures.sizes)),
                (is_player, Column::Bools(&creatures.players)),
            ],
            &[(distance, Column::Numbers(&kin.distances))],
            &[
                (distance, Column::Numbers(&items.distances)),
                (value, Column::Numbers(&items.sizes)),
            ],
        ];
        for (which, (sense, columns)) in self.senses.into_iter().zip(columns).enumerate() {
            for (index, own) in self.spans.iter_mut().enumerate() {
                *own = span(which, index, frame);
            }
            self.world.see_all(sense, &self.spans, &self.things[which].ids, columns)?;
        }
        self.world.advance(FRAME)?;
        self.world.decide_all(Entry::DEFAULT, &mut self.decisions)?;
        for decision in self.decisions.iter() {
            let step = decision.steps().next();
            let target = step.and_then(|step| step.args.first()?.item());
            self.chosen[decision.agent().index()] =
                (step.map_or(0, |step| step.action.to_bits()), target.unwrap_or(0));
        }
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        let actions =
            ACTIONS.map(|name| self.world.action(name).map_or(0, |action| action.to_bits()));
        let number = |chosen| {
            actions
                .iter()
                .position(|action| *action == chosen)
                .map_or(u64::MAX, |number| number as u64)
        };
        self.chosen.iter().flat_map(|(action, target)| [number(*action), *target]).collect()
    }
}

/// To make the same choices, the baseline must throw the runtime's dice.
mod dice {
    use super::*;

    pub const SECOND: u64 = 705_600_000;

    pub fn mix(state: u64, word: u64) -> u64 {
        SplitMix64::seed_from_u64(state ^ word.wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32))
            .next_u64()
    }

    fn hash(text: &str) -> u64 {
        text.bytes().fold(text.len() as u64, |state, byte| mix(state, byte.into()))
    }

    static NAMES: std::sync::LazyLock<(u64, [u64; 3])> = std::sync::LazyLock::new(|| {
        (
            mix(hash("ajr"), 7),
            ["attack", "join", "random"].map(|member| mix(mix(hash("ajr"), hash(member)), 0)),
        )
    });

    impl Beast {
        pub fn throw(&mut self, clock: u64) {
            let round = (clock + self.phase) / SECOND;
            let throw = mix(mix(mix(self.seed ^ 4, NAMES.0), 0), round);
            let unit = |die| ((mix(throw, die) >> 12) as f64 + 0.5) / (1u64 << 52) as f64;
            let times: [f64; 3] =
                std::array::from_fn(|member| -unit(NAMES.1[member]).ln() / self.parts[member]);
            self.order = [0, 1, 2];
            self.order.sort_by(|a, b| times[*a].total_cmp(&times[*b]));
            self.next_throw = (round + 1) * SECOND - self.phase;
        }
    }
}

impl<'a> ByHand<'a> {
    fn new(things: &'a [Things; 3]) -> ByHand<'a> {
        let beasts = (0..AGENTS).map(|agent| {
            let seed = dice::mix(dice::mix(0, SEED), agent as u64);
            let phase = ((u128::from(dice::mix(seed, 3)) * u128::from(dice::SECOND)) >> 64) as u64;
            Beast {
                parts: if is_wolf(agent) { [2.0, 3.0, 1.0] } else { [1.0, 0.0, 0.0] },
                seed,
                phase,
                ..Beast::default()
            }
        });
        ByHand { things, beasts: beasts.collect(), clock: 0, chosen: vec![(0, 0); AGENTS] }
    }
}

impl Contender for ByHand<'_> {
    fn tick(&mut self, frame: usize) -> Result<()> {
        for (index, beast) in self.beasts.iter_mut().enumerate() {
            let lists = [&mut beast.creatures, &mut beast.kin, &mut beast.items];
            for (sense, list) in lists.into_iter().enumerate() {
                list.clear();
                list.extend_from_slice(&self.things[sense].rows[span(sense, index, frame)]);
            }
        }
        self.clock += dice::SECOND / 60;
        for (beast, chosen) in self.beasts.iter_mut().zip(&mut self.chosen) {
            if self.clock >= beast.next_throw {
                beast.throw(self.clock);
            }
            *chosen = beast.decide();
        }
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        self.chosen.iter().flat_map(|(action, target)| [*action, *target]).collect()
    }
}

impl Beast {
    fn decide(&self) -> (u64, u64) {
        let appeal = |creature: &Thing| {
            let bonus = if creature.is_player { 20.0 } else { 0.0 };
            if creature.size <= 20.0 {
                (creature.size + bonus) / (1.0 + creature.distance)
            } else {
                0.0
            }
        };
        let random = || {
            best(&self.items, |item| item.size / (1.0 + item.distance)).map_or((3, 0), |id| (2, id))
        };
        let mut members = self.order.iter().filter(|member| self.parts[**member] > 0.0);
        let chosen = members.find_map(|member| match member {
            0 => best(&self.creatures, appeal).map(|id| (0, id)),
            1 => best(&self.kin, |kin| 1.0 / (1.0 + kin.distance)).map(|id| (1, id)),
            _ => Some(random()),
        });
        chosen.unwrap_or_else(random)
    }
}

fn best(things: &[Thing], score: impl Fn(&Thing) -> f64) -> Option<u64> {
    let (mut top, mut id) = (0.0, 0);
    for thing in things {
        let score = score(thing);
        if score > top || (score == top && thing.id < id) {
            (top, id) = (score, thing.id);
        }
    }
    (top > 0.0).then_some(id)
}
