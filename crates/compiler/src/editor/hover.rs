//! What to show about the thing under the cursor.

use super::cursor::Cursor;
use super::references::Links;
use super::{Analysis, Declared, Kind, keywords};
use crate::diagnostic::Span;
use crate::lower::Builtin;
use crate::ranges;
use crate::resolution::Resolution;
use crate::source::{PRELUDE, Sources};
use std::collections::BTreeSet;
use temperament_runtime::ir::Range;
use temperament_runtime::text;

/// A declaration longer than this is shown without its block.
const LONGEST: usize = 160;

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

impl Analysis<'_> {
    /// A name's declaration, doc comment, range and origin; a keyword's meaning; or the range of an
    /// expression.
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let at = self.point(offset);
        let range = self.program.checked().and_then(|checked| ranges::hover(checked, at));
        let (span, mut parts) = match self.name_at(offset) {
            Some(name) => (name, self.about(name)),
            None => self.built_in(at).or_else(|| Some((range.as_ref()?.span, Vec::new())))?,
        };
        // For a call, the range is that of the whole call.
        let range = range.filter(|it| it.span.start == span.start || it.span.end == span.end);
        parts.extend(match range {
            Some(range) if range.ranges.len() > 1 => {
                Some(format!("Range:\n\n- {}", range.to_string().replace('\n', "\n- ")))
            }
            Some(range) => Some(format!("Range: `{range}`")),
            None => self.declared_range(span).map(|range| format!("Range: `{range}`")),
        });
        (!parts.is_empty()).then(|| Hover { span, markdown: parts.join("\n\n") })
    }

    fn about(&self, name: Span) -> Vec<String> {
        let reference = self.reference(name);
        let all = self.declarations(&Links::of(self.program).uses(name));
        let resolution = &self.program.resolution;
        let owner = |span| owner(resolution, span);
        let here = archetype_at(resolution, name);

        let ancestors =
            here.iter().flat_map(|&here| resolution.ancestors[here].iter().map(|&it| it as usize));
        let lineage = ancestors.chain(here);
        let in_lineage = lineage
            .filter_map(|archetype| all.iter().find(|it| owner(it.name_span) == Some(archetype)));
        let mut chain: Vec<&Declared> = in_lineage.collect();
        if chain.is_empty() {
            let own = all.iter().find(|it| it.name_span == name);
            chain.extend(own.or_else(|| {
                all.iter().find(|it| Some(it.name_span) == reference.map(|it| it.target))
            }));
        }
        let Some(&latest) = chain.last() else { return Vec::new() };

        let author =
            |it: &Declared| owner(it.name_span).map(|index| &resolution.archetypes[index].0);
        let origin =
            |it: &Declared| Some(format!("`{}` (`{}`)", author(it)?, self.place(it.name_span)));
        // A tank is the sum of its declarations.
        let shown = if latest.kind == Kind::Tank { &chain[..] } else { &chain[chain.len() - 1..] };
        let code = shown.iter().map(|it| match author(it).filter(|_| shown.len() > 1) {
            Some(author) => format!("{}  // {author}", signature(self.sources(), it)),
            None => signature(self.sources(), it),
        });
        let mut parts = vec![code_block(&code.collect::<Vec<_>>().join("\n"))];
        parts.extend(chain.iter().rev().find_map(|it| it.doc.clone()));
        if here.is_some() && owner(latest.name_span) != here {
            parts.extend(origin(latest).map(|origin| format!("Inherited from {origin}.")));
        } else if let [.., earlier, _] = chain[..] {
            parts.extend(
                origin(earlier).map(|origin| format!("Changes what it inherits from {origin}.")),
            );
        }
        let is_heir = |index: usize| {
            here.is_some_and(|here| resolution.ancestors[index].contains(&(here as u32)))
        };
        let heirs = all.iter().filter(|it| owner(it.name_span).is_some_and(is_heir));
        let heirs: BTreeSet<&str> = heirs.filter_map(author).map(String::as_str).collect();
        if !heirs.is_empty() {
            parts.push(format!("Changed in {}.", crate::suggest::listed(heirs)));
        }
        parts
    }

    /// The range of a tank, trait or memory where it is declared, written or tested, and so is no
    /// expression of the program.
    fn declared_range(&self, name: Span) -> Option<String> {
        let checked = self.program.checked()?;
        let (owner, _) = &checked.resolution.archetypes[archetype_at(checked.resolution, name)?];
        // An heir that differs only in numbers has the ranges of the body that it shares.
        let archetype = match checked.ir.heirs.iter().find(|heir| heir.name == *owner) {
            Some(heir) => &checked.ir.archetypes[heir.body as usize],
            None => checked.ir.archetypes.iter().find(|it| it.name == *owner)?,
        };
        let names = Links::of(self.program).uses(name);
        let slots = archetype.traits.iter().map(|it| &it.slot).chain(&archetype.memories);
        let tanks = archetype.tanks.iter().map(|tank| (tank.place, tank.range));
        let mut all = slots.map(|slot| (slot.place, slot.range)).chain(tanks);
        let (_, range) = all.find(|(place, _)| names.contains(&checked.span(*place)))?;
        let end = |bound: f64| if bound.is_finite() { text::number(bound) } else { String::new() };
        (range != Range::ANY).then(|| format!("{}..{}", end(range.low), end(range.high)))
    }

    fn built_in(&self, at: Span) -> Option<(Span, Vec<String>)> {
        let source = self.source;
        let cursor = Cursor::new(&source.text, at.start as usize)?;
        let span = Span::new(at.file, cursor.word.clone());
        let word = &source.text[cursor.word.clone()];
        let keyword = keywords::of(cursor.block())
            .iter()
            .find(|it| it.word == word)
            .filter(|_| cursor.item.is_empty());
        let parts = match (keyword, Builtin::named(word)) {
            (Some(keyword), _) => [code_block(keyword.example), keyword.doc.into()],
            (_, Some(builtin)) if source.text[cursor.word.end..].starts_with('(') => {
                [code_block(&builtin.usage()), builtin.doc.into()]
            }
            _ => {
                let value = keywords::VALUES
                    .iter()
                    .chain(keywords::TEST_VALUES)
                    .find(|it| it.word == word)?;
                [code_block(value.example), value.doc.into()]
            }
        };
        Some((span, parts.into()))
    }

    /// A file's name and a line.
    pub(super) fn place(&self, span: Span) -> String {
        let name = self.sources()[span.file].path.file_name().unwrap_or_default().display();
        format!("{name}:{}", self.sources().position(span).line)
    }
}

