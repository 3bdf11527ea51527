//! Puts the grammar's marks of a mistake into a designer's words.

use super::{Builder, Failed, Pair, Place};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::report::quote;
use crate::syntax::token::{Kind, solid_before, solid_from, starts_line};
use temperament_grammar::Rule;

pub(super) fn is_mistake(rule: Rule) -> bool {
    use Rule::*;
    wanted(rule).is_some()
        || matches!(rule, extra | extra_line | extra_header | extra_cell)
        || matches!(rule, unknown | unknown_line | stray_brace | stray_break)
}

fn wanted(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::want_after => "`after` and a duration",
        Rule::want_average => "`average`",
        Rule::want_bar => "`|`",
        Rule::want_block => "`{`",
        Rule::want_body => "`=` or `{`",
        Rule::want_brace => "`}`",
        Rule::want_by => "`by`",
        Rule::want_cases => "`of cases`",
        Rule::want_close => "`)`",
        Rule::want_colon => "`:`",
        Rule::want_doing => "`doing`",
        Rule::want_each => "`each`",
        Rule::want_else => "`else`",
        Rule::want_equals => "`=`",
        Rule::want_extends => "`extends`",
        Rule::want_in => "`in`",
        Rule::want_inherited => "`motive`, `best`, `ratio` or `first`",
        Rule::want_lasts => "`lasts`",
        Rule::want_mean => "`mean`",
        Rule::want_name => "a name",
        Rule::want_parameters => "`(`",
        Rule::want_range => "a range",
        Rule::want_rule => "`best`, `ratio` or `first`",
        Rule::want_rows => "`{` or `from`",
        Rule::want_seeds => "`seeds`",
        Rule::want_share => "a number",
        Rule::want_shares => "`=` and the ratio's numbers",
        Rule::want_tank => "`.` and a tank",
        Rule::want_text => "text in quotes",
        Rule::want_then => "`then`",
        Rule::want_to => "`to`",
        Rule::want_type => "a type",
        Rule::want_unit => "a unit of time",
        Rule::want_until => "`until`",
        Rule::want_value => "a value",
        Rule::want_weighted => "`weighted`",
        _ => return None,
    })
}

impl<'a> Builder<'a> {
    /// The first token that ends after this place in the source.
    pub(super) fn token_at(&self, at: usize) -> usize {
        self.tokens.partition_point(|token| token.range().end <= at).min(self.tokens.len() - 1)
    }

