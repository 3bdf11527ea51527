//! Files and folders that come, go, move and are linked.

use std::fs;

use temperament::Source;

use crate::game::{Game, ROOT, WOLF, text, watchers, write_files};

#[test]
fn a_file_is_added_to_an_imported_folder_and_removed_again() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write("game/pack/cub.npc", "archetype Cub extends Wolf {}");
        let report = game.next_report();
        assert!(report.to_string().contains("Cub"), "{report}");
        assert_eq!(game.source.program().archetypes().count(), 2);

        fs::remove_file(game.path("game/pack/cub.npc")).unwrap();
        assert!(game.next_report().is_loaded());
        assert!(game.source.program().archetypes().eq(["Wolf"]));
    }
}

#[test]
fn an_import_is_written_before_its_file_and_folders_exist() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        game.write(ROOT, text(ROOT, 0).replace("= 0", "= late\nimport \"../a/b/late.npc\""));
        assert_eq!(game.next_report().diagnostics()[0].code, "missing-file");
        for folder in ["a", "a/b"] {
            fs::create_dir(game.path(folder)).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        game.write("a/b/late.npc", "const late = 3");
        while !game.next_report().is_loaded() {}
        game.await_version(3);
    }
}

#[test]
fn a_deleted_root_is_reported_and_awaited() {
    let [watcher, _] = watchers();
    let mut game = Game::watched_by(watcher);
    fs::remove_file(game.path(ROOT)).unwrap();
    assert_eq!(game.next_report().diagnostics()[0].code, "unreadable-file");
    game.write(ROOT, text(ROOT, 4));
    game.await_version(4);
}

/// As a branch switch does. The first has the same text, so only later edits show the new watch.
#[test]
fn the_folder_is_replaced() {
    for watcher in watchers() {
        let mut game = Game::watched_by(watcher);
        for (round, version) in [0, 10, 20].into_iter().enumerate() {
            write_files(&game.path("next"), version);
            match round % 2 {
                0 => fs::rename(game.path("game"), game.path(&format!("old{round}"))).unwrap(),
                _ => fs::remove_dir_all(game.path("game")).unwrap(),
            }
            // Windows may keep a deleted folder's name until the watcher lets go of it.
            let (next, place) = (game.path("next/game"), game.path("game"));
            crate::game::eventually("the rename", || fs::rename(&next, &place).is_ok());
            game.await_version(3 * version);
            game.assert_quiet();
            game.write(WOLF, text(WOLF, version + 1));
            game.await_version(3 * version + 1);
        }
    }
}

/// The system says nothing of this to a watch further down.
#[test]
fn a_folder_far_above_is_replaced() {
    let mut game = Game::start(
        |folder| write_files(&folder.join("a/b"), 0),
        |root| Source::watch(root.parent().unwrap().with_file_name("a/b").join(ROOT)).unwrap(),
    );
    write_files(&game.path("next/b"), 1);
    fs::rename(game.path("a"), game.path("old")).unwrap();
    fs::rename(game.path("next"), game.path("a")).unwrap();
    game.await_version(3);
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::editor::STYLES;
    use crate::game::WORDS;

    #[test]
    fn a_chain_of_links_is_followed_to_its_file_and_may_be_pointed_elsewhere() {
        for watcher in watchers() {
            let link = |folder: &std::path::Path| {
                fs::create_dir_all(folder.join("shared/deep")).unwrap();
                fs::rename(folder.join(WORDS), folder.join("shared/deep/real.npc")).unwrap();
                symlink("deep/real.npc", folder.join("shared/hop.npc")).unwrap();
                symlink("../shared/hop.npc", folder.join(WORDS)).unwrap();
            };
            let open = |root| Source::load(root).unwrap().watched_by(watcher).unwrap();
            let mut game = Game::start(link, open);
            for (style, version) in STYLES.into_iter().zip(1..) {
                style.save(&game.path("shared/deep/real.npc"), &text(WORDS, version), || {});
                game.await_version(version);
            }

            game.write("other.npc", text(WORDS, 10));
            symlink("../other.npc", game.path("shared/new")).unwrap();
            fs::rename(game.path("shared/new"), game.path("shared/hop.npc")).unwrap();
            game.await_version(10);
            game.write("other.npc", text(WORDS, 11));
            game.await_version(11);
        }
    }

    #[test]
    fn a_linked_folder_is_followed_and_may_be_pointed_elsewhere() {
        let link = |folder: &std::path::Path| {
            fs::rename(folder.join("game"), folder.join("first")).unwrap();
            symlink("first", folder.join("game")).unwrap();
        };
        let mut game = Game::start(link, |root| Source::watch(root).unwrap());
        game.write("first/pack/wolf.npc", text(WOLF, 1));
        game.await_version(1);

        write_files(&game.path("second"), 2);
        symlink("second/game", game.path("new")).unwrap();
        fs::rename(game.path("new"), game.path("game")).unwrap();
        game.await_version(6);
    }
}
