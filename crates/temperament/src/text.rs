//! The runtime's wording of numbers, and users' text made safe to print.

pub use temperament_runtime::text::*;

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
