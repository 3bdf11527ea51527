//! Reads `script.txt`, and writes the lines of `decisions.txt`, for the players written in Rust.

use std::path::{Path, PathBuf};

pub const SEED: u64 = 7;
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
    Tick(f64),
}

pub enum Given {
    Number(f64),
    Bool(bool),
    Point([f64; 2]),
    Variant(String),
    Item(u64),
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

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/engines").join(name)
}

pub fn read(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

pub fn calls() -> Vec<Call> {
    let script = read("script.txt");
    let lines = script.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| Words(line.split_whitespace()).call()).collect()
}

/// Compares line by line, so that a failure shows the first difference.
pub fn assert_same_decisions(played: &str) {
    let expected = read("decisions.txt");
    for (line, (played, expected)) in (1..).zip(played.lines().zip(expected.lines())) {
        assert_eq!(played, expected, "at line {line} of decisions.txt");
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
            }));
        }
        line + "\n"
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
            "tick" => Call::Tick(self.next()),
            other => panic!("the script has no call named {other}"),
        }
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
            _ => Given::Variant(self.next()),
        }
    }
}
