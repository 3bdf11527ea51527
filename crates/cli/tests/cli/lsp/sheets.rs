//! An edit to a sheet lands on its cell, or is refused.

use lsp_server::Message;
use serde_json::{Value as Json, json};

use super::{Editor, range};
use crate::folder::TIMEOUT;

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

#[test]
fn after_a_rename_the_renamed_line_is_on_offer() {
    let mut editor = Editor::start(&[("pet.npc", PET), ("rain.csv", SHEET)], true);
    let offers = |editor: &mut Editor| {
        let context = json!({ "context": { "diagnostics": [] } });
        let actions = editor.ask_at("codeAction", "pet.npc", (2, 8), context).unwrap();
        let is_ours = |it: &&Json| it["title"].as_str().unwrap().contains("renamed");
        let edits = |it: &Json| it["edit"]["changes"][editor.uri("pet.npc")].clone();
        actions.as_array().unwrap().iter().filter(is_ours).map(edits).collect::<Vec<_>>()
    };
    rename(&mut editor, "rain.csv").unwrap();
    let notice =
        std::iter::from_fn(|| editor.messages.recv_timeout(TIMEOUT).ok()).find_map(|it| match it {
            Message::Notification(it) if it.method == "window/showMessage" => Some(it.params),
            _ => None,
        });
    assert!(notice.unwrap()["message"].as_str().unwrap().contains("`dread` as `fear`"));
    // The designer may yet refuse the edit.
    assert_eq!(offers(&mut editor), [Json::Null; 0]);

    let renamed = PET.replace("fear", "dread");
    editor.open("rain.csv", &SHEET.replace("fear", "dread"));
    editor.open("pet.npc", &renamed);
    let line = "\n\nrenamed fear to dread\n";
    assert_eq!(offers(&mut editor), [json!([{ "range": range(4, 1, 1), "newText": line }])]);
    editor.change("pet.npc", &(renamed + line));
    assert_eq!(offers(&mut editor), [Json::Null; 0]);
}

#[test]
fn a_cast_s_sheet_has_an_outline_and_follows_a_rename() {
    let pet = "archetype Pet {\n\n  trait nerve = 1\n}\ncast extends Pet from \"cast.csv\"";
    let mut editor =
        Editor::start(&[("pet.npc", pet), ("cast.csv", "name,Nerve\nOld Cat,3\n")], true);
    let symbols = editor.ask_at("documentSymbol", "cast.csv", (0, 0), json!({})).unwrap();
    assert_eq!((&symbols[0]["name"], &symbols[0]["children"]), (&json!("Old_Cat"), &json!([])));
    let edits = json!([{ "range": range(0, 5, 10), "newText": "dread" }]);
    assert_eq!(rename(&mut editor, "cast.csv"), Ok(edits));
}
