//! Dice are hashes of what they belong to, so none depends on another having been thrown.
//!
//! These functions are part of the save format: a change would alter every stored game.

/// Keeps the uses of one agent's seed apart.
pub const TRAIT: u64 = 1;
pub const QUIRK: u64 = 2;
const PHASE: u64 = 3;
const THROW: u64 = 4;

#[inline(always)]
pub fn mix(state: u64, word: u64) -> u64 {
    let spread = word.wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32);
    // One step of SplitMix64, spelled out so that it inlines and vectorises.
    let z = (state ^ spread).wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

pub fn hash(text: &str) -> u64 {
    text.bytes().fold(text.len() as u64, |state, byte| mix(state, byte.into()))
}

/// Strictly between 0 and 1.
#[inline(always)]
pub fn unit(bits: u64) -> f64 {
    (f64::from_bits(1f64.to_bits() | bits >> 12) - 1.0) + f64::EPSILON / 2.0
}

pub fn agent_seed(world_seed: u64, key: u64) -> u64 {
    mix(mix(0, world_seed), key)
}

/// What an entry's dice show after `throws` finishes, at this clock. A `period` of 0 is never.
#[inline]
pub fn throw(seed: u64, entry: u64, throws: u64, clock: u64, period: u64) -> u64 {
    mix(thrown(seed, entry, throws), round(mix(seed, PHASE), clock, period))
}

/// [`throw`] for many agents, in passes of which all but the division vectorise.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn throw_each(
    out: &mut [u64],
    seeds: &[u64],
    entry: u64,
    throws: &[u64],
    clocks: &[u64],
    period: u64,
) {
    out.iter_mut().zip(seeds).for_each(|(out, seed)| *out = mix(*seed, PHASE));
    out.iter_mut().zip(clocks).for_each(|(out, clock)| *out = round(*out, *clock, period));
    for ((out, seed), throws) in out.iter_mut().zip(seeds).zip(throws) {
        *out = mix(thrown(*seed, entry, *throws), *out);
    }
}

#[inline(always)]
fn thrown(seed: u64, entry: u64, throws: u64) -> u64 {
    mix(mix(seed ^ THROW, entry), throws)
}

/// How many periods have passed. Each agent's begin at a moment of its own.
#[inline(always)]
fn round(die: u64, clock: u64, period: u64) -> u64 {
    let phase = ((u128::from(die) * u128::from(period)) >> 64) as u64;
    clock.saturating_add(phase).checked_div(period).unwrap_or(0)
}

/// The lowest of these wins, which picks in proportion to the weights.
#[inline(always)]
pub fn race(die: u64, weight: f64) -> f64 {
    -crate::math::ln_of_normal(unit(die)) / weight
}
