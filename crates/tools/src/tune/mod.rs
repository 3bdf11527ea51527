//! Finds a change of numbers under which a program's tests pass.
//!
//! `distance` says how far each expectation is from holding, `trials` plays tests under an edit,
//! and `search` decides which edits to try. The answer is read back from the text that would be
//! written, so what is reported is what `temperament test` will find.

mod confirm;
mod distance;
mod number;
mod obstacles;
mod project;
mod report;
mod search;
mod trials;

pub use project::Project;
pub use report::*;

use crate::script::Runner;
use crate::{Error, Result};
use confirm::Confirmed;
use number::Edit;
pub(crate) use project::Edited;
use search::Search;
use trials::{Halt, Sample, Trials, Tried};

pub const DEFAULT_TRIALS: u64 = 1000;
/// How often an answer that fresh seeds refute is sought again, with those seeds added.
const RETRIES: u64 = 2;

#[derive(Clone, Debug)]
pub struct Settings {
    /// If there are any, a number may change only if it has one of these names.
    pub only: Vec<String>,
    /// The most edits to try.
    pub trials: u64,
    /// Another seed takes other steps, and confirms on other seeds.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { only: Vec::new(), trials: DEFAULT_TRIALS, seed: 0 }
    }
}

/// The edits that pass every test as it is written, the best first.
#[derive(Default)]
struct Found {
    answers: Vec<Sample>,
    /// Of the first.
    confirmed: Vec<Confirmed>,
}

impl Project<'_> {
    /// If the monitor stops the search, the result is the best so far.
    ///
    /// # Errors
    /// A name in `only` that no number has, or a stop before the tests were played once.
    pub fn tune(&self, settings: &Settings, runner: Runner<'_>) -> Result<Tuning> {
        let mut candidates = self.allowed(&settings.only)?;
        let mut trials = Trials::new(self, runner, settings.trials);
        let origin = trials.whole(Edit::new()).map_err(|_| Error::Cancelled)?;
        if origin.is_broken {
            return Err(Error::new("the program is too near the limits of size to be measured"));
        }
        let failing = origin.failing_tests();
        let is_felt = |index: &&usize| failing.iter().any(|&test| trials.reaches(**index, test));
        let mut tuning =
            Tuning::new(self, settings, candidates.iter().filter(is_felt).count(), failing.len());
        if failing.is_empty() {
            return Ok(tuning);
        }
        // Others may be needed only to mend what those break.
        candidates.retain(|_| tuning.candidates > 0);
        let mut search = Search::new(candidates, settings.seed);
        let mut found = Found::default();
        let ended = found.seek(&mut search, &mut trials, &origin, settings.seed);
        tuning.trials = trials.count();
        tuning.is_interrupted = ended == Err(Halt::Cancelled);
        // What is left is short, and is wanted even after a stop.
        trials.runner.monitor = crate::Monitor::default();
        tuning.describe(&trials, &origin, &found, &search)?;
        Ok(tuning)
    }

    fn allowed(&self, only: &[String]) -> Result<Vec<usize>> {
        let is_named = |index: usize, name: &str| {
            let literal = &self.numbers[index].literal;
            literal.is_named(name) || self.sources[literal.span.file].path.ends_with(name)
        };
        let all = 0..self.numbers.len();
        if let Some(name) = only.iter().find(|name| !all.clone().any(|it| is_named(it, name))) {
            let known = self.numbers.iter().flat_map(|it| &it.literal.names).map(String::as_str);
            let near = name.split('.').find_map(|part| {
                let near = known
                    .clone()
                    .filter(|it| {
                        strsim::damerau_levenshtein(&it.to_lowercase(), &part.to_lowercase()) <= 1
                    })
                    .min()?;
                known
                    .clone()
                    .all(|it| it != part)
                    .then(|| format!("; did you mean `{}`?", name.replace(part, near)))
            });
            let near = near.unwrap_or_default();
            return Err(Error::new(format!("no number that may change is named `{name}`{near}")));
        }
        let free = all.filter(|&index| !self.numbers[index].literal.is_pinned);
        Ok(free
            .filter(|&it| only.is_empty() || only.iter().any(|name| is_named(it, name)))
            .collect())
    }
}

impl Found {
    fn seek(
        &mut self,
        search: &mut Search,
        trials: &mut Trials,
        origin: &Sample,
        seed: u64,
    ) -> Tried<()> {
        let mut start = origin.clone();
        let mut hint = None;
        for round in 0..=RETRIES {
            let ended = search.run(trials, &start, hint);
            let Some(best) = search.answers.first().map(|it| it.edit.clone()) else { return ended };
            *self = Found { answers: search.answers.clone(), confirmed: Vec::new() };
            ended?;
            let round = (seed % 1000) * (RETRIES + 1) + round;
            self.confirmed = confirm::on_fresh_seeds(trials, origin, &best, round)?;
            let refuted: Vec<_> = self.confirmed.iter().filter(|it| !it.reading.passes()).collect();
            if refuted.is_empty() || trials.count() >= trials.budget {
                break;
            }
            refuted.iter().for_each(|it| trials.add_test(it.index, it.test));
            start = trials.whole(Edit::new())?;
            hint = Some(trials.whole(best)?);
        }
        Ok(())
    }
}
