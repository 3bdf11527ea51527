//! Times contenders in turns, so that all meet the same noise, and checks that they agree.

use crate::{ALLOCATOR, Result};
use std::time::Instant;

pub const FRAME: f64 = 1.0 / 60.0;
const ROUNDS: usize = 40;

pub struct Figure {
    pub key: &'static str,
    pub value: f64,
    pub target: f64,
    pub detail: String,
}

pub trait Contender {
    fn tick(&mut self, frame: usize) -> Result<()>;

    /// The latest tick's choices, in a form that all contenders share. It isn't timed.
    fn choices(&self) -> Vec<u64>;
}

/// Each contender's seconds for a tick, in its best round of `ticks`.
///
/// After every round, the choices of a contender that has fewer agents must begin the others'.
pub fn race<const N: usize>(
    ticks: usize,
    mut contenders: [&mut dyn Contender; N],
) -> Result<[f64; N]> {
    let mut best = [f64::INFINITY; N];
    for round in 0..ROUNDS {
        let first = round * (ticks + 1);
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            // One tick brings its memory back into the cache.
            contender.tick(first)?;
            let start = Instant::now();
            (1..=ticks).try_for_each(|tick| contender.tick(first + tick))?;
            *best = best.min(start.elapsed().as_secs_f64() / ticks as f64);
        }
        let expected = contenders[0].choices();
        for (index, contender) in contenders.iter().enumerate() {
            let choices = contender.choices();
            if choices.is_empty() || choices.iter().zip(&expected).any(|(a, b)| a != b) {
                return Err(format!("contender {index} chose differently in round {round}").into());
            }
        }
    }
    Ok(best)
}

/// Allocations for each tick, once the contender has settled.
pub fn allocations(contender: &mut dyn Contender) -> Result<f64> {
    (0..200).try_for_each(|frame| contender.tick(frame))?;
    let region = stats_alloc::Region::new(ALLOCATOR);
    (200..400).try_for_each(|frame| contender.tick(frame))?;
    let change = region.change();
    Ok((change.allocations + change.reallocations) as f64 / 200.0)
}

impl Figure {
    /// Both times are for one `unit`.
    pub fn ratio(key: &'static str, target: f64, ours: f64, theirs: f64, unit: &str) -> Figure {
        let (scale, name) = if theirs < 1e-6 { (1e9, "ns") } else { (1e6, "µs") };
        let detail = format!("{:.1} against {:.1} {name} {unit}", ours * scale, theirs * scale);
        Figure { key, value: ours / theirs, target, detail }
    }
}
