//! One cell of a cast as a line of its heir. In a `.npc` file it is read as the language, and in a
//! sheet as a spreadsheet writes it.

use super::ancestry::{Ancestry, Column, Holds};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::sheet::{bad_table, grid, number, shown};
use crate::suggest::{listed, loosely};
use crate::syntax::ast::{
    Ast, Binding, Enum, Expr, ExprId, ExprKind, Initial, Name, Number, Part, Unit, Variable,
};
use crate::syntax::{self, literal};

/// A spreadsheet saves `true` and `false` in its own language.
#[rustfmt::skip]
const TRUTHS: [(&str, &str); 12] = [
    ("true", "false"), ("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso"),
    ("verdadeiro", "falso"), ("vero", "falso"), ("waar", "onwaar"), ("sant", "falskt"),
    ("sand", "falsk"), ("tosi", "epätosi"), ("prawda", "fałsz"), ("истина", "ложь"),
];

type Read<T> = Result<T, Vec<Diagnostic>>;

pub(super) struct Cells<'s> {
    text: &'s str,
    pub ast: &'s mut Ast,
    /// `None` for a table in a `.npc` file.
    reader: Option<number::Reader>,
    /// Those that the reader has read.
    numbers: Vec<Name>,
}

/// Whether a sheet's cell is more than a remark.
pub(super) fn is_value(text: &str, ancestry: &Ancestry) -> bool {
    let is_numeric = |text| numerals(text).all(number::is_like) || number::is_near_percentage(text);
    // In other languages these are also words of a remark, such as `sand`.
    let is_truth = ["true", "false"].iter().any(|it| text.eq_ignore_ascii_case(it))
        || (truth(text).is_some() && text.chars().all(char::is_uppercase));
    is_truth || is_numeric(text) || ancestry.is_variant(text)
}

/// The stretches of a cell between each `mark`, with their own spans.
pub(super) fn pieces(cell: &Name, text: &str, mark: &str) -> Vec<Name> {
    let mut start = cell.span.range().start;
    let piece = |raw: &str| {
        let first = start + raw.len() - raw.trim_start().len();
        start += raw.len() + mark.len();
        Name {
            text: grid::clean(raw, '\n'),
            span: Span::new(cell.span.file, first..first + raw.trim().len()),
        }
    };
    text[cell.span.range()].split(mark).map(piece).collect()
}

/// What would be the numbers in a cell, without their units.
fn numerals(text: &str) -> impl Iterator<Item = &str> {
    let text = split_half_day(text).0;
    text.split("..").flat_map(|end| end.split(':')).map(|it| split_unit(it.trim()).0)
}

fn split_unit(text: &str) -> (&str, Option<&'static str>) {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    match literal::time_unit(&text[digits.len()..]) {
        Some(unit) => (digits.trim_end(), Some(unit)),
        None => (text, None),
    }
}

/// A time without its `AM` or `PM`, and the hours that those stand for.
fn split_half_day(text: &str) -> (&str, Option<f64>) {
    match text.split_at_checked(text.len().saturating_sub(2)).filter(|_| text.contains(':')) {
        Some((time, half)) if half.eq_ignore_ascii_case("am") => (time.trim_end(), Some(0.0)),
        Some((time, half)) if half.eq_ignore_ascii_case("pm") => (time.trim_end(), Some(12.0)),
        _ => (text, None),
    }
}

fn truth(text: &str) -> Option<bool> {
    let text = text.to_lowercase();
    TRUTHS.iter().find(|(yes, no)| text == *yes || text == *no).map(|(yes, _)| text == *yes)
}

