//! Slips in how things are written, and things left unused.

use super::{archetype, check, motive, program, said};

#[test]
fn a_rain_cell_without_its_percent_sign() {
    let table = |settings: &str, row: &str| {
        format!(
            "archetype W {{\ntank a, b {settings}\nrain {{\n| event | a | b |\n| bitten | {row} |\n}}\ndecide best {{ a, b }} }}\n"
        )
    };
    program(
        &table("", "70 | 10%"),
        &["missing-percent: one `bitten` adds 7000 to `a`, which runs 0..100"],
    );
    program(
        &table("{ start 50 }", "10% | -2"),
        &["missing-percent: one `bitten` adds -200 to `b`"],
    );
    for fine in ["1 | 0.7", "2 | 3", "700% | 10%", "70 * health | 1"] {
        program(&table("", fine), &[]);
    }
    program(&table("{ range 0..10_000 }", "70 | 10%"), &[]);
    program(
        &(table("", "70 | 10%") + "test \"t\" { spawn W, emit bitten 1, expect a == 70 }"),
        &[],
    );
}

#[test]
fn a_sheet_is_checked_in_place_and_allowed_from_its_line() {
    let sheet = ("rain.csv", "event;a\nbitten;70\n");
    let main = |above: &str| {
        format!(
            "event bitten\naction a\narchetype W {{\ntank a\n{above}\nrain from \"rain.csv\"\ndecide best {{ a }}\n}}"
        )
    };
    let findings = check(&[("main.npc", &main("")), sheet], &["main.npc"]);
    let [only] = &findings.diagnostics[..] else { panic!("{:?}", said(&findings)) };
    assert_eq!((only.code, findings.sources.text(only.span)), ("missing-percent", "70"));
    let allowed = main("// allow(missing-percent): bites are counted");
    assert_eq!(said(&check(&[("main.npc", &allowed), sheet], &["main.npc"])), [""; 0]);
}

#[test]
fn a_percentage_for_a_value_that_runs_to_100() {
    let stray = ["stray-percent: `50%` is 0.5, but `nerve` runs 0..100"];
    let base = "archetype Base { trait nerve: 0..100 = 50 }\n";
    archetype("trait nerve: 0..100 = 50%", &stray);
    archetype("trait nerve: 0..100 = 30%..50%", &stray);
    program(&format!("{base}archetype Heir extends Base {{ trait nerve = 50% }}"), &stray);
    program(&format!("{base}test \"t\" {{ spawn Base, set nerve = 50%, expect true }}"), &stray);
    motive("when health < 30%", &["stray-percent: `30%` is 0.3, but `health` runs 0..100"]);
    motive("when 30% < e.threat", &["stray-percent: `30%` is 0.3, but `threat` runs 0..100"]);
    motive("when health / 100 < 30% and health > 0.5", &[]);
    archetype(
        "trait a1: 0..1 = 50%\ntrait a2: 0..10 = 100%\ntrait a3 = 50%\ntrait a4: 0..100 = 0%",
        &[],
    );
}

#[test]
fn a_range_where_a_roll_was_meant() {
    archetype(
        "trait nerve: 40..60",
        &["range-without-roll: `40..60` only bounds `nerve`, so every agent starts with 40"],
    );
    for fine in ["0..100", "-1..1", "1..10", "5..", "40..60 = 40", "40..60 = 40..60"] {
        archetype(&format!("trait nerve: {fine}"), &[]);
    }
}

#[test]
fn each_kind_of_unused_thing() {
    let text = "
        event poked
        action dance
        archetype W {
          tank fear { fill 1 per s }
          let calm = 1
          motive b { let spare = 2 }
          first errands { c }
          decide first { a }
        }";
    program(
        text,
        &[
            "unused: nothing responds to the event `poked`",
            "unused: nothing does the action `dance`",
            "unused: nothing reads the tank `fear`",
            "unused: nothing reads `calm`",
            "unused: the motive `b` is in no group",
            "unused: nothing reads `spare`",
            "unused: nothing leads to the group `errands`",
        ],
    );
}

#[test]
fn a_test_is_a_use() {
    program(
        "archetype W { tank fear { fill 1 per s }\nlet calm = 1 }\ntest \"t\" { spawn W, expect fear < calm }",
        &[],
    );
}

#[test]
fn a_library_is_judged_only_beside_all_its_users() {
    let files = [
        (
            "words.npc",
            "event bitten, spare\naction a, b\narchetype Mood { tank fear\nmotive a { when fear > 1 } }",
        ),
        (
            "one.npc",
            "import \"words.npc\"\narchetype One extends Mood { on bitten { set fear = 9 }\ndecide first { a } }",
        ),
        ("two.npc", "import \"words.npc\"\narchetype Two { decide first { b } }"),
    ];
    for alone in ["words.npc", "one.npc", "two.npc"] {
        assert_eq!(said(&check(&files, &[alone])), [""; 0], "{alone}");
    }
    let together = check(&files, &["words.npc", "one.npc", "two.npc"]);
    assert_eq!(said(&together), ["unused: nothing responds to the event `spare`"]);
}

#[test]
fn a_test_that_cannot_fail() {
    let wolf = "archetype W { decide first { a } }\n";
    program(
        &format!("{wolf}test \"idle\" {{ spawn W, decide }}"),
        &["test-without-expect: the test \"idle\" expects nothing"],
    );
    program(&format!("{wolf}test \"t\" {{ spawn W, repeat 2 {{ expect choice a }} }}"), &[]);
    program(&format!("{wolf}test \"t\" {{ spawn W, run 5s until doing(a) }}"), &[]);
}
