//! The parser: what it reads, what it reports, and how it stands up to hostile text.

mod annotated;
mod conflicts;
mod encoding;
mod follow_on;
mod keywords_as_names;
mod limits;
mod tree;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::path::{Path, PathBuf};
use temperament_compiler::FileId;
use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::format::format;
use temperament_compiler::syntax::ast::Ast;
use temperament_compiler::syntax::parse;

pub const FILE: FileId = FileId(0);
pub const EVERYTHING: &str = include_str!("everything.npc");

/// The `.npc` files in a folder, given from this crate's root.
#[allow(clippy::disallowed_methods, reason = "the ban on the disk is for the compiler itself")]
pub fn sources_in(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "npc"));
    paths.sort();
    assert!(!paths.is_empty(), "no sources in {folder}");
    let read = |path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap());
    paths.into_iter().map(read).collect()
}

/// The shared cases, and files with every construct.
pub fn correct_sources() -> Vec<String> {
    let cases = sources_in("../../tests/cases").into_iter().map(|(_, text)| text);
    cases.chain([EVERYTHING, include_str!("together.npc")].map(str::to_owned)).collect()
}

pub fn parsed(text: &str) -> Ast {
    let (ast, errors) = parse(FILE, text);
    assert_eq!(errors, [], "in:\n{text}");
    ast
}

pub fn codes(text: &str) -> Vec<&'static str> {
    parse(FILE, text).1.iter().map(|error| error.code).collect()
}

/// The tree and its comments, without their places.
pub fn shape(text: &str) -> String {
    let dump = format!("{:?}", parsed(text));
    dump.split("<0@").map(|part| part.split_once('>').map_or(part, |(_, rest)| rest)).collect()
}

#[test]
fn the_same_tree_however_the_file_was_saved() {
    for text in correct_sources() {
        let plain = shape(&text);
        assert_eq!(shape(&format!("\u{FEFF}{text}")), plain);
        assert_eq!(shape(&text.replace('\n', "\r\n")), plain);
        assert_eq!(shape(&text.replace('\n', "\r")), plain);
        assert_eq!(shape(&text.replace('\n', " \t\n")), plain);
        assert_eq!(shape(&text.replace("\n  ", "\n\t")), plain);
        assert_eq!(
            shape(&text.replace("\n  ", "\n\u{A0}").replace(" = ", "\u{A0}=\u{3000}")),
            plain
        );
        assert_eq!(shape(text.trim_end()), plain);
    }
}

#[test]
fn damaged_text_gets_sound_diagnostics() {
    let pieces = [
        "{", "}", "(", ")", "|", "||", ",", ":", "=", "\"", "“", "\n", "\r", "..", ".", "-", "–",
        "if ", " then ", " per ", "#", "/*", "//", "\u{200B}", "é", "1,5", "%", ";", "!", " min",
        "\\", "e", "\n{", "rain ", "😀", "\0",
    ];
    let sources = correct_sources();
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..300 {
        let mut text = sources[dice.random_range(0..sources.len())].clone();
        for _ in 0..dice.random_range(1..6) {
            let start = text.floor_char_boundary(dice.random_range(0..=text.len()));
            let end = text.floor_char_boundary(start + dice.random_range(0..8usize).pow(2) / 4);
            text.replace_range(start..end, pieces.get(dice.random_range(0..45)).unwrap_or(&""));
        }
        let (ast, errors) = parse(FILE, &text);
        assert_eq!(ast.has_errors, !errors.is_empty());
        // Nothing is dropped in silence.
        assert!(ast.has_errors || !format!("{ast:?}").contains("Broken"), "{text}");
        for expr in &ast.exprs {
            assert!(text.get(expr.span.range()).is_some(), "{text}");
        }
        for error in &errors {
            assert!(text.get(error.span.range()).is_some(), "{error:?} in {text}");
            assert!(error.help.is_some() && !error.message.contains("``"), "{error:?} in {text}");
        }
        parse(FILE, &apply_fixes(FILE, &text, &errors).0);
        if let Ok(formatted) = format(FILE, &text) {
            assert_eq!(shape(&formatted), shape(&text), "{text}");
            assert_eq!(format(FILE, &formatted).unwrap(), formatted, "{text}");
        }
    }
}

#[test]
fn one_lost_or_doubled_bracket_costs_one_error() {
    let mut faults = Vec::new();
    for (_, text) in sources_in("../../tests/cases") {
        for (at, bracket) in text.match_indices(['{', '}', '(', ')']).step_by(3) {
            for typed in ["", &bracket.repeat(2)] {
                if typed == "{{" {
                    continue;
                }
                let damaged = [&text[..at], typed, &text[at + 1..]].concat();
                let errors = parse(FILE, &damaged).1;
                let line = text[..at].matches('\n').count();
                let line = damaged.lines().nth(line).unwrap_or_default();
                if errors.len() != 1 {
                    let messages: Vec<_> = errors.iter().map(|error| &error.message).collect();
                    faults.push(format!("{typed:?} for {bracket:?} in {line:?}: {messages:?}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
