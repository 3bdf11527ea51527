//! Times contenders in turns, so that all meet the same noise, and checks that they agree.

use crate::{ALLOCATOR, Result};
use rustix::time::{ClockId, clock_gettime};

pub const FRAME: f64 = 1.0 / 60.0;
const ROUNDS: usize = 31;

pub struct Figure {
    pub key: &'static str,
    pub value: f64,
    pub target: f64,
    pub detail: String,
}

pub trait Contender {
    /// The game's own share of a frame, which is neither timed nor counted.
    fn prepare(&mut self, _frame: usize) -> Result<()> {
        Ok(())
    }

    fn tick(&mut self, frame: usize) -> Result<()>;

    /// The latest tick's choices, in a form that all contenders share. It isn't timed.
    fn choices(&self) -> Vec<u64>;
}

/// Like [`time`], but after every round the contenders' choices must be the same. Those of one that
/// has fewer agents must begin the others'.
pub fn race<const N: usize>(ticks: usize, contenders: [&mut dyn Contender; N]) -> Result<[f64; N]> {
    Ok(rounds(ticks, contenders, ClockId::ThreadCPUTime, agree)?.map(median))
}

/// Each contender's processor seconds for a tick, in its median round of `ticks`.
pub fn time<const N: usize>(ticks: usize, contenders: [&mut dyn Contender; N]) -> Result<[f64; N]> {
    Ok(rounds(ticks, contenders, ClockId::ThreadCPUTime, |_| Ok(()))?.map(median))
}

/// A race on the wall clock, for threads. Other programs only add to that, so the best round counts.
pub fn race_threads<const N: usize>(
    ticks: usize,
    contenders: [&mut dyn Contender; N],
) -> Result<[f64; N]> {
    let times = rounds(ticks, contenders, ClockId::Monotonic, agree)?;
    Ok(times.map(|times| times.into_iter().fold(f64::INFINITY, f64::min)))
}

fn rounds<const N: usize>(
    ticks: usize,
    mut contenders: [&mut dyn Contender; N],
    clock: ClockId,
    check: fn(&[&mut dyn Contender]) -> Result<()>,
) -> Result<[Vec<f64>; N]> {
    let reading = median((0..1000).map(|_| seconds(clock, || ()).0).collect());
    let mut times = [const { Vec::new() }; N];
    for round in 0..ROUNDS {
        let first = round * (ticks + 1);
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            // One tick brings its memory back into the cache.
            play(*contender, first)?;
            let mut total = 0.0;
            for frame in first + 1..=first + ticks {
                contender.prepare(frame)?;
                let (time, result) = seconds(clock, || contender.tick(frame));
                result?;
                total += time - reading;
            }
            times.push(total / ticks as f64);
        }
        check(&contenders).map_err(|error| format!("{error} in round {round}"))?;
    }
    Ok(times)
}

fn agree(contenders: &[&mut dyn Contender]) -> Result<()> {
    let expected = contenders[0].choices();
    for (index, contender) in contenders.iter().enumerate() {
        let choices = contender.choices();
        if choices.is_empty() {
            return Err(format!("contender {index} chose nothing").into());
        }
        if let Some(at) = choices.iter().zip(&expected).position(|(a, b)| a != b) {
            return Err(format!("contender {index} chose differently, at {at},").into());
        }
    }
    Ok(())
}

pub fn play(contender: &mut dyn Contender, frame: usize) -> Result<()> {
    contender.prepare(frame)?;
    contender.tick(frame)
}

pub fn seconds<T>(clock: ClockId, work: impl FnOnce() -> T) -> (f64, T) {
    let start = clock_gettime(clock);
    let result = work();
    let time = clock_gettime(clock) - start;
    (time.tv_sec as f64 + time.tv_nsec as f64 / 1e9, result)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn count_allocations<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let region = stats_alloc::Region::new(ALLOCATOR);
    let result = work();
    let change = region.change();
    ((change.allocations + change.reallocations) as f64, result)
}

/// Allocations for each tick, once the contender has settled.
pub fn allocations(contender: &mut dyn Contender) -> Result<f64> {
    (0..200).try_for_each(|frame| play(contender, frame))?;
    let mut total = 0.0;
    for frame in 200..400 {
        contender.prepare(frame)?;
        let (count, result) = count_allocations(|| contender.tick(frame));
        result?;
        total += count;
    }
    Ok(total / 200.0)
}

impl Figure {
    /// Both times are for one `unit`.
    pub fn ratio(key: &'static str, target: f64, ours: f64, theirs: f64, unit: &str) -> Figure {
        let (scale, name) = if theirs < 1e-6 { (1e9, "ns") } else { (1e6, "µs") };
        let detail = format!("{:.1} against {:.1} {name} {unit}", ours * scale, theirs * scale);
        Figure { key, value: ours / theirs, target, detail }
    }

    /// The worst of some workloads' counts.
    pub fn worst(key: &'static str, target: f64, counts: &[(&str, f64)]) -> Figure {
        let value = counts.iter().map(|(_, count)| *count).fold(0.0, f64::max);
        let each: Vec<_> = counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
        Figure { key, value, target, detail: each.join(", ") }
    }
}
