//! What every command has in common.

use std::process::Stdio;

use crate::folder::{Folder, Ran, WOLF};

#[test]
fn a_job_that_cannot_be_done_exits_with_2() {
    let folder = Folder::with(&[("notes.txt", ""), ("empty/.keep", "")]);
    for command in ["check", "test", "fmt", "check --format json", "check --watch"] {
        folder.run(command).refuses("no .npc file was found in `.`");
        folder.run(&format!("{command} gone")).refuses("can't read `gone`: it doesn't exist");
    }
    for command in ["run PATH", "drive PATH", "build PATH -o a.ron", "show PATH Wolf"] {
        folder.run(&command.replace("PATH", "gone.npc")).refuses("it doesn't exist");
        folder.run(&command.replace("PATH", "empty")).refuses("it is a folder");
    }
    for usage in ["", "chek", "check --format xml", "build a.npc", "run --watch", "check --poll"] {
        folder.run(usage).refuses("help");
    }
}

#[test]
fn a_program_over_the_limit_is_refused_by_name() {
    // Three words and symbols a line.
    let source = "action  a\n".repeat(temperament::limits::MAX_PROGRAM_TOKENS / 3 + 1);
    let folder = Folder::with(&[("a.npc", &source)]);
    for command in ["check", "fmt"] {
        folder.run(command).exits(1).says(&["limit-exceeded", "words and symbols", "1 error"]);
    }
    assert!(folder.read("a.npc") == source);
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let folder = Folder::with(&[("wolf.npc", WOLF), ("bad.npc", "const a = b")]);
    for command in ["check", "test", "run wolf.npc"] {
        let is_coloured = |variables: &[&str]| {
            let variables = variables.iter().map(|name| (name, "1"));
            folder.command(command).envs(variables).output().unwrap().stdout.contains(&0x1b)
        };
        assert!(!is_coloured(&[]));
        assert!(is_coloured(&["CLICOLOR_FORCE"]));
        assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_true_status() {
    let folder = Folder::with(&[("wolf.npc", WOLF), ("bad.npc", "const a = b"), ("calls", "{}\n")]);
    for (command, status) in [
        ("check", 1),
        ("check --watch", 1),
        ("test wolf.npc", 0),
        ("run", 0),
        ("rule", 0),
        ("completions bash", 0),
        ("drive wolf.npc", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(command);
        command.stdin(std::fs::File::open(folder.path("calls")).unwrap());
        // Another test's child may hold the reader for a moment, and `--watch` then needs an edit.
        let mut child = command.stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
        for edit in 0.. {
            std::thread::sleep(std::time::Duration::from_millis(50));
            if child.try_wait().unwrap().is_some() {
                break;
            }
            assert!(edit < 1200);
            temperament::write_atomically(folder.path("bad.npc"), format!("const a{edit} = b"))
                .unwrap();
        }
        Ran::from(child.wait_with_output().unwrap()).exits(status);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_is_lost_is_not_success() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let ran = Folder::with(&[]).command("run").stdout(full).output().unwrap();
    Ran::from(ran).refuses("can't write the output");
}

#[cfg(unix)]
#[test]
fn users_text_cannot_command_the_terminal() {
    let hostile = "\x1b[2J\x07\u{9b}\u{202e}";
    let named = format!("named{hostile}.npc");
    let folder = Folder::with(&[
        (&named, &format!("const a = b // {hostile}")),
        ("import.npc", &format!("import \"{hostile}.npc\"")),
        (
            "wolf.npc",
            &WOLF.replace("scares", hostile).replace("== 70", &format!("== 1 // {hostile}")),
        ),
    ]);
    for command in [
        "check",
        "check --format short",
        "check --format github",
        "test",
        "run wolf.npc",
        "fmt",
        &format!("drive {named}"),
        &format!("check gone{hostile}"),
    ] {
        let Ran { out, err, .. } = folder.run(command);
        let said = out + &err;
        assert!(
            said.contains('␛') && !said.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{said}"
        );
    }
}
