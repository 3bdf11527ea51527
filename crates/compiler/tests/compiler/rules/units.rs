//! Units, percentages and ranges, in every place where an expression can stand.

use super::{archetype, check_program, program, said};

/// Every kind of place, with `@` for a number.
const PLACES: [&str; 27] = [
    "let x = @\nmotive a { term x }",
    "fn f() = @\nmotive a { term f() }",
    "tank t { fill @ per s }\nmotive a { term t }",
    "tank t { start 9, leak @ per s }\nmotive a { term t }",
    "tank t { start 9, halflife @ * 1s }\nmotive a { term t }",
    "tank t\nrain {\n| e | t |\n| bitten | @ |\n}\nmotive a { term t }",
    "tank t\nvalve t = @\nrain {\n| e | t |\n| bitten | 9% |\n}\nmotive a { term t }",
    "window w { center @ * 1h, span 2h, base 1 }\nmotive a { factor w }",
    "window w { center 2h, span 2h, base 1, peak @ }\nmotive a { factor w }",
    "motive a { when @ > reach }",
    "motive a { factor @ }",
    "motive a { weights { reach: @ } }",
    "motive a { let x = @, term x }",
    "motive a { term sum(@ for e in foes) }",
    "motive a { term count(e in foes where e.distance < @) }",
    "motive a { hold @ * 1s }",
    "motive a { hold until reach > @ }",
    "motive a { limit @ * 1s }",
    "motive a { cooldown @ * 1s }",
    "motive a { retry @ * 1s }",
    "tank t { start 9 }\nmotive a { term t, drain t by @ per s }",
    "motive a { assume reach = @ }",
    "memory m\nmotive a { remember m = @ }",
    "memory m\non bitten { set m = @ }",
    "on bitten { emit fed @ }\non fed {}",
    "decide ratio odds { a : b = 1 : (@) }",
    "decide best other { a, inertia @ }",
];

/// Each condition draws its code in every place.
#[test]
fn every_rule_reaches_every_place() {
    let conditions = [
        ("health < 30%", "stray-percent"),
        ("time > 22", "bare-number"),
        ("since(fed) > 2 * day", "wrong-unit"),
        ("health > 150", "out-of-range"),
        ("time > 22:00 and time < 06:00", "impossible-guard"),
        ("health < 30", ""),
    ];
    for (condition, code) in conditions {
        for place in PLACES {
            let lines = place.replace('@', &format!("(if {condition} then 0.5 else 1)"));
            let findings =
                check_program(&format!("archetype W {{\n{lines}\ndecide best {{ a }}\n}}"));
            let codes: Vec<_> = findings.diagnostics.iter().map(|it| it.code).collect();
            assert_eq!(codes.join(" "), code, "{lines}\n{:#?}", said(&findings));
        }
    }
}

/// The lines of a motive, with some values to read.
#[track_caller]
fn motive(lines: &str, expected: &[&str]) {
    let values = "trait size = 2\ntrait nap = 5s\ntrait rate = 2 per s\ntrait skill: 0..1 = 1\n\
                  tank t { start 50 }\nfn after(x) = time > x\nfn twice(x) = 2 * x";
    archetype(&format!("{values}\nmotive a {{ term t, {lines} }}\ndecide best {{ a }}"), expected);
}

#[test]
fn units_follow_names_calls_and_arithmetic() {
    for wrong in [
        "hold size",
        "hold 5 * size",
        "hold size + 1",
        "hold twice(3)",
        "hold nap + 5",
        "hold if armed then size else 2 * size",
        "hold 10 * (health / 100)",
        "drain t by 60 * skill",
        "drain t by rate + 1",
        "when after(22)",
        "when time > 2230",
        "when time < 20 + 2",
        "factor linear(time, 06:00, 8)",
    ] {
        motive(wrong, &["bare-number"]);
    }
    for wrong in ["hold rate", "drain t by nap", "hold day", "when day > 48h", "when day > 22:00"] {
        motive(wrong, &["wrong-unit"]);
    }
    for fine in [
        "hold nap * size",
        "hold twice(nap)",
        "hold reach",
        "hold 10 / size",
        "hold size * 60",
        "hold 100 / rate",
        "drain t by size * rate",
        "drain t by 100 / nap",
        "drain t by 2 * reach",
        "when after(22:00)",
        "when day * 24h + time > 30h",
        "when nap > 3",
    ] {
        motive(fine, &[]);
    }
}

