//! No output costs anybody a file of another kind, or a newer save.

use std::fs;

use temperament::output::Output;
use temperament::recording::verify;
use temperament::{Key, Recorder, Seed, World, compile_text, disk};

const CAT: &str = "action nap\narchetype Cat { decide best { nap } }";

fn cat_world() -> World {
    let mut world = World::new(&compile_text("cat.npc", CAT).unwrap(), Seed(1));
    world.spawn("Cat", Key(1)).unwrap();
    world
}

#[test]
fn each_output_replaces_only_its_own_kind() {
    let world = cat_world();
    let ir = world.program().to_ron();
    let save = world.save().to_ron();
    let agent = world.save_agent(world.agent(Key(1)).unwrap()).unwrap().to_ron();
    let edited = format!("\u{feff}// Before the boss\r\n{save}");
    let files = [
        (Some(Output::Page), "<!doctype html>\n<title>cat · Temperament</title>"),
        (Some(Output::BuiltIr), &ir),
        (Some(Output::Save), &save),
        (Some(Output::Save), &agent),
        (Some(Output::Save), &edited),
        (Some(Output::Recording), "{\"call\":\"recording\",\"version\":1}\n"),
        (Some(Output::Series), "\u{feff}\"elapsed\";\"day\";\"time\";\"agent\"\r\n"),
        (Some(Output::Sweep), "health,choice,score,threshold\n"),
        (None, CAT),
        (None, "event,fear\nbitten,20%\n"),
        (None, "<!doctype html>\n<title>My game</title>"),
        (None, "{\"call\":\"spawn\",\"agent\":1,\"archetype\":\"Cat\"}\n"),
        (None, "(version: 3, levels: [])"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for output in files.iter().filter_map(|(kind, _)| *kind) {
        for (kind, old) in files {
            fs::write(&path, old).unwrap();
            let is_own = kind == Some(output);
            assert_eq!(output.write(&path, "new").is_ok(), is_own, "{output:?} over {old}");
            assert_eq!(fs::read_to_string(&path).unwrap(), if is_own { "new" } else { old });
        }
        fs::write(&path, "").unwrap();
        output.write(&path, "new").unwrap();
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_rewrite_gives_way_to_a_newer_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cat.npc");
    fs::write(&path, "newer").unwrap();
    assert!(!disk::rewrite(&path, b"older", b"formatted").unwrap());
    assert_eq!(fs::read(&path).unwrap(), b"newer");
    assert!(disk::rewrite(&path, b"newer", b"formatted").unwrap());
    assert_eq!(fs::read(&path).unwrap(), b"formatted");
    fs::remove_file(&path).unwrap();
    assert!(!disk::rewrite(&path, b"formatted", b"again").unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_recorder_replaces_neither_a_table_nor_a_recording_in_progress() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("rain.csv");
    let path = folder.path().join("game.jsonl");
    fs::write(&table, "event,fear\n").unwrap();
    let mut world = cat_world();
    let mut other = cat_world();
    let mut first = Recorder::to_file(&mut world, &path).unwrap();
    for (path, cause) in [(&table, "other than a recording"), (&path, "another recorder")] {
        let refusal = Recorder::to_file(&mut other, path).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
        let refusal = Recorder::buffered(&mut other, 1 << 20).save(&mut other, path).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
    assert_eq!(fs::read(&table).unwrap(), b"event,fear\n");

    world.decide(world.agent(Key(1)).unwrap()).unwrap();
    first.record(&mut world).unwrap();
    assert_eq!(verify(&path), Ok(1));
    first.stop(&mut world).unwrap();
    Recorder::to_file(&mut other, &path).unwrap().stop(&mut other).unwrap();
    assert_eq!(verify(&path), Ok(0));
}
