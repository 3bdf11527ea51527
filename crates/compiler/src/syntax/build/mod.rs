//! pest's pairs to the syntax tree.
//!
//! A line is read until its first mistake, which is reported; the line then becomes `Broken`.
//! A block is read even if its header is wrong, for the sake of the errors in it.

mod archetype;
mod broken;
mod cast;
mod declaration;
mod effect;
mod expr;
mod group;
mod mistake;
mod motive;
mod table;
mod test;

pub(crate) use cast::{cell_parts, cell_value};

use super::ast::{Ast, Binding, Broken, Declaration, Line, Name, Path, Text};
use super::keywords::Place;
use super::lex::is_space;
use super::literal::unquote;
use super::repair::Repaired;
use super::report::Report;
use super::token::Token;
use crate::diagnostic::{Diagnostic, Span};
use pest::Parser;
use std::iter::Peekable;
use temperament_grammar::{Grammar, Rule};
use unicode_normalization::UnicodeNormalization;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Pairs<'a> = Peekable<pest::iterators::Pairs<'a, Rule>>;

/// Proof that an error has been reported.
struct Failed;
type Built<T> = Result<T, Failed>;

/// `None` if pest finds the thread's stack nearly full; the grammar itself takes any text.
pub(super) fn build<'a>(
    ast: Ast,
    source: &'a str,
    tokens: &'a [Token],
    repaired: &'a Repaired<'a>,
    report: &'a mut Report,
) -> Option<Ast> {
    let mut builder = Builder {
        has_docs: ast.comments.iter().any(|comment| comment.is_doc),
        ast,
        source,
        tokens,
        repaired,
        report,
        depths: Vec::new(),
        first_expr: 0,
        line: (Place::File, 0),
        in_condition: false,
        offset: if repaired.text.starts_with('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 },
    };
    while builder.offset < repaired.text.len() && !builder.report.is_full() {
        let mut pairs = Grammar::parse(Rule::item, &repaired.text[builder.offset..]).ok()?;
        let item = pairs.next()?;
        let lines =
            builder.lines(item.clone(), Place::File, Builder::declaration, Declaration::Broken);
        builder.ast.declarations.extend(lines);
        builder.offset += item.as_str().len();
        debug_assert!(
            !builder.report.is_empty()
                || !item.into_inner().flatten().any(|it| mistake::is_mistake(it.as_rule())),
            "a mistake went unreported"
        );
    }
    builder.ast.exprs.shrink_to_fit();
    builder.ast.declarations.shrink_to_fit();
    Some(builder.ast)
}

struct Builder<'a> {
    ast: Ast,
    has_docs: bool,
    source: &'a str,
    tokens: &'a [Token],
    repaired: &'a Repaired<'a>,
    report: &'a mut Report,
    /// How deeply each of `ast.exprs` nests, from `first_expr` on.
    depths: Vec<u8>,
    first_expr: usize,
    /// The line being read: its block, and where it starts in the source.
    line: (Place, usize),
    /// Whether a truth is wanted here, so that `=` can only have meant `==`.
    in_condition: bool,
    /// Where the item being read starts in the repaired text.
    offset: usize,
}

fn inner(pair: Pair<'_>) -> Pairs<'_> {
    pair.into_inner().peekable()
}

fn take<'a>(pairs: &mut Pairs<'a>, rule: Rule) -> Option<Pair<'a>> {
    pairs.next_if(|pair| pair.as_rule() == rule)
}

/// A declaration's header, and its block if it has one.
fn split_block(pair: Pair<'_>, rule: Rule) -> (Pairs<'_>, Option<Pair<'_>>) {
    let mut header = pair.into_inner();
    let block = header.clone().next_back().filter(|last| last.as_rule() == rule);
    if block.is_some() {
        header.next_back();
    }
    (header.peekable(), block)
}

/// The word that a pair starts with.
fn keyword<'a>(pair: &Pair<'a>) -> &'a str {
    let text = pair.as_str();
    &text[..text.bytes().take_while(u8::is_ascii_lowercase).count()]
}

