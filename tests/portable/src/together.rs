//! A second recorded run, of agents that are tied together, from IR of format version 2.

use super::{AGENTS, Dice, Hash, decide};
use rand::SeedableRng;
use rand_xoshiro::SplitMix64;
use std::ops::Range;
use temperament_runtime::{Key, Program, Result, Seed, World};

/// The hash of all the frames. Like the first run's, it has no formula.
pub const GOLDEN: u64 = 0x85BE_D471_23A9_8E9E;

pub fn stored() -> Result<Program> {
    Program::from_ron(include_str!("../fixtures/together.v2.ron"))
}

pub fn start(program: &Program) -> Result<World> {
    let mut world = World::new(program, Seed(2024));
    for key in 0..AGENTS {
        world.spawn("Neighbour", Key(key))?;
    }
    Ok(world)
}

/// Hashes everything that the world gives back in these frames.
pub fn play(world: &mut World, frames: Range<u64>) -> Result<u64> {
    let mut hash = Hash(0xCBF2_9CE4_8422_2325);
    for frame in frames {
        let mut dice = Dice(SplitMix64::seed_from_u64(frame));
        feed(world, &mut dice)?;
        world.advance([1.0 / 60.0, 0.25, 0.9][dice.below(3) as usize])?;
        for entry in ["main", "speech"] {
            decide(world, entry, frame, &mut hash)?;
        }
        hash.value(world.time().into());
        for agent in world.agents() {
            let state = world.state(agent)?;
            state.tanks.iter().chain(&state.memories).for_each(|own| hash.value(own.value));
            for (id, level) in state.levels.iter().flat_map(|tank| &tank.items) {
                hash.word(*id);
                hash.word(level.to_bits());
            }
        }
    }
    Ok(hash.0)
}

fn feed(world: &mut World, dice: &mut Dice) -> Result<()> {
    for (sense, field, ids, most) in
        [("people", "distance", AGENTS, 20.0), ("beds", "comfort", 4, 1.0)]
    {
        let sense = world.sense(sense)?;
        let fields = [world.field(sense, field)?];
        for key in 0..AGENTS {
            if dice.below(8) == 0 {
                let seen = dice.below(1 << ids);
                let items = (0..ids).filter(|id| seen >> id & 1 == 1);
                let items = items.map(|id| (id, [dice.number(0.0, most).into()]));
                world.see(world.agent(Key(key))?, sense, &fields, items)?;
            }
        }
        if dice.below(30) == 0 {
            world.forget(sense, dice.below(ids))?;
        }
    }
    let victim = world.agent(Key(dice.below(AGENTS)))?;
    world.emit_by(victim, world.event("insulted")?, dice.number(0.0, 90.0), dice.below(AGENTS))
}
