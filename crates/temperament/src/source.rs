//! A program's files on disk, and the thread that follows their edits.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use temperament_compiler::{Files, Options};
use temperament_runtime::{Program, World};

use crate::report::{kept_to, program_of};
use crate::snapshot::Snapshot;
use crate::watch::{Waker, Watcher};
use crate::{Access, Contract, Diagnostic, Inspector, LoadError, Report, disk, lock};

/// What a main thread has, so that whatever loads also reloads.
const STACK_BYTES: usize = 8 << 20;

/// A program on disk: a root `.npc` file and all that it imports, or a file of built IR.
///
/// Dropping it stops its watching.
pub struct Source {
    path: PathBuf,
    program: Program,
    shared: Arc<Mutex<Shared>>,
    watching: Option<(Arc<Waker>, JoinHandle<()>)>,
    inspector: Option<Box<Inspector>>,
}

/// Locked only to move values in or out, never while compiling.
struct Shared {
    /// What the latest compilation read.
    seen: Arc<Snapshot>,
    /// The latest good program that the game hasn't taken.
    program: Option<Program>,
    /// The errors of a later edit.
    errors: Option<LoadError>,
    contract: Option<Arc<Contract>>,
    stopping: bool,
}

impl Source {
    /// Loads a program, and reads its files again only on [`reload`](Source::reload).
    pub fn load(path: impl AsRef<Path>) -> Result<Source, LoadError> {
        let path = path.as_ref().to_owned();
        let seen = Arc::new(Snapshot::default());
        let program = build(&path, &seen, None)?;
        let shared = Shared { seen, program: None, errors: None, contract: None, stopping: false };
        Ok(Source {
            path,
            program,
            shared: Arc::new(Mutex::new(shared)),
            watching: None,
            inspector: None,
        })
    }

    /// Loads a program, and compiles each later edit on another thread for [`apply`](Source::apply).
    ///
    /// It polls by itself if the system's file watcher can't be had.
    pub fn watch(path: impl AsRef<Path>) -> Result<Source, LoadError> {
        Source::load(path)?.watched_by(Watcher::system())
    }

    /// Like [`watch`](Source::watch), but reads the files every `interval`. Use it on a network
    /// drive, which may neither report an edit nor show its time promptly.
    pub fn poll(path: impl AsRef<Path>, interval: Duration) -> Result<Source, LoadError> {
        Source::load(path)?.watched_by(Watcher::polling(interval))
    }

    /// The path that it was loaded from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The program last loaded or applied. Give it to [`World::reload`] to update further worlds.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Refuses every later edit that would break the game, as it does a typo. `contract` is the text
    /// that `temperament contract` writes.
    ///
    /// It fails, and changes nothing, if that is no contract or the program already breaks it.
    pub fn set_contract(&mut self, contract: &str) -> Result<(), LoadError> {
        let contract = Contract::from_json(contract.as_bytes())
            .map_err(|cause| unreadable(Path::new("the contract"), cause))?;
        if let Err(unplaced) = kept_to(self.program.clone(), Some(&contract), &self.path) {
            return Err(build(&self.path, &Snapshot::default(), Some(&contract))
                .err()
                .unwrap_or(unplaced));
        }
        lock(&self.shared).contract = Some(Arc::new(contract));
        Ok(())
    }

    /// Lets `temperament inspect` look into the world that is given to [`apply`](Source::apply).
    pub fn inspect(&mut self, access: Access) -> std::io::Result<()> {
        self.inspector = Some(Box::new(Inspector::listen(&self.path, access)?));
        Ok(())
    }

    /// To ask whether to pause, and to name and select agents. `None` until [`inspect`](Source::inspect).
    pub fn inspector(&mut self) -> Option<&mut Inspector> {
        self.inspector.as_deref_mut()
    }

    /// Swaps in the latest edit if one has finished compiling, and reports on it. Each edit is
    /// reported once. It never waits for the disk or the compiler, so call it every frame.
    pub fn apply(&mut self, world: &mut World) -> Option<Report> {
        self.inspector.iter_mut().for_each(|inspector| inspector.update(world));
        let mut shared = lock(&self.shared);
        let built = shared.program.take().map(Ok).or_else(|| shared.errors.take().map(Err))?;
        drop(shared);
        Some(self.swap(built, world))
    }

