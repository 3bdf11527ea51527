#![expect(clippy::disallowed_methods, reason = "these tests read the repository")]

use super::{check, said};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};
use temperament_compiler::rules::{self, Example};
use temperament_compiler::{Files, MemoryFiles, Severity, Workspace};

/// Finds a file in any case, as Windows does.
struct Caseless(MemoryFiles);

impl Files for Caseless {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(&self.identity(path)?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.0.list(folder)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.as_os_str().to_ascii_lowercase().into())
    }
}

fn codes(code: &str, example: &Example) -> BTreeSet<(&'static str, Severity)> {
    let files: MemoryFiles = match example {
        Example::Text(text) => [("main.npc", *text)].into_iter().collect(),
        Example::Files(files) => files.iter().copied().collect(),
        Example::Made(_, make) => make().map(|bytes| ("main.npc", bytes)).into_iter().collect(),
        _ => panic!("a new kind of example"),
    };
    if let Ok(json) = files.read("game.json".as_ref()) {
        let compilation =
            temperament_compiler::compile("main.npc".as_ref(), &files, Default::default());
        let found =
            temperament_compiler::contract::Contract::from_json(&json).unwrap().check(&compilation);
        return found
            .iter()
            .chain(&compilation.diagnostics)
            .map(|it| (it.code, it.severity))
            .collect();
    }
    let findings = match code {
        "miscased-path" => Workspace::new(&Caseless(files)).check(&["main.npc".into()]),
        _ => Workspace::new(&files).check(&["main.npc".into()]),
    };
    if let Example::Text(text) = example {
        super::suggestions_compile(
            &[("main.npc", *text)].into_iter().collect(),
            &findings,
            "main.npc",
        );
    }
    findings.diagnostics.iter().map(|it| (it.code, it.severity)).collect()
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files_in(&path, extension));
        } else if path.extension().is_some_and(|it| it == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn each_bad_example_gets_its_code_and_each_good_one_none() {
    let mut wrong = Vec::new();
    for entry in rules::catalogue() {
        let mut bad = codes(entry.code, &entry.bad);
        let good = codes(entry.code, &entry.good);
        // That one comes only after others.
        bad.retain(|it| entry.code != "too-many-errors" || it.0 == entry.code);
        if bad != BTreeSet::from([(entry.code, entry.severity)]) || !good.is_empty() {
            wrong.push(format!("{}: bad gets {bad:?}, good gets {good:?}", entry.code));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn codes_are_distinct_and_near_misses_are_found() {
    let codes: BTreeSet<_> = rules::catalogue().map(|entry| entry.code).collect();
    assert_eq!(codes.len(), rules::catalogue().count());
    assert_eq!(rules::nearest("impossible_guard"), Some("impossible-guard"));
    assert_eq!(rules::nearest("unused-tank"), Some("unused"));
    assert_eq!(rules::nearest("banana"), None);
}

#[test]
fn the_manual_is_current() {
    let path = root().join("docs/rules.md");
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&path, rules::manual()).unwrap();
    }
    let on_disk = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(on_disk == rules::manual(), "docs/rules.md is stale: run this test with UPDATE=1");
}

#[test]
fn the_behaviors_and_the_cases_get_no_warning() {
    let behaviors = files_in(&root().join("behaviors"), "npc");
    let sheets = files_in(&root().join("behaviors"), "csv");
    let files: MemoryFiles =
        behaviors.iter().chain(&sheets).map(|it| (it.clone(), fs::read(it).unwrap())).collect();
    assert_eq!(said(&Workspace::new(&files).check(&behaviors)), [""; 0]);

    let paths = files_in(&root().join("tests/cases"), "npc");
    assert!(paths.len() >= 8);
    for path in paths {
        let findings = check(&[("case.npc", &fs::read_to_string(&path).unwrap())], &["case.npc"]);
        assert_eq!(said(&findings), [""; 0], "in {}", path.display());
    }
}
