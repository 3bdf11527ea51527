//! The one wording of numbers, durations and values, for every message, table and page.

use crate::value::Value;

/// Rounded to this many significant digits. Whole numbers keep all of theirs.
pub fn significant(number: f64, digits: usize) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    if number.is_infinite() {
        return if number > 0.0 { "infinity" } else { "-infinity" }.into();
    }
    let places = digits.max(1) - 1;
    let rounded = match number.fract() == 0.0 && number.abs() < 1e15 {
        true => number,
        false => format!("{number:.places$e}").parse().unwrap_or(number),
    };
    if rounded == 0.0 || (1e-6..1e15).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Enough digits to tell apart two numbers that `expect` finds different.
pub fn number(number: f64) -> String {
    significant(number, 9)
}

/// For a score or a level: two decimals, and at least three digits.
pub fn brief(number: f64) -> String {
    significant(number, whole_digits(number).max(1) + 2)
}

/// For a table: about three digits, and at most three decimals.
pub fn rough(value: f64) -> String {
    let scale = [1000.0, 100.0, 10.0, 1.0][whole_digits(value).min(3)];
    number((value * scale).round() / scale)
}

/// Before the decimal point, as far as 9.
fn whole_digits(number: f64) -> usize {
    (0..9).take_while(|power| number.abs() >= f64::from(10u32.pow(*power))).count()
}

/// To the millisecond: `2.5s`, `1min 30s`, `26h 5min`. For source, see [`duration_literal`].
pub fn duration(seconds: f64) -> String {
    let milliseconds = (seconds.abs() * 1000.0).round();
    if !seconds.is_finite() {
        return number(seconds);
    } else if milliseconds == 0.0 {
        return format!("{}s", significant(seconds, 3));
    }
    let parts = [
        ((milliseconds / 3_600_000.0).floor(), "h"),
        ((milliseconds % 3_600_000.0 / 60_000.0).floor(), "min"),
        (milliseconds % 60_000.0 / 1000.0, "s"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0.0);
    let parts: Vec<_> = parts.map(|(count, unit)| format!("{}{unit}", number(*count))).collect();
    format!("{}{}", if seconds < 0.0 { "-" } else { "" }, parts.join(" "))
}

/// What to type in a file, where a duration has one unit: the largest that divides it.
pub fn duration_literal(seconds: f64) -> String {
    let units = [(3600.0, "h"), (60.0, "min")].into_iter();
    let mut whole = units.filter(|(size, _)| seconds != 0.0 && seconds % size == 0.0);
    let (size, unit) = whole.next().unwrap_or((1.0, "s"));
    format!("{}{unit}", number(seconds / size))
}

/// The minute that the dial is in: `06:30`.
pub fn time_of_day(seconds: f64) -> String {
    let minutes = ((seconds / 60.0).floor() as i64).rem_euclid(24 * 60);
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

/// `1 error`, `2 errors`.
pub fn count(count: usize, noun: &str) -> String {
    match (count, noun.ends_with('x')) {
        (1, _) => format!("1 {noun}"),
        (_, true) => format!("{count} {noun}es"),
        (_, false) => format!("{count} {noun}s"),
    }
}

/// `name(a, b)`, or the bare name.
pub fn call(name: &str, arguments: impl Iterator<Item = String>) -> String {
    let arguments: Vec<String> = arguments.collect();
    if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) }
}

/// As a test writes it.
pub fn value<'a>(
    value: Value,
    number: fn(f64) -> String,
    name: impl FnOnce(crate::handle::Variant) -> &'a str,
) -> String {
    match value {
        Value::Number(x) => number(x),
        Value::Bool(holds) => holds.to_string(),
        Value::Point(p) => {
            let axes = [p.x, p.y].into_iter().chain((p.z != 0.0).then_some(p.z));
            call("point", axes.map(number))
        }
        Value::Variant(variant) => name(variant).into(),
        Value::Item(id) => id.to_string(),
        Value::Nothing => "nothing".into(),
    }
}

/// As it follows `expect choice`: `move(2) then attack(9)`, or `nothing`.
pub fn sequence(steps: impl Iterator<Item = String>) -> String {
    let steps: Vec<_> = steps.collect();
    if steps.is_empty() { "nothing".into() } else { steps.join(" then ") }
}

/// The known name that is closest to a mistyped one, if any is close.
fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (length, wanted) = (name.chars().count(), name.to_lowercase());
    let tolerance = (length / 3).max(1).min(length.saturating_sub(1));
    let alike =
        known.filter(|known| length <= 100 && known.len().abs_diff(name.len()) <= 3 * tolerance);
    let distances =
        alike.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known));
    distances.min().filter(|(distance, _)| *distance <= tolerance).map(|(_, known)| known)
}

/// The end of a message about an unknown name.
pub(crate) fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// Replaces each character that could command a terminal, break a line or reorder the text around
/// it with one that shows. Tabs stay, and columns keep their count.
pub fn harmless(text: &str) -> String {
    text.chars().map(visible).collect()
}

fn visible(character: char) -> char {
    match character {
        '\t' => character,
        // Unicode has a picture of each of these, in the same order.
        '\0'..' ' => {
            char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_lose_their_rounding_noise_and_nothing_else() {
        assert_eq!(number(0.1 + 0.2), "0.3");
        assert_eq!(number(1.000002), "1.000002");
        assert_eq!(number(-0.0), "0");
        assert_eq!(number(1e300), "1e300");
        assert_eq!(significant(1_234_567.0, 3), "1234567");
        assert_eq!(rough(66.666), "66.7");
        assert_eq!(rough(-0.0001), "0");
        assert_eq!(brief(123.456), "123.46");
        assert_eq!(brief(0.012_345_6), "0.0123");
    }

    #[test]
    fn durations_use_the_units_of_the_language() {
        assert_eq!(duration(0.0), "0s");
        assert_eq!(duration(0.0002), "0.0002s");
        assert_eq!(duration(0.125), "0.125s");
        assert_eq!(duration(59.9999), "1min");
        assert_eq!(duration(-90.0), "-1min 30s");
        assert_eq!(duration(26.0 * 3600.0 + 5.5), "26h 5.5s");
        assert_eq!([90.0, 5400.0, 7200.0].map(duration_literal), ["90s", "90min", "2h"]);
    }
}
