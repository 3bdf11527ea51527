//! What `check` costs beside the bare pest parse, and how that grows with ten times the input.
//!
//! `cargo bench -p temperament-compiler --bench check`. The files are in memory for both sides.

use pest::Parser;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};
use temperament_compiler::{Files, MemoryFiles, Workspace};
use temperament_grammar::{Grammar, Rule};

const FILES: usize = 500;
const ROUNDS: usize = 7;

/// Each with the line that starts every creature's file.
const LAYOUTS: [(&str, &str); 3] = [
    ("each imports the vocabulary", "import \"words.npc\""),
    ("each imports the folder", "import \"./\""),
    ("one root imports them all", ""),
];

const WORDS: &str = "\
enum Place { home, forge, tavern }
input health: 0..100 = 100
input place: Place
sense enemies { distance: 0.., threat: 0.., position: point }
event bitten, fed, startled
action flee, eat, sleep, wander, attack(enemies), go(point)
";

const CREATURE: &str = "
/// One of many.
archetype Creature@ {
  trait nerve: 0..100 = 30..70
  trait shift = 0h
  memory last_seen: point

  tank fear { halflife 30s }
  tank hunger { start 30, fill 4 per h }
  tank fatigue { start 20, fill 3 per h }
  window night { center 02:00 + shift, span 10h, ramp 1h, base 0.2 }
  let hurt = 1 - health / 100

  rain {
    | event    | fear | hunger |
    | bitten   |  70% |        |
    | startled |  20% |        |
    | fed      | -10% |   -60% |
  }

  motive flee {
    when fear > nerve
    weights { fear: 1, hurt: 40 }
    hold 5s
  }
  motive eat {
    factor if place == tavern then 1.5 else 1
    weights { hunger: 1, fear: -0.5 }
    drain hunger by 30 per h
  }
  motive sleep {
    factor night
    weights { fatigue: 1 }
    drain fatigue by 12 per h
  }
  motive attack for e in enemies {
    when e.threat < health + @
    term closeness = 50 / (1 + e.distance)
    remember last_seen = e.position
  }
  motive search { when since(startled) < 10s, do go(last_seen), limit 20s }

  decide best { flee, eat, sleep, attack, search, inertia 20%, fallback wander }
}

test \"a bite scares it\" {
  spawn Creature@
  emit bitten
  expect fear == 70
}
";

fn main() {
    let arguments: Vec<usize> = std::env::args().filter_map(|it| it.parse().ok()).collect();
    if let [layout, count] = arguments[..] {
        return println!("{}", memory_of_check(&project(layout, count)).unwrap_or(f64::NAN));
    }
    println!(
        "{:<28} {:>6} {:>8} {:>8} {:>7} {:>9} {:>11}",
        "", "lines", "pest", "check", "ratio", "10x time", "10x memory"
    );
    for (layout, (name, _)) in LAYOUTS.iter().enumerate() {
        let (small, large) = (project(layout, FILES), project(layout, 10 * FILES));
        let read = |path| String::from_utf8(small.read(path).unwrap()).unwrap();
        let texts: Vec<String> = small.paths().iter().map(|path| read(path)).collect();
        let parse = || {
            texts.iter().for_each(|text| drop(black_box(Grammar::parse(Rule::file, text).unwrap())))
        };
        let [parse, check, tenfold] = fastest([&parse, &|| check(&small), &|| check(&large)]);
        println!(
            "{name:<28} {:>6} {parse:>8.1?} {check:>8.1?} {:>7.2} {:>9.1} {:>11.1}",
            texts.iter().map(|text| text.lines().count()).sum::<usize>(),
            check.div_duration_f64(parse),
            tenfold.div_duration_f64(check),
            memory(layout, 10 * FILES) / memory(layout, FILES),
        );
    }
}

fn project(layout: usize, count: usize) -> MemoryFiles {
    let import = LAYOUTS[layout].1;
    let creature =
        |n: usize| (format!("{n}.npc"), import.to_owned() + &CREATURE.replace('@', &n.to_string()));
    let mut files: MemoryFiles = (0..count).map(creature).collect();
    files.insert("words.npc", WORDS);
    if import.is_empty() {
        files.insert("root.npc", "import \"./\"");
    }
    files
}

fn check(files: &MemoryFiles) {
    let findings = Workspace::new(files).check(&files.paths());
    assert_eq!(findings.diagnostics.first(), None);
}

/// The jobs take turns, so that a busy moment slows them all.
fn fastest<const N: usize>(jobs: [&dyn Fn(); N]) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for _ in 0..ROUNDS {
        for (best, job) in best.iter_mut().zip(jobs) {
            let start = Instant::now();
            job();
            *best = start.elapsed().min(*best);
        }
    }
    best
}

/// Measured in a fresh process, since a peak never goes down.
fn memory(layout: usize, count: usize) -> f64 {
    let mut this = Command::new(std::env::current_exe().unwrap());
    let output = this.args([layout.to_string(), count.to_string()]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

/// How far `check` raises the peak resident size. Only Linux tells.
fn memory_of_check(files: &MemoryFiles) -> Option<f64> {
    let peak = || {
        #[expect(clippy::disallowed_methods, reason = "the benchmark is not the compiler")]
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()
    };
    // The first check also brings the code into memory.
    check(&project(0, 1));
    let before = peak()?;
    check(files);
    Some(peak()? - before)
}
