use serde_json::json;

use crate::folder::{Folder, WOLF};

fn with_typo() -> Folder {
    Folder::with(&[("ai/wolf.npc", &WOLF.replace("when fear", "when feer"))])
}

#[test]
fn clean_files_pass_in_every_format() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    assert_eq!(folder.run("check --deny-warnings").exits(0).out, "Checked 1 file: no problems.\n");
    let clean = json!({"version": 1, "diagnostics": []});
    assert_eq!(folder.run("check --format json").exits(0).json(), clean);
    for format in ["short", "github"] {
        assert_eq!(folder.run(&format!("check --format {format}")).exits(0).out, "");
    }
}

#[test]
fn the_human_format_marks_the_place_and_says_what_to_type() {
    let ran = with_typo().run("check").exits(1).says(&[
        "error[unknown-name]",
        "ai/wolf.npc:10:22",
        "10 │   motive flee { when feer > 50 }\n",
        "help: did you mean `fear`?",
        "Checked 1 file: 1 error.",
    ]);
    let column = |of| ran.out.lines().find_map(|line| Some(line[..line.find(of)?].chars().count()));
    assert_eq!(column(" feer >"), column(" ────"), "{}", ran.out);
}

#[test]
fn the_machine_formats_give_the_same_finding() {
    let folder = with_typo();
    let document = folder.run("check --format json").exits(1).json();
    let message = document["diagnostics"][0]["message"].as_str().unwrap();
    let help = "did you mean `fear`?";
    let finding = json!({"code": "unknown-name", "severity": "error", "message": message,
        "help": help, "file": "ai/wolf.npc", "line": 10, "column": 22, "end_line": 10,
        "end_column": 26});
    assert_eq!(document, json!({"version": 1, "diagnostics": [finding]}));
    assert_eq!(
        folder.run("check --format short ai").exits(1).out,
        format!("ai/wolf.npc:10:22: error[unknown-name]: {message} (help: {help})\n")
    );
    assert_eq!(
        folder.run("check --format github ./ai/wolf.npc").exits(1).out,
        format!(
            "::error file=ai/wolf.npc,line=10,col=22,endColumn=26,endLine=10,title=unknown-name::\
             ai/wolf.npc:10:22: {message}%0Ahelp: {help}\n"
        )
    );
}

#[test]
fn a_warning_fails_only_when_denied() {
    let folder = Folder::with(&[("wolf.npc", &WOLF.replace("fear > 50", "fear > 150"))]);
    folder.run("check").exits(0).says(&["warning[", "warning"]);
    let denied = folder.run("check --deny-warnings --format json").exits(1).json();
    assert_eq!(denied["diagnostics"][0]["severity"], "warning");
}

#[test]
fn a_finding_in_a_shared_file_is_printed_once() {
    let folder = Folder::with(&[
        ("a.npc", "import \"shared.npc\"\nconst base = 1"),
        ("b.npc", "import \"shared.npc\"\nimport \"c.npc\""),
        ("c.npc", "import \"b.npc\"\nconst base = 2"),
        // Alone, it would lack `base` too.
        ("shared.npc", "const reach = base + nowhere"),
    ]);
    let ran = folder.run("check --format short . a.npc ./shared.npc").exits(1);
    assert_eq!(ran.says(&["shared.npc:1:22: "]).out.lines().count(), 1);
}

#[test]
fn a_search_passes_over_what_is_ignored_or_hidden() {
    let folder = Folder::with(&[
        (".gitignore", "build/\n*.old.npc\n"),
        ("my ai/deep/wolf.npc", WOLF),
        ("my ai/wolf.old.npc", "broken"),
        ("my ai/.#wolf.npc", "broken"),
        ("my ai/notes.txt", "broken"),
        ("build/copy.npc", "broken"),
    ]);
    folder.run("check").exits(0).says(&["Checked 1 file"]);
    let inner = folder.command("check").arg("my ai").output().unwrap();
    crate::folder::Ran::from(inner).exits(0).says(&["Checked 1 file"]);
    folder.run("check build/copy.npc").exits(1);
}

