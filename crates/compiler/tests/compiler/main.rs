//! The compiler's integration tests, in one binary.

mod annotated;
mod errors;
mod format;
mod syntax;
