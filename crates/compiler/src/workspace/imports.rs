//! Following `import`, `rain from` and `cast … from` to the files that they name.

use super::Workspace;
use super::size::Size;
use crate::compilation::Reads;
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::files::normalize;
use crate::sheet;
use crate::source::{PRELUDE, Source, SourceKind, Sources};
use crate::syntax::ast::{Ast, Cast, CastRows, Declaration, Part, Test, Text};
use crate::variation::{FIRST_EXTRA, Variation};
use rustc_hash::FxHashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files of one program.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub root: FileId,
    pub sources: Sources,
    /// The `.npc` files, each after those that it imports and before the sheets of its casts.
    pub order: Vec<FileId>,
    /// Each file's path from the root's folder, made of the imports' own words.
    pub names: FxHashMap<FileId, PathBuf>,
    /// The file that each `import` or `from` names, by the span of its path.
    pub targets: FxHashMap<Span, FileId>,
    pub miscased: Vec<(Span, String)>,
    pub skipped: Vec<(Span, String)>,
    /// About the sheets of casts, each with the span of the path that names its sheet.
    pub sheet_warnings: Vec<(Diagnostic, Span)>,
    pub reads: Reads,
    pub errors: Vec<Diagnostic>,
    /// Whether a `.npc` file or a cast is missing, so that any name might have been declared.
    pub is_partial: bool,
    pub variation: Variation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Behavior,
    Sheet,
    Folder,
}

/// A folder is a unit that imports its files, so that `n` files which all import their own folder
/// make `2n` edges and not `n * n`.
#[derive(Clone)]
pub(super) struct Unit {
    content: Content,
    imports: Option<Arc<[Import]>>,
}

#[derive(Clone)]
enum Content {
    File(Arc<Source>),
    /// With the names of all its files that are not hidden.
    Folder(PathBuf, Vec<PathBuf>),
}

pub(super) struct Import {
    role: Role,
    /// From the importer's folder.
    relative: PathBuf,
    path: PathBuf,
    /// `None` for a file of a folder.
    span: Option<Span>,
    /// The path as the disk spells it, if it is written in another case.
    recased: Option<String>,
    pub target: Result<FileId, Failure>,
}

pub(super) struct Failure {
    message: String,
    help: Option<String>,
}

impl Unit {
    pub fn file(source: Arc<Source>) -> Unit {
        Unit { content: Content::File(source), imports: None }
    }
}

