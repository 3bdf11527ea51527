//! Casts, patches and renames.

use super::{check, help, program, said};

const BEAST: &str = "archetype Beast {
  trait nerve: 0..100 = 50
  trait nap = 2s
  tank fear { leak 1 per s }
  rain {
    | event  | fear |
    | bitten |  40% |
  }
  motive b { when fear > nerve, hold nap }
  ratio mix { a : c = 1 : 1 }
  decide first { b, mix }
}
";

#[track_caller]
fn beast(more: &str, expected: &[&str]) {
    program(&format!("{BEAST}{more}"), expected);
}

#[test]
fn the_rules_reach_a_casts_cells() {
    let row = |cells: &str, expected| {
        beast(
            &format!(
                "cast extends Beast {{\n| name | nerve | nap | valve fear | mix |\n| Wolf | {cells} |\n}}"
            ),
            expected,
        );
    };
    row("60 | 5s | 50% | 2:1", &[]);
    row("80..90 | | 0 | 1:0", &[]);
    row("60% | | |", &["stray-percent: `60%` is 0.6, but `nerve` runs 0..100"]);
    row("160 | | |", &["out-of-range: `160` is outside the range of `nerve`"]);
    row("| 5 | |", &["bare-number: `5` has no unit, but `nap` is a duration"]);
    row("| | 50 |", &["missing-percent"]);
    row("| | | 0:0", &["zero-ratio"]);
}

#[test]
fn a_sheets_warnings_point_into_it_and_are_allowed_above_the_cast() {
    let said = |comment: &str| {
        let main = format!(
            "event bitten\naction a, b, c\n{BEAST}{comment}\ncast extends Beast from \"cast.csv\"\n"
        );
        let files = [("main.npc", &*main), ("cast.csv", "name,nerve\nWolf,60%\nHare,10\n")];
        let findings = check(&files, &["main.npc"]);
        let texts = findings.diagnostics.iter().map(|it| findings.sources.text(it.span).to_owned());
        texts.collect::<Vec<_>>()
    };
    assert_eq!(said(""), ["60%"]);
    assert_eq!(said("// allow(stray-percent): wolves are nervous"), [""; 0]);
}

#[test]
fn a_large_cast_says_each_thing_once() {
    let rows: String = (0..2000)
        .map(|it| format!("| R{it} | {} | {}% | 1:{} |\n", it % 100, 10 + it % 90, it % 7))
        .collect();
    let cast = format!("cast extends Beast {{\n| name | nerve | valve fear | mix |\n{rows}}}");
    beast(&cast, &[]);
    program(
        &format!("{}{cast}", BEAST.replace("fear > nerve", "fear > 100 + nerve")),
        &["impossible-guard"],
    );
}

#[test]
fn two_patches_that_set_the_same_thing() {
    let patches = |a: &str, b: &str, expected: &[&str]| {
        beast(
            &format!("extend archetype Beast {{\n{a}\n}}\nextend archetype Beast {{\n{b}\n}}"),
            expected,
        );
    };
    for (line, what) in [
        ("trait nerve = #0", "`nerve`"),
        ("valve fear = #0%", "`valve fear`"),
        ("tank fear { leak # per s }", "the leak or halflife of `fear`"),
        ("rain {\n| event | Fear |\n| bitten | #0% |\n}", "the rain of `bitten` into `fear`"),
        ("extend motive b { cooldown #s }", "`cooldown` in `b`"),
        ("override motive b { when fear > #0 }", "all of `b`"),
        ("ratio mix = 1 : #", "the parts of `mix`"),
        ("extend ratio mix { a = # }", "the part of `a` in `mix`"),
    ] {
        let [first, second] = ["2", "3"].map(|it| line.replace('#', it));
        patches(
            &first,
            &second,
            &[&format!("clashing-patches: two patches of `Beast` set {what}, and this one wins")],
        );
        patches(&first, &first, &[]);
    }
    patches("trait nerve = 20", "trait nap = 3s", &[]);
    patches("tank fear { leak 2 per s }", "tank fear { start 5 }", &[]);
    patches("extend motive b { when armed }", "extend motive b { when health < 50 }", &[]);
    patches("extend ratio mix { a = 2 }", "extend ratio mix { c = 3 }", &[]);
    patches(
        "trait nerve = 20",
        "// allow(clashing-patches): hard mode wins\ntrait nerve = 30",
        &[],
    );
}

#[test]
fn the_later_patch_is_the_one_that_is_reached_later() {
    let main = "import \"b.npc\"\nextend archetype Elk { trait x = 1 }";
    let other = "archetype Elk { trait x = 0 }\nextend archetype Elk { trait x = 2 }";
    let findings = check(&[("a.npc", main), ("b.npc", other)], &["a.npc"]);
    assert_eq!(said(&findings).len(), 1);
    assert_eq!(findings.sources.text(findings.diagnostics[0].span), "trait x = 1");
}

#[test]
fn a_patch_is_checked_as_an_heir_is() {
    let patch =
        |lines: &str, expected| beast(&format!("extend archetype Beast {{\n{lines}\n}}"), expected);
    patch("trait nerv = 5", &["misspelt-override"]);
    patch("trait nerve = 50%", &["stray-percent"]);
    patch("extend motive b { when fear > 200 }", &["impossible-guard"]);
    patch("motive hit for e in foes {}", &["unused: the motive `hit` is in no group"]);
    patch("let spare = 1", &["unused: nothing reads `spare`"]);
    for turns_off in
        ["valve fear = 0", "extend motive b { when false }", "override first main { mix }"]
    {
        patch(turns_off, &[]);
    }
}

#[test]
fn a_rename_that_leads_nowhere() {
    let warning = "idle-rename: nothing that holds state is named `feer`, so what was stored as `dread` is lost";
    beast("renamed dread to feer", &[warning]);
    assert_eq!(help(&format!("{BEAST}renamed dread to feer")), "did you mean `fear`?");
    assert!(help(&format!("{BEAST}renamed fear to dread")).starts_with("write `dread to fear`"));
    beast(
        "renamed nerve to fear",
        &["idle-rename: `nerve` still exists, so nothing moves to `fear`"],
    );
    beast("renamed Place.hut to Place.hone", &["idle-rename"]);
    beast("renamed foes.dist to foes.range", &["idle-rename"]);
    beast("renamed x to y\nrenamed y to x", &["idle-rename"; 2]);

    for line in [
        "dread to fear",
        "Brute to Beast",
        "hurt to bitten",
        "blend to mix",
        "enemies to foes",
        "hp to health",
        "Place.hut to Place.home",
        "foes.dist to foes.distance",
    ] {
        beast(&format!("renamed {line}"), &[]);
    }
    beast("renamed panic to dread\nrenamed dread to fear", &[]);
    beast("renamed enemies to foes\nrenamed enemies.dist to enemies.distance", &[]);
    // The old name is gone from the values, although an event has it.
    beast("renamed bitten to fear", &[]);
}
