//! A crowd tick: write 8 fresh inputs for each citizen, advance a frame, decide, read each choice.

mod by_hand;
mod inspected;
mod lua;
mod ours;

use crate::race::{self, Contender, Figure, race};
use crate::{ALLOCATOR, Result, program};
pub use inspected::inspected;
use ours::{Ours, Way};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustix::time::ClockId;

const SOURCE: &str = include_str!("../../../cases/crowd.npc");
const AGENTS: usize = 10_000;
const MANY: usize = 10 * AGENTS;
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

/// Each is tried in all eight motives. The hold and the cooldown are as long as arena.npc's.
const HOLD: &str = "hold 2s";
const COOLDOWN: &str = "cooldown 10s";
const REMEMBER: &str = "remember last_danger = danger";
const LIMIT: &str = "limit 20ms";

/// The game's data, laid out both ways so that each contender reads the one that suits it.
pub struct Inputs {
    rows: Vec<[f64; 8]>,
    columns: [Vec<f64>; 8],
}

impl Inputs {
    pub fn new(agents: usize) -> Inputs {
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

pub fn plain(inputs: &Inputs, agents: usize) -> Result<impl Contender> {
    Ours::new(&program(SOURCE)?, inputs, agents, Way::Crowd)
}

fn with_line<'a>(line: &str, inputs: &'a Inputs, agents: usize) -> Result<Ours<'a>> {
    let memory = if line == REMEMBER { "memory last_danger" } else { "" };
    let source = SOURCE
        .replace("    weights {", &format!("    {line}\n    weights {{"))
        .replace("  tank fear", &format!("  {memory}\n  tank fear"));
    let mut crowd = Ours::new(&program(&source)?, inputs, agents, Way::Crowd)?;
    // Otherwise all holds and cooldowns would end in the same few frames.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for frame in 0..200 {
        crowd.tick(frame)?;
        if frame % 20 == 0 {
            for agent in crowd.world.agents().collect::<Vec<_>>() {
                crowd.world.advance_agent(agent, random.random_range(0.0..4.0))?;
            }
        }
    }
    Ok(crowd)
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

pub fn with_settings() -> Result<Vec<Figure>> {
    let inputs = Inputs::new(AGENTS);
    let with = |line| with_line(line, &inputs, AGENTS);
    let (mut hold, mut cooldown, mut remember) = (with(HOLD)?, with(COOLDOWN)?, with(REMEMBER)?);
    let times = race::time(10, [&mut with("")?, &mut hold, &mut cooldown, &mut remember])?;
    let [plain, hold, cooldown, remember] = times.map(|time| time / AGENTS as f64);
    Ok(vec![
        Figure::ratio("hold_vs_plain", 1.25, hold, plain, "an agent"),
        Figure::ratio("cooldown_vs_plain", 1.25, cooldown, plain, "an agent"),
        Figure::ratio("remember_vs_plain", 1.25, remember, plain, "an agent"),
    ])
}

pub fn deciding_a_tenth() -> Result<Vec<Figure>> {
    let (inputs, citizens) = (Inputs::new(AGENTS), program(SOURCE)?);
    let mut tenth = Ours::new(&citizens, &inputs, AGENTS, Way::DecideTenth)?;
    let mut all = Ours::new(&citizens, &inputs, AGENTS, Way::DecideAll)?;
    let [tenth, all] = race::time(10, [&mut tenth, &mut all])?;
    Ok(vec![Figure::ratio("tenth_vs_all", 0.3, tenth, all, "to decide and read")])
}

pub fn at_scale() -> Result<Vec<Figure>> {
    let (inputs, citizens) = (Inputs::new(MANY), program(SOURCE)?);
    let mut few = Ours::new(&citizens, &inputs, AGENTS, Way::Crowd)?;
    let mut many = Ours::new(&citizens, &inputs, MANY, Way::Crowd)?;
    let [many, few] = race(10, [&mut many, &mut few])?;
    Ok(vec![Figure::ratio("scale_10x", 1.7, many / MANY as f64, few / AGENTS as f64, "an agent")])
}

pub fn on_two_threads() -> Result<Vec<Figure>> {
    let (inputs, citizens) = (Inputs::new(MANY), program(SOURCE)?);
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    let mut one = Ours::new(&citizens, &inputs, MANY, Way::Crowd)?;
    let mut two = Ours::new(&citizens, &inputs, MANY, Way::Threads)?;
    let [one, two] = race::race_threads(10, [&mut one, &mut two])?;
    Ok(vec![Figure::ratio("two_threads", 0.65, two, one, "a tick")])
}

pub fn reloading() -> Result<Vec<Figure>> {
    let inputs = Inputs::new(AGENTS);
    let edit =
        SOURCE.replace("  tank fear", "  tank thirst { start 10, fill 5 per h }\n  tank fear");
    let (mut reloads, mut ticks) = (Vec::new(), Vec::new());
    for _ in 0..21 {
        let (mut crowd, edited) =
            (Ours::new(&program(SOURCE)?, &inputs, AGENTS, Way::Crowd)?, program(&edit)?);
        for frame in 0..10 {
            let (time, result) = race::seconds(ClockId::ThreadCPUTime, || crowd.tick(frame));
            result?;
            ticks.push(time);
        }
        let (time, changes) = race::seconds(ClockId::ThreadCPUTime, || crowd.world.reload(&edited));
        reloads.push(time);
        if changes.added.len() != 1 {
            return Err(format!("the edit should add one tank, but: {changes}").into());
        }
    }
    let [reload, tick] = [reloads, ticks].map(race::median);
    Ok(vec![Figure::ratio("reload_vs_tick", 10.0, reload, tick, "for the crowd")])
}

pub fn bytes_per_agent() -> Result<f64> {
    let (inputs, citizens) = (Inputs::new(AGENTS), program(SOURCE)?);
    let region = stats_alloc::Region::new(ALLOCATOR);
    let mut crowd = Ours::new(&citizens, &inputs, AGENTS, Way::Crowd)?;
    (0..400).try_for_each(|frame| crowd.tick(frame))?;
    let change = region.change();
    let bytes = change.bytes_allocated - change.bytes_deallocated - crowd.games_own_bytes();
    Ok(bytes as f64 / AGENTS as f64)
}

/// The allocations in a steady tick of each kind of crowd.
pub fn allocations() -> Result<Vec<(&'static str, f64)>> {
    const FEW: usize = AGENTS / 10;
    let (inputs, citizens) = (Inputs::new(FEW), program(SOURCE)?);
    let mut crowds = Vec::new();
    for (name, way) in
        [("crowd", Way::Crowd), ("single", Way::OneByOne), ("tenth", Way::DecideTenth)]
    {
        crowds.push((name, Ours::new(&citizens, &inputs, FEW, way)?));
    }
    for (name, line) in
        [("hold", HOLD), ("cooldown", COOLDOWN), ("remember", REMEMBER), ("limit", LIMIT)]
    {
        crowds.push((name, with_line(line, &inputs, FEW)?));
    }
    crowds.iter_mut().map(|(name, crowd)| Ok((*name, race::allocations(crowd)?))).collect()
}
