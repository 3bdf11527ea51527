//! What the stored formats share: RON text, and a version that comes first.

use crate::error::{Error, ErrorKind, Result};
use ron::ser::PrettyConfig;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

/// One line for each row of a table.
pub fn layout() -> PrettyConfig {
    PrettyConfig::new().compact_structs(true).depth_limit(2).new_line("\n").indentor(" ")
}

pub fn to_ron(value: &impl Serialize, layout: PrettyConfig) -> String {
    // Nothing that we store nests deeply or has a key that RON can't write.
    ron::ser::to_string_pretty(value, layout).unwrap_or_default() + "\n"
}

pub fn from_ron<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    ron::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let (at, cause) = (error.span.start, error.code);
        let message = match cause {
            ron::Error::Message(cause) => format!("can't read the {what}: {cause}"),
            _ => format!("can't read the {what}, which is damaged or cut short at line {}, column {}: {cause}", at.line, at.col),
        };
        Error::new(ErrorKind::BadData, message)
    })
}

pub fn check_version(found: u32, newest: u32) -> std::result::Result<u32, String> {
    match found {
        0 => Err("it has format version 0, which no release writes".into()),
        _ if found <= newest => Ok(found),
        _ => Err(format!(
            "it has format version {found}, from a newer release; this one reads up to {newest}"
        )),
    }
}

/// The version comes first, so a newer format is named as such before any of it fails to parse.
pub fn read_version<'de, D: Deserializer<'de>, const NEWEST: u32>(
    from: D,
) -> std::result::Result<u32, D::Error> {
    check_version(u32::deserialize(from)?, NEWEST).map_err(serde::de::Error::custom)
}
