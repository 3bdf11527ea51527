//! Seeded random programs, and a game that does random things to them.

mod archetype;
mod expression;
mod game;
mod lasting;
mod social;

pub use game::stir;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The archetypes of every program. `Heir` extends `Base`.
pub const ARCHETYPES: [&str; 2] = ["Base", "Heir"];

/// Programs and games draw on the same few figures, so that bounds are met exactly.
const FIGURES: [f64; 14] =
    [0.0, 0.0, 1.0, 1.0, 2.0, 3.0, 0.5, 0.1, 10.0, 50.0, 100.0, -1.0, -0.5, -10.0];

/// Dice that give the same throws on every platform.
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.random::<u64>() % count as u64) as usize
    }

    /// In 0..1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.random::<u64>() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())].clone()
    }
}

/// The text of a program that compiles, and uses most of the language.
///
/// Its motives are `m0` to `m7`, and its default entry is `main`. It makes no sense, and so has
/// many warnings and faults.
pub fn program(seed: u64) -> String {
    archetype::program(&mut Dice::new(seed), true)
}

/// Like [`program`], but without claims, so that no agent depends on another.
pub fn solitary_program(seed: u64) -> String {
    archetype::program(&mut Dice::new(seed), false)
}

/// The text of a program that compiles, with jobs, levels for each item, a cast and a patch. All
/// such programs have the same names. No agent depends on another.
pub fn working_program(seed: u64) -> String {
    social::program(&mut Dice::new(seed), false)
}

/// Like [`working_program`], with claims and messages.
pub fn social_program(seed: u64) -> String {
    social::program(&mut Dice::new(seed), true)
}

/// The text of a program that compiles, whose choices hold, expire and cool down at every depth.
pub fn lasting_program(seed: u64) -> String {
    lasting::program(&mut Dice::new(seed))
}
