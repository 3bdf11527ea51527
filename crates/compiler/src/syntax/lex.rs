//! Splits any text into tokens and comments.

use super::token::{Kind, Token, solid_before};
use std::ops::Range;
use temperament_runtime::limits::MAX_PROGRAM_TOKENS;

#[derive(Default)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    /// Also the `#` and `/* */` ones. Each is without its trailing white space.
    pub comments: Vec<Range<usize>>,
    /// Runs of characters that can't be seen, outside comments and quotes.
    pub invisible: Vec<Range<usize>>,
}

/// Stops once it has more tokens than any program may.
pub(crate) fn lex(text: &str) -> Lexed {
    lex_from(text, text.len() - text.strip_prefix('\u{FEFF}').unwrap_or(text).len())
}

pub(super) fn lex_from(text: &str, at: usize) -> Lexed {
    let mut lexer = Lexer { text, at, table: None, out: Lexed::default() };
    lexer.out.tokens.reserve(((text.len() - at) / 4).min(MAX_PROGRAM_TOKENS));
    while let Some(c) = lexer.rest().chars().next()
        && lexer.out.tokens.len() <= MAX_PROGRAM_TOKENS
    {
        lexer.step(c);
    }
    lexer.push(Kind::End, 0);
    lexer.out
}

/// Whether a declaration could give this name.
pub(crate) fn is_name(text: &str) -> bool {
    let Lexed { tokens, invisible, .. } = lex(text);
    invisible.is_empty() && tokens[0].kind == Kind::Word && tokens[0].range() == (0..text.len())
}

/// Every name in a text, among other runs of letters and digits.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_between = |c: char| is_space(c) || (c.is_ascii() && !c.is_alphanumeric() && c != '_');
    text.split(is_between).filter(|word| !word.is_empty())
}

pub(crate) fn is_space(c: char) -> bool {
    c == ' ' || c == '\t' || (!c.is_ascii() && pest::unicode::SPACE_SEPARATOR(c))
}

pub(crate) fn is_invisible(c: char) -> bool {
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r'))
        || matches!(c, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}')
        || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}')
        || matches!(c, '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}')
        || matches!(c, '\u{E0000}'..='\u{E007F}')
}

/// Whether the character at `at` is a joiner inside a word of a script that spells with them.
pub(crate) fn is_spelling_joiner(text: &str, at: usize) -> bool {
    let letter = |c: Option<char>| c.is_some_and(|c| !c.is_ascii() && is_name_char(c));
    let mut after = text[at..].chars();
    matches!(after.next(), Some('\u{200C}' | '\u{200D}'))
        && letter(after.next())
        && letter(text[..at].chars().next_back())
}

fn is_name_char(c: char) -> bool {
    match c.is_ascii() {
        true => c.is_ascii_alphanumeric() || c == '_',
        false => pest::unicode::XID_CONTINUE(c) && !is_invisible(c),
    }
}

const DOUBLE_QUOTES: &[char] = &['"', '“', '”', '„', '«', '»', '＂'];
const SINGLE_QUOTES: &[char] = &['\'', '‘', '’', '‚'];

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    table: Option<Table>,
    out: Lexed,
}

#[derive(Clone, Copy)]
struct Table {
    labels: Labels,
    /// How many rows have begun.
    rows: usize,
}

