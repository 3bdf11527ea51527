//! The compiler's integration tests, in one binary.

mod annotated;
mod editor;
mod errors;
mod format;
mod limits;
mod programs;
mod rules;
mod syntax;
