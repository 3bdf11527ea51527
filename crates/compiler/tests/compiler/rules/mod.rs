//! The warnings, the ranges behind them, and the catalogue.

mod allow;
mod catalogue;
mod choices;
mod faults;
mod heirs;
mod hover;
mod size;
mod tanks;
mod writing;

use temperament_compiler::{Findings, MemoryFiles, Workspace};

/// In a file of its own that isn't checked, so that no test need use all of it.
const VOCABULARY: &str = "
enum Place { home, forge }
input health: 0..100
input reach: 0..
input place: Place
input armed: bool
input position: point
sense foes { distance: 0.., threat: 0..100, angry: bool, position: point }
event bitten, fed
action a, b, c, hit(foes)
";

/// Checks `checked`, among `files`.
fn check(files: &[(&str, &str)], checked: &[&str]) -> Findings {
    let files = MemoryFiles::from_iter(files.iter().copied());
    Workspace::new(&files).check(&checked.iter().map(Into::into).collect::<Vec<_>>())
}

fn check_program(text: &str) -> Findings {
    let main = format!("import \"words.npc\"\n{text}");
    check(&[("main.npc", &main), ("words.npc", VOCABULARY)], &["main.npc"])
}

/// Each as `code: message`.
fn said(findings: &Findings) -> Vec<String> {
    findings.diagnostics.iter().map(|it| format!("{}: {}", it.code, it.message)).collect()
}

/// The program gets exactly these findings, each starting as given.
#[track_caller]
fn program(text: &str, expected: &[&str]) {
    let said = said(&check_program(text));
    let agrees = said.len() == expected.len()
        && said.iter().zip(expected).all(|(said, expected)| said.starts_with(expected));
    assert!(agrees, "{text}\nsaid {said:#?}\nexpected {expected:#?}");
}

/// The same for the lines of one archetype.
#[track_caller]
fn archetype(lines: &str, expected: &[&str]) {
    program(&format!("archetype Wolf {{\n{lines}\n}}"), expected);
}

/// The same for the lines of one motive, with `e` for a foe.
#[track_caller]
fn motive(lines: &str, expected: &[&str]) {
    archetype(&format!("motive hit for e in foes {{ {lines} }}\ndecide best {{ hit }}"), expected);
}
