//! Recordings in files.

mod recorder;
mod ring;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use temperament_calls::recording as format;
use temperament_runtime::{Seed, World};

use crate::disk;

pub use format::{Header, VERSION, answer, is_same_choice, is_same_decision, restore, result};
pub use recorder::Recorder;

/// Opens a recording, or says why it can't be read.
pub fn open(path: &Path) -> Result<format::Reader<BufReader<File>>, String> {
    format::Reader::new(BufReader::new(disk::open(path).map_err(|cause| cause.to_string())?))
}

/// Replays a recording with the programs in it, and counts its decisions, which must all match.
pub fn verify(path: impl AsRef<Path>) -> Result<u64, String> {
    let nothing = crate::compile_text("nothing.npc", "").map_err(|error| error.to_string())?;
    format::verify(open(path.as_ref())?, &mut World::new(&nothing, Seed(0)))
}

/// A recording's file and its length.
pub struct Reader(format::Reader<BufReader<File>>, u64);

impl Reader {
    pub fn open(path: &Path) -> Result<Reader, String> {
        Ok(Reader(open(path)?, path.metadata().map_or(0, |it| it.len())))
    }

    pub fn progress(&self) -> f64 {
        self.0.bytes_read() as f64 / self.1.max(1) as f64
    }
}

impl std::ops::Deref for Reader {
    type Target = format::Reader<BufReader<File>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Reader {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
