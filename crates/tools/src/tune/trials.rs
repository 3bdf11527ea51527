//! Tries edits: plays only the tests that an edit can affect, once each, within a budget.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::distance::{Gap, Line, Meter, Reading};
use super::number::{Edit, Number};
use super::project::{Project, Test};
use crate::script::Runner;
use crate::{Error, Monitor, Progress};

/// A test, and one of its lines.
pub type LineId = (usize, usize);
/// Amounts by their bits, so that edits can be keys.
type Key = Vec<(usize, u64)>;
pub type Tried<T> = Result<T, Halt>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Spent,
    Cancelled,
}

/// An edit, with the tests that have been played under it.
#[derive(Clone)]
pub struct Sample {
    pub edit: Edit,
    pub readings: BTreeMap<usize, Rc<Reading>>,
    /// Whether the program has an error under it, as when a curve's points change places.
    pub is_broken: bool,
}

pub struct Trials<'a> {
    pub project: &'a Project<'a>,
    pub runner: Runner<'a>,
    /// The project's own, and then any of them again on other seeds.
    pub tests: Vec<Test>,
    /// For each test, the project's test that it plays.
    originals: Vec<usize>,
    pub budget: u64,
    /// Where the present phase must stop.
    pub limit: u64,
    tried: BTreeSet<Key>,
    /// By test, and by the part of the edit that reaches it.
    known: BTreeMap<(usize, Key), Rc<Reading>>,
    /// Every sample in which a test was played.
    pub log: Vec<Sample>,
    /// Those that pass every test, until the search takes them.
    pub solutions: Vec<Sample>,
}

impl<'a> Trials<'a> {
    pub fn new(project: &'a Project<'a>, runner: Runner<'a>, budget: u64) -> Trials<'a> {
        Trials {
            project,
            runner,
            tests: project.tests.clone(),
            originals: (0..project.tests.len()).collect(),
            budget,
            limit: budget,
            tried: BTreeSet::new(),
            known: BTreeMap::new(),
            log: Vec::new(),
            solutions: Vec::new(),
        }
    }

    /// The edits tried so far.
    pub fn count(&self) -> u64 {
        self.tried.len() as u64
    }

    pub fn number(&self, index: usize) -> &'a Number {
        &self.project.numbers[index]
    }

    pub fn reaches(&self, number: usize, test: usize) -> bool {
        self.number(number).tests.contains(&self.originals[test])
    }

    /// From now on an edit must pass this too, which is one of the project's on other seeds.
    pub fn add_test(&mut self, original: usize, test: Test) {
        self.tests.push(test);
        self.originals.push(original);
    }

    /// The base's edit with other amounts for some numbers.
    pub fn with(&self, base: &Sample, amounts: impl IntoIterator<Item = (usize, f64)>) -> Edit {
        let mut edit = base.edit.clone();
        edit.extend(amounts);
        edit.retain(|index, amount| *amount != self.number(*index).written());
        edit
    }

    /// Fewer numbers come first, and then a smaller and rounder change.
    pub fn rank(&self, edit: &Edit) -> (usize, u64) {
        let cost: f64 = edit.iter().map(|(index, amount)| self.number(*index).cost(*amount)).sum();
        (edit.len(), (cost * 1e9) as u64)
    }

    pub fn is_complete(&self, sample: &Sample) -> bool {
        sample.readings.len() == self.tests.len()
    }

    pub fn is_solution(&self, sample: &Sample) -> bool {
        self.is_complete(sample) && sample.loss() == 0.0
    }

    /// Plays every test.
    pub fn whole(&mut self, edit: Edit) -> Tried<Sample> {
        self.attempt(edit, &BTreeSet::new(), f64::INFINITY)
    }

    /// Plays the `first` tests, and the others only if those leave the loss under `bar`.
    pub fn attempt(&mut self, edit: Edit, first: &BTreeSet<usize>, bar: f64) -> Tried<Sample> {
        self.charge(&edit)?;
        let known = self.known.len();
        let mut sample = Sample { edit, readings: BTreeMap::new(), is_broken: false };
        let mut compiled = BTreeMap::new();
        self.play(&mut sample, first, &mut compiled)?;
        if sample.loss() < bar {
            let rest = (0..self.tests.len()).filter(|it| !first.contains(it)).collect();
            self.play(&mut sample, &rest, &mut compiled)?;
        }
        if self.known.len() > known {
            self.log.push(sample.clone());
        }
        if self.is_solution(&sample) {
            self.solutions.push(sample.clone());
        }
        Ok(sample)
    }

    fn charge(&mut self, edit: &Edit) -> Tried<()> {
        let key = key(edit.iter());
        if !edit.is_empty() && !self.tried.contains(&key) {
            if self.count() >= self.limit {
                return Err(Halt::Spent);
            }
            self.tried.insert(key);
        }
        Ok(())
    }

