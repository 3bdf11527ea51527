//! The explanations of the errors that parsing and name resolution report.

use super::Entry;

pub const ALL: &[&[Entry]] = &[];
