//! A cast's table as text, and its cells once their columns are known.

use super::table::uneven_row;
use super::{Builder, Built, Failed, Pair, Pairs, Place, inner, split_block, take};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Ast, Cast, CastRows, ExprId, Initial, Line, Name};
use crate::syntax::report::Report;
use crate::syntax::{lex, repair};
use pest::Parser;
use temperament_grammar::{Grammar, Rule};

/// Reads the cell at `span` of `text` as a trait's default, adding its expressions to `ast`.
pub(crate) fn cell_value(
    ast: &mut Ast,
    text: &str,
    span: Span,
) -> Result<Initial, Vec<Diagnostic>> {
    cell(ast, text, span, Rule::cast_value, |builder, mut pairs| {
        take(&mut pairs, Rule::plus);
        let initial = builder.need(&mut pairs).and_then(|pair| builder.initial(pair))?;
        builder.done(pairs).map(|()| initial)
    })
}

/// Likewise, as the parts of a ratio.
pub(crate) fn cell_parts(
    ast: &mut Ast,
    text: &str,
    span: Span,
) -> Result<Vec<ExprId>, Vec<Diagnostic>> {
    cell(ast, text, span, Rule::cast_parts, |builder, pairs| builder.list(pairs, Builder::expr))
}

fn cell<T>(
    ast: &mut Ast,
    text: &str,
    span: Span,
    rule: Rule,
    read: impl for<'a> FnOnce(&mut Builder<'a>, Pairs<'a>) -> Built<T>,
) -> Result<T, Vec<Diagnostic>> {
    let source = &text[..span.range().end];
    let offset = span.range().start;
    let mut lexed = lex::lex_from(source, offset);
    let mut report = Report::default();
    let Some(repaired) = repair::sound(span.file, source, &mut lexed, &mut report) else {
        return Err(report.finish());
    };
    let parsed = Grammar::parse(rule, &source[offset..]).ok().and_then(|mut pairs| pairs.next());
    let pair = parsed.ok_or_else(|| vec![repair::too_deep(span)])?;
    let mut builder = Builder {
        first_expr: ast.exprs.len(),
        ast: std::mem::take(ast),
        has_docs: false,
        source,
        tokens: &lexed.tokens,
        repaired: &repaired,
        report: &mut report,
        depths: Vec::new(),
        line: (Place::Table, offset),
        in_condition: false,
        offset,
    };
    let value = read(&mut builder, inner(pair));
    *ast = builder.ast;
    value.ok().filter(|_| report.is_empty()).ok_or_else(|| report.finish())
}

impl<'a> Builder<'a> {
    pub(super) fn cast(&mut self, pair: Pair<'a>) -> Built<Cast> {
        let (mut header, block) = split_block(pair, Rule::cast_table);
        let mut parents = Vec::new();
        while let Some(parent) = take(&mut header, Rule::name) {
            parents.push(self.name_of(&parent));
        }
        let rows = match block {
            Some(block) => {
                let header = self.done(header);
                let rows = self.cast_rows(block);
                CastRows::Inline(header.and(rows)?)
            }
            None => {
                let path = self.text(&mut header)?;
                self.done(header).map(|()| CastRows::From(path))?
            }
        };
        Ok(Cast { parents, rows })
    }

    fn cast_rows(&mut self, block: Pair<'a>) -> Built<Vec<Line<Vec<Name>>>> {
        let rows = self.whole_lines(block, Place::Table, |this, row| {
            this.list(inner(row), |this, cell| Ok(this.label(&cell)))
        })?;
        let Some(header) = rows.first() else { return Ok(rows) };
        let mut result = Ok(());
        for row in rows.iter().filter(|row| row.kind.len() != header.kind.len()) {
            self.report.add(uneven_row(row.span, row.kind.len(), header.span, header.kind.len()));
            result = Err(Failed);
        }
        result.map(|()| rows)
    }
}
