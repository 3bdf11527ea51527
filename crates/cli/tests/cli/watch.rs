use std::time::{Duration, Instant};

use crate::drive::{action, bitten_wolf, fear};
use crate::folder::{Folder, Running, TIMEOUT, WOLF, await_line};

#[test]
fn check_follows_edits_new_folders_and_the_ignore_file() {
    let folder = Folder::with(&[("wolf.npc", &WOLF.replace("when fear", "when feer"))]);
    let check = folder.start("check --watch");
    await_line(&check.out, "Checked 1 file: 1 error");
    folder.write("wolf.npc", WOLF);
    await_line(&check.out, "Checked 1 file: no problems");
    folder.write("new/deep/bad.npc", "const a = b");
    await_line(&check.out, "Checked 2 files: 1 error");
    folder.write(".gitignore", "new/");
    await_line(&check.out, "Checked 1 file: no problems");
}

#[test]
fn check_outlives_its_last_file() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let check = folder.start("check --watch --poll --format json");
    await_line(&check.out, r#""diagnostics":[]"#);
    std::fs::remove_file(folder.path("wolf.npc")).unwrap();
    await_line(&check.err, "no .npc file");
    folder.write("other.npc", "const a = b");
    await_line(&check.out, "other.npc");
}

#[test]
fn test_and_run_play_again_after_an_edit_of_an_import() {
    let folder = Folder::with(&[("root.npc", "import \"wolf.npc\""), ("wolf.npc", WOLF)]);
    let (test, run) = (folder.start("test --watch"), folder.start("run root.npc --watch"));
    await_line(&test.out, "1 passed, 0 failed");
    await_line(&run.out, "The test passed");
    folder.write("wolf.npc", WOLF.replace("70%", "30%"));
    await_line(&test.out, "0 passed, 1 failed");
    await_line(&run.out, "The test failed");
}

#[test]
fn test_and_run_show_the_warning_that_an_edit_brings() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let both = [folder.start("test --watch"), folder.start("run wolf.npc --watch")];
    both.iter().for_each(|command| await_line(&command.out, "passed"));
    folder.write("wolf.npc", WOLF.replace("> 50", "> 500"));
    let warnings =
        folder.run("check --format short").exits(0).says(&["wolf.npc:10:", "warning"]).out;
    both.iter().for_each(|command| await_line(&command.out, warnings.lines().next().unwrap()));
}

fn reloads_between_calls(folder: &Folder, mut drive: Running) {
    bitten_wolf(&mut drive);
    let started = Instant::now();
    let report_with = |drive: &mut Running, part| {
        while !drive.err.try_iter().any(|line| line.contains(part)) {
            assert!(started.elapsed() < TIMEOUT);
            assert_eq!(fear(drive), 70.0);
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    folder.write("wolf.npc", WOLF.replace("when fear", "when feer"));
    report_with(&mut drive, "did you mean `fear`");
    assert_eq!(action(&mut drive), "flee");
    folder.write("wolf.npc", WOLF.replace("> 50", "> 80") + "action howl");
    report_with(&mut drive, "howl");
    assert_eq!(action(&mut drive), "wander");
    assert_eq!(drive.end(), 0);
}

#[test]
fn drive_applies_an_edit_before_the_next_call() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    reloads_between_calls(&folder, folder.start("drive wolf.npc --watch"));
}

/// inotify takes three handles, and this leaves two, which is enough to read files with.
#[cfg(target_os = "linux")]
#[test]
fn polling_takes_over_when_the_systems_watcher_cannot_start() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    // A test runner may pass handles of its own down.
    let script = r#"exec 3>&- 4>&-; ulimit -n 5; exec "$0" drive wolf.npc --watch"#;
    let drive = Running::start(folder.program("sh").args(["-c", script, crate::folder::BINARY]));
    reloads_between_calls(&folder, drive);
}
