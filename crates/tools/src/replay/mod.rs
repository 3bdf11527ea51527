//! Makes a recording's calls again, in a world that runs the programs that the game ran.

mod as_test;
mod audit;
mod moment;
mod past;
mod search;
mod story;
mod summary;

use std::io::{self, BufRead};
use std::path::Path;

use temperament_calls::recording::{Reader, restore};
use temperament_calls::{Call, Id, Refusal};
use temperament_runtime::{Agent, Decision, Key, Program, Seed, World, WorldEvent};

use crate::script::EVENTS_KEPT;
use crate::{Error, Monitor, Observer, Result, situation};
pub use as_test::{as_test, as_wish};
pub use audit::{Audit, Ran};
pub use moment::Moment;
pub use search::{Found, Wanted, When};
pub use story::{Row, story};
pub use summary::{AgentSummary, EntrySummary, Shares};

/// Lines between two reports of progress.
const REPORT_EVERY: u64 = 64;

/// A recording's bytes. They are streamed, and most jobs read them more than once.
pub trait Recording {
    /// What messages call it.
    fn name(&self) -> &Path;

    /// The bytes from the start, and about how many there are.
    fn open(&self) -> io::Result<(Box<dyn BufRead + '_>, u64)>;
}

impl Recording for Vec<u8> {
    fn name(&self) -> &Path {
        Path::new("the recording")
    }

    fn open(&self) -> io::Result<(Box<dyn BufRead + '_>, u64)> {
        Ok((Box::new(self.as_slice()), self.len() as u64))
    }
}

/// A recording's calls, with a crowd's decisions given one by one.
pub struct Calls<'a> {
    path: &'a Path,
    pub reader: Reader<Box<dyn BufRead + 'a>>,
    length: u64,
    /// Of the latest call.
    pub line: u64,
    /// The last comes first.
    pending: Vec<Call>,
    monitor: Monitor<'a>,
}

pub struct Playback<'a> {
    pub calls: Calls<'a>,
    pub world: World,
    file: &'a Program,
}

impl<'a> Calls<'a> {
    pub fn open(recording: &'a dyn Recording, monitor: Monitor<'a>) -> Result<Calls<'a>> {
        let path = recording.name();
        let (bytes, length) =
            recording.open().map_err(|cause| Error::file("replay", path, cause))?;
        let reader = Reader::new(bytes).map_err(|cause| Error::file("replay", path, cause))?;
        Ok(Calls { path, reader, length, line: 1, pending: Vec::new(), monitor })
    }

    /// `world` says who is in a crowd.
    pub fn next_call(&mut self, world: &World) -> Result<Option<Call>> {
        while self.pending.is_empty() {
            let read = self.reader.next().transpose();
            let read = read.map_err(|cause| Error::file("replay", self.path, cause))?;
            let Some((line, call)) = read else { return Ok(None) };
            self.line = line;
            if line.is_multiple_of(REPORT_EVERY) {
                self.monitor.count("replay", self.reader.bytes_read(), self.length)?;
            }
            let Call::DecideAll { entry } = call else { return Ok(Some(call)) };
            let has_it = |agent: &_| {
                let entries = world.entries(*agent).unwrap_or_default();
                entries.iter().any(|own| entry.as_ref().is_none_or(|it| it == world.name(*own)))
            };
            let mut keys: Vec<_> = world.agents().filter(has_it).map(|it| it.key().0).collect();
            keys.sort_unstable();
            self.pending
                .extend(keys.iter().rev().map(|it| situation::decide(Id(*it), entry.clone())));
        }
        Ok(self.pending.pop())
    }

    /// The latest call can't be made.
    pub fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::file("replay", self.path, format_args!("line {}: {cause}", self.line))
    }

    pub fn cut(&self) -> Option<String> {
        self.reader.cut_after().map(|line| {
            format!("The recording is cut off after line {line}, as by a crash; it was replayed up to there.")
        })
    }
}

