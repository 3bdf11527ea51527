//! The game's side of a recording.

use std::fmt;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use temperament_calls::Packer;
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
    /// An error is why calls were lost, after which later ones would not replay.
    recording: Result<Recording, String>,
}

struct Recording {
    transcript: Transcript<Packer<Sink>>,
    follower: Follower,
    /// How far the world has advanced since recording began.
    ticks: u64,
}

enum Sink {
    /// With its canonical path.
    File(BufWriter<Claim>, PathBuf),
    Buffer(Ring),
}

impl Recorder {
    /// Records everything from now on to a file. If the game crashes, the file replays up to the
    /// last [`Recorder::record`].
    ///
    /// An earlier recording there is replaced. Any other file is refused, and so is one that another
    /// recorder is writing.
    pub fn to_file(world: &mut World, path: impl AsRef<Path>) -> io::Result<Recorder> {
        let file = BufWriter::new(Claim::emptied(path.as_ref())?);
        let mut recording = Recording::new(world, Sink::File(file, path.as_ref().canonicalize()?));
        recording.transcript.header(0)?;
        recording.transcript.out.flush()?;
        recording.transcript.checkpoint(world)?;
        recording.transcript.out.flush()?;
        Ok(Recorder { recording: Ok(recording) })
    }

    /// Keeps the last stretch of the game in about this many bytes of memory, until
    /// [`Recorder::save`] asks for it.
    ///
    /// A budget too small for four copies of the world's program and state is raised to that.
    pub fn buffered(world: &mut World, bytes: usize) -> Recorder {
        let mut recording = Recording::new(world, Sink::Buffer(Ring::new(bytes)));
        let started = recording.checkpoint_if_due(world).map_err(|error| error.to_string());
        Recorder { recording: started.map(|()| recording) }
    }

    /// Takes in the calls since this was last called. If the world has been replaced meanwhile, as
    /// in a rollback, the recording jumps to its present state.
    ///
    /// An error, such as a full disk, ends the recording and leaves the game alone.
    pub fn record(&mut self, world: &mut World) -> io::Result<()> {
        self.live()?.take_in(world).inspect_err(|error| self.recording = Err(error.to_string()))
    }

    /// Writes all that is recorded so far to a file, atomically, and goes on recording. It
    /// replaces no file but an earlier recording.
    pub fn save(&mut self, world: &mut World, path: impl AsRef<Path>) -> io::Result<()> {
        self.record(world)?;
        let path = path.as_ref();
        let sink = &mut self.live()?.transcript.out.out;
        if let Sink::File(_, own) = sink
            && path.canonicalize().is_ok_and(|it| it == *own)
        {
            let cause = "it is the file that is being recorded to";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        Output::Recording.write_with(path, |copy| {
            match sink {
                Sink::File(file, _) => {
                    let Claim(file) = file.get_mut();
                    let copied = file.rewind().and_then(|()| io::copy(file, copy));
                    file.seek(io::SeekFrom::End(0))?;
                    copied?;
                }
                Sink::Buffer(ring) => ring.pieces().try_for_each(|it| copy.write_all(it))?,
            }
            copy.write_all(END)
        })
    }

    /// Takes in the last calls, and completes the file if there is one.
    pub fn stop(mut self, world: &mut World) -> io::Result<()> {
        self.record(world)?;
        self.complete()
    }

    fn live(&mut self) -> io::Result<&mut Recording> {
        let ended = |cause| io::Error::other(format!("the recording has ended: {cause}"));
        self.recording.as_mut().map_err(ended)
    }

    fn complete(&mut self) -> io::Result<()> {
        let recording = std::mem::replace(&mut self.recording, Err(String::new()));
        let Ok(Sink::File(mut file, _)) = recording.map(|it| it.transcript.out.out) else {
            return Ok(());
        };
        file.write_all(END)?;
        file.flush()?;
        file.get_ref().0.sync_all()
    }
}

impl Recording {
    fn new(world: &mut World, sink: Sink) -> Recording {
        Recording {
            transcript: Transcript::new(world, Packer::new(sink)),
            follower: world.follow(),
            ticks: 0,
        }
    }

    fn take_in(&mut self, world: &mut World) -> io::Result<()> {
        match world.events(&self.follower) {
            Some(events) => events.into_iter().try_for_each(|event| {
                if let WorldEvent::Advanced { agent: None, seconds, .. } = event {
                    self.ticks = self.ticks.saturating_add(limits::ticks(seconds));
                }
                self.transcript.event(world, event)
            })?,
            None => {
                self.follower = world.follow();
                self.transcript.jump(world)?;
            }
        }
        self.transcript.out.flush()?;
        self.checkpoint_if_due(world)
    }

    fn checkpoint_if_due(&mut self, world: &World) -> io::Result<()> {
        if let Sink::Buffer(ring) = &mut self.transcript.out.out
            && ring.wants_checkpoint()
        {
            let mut opening = Transcript::new(world, Packer::new(Vec::new()));
            opening.header(self.ticks)?;
            opening.out.flush()?;
            opening.checkpoint(world)?;
            opening.out.flush()?;
            ring.begin(opening.out.out);
            self.transcript.out.restart();
        }
        Ok(())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Sink::File(file, _) => return file.write(bytes),
            Sink::Buffer(ring) => ring.extend(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Sink::File(file, _) => file.flush(),
            Sink::Buffer(_) => Ok(()),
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
        let seconds = self.recording.as_ref().map(|it| limits::seconds(it.ticks));
        f.debug_struct("Recorder").field("seconds", &seconds).finish_non_exhaustive()
    }
}
