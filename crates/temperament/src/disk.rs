//! Reading and writing files without blocking on a pipe or leaving half of one behind.

use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use temperament_runtime::limits::{MAX_IR_BYTES, MAX_SOURCE_BYTES};
use tempfile::TempPath;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces a file's content so that a reader, or a crash, sees all of the old or all of the new.
///
/// The file keeps its permissions, and a symbolic link keeps pointing at it. A read-only file is
/// refused, as is anything that is not a plain file.
pub fn write_atomically(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> io::Result<()> {
    Draft::new(path.as_ref(), |file| file.write_all(content.as_ref()))?.replace()
}

/// Replaces a source file that was `read`, unless it has been saved again since. The newer save
/// then stays, and the answer is false.
pub fn rewrite(path: &Path, read: &[u8], content: &[u8]) -> io::Result<bool> {
    // The slow part comes first, so that no more than a rename follows the look.
    let draft = Draft::new(path, |file| file.write_all(content))?;
    match read_source(path) {
        Ok(now) if now == read => draft.replace().map(|()| true),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(false),
    }
}

/// A file's next content, complete on the disk beside it. Dropping it removes it.
pub(crate) struct Draft {
    written: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Draft> {
        let target = links(path).pop().unwrap_or_default();
        let permissions = replaceable(&target)?;
        let folder = or_current(target.parent().unwrap_or(&target));
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let made = tempfile::Builder::new().make_in(folder, create);
        let (mut file, written) = made.map_err(creation_in_plain_words)?.into_parts();
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        fill(&mut file)?;
        file.sync_all()?;
        Ok(Draft { written, target })
    }

    pub fn replace(mut self) -> io::Result<()> {
        // Unlike tempfile's `persist`, this works on Windows while a reader has the target open.
        fs::rename(&self.written, &self.target).map_err(in_plain_words)?;
        self.written.disable_cleanup(true);
        Ok(())
    }
}

/// The permissions of the file that a write would replace, if there is one.
pub(crate) fn replaceable(path: &Path) -> io::Result<Option<Permissions>> {
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(in_plain_words(error)),
    };
    require_plain(&metadata)?;
    // A rename would succeed, but studios mark files that aren't checked out this way.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    Ok(Some(metadata.permissions()))
}

/// Opens a plain file, and refuses anything else before it can block.
pub fn open(path: &Path) -> io::Result<File> {
    // Merely opening a device can have an effect.
    require_plain(&fs::metadata(path).map_err(in_plain_words)?)?;
    let mut options = OpenOptions::new();
    options.read(true);
    // The file may have been swapped for a pipe since that look.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.open(path).map_err(in_plain_words)?;
    require_plain(&file.metadata()?)?;
    Ok(file)
}

/// Reads a source file or a table, which may not pass the limit on their size.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, MAX_SOURCE_BYTES as u64, "source")
}

pub(crate) fn read_built(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, MAX_IR_BYTES as u64, "IR")
}

fn read_within(path: &Path, limit: u64, what: &str) -> io::Result<Vec<u8>> {
    let file = open(path)?;
    let length = file.metadata()?.len();
    let mut bytes = Vec::new();
    if length <= limit {
        bytes.try_reserve(length as usize + 1)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if length > limit || bytes.len() as u64 > limit {
        let cause = format!("it is over the {what} size limit of {} MiB", limit >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

/// Reads a save. These grow with the game, so they have no size limit.
pub fn read_stored(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether a path names a behaviour file.
pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "npc")
}

/// Whether a path names built IR.
pub fn is_built(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// What a folder holds, by name and in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub sources: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

pub(crate) fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in fs::read_dir(or_current(folder)).map_err(in_plain_words)? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        // Emacs locks a file with `.#wolf.npc`, and macOS leaves `._wolf.npc` on shared drives.
        if name.as_os_str().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            listing.folders.push(name);
        } else if is_source(&name) {
            listing.sources.push(name);
        } else {
            listing.other_files.push(name);
        }
    }
    listing.sources.sort();
    listing.other_files.sort();
    listing.folders.sort();
    Ok(listing)
}

/// The path, then each that it leads to as a symbolic link. The last may not exist.
pub(crate) fn links(path: &Path) -> Vec<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).collect()
}

fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn require_plain(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() {
        return Ok(());
    }
    if metadata.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder, not a file"));
    }
    #[cfg(unix)]
    let what = {
        use std::os::unix::fs::FileTypeExt;
        match metadata.file_type() {
            kind if kind.is_fifo() => "pipe",
            kind if kind.is_socket() => "socket",
            _ => "device",
        }
    };
    #[cfg(not(unix))]
    let what = "device";
    Err(io::Error::new(ErrorKind::InvalidInput, format!("it is a {what}, not a file")))
}

pub(crate) fn creation_in_plain_words(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "its folder doesn't exist"),
        _ => in_plain_words(error),
    }
}

/// Rewords the system's errors to follow "can't read `path`: ".
pub fn in_plain_words(error: io::Error) -> io::Error {
    let cause = match error.kind() {
        ErrorKind::NotFound => "it doesn't exist",
        ErrorKind::PermissionDenied => "permission was denied",
        ErrorKind::NotADirectory => "its path treats a file as a folder",
        #[cfg(unix)]
        _ if error.raw_os_error() == Some(libc::ELOOP) => "its symbolic links form a loop",
        _ => return error,
    };
    io::Error::new(error.kind(), cause)
}
