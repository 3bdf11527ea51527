//! Moves several numbers at once, by Gauss-Newton steps on the gaps that lack room.

use std::collections::BTreeSet;

use super::super::distance::{FAILURE, loss};
use super::super::trials::{LineId, Sample, Trials, Tried};
use super::line::finite;
use super::screen::Probe;

const MOST_STEPS: usize = 6;
/// The margin to aim for, where noise asks for no more.
const ROOM: f64 = 0.02;
/// Prefers the shorter of two steps that do as well.
const DAMPING: f64 = 1e-5;

/// Each gap as a linear function of some numbers, whose steps are counted in strides.
pub struct Slopes {
    pub numbers: Vec<usize>,
    rows: Vec<Row>,
}

struct Row {
    line: LineId,
    margin: f64,
    wanted: f64,
    slopes: Vec<f64>,
}

impl Slopes {
    pub fn new(trials: &Trials, base: &Sample, probes: &[Probe]) -> Slopes {
        let mut rows = Vec::new();
        for (line, gaps) in base.lines().map(|(id, line)| (id, &line.gaps)) {
            for (index, gap) in gaps.iter().enumerate().filter(|(_, gap)| !gap.margin.is_nan()) {
                let margins: Vec<_> =
                    probes.iter().map(|(_, it)| it.gap(line, index).map(|it| it.margin)).collect();
                let least = margins.iter().flatten().copied().fold(f64::INFINITY, f64::min);
                let Some([margin, _]) = finite([gap.margin, least]) else { continue };
                let slopes = probes.iter().zip(margins).map(|((index, probe), moved)| {
                    let number = trials.number(*index);
                    let from = base.amount(*index, number);
                    let step = (probe.amount(*index, number) - from) / number.stride(from);
                    moved
                        .and_then(|it| finite([margin, it]))
                        .map_or(0.0, |[_, moved]| (moved - margin) / step)
                });
                rows.push(Row {
                    line,
                    margin,
                    wanted: gap.noise.max(ROOM),
                    slopes: slopes.collect(),
                });
            }
        }
        Slopes { numbers: probes.iter().map(|(index, _)| *index).collect(), rows }
    }

    /// The best step for these columns, with the loss that it promises.
    pub fn step(&self, columns: &[usize]) -> (Vec<f64>, f64) {
        let slopes = |row: &Row| columns.iter().map(|&it| row.slopes[it]).collect::<Vec<_>>();
        let rows: Vec<_> = self.rows.iter().map(|row| (row, slopes(row))).collect();
        let after = |row: &Row, slopes: &[f64], step: &[f64]| {
            row.margin + slopes.iter().zip(step).map(|(a, b)| a * b).sum::<f64>()
        };
        let mut step = vec![0.0; columns.len()];
        let mut is_held = vec![false; rows.len()];
        for _ in 0..8 {
            let mut system = vec![vec![0.0; columns.len() + 1]; columns.len()];
            let mut is_settled = true;
            for ((row, slopes), is_held) in rows.iter().zip(&mut is_held) {
                let lacks_room = after(row, slopes, &step) < row.wanted;
                is_settled &= *is_held || !lacks_room;
                *is_held |= lacks_room;
                for (equation, own) in system.iter_mut().zip(slopes).filter(|_| *is_held) {
                    let terms = slopes.iter().copied().chain([row.wanted - row.margin]);
                    equation.iter_mut().zip(terms).for_each(|(sum, term)| *sum += own * term);
                }
            }
            if is_settled {
                break;
            }
            step = solved(system).into_iter().map(|it| it.clamp(-0.85, 5.0)).collect();
        }
        let mut misses = std::collections::BTreeMap::<LineId, f64>::new();
        for (row, slopes) in &rows {
            *misses.entry(row.line).or_default() += loss(after(row, slopes, &step));
        }
        // A near miss is what the next step mends.
        let promised = misses.values().map(|miss| miss + FAILURE * (miss * 20.0).min(1.0)).sum();
        (step, promised)
    }
}

