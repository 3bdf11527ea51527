//! What is dead in one archetype may be alive in its relatives.

use super::{check, program, said};

const BASE: &str = "archetype Base {
  trait nerve: 0..100 = 50
  motive a { when nerve > LIMIT }
  decide first { a }
}
";

fn family(limit: &str, heirs: &str, expected: &[&str]) {
    program(&(BASE.replace("LIMIT", limit) + heirs), expected);
}

#[test]
fn an_inherited_bug_is_reported_once() {
    let heirs = "archetype One extends Base {}\narchetype Two extends One {}";
    family("150", heirs, &["impossible-guard: `nerve` never exceeds 100"]);
}

#[test]
fn a_line_that_lives_in_any_heir_is_no_bug() {
    family(
        "150",
        "archetype One extends Base {}\narchetype Two extends One { trait nerve: 0..200 = 0 }",
        &[],
    );
}

#[test]
fn an_heir_that_replaces_the_line_does_not_excuse_it() {
    family(
        "150",
        "archetype One extends Base { override motive a { when armed } }",
        &["impossible-guard"],
    );
}

#[test]
fn an_heir_that_puts_a_line_out_of_reach_is_named() {
    let heirs =
        "archetype Cub extends Base { trait nerve: 0..10 = 0 }\narchetype Pup extends Cub {}";
    family("50", heirs, &["impossible-guard: in `Cub`, `nerve` never exceeds 10, so `nerve > 50`"]);
    family("50", &format!("// allow(impossible-guard): cubs never dare\n{heirs}"), &[]);
}

#[test]
fn an_heir_may_turn_things_off() {
    family("50", "archetype One extends Base { extend motive a { when false } }", &[]);
    family("50", "archetype One extends Base { extend motive a { factor 0 } }", &[]);
    family("50", "archetype One extends Base { override first main { b } }", &[]);
    let moody = "archetype Base { tank a\nrain {\n| event | a |\n| bitten | 50% |\n}\ndecide first { a, b } }\n";
    program(&format!("{moody}archetype Numb extends Base {{ valve a = 0 }}"), &[]);
    program(
        &format!("{moody}archetype Keen extends Base {{ override motive a {{ term 1 }} }}"),
        &[],
    );
}

#[test]
fn a_base_may_leave_things_to_its_heirs() {
    program(
        "
        archetype Base {
          tank a
          let gain = 1
          window shift { from 00:00, to 00:00 }
          motive b { factor shift }
          motive c {}
          decide ratio { a : b = 0 : 0 }
        }
        archetype Heir extends Base {
          let gain = 2
          tank a { fill gain per s }
          window shift { from 08:00, to 17:00 }
          ratio main = 1 : 2
          decide first speech { c }
        }",
        &[],
    );
}

#[test]
fn an_heirs_own_lines_are_its_own_bugs() {
    let base = "archetype Base { decide first { a }\ndecide ratio odds { a : b = 1 : 1 } }\n";
    program(
        &format!("{base}archetype Heir extends Base {{ extend first main {{ b }} }}"),
        &["unreachable-member: `a` comes before `b`"],
    );
    program(
        &format!("{base}archetype Heir extends Base {{ ratio odds = 0 : 0 }}"),
        &["zero-ratio: no part"],
    );
}

#[test]
fn an_heir_in_another_program_excuses_a_line() {
    let base = format!("action a\n{}", BASE.replace("LIMIT", "150"));
    let files = [
        ("base.npc", base.as_str()),
        ("one.npc", "import \"base.npc\"\narchetype One extends Base {}"),
        ("two.npc", "import \"base.npc\"\narchetype Two extends Base { trait nerve: 0..200 = 0 }"),
    ];
    assert_eq!(said(&check(&files, &["base.npc", "one.npc", "two.npc"])), [""; 0]);
    assert_eq!(said(&check(&files, &["base.npc", "one.npc"])).len(), 1);
}

#[test]
fn parents_that_clash() {
    let parents = "archetype L { motive a { when armed }\ndecide first { a } }\narchetype R { motive a {}\ndecide best { a } }\n";
    let message =
        "clashing-parents: `Both` inherits `a` and `main` from both `L` and `R`, and loses `L`'s";
    program(
        &format!("{parents}archetype Both extends L, R {{}}\narchetype Next extends Both, L {{}}"),
        &[message],
    );
    program(
        &format!(
            "{parents}archetype Both extends L, R {{ override motive a {{}}\noverride best main {{ a }} }}"
        ),
        &[],
    );

    let diamond = |right: &str| {
        let left = "archetype L extends Base { override motive a { when armed } }";
        format!("{left}\narchetype R extends Base {{ {right} }}\narchetype Both extends L, R {{}}")
    };
    family("50", &diamond(""), &[]);
    family("50", &diamond("extend motive a { hold 1s }"), &[]);
    family("50", &diamond("override motive a {}"), &["clashing-parents: `Both` inherits `a`"]);
}

#[test]
fn parents_that_change_a_tank() {
    let base = "archetype Base { tank a { fill 4 per h }\ndecide first { a } }\n";
    let parts =
        "archetype L { tank a { fill 8 per h } }\narchetype R { tank a { fill 6 per h } }\n";
    let heir = |header: &str| format!("{base}{parts}archetype Heir extends {header}");
    program(&heir("Base, L, R {}"), &["clashing-parents: `Heir` inherits the fill of `a`"]);
    program(&heir("Base, L, R { tank a { fill 14 per h } }"), &[]);
    program(&heir("Base, L {}\narchetype Other extends Base, R {}"), &[]);
}

#[test]
fn overrides_that_miss() {
    let base = "archetype Base {
        trait nerve = 1
        let reward = 1
        window night { from 22:00, to 06:00, base 1 }
        fn appeal(x) = x
        motive a { factor mood = night, term bonus1 = nerve + reward + appeal(reach) }
        decide first { a }
    }\n";
    let heir = |line: &str| format!("{base}archetype Heir extends Base {{ {line} }}");
    for line in [
        "let rewrad = 2",
        "window Night { from 20:00, to 06:00 }",
        "fn apeal(x) = 2 * x",
        "extend motive a { factor mod = 2 }",
        "extend motive a { term bonsu1 = 2 }",
    ] {
        program(&heir(line), &["misspelt-override"]);
    }
    for line in [
        "trait nerves = 2\nextend motive a { term nerves }",
        "trait nerves = 2\ntrait nerve = 2",
        "extend motive a { term bonus2 = 2, factor food = 2 }",
    ] {
        program(&heir(line), &[]);
    }
    let part = "archetype Brave { trait nerv = 5 }\narchetype Heir extends Base, Brave {}";
    program(&format!("{base}{part}"), &["misspelt-override"]);
}

/// There are more heirs than can each be analysed, and the last ones matter.
#[test]
fn a_large_cast_gets_the_findings_that_hold_and_no_others() {
    let sum = "reach + ".repeat(900);
    let heirs: String = (0..150)
        .map(|i| format!("archetype H{i} extends Base {{ let most = {} }}\n", 200 + i))
        .collect();
    let text = format!(
        "archetype Base {{
            let most = 150
            tank t {{ fill 2 per s, leak 1 per s }}
            motive a {{ when health > most, term {sum}t }}
            motive b {{ when health > 900 }}
            decide best {{ a, b }}
        }}
        {heirs}
        archetype Mild extends Base {{ let most = 50 }}
        archetype Leaky extends Base {{ tank t {{ leak 3 per s }} }}"
    );
    program(
        &text,
        &["impossible-guard: `health` never exceeds 100, so `health > 900`", "swallowed-fill"],
    );
}
