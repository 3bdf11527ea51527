//! Each limit lets through what is at it and refuses what is past it, on a 1 MiB stack.

use super::{FILE, codes};
use temperament_compiler::format::format;
use temperament_compiler::syntax::{MAX_ERRORS, decode};
use temperament_runtime::limits::{MAX_CHAIN, MAX_NESTING, MAX_SOURCE_BYTES};

fn codes_on_a_small_stack(text: String) -> Vec<&'static str> {
    let read = move || match format(FILE, &text) {
        Ok(_) => Vec::new(),
        Err(errors) => {
            assert!(errors.iter().all(|error| !error.message.contains("stack")), "{:.60}", text);
            errors.iter().map(|error| error.code).collect()
        }
    };
    // An unoptimised build has larger frames on Windows.
    let mebibytes = if cfg!(all(windows, debug_assertions)) { 2 } else { 1 };
    std::thread::Builder::new().stack_size(mebibytes << 20).spawn(read).unwrap().join().unwrap()
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn expressions_nest_up_to_the_limit() {
    for (open, close) in [
        ("(", ")"),
        ("max(1, ", ")"),
        ("(a or b and c == d + e * ", ")"),
        ("count(e in foes where ", ")"),
        ("not ", ""),
        ("- ", ""),
        ("2 ^ ", ""),
        ("if a then 1 else\n", ""),
        ("if a then ", " else 1"),
        ("if ", " then 1 else 2"),
        ("", ".y"),
    ] {
        let codes = |depth| {
            let value = nested(open, "e.x", close, depth);
            codes_on_a_small_stack(format!("archetype A {{ motive m {{ term {value} }} }}\n"))
        };
        assert_eq!(codes(MAX_NESTING), [""; 0], "{open}");
        assert_eq!(codes(MAX_NESTING + 1), ["nesting-too-deep"], "{open}");
        assert_eq!(codes(5_000), ["nesting-too-deep"], "{open}");
    }
}

#[test]
fn blocks_nest_up_to_the_limit() {
    let test = |inside: &str, depth| {
        codes_on_a_small_stack(format!(
            "test \"t\" {{\n{}}}",
            nested("repeat 2 {\n", inside, "}\n", depth)
        ))
    };
    assert_eq!(test("expect (a)\n", MAX_NESTING - 1), [""; 0]);
    assert_eq!(test("decide\n", MAX_NESTING), ["nesting-too-deep"]);
    assert_eq!(test("decide\n", 20_000), ["nesting-too-deep"]);
}

#[test]
fn a_hundred_thousand_brackets_are_one_error() {
    for (open, close, code) in [
        ("(", ")", "nesting-too-deep"),
        ("(", "", "unmatched-parenthesis"),
        ("", ")", "unmatched-parenthesis"),
        ("", "}", "extra-brace"),
        ("[", "]", "unexpected-text"),
    ] {
        assert_eq!(
            codes_on_a_small_stack(format!("const a = {}", nested(open, "1", close, 100_000))),
            [code]
        );
    }
    for close in ["}", ""] {
        let text = format!("test \"t\" {{{}}}", nested("repeat 1 {", "", close, 100_000));
        assert_eq!(codes_on_a_small_stack(text), ["nesting-too-deep"]);
    }
}

#[test]
fn chains_go_up_to_the_limit() {
    let sum =
        |operators| codes_on_a_small_stack(format!("const a = 1{}", " + 1".repeat(operators)));
    assert_eq!(sum(MAX_CHAIN), [""; 0]);
    assert_eq!(sum(MAX_CHAIN + 1), ["chain-too-long"]);
    assert_eq!(sum(100_000), ["chain-too-long"]);
}

#[test]
fn a_megabyte_line_gets_each_of_its_errors() {
    let item = format!("when {} b, ", "a".repeat(1000));
    let text = format!("archetype A {{ motive m {{ {} }} }}", item.repeat(1000));
    assert_eq!(codes_on_a_small_stack(text), ["unexpected-text"; 1000]);
}

#[test]
fn errors_and_bytes_are_capped() {
    for line in ["?\n", "#\n"] {
        let codes = codes(&line.repeat(2 * MAX_ERRORS));
        assert_eq!((codes.len(), codes.last()), (MAX_ERRORS + 1, Some(&"too-many-errors")));
    }
    let large = " ".repeat(MAX_SOURCE_BYTES + 1);
    assert_eq!(codes(&large), ["file-too-large"]);
    assert_eq!(decode(FILE, large.as_bytes()).error.unwrap().code, "file-too-large");
}
