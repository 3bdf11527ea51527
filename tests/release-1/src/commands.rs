//! What scripts depend on in the commands: flags, exit statuses, JSON, and the columns of CSV.

use crate::{Result, here};
use serde_json::{Map, Value, json};
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

const COMMANDS: &str =
    "init check test run replay diff sweep build drive fmt rule show lsp completions";

/// In order, since some use what an earlier one wrote. `drive` is given `calls.jsonl`.
const LINES: [&str; 35] = [
    "--version",
    "init fresh",
    "init fresh",
    "check wolf.npc --format short",
    "check broken.npc --format github",
    "check broken.npc --format json",
    "check unused.npc --format json",
    "check unused.npc --format human --deny-warnings",
    "check absent.npc",
    "check fixable.npc --fix",
    "test wolf.npc --filter BITE --max-work 1000 --max-steps 1000",
    "test edited.npc",
    "run",
    "run wolf.npc --test bite --explain --html run.html --csv run.csv",
    "fmt --check wolf.npc",
    "fmt --check unused.npc",
    "fmt unused.npc",
    "build wolf.npc -o wolf.ron",
    "build broken.npc --output broken.ron",
    "drive wolf.npc --seed 7 --max-work 100000 --record game.jsonl",
    "drive wolf.ron --watch --poll",
    "drive broken.npc",
    "replay wolf.npc game.jsonl",
    "replay wolf.ron game.jsonl --agent 1 --at 0.5s --html replay.html --csv replay.csv",
    "replay wolf.npc game.jsonl --agent 1 --line 14 --entry main --as-test",
    "diff wolf.npc wolf.ron",
    "diff wolf.npc edited.npc --situations 20 --seed 3 --format markdown",
    "diff wolf.npc edited.npc --recording game.jsonl --format human",
    "sweep wolf.npc fear --test bite --steps 10 --explain --csv sweep.csv --html sweep.html",
    "sweep wolf.npc fear=0..50 nerve --steps 4 --entry main --line 35",
    "show wolf.npc Wolf",
    "rule",
    "rule unknown-name",
    "completions bash",
    "check --no-such-flag",
];

/// These hold sentences for people, which may be reworded.
const PROSE: [&str; 5] = ["error", "message", "help", "report", "text"];

/// Everything that must stay, as one object.
pub fn run(binary: &Path) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let wolf = fs::read_to_string(here("programs/wolf.npc"))?;
    for (name, text) in [
        ("broken.npc", wolf.replace("when fear", "when feer")),
        ("fixable.npc", wolf.replace("nerve or alarm", "nerve || alarm")),
        ("edited.npc", wolf.replace("70%", " 7%")),
        (
            "unused.npc",
            wolf.replace("  let hurt", "motive wander { when health > 200 }\n  let hurt"),
        ),
        ("wolf.npc", wolf),
    ] {
        fs::write(folder.path().join(name), text)?;
    }
    let run = |line: &str| -> Result<Output> {
        let mut command = Command::new(binary);
        let calls = Stdio::from(fs::File::open(here("programs/calls.jsonl"))?);
        Ok(command.args(line.split(' ')).current_dir(&folder).stdin(calls).output()?)
    };

    let mut all = Map::new();
    for command in COMMANDS.split(' ') {
        let help = String::from_utf8(run(&format!("{command} -h"))?.stdout)?;
        all.insert(format!("flags of {command}"), flags(&help));
    }
    for (number, line) in LINES.iter().enumerate() {
        let Output { status, stdout, .. } = run(line)?;
        let mut result = json!({ "status": status.code() });
        if line.contains("--seed 7") || line.ends_with("--format json") {
            let lines = serde_json::Deserializer::from_slice(&stdout).into_iter::<Value>();
            result["output"] = lines.collect::<serde_json::Result<Value>>()?;
        }
        all.insert(format!("{number:02} {line}"), result);
    }
    for name in ["run.csv", "replay.csv", "sweep.csv"] {
        let text = fs::read_to_string(folder.path().join(name))?;
        let header = text.lines().next().unwrap_or_default().split(',');
        let places = header.enumerate().map(|(place, column)| (column.to_string(), place.into()));
        all.insert(format!("columns of {name}"), Value::Object(places.collect()));
    }
    Ok(all.into())
}

/// Each flag that a help text lists, and whether it takes a value.
fn flags(help: &str) -> Value {
    let mut flags = Map::new();
    for line in help.lines().map(str::trim_start).filter(|line| line.starts_with('-')) {
        let usage = line.split("  ").next().unwrap_or_default();
        for flag in usage.split([' ', ',']).filter(|word| word.starts_with('-')) {
            flags.insert(flag.to_string(), usage.contains('<').into());
        }
    }
    flags.into()
}

/// Lists where `new` lacks something that `old` has. It may have more keys.
pub fn losses(path: &str, old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let of_key = |(key, old): (&String, &Value)| match new.get(key) {
                None => vec![format!("{path}/{key} is gone")],
                Some(Value::String(_)) if PROSE.contains(&key.as_str()) => Vec::new(),
                Some(Value::Number(_)) if is_place_of_fault(path, key) => Vec::new(),
                // There may be new warnings.
                Some(Value::Array(new)) if key == "diagnostics" => {
                    let mut new = new.clone();
                    let codes = old.as_array().into_iter().flatten().map(|found| &found["code"]);
                    new.retain(|found| codes.clone().any(|code| *code == found["code"]));
                    losses(&format!("{path}/{key}"), old, &new.into())
                }
                Some(new) => losses(&format!("{path}/{key}"), old, new),
            };
            old.iter().flat_map(of_key).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new).enumerate();
            pairs.flat_map(|(at, (old, new))| losses(&format!("{path}/{at}"), old, new)).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{path} was {old}, and is {new}")],
    }
}

/// A fault may be placed more exactly than at its motive.
fn is_place_of_fault(path: &str, key: &str) -> bool {
    ["line", "column"].contains(&key) && (path.contains("/faults/") || path.contains("/verdict/"))
}
