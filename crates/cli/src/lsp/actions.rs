//! The requests that answer with edits.

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, DocumentFormattingParams,
    PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use temperament_compiler::diagnostic::Edit;
use temperament_compiler::{Diagnostic, SourceKind, Span, format, proposal};

use super::project::View;
use super::{Answer, diagnostics};

const NO_NAME: &str = "there is no name here";

/// For each finding on the chosen lines: its certain fix, its guess, or a comment that allows it.
pub fn quick_fixes(view: &View, params: &CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    let file = view.source(&params.text_document.uri)?.id;
    let mut actions = Vec::new();
    for found in view.analysis.diagnostics().iter().filter(|it| it.span.file == file) {
        let range = view.range(found.span);
        if range.end.line < params.range.start.line || params.range.end.line < range.start.line {
            continue;
        }
        let mut offer = |title: String, edits: &[Edit], is_preferred| {
            actions.push(CodeActionOrCommand::CodeAction(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostics::convert(view, found)]),
                edit: Some(workspace_edit(view, edits)),
                is_preferred: Some(is_preferred),
                ..CodeAction::default()
            }));
        };
        if !found.fix.is_empty() {
            offer(
                format!("Fix: {}", found.help.as_ref().unwrap_or(&found.message)),
                &found.fix,
                true,
            );
        } else if let Some(text) = proposal(found) {
            offer(
                format!("Change to `{text}`"),
                &[Edit { span: found.span, text: text.into() }],
                false,
            );
        }
        if let Some(comment) = allowance(view, found) {
            offer(format!("Allow `{}` here", found.code), &[comment], false);
        }
    }
    Some(actions)
}

fn allowance(view: &View, warning: &Diagnostic) -> Option<Edit> {
    let source = &view.analysis.sources()[warning.span.file];
    if warning.is_error() || warning.code.ends_with("-allow") || source.kind != SourceKind::Behavior
    {
        return None;
    }
    let line = source.line_range(source.position(warning.span.start).line);
    let text = &source.text[line.clone()];
    let indent = &text[..text.len() - text.trim_start().len()];
    let end = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = format!("{indent}// allow({}): intended{end}", warning.code);
    Some(Edit { span: Span::new(source.id, line.start..line.start), text })
}

/// A file with syntax errors is left as it is.
pub fn formatting(view: &View, params: &DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let source =
        view.source(&params.text_document.uri).filter(|it| it.kind == SourceKind::Behavior)?;
    let old = &source.text;
    let new = format::format(source.id, &source.text).ok()?;
    if *old == new {
        return Some(Vec::new());
    }
    // Only the lines from the first change to the last are replaced, so marks elsewhere stay put.
    fn same<'t>(a: impl Iterator<Item = &'t str>, b: impl Iterator<Item = &'t str>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
    }
    let head = same(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let tail =
        same(old[head..].split_inclusive('\n').rev(), new[head..].split_inclusive('\n').rev());
    let range = view.range(Span::new(source.id, head..old.len() - tail));
    Some(vec![TextEdit::new(range, new[head..new.len() - tail].into())])
}

pub fn prepare_rename(
    view: &View,
    params: TextDocumentPositionParams,
) -> Answer<Option<PrepareRenameResponse>> {
    let (file, offset) = view.cursor(&params).ok_or(NO_NAME)?;
    let (span, placeholder) = view.analysis.renamable(file, offset)?;
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range: view.range(span), placeholder }))
}

pub fn rename(view: &View, params: RenameParams) -> Answer<Option<WorkspaceEdit>> {
    let (file, offset) = view.cursor(&params.text_document_position).ok_or(NO_NAME)?;
    let edits = view.analysis.rename(view.files, file, offset, params.new_name.trim())?;
    Ok(Some(workspace_edit(view, &edits)))
}

fn workspace_edit(view: &View, edits: &[Edit]) -> WorkspaceEdit {
    let changes = edits.chunk_by(|a, b| a.span.file == b.span.file).filter_map(|edits| {
        let converted =
            edits.iter().map(|edit| TextEdit::new(view.range(edit.span), edit.text.clone()));
        Some((view.uri(edits[0].span.file)?, converted.collect()))
    });
    WorkspaceEdit::new(changes.collect())
}
