//! Reads a recording one call at a time, so that its length doesn't matter.

use std::io::BufRead;

use temperament_runtime::limits;

use crate::{Call, Line, Lines};

/// The calls between a recording's first and last lines, each with the number of its line. An
/// error says why the recording is unusable.
pub struct Reader<R> {
    lines: Lines<R>,
    ticks: u64,
    last_line: u64,
    is_complete: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(bytes: R) -> Result<Reader<R>, String> {
        let mut lines = Lines::new(bytes);
        let first = lines.next().ok_or("it is empty")?.map_err(|cause| cause.to_string())?;
        let begins = r#"it isn't a recording, which begins with {"call":"recording","version":2}"#;
        let header = match first.call {
            Ok(Call::Recording(header)) => header,
            Ok(_) => return Err(begins.into()),
            Err(cause) => return Err(format!("{begins} (line {}: {cause})", first.number)),
        };
        header.check().map_err(|refusal| refusal.error)?;
        let ticks = header.elapsed.map_or(0, |seconds| limits::ticks(seconds.0));
        Ok(Reader { lines, ticks, last_line: first.number, is_complete: false })
    }

    /// Seconds that the world has advanced, from the recorder's start to the latest call.
    pub fn elapsed(&self) -> f64 {
        limits::seconds(self.ticks)
    }

    pub fn bytes_read(&self) -> u64 {
        self.lines.bytes_read()
    }

    /// Once all is read: the last whole line, if the recording was cut off after it.
    pub fn cut_after(&self) -> Option<u64> {
        (!self.is_complete).then_some(self.last_line)
    }

    fn read(&mut self) -> Result<Option<(u64, Call)>, String> {
        for line in self.lines.by_ref() {
            let Line { number, call, terminated } = line.map_err(|cause| cause.to_string())?;
            let damaged = |cause: &str| Err(format!("it is damaged at line {number}: {cause}"));
            let call = match call {
                _ if self.is_complete => return damaged("it goes on after its `end`"),
                Ok(call) => call,
                Err(_) if !terminated => return Ok(None),
                Err(refusal) => return damaged(&refusal.error),
            };
            self.last_line = number;
            match call {
                Call::End {} => self.is_complete = true,
                Call::Recording(_) => return damaged("a second recording begins"),
                // A recording may come from anybody, so replaying it touches no other file.
                Call::Load { .. } | Call::Reload {} => {
                    return damaged("a recording can't read other files");
                }
                Call::Save { .. }
                | Call::Get { .. }
                | Call::Current { .. }
                | Call::Claims { .. }
                | Call::Inspector { .. }
                | Call::Faults {} => {}
                Call::Advance { agent: None, seconds, .. } => {
                    self.ticks = self.ticks.saturating_add(limits::ticks(seconds.0));
                    return Ok(Some((number, call)));
                }
                _ => return Ok(Some((number, call))),
            }
        }
        Ok(None)
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<(u64, Call), String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
