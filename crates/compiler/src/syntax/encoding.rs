//! A source file's bytes as text, and back.

use crate::diagnostic::{Diagnostic, FileId, Span};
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
    let refuse = |message: &str| Decoded {
        error: Some(bad_encoding(Span::new(file, 0..0), message)),
        ..Decoded::default()
    };
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => refuse("this file is saved as UTF-32"),
        [0xFF, 0xFE, rest @ ..] => utf16(file, rest, Encoding::Utf16LittleEndian),
        [0xFE, 0xFF, rest @ ..] => utf16(file, rest, Encoding::Utf16BigEndian),
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(file, rest, Encoding::Utf8WithBom),
        [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            refuse("this file seems to be saved as UTF-16 without a byte order mark")
        }
        _ if bytes.contains(&0) => refuse("this file holds zero bytes, so it is not text"),
        _ => utf8(file, bytes, Encoding::Utf8),
    }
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
    Diagnostic::error("file-too-large", Span::new(file, 0..0), message)
        .with_help("split it into several files, and `import` them")
}

fn utf8(file: FileId, bytes: &[u8], encoding: Encoding) -> Decoded {
    let error = std::str::from_utf8(bytes).err().map(|error| {
        let at = error.valid_up_to();
        let message = format!(
            "this file is not UTF-8: the byte 0x{:02X} here suggests an older encoding, \
             such as Windows-1252 (\"ANSI\") or Shift JIS",
            bytes[at]
        );
        bad_encoding(replacement_at(file, at), &message)
    });
    Decoded { text: String::from_utf8_lossy(bytes).into_owned(), encoding, error }
}

fn utf16(file: FileId, bytes: &[u8], encoding: Encoding) -> Decoded {
    // A lone surrogate stands for the half unit at the end of a file that was cut short.
    let units = bytes.chunks(2).map(|unit| match (unit, encoding) {
        (&[a, b], Encoding::Utf16BigEndian) => u16::from_be_bytes([a, b]),
        (&[a, b], _) => u16::from_le_bytes([a, b]),
        _ => 0xD800,
    });
    let (mut text, mut error) = (String::new(), None);
    for character in char::decode_utf16(units) {
        if character.is_err() && error.is_none() {
            let message = "this file is marked as UTF-16, but is damaged here";
            error = Some(bad_encoding(replacement_at(file, text.len()), message));
        }
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    Decoded { text, encoding, error }
}

fn replacement_at(file: FileId, at: usize) -> Span {
    Span::new(file, at..at + char::REPLACEMENT_CHARACTER.len_utf8())
}

fn bad_encoding(span: Span, message: &str) -> Diagnostic {
    Diagnostic::error("bad-encoding", span, message).with_help("save the file as UTF-8")
}
