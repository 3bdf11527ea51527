//! An archetype written out with all that it inherits, and where each line comes from.

use crate::compilation::{Compilation, Options};
use crate::diagnostic::Span;
use crate::files::Files;
use crate::inherit::{Family, Flat, FlatGroup, FlatMotive, Member, MotiveItem, Value, ValueKind};
use crate::lower::{self, Rain};
use crate::report::Report;
use crate::suggest::{Speller, did_you_mean, listed};
use crate::syntax::ast::{Initial, Line, Part};
use crate::workspace::{Loaded, Workspace};
use std::collections::BTreeSet;
use std::path::Path;
use temperament_runtime::ir::Ir;
use unicode_width::UnicodeWidthStr;

/// Origins line up in this column, except after a longer line.
const WIDEST: usize = 64;

#[derive(Debug)]
pub enum ShowError {
    /// The program has errors.
    Broken(Box<Compilation>),
    UnknownArchetype {
        message: String,
        help: String,
    },
}

/// The archetype as source that extends nothing, with each line's origin in a comment.
pub fn show(root: &Path, files: &impl Files, archetype: &str) -> Result<String, ShowError> {
    let loaded = Workspace::new(files).load(root);
    let wanted: String = unicode_normalization::UnicodeNormalization::nfc(archetype).collect();
    let lowered = lower::lower(&loaded, Options::default(), Some(&wanted));
    if !loaded.errors.is_empty() || !lowered.errors.is_empty() {
        return Err(ShowError::Broken(Box::new(Compilation::new(loaded, Options::default()))));
    }
    let family = Family::new(&loaded.asts(), &Default::default(), &mut Report::default());
    let names = || family.all.iter().map(|it| it.archetype.name.as_str());
    let Some(index) = names().position(|name| name == wanted) else {
        let help = match Speller::default().nearest(&wanted, names()) {
            Some(near) => did_you_mean(near),
            None if names().count() == 0 => "this program has no archetypes".into(),
            None => format!("this program has {}", listed(names())),
        };
        return Err(ShowError::UnknownArchetype {
            message: format!("there is no archetype named `{wanted}`"),
            help,
        });
    };

    let flat = family.flatten(index, &mut Report::default());
    let mut listing =
        Listing { loaded: &loaded, family: &family, authors: Vec::new(), lines: Vec::new() };
    listing.archetype(index, &flat, &lowered.ir, &lowered.rain);
    Ok(listing.finish())
}

struct Listing<'p> {
    loaded: &'p Loaded,
    family: &'p Family<'p>,
    /// The archetype and its ancestors, in the order of their spans.
    authors: Vec<usize>,
    /// Each with its comment.
    lines: Vec<(String, String)>,
}

