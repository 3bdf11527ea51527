//! The text of each file that a program reads, and the way from an offset to a line and column.

use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::syntax::{self, Encoding, ast::Ast};
use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

/// The embedded prelude, which is among the sources of every compilation.
pub const PRELUDE: FileId = FileId(0);

/// One file, decoded and parsed.
#[derive(Clone, Debug)]
pub struct Source {
    pub id: FileId,
    /// The route by which it was first reached, starting from a path that the caller gave.
    pub path: PathBuf,
    pub kind: SourceKind,
    /// Without a byte order mark. Spans index this.
    pub text: String,
    pub encoding: Encoding,
    /// Whether this is a sheet in an older encoding, taken to be Windows-1252.
    pub is_guessed: bool,
    /// In a compilation, it also has an archetype for each row of a cast. A sheet has nothing else.
    pub ast: Ast,
    /// From decoding and parsing.
    pub(crate) errors: Vec<Diagnostic>,
    /// How many the tree was built from.
    pub(crate) tokens: usize,
    line_starts: Vec<u32>,
    /// For each character of several bytes: where it ends, and the surplus bytes up to there.
    surplus: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Behavior,
    /// The CSV or TSV file of a `rain from` or a cast.
    Sheet,
    Prelude,
    /// A file that could not be read or decoded. Its text serves only to show the error.
    Unreadable,
}

/// Both count from 1; a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Files by id: `sources[span.file]`. Compilations of one workspace share their ids.
#[derive(Clone, Debug, Default)]
pub struct Sources(BTreeMap<FileId, Arc<Source>>);

impl Source {
    /// A source that is not parsed.
    pub(crate) fn new(id: FileId, path: PathBuf, kind: SourceKind, text: String) -> Source {
        let bytes = text.as_bytes();
        let ends_line = |at: usize, byte: u8| {
            byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let mut line_starts = vec![0];
        for (at, &byte) in bytes.iter().enumerate() {
            if ends_line(at, byte) {
                line_starts.push(at as u32 + 1);
            }
        }
        let mut surplus = Vec::new();
        if !text.is_ascii() {
            let mut total = 0;
            for (at, character) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
                total += character.len_utf8() as u32 - 1;
                surplus.push(((at + character.len_utf8()) as u32, total));
            }
        }
        let ast = Ast { file: id, ..Ast::default() };
        let encoding = Encoding::Utf8;
        let is_guessed = false;
        let errors = Vec::new();
        Source {
            id,
            path,
            kind,
            text,
            encoding,
            is_guessed,
            ast,
            errors,
            tokens: 0,
            line_starts,
            surplus,
        }
    }

    /// Decodes and parses a `.npc` file.
    pub fn behavior(id: FileId, path: PathBuf, bytes: &[u8]) -> Source {
        let decoded = syntax::decode(id, bytes);
        let mut source = Source::new(id, path, SourceKind::Behavior, decoded.text);
        source.encoding = decoded.encoding;
        match decoded.error {
            Some(error) => {
                source.kind = SourceKind::Unreadable;
                source.errors = vec![error];
            }
            None => {
                (source.ast, source.errors, source.tokens) =
                    syntax::parse_and_count(id, &source.text)
            }
        }
        source
    }

    pub(crate) fn prelude() -> Arc<Source> {
        static PARSED: LazyLock<Arc<Source>> = LazyLock::new(|| {
            let source =
                Source::behavior(PRELUDE, "<prelude>".into(), include_bytes!("prelude.npc"));
            Arc::new(Source { kind: SourceKind::Prelude, ..source })
        });
        PARSED.clone()
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: u32) -> Position {
        let offset = offset.min(self.text.len() as u32);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column =
            self.characters_before(offset) - self.characters_before(self.line_starts[line - 1]);
        Position { line: line as u32, column: column + 1 }
    }

    /// The bytes of a line, counted from 1, without its line end. Empty past the last line.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start_of = |index: u32| {
            self.line_starts.get(index as usize).map_or(self.text.len(), |&start| start as usize)
        };
        let start = start_of(line.saturating_sub(1));
        start..start + self.text[start..start_of(line)].trim_end_matches(['\r', '\n']).len()
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    fn characters_before(&self, offset: u32) -> u32 {
        let wide = self.surplus.partition_point(|&(end, _)| end <= offset);
        offset - wide.checked_sub(1).map_or(0, |last| self.surplus[last].1)
    }
}

impl Sources {
    pub fn get(&self, id: FileId) -> Option<&Source> {
        self.0.get(&id).map(|source| &**source)
    }

    /// In order of id, so the prelude comes first.
    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.values().map(|source| &**source)
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).and_then(|source| source.text.get(span.range())).unwrap_or("")
    }

    /// An expression or line as written, but on one line and without comments.
    pub fn one_line(&self, span: Span) -> String {
        let text = self.text(span);
        let mut joined = String::with_capacity(text.len());
        for line in text.split(['\n', '\r']) {
            let code =
                if line.contains('/') { line.split("//").next().unwrap_or(line) } else { line };
            for word in code.split_whitespace() {
                if !joined.is_empty() {
                    joined.push(' ');
                }
                joined.push_str(word);
            }
        }
        joined
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.start)
    }

    /// Orders diagnostics by path and then by place, and drops repeats.
    pub fn sort(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.sort_by_key(|it| (&self[it.span.file].path, it.span, it.code));
        diagnostics.dedup_by(|a, b| (a.span, a.code) == (b.span, b.code));
    }

    pub(crate) fn extend(&mut self, others: &Sources) {
        others.0.values().for_each(|source| self.insert(source));
    }

    pub(crate) fn insert(&mut self, source: &Arc<Source>) {
        self.0.insert(source.id, source.clone());
    }
}

impl Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, id: FileId) -> &Source {
        &self.0[&id]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(text: &str) -> Source {
        Source::new(FileId(1), PathBuf::new(), SourceKind::Sheet, text.into())
    }

    #[test]
    fn columns_count_characters() {
        let text = "é\r\n🐺ß x\ry";
        let at = |needle| source(text).position(text.find(needle).unwrap() as u32);
        assert_eq!(at('é'), Position { line: 1, column: 1 });
        assert_eq!(at('x'), Position { line: 2, column: 4 });
        assert_eq!(at('y'), Position { line: 3, column: 1 });
    }

    #[test]
    fn lines_lose_their_ends() {
        let source = source("a\r\nbc\n");
        let lines: Vec<_> = (1..=4).map(|line| &source.text[source.line_range(line)]).collect();
        assert_eq!(lines, ["a", "bc", "", ""]);
    }
}
