//! An edit to a sheet lands on its cell, or is refused.

use serde_json::{Value as Json, json};

use super::{Editor, range};

const PET: &str = "event fed\narchetype Pet {\n  tank fear\n  rain from \"rain.csv\"\n}";
const SHEET: &str = "event,fear\nfed,-20%\n";

fn rename(editor: &mut Editor, sheet: &str) -> Result<Json, String> {
    let edit = editor.ask_at("rename", "pet.npc", (2, 8), json!({ "newName": "dread" }))?;
    Ok(edit["changes"][editor.uri(sheet)].clone())
}

#[test]
fn a_rename_sees_the_sheet_as_it_is_now() {
    let mut editor = Editor::start(&[("pet.npc", PET), ("rain.csv", SHEET)], true);
    let on_line = |line| Ok(json!([{ "range": range(line, 6, 10), "newText": "dread" }]));
    assert_eq!(rename(&mut editor, "rain.csv"), on_line(0));
    editor.folder.write("rain.csv", format!("Saved\n{SHEET}"));
    assert_eq!(rename(&mut editor, "rain.csv"), on_line(1));
    editor.open("rain.csv", &format!("Wolf moods\nUnsaved\n{SHEET}"));
    assert_eq!(rename(&mut editor, "rain.csv"), on_line(2));
}

#[test]
fn a_rename_is_refused_where_the_editor_may_count_differently() {
    let mut editor = Editor::start(&[("pet.npc", PET)], true);
    let shift_jis = b"\x94\xF5\x8D\x6C,event,fear\n,fed,-20%\n";
    std::fs::write(editor.folder.path("rain.csv"), shift_jis).unwrap();
    assert!(rename(&mut editor, "rain.csv").unwrap_err().contains("CSV UTF-8"));
    editor.open("rain.csv", &String::from_utf8_lossy(shift_jis));
    assert!(rename(&mut editor, "rain.csv").unwrap_err().contains("CSV UTF-8"));

    editor.change("rain.csv", &SHEET.replace('\n', "\r"));
    assert!(rename(&mut editor, "rain.csv").unwrap_err().contains("CR alone"));

    editor.folder.write("rain.txt", SHEET);
    editor.open("pet.npc", &PET.replace(".csv", ".txt"));
    assert!(rename(&mut editor, "rain.txt").unwrap_err().contains("unsaved changes"));
    editor.open("rain.txt", SHEET);
    assert_eq!(rename(&mut editor, "rain.txt").unwrap()[0]["range"], range(0, 6, 10));
}

#[test]
fn a_sheet_s_warnings_have_quick_fixes() {
    let mut editor = Editor::start(&[("pet.npc", PET), ("rain.csv", SHEET)], true);
    let mut edits = |text: &str| {
        editor.open("rain.csv", text);
        let context = json!({ "context": { "diagnostics": [] } });
        let actions = editor.ask_at("codeAction", "rain.csv", (1, 0), context).unwrap();
        let edits = |action: &Json| action["edit"]["changes"][editor.uri("rain.csv")].clone();
        actions.as_array().unwrap().iter().map(edits).collect::<Vec<_>>()
    };
    let cell = |text| json!([{ "range": range(1, 4, 10), "newText": text }]);
    assert_eq!(edits("event,fear\nfed,1.250%\n"), [cell("1.25%"), cell("1250%")]);
    assert_eq!(
        edits("event,notes,fear\nfed,\"ok,5%\n"),
        [json!([{ "range": range(1, 4, 5), "newText": "" }])]
    );
}
