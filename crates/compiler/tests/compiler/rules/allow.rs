use super::{archetype, check_program, program};
use temperament_compiler::diagnostic::apply_fixes;

const ALLOW: &str = "// allow(impossible-guard): not yet";

/// What `check --fix` makes of an archetype's lines.
fn fixed(lines: &str) -> String {
    let findings = check_program(&format!("archetype Wolf {{\n{lines}}}"));
    let source = findings.sources.iter().find(|it| it.path.ends_with("main.npc")).unwrap();
    let (text, _) = apply_fixes(source.id, &source.text, &findings.diagnostics);
    text.split_once("{\n").unwrap().1.strip_suffix('}').unwrap().to_owned()
}

#[test]
fn it_covers_the_next_line_or_declaration() {
    let rest = "decide first { a }";
    archetype(&format!("motive a {{\n{ALLOW}\nwhen health > 150\n}}\n{rest}"), &[]);
    archetype(&format!("motive a {{\nwhen health > 150 {ALLOW}\n}}\n{rest}"), &[]);
    archetype(
        &format!(
            "{ALLOW}\n// more words\n\n/// Flight.\nmotive a {{\nwhen health > 150\n}}\n{rest}"
        ),
        &[],
    );
    program(
        &format!("{ALLOW}\narchetype W {{\nmotive a {{\nwhen health > 150\n}}\n{rest}\n}}"),
        &[],
    );
    archetype(
        "tank a\nrain {\n| event | a |\n// allow(missing-percent): counted\n| bitten | 70 |\n| fed | 60 |\n}\ndecide best { a }",
        &["missing-percent: one `fed`"],
    );
}

#[test]
fn it_covers_no_other_line_or_rule() {
    let lines =
        format!("motive a {{\n{ALLOW}\nwhen armed\nwhen health > 150\n}}\ndecide first {{ a }}");
    archetype(
        &lines,
        &["stale-allow: there is no `impossible-guard` warning here", "impossible-guard"],
    );
    archetype(&format!("{ALLOW}\ntrait nerve: 40..60"), &["stale-allow", "range-without-roll"]);
    program(ALLOW, &["stale-allow"]);
}

#[test]
fn a_malformed_one_is_a_warning() {
    let above = |comment: &str, expected: &[&str]| {
        archetype(&format!("{comment}\ntrait nerve: 40..60"), expected)
    };
    above(
        "// allow(range-without-role): x",
        &["bad-allow: there is no rule named `range-without-role`", "range-without-roll"],
    );
    above(
        "// allow(unknown-name, range-without-roll): x",
        &["bad-allow: `unknown-name` can't be allowed"],
    );
    above("// allow(range-without-roll)", &["bad-allow: this `allow` gives no reason"]);
    above(
        "// allow(range-without-roll: x",
        &["bad-allow: this `allow` has no `)`", "range-without-roll"],
    );
    above("// allow(): x", &["bad-allow: a name is missing", "range-without-roll"]);
    above("// allow the wolves (all of them): in", &["range-without-roll"]);
}

#[test]
fn the_fix_removes_just_what_is_stale() {
    assert_eq!(fixed(&format!("  {ALLOW}\r\n  trait é = 1\r\n")), "  trait é = 1\r\n");
    assert_eq!(fixed(&format!("  trait t = 1  {ALLOW}\n")), "  trait t = 1\n");
    let kept = "// allow(range-without-roll): meant\ntrait t: 40..60\n";
    assert_eq!(fixed("// allow(unused, range-without-roll): meant\ntrait t: 40..60\n"), kept);
    assert_eq!(fixed("// allow(range-without-roll, unused): meant\ntrait t: 40..60\n"), kept);
    let once = fixed("// allow(zero-ratio, unused): meant\ntrait t = 1\n");
    assert_eq!(fixed(&once), "trait t = 1\n");
}

#[test]
fn a_guess_at_what_was_meant_is_no_fix() {
    let lines =
        "trait nerve: 40..60\ntrait calm: 0..100 = 50%\n// allow(unusd): x\nlet spare = 1\n";
    assert_eq!(fixed(lines), lines);
}
