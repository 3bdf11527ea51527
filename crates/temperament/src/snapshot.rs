//! The disk as one compilation saw it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use temperament_compiler::Files;

use crate::disk::{self, Listing};
use crate::lock;

/// Reads each file and folder once, and remembers the answer to compare the disk with later.
pub struct Snapshot {
    /// Relative paths start here, even if the game changes its folder.
    base: PathBuf,
    files: Mutex<BTreeMap<PathBuf, SeenFile>>,
    folders: Mutex<BTreeMap<PathBuf, SeenFolder>>,
    /// What stands in for a file that has become empty.
    earlier: BTreeMap<PathBuf, Arc<[u8]>>,
}

/// How closely to compare.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    /// Trust a file whose stamp is unchanged.
    Stamps,
    Content,
}

pub(crate) enum Difference {
    None,
    /// Something was touched or replaced, but reads the same.
    Stamps,
    Content,
}

/// An `io::Error` that can be cloned and compared.
type Answer<T> = Result<T, (ErrorKind, String)>;

#[derive(Clone)]
struct SeenFile {
    stamp: Option<Stamp>,
    content: Answer<Arc<[u8]>>,
    /// Built IR, which has a higher limit on its size.
    stored: bool,
}

#[derive(Clone)]
struct SeenFolder {
    stamp: Option<Stamp>,
    listing: Answer<Listing>,
    /// Whether a new folder inside it is a change.
    searched: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// The inode and the time of its last change, which no program can set back.
    #[cfg(unix)]
    node: (u64, i64, i64),
}

impl Default for Snapshot {
    fn default() -> Snapshot {
        Snapshot::at(std::env::current_dir().unwrap_or_default())
    }
}

impl Snapshot {
    /// Reads built IR.
    pub fn read_stored(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.file(path, true)
    }

    /// Makes a new file or folder in this one count as a change.
    pub fn note_searched(&self, folder: &Path) {
        let _ = self.folder(folder, true);
    }

    /// Whether the disk now differs from what was read. It reads only files that were touched.
    pub fn is_outdated(&self) -> bool {
        matches!(self.compare(Look::Stamps), Difference::Content)
    }

    /// A blank snapshot that sees the files exactly as they are.
    pub(crate) fn fresh(&self) -> Snapshot {
        Snapshot::at(self.base.clone())
    }

    /// A blank snapshot that takes a file that has since become empty for a save in progress.
    pub(crate) fn successor(&self) -> Snapshot {
        let last = |(path, file): (&PathBuf, &SeenFile)| {
            let content = file.content.as_ref().ok().or(self.earlier.get(path))?;
            Some((path.clone(), content.clone()))
        };
        Snapshot { earlier: lock(&self.files).iter().filter_map(last).collect(), ..self.fresh() }
    }

    pub(crate) fn compare(&self, look: Look) -> Difference {
        let mut difference = Difference::None;
        for (path, seen) in lock(&self.files).iter_mut() {
            if look == Look::Stamps && self.stamp(path) == seen.stamp {
                continue;
            }
            let last = seen.content.as_ref().ok().or(self.earlier.get(path));
            let now = self.look_at_file(path, seen.stored, last);
            if now.content != seen.content {
                return Difference::Content;
            }
            if std::mem::replace(&mut seen.stamp, now.stamp) != now.stamp {
                difference = Difference::Stamps;
            }
        }
        for (path, seen) in lock(&self.folders).iter_mut() {
            let now = self.look_at_folder(path, seen.searched);
            if !now.reads_as(seen) {
                return Difference::Content;
            }
            if std::mem::replace(&mut seen.stamp, now.stamp) != now.stamp {
                difference = Difference::Stamps;
            }
        }
        difference
    }

    /// Whether `other` read the same things and got the same answers.
    pub(crate) fn has_content_of(&self, other: &Snapshot) -> bool {
        same_maps(&lock(&self.files), &lock(&other.files), |a, b| a.content == b.content)
            && same_maps(&lock(&self.folders), &lock(&other.folders), SeenFolder::reads_as)
    }

