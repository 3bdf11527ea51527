//! From the paths on a command line to the files and programs that they mean.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament::{Contract, disk};
use temperament_compiler::{Compilation, Files, Options, compile, is_misnamed, normalize};
use temperament_tools::correct::Rewrite;
use temperament_tools::replay::Recording;

use crate::{Error, output};

pub struct RecordingFile<'a>(pub &'a Path);

impl Recording for RecordingFile<'_> {
    fn name(&self) -> &Path {
        self.0
    }

    fn open(&self) -> io::Result<(Box<dyn BufRead + '_>, u64)> {
        let file = disk::open(self.0)?;
        let length = file.metadata()?.len();
        Ok((Box::new(BufReader::new(file)), length))
    }
}

/// Each file given, and every `.npc` file under each folder given, once each.
pub fn find(paths: &[PathBuf], files: &Snapshot) -> Result<Vec<PathBuf>, Error> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(search(path, files)?);
        } else {
            found.push(source(path, files)?);
        }
    }
    if found.is_empty() {
        let places: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
        let places = places.join(", ");
        return Err(Error::new(format!(
            "no .npc file was found in {places}; `temperament init` writes one to start from"
        )));
    }
    let mut known = BTreeSet::new();
    found.retain(|path| known.insert(files.identity(path).unwrap_or_else(|_| path.clone())));
    Ok(found)
}

/// Compiles the one file that a command was given.
pub fn compile_file(path: &Path, files: &Snapshot, options: Options) -> Result<Compilation, Error> {
    Ok(compile(&source(path, files)?, files, options))
}

/// The path as the compiler will spell it, once it is known to be readable.
pub fn source(path: &Path, files: &Snapshot) -> Result<PathBuf, Error> {
    if disk::is_built(path) {
        return Err(Error::file("use", path, "it is built IR, and this command needs source"));
    }
    // Only the disk knows where `..` leads from a linked folder.
    let plain = normalize(path);
    let real =
        path.canonicalize().ok().filter(|real| plain.canonicalize().ok().as_ref() != Some(real));
    let path = real.unwrap_or(plain);
    match files.read(&path) {
        // A file that is too large is a fault of the file, which the compiler reports.
        Err(cause) if cause.kind() != io::ErrorKind::FileTooLarge => {
            Err(Error::file("read", &path, cause))
        }
        _ => Ok(path),
    }
}

fn search(folder: &Path, files: &Snapshot) -> Result<Vec<PathBuf>, Error> {
    // Only `.gitignore` files count, so that CI finds what each designer finds.
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.ignore(false).git_global(false).git_exclude(false);
    // Inside a repository, this keeps a `.gitignore` above its top from counting.
    let real = folder.canonicalize().unwrap_or_default();
    walk.require_git(real.ancestors().any(|folder| folder.join(".git").exists()));
    let mut found = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(|cause| Error::file("search", folder, cause))?;
        if entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir()) {
            files.note_searched(&normalize(entry.path()));
            // Read so that `--watch` sees it change.
            let _ = files.read(&normalize(&entry.path().join(".gitignore")));
        } else if disk::is_source(entry.path()) && !entry.path().is_dir() {
            found.push(entry.into_path());
        } else if is_misnamed(entry.path()) {
            let path = normalize(entry.path());
            let path = path.display();
            output::notice(format_args!(
                "note: `{path}` is passed over, as its name doesn't end in `.npc`"
            ));
        }
    }
    found.sort();
    found.iter().map(|path| source(path, files)).collect()
}

/// Writes all the files or none: if one is refused, those before it are put back.
pub fn rewrite_all(rewrites: &[Rewrite]) -> Result<(), Error> {
    let Some((Rewrite { path, before, after }, rest)) = rewrites.split_first() else {
        return Ok(());
    };
    let replace = |old: &[u8], new: &[u8]| match disk::rewrite(path, old, new) {
        Ok(true) => Ok(()),
        Ok(false) => {
            Err(Error::file("write", path, "it was saved again meanwhile, and that stays"))
        }
        Err(cause) => Err(Error::file("write", path, cause)),
    };
    replace(before, after)?;
    rewrite_all(rest).map_err(|error| match replace(after, before) {
        Ok(()) => error,
        Err(second) => Error::new(format!("{error}\nan edit could not be taken back: {second}")),
    })
}

pub fn contract(path: &Path) -> Result<Contract, Error> {
    let bytes = disk::read_source(path).map_err(|cause| Error::file("read", path, cause))?;
    Contract::from_json(&bytes).map_err(|cause| Error::file("use", path, cause))
}