pub(crate) fn normalized(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

impl<'a> Builder<'a> {
    fn span(&self, pair: &Pair<'a>) -> Span {
        let span = pair.as_span();
        Span::new(
            self.ast.file,
            self.repaired.original(self.offset + span.start()..self.offset + span.end()),
        )
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Built<T> {
        self.report.add(error);
        Err(Failed)
    }

    /// The next pair, unless it marks a mistake.
    fn need(&mut self, pairs: &mut Pairs<'a>) -> Built<Pair<'a>> {
        self.maybe(pairs)?.ok_or(Failed)
    }

    fn maybe(&mut self, pairs: &mut Pairs<'a>) -> Built<Option<Pair<'a>>> {
        match pairs.next() {
            Some(pair) if mistake::is_mistake(pair.as_rule()) => Err(self.mistake(&pair)),
            next => Ok(next),
        }
    }

    /// Checks that no mistake follows what has been read.
    fn done(&mut self, mut pairs: Pairs<'a>) -> Built<()> {
        self.maybe(&mut pairs).map(drop)
    }

    fn name_of(&self, pair: &Pair<'a>) -> Name {
        Name { text: normalized(pair.as_str()), span: self.span(pair) }
    }

    fn name(&mut self, pairs: &mut Pairs<'a>) -> Built<Name> {
        self.need(pairs).map(|pair| self.name_of(&pair))
    }

    fn optional_name(&mut self, pairs: &mut Pairs<'a>) -> Built<Option<Name>> {
        Ok(self.maybe(pairs)?.map(|pair| self.name_of(&pair)))
    }

    /// Reads all that is left as a list.
    fn list<T>(
        &mut self,
        mut pairs: Pairs<'a>,
        read: impl Fn(&mut Self, Pair<'a>) -> Built<T>,
    ) -> Built<Vec<T>> {
        let mut items = Vec::new();
        while let Some(pair) = self.maybe(&mut pairs)? {
            items.push(read(self, pair)?);
        }
        Ok(items)
    }

    fn names(&mut self, pairs: Pairs<'a>) -> Built<Vec<Name>> {
        self.list(pairs, |this, pair| Ok(this.name_of(&pair)))
    }

    fn path(&mut self, pairs: &mut Pairs<'a>) -> Built<Path> {
        let mut pairs = inner(self.need(pairs)?);
        let first = self.name(&mut pairs)?;
        Ok(match self.optional_name(&mut pairs)? {
            Some(name) => Path { owner: Some(first), name },
            None => Path { owner: None, name: first },
        })
    }

    fn text(&mut self, pairs: &mut Pairs<'a>) -> Built<Text> {
        let pair = self.need(pairs)?;
        Ok(Text { value: unquote(pair.as_str()), span: self.span(&pair) })
    }

    fn binding(&mut self, pair: Pair<'a>) -> Built<Binding> {
        let mut pairs = inner(pair);
        Ok(Binding { name: self.name(&mut pairs)?, value: self.value(&mut pairs)? })
    }

    /// Reads a block. Its caller makes a line out of each one that is broken.
    fn lines<T>(
        &mut self,
        block: Pair<'a>,
        place: Place,
        mut read: impl FnMut(&mut Self, Pair<'a>) -> Built<T>,
        broken: impl Fn(Broken) -> T,
    ) -> Vec<Line<T>> {
        let outer = self.line;
        let mut pairs = inner(block);
        let mut lines = Vec::new();
        let mut last_broken = None;
        while let Some(pair) = pairs.next() {
            let rule = match pair.as_rule() {
                Rule::setting if !place.has(keyword(&pair)) => Rule::unknown,
                rule => rule,
            };
            let mut span = self.span(&pair);
            let exprs = self.ast.exprs.len();
            self.line = (place, span.range().start);
            let mut result = match rule {
                Rule::stray_comma => {
                    self.stray_comma(span);
                    continue;
                }
                Rule::unknown | Rule::unknown_line if self.goes_on_from(last_broken, span) => {
                    Err(Failed)
                }
                _ if mistake::is_mistake(rule) => Err(self.mistake(&pair)),
                _ => read(self, pair),
            };
            let is_extra =
                |next: &Pair<'_>| matches!(next.as_rule(), Rule::extra | Rule::extra_line);
            if let Some(extra) = pairs.next_if(is_extra) {
                span = span.to(self.span(&extra));
                result = result.and_then(|_| Err(self.mistake(&extra)));
            }
            last_broken = match result {
                Ok(_) => None,
                Err(_) if self.goes_on_from(last_broken, span) => last_broken,
                Err(_) => Some(span),
            };
            let kind = result.unwrap_or_else(|Failed| {
                self.ast.exprs.truncate(exprs);
                self.depths.truncate(exprs - self.first_expr);
                broken(self.declared_by(span, place))
            });
            lines.push(Line { kind, span, doc: self.doc_above(span) });
            if self.report.is_full() {
                break;
            }
        }
        self.line = outer;
        lines.shrink_to_fit();
        lines
    }

    /// Reads a block that is of no use unless every line is right.
    fn whole_lines<T>(
        &mut self,
        block: Pair<'a>,
        place: Place,
        read: impl Fn(&mut Self, Pair<'a>) -> Built<T>,
    ) -> Built<Vec<Line<T>>> {
        let lines = self.lines(block, place, |this, pair| read(this, pair).map(Some), |_| None);
        let unwrap =
            |Line { kind, span, doc }: Line<Option<T>>| Some(Line { kind: kind?, span, doc });
        lines.into_iter().map(unwrap).collect::<Option<_>>().ok_or(Failed)
    }

    /// The `///` lines in the run of comments directly above.
    fn doc_above(&self, span: Span) -> Option<String> {
        if !self.has_docs {
            return None;
        }
        let above = self.ast.comments.partition_point(|comment| comment.span.start < span.start);
        let mut below = span.range().start;
        let mut docs = Vec::new();
        for comment in self.ast.comments[..above].iter().rev() {
            let gap = self.source[comment.span.range().end..below].trim_end_matches(is_space);
            let gap = gap.strip_suffix('\n').unwrap_or(gap);
            if !comment.own_line
                || !gap.strip_suffix('\r').unwrap_or(gap).chars().rev().all(is_space)
            {
                break;
            }
            if comment.is_doc {
                docs.push(comment.text.strip_prefix(' ').unwrap_or(&comment.text));
            }
            below = comment.span.range().start;
        }
        docs.reverse();
        (!docs.is_empty()).then(|| docs.join("\n"))
    }
}
