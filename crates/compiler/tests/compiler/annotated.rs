//! Source files that carry their expected findings as comments.
//!
//! ```text
//! //// wolf.npc
//! valve feer = 50%
//! //    ^^^^ error[unknown-name] did you mean `fear`?
//! ```
//!
//! A line of four slashes starts a file, and the files are checked together as a folder would be.
//! The carets stand under the finding's first line, from the third column on. Any text after the
//! code must be part of the message or the help. A missing finding fails, and so does an
//! unannounced one.

use std::path::PathBuf;
use temperament_compiler::{Diagnostic, MemoryFiles, Severity, Sources, Workspace};

struct Expected<'t> {
    path: PathBuf,
    line: u32,
    /// The comment, up to the end of the code.
    mark: &'t str,
    words: &'t str,
}

/// Panics unless the findings that are at least this severe are exactly those announced.
pub fn verify(text: &str, least: Severity) {
    let (files, mut expected) = split(text);
    let findings = Workspace::new(&files).check(&behaviors(&files));
    let mut problems = Vec::new();
    for finding in findings.diagnostics.iter().filter(|it| it.severity <= least) {
        let source = &findings.sources[finding.span.file];
        let (line, mark) =
            (source.position(finding.span.start).line, mark(&findings.sources, finding));
        let said = format!("{}; {}", finding.message, finding.help.as_deref().unwrap_or("NO HELP"));
        let announces = |it: &Expected| {
            (&it.path, it.line, it.mark) == (&source.path, line, &mark) && said.contains(it.words)
        };
        match expected.iter().position(announces).filter(|_| finding.help.is_some()) {
            Some(index) => _ = expected.remove(index),
            None => {
                let code = &source.text[source.line_range(line)];
                problems.push(format!(
                    "unannounced in {}:\n{code}\n{mark} {said}",
                    source.path.display()
                ));
            }
        }
    }
    for Expected { path, line, mark, words } in expected {
        problems.push(format!("missing at {}:{line}:\n{mark} {words}", path.display()));
    }
    assert!(problems.is_empty(), "\n{}\n", problems.join("\n\n"));
}

/// The files of a case, without their annotations.
pub fn files(text: &str) -> MemoryFiles {
    split(text).0
}

pub fn behaviors(files: &MemoryFiles) -> Vec<PathBuf> {
    files.paths().into_iter().filter(|it| it.extension().is_some_and(|it| it == "npc")).collect()
}

fn split(text: &str) -> (MemoryFiles, Vec<Expected<'_>>) {
    let mut files: Vec<(PathBuf, Vec<&str>)> = vec![("main.npc".into(), Vec::new())];
    let mut expected = Vec::new();
    for line in text.lines() {
        let last = files.len() - 1;
        let is_mark =
            line.strip_prefix("//").is_some_and(|rest| rest.trim_start().starts_with('^'));
        if let Some(path) = line.strip_prefix("//// ") {
            files.push((path.into(), Vec::new()));
        } else if let Some(end) = line.find(']').filter(|_| is_mark) {
            let (path, lines) = &files[last];
            let (mark, words) = (&line[..=end], line[end + 1..].trim());
            expected.push(Expected { path: path.clone(), line: lines.len() as u32, mark, words });
        } else {
            files[last].1.push(line);
        }
    }
    let written = files.into_iter().filter(|(_, lines)| !lines.is_empty());
    (written.map(|(path, lines)| (path, lines.join("\n") + "\n")).collect(), expected)
}

fn mark(sources: &Sources, finding: &Diagnostic) -> String {
    let start = sources.position(finding.span).column as usize - 1;
    let end = start + sources.text(finding.span).lines().next().unwrap_or("").chars().count();
    let (indent, carets) = (start.saturating_sub(2), end.saturating_sub(start.max(2)).max(1));
    format!("//{}{} {}[{}]", " ".repeat(indent), "^".repeat(carets), finding.severity, finding.code)
}

#[test]
#[should_panic(expected = "unannounced")]
fn an_unannounced_finding_fails() {
    verify("const a = b", Severity::Error);
}

#[test]
#[should_panic(expected = "missing")]
fn a_missing_finding_fails() {
    verify("const a = 1\n//        ^ error[unknown-name]", Severity::Error);
}
