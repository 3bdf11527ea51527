//! Gives a cast's headings their meaning, and makes a line of each cell.

use super::ancestry::{Ancestry, Column, Columns, is_extends, spelled};
use super::cell::{self, Cells};
use super::{Draft, Table, spawned_name};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::sheet::grid::Field;
use crate::sheet::{bad_table, shown, unread_cell};
use crate::source::Source;
use crate::suggest::{Speller, did_you_mean, listed, loosely};
use crate::syntax::ast::{Archetype, Declaration, Line, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;
use temperament_runtime::limits::MAX_PROGRAM_TOKENS;

/// Adds a draft's heirs to the tree of the source that has its rows.
pub(super) fn add(
    draft: Draft,
    source: &mut Source,
    ancestry: &mut Ancestry,
    report: &mut dyn FnMut(Diagnostic),
) {
    let Draft { parents, table, heirs, .. } = draft;
    if ancestry.is_too_large() {
        return;
    }
    let all = [&parents].into_iter().chain(heirs.iter().map(|(_, heir)| &heir.parents));
    let Some(of_rows) = all.map(|it| ancestry.columns(it)).collect::<Option<Vec<_>>>() else {
        return report(crate::lower::too_large(table.header.span));
    };
    let mut seen = FxHashSet::default();
    let columns = of_rows.iter().filter(|it| seen.insert(Rc::as_ptr(it))).map(|it| &**it).collect();
    let headings = Headings { table: &table, columns, ancestry, is_guessed: source.is_guessed };
    let read = headings.read(report);

    let fields = table.rows.iter().flat_map(|row| &row.fields);
    let texts = fields.filter(|it| read.contains_key(&it.column)).map(Field::text);
    let mut cells = Cells::new(&source.text, &mut source.ast, table.delimiter, texts);
    for ((index, mut heir), columns) in heirs.into_iter().zip(&of_rows[1..]) {
        let row = &table.rows[index];
        for field in &row.fields {
            let Some(heading) = read.get(&field.column) else { continue };
            if cells.ast.exprs.len() > MAX_PROGRAM_TOKENS {
                return report(crate::lower::too_large(field.name.span));
            }
            match columns.get(heading.as_str())[..] {
                [(name, column)] => match cells.line(name, column, &field.name) {
                    Ok(kind) => {
                        heir.parts.push(Line { kind, span: field.name.span, doc: None });
                        heir.headings.push(name_in(heading.span, column, &source.text));
                    }
                    Err(errors) => errors.into_iter().for_each(&mut *report),
                },
                _ if columns.is_open => {}
                _ => report(not_inherited(&heir, heading, &field.name)),
            }
        }
        cells.ast.declarations.push(Line {
            kind: Declaration::Archetype(heir),
            span: row.span,
            doc: None,
        });
    }
    cells.doubts().into_iter().for_each(report);
}

/// A heading without the word `valve`.
fn name_in(heading: Span, column: Column, text: &str) -> Span {
    let is_gap = |c: char| !c.is_alphanumeric();
    match (column, text[heading.range()].split_once(is_gap)) {
        (Column::Valve, Some((_, tank))) => {
            Span { start: heading.end - tank.trim_start().len() as u32, ..heading }
        }
        _ => heading,
    }
}

fn not_inherited(heir: &Archetype, heading: &Name, cell: &Name) -> Diagnostic {
    let message = format!("`{}` inherits no `{}`", heir.name, shown(heading.as_str()));
    let error = Diagnostic::error(Code::UnknownName, cell.span, message);
    error
        .with_label(heading.span, "its heading")
        .with_help("leave this cell empty, or declare it in the row's parent")
}

struct Headings<'t, 'a> {
    table: &'t Table,
    /// Those of the header's parents, and of each row that has others.
    columns: Vec<&'t Columns<'a>>,
    ancestry: &'t Ancestry<'a>,
    is_guessed: bool,
}

impl<'t> Headings<'t, '_> {
    /// The heading of each column whose cells become lines.
    fn read(&self, report: &mut dyn FnMut(Diagnostic)) -> FxHashMap<usize, &'t Name> {
        let Table { header, names, rows, .. } = self.table;
        let mut below: BTreeMap<usize, Vec<&Name>> = BTreeMap::new();
        for field in rows.iter().flat_map(|row| &row.fields).filter(|it| it.column > *names) {
            below.entry(field.column).or_default().push(&field.name);
        }
        let speller = Speller::default();
        let mut read = FxHashMap::default();
        let mut firsts = FxHashMap::default();
        for Field { column, name: heading } in header.fields.iter().filter(|it| it.column > *names)
        {
            let cells = below.remove(column).unwrap_or_default();
            let mut meanings = self.columns.iter().map(|it| it.get(heading.as_str()));
            let meanings = meanings.find(|it| !it.is_empty()).unwrap_or_default();
            let meaning = match &meanings[..] {
                _ if is_extends(heading.as_str()) => "extends".to_owned(),
                [] => {
                    self.unknown(heading, &cells, &speller).into_iter().for_each(&mut *report);
                    continue;
                }
                [only] => {
                    read.insert(*column, heading);
                    spelled(only)
                }
                several => {
                    report(ambiguous(heading, several));
                    continue;
                }
            };
            if let Some(first) = firsts.insert(meaning, heading.span) {
                read.remove(column);
                let message = format!("the column `{}` is given twice", shown(heading.as_str()));
                let error = Diagnostic::error(Code::DuplicateSetting, heading.span, message);
                report(error.with_label(first, "first given here").with_help("remove one"));
            }
        }
        for cell in below.values().filter_map(|cells| self.first_datum(cells)) {
            let help = match self.table.delimiter {
                Some(',') => {
                    "name a trait above it; if it is the end of a number like `0,5`, write `0.5`"
                }
                _ => "name a trait above it, or clear it",
            };
            report(bad_table(cell.span, "this cell has no heading", help));
        }
        read
    }

    /// The first cell that shows a column to hold more than remarks, which only a sheet may have.
    fn first_datum<'c>(&self, cells: &[&'c Name]) -> Option<&'c Name> {
        let is_datum = |cell: &&Name| {
            self.table.delimiter.is_none() || cell::is_value(cell.as_str(), self.ancestry)
        };
        cells.iter().copied().find(is_datum)
    }

    fn unknown(&self, heading: &Name, cells: &[&Name], speller: &Speller) -> Option<Diagnostic> {
        if self.columns.iter().any(|it| it.is_open) {
            return None;
        }
        let text = heading.as_str();
        let known = self.columns.iter().flat_map(|it| it.headings()).chain(["extends".to_owned()]);
        let known: Vec<_> = known.take(1000).collect();
        let known = || known.iter().map(String::as_str);
        let valve = format!("valve_{}", loosely(text));
        let near =
            known().find(|it| loosely(it) == valve).or_else(|| speller.nearest(text, known()));
        let message =
            format!("`{}` is no trait, valve or ratio that these rows inherit", shown(text));
        let datum = self.first_datum(cells);
        if datum.is_some() || self.table.delimiter.is_none() {
            let help = match near {
                _ if self.is_guessed && !text.is_ascii() => {
                    "this file is not UTF-8, so it was read as Windows-1252; save it as \"CSV UTF-8\"".into()
                }
                _ if text.contains(['%', '％']) => "put the `%` in each cell below, as in `20%`".into(),
                Some(near) => did_you_mean(near),
                None => format!("the headings can be {}", listed(known())),
            };
            let error = Diagnostic::error(Code::UnknownName, heading.span, message).with_help(help);
            return Some(match datum.filter(|_| self.table.delimiter.is_some()) {
                Some(cell) => error
                    .with_label(cell.span, "this is a value, so the column isn't one of remarks"),
                None => error,
            });
        }
        let holds_parents =
            cells.iter().all(|it| self.ancestry.is_archetype(spawned_name(it).as_str()));
        let near = near.or(holds_parents.then_some("extends")).filter(|_| !cells.is_empty())?;
        Some(unread_cell(
            heading.span,
            format!("{message}, so its column isn't read"),
            did_you_mean(near),
        ))
    }
}

fn ambiguous(heading: &Name, meanings: &[(&str, Column)]) -> Diagnostic {
    let names: Vec<_> = meanings.iter().map(spelled).collect();
    let message =
        format!("`{heading}` could be any of {}", listed(names.iter().map(String::as_str)));
    Diagnostic::error(Code::AmbiguousName, heading.span, message)
        .with_help("write it exactly, or rename one of them")
}
