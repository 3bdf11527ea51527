//! Rain tables, written in place or read from a sheet, merged cell by cell.

use super::Lowering;
use super::base::Over;
use super::names::{ANY_TANK, EVENT, Symbol, Wanted};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::inherit::{Family, Flat, Ordered};
use crate::kind::Kind;
use crate::sheet;
use crate::suggest::{did_you_mean, listed, loosely};
use crate::syntax::ast::{Line, Name, Part, Table, Text};
use crate::syntax::lex::is_name;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use temperament_runtime::ir::{self, Constant, Op, Placed, Type};

/// An archetype's cells by event and tank. The tanks for each item are counted after the others.
pub(crate) type Rain = Ordered<(u32, u32), Cell>;

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub span: Span,
    pub value: Placed,
    /// The value, if it comes from a sheet.
    pub number: Option<f64>,
    /// The archetype that wrote it.
    pub author: usize,
    /// Which of the author's patches wrote it, if one did.
    patch: Option<usize>,
}

/// Tanks or events by their names as a table may write them.
pub type Loose<'a> = FxHashMap<String, Vec<(&'a str, Symbol)>>;

impl<'a> Lowering<'a> {
    pub(super) fn rain(
        &mut self,
        family: &Family<'a>,
        flat: &Flat<'a>,
        over: Option<&Over<'a>>,
        archetype: &mut ir::Archetype,
    ) -> Rain {
        let mut rain = Rain::default();
        // Those after a changed one may replace its cells.
        let is_kept =
            |line: &Line<Part>| over.is_some_and(|it| !it.changes.lines.contains(&line.span));
        let lines = &flat.rain[flat.rain.iter().take_while(|(_, line)| is_kept(line)).count()..];
        if lines.is_empty() {
            return rain;
        }
        let tanks = loose(&self.own, &ANY_TANK);
        let plain = self.own.tanks;
        for &(author, line) in lines {
            let patch =
                family.all[author].patches.iter().position(|(_, whole)| whole.contains(line.span));
            for (key, span, value) in self.rain_cells(line, &tanks) {
                let number = match (&line.kind, self.op(value.0)) {
                    (Part::RainFrom(_), Op::Constant(Constant::Number(number))) => Some(*number),
                    _ => None,
                };
                let first = rain.insert(key, Cell { span, value, number, author, patch });
                if let Some(first) =
                    first.filter(|first| (first.author, first.patch) == (author, patch))
                {
                    let event = &self.ir.events[key.0 as usize];
                    let tank = match key.1.checked_sub(plain) {
                        Some(index) => &archetype.item_tanks[index as usize].tank.name,
                        None => &archetype.tanks[key.1 as usize].name,
                    };
                    self.report.duplicate_setting(
                        &format!("the rain of `{event}` on `{tank}`"),
                        span,
                        first.span,
                    );
                }
            }
        }
        for (&(event, tank), &Cell { span, value, .. }) in &rain {
            let of_item = tank.checked_sub(plain);
            let (cells, tank) = match of_item {
                Some(tank) => {
                    self.require_source(event, &archetype.item_tanks[tank as usize], span);
                    (&mut archetype.item_rain, tank)
                }
                None => (&mut archetype.rain, tank),
            };
            let row = over.and_then(|it| it.base.cells.get(&(of_item.is_some(), event, tank)));
            cells.set(row.map_or(cells.len(), |row| *row), ir::RainCell { event, tank, value });
        }
        rain
    }

    /// Rain on an item tank goes to the level of the event's source.
    fn require_source(&mut self, event: u32, tank: &ir::ItemTank, cell: Span) {
        let source = self.vocabulary.sources.get(&event).copied();
        if source.is_some_and(|it| it.is_none_or(|sense| sense == tank.sense)) {
            return;
        }
        let event = &self.ir.events[event as usize];
        let sense = self.spell(Type::Item(tank.sense));
        let message = format!(
            "`{}` has a level for each item of `{sense}`, but `{event}` has no source of that sense",
            tank.tank.name
        );
        let help = format!("give it one, with `event {event}({sense})`, or leave this cell empty");
        self.report.add(Diagnostic::error(Code::BadSource, cell, message).with_help(help));
    }

    /// The cells of one `rain` or `rain from`, each with its event and tank.
    pub(super) fn rain_cells(
        &mut self,
        line: &'a Line<Part>,
        tanks: &Loose<'a>,
    ) -> Vec<((u32, u32), Span, Placed)> {
        let events = &mut self.vocabulary.events;
        let events = events.get_or_insert_with(|| Rc::new(loose(&self.program, &EVENT))).clone();
        match &line.kind {
            Part::Rain(table) => self.written_rain(table, tanks, &events),
            Part::RainFrom(path) => self.sheet_rain(path, tanks, &events),
            _ => Vec::new(),
        }
    }

    fn written_rain(
        &mut self,
        table: &'a Table,
        tanks: &Loose<'a>,
        events: &Loose<'a>,
    ) -> Vec<((u32, u32), Span, Placed)> {
        let context = self.context(table.span);
        let is_blank = |column: usize| {
            table.rows.iter().all(|row| row.cells.get(column).is_none_or(Option::is_none))
        };
        let columns = table.columns.iter().enumerate();
        let columns: Vec<_> = columns
            .map(|(column, name)| {
                if name.text.is_empty() && is_blank(column) {
                    None
                } else {
                    self.heading(name, tanks, &ANY_TANK)
                }
            })
            .collect();
        let mut cells = Vec::new();
        for row in &table.rows {
            let event = row.label.as_ref().and_then(|name| self.heading(name, events, &EVENT));
            for (tank, id) in columns.iter().zip(&row.cells) {
                let Some(id) = *id else { continue };
                let value = self.placed(context, id, Type::Number, "a rain cell");
                cells.extend(
                    event
                        .zip(*tank)
                        .zip(value)
                        .map(|(key, value)| (key, context.ast[id].span, value)),
                );
            }
        }
        cells
    }

