//! Today's code against what release 1 printed and stored.

use release_1::game::{FRAMES, Game, SAVED_AT, STREAMED};
use release_1::{commands, here, tour};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;
use temperament::Save;

const COMMAND: &str = env!("CARGO_BIN_EXE_command");

fn fixture(name: &str) -> String {
    fs::read_to_string(here("fixtures").join(name)).unwrap()
}

/// The game from today's build of release 1's files, and from release 1's own.
fn games() -> [Game; 2] {
    [Game::from_source("all.npc").unwrap(), Game::from_ir(&fixture("all.v1.ron")).unwrap()]
}

fn saves(name: &str) -> [Save; 2] {
    let bytes = fs::read(here(&format!("fixtures/{name}.v1.postcard"))).unwrap();
    let text = fixture(&format!("{name}.v1.ron"));
    [Save::from_ron(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()]
}

#[track_caller]
fn assert_same_lines(now: &str, then: &str) {
    now.lines().zip(then.lines()).for_each(|(now, then)| assert_eq!(now, then));
    assert_eq!(now.lines().count(), then.lines().count());
}

#[track_caller]
fn assert_plays_on(game: &mut Game, from: u64) {
    let trace = fixture("all.txt");
    let start = trace.find(&format!("\n{from}: ")).map_or(0, |at| at + 1);
    let rest = if from == 0 { &trace } else { &trace[start..] };
    assert_same_lines(&game.play(from..FRAMES).unwrap().concat(), rest);
}

#[test]
fn its_files_and_its_built_ir_give_its_decisions() {
    games().iter_mut().for_each(|game| assert_plays_on(game, 0));
}

#[test]
fn its_saves_continue_with_the_same_bits() {
    for mut game in games() {
        for save in saves("world") {
            game.restart();
            game.world.load(&save).unwrap();
            assert_plays_on(&mut game, SAVED_AT);
        }
    }
}

#[test]
fn its_saves_lose_nothing_when_saved_again() {
    let ([mut game, _], [old, _]) = (games(), saves("world"));
    game.restart();
    game.world.load(&old).unwrap();
    let text = game.world.save().to_ron();
    let bytes = postcard::to_allocvec(&old).unwrap();
    for save in [Save::from_ron(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()] {
        game.restart();
        game.world.load(&save).unwrap();
        assert_plays_on(&mut game, SAVED_AT);
    }
}

#[test]
fn its_save_of_one_agent_continues_with_the_same_bits() {
    for (mut game, save) in games().into_iter().zip(saves("agent")) {
        game.play(0..SAVED_AT).unwrap();
        game.world.despawn(game.world.agent(STREAMED).unwrap()).unwrap();
        game.world.load_agent(&save).unwrap();
        assert_plays_on(&mut game, SAVED_AT);
    }
}

#[test]
fn its_recording_replays_and_drives() {
    let (file, recording) = (here("behaviors/guard.npc"), here("fixtures/guard.v1.jsonl"));
    let text = fixture("guard.v1.jsonl");
    let calls: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for kind in ["program", "restore", "restore_agent", "commit", "decide", "fail"] {
        assert!(calls[4..].iter().any(|call| call["call"] == kind), "{kind}");
    }

    let replay = Command::new(COMMAND).arg("replay").args([&file, &recording]).output().unwrap();
    let decisions = calls.iter().filter(|call| call.get("result").is_some()).count();
    let said = String::from_utf8_lossy(&replay.stdout);
    assert!(said.contains(&format!("All {decisions} decisions match")), "{replay:?}");
    assert!(replay.status.success(), "{replay:?}");

    let input = fs::File::open(&recording).unwrap();
    let drive = Command::new(COMMAND).arg("drive").arg(file).stdin(input).output().unwrap();
    let answers = serde_json::Deserializer::from_slice(&drive.stdout).into_iter::<Value>();
    let answers: Vec<Value> = answers.map(Result::unwrap).collect();
    assert_eq!(answers.len(), calls.len());
    for (call, answer) in calls.iter().zip(answers) {
        let mut expected = call.get("result").cloned().unwrap_or(json!({}));
        expected["ok"] = true.into();
        assert_eq!(commands::losses("", &expected, &answer), [""; 0], "{call}");
    }
}

#[test]
fn its_files_pass_their_own_tests() {
    let output = Command::new(COMMAND).arg("test").arg(here("behaviors")).output().unwrap();
    let files = fs::read_dir(here("behaviors")).unwrap();
    let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let count: usize = texts.map(|text| text.matches("\ntest \"").count()).sum();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains(&format!("{count} passed, 0 failed")), "{said}");
}

#[test]
fn a_rust_program_prints_the_same() {
    let mut printed = tour::run().unwrap();
    if cfg!(windows) {
        printed = printed.replace(r"beasts\\", "beasts/");
    }
    assert_same_lines(&printed, &fixture("tour.txt"));
}

#[test]
fn the_commands_keep_their_flags_statuses_and_json() {
    let then = serde_json::from_str(&fixture("commands.json")).unwrap();
    let losses = commands::losses("", &then, &commands::run(Path::new(COMMAND)).unwrap());
    assert!(losses.is_empty(), "{}", losses.join("\n"));
}

#[test]
fn a_loss_is_noticed_and_an_addition_is_not() {
    let old = json!({"a": [1, {"b": 2}], "error": "no"});
    let count = |new: Value| commands::losses("", &old, &new).len();
    assert_eq!(count(json!({"a": [1, {"b": 2, "c": 3}], "error": "never", "d": 4})), 0);
    assert_eq!(count(json!({"a": [0, {"c": 2}], "error": {"text": "no"}})), 3);
}
