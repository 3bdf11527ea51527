//! Errors and warnings for every file of the project, open or not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    PublishDiagnosticsParams,
};
use temperament_compiler as compiler;

use super::places::Places;
use super::session::Session;

/// More than this in one file would only slow the editor down.
const MOST_IN_A_FILE: usize = 1000;

/// What the editor is showing now, by path.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, PublishDiagnosticsParams>);

impl Published {
    /// The notifications for what has been checked. Each new version of an open file gets one.
    pub fn update(&mut self, session: &mut Session) -> Vec<PublishDiagnosticsParams> {
        let findings = session.project.take_findings();
        let places = Places { sources: session.project.sources(), files: &session.files };
        let mut cleared = Vec::new();
        let mut changes = Vec::new();
        for (file, found) in findings {
            let Some(uri) = places.uri(file) else { continue };
            let path = &places.sources[file].path;
            let version = places.files.document(path).map(|document| document.version);
            let found = found.iter().take(MOST_IN_A_FILE).map(|it| convert(places, it));
            let now = PublishDiagnosticsParams::new(uri, found.collect(), version);
            let is_shown = version.is_some() || !now.diagnostics.is_empty();
            let before = self.0.remove(path);
            if is_shown {
                changes.extend(Some(now.clone()).filter(|now| before.as_ref() != Some(now)));
                self.0.insert(path.clone(), now.clone());
            }
            // The editor may spell a file's URI another way once it opens it.
            cleared.extend(before.filter(|before| !is_shown || before.uri != now.uri));
        }
        cleared.into_iter().map(clearing).chain(changes).collect()
    }

    /// The notifications for files that are no longer part of the project.
    pub fn prune(&mut self, session: &Session) -> Vec<PublishDiagnosticsParams> {
        let paths: BTreeSet<_> = session.project.sources().iter().map(|it| &it.path).collect();
        let gone: Vec<_> = self.0.extract_if(.., |path, _| !paths.contains(path)).collect();
        // An open file keeps its URI when it comes to be reached by another path.
        let is_unused =
            |old: &PublishDiagnosticsParams| self.0.values().all(|it| it.uri != old.uri);
        gone.into_iter().map(|(_, old)| old).filter(is_unused).map(clearing).collect()
    }
}

fn clearing(old: PublishDiagnosticsParams) -> PublishDiagnosticsParams {
    PublishDiagnosticsParams::new(old.uri, Vec::new(), None)
}

pub fn convert(places: Places, found: &compiler::Diagnostic) -> Diagnostic {
    let related = found.labels.iter().filter_map(|label| {
        Some(DiagnosticRelatedInformation {
            location: places.location(label.span)?,
            message: label.message.clone(),
        })
    });
    let help = found.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
    Diagnostic {
        range: places.range(found.span),
        severity: Some(if found.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(found.code.into())),
        source: Some("temperament".into()),
        message: format!("{}{help}", found.message),
        related_information: Some(related.collect()).filter(|all: &Vec<_>| !all.is_empty()),
        tags: (found.code == "unused").then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}
