//! The files in `errors/` carry their own expected errors, each in a comment below its line:
//!
//! ```text
//!   when a && b
//! //       ^^ error[foreign-operator] fix: when a and b
//! ```
//!
//! `//<` points at a line's first character. `fix:` gives the mended line, and is there exactly
//! when the error has a fix.

use super::{FILE, codes, parsed, sources_in};
use temperament_compiler::Diagnostic;
use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::syntax::parse;

fn is_annotation(line: &str) -> bool {
    line.starts_with("//") && line.contains(" error[")
}

fn annotation(text: &str, error: &Diagnostic) -> String {
    let line_of = |at: u32| text[..at as usize].matches('\n').count();
    let before = &text[..error.span.range().start];
    let column = before.chars().rev().take_while(|&c| c != '\n').count();
    let width = text[error.span.range()].chars().take_while(|&c| c != '\n').count();
    let mut note = match column {
        0 | 1 => format!("//{}", "<".repeat(column + 1)),
        _ => format!("//{}{}", " ".repeat(column - 2), "^".repeat(width)),
    };
    note += &format!(" error[{}]", error.code);
    if let Some(edit) = error.fix.first() {
        let (fixed, _) = apply_fixes(FILE, text, std::slice::from_ref(error));
        note += &format!(" fix: {}", fixed.lines().nth(line_of(edit.span.start)).unwrap().trim());
    }
    note + "\n"
}

#[test]
fn files_get_exactly_the_errors_that_they_announce() {
    for (path, expected) in sources_in("tests/compiler/syntax/errors") {
        let text: String = expected.split_inclusive('\n').filter(|l| !is_annotation(l)).collect();
        let mut errors = parse(FILE, &text).1.into_iter().peekable();
        let (mut actual, mut end) = (String::new(), 0);
        for line in text.split_inclusive('\n') {
            actual += line;
            end += line.len();
            while let Some(error) = errors.next_if(|error| error.span.range().start < end) {
                assert!(error.help.is_some(), "{error:?}");
                actual += &annotation(&text, &error);
            }
        }
        for (number, (actual, expected)) in actual.lines().zip(expected.lines()).enumerate() {
            assert_eq!(actual, expected, "at {}:{}", path.display(), number + 1);
        }
        assert_eq!((actual, errors.next()), (expected, None));
        assert_eq!(codes(&text.replace('\n', "\r\n")), codes(&text));
    }
}

#[test]
fn all_fixes_apply_together() {
    let habits = "import “a.npc” # wolves\narchetype A\n{\n  motive m { when a&&!b||c = –1,5; }\n  \
        tank t { leak: 2 per second, halflife 10 min }\n}\n";
    let meant = "import \"a.npc\" // wolves\narchetype A {\n  motive m { when a and not b or c == -1.5 }\n  \
        tank t { leak 2 per s, halflife 10min }\n}\n";
    assert_eq!(apply_fixes(FILE, habits, &parse(FILE, habits).1), (meant.to_owned(), 13));
    parsed(meant);
}

#[test]
fn help_says_what_to_type() {
    for (text, help) in [
        ("inptu health", "did you mean `input`?"),
        ("archetype A { tank t { leak: 2 } }", "as in `leak 2 per s`"),
        ("const a = 25:00", "write `01:00`"),
        ("const a = 1,000", "write `1_000` for thousands, or `1.000` for a fraction"),
        ("const a = b % 2", "`mod(a, b)`"),
        ("archetype A { motive m { drain t 2 per s } }", "`drain fatigue by 12 per h`"),
        ("archetype A { input x }", "it belongs at the top level of a file"),
    ] {
        let errors = parse(FILE, text).1;
        assert!(errors.len() == 1 && errors[0].help.as_ref().unwrap().contains(help), "{errors:?}");
    }
}
