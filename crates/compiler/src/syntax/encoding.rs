//! A source file's bytes as text, and back.

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use encoding_rs::{UTF_8, UTF_16LE};
use temperament_runtime::limits::MAX_SOURCE_BYTES;

/// How a file was saved, so that a rewrite can save it the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16LittleEndian,
    Utf16BigEndian,
}

/// A file's text without its byte order mark.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    pub encoding: Encoding,
    /// If there is one, `text` serves only to show it: don't parse it or write it back.
    pub error: Option<Diagnostic>,
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn decode(file: FileId, bytes: &[u8]) -> Decoded {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Decoded { error: Some(too_large(file)), ..Decoded::default() };
    }
    let (text, found, is_damaged) = UTF_8.decode(bytes);
    let encoding = match encoding_rs::Encoding::for_bom(bytes) {
        None => Encoding::Utf8,
        Some(_) if found == UTF_8 => Encoding::Utf8WithBom,
        Some(_) if found == UTF_16LE => Encoding::Utf16LittleEndian,
        Some(_) => Encoding::Utf16BigEndian,
    };
    let refusal = |span, message: &str| {
        Diagnostic::error(Code::BadEncoding, Span::new(file, span), message)
            .with_help("save the file as UTF-8")
    };
    if text.starts_with('\0') || (encoding == Encoding::Utf8 && text.contains('\0')) {
        let message = "this file holds zero bytes: it is not text, \
                       or is saved as UTF-32, or as UTF-16 without a byte order mark";
        return Decoded { error: Some(refusal(0..0, message)), ..Decoded::default() };
    }
    let message = if found == UTF_8 {
        "this file is not UTF-8: the byte here suggests an older encoding, \
         such as Windows-1252 (\"ANSI\") or Shift JIS"
    } else {
        "this file is marked as UTF-16, but is damaged here"
    };
    let damage = text.match_indices(char::REPLACEMENT_CHARACTER).next().filter(|_| is_damaged);
    let error = damage.map(|(at, mark)| refusal(at..at + mark.len(), message));
    Decoded { text: text.into_owned(), encoding, error }
}

impl Encoding {
    /// The bytes of a file that [`decode`] reads as `text` in this encoding.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = std::iter::once(0xFEFF).chain(text.encode_utf16());
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithBom => ["\u{FEFF}", text].concat().into(),
            Encoding::Utf16LittleEndian => units.flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16BigEndian => units.flat_map(u16::to_be_bytes).collect(),
        }
    }
}

pub(super) fn too_large(file: FileId) -> Diagnostic {
    let message = format!("this file is larger than {} MiB", MAX_SOURCE_BYTES >> 20);
    Diagnostic::error(Code::FileTooLarge, Span::new(file, 0..0), message)
        .with_help("split it into several files, and `import` them")
}
