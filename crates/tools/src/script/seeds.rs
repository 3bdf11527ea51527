//! Plays a test once for each of its seeds. Seeds are played in any order and added up in theirs,
//! so the report is the same on any number of threads.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use temperament_compiler::script::Script;
use temperament_runtime::{Fault, Program, WorldEvent};

use super::player::Player;
use super::{Expectation, Outcome, Runner};
use crate::{Moment, Monitor, Observer, Progress, Result, parallel};

/// The most seeds whose results wait to be added up.
const BATCH: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeds {
    pub first: u64,
    pub count: u64,
}

/// How a whole test came out.
pub struct Report {
    /// Those that were played: all, unless one could not be played to its end.
    pub seeds: Seeds,
    pub expectations: Vec<Expectation>,
    /// The first seed that a statement stopped.
    pub failure: Option<Outcome>,
    /// How many were stopped.
    pub failures: u64,
    /// How many `until`s never came true.
    pub unmet_untils: u64,
    /// Of all seeds together.
    pub faults: Vec<Fault>,
}

struct Played {
    expectations: Vec<Expectation>,
    faults: Vec<Fault>,
    stopped: Option<Outcome>,
    unmet_untils: u64,
}

/// Watches nothing.
#[derive(Clone, Copy)]
pub(crate) struct Unwatched {
    pub goes_on: bool,
}

impl Observer for Unwatched {
    fn event(&mut self, _: Moment<'_>, _: &WorldEvent) {}

    fn wants_events(&self) -> bool {
        false
    }

    fn goes_on(&self) -> bool {
        self.goes_on
    }

    fn wants_choices_explained(&self) -> bool {
        false
    }
}

impl Seeds {
    pub fn of(script: &Script) -> Seeds {
        Seeds { first: script.seed, count: script.seeds.unwrap_or(1) }
    }
}

impl Runner<'_> {
    /// Plays a whole test.
    pub fn judge(self, program: &Program, script: &Script, seeds: Seeds) -> Result<Report> {
        self.over(program, script, seeds, Unwatched { goes_on: false })
    }

    /// The same for its figures: it goes on past an `expect` or an `until` that fails.
    pub fn survey(self, program: &Program, script: &Script) -> Result<Report> {
        self.over(program, script, Seeds::of(script), Unwatched { goes_on: true })
    }

    fn over(
        self,
        program: &Program,
        script: &Script,
        seeds: Seeds,
        observer: Unwatched,
    ) -> Result<Report> {
        let mut report = Report {
            seeds: Seeds { count: 0, ..seeds },
            expectations: Expectation::all(script),
            failure: None,
            failures: 0,
            unmet_untils: 0,
            faults: Vec::new(),
        };
        let done = AtomicU64::new(0);
        let count_seeds = |_: Progress<'_>| match self.monitor.count(
            &script.name,
            done.load(Ordering::Relaxed),
            seeds.count,
        ) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        let monitor = if seeds.count > 1 { Monitor::new(&count_seeds) } else { self.monitor };
        // A seed that meets a limit may take long to, and the rest would likely do the same.
        let end = AtomicU64::new(seeds.count);
        let play = |index: u64| -> Result<Option<Played>> {
            if index >= end.load(Ordering::Relaxed) {
                return Ok(None);
            }
            if seeds.count > 1 {
                self.monitor.count(
                    &script.name,
                    done.fetch_add(1, Ordering::Relaxed),
                    seeds.count,
                )?;
            }
            let seed = seeds.first.wrapping_add(index);
            let runner = Runner { monitor, ..self };
            let (mut outcome, error) =
                Player::play(program, script, seed, runner, &mut { observer });
            if outcome.failure.as_ref().is_some_and(|failure| failure.is_refusal) {
                end.fetch_min(index + 1, Ordering::Relaxed);
            }
            let expectations = std::mem::take(&mut outcome.expectations);
            let faults = outcome.faults.clone();
            let unmet_untils = outcome.unmet_untils;
            let stopped = Some(outcome).filter(|outcome| outcome.failure.is_some());
            error.map_or(Ok(Some(Played { expectations, faults, stopped, unmet_untils })), Err)
        };
        while report.seeds.count < end.load(Ordering::Relaxed) {
            let from = report.seeds.count;
            let count = BATCH.min(seeds.count - from) as usize;
            let batch = parallel::map(self.threads, count, |index| play(from + index as u64));
            for played in batch.into_iter().take((end.load(Ordering::Relaxed) - from) as usize) {
                played?.into_iter().for_each(|played| report.add(played));
            }
        }
        Ok(report)
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        self.failure.is_none() && self.expectations.iter().all(Expectation::passed)
    }

    fn add(&mut self, Played { expectations, faults, stopped, unmet_untils }: Played) {
        self.seeds.count += 1;
        self.unmet_untils += unmet_untils;
        self.expectations.iter_mut().zip(expectations).for_each(|(own, later)| own.absorb(later));
        for fault in faults {
            let is_same =
                |it: &&mut Fault| it.location == fault.location && it.cause == fault.cause;
            match self.faults.iter_mut().find(is_same) {
                Some(known) => known.count += fault.count,
                None => self.faults.push(fault),
            }
        }
        self.failures += u64::from(stopped.is_some());
        self.failure = self.failure.take().or(stopped);
    }
}