#[test]
fn an_ignore_file_above_the_repository_does_not_count() {
    let folder = Folder::with(&[
        (".gitignore", "*"),
        ("game/.git/HEAD", ""),
        ("game/.gitignore", "old.npc"),
        ("game/ai/wolf.npc", WOLF),
        ("game/ai/old.npc", "broken"),
    ]);
    folder.run("check game/ai").exits(0).says(&["Checked 1 file"]);
}

#[test]
fn certain_fixes_are_made_and_guesses_are_not() {
    let habits = WOLF.replace("fear > 50", "fear > 50 && fear < 90").replace('\n', "\r\n");
    let folder = Folder::with(&[("wolf.npc", &format!("\u{feff}{habits}"))]);
    folder.run("check").exits(1);
    folder.run("check --fix").exits(0).says(&["made 1 fix, leaving no problems"]);
    assert_eq!(folder.read("wolf.npc"), format!("\u{feff}{}", habits.replace("&&", "and")));

    let folder = with_typo();
    folder.run("check --fix").exits(1);
    assert!(folder.read("ai/wolf.npc").contains("feer"));
}

#[test]
fn a_fix_stays_within_the_paths_given() {
    let vendor = "const both = true && true\n";
    let folder = Folder::with(&[("ai/a.npc", "import \"../vendor.npc\""), ("vendor.npc", vendor)]);
    folder.run("check --fix ai").exits(1).says(&["vendor.npc:1:19"]);
    assert_eq!(folder.read("vendor.npc"), vendor);
}

#[test]
fn a_megabyte_line_with_a_thousand_errors_is_drawn_briefly() {
    let names: Vec<_> = (0..1000).map(|index| format!("unknown_{index}{:1000}", "")).collect();
    let folder = Folder::with(&[("a.npc", &format!("const a = max({})", names.join(",")))]);
    let ran = folder.run("check").exits(1).says(&["950 more not shown", "1000 errors"]);
    assert!(ran.out.len() < 50_000);
    assert_eq!(folder.run("check --format short").exits(1).out.lines().count(), 1000);

    folder.write("a.npc", format!("const a = {}nowhere", " ".repeat(70_000)));
    folder.run("check").exits(1).says(&["a.npc:1:70011", "nowhere"]);
}

#[test]
fn a_second_place_is_drawn_with_its_own_file() {
    let folder =
        Folder::with(&[("a.npc", "import \"b.npc\"\nconst x = 1"), ("b.npc", "\n\nconst x = 2")]);
    folder.run("check").exits(1).says(&["a.npc:2:7", "const x = 1", "b.npc:3:7", "const x = 2"]);
}

#[cfg(unix)]
#[test]
fn an_annotation_cannot_be_broken_out_of() {
    let folder = Folder::with(&[("a,b:%\n::error::c.npc", "import \"100%.npc\"")]);
    let ran = folder.run("check --format github").exits(1);
    let ran =
        ran.says(&["::error file=a%2Cb%3A%25%0A%3A%3Aerror%3A%3Ac.npc,line=1,", "100%25.npc"]);
    assert_eq!(ran.out.lines().count(), 1);
}

#[test]
fn a_search_says_which_misnamed_files_it_passes_over() {
    let names = ["wolf.npc", "Bear.NPC", "elk.npc.txt", "wolf.npc.bak"];
    let ran = Folder::with(&names.map(|name| (name, WOLF))).run("check");
    assert_eq!((ran.status, &*ran.out), (0, "Checked 1 file: no problems.\n"));
    let noted = names.map(|name| ran.err.contains(&format!("`{name}` is passed over")));
    assert_eq!(noted, [false, true, true, false]);
}

#[test]
fn an_annotation_begins_with_its_place_counted_from_the_top_of_the_checkout() {
    let folder = Folder::with(&[("game/npcs/a.npc", "const a = b")]);
    let mut command = folder.command("check --format github");
    command.current_dir(folder.path("game")).env("GITHUB_WORKSPACE", folder.path(""));
    let ran: crate::folder::Ran = command.output().unwrap().into();
    ran.exits(1).says(&["::error file=game/npcs/a.npc,line=1,", "::game/npcs/a.npc:1:11: "]);
}
