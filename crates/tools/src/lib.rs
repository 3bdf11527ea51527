//! What the `temperament` command computes: it takes files and gives data, and knows no terminal,
//! clock or disk.
//!
//! Games depend on `temperament` instead: this crate's API may change in any release.
