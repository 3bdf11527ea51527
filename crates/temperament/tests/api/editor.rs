//! The ways in which editors save a file.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

#[derive(Clone, Copy, Debug)]
pub enum Style {
    InPlace,
    TruncateThenWrite,
    TemporaryThenRename,
    /// Vim's default.
    RenameAway,
    DeleteThenCreate,
}

#[cfg(unix)]
pub const STYLES: [Style; 5] = [
    Style::InPlace,
    Style::TruncateThenWrite,
    Style::TemporaryThenRename,
    Style::RenameAway,
    Style::DeleteThenCreate,
];

impl Style {
    /// `midway` runs when the save is half done.
    pub fn save(self, path: &Path, text: &str, midway: impl FnOnce()) {
        let aside = path.with_extension("npc~");
        match self {
            Style::InPlace => {
                let mut file = File::options().write(true).open(path).unwrap();
                midway();
                // Padded, so that one write covers all of the old text.
                let mut bytes = text.as_bytes().to_vec();
                bytes.resize(text.len().max(file.metadata().unwrap().len() as usize), b' ');
                file.write_all(&bytes).unwrap();
            }
            Style::TruncateThenWrite => {
                let mut file = File::create(path).unwrap();
                midway();
                file.write_all(text.as_bytes()).unwrap();
            }
            Style::TemporaryThenRename => {
                fs::write(&aside, text).unwrap();
                midway();
                // Windows may refuse for the instant in which the watcher reads the file.
                crate::game::eventually("the rename", || fs::rename(&aside, path).is_ok());
            }
            Style::RenameAway => {
                fs::rename(path, &aside).unwrap();
                midway();
                fs::write(path, text).unwrap();
                fs::remove_file(&aside).unwrap();
            }
            Style::DeleteThenCreate => {
                fs::remove_file(path).unwrap();
                midway();
                fs::write(path, text).unwrap();
            }
        }
    }
}