fn owner(resolution: &Resolution, span: Span) -> Option<usize> {
    resolution.archetypes.iter().position(|(_, whole)| whole.contains(span))
}

/// The archetype that a name is written in, or that its test has spawned.
fn archetype_at(resolution: &Resolution, name: Span) -> Option<usize> {
    let spawned =
        || Some(resolution.references.iter().find(|it| it.span == name)?.archetype? as usize);
    owner(resolution, name).or_else(spawned)
}

/// A declaration on one line.
pub(super) fn signature(sources: &Sources, declared: &Declared) -> String {
    let text = match declared.kind {
        Kind::Event => return format!("event {}", declared.name),
        Kind::Action => return format!("action {}", sources.one_line(declared.span)),
        _ => sources.text(declared.span),
    };
    let header = |end: usize| {
        sources.one_line(Span { end: declared.span.start + end as u32, ..declared.span })
    };
    let is_brief = matches!(declared.kind, Kind::Archetype | Kind::Motive | Kind::Test)
        || text.len() > 4 * LONGEST;
    match text.find('{') {
        Some(brace) if is_brief || declared.span.file == PRELUDE => header(brace),
        Some(brace) => {
            let lines =
                text[brace + 1..].lines().map(|line| line.split("//").next().unwrap_or(line));
            let items = lines.map(|line| line.trim().trim_end_matches([',', '}']).trim_end());
            let items: Vec<_> = items.filter(|item| !item.is_empty()).collect();
            let whole = format!("{} {{ {} }}", header(brace), items.join(", "));
            if whole.len() > LONGEST { header(brace) } else { whole }
        }
        None => sources.one_line(declared.span).chars().take(4 * LONGEST).collect(),
    }
}

fn code_block(code: &str) -> String {
    format!("```npc\n{code}\n```")
}
