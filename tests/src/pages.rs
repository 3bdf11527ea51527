//! The fenced samples in README.md and docs/. The build script reads them with this file too.

use std::fs;
use std::path::{Path, PathBuf};

/// One fenced block.
pub struct Sample {
    /// The line of its opening fence, from 1.
    pub line: usize,
    pub language: String,
    /// The words after the language, such as `no_run` or `file=wolf.npc`.
    pub marks: Vec<String>,
    pub text: String,
}

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Every page, from the top of the repository.
pub fn all() -> Vec<PathBuf> {
    let is_page = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "md");
    let readme = Some(PathBuf::from("README.md")).filter(|path| root().join(path).exists());
    readme.into_iter().chain(files_under(Path::new("docs")).into_iter().filter(is_page)).collect()
}

/// Every file under a folder of the repository, in order.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root().join(folder)).into_iter().flatten() {
        let path = folder.join(entry.unwrap().file_name());
        files.extend(if root().join(&path).is_dir() { files_under(&path) } else { vec![path] });
    }
    files.sort();
    files
}

pub fn samples(page: &Path) -> Vec<Sample> {
    samples_in(&fs::read_to_string(root().join(page)).unwrap())
}

pub fn samples_in(markdown: &str) -> Vec<Sample> {
    let mut samples = Vec::new();
    let mut lines = markdown.lines().zip(1..);
    while let Some((opening, line)) = lines.next() {
        let indent = &opening[..opening.len() - opening.trim_start().len()];
        let about = opening.trim_start().trim_start_matches('`');
        let fence = &opening[indent.len()..opening.len() - about.len()];
        if fence.len() < 3 || about.contains('`') {
            continue;
        }
        let body = lines.by_ref().take_while(|(text, _)| !text.trim_start().starts_with(fence));
        let text =
            body.map(|(text, _)| text.strip_prefix(indent).unwrap_or(text).to_owned() + "\n");
        let mut words = about.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned);
        let language = words.next().unwrap_or_default();
        samples.push(Sample { line, language, marks: words.collect(), text: text.collect() });
    }
    samples
}

impl Sample {
    /// What follows `key=` among its marks.
    pub fn mark(&self, key: &str) -> Option<&str> {
        self.marks.iter().find_map(|mark| mark.strip_prefix(key)?.strip_prefix('='))
    }
}