impl Listing<'_> {
    fn archetype(&mut self, index: usize, flat: &Flat, ir: &Ir, rain: &Rain) {
        let Flat {
            values,
            functions,
            members,
            entries,
            valves,
            reroll,
            reactions,
            rain: _,
            redeclared: _,
            gaps: _,
        } = flat;
        let relative = &self.family.all[index];
        self.authors = relative.ancestors.iter().copied().chain([index]).collect();
        self.authors.sort_by_key(|&it| self.family.all[it].span);
        let ancestors =
            relative.ancestors.iter().map(|&it| self.family.all[it].archetype.name.as_str());
        let ancestors: Vec<_> = ancestors.collect();
        let lineage = if ancestors.is_empty() {
            String::new()
        } else {
            format!("after {}", ancestors.join(", "))
        };
        self.lines.push((format!("archetype {} {{", relative.archetype.name), lineage));

        values.values().for_each(|value| self.value(value));
        functions.values().for_each(|(_, line)| self.function(line));
        self.gap();
        self.rain(ir, flat, rain);
        valves.values().for_each(|(_, span)| self.copy(1, *span));
        reroll.iter().for_each(|(span, _)| self.copy(1, *span));
        for member in members.values() {
            self.gap();
            match member {
                Member::Motive(motive) => self.motive(motive),
                Member::Group(group) => {
                    self.group(group, entries.contains_key(group.name.as_str()))
                }
            }
        }
        for line in reactions {
            let Part::Reaction(reaction) = &line.kind else { continue };
            self.gap();
            self.block(
                self.text(reaction.header),
                line.span,
                reaction.effects.iter().map(|it| it.span),
            );
        }
        self.lines.pop_if(|(text, _)| text.is_empty());
        self.lines.push(("}".into(), String::new()));
    }

    fn value(&mut self, Value { name, span, kind }: &Value) {
        match kind {
            ValueKind::Trait(variable, ty) => {
                let ast = &self.loaded.sources[span.file].ast;
                let ty = ty.map_or(String::new(), |ty| format!(": {}", self.text(ty.span)));
                let default = match variable.default {
                    None => String::new(),
                    Some(Initial::Value(id)) => format!(" = {}", self.text(ast[id].span)),
                    Some(Initial::Roll(low, high)) => {
                        format!(" = {}", self.text(ast[low].span.to(ast[high].span)))
                    }
                };
                self.add(1, format!("trait {name}{ty}{default}"), Some(*span));
            }
            ValueKind::Tank(settings) if settings.is_empty() => {
                self.add(1, format!("tank {name}"), Some(*span))
            }
            ValueKind::Tank(settings) => {
                self.block(format!("tank {name}"), *span, settings.iter().map(|it| it.span))
            }
            ValueKind::Window(window) => {
                self.inline(format!("window {name}"), *span, &window.settings)
            }
            ValueKind::Memory(_) | ValueKind::Let(_) => self.copy(1, *span),
        }
    }

    fn function(&mut self, line: &Line<Part>) {
        match &line.kind {
            Part::Curve(curve) => {
                self.inline(format!("curve {}", curve.name), line.span, &curve.points)
            }
            Part::Function(function) if !function.lets.is_empty() => {
                let text = self.text(line.span);
                let header = text.split('{').next().unwrap_or_default().trim_end().to_owned();
                let result = self.loaded.sources[line.span.file].ast[function.result].span;
                self.block(
                    header,
                    line.span,
                    function.lets.iter().map(|it| it.span).chain([result]),
                );
            }
            _ => self.copy(1, line.span),
        }
    }

    fn rain(&mut self, ir: &Ir, flat: &Flat, rain: &Rain) {
        if rain.is_empty() {
            return;
        }
        let (events, tanks): (BTreeSet<_>, BTreeSet<_>) = rain.keys().copied().unzip();
        let all = flat.values.values().filter(|it| matches!(it.kind, ValueKind::Tank(_)));
        let all: Vec<_> = all.map(|it| it.name).collect();
        let names = tanks.iter().map(|&tank| all[tank as usize].text.clone());
        let mut rows =
            vec![(["event".to_owned()].into_iter().chain(names).collect::<Vec<_>>(), Vec::new())];
        for &event in &events {
            let cells = || tanks.iter().map(|&tank| rain.get(&(event, tank)));
            let texts = cells().map(|cell| match cell {
                Some(cell) => cell.number.map_or_else(|| self.text(cell.span), percentage),
                None => String::new(),
            });
            let mut origins: Vec<_> =
                cells().flatten().map(|cell| (cell.author, cell.span)).collect();
            origins.sort_unstable();
            let mut origins: Vec<_> =
                origins.into_iter().map(|(author, span)| self.origin(author, span)).collect();
            origins.dedup();
            rows.push((
                [ir.events[event as usize].clone()].into_iter().chain(texts).collect(),
                origins,
            ));
        }
        let width =
            |column: usize| rows.iter().map(|(cells, _)| cells[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..=tanks.len()).map(width).collect();
        self.add(1, "rain {".into(), None);
        for (cells, origins) in &rows {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (text, width))| {
                let padding = " ".repeat(width - text.width());
                if column == 0 { format!("{text}{padding}") } else { format!("{padding}{text}") }
            });
            self.lines.push((
                format!("    | {} |", padded.collect::<Vec<_>>().join(" | ")),
                origins.join("; "),
            ));
        }
        self.add(1, "}".into(), None);
    }

    fn motive(&mut self, motive: &FlatMotive) {
        let targets: Vec<_> =
            motive.targets.iter().map(|it| format!("{} in {}", it.variable, it.sense)).collect();
        let targets =
            if targets.is_empty() { String::new() } else { format!(" for {}", targets.join(", ")) };
        self.add(1, format!("motive {}{targets} {{", motive.name), Some(motive.span));
        for (_, item) in motive.lines() {
            let name = item.binding().map(|binding| &binding.name.text);
            for (_, earlier) in motive.replaced.iter().filter(|(_, it)| Some(&it.name.text) == name)
            {
                let value = self.loaded.sources[earlier.name.span.file].ast[earlier.value].span;
                self.add(
                    2,
                    format!("// was: let {} = {}", earlier.name, self.text(value)),
                    Some(value),
                );
            }
            match item {
                MotiveItem::Line(line) => self.copy(2, line.span),
                MotiveItem::Weight(line) => {
                    self.add(2, format!("weights {{ {} }}", self.text(line.span)), Some(line.span))
                }
            }
        }
        self.add(1, "}".into(), None);
    }

    fn group(&mut self, group: &FlatGroup, is_entry: bool) {
        let FlatGroup { name, span, rule, members, parts, settings, is_broken: _ } = group;
        let decide = if is_entry { "decide " } else { "" };
        self.add(1, format!("{decide}{} {name} {{", rule.as_str()), Some(*span));
        let members =
            members.iter().filter_map(|steps| Some(steps.first()?.span.to(steps.last()?.span)));
        if let Some((line, parts)) = *parts {
            let ast = &self.loaded.sources[line.file].ast;
            let parts: Vec<_> = parts.iter().map(|&id| self.text(ast[id].span)).collect();
            let members: Vec<_> = members.map(|span| self.text(span)).collect();
            self.add(2, format!("{} = {}", members.join(" : "), parts.join(" : ")), Some(line));
        } else {
            members.for_each(|span| self.copy(2, span));
        }
        settings.values().for_each(|line| self.copy(2, line.span));
        self.add(1, "}".into(), None);
    }

    fn block(&mut self, header: String, span: Span, lines: impl Iterator<Item = Span>) {
        self.add(1, format!("{header} {{"), Some(span));
        lines.for_each(|line| self.copy(2, line));
        self.add(1, "}".into(), None);
    }

    fn inline<T>(&mut self, header: String, span: Span, items: &[Line<T>]) {
        let items: Vec<_> = items.iter().map(|item| self.text(item.span)).collect();
        self.add(1, format!("{header} {{ {} }}", items.join(", ")), Some(span));
    }

    fn copy(&mut self, depth: usize, span: Span) {
        self.add(depth, self.text(span), Some(span));
    }

    fn add(&mut self, depth: usize, text: String, from: Option<Span>) {
        let author = |span: Span| {
            let start = |it: Span| (it.file, it.start);
            let after =
                self.authors.partition_point(|&it| start(self.family.all[it].span) <= start(span));
            self.authors[..after].last().copied()
        };
        let origin = from.and_then(|span| Some(self.origin(author(span)?, span)));
        self.lines.push(("  ".repeat(depth) + &text, origin.unwrap_or_default()));
    }

    fn gap(&mut self) {
        if self.lines.len() > 1 && self.lines.last().is_some_and(|(text, _)| !text.is_empty()) {
            self.lines.push(Default::default());
        }
    }

    fn text(&self, span: Span) -> String {
        self.loaded.sources.one_line(span)
    }

    fn origin(&self, author: usize, span: Span) -> String {
        let file = self.loaded.name(span.file);
        let line = self.loaded.sources.position(span).line;
        format!("{}, {file}:{line}", self.family.all[author].archetype.name)
    }

    fn finish(self) -> String {
        let widths = self.lines.iter().map(|(text, _)| text.width());
        let column = widths.filter(|&width| width <= WIDEST).max().unwrap_or(0);
        let lines = self.lines.iter().map(|(text, comment)| match comment.as_str() {
            "" => format!("{text}\n"),
            _ => {
                format!("{text}{}  // {comment}\n", " ".repeat(column.saturating_sub(text.width())))
            }
        });
        lines.collect()
    }
}

/// A sheet's number, which may have been written with a decimal comma.
fn percentage(number: f64) -> String {
    let percent = (number * 1e8).round() / 1e6;
    if format!("{percent}e-2").parse() == Ok(number) {
        format!("{percent}%")
    } else {
        number.to_string()
    }
}
