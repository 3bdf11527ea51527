//! Renaming across files, heirs and table cells. A rename never changes what a program does.

use super::{Analysis, connected, identity, point};
use crate::diagnostic::{Edit, FileId, Span};
use crate::files::Files;
use crate::source::PRELUDE;
use crate::suggest::loosely;
use crate::syntax::{lex::lex, token};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

/// Some files as they would be after an edit.
struct Edited<'f> {
    files: &'f dyn Files,
    texts: FxHashMap<PathBuf, String>,
}

impl Analysis {
    /// The name at a place and its declared spelling, if it can be renamed, or else why not.
    pub fn renamable(&self, file: FileId, offset: u32) -> Result<(Span, String), String> {
        let name = self.name_at(point(file, offset)).ok_or("there is no name here")?;
        let spans = self.namesakes(name);
        let declarations = self.declarations(&spans);
        let Some(declared) = declarations.iter().find(|it| it.kind != super::Kind::Test) else {
            return Err("only a name that these files declare can be renamed".into());
        };
        if spans.iter().any(|span| span.file == PRELUDE) {
            return Err(format!("`{}` is built in", declared.name));
        }
        if spans.iter().any(|span| loosely(self.name(*span).as_str()) != loosely(&declared.name)) {
            return Err(format!(
                "write `{}` in the declaration first, where it is now left out",
                declared.name
            ));
        }
        // A line with an error may hold a use that was never resolved.
        let mut affected = self
            .programs
            .iter()
            .filter(|it| spans.iter().any(|span| it.sources.get(span.file).is_some()));
        match affected.find_map(|program| program.diagnostics.iter().find(|it| it.is_error())) {
            Some(error) => Err(format!("fix the error at {} first", self.place(error.span))),
            None => Ok((name, declared.name.clone())),
        }
    }

    /// The edits, in order, that give the name at a place a new spelling, or else why there are none.
    pub fn rename(
        &self,
        files: &dyn Files,
        file: FileId,
        offset: u32,
        new: &str,
    ) -> Result<Vec<Edit>, String> {
        let (name, _) = self.renamable(file, offset)?;
        if !matches!(lex(new).tokens[..], [word, _] if word.kind == token::Kind::Word && word.range() == (0..new.len()))
        {
            return Err(format!(
                "`{new}` can't be a name: use letters, digits and `_`, and no reserved word"
            ));
        }
        let edit = |span: Span| {
            let is_spaced = self.sources().text(span).contains(char::is_whitespace);
            let keeps_spaces = is_spaced && loosely(&new.replace('_', " ")) == loosely(new);
            Edit { span, text: if keeps_spaces { new.replace('_', " ") } else { new.into() } }
        };
        let edits: Vec<Edit> = self.namesakes(name).into_iter().map(edit).collect();

        // The surest way to find a clash or a capture is to compile the result.
        let edited = self.edited(files, &edits);
        let after = Analysis::new(&edited, &self.paths);
        let errors = |it: &Analysis| it.diagnostics().iter().filter(|it| it.is_error()).count();
        if errors(&after) > errors(self) {
            let is_new = |it: &&crate::Diagnostic| {
                it.is_error() && self.diagnostics().iter().all(|old| old.message != it.message)
            };
            let cause =
                after.diagnostics().iter().find(is_new).map_or("it is taken", |it| &it.message);
            return Err(format!("`{new}` won't do: {cause}"));
        }
        let first = edits.first().and_then(|it| after.name_at(point(it.span.file, it.span.start)));
        if first.map(|name| after.namesakes(name).len()) != Some(edits.len()) {
            return Err(format!("`{new}` won't do: it would change what another name stands for"));
        }
        Ok(edits)
    }

    /// The names that must change together with this one.
    fn namesakes(&self, name: Span) -> BTreeSet<Span> {
        let ties = self.programs.iter().flat_map(|program| program.resolution.ties.iter().copied());
        connected(name, self.links().chain(ties))
    }

    fn edited<'f>(&self, files: &'f dyn Files, edits: &[Edit]) -> Edited<'f> {
        let apply = |edits: &[Edit]| {
            let source = &self.sources()[edits[0].span.file];
            let mut text = String::new();
            let mut copied = 0;
            for edit in edits {
                text.push_str(source.text.get(copied..edit.span.range().start).unwrap_or_default());
                text.push_str(&edit.text);
                copied = edit.span.range().end;
            }
            (identity(files, &source.path), text + &source.text[copied..])
        };
        Edited {
            files,
            texts: edits.chunk_by(|a, b| a.span.file == b.span.file).map(apply).collect(),
        }
    }
}

impl Files for Edited<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.texts.get(&identity(self.files, path)) {
            Some(text) => Ok(text.clone().into_bytes()),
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
