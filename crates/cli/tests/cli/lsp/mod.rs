//! `temperament lsp`, spoken to as an editor would. `.ci/checks/neovim` uses a real one.

mod grammar;
mod sheets;

use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};

use crate::folder::{Folder, TIMEOUT, WOLF};

struct Editor {
    folder: Folder,
    server: Child,
    messages: Receiver<Message>,
    version: i32,
}

impl Editor {
    fn start(files: &[(&str, &str)], has_root: bool) -> Editor {
        let folder = Folder::with(files);
        let mut server = folder
            .command("lsp --stdio")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, messages) = channel();
        let mut out = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut out).ok()?)
                .try_for_each(|it| sender.send(it).ok())
        });
        let mut editor = Editor { folder, server, messages, version: 0 };
        let root = has_root.then(|| editor.uri(""));
        editor.ask("initialize", json!({ "capabilities": {}, "rootUri": root })).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        lsp_types::Url::from_file_path(self.folder.path(name)).unwrap().into()
    }

    fn tell(&mut self, method: &str, params: Json) {
        let message = Message::from(Notification::new(method.into(), params));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Json) -> Result<Json, String> {
        let message = Message::from(Request::new(1.into(), method.into(), params));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            if let Message::Response(response) = self.messages.recv_timeout(TIMEOUT).unwrap() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        (line, character): (u32, u32),
        mut params: Json,
    ) -> Result<Json, String> {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = json!({ "line": line, "character": character });
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        self.ask(&format!("textDocument/{method}"), params)
    }

    fn open(&mut self, name: &str, text: &str) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "languageId": "temperament", "version": self.version, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn change(&mut self, name: &str, text: &str) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.tell("textDocument/didChange", params);
    }

    /// The next diagnostics that are published for a file.
    fn diagnostics(&mut self, name: &str) -> Vec<Json> {
        loop {
            if let Message::Notification(it) = self.messages.recv_timeout(TIMEOUT).unwrap()
                && it.params["uri"] == self.uri(name)
            {
                return it.params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn range(line: u32, start: u32, end: u32) -> Json {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn columns_count_utf16_units_on_crlf_lines() {
    let mut editor = Editor::start(&[], true);
    editor.open("a b.npc", "const 𝑥é = 1\r\ntest \"🐺\" { expect 𝑥é == nope }\r\n");
    // `test "` is 6 units, the wolf 2, `" { expect ` 11, the name 3 and ` == ` 4.
    assert_eq!(editor.diagnostics("a b.npc")[0]["range"], range(1, 26, 30));
    let found = editor.ask_at("definition", "a b.npc", (1, 21), json!({})).unwrap();
    assert_eq!(found, json!({ "uri": editor.uri("a b.npc"), "range": range(0, 6, 9) }));
    assert_eq!(editor.ask_at("hover", "a b.npc", (99, 99), json!({})), Ok(Json::Null));
}

#[test]
fn unsaved_text_counts_until_it_is_closed() {
    let mut editor = Editor::start(
        &[("words.npc", "const a = 1"), ("deep/main.npc", "import \"../words.npc\"\nconst b = a")],
        true,
    );
    editor.open("words.npc", "const c = 1");
    assert_eq!(editor.diagnostics("deep/main.npc")[0]["code"], "unknown-name");
    editor.tell(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("words.npc") } }),
    );
    assert_eq!(editor.diagnostics("deep/main.npc"), [Json::Null; 0]);
}

#[test]
fn a_file_that_appears_on_disk_mends_its_importer() {
    let mut editor = Editor::start(&[("main.npc", "import \"words.npc\"")], true);
    assert_eq!(editor.diagnostics("main.npc")[0]["code"], "missing-file");
    editor.folder.write("words.npc", "");
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.diagnostics("main.npc"), [Json::Null; 0]);
}

#[test]
fn without_a_workspace_a_file_still_finds_its_importer() {
    let mut editor =
        Editor::start(&[("main.npc", "import \"part.npc\"\nconst a = 1"), ("part.npc", "")], false);
    editor.open("part.npc", "const b = a");
    assert_eq!(editor.diagnostics("part.npc"), [Json::Null; 0]);
}

#[test]
fn quick_fixes_mend_guess_or_allow() {
    let mut editor = Editor::start(&[], true);
    let mut first_edit = |text: String, line| {
        editor.open("a.npc", &text);
        let actions = editor.ask_at(
            "codeAction",
            "a.npc",
            (line, 0),
            json!({ "context": { "diagnostics": [] } }),
        );
        actions.unwrap()[0]["edit"]["changes"][editor.uri("a.npc")][0].clone()
    };
    assert_eq!(
        first_edit(WOLF.replace("2 per s", "2/s"), 4),
        json!({ "range": range(4, 20, 22), "newText": " per s" })
    );
    assert_eq!(
        first_edit(WOLF.replace("when fear", "when feer"), 9),
        json!({ "range": range(9, 21, 25), "newText": "fear" })
    );
    let comment =
        first_edit(WOLF.replace("> 50", "> 500"), 9)["newText"].as_str().unwrap().to_owned();
    editor.open(
        "a.npc",
        &WOLF.replace("> 50", "> 500").replace("  motive", &format!("{comment}  motive")),
    );
    assert_eq!(editor.diagnostics("a.npc"), [Json::Null; 0], "{comment}");
}

