//! What ten times the work costs, in a large project or a long game, under a cap of 1 GiB.
//!
//! ```sh
//! cargo build --release -p benchmarks -p temperament-cli && target/release/growth [WORD…]
//! ```
//!
//! Words keep the cases whose names contain one. Each run is a process of its own, and its time is
//! processor time. It needs Linux.

mod cost;
mod editor;
mod game;
mod heirs;
mod project;

use cost::Cost;
use nix::sys::resource::{Resource, setrlimit};
use std::path::Path;
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CAP: u64 = 1 << 30;
const MOST_GROWTH: f64 = 12.0;
const ROUNDS: usize = 3;
/// Less memory than this is the allocator's noise.
const LEAST_MEGABYTES: f64 = 1.0;

struct Case {
    name: String,
    /// The larger of the two sizes.
    size: usize,
    /// Writes its files in the current folder, before anything is measured.
    write: fn(usize) -> Result<()>,
    run: fn(usize) -> Result<Cost>,
    /// What [`Cost::own`] means, and the most that it may be.
    own: Option<(&'static str, f64)>,
}

impl Case {
    fn new(
        name: &str,
        size: usize,
        write: fn(usize) -> Result<()>,
        run: fn(usize) -> Result<Cost>,
    ) -> Case {
        Case { name: name.into(), size, write, run, own: None }
    }

    fn with(self, meaning: &'static str, most: f64) -> Case {
        Case { own: Some((meaning, most)), ..self }
    }

    /// Runs one of its stages in a fresh process.
    fn child(&self, stage: &str, size: usize, folder: &Path) -> Result<String> {
        let mut child = Command::new(std::env::current_exe()?);
        let output =
            child.args([stage, &self.name, &size.to_string()]).current_dir(folder).output()?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let said: String = said.lines().next().unwrap_or_default().chars().take(300).collect();
            return Err(format!("at {size}, {}: {said}", output.status).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    /// The median run at each size, taken in turns.
    fn measure(&self) -> Result<[Cost; 2]> {
        let sizes = [self.size / 10, self.size];
        let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
        let mut runs = [Vec::new(), Vec::new()];
        for round in 0..ROUNDS {
            for ((size, folder), runs) in sizes.iter().zip(&folders).zip(&mut runs) {
                if round == 0 {
                    self.child("--write", *size, folder.path())?;
                }
                runs.push(self.child("--run", *size, folder.path())?.parse::<Cost>()?);
            }
        }
        Ok(runs.map(|mut runs| {
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            runs[ROUNDS / 2]
        }))
    }

    /// Prints its row, and says whether it meets its targets.
    fn report(&self) -> bool {
        let Case { name, size, .. } = self;
        let [small, large] = match self.measure() {
            Ok(costs) => costs,
            Err(error) => {
                println!("| {name} | {size} | | | | | **FAILED** {error} |");
                return false;
            }
        };
        let mut is_met = true;
        let mut judge = |value: f64, most: f64| {
            is_met &= value <= most;
            let digits = if value < 3.0 { 2 } else { 1 };
            let bold = if value <= most { "" } else { "**" };
            format!("{bold}{value:.digits$}{bold}")
        };
        let time = judge(large.seconds / small.seconds, MOST_GROWTH);
        let memory = large.megabytes.max(LEAST_MEGABYTES) / small.megabytes.max(LEAST_MEGABYTES);
        let memory = judge(memory, MOST_GROWTH);
        let note = match self.own {
            Some((meaning, most)) => {
                format!("{} {meaning} (at most {most})", judge(large.own, most))
            }
            None if large.is_refused => "refused".to_string(),
            None => String::new(),
        };
        let (milliseconds, megabytes) = (1e3 * large.seconds, large.megabytes);
        println!(
            "| {name} | {size} | {milliseconds:.0} ms | {megabytes:.0} MB | {time} | {memory} | {note} |"
        );
        is_met
    }
}

fn main() -> Result<ExitCode> {
    let cases = [heirs::cases(), project::cases(), game::cases(), editor::cases()];
    let cases: Vec<Case> = cases.into_iter().flatten().collect();
    let words: Vec<String> = std::env::args().skip(1).collect();
    if let [stage, name, size] = &words[..]
        && stage.starts_with("--")
    {
        let case = cases.iter().find(|case| case.name == *name).ok_or("no such case")?;
        setrlimit(Resource::RLIMIT_AS, CAP, CAP)?;
        match stage.as_str() {
            "--write" => (case.write)(size.parse()?)?,
            "--run" => print!("{}", (case.run)(size.parse()?)?),
            _ => return Err(format!("unknown stage {stage}").into()),
        }
        return Ok(ExitCode::SUCCESS);
    }

    cost::temperament()?;
    let is_wanted =
        |case: &&Case| words.is_empty() || words.iter().any(|it| case.name.contains(it));
    if !cases.iter().any(|case| is_wanted(&case)) {
        return Err("no case's name has any of those words".into());
    }
    println!("| Case | Size | Time | Memory | 10x: time | 10x: memory | Also |");
    println!("|---|---|---|---|---|---|---|");
    let misses = cases.iter().filter(is_wanted).filter(|case| !case.report()).count();
    println!("\n{misses} missed");
    Ok(if misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
