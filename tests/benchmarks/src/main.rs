//! The runtime against hand-written Rust and LuaJIT: `cargo run --release -p benchmarks`.
//!
//! `--json` prints one object. Any other argument names a workload to run; without one, all run.

mod crowd;
mod game;
mod guard;
mod memory;
mod race;
mod society;
mod targets;
mod turn;

use game::casts;
use race::Figure;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Workload = fn() -> Result<Vec<Figure>>;

const WORKLOADS: [(&str, Workload); 19] = [
    ("baselines", guard::against_baselines),
    ("village", || game::against_crowd(&casts::VILLAGE)),
    ("guard", || game::against_crowd(&casts::GUARD)),
    ("moods", || game::against_crowd(&casts::MOODS)),
    ("arena", || game::against_crowd(&casts::ARENA)),
    ("colony", society::colony_against_crowd),
    ("society", society::against_fields),
    ("society-scale", society::at_scale),
    ("beds", society::on_ten_beds),
    ("crowd", crowd::against_baselines),
    ("settings", crowd::with_settings),
    ("tenth", crowd::deciding_a_tenth),
    ("targets", targets::against_baseline),
    ("turn", turn::against_baseline),
    ("scale", crowd::at_scale),
    ("threads", crowd::on_two_threads),
    ("reload", crowd::reloading),
    ("inspector", crowd::inspected),
    ("memory", memory::figures),
];

fn main() -> Result<()> {
    let (flags, filters): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    if let Some(flag) = flags.iter().find(|flag| *flag != "--json") {
        return Err(format!("unknown flag {flag}; the only one is --json").into());
    }
    let names = WORKLOADS.map(|(name, _)| name);
    if let Some(filter) = filters.iter().find(|filter| !names.contains(&filter.as_str())) {
        return Err(format!("unknown workload {filter}; there are {}", names.join(", ")).into());
    }
    let mut figures = Vec::new();
    for (name, workload) in WORKLOADS {
        if filters.is_empty() || filters.iter().any(|filter| filter == name) {
            figures.extend(workload()?);
        }
    }
    if flags.is_empty() {
        println!("{:<22}{:>9}{:>9}", "key", "measured", "at most");
        for Figure { key, value, target, detail } in &figures {
            let verdict = if value <= target { "met" } else { "MISSED" };
            let (target, verdict) = if target.is_finite() {
                (format!("{target:.2}"), verdict)
            } else {
                ("".into(), "")
            };
            println!("{key:<22}{value:>9.2}{target:>9}  {verdict:<7} {detail}");
        }
    } else {
        let object = figures.iter().map(|figure| (figure.key.to_string(), figure.value.into()));
        println!("{}", serde_json::Value::Object(object.collect()));
    }
    Ok(())
}

fn program(text: &str) -> Result<temperament::Program> {
    Ok(temperament::compile_text("benchmark.npc", text)?)
}
