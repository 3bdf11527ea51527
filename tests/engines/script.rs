//! Reads a game's `script.txt`, and writes the lines of its `decisions.txt`, for the players written in Rust.

use std::path::{Path, PathBuf};

pub const SEED: u64 = 7;
pub const GAMES: [&str; 2] = ["den", "colony"];
pub const ENTRIES: [&str; 2] = ["main", "speech"];
pub const FIELDS: [&str; 4] = ["distance", "position", "is_hurt", "kind"];

pub enum Call {
    Edit,
    Spawn(u64, String),
    Despawn(u64),
    World(String, Given),
    Set(u64, String, Given),
    See(u64, Vec<(u64, [Given; 4])>),
    Finish(u64),
    Fail(u64),
    Emit(u64, String, f64),
    Near(u64, String, Vec<(u64, f64)>),
    EmitBy(u64, String, f64, u64),
    SetLevel(u64, String, u64, f64),
    Forget(String, u64),
    Tick(f64),
    Ask(Question),
}

pub enum Question {
    Level(u64, String, u64),
    Memory(u64, String),
    Claims(Option<(String, u64)>, Option<String>),
    Stage(u64),
}

pub enum Reply {
    Level(f64),
    Memory(Option<u64>),
    Claims(Vec<u64>),
    /// Its index, the count of stages, and why the last one ended.
    Stage(Option<(usize, usize, Option<String>)>),
}

pub enum Given {
    Number(f64),
    Bool(bool),
    Point([f64; 2]),
    Variant(String),
    Item(u64),
    Nothing,
}

/// One line of `decisions.txt`.
pub struct Decided<'a> {
    pub entry: &'a str,
    pub key: u64,
    pub ticket: u64,
    pub changed: bool,
    pub score: f64,
    pub ended: Vec<u64>,
    pub steps: Vec<(String, Vec<Given>)>,
}

pub fn path(game: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/engines").join(game).join(name)
}

pub fn read(game: &str, name: &str) -> String {
    std::fs::read_to_string(path(game, name)).unwrap()
}

pub fn calls(game: &str) -> Vec<Call> {
    let script = read(game, "script.txt");
    let lines = script.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| Words(line.split_whitespace()).call()).collect()
}

/// Compares line by line, so that a failure shows the first difference.
pub fn assert_same_decisions(game: &str, played: &str) {
    let expected = read(game, "decisions.txt");
    for (line, (played, expected)) in (1..).zip(played.lines().zip(expected.lines())) {
        assert_eq!(played, expected, "at line {line} of {game}/decisions.txt");
    }
    assert_eq!(played.lines().count(), expected.lines().count());
}

impl Decided<'_> {
    /// Numbers are written as their bits, which every language prints alike.
    pub fn line(&self) -> String {
        let Decided { entry, key, ticket, changed, score, .. } = self;
        let (changed, score) = (u8::from(*changed), score.to_bits());
        let mut line = format!("{entry} {key} ticket={ticket} changed={changed} score={score:x}");
        line.extend(self.ended.iter().map(|ticket| format!(" ended={ticket}")));
        for (action, args) in &self.steps {
            line += &format!(" do={action}");
            line.extend(args.iter().map(|arg| match arg {
                Given::Number(number) => format!(" number={:x}", number.to_bits()),
                Given::Bool(truth) => format!(" bool={}", u8::from(*truth)),
                Given::Point([x, y]) => format!(" point={:x},{:x}", x.to_bits(), y.to_bits()),
                Given::Variant(name) => format!(" variant={name}"),
                Given::Item(id) => format!(" item={id}"),
                Given::Nothing => panic!("an argument is never `nothing`"),
            }));
        }
        line + "\n"
    }
}

impl Reply {
    pub fn line(&self) -> String {
        match self {
            Reply::Level(level) => format!("level {:x}\n", level.to_bits()),
            Reply::Memory(Some(id)) => format!("memory {id}\n"),
            Reply::Memory(None) => "memory nothing\n".into(),
            Reply::Claims(keys) => {
                keys.iter().fold("claims".to_owned(), |line, key| format!("{line} {key}")) + "\n"
            }
            Reply::Stage(Some((index, count, after))) => {
                format!(
                    "stage {index} of {count} after {}\n",
                    after.as_deref().unwrap_or("none").to_lowercase()
                )
            }
            Reply::Stage(None) => "stage none\n".into(),
        }
    }
}

struct Words<'a>(std::str::SplitWhitespace<'a>);

impl Words<'_> {
    fn next<T: std::str::FromStr<Err: std::fmt::Debug>>(&mut self) -> T {
        self.0.next().unwrap().parse().unwrap()
    }

    fn call(mut self) -> Call {
        match self.0.next().unwrap() {
            "edit" => Call::Edit,
            "spawn" => Call::Spawn(self.next(), self.next()),
            "despawn" => Call::Despawn(self.next()),
            "world" => Call::World(self.next(), self.typed()),
            "set" => Call::Set(self.next(), self.next(), self.typed()),
            "see" => Call::See(self.next(), (0..self.next()).map(|_: u32| self.item()).collect()),
            "finish" => Call::Finish(self.next()),
            "fail" => Call::Fail(self.next()),
            "emit" => Call::Emit(self.next(), self.next(), self.next()),
            "near" => {
                let (key, sense) = (self.next(), self.next());
                Call::Near(
                    key,
                    sense,
                    (0..self.next()).map(|_: u32| (self.next(), self.next())).collect(),
                )
            }
            "emit_by" => Call::EmitBy(self.next(), self.next(), self.next(), self.next()),
            "set_level" => Call::SetLevel(self.next(), self.next(), self.next(), self.next()),
            "forget" => Call::Forget(self.next(), self.next()),
            "tick" => Call::Tick(self.next()),
            "level" => Call::Ask(Question::Level(self.next(), self.next(), self.next())),
            "memory" => Call::Ask(Question::Memory(self.next(), self.next())),
            "claims" => {
                Call::Ask(Question::Claims(self.optional().zip(Some(self.next())), self.optional()))
            }
            "stage" => Call::Ask(Question::Stage(self.next())),
            other => panic!("the script has no call named {other}"),
        }
    }

    fn optional(&mut self) -> Option<String> {
        Some(self.next()).filter(|name| name != "-")
    }

    fn item(&mut self) -> (u64, [Given; 4]) {
        (self.next(), ["number", "point", "bool", "variant"].map(|of| self.value(of)))
    }

    fn typed(&mut self) -> Given {
        let of: String = self.next();
        self.value(&of)
    }

    fn value(&mut self, of: &str) -> Given {
        match of {
            "number" => Given::Number(self.next()),
            "bool" => Given::Bool(self.next::<u8>() == 1),
            "point" => Given::Point([self.next(), self.next()]),
            "item" => Given::Item(self.next()),
            "nothing" => Given::Nothing,
            _ => Given::Variant(self.next()),
        }
    }
}
