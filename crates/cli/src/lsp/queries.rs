//! The requests that only read.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, DocumentHighlight,
    DocumentHighlightKind, DocumentHighlightParams, DocumentSymbol, DocumentSymbolParams,
    DocumentSymbolResponse, Documentation, GotoDefinitionParams, GotoDefinitionResponse, Hover,
    HoverContents, HoverParams, Location, MarkupContent, MarkupKind, ReferenceParams, SymbolKind,
    TextEdit,
};
use temperament_compiler::editor::{Declared, Kind, outline};

use super::project::View;

pub fn completion(view: &View, params: &CompletionParams) -> Option<CompletionResponse> {
    let (file, offset) = view.cursor(&params.text_document_position)?;
    let (word, offers) = view.analysis.completions(file, offset)?;
    let range = view.range(word);
    let items = offers.into_iter().enumerate().map(|(rank, offer)| CompletionItem {
        kind: Some(offer.kind.map_or(CompletionItemKind::KEYWORD, |kind| icons(kind).0)),
        detail: Some(offer.detail).filter(|detail| !detail.is_empty()),
        documentation: offer.doc.map(|doc| Documentation::MarkupContent(markdown(doc))),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit::new(range, offer.label.clone()).into()),
        label: offer.label,
        ..CompletionItem::default()
    });
    Some(CompletionResponse::Array(items.collect()))
}

pub fn hover(view: &View, params: &HoverParams) -> Option<Hover> {
    let (file, offset) = view.cursor(&params.text_document_position_params)?;
    let hover = view.analysis.hover(file, offset)?;
    Some(Hover {
        contents: HoverContents::Markup(markdown(hover.markdown)),
        range: Some(view.range(hover.span)),
    })
}

pub fn definition(view: &View, params: &GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let (file, offset) = view.cursor(&params.text_document_position_params)?;
    Some(view.location(view.analysis.definition(file, offset)?)?.into())
}

pub fn references(view: &View, params: &ReferenceParams) -> Option<Vec<Location>> {
    let (file, offset) = view.cursor(&params.text_document_position)?;
    let found = view.analysis.references(file, offset).into_iter();
    let wanted =
        found.filter(|(_, is_declaration)| params.context.include_declaration || !is_declaration);
    Some(wanted.filter_map(|(span, _)| view.location(span)).collect())
}

pub fn highlights(view: &View, params: &DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
    let (file, offset) = view.cursor(&params.text_document_position_params)?;
    let here =
        view.analysis.references(file, offset).into_iter().filter(|(span, _)| span.file == file);
    let kind = |is_declaration| {
        if is_declaration { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }
    };
    Some(
        here.map(|(span, declares)| DocumentHighlight {
            range: view.range(span),
            kind: Some(kind(declares)),
        })
        .collect(),
    )
}

pub fn symbols(view: &View, params: &DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let tree = outline(view.source(&params.text_document.uri)?);
    Some(DocumentSymbolResponse::Nested(nested(view, tree)))
}

fn nested(view: &View, tree: Vec<Declared>) -> Vec<DocumentSymbol> {
    let listed = tree.into_iter().filter(|it| !matches!(it.kind, Kind::Parameter | Kind::Target));
    #[expect(deprecated, reason = "the field has no default")]
    let symbol = |it: Declared| DocumentSymbol {
        // The protocol forbids a blank name, which a test may have.
        name: if it.name.trim().is_empty() { "\"\"".into() } else { it.name },
        detail: Some(it.kind.noun().replace('`', "")),
        kind: icons(it.kind).1,
        range: view.range(it.span),
        selection_range: view.range(it.name_span),
        children: Some(nested(view, it.children)),
        tags: None,
        deprecated: None,
    };
    listed.map(symbol).collect()
}

fn icons(kind: Kind) -> (CompletionItemKind, SymbolKind) {
    use {CompletionItemKind as Item, SymbolKind as Symbol};
    match kind {
        Kind::Const => (Item::CONSTANT, Symbol::CONSTANT),
        Kind::Enum => (Item::ENUM, Symbol::ENUM),
        Kind::Variant => (Item::ENUM_MEMBER, Symbol::ENUM_MEMBER),
        Kind::Sense => (Item::STRUCT, Symbol::STRUCT),
        Kind::Field => (Item::FIELD, Symbol::FIELD),
        Kind::Event => (Item::EVENT, Symbol::EVENT),
        Kind::Action => (Item::INTERFACE, Symbol::INTERFACE),
        Kind::Function | Kind::Curve | Kind::Test => (Item::FUNCTION, Symbol::FUNCTION),
        Kind::Archetype => (Item::CLASS, Symbol::CLASS),
        Kind::Trait | Kind::Memory | Kind::Tank | Kind::Window => {
            (Item::PROPERTY, Symbol::PROPERTY)
        }
        Kind::Motive => (Item::METHOD, Symbol::METHOD),
        Kind::Group => (Item::MODULE, Symbol::MODULE),
        Kind::Input | Kind::World | Kind::Let | Kind::Parameter | Kind::Target => {
            (Item::VARIABLE, Symbol::VARIABLE)
        }
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
