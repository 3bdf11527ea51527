//! The requests that answer with edits.

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, DocumentFormattingParams,
    PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use temperament_compiler::diagnostic::Edit;
use temperament_compiler::editor;

use super::places::Places;
use super::{Answer, File, diagnostics};

pub fn quick_fixes(file: &File, params: CodeActionParams) -> Answer<Vec<CodeActionOrCommand>> {
    let mut offers = Vec::new();
    let mut offer = |action: editor::Action, diagnostics| {
        let Ok(edit) = workspace_edit(file.places, &action.edits) else { return };
        offers.push(CodeActionOrCommand::CodeAction(CodeAction {
            title: action.title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics,
            edit: Some(edit),
            is_preferred: Some(action.is_fix),
            ..CodeAction::default()
        }));
    };
    for found in file.analysis.project.findings(file.analysis.source.id) {
        let range = file.places.range(found.span);
        if range.end.line < params.range.start.line || params.range.end.line < range.start.line {
            continue;
        }
        for action in editor::actions(file.analysis.source, &found) {
            offer(action, Some(vec![diagnostics::convert(file.places, &found)]));
        }
    }
    // Editors ask at every move of the cursor, so the name is looked up only after a rename.
    if !file.renames.is_empty() {
        let offset = super::places::offset(file.analysis.source, params.range.start);
        let name = file.analysis.stored_name(offset).unwrap_or_default();
        let olds = file.renames.old_names(&name);
        let lines = olds.iter().filter_map(|old| file.analysis.add_renamed(offset, old));
        lines.for_each(|action| offer(action, None));
    }
    Ok(Some(offers))
}

pub fn formatting(file: &File, _: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
    Ok(editor::formatting(file.analysis.source).map(|edits| text_edits(file.places, &edits)))
}

pub fn prepare_rename(
    file: &File,
    params: TextDocumentPositionParams,
) -> Answer<PrepareRenameResponse> {
    let (span, placeholder) = file.analysis.renamable(file.offset(&params))?;
    let range = file.places.range(span);
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder }))
}

pub fn rename(file: &File, params: RenameParams) -> Answer<WorkspaceEdit> {
    let offset = file.offset(&params.text_document_position);
    let new = params.new_name.trim();
    let edit = workspace_edit(file.places, &file.analysis.rename(offset, new)?)?;
    if let Some(old) = file.analysis.stored_name(offset).filter(|old| old != new) {
        file.renames.add(&old, new);
    }
    Ok(Some(edit))
}

fn workspace_edit(places: Places, edits: &[Edit]) -> Result<WorkspaceEdit, String> {
    let change = |edits: &[Edit]| {
        let source = &places.sources[edits[0].span.file];
        let shown = places.files.document(&source.path).map(|it| it.text.as_str());
        let name = source.path.file_name().unwrap_or_default().display();
        match (editor::uncertain_places(source, shown), places.uri(source.id)) {
            (None, Some(uri)) => Ok((uri, text_edits(places, edits))),
            (cause, _) => Err(format!(
                "`{name}` can't be edited safely: {}",
                cause.unwrap_or("it is no file")
            )),
        }
    };
    let changes = edits.chunk_by(|a, b| a.span.file == b.span.file).map(change);
    changes.collect::<Result<_, _>>().map(WorkspaceEdit::new)
}

fn text_edits(places: Places, edits: &[Edit]) -> Vec<TextEdit> {
    edits.iter().map(|edit| TextEdit::new(places.range(edit.span), edit.text.clone())).collect()
}