fn variant<'e>(of: &'e Enum, text: &str) -> Option<&'e Name> {
    let variants = || of.variants.iter().map(|line| &line.kind);
    variants().find(|it| it.text == text).or_else(|| {
        let loose = loosely(text);
        let mut alike = variants().filter(|it| loosely(it.as_str()) == loose);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// Whether `2:3` was taken for a time, and saved as `02:03:00`.
fn has_idle_seconds(text: &str) -> bool {
    let parts: Vec<_> = split_half_day(text).0.split(':').collect();
    matches!(parts[..], [hours, minutes, "00"] if number::is_whole(hours) && number::is_whole(minutes))
}

impl<'s> Cells<'s> {
    /// `all` is the text of every cell that will be read, since one may settle another's decimal mark.
    pub fn new<'t>(
        text: &'s str,
        ast: &'s mut Ast,
        delimiter: Option<char>,
        all: impl Iterator<Item = &'t str>,
    ) -> Cells<'s> {
        let reader = delimiter.map(|it| number::Reader::new(it, all.flat_map(numerals)));
        Cells { text, ast, reader, numbers: Vec::new() }
    }

    pub fn doubts(&self) -> Vec<Diagnostic> {
        number::doubts(&self.numbers.iter().collect::<Vec<_>>()).collect()
    }

    pub fn line(&mut self, name: &str, column: Column, cell: &Name) -> Read<Part> {
        let name = Name { text: name.to_owned(), span: cell.span };
        Ok(match column {
            Column::Trait(holds) => {
                Part::Trait(Variable { name, ty: None, default: Some(self.initial(holds, cell)?) })
            }
            Column::Valve => match self.initial(Holds::Number, cell)? {
                Initial::Value(value) => Part::Valve(Binding { name, value }),
                Initial::Roll(..) => {
                    let help = "write one number or percentage, such as `150%`";
                    return Err(vec![bad_table(
                        cell.span,
                        "only a trait is rolled from a range",
                        help,
                    )]);
                }
            },
            Column::Ratio(members) => {
                let mut parts = match self.reader {
                    Some(_) => self.sheet_parts(cell, members)?,
                    None => syntax::cell_parts(self.ast, self.text, cell.span)?,
                };
                if members == 2 && has_idle_seconds(cell.as_str()) {
                    parts.pop();
                }
                Part::RatioParts(name, parts)
            }
        })
    }

    fn initial(&mut self, holds: Holds, cell: &Name) -> Read<Initial> {
        let text = cell.as_str();
        let is_inline = self.reader.is_none();
        let word = match holds {
            // In the language, a word of another tongue may be a constant's name.
            Holds::Bool if is_inline => text.to_lowercase().parse().ok().map(ExprKind::Bool),
            Holds::Bool => truth(text).map(ExprKind::Bool),
            Holds::Variant(_) if is_inline => None,
            Holds::Variant(of) => variant(of, text)
                .map(|it| ExprKind::Name(Name { text: it.text.clone(), span: cell.span })),
            Holds::Number => None,
        };
        match (word, holds) {
            (Some(word), _) => Ok(Initial::Value(self.push(word, cell.span))),
            (None, _) if is_inline => syntax::cell_value(self.ast, self.text, cell.span),
            (None, Holds::Number) => match &pieces(cell, self.text, "..")[..] {
                // `30...50` isn't `30` to `.50`.
                [low, high]
                    if !high.text.starts_with('.')
                        && !low.text.is_empty()
                        && !high.text.is_empty() =>
                {
                    Ok(Initial::Roll(self.number(low)?, self.number(high)?))
                }
                _ => self.number(cell).map(Initial::Value),
            },
            (None, Holds::Bool) => {
                let message = format!("`{}` is neither true nor false", shown(text));
                Err(vec![bad_table(
                    cell.span,
                    message,
                    "write `true` or `false`, or leave it empty to inherit",
                )])
            }
            (None, Holds::Variant(of)) => {
                let message = format!("`{}` is no variant of `{}`", shown(text), of.name);
                let help = format!(
                    "its variants are {}",
                    listed(of.variants.iter().map(|it| it.kind.as_str()))
                );
                Err(vec![Diagnostic::error(Code::UnknownName, cell.span, message).with_help(help)])
            }
        }
    }

    fn sheet_parts(&mut self, cell: &Name, members: usize) -> Read<Vec<ExprId>> {
        let (time, half_day) = split_half_day(cell.as_str());
        let suffix = cell.text.len() - time.len();
        let span = Span { end: cell.span.end.saturating_sub(suffix as u32), ..cell.span };
        let is_intact = self.text.get(span.range()).is_some();
        let whole = Name { text: time.to_owned(), span: if is_intact { span } else { cell.span } };
        let mut pieces = pieces(&whole, self.text, ":");
        if pieces.len() == 1 && members > 1 {
            let message = format!("`{}` is not the parts of a ratio", shown(cell.as_str()));
            let help = "write it like `2:3:1`; if the spreadsheet makes a number of that, format the column as text";
            return Err(vec![bad_table(cell.span, message, help)]);
        }
        if let Some((added, first)) = half_day.zip(pieces.first_mut())
            && let Ok(hours) = first.text.parse::<f64>()
        {
            first.text = (hours % 12.0 + added).to_string();
        }
        pieces.iter().map(|piece| self.number(piece)).collect()
    }

    /// A number, a percentage or a duration.
    fn number(&mut self, cell: &Name) -> Read<ExprId> {
        let (digits, unit) = split_unit(cell.as_str());
        let is_percentage = number::is_percentage(digits);
        let is_dash =
            !cell.text.is_empty() && cell.text.chars().all(|c| matches!(c, '-' | '‐'..='—'));
        let is_number =
            number::is_like(digits) && !digits.contains("..") && !(is_percentage && unit.is_some());
        let Some(reader) = self.reader.as_ref().filter(|_| is_number || is_dash) else {
            let help = match digits.contains(':') {
                true => "write a duration with its unit, as in `90s` or `6.5h`",
                false => {
                    "write it like `60`, `70%`, `30s` or `30..50`, or leave it empty to inherit"
                }
            };
            return Err(vec![bad_table(
                cell.span,
                format!("`{}` is not a number", shown(cell.as_str())),
                help,
            )]);
        };
        let end = cell.span.range().start + digits.len();
        let is_intact = self.text.get(cell.span.range().start..end) == Some(digits);
        let span = if is_intact { Span { end: end as u32, ..cell.span } } else { cell.span };
        let digits = Name { text: digits.to_owned(), span };
        let value = reader.read(&digits).map_err(|error| vec![*error])?;
        self.numbers.push(digits);
        // Through the language's own literal, so that `0.7ms` has the same bits in both.
        let number = match unit {
            Some(unit) => literal::number(&format!("{}{unit}", value.abs()), cell.span)
                .map_err(|error| vec![*error])?,
            None => Number {
                value: value.abs(),
                unit: if is_percentage { Unit::Percent } else { Unit::Plain },
                integer: None,
            },
        };
        let number = self.push(ExprKind::Number(number), cell.span);
        Ok(if value < 0.0 { self.push(ExprKind::Negate(number), cell.span) } else { number })
    }

    fn push(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.ast.exprs.push(Expr { kind, span });
        ExprId(self.ast.exprs.len() as u32 - 1)
    }
}
