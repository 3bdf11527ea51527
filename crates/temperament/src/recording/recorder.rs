//! The game's side of a recording.

use std::fmt;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use temperament_calls::recording::{END, Transcript};
use temperament_runtime::{Follower, World, WorldEvent, limits};

use super::ring::Ring;
use crate::output::{Claim, Output};

/// Records a world's calls, for `temperament replay` and `temperament diff`.
///
/// The game goes on calling the world as before, and calls [`Recorder::record`] once a frame.
/// The world notes its calls until the recorder is stopped or dropped.
///
/// ```
/// use temperament::{Key, Recorder, Seed, World, compile_text};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("bug.jsonl");
/// let program = compile_text("cat.npc", "action nap\narchetype Cat { decide best { nap } }")?;
/// let mut world = World::new(&program, Seed(7));
/// let mut recorder = Recorder::buffered(&mut world, 16 << 20);
/// let cat = world.spawn("Cat", Key(1))?;
/// for _ in 0..60 {
///     world.advance(1.0 / 60.0)?;
///     world.decide(cat)?;
///     recorder.record(&mut world)?;
/// }
/// recorder.save(&mut world, path)?;
/// # Ok(())
/// # }
/// ```
pub struct Recorder {
    sink: Sink,
    /// The lines that the sink has yet to take.
    transcript: Transcript,
    /// How far the world has advanced since recording began.
    ticks: u64,
    /// None once the recording has ended.
    reader: Option<Follower>,
}

enum Sink {
    /// With its canonical path.
    File(Claim, PathBuf),
    Buffer(Ring),
    /// Calls were lost, for this reason, so later ones would not replay.
    Broken(String),
}

impl Recorder {
    /// Records everything from now on to a file. If the game crashes, the file replays up to the
    /// last [`Recorder::record`].
    ///
    /// An earlier recording there is replaced. Any other file is refused, and so is one that another
    /// recorder is writing.
    pub fn to_file(world: &mut World, path: impl AsRef<Path>) -> io::Result<Recorder> {
        let mut transcript = Transcript::new(world);
        transcript.header(0)?;
        transcript.checkpoint(world)?;
        let mut file = Claim::emptied(path.as_ref())?;
        file.0.write_all(&std::mem::take(&mut transcript.bytes))?;
        let sink = Sink::File(file, path.as_ref().canonicalize()?);
        Ok(Recorder { sink, transcript, ticks: 0, reader: Some(world.follow()) })
    }

    /// Keeps the last stretch of the game in about this many bytes of memory, until
    /// [`Recorder::save`] asks for it.
    ///
    /// A budget too small for four copies of the world's program and state is raised to that.
    pub fn buffered(world: &mut World, bytes: usize) -> Recorder {
        let sink = Sink::Buffer(Ring::new(bytes));
        let transcript = Transcript::new(world);
        let reader = Some(world.follow());
        let mut recorder = Recorder { sink, transcript, ticks: 0, reader };
        if let Err(error) = recorder.checkpoint_if_due(world) {
            recorder.sink = Sink::Broken(error.to_string());
        }
        recorder
    }

    /// Takes in the calls since this was last called. If the world has been replaced meanwhile, as
    /// in a rollback, the recording jumps to its present state.
    ///
    /// An error, such as a full disk, ends the recording and leaves the game alone.
    pub fn record(&mut self, world: &mut World) -> io::Result<()> {
        self.take_in(world).inspect_err(|error| {
            if !matches!(self.sink, Sink::Broken(_)) {
                self.sink = Sink::Broken(error.to_string());
            }
            self.transcript.bytes = Vec::new();
            self.reader = None;
        })
    }

    /// Writes all that is recorded so far to a file, atomically, and goes on recording. It
    /// replaces no file but an earlier recording.
    pub fn save(&mut self, world: &mut World, path: impl AsRef<Path>) -> io::Result<()> {
        self.record(world)?;
        let path = path.as_ref();
        if let Sink::File(_, own) = &self.sink
            && path.canonicalize().is_ok_and(|it| it == *own)
        {
            let cause = "it is the file that is being recorded to";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        Output::Recording.write_with(path, |copy| {
            match &mut self.sink {
                Sink::File(Claim(file), _) => {
                    let copied = file.rewind().and_then(|()| io::copy(file, copy));
                    file.seek(io::SeekFrom::End(0))?;
                    copied?;
                }
                Sink::Buffer(ring) => ring.pieces().try_for_each(|it| copy.write_all(it))?,
                Sink::Broken(cause) => return Err(ended(cause)),
            }
            copy.write_all(END)
        })
    }

    /// Takes in the last calls, and completes the file if there is one.
    pub fn stop(mut self, world: &mut World) -> io::Result<()> {
        self.record(world)?;
        self.complete()
    }

    fn take_in(&mut self, world: &mut World) -> io::Result<()> {
        if let Sink::Broken(cause) = &self.sink {
            return Err(ended(cause));
        }
        match self.reader.as_ref().and_then(|reader| world.events(reader)) {
            Some(events) => events.into_iter().try_for_each(|event| {
                if let WorldEvent::Advanced { agent: None, seconds, .. } = event {
                    self.ticks = self.ticks.saturating_add(limits::ticks(seconds));
                }
                self.transcript.event(world, event)
            })?,
            None => {
                self.reader = Some(world.follow());
                self.transcript.jump(world)?;
            }
        }
        match &mut self.sink {
            Sink::File(file, _) => file.0.write_all(&self.transcript.bytes)?,
            Sink::Buffer(ring) => ring.extend(&self.transcript.bytes),
            Sink::Broken(_) => {}
        }
        self.transcript.bytes.clear();
        self.checkpoint_if_due(world)
    }

    fn checkpoint_if_due(&mut self, world: &World) -> io::Result<()> {
        if let Sink::Buffer(ring) = &mut self.sink
            && ring.wants_checkpoint()
        {
            let mut opening = Transcript::new(world);
            opening.header(self.ticks)?;
            opening.checkpoint(world)?;
            ring.begin(&opening.bytes);
        }
        Ok(())
    }

    fn complete(&mut self) -> io::Result<()> {
        match std::mem::replace(&mut self.sink, Sink::Broken(String::new())) {
            Sink::File(mut file, _) => file.0.write_all(END).and_then(|()| file.0.sync_all()),
            _ => Ok(()),
        }
    }
}

/// Completes the file, unless the game is crashing: a replay then says that it was cut off.
impl Drop for Recorder {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = self.complete();
        }
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("seconds", &limits::seconds(self.ticks))
            .finish_non_exhaustive()
    }
}

fn ended(cause: &str) -> io::Error {
    io::Error::other(format!("the recording has ended: {cause}"))
}
