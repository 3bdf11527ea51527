//! Between the compiler's paths and byte offsets, and the protocol's URIs and UTF-16 columns.

use std::path::PathBuf;

use lsp_types::{Location, Position, Range, Url};
use temperament_compiler::{FileId, Source, SourceKind, Sources, Span};

use super::session::Overlay;

/// A document that is not a file gets a relative path, which nothing on the disk has.
pub fn path(uri: &Url) -> PathBuf {
    let file = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
    file.unwrap_or_else(|| uri.as_str().replace(['/', '\\', '.'], "_").into())
}

fn position(source: &Source, offset: u32) -> Position {
    let line = source.position(offset).line;
    let before =
        source.text.get(source.line_range(line).start..offset as usize).unwrap_or_default();
    let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
    Position::new(line - 1, units as u32)
}

/// A column past the end of its line means the end.
pub fn offset(source: &Source, position: Position) -> u32 {
    let line = source.line_range(position.line.saturating_add(1));
    let mut units = 0;
    let passed = source.text[line.clone()].char_indices().find(|(_, character)| {
        units += character.len_utf16() as u32;
        units > position.character
    });
    passed.map_or(line.end, |(at, _)| line.start + at) as u32
}

#[derive(Clone, Copy)]
pub struct Places<'s> {
    pub sources: &'s Sources,
    pub files: &'s Overlay,
}

impl Places<'_> {
    pub fn uri(&self, file: FileId) -> Option<Url> {
        let source = self.sources.get(file).filter(|it| it.kind != SourceKind::Prelude)?;
        self.files
            .document(&source.path)
            .map(|it| it.uri.clone())
            .or_else(|| Url::from_file_path(&source.path).ok())
    }

    pub fn range(&self, span: Span) -> Range {
        let source = &self.sources[span.file];
        Range::new(position(source, span.start), position(source, span.end))
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.uri(span.file)?, self.range(span)))
    }
}
