//! Plays a test, and says of each expectation how far it is from holding.
//!
//! An expectation has one or more gaps, each of which is negative while it is missed and moves
//! smoothly with the numbers where it can. `a == b within t` has two, one for each edge.

mod cases;
mod choice;
mod condition;
mod margins;
mod recorder;

use std::collections::BTreeSet;

use temperament_compiler::Span;
use temperament_compiler::script::{Command, Script};
use temperament_runtime::Program;

use crate::script::{Demand, Runner, Seeds, walk};
use crate::{Result, parallel};
use recorder::Recorder;

/// What a failure costs, however near it is.
pub const FAILURE: f64 = 0.1;
/// The miss of a line that never ran, or whose sides aren't numbers.
const UNKNOWN_MISS: f64 = 3.0;
/// Keeps the two sides of `<` apart, and gives an exact `==` a width.
const HAIR: f64 = 1e-10;
/// The most seeds whose cases wait to be added up.
const BATCH: u64 = 256;

/// One test's lines, as they are written. The last stands for the test's reaching its end.
#[derive(Debug)]
pub struct Reading {
    pub lines: Vec<Line>,
    /// Whether it judges many cases together, so that other seeds could judge otherwise.
    pub is_statistical: bool,
}

#[derive(Debug)]
pub struct Line {
    pub span: Span,
    pub holds: bool,
    pub gaps: Vec<Gap>,
    /// What was found, for a designer to read.
    pub figure: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// In units of `scale`. Infinite where it holds by an unknown amount, and NaN if unknown.
    pub margin: f64,
    /// How much other seeds might take off it.
    pub noise: f64,
    /// The size of its sides before any edit.
    scale: f64,
}

/// A program with what some tests need in order to be measured.
pub struct Meter(Program);

impl Meter {
    pub fn new<'a>(program: &Program, scripts: impl Iterator<Item = &'a Script>) -> Option<Meter> {
        let mut conditions = Vec::new();
        let mut wants_guards = false;
        let mut spawned = BTreeSet::new();
        for statement in scripts.flat_map(|script| walk(&script.statements)) {
            match &statement.command {
                Command::Expect { parts, .. } => {
                    // One of them may be a `doing`.
                    wants_guards |= !condition::truths(parts).is_empty();
                    conditions.extend(condition::truths(parts));
                }
                Command::Run { until, .. } => conditions.extend(until),
                Command::Spawn { archetype, .. } => _ = spawned.insert(archetype.as_str()),
                Command::ExpectChoice { .. } => wants_guards = true,
                _ => {}
            }
        }
        match conditions.is_empty() && !wants_guards {
            true => Some(Meter(program.clone())),
            false => margins::added(program, &spawned, &conditions, wants_guards).map(Meter),
        }
    }

    /// `first` is the same test's reading before any edit, whose scales are kept.
    pub fn read(
        &self,
        script: &Script,
        seeds: Seeds,
        first: Option<&Reading>,
        runner: Runner<'_>,
    ) -> Result<Reading> {
        let blank = Recorder::new(&self.0, script);
        let play = |seed: u64| -> Result<_> {
            runner.monitor.count(&script.name, seed, seeds.count)?;
            let mut recorder = blank.clone();
            let outcome =
                runner.play_seed(&self.0, script, seeds.first.wrapping_add(seed), &mut recorder)?;
            Ok((recorder.finish(), outcome.failure.map(|failure| failure.message)))
        };
        let mut all = blank.clone().finish();
        let mut stop = None;
        for from in (0..seeds.count).step_by(BATCH as usize) {
            let count = BATCH.min(seeds.count - from) as usize;
            for played in parallel::map(runner.threads, count, |index| play(from + index as u64)) {
                let (lines, stopped) = played?;
                all.iter_mut().zip(lines).for_each(|(all, later)| all.absorb(later));
                stop = stop.or(stopped);
            }
        }
        let is_statistical =
            script.seeds.is_some() || all.iter().any(|it| it.demand != Demand::Always);
        let earlier = |index: usize| first.and_then(|it| it.lines.get(index));
        let lines = all
            .into_iter()
            .enumerate()
            .map(|(index, it)| it.judged(earlier(index), is_statistical));
        let margin = if stop.is_some() { f64::NAN } else { f64::INFINITY };
        let end = Line {
            span: script.span,
            holds: stop.is_none(),
            gaps: vec![Gap { margin, noise: 0.0, scale: 1.0 }],
            figure: stop.unwrap_or_else(|| "plays to its end".into()),
        };
        Ok(Reading { lines: lines.chain([end]).collect(), is_statistical })
    }
}

impl Reading {
    pub fn passes(&self) -> bool {
        self.lines.iter().all(|line| line.holds)
    }

    pub fn loss(&self) -> f64 {
        let missed = self.lines.iter().filter(|line| !line.holds);
        missed.map(|line| FAILURE + line.gaps.iter().map(|gap| loss(gap.margin)).sum::<f64>()).sum()
    }
}

/// Never more than 1, so that one wild miss can't hide the others.
pub fn loss(margin: f64) -> f64 {
    let miss = if margin.is_nan() { UNKNOWN_MISS } else { (-margin).clamp(0.0, 1e9) };
    miss / (1.0 + miss)
}

/// How far one number is above another, between -1 and 1.
fn proportion(more: f64, less: f64) -> f64 {
    let gap = (more - less) / (more.abs() + less.abs() + 1.0);
    if gap.is_nan() { if more > less { 1.0 } else { -1.0 } } else { gap }
}
