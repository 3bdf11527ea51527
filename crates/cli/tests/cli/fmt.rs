use std::fs;

use crate::folder::{Folder, WOLF};

fn untidy() -> String {
    WOLF.replace("  tank fear { leak 2 per s }", "tank   fear {leak 2 per s}")
}

#[test]
fn check_names_what_would_change_and_changes_nothing() {
    let folder = Folder::with(&[("a.npc", WOLF), ("b.npc", &untidy())]);
    let ran = folder.run("fmt --check").exits(1);
    assert_eq!(ran.out, "b.npc:5: not formatted\n1 of 2 files would change.\n");
    assert_eq!(folder.read("b.npc"), untidy());

    let written = || fs::metadata(folder.path("a.npc")).unwrap().modified().unwrap();
    let before = written();
    folder.run("fmt").exits(0).says(&["b.npc: formatted"]);
    assert_eq!((folder.read("b.npc").as_str(), written()), (WOLF, before));
    folder.run("fmt --check").exits(0);
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let saved = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let folder = Folder::with(&[]);
    folder.write("a.npc", saved(&untidy()));
    folder.run("fmt a.npc").exits(0);
    assert_eq!(fs::read(folder.path("a.npc")).unwrap(), saved(WOLF));
}

#[test]
fn a_broken_or_locked_file_is_left_and_the_others_are_done() {
    let broken = untidy().replace("when fear > 50", "when fear >");
    let folder = Folder::with(&[("a.npc", &broken), ("z.npc", &untidy())]);
    folder.write("b.npc", b"event   caf\xe9");
    folder.run("fmt").exits(1).says(&["a.npc:10:", "b.npc", "2 errors"]);
    assert_eq!([folder.read("a.npc"), folder.read("z.npc")], [&broken, WOLF]);

    let folder = Folder::with(&[("a.npc", &untidy()), ("z.npc", &untidy())]);
    let mut permissions = fs::metadata(folder.path("a.npc")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("a.npc"), permissions).unwrap();
    let ran = folder.run("fmt");
    assert!(ran.status == 2 && ran.err.contains("`a.npc`: it is read-only"), "{ran:?}");
    assert_eq!([folder.read("a.npc"), folder.read("z.npc")], [&untidy(), WOLF]);
}