impl<'a> Playback<'a> {
    pub fn open(
        file: &'a Program,
        recording: &'a dyn Recording,
        monitor: Monitor<'a>,
    ) -> Result<Playback<'a>> {
        let mut world = World::new(file, Seed(0));
        world.keep_events(EVENTS_KEPT);
        Ok(Playback { calls: Calls::open(recording, monitor)?, world, file })
    }

    /// The next call, which has not been made yet.
    pub fn next_call(&mut self) -> Result<Option<Call>> {
        self.calls.next_call(&self.world)
    }

    pub fn make(&mut self, call: &Call) -> Result<Option<Decision>> {
        if let Call::Program { ir } = call {
            let recorded = Program::from_ron(ir).map_err(|cause| self.calls.refusal(cause))?;
            // The file's places are the ones that its reader can look up.
            let is_file = recorded.changes_to(self.file).is_empty();
            self.world.reload(if is_file { self.file } else { &recorded });
            return Ok(None);
        }
        let mut make = || -> std::result::Result<_, Refusal> {
            let Some((key, entry)) = situation::decider(call) else {
                return call.apply(&mut self.world).map(|_| None);
            };
            let (agent, entry) = situation::find(&self.world, key, entry)?;
            Ok(Some(match call {
                Call::Commit { proposal, .. } => {
                    restore::commit(&mut self.world, agent, entry, proposal)?
                }
                _ => self.world.decide_in(agent, entry)?,
            }))
        };
        make().map_err(|cause| self.calls.refusal(cause))
    }

    /// Plays it all, and tells the observer what reaches the followed agents. What reaches the whole
    /// world is told once for each of them that is alive, and a load for each that was. A message
    /// is told for its receiver, or else for its sender.
    pub fn tell(mut self, followed: &[Key], observer: &mut dyn Observer) -> Result<()> {
        let follower = self.world.follow();
        while let Some(call) = self.next_call()? {
            let explanation = situation::decider(&call)
                .filter(|(key, _)| followed.contains(&Key(key.0)) && observer.wants_explanation())
                .and_then(|(key, entry)| situation::find(&self.world, key, entry).ok())
                .and_then(|(agent, entry)| self.world.explain(agent, entry).ok());
            let is_load = matches!(call, Call::Restore { .. });
            let before_load = if is_load { self.living(followed) } else { Vec::new() };
            self.make(&call)?;
            for event in self.world.events(&follower).unwrap_or_default() {
                let reached = match event.agent() {
                    Some(agent) if followed.contains(&agent.key()) => vec![agent],
                    Some(_) => match event {
                        WorldEvent::Delivered { from, .. } if followed.contains(&from) => {
                            self.living(&[from])
                        }
                        _ => Vec::new(),
                    },
                    None if is_load => before_load.clone(),
                    None => self.living(followed),
                };
                for agent in reached {
                    let moment = crate::Moment {
                        name: None,
                        world: &self.world,
                        agent,
                        elapsed: self.elapsed(),
                        statement: None,
                        explanation: explanation.as_ref(),
                    };
                    observer.event(moment, &event);
                }
            }
        }
        Ok(())
    }

    fn living(&self, keys: &[Key]) -> Vec<Agent> {
        keys.iter().flat_map(|key| self.world.agent(*key)).collect()
    }

    pub fn is_running_file(&self) -> bool {
        std::ptr::eq(self.world.program().ir(), self.file.ir())
    }

    pub fn elapsed(&self) -> f64 {
        self.calls.reader.elapsed()
    }
}

/// The one agent that a call names.
fn subject(call: &Call) -> Option<Id> {
    match call {
        Call::Spawn { agent, .. }
        | Call::Despawn { agent }
        | Call::See { agent, .. }
        | Call::Emit { agent, .. }
        | Call::Send { agent, .. }
        | Call::Decide { agent, .. }
        | Call::Commit { agent, .. } => Some(*agent),
        Call::Set { agent, .. } | Call::Advance { agent, .. } => *agent,
        Call::Finish(ending) | Call::Fail(ending) => Some(ending.agent),
        _ => None,
    }
}
