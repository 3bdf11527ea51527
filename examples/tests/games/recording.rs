use temperament::recording::verify;
use temperament_examples::{Session, arena::Arena, village::Village};

use crate::{Folder, log, play};

#[test]
fn a_replay_of_an_arena_game_with_a_reload_in_it_matches_every_decision() {
    let folder = Folder::new();
    let (mut session, mut unedited) = (folder.session::<Arena>(4), folder.session::<Arena>(4));
    let mut decisions = 0;
    let mut stretch = |session: &mut Session<Arena>| {
        let frames = (0..150).map(|_| {
            // Every living creature decides once a frame.
            decisions += session.world.agents().count() as u64;
            play(session, 1)
        });
        frames.collect::<String>()
    };
    assert_eq!(stretch(&mut session), play(&mut unedited, 150));
    folder.edit("arena.npc", "  ratio ajr = 2 : 3 : 1", "  ratio ajr = 1 : 0 : 0");
    assert!(session.source.reload(&mut session.world).is_loaded());
    let edited = stretch(&mut session);
    assert_ne!(edited, play(&mut unedited, 150));
    assert!(edited.contains("kills"), "{edited}");

    let file = folder.file("arena.jsonl");
    session.save_recording(&file).unwrap();
    assert_eq!(verify(&file), Ok(decisions));
}

#[test]
fn a_replay_of_the_village_with_a_newcomer_in_it_matches_every_decision() {
    let folder = Folder::new();
    let mut session = folder.session::<Village>(4);
    play(&mut session, 100);
    folder.edit("villagers.csv", "Dyer,", "Roper,");
    assert!(session.source.reload(&mut session.world).is_loaded());
    assert!(play(&mut session, 700).contains("chats with"));

    let file = folder.file("village.jsonl");
    session.save_recording(&file).unwrap();
    // Eight people decide two entries in each frame.
    assert_eq!(verify(&file), Ok(8 * 2 * 800));
}

#[test]
fn with_no_terminal_a_game_records_on_request() {
    let folder = Folder::new();
    let file = folder.file("game.jsonl");
    let record = ["--record", file.to_str().unwrap()];

    let battle = log(env!("CARGO_BIN_EXE_tactics"), &record);
    assert_eq!(verify(&file), Ok(battle.matches("scoring").count() as u64));
}

#[test]
fn a_recording_of_the_arena_is_a_tenth_of_its_calls() {
    let folder = Folder::new();
    let mut session = folder.session::<Arena>(1);
    play(&mut session, 600);
    let (file, mut calls) = (folder.file("arena.jsonl"), Vec::new());
    session.save_recording(&file).unwrap();
    temperament::recording::unpack(&file, &mut calls).unwrap();
    let packed = file.metadata().unwrap().len();
    assert!(10 * packed <= calls.len() as u64, "{packed} of {}", calls.len());
}
