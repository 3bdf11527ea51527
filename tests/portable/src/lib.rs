//! One recorded run, on the runtime alone, from IR of format version 1.
//!
//! Each frame's calls follow from its number, so the run can be taken up at any frame.

pub mod together;

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use std::ops::Range;
use temperament_runtime::{Decisions, Key, Point, Program, Result, Seed, Value, World};

pub const FRAMES: u64 = 240;
/// The hash of all the frames. It has no formula: it pins the bits that every platform must give.
pub const GOLDEN: u64 = 0xC80E_45EA_D987_CCBC;

/// For these frames an edit has removed most of the program, so its state lies dormant.
pub const EDITED: Range<u64> = 100..120;
const AGENTS: u64 = 12;
const READ: [&str; 15] = [
    "rounding",
    "analysis",
    "ramps",
    "extremes",
    "crowd",
    "nearest",
    "clock",
    "temperament",
    "daring",
    "heading",
    "fear",
    "hunger",
    "nerve",
    "seen",
    "temper",
];

/// The whole program, and the edited one.
pub struct Run(pub Program, pub Program);

impl Run {
    pub fn stored() -> Result<Run> {
        let whole = Program::from_ron(include_str!("../fixtures/everything.v1.ron"))?;
        Ok(Run(whole, Program::from_ron(include_str!("../fixtures/edited.v1.ron"))?))
    }

    pub fn start(&self) -> Result<World> {
        let mut world = self.empty_before(0);
        for key in 0..AGENTS {
            world.spawn(if key % 2 == 0 { "Beast" } else { "Plain" }, Key(key))?;
        }
        Ok(world)
    }

    /// A world with the program that is running when this frame begins.
    pub fn empty_before(&self, frame: u64) -> World {
        let mut world = World::new(self.program(frame.saturating_sub(1)), Seed(2024));
        world.keep_events(3);
        world
    }

    /// Hashes everything that the world gives back in these frames.
    pub fn play(&self, world: &mut World, frames: Range<u64>) -> Result<u64> {
        let mut hash = Hash(0xCBF2_9CE4_8422_2325);
        for frame in frames {
            world.reload(self.program(frame));
            let mut dice = Dice(SplitMix64::seed_from_u64(frame));
            feed(world, &mut dice)?;
            world.advance(
                [1.0 / 60.0, 0.25, 0.4, 0.9, 0.1, 3000.0]
                    [dice.below(if frame % 16 == 0 { 6 } else { 5 }) as usize],
            )?;
            for entry in ["main", "speech"] {
                decide(world, entry, frame, &mut hash)?;
            }
            for agent in world.agents() {
                // While the edit lasts, the `let`s are gone.
                let values =
                    READ.iter().filter_map(|name| world.get(agent, world.var(name).ok()?).ok());
                values.for_each(|value| hash.value(value));
            }
            world.take_faults().iter().for_each(|fault| hash.word(fault.count));
        }
        Ok(hash.0)
    }

    fn program(&self, frame: u64) -> &Program {
        if EDITED.contains(&frame) { &self.1 } else { &self.0 }
    }
}

fn feed(world: &mut World, dice: &mut Dice) -> Result<()> {
    world.set_world(world.var("weather")?, dice.number(0.0, 1.0))?;
    let (foes, spots) = (world.sense("foes")?, world.sense("spots")?);
    let fields =
        [world.field(foes, "at")?, world.field(foes, "size")?, world.field(foes, "armed")?];
    for key in 0..AGENTS {
        let agent = world.agent(Key(key))?;
        let mood = world.variant(["calm", "wary", "wild"][dice.below(3) as usize])?;
        let inputs = [
            ("x", dice.number(-11.0, 11.0).into()),
            ("y", dice.number(0.0, 100.0).into()),
            ("alert", (dice.below(5) == 0).into()),
            ("here", dice.point()),
            ("mood", mood.into()),
        ];
        for (name, value) in inputs {
            world.set(agent, world.var(name)?, value)?;
        }
        if dice.below(3) == 0 {
            let items = (0..dice.below(5)).map(|id| {
                (
                    u64::MAX - 3 * id,
                    [dice.point(), dice.number(0.0, 50.0).into(), (id % 2 == 0).into()],
                )
            });
            world.see(agent, foes, &fields, items)?;
            world.see(
                agent,
                spots,
                &fields[..1],
                (0..dice.below(4)).map(|id| (id, [dice.point()])),
            )?;
        }
        if dice.below(6) == 0 {
            world.emit_amount(
                agent,
                world.event(if dice.below(4) == 0 { "soothed" } else { "hit" })?,
                dice.number(0.0, 90.0),
            )?;
        }
    }
    Ok(())
}

/// As a crowd in even frames, and one by one in odd ones.
fn decide(world: &mut World, entry: &str, frame: u64, hash: &mut Hash) -> Result<()> {
    let entry = world.entry(entry)?;
    let mut decisions: Vec<temperament_runtime::Decision> = if frame.is_multiple_of(2) {
        let mut crowd = Decisions::default();
        world.decide_all(entry, &mut crowd)?;
        crowd.iter().map(Into::into).collect()
    } else {
        (0..AGENTS)
            .map(|key| world.decide_in(world.agent(Key(key))?, entry))
            .collect::<Result<_>>()?
    };
    decisions.sort_by_key(|decision| decision.agent().key());
    for decision in decisions {
        for step in decision.steps() {
            world.name(step.action).bytes().for_each(|byte| hash.word(byte.into()));
            step.args.iter().for_each(|value| hash.value(*value));
        }
        hash.value(decision.score().into());
        hash.value(decision.changed().into());
        decision.ticket().iter().chain(decision.ended()).for_each(|ticket| hash.word(ticket.0));
        match (decision.ticket(), (frame * 7 + decision.agent().key().0) % 11) {
            (Some(ticket), 0) => _ = world.finish(decision.agent(), ticket)?,
            (Some(ticket), 1) => _ = world.fail(decision.agent(), ticket)?,
            _ => {}
        }
    }
    Ok(())
}

struct Dice(SplitMix64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0.next_u64() % bound
    }

    fn number(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.below(4096) as f64 / 4096.0
    }

    fn point(&mut self) -> Value {
        Point::new(self.number(-5.0, 5.0), self.number(-5.0, 5.0)).into()
    }
}

struct Hash(u64);

impl Hash {
    fn word(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x0100_0000_01B3).rotate_left(29);
    }

    fn value(&mut self, value: Value) {
        match value {
            Value::Number(x) => self.word(x.to_bits()),
            Value::Point(p) => [p.x, p.y, p.z].into_iter().for_each(|x| self.word(x.to_bits())),
            Value::Variant(variant) => self.word(variant.to_bits()),
            Value::Item(id) => self.word(id),
            other => self.word((other == Value::Bool(true)).into()),
        }
    }
}
