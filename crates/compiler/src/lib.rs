//! Turns `.npc` text into a program and diagnostics, without touching the disk.
//!
//! Games depend on `temperament` instead: this crate's API may change in any release.

mod cast;
mod compilation;
pub mod contract;
pub mod diagnostic;
pub mod editor;
mod files;
pub mod format;
mod graph;
mod inherit;
mod kind;
mod lower;
#[doc(hidden)]
pub mod ranges;
mod report;
pub mod resolution;
pub mod rules;
pub mod script;
mod sheet;
mod show;
pub mod source;
mod suggest;
pub mod syntax;
mod variation;
mod workspace;

pub use compilation::{Compilation, Options, Reads, compile};
pub use diagnostic::{Code, Diagnostic, FileId, Severity, Span};
pub use files::{Files, MemoryFiles, normalize};
pub use show::{ShowError, show};
pub use source::{Position, Source, SourceKind, Sources};
pub use suggest::proposal;
pub use variation::{Form, Literal, Spelling, Variation};
pub use workspace::{Cache, Findings, Tally, Workspace, is_misnamed};
