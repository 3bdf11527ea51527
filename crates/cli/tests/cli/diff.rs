//! `temperament diff`.

use serde_json::json;

use crate::folder::{Folder, Ran, WOLF};
use crate::replay::wolf_game;

const SCOUT: &str = "
input noise: 0..100
sense foes { distance: 0.. }
event spotted
action hide, shoot(foes), roam, grunt, hum

archetype Scout {
  trait nerve: 0..100 = 50
  tank fear { leak 2 per s }
  rain {
    | event   | fear |
    | spotted |  40% |
  }
  motive hide { when fear > nerve, hold 2s }
  motive shoot for f in foes { when f.distance < 12, term 1 / (1 + f.distance), cooldown 4s }
  motive grunt { when noise > 30 }
  decide first { hide, shoot, fallback roam }
  decide first voice { grunt, hum }
}
";

fn diff(old: &str, new: &str, flags: &str) -> Ran {
    Folder::with(&[("old.npc", old), ("new.npc", new)])
        .run(&format!("diff old.npc new.npc {flags}"))
}

#[test]
fn comments_layout_and_tests_change_nothing() {
    let laid_out = WOLF.replace("{ when fear > 50 }", "{\n    // Scared.\n    when fear>50\n  }");
    diff(WOLF, &laid_out, "").exits(0).says(&[
        "1 test: 0 of 1 ",
        "No situation was drawn",
        "mean the same",
    ]);
    let retested = WOLF.replace("emit bitten", "emit bitten 5");
    diff(WOLF, &retested, "--situations 0").exits(0).says(&["2 tests: 0 of 2 "]);
}

#[test]
fn over_a_recording_it_counts_and_explains_both_ways() {
    // Fear falls from 70 at 1s by 2 a second: above 50 for ten decisions, above 60 for five.
    let folder = wolf_game(None);
    folder.write("new.npc", WOLF.replace("fear > 50", "fear > 60"));
    folder.run("diff wolf.npc new.npc --recording game.jsonl").exits(1).says(&[
        "changed motive `flee`",
        "5 of 20 decisions changed (25%)",
        "flee       50%    25%         -5",
        "wander     50%    75%         +5",
        "from `flee` to `wander`: agent 3 at 6s",
        "chooses flee",
        "`fear > 60` is false: fear = 60",
    ]);
    folder.run("diff wolf.npc wolf.npc --recording game.jsonl").exits(0);
    folder.run("diff wolf.npc new.npc --recording wolf.npc").refuses("isn't a recording");
}

#[test]
fn a_test_is_played_to_its_end_on_both_programs() {
    let old = WOLF.replace("expect choice flee", "expect choice flee\n  run 20s");
    let new = old.replace("70%", "60%");
    // The `expect` makes one decision and the `run` twenty, of which five stop fleeing.
    let ran = diff(&old, &new, "--situations 0").exits(1);
    ran.says(&["5 of 21 decisions", "`a bite scares it` after 5s, at `new.npc:19:3`", "fear = 50"]);

    let new = WOLF.replace("bitten", "stung");
    diff(WOLF, &new, "").exits(1).says(&["doesn't suit both programs", "drawn situations"]);
}

#[test]
fn drawn_situations_feel_every_kind_of_edit() {
    for (from, to) in [
        ("= 50", "= 60"),
        ("leak 2", "leak 3"),
        ("40%", "50%"),
        ("hold 2s", "hold 4s"),
        ("cooldown 4s", "cooldown 6s"),
        ("< 12", "< 14"),
        ("1 / (1 + f.distance)", "1 + f.distance"),
        ("noise > 30", "noise >= 30"),
        ("noise: 0..100", "noise: 0..100 = 40"),
        ("archetype Scout", "archetype Ranger"),
    ] {
        assert_eq!(diff(SCOUT, &SCOUT.replace(from, to), "").status, 1, "{from} to {to}");
    }
    let wider = SCOUT.replace("distance: 0..", "distance: 0.., size: 0..9") + "input mood";
    diff(SCOUT, &wider, "").exits(0).says(&["added input `mood`", "in none of these decisions"]);
}

#[test]
fn the_situation_shown_is_a_test_of_the_change() {
    let new = SCOUT.replace("cooldown 4s", "cooldown 6s");
    let shown = diff(SCOUT, &new, "--seed 5").exits(1).out;
    assert_eq!(shown, diff(SCOUT, &new, "--seed 5").out);
    let test = &shown[shown.find("test \"").unwrap()..shown.find("\n\nBefore").unwrap()];
    let (setup, _) = test.rsplit_once("decide").unwrap();
    for (program, choice) in [(SCOUT, "shoot"), (&new, "roam")] {
        let folder =
            Folder::with(&[("a.npc", &format!("{program}{setup}expect choice {choice}\n}}"))]);
        folder.run("test").exits(0).says(&["1 passed"]);
    }
}

