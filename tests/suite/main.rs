//! Tests that span the crates.

mod bindings;
mod docs;
mod ranges;
mod runtime;
