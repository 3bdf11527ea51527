//! Errors and warnings, in each format that `check` offers.

use miette::{GraphicalReportHandler, GraphicalTheme, ThemeCharacters, ThemeStyles};
use serde::Serialize;
use temperament::{Diagnostic, Severity};
use temperament_compiler::{self as compiler, Sources};
use temperament_runtime::text;
use temperament_runtime::text::harmless;

use crate::output::{BAD, DIM, GOOD, Out, PLAIN, WARN};

/// The most findings that are drawn with their source. The other formats give all.
const MOST_DRAWN: usize = 50;
/// The most warnings under the results of a test, which must stay in sight.
const MOST_LISTED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its source line and help
    Human,
    /// One line for each finding
    Short,
    /// One JSON object
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub fn located(found: &[compiler::Diagnostic], sources: &Sources) -> Vec<Diagnostic> {
    found.iter().map(|found| Diagnostic::new(found, sources)).collect()
}

pub fn print(out: &mut Out, format: Format, findings: &[Diagnostic]) {
    match format {
        Format::Human => draw(out, findings),
        Format::Short => findings.iter().for_each(|finding| _ = out.line(PLAIN, short(finding))),
        Format::Json => _ = out.raw(json(findings)).end_line(),
        Format::Github => findings.iter().for_each(|it| _ = out.raw(annotation(it)).end_line()),
    }
}

/// Draws the errors that stop a command, and counts them.
pub fn print_errors(out: &mut Out, found: &[compiler::Diagnostic], sources: &Sources) {
    let findings = located(found, sources);
    draw(out, &findings);
    print_count(out, &findings).end_line();
}

/// Follows a command's own results, with a line for each of the first few.
pub fn print_warnings(out: &mut Out, warnings: &[Diagnostic]) {
    if !warnings.is_empty() {
        out.end_line();
    }
    warnings.iter().take(MOST_LISTED).for_each(|warning| _ = out.line(WARN, short(warning)));
    if let Some(more @ 1..) = warnings.len().checked_sub(MOST_LISTED) {
        out.line(DIM, format_args!("{more} more not shown; `check` shows them"));
    }
}

/// `2 errors, 1 warning`.
pub fn print_count<'a>(out: &'a mut Out, findings: &[Diagnostic]) -> &'a mut Out {
    let errors = findings.iter().filter(|it| it.severity == Severity::Error).count();
    match (errors, findings.len() - errors) {
        (0, 0) => out.text(GOOD, "no problems"),
        (0, warnings) => out.text(WARN, text::count(warnings, "warning")),
        (_, 0) => out.text(BAD, text::count(errors, "error")),
        (_, warnings) => {
            out.text(BAD, text::count(errors, "error")).raw(", ");
            out.text(WARN, text::count(warnings, "warning"))
        }
    }
}

fn draw(out: &mut Out, findings: &[Diagnostic]) {
    let styles = if out.has_color() { ThemeStyles::ansi() } else { ThemeStyles::none() };
    let theme = GraphicalTheme { characters: ThemeCharacters::unicode(), styles };
    // Unwrapped, a message can be searched for and a path clicked.
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    // Where there are too many to draw, errors come before warnings.
    let mut drawn: Vec<_> = findings.iter().collect();
    if drawn.len() > MOST_DRAWN {
        drawn.sort_by_key(|finding| finding.severity != Severity::Error);
    }
    for finding in drawn.into_iter().take(MOST_DRAWN) {
        let mut drawing = String::new();
        match handler.render_report(&mut drawing, &finding.drawing()) {
            Ok(()) => out.raw(drawing),
            Err(_) => out.block(0, PLAIN, format_args!("{finding:#}")),
        };
        out.end_line();
    }
    if let Some(more @ 1..) = findings.len().checked_sub(MOST_DRAWN) {
        out.line(DIM, format_args!("{more} more not shown; `check --format short` lists them all"));
    }
}

fn short(finding: &Diagnostic) -> String {
    match &finding.help {
        Some(help) => format!("{finding} (help: {help})"),
        None => finding.to_string(),
    }
}

fn json(findings: &[Diagnostic]) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        diagnostics: &'a [Diagnostic],
    }
    // Strings and integers can't fail to serialize.
    serde_json::to_string(&Document { version: 1, diagnostics: findings }).unwrap_or_default()
}

fn annotation(finding: &Diagnostic) -> String {
    let Diagnostic { severity, code, line, column, end_line, end_column, .. } = finding;
    // GitHub counts from the top of the checkout, whatever the step's working directory.
    let top = std::env::var_os("GITHUB_WORKSPACE").and_then(|it| std::fs::canonicalize(it).ok());
    let from_top = top.and_then(|top| {
        let real = std::fs::canonicalize(&finding.file).ok()?;
        Some(real.strip_prefix(top).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    });
    let path = from_top.as_ref().unwrap_or(&finding.file);
    let file = escaped(path).replace(':', "%3A").replace(',', "%2C");
    // GitHub takes columns only within one line.
    let columns = match line == end_line {
        true => format!(",col={column},endColumn={end_column}"),
        false => String::new(),
    };
    // It shows ten annotations, and its log has only their messages.
    let mut text = escaped(&format!("{path}:{line}:{column}: {}", finding.message));
    if let Some(help) = &finding.help {
        text = format!("{text}%0Ahelp: {}", escaped(help));
    }
    format!("::{severity} file={file},line={line}{columns},endLine={end_line},title={code}::{text}")
}

fn escaped(text: &str) -> String {
    harmless(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
