//! Spoils one or two numbers in each shipped behaviour, and has `tune` and a random search mend it.
//!
//! `cargo run --release -p benchmarks --bin tune -- [CASES [CAP [FILE…]]]`: so many cases for each
//! file, half of them with two numbers. The random search gives up after `CAP` times the trials
//! that `tune` took, so its count is a lower bound; 0 leaves it out.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use temperament_compiler::{Compilation, Form, Literal, MemoryFiles, Options, Variation, compile};
use temperament_tools::script::{self, Limits, Runner};
use temperament_tools::tune::{Project, Settings, Verdict};

const MOST_FACTOR: f64 = 6.0;
const TESTS: Options =
    Options { tests: true, lints: false, references: false, shares_always: false };

#[derive(Default)]
struct Tally {
    cases: u64,
    /// With at most one number more than was spoilt.
    mended: u64,
    trials: u64,
    random_trials: u64,
    random_mended: u64,
    longest: f64,
}

struct Dice(Xoshiro256PlusPlus);

/// A file as it is compiled, with the numbers that its tests can feel.
struct Behaviour {
    compilation: Compilation,
    literals: Vec<Literal>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let cases: u64 = arguments.next().map_or(Ok(6), |it| it.parse())?;
    let cap: u64 = arguments.next().map_or(Ok(20), |it| it.parse())?;
    let wanted: Vec<PathBuf> = arguments.map(PathBuf::from).collect();
    let mut files = MemoryFiles::default();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../behaviors"))? {
        let entry = entry?;
        files.insert(entry.file_name(), std::fs::read(entry.path())?);
    }
    println!(
        "{:18}{:>7}{:>8}{:>8}{:>9}{:>15}{:>9}",
        "", "cases", "mended", "trials", "random", "random mended", "longest"
    );
    let mut all = Tally::default();
    for path in files.paths().iter().filter(|it| it.extension().is_some_and(|it| it == "npc")) {
        let behaviour = Behaviour::load(path, &files)?;
        if behaviour.literals.is_empty() || !(wanted.is_empty() || wanted.contains(path)) {
            continue;
        }
        let mut tally = Tally::default();
        for case in 0..cases {
            let seed = path
                .as_os_str()
                .as_encoded_bytes()
                .iter()
                .fold(case, |seed, it| seed.wrapping_mul(257) ^ u64::from(*it));
            let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
            let one = run(path, &files, &behaviour, 1 + case as usize % 2, cap, &mut dice)?;
            tally.add(&one);
            all.add(&one);
        }
        tally.print(&path.display().to_string());
    }
    all.print("all");
    let (share, ratio) =
        (all.mended as f64 / all.cases as f64, all.random_trials as f64 / all.trials as f64);
    println!("\n{:.1}% mended; the target is 95%.", share * 100.0);
    if cap > 0 {
        println!("The random search needs at least {ratio:.1} times the trials; the target is 10.");
    }
    Ok(ExitCode::from(u8::from(share < 0.95 || (cap > 0 && ratio < 10.0))))
}

fn run(
    path: &Path,
    files: &MemoryFiles,
    good: &Behaviour,
    count: usize,
    cap: u64,
    dice: &mut Dice,
) -> Result<Tally, Box<dyn Error>> {
    let spoilt = good.spoil(count, dice).ok_or("no spoilt number makes a test fail")?;
    let mut files = files.clone();
    for source in good.compilation.sources.iter() {
        let own = spoilt.iter().filter(|(literal, _)| literal.span.file == source.id);
        let edits: Vec<_> =
            own.map(|(literal, amount)| (literal.span, literal.spelling.text(*amount))).collect();
        if !edits.is_empty() {
            files.insert(&source.path, source.edited(&edits));
        }
    }
    let started = Instant::now();
    let paths = [path.to_owned()];
    let project = Project::load(&paths, &files, &[]).map_err(|_| "the spoilt file has errors")?;
    let tuning = project.tune(&Settings::default(), Runner::default())?;
    let longest = started.elapsed().as_secs_f64();
    let is_mended = tuning.result == Verdict::Found && tuning.changes.len() <= count + 1;
    if !is_mended {
        let spoilt = spoilt
            .iter()
            .map(|(it, amount)| format!("{} {} -> {amount}", it.label, it.spelling.amount));
        let changes =
            tuning.changes.iter().map(|it| format!("{} {} -> {}", it.name, it.was, it.becomes));
        println!(
            "  {:?} in {} trials; spoilt {:?}, changed {:?}",
            tuning.result,
            tuning.trials,
            spoilt.collect::<Vec<_>>(),
            changes.collect::<Vec<_>>()
        );
    }
    let random = Behaviour::load(path, &files)?.search_at_random(count, cap * tuning.trials, dice);
    Ok(Tally {
        cases: 1,
        mended: is_mended.into(),
        trials: tuning.trials,
        random_trials: random.unwrap_or(cap * tuning.trials),
        random_mended: random.is_some().into(),
        longest,
    })
}