    pub(super) fn token_kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    pub(super) fn token_text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.source[token.range()])
    }

    pub(super) fn token_span(&self, index: usize) -> Span {
        Span::new(self.ast.file, self.tokens[index].range())
    }

    pub(super) fn stray_comma(&mut self, span: Span) {
        if self.repaired.is_muted(span.range().start) {
            return;
        }
        let error =
            Diagnostic::error(Code::StrayPunctuation, span, "a declaration ends without a comma");
        self.report.add(match self.token_kind(self.token_at(span.range().end)) {
            Kind::Word => error.with_help("put the next declaration on a line of its own"),
            _ => error.with_help("delete it").with_fix(span, ""),
        });
    }

    pub(super) fn mistake(&mut self, pair: &Pair<'a>) -> Failed {
        let rule = pair.as_rule();
        let mut found = self.token_at(self.span(pair).range().start);
        if rule == Rule::want_close {
            found = solid_from(self.tokens, found);
        }
        if !self.repaired.is_muted(self.tokens[found].range().start) {
            let error = match (rule, wanted(rule)) {
                (_, Some(wanted)) => self.missing(rule, wanted, found),
                (Rule::unknown | Rule::unknown_line | Rule::setting, _) => self.unknown(found),
                (Rule::stray_break, _) => self.broken_list(found),
                (Rule::stray_brace, _) => Diagnostic::error(
                    Code::ExtraBrace,
                    self.token_span(found),
                    "this `}` closes nothing",
                )
                .with_help("delete it"),
                _ => self.left_over(found),
            };
            self.report.add(error);
        }
        Failed
    }

    /// The word that starts the line being read.
    fn line_word(&self) -> &'a str {
        self.token_text(self.token_at(self.line.1))
    }

    fn example(&self) -> String {
        format!("write it like `{}`", self.line.0.example(self.line_word()))
    }

    fn quote_before(&self, index: usize) -> String {
        quote(solid_before(self.tokens, index).map_or("", |before| self.token_text(before)))
    }

    fn missing(&self, rule: Rule, wanted: &str, found: usize) -> Diagnostic {
        let kind = self.token_kind(found);
        let text = self.token_text(found);
        if rule == Rule::want_name && kind.is_reserved() && self.stands_as_name(found) {
            return self.reserved(found);
        }
        let before = solid_before(self.tokens, found).unwrap_or(found);
        let help = match (rule, self.token_kind(before)) {
            (Rule::want_then | Rule::want_else, _) => {
                "write it like `if hungry then 2 else 1`; both branches are needed".to_owned()
            }
            (Rule::want_in, _) => "write it like `for e in enemies`".to_owned(),
            (Rule::want_unit, _) => "write `per s`, `per min`, `per h` or `per turn`".to_owned(),
            (Rule::want_each, _) => format!("write it like `{} 30s for each p`", self.line_word()),
            (Rule::want_cases, _) => "write it like `expect fled in 90% of cases`".to_owned(),
            (Rule::want_average, _) => "write it like `expect meals > 2 on average`".to_owned(),
            (Rule::want_seeds, _) => {
                "write it like `test \"most flee\" over 100 seeds { … }`".to_owned()
            }
            (Rule::want_tank, _) => "write it like `set people(7).opinion = 30`".to_owned(),
            (Rule::want_bar, _) => "end the row with `|`".to_owned(),
            (Rule::want_brace, _) => "add a `}` where the block ends".to_owned(),
            (Rule::want_share | Rule::want_shares, _) => {
                "write it like `attack : flee = 2 : 1`, on one line".to_owned()
            }
            (Rule::want_name, Kind::Colon) if self.line.0 == Place::Group => {
                "the members come first, and then their numbers: `attack : flee = 2 : 1`".to_owned()
            }
            (Rule::want_inherited, _) => {
                "to replace anything but a motive or a group, just declare it again".to_owned()
            }
            (Rule::want_close, _) if text == ":" => {
                "write only the type or the value here, without a name".to_owned()
            }
            (Rule::want_close, _) if matches!(kind, Kind::Word | Kind::Number) => {
                "put a comma between arguments, or an operator between values".to_owned()
            }
            (Rule::want_close, _) if text == "," && self.token_kind(found + 1) == Kind::Number => {
                "a fraction is written `1.5`, and a position `point(1, 5)`".to_owned()
            }
            (Rule::want_value, Kind::Minus) if self.line.0 == Place::Table => {
                "add a number, or leave the cell empty to say nothing".to_owned()
            }
            (Rule::want_value, before) if before.is_binary() && kind != Kind::Other => {
                "add the value, or delete the operator".to_owned()
            }
            _ => self.hint(found).map_or_else(|| self.example(), str::to_owned),
        };
        let error = match kind {
            Kind::Newline | Kind::End | Kind::CloseBrace | Kind::Bar => {
                let message = format!("expected {wanted} after {}", self.quote_before(found));
                let code =
                    if rule == Rule::want_bar { Code::TableRow } else { Code::IncompleteLine };
                Diagnostic::error(code, self.token_span(before), message)
            }
            _ => {
                let message = format!("expected {wanted}, but found {}", quote(text));
                Diagnostic::error(Code::UnexpectedText, self.token_span(found), message)
            }
        };
        error.with_help(help)
    }

    /// Whether a reserved word is meant as a name here, and not as itself.
    fn stands_as_name(&self, index: usize) -> bool {
        !matches!(self.token_kind(index + 1), Kind::Word | Kind::Number | Kind::Not)
    }

    fn reserved(&self, index: usize) -> Diagnostic {
        let word = self.token_text(index);
        let message = format!("`{word}` is a reserved word, so it can't be a name");
        Diagnostic::error(Code::ReservedWord, self.token_span(index), message)
            .with_help(format!("choose another name, such as `{word}_`"))
    }

    fn broken_list(&self, line_end: usize) -> Diagnostic {
        let comma = self.token_span(line_end.saturating_sub(1));
        let help = match self.line_word() {
            "archetype" | "cast" => "keep the parents on one line".to_owned(),
            word => format!("keep the list on one line, or start the next one with `{word}` again"),
        };
        Diagnostic::error(Code::IncompleteLine, comma, "this list can't go on below its comma")
            .with_help(help)
    }

    /// Something follows a line that was already complete.
    fn left_over(&self, found: usize) -> Diagnostic {
        let place = self.line.0;
        let word = self.line_word();
        let kind = self.token_kind(found);
        let text = self.token_text(found);
        let first = self.token_at(self.line.1);
        if place == Place::Group
            && found == first + 1
            && kind != Kind::OpenParen
            && (place.nearest_keyword(word).is_some()
                || Place::home_of(word).is_some()
                || kind == Kind::Number)
            && !place.has(word)
        {
            return self.unknown_keyword(first);
        }
        let is_declaration = matches!(place, Place::File | Place::Archetype);
        let is_header = self.token_kind(found.wrapping_sub(1)) == Kind::Word && found == first + 2;
        let help = match (word, text) {
            ("archetype", _) => self.example(),
            ("spawn", _) if kind == Kind::Word && found == first + 2 => {
                format!(
                    "to name the agent write `as {text}`; in an archetype's name, a space is written `_`"
                )
            }
            ("emit", "by") => "put `by` before `to`, as in `emit slandered by p to q`".to_owned(),
            ("emit", "where" | "for") => {
                "to tell several, write it like `emit warned to a in allies where a.distance < 10`"
                    .to_owned()
            }
            ("claim", _) => {
                "write it like `claim b`, `claim f as melee` or `claim t up to 4`".to_owned()
            }
            ("stage", _) => {
                "put its lines in braces, as in `stage walk(b) { timeout 30s }`".to_owned()
            }
            ("return", _) => "leave out `return`: a function's last line is its result".to_owned(),
            ("term" | "factor", ":") => format!("name it with `=`, as in `{word} closeness = 1`"),
            (_, "(") if place == Place::Group => {
                "a member takes no arguments: list a motive that has a `do` line".to_owned()
            }
            (_, ":") if place == Place::Curve => {
                "a curve's x is never a time of day: write `6.5h` for `6:30`".to_owned()
            }
            (_, "+" | "-" | "*" | "/") if word == "ratio" || place == Place::Group => {
                "a ratio's part is a number, a name or an expression in parentheses".to_owned()
            }
            (_, "-") if is_header => "a name can't hold `-`: write `_`".to_owned(),
            _ if kind == Kind::Word && place.has(text) && is_declaration => {
                format!("start a new line before `{text}`")
            }
            _ if kind == Kind::Word
                && (place.has(text)
                    || (found == first + 1 && place != Place::Table && !place.needs_keyword())) =>
            {
                format!("put a comma or a line end before {}", quote(text))
            }
            _ => self.hint(found).map_or_else(|| self.example(), str::to_owned),
        };
        let message = format!("{} can't follow {} here", quote(text), self.quote_before(found));
        Diagnostic::error(Code::UnexpectedText, self.token_span(found), message).with_help(help)
    }

    /// Help for a symbol that means something in other languages.
    fn hint(&self, found: usize) -> Option<&'static str> {
        Some(match self.token_text(found) {
            "%" => {
                "for a remainder write `mod(a, b)`; a percentage is a plain number with `%`, as in `70%`"
            }
            "?" => "write `if a then b else c`",
            "[" | "]" => "group with `( )`; there are no lists, apart from senses",
            "=>" if self.line_word() != "fn" => "write `>=` to compare",
            "\\" => "to go on, end the line with an operator, or put the expression in `( )`",
            ".." if self.token_kind(found.wrapping_sub(1)) == Kind::Number => {
                "a range goes after `:`, or is a trait's roll; in a motive, write `random(1, 5)`"
            }
            _ => return None,
        })
    }

    /// A line starts with something that no line here can start with.
    fn unknown(&self, first: usize) -> Diagnostic {
        let place = self.line.0;
        let kind = self.token_kind(first);
        let text = self.token_text(first);
        let span = self.token_span(first);
        if place == Place::Table {
            return Diagnostic::error(Code::TableRow, span, "this row doesn't start with `|`")
                .with_help("put a `|` before and after every cell, or `//` before a comment");
        }
        if place.needs_keyword() && matches!(kind, Kind::Word | Kind::If) {
            return self.unknown_keyword(first);
        }
        if kind.is_reserved() && self.stands_as_name(first) && !place.needs_keyword() {
            return self.reserved(first);
        }
        let help = match kind {
            Kind::Bar => {
                "a table goes in `rain { }`, `see SENSE { }` or `cast extends NAME { }`".to_owned()
            }
            Kind::Minus if self.token_kind(first + 1) == kind => {
                "a comment starts with `//`".to_owned()
            }
            _ if kind.is_binary() && !kind.continues_above() && starts_line(self.tokens, first) => {
                format!("to go on with the line above, move {} to its end", quote(text))
            }
            _ if place.needs_keyword() => self.keyword_list(),
            _ => self.example(),
        };
        let message = format!("nothing {} starts with {}", place.describe(), quote(text));
        Diagnostic::error(Code::UnexpectedText, span, message).with_help(help)
    }

    fn unknown_keyword(&self, first: usize) -> Diagnostic {
        let place = self.line.0;
        let word = self.token_text(first);
        let span = self.token_span(first);
        if (place, word) == (Place::File, "extend") {
            let message = "at the top level of a file, only an archetype can be extended";
            return Diagnostic::error(Code::MisplacedLine, span, message)
                .with_help("move this into an heir, or into `extend archetype NAME { … }`");
        }
        if let Some(home) = Place::home_of(word) {
            let message = format!("`{word}` can't be used {}", place.describe());
            let help = match (place, word) {
                (Place::File, "let") => {
                    "write `const` for a constant, or move it into an archetype".into()
                }
                (Place::Archetype | Place::Motive, "const") => {
                    "write `let`, or move it to the top level".into()
                }
                (Place::Motive, "until") => {
                    "it is part of a hold, as in `hold 5s or until fear < 10`, or of a `stage`"
                        .into()
                }
                _ if home == Place::Archetype && place != Place::File => {
                    "it belongs directly in the archetype, outside this block".to_owned()
                }
                _ => format!("it belongs {}", home.describe()),
            };
            return Diagnostic::error(Code::MisplacedLine, span, message).with_help(help);
        }
        let message = format!("{} is not a keyword {}", quote(word), place.describe());
        let help = match place.nearest_keyword(word) {
            Some(keyword) => format!("did you mean `{keyword}`?"),
            None => self.keyword_list(),
        };
        Diagnostic::error(Code::UnknownKeyword, span, message).with_help(help)
    }

    fn keyword_list(&self) -> String {
        let keywords: Vec<_> = self.line.0.keywords().iter().map(|it| quote(it.word)).collect();
        format!("start the line with one of {}", keywords.join(", "))
    }
}