impl Workspace<'_> {
    pub(crate) fn load(&mut self, path: &Path) -> Loaded {
        let root = self.root(path);
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        let mut loaded = Loaded {
            root,
            sources: Sources::default(),
            order: Vec::new(),
            names: FxHashMap::from_iter([(PRELUDE, "<prelude>".into()), (root, name)]),
            targets: FxHashMap::default(),
            miscased: Vec::new(),
            skipped: Vec::new(),
            sheet_warnings: Vec::new(),
            reads: Reads::default(),
            errors: Vec::new(),
            is_partial: false,
            variation: Variation::default(),
        };
        loaded.sources.insert(&Source::prelude());
        loaded.reads.files.insert(normalize(path));

        let mut trail = vec![(root, Span::new(root, 0..0), 0)];
        while let Some((id, blamed, next)) = trail.pop() {
            let imports = self.imports(id);
            let content = &self.cache.units[id.0 as usize].content;
            let Some(import) = imports.get(next) else {
                match content {
                    Content::File(source) => loaded.add(source),
                    Content::Folder(_, names) => {
                        let names = names.iter().filter(|name| is_misnamed(name));
                        loaded.skipped.extend(names.map(|it| (blamed, it.display().to_string())));
                    }
                }
                continue;
            };
            trail.push((id, blamed, next + 1));
            let span = import.span.unwrap_or(blamed);
            let name = &loaded.names[&id];
            let name = match content {
                Content::File(_) => beside(name, &import.relative),
                Content::Folder(..) => normalize(&name.join(&import.relative)),
            };
            if let Some(target) = loaded.follow(import, span, name) {
                trail.push((target, span, 0));
            }
        }
        let mut size = Size::default();
        loaded.sources.iter().for_each(|source| size.add(source));
        if let Some(error) = size.program_error(root) {
            loaded.errors = vec![error];
            loaded.order.clear();
        }
        crate::cast::expand(&mut loaded);
        loaded
    }

    /// Reads a file or a sheet again, under the same id.
    pub fn reread(&mut self, id: FileId) -> io::Result<Arc<Source>> {
        let Some(Unit { content: Content::File(old), .. }) = self.cache.units.get(id.0 as usize)
        else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let old = old.clone();
        let source = self.read_file(old.kind == SourceKind::Sheet, id, old.path.clone())?;
        self.cache.size.remove(&old);
        self.cache.units[id.0 as usize] = Unit::file(source.clone());
        Ok(source)
    }

    pub(super) fn open(&mut self, role: Role, path: &Path) -> io::Result<FileId> {
        let route = (role, path.to_owned());
        if let Some(&id) = self.cache.known.get(&route) {
            return Ok(id);
        }
        let identity = (role, self.files.identity(path).unwrap_or_else(|_| path.to_owned()));
        let id = match self.cache.known.get(&identity) {
            Some(&id) => id,
            None => {
                let id = FileId(self.cache.units.len() as u32);
                let content = self.read(role, id, path.to_owned())?;
                self.cache.units.push(Unit { content, imports: None });
                id
            }
        };
        self.cache.known.extend([(route, id), (identity, id)]);
        Ok(id)
    }

    pub(super) fn imports(&mut self, id: FileId) -> Arc<[Import]> {
        let unit = &self.cache.units[id.0 as usize];
        if let Some(imports) = &unit.imports {
            return imports.clone();
        }
        let imports: Arc<[Import]> = match &unit.content {
            Content::File(source) => {
                let source = source.clone();
                named_paths(&source).map(|(role, text)| self.resolve(&source, role, text)).collect()
            }
            Content::Folder(folder, names) => {
                let folder = folder.clone();
                let names = names.clone();
                let import = |relative: PathBuf| {
                    let role = Role::Behavior;
                    let path = normalize(&folder.join(&relative));
                    let target = self.open(role, &path).map_err(|cause| Failure::of(&path, &cause));
                    Import { role, relative, path, span: None, recased: None, target }
                };
                names.into_iter().filter(|name| is_behavior(name)).map(import).collect()
            }
        };
        self.cache.units[id.0 as usize].imports = Some(imports.clone());
        imports
    }

    fn read(&mut self, role: Role, id: FileId, path: PathBuf) -> io::Result<Content> {
        if role != Role::Folder {
            return self.read_file(role == Role::Sheet, id, path).map(Content::File);
        }
        let listed = self.files.list(&path)?;
        let names = listed.iter().filter_map(|path| path.file_name()).map(PathBuf::from);
        let mut names: Vec<_> = names.filter(|name| !is_hidden(name)).collect();
        names.sort();
        Ok(Content::Folder(path, names))
    }

    fn read_file(&mut self, is_sheet: bool, id: FileId, path: PathBuf) -> io::Result<Arc<Source>> {
        if let Some(error) = self.cache.size.workspace_error(id) {
            let kind = if is_sheet { SourceKind::Sheet } else { SourceKind::Unreadable };
            let mut source = Source::new(id, path, kind, String::new());
            source.errors.push(error);
            return Ok(Arc::new(source));
        }
        let bytes = self.files.read(&path)?;
        let decode = if is_sheet { sheet::decode } else { Source::behavior };
        let source = decode(id, path, &bytes);
        self.cache.size.add(&source);
        Ok(Arc::new(source))
    }

    fn resolve(&mut self, importer: &Source, mut role: Role, text: &Text) -> Import {
        // A file written on Windows must mean the same elsewhere.
        let written = text.value.replace('\\', "/");
        let relative = PathBuf::from(&written);
        let mut path = beside(&importer.path, &relative);
        let may_be_folder = role == Role::Behavior && !written.ends_with(".npc");
        if may_be_folder && (written.ends_with('/') || self.files.list(&path).is_ok()) {
            role = Role::Folder;
        }
        let mut opened = self.open(role, &path);
        // A symbolic link's imports may lie beside the file that it points to.
        if opened.is_err()
            && let Ok(real) = self.files.identity(&importer.path)
            && let Ok(id) = self.open(role, &beside(&real, &relative))
        {
            path = beside(&real, &relative);
            opened = Ok(id);
        }
        let target = opened.map_err(|cause| {
            let is_missing = cause.kind() == io::ErrorKind::NotFound;
            let help = is_missing.then(|| self.help_for_missing(&written, &path));
            Failure { help, ..Failure::of(&relative, &cause) }
        });
        let real = self.files.identity(&path).ok().filter(|_| target.is_ok());
        let recased = real.and_then(|real| recased(&written, &real));
        Import { role, relative, path, span: Some(text.span), recased, target }
    }

    fn help_for_missing(&self, written: &str, path: &Path) -> String {
        let neighbors = self.files.list(&beside(path, Path::new("."))).unwrap_or_default();
        let neighbors: Vec<_> =
            neighbors.iter().filter_map(|it| it.file_name()?.to_str()).collect();
        let (folder, name) = written.split_at(written.rfind('/').map_or(0, |slash| slash + 1));
        let completed = neighbors.iter().copied().find(|it| it.strip_suffix(".npc") == Some(name));
        match completed.or_else(|| self.speller.nearest(name, neighbors.iter().copied())) {
            Some(name) => crate::suggest::did_you_mean(&format!("\"{folder}{name}\"")),
            None => "a path starts from the folder of the file that it is written in, \
                     and its upper and lower case must match"
                .into(),
        }
    }
}

