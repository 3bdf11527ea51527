//! No command loses a file: not an input, not one of another kind, and not a newer save.

use temperament::{Seed, World, compile_text};

use crate::folder::{Folder, WOLF};
use crate::replay::wolf_game;

/// Each command that writes, with the one file below that it may replace.
const WRITERS: [(&str, &str); 7] = [
    ("run wolf.npc --html", "page"),
    ("run wolf.npc --csv", "series"),
    ("replay wolf.npc game.jsonl --html", "page"),
    ("replay wolf.npc game.jsonl --csv", "series"),
    ("sweep wolf.npc fear --steps 2 --html", "page"),
    ("sweep wolf.npc fear --steps 2 --csv", "sweep"),
    ("build wolf.npc -o", "ir"),
];

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let folder = wolf_game(None);
    let world = World::new(&compile_text("wolf.npc", WOLF).unwrap(), Seed(0));
    // No name gives its kind away.
    folder.write("save", world.save().to_ron());
    folder.write("rain", "event,fear\nbitten,70%\n");
    folder.write("source", WOLF);
    folder.write("recording", folder.read("game.jsonl"));
    folder.write("site", "<!doctype html><title>Our studio</title>");
    // The second page and the second series each replace the first.
    for (command, own) in WRITERS {
        folder.run(&format!("{command} {own}")).exits(0);
    }
    let files = ["save", "rain", "source", "recording", "site", "page", "series", "sweep", "ir"];
    let before = files.map(|name| folder.read(name));
    for (command, own) in WRITERS {
        for other in files.iter().filter(|name| **name != own) {
            folder.run(&format!("{command} {other}")).refuses("holds something other than");
        }
    }
    assert_eq!(files.map(|name| folder.read(name)), before);
}

#[test]
fn two_spellings_of_one_path_do_not_let_one_report_replace_the_other() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    assert_eq!(folder.run("run wolf.npc --html out --csv ./out").status, 2);
    assert!(folder.read("out").starts_with("<!"));
}

#[test]
fn a_merge_conflict_is_named_and_never_rewritten() {
    let conflicted = WOLF.replace(
        "  motive flee { when fear > 50 }\n",
        "<<<<<<< HEAD\n  motive flee {when fear > 50 && true}\n=======\n  motive flee { when fear > 60 }\n>>>>>>> braver\n",
    );
    let folder = Folder::with(&[("wolf.npc", &conflicted)]);
    for command in ["check --fix", "fmt"] {
        folder.run(command).exits(1).says(&["merge conflict", "wolf.npc:10", "1 error"]);
        assert_eq!(folder.read("wolf.npc"), conflicted);
    }
}

/// `fmt` reads every file first, and then stalls on a full pipe long before it comes to the last.
#[cfg(target_os = "linux")]
#[test]
fn a_save_between_the_read_and_the_write_of_fmt_wins() {
    use std::io::Read;
    use std::process::Stdio;

    let folder = Folder::with(&[("z.npc", "const   old = 1")]);
    let deep = vec!["a".repeat(250); 14].join("/");
    (0..40).for_each(|index| folder.write(&format!("{deep}/{index}.npc"), "const   a = 1"));
    let mut command = folder.command("fmt");
    let mut fmt = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    fmt.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    folder.write("z.npc", "const   new = 2");
    let ran = crate::folder::Ran::from(fmt.wait_with_output().unwrap());
    assert!(ran.status == 2 && ran.err.contains("`z.npc`: it was saved again"), "{}", ran.err);
    ran.says(&["40 of 41 files changed"]);
    assert_eq!(folder.read("z.npc"), "const   new = 2");
}
