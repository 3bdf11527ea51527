//! What the runtime's formatter leaves to the tools.

use temperament_runtime::{Step, Value, World, text};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub fn value(world: &World, value: Value) -> String {
    text::value(value, text::number, |variant| world.name(variant))
}

/// As it follows `expect choice`: `move(2) then attack(9)`, or `nothing`.
pub fn choice<'a>(world: &World, steps: impl Iterator<Item = Step<'a>>) -> String {
    text::sequence(steps.map(|step| {
        text::call(world.name(step.action), step.args.iter().map(|it| value(world, *it)))
    }))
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

/// `12.5%`. Only none is `0%`, and only all is `100%`.
pub fn share(part: u64, whole: u64) -> String {
    match (part as f64 / whole.max(1) as f64 * 1000.0).round() {
        0.0 if part > 0 => "<0.1%".into(),
        1000.0 if part < whole => ">99.9%".into(),
        tenths => format!("{}%", tenths / 10.0),
    }
}

/// Anybody's text as code, where it can't become a link or a mention.
pub fn code(text: impl std::fmt::Display) -> String {
    format!("`{}`", text.to_string().replace('`', "'"))
}
