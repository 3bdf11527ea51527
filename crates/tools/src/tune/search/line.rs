//! The search along one number. Each gap is drawn as straight lines through the samples so far,
//! and the next trial is the round amount at which that drawing promises the least loss.

use std::collections::BTreeSet;

use super::super::distance::{FAILURE, loss};
use super::super::number::Number;
use super::super::trials::{LineId, Sample, Trials, Tried};

const MOST_STEPS: usize = 8;
/// A proposal goes at most this many times beyond the samples.
const REACH: f64 = 8.0;
/// How far inside a boundary to aim, in strides.
const ROOM: f64 = 0.12;

/// What a promised miss counts for, next to a sample in which the line holds.
const DOUBT: f64 = 0.1;

pub struct LineSearch<'a> {
    pub index: usize,
    number: &'a Number,
    /// By rising amount.
    samples: Vec<(f64, Sample)>,
    /// The amount of the best sample in which every test was played.
    best: f64,
    best_loss: f64,
    /// The tests that have failed anywhere along it.
    watched: BTreeSet<usize>,
}

/// A gap's margin at some amounts, in rising order.
struct Curve(Vec<(f64, f64)>);

impl<'a> LineSearch<'a> {
    pub fn new(trials: &Trials<'a>, base: &Sample, index: usize) -> LineSearch<'a> {
        let number = trials.number(index);
        let best = base.amount(index, number);
        let samples = vec![(best, base.clone())];
        LineSearch {
            index,
            number,
            samples,
            best,
            best_loss: base.loss(),
            watched: base.failing_tests(),
        }
    }

    pub fn add(&mut self, sample: Sample) {
        let amount = sample.amount(self.index, self.number);
        self.samples.retain(|(known, _)| *known != amount);
        let at = self.samples.partition_point(|(known, _)| *known < amount);
        self.samples.insert(at, (amount, sample));
    }

    /// The loss that it promises, and what the change would cost.
    pub fn promise(&self) -> (f64, f64) {
        let seen = self.samples.iter().map(|(amount, sample)| (sample.loss(), *amount));
        let best = self.proposal().into_iter().chain(seen).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or((f64::INFINITY, 0.0), |(loss, amount)| (loss, self.number.cost(amount)))
    }

    /// Gives the best sample, which may be the base.
    pub fn run(mut self, trials: &mut Trials) -> Tried<Sample> {
        let mut stale = 0;
        for _ in 0..MOST_STEPS {
            // A probe that did well has yet to meet the passing tests.
            let unchecked = self.samples.iter().filter(|(_, it)| it.loss() < self.best_loss);
            let unchecked = unchecked
                .map(|(amount, it)| (it.loss(), *amount))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let proposals = unchecked.into_iter().chain(self.proposal());
            let Some((_, amount)) = proposals.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let edit = trials.with(&self.samples[0].1, [(self.index, amount)]);
            let sample = trials.attempt(edit, &self.watched, self.best_loss)?;
            self.watched.extend(sample.failing_tests());
            stale = if sample.loss() < self.best_loss * 0.98 { 0 } else { stale + 1 };
            if sample.loss() < self.best_loss {
                self.best = amount;
                self.best_loss = sample.loss();
            }
            self.add(sample);
            if self.best_loss == 0.0 || stale > 3 {
                break;
            }
        }
        let at = self.samples.partition_point(|(amount, _)| *amount < self.best);
        Ok(self.samples.swap_remove(at).1)
    }

    /// The loss that is promised, and the amount to try.
    fn proposal(&self) -> Option<(f64, f64)> {
        let model = self.model();
        let predicted = |amount: f64| -> f64 {
            let below = self.samples.iter().rfind(|(it, _)| *it <= amount);
            let above = self.samples.iter().find(|(it, _)| *it >= amount);
            let lines = model.iter().map(|(id, curves)| {
                let miss: f64 = curves.iter().map(|it| loss(it.at(amount))).sum();
                // A line often holds for some way before it starts to miss, which no drawing shows.
                let holds = |it: &(f64, Sample)| it.1.line(*id).is_some_and(|line| line.holds);
                let doubt = if below.zip(above).is_some_and(|(a, b)| holds(a) || holds(b)) {
                    DOUBT
                } else {
                    1.0
                };
                if miss > 0.0 { (FAILURE + miss) * doubt } else { 0.0 }
            });
            lines.sum()
        };
        let mut low = self.number.times(self.samples.first()?.0, 1.0 / REACH);
        let mut high = self.number.times(self.samples.last()?.0, REACH);
        for (amount, _) in self.samples.iter().filter(|(_, it)| it.is_broken) {
            match *amount < self.best {
                true => low = low.max(*amount),
                false => high = high.min(*amount),
            }
        }
        let mut edges: Vec<f64> =
            model.iter().flat_map(|(_, curves)| curves).flat_map(Curve::roots).collect();
        edges.retain(|edge| (low..=high).contains(edge));
        edges.extend([low, high]);
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        // Between two edges the same lines fail, and the least loss is near one of them.
        let spots = edges.windows(2).flat_map(|cell| {
            [(cell[0], 1.0), (cell[1], -1.0)].map(|(edge, inward)| {
                let room = (self.number.stride(edge) * ROOM).min((cell[1] - cell[0]) / 2.0);
                (edge + inward * room, room)
            })
        });
        let now = predicted(self.best);
        let scored = spots
            .filter_map(|(amount, room)| Some((predicted(amount), self.untried(amount, room)?)));
        let worth = |(loss, amount): &(f64, f64)| loss + 0.005 * self.number.change(*amount);
        let best = scored
            .filter(|(loss, _)| *loss < now * 0.95)
            .min_by(|a, b| worth(a).total_cmp(&worth(b)))?;
        Some(((self.best_loss + best.0 - now).max(0.0), best.1))
    }

    /// A round amount near this one. Far from the samples the drawing is rough, so a rounder one
    /// is as likely to be right.
    fn untried(&self, amount: f64, room: f64) -> Option<f64> {
        let nearest =
            self.samples.iter().map(|(it, _)| (it - amount).abs()).fold(f64::INFINITY, f64::min);
        let exact = self.number.round(amount, room * 0.6);
        let rough =
            (self.number.digits(exact) > 3).then(|| self.number.round(amount, nearest * 0.1));
        rough
            .into_iter()
            .chain([exact])
            .find(|it| self.samples.iter().all(|(known, _)| known != it))
    }

    /// Each line's gaps.
    fn model(&self) -> Vec<(LineId, Vec<Curve>)> {
        let Some((_, best)) = self.samples.iter().find(|(amount, _)| *amount == self.best) else {
            return Vec::new();
        };
        let curve = |id: LineId, gap| {
            Curve::new(
                self.samples
                    .iter()
                    .filter_map(|(amount, it)| Some((*amount, it.gap(id, gap)?.margin)))
                    .collect(),
            )
        };
        best.lines()
            .map(|(id, line)| (id, (0..line.gaps.len()).map(|gap| curve(id, gap)).collect()))
            .collect()
    }
}

impl Curve {
    /// A gap that moves in steps, as a count does, looks level between near samples. At an end
    /// that would hide its trend, so there a short level stretch is only its outer point.
    fn new(mut points: Vec<(f64, f64)>) -> Curve {
        for _ in 0..2 {
            while let [.., (x0, y0), (x1, y1), (x2, y2)] = points[..]
                && y1 == y2
                && y0.is_finite()
                && (x2 - x1).abs() < (x1 - x0).abs()
            {
                points.remove(points.len() - 2);
            }
            points.reverse();
        }
        Curve(points)
    }

