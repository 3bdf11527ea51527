//! A sheet's bytes as text. Unlike an editor, a spreadsheet rarely asks which encoding to use.

use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::source::{Source, SourceKind};
use crate::syntax;
use std::path::PathBuf;
use temperament_runtime::limits::MAX_SOURCE_BYTES;

/// What Windows-1252 has at 0x80 to 0x9F, where it differs from Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '�', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '�', 'Ž', '�', '�', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '�', 'ž', 'Ÿ',
];

/// Reads UTF-8 and UTF-16, and anything else as Windows-1252. A wrong guess can't change a number:
/// it can only leave a name unknown, and that error then names the encoding.
pub(crate) fn decode(id: FileId, path: PathBuf, bytes: &[u8]) -> Source {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        let error =
            Diagnostic::error("bad-encoding", Span::new(id, 0..0), "this file is a workbook")
                .with_help("save the sheet as CSV, and name that file in `rain from`");
        let mut source = Source::new(id, path, SourceKind::Sheet, String::new());
        source.errors.push(error);
        return source;
    }
    let mut decoded = syntax::decode(id, bytes);
    let is_legacy = decoded.error.is_some()
        && decoded.encoding == syntax::Encoding::Utf8
        && bytes.len() <= MAX_SOURCE_BYTES
        && !bytes.contains(&0);
    if is_legacy {
        let character = |&byte: &u8| match byte {
            0x80..=0x9F => WINDOWS_1252[usize::from(byte - 0x80)],
            _ => char::from(byte),
        };
        (decoded.text, decoded.error) = (bytes.iter().map(character).collect(), None);
    }
    let mut source = Source::new(id, path, SourceKind::Sheet, decoded.text);
    (source.encoding, source.is_guessed) = (decoded.encoding, is_legacy);
    source.errors.extend(decoded.error);
    source
}
