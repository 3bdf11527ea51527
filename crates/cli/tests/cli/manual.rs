//! The sessions in the pages on commands, debugging and balancing are what the commands print.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::folder::{Folder, Ran};

/// The name of each fenced block's kind, and its text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page);
    let page = fs::read_to_string(page).unwrap().replace("\r\n", "\n");
    let fenced = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.map(|(kind, text)| (kind.to_owned(), text.to_owned())).collect()
}

fn folder_of(page: &str) -> Folder {
    let folder = Folder::with(&[]);
    for (kind, text) in blocks(page) {
        kind.strip_prefix("npc file=").into_iter().for_each(|name| folder.write(name, &text));
    }
    folder
}

fn record(folder: &Folder, line: &str, calls: Vec<serde_json::Value>) {
    let mut drive = folder.start(line);
    calls.into_iter().for_each(|call| _ = drive.call(call));
    assert_eq!(drive.end(), 0);
}

fn check_sessions(page: &str, folder: &Folder) {
    let sessions = blocks(page).into_iter().filter(|(kind, _)| kind == "console");
    let sessions: String = sessions.map(|(_, text)| text).collect();
    assert!(!sessions.is_empty());
    for session in sessions.split("$ temperament ").skip(1) {
        let (line, shown) = session.split_once('\n').unwrap();
        let (line, file) = line.split_once(" >> ").map_or((line, None), |it| (it.0, Some(it.1)));
        let mut command = folder.command("");
        for (index, part) in line.split('"').enumerate() {
            command.args(if index % 2 == 1 {
                vec![part]
            } else {
                part.split_whitespace().collect()
            });
        }
        let Ran { out, err, .. } = command.output().unwrap().into();
        match file {
            Some(file) => folder.write(file, folder.read(file) + &out),
            None => assert!(out.trim() == shown.trim(), "{page}: `{line}` prints:\n{out}{err}"),
        }
    }
}

#[test]
fn commands() {
    let folder = folder_of("commands.md");
    folder.write("slow.npc", folder.read("mill.npc").replace("RATE = 10", "RATE = 7"));
    check_sessions("commands.md", &folder);
}

#[test]
fn debugging() {
    let folder = folder_of("debugging.md");
    let mut calls = vec![json!({"call": "spawn", "agent": 1, "archetype": "Wolf"})];
    for frame in 0..200 {
        calls.extend((frame == 30).then(|| json!({"call": "emit", "agent": 1, "event": "bitten"})));
        calls.push(json!({"call": "decide", "agent": 1}));
        calls.push(json!({"call": "advance", "seconds": 0.1}));
    }
    record(&folder, "drive wolf.npc --seed 7 --record game.jsonl", calls);
    check_sessions("debugging.md", &folder);
}

#[test]
fn balancing() {
    let (folder, mut calls) = (folder_of("balancing.md"), Vec::new());
    for second in 0..=12 {
        for (agent, damage) in
            [(1, 8), (2, 12), (3, 16)].into_iter().filter(|it| it.1 * second < 100)
        {
            let (health, items) = (100 - damage * second, json!([{"id": 9, "distance": 15}]));
            if second == 0 {
                calls.push(json!({"call": "spawn", "agent": agent, "archetype": "Soldier"}));
                calls.push(
                    json!({"call": "see", "agent": agent, "sense": "enemies", "items": items}),
                );
            } else {
                calls.push(
                    json!({"call": "emit", "agent": agent, "event": "hit", "amount": damage}),
                );
            }
            calls.push(json!({"call": "set", "agent": agent, "name": "health", "value": health}));
            calls.push(json!({"call": "decide", "agent": agent}));
        }
        calls.push(json!({"call": "advance", "seconds": 1}));
    }
    record(&folder, "drive soldier.npc --record battle.jsonl", calls);
    folder.write("fixed.npc", folder.read("soldier.npc").replace("leak 8", "leak 1"));
    check_sessions("balancing.md", &folder);
}
