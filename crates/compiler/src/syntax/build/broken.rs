//! What can still be told of a line that could not be read.

use super::{Builder, Place, normalized};
use crate::diagnostic::Span;
use crate::syntax::ast::{Broken, Declares, Name};
use crate::syntax::lex::is_space;
use crate::syntax::token::{Kind, solid_before, starts_line};

impl Builder<'_> {
    pub(super) fn declared_by(&self, line: Span, place: Place) -> Broken {
        let start = self.token_at(line.range().start);
        let end = self.tokens.partition_point(|token| token.start < line.end).max(start);
        // Stray symbols before a declaration don't stop it being one.
        let first = (start..end).find(|&index| self.is_word(index)).unwrap_or(start);
        let word = self.token_text(first);
        let is_known = place.has(word);
        let keyword = if is_known { Some(word) } else { place.nearest_keyword(word) };
        let declares = match (place, keyword.unwrap_or(word)) {
            (Place::Sense, _) => Declares::Value,
            // These two could have declared any name.
            (_, "import") | (Place::File, "cast") => Declares::Import,
            (Place::File, "extend") if self.token_text(first + 1) == "archetype" => {
                Declares::Import
            }
            (Place::File, "scene") => Declares::Unknown,
            (Place::File, _)
                if !is_known && self.token_kind(first + 1) == Kind::Text && keyword.is_none() =>
            {
                Declares::Import
            }
            _ if !is_known => Declares::Unknown,
            (_, "fn" | "curve") => Declares::Function,
            (_, "event") => Declares::Event,
            (_, "action") => Declares::Action,
            (_, "archetype") => Declares::Archetype,
            (_, "motive" | "best" | "ratio" | "first" | "decide" | "override" | "extend") => {
                Declares::Motive
            }
            (
                _,
                "const" | "enum" | "input" | "world" | "sense" | "trait" | "tank" | "window"
                | "let" | "memory",
            ) => Declares::Value,
            _ => return Broken { declares: Declares::Unknown, names: Vec::new() },
        };

        // Lists go on past any mistake, and a broken field may run into the next. Other lines name
        // what they declare before any punctuation.
        let is_list = matches!(keyword.unwrap_or(word), "event" | "action" | "enum")
            || place == Place::Sense
            || self.token_kind(start) == Kind::OpenBrace;
        let is_head = |&index: &usize| {
            is_list || !matches!(self.token_text(index), ":" | "=" | "{" | "(" | "for" | "extends")
        };
        let words = (first + usize::from(keyword.is_some())..end).take_while(is_head);
        let names = words.filter(|&index| self.is_word(index)).map(|index| Name {
            text: normalized(self.token_text(index)),
            span: self.token_span(index),
        });
        Broken { declares, names: names.collect() }
    }

    /// Whether a token is a word, even one that is hidden from the parser.
    fn is_word(&self, index: usize) -> bool {
        matches!(self.token_kind(index), Kind::Word | Kind::Hidden)
            && self.token_text(index).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    /// Whether a line is likely to be the rest of a broken one above it.
    pub(super) fn goes_on_from(&self, broken: Option<Span>, line: Span) -> bool {
        let Some(broken) = broken else { return false };
        let above = self.token_at(broken.range().start);
        let first = self.token_at(line.range().start);
        if !starts_line(self.tokens, first) {
            return false;
        }
        let indent = |index: usize| {
            let before = &self.source[..self.tokens[index].range().start];
            before.chars().rev().take_while(|&c| is_space(c)).count()
        };
        self.token_kind(first).continues_above()
            || solid_before(self.tokens, first)
                .is_some_and(|last| self.token_kind(last).continues_below())
            || (starts_line(self.tokens, above) && indent(first) > indent(above))
    }
}
