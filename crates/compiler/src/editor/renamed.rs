//! The `renamed` line that keeps players' saves working after a rename.

use super::links::{is_stored, renames, top_level};
use super::references::Links;
use super::{Action, Analysis, Kind, outline};
use crate::diagnostic::{Edit, FileId, Span};
use crate::source::SourceKind;
use crate::syntax::ast::{Declaration, Name};

/// A name under which state is stored.
struct Stored {
    name: String,
    /// The enum of a variant, or the sense of a field.
    owner: Option<String>,
    /// The file of its first declaration, which every program that has the name reads.
    file: FileId,
}

impl Analysis<'_> {
    /// The name at a place, if renaming it would lose what a game or a save holds.
    pub fn stored_name(&self, offset: u32) -> Option<String> {
        self.stored(offset).map(|it| it.name)
    }

    /// Adds the line which says that the name at a place used to be `old`, unless it is there.
    pub fn add_renamed(&self, offset: u32, old: &str) -> Option<Action> {
        let Stored { name, owner, file } = self.stored(offset).filter(|it| it.name != old)?;
        let is_there = renames(&self.program.sources).any(|(from, _)| {
            from.name.text == old && from.owner.as_ref().map(Name::as_str) == owner.as_deref()
        });
        if is_there {
            return None;
        }
        let owner = owner.map_or(String::new(), |owner| owner + ".");
        let line = format!("renamed {owner}{old} to {owner}{name}");
        let source = &self.program.sources[file];
        let end = crate::format::line_end(&source.text);
        let last = source.text.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default();
        let is_open = !source.text.ends_with(['\n', '\r']);
        let ends_blank = source.text.ends_with(&end.repeat(2));
        let breaks =
            usize::from(is_open) + usize::from(!last.starts_with("renamed ") && !ends_blank);
        // Neovim adds an empty line to text that goes in after the last line end.
        let (at, text) = match source.text.strip_suffix(end) {
            Some(before) => (before.len(), end.repeat(breaks + 1) + &line),
            None => (source.text.len(), end.repeat(breaks) + &line + end),
        };
        let edits = vec![Edit { span: Span::new(file, at..at), text }];
        Some(Action { title: format!("Add `{line}`, to keep saved state"), edits, is_fix: true })
    }

    fn stored(&self, offset: u32) -> Option<Stored> {
        let sources = &self.program.sources;
        let namesakes = Links::of(self.program).namesakes(self.name_at(offset)?);
        let stored = self.declarations(&namesakes).into_iter().filter(|it| is_stored(it.kind));
        let first = stored.min_by_key(|it| self.reference(it.name_span).is_some())?;
        let home = &sources[first.span.file];
        let owner = outline(home)
            .into_iter()
            .find(|it| matches!(it.kind, Kind::Enum | Kind::Sense) && it.children.contains(&first));
        let file = match home.kind {
            SourceKind::Sheet => self.cast_of(home.id)?,
            SourceKind::Behavior => home.id,
            SourceKind::Prelude | SourceKind::Unreadable => return None,
        };
        Some(Stored { name: first.name, owner: owner.map(|it| it.name), file })
    }

    /// The file whose `cast` reads a sheet.
    fn cast_of(&self, sheet: FileId) -> Option<FileId> {
        let imports = &self.program.resolution.imports;
        let reads = |cast: Span| imports.iter().any(|(at, it)| *it == sheet && cast.contains(*at));
        let mut lines = top_level(&self.program.sources);
        let cast = lines.find(|it| matches!(it.kind, Declaration::Cast(_)) && reads(it.span))?;
        Some(cast.span.file)
    }
}
