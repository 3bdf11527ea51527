//! Whatever an error says to type must put that error right.

use crate::annotated::{behaviors, files};
use std::path::{Path, PathBuf};
use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::rules::{Example, catalogue};
use temperament_compiler::syntax::ast::Declaration;
use temperament_compiler::{
    Diagnostic, Files, MemoryFiles, Options, Severity, Source, Span, Workspace, proposal,
};

/// These say what to put in the error's own place. Other errors' help only gives an example.
const IN_PLACE: [&str; 8] = [
    "type-mismatch",
    "missing-unit",
    "ambiguous-name",
    "bad-unit",
    "bad-number",
    "decimal-comma",
    "reserved-word",
    "wrong-kind",
];
const LEADS: [&str; 8] = [
    "write `",
    "compare it, as in `",
    "compare that, as in `",
    "its fields, as in `",
    "a variant, as in `",
    "say which, as in `",
    "time of day, as in `",
    "how much, as in `",
];

/// Errors of the annotated cases that are there to hide a second mistake, or happen to.
const HIDING: [&str; 5] =
    ["`rocket hot`", "`hungr`", "`Best`", "named `fle`", "`<` needs a number"];

/// Each error, with the file that it is in.
fn errors(files: &MemoryFiles) -> Vec<(Diagnostic, PathBuf, Vec<String>)> {
    let mut workspace = Workspace::new(files);
    let mut all = Vec::new();
    for root in workspace.roots(&behaviors(files)) {
        let compilation = workspace.compile(&root, Options { tests: true, ..Options::default() });
        for error in &compilation.diagnostics {
            let source = &compilation.sources[error.span.file];
            all.push((error.clone(), source.path.clone(), advice(error, source)));
        }
    }
    all
}

/// The file's text after each thing that the error suggests.
fn advice(error: &Diagnostic, source: &Source) -> Vec<String> {
    let edit = |span: Span, text: &str| {
        let mut edited = source.text.clone();
        let follows_per = source.text[..span.range().start].ends_with("per ");
        let text = text.strip_prefix("per ").filter(|_| follows_per).unwrap_or(text);
        edited.replace_range(span.range(), text);
        edited
    };
    if !error.fix.is_empty() {
        return vec![apply_fixes(source.id, &source.text, std::slice::from_ref(error)).0];
    }
    if let Some(text) = proposal(error) {
        return vec![edit(error.span, text)];
    }
    let help = error.help.as_deref().unwrap_or_default();
    let quoted = |lead: &str| {
        Some(help.split_once(lead)?.1.split_once('`')?.0).filter(|text| !text.contains('…'))
    };
    if let Some(line) = quoted("declare it with `").or(quoted("declare `")) {
        let is_top = ["input", "event", "action"].iter().any(|word| line.starts_with(word));
        let lines = source.ast.declarations.iter();
        let mut around = lines.filter(|it| matches!(it.kind, Declaration::Archetype(_)));
        let at = match around.find(|it| it.span.contains(error.span)) {
            Some(archetype) if !is_top => archetype.span.end - 1,
            _ if is_top && source.path.extension().unwrap() == "npc" => source.text.len() as u32,
            _ => return Vec::new(),
        };
        return vec![edit(Span { start: at, end: at, ..error.span }, &format!("\n{line}\n"))];
    }
    let texts = LEADS
        .iter()
        .filter_map(|lead| quoted(lead))
        .filter(|_| IN_PLACE.contains(&error.code) && !help.ends_with("parentheses"));
    // These show a form, with names of their own.
    let is_form =
        |text: &&str| ["(x, y)", "decide", "expect ", "assume "].iter().any(|it| text.contains(it));
    texts.filter(|text| !is_form(text)).map(|text| edit(error.span, text)).collect()
}

/// Follows each piece of advice alone. Gives how many there were, and those after which the
/// errors are not fewer: the one that was put right must not make way for another.
fn follow(files: &MemoryFiles) -> (usize, Vec<String>) {
    let before = errors(files);
    let mut count = 0;
    let mut wrong = Vec::new();
    for (error, path, texts) in &before {
        for text in texts {
            let mut edited = files.clone();
            edited.insert(path, text.as_str());
            let after = errors(&edited);
            count += 1;
            if after.len() >= before.len() && !HIDING.iter().any(|it| error.message.contains(it)) {
                let old = String::from_utf8(files.read(path).unwrap()).unwrap();
                let line = text.lines().find(|line| !old.lines().any(|it| it == *line));
                let is_new =
                    |it: &&Diagnostic| before.iter().all(|old| old.0.message != it.message);
                let new: Vec<_> =
                    after.iter().map(|it| &it.0).filter(is_new).map(|it| &it.message).collect();
                wrong.push(format!("{}; {:?}: {line:?} gets {new:?}", error.message, error.help));
            }
        }
    }
    (count, wrong)
}

fn follow_all(cases: impl Iterator<Item = MemoryFiles>, least: usize) {
    let (counts, wrong): (Vec<_>, Vec<_>) = cases.map(|files| follow(&files)).unzip();
    assert!(wrong.concat().is_empty(), "{:#?}", wrong.concat());
    assert!(counts.iter().sum::<usize>() >= least, "{counts:?}");
}

