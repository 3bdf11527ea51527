use serde_json::{Value as Json, json};

use crate::folder::{Folder, Running, WOLF};

const DICE: &str = "action a, b, c\narchetype Die { decide ratio { a : b : c = 1 : 1 : 1 } }";

pub fn bitten_wolf(drive: &mut Running) {
    drive.call(json!({"call": "spawn", "agent": 1, "archetype": "Wolf"}));
    drive.call(json!({"call": "emit", "agent": 1, "event": "bitten"}));
}

pub fn fear(drive: &mut Running) -> Json {
    drive.call(json!({"call": "get", "agent": 1, "name": "fear"}))["value"].take()
}

pub fn action(drive: &mut Running) -> Json {
    drive.call(json!({"call": "decide", "agent": 1}))["steps"][0]["action"].take()
}

fn throws(drive: &mut Running) -> Vec<Json> {
    let throw = |_| {
        drive.call(json!({"call": "advance", "seconds": 1}));
        drive.call(json!({"call": "decide", "agent": 1}))
    };
    (0..30).map(throw).collect()
}

fn die(folder: &Folder, flags: &str) -> Running {
    let mut drive = folder.start(&format!("drive die.npc {flags}"));
    drive.call(json!({"call": "spawn", "agent": 1, "archetype": "Die"}));
    drive
}

#[test]
fn each_line_is_answered_at_once_and_a_bad_one_stops_nothing() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let mut drive = folder.start("drive wolf.npc");
    bitten_wolf(&mut drive);
    let huge = vec![b'x'; (16 << 20) + 1];
    for (line, cause) in [(&b"{"[..], "not JSON"), (b"\xff", "UTF-8"), (&huge, "16 MiB")] {
        let answer = drive.send(line);
        assert!(answer["ok"] == false && answer["error"].to_string().contains(cause), "{answer}");
    }
    assert_eq!(drive.send(b"\n{\"call\": \"advance\", \"seconds\": 1}\r"), json!({"ok": true}));
    assert_eq!(fear(&mut drive), 68.0);
    assert_eq!(drive.end(), 0);
    assert_eq!(drive.out.iter().chain(drive.err.iter()).count(), 0);
}

#[test]
fn the_seed_makes_the_dice() {
    let folder = Folder::with(&[("die.npc", DICE)]);
    let first = throws(&mut die(&folder, ""));
    assert_eq!(first, throws(&mut die(&folder, "--seed 0")));
    assert_ne!(first, throws(&mut die(&folder, "--seed 1")));
}

#[test]
fn a_save_continues_in_a_new_process_and_a_damaged_one_changes_nothing() {
    let folder = Folder::with(&[("die.npc", DICE)]);
    let mut first = die(&folder, "--seed 5");
    throws(&mut first);
    first.call(json!({"call": "save", "path": "a.ron"}));
    let mut second = folder.start("drive die.npc");
    second.call(json!({"call": "load", "path": "a.ron"}));
    assert_eq!(throws(&mut second), throws(&mut first));

    let save = folder.read("a.ron");
    folder.write("cut.ron", &save[..save.len() / 2]);
    for call in [r#"{"call":"load","path":"cut.ron"}"#, r#"{"call":"save","path":"no/a.ron"}"#] {
        assert!(second.send(call.as_bytes())["error"].as_str().unwrap().contains(".ron"));
    }
    assert_eq!(throws(&mut second), throws(&mut first));
}

#[test]
fn reload_reads_the_files_now() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let mut drive = folder.start("drive wolf.npc");
    bitten_wolf(&mut drive);
    folder.write("wolf.npc", WOLF.replace("when fear", "when feer"));
    let refused = drive.send(br#"{"call": "reload"}"#);
    assert_eq!((&refused["ok"], &refused["diagnostics"][0]["line"]), (&json!(false), &json!(10)));
    assert_eq!(action(&mut drive), "flee");

    folder.write("wolf.npc", WOLF.replace("> 50", "> 80") + "input health");
    let report = drive.call(json!({"call": "reload"}))["report"].take();
    assert!(report.as_str().unwrap().contains("health"), "{report}");
    assert_eq!((fear(&mut drive), action(&mut drive)), (json!(70.0), json!("wander")));
}

