//! Numbers as other places write them: `1,5`, `.5`, `10 min`, `70 %`, `per second`.

use super::Repairer;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::literal::{split_unit, time_unit};
use crate::syntax::report::quote;
use crate::syntax::token::Kind;

/// What a comma between two digits can legally be.
#[derive(Clone, Copy, PartialEq)]
enum Commas {
    Never,
    /// Between a point's y and the next one's x.
    Curve,
    /// Between a `let` and the result, on the line where the function's block opens.
    Function,
}

impl Repairer<'_, '_> {
    pub(super) fn numbers(&mut self) {
        let mut commas = Commas::Never;
        let mut parens = 0usize;
        for index in 0..self.tokens.len() {
            match self.kind(index) {
                Kind::OpenParen => parens += 1,
                Kind::CloseParen => parens = parens.saturating_sub(1),
                Kind::OpenBrace => {
                    commas = self.commas_in_block(index);
                    parens = 0;
                }
                Kind::CloseBrace => {
                    commas = Commas::Never;
                    parens = 0;
                }
                Kind::Newline if commas == Commas::Function => commas = Commas::Never,
                Kind::Comma if parens == 0 && self.is_decimal_comma(index, commas) => {
                    self.decimal_comma(index);
                }
                Kind::Number => self.detached_unit(index),
                Kind::Dot => self.bare_point(index),
                Kind::Per if self.kind(index + 1) == Kind::Word => self.rate_unit(index + 1),
                _ => {}
            }
        }
    }

    fn commas_in_block(&self, brace: usize) -> Commas {
        if self.kind_before(brace) == Kind::CloseParen {
            Commas::Function
        } else if self.text_of(brace.wrapping_sub(2)) == "curve" {
            Commas::Curve
        } else {
            Commas::Never
        }
    }

    /// Whether this token is a number that touches the one before it.
    fn is_attached_number(&self, index: usize) -> bool {
        self.kind(index) == Kind::Number && self.tokens[index - 1].end == self.tokens[index].start
    }

    fn is_between_digits(&self, comma: usize) -> bool {
        self.kind_before(comma) == Kind::Number
            && self.text_of(comma) == ","
            && self.text[..self.tokens[comma].range().start].ends_with(|c: char| c.is_ascii_digit())
            && self.is_attached_number(comma + 1)
    }

    fn is_decimal_comma(&self, comma: usize, commas: Commas) -> bool {
        self.is_between_digits(comma)
            && match commas {
                Commas::Never => true,
                Commas::Function => false,
                Commas::Curve => {
                    let before = self.kind_before(comma - 1);
                    matches!(before, Kind::OpenBrace | Kind::Comma | Kind::Newline)
                        || matches!(
                            self.kind(comma + 2),
                            Kind::Comma | Kind::Newline | Kind::CloseBrace
                        )
                }
            }
    }

    fn decimal_comma(&mut self, comma: usize) {
        let is_thousands = |this: &Self, at: usize| split_unit(this.text_of(at)).0.len() >= 3;
        let mut last = comma + 1;
        while self.is_between_digits(last + 1) && is_thousands(self, last + 2) {
            last += 2;
        }
        let span = self.span_of(comma - 1).to(self.span_of(last));
        let text = &self.text[span.range()];
        let decimal = text.replace(',', ".");
        let whole = text.replace(',', "_");
        let message = format!("{} has a comma in it", quote(text));
        let error = Diagnostic::error(Code::DecimalComma, span, message);
        let may_be_thousands =
            split_unit(self.text_of(comma + 1)).0.len() == 3 && self.text_of(comma - 1) != "0";
        let help = match (last > comma + 1 || text.contains('.'), may_be_thousands) {
            (false, false) => {
                let error = error.with_help(format!("write {}", quote(&decimal)));
                return self.fix(error.with_fix(self.span_of(comma), "."));
            }
            (false, true) => {
                format!(
                    "write {} for thousands, or {} for a fraction",
                    quote(&whole),
                    quote(&decimal)
                )
            }
            (true, _) => "write `_` between thousands and `.` before a fraction".to_owned(),
        };
        self.hide(comma - 1..=last, error.with_help(help));
    }

    fn detached_unit(&mut self, number: usize) {
        let unit = match self.kind(number + 1) {
            Kind::Word if self.text_of(number.wrapping_sub(1)) == "spawn" => None,
            Kind::Word => time_unit(self.text_of(number + 1)),
            // With a value after it, `%` was meant as a remainder.
            Kind::Percent => match self.kind(number + 2) {
                Kind::Word | Kind::Number | Kind::OpenParen => None,
                _ => Some("%").filter(|percent| self.text_of(number + 1) == *percent),
            },
            _ => None,
        };
        let (Some(unit), (digits, "")) = (unit, split_unit(self.text_of(number))) else { return };
        let span = self.span_of(number).to(self.span_of(number + 1));
        let gap = self.span(self.tokens[number].range().end..span.range().end);
        let error =
            Diagnostic::error(Code::BadUnit, span, "a unit follows its number without a space");
        let help = format!("write {}", quote(&format!("{digits}{unit}")));
        self.fix(error.with_help(help).with_fix(gap, unit));
    }

    fn rate_unit(&mut self, index: usize) {
        let text = self.text_of(index);
        let span = self.span_of(index);
        if let Some(unit) = time_unit(text).filter(|unit| *unit != text) {
            let error = Diagnostic::error(Code::BadUnit, span, format!("`{text}` is not a unit"));
            self.fix(error.with_help(format!("write `per {unit}`")).with_fix(span, unit));
        }
    }

    /// `.5` and `5.`
    fn bare_point(&mut self, dot: usize) {
        let span = self.span_of(dot);
        let follows =
            |kind| self.kind_before(dot) == kind && self.tokens[dot - 1].end == span.start;
        let (number, fix) = if self.is_attached_number(dot + 1) {
            if follows(Kind::Number) || follows(Kind::Word) || follows(Kind::CloseParen) {
                return;
            }
            (dot + 1, "0.")
        } else if follows(Kind::Number) && self.kind(dot + 1) != Kind::Word {
            (dot - 1, "")
        } else {
            return;
        };
        let message = "a decimal point needs a digit on each side";
        let help = format!("write {}", quote(&format!("{fix}{}", self.text_of(number))));
        let error = Diagnostic::error(Code::BadNumber, span.to(self.span_of(number)), message);
        self.fix(error.with_help(help).with_fix(span, fix));
    }
}
