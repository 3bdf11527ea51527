//! What to show about the thing under the cursor.

use super::cursor::Cursor;
use super::links::{headed, top_level};
use super::references::Links;
use super::scope::parameter_types;
use super::{Analysis, Declared, Kind, keywords};
use crate::diagnostic::Span;
use crate::lower::Builtin;
use crate::ranges;
use crate::source::{PRELUDE, Sources};
use crate::syntax::ast::Declaration;
use std::collections::BTreeSet;
use temperament_runtime::ir::Range;
use temperament_runtime::limits::MAX_NESTING;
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
        let owners = Owners::of(self);
        let owner = |it: &Declared| owners.of_span(it.span);
        let is_patch = |it: &Declared| owners.is_patch(it.span);
        let here = self.archetype_at(&owners, name);
        let ancestors =
            here.iter().flat_map(|&here| resolution.ancestors[here].iter().map(|&it| it as usize));
        let mut chain: Vec<&Declared> = Vec::new();
        for archetype in ancestors.chain(here) {
            let mut layers: Vec<_> = all.iter().filter(|it| owner(it) == Some(archetype)).collect();
            layers.sort_by_key(|it| (is_patch(it), self.precedents(it.name_span)));
            chain.extend(layers.into_iter().filter(|it| it.kind != Kind::Archetype));
        }
        if chain.is_empty() {
            let is_whole =
                |it: &&Declared| !it.is_cell() && (it.kind != Kind::Archetype || !is_patch(it));
            let own = all.iter().filter(is_whole).find(|it| it.name_span == name);
            chain.extend(own.or_else(|| {
                all.iter().find(|it| Some(it.name_span) == reference.map(|it| it.target))
            }));
        }
        let Some(&latest) = chain.last() else { return Vec::new() };

        let author = |it: &Declared| owner(it).map(|index| &resolution.archetypes[index].0);
        let origin = |it: &Declared| {
            let patch = if is_patch(it) { "a patch of " } else { "" };
            Some(format!("{patch}`{}` (`{}`)", author(it)?, self.place(it.span)))
        };
        // A tank is the sum of its declarations.
        let is_tank = matches!(latest.kind, Kind::Tank | Kind::ItemTank);
        let shown = if is_tank { &chain[..] } else { &chain[chain.len() - 1..] };
        let code = shown.iter().map(|it| match author(it).filter(|_| shown.len() > 1) {
            Some(author) => format!("{}  // {author}", signature(self.sources(), it)),
            None => signature(self.sources(), it),
        });
        let mut parts = vec![code_block(&code.collect::<Vec<_>>().join("\n"))];
        parts.extend(chain.iter().rev().find_map(|it| it.doc.clone()));
        if latest.kind == Kind::Archetype {
            let patches = all.iter().filter(|it| is_patch(it));
            parts.extend(patches.map(|it| format!("Patched at `{}`.", self.place(it.span))));
            return parts;
        }
        if here.is_some() && owner(latest) != here {
            parts.extend(origin(latest).map(|origin| format!("Inherited from {origin}.")));
        } else if is_patch(latest) && !latest.span.contains(name) {
            parts.extend(origin(latest).map(|origin| format!("Set by {origin}.")));
        } else if let [.., earlier, _] = chain[..] {
            parts.extend(
                origin(earlier).map(|origin| format!("Changes what it inherits from {origin}.")),
            );
        }
        let is_heir = |index: usize| {
            here.is_some_and(|here| resolution.ancestors[index].contains(&(here as u32)))
        };
        let heirs = all.iter().filter(|it| owner(it).is_some_and(is_heir));
        let heirs: BTreeSet<&str> = heirs.filter_map(author).map(String::as_str).collect();
        if !heirs.is_empty() {
            parts.push(format!("Changed in {}.", crate::suggest::listed(heirs)));
        }
        parts
    }

    /// How many declarations one replaces, each by way of the last.
    fn precedents(&self, name: Span) -> usize {
        let earlier = |name: &Span| self.reference(*name).map(|it| it.target);
        std::iter::successors(earlier(&name), earlier).take(MAX_NESTING).count()
    }

    /// The archetype that a name is written in, or that its test has in hand.
    fn archetype_at(&self, owners: &Owners, name: Span) -> Option<usize> {
        let in_hand = || {
            let reference = self.program.resolution.references.iter().find(|it| it.span == name)?;
            reference.archetype.map(|index| index as usize)
        };
        // A cast's heading belongs to no one row.
        let is_heading = || {
            let mut rows = top_level(&self.program.sources).filter_map(|line| match &line.kind {
                Declaration::Archetype(it) if it.is_row => Some(it),
                _ => None,
            });
            rows.any(|row| headed(row).any(|(_, heading)| heading == name))
        };
        owners.of_span(name).or_else(|| in_hand().filter(|_| !is_heading()))
    }

    /// The range of a tank, trait or memory where it is declared, written or tested, and so is no
    /// expression of the program.
    fn declared_range(&self, name: Span) -> Option<String> {
        let checked = self.program.checked()?;
        let (owner, _) =
            &checked.resolution.archetypes[self.archetype_at(&Owners::of(self), name)?];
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
        let clause = keywords::CLAUSES.iter().find(|(starts, it)| {
            it.word == word && cursor.item.first().is_some_and(|first| starts.contains(first))
        });
        let parts = match (keyword.or(clause.map(|(_, it)| it)), Builtin::named(word)) {
            (Some(keyword), _) => [code_block(keyword.example), keyword.doc.into()],
            (_, Some(builtin)) if source.text[cursor.word.end..].starts_with('(') => {
                [code_block(&builtin.usage()), builtin.doc.into()]
            }
            _ => {
                let value = keywords::VALUES
                    .iter()
                    .chain(keywords::TEST_VALUES)
                    .chain(keywords::ITEM_VALUES)
                    .chain(keywords::PICKERS)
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

/// The text of each archetype and each patch, in order, with the archetype's index.
struct Owners(Vec<(Span, usize, bool)>);

impl Owners {
    fn of(analysis: &Analysis) -> Owners {
        let archetypes = &analysis.program.resolution.archetypes;
        let patches = top_level(&analysis.program.sources).filter_map(|line| match &line.kind {
            Declaration::Patch(it) => {
                let index = archetypes.iter().position(|(name, _)| *name == it.name.text)?;
                Some((line.span, index, true))
            }
            _ => None,
        });
        let own = archetypes.iter().enumerate().map(|(index, (_, whole))| (*whole, index, false));
        let mut all: Vec<_> = own.chain(patches).collect();
        all.sort_unstable();
        Owners(all)
    }

    fn around(&self, span: Span) -> Option<&(Span, usize, bool)> {
        let after =
            self.0.partition_point(|(it, ..)| (it.file, it.start) <= (span.file, span.start));
        self.0[..after].last().filter(|(whole, ..)| whole.contains(span))
    }

    fn of_span(&self, span: Span) -> Option<usize> {
        self.around(span).map(|(_, index, _)| *index)
    }

    fn is_patch(&self, span: Span) -> bool {
        self.around(span).is_some_and(|(.., is_patch)| *is_patch)
    }
}

/// A declaration on one line.
pub(super) fn signature(sources: &Sources, declared: &Declared) -> String {
    if let Some(parents) = parents_of_row(sources, declared) {
        return format!("archetype {} extends {parents}", declared.name);
    }
    let text = match declared.kind {
        _ if declared.is_cell() => {
            let keyword = if declared.kind == Kind::Group { "ratio" } else { "trait" };
            return format!("{keyword} {} = {}", declared.name, sources.text(declared.span));
        }
        Kind::Event => {
            let source = parameter_types(sources, Kind::Event, &declared.name).pop();
            let source = source.map_or(String::new(), |sense| format!("({sense})"));
            return format!("event {}{source}", declared.name);
        }
        Kind::Action => return format!("action {}", sources.one_line(declared.span)),
        _ => sources.text(declared.span),
    };
    let header = |end: usize| {
        sources.one_line(Span { end: declared.span.start + end as u32, ..declared.span })
    };
    let is_brief =
        matches!(declared.kind, Kind::Archetype | Kind::Motive | Kind::Test | Kind::Scene)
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

fn parents_of_row(sources: &Sources, declared: &Declared) -> Option<String> {
    let is_row = declared.kind == Kind::Archetype && !sources.text(declared.span).ends_with('}');
    let mut lines = sources.get(declared.span.file).filter(|_| is_row)?.ast.declarations.iter();
    lines.find_map(|line| match &line.kind {
        Declaration::Archetype(it) if it.is_row && it.name.span == declared.name_span => {
            Some(it.parents.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", "))
        }
        _ => None,
    })
}

fn code_block(code: &str) -> String {
    format!("```npc\n{code}\n```")
}
