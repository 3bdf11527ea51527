//! The requests that only read.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, DocumentHighlight,
    DocumentHighlightKind, DocumentHighlightParams, DocumentSymbol, DocumentSymbolParams,
    DocumentSymbolResponse, Documentation, GotoDefinitionParams, GotoDefinitionResponse, Hover,
    HoverContents, HoverParams, Location, MarkupContent, MarkupKind, ReferenceParams, SymbolKind,
    TextEdit,
};
use temperament_compiler::editor::{Declared, Kind, outline};

use super::places::Places;
use super::{Answer, File};

pub fn completion(file: &File, params: CompletionParams) -> Answer<CompletionResponse> {
    let offers = file.analysis.completions(file.offset(&params.text_document_position));
    let Some((word, offers)) = offers else { return Ok(None) };
    let range = file.places.range(word);
    let items = offers.into_iter().enumerate().map(|(rank, offer)| CompletionItem {
        kind: Some(offer.kind.map_or(CompletionItemKind::KEYWORD, |kind| icons(kind).0)),
        detail: Some(offer.detail).filter(|detail| !detail.is_empty()),
        documentation: offer.doc.map(|doc| Documentation::MarkupContent(markdown(doc))),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit::new(range, offer.label.clone()).into()),
        label: offer.label,
        ..CompletionItem::default()
    });
    Ok(Some(CompletionResponse::Array(items.collect())))
}

pub fn hover(file: &File, params: HoverParams) -> Answer<Hover> {
    let hover = file.analysis.hover(file.offset(&params.text_document_position_params));
    Ok(hover.map(|hover| Hover {
        contents: HoverContents::Markup(markdown(hover.markdown)),
        range: Some(file.places.range(hover.span)),
    }))
}

pub fn definition(file: &File, params: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
    let span = file.analysis.definition(file.offset(&params.text_document_position_params));
    Ok(span.and_then(|span| file.places.location(span)).map(Into::into))
}

pub fn references(file: &File, params: ReferenceParams) -> Answer<Vec<Location>> {
    let found = file.analysis.references(file.offset(&params.text_document_position)).into_iter();
    let wanted =
        found.filter(|(_, is_declaration)| params.context.include_declaration || !is_declaration);
    Ok(Some(wanted.filter_map(|(span, _)| file.places.location(span)).collect()))
}

pub fn highlights(file: &File, params: DocumentHighlightParams) -> Answer<Vec<DocumentHighlight>> {
    let found = file.analysis.highlights(file.offset(&params.text_document_position_params));
    let highlight = |(span, declares)| DocumentHighlight {
        range: file.places.range(span),
        kind: Some(if declares {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    };
    Ok(Some(found.into_iter().map(highlight).collect()))
}

pub fn symbols(file: &File, _: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
    Ok(Some(DocumentSymbolResponse::Nested(nested(file.places, outline(file.analysis.source)))))
}

fn nested(places: Places, tree: Vec<Declared>) -> Vec<DocumentSymbol> {
    let listed = tree
        .into_iter()
        .filter(|it| !matches!(it.kind, Kind::Parameter | Kind::Target) && !it.is_cell());
    #[expect(deprecated, reason = "the field has no default")]
    let symbol = |it: Declared| DocumentSymbol {
        // The protocol forbids a blank name, which a test may have.
        name: if it.name.trim().is_empty() { "\"\"".into() } else { it.name },
        detail: Some(it.kind.noun().replace('`', "")),
        kind: icons(it.kind).1,
        range: places.range(it.span),
        selection_range: places.range(it.name_span),
        children: Some(nested(places, it.children)),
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
        Kind::Function | Kind::Curve | Kind::Test | Kind::Scene => {
            (Item::FUNCTION, Symbol::FUNCTION)
        }
        Kind::Archetype => (Item::CLASS, Symbol::CLASS),
        Kind::Trait | Kind::Memory | Kind::Tank | Kind::ItemTank | Kind::Window => {
            (Item::PROPERTY, Symbol::PROPERTY)
        }
        Kind::Agent => (Item::VALUE, Symbol::OBJECT),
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
