//! "Did you mean", at a bounded cost.

use crate::diagnostic::Diagnostic;
use std::cell::Cell;

/// Finds near misses until its allowance for one compilation is spent, so that thousands of
/// unknown names among thousands of known ones stay quick.
pub(crate) struct Speller {
    allowance: Cell<usize>,
}

const ALLOWANCE: usize = 8_000_000;
/// What comparing two names costs, however short they are.
const NEAR: usize = 16;
const LONGEST_NAME: usize = 100;

impl Default for Speller {
    fn default() -> Speller {
        Speller { allowance: Cell::new(ALLOWANCE) }
    }
}

impl Speller {
    /// The one of `known` that is closest to `name`, if any is close.
    pub fn nearest<'k>(
        &self,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<&'k str> {
        let length = name.chars().count();
        if length > LONGEST_NAME {
            return None;
        }
        let wanted = loosely(name);
        let tolerance = (length / 3).max(1);
        let sound = by_ear(&wanted);
        let mut best = None;
        for candidate in known {
            let is_near = candidate.len().abs_diff(name.len()) <= tolerance * 3;
            let cost = if is_near { NEAR + name.len() * candidate.len() } else { 1 };
            let left = self.allowance.get().checked_sub(cost);
            self.allowance.set(left.unwrap_or(0));
            left?;
            if is_near && candidate != name {
                let loose = loosely(candidate);
                let distance = strsim::osa_distance(&wanted, &loose);
                let distance = if by_ear(&loose) == sound { distance.min(1) } else { distance };
                let is_better = best.is_none_or(|best| (distance, candidate) < best);
                if distance <= tolerance && distance < length && is_better {
                    best = Some((distance, candidate));
                }
            }
        }
        best.map(|(_, candidate)| candidate)
    }
}

/// The same for English words that are spelled as they sound, such as `nite` for `night`.
fn by_ear(name: &str) -> String {
    let word = |word: &str| {
        let word = word.replace("igh", "i").replace("ph", "f").replace("ck", "k");
        let mut letters: Vec<char> = word.strip_suffix('e').unwrap_or(&word).chars().collect();
        letters.dedup_by(|a, b| a == b && a.is_alphabetic());
        String::from_iter(letters)
    };
    name.split('_').map(word).collect::<Vec<_>>().join("_")
}

pub(crate) fn did_you_mean(text: &str) -> String {
    format!("did you mean `{text}`?")
}

/// The text that a diagnostic's help proposes for its span. Unlike a fix, it is a guess.
pub fn proposal(diagnostic: &Diagnostic) -> Option<&str> {
    let help = diagnostic.help.as_ref()?;
    match help.strip_prefix("write `") {
        // An error's `write` may be only an example.
        Some(rest) if !diagnostic.is_error() => Some(rest.split_once('`')?.0),
        _ => help.strip_prefix("did you mean `")?.strip_suffix("`?"),
    }
}

/// A name as a table may write it: in any case, with spaces or hyphens for `_`.
pub(crate) fn loosely(name: &str) -> String {
    let mut loose = String::with_capacity(name.len());
    for word in name.split_whitespace() {
        if !loose.is_empty() {
            loose.push('_');
        }
        // Going through upper case makes `ß` meet `SS`, and `ς` meet `Σ`.
        let letters = word.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
        loose.extend(letters.map(|c| if matches!(c, '-' | '‐'..='—') { '_' } else { c }));
    }
    loose
}

/// "`a`, `b` and `c`", cut short if there are many.
pub(crate) fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    const MOST: usize = 8;
    let mut names: Vec<_> = names.into_iter().take(MOST + 1).map(|it| format!("`{it}`")).collect();
    let last = if names.len() > MOST { names.pop().map(|_| "others".into()) } else { names.pop() };
    match last {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// "`a` → `b` → `a`", cut short if it is long.
pub(crate) fn arrows<'n>(circle: impl IntoIterator<Item = &'n str>) -> String {
    let mut names: Vec<_> = circle.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > 8 {
        names.splice(4..names.len() - 2, ["…".to_owned()]);
    }
    names.join(" → ")
}
