//! The programs to tune, with their tests and numbers, and the same once they are edited.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use temperament_compiler::{
    Compilation, Diagnostic, FileId, Files, Findings, Options, Sources, Span, Tally, Variation,
    Workspace,
};

use super::number::{Edit, Number};
use crate::script::{self, Seeds};

/// Files that have no errors, ready to be tuned.
pub struct Project<'a> {
    paths: &'a [PathBuf],
    files: &'a dyn Files,
    extra_tests: Vec<String>,
    pub(super) roots: Vec<Compilation>,
    pub(super) sources: Sources,
    pub(super) tests: Vec<Test>,
    /// Pinned ones too.
    pub(super) numbers: Vec<Number>,
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    pub root: usize,
    pub script: usize,
    pub seeds: Seeds,
}

/// Files with some of them edited, by their identities.
pub(crate) struct Edited<'a> {
    files: &'a dyn Files,
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl<'a> Project<'a> {
    /// Takes every test of the programs among `paths`, imported ones too, since an edit to an
    /// import must not break them. `extra_tests` are texts of `test` blocks for the first program.
    ///
    /// # Errors
    /// Those of the files, and any `// tune` comment that can't be followed.
    pub fn load(
        paths: &'a [PathBuf],
        files: &'a dyn Files,
        extra_tests: &[String],
    ) -> Result<Project<'a>, Box<Findings>> {
        let mut project = Project {
            paths,
            files,
            extra_tests: extra_tests.to_vec(),
            roots: Vec::new(),
            sources: Sources::default(),
            tests: Vec::new(),
            numbers: Vec::new(),
        };
        let mut workspace = Workspace::new(files);
        let options = Options { tests: true, references: true, ..Options::default() };
        let mut tally = Tally::default();
        for (index, root) in workspace.roots(paths).iter().enumerate() {
            let mut compilation = workspace.compile(root, options);
            if index == 0 && !extra_tests.is_empty() {
                compilation = compilation.vary(&project.variation(0, &Edit::new()), options);
            }
            tally.add(&compilation);
            project.roots.push(compilation);
        }
        let mut findings = tally.findings(&BTreeSet::new());
        findings.diagnostics.retain(Diagnostic::is_error);
        if findings.diagnostics.is_empty() {
            findings.diagnostics.extend(project.gather().err().map(|error| *error));
        }
        if !findings.diagnostics.is_empty() {
            return Err(Box::new(findings));
        }
        project.sources = findings.sources;
        Ok(project)
    }

    fn gather(&mut self) -> Result<(), Box<Diagnostic>> {
        let mut known = BTreeSet::new();
        let mut numbers = BTreeMap::<Span, Number>::new();
        for (root, compilation) in self.roots.iter().enumerate() {
            // A file that several roots import has its tests played in the first.
            let mut own = BTreeMap::new();
            for (index, script) in compilation.scripts.iter().enumerate() {
                if known.insert(script.span) {
                    own.insert(script.span, self.tests.len());
                    self.tests.push(Test { root, script: index, seeds: Seeds::of(script) });
                }
            }
            for literal in compilation.literals()? {
                let tests: Vec<_> =
                    literal.tests.iter().filter_map(|it| own.get(it).copied()).collect();
                let new = Number { literal, roots: Vec::new(), tests: Vec::new() };
                let number = numbers.entry(new.literal.span).or_insert(new);
                number.roots.push(root);
                number.tests.extend(tests);
            }
        }
        self.numbers = numbers.into_values().collect();
        Ok(())
    }

    pub(super) fn script(&self, test: Test) -> &temperament_compiler::script::Script {
        &self.roots[test.root].scripts[test.script]
    }

    /// One program under an edit. No text changes, so every span keeps its meaning.
    pub(super) fn compile(&self, root: usize, edit: &Edit) -> Compilation {
        let options = Options { tests: true, ..Options::default() };
        self.roots[root].vary(&self.variation(root, edit), options)
    }

    fn variation(&self, root: usize, edit: &Edit) -> Variation {
        let numbers = edit.iter().map(|(index, amount)| (&self.numbers[*index], *amount));
        let numbers = numbers.filter(|(number, _)| number.roots.contains(&root));
        Variation {
            numbers: numbers
                .map(|(it, amount)| (it.literal.span, it.literal.spelling.value(amount)))
                .collect(),
            extra_tests: if root == 0 { self.extra_tests.clone() } else { Vec::new() },
            ..Variation::default()
        }
    }

    /// The new text of each file that an edit touches.
    pub(super) fn texts(&self, edit: &Edit) -> BTreeMap<FileId, String> {
        let mut by_file = BTreeMap::<FileId, Vec<(Span, String)>>::new();
        for (index, amount) in edit {
            let literal = &self.numbers[*index].literal;
            let replacement = (literal.span, literal.spelling.text(*amount));
            by_file.entry(literal.span.file).or_default().push(replacement);
        }
        by_file.into_iter().map(|(file, edits)| (file, self.sources[file].edited(&edits))).collect()
    }

    pub(super) fn edited(&self, edit: &Edit) -> Edited<'a> {
        let contents = self.texts(edit).into_iter().map(|(file, text)| {
            let source = &self.sources[file];
            let identity = self.files.identity(&source.path);
            (identity.unwrap_or_else(|_| source.path.clone()), source.encode(&text))
        });
        Edited { files: self.files, contents: contents.collect() }
    }

    pub(super) fn reload<'e>(&'e self, files: &'e Edited) -> Result<Project<'e>, Box<Findings>> {
        Project::load(self.paths, files, &self.extra_tests)
    }

    /// What `check` finds once an edit is written, by its code, file and line.
    pub(super) fn findings(&self, edit: &Edit) -> BTreeMap<(&'static str, PathBuf, u32), String> {
        let Findings { sources, diagnostics, .. } =
            Workspace::new(&self.edited(edit)).check(self.paths);
        let described = diagnostics.iter().map(|it| {
            let key = (it.code, sources[it.span.file].path.clone(), sources.position(it.span).line);
            (key, format!("{}: {} [{}]", script::place(&sources, it.span), it.message, it.code))
        });
        described.collect()
    }
}

impl<'a> Edited<'a> {
    pub(crate) fn one(files: &'a dyn Files, path: &Path, content: Vec<u8>) -> Edited<'a> {
        let identity = files.identity(path).unwrap_or_else(|_| path.to_owned());
        Edited { files, contents: [(identity, content)].into() }
    }
}

impl Files for Edited<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.identity(path).ok().and_then(|it| self.contents.get(&it)) {
            Some(content) => Ok(content.clone()),
            None => self.files.read(path),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.files.list(folder)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.identity(path)
    }
}
