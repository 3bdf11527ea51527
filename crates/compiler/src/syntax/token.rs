//! The words and symbols of a text, for the jobs that a grammar can't do: mending it before it
//! is parsed, naming what stands at an error, and laying it out.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// A habit from elsewhere has the kind of what it stands for: `&&` is `And`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, or a keyword that is not reserved.
    Word,
    Number,
    Text,
    UnclosedText,
    /// A table's heading or event, or a cast's cell, which is free text.
    Label,
    /// A whole Markdown rule, `|---|---|`.
    Divider,
    Bar,
    And,
    Or,
    Not,
    If,
    Then,
    Else,
    For,
    In,
    Where,
    Per,
    Truth,
    Plus,
    Minus,
    Star,
    Slash,
    Caret,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Assign,
    Colon,
    Comma,
    Dot,
    Dots,
    Percent,
    OpenParen,
    CloseParen,
    OpenBrace,
    CloseBrace,
    Newline,
    Other,
    /// Part of a stretch that has been reported and hidden from the parser.
    Hidden,
    /// The empty last token of every text.
    End,
}

impl Token {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Kind {
    /// How the language writes it, if there is only one way.
    pub fn spelling(self) -> Option<&'static str> {
        Some(match self {
            Kind::And => "and",
            Kind::Or => "or",
            Kind::Not => "not",
            Kind::Plus => "+",
            Kind::Minus => "-",
            Kind::Star => "*",
            Kind::Slash => "/",
            Kind::Caret => "^",
            Kind::Equal => "==",
            Kind::NotEqual => "!=",
            Kind::Less => "<",
            Kind::LessOrEqual => "<=",
            Kind::Greater => ">",
            Kind::GreaterOrEqual => ">=",
            Kind::Assign => "=",
            Kind::Colon => ":",
            Kind::Comma => ",",
            Kind::Dot => ".",
            Kind::Dots => "..",
            Kind::Percent => "%",
            Kind::OpenParen => "(",
            Kind::CloseParen => ")",
            Kind::OpenBrace => "{",
            Kind::CloseBrace => "}",
            _ => return None,
        })
    }

    pub fn is_reserved(self) -> bool {
        use Kind::*;
        matches!(self, And | Or | Not | If | Then | Else | For | In | Where | Per | Truth)
    }

    pub fn is_binary(self) -> bool {
        use Kind::*;
        matches!(self, And | Or | Per | Plus | Minus | Star | Slash | Caret)
            || matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// Whether a line that ends with it goes on.
    pub fn continues_below(self) -> bool {
        self.is_binary() || matches!(self, Kind::Assign | Kind::Then | Kind::Else)
    }

    /// Whether a line that starts with it belongs to the one before.
    pub fn continues_above(self) -> bool {
        matches!(self, Kind::And | Kind::Or | Kind::Then | Kind::Else)
    }

    pub fn ends_line(self) -> bool {
        matches!(self, Kind::Newline | Kind::End)
    }
}

/// The last token before `index` that is not a line end.
pub(crate) fn solid_before(tokens: &[Token], index: usize) -> Option<usize> {
    tokens[..index].iter().rposition(|token| token.kind != Kind::Newline)
}

/// The first token from `index` on that is not a line end.
pub(crate) fn solid_from(tokens: &[Token], index: usize) -> usize {
    index + tokens[index..].iter().take_while(|token| token.kind == Kind::Newline).count()
}

pub(crate) fn starts_line(tokens: &[Token], index: usize) -> bool {
    index == 0 || tokens[index - 1].kind == Kind::Newline
}
