//! Recordings in files.

mod recorder;
mod ring;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use temperament_calls::recording as format;
use temperament_runtime::{Seed, World};

use crate::disk;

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
