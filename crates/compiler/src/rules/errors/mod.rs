//! The explanations of the errors that parsing and name resolution report.

mod files;
mod meaning;
mod names;
mod syntax;

use super::Entry;

pub const ALL: &[&[Entry]] = &[syntax::ALL, names::ALL, meaning::ALL, files::ALL];
