//! Why no edit was found, from the trials that were made.

use std::collections::BTreeMap;

use super::number::Edit;
use super::trials::{LineId, Sample, Trials};

/// What became of a failing line.
pub enum Fate {
    /// No trial made it hold.
    Unmet,
    /// It held only when one of these failed. The edit is the simplest under which it held.
    Opposed(Vec<LineId>, Edit),
    /// It can be mended, and breaks nothing then.
    Mendable,
}

/// The most lines that are named against one.
const MOST_OPPOSED: usize = 3;

pub fn fate(trials: &Trials, line: LineId) -> Fate {
    let holds = |sample: &Sample, id| sample.line(id).map(|it| it.holds);
    let mut held: Vec<_> = trials.log.iter().filter(|it| holds(it, line) == Some(true)).collect();
    held.sort_by_key(|it| {
        (!trials.is_complete(it), it.failing_lines().count(), trials.rank(&it.edit))
    });
    let Some(simplest) = held.first().map(|it| it.edit.clone()) else { return Fate::Unmet };
    // A line that never holds is an obstacle of its own, and opposes nothing.
    let can_hold = |id: &LineId| trials.log.iter().any(|it| holds(it, *id) == Some(true));
    let mut rivals: BTreeMap<LineId, Vec<usize>> = BTreeMap::new();
    for (index, sample) in held.iter().enumerate() {
        sample.failing_lines().for_each(|id| rivals.entry(id).or_default().push(index));
    }
    rivals.retain(|id, _| can_hold(id));
    let is_alone = |index: usize| !rivals.values().any(|it| it.contains(&index));
    if (0..held.len()).any(|index| trials.is_complete(held[index]) && is_alone(index)) {
        return Fate::Mendable;
    }
    // The fewest lines that between them failed in all those trials.
    let mut opposed = Vec::new();
    while opposed.len() < MOST_OPPOSED
        && let Some((id, covered)) = rivals.iter().rev().max_by_key(|(_, it)| it.len())
        && !covered.is_empty()
    {
        opposed.push(*id);
        let covered = covered.clone();
        rivals.values_mut().for_each(|it| it.retain(|index| !covered.contains(index)));
    }
    if opposed.is_empty() { Fate::Mendable } else { Fate::Opposed(opposed, simplest) }
}

/// The edit with the least loss, among those that bring some failing line nearer.
pub fn nearest_miss<'a>(trials: &'a Trials, origin: &Sample) -> Option<&'a Sample> {
    let failing = origin.failing_tests();
    let helps = |it: &Sample| {
        failing.iter().map(|test| it.readings[test].loss()).sum::<f64>() < origin.loss()
    };
    let misses =
        trials.log.iter().filter(|it| trials.is_complete(it) && it.loss() > 0.0 && helps(it));
    let worth = |it: &Sample| it.loss() + 0.03 * origin.loss() * it.edit.len() as f64;
    misses.min_by(|a, b| worth(a).total_cmp(&worth(b)))
}