impl Loaded {
    pub fn asts(&self) -> Vec<&Ast> {
        self.order.iter().map(|&id| &self.sources[id].ast).collect()
    }

    pub fn tests(&self) -> Vec<&Test> {
        let files = self.order.iter();
        let files = files.filter(|&&id| id >= FIRST_EXTRA || !self.variation.omits_own_tests);
        let lines = files.flat_map(|&id| &self.sources[id].ast.declarations);
        let tests = lines.filter_map(|line| match &line.kind {
            Declaration::Test(test) => Some(test),
            _ => None,
        });
        tests.collect()
    }

    /// The same from any folder, and on any system.
    pub fn name(&self, id: FileId) -> String {
        self.names[&id].to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    pub fn add(&mut self, source: &Arc<Source>) {
        self.sources.insert(source);
        self.errors.extend_from_slice(&source.errors);
        if source.kind == SourceKind::Behavior {
            self.order.push(source.id);
        }
        self.is_partial |= source.kind == SourceKind::Unreadable;
    }

    /// Notes an import, and gives its target if that is new.
    fn follow(&mut self, import: &Import, span: Span, name: PathBuf) -> Option<FileId> {
        match import.role {
            Role::Folder => self.reads.folders.insert(import.path.clone()),
            Role::Behavior | Role::Sheet => self.reads.files.insert(import.path.clone()),
        };
        let target = match &import.target {
            Ok(target) => *target,
            Err(Failure { message, help }) => {
                let error = Diagnostic::error(Code::MissingFile, span, message);
                self.errors.push(Diagnostic { help: help.clone(), ..error });
                self.is_partial |= import.role != Role::Sheet;
                return None;
            }
        };
        self.miscased.extend(import.recased.clone().map(|path| (span, path)));
        if import.role != Role::Folder && import.span.is_some() {
            self.targets.insert(span, target);
        }
        let is_new = !self.names.contains_key(&target);
        self.names.entry(target).or_insert(name);
        is_new.then_some(target)
    }
}

impl Failure {
    fn of(path: &Path, cause: &io::Error) -> Failure {
        Failure {
            message: format!("can't read `{}`: {}", path.display(), reason(cause)),
            help: None,
        }
    }
}

pub(super) fn reason(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => "it doesn't exist".into(),
        io::ErrorKind::NotADirectory => "it is not a folder".into(),
        _ => cause.to_string(),
    }
}

fn named_paths(source: &Source) -> impl Iterator<Item = (Role, &Text)> {
    source.ast.declarations.iter().flat_map(|line| {
        let (import, parts) = match &line.kind {
            Declaration::Import(text) => (Some((Role::Behavior, text)), &[][..]),
            Declaration::Cast(Cast { rows: CastRows::From(text), .. }) => {
                (Some((Role::Sheet, text)), &[][..])
            }
            Declaration::Archetype(archetype) => (None, &archetype.parts[..]),
            Declaration::Patch(patch) => (None, &patch.parts[..]),
            _ => (None, &[][..]),
        };
        import.into_iter().chain(parts.iter().filter_map(|part| match &part.kind {
            Part::RainFrom(text) => Some((Role::Sheet, text)),
            _ => None,
        }))
    })
}

/// `written` with its last parts in the case that they have in `real`, if that changes it.
fn recased(written: &str, real: &Path) -> Option<String> {
    let mut parts: Vec<&str> = written.split('/').collect();
    let named = parts.iter_mut().rev().filter(|part| !matches!(**part, "" | "."));
    for (part, real) in named.zip(real.iter().rev()) {
        match real.to_str() {
            Some(real) if real.to_lowercase() == part.to_lowercase() => *part = real,
            _ => break,
        }
    }
    Some(parts.join("/")).filter(|path| path != written)
}

/// Hidden files are editors' locks and backups.
fn is_hidden(name: &Path) -> bool {
    name.as_os_str().as_encoded_bytes().starts_with(b".")
}

fn is_behavior(name: &Path) -> bool {
    name.extension().is_some_and(|extension| extension == "npc")
}

/// Notepad adds a `.txt`, which Windows then hides.
pub fn is_misnamed(name: &Path) -> bool {
    let lower = name.to_string_lossy().to_lowercase();
    !is_behavior(name) && (lower.ends_with(".npc") || lower.ends_with(".npc.txt"))
}

fn beside(file: &Path, relative: &Path) -> PathBuf {
    normalize(&file.parent().unwrap_or(file).join(relative))
}
