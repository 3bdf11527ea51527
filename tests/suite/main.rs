//! Tests that span the crates.

mod docs;
mod ranges;
mod runtime;
