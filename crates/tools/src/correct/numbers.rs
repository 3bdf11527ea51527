//! A program's text with its numbers picked out, and a change to one of them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use serde::Serialize;
use temperament_compiler::{Compilation, Files, Literal, Options, Source, SourceKind, normalize};

use super::{Rewrite, compiled};
use crate::tune::Edited;
use crate::words::code;
use crate::{Error, Result};

const OPTIONS: Options =
    Options { tests: true, references: true, lints: false, shares_always: false };

#[derive(Serialize)]
pub struct Listing {
    /// As an explanation names it.
    pub file: String,
    /// Another text has another.
    pub version: String,
    pub lines: Vec<Vec<Piece>>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Piece {
    Text(String),
    Number { text: String, offset: u32, name: String },
}

pub fn listings(root: &Path, files: &dyn Files) -> Result<Vec<Listing>> {
    let compilation = compiled(root, files, OPTIONS)?;
    let literals = literals(&compilation)?;
    let listings = named(&compilation, root).map(|(file, source)| {
        let mut own: Vec<_> = literals.iter().filter(|it| it.span.file == source.id).collect();
        own.sort_by_key(|it| it.span);
        let mut own = own.into_iter().peekable();
        let line = |number| {
            let (mut rest, mut pieces) = (source.line_range(number), Vec::new());
            while let Some(literal) = own.next_if(|it| it.span.range().start < rest.end) {
                let span = literal.span.range();
                if rest.start <= span.start && span.end <= rest.end {
                    pieces.push(Piece::Text(source.text[rest.start..span.start].into()));
                    let (text, name) = (source.text[span.clone()].into(), literal.label.clone());
                    pieces.push(Piece::Number { text, offset: literal.span.start, name });
                    rest.start = span.end;
                }
            }
            pieces.push(Piece::Text(source.text[rest].into()));
            pieces
        };
        Listing {
            file,
            version: version(source),
            lines: (1..=source.line_count()).map(line).collect(),
        }
    });
    Ok(listings.collect())
}

/// The file with `typed` in place of the number that a listing has at `offset`.
pub fn with_number(
    root: &Path,
    files: &dyn Files,
    [file, listed]: [&str; 2],
    offset: u32,
    typed: &str,
) -> Result<Rewrite> {
    let compilation = compiled(root, files, OPTIONS)?;
    let Some((_, source)) = named(&compilation, root).find(|(name, _)| name == file) else {
        return Err(Error::new(format!("{} is none of the program's files", code(file))));
    };
    if version(source) != listed {
        return Err(Error::file(
            "write",
            &source.path,
            "it was saved again meanwhile, and that stays",
        ));
    }
    let is_it = |it: &Literal| (it.span.file, it.span.start) == (source.id, offset);
    let literal = literals(&compilation)?.into_iter().find(is_it);
    let literal = literal.ok_or_else(|| Error::new("no number that may change is there"))?;
    let typed = typed.trim();
    let digits = typed.strip_prefix('-').unwrap_or(typed);
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        || !digits.chars().all(|c| c.is_ascii_alphanumeric() || ".:%_".contains(c))
    {
        return Err(Error::new(format!(
            "{} is not a number such as `2.5`, `70%`, `30s` or `22:00`",
            code(typed)
        )));
    }
    let after = source.encode(&source.edited(&[(literal.span, typed.into())]));
    compiled(root, &Edited::one(files, &source.path, after.clone()), OPTIONS)?;
    Rewrite::of(files, &source.path, after)
}

fn literals(compilation: &Compilation) -> Result<Vec<Literal>> {
    compilation.literals().map_err(|error| Error::new(error.message))
}

fn named<'a>(
    compilation: &'a Compilation,
    root: &'a Path,
) -> impl Iterator<Item = (String, &'a Source)> {
    let (folder, names) =
        (root.parent().unwrap_or(root), compilation.program.iter().flat_map(|it| &it.ir().files));
    let by_path: std::collections::BTreeMap<_, _> =
        names.map(|name| (normalize(&folder.join(name)), name)).collect();
    compilation.sources.iter().filter(|it| it.kind != SourceKind::Prelude).map(move |source| {
        let name = by_path.get(&normalize(&source.path)).map(|it| (*it).clone());
        (name.unwrap_or_else(|| source.path.display().to_string()), source)
    })
}

fn version(source: &Source) -> String {
    let mut hasher = DefaultHasher::new();
    source.text.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
