//! The one evaluator. It runs tapes of operations, on one value or along lanes of agents or items.

mod machine;
mod operation;
mod pairs;
mod scene;

pub use machine::{Faults, Machine};
pub use scene::{Scene, Shared};
