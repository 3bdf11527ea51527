//! Figures as a designer writes them.

/// To six significant digits, which hides the slack that rounding forces on a bound.
pub fn figure(value: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "infinity" } else { "-infinity" }.to_owned();
    }
    // Such a bound stands for "just above zero".
    if value.abs() < 1e-100 {
        return "0".to_owned();
    }
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return value.to_string();
    }
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if (1e-6..1e15).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// In the largest unit that gives at least 1: `90min` is `1.5h`.
pub fn duration(seconds: f64) -> String {
    match seconds.abs() {
        3600.0.. => format!("{}h", figure(seconds / 3600.0)),
        60.0.. => format!("{}min", figure(seconds / 60.0)),
        _ => format!("{}s", figure(seconds)),
    }
}

/// Seconds since midnight, to the nearest minute.
pub fn time_of_day(seconds: f64) -> String {
    let minutes = ((seconds / 60.0).round() as i64).rem_euclid(24 * 60);
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

/// `a, b and c`, or with another last word.
pub fn list(items: &[String], last_word: &str) -> String {
    match items {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {last_word} {last}", others.join(", ")),
    }
}
