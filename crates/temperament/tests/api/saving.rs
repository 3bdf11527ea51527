//! Every way to save reaches the game, and loses nothing.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use temperament::{Program, Source, compile_text};

use crate::editor::Style;
use crate::game::{Game, ROOT, WOLF, WORDS, eventually, text, watchers};

/// Saves the root, an imported file and a file in an imported folder, each quickly and then slowly
/// enough for the watcher to see the save half done.
fn survives(style: Style) {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        let mut total = 0;
        for (version, pause) in [(1, 0), (2, 80)] {
            for file in [ROOT, WORDS, WOLF] {
                let midway = || sleep(Duration::from_millis(pause));
                style.save(&game.path(file), &text(file, version), midway);
                total += 1;
                game.await_version(total);
            }
        }
        game.assert_quiet();
    }
}

#[test]
fn in_place() {
    survives(Style::InPlace);
}

#[test]
fn truncated_then_written() {
    survives(Style::TruncateThenWrite);
}

#[test]
fn written_aside_then_renamed() {
    survives(Style::TemporaryThenRename);
}

#[test]
fn renamed_away_as_vim_does() {
    survives(Style::RenameAway);
}

#[test]
fn deleted_then_created() {
    survives(Style::DeleteThenCreate);
}

#[test]
fn broken_then_fixed() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write(WOLF, text(WOLF, 1).replace("when tired", "when tierd"));
        let report = game.next_report();
        let [error] = report.diagnostics() else { panic!("{report}") };
        assert_eq!((error.code.as_str(), error.line, error.column), ("unknown-name", 9, 36));
        assert!(error.file.ends_with(WOLF) && error.source_line().contains("tierd"));
        assert!(report.to_string().contains("did you mean `tired`"), "{report}");
        assert_eq!(game.number("version"), 0.0);
        game.assert_quiet();

        // Undoing the edit is news too: the game has an error on its screen.
        game.write(WOLF, text(WOLF, 0));
        assert!(game.next_report().changes().unwrap().is_empty());
        game.write(WOLF, text(WOLF, 1));
        game.await_version(1);
    }
}

#[test]
fn an_emptied_file_keeps_its_content_until_an_explicit_reload() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write(WORDS, "");
        game.assert_quiet();
        for version in [1, 2] {
            game.write(ROOT, text(ROOT, version));
            game.await_version(version);
        }
        assert!(!game.source.reload(&mut game.world).is_loaded());
    }
}

#[test]
fn reading_touching_and_neighbours_are_not_edits() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write(WOLF, fs::read(game.path(WOLF)).unwrap());
        for name in [".wolf.npc.swp", ".#wolf.npc", "4913", "wolf.npc~", "game.log"] {
            game.write(&format!("game/pack/{name}"), "not behaviour");
        }
        game.assert_quiet();
        game.write(WOLF, text(WOLF, 1));
        game.await_version(1);
    }
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        let modified = fs::metadata(game.path(WOLF)).unwrap().modified().unwrap();
        game.write(WOLF, text(WOLF, 7));
        let file = fs::File::options().write(true).open(game.path(WOLF)).unwrap();
        file.set_modified(modified).unwrap();
        game.await_version(7);
    }
}

#[test]
fn a_table_in_a_sheet_is_followed() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write("game/pack/rain.csv", "event,fear\nbitten,10%\n");
        game.write("game/pack/cub.npc", "archetype Cub extends Wolf { rain from \"rain.csv\" }");
        assert!(game.next_report().is_loaded());
        game.write("game/pack/rain.csv", "event;fear\r\nbitten;0,25\r\n");
        assert!(game.next_report().is_loaded());

        let cub = game.world.spawn("Cub", temperament::Key(2)).unwrap();
        game.world.emit(cub, game.world.event("bitten").unwrap()).unwrap();
        assert_eq!(game.world.tanks(cub).unwrap()[0].level, 25.0);
    }
}

#[test]
fn built_ir_is_followed_and_damage_to_it_is_refused() {
    let built = |version| {
        let all = text(WORDS, 0) + "const in_root = 0\n" + &text(WOLF, version);
        Program::to_ron(&compile_text("wolf.npc", &all).unwrap())
    };
    let mut game = Game::start(
        |folder| fs::write(folder.join("game/root.ron"), built(0)).unwrap(),
        |root| Source::watch(root.with_extension("ron")).unwrap(),
    );
    game.write("game/root.ron", &built(1)[..200]);
    assert_eq!(game.next_report().diagnostics()[0].code, "unreadable-file");
    game.write("game/root.ron", built(2));
    game.await_version(2);
}

#[test]
fn reloading_now_takes_the_edit_from_the_watcher() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write("game/more.npc", "const more = 5");
        let root = text(ROOT, 0).replace("= 0", "= more\nimport \"more.npc\"");
        game.write(ROOT, root);
        assert!(game.source.reload(&mut game.world).is_loaded());
        assert_eq!(game.number("version"), 5.0);
        game.assert_quiet();
        game.write("game/more.npc", "const more = 6");
        game.await_version(6);
    }
}

#[test]
fn a_good_edit_is_not_hidden_by_a_broken_one_after_it() {
    let open = |root| Source::poll(root, Duration::from_millis(25)).unwrap();
    let mut game = Game::start(|_| {}, open);
    game.write(WOLF, text(WOLF, 1));
    eventually("the good edit", || game.source.waiting() == 1);
    game.write(WOLF, "archetype {");
    eventually("the broken edit", || game.source.waiting() == 2);

    assert!(game.tick().unwrap().is_loaded());
    assert!(!game.tick().unwrap().is_loaded());
    assert!(game.tick().is_none());
    assert_eq!(game.number("version"), 1.0);
}
