//! The editor's folders, with its unsaved text laid over the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use lsp_types::{InitializeParams, Url, WorkspaceFoldersChangeEvent};
use temperament::disk;
use temperament::snapshot::Snapshot;
use temperament_compiler::editor::Analysis;
use temperament_compiler::{Files, normalize};

use super::places;

#[derive(Default)]
pub struct Project {
    folders: Vec<PathBuf>,
    files: Overlay,
    /// The `.npc` files in the folders. Searching may be slow, so a keystroke doesn't repeat it.
    found: Option<Vec<PathBuf>>,
    analysis: Option<Analysis>,
}

#[derive(Default)]
pub struct Overlay {
    /// By identity.
    open: BTreeMap<PathBuf, Document>,
    disk: Snapshot,
}

pub struct Document {
    /// As the editor spells it.
    pub uri: Url,
    pub version: i32,
    pub text: String,
    path: PathBuf,
}

/// The project as it is now, analysed.
pub struct View<'p> {
    pub analysis: &'p Analysis,
    pub files: &'p Overlay,
}

impl Project {
    pub fn new(params: &InitializeParams) -> Project {
        #[expect(deprecated, reason = "an editor without workspace folders sends only this")]
        let folders: Vec<&Url> = match &params.workspace_folders {
            Some(folders) if !folders.is_empty() => folders.iter().map(|it| &it.uri).collect(),
            _ => params.root_uri.iter().collect(),
        };
        Project { folders: folders.into_iter().map(places::path).collect(), ..Project::default() }
    }

    pub fn edit(&mut self, uri: Url, version: i32, text: String) {
        let path = places::path(&uri);
        let before =
            self.files.open.insert(self.files.key(&path), Document { uri, version, text, path });
        self.analysis = None;
        if before.is_none() {
            self.forget_disk();
        }
    }

    pub fn close(&mut self, uri: &Url) {
        self.files.open.remove(&self.files.key(&places::path(uri)));
        self.forget_disk();
    }

    pub fn change_folders(&mut self, change: &WorkspaceFoldersChangeEvent) {
        let removed: Vec<_> = change.removed.iter().map(|it| places::path(&it.uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(change.added.iter().map(|it| places::path(&it.uri)));
        self.forget_disk();
    }

    pub fn forget_disk(&mut self) {
        self.found = None;
        self.analysis = None;
    }

    pub fn view(&mut self) -> View<'_> {
        let Project { folders, files, found, analysis } = self;
        let analysis = analysis.get_or_insert_with(|| {
            files.disk = Snapshot::default();
            let found = found.get_or_insert_with(|| files.search(folders));
            let open = files.open.values().filter(|it| is_behavior(&it.path)).map(|it| &it.path);
            // In the order that `check` takes them in, so that both choose the same roots.
            let mut paths: Vec<_> =
                open.chain(&*found).filter(|it| files.read(it).is_ok()).cloned().collect();
            paths.sort();
            paths.dedup();
            Analysis::new(files, &paths)
        });
        View { analysis, files }
    }
}

impl Overlay {
    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.open.get(&self.key(path))
    }

    /// A file's identity, even before it is first saved.
    fn key(&self, path: &Path) -> PathBuf {
        let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| normalize(path))
    }

    /// An open file that the search doesn't find brings its neighbours, one of which may be its root.
    fn search(&self, folders: &[PathBuf]) -> Vec<PathBuf> {
        let searched =
            folders.chunks(1).flat_map(|folder| crate::project::find(folder, &self.disk));
        let mut found: Vec<_> = searched.flatten().collect();
        let strays =
            self.open.values().filter(|it| it.path.is_absolute() && !found.contains(&it.path));
        for folder in strays.filter_map(|it| it.path.parent()).collect::<Vec<_>>() {
            let names = self.disk.list(folder).unwrap_or_default();
            let paths = names.iter().filter_map(|it| it.file_name()).map(|name| folder.join(name));
            found.extend(paths.filter(|path| disk::is_source(path)));
        }
        found
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.document(path) {
            Some(document) => Ok(document.text.clone().into_bytes()),
            None => self.disk.read(path),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut names = self.disk.list(folder)?;
        let real = self.key(folder);
        let unsaved =
            self.open.keys().filter(|path| path.parent() == Some(&real) && !path.exists());
        names.extend(unsaved.cloned());
        Ok(names)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.key(path))
    }
}

/// An untitled buffer has no extension, and is here because of its language.
fn is_behavior(path: &Path) -> bool {
    disk::is_source(path) || path.is_relative()
}
