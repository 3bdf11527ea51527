//! An archetype written out with all that it inherits, and where each line comes from.

use crate::compilation::{Compilation, Options};
use crate::diagnostic::{FileId, Span};
use crate::files::Files;
use crate::inherit::{Family, Flat, FlatGroup, FlatMotive, Member, MotiveItem, Value, ValueKind};
use crate::lower::{self, Rain};
use crate::report::Report;
use crate::source::SourceKind;
use crate::suggest::{Speller, did_you_mean, listed};
use crate::syntax::ast::{
    ExprId, ExprKind, Initial, Line, MotiveLine, Name, Number, Part, TankSetting, Target, Unit,
};
use crate::syntax::{lex::lex, token};
use crate::workspace::{Loaded, Workspace};
use indexmap::IndexSet;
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
    /// The text of the archetype, its ancestors and their patches, in order, each with its title.
    authors: Vec<(Span, String)>,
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
        for author in self.family.lineage(index) {
            let it = &self.family.all[author];
            let name = &it.archetype.name;
            let row = if it.archetype.is_row { "row " } else { "" };
            self.authors.push((it.span, format!("{row}{name}")));
            self.authors
                .extend(it.patches.iter().map(|(_, span)| (*span, format!("patch of {name}"))));
        }
        self.authors.sort();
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
        for (valve, span) in valves.values() {
            let value = self.expression(span.file, valve.value);
            self.add(1, format!("valve {} = {value}", valve.name), Some(*span));
        }
        reroll.iter().for_each(|(span, _)| self.copy(1, *span));
        for member in members.values() {
            self.gap();
            match &**member {
                Member::Motive(motive) => self.motive(motive),
                Member::Group(group) => {
                    self.group(group, entries.contains_key(group.name.as_str()))
                }
            }
        }
        for line in reactions {
            let Part::Reaction(reaction) = &line.kind else { continue };
            self.gap();
            let names: Vec<_> = reaction.variables.iter().map(Name::as_str).collect();
            let names =
                if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) };
            self.block(
                1,
                self.text(reaction.header) + &names,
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
                let value = |id| self.expression(span.file, id);
                let ty = ty.map_or(String::new(), |ty| format!(": {}", self.text(ty.span)));
                let default = match variable.default {
                    None => String::new(),
                    Some(Initial::Value(id)) => format!(" = {}", value(id)),
                    Some(Initial::Roll(low, high)) => format!(" = {}..{}", value(low), value(high)),
                };
                self.add(1, format!("trait {name}{ty}{default}"), Some(*span));
            }
            ValueKind::Tank(settings) if settings.is_empty() => {
                self.add(1, format!("tank {name}"), Some(*span))
            }
            ValueKind::Tank(settings) => {
                self.block(1, format!("tank {name}"), *span, settings.iter().map(|it| it.span))
            }
            ValueKind::ItemTank(sense, settings) => self.item_tank(name, sense, *span, settings),
            ValueKind::Window(window) => {
                self.inline(format!("window {name}"), *span, &window.settings)
            }
            ValueKind::Memory(_) | ValueKind::Let(_) => self.copy(1, *span),
        }
    }

    /// Each layer may have its own name for the item, so all are given the first one's.
    fn item_tank(
        &mut self,
        name: &Name,
        sense: &Name,
        span: Span,
        settings: &[(&Target, &Line<TankSetting>)],
    ) {
        let declaration = self.text(span);
        let mut words = declaration.split(' ').skip_while(|word| *word != "for");
        let variable = words.nth(1).unwrap_or_default();
        let header = format!("tank {name} for {variable} in {sense}");
        if settings.is_empty() {
            return self.add(1, header, Some(span));
        }
        self.add(1, header + " {", Some(span));
        for (target, line) in settings {
            let text = with_variable(&self.text(line.span), target.variable.as_str(), variable);
            self.add(2, text, Some(line.span));
        }
        self.add(1, "}".into(), None);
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
                    1,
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
        let of_items = flat.values.values().filter(|it| matches!(it.kind, ValueKind::ItemTank(..)));
        let all: Vec<_> = all.chain(of_items).map(|it| it.name).collect();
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
            let mut origins: Vec<_> = origins
                .into_iter()
                .filter_map(|(author, span)| self.origin(span, Some(author)))
                .collect();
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
                MotiveItem::Line(Line { kind: MotiveLine::Stage(stage), span, .. })
                    if !stage.lines.is_empty() =>
                {
                    let header = format!("stage {}", self.text(stage.call.span));
                    self.block(2, header, *span, stage.lines.iter().map(|it| it.span))
                }
                MotiveItem::Line(line) => self.copy(2, line.span),
                MotiveItem::Weight(line) => {
                    self.add(2, format!("weights {{ {} }}", self.text(line.span)), Some(line.span))
                }
            }
        }
        self.add(1, "}".into(), None);
    }

    fn group(&mut self, group: &FlatGroup, is_entry: bool) {
        let FlatGroup { name, span, rule, members, parts, added: _, settings, is_broken: _ } =
            group;
        let decide = if is_entry { "decide " } else { "" };
        self.add(1, format!("{decide}{} {name} {{", rule.as_str()), Some(*span));
        let members =
            members.iter().filter_map(|steps| Some(steps.first()?.span.to(steps.last()?.span)));
        if parts.is_empty() {
            members.for_each(|span| self.copy(2, span));
        } else {
            let origins = parts.iter().filter_map(|(line, _)| self.origin(*line, None));
            let origins: IndexSet<_> = origins.collect();
            let parts: Vec<_> =
                parts.iter().map(|(line, id)| self.expression(line.file, *id)).collect();
            let members: Vec<_> = members.map(|span| self.text(span)).collect();
            let text = format!("    {} = {}", members.join(" : "), parts.join(" : "));
            self.lines.push((text, Vec::from_iter(origins).join("; ")));
        }
        settings.values().for_each(|line| self.copy(2, line.span));
        self.add(1, "}".into(), None);
    }

    fn block(
        &mut self,
        depth: usize,
        header: String,
        span: Span,
        lines: impl Iterator<Item = Span>,
    ) {
        self.add(depth, format!("{header} {{"), Some(span));
        lines.for_each(|line| self.copy(depth + 1, line));
        self.add(depth, "}".into(), None);
    }

    fn inline<T>(&mut self, header: String, span: Span, items: &[Line<T>]) {
        let items: Vec<_> = items.iter().map(|item| self.text(item.span)).collect();
        self.add(1, format!("{header} {{ {} }}", items.join(", ")), Some(span));
    }

    fn copy(&mut self, depth: usize, span: Span) {
        self.add(depth, self.text(span), Some(span));
    }

    fn add(&mut self, depth: usize, text: String, from: Option<Span>) {
        let origin = from.and_then(|span| self.origin(span, None));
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

    /// A cast's cell as the language writes it, and anything else as it stands.
    fn expression(&self, file: FileId, id: ExprId) -> String {
        let source = &self.loaded.sources[file];
        let is_sheet = source.kind == SourceKind::Sheet;
        match &source.ast[id].kind {
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Name(name) => name.text.clone(),
            ExprKind::Number(number) if is_sheet => literal(number),
            ExprKind::Negate(operand) if is_sheet => {
                format!("-{}", self.expression(file, *operand))
            }
            _ => self.text(source.ast[id].span),
        }
    }

    /// A rain sheet's cell is in no archetype's text, so it comes with the one that reads it.
    fn origin(&self, span: Span, reader: Option<usize>) -> Option<String> {
        let after =
            self.authors.partition_point(|(it, _)| (it.file, it.start) <= (span.file, span.start));
        let author = match self.authors[..after].last().filter(|(whole, _)| whole.contains(span)) {
            Some((_, title)) => title,
            None => &self.family.all[reader?].archetype.name.text,
        };
        let file = self.loaded.name(span.file);
        Some(format!("{author}, {file}:{}", self.loaded.sources.position(span).line))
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

fn literal(number: &Number) -> String {
    match number.unit {
        Unit::Plain => number.value.to_string(),
        Unit::Percent => percentage(number.value),
        Unit::Duration | Unit::TimeOfDay => format!("{}s", number.value),
        Unit::GameDuration => format!("{}gmin", number.value / 60.0),
    }
}

/// A tank's setting with another name for its item.
fn with_variable(setting: &str, old: &str, new: &str) -> String {
    let mut text = setting.to_owned();
    for pair in lex(setting).tokens.windows(2).rev() {
        if pair[0].kind != token::Kind::Dot && &setting[pair[1].range()] == old {
            text.replace_range(pair[1].range(), new);
        }
    }
    text
}
