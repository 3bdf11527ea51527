//! How a number is written, so that another can be written the same way.

use crate::diagnostic::Span;
use crate::format::format;
use crate::source::{Source, SourceKind};

pub(super) const DAY: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// A count, as after `top`.
    Whole,
    Percent,
    Duration,
    /// In `day`, `gh` or `gmin`.
    GameDuration,
    TimeOfDay,
}

#[derive(Clone, Debug)]
pub struct Spelling {
    /// What the digits say, without sign or unit: 70 for `-70%`. Minutes, for a time of day.
    pub amount: f64,
    pub form: Form,
    /// The value of an amount of 1. It is negative where the sign is part of the literal.
    unit: f64,
    pace: f64,
    /// Whether a `-` is part of it or stands just before it.
    is_negative: bool,
    before: String,
    after: String,
    /// How a sheet marks decimals.
    mark: Option<char>,
    /// Whether a comma would end its cell.
    needs_quotes: bool,
}

impl Spelling {
    /// `pace` is the seconds that one second of the dial lasts, and `mark` a sheet's decimal mark.
    pub(super) fn of(
        source: &Source,
        span: Span,
        value: f64,
        pace: f64,
        mark: Option<char>,
    ) -> Option<Spelling> {
        let text = source.text.get(span.range())?;
        let (earlier, later) =
            (&source.text[..span.range().start], &source.text[span.range().end..]);
        let first = text.find(|c: char| c.is_numeric() || matches!(c, '.' | ','))?;
        let (last, digit) = text.char_indices().rfind(|(_, c)| c.is_numeric())?;
        let (before, after) = (&text[..first], &text[last + digit.len_utf8()..]);
        let (form, unit) = match unit(&after.trim().to_lowercase()) {
            _ if text.contains(['%', '％', '٪']) => (Form::Percent, 0.01),
            _ if text.contains(':') => (Form::TimeOfDay, 60.0),
            _ if [" top ", " up to "].iter().any(|it| earlier.ends_with(it)) => (Form::Whole, 1.0),
            Some(known) => known,
            None if after.contains(char::is_alphabetic) => return None,
            None => (Form::Plain, 1.0),
        };
        let pace = if form == Form::GameDuration { pace } else { 1.0 };
        let is_beside = |c: char| {
            earlier.trim_end_matches(' ').ends_with(c)
                || later.trim_start_matches(' ').starts_with(c)
        };
        let needs_quotes = mark.is_some() && is_beside(',') && !is_beside(';') && !is_beside('\t');
        // A part of a cell can't be quoted by itself.
        let is_part = is_beside(':') || is_beside('.');
        Some(Spelling {
            amount: tidy(value.abs() / unit / pace),
            pace,
            form,
            unit: if value < 0.0 { -unit } else { unit },
            is_negative: value < 0.0 || is_negated(earlier),
            before: before.into(),
            after: after.into(),
            mark: mark.map(|mark| if needs_quotes && is_part { '.' } else { mark }),
            needs_quotes,
        })
    }

    /// What to give a [`Variation`](crate::Variation) for this amount.
    pub fn value(&self, amount: f64) -> f64 {
        let amount = self.on_dial(amount);
        match self.unit.abs() < 1.0 {
            // As the parser does, so that `0.7%` is exactly 0.007.
            true => tidy(amount * self.unit),
            false => amount * self.unit * self.pace,
        }
    }

    /// The text that stands for this amount, in place of the literal's.
    pub fn text(&self, amount: f64) -> String {
        let Spelling { before, after, .. } = self;
        if self.form == Form::TimeOfDay {
            let minutes = self.on_dial(amount).round();
            return format!("{before}{:02}:{:02}{after}", (minutes / 60.0).floor(), minutes % 60.0);
        }
        let mut digits = tidy(amount).to_string();
        if let Some(mark) = self.mark {
            // In a sheet, `1.125` might be a thousand and more.
            if amount >= 1.0 && digits.split_once('.').is_some_and(|(_, it)| it.len() == 3) {
                digits.push('0');
            }
            digits = digits.replace('.', &mark.to_string());
        }
        let after = match (after.as_str(), amount == 1.0) {
            ("turn" | "day", false) => format!("{after}s"),
            ("turns" | "days", true) => after.trim_end_matches('s').to_owned(),
            _ => after.clone(),
        };
        match self.needs_quotes && digits.contains(',') {
            true => format!("\"{before}{digits}{after}\""),
            false => format!("{before}{digits}{after}"),
        }
    }

    /// The amounts whose values lie between these. The sign never changes.
    pub(super) fn amounts_between(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let amount = |value: f64| tidy(value / self.unit.abs());
        if self.form == Form::TimeOfDay && low > high {
            let shift = if self.amount > amount(high) { 0.0 } else { -DAY };
            return [amount(low + shift), amount(high + shift + DAY)];
        }
        let ends = if self.is_negative { [-high, -low] } else { [low, high] };
        [amount(ends[0]).max(0.0), amount(ends[1])]
    }

    fn on_dial(&self, amount: f64) -> f64 {
        let is_off = self.form == Form::TimeOfDay && !(0.0..=DAY / 60.0).contains(&amount);
        if is_off { amount.rem_euclid(DAY / 60.0) } else { amount }
    }
}

impl Source {
    /// The text with these spans replaced, which must be in order. A file in the standard style
    /// stays in it, so its tables stay aligned.
    pub fn edited(&self, edits: &[(Span, String)]) -> String {
        let mut text = self.text.clone();
        edits.iter().rev().for_each(|(span, new)| text.replace_range(span.range(), new));
        let is_formatted = self.kind == SourceKind::Behavior
            && format(self.id, &self.text).is_ok_and(|it| it == self.text);
        is_formatted.then(|| format(self.id, &text).ok()).flatten().unwrap_or(text)
    }

    /// The bytes of another text, in this file's encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        match self.is_guessed {
            true => encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
            false => self.encoding.encode(text),
        }
    }
}

pub(super) fn unit(suffix: &str) -> Option<(Form, f64)> {
    Some(match suffix {
        "" => (Form::Plain, 1.0),
        "%" => (Form::Percent, 0.01),
        "ms" => (Form::Duration, 0.001),
        "s" | "turn" | "turns" => (Form::Duration, 1.0),
        "min" => (Form::Duration, 60.0),
        "h" => (Form::Duration, 3600.0),
        "gmin" => (Form::GameDuration, 60.0),
        "gh" => (Form::GameDuration, 3600.0),
        "day" | "days" => (Form::GameDuration, DAY),
        _ => return None,
    })
}

/// Without the noise of binary arithmetic.
fn tidy(number: f64) -> f64 {
    format!("{number:.13e}").parse().unwrap_or(number)
}

/// A subtraction has a space after its `-`.
fn is_negated(earlier: &str) -> bool {
    earlier
        .strip_suffix('-')
        .is_some_and(|it| !it.ends_with(|c: char| c.is_alphanumeric() || c == ')'))
}

/// The one that the sheet uses, or else the one that goes with its delimiter.
pub(super) fn decimal_mark(text: &str) -> char {
    let has_commas_between_cells = !text.contains([';', '\t', '|']);
    let mut is_quoted = false;
    for window in text.as_bytes().windows(3) {
        is_quoted ^= window[0] == b'"';
        match *window {
            [b'0'..=b'9', b'.', b'0'..=b'9'] => return '.',
            [b'0'..=b'9', b',', b'0'..=b'9'] if is_quoted || !has_commas_between_cells => {
                return ',';
            }
            _ => {}
        }
    }
    if text.contains(';') { ',' } else { '.' }
}
