//! What the end-to-end tests share, and the manual's Rust samples as doctests.

pub mod pages;
pub mod random;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Termination};

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/samples.rs"));

/// The files that a reader has at this line of a page: `behaviors/`, and each sample marked
/// `file=NAME`, in its latest version so far or else its first.
pub fn files_at(page: &Path, line: usize) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| (path.clone(), fs::read(pages::root().join(path)).unwrap());
    let mut files: BTreeMap<_, _> =
        pages::files_under(Path::new("behaviors")).into_iter().map(read).collect();
    for sample in pages::samples(page) {
        if let Some(name) = sample.mark("file").map(PathBuf::from)
            && (sample.line <= line || !files.contains_key(&name))
        {
            files.insert(name, sample.text.into_bytes());
        }
    }
    files
}

/// Runs a Rust sample in a scratch folder that holds those files.
pub fn run_sample<T: Termination>(page: &str, line: usize, sample: fn() -> T) {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files_at(Path::new(page), line) {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    std::env::set_current_dir(folder.path()).unwrap();
    let status = sample().report();
    std::env::set_current_dir(pages::root()).unwrap();
    assert!(status == ExitCode::SUCCESS, "the sample at {page}:{line} failed");
}
