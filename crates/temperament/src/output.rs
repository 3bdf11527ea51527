//! The one guard on outputs: each replaces only a file of its own kind.
//!
//! A file is known by how it begins, since its name proves nothing: a rain table and a sweep are
//! both `.csv`, and built IR and a save are both `.ron`.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use temperament_calls::Call;

use crate::disk;

/// How much of a file is looked at.
const HEAD_BYTES: u64 = 64 << 10;

/// A kind of file that Temperament writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// An HTML report.
    Page,
    BuiltIr,
    Save,
    Recording,
    /// The CSV of a run or a replay.
    Series,
    /// The CSV of a sweep.
    Sweep,
    /// The results of tests, as JUnit XML.
    Junit,
}

impl Output {
    /// Refuses a path that [`Output::write`] would refuse for what is there now, so that a command
    /// can fail before it does its work.
    pub fn check(self, path: &Path) -> io::Result<()> {
        if disk::replaceable(path)?.is_none() {
            return Ok(());
        }
        self.check_content(path, &disk::open(path)?)?;
        match self {
            Output::Recording => Claim::take(path).map(drop),
            _ => Ok(()),
        }
    }

    /// Writes a file whole or not at all.
    pub fn write(self, path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_with(path, |file| file.write_all(content.as_ref()))
    }

    pub(crate) fn write_with(
        self,
        path: &Path,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let draft = disk::Draft::new(path, fill)?;
        self.check(path)?;
        draft.replace()
    }

    fn check_content(self, path: &Path, file: &File) -> io::Result<()> {
        let mut head = Vec::new();
        file.take(HEAD_BYTES).read_to_end(&mut head)?;
        let head = String::from_utf8_lossy(&head);
        let head = head.trim_start_matches('\u{feff}').trim_start();
        // An editor may empty a file for a moment as it saves.
        let is_blank = head.is_empty() && !disk::is_source(path);
        if is_blank || self.begins(head) {
            return Ok(());
        }
        let cause = format!("it holds something other than {}; name another file", self.noun());
        Err(io::Error::new(ErrorKind::AlreadyExists, cause))
    }

    fn begins(self, head: &str) -> bool {
        let first_line = head.lines().next().unwrap_or_default();
        // Saves are edited by hand, and a spreadsheet saves with its own quotes and separators.
        let header: Vec<&str> = words(first_line).collect();
        let uncommented = head.lines().map(|line| line.split("//").next().unwrap_or_default());
        let fields: Vec<&str> = uncommented.flat_map(words).take(3).collect();
        match self {
            Output::Page => head.starts_with("<!") && head.contains("Temperament</title>"),
            Output::BuiltIr => head.contains('(') && matches!(fields[..], ["version", _, "files"]),
            Output::Save => head.contains('(') && matches!(fields[..], ["version", _, "world"]),
            Output::Recording => {
                matches!(Call::parse(first_line.as_bytes()), Ok(Call::Recording(_)))
            }
            Output::Series => header.starts_with(&["elapsed", "day", "time"]),
            Output::Sweep => header.windows(3).any(|it| {
                it == ["choice", "score", "threshold"] || it == ["least", "median", "greatest"]
            }),
            Output::Junit => head.starts_with('<') && head.contains("<testsuites"),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Output::Page => "a report",
            Output::BuiltIr => "built IR",
            Output::Save => "a save",
            Output::Recording => "a recording",
            Output::Series => "a run's series",
            Output::Sweep => "a sweep",
            Output::Junit => "a JUnit report",
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A recording's file, which others may read and no other recorder may write.
pub(crate) struct Claim(pub File);

impl Claim {
    /// Makes the file, or empties an earlier recording that nobody is writing.
    pub fn emptied(path: &Path) -> io::Result<Claim> {
        disk::replaceable(path)?;
        let mut claim = Claim::open(path, OpenOptions::new().create(true))?;
        Output::Recording.check_content(path, &claim.0)?;
        claim.0.set_len(0)?;
        io::Seek::rewind(&mut claim.0)?;
        Ok(claim)
    }

    fn take(path: &Path) -> io::Result<Claim> {
        Claim::open(path, &mut OpenOptions::new())
    }

    fn open(path: &Path, options: &mut OpenOptions) -> io::Result<Claim> {
        let taken = || io::Error::new(ErrorKind::ResourceBusy, "another recorder is writing to it");
        // A lock on Windows would keep readers out too.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(options, FILE_SHARE_READ);
        let file = options.read(true).write(true).open(path).map_err(|error| match error {
            #[cfg(windows)]
            _ if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => taken(),
            _ => disk::creation_in_plain_words(error),
        })?;
        // A drive that has no locks can still be recorded to.
        #[cfg(not(windows))]
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(taken());
        }
        Ok(Claim(file))
    }
}

impl Write for Claim {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(windows)]
const FILE_SHARE_READ: u32 = 1;
#[cfg(windows)]
const ERROR_SHARING_VIOLATION: i32 = 32;

/// Closing isn't enough while a child process that is being started holds a copy.
impl Drop for Claim {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
