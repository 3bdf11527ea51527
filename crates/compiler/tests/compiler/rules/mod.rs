//! The warnings, the ranges behind them, and the catalogue.

mod allow;
mod casts;
mod catalogue;
mod choices;
mod dynamics;
mod faults;
mod heirs;
mod hover;
mod jobs;
mod size;
mod slips;
mod tanks;
mod together;
mod units;
mod writing;

use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::{
    Diagnostic, Findings, MemoryFiles, Options, Workspace, compile, proposal,
};

/// In a file of its own that isn't checked, so that no test need use all of it.
const VOCABULARY: &str = "
enum Place { home, forge }
input health: 0..100
input reach: 0..
input place: Place
input armed: bool
input position: point
sense foes { distance: 0.., threat: 0..100, angry: bool, position: point }
sense pals { distance: 0.., seen: bool, range: 0.. = 99 }
enum Slot { melee, flank }
event bitten, fed, spotted(foes), greeted(pals)
action a, b, c, hit(foes), pair(foes, foes), walk(foes), go(point), visit(Place)
";

/// Checks `checked`, among `files`.
fn check(files: &[(&str, &str)], checked: &[&str]) -> Findings {
    let files = MemoryFiles::from_iter(files.iter().copied());
    let findings =
        Workspace::new(&files).check(&checked.iter().map(Into::into).collect::<Vec<_>>());
    suggestions_compile(&files, &findings, checked[0]);
    findings
}

/// Every warning of every test comes through here, so whatever one says to type is tried.
fn suggestions_compile(files: &MemoryFiles, findings: &Findings, root: &str) {
    for warning in findings.diagnostics.iter().filter(|it| !it.is_error()) {
        let source = &findings.sources[warning.span.file];
        for edited in suggestions(&source.text, warning) {
            let mut files = files.clone();
            files.insert(&source.path, edited.as_str());
            let options = Options { tests: true, ..Options::default() };
            let errors = compile(root.as_ref(), &files, options).diagnostics;
            assert!(errors.is_empty(), "{:?} leads to\n{edited}\n{errors:#?}", warning.help);
        }
    }
}

/// The text after each thing that the warning says to do.
fn suggestions(text: &str, warning: &Diagnostic) -> Vec<String> {
    let help = warning.help.as_deref().expect("each warning says what to do");
    let before = &text[..warning.span.range().start];
    let after = &text[warning.span.range().end..];
    let own = &text[warning.span.range()];
    let quoted = |words: &str| Some(help.split_once(words)?.1.split_once('`')?.0);
    let mut all: Vec<String> =
        proposal(warning).map(|it| format!("{before}{it}{after}")).into_iter().collect();
    if !warning.fix.is_empty() {
        all.push(apply_fixes(warning.span.file, text, std::slice::from_ref(warning)).0);
    }
    let replacement = match warning.code {
        "always-beaten" => quoted("write `"),
        "endless-hold" | "endless-stage" => quoted("as in `").or(quoted("wait for `")),
        _ => None,
    };
    all.extend(replacement.map(|it| format!("{before}{it}{after}")));
    let adds_a_line =
        ["dithering-guard", "empty-sense", "endless-hold", "endless-stage", "unstarted-cooldown"];
    let line = quoted("add `").filter(|_| adds_a_line.contains(&warning.code));
    all.extend(line.map(|it| format!("{before}{own}, {it}{after}")));
    let adds_to_motive = ["unsensed-item", "empty-argument", "same-item", "endless-claim"];
    if let Some(line) = quoted("add `").filter(|_| adds_to_motive.contains(&warning.code)) {
        let motive = before.rfind("motive ").unwrap();
        let mut depth = 0;
        let closes = |c: char| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == '}' && depth == 0
        };
        let (start, end) = text.split_at(motive + text[motive..].find(closes).unwrap());
        all.push(format!("{start}\n{line}\n{end}"));
    }
    if warning.code == "skipped-walk" {
        let start = text[..warning.span.range().end].rfind("stage ").unwrap();
        all.push(format!("{}{}\n{}", &text[..start], quoted("as in `").unwrap(), &text[start..]));
    }
    all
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

/// What the program's only warning says to do.
#[track_caller]
fn help(text: &str) -> String {
    let findings = check_program(text);
    assert_eq!(findings.diagnostics.len(), 1, "{:#?}", said(&findings));
    findings.diagnostics[0].help.clone().unwrap()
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
