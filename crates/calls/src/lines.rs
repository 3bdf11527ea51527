//! Splits a stream into lines without holding more than the limit.

use std::io::{self, BufRead, Cursor, Read};

use temperament_runtime::limits::MAX_SOURCE_BYTES;

use super::{Call, Refusal};
use crate::packing::Unpacker;

/// The calls in a stream. A blank line is not a call, and is skipped. Packed lines are given and
/// numbered as if they were written out.
pub struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    number: u64,
    bytes_read: u64,
    unpacker: Unpacker,
    /// The lines of the latest `packed` one.
    unpacked: Cursor<Vec<u8>>,
}

pub struct Line {
    /// From 1.
    pub number: u64,
    pub call: Result<Call, Refusal>,
    /// False if the stream ended in the middle of it.
    pub terminated: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Lines<R> {
        Lines {
            reader,
            buffer: Vec::new(),
            number: 0,
            bytes_read: 0,
            unpacker: Unpacker::default(),
            unpacked: Cursor::default(),
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// That of the latest line, with its line end.
    pub fn text(&self) -> &[u8] {
        &self.buffer
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        loop {
            self.buffer.clear();
            self.number += 1;
            let most = (MAX_SOURCE_BYTES + "\r\n".len()) as u64;
            let was_packed = self.unpacked.read_until(b'\n', &mut self.buffer)? > 0;
            if !was_packed {
                if self.reader.by_ref().take(most).read_until(b'\n', &mut self.buffer)? == 0 {
                    return Ok(None);
                }
                self.bytes_read += self.buffer.len() as u64;
            }
            let mut terminated = self.buffer.ends_with(b"\n");
            let text = self.buffer.strip_suffix(b"\n").unwrap_or(&self.buffer);
            let text = text.strip_suffix(b"\r").unwrap_or(text);
            let call = if text.len() > MAX_SOURCE_BYTES {
                terminated = terminated || self.reader.skip_until(b'\n')? > 0;
                let limit = MAX_SOURCE_BYTES >> 20;
                Err(Refusal::new(format!("the line is over the size limit of {limit} MiB")))
            } else if text.trim_ascii().is_empty() {
                continue;
            } else {
                Call::parse(text)
            };
            let call = match call {
                Ok(Call::Packed { fresh, data }) if !was_packed => {
                    self.unpacked.set_position(0);
                    let Err(refusal) = self.unpacker.unpack(fresh, &data, self.unpacked.get_mut())
                    else {
                        self.number -= 1;
                        continue;
                    };
                    Err(refusal)
                }
                call => call,
            };
            return Ok(Some(Line { number: self.number, call, terminated }));
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<io::Result<Line>> {
        self.read().transpose()
    }
}
