//! A file as blocks of settings, from its tokens alone, to name a number and to see how far a
//! comment reaches.

use crate::diagnostic::Span;
use crate::source::{Source, SourceKind};
use crate::syntax::ast::{Declaration, Part};
use crate::syntax::lex::lex;
use crate::syntax::token::{Kind, Token};
use std::ops::Range;

pub(super) struct Outline<'a> {
    source: &'a Source,
    tokens: Vec<Token>,
    /// In the order of their starts.
    settings: Vec<Setting>,
}

struct Setting {
    /// Its tokens, up to its block if it has one.
    head: Range<usize>,
    /// The offset at which it ends, block and all.
    end: u32,
    parent: Option<usize>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a Source) -> Outline<'a> {
        let is_code = source.kind == SourceKind::Behavior;
        let tokens = if is_code { lex(&source.text).tokens } else { Vec::new() };
        let mut settings: Vec<Setting> = Vec::new();
        let mut blocks: Vec<usize> = Vec::new();
        let mut open = None;
        let mut brackets = 0_usize;
        for (index, token) in tokens.iter().enumerate() {
            // Commas part settings only inside the blocks of an archetype's own lines.
            let is_list = blocks.last().is_some_and(|&block| {
                let head = &tokens[settings[block].head.clone()];
                !head.iter().any(|it| &source.text[it.range()] == "archetype")
            });
            let goes_on = || {
                index > 0 && tokens[index - 1].kind.continues_below()
                    || tokens.get(index + 1).is_some_and(|it| it.kind.continues_above())
            };
            match token.kind {
                Kind::Newline if brackets > 0 || goes_on() => {}
                Kind::Newline | Kind::End => open = None,
                Kind::Comma if brackets == 0 && is_list => open = None,
                Kind::OpenBrace => blocks.extend(open.take()),
                Kind::CloseBrace => {
                    open = None;
                    blocks.pop().into_iter().for_each(|block| settings[block].end = token.end);
                }
                kind => {
                    brackets += usize::from(kind == Kind::OpenParen);
                    brackets = brackets.saturating_sub(usize::from(kind == Kind::CloseParen));
                    let at = *open.get_or_insert_with(|| {
                        let parent = blocks.last().copied();
                        settings.push(Setting { head: index..index, end: 0, parent });
                        settings.len() - 1
                    });
                    settings[at].head.end = index + 1;
                    settings[at].end = token.end;
                }
            }
        }
        Outline { source, tokens, settings }
    }

    /// The way to a number, such as `Wolf`, `motive flee`, `when fear`, and every name on it.
    pub fn describe(&self, span: Span) -> (Vec<String>, Vec<String>) {
        if let Some(cell) = self.cast_cell(span) {
            return (cell.clone(), cell);
        }
        let later = self.settings.partition_point(|it| self.start(it) <= span.start);
        let own = later.checked_sub(1);
        let mut path = Vec::new();
        let mut names = Vec::new();
        for index in std::iter::successors(own, |&index| self.settings[index].parent) {
            let mut tokens = &self.tokens[self.settings[index].head.clone()];
            if Some(index) != own {
                let is_over = |it: &Token| it.kind == Kind::For || self.text(it) == "extends";
                tokens = &tokens[..tokens.iter().position(is_over).unwrap_or(tokens.len())];
            }
            let words = tokens.iter().filter(|it| it.kind == Kind::Word);
            names.extend(words.map(|it| self.text(it).to_owned()));
            let leading =
                tokens.iter().take_while(|it| it.kind == Kind::Word).map(|it| self.text(it));
            let leading = leading
                .filter(|it| !matches!(*it, "archetype" | "extend" | "override" | "decide" | "by"));
            let mut leading: Vec<_> = leading.take(2).map(String::from).collect();
            if let Some(part) = self.ratio_part(tokens, span).filter(|_| Some(index) == own) {
                leading.retain(|_| self.text(&tokens[0]) == "ratio");
                leading.push(part);
            }
            path.push(leading.join(" "));
        }
        path.retain(|part| !part.is_empty());
        path.reverse();
        (path, names)
    }

    /// From a line's start to the end of everything that begins on it.
    pub fn coverage(&self, line: Range<usize>) -> Span {
        let first = self.settings.partition_point(|it| (self.start(it) as usize) < line.start);
        let begun =
            self.settings[first..].iter().take_while(|it| (self.start(it) as usize) < line.end);
        let end = begun.map(|it| it.end as usize).fold(line.end, usize::max);
        Span::new(self.source.id, line.start..end)
    }

    /// Where the first code at or after an offset starts.
    pub fn next_code(&self, offset: u32) -> u32 {
        let later = &self.tokens[self.tokens.partition_point(|it| it.start < offset)..];
        later.iter().find(|it| it.kind != Kind::Newline).map_or(offset, |it| it.start)
    }

    /// In `a : b = 2 : 3`, the member that a part belongs to. Without members, its place.
    fn ratio_part(&self, tokens: &[Token], span: Span) -> Option<String> {
        let (members, parts) =
            tokens.split_at(tokens.iter().position(|it| it.kind == Kind::Assign)?);
        let colons = || parts.iter().filter(|it| it.kind == Kind::Colon);
        colons().next()?;
        let place = colons().filter(|it| it.start < span.start).count();
        Some(match members.get(1)?.kind {
            Kind::Colon => {
                self.text(members.iter().filter(|it| it.kind == Kind::Word).nth(place)?).into()
            }
            _ => format!("part {}", place + 1),
        })
    }

    /// The row's name and the column's.
    fn cast_cell(&self, span: Span) -> Option<Vec<String>> {
        self.source.ast.declarations.iter().filter(|it| it.span.contains(span)).find_map(|line| {
            let Declaration::Archetype(row) = &line.kind else { return None };
            let part = row.parts.iter().find(|it| row.is_row && it.span.contains(span))?;
            let column = match &part.kind {
                Part::Trait(it) => &it.name,
                Part::Valve(it) => &it.name,
                Part::RatioParts(name, _) => name,
                _ => return None,
            };
            Some(vec![row.name.text.clone(), column.text.clone()])
        })
    }

    fn start(&self, setting: &Setting) -> u32 {
        self.tokens[setting.head.start].start
    }

    fn text(&self, token: &Token) -> &'a str {
        &self.source.text[token.range()]
    }
}