/// Starts from `slopes`, which were measured at the base. Gives the best sample, which may be that.
pub fn descend(
    trials: &mut Trials,
    base: &Sample,
    slopes: &Slopes,
    columns: &[usize],
) -> Tried<Sample> {
    let numbers: Vec<_> = columns.iter().map(|&it| slopes.numbers[it]).collect();
    let mut step = slopes.step(columns).0;
    let mut best = base.clone();
    let mut watched = base.failing_tests();
    let mut stale = 0;
    for _ in 0..MOST_STEPS {
        let sample = stepped(trials, &best, &numbers, &step, &watched)?;
        let known = watched.len();
        watched.extend(sample.failing_tests());
        if trials.is_complete(&sample) && worth(&sample) < worth(&best) {
            stale = if worth(&sample) < 0.95 * worth(&best) { 0 } else { stale + 1 };
            best = sample;
        } else if watched.len() == known {
            stale += 1;
            step.iter_mut().for_each(|it| *it *= 0.45);
            if stale < 2 {
                continue;
            }
        }
        if worth(&best) == 0.0 || stale >= 2 {
            break;
        }
        let slopes = measured(trials, &best, &numbers, &step, &watched)?;
        step = slopes.step(&(0..numbers.len()).collect::<Vec<_>>()).0;
    }
    Ok(best)
}

/// The slopes near a sample, taken over a part of the last step.
pub fn measured(
    trials: &mut Trials,
    base: &Sample,
    numbers: &[usize],
    last: &[f64],
    watched: &BTreeSet<usize>,
) -> Tried<Slopes> {
    let statistical =
        base.readings.iter().filter(|(_, it)| it.is_statistical).map(|(test, _)| *test);
    let watched: BTreeSet<_> = statistical.clone().chain(watched.iter().copied()).collect();
    // A small step would measure only the noise.
    let least = if statistical.count() > 0 { 0.12 } else { 0.03 };
    let mut probes = Vec::new();
    for (&index, last) in numbers.iter().zip(last) {
        let number = trials.number(index);
        let from = base.amount(index, number);
        let mut probe = |share: f64| {
            let length = share * number.stride(from);
            let ways = [1.0, -1.0]
                .map(|way| number.round(from + way * length.copysign(*last), length * 0.2));
            let to = ways.into_iter().find(|to| *to != from).unwrap_or(number.clamp(from + 1.0));
            trials.attempt(trials.with(base, [(index, to)]), &watched, 0.0)
        };
        let near = probe((last.abs() * 0.2).clamp(least, 0.3))?;
        let is_level =
            !base.lines().any(|(id, _)| watched.contains(&id.0) && near.differs(base, id));
        probes.push((index, if is_level { probe(0.4)? } else { near }));
    }
    let mut slopes = Slopes::new(trials, base, &probes);
    slopes
        .rows
        .iter_mut()
        .flat_map(|row| &mut row.slopes)
        .filter(|it| !it.is_finite())
        .for_each(|it| *it = 0.0);
    Ok(slopes)
}

fn stepped(
    trials: &mut Trials,
    base: &Sample,
    numbers: &[usize],
    step: &[f64],
    watched: &BTreeSet<usize>,
) -> Tried<Sample> {
    let longest = step.iter().fold(0.0, |longest, it| it.abs().max(longest));
    let amounts = numbers.iter().zip(step).map(|(&index, step)| {
        let number = trials.number(index);
        let from = base.amount(index, number);
        let stride = number.stride(from);
        let [exact, rough] = [2e-3 * longest, 0.08 * step.abs().max(0.2 * longest)]
            .map(|slack| number.round(from + step * stride, slack * stride));
        (index, if number.digits(exact) <= 2 { exact } else { rough })
    });
    let edit = trials.with(base, amounts.collect::<Vec<_>>());
    trials.attempt(edit, watched, base.loss() + f64::MIN_POSITIVE)
}

/// Among edits that pass, the one with more room for other seeds is better.
fn worth(sample: &Sample) -> f64 {
    sample.loss() + 0.01 * sample.risk()
}

/// Gauss-Jordan elimination. The system is symmetric and, once damped, needs no pivoting.
fn solved(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    let size = system.len();
    for (index, equation) in system.iter_mut().enumerate() {
        equation[index] += DAMPING;
    }
    for index in 0..size {
        let pivot: Vec<_> = system[index].iter().map(|it| it / system[index][index]).collect();
        for equation in &mut system {
            let factor = equation[index];
            equation.iter_mut().zip(&pivot).for_each(|(term, pivot)| *term -= factor * pivot);
        }
        system[index] = pivot;
    }
    system
        .iter()
        .map(|equation| equation[size])
        .map(|it| if it.is_finite() { it } else { 0.0 })
        .collect()
}
