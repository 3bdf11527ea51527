//! The runtime against hand-written Rust and LuaJIT: `cargo run --release -p benchmarks`.
//!
//! `--json` prints one object. Any other argument keeps only the workloads whose names contain it.

mod crowd;
mod race;
mod targets;
mod turn;

use race::Figure;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Workload = fn() -> Result<Vec<Figure>>;

const WORKLOADS: [(&str, Workload); 6] = [
    ("crowd", crowd::against_baselines),
    ("targets", targets::against_baseline),
    ("turn", turn::against_baseline),
    ("scale", crowd::at_scale),
    ("reload", crowd::reloading),
    ("memory", memory),
];

fn main() -> Result<()> {
    let (flags, filters): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    if let Some(flag) = flags.iter().find(|flag| *flag != "--json") {
        return Err(format!("unknown flag {flag}; the only one is --json").into());
    }
    let mut figures = Vec::new();
    for (name, workload) in WORKLOADS {
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter.as_str())) {
            figures.extend(workload()?);
        }
    }
    if flags.is_empty() {
        println!("{:<22}{:>9}{:>9}", "key", "measured", "at most");
        for Figure { key, value, target, detail } in &figures {
            let verdict = if value <= target { "met" } else { "MISSED" };
            println!("{key:<22}{value:>9.2}{target:>9.2}  {verdict:<7} {detail}");
        }
    } else {
        let object = figures.iter().map(|figure| (figure.key.to_string(), figure.value.into()));
        println!("{}", serde_json::Value::Object(object.collect()));
    }
    Ok(())
}

fn memory() -> Result<Vec<Figure>> {
    let (bytes, crowd) = crowd::memory()?;
    let targets = targets::allocations()?;
    Ok(vec![
        Figure {
            key: "bytes_per_agent",
            value: bytes,
            target: 400.0,
            detail: "the world and its decisions".into(),
        },
        Figure {
            key: "allocations_per_tick",
            value: crowd.max(targets),
            target: 0.0,
            detail: format!("crowd {crowd}, targets {targets}"),
        },
    ])
}

fn program(text: &str) -> Result<temperament::Program> {
    Ok(temperament::compile_text("benchmark.npc", text)?)
}
