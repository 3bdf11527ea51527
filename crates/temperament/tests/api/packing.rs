//! Recordings that are long enough to be packed.

use std::fs;
use std::path::Path;

use temperament::recording::{open, unpack, verify};
use temperament::{Key, Recorder, Seed, World, compile_text};

const COWS: u64 = 10;
const FRAMES: u64 = 100;

fn record(path: &Path) -> String {
    let text = "input grass\naction graze\narchetype Cow {\nmotive graze { term grass }\ndecide best { graze }\n}";
    let mut world = World::new(&compile_text("cow.npc", text).unwrap(), Seed(1));
    let mut recorder = Recorder::to_file(&mut world, path).unwrap();
    let cows: Vec<_> = (0..COWS).map(|key| world.spawn("Cow", Key(key)).unwrap()).collect();
    for frame in 0..FRAMES {
        for cow in &cows {
            world.set(*cow, world.var("grass").unwrap(), (frame * cow.key().0) as f64).unwrap();
            world.decide(*cow).unwrap();
        }
        recorder.record(&mut world).unwrap();
    }
    recorder.stop(&mut world).unwrap();
    fs::read_to_string(path).unwrap()
}

/// The calls of the recording at `path`, a line each.
pub fn unpacked(path: &Path) -> String {
    let mut calls = Vec::new();
    unpack(path, &mut calls).unwrap();
    String::from_utf8(calls).unwrap()
}

#[test]
fn packed_calls_replay_and_are_numbered_as_if_written_out() {
    let folder = tempfile::tempdir().unwrap();
    let [path, plain] = ["cows.jsonl", "plain.jsonl"].map(|name| folder.path().join(name));
    let text = record(&path);
    assert!(text.contains(r#"{"call":"packed","fresh":true,"#));
    fs::write(&plain, unpacked(&path)).unwrap();
    fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!([verify(&path), verify(&plain)], [Ok(COWS * FRAMES), Ok(COWS * FRAMES)]);
    assert!(open(&path).unwrap().eq(open(&plain).unwrap()));
}

#[test]
fn a_cut_loses_only_its_frame_and_damage_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cows.jsonl");
    let text = record(&path);
    let last = text.rfind(r#"{"call":"packed""#).unwrap();
    fs::write(&path, &text[..last + 40]).unwrap();
    assert_eq!(verify(&path), Ok(COWS * (FRAMES - 1)));

    for (damaged, cause) in [
        (text.replace(r#""fresh":true,"#, ""), "those before them are missing"),
        (text.replacen(r#""data":""#, r#""data":"!"#, 1), "not base64"),
        (text.replacen(r#""data":""#, r#""data":"////"#, 1), "don't inflate"),
    ] {
        fs::write(&path, damaged).unwrap();
        let error = verify(&path).unwrap_err();
        assert!(error.contains("damaged at line") && error.contains(cause), "{error}");
    }
}
