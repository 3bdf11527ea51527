//! What `temperament check` costs, against the bare pest parse of the same files, and how that
//! grows. Run it with `cargo run --release -p benchmarks --bin check`.
//!
//! Files are held in memory, so neither side pays for the disk. Processor time and peak memory are
//! read from Linux's `/proc`, the second in a process of its own for each size.

use pest::Parser;
use std::hint::black_box;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use temperament_compiler::{Files, MemoryFiles, Workspace};
use temperament_grammar::{Grammar, Rule};

const ARCHETYPES: usize = 500;
const ROUNDS: usize = 3;
const MOST_OVER_PARSE: f64 = 5.0;
const MOST_GROWTH: f64 = 12.0;

const SHARED: &str = include_str!("check/shared.txt");
const CREATURE: &str = include_str!("check/creature.txt");

/// A description, what each creature's file imports, and whether a root imports their folder.
const LAYOUTS: [(&str, &str, bool); 3] = [
    ("one root imports the folder", "import \"../shared.npc\"\n", true),
    ("every file imports the folder", "import \"../shared.npc\"\nimport \"./\"\n", false),
    ("every file is a root", "import \"../shared.npc\"\n", false),
];

struct Project {
    files: MemoryFiles,
    paths: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let arguments: Vec<usize> = std::env::args().skip(1).filter_map(|it| it.parse().ok()).collect();
    if let [layout, count] = arguments[..] {
        let project = Project::new(layout, count);
        let before = kilobytes("VmRSS:");
        project.check();
        println!("{}", kilobytes("VmHWM:") - before);
        return ExitCode::SUCCESS;
    }

    println!(
        "| Layout | Lines | Parse | Check | Check / parse | Memory | 10x: time | 10x: memory |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut is_met = true;
    for (layout, (name, ..)) in LAYOUTS.iter().enumerate() {
        let [small, large] = [1, 10].map(|times| Project::new(layout, times * ARCHETYPES));
        let texts = small.texts();
        let (mut parse, mut check, mut tenfold) = (f64::MAX, f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            // Processor time is counted in steps of a few milliseconds, so short runs are repeated.
            parse = parse.min(seconds(10, || parse_all(&texts)));
            check = check.min(seconds(4, || small.check()));
            tenfold = tenfold.min(seconds(1, || large.check()));
        }
        let [memory, more_memory] = [1, 10].map(|times| peak(layout, times * ARCHETYPES));
        let (ratio, growth, memory_growth) = (check / parse, tenfold / check, more_memory / memory);
        println!(
            "| {name} | {} | {:.0} ms | {:.0} ms | {ratio:.1}x | {:.0} MB | {growth:.1}x | {memory_growth:.1}x |",
            texts.iter().map(|text| text.lines().count()).sum::<usize>(),
            1e3 * parse,
            1e3 * check,
            memory / 1e3,
        );
        is_met &= ratio <= MOST_OVER_PARSE && growth.max(memory_growth) <= MOST_GROWTH;
    }
    let verdict = if is_met { "met" } else { "MISSED" };
    println!(
        "\nTargets ({MOST_OVER_PARSE}x the parse; {MOST_GROWTH}x for ten times the input): {verdict}"
    );
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Project {
    fn new(layout: usize, count: usize) -> Project {
        let (_, imports, has_root) = LAYOUTS[layout];
        let mut files = MemoryFiles::default();
        files.insert("shared.npc", SHARED);
        if has_root {
            files.insert("main.npc", "import \"creatures/\"\n");
        }
        for index in 0..count {
            let text = CREATURE.replace("NUMBER", &index.to_string());
            let text = text.replace("FIGURE", &(20 + index % 60).to_string());
            files.insert(format!("creatures/creature_{index}.npc"), format!("{imports}\n{text}"));
        }
        Project { paths: files.paths(), files }
    }

    fn texts(&self) -> Vec<String> {
        let read = |path: &PathBuf| String::from_utf8(self.files.read(path).unwrap()).unwrap();
        self.paths.iter().map(read).collect()
    }

    fn check(&self) {
        let findings = Workspace::new(&self.files).check(&self.paths);
        // An error would skip the lints, and flatter the figure.
        assert_eq!(findings.diagnostics.first(), None);
        assert_eq!(findings.sources.iter().count(), self.paths.len() + 1, "with the prelude");
    }
}

fn parse_all(texts: &[String]) {
    for text in texts {
        black_box(Grammar::parse(Rule::file, black_box(text)).unwrap());
    }
}

fn seconds(runs: u32, work: impl Fn()) -> f64 {
    let start = processor_seconds();
    (0..runs).for_each(|_| work());
    (processor_seconds() - start) / f64::from(runs)
}

/// Unlike the wall clock, it leaves out the time that other programs take.
fn processor_seconds() -> f64 {
    let times =
        std::fs::read_to_string("/proc/self/schedstat").expect("this benchmark needs Linux");
    times.split_whitespace().next().and_then(|it| it.parse::<f64>().ok()).unwrap() / 1e9
}

/// Kilobytes that one check adds to a fresh process at its peak.
fn peak(layout: usize, count: usize) -> f64 {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args([layout.to_string(), count.to_string()]).output().unwrap();
    let answer = String::from_utf8_lossy(&output.stdout).trim().parse();
    answer.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn kilobytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this benchmark needs Linux");
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap()
}
