//! Finds the numbers that the failing lines feel. Most numbers aren't felt, so many are moved at
//! once, and a group is halved only if something changed.

use std::collections::{BTreeMap, BTreeSet};

use super::super::trials::{LineId, Sample, Trials, Tried};

pub struct Screen {
    seed: u64,
    /// The lines that each number has been seen to move.
    pub moves: BTreeMap<usize, BTreeSet<LineId>>,
}

/// A number that is felt, and a sample in which it alone differs from the base.
pub type Probe = (usize, Sample);

impl Screen {
    pub fn new(seed: u64) -> Screen {
        Screen { seed, moves: BTreeMap::new() }
    }

    /// Each number has a factor of its own near the given one, so that two can't cancel.
    pub fn amount(&self, trials: &Trials, base: &Sample, index: usize, factor: f64) -> f64 {
        let number = trials.number(index);
        let from = base.amount(index, number);
        let turn = (index as f64 + (self.seed % 1_000_003) as f64 * 0.37) * 0.618_033_988_75;
        let to = number.times(from, factor.powf(0.8 + 0.4 * turn.fract()));
        number.round(to, (to - from).abs() * 0.04)
    }

    pub fn felt(
        &mut self,
        trials: &mut Trials,
        base: &Sample,
        numbers: &[usize],
        factor: f64,
    ) -> Tried<Vec<Probe>> {
        let is_known = |index: &usize| {
            self.moves
                .get(index)
                .is_some_and(|lines| base.failing_lines().any(|it| lines.contains(&it)))
        };
        let moved = numbers.iter().map(|&index| (index, self.amount(trials, base, index, factor)));
        let moved = moved.filter(|(index, to)| *to != base.amount(*index, trials.number(*index)));
        let (known, unknown): (Vec<_>, Vec<_>) = moved.partition(|(index, _)| is_known(index));
        let mut probes = Vec::new();
        for single in known.chunks(1) {
            self.split(trials, base, single, false, &mut probes)?;
        }
        let (known, mut done) = (probes.len(), 0);
        let expected = if known == 0 { 6 } else { 16 };
        while done < unknown.len() {
            // A group tells most when it is as likely to be felt as not.
            let size = ((done + expected) * 2 / (2 + 3 * (probes.len() - known))).max(1);
            let group = &unknown[done..unknown.len().min(done + size)];
            self.split(trials, base, group, false, &mut probes)?;
            done += group.len();
        }
        Ok(probes)
    }

    /// Says whether the group is felt. If that is known already, it needn't be tried whole.
    fn split(
        &mut self,
        trials: &mut Trials,
        base: &Sample,
        group: &[(usize, f64)],
        is_felt: bool,
        probes: &mut Vec<Probe>,
    ) -> Tried<bool> {
        if !is_felt || group.len() == 1 {
            let edit = trials.with(base, group.iter().copied());
            let sample = trials.attempt(edit, &base.failing_tests(), 0.0)?;
            let moved: Vec<_> =
                base.failing_lines().filter(|it| sample.differs(base, *it)).collect();
            if moved.is_empty() {
                return Ok(false);
            }
            if let [(index, _)] = *group {
                if !sample.is_broken {
                    self.moves.entry(index).or_default().extend(moved);
                    probes.push((index, sample));
                }
                return Ok(true);
            }
        }
        let (first, second) = group.split_at(group.len() / 2);
        let is_first_felt = self.split(trials, base, first, false, probes)?;
        self.split(trials, base, second, !is_first_felt, probes)?;
        Ok(true)
    }
}
