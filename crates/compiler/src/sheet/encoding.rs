//! A sheet's bytes as text. Unlike an editor, a spreadsheet rarely asks which encoding to use.

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::source::{Source, SourceKind};
use crate::syntax;
use encoding_rs::WINDOWS_1252;
use std::path::PathBuf;
use temperament_runtime::limits::MAX_SOURCE_BYTES;

/// Reads UTF-8 and UTF-16, and anything else as Windows-1252. A wrong guess can't change a number:
/// it can only leave a name unknown, and that error then names the encoding.
pub(crate) fn decode(id: FileId, path: PathBuf, bytes: &[u8]) -> Source {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        let error =
            Diagnostic::error(Code::BadEncoding, Span::new(id, 0..0), "this file is a workbook")
                .with_help("save the sheet as CSV, and name that file after `from`");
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
        decoded.text = WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned();
        decoded.error = None;
    }
    let mut source = Source::new(id, path, SourceKind::Sheet, decoded.text);
    source.encoding = decoded.encoding;
    source.is_guessed = is_legacy;
    source.errors.extend(decoded.error.or_else(|| syntax::merge_conflict(id, &source.text)));
    source
}
