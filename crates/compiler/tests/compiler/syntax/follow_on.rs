//! A syntax error costs nothing in the later stages.

use super::{FILE, sources_in};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::path::Path;
use temperament_compiler::syntax::parse;
use temperament_compiler::{Diagnostic, MemoryFiles, Options, compile};

fn checked(text: &str) -> Vec<Diagnostic> {
    let mut files = MemoryFiles::default();
    files.insert("a.npc", text);
    compile(Path::new("a.npc"), &files, Options { lints: true, ..Options::default() }).diagnostics
}

#[test]
fn a_slip_in_a_correct_file_brings_no_error_about_names_or_types() {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut faults = Vec::new();
    for (_, text) in sources_in("../../tests/cases") {
        let marks: Vec<_> =
            text.match_indices([' ', '\n', '{', '}', '(', ')', '|', ':', '=']).collect();
        for _ in 0..40 {
            let (at, mark) = marks[dice.random_range(0..marks.len())];
            let typed = match mark {
                " " | "\n" => {
                    [" ? ", " 1 ", " ) ", " + + ", " if "][dice.random_range(0..5)].to_owned()
                        + mark
                }
                _ => [" ", &mark.repeat(2)][dice.random_range(0..2)].to_owned(),
            };
            let damaged = [&text[..at], &typed, &text[at + 1..]].concat();
            let syntax = parse(FILE, &damaged).1.len();
            let all = if syntax > 0 { checked(&damaged) } else { Vec::new() };
            if all.len() > syntax {
                let line = damaged.lines().nth(text[..at].matches('\n').count());
                let messages: Vec<_> = all.iter().take(3).map(|error| &error.message).collect();
                faults.push(format!("{line:?}: {messages:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_habit_is_one_error_in_a_whole_check() {
    for (habit, code) in [
        ("motive go { when fear = 1 }", "single-equals"),
        ("motive go { when fear > 1 && true }", "foreign-operator"),
        ("motive go { when fear > 1 || true }", "foreign-operator"),
        ("motive go { when !(fear > 1) }", "foreign-operator"),
        ("# a note", "foreign-comment"),
        ("tank calm { leak: 2 }", "stray-punctuation"),
        ("tank calm { leak 2 per s", "missing-brace"),
        ("tank calm { leak 2 per s }}", "extra-brace"),
        ("valve fear = 1,5", "decimal-comma"),
        ("window late { from 25:00, to 06:00 }", "bad-time"),
        ("motive go { hold 10 min }", "bad-unit"),
        ("motive go { hold 10mins }", "bad-unit"),
        ("rain { | event | fear |, | hit | }", "table-row"),
        ("trait mood = –1", "lookalike-character"),
        ("valve fe\u{200B}ar = 1", "invisible-character"),
    ] {
        let text = format!(
            "event hit\naction go\narchetype A {{\n  tank fear\n  {habit}\n  decide best {{ go }}\n}}\n"
        );
        let line = |error: &Diagnostic| text[..error.span.range().start].matches('\n').count() + 1;
        let found: Vec<_> = checked(&text).iter().map(|error| (error.code, line(error))).collect();
        assert_eq!(found, [(code, 5)], "{habit}");
    }
}
