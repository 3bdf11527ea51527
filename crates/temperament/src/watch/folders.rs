//! The system's watcher, kept on the folders that hold what was read.
//!
//! A watch on a file would die with the first save that renames another over it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Waker;
use crate::snapshot::Snapshot;
use crate::{disk, lock};

pub(super) struct Folders {
    system: RecommendedWatcher,
    // Dropped after `system`, which tells its thread to stop.
    _thread_end: ThreadEnd,
    watched: BTreeSet<PathBuf>,
    file_names: Arc<Mutex<BTreeSet<OsString>>>,
}

/// Waits for notify's thread to let go of its handler, since it can't be joined. An engine may
/// unload this library as soon as its last `Source` is gone.
struct ThreadEnd(Receiver<()>);

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        let _ = self.0.recv_timeout(Duration::from_secs(1));
    }
}

impl Folders {
    pub fn new(waker: Arc<Waker>) -> notify::Result<Folders> {
        let file_names = Arc::new(Mutex::new(BTreeSet::new()));
        let names = file_names.clone();
        let (alive, ended) = mpsc::channel();
        let handler = move |event: notify::Result<Event>| {
            let _held = &alive;
            if !event.is_ok_and(|event| is_noise(&event, &lock(&names))) {
                waker.wake();
            }
        };
        // By default, reading a file is an event too.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system = RecommendedWatcher::new(handler, config)?;
        Ok(Folders { system, _thread_end: ThreadEnd(ended), watched: BTreeSet::new(), file_names })
    }

    /// Starts every watch afresh, since one on a folder that was replaced hears nothing.
    pub fn follow(&mut self, seen: &Snapshot) -> notify::Result<()> {
        let (files, folders) = seen.paths();
        let files: Vec<_> = files.iter().flat_map(|file| disk::links(file)).collect();
        *lock(&self.file_names) =
            files.iter().filter_map(|file| Some(file.file_name()?.to_owned())).collect();
        let parents = files.iter().filter_map(|file| file.parent());
        let wanted: BTreeSet<&Path> = parents.chain(folders.iter().map(PathBuf::as_path)).collect();

        for folder in std::mem::take(&mut self.watched) {
            // This fails if the watch has died with its folder.
            let _ = self.system.unwatch(&folder);
        }
        wanted.into_iter().try_for_each(|folder| self.watch_nearest(folder))
    }

    /// A folder that doesn't exist yet is awaited from the nearest one above it that does.
    fn watch_nearest(&mut self, folder: &Path) -> notify::Result<()> {
        for folder in folder.ancestors().filter_map(|folder| folder.canonicalize().ok()) {
            if self.watched.contains(&folder) {
                break;
            }
            match self.system.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => {
                    self.watched.insert(folder);
                    break;
                }
                Err(error) if matches!(error.kind, notify::ErrorKind::PathNotFound) => {}
                Err(error) if folder.exists() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(())
    }
}

/// Writes to other files, such as a game's log beside its behaviour.
fn is_noise(event: &Event, file_names: &BTreeSet<OsString>) -> bool {
    let ours = |path: &PathBuf| path.file_name().is_some_and(|name| file_names.contains(name));
    matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any))
        && !event.paths.iter().any(ours)
}
