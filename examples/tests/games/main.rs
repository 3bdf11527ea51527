//! The games, played as a user would with no terminal, and drawn into buffers.

mod arena;
mod behaviors;
mod launch;
mod recording;
mod tactics;
mod village;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use ratatui::{buffer::Buffer, layout::Rect};
use temperament::Source;
use temperament_examples::{Game, Session};
use tempfile::TempDir;

fn behaviors() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("behaviors")
}

/// A copy of `behaviors/` that a test may edit.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let copy = TempDir::new().unwrap();
        for file in fs::read_dir(behaviors()).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
        }
        Self(copy)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.file(name)).unwrap();
        assert!(text.contains(from), "{name} doesn't say `{from}`");
        fs::write(self.file(name), text.replace(from, to)).unwrap();
    }

    fn session<G: Game>(&self, seed: u64) -> Session<G> {
        let source = Source::load(self.file(&format!("{}.npc", G::NAME))).unwrap();
        Session::new(source, seed).unwrap()
    }
}

/// What a game prints, when run from a folder with none of its files.
fn log(binary: &str, arguments: &[&str]) -> String {
    let elsewhere = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let output = Command::new(binary).args(arguments).current_dir(&elsewhere).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Plays some frames, and gives their log.
fn play<G: Game>(session: &mut Session<G>, frames: u32) -> String {
    let mut log = String::new();
    for _ in 0..frames {
        session.frame().unwrap();
        log.extend(session.journal.drain().map(|line| line + "\n"));
    }
    log
}

/// The game's part of a terminal of this size.
fn screen<G: Game>(session: &Session<G>, width: u16, height: u16) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 1, width, height - 2));
    session.game.draw(&session.world, &session.journal, buffer.area, &mut buffer);
    let rows = buffer.content.chunks(width.into());
    rows.flat_map(|row| row.iter().map(|cell| cell.symbol()).chain(["\n"])).collect()
}
