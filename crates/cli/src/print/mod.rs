//! The tools' results, laid out for a terminal.

pub mod diff;
pub mod outcome;
pub mod plot;
pub mod replay;
pub mod sweep;
pub mod timeline;
pub mod tune;
