//! Where source text comes from. The compiler itself never touches a disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The disk, a test's table or an editor's buffers.
pub trait Files {
    /// A file's bytes. An implementation refuses what isn't a regular file, and may stop reading
    /// once it has more than `limits::MAX_SOURCE_BYTES`.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The files directly in a folder, in any order. Only each path's last part is used.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// A path that is the same for every route to one file or folder, such as the canonical one.
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalize(path))
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        self.0.insert(normalize(path.as_ref()), content.into());
    }

    /// Every file's path, sorted.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.keys().cloned().collect()
    }
}

impl<P: AsRef<Path>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(entries: I) -> Self {
        let mut files = Self::default();
        for (path, content) in entries {
            files.insert(path, content);
        }
        files
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&normalize(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let folder = normalize(folder);
        let prefix = if folder == Path::new(".") { Path::new("") } else { &folder };
        let below = self.0.range(prefix.to_owned()..).map(|(path, _)| path);
        let mut below = below.take_while(|path| path.starts_with(prefix)).peekable();
        match below.peek() {
            None => Err(io::ErrorKind::NotFound.into()),
            Some(path) if *path == prefix => Err(io::ErrorKind::NotADirectory.into()),
            Some(_) => Ok(below.filter(|path| path.parent() == Some(prefix)).cloned().collect()),
        }
    }
}

/// Removes `.` and `a/..` from a path, by its text alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match (part, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = clean.pop(),
            _ => clean.push(part),
        }
    }
    if clean.as_os_str().is_empty() { PathBuf::from(".") } else { clean }
}