#[test]
fn state_lies_dormant_while_its_name_is_gone() {
    let sense = "sense kin { distance, size }\n";
    let folder = Folder::with(&[("wolf.npc", &(sense.to_owned() + WOLF))]);
    let mut drive = folder.start("drive wolf.npc");
    bitten_wolf(&mut drive);
    folder.write("wolf.npc", "action wander\narchetype Wolf { decide first { wander } }");
    drive.call(json!({"call": "reload"}));
    drive.call(json!({"call": "emit", "agent": 1, "event": "bitten"}));
    let items = json!([{"id": 1, "distance": 2}, {"id": 2, "size": 3}]);
    drive.call(json!({"call": "see", "agent": 1, "sense": "kin", "items": items}));
    folder.write("wolf.npc", WOLF);
    drive.call(json!({"call": "reload"}));
    assert_eq!(fear(&mut drive), 70.0);
}

#[test]
fn an_agent_past_the_work_limit_does_not_stop_the_crowd() {
    let text = "sense kin { size }\naction join(kin)\n\
                archetype Wolf { motive join for k in kin { term 1 + k.size }\ndecide best { join } }";
    let folder = Folder::with(&[("wolf.npc", text)]);
    let mut drive = folder.start("drive wolf.npc --max-work 200");
    for (agent, count) in [(1, 1000), (2, 1)] {
        let items: Vec<_> = (0..count).map(|id| json!({"id": id})).collect();
        drive.call(json!({"call": "spawn", "agent": agent, "archetype": "Wolf"}));
        drive.call(json!({"call": "see", "agent": agent, "sense": "kin", "items": items}));
    }
    assert_eq!(drive.send(br#"{"call": "decide", "agent": 1}"#)["ok"], false);
    let crowd = drive.call(json!({"call": "decide_all"}));
    assert_eq!([&crowd["errors"][0]["agent"], &crowd["decisions"][0]["agent"]], [1, 2]);
}

#[test]
fn a_broken_program_leaves_standard_output_empty() {
    let ran = Folder::with(&[("bad.npc", "const a = b")]).run("drive bad.npc");
    assert!(ran.status == 1 && ran.out.is_empty() && ran.err.contains("bad.npc:1:11"), "{ran:?}");
}

#[test]
fn a_load_reports_what_found_no_place() {
    let folder =
        Folder::with(&[("wolf.npc", WOLF), ("edited.npc", &WOLF.replace("fear", "dread"))]);
    let mut before = folder.start("drive wolf.npc");
    bitten_wolf(&mut before);
    before.call(json!({"call": "save", "path": "a.ron"}));
    let load = json!({"call": "load", "path": "a.ron"});
    assert_eq!(before.call(load.clone()), json!({"ok": true}));
    let report = folder.start("drive edited.npc").call(load)["report"].take();
    assert_eq!(
        report,
        "there is no tank `fear`, so it lies dormant for 1 agent; if `fear` is now `dread`, add `renamed fear to dread` to carry its state over"
    );
}

#[test]
fn a_save_or_a_recording_replaces_only_its_own_kind() {
    const TABLE: &str = "event,fear\nbitten,70%\n";
    let folder = Folder::with(&[("wolf.npc", WOLF), ("rain.csv", TABLE)]);
    let mut first = folder.start("drive wolf.npc --record game.jsonl");
    bitten_wolf(&mut first);
    for path in ["rain.csv", "wolf.npc", "game.jsonl"] {
        let answer = first.send(json!({"call": "save", "path": path}).to_string().as_bytes());
        assert!(answer["error"].to_string().contains("other than a save"), "{answer}");
    }
    for (path, cause) in
        [("rain.csv", "other than a recording"), ("game.jsonl", "another recorder")]
    {
        let mut second = folder.start(&format!("drive wolf.npc --record {path}"));
        assert_eq!(second.end(), 2);
        assert!(second.err.iter().any(|line| line.contains(cause)));
    }
    assert_eq!(action(&mut first), "flee");
    assert_eq!(first.end(), 0);
    assert_eq!([folder.read("rain.csv"), folder.read("wolf.npc")], [TABLE, WOLF]);
    assert_eq!(temperament::recording::verify(folder.path("game.jsonl")), Ok(1));
}
