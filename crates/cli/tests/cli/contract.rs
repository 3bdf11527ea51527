//! `contract`, `bindings`, and what holds an edit to a contract.

use serde_json::json;

use crate::folder::{Folder, await_line};

const DEN: &str = "\
enum Gait { walk, run }
input health: 0..100 = 100
world storm: bool
sense prey { distance: 0.. }
event bitten(prey)
action chase(prey, Gait), hide, howl

archetype Wolf {
  on bitten { emit bitten_before }
  motive chase for p in prey { when health > p.distance, do chase(p, run) }
  motive hide { when storm or since(bitten_before) < 1s }
  decide first { chase, hide }
  decide first voice { howl }
}
event bitten_before
";

fn den() -> Folder {
    let folder = Folder::with(&[("den.npc", DEN)]);
    folder.run("contract den.npc -o game.json").exits(0);
    folder
}

/// The contract's findings after some replacements, each as `line:column: severity[code]: message`.
fn findings(folder: &Folder, edits: &[(&str, &str)]) -> Vec<String> {
    folder.write(
        "den.npc",
        edits.iter().fold(DEN.to_owned(), |text, (old, new)| text.replace(old, new)),
    );
    let out = folder.run("check --contract game.json --format short").out;
    let own = out.lines().filter(|line| line.contains("error[") || line.contains("[never-sent]"));
    own.map(|line| line["den.npc:".len()..].split(" (help").next().unwrap().to_owned()).collect()
}

