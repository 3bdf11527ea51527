//! `temperament tune`. The search has its own tests, beside the library.

use std::fs;

use crate::folder::{Folder, WOLF};

/// A bite gives 70, and the test now wants 85.
fn failing() -> String {
    WOLF.replace("fear == 70", "fear == 85")
}

const SPLIT: &str = "\
event bitten
archetype Wolf {
  tank fear { leak 2 per s }
  rain from \"rain.csv\"
}
test \"bite\" { spawn Wolf, emit bitten, expect fear == 85, wait 1s, expect fear == 80 }
";
const SHEET: &str = "event;fear\r\nbitten;70 %\r\n";

#[test]
fn it_shows_the_edit_and_writes_only_when_asked() {
    let folder = Folder::with(&[("wolf.npc", &failing())]);
    folder.run("tune").exits(0).says(&[
        "1 of 1 test fails",
        "Wolf, rain of bitten on fear: 70% -> 85%  wolf.npc:8:17",
        "-    | bitten |  70% |\n+    | bitten |  85% |",
        "expect fear == 85",
        "FAIL  70 against 85",
        "ok    85 against 85",
        "What else changes",
        "`--write` makes it",
    ]);
    assert_eq!(folder.read("wolf.npc"), failing());
    folder.run("tune --write").exits(0).says(&["The edit is written"]);
    assert_eq!(folder.read("wolf.npc"), failing().replace("70%", "85%"));
    folder.run("test").exits(0);
    folder.run("tune --write").exits(0).says(&["nothing to tune"]);
}

#[test]
fn a_file_stays_as_it_was_saved() {
    let messy = failing().replace("  rain {", "\train  {  // é").replace('\n', "\r\n");
    let utf16 = |text: &str| -> Vec<u8> {
        std::iter::once(0xFEFF).chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    let with_mark = |text: &str| format!("\u{FEFF}{text}").into_bytes();
    for encode in [&utf16 as &dyn Fn(&str) -> Vec<u8>, &with_mark] {
        for text in [messy.clone(), failing().replace('\n', "\r\n")] {
            let folder = Folder::with(&[]);
            folder.write("wolf.npc", encode(&text));
            folder.run("tune --write").exits(0);
            assert_eq!(
                fs::read(folder.path("wolf.npc")).unwrap(),
                encode(&text.replace("70%", "85%"))
            );
        }
    }
}

#[test]
fn all_the_files_are_written_or_none() {
    for locked in ["wolf.npc", "rain.csv"] {
        let folder = Folder::with(&[("wolf.npc", SPLIT), ("rain.csv", SHEET)]);
        let open = fs::metadata(folder.path(locked)).unwrap().permissions();
        let mut read_only = open.clone();
        read_only.set_readonly(true);
        fs::set_permissions(folder.path(locked), read_only).unwrap();
        let ran = folder.run("tune --write").says(&["nothing was written"]);
        assert!(ran.status == 2 && ran.err.contains("read-only"), "{ran:?}");
        assert_eq!([folder.read("wolf.npc"), folder.read("rain.csv")], [SPLIT, SHEET]);

        fs::set_permissions(folder.path(locked), open).unwrap();
        folder.run("tune --write").exits(0);
        assert_eq!(folder.read("wolf.npc"), SPLIT.replace("leak 2", "leak 5"));
        assert_eq!(folder.read("rain.csv"), SHEET.replace("70", "85"));
    }
}

#[test]
fn a_contradiction_is_named_and_nothing_is_written() {
    let text =
        format!("{}test \"mild\" {{ spawn Wolf, emit bitten, expect fear < 75 }}\n", failing());
    let folder = Folder::with(&[("wolf.npc", &text)]);
    folder.run("tune --write").exits(1).says(&[
        "These pull against each other",
        "expect fear == 85",
        "expect fear < 75",
        "The nearest miss",
        "nothing was written",
    ]);
    assert_eq!(folder.read("wolf.npc"), text);
}

#[test]
fn json_has_the_same_answer_each_time() {
    let folder = Folder::with(&[("wolf.npc", &failing())]);
    let ran = folder.run("tune --format json --seed 5").exits(0);
    assert_eq!(ran.out, folder.run("tune --format json --seed 5").out);
    let json = ran.json();
    assert_eq!((&json["result"], &json["written"]), (&"found".into(), &false.into()));
    assert_eq!(json["changes"][0]["becomes"], "85%");
    assert_eq!(json["files"][0]["lines"][0]["line"], 8);
    assert_eq!(json["expectations"][0]["was"]["holds"], false);
}

#[test]
fn mistakes_are_reported() {
    let folder = Folder::with(&[("wolf.npc", &failing())]);
    folder.run("tune --only feer").refuses("did you mean `fear`?");
    folder.run("tune --trials 0").refuses("--trials");
    folder.write("wolf.npc", failing().replace("2 per s }", "2 per s } // tune: 1 to 4"));
    folder.run("tune").exits(1).says(&["neither `pinned` nor a range", "wolf.npc:5"]);
    folder.write("wolf.npc", failing().replace("when fear", "when feer"));
    assert_eq!(
        folder.run("tune --format json").exits(1).json()["diagnostics"][0]["code"],
        "unknown-name"
    );
}
