//! The commands that only tell: `show`, `rule` and `completions`.

use crate::folder::{Folder, WOLF};

#[test]
fn show_gives_each_line_its_origin() {
    let cub = "import \"wolf.npc\"\narchetype Cub extends Wolf {\n  valve fear = 50%\n}";
    let folder = Folder::with(&[("wolf.npc", WOLF), ("cub.npc", cub)]);
    let shown = folder.run("show cub.npc Cub").exits(0).out;
    let line = |part| shown.lines().find(|line| line.contains(part)).expect(&shown);
    assert!(line("leak 2 per s").contains("wolf.npc:5"), "{shown}");
    assert!(line("valve fear = 50%").contains("cub.npc:3"), "{shown}");

    folder.run("show cub.npc Wolff").refuses("did you mean `Wolf`?");
    folder.write("wolf.npc", WOLF.replace("when fear", "when feer"));
    folder.run("show cub.npc Cub").exits(1).says(&["unknown-name"]);
}

#[test]
fn rule_lists_the_codes_and_explains_one() {
    let folder = Folder::with(&[]);
    folder.run("rule").exits(0).says(&["Errors", "  unknown-name ", "Warnings"]);
    let explained = folder.run("rule unknown-name").exits(0).says(&["unknown-name"]);
    assert!(explained.out.lines().count() > 5);
    folder.run("rule unknwon-name").refuses("did you mean `unknown-name`?");
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = Folder::with(&[]).run(&format!("completions {shell}")).exits(0);
        ran.says(&["drive"]).says(&["deny-warnings"]);
    }
}
