//! Makes an edit that passes into one that a designer would have typed: no needless number, no
//! larger than it must be, round, and not on the edge.

use std::collections::BTreeSet;

use super::super::trials::{Sample, Trials, Tried};
use super::joint;

/// In strides: the least room to leave at a boundary, and how far past it to look for a round amount.
const LEAST_ROOM: f64 = 0.04;
const MOST_ROOM: f64 = 0.22;
const HALVINGS: usize = 4;

/// `goals` are the tests that failed before the edit. It stays a solution if the trials run out.
pub fn polish(trials: &mut Trials, sample: &mut Sample, goals: &BTreeSet<usize>) -> Tried<()> {
    drop_needless(trials, sample, goals)?;
    if sample.risk() > 0.0 {
        *sample = settled(trials, sample, goals)?;
    }
    for index in sample.edit.keys().copied().collect::<Vec<_>>() {
        shrink(trials, sample, index, goals)?;
    }
    Ok(())
}

fn drop_needless(trials: &mut Trials, sample: &mut Sample, goals: &BTreeSet<usize>) -> Tried<()> {
    let mut numbers: Vec<_> = sample.edit.iter().map(|(index, amount)| (*index, *amount)).collect();
    numbers
        .sort_by(|a, b| trials.number(a.0).change(a.1).total_cmp(&trials.number(b.0).change(b.1)));
    for (index, _) in numbers {
        let edit = trials.with(sample, [(index, trials.number(index).written())]);
        if edit.is_empty() {
            break;
        }
        let mut without = trials.attempt(edit, goals, f64::INFINITY)?;
        // The others may make up for it. One by itself has been tried already.
        if without.loss() > 0.0 && without.edit.len() > 1 && !without.is_broken {
            without = settled(trials, &without, goals)?;
        }
        if trials.is_solution(&without) {
            *sample = without;
        }
    }
    Ok(())
}

fn settled(trials: &mut Trials, sample: &Sample, goals: &BTreeSet<usize>) -> Tried<Sample> {
    let numbers: Vec<_> = sample.edit.keys().copied().collect();
    let watched = goals | &sample.failing_tests();
    let slopes = joint::measured(trials, sample, &numbers, &vec![0.0; numbers.len()], &watched)?;
    joint::descend(trials, sample, &slopes, &(0..numbers.len()).collect::<Vec<_>>())
}

/// Finds the boundary between this amount and the written one, and steps back from it.
fn shrink(
    trials: &mut Trials,
    sample: &mut Sample,
    index: usize,
    goals: &BTreeSet<usize>,
) -> Tried<()> {
    let number = trials.number(index);
    let found = sample.amount(index, number);
    let away = (found - number.written()).signum();
    let risk = sample.risk();
    let base = sample.clone();
    let passing = |trials: &mut Trials, amount: f64| {
        let tried =
            trials.attempt(trials.with(&base, [(index, amount)]), goals, f64::MIN_POSITIVE)?;
        Ok((trials.is_solution(&tried) && tried.risk() <= risk).then_some(tried)) as Tried<_>
    };
    let mut failing = number.clamp(number.written());
    let mut good = found;
    for halving in 0..=HALVINGS {
        let stride = number.stride(good);
        if (good - failing).abs() < 2.0 * LEAST_ROOM * stride {
            break;
        }
        // Where a test asks for one exact value, the first small step shows it.
        let middle =
            if halving == 0 { good - away * LEAST_ROOM * stride } else { (good + failing) / 2.0 };
        let middle = number.round(middle, (good - middle).abs() * 0.2);
        match passing(trials, middle)? {
            Some(_) => good = middle,
            None => failing = middle,
        }
    }
    let stride = number.stride(good) * away;
    let near = (good + failing) / 2.0 + LEAST_ROOM * stride;
    let near = if (near - good) * away > 0.0 { near } else { good };
    let far = (good + failing) / 2.0 + MOST_ROOM * stride;
    let far = if (far - near) * away > 0.0 { far } else { near };
    let about = |share: f64| [found - share * stride, found + share * stride];
    for ends in [[near, far], [good, found], about(1e-2), about(1e-4)] {
        let amount = number.roundest(near, ends);
        // The first two ends may hold nothing rounder than a long amount.
        if number.digits(amount) < number.digits(found).max(4)
            && let Some(tried) = passing(trials, amount)?
        {
            *sample = tried;
            break;
        }
    }
    Ok(())
}