    fn sheet_rain(
        &mut self,
        path: &Text,
        tanks: &Loose<'a>,
        events: &Loose<'a>,
    ) -> Vec<((u32, u32), Span, Placed)> {
        let Some(&file) = self.loaded.targets.get(&path.span) else { return Vec::new() };
        self.size += self.sources[file].text.len() / super::size::BYTES_PER_NODE;
        if self.is_too_large(path.span) {
            return Vec::new();
        }
        // Parents come first, so the sheet is laid out by the names of the archetype that reads it.
        let table = self.sheets.entry(path.span).or_insert_with(|| {
            let is_tank = |text: &str| tanks.contains_key(&loosely(text));
            let is_event = |text: &str| events.contains_key(&loosely(text));
            let (table, errors) = sheet::read(
                &self.sources[file],
                sheet::Known { is_tank: &is_tank, is_event: &is_event },
            );
            errors.into_iter().for_each(|error| self.report.add(error));
            let warnings = table.warnings.iter().map(|it| (it.clone(), path.span));
            self.resolution.sheet_warnings.extend(warnings);
            Rc::new(table)
        });
        let table = table.clone();
        let columns: Vec<_> =
            table.columns.iter().map(|name| self.heading(name, tanks, &ANY_TANK)).collect();
        let mut cells = Vec::new();
        for row in &table.rows {
            let event = self.heading(&row.label, events, &EVENT);
            for &(column, span, number) in &row.cells {
                let number = self.varied(span).unwrap_or(number);
                let node = self.literal(Constant::Number(number), span);
                let value = Placed(self.note_plain(node, None), self.place(span));
                cells.extend(event.zip(columns[column]).map(|key| (key, span, value)));
            }
        }
        cells
    }

    /// The tank or event that a table names, exactly or else loosely.
    fn heading(&mut self, name: &Name, known: &Loose<'a>, wanted: &Wanted) -> Option<u32> {
        let alike = known.get(&loosely(name.as_str())).map_or(&[][..], Vec::as_slice);
        let exact = alike.iter().find(|(text, _)| *text == name.text);
        let symbol = match (exact, alike) {
            (Some((_, symbol)), _) | (None, [(_, symbol)]) => *symbol,
            (None, []) => {
                self.unknown_heading(name, known, wanted);
                return None;
            }
            (None, several) => {
                let message = format!(
                    "`{name}` could be any of {}",
                    listed(several.iter().map(|(text, _)| *text))
                );
                let error = Diagnostic::error(Code::AmbiguousName, name.span, message);
                return self
                    .report
                    .fail(error.with_help(format!("write it exactly, as in `{}`", several[0].0)));
            }
        };
        if symbol.kind == Kind::Event {
            self.refer(name.span, symbol.span, None);
        } else {
            self.mention(name.span, symbol.span, None);
        }
        Some(symbol.index()? + if symbol.kind == Kind::ItemTank { self.own.tanks } else { 0 })
    }

    fn unknown_heading(&mut self, name: &Name, known: &Loose<'a>, wanted: &Wanted) {
        let noun = wanted.noun;
        let loose = loosely(name.as_str());
        let set = wanted.kinds[0].set();
        let is_lost = [&self.own.gaps, &self.program.gaps]
            .iter()
            .any(|gaps| gaps.is_open || gaps.lost(set).take(1000).any(|it| loosely(it) == loose));
        if is_lost || self.report.has(name.span) {
            return;
        }
        if name.text.is_empty() {
            let error = Diagnostic::error(Code::BadTable, name.span, "this column has no heading");
            return self.report.add(error.with_help("write a tank's name above it"));
        }
        let near = self
            .report
            .speller
            .nearest(name.as_str(), known.values().flatten().map(|(text, _)| *text));
        let help = match near {
            _ if self.sources[name.span.file].is_guessed && !name.text.is_ascii() => {
                "this file is not UTF-8, so it was read as Windows-1252; save it as \"CSV UTF-8\""
                    .into()
            }
            Some(near) => did_you_mean(near),
            None if !is_name(&loose) => {
                format!("write the {noun}'s name here, with only letters, digits and spaces")
            }
            None => match self.lookup(set, &loose) {
                Some(other) => format!(
                    "`{loose}` is {}; write the {noun}'s name here",
                    other.kind.with_article()
                ),
                None => format!("declare it with `{}`", wanted.declare.replace("{}", &loose)),
            },
        };
        let message = match self.own.owner {
            Some((_, owner)) if wanted.kinds[0] == Kind::Tank => {
                format!("`{owner}` has no tank named `{name}`")
            }
            _ => format!("there is no {noun} named `{name}`"),
        };
        self.report.add(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help));
    }
}

pub(super) fn loose<'a>(names: &super::Names<'a>, wanted: &Wanted) -> Loose<'a> {
    let mut loose = Loose::default();
    for (name, symbol) in names.all().filter(|(_, symbol)| wanted.kinds.contains(&symbol.kind)) {
        loose.entry(loosely(name)).or_default().push((name, symbol));
    }
    loose.values_mut().for_each(|alike| alike.sort_by_key(|(_, symbol)| symbol.span));
    loose
}
