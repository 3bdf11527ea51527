//! The one evaluator. It runs tapes of operations, on one value or along lanes of agents or items.

mod machine;
mod operation;

pub use machine::{Faults, Machine, Scene, Shared};