#[test]
fn in_the_manuals_examples() {
    let errors = catalogue().filter(|entry| entry.severity == Severity::Error);
    let texts =
        errors.filter_map(|it| if let Example::Text(text) = it.bad { Some(text) } else { None });
    follow_all(texts.map(files), 10);
}

#[test]
#[expect(clippy::disallowed_methods, reason = "this reads the other tests' cases")]
fn in_the_annotated_cases() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compiler/errors");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases = paths.filter(|path| path.extension().is_some_and(|it| it == "npc"));
    follow_all(cases.map(|path| files(&std::fs::read_to_string(path).unwrap())), 60);
}

const WORDS: &str = "
enum Place { home, forge }
enum Errand { home, shop }
const reach = 2
input n
input b: bool
input p: point
input place: Place
sense foes { near: bool, distance }
event hit
action go, bite(foes)
";

/// Each has one mistake, so that following its advice must leave none.
#[test]
fn for_a_value_of_any_type_in_any_place() {
    let values = ["n", "b", "p", "place", "e", "25%", "n + 1", "p + p", "if b then n else 1"];
    let places = [
        "when #",
        "when b == (#)",
        "when b and #",
        "term #",
        "term (#) * 2",
        "term 1 - (#)",
        "when place == (#)",
        "cooldown #",
        "do zap(#)",
    ];
    let lines = values.iter().flat_map(|value| {
        let bare = if value.contains(' ') { "(#)" } else { "#" };
        places.map(|place| {
            place
                .replace("(#)", if place.contains("zap") { "(#)" } else { bare })
                .replace('#', value)
        })
    });
    let motives = lines.map(|line| format!("motive bite for e in foes {{ {line} }}"));
    let others = [
        "trait g: bool = 25%",
        "let a = rech",
        "let a = hit",
        "tank t { leak b }",
        "trait g = rech",
        "tank t { start rech }",
        "tank t { leak 2 * 3 }",
        "tank t { fill 2s }",
        "tank t\nrain {\n| | t | Joy |\n| hit | 1% | 2% |\n}",
        "tank t\nrain {\n| | t |\n| Rocket hit | 1% |\n}",
    ];
    let all = motives.chain(others.map(String::from));
    follow_all(all.map(|line| files(&format!("{WORDS}archetype A {{\n{line}\n}}"))), 50);
}

#[test]
fn for_habits_from_other_languages() {
    let lines = [
        "when n > 1 && b",
        "when !b || b",
        "when n = 1",
        "when n <> 1",
        "when n ≥ 1",
        "term n ** 2",
        "term .5",
        "term 5.",
        "term 1,5",
        "term 1,500",
        "term –1",
        "term 2 × n",
        "term 70 %",
        "term: n",
        "term n;",
        "term n # why",
        "term n /* why */",
        "hold 5 s",
        "hold 5sec",
        "hold 5m",
        "hold 2d",
        "term 5f",
        "drain t by 2/s",
        "drain t by 2 per second",
        "drain t by 2 per day",
        "wehn b",
        "if b",
        "term re\u{200B}ach",
    ];
    let whole =
        |line| files(&format!("{WORDS}archetype A {{\ntank t\nmotive go {{\n{line}\n}}\n}}"));
    follow_all(lines.into_iter().map(whole), lines.len());
}

#[test]
fn for_a_slip_in_any_word_of_a_real_file() {
    let text = include_str!("../../../../tests/cases/beast.npc");
    let pieces: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_word = |piece: &str| piece.len() > 4 && piece.starts_with(char::is_alphabetic);
    let slips = (0..pieces.len()).filter(|&at| is_word(pieces[at])).map(|at| {
        let (start, rest) = pieces[at].split_at(2);
        files(&[&pieces[..at].concat(), start, "q", rest, &pieces[at + 1..].concat()].concat())
    });
    follow_all(slips, 60);
}

fn only_help(text: &str) -> String {
    let errors = errors(&files(text));
    let [(error, ..)] = &errors[..] else { panic!("{errors:?}") };
    error.help.clone().unwrap()
}

#[test]
fn help_names_what_was_meant() {
    let pet = |heading: &str, cell: &str| {
        format!(
            "event feed\narchetype A {{\ntrait age\ntank joy\nrain {{\n| | {heading} |\n| Feed | {cell} |\n}}\n}}"
        )
    };
    let night = "archetype A {\nwindow night { from 22:00, to 06:00 }\nlet a = nite\n}";
    for (text, help) in [
        ("archetype A { let a = fear }\narchetype B extends A { tank fear }", "`B` has one"),
        ("test \"t\" { 곕빔띰 }", "start the line with one of"),
        (night, "did you mean `night`?"),
        ("archetype A { trait g: bool = 25% }", "write `true` or `false`; for odds"),
        ("input size\nconst a = sise", "declare it with `const sise = …`"),
        (&pet("Joy", "—"), "leave the cell empty"),
        (&pet("Joy", "--"), "leave the cell empty"),
        (&pet("Hunger!", "1%"), "write the tank's name here"),
        (&pet("If", "1%"), "write the tank's name here"),
        (&pet("Age", "1%"), "`age` is a trait"),
    ] {
        assert!(only_help(text).starts_with(help), "{text}: {}", only_help(text));
    }
    follow_all([files(&pet("Joy", "—"))].into_iter(), 1);
}
