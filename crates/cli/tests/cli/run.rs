use crate::folder::{Folder, WOLF};

fn with_test(body: &str) -> Folder {
    Folder::with(&[("wolf.npc", &format!("{WOLF}test \"it calms down\" {{\n{body}\n}}"))])
}

#[test]
fn the_starter_is_clean_passes_and_is_never_overwritten() {
    let folder = Folder::with(&[]);
    folder.run("init new/ai").exits(0).says(&["new/ai/starter.npc"]);
    folder.run("check --deny-warnings").exits(0);
    folder.run("fmt --check").exits(0);
    folder.run("test").exits(0).says(&["1 passed"]);
    let from_disk = folder.run("run new/ai/starter.npc").exits(0).out;
    let within = "new/ai/".replace('/', std::path::MAIN_SEPARATOR_STR);
    assert_eq!(folder.run("run").exits(0).out, from_disk.replace(&within, ""));

    folder.write("starter.npc", "mine");
    folder.run("init").refuses("already exists");
    folder.run("init starter.npc").refuses("not a folder");
    assert_eq!(folder.read("starter.npc"), "mine");
}

#[test]
fn the_tutorial_shows_the_starter_and_its_timeline() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tutorial.md");
    let page = std::fs::read_to_string(page).unwrap();
    let folder = Folder::with(&[]);
    folder.run("init").exits(0);
    for shown in [folder.read("starter.npc"), folder.run("run starter.npc").exits(0).out] {
        assert!(page.contains(&shown), "docs/tutorial.md should have:\n{shown}");
    }
}

#[test]
fn the_timeline_shows_events_levels_and_choices_in_order() {
    // 70 leaks to 50 in 10 s.
    let folder = with_test("spawn Wolf, emit bitten, run 40s, expect fear == 0");
    let ran = folder.run("run wolf.npc --test calms").exits(0).says(&[
        "it calms down",
        "● Wolf",
        "fear",
        "! bitten",
        " 70 ███████\n",
        "▶ flee",
        "10s  ▶ wander",
        " 50 █████\n",
        "✓ expect fear == 0",
        "Over 40s: wander 75%, flee 25%",
        "The test passed.",
    ]);
    assert!(!ran.out.contains("fear > 50") && !ran.out.contains('#'), "{}", ran.out);
    folder.run("run wolf.npc --test calms --explain").exits(0).says(&["▶ wander", "fear > 50"]);
}

#[test]
fn the_first_test_is_played_and_the_others_are_offered() {
    let folder = with_test("spawn Wolf, expect choice flee");
    folder.run("run wolf.npc").exits(0).says(&["a bite scares it", "--test", "it calms down"]);
    folder.run("run wolf.npc --test CALMS").exits(1).says(&["the choice was `wander`", "failed"]);
    folder.run("run wolf.npc --test howls").refuses("it calms down");

    folder.write("none.npc", "action flee");
    folder.run("run none.npc").refuses("no test to play");
    folder.write("none.npc", "const a = b");
    folder.run("run none.npc").exits(1).says(&["unknown-name"]);
}

#[test]
fn a_long_story_keeps_its_beginning_and_its_end() {
    let folder = with_test("spawn Wolf, set time = 22:00, repeat 1000 { emit bitten, wait 1min }");
    // Two rows, and two for each round, less the 300 kept.
    let ran = folder.run("run wolf.npc --test calms").exits(0);
    let ran = ran.says(&["time = 22:00", "1702 rows left out", "16h 40min  14:40"]);
    assert!(ran.out.lines().count() < 320);
}
