//! Values and times, written as a designer would write them in a file.

use temperament::{Step, Value, World};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Enough digits to tell apart two numbers that `expect` finds different.
pub fn number(number: f64) -> String {
    match number {
        f64::INFINITY => "infinity".into(),
        f64::NEG_INFINITY => "-infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => {
            let rounded: f64 = format!("{number:.8e}").parse().unwrap_or(number);
            if rounded == 0.0 || (1e-6..1e15).contains(&rounded.abs()) {
                (rounded + 0.0).to_string()
            } else {
                format!("{rounded:e}")
            }
        }
    }
}

/// About three digits, for a table.
pub fn rough(value: f64) -> String {
    let scale = match value.abs() {
        100.0.. => 1.0,
        10.0.. => 10.0,
        1.0.. => 100.0,
        _ => 1000.0,
    };
    number((value * scale).round() / scale)
}

pub fn value(world: &World, value: Value) -> String {
    match value {
        Value::Number(value) => number(value),
        Value::Bool(truth) => truth.to_string(),
        Value::Point(p) if p.z == 0.0 => format!("point({}, {})", number(p.x), number(p.y)),
        Value::Point(p) => format!("point({}, {}, {})", number(p.x), number(p.y), number(p.z)),
        Value::Variant(variant) => world.name(variant).to_owned(),
        Value::Item(id) => id.to_string(),
        other => format!("{other:?}"),
    }
}

/// As it follows `expect choice`: `move(2) then attack(9)`, or `nothing`.
pub fn choice<'a>(world: &World, steps: impl Iterator<Item = Step<'a>>) -> String {
    let step = |step: Step<'_>| {
        let arguments: Vec<_> = step.args.iter().map(|&argument| value(world, argument)).collect();
        match world.name(step.action) {
            action if arguments.is_empty() => action.to_owned(),
            action => format!("{action}({})", arguments.join(", ")),
        }
    };
    let steps: Vec<_> = steps.map(step).collect();
    if steps.is_empty() { "nothing".into() } else { steps.join(" then ") }
}

/// `2.5s`, `1min 30s`, `26h 5min`.
pub fn duration(seconds: f64) -> String {
    let milliseconds = (seconds * 1000.0).round();
    let parts = [
        ((milliseconds / 3_600_000.0).floor(), "h"),
        ((milliseconds % 3_600_000.0 / 60_000.0).floor(), "min"),
        (milliseconds % 60_000.0 / 1000.0, "s"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0.0);
    let parts: Vec<_> = parts.map(|(count, unit)| format!("{}{unit}", number(*count))).collect();
    if parts.is_empty() { "0s".into() } else { parts.join(" ") }
}

/// `06:30`.
pub fn time_of_day(seconds: f64) -> String {
    let minutes = (seconds / 60.0) as u64;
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

/// At most `width` columns of the text, ending in an ellipsis if there was more.
pub fn clipped(text: &str, width: usize) -> String {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(1).max(1);
        used < width
    };
    match text.width() <= width {
        true => text.to_owned(),
        false => text.chars().take_while(fits).chain(['…']).collect(),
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
        assert_eq!(rough(66.666), "66.7");
        assert_eq!(rough(-0.0001), "0");
    }

    #[test]
    fn durations_use_the_units_of_the_language() {
        assert_eq!(duration(0.0), "0s");
        assert_eq!(duration(0.125), "0.125s");
        assert_eq!(duration(59.9999), "1min");
        assert_eq!(duration(26.0 * 3600.0 + 5.5), "26h 5.5s");
    }
}