/// The cells below the header that are free text.
#[derive(Clone, Copy, PartialEq)]
enum Labels {
    None,
    First,
    All,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn line(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())]
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.out.tokens.push(Token { kind, start: self.at as u32, end: (self.at + length) as u32 });
        self.at += length;
    }

    fn step(&mut self, c: char) {
        let rest = self.rest();
        match c {
            ' ' => self.at += 1,
            'a'..='z' | 'A'..='Z' | '_' => self.word(),
            '0'..='9' => self.number(),
            '\r' if rest.starts_with("\r\n") => self.push(Kind::Newline, 2),
            '\n' | '\r' => self.push(Kind::Newline, 1),
            '#' => self.comment(self.line().trim_end().len()),
            '/' if rest.starts_with("//") => self.comment(self.line().trim_end().len()),
            '/' if rest.starts_with("/*") => {
                self.comment(rest[2..].find("*/").map_or(rest.len(), |end| end + 4));
            }
            '|' => self.bar(),
            _ if DOUBLE_QUOTES.contains(&c) || SINGLE_QUOTES.contains(&c) => self.quoted(c),
            _ if is_space(c) => self.at += c.len_utf8(),
            _ if is_invisible(c) => {
                self.note_invisible(self.at, c);
                self.at += c.len_utf8();
            }
            _ if pest::unicode::XID_START(c) => self.word(),
            _ => {
                let (kind, length) = symbol(rest, c);
                match kind {
                    Kind::OpenBrace => self.table = self.table_opened(),
                    Kind::CloseBrace => self.table = None,
                    _ => {}
                }
                self.push(kind, length);
            }
        }
    }

    fn comment(&mut self, length: usize) {
        self.out.comments.push(self.at..self.at + length);
        self.at += length;
    }

    fn note_invisible(&mut self, at: usize, c: char) {
        match self.out.invisible.last_mut() {
            Some(run) if run.end == at => run.end += c.len_utf8(),
            _ => self.out.invisible.push(at..at + c.len_utf8()),
        }
    }

    fn note_invisible_in(&mut self, range: Range<usize>) {
        for (offset, c) in self.text[range.clone()].char_indices() {
            if is_invisible(c) && !is_spelling_joiner(self.text, range.start + offset) {
                self.note_invisible(range.start + offset, c);
            }
        }
    }

    /// Where the run of name characters from `from` ends. Invisible ones don't break it.
    fn name_end(&mut self, from: usize) -> usize {
        let mut end = from;
        let mut clean = true;
        for (offset, c) in self.text[from..].char_indices() {
            if is_name_char(c) {
                end = from + offset + c.len_utf8();
            } else if is_invisible(c) {
                clean = false;
            } else {
                break;
            }
        }
        if !clean {
            self.note_invisible_in(from..end);
        }
        end
    }

    fn word(&mut self) {
        let end = self.name_end(self.at);
        let kind = match &self.text[self.at..end] {
            "and" => Kind::And,
            "or" => Kind::Or,
            "not" => Kind::Not,
            "if" => Kind::If,
            "then" => Kind::Then,
            "else" => Kind::Else,
            "for" => Kind::For,
            "in" => Kind::In,
            "where" => Kind::Where,
            "per" => Kind::Per,
            "true" | "false" => Kind::Truth,
            _ => Kind::Word,
        };
        self.push(kind, end - self.at);
    }

    fn number(&mut self) {
        let bytes = self.text.as_bytes();
        let mut end = self.name_end(self.at);
        if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
            end = self.name_end(end + 1);
        }
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end - 1..] {
            end = self.name_end(end + 1);
        }
        end += usize::from(bytes.get(end) == Some(&b'%'));
        self.push(Kind::Number, end - self.at);
    }

    fn quoted(&mut self, open: char) {
        let quotes = if DOUBLE_QUOTES.contains(&open) { DOUBLE_QUOTES } else { SINGLE_QUOTES };
        let mut chars = self.rest().char_indices().skip(1).peekable();
        // Inside plain quotes a curly one is text, unless no plain one follows it.
        let mut curly = None;
        while let Some((offset, c)) = chars.next_if(|(_, c)| !matches!(c, '\n' | '\r')) {
            let end = offset + c.len_utf8();
            if c == '\\' {
                chars.next_if(|(_, c)| matches!(c, '"' | '\\'));
            } else if quotes.contains(&c) && (open != '"' || c == '"') {
                return self.push(Kind::Text, end);
            } else if quotes.contains(&c) {
                curly = Some(end);
            }
        }
        match curly {
            Some(end) => self.push(Kind::Text, end),
            None if quotes == SINGLE_QUOTES => self.push(Kind::Other, open.len_utf8()),
            None => {
                // A test's block still opens.
                let line = self.line().trim_end();
                let text = line.strip_suffix('{').unwrap_or(line);
                self.push(Kind::UnclosedText, text.trim_end().len());
            }
        }
    }

    /// The table that a brace here would open: after `rain`, `see NAME` or `cast extends NAME`.
    fn table_opened(&self) -> Option<Table> {
        let tokens = &self.out.tokens;
        let last = solid_before(tokens, tokens.len())?;
        let back = |count: usize| last.checked_sub(count).map(|index| tokens[index]);
        let is = |count, word| back(count).is_some_and(|token| &self.text[token.range()] == word);
        let starts = |count, word| {
            is(count, word)
                && back(count + 1).is_none_or(|token| {
                    matches!(token.kind, Kind::Newline | Kind::OpenBrace | Kind::CloseBrace)
                })
        };
        let is_parent = |token: &&Token| matches!(token.kind, Kind::Word | Kind::Comma);
        let words = tokens[..=last].iter().rev().take_while(is_parent).count();
        let labels = if starts(0, "rain") {
            Labels::First
        } else if words > 1 && starts(words - 1, "cast") && is(words - 2, "extends") {
            Labels::All
        } else if is(1, "see") && tokens[last].kind == Kind::Word {
            Labels::None
        } else {
            return None;
        };
        Some(Table { labels, rows: 0 })
    }

    fn bar(&mut self) {
        let double = self.rest().starts_with("||");
        let starts_row = self.at_new_row();
        if self.table.is_none() && starts_row && !double {
            self.table = self.table_opened().or(Some(Table { labels: Labels::First, rows: 0 }));
        }
        let Some(mut table) = self.table else {
            return self.push(Kind::Or, 1 + usize::from(double));
        };
        if starts_row {
            if let Some(length) = divider(self.rest()) {
                return self.push(Kind::Divider, length);
            }
            table.rows += 1;
            self.table = Some(table);
        }
        self.push(Kind::Bar, 1);
        let is_label = match starts_row {
            true => table.labels != Labels::None || table.rows == 1,
            false => (table.labels == Labels::All || table.rows == 1) && !is_row_end(self.rest()),
        };
        if is_label {
            self.label();
        }
    }

    /// Whether a `|` here would be the first of a row.
    fn at_new_row(&self) -> bool {
        let mut kinds = self.out.tokens.iter().rev().map(|token| token.kind).peekable();
        let after_comma = kinds.peek() == Some(&Kind::Comma);
        match kinds.find(|kind| *kind != Kind::Comma) {
            None | Some(Kind::Newline | Kind::OpenBrace) => true,
            Some(kind) => after_comma && matches!(kind, Kind::Bar | Kind::Divider),
        }
    }

    fn label(&mut self) {
        let rest = self.rest();
        let Some(end) = rest.find(['|', '\n', '\r']).filter(|&end| rest[end..].starts_with('|'))
        else {
            return;
        };
        let cell = rest[..end].trim_start_matches(is_space);
        self.at += end - cell.len();
        let length = cell.trim_end_matches(is_space).len();
        if length > 0 {
            self.note_invisible_in(self.at..self.at + length);
            self.push(Kind::Label, length);
        }
    }
}