    /// Reads and compiles the files now, on this thread, and swaps the result in if it is good.
    pub fn reload(&mut self, world: &mut World) -> Report {
        let seen = Arc::new(lock(&self.shared).seen.fresh());
        let contract = lock(&self.shared).contract.clone();
        let built = build(&self.path, &seen, contract.as_deref());
        let mut shared = lock(&self.shared);
        shared.seen = seen;
        shared.errors = None;
        // If these files are broken, a good edit that is waiting is still the last good one.
        shared.program.take_if(|_| built.is_ok());
        drop(shared);
        if let Some((waker, _)) = &self.watching {
            waker.interrupt();
        }
        self.swap(built, world)
    }

    #[doc(hidden)]
    pub fn watched_by(mut self, watcher: Watcher) -> Result<Source, LoadError> {
        let waker = watcher.waker();
        let path = self.path.clone();
        let shared = self.shared.clone();
        let thread = thread::Builder::new().name("temperament".into()).stack_size(STACK_BYTES);
        let thread = thread.spawn(move || follow(watcher, &path, &shared)).map_err(|error| {
            unreadable(&self.path, format!("no thread could be started to watch it: {error}"))
        })?;
        self.watching = Some((waker, thread));
        Ok(self)
    }

    /// How many reports `apply` has to give.
    #[doc(hidden)]
    pub fn waiting(&self) -> usize {
        let shared = lock(&self.shared);
        usize::from(shared.program.is_some()) + usize::from(shared.errors.is_some())
    }

    fn swap(&mut self, built: Result<Program, LoadError>, world: &mut World) -> Report {
        let report = match built {
            Ok(program) => {
                self.program = program;
                Report::Loaded(world.reload(&self.program))
            }
            Err(error) => Report::Failed(error),
        };
        self.inspector.iter_mut().for_each(|inspector| inspector.report(&report));
        report
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        if let Some((waker, thread)) = self.watching.take() {
            lock(&self.shared).stopping = true;
            waker.interrupt();
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = &self.path;
        let watching = &self.watching.is_some();
        f.debug_struct("Source").field("path", path).field("watching", watching).finish()
    }
}

fn follow(mut watcher: Watcher, path: &Path, shared: &Mutex<Shared>) {
    // Were the thread to die, edits would stop arriving and nothing would say why.
    let build = |files: &Snapshot| {
        let contract = lock(shared).contract.clone();
        panic::catch_unwind(AssertUnwindSafe(|| build(path, files, contract.as_deref())))
            .unwrap_or_else(|_| Err(unreadable(path, "the compiler crashed on it, which is a bug")))
    };
    loop {
        let seen = match &*lock(shared) {
            Shared { stopping: true, .. } => return,
            Shared { seen, .. } => seen.clone(),
        };
        let Some((next, built)) = watcher.rebuild(&seen, build) else { continue };
        let mut shared = lock(shared);
        // Otherwise `reload` has read the files since, and this may be older.
        if Arc::ptr_eq(&shared.seen, &seen) {
            shared.seen = Arc::new(next);
            match built {
                Ok(program) => {
                    shared.program = Some(program);
                    shared.errors = None;
                }
                Err(errors) => shared.errors = Some(errors),
            }
        }
    }
}

fn build(path: &Path, files: &Snapshot, contract: Option<&Contract>) -> Result<Program, LoadError> {
    if disk::is_built(path) {
        let bytes = files.read_stored(path).map_err(|cause| unreadable(path, cause))?;
        return kept_to(from_ron(&bytes).map_err(|cause| unreadable(path, cause))?, contract, path);
    }
    // Built IR may have been given any name.
    if !disk::is_source(path)
        && let Ok(bytes) = files.read(path)
        && let Ok(program) = from_ron(&bytes)
    {
        return kept_to(program, contract, path);
    }
    program_of(temperament_compiler::compile(path, files, Options::default()), contract)
}

fn from_ron(bytes: &[u8]) -> Result<Program, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text, as built IR is")?;
    Program::from_ron(text).map_err(|error| error.to_string())
}

fn unreadable(path: &Path, cause: impl fmt::Display) -> LoadError {
    LoadError::of(Diagnostic::unreadable(path, cause))
}
