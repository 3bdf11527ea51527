//! Makes a recording's calls again, in a world that runs the programs that the game ran.

pub mod as_test;
pub mod audit;
pub mod moment;
pub mod story;
pub mod trace;

use std::path::Path;

use temperament::calls::{Call, Id, Refusal};
use temperament::recording::{Reader, restore};
use temperament::{Decision, Program, Seed, World};

use crate::progress::Progress;
use crate::script::EVENTS_KEPT;
use crate::{Trouble, behaviour, situation};

/// Asking for the progress takes a system call.
const LINES_BETWEEN_LOOKS: u64 = 256;

/// A recording's calls, with a crowd's decisions given one by one.
pub struct Calls<'a> {
    path: &'a Path,
    pub reader: Reader,
    /// Of the latest call.
    pub line: u64,
    /// The last comes first.
    pending: Vec<Call>,
    progress: Progress,
}

pub struct Playback<'a> {
    pub calls: Calls<'a>,
    pub world: World,
    file: &'a Program,
}

impl<'a> Calls<'a> {
    pub fn open(path: &'a Path) -> Result<Calls<'a>, Trouble> {
        let reader = Reader::open(path).map_err(|cause| Trouble::file("replay", path, cause))?;
        Ok(Calls { path, reader, line: 1, pending: Vec::new(), progress: Progress::new("replay") })
    }

    /// `world` says who is in a crowd.
    pub fn next(&mut self, world: &World) -> Result<Option<Call>, Trouble> {
        while self.pending.is_empty() {
            let read = self.reader.next().transpose();
            let read = read.map_err(|cause| Trouble::file("replay", self.path, cause))?;
            let Some((line, call)) = read else { return Ok(None) };
            self.line = line;
            if line.is_multiple_of(LINES_BETWEEN_LOOKS) {
                self.progress.show(|| format!("{:.0}%", self.reader.progress() * 100.0));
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
    pub fn refusal(&self, cause: impl std::fmt::Display) -> Trouble {
        Trouble::file("replay", self.path, format_args!("line {}: {cause}", self.line))
    }

    pub fn cut(&self) -> Option<String> {
        self.reader.cut_after().map(|line| {
            format!("The recording is cut off after line {line}, as by a crash; it was replayed up to there.")
        })
    }
}

impl<'a> Playback<'a> {
    pub fn open(file: &'a Program, recording: &'a Path) -> Result<Playback<'a>, Trouble> {
        let mut world = World::new(file, Seed(0));
        world.keep_events(EVENTS_KEPT);
        Ok(Playback { calls: Calls::open(recording)?, world, file })
    }

    /// The next call, which has not been made yet.
    pub fn next(&mut self) -> Result<Option<Call>, Trouble> {
        self.calls.next(&self.world)
    }

    pub fn make(&mut self, call: &Call) -> Result<Option<Decision>, Trouble> {
        if let Call::Program { ir } = call {
            let recorded = Program::from_ron(ir).map_err(|cause| self.calls.refusal(cause))?;
            // The file's places are the ones that its reader can look up.
            let is_file = behaviour::changes(&recorded, self.file).is_empty();
            self.world.reload(if is_file { self.file } else { &recorded });
            return Ok(None);
        }
        let mut make = || -> Result<_, Refusal> {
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

    pub fn is_running_file(&self) -> bool {
        std::ptr::eq(self.world.program().ir(), self.file.ir())
    }

    pub fn elapsed(&self) -> f64 {
        self.calls.reader.elapsed()
    }
}

/// The one agent that a call names.
pub fn subject(call: &Call) -> Option<Id> {
    match call {
        Call::Spawn { agent, .. }
        | Call::Despawn { agent }
        | Call::See { agent, .. }
        | Call::Emit { agent, .. }
        | Call::Decide { agent, .. }
        | Call::Commit { agent, .. } => Some(*agent),
        Call::Set { agent, .. } | Call::Advance { agent, .. } => *agent,
        Call::Finish(ending) | Call::Fail(ending) => Some(ending.agent),
        _ => None,
    }
}
