//! A crowd tick: write 8 fresh inputs for each citizen, advance a frame, decide, read each choice.

mod by_hand;
mod lua;
mod ours;

use crate::race::{self, Contender, Figure, race};
use crate::{ALLOCATOR, Result, program};
use ours::{Ours, Way};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::time::Instant;

const SOURCE: &str = include_str!("../../../cases/crowd.npc");
const AGENTS: usize = 10_000;
const INPUTS: [(&str, f64); 8] = [
    ("health", 100.0),
    ("ammo", 100.0),
    ("danger", 1.0),
    ("allies", 10.0),
    ("coin", 100.0),
    ("home_distance", 100.0),
    ("noise", 1.0),
    ("light", 1.0),
];
const ACTIONS: [&str; 8] = ["flee", "fight", "eat", "sleep", "work", "shop", "chat", "roam"];
/// An hour at which two windows are on their ramps.
const START: f64 = 19.5 * 3600.0;
/// Each frame reads the same random inputs from another offset, so every agent's are fresh.
const OFFSETS: usize = 64;

/// The game's data, laid out both ways so that each contender reads the one that suits it.
pub struct Inputs {
    rows: Vec<[f64; 8]>,
    columns: [Vec<f64>; 8],
}

impl Inputs {
    fn new(agents: usize) -> Inputs {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let rows: Vec<_> = (0..agents + OFFSETS)
            .map(|_| INPUTS.map(|(_, top)| random.random::<f64>() * top))
            .collect();
        Inputs {
            columns: std::array::from_fn(|input| rows.iter().map(|row| row[input]).collect()),
            rows,
        }
    }

    fn rows(&self, frame: usize) -> &[[f64; 8]] {
        &self.rows[frame % OFFSETS..]
    }

    fn column(&self, input: usize, frame: usize, agents: usize) -> &[f64] {
        &self.columns[input][frame % OFFSETS..][..agents]
    }
}

pub fn against_baselines() -> Result<Vec<Figure>> {
    let (inputs, citizens) = (Inputs::new(AGENTS), program(SOURCE)?);
    let kinds: Vec<String> = (0..50).map(|kind| format!("Kind{kind}")).collect();
    let heirs: String =
        kinds.iter().map(|kind| format!("archetype {kind} extends Citizen {{}}\n")).collect();
    let mut crowd = Ours::new(&citizens, &inputs, AGENTS, Way::Crowd)?;
    let mut single = Ours::new(&citizens, &inputs, AGENTS, Way::OneByOne)?;
    let mut mixed = Ours::of_kinds(
        &program(&format!("{SOURCE}\n{heirs}"))?,
        &kinds,
        &inputs,
        AGENTS,
        Way::Crowd,
    )?;
    let traits = crowd.traits()?;
    let mut structs = by_hand::Structs::new(&inputs, &traits);
    let mut columns = by_hand::Columns::new(&inputs, &traits);
    let mut lua = lua::Jit::new(&inputs, &traits)?;

    let times =
        race(10, [&mut crowd, &mut single, &mut mixed, &mut structs, &mut columns, &mut lua])?;
    let [crowd, single, mixed, structs, columns, lua] = times.map(|time| time / AGENTS as f64);
    Ok(vec![
        Figure::ratio("crowd_vs_rust", 1.0, crowd, structs, "an agent"),
        Figure::ratio("crowd_vs_columns", 2.0, crowd, columns, "an agent"),
        Figure::ratio("crowd_vs_luajit", 0.4, crowd, lua, "an agent"),
        Figure::ratio("single_vs_rust", 10.0, single, structs, "an agent"),
        Figure::ratio("mixed_vs_uniform", 1.5, mixed, crowd, "an agent"),
    ])
}

pub fn at_scale() -> Result<Vec<Figure>> {
    const MANY: usize = 10 * AGENTS;
    let (inputs, citizens) = (Inputs::new(MANY), program(SOURCE)?);
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    let mut few = Ours::new(&citizens, &inputs, AGENTS, Way::Crowd)?;
    let mut many = Ours::new(&citizens, &inputs, MANY, Way::Crowd)?;
    let mut threaded = Ours::new(&citizens, &inputs, MANY, Way::Threads)?;
    let [many, few, threaded] = race(10, [&mut many, &mut few, &mut threaded])?;
    Ok(vec![
        Figure::ratio("scale_10x", 1.3, many / MANY as f64, few / AGENTS as f64, "an agent"),
        Figure::ratio("two_threads", 0.65, threaded, many, "a tick"),
    ])
}

pub fn reloading() -> Result<Vec<Figure>> {
    let inputs = Inputs::new(AGENTS);
    let edit =
        SOURCE.replace("  tank fear", "  tank thirst { start 10, fill 5 per h }\n  tank fear");
    let (mut reload, mut tick) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..20 {
        let (mut crowd, edited) =
            (Ours::new(&program(SOURCE)?, &inputs, AGENTS, Way::Crowd)?, program(&edit)?);
        for frame in 0..10 {
            let start = Instant::now();
            crowd.tick(frame)?;
            tick = tick.min(start.elapsed().as_secs_f64());
        }
        let start = Instant::now();
        let changes = crowd.world.reload(&edited);
        reload = reload.min(start.elapsed().as_secs_f64());
        if changes.added.len() != 1 {
            return Err(format!("the edit should add one tank, but: {changes}").into());
        }
    }
    Ok(vec![Figure::ratio("reload_vs_tick", 10.0, reload, tick, "for the crowd")])
}

/// The heap for each agent, and the allocations in a steady tick.
pub fn memory() -> Result<(f64, f64)> {
    let (inputs, citizens) = (Inputs::new(AGENTS), program(SOURCE)?);
    let region = stats_alloc::Region::new(ALLOCATOR);
    let mut crowd = Ours::new(&citizens, &inputs, AGENTS, Way::Crowd)?;
    let allocations = race::allocations(&mut crowd)?;
    let change = region.change();
    let bytes = change.bytes_allocated - change.bytes_deallocated - crowd.games_own_bytes();
    Ok((bytes as f64 / AGENTS as f64, allocations))
}
