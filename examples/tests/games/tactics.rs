use std::collections::BTreeSet;

use ratatui::crossterm::event::KeyCode;
use temperament::Source;
use temperament_examples::{
    Game,
    tactics::{Side, Tactics, duel},
};

use crate::{Folder, behaviors, log, play, screen};

const TACTICS: &str = env!("CARGO_BIN_EXE_tactics");
const BATTLES: u64 = 200;

/// `cargo test -p temperament-examples win_rate -- --nocapture` prints the table in the manual.
#[test]
fn the_win_rate_rises_with_difficulty() {
    let source = Source::load(behaviors().join("tactics.npc")).unwrap();
    let wins = [0.0, 0.25, 0.5, 1.0].map(|difficulty| {
        let winners: Vec<_> = (0..BATTLES)
            .map(|seed| duel(source.program(), seed, difficulty, 0.0).unwrap())
            .collect();
        let [won, drawn, lost] = [Some(Side::Blue), None, Some(Side::Red)]
            .map(|outcome| winners.iter().filter(|&&winner| winner == outcome).count() as u64);
        println!("| {difficulty} | {won} | {drawn} | {lost} |");
        won
    });
    assert!(wins.is_sorted_by(|easier, harder| easier < harder), "{wins:?}");
    assert!(wins[3] >= BATTLES * 9 / 10, "{wins:?}");
}

#[test]
fn a_seeded_battle_is_fought_to_its_end_by_the_rules() {
    let battle = log(TACTICS, &["--seed", "3"]);
    assert_eq!(battle, log(TACTICS, &["--seed", "3"]));
    assert_ne!(battle, log(TACTICS, &["--seed", "5"]));
    assert!(battle.ends_with(" wins\n") && !battle.contains("forbid"), "{battle}");
}

#[test]
fn each_class_plays_its_part() {
    let battles = ["1", "2", "3", "4"].map(|seed| log(TACTICS, &["--seed", seed])).concat();
    let count = |part: &str| battles.matches(part).count();
    assert!(count("brute: attack") + count("brute: smash") >= 12);
    assert!(count("coward: arrow") + count("coward: flame") > 5 * count("coward: attack"));
    assert!(count("healer: mend") >= 8);

    let plans =
        battles.lines().filter_map(|line| line.split_once("health): ")?.1.split(',').next());
    let plans: BTreeSet<_> = plans.collect();
    for plan in ["move", "cast", "move then attack", "move then cast", "move then mend"] {
        assert!(plans.contains(plan), "nobody played `{plan}`: {plans:?}");
    }
}

#[test]
fn nobody_paces_to_and_fro() {
    for seed in ["1", "2", "3", "4"] {
        let battle = log(TACTICS, &["--seed", seed]);
        // Both sides would still be at it after 30 rounds.
        assert!(battle.ends_with(" wins\n"), "{battle}");
        for unit in ["blue", "red"]
            .into_iter()
            .flat_map(|s| ["brute", "coward", "healer"].map(|c| format!("{s} {c} moves from ")))
        {
            let moves: Vec<_> = battle
                .lines()
                .filter_map(|line| line.split_once(&unit)?.1.split_once(" to "))
                .collect();
            let paces = moves.windows(3).any(|three| three[0] == three[2]);
            assert!(!paces, "{unit}{moves:?}");
        }
    }
}

#[test]
fn the_enemy_thinks_across_frames_and_starts_again_after_an_edit() {
    let folder = Folder::new();
    // With an even seed, red goes first.
    let mut session = folder.session::<Tactics>(2);
    assert_eq!(play(&mut session, 2), "");
    let thinking = screen(&session, 80, 24);
    assert!(
        thinking.contains("red brute: top bundles") && !thinking.contains("100%"),
        "{thinking}"
    );

    folder.edit(
        "tactics.npc",
        "  trait caution = 0\n",
        "  trait caution = 0\n  trait standoff = 50\n",
    );
    assert!(session.source.reload(&mut session.world).is_loaded());
    let log = play(&mut session, 100);
    assert!(
        log.contains("red brute thinks again") && log.contains("red brute (60 health): pass"),
        "{log}"
    );
}

#[test]
fn the_player_moves_once_and_then_red_answers() {
    let mut session = Folder::new().session::<Tactics>(1);
    assert_eq!(play(&mut session, 20), "");
    assert!(screen(&session, 80, 24).contains("your turn, blue brute"));
    for key in [KeyCode::Char('1'), KeyCode::Right, KeyCode::Enter, KeyCode::Right, KeyCode::Enter]
    {
        session.game.press(key, &mut session.world, &mut session.journal).unwrap();
    }
    let log = play(&mut session, 100);
    assert_eq!(
        (log.matches("blue brute").count(), log.matches("red brute moves").count()),
        (1, 1),
        "{log}"
    );
    let screen = screen(&session, 80, 24);
    assert!(screen.contains("your turn, blue coward") && screen.contains('▶'), "{screen}");
}
