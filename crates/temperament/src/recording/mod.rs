//! Recordings in files.

mod recorder;
mod ring;

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use temperament_calls::{Lines, recording as format};
use temperament_runtime::{Seed, World};

use crate::disk;

pub use recorder::Recorder;
pub use ring::Ring;

/// Opens a recording, or says why it can't be read.
pub fn open(path: &Path) -> Result<format::Reader<BufReader<File>>, String> {
    format::Reader::new(BufReader::new(disk::open(path).map_err(|cause| cause.to_string())?))
}

/// Writes a recording out with a line for each call.
pub fn unpack(path: &Path, mut out: impl Write) -> io::Result<()> {
    let mut lines = Lines::new(BufReader::new(disk::open(path)?));
    while let Some(line) = lines.next().transpose()? {
        match line.call {
            Ok(_) => out.write_all(lines.text())?,
            Err(_) if !line.terminated => {}
            Err(cause) => {
                return Err(io::Error::other(format!(
                    "it is damaged at line {}: {cause}",
                    line.number
                )));
            }
        }
    }
    Ok(())
}

/// Replays a recording with the programs in it, and counts its decisions, which must all match.
pub fn verify(path: impl AsRef<Path>) -> Result<u64, String> {
    let nothing = crate::compile_text("nothing.npc", "").map_err(|error| error.to_string())?;
    format::verify(open(path.as_ref())?, &mut World::new(&nothing, Seed(0)))
}