    fn at(&self, amount: f64) -> f64 {
        let points = &self.0;
        if points.len() < 2 {
            return points.first().map_or(f64::NAN, |(_, margin)| *margin);
        }
        let second = points.partition_point(|(it, _)| *it < amount).clamp(1, points.len() - 1);
        let [(x0, y0), (x1, y1)] = [points[second - 1], points[second]];
        match (amount <= x0, amount >= x1) {
            (true, _) if y0.is_infinite() || y1.is_infinite() => y0,
            (_, true) if y0.is_infinite() || y1.is_infinite() => y1,
            _ => finite([y0, y1])
                .map_or(f64::INFINITY, |[y0, y1]| y0 + (y1 - y0) * (amount - x0) / (x1 - x0)),
        }
    }

    fn roots(&self) -> Vec<f64> {
        let last = self.0.len().saturating_sub(2);
        let roots = self.0.windows(2).enumerate().filter_map(|(index, pair)| {
            let [y0, y1] = finite([pair[0].1, pair[1].1])?;
            let share = y0 / (y0 - y1);
            let is_inside = (share >= 0.0 || index == 0) && (share <= 1.0 || index == last);
            (is_inside && share.is_finite()).then(|| pair[0].0 + share * (pair[1].0 - pair[0].0))
        });
        roots.collect()
    }
}

/// Where a line holds by an unknown amount, the boundary is taken to be halfway to a miss.
pub fn finite(margins: [f64; 2]) -> Option<[f64; 2]> {
    match margins.map(f64::is_finite) {
        [true, true] => Some(margins),
        [true, false] => Some([margins[0], margins[0].abs()]),
        [false, true] => Some([margins[1].abs(), margins[1]]),
        [false, false] => None,
    }
}