    fn play(
        &mut self,
        sample: &mut Sample,
        tests: &BTreeSet<usize>,
        compiled: &mut BTreeMap<usize, temperament_compiler::Compilation>,
    ) -> Tried<()> {
        let mut unknown = BTreeMap::<usize, Vec<(usize, Key)>>::new();
        for &test in tests {
            let id =
                (test, key(sample.edit.iter().filter(|(number, _)| self.reaches(**number, test))));
            match self.known.get(&id) {
                Some(reading) => _ = sample.readings.insert(test, reading.clone()),
                None => unknown.entry(self.tests[test].root).or_default().push(id),
            }
        }
        let task = format!("trial {} of at most {}", self.count(), self.budget);
        let share = Some(self.count() as f64 / self.budget.max(1) as f64);
        let monitor = self.runner.monitor;
        let report = || monitor.report(Progress { task: &task, share, played: None });
        // A test's own progress would flicker, but it must still hear of a cancellation.
        let inner = |_: Progress<'_>| match report() {
            Ok(()) => std::ops::ControlFlow::Continue(()),
            Err(_) => std::ops::ControlFlow::Break(()),
        };
        let runner = Runner { monitor: Monitor::new(&inner), ..self.runner };
        for (root, ids) in unknown {
            report()?;
            let compilation =
                compiled.entry(root).or_insert_with(|| self.project.compile(root, &sample.edit));
            let scripts =
                ids.iter().map(|(test, _)| &compilation.scripts[self.tests[*test].script]);
            let Some(meter) = compilation.program.as_ref().and_then(|it| Meter::new(it, scripts))
            else {
                sample.is_broken = true;
                return Ok(());
            };
            for id in ids {
                let Test { script, seeds, .. } = self.tests[id.0];
                let first = self.known.get(&(self.originals[id.0], Key::new()));
                let reading = Rc::new(meter.read(
                    &compilation.scripts[script],
                    seeds,
                    first.map(|it| &**it),
                    runner,
                )?);
                sample.readings.insert(id.0, reading.clone());
                self.known.insert(id, reading);
            }
        }
        Ok(())
    }
}

impl Sample {
    /// Of the tests that have been played.
    pub fn loss(&self) -> f64 {
        if self.is_broken {
            f64::INFINITY
        } else {
            self.readings.values().map(|it| it.loss()).sum()
        }
    }

    pub fn amount(&self, index: usize, number: &Number) -> f64 {
        self.edit.get(&index).copied().unwrap_or(number.written())
    }

    pub fn failing_tests(&self) -> BTreeSet<usize> {
        self.failing_lines().map(|(test, _)| test).collect()
    }

    pub fn failing_lines(&self) -> impl Iterator<Item = LineId> {
        self.lines().filter(|(_, line)| !line.holds).map(|(id, _)| id)
    }

    pub fn lines(&self) -> impl Iterator<Item = (LineId, &Line)> {
        self.readings.iter().flat_map(|(test, reading)| {
            reading.lines.iter().enumerate().map(move |(index, line)| ((*test, index), line))
        })
    }

    pub fn line(&self, (test, index): LineId) -> Option<&Line> {
        self.readings.get(&test)?.lines.get(index)
    }

    pub fn gap(&self, line: LineId, index: usize) -> Option<Gap> {
        self.line(line)?.gaps.get(index).copied().filter(|gap| !gap.margin.is_nan())
    }

    /// Whether a line reads otherwise than in another sample.
    pub fn differs(&self, other: &Sample, id: LineId) -> bool {
        let Some((a, b)) = self.line(id).zip(other.line(id)) else { return true };
        let is_same = |(a, b): (&Gap, &Gap)| {
            a.margin.to_bits() == b.margin.to_bits() || (a.margin - b.margin).abs() < 1e-12
        };
        a.holds != b.holds || !a.gaps.iter().zip(&b.gaps).all(is_same)
    }

    /// How much room its statistical lines lack, if they are to hold on other seeds.
    pub fn risk(&self) -> f64 {
        let gaps = self.lines().flat_map(|(_, line)| &line.gaps).filter(|gap| gap.noise > 0.0);
        gaps.map(|gap| (1.0 - gap.margin / gap.noise).clamp(0.0, 1.0)).sum()
    }
}

impl From<Error> for Halt {
    /// Playing a test has no other error.
    fn from(_: Error) -> Halt {
        Halt::Cancelled
    }
}

fn key<'e>(amounts: impl Iterator<Item = (&'e usize, &'e f64)>) -> Key {
    amounts.map(|(index, amount)| (*index, amount.to_bits())).collect()
}