#[test]
fn a_contract_lists_what_a_game_could_use_and_replaces_only_another() {
    let folder = den();
    let expected = json!({
        "version": 1, "program": "den.npc",
        "inputs": { "health": "number" }, "world": { "storm": "bool" },
        "senses": { "prey": { "distance": "number" } },
        "events": { "bitten": "prey", "bitten_before": null },
        "actions": { "chase": ["prey", "Gait"], "hide": [], "howl": [] },
        "enums": { "Gait": ["walk", "run"] }, "entries": ["main", "voice"], "archetypes": ["Wolf"],
    });
    assert_eq!(folder.run("contract den.npc").exits(0).json(), expected);
    folder.run("build den.npc -o den.ron").exits(0);
    assert_eq!(folder.run("contract den.ron").exits(0).out, folder.read("game.json"));
    folder.run("contract den.npc -o game.json").exits(0);
    folder.write("package.json", r#"{ "version": "1.0", "name": "mine" }"#);
    folder.run("contract den.npc -o package.json").refuses("something other than a contract");
}

#[test]
fn each_edit_that_would_break_the_game_is_an_error_in_its_place() {
    let folder = den();
    assert_eq!(findings(&folder, &[("0..100 = 100", "0..200 = 50")]), [""; 0]);
    for (edits, place, message) in [
        (&[("health", "life")][..], "2:7", "the game uses the input `health`, which is gone"),
        (
            &[("distance", "dist")],
            "4:14",
            "the game uses the field `distance` of `prey`, which is gone",
        ),
        (
            &[("storm: bool", "storm"), ("when storm", "when storm > 0")],
            "3:7",
            "the game knows this as `storm: bool`, not as `storm: number`",
        ),
        (
            &[("bitten(prey)", "bitten")],
            "5:7",
            "the game knows this as `bitten(prey)`, not as `bitten`",
        ),
        (
            &[("(prey, Gait)", "(prey)"), ("(p, run)", "(p)")],
            "6:8",
            "the game knows this as `chase(prey, Gait)`, not as `chase(prey)`",
        ),
        (
            &[("hide, howl", "hide, howl, dig"), ("{ howl }", "{ dig }")],
            "6:39",
            "the action `dig` can be chosen, but the game doesn't know it",
        ),
        (
            &[("walk, run", "run")],
            "1:6",
            "the game uses the variant `walk` of `Gait`, which is gone",
        ),
        (&[("voice", "speech")], "13:16", "the game uses the entry `voice`, which is gone"),
        (&[("Wolf", "Hound")], "8:11", "the game uses the archetype `Wolf`, which is gone"),
    ] {
        assert_eq!(
            findings(&folder, edits),
            [format!("{place}: error[broken-contract]: {message}")]
        );
    }
    // Neither of these can reach the game.
    let unasked = ("  decide first voice", "  decide first dream { dig }\n  decide first voice");
    assert_eq!(findings(&folder, &[("hide, howl", "hide, howl, dig, sniff"), unasked]), [""; 0]);
}

#[test]
fn what_a_trimmed_contract_lacks_is_never_sent_unless_the_file_emits_it() {
    let folder = den();
    let trimmed = json!({ "version": 1, "senses": { "prey": {} }, "allows_other_actions": true });
    folder.write("game.json", format!("\u{feff}{trimmed:#}").replace('\n', "\r\n"));
    let unsent = [
        "2:7 input `health`",
        "3:7 world value `storm`",
        "4:14 field `distance` of `prey`",
        "5:7 event `bitten`",
    ];
    let unsent =
        unsent.map(|it| it.replacen(' ', ": warning[never-sent]: the game never sends the ", 1));
    assert_eq!(findings(&folder, &[]), unsent);
}

#[test]
fn a_bad_contract_is_refused_with_its_cause() {
    let folder = den();
    for (text, cause) in [
        ("{ \"version\": 99, \"new\": 1 }", "from a newer release"),
        ("{ \"version\": 1,\n\"input\": {} }", "unknown field `input`"),
        ("{ \"version\": 1,\n\"inputs\": {},\n}", "line 3"),
        (r#"{ "version": 1, "entries": ["a\"); evil(\""] }"#, "can't be a name"),
    ] {
        folder.write("game.json", text);
        folder.run("check --contract game.json").refuses(cause);
        folder.run("bindings game.json -o game.rs").refuses(cause);
    }
    let folder = den();
    folder.write("other.npc", "action a");
    folder.run("check --contract game.json").exits(0);
    folder.write("more/den.npc", DEN);
    folder.run("check --contract game.json").refuses("give that file alone");
}

#[test]
fn drive_refuses_such_an_edit_as_it_does_a_typo_and_otherwise_says_what_is_lost() {
    let folder = den();
    folder.run("build den.npc -o den.ron").exits(0);
    let mut games = ["--watch --contract game.json", ""]
        .map(|flags| folder.start(&format!("drive den.npc {flags}")));
    for game in &mut games {
        game.call(json!({"call": "spawn", "agent": 1, "archetype": "Wolf"}));
        game.call(json!({"call": "see", "agent": 1, "sense": "prey", "items": [{"id": 1, "distance": 2}]}));
    }
    folder.write("den.npc", DEN.replace("health", "life").replace("distance", "dist"));
    let [held, free] = &mut games;
    let refused = held.send(br#"{"call": "reload"}"#);
    assert_eq!(refused["diagnostics"][0]["code"], "broken-contract", "{refused}");
    assert_eq!(held.call(json!({"call": "get", "agent": 1, "name": "health"}))["value"], 100.0);
    let report = free.call(json!({"call": "reload"}));
    assert!(
        report["report"].as_str().unwrap().contains("the game uses `prey.distance`, and won't"),
        "{report}"
    );

    await_line(
        &folder.start("drive den.npc --contract game.json").err,
        "den.npc:2:7: error[broken-contract]",
    );
    folder.run("build den.npc -o den.ron").exits(0);
    await_line(
        &folder.start("drive den.ron --contract game.json").err,
        "the input `health`, which is gone",
    );
}

/// `.ci/checks` compiles and runs them.
#[test]
fn bindings_are_found_stale_and_replace_only_their_own_kind() {
    let folder = den();
    for file in ["den.rs", "Den.cs", "den.h"] {
        let [write, check] =
            ["", "--check"].map(|flag| format!("bindings game.json -o {file} {flag}"));
        folder.run(&check).exits(1).says(&["stale or missing"]);
        folder.run(&write).exits(0);
        folder.write(file, folder.read(file).replace('\n', "\r\n"));
        folder.run(&check).exits(0);
        folder.write(file, folder.read(file).replace("howl", "yowl"));
        folder.run(&check).exits(1);
        folder.run(&write).exits(0);
        folder.write(file, "// mine");
        folder.run(&write).refuses("something other than bindings");
    }
    folder.run("bindings game.json -o den.py").refuses("must end in .rs, .cs or .h");
}