#[test]
fn bare_seconds_are_doubted_only_in_a_slow_game() {
    let wolf = |hold: &str, gap: &str| {
        format!("motive a {{ when since(fed) > {gap}, hold {hold} }}\ndecide best {{ a }}")
    };
    archetype(&wolf("2h", "6"), &["bare-number: `6` has no unit, but `since(fed)` counts seconds"]);
    archetype(&wolf("2h", "21600"), &[]);
    archetype(&wolf("2s", "6"), &[]);
}

#[test]
fn an_heirs_figure_must_suit_the_inherited_lines() {
    let base = "archetype Base {\ntrait shift = 0\ntrait low = 0\nlet nap = 5s\n\
                motive a { when time > 22:00 + shift, when health < low, hold nap }\n\
                decide best { a }\n}\n";
    let heir = |line: &str| format!("{base}archetype Heir extends Base {{ {line} }}");
    program(&heir("trait shift = 2"), &["bare-number: `2` has no unit"]);
    program(&heir("let nap = 9"), &["bare-number: `9` has no unit"]);
    program(&heir("trait low = 30%"), &["stray-percent: `30%` is 0.3, but `health` runs"]);
    for fine in ["trait shift = -2h", "let nap = 9s", "trait low = 30"] {
        program(&heir(fine), &[]);
    }
}

#[test]
fn percentages_where_points_are_meant() {
    motive("factor linear(health, 20%, 80)", &["stray-percent: `20%` is 0.2, but `health`"]);
    motive("drain t by 4% * skill per h", &["stray-percent: `4%` is 0.04, but `t` runs 0..100"]);
    motive("when count(e in foes) > 50%", &["stray-percent"]);
    motive("term health / 100%", &["stray-percent"]);
    motive("term 50 + 10%", &["stray-percent"]);
    motive("when reach > 30 or reach < 5%", &["stray-percent: `5%` is 0.05, but `reach` takes"]);
    motive("when reach > 30 or reach < 0.5 or reach == 70%", &[]);
    motive("drain t by 4% * t per h, factor 1 + 10%", &[]);
    let group =
        |setting: &str| format!("motive a {{ term health }}\ndecide best {{ a, {setting} }}");
    archetype(&group("floor 20%"), &["stray-percent: `20%` is 0.2, but `a` can score"]);
    archetype(&group("inertia 0.2%"), &["stray-percent"]);
    archetype("motive a { term health / 100 }\ndecide best { a, floor 20% }", &[]);
}

#[test]
fn points_where_percentages_are_meant() {
    motive("when chance(30)", &["missing-percent: `chance` takes a number from 0 to 1"]);
    motive("when skill < 30", &["out-of-range: `30` is outside the range of `skill`"]);
    motive("when chance(0.3) and skill <= 1", &[]);
    archetype("trait aim: 0..1 = 30..70", &["out-of-range: `70`"]);
    archetype("decide best { a, inertia 20 }", &["missing-percent: `inertia 20` adds 2000%"]);
    archetype("decide ratio { a : b = 70% : 30 }", &["missing-percent: `30` is 3000%"]);
    archetype("decide ratio { a : b = 2 : 3% }", &["stray-percent"]);
    archetype("decide ratio { a : b = 1 : 50% }", &[]);
}

#[test]
fn a_remainder_never_reaches_its_divisor() {
    motive("when mod(day, 7) == 7", &["impossible-guard"]);
    motive("when armed or mod(day, 7) == 7", &["out-of-range: `mod(day, 7)` never reaches 7"]);
    motive("when mod(day, 7) == 6 or mod(day, 7) < 7", &[]);
}

#[test]
fn a_comparison_may_be_for_an_heirs_range() {
    let base = "archetype Base {\ntank t { start 9 }\nmotive a { when armed or t > 150 }\ndecide best { a }\n}\n";
    program(base, &["out-of-range"]);
    program(&format!("{base}archetype Big extends Base {{ tank t {{ range 0..200 }} }}"), &[]);
}

#[test]
fn a_test_may_look_at_the_clamping() {
    let test = |expect: &str| {
        format!(
            "archetype W {{ decide first {{ a }} }}\ntest \"t\" {{ spawn W, set health = 150, expect {expect} }}"
        )
    };
    program(&test("choice a"), &["out-of-range: `150` is outside the range of `health`"]);
    program(&test("health == 100"), &[]);
}

#[test]
fn a_fault_outside_a_score() {
    motive("drain t by 1 / reach per s", &["division-by-zero: `1 / reach per s` divides by 0"]);
    motive("when reach > 0, drain t by 1 / reach per s", &[]);
    motive("drain t by 1 / size per s", &[]);
    archetype("memory m\non fed { set m = min(e.distance for e in foes) }", &["empty-sense"]);
}