    /// Whether a file or folder that `earlier` read was missing here.
    pub(crate) fn has_lost_part_of(&self, earlier: &Snapshot) -> bool {
        let files = lock(&earlier.files);
        let folders = lock(&earlier.folders);
        let lost_file = |(path, now): (&PathBuf, &SeenFile)| {
            now.content.is_err() && files.get(path).is_some_and(|then| then.content.is_ok())
        };
        let lost_in_folder = |(path, now): (&PathBuf, &SeenFolder)| match (
            folders.get(path).map(|then| &then.listing),
            &now.listing,
        ) {
            (Some(Ok(then)), Ok(now)) => {
                then.sources.iter().any(|name| now.sources.binary_search(name).is_err())
            }
            (Some(Ok(_)), Err(_)) => true,
            _ => false,
        };
        lock(&self.files).iter().any(lost_file) || lock(&self.folders).iter().any(lost_in_folder)
    }

    pub(crate) fn stamps_now(&self) -> Vec<Option<Stamp>> {
        let (files, folders) = self.paths();
        files.iter().chain(&folders).map(|path| self.stamp(path)).collect()
    }

    /// The absolute path of every file, and of every folder, that was asked for.
    pub(crate) fn paths(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let absolute = |path| self.base.join(path);
        let files = lock(&self.files);
        let folders = lock(&self.folders);
        (files.keys().map(absolute).collect(), folders.keys().map(absolute).collect())
    }

    fn at(base: PathBuf) -> Snapshot {
        Snapshot {
            base,
            files: Mutex::default(),
            folders: Mutex::default(),
            earlier: BTreeMap::new(),
        }
    }

    fn file(&self, path: &Path, stored: bool) -> io::Result<Arc<[u8]>> {
        let mut files = lock(&self.files);
        let look = || self.look_at_file(path, stored, self.earlier.get(path));
        recall(files.entry(path.to_owned()).or_insert_with(look).content.clone())
    }

    fn folder(&self, path: &Path, searched: bool) -> io::Result<Vec<PathBuf>> {
        let mut folders = lock(&self.folders);
        let seen =
            folders.entry(path.to_owned()).or_insert_with(|| self.look_at_folder(path, searched));
        seen.searched |= searched;
        let listing = recall(seen.listing.as_ref().map_err(Clone::clone))?;
        Ok(listing.sources.iter().chain(&listing.other_files).map(|name| path.join(name)).collect())
    }

    fn look_at_file(&self, path: &Path, stored: bool, last: Option<&Arc<[u8]>>) -> SeenFile {
        // Stamped first, so that a write during the read shows as a later change.
        let stamp = self.stamp(path);
        let read = if stored { disk::read_built } else { disk::read_source };
        let content = remember(read(&self.base.join(path))).map(|bytes| match last {
            Some(last) if bytes.is_empty() => last.clone(),
            _ => bytes.into(),
        });
        SeenFile { stamp, content, stored }
    }

    fn look_at_folder(&self, path: &Path, searched: bool) -> SeenFolder {
        let stamp = self.stamp(path);
        SeenFolder { stamp, listing: remember(disk::list(&self.base.join(path))), searched }
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = self.base.join(path).metadata().ok()?;
        Some(Stamp {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            node: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

impl Files for Snapshot {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.file(path, false)?.to_vec())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.folder(folder, false)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        let absolute = self.base.join(path);
        // The compiler won't read a second route to a file, but the link may be pointed elsewhere.
        if absolute.is_symlink() && absolute.is_file() {
            let _ = self.file(path, false);
        }
        absolute.canonicalize()
    }
}

impl SeenFolder {
    fn reads_as(&self, other: &SeenFolder) -> bool {
        match (&self.listing, &other.listing) {
            (Ok(a), Ok(b)) => a.sources == b.sources && (!self.searched || a.folders == b.folders),
            (a, b) => a.as_ref().err() == b.as_ref().err(),
        }
    }
}

fn same_maps<T>(
    a: &BTreeMap<PathBuf, T>,
    b: &BTreeMap<PathBuf, T>,
    same: impl Fn(&T, &T) -> bool,
) -> bool {
    a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
}

fn remember<T>(result: io::Result<T>) -> Answer<T> {
    result.map_err(|error| (error.kind(), error.to_string()))
}

fn recall<T>(answer: Answer<T>) -> io::Result<T> {
    answer.map_err(|(kind, cause)| io::Error::new(kind, cause))
}
