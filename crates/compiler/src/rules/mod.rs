//! Warnings about legal programs that do the wrong thing, and the explanation of every code.
//!
//! A false alarm is worse than a miss. A rule reports what the ranges prove or a witness shows, and
//! says nothing about what looks deliberate.

mod allow;
mod attribution;
mod catalogue;
mod context;
pub mod errors;
mod extent;
mod family;
mod fault;
mod scripts;
mod tanks;
mod walk;
mod warnings;

pub use catalogue::{Entry, Example, catalogue, find, manual, nearest};

use crate::diagnostic::{Diagnostic, Span};
use crate::resolution::Checked;
use crate::source::Source;
use crate::syntax::ast::{Declaration, Part};
use family::Family;

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub warnings: Vec<Diagnostic>,
    /// About imported files, and open to being cleared by another program that imports them.
    pub provisional: Vec<Diagnostic>,
}

/// A warning before `allow` comments are applied.
struct Finding {
    warning: Diagnostic,
    certainty: Certainty,
    /// Other places where an `allow` covers it.
    causes: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Certainty {
    Certain,
    /// A program with other heirs or other users might clear it.
    Provisional,
    /// Not to be shown, but an `allow` for it isn't stale.
    Suppressed,
}

pub(crate) fn check(checked: Checked) -> Report {
    let mut findings = warnings::check(&Family::new(checked));
    allow::apply(checked.sources, &mut findings);

    let mut report = Report::default();
    for Finding { warning, certainty, .. } in findings {
        match certainty {
            Certainty::Provisional if warning.span.file != checked.root => {
                report.provisional.push(warning);
            }
            Certainty::Certain | Certainty::Provisional => report.warnings.push(warning),
            Certainty::Suppressed => {}
        }
    }
    report
}

/// Whether a warning says that nothing needs part of a file that is there only to be imported.
/// That can't be known unless the file is being checked together with its users.
pub(crate) fn awaits_importers(warning: &Diagnostic, source: &Source) -> bool {
    warnings::ABOUT_USE.iter().chain([&&allow::STALE]).any(|rule| rule.code == warning.code)
        && is_library(source)
}

fn is_library(source: &Source) -> bool {
    source.ast.declarations.iter().all(|declaration| match &declaration.kind {
        Declaration::Test(_) | Declaration::Cast(_) => false,
        Declaration::Archetype(archetype) => {
            let is_entry = |part: &Part| matches!(part, Part::Group(group) if group.is_entry);
            archetype.parents.is_empty() && !archetype.parts.iter().any(|it| is_entry(&it.kind))
        }
        _ => true,
    })
}

impl Finding {
    fn new(warning: Diagnostic, certainty: Certainty) -> Finding {
        Finding { warning, certainty, causes: Vec::new() }
    }
}