/// Whether the `|` before `rest` is the last of its row.
fn is_row_end(rest: &str) -> bool {
    let is_end = |text: &str| {
        text.is_empty() || text.starts_with(['\n', '\r', '}']) || text.starts_with("//")
    };
    let rest = rest.trim_start_matches(is_space);
    match rest.strip_prefix(',').map(|after| after.trim_start_matches(is_space)) {
        Some(after) => is_end(after) || after.starts_with('|'),
        None => is_end(rest),
    }
}

/// The length of the Markdown rule at the start of `row`.
fn divider(row: &str) -> Option<usize> {
    let mut rest = &row[1..];
    loop {
        let cell = rest.trim_start_matches(is_space);
        let cell = cell.strip_prefix(':').unwrap_or(cell).strip_prefix('-')?;
        let cell = cell.trim_start_matches('-');
        let cell = cell.strip_prefix(':').unwrap_or(cell);
        rest = cell.trim_start_matches(is_space).strip_prefix('|')?;
        if is_row_end(rest) {
            return Some(row.len() - rest.len());
        }
    }
}

fn symbol(rest: &str, c: char) -> (Kind, usize) {
    match rest.as_bytes() {
        [b'=', b'=', b'=', ..] => return (Kind::Equal, 3),
        [b'!', b'=', b'=', ..] => return (Kind::NotEqual, 3),
        [b'.', b'.', b'.', ..] => return (Kind::Dots, 3),
        [b'=', b'=', ..] => return (Kind::Equal, 2),
        [b'!' | b'~', b'=', ..] | [b'<', b'>', ..] => return (Kind::NotEqual, 2),
        [b'<', b'=', ..] | [b'=', b'<', ..] => return (Kind::LessOrEqual, 2),
        [b'>', b'=', ..] => return (Kind::GreaterOrEqual, 2),
        [b'=' | b'-', b'>', ..] => return (Kind::Other, 2),
        [b'.', b'.', ..] => return (Kind::Dots, 2),
        [b'&', b'&', ..] => return (Kind::And, 2),
        [b'*', b'*', ..] => return (Kind::Caret, 2),
        _ => {}
    }
    let kind = match c {
        '{' | '｛' => Kind::OpenBrace,
        '}' | '｝' => Kind::CloseBrace,
        '(' | '（' => Kind::OpenParen,
        ')' | '）' => Kind::CloseParen,
        ',' | ';' | '，' | '、' | '،' => Kind::Comma,
        ':' | '：' => Kind::Colon,
        '=' | '＝' => Kind::Assign,
        '.' => Kind::Dot,
        '…' => Kind::Dots,
        '+' | '＋' => Kind::Plus,
        '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '－' => Kind::Minus,
        '*' | '×' | '＊' => Kind::Star,
        '/' | '÷' | '／' => Kind::Slash,
        '^' => Kind::Caret,
        '<' | '＜' => Kind::Less,
        '>' | '＞' => Kind::Greater,
        '≤' => Kind::LessOrEqual,
        '≥' => Kind::GreaterOrEqual,
        '≠' => Kind::NotEqual,
        '%' | '％' => Kind::Percent,
        '&' => Kind::And,
        '!' => Kind::Not,
        _ => Kind::Other,
    };
    (kind, c.len_utf8())
}
