use super::FILE;
use temperament_compiler::syntax::{Decoded, Encoding, decode};

#[test]
fn each_encoding_reads_and_writes_back_the_same_bytes() {
    for (encoding, bytes) in [
        (Encoding::Utf8, &b"a\xC3\xA9"[..]),
        (Encoding::Utf8WithBom, b"\xEF\xBB\xBFa\xC3\xA9"),
        (Encoding::Utf16LittleEndian, b"\xFF\xFEa\0\xE9\0"),
        (Encoding::Utf16BigEndian, b"\xFE\xFF\0a\0\xE9"),
    ] {
        assert_eq!(decode(FILE, bytes), Decoded { text: "aé".into(), encoding, error: None });
        assert_eq!(encoding.encode("aé"), bytes);
    }
}

#[test]
fn any_other_encoding_is_named() {
    for (bytes, cause, at) in [
        (&b"input caf\xE9\n"[..], "Windows-1252", 9),
        (b"i\0n\0p\0", "UTF-16 without a byte order mark", 0),
        (b"\xFF\xFE\0\0a\0\0\0", "UTF-32", 0),
        (b"\xFF\xFEa\0b", "damaged", 1),
        (b"PK\x03\x04\0\0", "not text", 0),
    ] {
        let Decoded { text, error, .. } = decode(FILE, bytes);
        let error = error.unwrap();
        assert_eq!((error.code, error.span.start), ("bad-encoding", at));
        assert!(error.message.contains(cause) && text.get(error.span.range()).is_some());
    }
}
