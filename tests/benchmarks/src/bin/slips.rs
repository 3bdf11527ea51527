//! How many of the commonest slips `check` reports. Each kind is planted, one slip at a time, at
//! every place in `behaviors/` where it can go.
//!
//! Arguments name the kinds to plant, by any word of theirs; `--misses` lists what got through.

use std::collections::BTreeSet;
use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use temperament_compiler::syntax::ast::{
    Cast, CastRows, Declaration, ExprKind, Number, Operator, Unit,
};
use temperament_compiler::syntax::keywords::Place;
use temperament_compiler::{Diagnostic, FileId, MemoryFiles, Options, Source, Workspace, proposal};

/// Text to put in place of some bytes.
type Slip = (Range<usize>, String);
type Kind = (&'static str, fn(&Source) -> Vec<Slip>);

const KINDS: [Kind; 7] = [
    ("a dropped %", dropped_percent),
    ("an added %", added_percent),
    ("a dropped unit", dropped_unit),
    ("real hours", real_hours),
    ("a misspelt name", misspelt_name),
    ("a swapped range", swapped_range),
    ("a tenfold number", tenfold),
];

#[derive(Clone, Copy, Default)]
struct Score {
    reported: usize,
    planted: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, wanted): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../behaviors");
    let mut sources = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        sources.push(Source::behavior(
            FileId(1),
            entry.file_name().into(),
            &std::fs::read(entry.path())?,
        ));
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    let files: MemoryFiles = sources.iter().map(|it| (it.path.clone(), it.text.clone())).collect();
    // The sheets are read with the rest, but get no slips.
    sources.retain(|it| is_behavior(&it.path));

    println!("| Slip | Outside tests | In tests | All |\n|---|---|---|---|");
    for (name, slips) in KINDS {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.contains(word.as_str())) {
            continue;
        }
        let mut scores = [Score::default(); 2];
        for source in &sources {
            let checked = programs_with(&files, &source.path);
            assert!(
                !reports(&files, &checked),
                "{} has findings of its own",
                source.path.display()
            );
            for (range, text) in slips(source) {
                let mut edited = source.text.clone();
                edited.replace_range(range.clone(), &text);
                let mut files = files.clone();
                files.insert(&source.path, edited);
                let is_reported = reports(&files, &checked);
                let score = &mut scores[usize::from(is_in_test(source, range.start))];
                score.planted += 1;
                score.reported += usize::from(is_reported);
                if !is_reported && flags.iter().any(|it| it == "--misses") {
                    let line = source.position(range.start as u32).line;
                    let code = source.text[source.line_range(line)].trim();
                    eprintln!(
                        "{}:{line}: `{text}` for `{}` in: {code}",
                        source.path.display(),
                        &source.text[range]
                    );
                }
            }
        }
        let [outside, inside] = scores;
        let all = Score {
            reported: outside.reported + inside.reported,
            planted: outside.planted + inside.planted,
        };
        println!("| {name} | {outside} | {inside} | {all} |");
    }
    Ok(())
}

fn is_behavior(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "npc")
}

/// The file, and the roots that import it. The folder's other programs can't be affected.
fn programs_with(files: &MemoryFiles, path: &Path) -> Vec<PathBuf> {
    let mut workspace = Workspace::new(files);
    let behaviors: Vec<_> = files.paths().into_iter().filter(|it| is_behavior(it)).collect();
    let mut paths = workspace.roots(&behaviors);
    paths.retain(|root| workspace.compile(root, Options::default()).reads.files.contains(path));
    paths.push(path.to_owned());
    paths
}

/// Panics if a warning says to type something that doesn't compile.
fn reports(files: &MemoryFiles, paths: &[PathBuf]) -> bool {
    let findings = Workspace::new(files).check(paths);
    for warning in findings.diagnostics.iter().filter(|it| !it.is_error()) {
        let Some(text) = proposal(warning) else { continue };
        let source = &findings.sources[warning.span.file];
        let mut edited = source.text.clone();
        edited.replace_range(warning.span.range(), text);
        let mut files = files.clone();
        files.insert(&source.path, edited);
        let errors = Workspace::new(&files).check(paths).diagnostics;
        assert!(!errors.iter().any(Diagnostic::is_error), "{warning:#?} leads to {errors:#?}");
    }
    !findings.diagnostics.is_empty()
}

fn is_in_test(source: &Source, offset: usize) -> bool {
    let mut declarations = source.ast.declarations.iter();
    declarations.any(|it| {
        matches!(it.kind, Declaration::Test(_) | Declaration::Scene(_))
            && it.span.range().contains(&offset)
    })
}

/// Every literal but zero, which no slip changes.
fn literals(source: &Source) -> impl Iterator<Item = (Range<usize>, &str, Unit)> {
    let all = source.ast.exprs.iter().filter_map(|expr| match expr.kind {
        ExprKind::Number(Number { value, unit, .. }) if value != 0.0 => {
            Some((expr.span.range(), &source.text[expr.span.range()], unit))
        }
        _ => None,
    });
    // The `h` of `per h` is one too.
    all.filter(|it| it.1.starts_with(|c: char| c.is_ascii_digit()))
}

