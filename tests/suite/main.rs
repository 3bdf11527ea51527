//! Tests that span the crates.

mod docs;
