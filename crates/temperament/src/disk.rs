//! Reading and writing files without blocking on a pipe or leaving half of one behind.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use temperament_runtime::limits::MAX_SOURCE_BYTES;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces a file's content so that a reader, or a crash, sees all of the old or all of the new.
///
/// The file keeps its permissions, and a symbolic link keeps pointing at it. A read-only file is
/// refused, as is anything that is not a plain file.
pub fn write_atomically(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> io::Result<()> {
    let path = links(path.as_ref()).pop().unwrap_or_default();
    let permissions = match fs::metadata(&path) {
        Ok(metadata) => {
            require_plain(&metadata)?;
            // A rename would succeed, but studios mark files that aren't checked out this way.
            if metadata.permissions().readonly() {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            Some(metadata.permissions())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(in_plain_words(error)),
    };
    let folder = or_current(path.parent().unwrap_or(&path));
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut draft =
        tempfile::Builder::new().make_in(folder, create).map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "its folder doesn't exist"),
            _ => in_plain_words(error),
        })?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file_mut().write_all(content.as_ref())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map_err(|failure| in_plain_words(failure.error))?;
    Ok(())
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
    let file = open(path)?;
    let limit = MAX_SOURCE_BYTES as u64;
    let length = file.metadata()?.len();
    let mut bytes = Vec::new();
    if length <= limit {
        bytes.reserve(length as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if length > limit || bytes.len() > MAX_SOURCE_BYTES {
        let cause = format!("it is over the source size limit of {} MiB", limit >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

/// Reads built IR or a save. These grow with the game, so they have no size limit.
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
