//! Between the compiler's paths and byte offsets, and the protocol's URIs and UTF-16 columns.

use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, Range, TextDocumentPositionParams, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use temperament_compiler::{FileId, Source, SourceKind, Span};

use super::project::View;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A document that is not a file gets a relative path, which nothing on the disk has.
pub fn path(uri: &Uri) -> PathBuf {
    let Some(rest) = uri.as_str().strip_prefix("file:") else {
        return utf8_percent_encode(uri.as_str(), NON_ALPHANUMERIC).to_string().into();
    };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let local = rest
        .strip_prefix("//localhost")
        .or(rest.strip_prefix("//"))
        .filter(|it| it.starts_with('/'));
    let path = local.unwrap_or(&rest);
    // `/C:/games` is `C:/games`.
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    PathBuf::from(if has_drive { &path[1..] } else { path })
}

fn file_uri(path: &Path) -> Option<Uri> {
    let path = path.to_str()?.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    let slashes = "///".get(path.len() - path.trim_start_matches('/').len()..).unwrap_or("");
    // A network share's `//host` is the URI's own authority.
    let slashes = if path.starts_with("//") { "" } else { slashes };
    format!("file:{slashes}{}", utf8_percent_encode(&path, ESCAPED)).parse().ok()
}

pub fn position(source: &Source, offset: u32) -> Position {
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

impl View<'_> {
    pub fn source(&self, uri: &Uri) -> Option<&Source> {
        self.analysis.source(self.files, &path(uri))
    }

    pub fn cursor(&self, params: &TextDocumentPositionParams) -> Option<(FileId, u32)> {
        let source = self.source(&params.text_document.uri)?;
        Some((source.id, offset(source, params.position)))
    }

    pub fn uri(&self, file: FileId) -> Option<Uri> {
        let source =
            self.analysis.sources().get(file).filter(|it| it.kind != SourceKind::Prelude)?;
        self.files
            .document(&source.path)
            .map(|it| it.uri.clone())
            .or_else(|| file_uri(&source.path))
    }

    pub fn range(&self, span: Span) -> Range {
        let source = &self.analysis.sources()[span.file];
        Range::new(position(source, span.start), position(source, span.end))
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.uri(span.file)?, self.range(span)))
    }
}
