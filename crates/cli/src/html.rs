//! Stands in for the reports while they move to the tools' library.
#![allow(dead_code)]

use temperament_tools::replay::{Audit, Recording};
use temperament_tools::{Error, Result};

pub struct Formats {
    pub html: bool,
    pub csv: bool,
}

#[derive(Default)]
pub struct Reports {
    pub html: Option<String>,
    pub csv: Option<Vec<u8>>,
}

pub struct Replayed<'a> {
    pub path: &'a std::path::Path,
    pub program: &'a temperament::Program,
    pub recording: &'a dyn Recording,
    pub audit: &'a Audit,
    pub only: Option<temperament::Key>,
}

pub fn test<A, B, C>(_: A, _: B, _: C, formats: Formats) -> Result<Reports> {
    replay((), (), formats)
}

pub fn replay<A, B>(_: A, _: B, formats: Formats) -> Result<Reports> {
    match formats.html || formats.csv {
        true => Err(Error::new("this build has no reports")),
        false => Ok(Reports::default()),
    }
}

pub fn sweep<A, B>(_: A, _: B) -> String {
    String::new()
}
