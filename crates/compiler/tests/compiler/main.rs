//! The compiler's integration tests, in one binary.

mod format;
mod syntax;
