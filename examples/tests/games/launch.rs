use std::process::{Command, Stdio};

use ratatui::crossterm::event::KeyCode;
use temperament_examples::{Game, arena::Arena, tactics::Tactics, village::Village};

use crate::{Folder, play, screen};

const ARENA: &str = env!("CARGO_BIN_EXE_arena");

fn refusal(folder: &Folder, file: &str) -> String {
    let output = Command::new(ARENA).arg("--behavior").arg(folder.file(file)).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_typo_at_start_is_shown_with_its_place_and_its_fix() {
    let folder = Folder::new();
    folder.edit("arena.npc", "  valve flee = 70%", "  valve flea = 70%");
    let message = refusal(&folder, "arena.npc");
    for part in ["arena.npc:", "valve flea = 70%", "did you mean `flee`"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_missing_file_and_another_games_file_are_named() {
    let folder = Folder::new();
    assert!(refusal(&folder, "nowhere.npc").contains("nowhere.npc"));
    let message = refusal(&folder, "village.npc");
    assert!(message.contains("village.npc lacks") && message.contains("`health`"), "{message}");
}

#[test]
fn a_closed_pipe_ends_the_game_quietly() {
    let mut game =
        Command::new(ARENA).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(game.stdout.take());
    let output = game.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn every_game_takes_every_key_and_fills_every_size_of_window() {
    fn exercise<G: Game>() {
        use KeyCode::*;
        let mut session = Folder::new().session::<G>(1);
        let keys = [Left, Up, Tab, Enter, Down, Right, BackTab]
            .into_iter()
            .chain("19exfasv".chars().map(Char));
        let sizes = [(60, 18), (61, 50), (80, 24), (133, 19), (200, 60)].into_iter().cycle();
        for (key, (width, height)) in keys.cycle().zip(sizes).take(40) {
            play(&mut session, 5);
            session.game.press(key, &mut session.world, &mut session.journal).unwrap();
            let screen = screen(&session, width, height);
            assert!(screen.starts_with('╭') && screen.ends_with("╯\n"), "{screen}");
        }
    }
    exercise::<Arena>();
    exercise::<Village>();
    exercise::<Tactics>();
}

#[test]
fn a_recording_does_not_replace_the_behaviour() {
    let folder = Folder::new();
    let file = folder.file("arena.npc");
    let before = std::fs::read(&file).unwrap();
    let output = Command::new(ARENA).arg("--record").arg(&file).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("other than a recording"));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[test]
fn a_bad_flag_is_named() {
    for (flags, cause) in [(["--seed", "x"], "\"x\""), (["--sed", "1"], "--sed")] {
        let output = Command::new(ARENA).args(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).lines().next().unwrap().contains(cause));
    }
}
