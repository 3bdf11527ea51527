//! Plays statistical tests on seeds that the search never saw.

use super::distance::{Meter, Reading};
use super::number::Edit;
use super::project::Test;
use super::trials::{Sample, Trials, Tried};
use crate::script::Seeds;

/// A test over several seeds is confirmed on this many times as many.
const TIMES: u64 = 4;
/// Fresh seeds count from a multiple of this, beyond the test's own.
const BLOCK: u64 = 1_000_000;

pub struct Confirmed {
    /// Among the project's tests.
    pub index: usize,
    pub test: Test,
    pub reading: Reading,
}

/// Each `round` has other seeds. A test that passed as written, but fails on them even without
/// the edit, is no fault of the edit's and is left out.
pub fn on_fresh_seeds(
    trials: &Trials,
    origin: &Sample,
    edit: &Edit,
    round: u64,
) -> Tried<Vec<Confirmed>> {
    let project = trials.project;
    let mut all = Vec::new();
    for (index, own) in project.tests.iter().enumerate() {
        let before = &origin.readings[&index];
        let script = project.script(*own);
        let counts_choices = !before.passes() && !script.shares.is_empty();
        if !(before.is_statistical || counts_choices)
            || !edit.keys().any(|&it| trials.reaches(it, index))
        {
            continue;
        }
        let count = if script.seeds.is_some() { own.seeds.count.saturating_mul(TIMES) } else { 1 };
        let stride = count.div_ceil(BLOCK).saturating_mul(BLOCK);
        let first = own.seeds.first.wrapping_add(stride.wrapping_mul(round + 1));
        let test = Test { seeds: Seeds { first, count }, ..*own };
        let read = |edit: &Edit| {
            let compilation = project.compile(test.root, edit);
            let scripts = compilation.scripts.get(test.script).into_iter();
            let meter = compilation.program.as_ref().and_then(|it| Meter::new(it, scripts));
            meter
                .map(|it| {
                    it.read(
                        &compilation.scripts[test.script],
                        test.seeds,
                        Some(before),
                        trials.runner,
                    )
                })
                .transpose()
        };
        let Some(reading) = read(edit)? else { continue };
        if reading.passes() || !before.passes() || read(&Edit::new())?.is_some_and(|it| it.passes())
        {
            all.push(Confirmed { index, test, reading });
        }
    }
    Ok(all)
}
