use std::fs;
use std::path::Path;

use crate::folder::{Folder, WOLF};

#[test]
fn every_case_passes_and_none_passes_with_its_expectations_denied() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases"));
    let cases: Vec<_> = cases.unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(cases.len() >= 8);
    for path in cases.iter().filter(|path| path.extension().is_some_and(|it| it == "npc")) {
        let text = fs::read_to_string(path).unwrap();
        let tests = text.lines().filter(|line| line.starts_with("test \"")).count();
        let folder = Folder::with(&[("case.npc", &text)]);
        let ran = folder.run("test").exits(0);
        assert!(ran.out.ends_with(&format!("\n{tests} passed, 0 failed\n")), "{}", ran.out);

        folder.write(
            "case.npc",
            text.replace("\n  spawn ", "\n  expect 1 == 2\n  spawn ")
                .replace("\n  expect ", "\n  expect 1 == 2\n  expect "),
        );
        let ran = folder.run("test").exits(1);
        assert!(ran.out.ends_with(&format!("\n0 passed, {tests} failed\n")), "{}", ran.out);
    }
}

#[test]
fn a_wrong_expect_shows_its_source_and_both_values() {
    let folder = Folder::with(&[("wolf.npc", &WOLF.replace("fear == 70", "fear == 7 * 11"))]);
    folder.run("test").exits(1).says(&[
        "FAIL  a bite scares it",
        "wolf.npc:17:3",
        "expect fear == 7 * 11",
        "fear is 70",
        "7 * 11 is 77",
        "0 passed, 1 failed\n",
    ]);
}

#[test]
fn a_wrong_choice_is_explained() {
    let wrong = WOLF.replace("  expect choice", "  wait 10s\n  expect choice");
    Folder::with(&[("wolf.npc", &wrong)]).run("test").exits(1).says(&[
        "the choice was `wander` (after 10s)",
        "expect choice flee",
        "fear > 50",
    ]);
}

#[test]
fn each_test_of_the_given_files_runs_once() {
    let root = |name| format!("import \"../wolf.npc\"\ntest \"{name}\" {{ expect true }}");
    let folder =
        Folder::with(&[("wolf.npc", WOLF), ("in/a.npc", &root("A")), ("in/b.npc", &root("B"))]);
    folder.run("test").exits(0).says(&["in/a.npc", "A", "in/b.npc", "B", "wolf.npc", "3 passed"]);
    folder.run("test in").exits(0).says(&["2 passed"]);
    folder.run("test --filter SCARES").exits(0).says(&["1 passed"]);
    folder.run("test --filter none").exits(0).says(&["No test's name contains", "0 passed"]);
}

#[test]
fn a_broken_program_fails_the_run_and_not_its_neighbours() {
    let folder = Folder::with(&[("wolf.npc", WOLF), ("bad.npc", "const a = b")]);
    folder.run("test").exits(1).says(&["ok", "unknown-name", "1 passed, 0 failed\n"]);
}

#[test]
fn a_fault_is_mentioned() {
    let faulty = WOLF.replace("when fear > 50", "term 1 / (100 - fear - 30)");
    let folder = Folder::with(&[("wolf.npc", &faulty.replace("choice flee", "choice wander"))]);
    folder.run("test").exits(0).says(&["fault: the value at wolf.npc:10:", "1 time"]);
}
