//! Renaming across files, heirs and table cells. A rename never changes what a program does.

use super::references::{Links, resolved};
use super::{Analysis, Kind, identity};
use crate::diagnostic::{Edit, Span};
use crate::files::Files;
use crate::source::PRELUDE;
use crate::suggest::loosely;
use crate::syntax::{lex::lex, token};
use crate::workspace::Workspace;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

const NO_NAME: &str = "there is no name here";

/// Some files as they would be after an edit.
struct Edited<'f> {
    files: &'f dyn Files,
    texts: FxHashMap<PathBuf, String>,
}

impl Analysis<'_> {
    /// The name at a place and its declared spelling, or else why this program forbids a rename.
    pub fn renamable(&self, offset: u32) -> Result<(Span, String), String> {
        let name = self.name_at(offset).ok_or(NO_NAME)?;
        Ok((name, self.declared_spelling(name, &Links::of(self.program))?))
    }

    /// The edits, in order, that give the name at a place a new spelling, or else why there are none.
    pub fn rename(&self, offset: u32, new: &str) -> Result<Vec<Edit>, String> {
        let name = self.name_at(offset).ok_or(NO_NAME)?;
        let (links, roots) = self.survey(name, Links::namesakes);
        self.declared_spelling(name, &links)?;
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
        let mut spans = links.namesakes(name);
        // Going back to an old name must not leave `renamed fear to fear`.
        for (_, to) in super::links::renames(self.sources()).filter(|(old, _)| old.name.text == new)
        {
            spans.remove(&to.name.span);
        }
        let edits: Vec<Edit> = spans.into_iter().map(edit).collect();
        self.try_out(&edits, &roots).map_err(|cause| format!("`{new}` won't do: {cause}"))?;
        Ok(edits)
    }

    fn declared_spelling(&self, name: Span, links: &Links) -> Result<String, String> {
        let spans = links.namesakes(name);
        let Some(declared) = self.declarations(&spans).into_iter().find(|it| it.kind != Kind::Test)
        else {
            return Err("only a name that these files declare can be renamed".into());
        };
        let declared = declared.name;
        if spans.iter().any(|span| span.file == PRELUDE) {
            return Err(format!("`{declared}` is built in"));
        }
        let written = |span: &Span| loosely(&self.sources().text(*span).nfc().collect::<String>());
        if spans.iter().any(|span| written(span) != loosely(&declared)) {
            return Err(format!(
                "write `{declared}` in the declaration first, where it is now left out"
            ));
        }
        match &links.error {
            Some(error) => Err(format!("fix the error at {} first", self.place(error.span))),
            None => Ok(declared),
        }
    }

    /// The surest way to find a clash or a capture is to compile the result.
    fn try_out(&self, edits: &[Edit], roots: &BTreeSet<usize>) -> Result<(), String> {
        let edited = self.edited(edits);
        let mut workspace = Workspace::resume(&edited, self.project.cache.clone());
        for edits in edits.chunk_by(|a, b| a.span.file == b.span.file) {
            workspace.reread(edits[0].span.file).map_err(|cause| cause.to_string())?;
        }
        let mut links = Links::default();
        for &root in roots {
            links.add(&resolved(&mut workspace, &self.project.roots[root].path));
            if let Some(error) = links.error {
                return Err(error.message);
            }
        }
        let first =
            edits.first().map(|it| Span { end: it.span.start + it.text.len() as u32, ..it.span });
        match first.map(|name| links.namesakes(name).len()) == Some(edits.len()) {
            true => Ok(()),
            false => Err("it would change what another name stands for".into()),
        }
    }

    fn edited(&self, edits: &[Edit]) -> Edited<'_> {
        let files = self.files;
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