impl Behaviour {
    fn load(path: &Path, files: &MemoryFiles) -> Result<Behaviour, Box<dyn Error>> {
        let compilation = compile(path, files, Options { references: true, ..TESTS });
        let mut literals = compilation.literals().map_err(|error| error.message)?;
        // No factor changes a zero.
        literals.retain(|it| !it.tests.is_empty() && !it.is_pinned && it.spelling.amount != 0.0);
        Ok(Behaviour { compilation, literals })
    }

    /// Numbers that each make a test fail, alone and together.
    fn spoil(&self, count: usize, dice: &mut Dice) -> Option<Vec<(&Literal, f64)>> {
        let all: Vec<_> = (0..self.compilation.scripts.len()).collect();
        let literals: Vec<_> = self.literals.iter().collect();
        let mut spoilt: Vec<(&Literal, f64)> = Vec::new();
        for _ in 0..10_000 {
            let next = dice.change(&literals, 3);
            let together = [&spoilt[..], &[next]].concat();
            if spoilt.iter().all(|(it, _)| it.span != next.0.span)
                && self.passes(&[next], &all) == Some(false)
                && self.passes(&together, &all) == Some(false)
            {
                spoilt = together;
            }
            if spoilt.len() == count {
                spoilt.sort_by_key(|(literal, _)| literal.span);
                return Some(spoilt);
            }
        }
        None
    }

    /// The trials that it took. It has the same candidates as `tune`, changes at most one number
    /// more than was spoilt, is told the greatest factor, and tries only amounts of two digits.
    fn search_at_random(&self, count: usize, most: u64, dice: &mut Dice) -> Option<u64> {
        let scripts = &self.compilation.scripts;
        let (passing, failing): (Vec<_>, Vec<_>) =
            (0..scripts.len()).partition(|&it| self.passes(&[], &[it]) == Some(true));
        let is_felt =
            |it: &&Literal| failing.iter().any(|&test| it.tests.contains(&scripts[test].span));
        let literals: Vec<_> = self.literals.iter().filter(is_felt).collect();
        let order = [failing.clone(), passing].concat();
        (1..=most).find(|_| {
            let edit: Vec<_> =
                (0..=dice.below(count + 1)).map(|_| dice.change(&literals, 2)).collect();
            self.passes(&edit, &order) == Some(true)
        })
    }

    /// `None` if the program has an error.
    fn passes(&self, edit: &[(&Literal, f64)], tests: &[usize]) -> Option<bool> {
        let numbers =
            edit.iter().map(|(it, amount)| (it.span, it.spelling.value(*amount))).collect();
        let varied = self.compilation.vary(&Variation { numbers, ..Variation::default() }, TESTS);
        let program = varied.program.as_ref()?;
        Some(tests.iter().all(|&it| {
            script::play(program, &varied.scripts[it], Limits::default(), &mut ()).failure.is_none()
        }))
    }
}

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count as u64) as usize
    }

    fn change<'a>(&mut self, literals: &[&'a Literal], digits: usize) -> (&'a Literal, f64) {
        let literal = literals[self.below(literals.len())];
        let factor = MOST_FACTOR.powf(self.below(2001) as f64 / 1000.0 - 1.0);
        let amount = literal.spelling.amount * factor;
        let rounded = match literal.spelling.form {
            Form::Whole | Form::TimeOfDay => amount.round(),
            _ => format!("{amount:.*e}", digits - 1).parse().unwrap_or(amount),
        };
        (literal, rounded)
    }
}

impl Tally {
    fn add(&mut self, other: &Tally) {
        self.cases += other.cases;
        self.mended += other.mended;
        self.trials += other.trials;
        self.random_trials += other.random_trials;
        self.random_mended += other.random_mended;
        self.longest = self.longest.max(other.longest);
    }

    fn print(&self, name: &str) {
        let Tally { cases, mended, trials, random_trials, random_mended, longest } = self;
        println!(
            "{name:18}{cases:>7}{mended:>8}{trials:>8}{random_trials:>9}{random_mended:>15}{longest:>8.1}s"
        );
    }
}