/// `1.5` and `h`; `22` and `:00`.
fn split(literal: &str) -> (&str, &str) {
    literal
        .split_at(literal.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(literal.len()))
}

fn dropped_percent(source: &Source) -> Vec<Slip> {
    let percentages = literals(source).filter(|it| it.2 == Unit::Percent);
    percentages.map(|(range, text, _)| (range, split(text).0.to_owned())).collect()
}

fn added_percent(source: &Source) -> Vec<Slip> {
    let bare = literals(source).filter(|it| it.2 == Unit::Plain);
    bare.map(|(range, text, _)| (range, format!("{text}%"))).collect()
}

fn dropped_unit(source: &Source) -> Vec<Slip> {
    let times = literals(source)
        .filter(|it| matches!(it.2, Unit::Duration | Unit::GameDuration | Unit::TimeOfDay));
    let mut slips: Vec<Slip> =
        times.map(|(range, text, _)| (range, split(text).0.to_owned())).collect();
    for expr in &source.ast.exprs {
        if let ExprKind::Chain(_, links) = &expr.kind {
            let rates = links.iter().filter(|link| link.operator == Operator::Per);
            slips.extend(
                rates.map(|it| (it.span.to(source.ast[it.operand].span).range(), String::new())),
            );
        }
    }
    slips
}

/// `8h` for `8gh`, and `per h` for `per gh`.
fn real_hours(source: &Source) -> Vec<Slip> {
    let numbers = source.ast.exprs.iter().filter(|it| matches!(it.kind, ExprKind::Number(_)));
    let slip = |range: Range<usize>| {
        let digits = source.text[range.clone()].strip_suffix("gh")?;
        Some((range, format!("{digits}h")))
    };
    numbers.filter_map(|it| slip(it.span.range())).collect()
}

/// A longer name loses its middle letter, and a short one has its last letter doubled.
fn misspelt_name(source: &Source) -> Vec<Slip> {
    use Place::*;
    let places = [File, Archetype, Motive, Stage, Tank, Window, Group, Test, Reaction, Function];
    let mut keywords: BTreeSet<&str> =
        places.iter().flat_map(|it| it.keywords()).map(|it| it.word).collect();
    let others = "and or not if then else for in where per true false extends by until every after \
                  within choice nothing none never from mean weighted number bool s h gh gmin as to up each \
                  before of cases average over seeds doing";
    keywords.extend(others.split_whitespace());

    let code = code(source);
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let names = words.filter(|it| it.starts_with(char::is_alphabetic) && !keywords.contains(it));
    let misspell = |name: &str| {
        let start = name.as_ptr() as usize - code.as_ptr() as usize;
        let mut letters: Vec<char> = name.chars().collect();
        match letters.len() {
            length @ 4.. => _ = letters.remove(length / 2),
            length => letters.push(letters[length - 1]),
        }
        (start..start + name.len(), letters.into_iter().collect())
    };
    names.map(misspell).collect()
}

/// `0..100` becomes `100..0`, and `0..` becomes `..0`.
fn swapped_range(source: &Source) -> Vec<Slip> {
    let spans = || source.ast.exprs.iter().map(|expr| expr.span.range());
    let swap = |(dots, _): (usize, &str)| {
        let start = spans().filter(|it| it.end == dots).map(|it| it.start).min().unwrap_or(dots);
        let end =
            spans().filter(|it| it.start == dots + 2).map(|it| it.end).max().unwrap_or(dots + 2);
        (start..end, format!("{}..{}", &source.text[dots + 2..end], &source.text[start..dots]))
    };
    code(source).match_indices("..").map(swap).collect()
}

fn tenfold(source: &Source) -> Vec<Slip> {
    let multiply = |(range, text, _): (_, &str, _)| {
        let (digits, unit) = split(text);
        Some((range, format!("{}{unit}", format!("{digits}e1").parse::<f64>().ok()?)))
    };
    literals(source).filter(|it| it.2 != Unit::TimeOfDay).filter_map(multiply).collect()
}

/// The text, with spaces in place of its comments and quotations.
fn code(source: &Source) -> String {
    let mut code = source.text.clone();
    let quoted = source.ast.declarations.iter().filter_map(|it| match &it.kind {
        Declaration::Import(path) | Declaration::Cast(Cast { rows: CastRows::From(path), .. }) => {
            Some(path.span)
        }
        Declaration::Test(test) => Some(test.name.span),
        _ => None,
    });
    for span in source.ast.comments.iter().map(|it| it.span).chain(quoted) {
        code.replace_range(span.range(), &" ".repeat(span.range().len()));
    }
    code
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Score { planted: 0, .. } => write!(f, "none planted"),
            Score { reported, planted } => {
                write!(f, "{reported} of {planted} ({}%)", 100 * reported / planted)
            }
        }
    }
}
