//! Where the cursor stands, read from tokens alone: the line being typed seldom parses.

use crate::syntax::lex::lex;
use crate::syntax::token::{Kind, Token};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Top,
    Archetype,
    Tank,
    Window,
    Motive,
    Stage,
    Weights,
    Best,
    /// A `first` or a `ratio`.
    Group,
    Reaction,
    /// A test or a scene, or a block of statements in one.
    Test,
    Function,
    Sense,
    Rain,
    See,
    Cast,
    Curve,
    Other,
}

/// An open `{`.
pub struct Frame<'t> {
    pub block: Block,
    /// The tokens before the brace.
    pub header: Vec<&'t str>,
    /// The items that have ended in it.
    pub items: Vec<Vec<&'t str>>,
}

pub struct Cursor<'t> {
    /// From the file itself inward.
    pub frames: Vec<Frame<'t>>,
    /// The tokens of the item being written, before the word.
    pub item: Vec<&'t str>,
    /// The rest of the line, after the word.
    pub rest: Vec<&'t str>,
    /// The word that the cursor is in or touches, which may be empty.
    pub word: Range<usize>,
}

impl<'t> Cursor<'t> {
    /// `None` in a comment, a path or a number.
    pub fn new(text: &'t str, offset: usize) -> Option<Cursor<'t>> {
        let lexed = lex(text);
        let line_start = text.get(..offset)?.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let is_comment =
            |it: &Range<usize>| it.start < offset && (it.start >= line_start || offset <= it.end);
        let touches = |it: &&Token| it.range().start <= offset && offset <= it.range().end;
        let is_inside = |it: &Token| {
            it.range().start < offset
                && matches!(it.kind, Kind::Number | Kind::Text | Kind::UnclosedText)
        };
        if lexed.comments.iter().any(is_comment)
            || lexed.tokens.iter().filter(touches).any(is_inside)
        {
            return None;
        }
        let is_word =
            |it: &&Token| matches!(it.kind, Kind::Word | Kind::Label) || it.kind.is_reserved();
        let word = lexed
            .tokens
            .iter()
            .filter(touches)
            .find(is_word)
            .map_or(offset..offset, |it| it.range());

        let before = lexed
            .tokens
            .partition_point(|it| it.range().end <= word.start && it.range().start < word.start);
        let after = lexed.tokens[before..].iter().filter(|it| it.range().start >= word.end);
        let rest =
            after.take_while(|it| !it.kind.ends_line()).map(|it| &text[it.range()]).collect();
        let top = Frame { block: Block::Top, header: Vec::new(), items: Vec::new() };
        let mut cursor = Cursor { frames: vec![top], item: Vec::new(), rest, word };
        cursor.read(text, &lexed.tokens, before);
        Some(cursor)
    }

    pub fn block(&self) -> Block {
        self.frames.last().map_or(Block::Top, |frame| frame.block)
    }

    /// The innermost open block of a kind.
    pub fn frame(&self, block: Block) -> Option<&Frame<'t>> {
        self.frames.iter().rfind(|frame| frame.block == block)
    }

    fn read(&mut self, text: &'t str, tokens: &[Token], count: usize) {
        let mut parentheses = 0_usize;
        for (index, token) in tokens[..count].iter().enumerate() {
            let block = self.block();
            let takes_commas = !matches!(
                block,
                Block::Top | Block::Archetype | Block::Rain | Block::See | Block::Cast
            );
            match token.kind {
                Kind::OpenBrace => {
                    let header = std::mem::take(&mut self.item);
                    self.frames.push(Frame {
                        block: opened(block, &header),
                        header,
                        items: Vec::new(),
                    });
                    parentheses = 0;
                }
                Kind::CloseBrace => {
                    self.frames.truncate((self.frames.len() - 1).max(1));
                    self.item.clear();
                    parentheses = 0;
                }
                Kind::Comma if takes_commas && parentheses == 0 => {
                    let lists_agents = self.item.first() == Some(&"with")
                        && !tokens
                            .get(index + 1)
                            .is_some_and(|next| starts_line(block, text, next));
                    if lists_agents { self.item.push(",") } else { self.end_item() }
                }
                Kind::Newline => {
                    let next = tokens.get(index + 1);
                    // A line left half-written must not swallow the one below.
                    let is_open = parentheses > 0
                        || index.checked_sub(1).is_some_and(|it| tokens[it].kind.continues_below());
                    let continues = next.is_some_and(|it| {
                        it.kind.continues_above() || (is_open && !starts_line(block, text, it))
                    });
                    if !continues {
                        self.end_item();
                        parentheses = 0;
                    }
                }
                kind => {
                    parentheses += usize::from(kind == Kind::OpenParen);
                    parentheses = parentheses.saturating_sub(usize::from(kind == Kind::CloseParen));
                    self.item.push(&text[token.range()]);
                }
            }
        }
    }

    fn end_item(&mut self) {
        if let Some(frame) = self.frames.last_mut().filter(|_| !self.item.is_empty()) {
            frame.items.push(std::mem::take(&mut self.item));
        }
    }
}

fn starts_line(block: Block, text: &str, token: &Token) -> bool {
    super::keywords::of(block).iter().any(|known| known.word == &text[token.range()])
}

fn opened(outer: Block, header: &[&str]) -> Block {
    let keyword = header.iter().find(|word| !matches!(**word, "override" | "extend" | "decide"));
    match keyword.copied().unwrap_or("") {
        "archetype" => Block::Archetype,
        "test" | "scene" | "repeat" | "with" => Block::Test,
        "on" if outer == Block::Test => Block::Test,
        "stage" => Block::Stage,
        "cast" => Block::Cast,
        "curve" => Block::Curve,
        "tank" => Block::Tank,
        "window" => Block::Window,
        "motive" => Block::Motive,
        "weights" => Block::Weights,
        "best" => Block::Best,
        "first" | "ratio" => Block::Group,
        "on" => Block::Reaction,
        "fn" => Block::Function,
        "sense" => Block::Sense,
        "rain" => Block::Rain,
        "see" if outer == Block::Test => Block::See,
        _ => Block::Other,
    }
}
