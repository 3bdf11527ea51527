//! Casts: each row of a table becomes an ordinary heir, whose spans point into the row.
//!
//! A row may extend a row of any cast, and a heading means what the row's ancestors make it mean.
//! So all the tables are first read as text, and only then given their meaning. This happens as a
//! program is loaded, so that no later stage need know of casts.

mod ancestry;
mod cell;
mod heirs;
mod layout;

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::sheet::grid::{Field, Row};
use crate::sheet::{bad_table, shown};
use crate::source::{Source, Sources};
use crate::syntax::MAX_ERRORS;
use crate::syntax::ast::{Archetype, Cast, CastRows, Declaration, Line, Name};
use crate::syntax::lex::is_name;
use crate::workspace::Loaded;
use ancestry::Ancestry;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A cast's cells as text.
struct Table {
    header: Row,
    /// The column of the archetypes' names.
    names: usize,
    rows: Vec<Row>,
    /// What separates the cells of a sheet. `None` for a table in a `.npc` file.
    delimiter: Option<char>,
}

/// A cast whose rows have their names and parents, but no lines yet.
struct Draft {
    /// The file that declares the cast, and the span of its path if it has a sheet.
    from: (FileId, Option<Span>),
    parents: Vec<Name>,
    table: Table,
    /// Each with its index among the table's rows.
    heirs: Vec<(usize, Archetype)>,
}

#[derive(Default)]
struct Findings(Vec<(Diagnostic, Option<Span>)>);

impl Findings {
    fn add(&mut self, finding: Diagnostic, path: Option<Span>) {
        if self.0.len() < MAX_ERRORS {
            self.0.push((finding, path));
        } else if let (true, Some(last)) = (finding.is_error(), self.0.last_mut()) {
            // However many warnings came first, an error must stop the program.
            *last = (finding, path);
        }
    }
}

pub(crate) fn expand(loaded: &mut Loaded) {
    let sources = loaded.sources.clone();
    let asts: Vec<_> = loaded.order.iter().map(|&id| &sources[id].ast).collect();
    let casts = asts.iter().flat_map(|ast| &ast.declarations).filter_map(|line| match &line.kind {
        Declaration::Cast(cast) => Some((line.span.file, cast)),
        _ => None,
    });
    let casts: Vec<_> = casts.collect();
    if casts.is_empty() {
        return;
    }
    let mut ancestry = Ancestry::new(&asts, loaded.is_partial);
    let mut findings = Findings::default();
    let mut drafts = Vec::new();
    let mut sheets = FxHashMap::default();
    for (file, cast) in casts {
        let (table, path) = match &cast.rows {
            CastRows::Inline(rows) if rows.is_empty() => continue,
            CastRows::Inline(rows) => (inline(rows), None),
            CastRows::From(path) => {
                let sheet = loaded.targets.get(&path.span).map(|&id| &sources[id]);
                if let Some(first) = sheet.and_then(|it| sheets.insert(it.id, path.span)) {
                    findings.add(read_twice(path.span, first), None);
                    continue;
                }
                let mut report = |finding| findings.add(finding, Some(path.span));
                (sheet.and_then(|it| layout::table(it, &ancestry, &mut report)), Some(path.span))
            }
        };
        match table {
            Some(table) => drafts.push(draft(cast, table, (file, path), &sources, &mut findings)),
            None => loaded.is_partial = true,
        }
    }
    ancestry.add_rows(&mut drafts, loaded.is_partial);

    let mut changed: BTreeMap<FileId, Source> = BTreeMap::new();
    let mut sheets_of: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
    for draft in drafts {
        let (declarer, path) = draft.from;
        let file = draft.table.header.span.file;
        let source = changed.entry(file).or_insert_with(|| sources[file].clone());
        heirs::add(draft, source, &mut ancestry, &mut |finding| findings.add(finding, path));
        sheets_of.entry(declarer).or_default().extend(path.map(|_| file));
    }
    for mut source in changed.into_values() {
        source.ast.declarations.sort_by_key(|line| line.span.start);
        loaded.sources.insert(&Arc::new(source));
    }
    let with_sheets =
        |&file: &FileId| [file].into_iter().chain(sheets_of.remove(&file).unwrap_or_default());
    loaded.order = loaded.order.iter().flat_map(with_sheets).collect();
    for (finding, path) in findings.0 {
        match path.filter(|_| !finding.is_error()) {
            Some(path) => loaded.sheet_warnings.push((finding, path)),
            None => loaded.errors.push(finding),
        }
    }
}

