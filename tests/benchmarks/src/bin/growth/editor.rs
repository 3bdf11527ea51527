//! One keystroke in the language server, among many roots that share arena.npc.

use crate::cost::{Cost, megabytes, of_command, temperament};
use crate::game::BEHAVIORS;
use crate::{Case, Result};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const KEYSTROKES: usize = 3;
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(600);

pub fn cases() -> Vec<Case> {
    let checks = "times a `check` of one root";
    vec![
        Case::new("roots: a keystroke in one", 500, roots, |_| keystroke("root0.npc"))
            .with(checks, 3.0),
        Case::new("roots: a keystroke in what they share", 500, roots, |_| keystroke("arena.npc"))
            .with(checks, 3.0),
    ]
}

fn roots(size: usize) -> Result<()> {
    for name in ["arena", "moods", "personality", "ratios", "vocabulary"] {
        fs::copy(format!("{BEHAVIORS}/{name}.npc"), format!("{name}.npc"))?;
    }
    for at in 0..size {
        let wolf =
            format!("archetype Wolf{at} extends PackWolf {{ trait bravery = {} }}", at % 100);
        fs::write(format!("root{at}.npc"), format!("import \"arena.npc\"\n\n{wolf}\n"))?;
    }
    Ok(())
}

/// The time is the server's, from the edit until the open file's diagnostics. The memory is all
/// that it ever had.
fn keystroke(file: &str) -> Result<Cost> {
    let folder = format!("file://{}", std::env::current_dir()?.display());
    let (uri, text) = (format!("{folder}/{file}"), fs::read_to_string(file)?);
    let mut server = Server::start()?;
    let folders = json!([{ "uri": folder, "name": "roots" }]);
    let params = json!({ "capabilities": {}, "workspaceFolders": folders });
    server.send(json!({ "id": 1, "method": "initialize", "params": params }))?;
    server.send(json!({ "method": "initialized", "params": {} }))?;
    let document = json!({ "uri": uri, "languageId": "npc", "version": 0, "text": text });
    let params = json!({ "textDocument": document });
    server.send(json!({ "method": "textDocument/didOpen", "params": params }))?;
    server.await_diagnostics(&uri, 0)?;

    let (mut keystrokes, mut checks) = (Vec::new(), Vec::new());
    for version in 1..=KEYSTROKES {
        let start = server.await_rest()?;
        // The edit is sound, so that it gets the lints too, and changes a number.
        let edited =
            text.replacen("trait bravery = ", &format!("trait bravery = 0.{version} * "), 1);
        let document = json!({ "uri": uri, "version": version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": edited }] });
        server.send(json!({ "method": "textDocument/didChange", "params": params }))?;
        server.await_diagnostics(&uri, version)?;
        keystrokes.push(server.seconds()? - start);
        checks.push(of_command("check root0.npc", 0, "")?.seconds);
    }
    let [seconds, check] = [keystrokes, checks].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[KEYSTROKES / 2]
    });
    server.await_rest()?;
    let megabytes = megabytes(&server.child.id().to_string(), "VmHWM:")?;
    Ok(Cost { seconds, megabytes, own: seconds / check, is_refused: false })
}

struct Server {
    child: Child,
    messages: Receiver<Value>,
}

impl Server {
    fn start() -> Result<Server> {
        let mut command = temperament()?;
        let mut child = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().ok_or("no pipe")?);
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Ok(message) = read(&mut output) {
                _ = sender.send(message);
            }
        });
        Ok(Server { child, messages })
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let input = self.child.stdin.as_mut().ok_or("no pipe")?;
        Ok(write!(input, "Content-Length: {}\r\n\r\n{body}", body.len())?)
    }

    fn await_diagnostics(&self, uri: &str, version: usize) -> Result<()> {
        loop {
            let params = &self.messages.recv_timeout(PATIENCE)?["params"];
            if params["uri"] == uri && params["version"] == version {
                let mut found = params["diagnostics"].as_array().into_iter().flatten();
                let error = found.find(|found| found["severity"] == 1);
                return error.map_or(Ok(()), |error| Err(error.to_string().into()));
            }
        }
    }

    /// Waits until it has done all its work, and gives its processor time.
    fn await_rest(&self) -> Result<f64> {
        loop {
            let before = self.seconds()?;
            std::thread::sleep(Duration::from_millis(300));
            if self.seconds()? == before {
                return Ok(before);
            }
        }
    }

    fn seconds(&self) -> Result<f64> {
        let mut total = 0.0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.child.id()))? {
            let times = fs::read_to_string(thread?.path().join("schedstat"))?;
            total += times.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9;
        }
        Ok(total)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn read(from: &mut BufReader<impl Read>) -> Result<Value> {
    let mut header = String::new();
    from.read_line(&mut header)?;
    from.read_line(&mut header)?;
    let mut body = vec![0; header.trim_start_matches("Content-Length:").trim().parse()?];
    from.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}
