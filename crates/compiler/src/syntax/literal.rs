//! The values of numbers, times of day and quoted text.

use super::ast::{Number, Unit};
use super::report::quote;
use crate::diagnostic::{Code, Diagnostic, Span};

/// The language's word for a unit of time, however it is spelled.
pub(crate) fn time_unit(word: &str) -> Option<&'static str> {
    Some(match word.to_ascii_lowercase().as_str() {
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => "ms",
        "s" | "sec" | "secs" | "second" | "seconds" => "s",
        "min" | "mins" | "minute" | "minutes" => "min",
        "h" | "hr" | "hrs" | "hour" | "hours" => "h",
        "turn" => "turn",
        "turns" => "turns",
        "day" => "day",
        "days" => "days",
        "gh" => "gh",
        "gmin" => "gmin",
        _ => return None,
    })
}

/// One of a unit of time, in seconds: advanced ones, or else the dial's.
pub(crate) fn duration(unit: &str) -> Option<(f64, Unit)> {
    Some(match unit {
        "ms" => (0.001, Unit::Duration),
        "s" | "turn" | "turns" => (1.0, Unit::Duration),
        "min" => (60.0, Unit::Duration),
        "h" => (3600.0, Unit::Duration),
        "gmin" => (60.0, Unit::GameDuration),
        "gh" => (3600.0, Unit::GameDuration),
        "day" | "days" => (86_400.0, Unit::GameDuration),
        _ => return None,
    })
}

/// Splits `1.5e3min` into `1.5e3` and `min`.
pub(super) fn split_unit(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let digits = |from: usize| {
        from + bytes[from..].iter().take_while(|b| matches!(b, b'0'..=b'9' | b'_' | b'.')).count()
    };
    let end = digits(0);
    text.split_at(match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    })
}

pub(crate) fn number(text: &str, span: Span) -> Result<Number, Box<Diagnostic>> {
    let (written, suffix) = split_unit(text);
    let stripped = written.contains('_').then(|| written.replace('_', ""));
    let digits = stripped.as_deref().unwrap_or(written);
    let plain = digits.parse().unwrap_or(f64::NAN);
    let (value, unit) = match suffix {
        "" => (plain, Unit::Plain),
        "%" => (shifted(digits, 2).unwrap_or(plain / 100.0), Unit::Percent),
        "ms" => (shifted(digits, 3).unwrap_or(plain / 1000.0), Unit::Duration),
        _ => match duration(suffix) {
            Some((seconds, unit)) => (plain * seconds, unit),
            None => return Err(Box::new(bad_unit(written, suffix, span))),
        },
    };
    if !value.is_finite() {
        let error =
            Diagnostic::error(Code::BadNumber, span, format!("{} is too large", quote(text)));
        return Err(Box::new(error.with_help("the largest number is about `1e308`")));
    }
    Ok(Number { value, unit, integer: digits.parse().ok().filter(|_| suffix.is_empty()) })
}

/// Moves the decimal point in the text, so that `0.7%` is exactly the number `0.007`.
fn shifted(digits: &str, places: u32) -> Option<f64> {
    digits.contains('.').then(|| format!("{digits}e-{places}").parse().ok())?
}

fn bad_unit(digits: &str, suffix: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(Code::BadUnit, span, format!("{} is not a unit", quote(suffix)));
    if let Some(unit) = time_unit(suffix) {
        let meant = format!("{digits}{unit}");
        return error.with_help(format!("write {}", quote(&meant))).with_fix(span, meant);
    }
    let with = |unit: &str| quote(&format!("{digits}{unit}"));
    error.with_help(match suffix.to_ascii_lowercase().as_str() {
        "m" => format!("write {} for minutes, or {} for a distance", with("min"), with("")),
        "f" => format!("write {}", with("")),
        "d" => format!("write {}", with("days")),
        "am" | "pm" => "write a time of day on the 24-hour dial, as in `18:30`".to_owned(),
        _ if suffix.contains(|c: char| c.is_ascii_digit()) => {
            "add durations with `+`, as in `1h + 30min`".to_owned()
        }
        _ => "the units are `ms`, `s`, `min`, `h`, `turn`, `gmin`, `gh`, `day` and `%`; a name can't start with a digit"
            .to_owned(),
    })
}

pub(super) fn time_of_day(text: &str, span: Span) -> Result<Number, Box<Diagnostic>> {
    let parts =
        text.split_once(':').filter(|(hours, minutes)| hours.len() <= 2 && minutes.len() == 2);
    let parts = parts.and_then(|(h, m)| Some((h.parse::<u32>().ok()?, m.parse::<u32>().ok()?)));
    let help = match parts {
        Some((hours @ 0..24, minutes @ 0..60) | (hours @ 24, minutes @ 0)) => {
            let value = f64::from(hours * 3600 + minutes * 60);
            return Ok(Number { value, unit: Unit::TimeOfDay, integer: None });
        }
        Some((hours, minutes @ 0..60)) => format!(
            "the dial ends at `24:00`: write `{:02}:{minutes:02}`, or `{hours}h` for a duration",
            hours % 24
        ),
        Some(_) => "the minutes run from `00` to `59`".to_owned(),
        None => "write hours and two digits of minutes on the 24-hour dial, as in `18:05`".into(),
    };
    let message = format!("{} is not a time of day", quote(text));
    Err(Box::new(Diagnostic::error(Code::BadTime, span, message).with_help(help)))
}

/// The text between the quotes. Only `\"` and `\\` are escapes, so Windows paths survive.
pub(super) fn unquote(quoted: &str) -> String {
    let mut chars = quoted[1..quoted.len() - 1].chars().peekable();
    let mut value = String::with_capacity(quoted.len());
    while let Some(c) = chars.next() {
        value.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
    }
    value
}
