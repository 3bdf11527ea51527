//! A thousand saves in mixed styles, a fifth of them broken, while a game ticks.

use std::fs;
use std::process::Command;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use temperament::Source;

use crate::editor::STYLES;
use crate::game::{Game, WOLF, eventually, text};

const SAVES: u32 = 1000;
const ALONE: &str = "TEMPERAMENT_TEST_ALONE";

#[test]
fn end_on_the_last_good_one_and_leak_nothing() {
    if std::env::var_os(ALONE).is_some() {
        return save_rapidly();
    }
    // Threads and handles are counted for a whole process, so this needs one to itself.
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "rapid_saves::end_on_the_last_good_one_and_leak_nothing"])
        .env(ALONE, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

fn save_rapidly() {
    let before = (threads(), handles());
    let mut game = Game::start(|_| {}, |root| Source::watch(root).unwrap());
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(6);
    let path = game.path(WOLF);
    // Ballast, so that keeping each version's text would show in the memory.
    let ballast = format!("// {}\n", "x".repeat(100)).repeat(1000);
    let mut warm = None;
    for version in 1..=SAVES {
        let good = text(WOLF, version);
        let saved = if version % 5 == 0 { good.replace("when tired", "when (") } else { good };
        let style = STYLES[dice.random_range(0..STYLES.len())];
        style.save(&path, &(saved + &ballast), || _ = game.tick());
        std::thread::sleep(Duration::from_micros(dice.random_range(0..2000)));
        game.tick();
        // Most saves are overtaken by the next; these must all arrive.
        if version % 25 == 24 {
            eventually("a good save", || {
                game.tick();
                game.number("version") == f64::from(version)
            });
            game.assert_nothing_lost();
        }
        if version == SAVES / 4 - 1 {
            warm = Some((threads(), idle_handles(), kibibytes()));
        }
    }

    assert!(!game.next_report().is_loaded());
    assert_eq!(game.number("version"), f64::from(SAVES - 1));
    let (warm_threads, warm_handles, warm_memory) = warm.unwrap();
    assert_eq!((threads(), idle_handles()), (warm_threads, warm_handles));
    // The texts of the 30 reloads since would take 3 MiB, and their programs more.
    assert!(kibibytes() < warm_memory + 2048, "{warm_memory} KiB grew to {}", kibibytes());

    drop(game);
    eventually("the watcher to stop", || (threads(), handles()) == before);
}

fn threads() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

fn handles() -> usize {
    fs::read_dir("/proc/self/fd").unwrap().count()
}

/// Without a file that the watcher happens to be reading.
fn idle_handles() -> usize {
    let sample = |_| {
        std::thread::sleep(Duration::from_millis(10));
        handles()
    };
    (0..20).map(sample).min().unwrap()
}

/// Memory in use, less the pages of the executable.
fn kibibytes() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}
