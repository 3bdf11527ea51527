use super::VOCABULARY;
use std::path::Path;
use temperament_compiler::{MemoryFiles, Options, Span, compile, ranges};

/// The range at the `@`.
fn at(marked: &str) -> Option<String> {
    let text = format!("{VOCABULARY}{marked}");
    let offset = text.find('@').unwrap();
    let files = MemoryFiles::from_iter([("main.npc", text.replace('@', ""))]);
    let options = Options { references: true, ..Options::default() };
    let it = compile(Path::new("main.npc"), &files, options);
    assert_eq!(it.diagnostics, []);
    let checked = it.checked().unwrap();
    ranges::hover(checked, Span::new(it.root, offset..offset)).map(|hover| hover.to_string())
}

fn in_motive(lines: &str) -> Option<String> {
    let hurt = "let hurt = 1 - health / 100";
    at(&format!("archetype W {{\n{hurt}\nmotive hit for e in foes {{ {lines} }}\n}}"))
}

#[test]
fn names_and_expressions_have_ranges() {
    for (lines, range) in [
        ("term hea@lth", "0..100"),
        ("term hu@rt", "0..1"),
        ("term 10 @+ health * 2", "10..210"),
        ("term 1 @/ (1 + e.distance)", "0..1"),
        ("term e.dist@ance", "0.."),
        ("term mi@n(x.threat for x in foes where x.angry)", "0..100 or infinity"),
        ("term sq@rt(health - 36)", "0..8 or NaN"),
        ("term prox@emics(reach, 10)", "1..2"),
        ("when health @>= 0", "true"),
        ("when pl@ace == home", "home or forge"),
        ("let twice = 2 @* e.threat, term twice", "0..200"),
    ] {
        assert_eq!(in_motive(lines).as_deref(), Some(range), "{lines}");
    }
    assert_eq!(in_motive("term distance(posi@tion, e.position)"), None);
}

#[test]
fn guards_and_conditions_narrow_them() {
    for (lines, range) in [
        ("when health <= 25, term hu@rt", "0.75..1"),
        ("when hea@lth <= 25", "0..100"),
        ("term if health >= 40 then hea@lth else 0", "40..100"),
        ("term if health >= 40 then 0 else 2 @* health", "0..80"),
        ("term sum(x.thr@eat for x in foes where x.threat >= 90)", "90..100"),
        ("when health <= 25, hold until hea@lth > 50", "0..100"),
    ] {
        assert_eq!(in_motive(lines).as_deref(), Some(range), "{lines}");
    }
}

#[test]
fn a_function_has_the_range_of_its_calls() {
    let text = "fn twice(x) = 2 @* x\narchetype W { let p = twice(health)\nlet q = twice(-1) }";
    assert_eq!(at(text).as_deref(), Some("-2..200"));
}

#[test]
fn heirs_that_differ_are_listed() {
    let text = "archetype A { trait t: 0..1\nlet x = 2 @* t }\narchetype B extends A {}\narchetype C extends A { trait t: 0..5 }";
    assert_eq!(at(text).as_deref(), Some("0..2 in `A` and `B`\n0..10 in `C`"));
}

#[test]
fn a_late_heir_of_a_large_cast_has_ranges_too() {
    let motives: String = (0..200).map(|n| format!("motive m{n} {{ term {n}, do a }}\n")).collect();
    let heirs: String =
        (0..400).map(|n| format!("archetype H{n} extends P {{ reroll 2s }}\n")).collect();
    let late =
        "archetype Late extends P {\ntrait nerve: 0..7 = 1\nextend motive m1 { factor ner@ve }\n}";
    let text = format!("archetype P {{\ntrait nerve: 0..9 = 1\n{motives}}}\n{heirs}{late}");
    assert_eq!(at(&text).unwrap(), "0..7");
}
