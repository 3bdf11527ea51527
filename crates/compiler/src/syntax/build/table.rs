//! The tables of `rain` and `see`.

use super::{Builder, Built, Failed, Pair, Place, inner, normalized, split_block, take};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{ExprId, Name, Row, Table};
use crate::syntax::lex::is_space;
use temperament_grammar::Rule;
use temperament_runtime::text::count;

impl<'a> Builder<'a> {
    pub(super) fn rain(&mut self, pair: Pair<'a>) -> Built<Table> {
        let (header, block) = split_block(pair, Rule::rain_table);
        let header = self.done(header);
        let table = self.table(block.ok_or(Failed)?);
        header.and(table)
    }

    pub(super) fn table(&mut self, block: Pair<'a>) -> Built<Table> {
        let span = self.span(&block);
        let labelled = usize::from(block.as_rule() == Rule::rain_table);
        // The header's place and headings. Without them, rows have nothing to be measured by.
        let mut header: Option<(Span, Vec<Name>)> = None;
        let read = |this: &mut Self, pair: Pair<'a>| {
            if pair.as_rule() != Rule::headings {
                let expected = header.as_ref().map(|(span, names)| (*span, names.len()));
                return this.row(pair, expected).map(|row| Ok(Some(row)));
            }
            let span = this.span(&pair);
            header = Some((span, this.list(inner(pair), |this, label| Ok(this.label(&label)))?));
            Ok(Ok(None))
        };
        let lines = self.lines(block, Place::Table, read, |_| Err(Failed));
        let broken = lines.iter().any(|line| line.kind.is_err());
        let rows: Vec<_> = lines.into_iter().filter_map(|line| line.kind.ok()?).collect();
        // If no row fits the header, it may be the header that is wrong.
        if broken && rows.is_empty() {
            return Err(Failed);
        }
        let columns =
            header.map(|(_, mut headings)| headings.split_off(labelled)).unwrap_or_default();
        Ok(Table { columns, rows, span, broken })
    }

    pub(super) fn label(&self, pair: &Pair<'a>) -> Name {
        let span = self.span(pair);
        let cell = self.source[span.range()].trim_start_matches(is_space);
        let start = span.range().end - cell.len();
        let cell = cell.trim_end_matches(is_space);
        // `_` is the repair's stand-in for awkward text. Other repairs are to be kept.
        let text = Some(pair.as_str().trim_matches(is_space)).filter(|text| *text != "_");
        let span = Span::new(span.file, start..start + cell.len());
        Name { text: normalized(text.unwrap_or(cell)), span }
    }

    fn row(&mut self, pair: Pair<'a>, header: Option<(Span, usize)>) -> Built<Row> {
        let span = self.span(&pair);
        let mut pairs = inner(pair);
        let label = take(&mut pairs, Rule::label).map(|label| self.label(&label));
        let mut cells = Vec::new();
        while let Some(cell) = take(&mut pairs, Rule::cell) {
            cells.push(self.cell(cell));
        }
        let cells = cells.into_iter().collect::<Built<Vec<_>>>()?;
        self.done(pairs)?;

        let (header, expected) = header.ok_or(Failed)?;
        let found = cells.len() + usize::from(label.is_some());
        if found != expected {
            return self.fail(uneven_row(span, found, header, expected));
        }
        if label.as_ref().is_some_and(|label| label.text.is_empty()) {
            let error = Diagnostic::error(Code::TableRow, span, "this row names no event");
            return self.fail(error.with_help("put an event's name in its first cell"));
        }
        Ok(Row { label, cells, span })
    }

    fn cell(&mut self, pair: Pair<'a>) -> Built<Option<ExprId>> {
        let mut pairs = inner(pair);
        let plus = take(&mut pairs, Rule::plus).map(|plus| self.span(&plus));
        let known = self.ast.exprs.len();
        let value = self.optional_value(&mut pairs)?;
        // The sign of `+20%` is part of the number, as it is in a sheet.
        for expr in &mut self.ast.exprs[known..] {
            if let Some(plus) = plus.filter(|plus| plus.end == expr.span.start) {
                expr.span.start = plus.start;
            }
        }
        self.done(pairs).map(|()| value)
    }
}

pub(super) fn uneven_row(span: Span, found: usize, header: Span, expected: usize) -> Diagnostic {
    let message = format!("this row has {}, but the header has {expected}", count(found, "cell"));
    let error = Diagnostic::error(Code::TableRow, span, message).with_label(header, "the header");
    error.with_help(match found < expected {
        true => "add the missing cell; an empty one, `|   |`, says nothing",
        false => "remove a cell, or add its column to the header",
    })
}
