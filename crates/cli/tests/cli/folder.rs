//! A scratch folder in which to run the command.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value as Json;

pub const BINARY: &str = env!("CARGO_BIN_EXE_temperament");
/// Reached only by a test that fails, so it can allow for a very busy machine.
pub const TIMEOUT: Duration = Duration::from_secs(60);

/// Clean, formatted, and with one passing test.
pub const WOLF: &str = "\
event bitten
action flee, wander

archetype Wolf {
  tank fear { leak 2 per s }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > 50 }
  decide first { flee, fallback wander }
}

test \"a bite scares it\" {
  spawn Wolf
  emit bitten
  expect fear == 70
  expect choice flee
}
";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// A command that goes on running.
pub struct Running {
    child: Child,
    pub out: Receiver<String>,
    pub err: Receiver<String>,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("GITHUB_WORKSPACE");
        command
    }

    /// `line` is split at its spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    pub fn start(&self, line: &str) -> Running {
        Running::start(&mut self.command(line))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("it was killed by a signal");
        Ran { status, out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    /// Asserts that it did its job and said nothing on standard error.
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert!(self.status == status && self.err.is_empty(), "{}\n{self:?}", self.out);
        self
    }

    /// Asserts that standard output has these, in this order.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Ran {
        let slashed = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
        let out = slashed(&self.out);
        let mut rest = out.as_str();
        for part in parts {
            let Some((_, after)) = rest.split_once(&slashed(part)) else {
                panic!("no {part:?} in its place in:\n{}", self.out)
            };
            rest = after;
        }
        self
    }

    /// Asserts that it could not do its job.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        assert!(self.status == 2 && self.out.is_empty() && self.err.contains(cause), "{self:?}");
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (out, err) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        Running { child, out, err }
    }

    /// Sends one line and waits for its answer.
    pub fn send(&mut self, line: &[u8]) -> Json {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        serde_json::from_str(&self.out.recv_timeout(TIMEOUT).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, call: Json) -> Json {
        let answer = self.send(call.to_string().as_bytes());
        assert_eq!(answer["ok"], true, "{answer}");
        answer
    }

    /// Closes standard input and gives the exit status.
    pub fn end(&mut self) -> i32 {
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads lines until one has this in it.
#[track_caller]
pub fn await_line(lines: &Receiver<String>, part: &str) {
    let mut passed = Vec::new();
    while passed.last().is_none_or(|line: &String| !line.contains(part)) {
        let Ok(line) = lines.recv_timeout(TIMEOUT) else { panic!("no {part:?} in {passed:#?}") };
        passed.push(line);
    }
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    let lines = BufReader::new(stream).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    receiver
}
