//! The compiler's integration tests, in one binary.

mod annotated;
mod bases;
mod casts;
mod editor;
mod errors;
mod format;
mod heirs;
mod limits;
mod mutants;
mod programs;
mod rules;
mod scripts;
mod sheets;
mod suggestions;
mod syntax;
mod variations;
