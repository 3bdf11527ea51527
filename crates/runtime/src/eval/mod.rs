//! The one evaluator. It runs tapes of operations, on one value or along lanes of agents or items.

mod machine;
mod nest;
mod operation;
mod tape;

pub use machine::{Faults, Lanes, Machine, Scene, Shared};
pub use nest::{Nest, Scoring, Stage};
pub use tape::{Routine, Scheduler, Source, Tape};

/// The most rows that one operation covers. Its operands then stay in the first-level cache.
pub const LANES: usize = 128;