#[test]
fn markdown_keeps_a_name_as_text() {
    let old = WOLF.replace("a bite scares it", "`</td> @all [x](y)");
    let ran = diff(&old, &old.replace("70%", "7%"), "--format markdown --situations 0").exits(1);
    ran.says(&[
        "### From `old.npc` to `new.npc`",
        "| action | before | after | decisions |\n| :--",
        "| flee   |   100% |    0% |        -1 |",
        "the test `'</td> @all [x](y)` after",
        "```text\nWolf chooses flee",
    ]);
}

#[test]
fn it_takes_built_ir_and_reports_errors() {
    let folder = Folder::with(&[("wolf.npc", WOLF), ("bad.npc", "archetype {")]);
    folder.run("build wolf.npc -o wolf.ron").exits(0);
    folder.run("diff wolf.ron wolf.npc").exits(0).says(&["mean the same"]);
    folder.run("diff wolf.npc bad.npc").exits(1).says(&["bad.npc"]);
    folder.run("diff wolf.npc none.npc").refuses("doesn't exist");
}

#[test]
fn only_the_archetypes_that_an_edit_reaches_are_played() {
    let others: String = (0..200)
        .map(|n| format!("archetype Other{n} {{ motive hum {{ when noise > {n} }}\n decide first {{ hum, roam }} }}\n"))
        .collect();
    let old = format!("{SCOUT}{others}");
    // A situation has eight decisions for each entry.
    diff(&old, &old.replace("noise > 77 ", "noise > 7 "), "").exits(1).says(&[
        "Over 250 drawn situations",
        " of 2000 decisions",
        "doesn't reach 200 other archetypes",
        "`Other77`",
    ]);
    let louder = old.replace("noise: 0..100", "noise: 0..100 = 40");
    diff(&old, &louder, "--situations 2").says(&["Over 402 drawn situations"]);
}

#[test]
fn heirs_share_the_situations_of_an_edit_that_they_inherit() {
    let heirs: String = (0..400)
        .map(|n| format!("archetype Heir{n} extends Scout {{ trait nerve = {}.5 }}\n", n % 100))
        .collect();
    let old = format!("{SCOUT}{heirs}");
    // 100 for the parent, and eight times that for all its heirs.
    let ran = diff(&old, &old.replace("leak 2", "leak 9"), "--situations 100").exits(1);
    ran.says(&["Over 900 drawn situations"]);
    let own = old.replace(
        "Heir7 extends Scout { trait nerve = 7.5",
        "Heir7 extends Scout { trait nerve = 70",
    );
    diff(&old, &own, "--situations 100").exits(1).says(&["Over 100 drawn situations", "`Heir7`"]);
}

#[test]
fn an_edit_is_listed_with_its_setting_and_both_values() {
    let ran = diff(SCOUT, &SCOUT.replace("hold 2s", "hold 4s"), "--situations 0");
    ran.says(&["changed motive `hide` in Scout: hold 2s -> 4s"]);
    let valved = |share| SCOUT.replace("  rain {", &format!("  valve fear = {share}\n  rain {{"));
    let ran =
        diff(&valved("50%"), &valved("80%"), "--situations 0").says(&["changed valve `fear`"]);
    assert!(!ran.out.contains("changed rain"), "{}", ran.out);
}

#[test]
fn an_edit_reaches_an_archetype_through_a_constant_or_a_function() {
    for (shared, reader) in [("const near = 12", "< near"), ("fn near(x) = x * 12", "< near(1)")] {
        let old = format!("{shared}\n{}", SCOUT.replace("< 12", reader));
        diff(&old, &old.replace(" 12", " 40"), "").exits(1).says(&["drawn for `Scout`"]);
    }
}

#[test]
fn an_agent_spawned_with_a_value_that_one_program_lacks_is_still_compared() {
    let old = WOLF.replace("  tank fear", "  trait size = 1\n  tank fear");
    let folder = Folder::with(&[("old.npc", &old), ("new.npc", &WOLF.replace("> 50", "> 60"))]);
    let mut drive = folder.start("drive old.npc --record game.jsonl");
    let values = json!({"size": 2, "fear": 55});
    drive.call(json!({"call": "spawn", "agent": 1, "archetype": "Wolf", "values": values}));
    drive.call(json!({"call": "decide", "agent": 1}));
    assert_eq!(drive.end(), 0);
    let ran = folder.run("diff old.npc new.npc --recording game.jsonl").exits(1);
    ran.says(&["from `flee` to `wander`"]);
}
