//! The editor's folders, with its unsaved text laid over the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::mem::take;
use std::path::{Path, PathBuf};

use lsp_types::{InitializeParams, Url, WorkspaceFoldersChangeEvent};
use temperament::disk;
use temperament::snapshot::Snapshot;
use temperament_compiler::editor::Project;
use temperament_compiler::{Files, normalize};

use super::places;

#[derive(Default)]
pub struct Session {
    pub project: Project,
    pub files: Overlay,
    pub renames: super::renames::Renames,
    folders: Vec<PathBuf>,
    /// Whether the project knows the disk. Searching may be slow, so a keystroke doesn't repeat it.
    knows_disk: bool,
    /// The documents that have changed since the project was told.
    edited: BTreeSet<PathBuf>,
    last_edited: Option<PathBuf>,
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

impl Session {
    pub fn new(params: &InitializeParams) -> Session {
        #[expect(deprecated, reason = "an editor without workspace folders sends only this")]
        let folders: Vec<&Url> = match &params.workspace_folders {
            Some(folders) if !folders.is_empty() => folders.iter().map(|it| &it.uri).collect(),
            _ => params.root_uri.iter().collect(),
        };
        Session { folders: folders.into_iter().map(places::path).collect(), ..Session::default() }
    }

    pub fn edit(&mut self, uri: Url, version: i32, text: String) {
        let path = places::path(&uri);
        self.edited.insert(path.clone());
        self.last_edited = Some(path.clone());
        let before =
            self.files.open.insert(self.files.key(&path), Document { uri, version, text, path });
        self.knows_disk &= before.is_some();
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
        self.knows_disk = false;
    }

    /// Not every editor reports changes on the disk, and none reports all.
    pub fn look_at_disk(&mut self) {
        self.knows_disk &= !self.files.disk.is_outdated();
    }

    /// Tells the project what has changed.
    pub fn update(&mut self) {
        let Session { project, files, folders, knows_disk, edited, last_edited, renames: _ } = self;
        let edited = take(edited);
        if std::mem::replace(knows_disk, true) {
            edited.iter().for_each(|path| project.reread(files, path));
        } else {
            files.disk = Snapshot::default();
            let open = files.open.values().filter(|it| is_behavior(&it.path));
            let mut paths = files.search(folders);
            paths.extend(open.map(|it| it.path.clone()));
            // In the order that `check` takes them in, so that both choose the same roots.
            paths.sort();
            paths.dedup();
            paths.retain(|path| files.read(path).is_ok());
            project.refresh(files, paths);
        }
        if let Some(path) = last_edited.take() {
            project.prioritize(files, &path);
        }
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
        // An editor that takes an older sheet for UTF-8 has lost letters that the disk still has.
        let is_whole = |it: &&Document| is_behavior(&it.path) || !it.text.contains('\u{FFFD}');
        match self.document(path).filter(is_whole) {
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