fn inline(lines: &[Line<Vec<Name>>]) -> Option<Table> {
    let mut rows = lines.iter().map(|line| {
        let cells = line.kind.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty());
        let fields = cells.map(|(column, name)| Field { column, name: name.clone() }).collect();
        Row { fields, width: line.kind.len(), span: line.span }
    });
    let header = rows.next()?;
    let rows = rows.filter(|row| !row.fields.is_empty()).collect();
    Some(Table { header, names: 0, rows, delimiter: None })
}

fn draft(
    cast: &Cast,
    table: Table,
    from: (FileId, Option<Span>),
    sources: &Sources,
    findings: &mut Findings,
) -> Draft {
    let source = &sources[table.header.span.file];
    let extends = table
        .header
        .fields
        .iter()
        .find(|it| it.column != table.names && ancestry::is_extends(it.text()));
    let mut heirs = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        let name = match name_of(row, table.names, source) {
            Ok(name) => name,
            Err(error) => {
                findings.add(*error, None);
                continue;
            }
        };
        let parents = match extends.and_then(|heading| row.at(heading.column)) {
            Some(field) => {
                cell::pieces(&field.name, &source.text, ",").iter().map(spawned_name).collect()
            }
            None => cast.parents.clone(),
        };
        heirs.push((
            index,
            Archetype {
                name,
                parents,
                broken_header: false,
                parts: Vec::new(),
                is_row: true,
                headings: Vec::new(),
            },
        ));
    }
    Draft { from, parents: cast.parents.clone(), table, heirs }
}

fn name_of(row: &Row, column: usize, source: &Source) -> Result<Name, Box<Diagnostic>> {
    let Some(cell) = row.at(column) else {
        let help = "write the archetype's name in its first cell";
        return Err(bad_table(row.span, "this row has no name", help).into());
    };
    let name = spawned_name(&cell.name);
    let is_valid = is_name(name.as_str());
    // Another script, read as Windows-1252, comes out as a run of accented letters.
    let foreign = name.text.chars().filter(|c| !c.is_ascii()).count();
    if source.is_guessed && foreign > 0 && (!is_valid || 2 * foreign > name.text.chars().count()) {
        let message =
            format!("this name is read as `{}`, since the file is not UTF-8", shown(cell.text()));
        let error = Diagnostic::error(Code::BadEncoding, name.span, message);
        return Err(error.with_help("save the sheet as \"CSV UTF-8\"").into());
    }
    if !is_valid {
        let message = format!("`{}` can't be the name of an archetype", shown(cell.text()));
        let help = "start it with a letter, and use only letters, digits, spaces, `-` and `_`";
        return Err(bad_table(name.span, message, help).into());
    }
    Ok(name)
}

/// With `_` for spaces and hyphens.
fn spawned_name(cell: &Name) -> Name {
    let words: Vec<_> = cell.text.split_whitespace().collect();
    let text = words.join("_").replace(|c| matches!(c, '-' | '‐'..='—'), "_");
    Name { text, span: cell.span }
}

fn read_twice(path: Span, first: Span) -> Diagnostic {
    let message = "another cast reads this sheet, so its archetypes would be declared twice";
    let error =
        Diagnostic::error(Code::DuplicateName, path, message).with_label(first, "first read here");
    error.with_help("remove one; an `extends` column gives a row another parent")
}
