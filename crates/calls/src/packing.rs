//! Many lines in one. A frame's calls are much like the last frame's, so they are deflated as one
//! stream that runs on from each `packed` line to the next.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Decompress, FlushDecompress};

use crate::{Call, Refusal};

/// A short recording is left as it is, for whoever reads the file.
const PLAIN_BYTES: usize = 64 << 10;
/// Fewer bytes than this aren't worth a line's wrapping.
const LEAST_BYTES: usize = 128;
/// Lines are packed once there are this many bytes of them.
const USUAL_BYTES: usize = 32 << 10;
/// The most that one line holds. A call of over half of that is left as it is.
const MOST_BYTES: usize = 8 << 20;

/// Takes a whole line in each write, and packs what it has at each flush.
pub struct Packer<W> {
    pub out: W,
    lines: Vec<u8>,
    /// All that it has been given.
    taken: usize,
    stream: Option<DeflateEncoder<Vec<u8>>>,
}

#[derive(Default)]
pub struct Unpacker(Option<Decompress>);

impl<W: Write> Packer<W> {
    pub fn new(out: W) -> Packer<W> {
        Packer { out, lines: Vec::new(), taken: 0, stream: None }
    }

    /// What follows can be read without what came before.
    pub fn restart(&mut self) {
        self.stream = None;
    }

    fn pack(&mut self) -> io::Result<()> {
        if self.taken < PLAIN_BYTES || self.lines.len() < LEAST_BYTES {
            self.out.write_all(&self.lines)?;
        } else {
            let fresh = self.stream.is_none();
            let new = || DeflateEncoder::new(Vec::new(), Compression::default());
            let stream = self.stream.get_or_insert_with(new);
            stream.write_all(&self.lines)?;
            stream.flush()?;
            let data = BASE64_STANDARD.encode(std::mem::take(stream.get_mut()));
            let mut line = serde_json::to_vec(&Call::Packed { fresh, data })?;
            line.push(b'\n');
            self.out.write_all(&line)?;
        }
        self.lines.clear();
        Ok(())
    }
}

impl<W: Write> Write for Packer<W> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.taken = self.taken.saturating_add(line.len());
        if line.len() > MOST_BYTES / 2 {
            self.pack()?;
            self.out.write_all(line)?;
        } else {
            self.lines.extend_from_slice(line);
            if self.lines.len() >= USUAL_BYTES {
                self.pack()?;
            }
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pack()?;
        self.out.flush()
    }
}

impl Unpacker {
    /// Replaces `lines` with those of a `packed` line.
    pub fn unpack(&mut self, fresh: bool, data: &str, lines: &mut Vec<u8>) -> Result<(), Refusal> {
        let damaged = |cause: &str| Refusal::new(format!("the packed calls are damaged: {cause}"));
        lines.clear();
        // After an error, the stream is of no more use.
        let before = self.0.take().filter(|_| !fresh);
        let stream = before.or_else(|| fresh.then(|| Decompress::new(false)));
        let mut stream = stream.ok_or_else(|| damaged("those before them are missing"))?;
        let bytes = BASE64_STANDARD.decode(data).map_err(|_| damaged("they are not base64"))?;
        let mut rest = &bytes[..];
        loop {
            // The stream zeroes all the room that it is given.
            let (read, written) = (stream.total_in(), lines.len());
            lines.resize(written + written.max(8 * bytes.len()).clamp(1 << 10, MOST_BYTES), 0);
            let (room, total) = (&mut lines[written..], stream.total_out());
            let done = stream.decompress(rest, room, FlushDecompress::None);
            let made = (stream.total_out() - total) as usize;
            let is_full = made == room.len();
            lines.truncate(written + made);
            rest = &rest[(stream.total_in() - read) as usize..];
            if done.is_err()
                || lines.len() > MOST_BYTES
                || (made == 0 && read == stream.total_in() && !rest.is_empty())
            {
                lines.clear();
                return Err(damaged("they don't inflate to at most 8 MiB"));
            }
            if !is_full && rest.is_empty() {
                break;
            }
        }
        if !lines.ends_with(b"\n") {
            lines.clear();
            return Err(damaged("they end in the middle of a line"));
        }
        self.0 = Some(stream);
        Ok(())
    }
}
