//! Errors and warnings for every file of the project, open or not.

use std::collections::BTreeMap;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    PublishDiagnosticsParams,
};
use temperament_compiler as compiler;

use super::project::View;

/// More than this in one file would only slow the editor down.
const MOST_IN_A_FILE: usize = 1000;

/// What the editor is showing now, by URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// The notifications that bring the editor up to date. Each new version of an open file gets one.
    pub fn update(&mut self, view: &View) -> Vec<PublishDiagnosticsParams> {
        let by_file = view.analysis.diagnostics().chunk_by(|a, b| a.span.file == b.span.file);
        let by_file: BTreeMap<_, _> = by_file.map(|found| (found[0].span.file, found)).collect();
        let mut before = std::mem::take(&mut self.0);
        let mut changes = Vec::new();
        for source in view.analysis.sources().iter() {
            let found = by_file.get(&source.id).copied().unwrap_or_default();
            let version = view.files.document(&source.path).map(|document| document.version);
            if let Some(uri) =
                view.uri(source.id).filter(|_| version.is_some() || !found.is_empty())
            {
                let found = found.iter().take(MOST_IN_A_FILE).map(|it| convert(view, it));
                let now = PublishDiagnosticsParams::new(uri, found.collect(), version);
                if before.remove(now.uri.as_str()).as_ref() != Some(&now) {
                    changes.push(now.clone());
                }
                self.0.insert(now.uri.as_str().into(), now);
            }
        }
        // Clearing goes first, since the editor may spell a file's URI another way once it opens it.
        let cleared = before
            .into_values()
            .map(|old| PublishDiagnosticsParams::new(old.uri, Vec::new(), None));
        cleared.chain(changes).collect()
    }
}

pub fn convert(view: &View, found: &compiler::Diagnostic) -> Diagnostic {
    let related = found.labels.iter().filter_map(|label| {
        Some(DiagnosticRelatedInformation {
            location: view.location(label.span)?,
            message: label.message.clone(),
        })
    });
    let help = found.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
    Diagnostic {
        range: view.range(found.span),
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