#[test]
fn formatting_replaces_only_the_lines_that_change() {
    let mut editor = Editor::start(&[], true);
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    editor.open("a.npc", "event a\r\nevent   b\r\nevent c\r\n");
    let lines =
        json!({ "start": { "line": 1, "character": 0 }, "end": { "line": 2, "character": 0 } });
    assert_eq!(
        editor.ask_at("formatting", "a.npc", (0, 0), options.clone()),
        Ok(json!([{ "range": lines, "newText": "event b\r\n" }]))
    );
    editor.open("a.npc", "event   a {");
    assert_eq!(editor.ask_at("formatting", "a.npc", (0, 0), options), Ok(Json::Null));
}

#[test]
fn a_refused_request_gives_its_reason_and_the_session_goes_on() {
    let mut editor = Editor::start(&[("a.npc", WOLF)], true);
    let refusal =
        editor.ask_at("rename", "a.npc", (1, 7), json!({ "newName": "wander" })).unwrap_err();
    assert!(refusal.contains("declared twice"), "{refusal}");
    assert!(editor.ask("textDocument/hover", json!(7)).is_err());
    assert!(editor.ask("no/such", json!({})).unwrap_err().contains("not supported"));
    assert_eq!(editor.ask("shutdown", Json::Null), Ok(Json::Null));
    editor.tell("exit", Json::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn a_uri_may_have_brackets_that_are_not_escaped() {
    let name = "[mod]^2/é a.npc";
    let mut editor = Editor::start(&[(name, "const a = 1\nconst b = a")], true);
    let uri = editor.uri(name);
    let folder = uri.rsplit_once('/').unwrap().0;
    let start = json!({ "capabilities": {}, "rootUri": folder });
    assert!(serde_json::from_value::<lsp_types::InitializeParams>(start).is_ok());
    let found = editor.ask_at("definition", name, (1, 10), json!({})).unwrap();
    assert_eq!(found["range"], range(0, 6, 7));
    let path = lsp_types::Url::parse(found["uri"].as_str().unwrap()).unwrap().to_file_path();
    assert_eq!(path, Ok(editor.folder.path(name)));
}

#[test]
fn diagnostics_follow_the_disk_with_no_word_from_the_editor() {
    let files = [("main.npc", "import \"parts/\"\nconst b = a"), ("parts/a.npc", "const a = c")];
    let mut editor = Editor::start(&files, true);
    assert_eq!(editor.diagnostics("parts/a.npc")[0]["code"], "unknown-name");
    std::fs::remove_dir_all(editor.folder.path("parts")).unwrap();
    assert_eq!(editor.diagnostics("main.npc")[0]["code"], "missing-file");
    assert_eq!(editor.diagnostics("parts/a.npc"), [Json::Null; 0]);
}

#[test]
fn a_keystroke_in_a_shared_file_reaches_every_importer() {
    let root = "import \"words.npc\"\nconst b = a";
    let files = [("one.npc", root), ("two.npc", root), ("words.npc", "const a = 1")];
    let mut editor = Editor::start(&files, true);
    editor.open("words.npc", "const a = 1");
    assert_eq!(editor.diagnostics("words.npc"), [Json::Null; 0]);
    editor.change("words.npc", "const c = 1");
    assert_eq!(editor.diagnostics("words.npc"), [Json::Null; 0]);
    assert_eq!(editor.diagnostics("one.npc")[0]["code"], "unknown-name");
    assert_eq!(editor.diagnostics("two.npc")[0]["code"], "unknown-name");
    editor.change("words.npc", "const a = 2");
    assert_eq!(editor.diagnostics("two.npc"), [Json::Null; 0]);
}

#[test]
fn a_merge_conflict_is_one_error_with_nothing_to_rewrite_it() {
    let mut editor = Editor::start(&[], true);
    editor.open("a.npc", "<<<<<<< HEAD\nevent  a\n=======\nevent b\n>>>>>>> theirs\n");
    let found = editor.diagnostics("a.npc");
    assert_eq!((found.len(), &found[0]["code"]), (1, &json!("merge-conflict")));
    let options = json!({ "options": { "tabSize": 2, "insertSpaces": true } });
    assert_eq!(editor.ask_at("formatting", "a.npc", (0, 0), options), Ok(Json::Null));
    let context = json!({ "context": { "diagnostics": [] } });
    assert_eq!(editor.ask_at("codeAction", "a.npc", (0, 0), context), Ok(json!([])));
}
