//! Programs written against release 1, and what they printed and stored when it ran them.
//!
//! No program or fixture here may change to suit a later release: if it stops building, or prints
//! something else, so does somebody's game. The one exception is a wrong result that has been
//! corrected. `behaviors` and `frozen` are copies of release 1's files.
//!
//! | Run | To |
//! |---|---|
//! | `cargo test -p release-1` | check the stored files, the Rust API and the commands |
//! | `.ci/checks/release-1` | check the C and C# programs |
//! | `tests/release-1/api` | compare every public item with release 1's |
//! | `tests/release-1/remake CHECKOUT` | make the fixtures again, with a checkout of release 1 |

pub mod commands;
pub mod game;
pub mod tour;

use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The path of a file in this crate's folder.
pub fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
