//! `temperament test`.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;
use temperament::output::Output;
use temperament::snapshot::Snapshot;
use temperament_compiler::{Findings, Sources};
use temperament_runtime::text;
use temperament_tools::html;
use temperament_tools::results::{self, Tested};
use temperament_tools::script::Seeds;
use temperament_tools::suite::{Suite, name_contains};

use crate::flags::Limits;
use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN};
use crate::print::outcome::{print_failure, print_faults, print_population};
use crate::progress::with_progress;
use crate::watching::Watching;
use crate::{Done, Error, Status, findings, project, reports};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name contains this, in any case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "OUT", value_parser = reports::report_path)]
    junit: Option<PathBuf>,
    /// Write a page with the spread of each population's figures, and the traits that drive them
    #[arg(long, value_name = "OUT", value_parser = reports::report_path)]
    html: Option<PathBuf>,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Human,
    /// One JSON object
    Json,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    reports::check(args.html.as_deref(), ("--junit", args.junit.as_deref()), Output::Junit)?;
    let read = |files: &Snapshot| {
        let paths = project::find(&args.paths, files)?;
        Ok((Suite::gather(&paths, files), args.watching.warnings(&paths, files)))
    };
    args.watching.each_time(out, read, |(suite, warnings), out| {
        let status = play(args, &suite, out)?;
        if args.format == Format::Human {
            findings::print_warnings(out, &warnings);
        }
        Ok(status)
    })
}

fn play(args: &Args, suite: &Suite, out: &mut Out) -> Done {
    let Findings { sources, diagnostics, .. } = &suite.findings;
    let is_wanted = |script| args.filter.as_ref().is_none_or(|text| name_contains(script, text));
    let is_human = args.format == Format::Human;
    let mut tests: Vec<Tested<'_>> = Vec::new();
    for (program, script) in suite.tests.iter().filter(|(_, script)| is_wanted(script)) {
        if is_human && tests.last().is_none_or(|last| last.script.span.file != script.span.file) {
            out.line(BOLD, sources[script.span.file].path.display());
        }
        out.flush();
        let started = Instant::now();
        let report = with_progress(|monitor| {
            args.limits.runner(monitor).judge(program, script, Seeds::of(script))
        })?;
        let tested = Tested { script, report, seconds: started.elapsed().as_secs_f64() };
        if is_human {
            print_test(out, &tested, sources);
        }
        tests.push(tested);
    }

    let passed = tests.iter().filter(|tested| tested.report.passed()).count();
    let failed = tests.len() - passed;
    let faulty = failed > 0 || !diagnostics.is_empty();
    if is_human {
        print_remarks(args, suite, tests.len(), out);
        out.line(if faulty { BAD } else { GOOD }, format_args!("{passed} passed, {failed} failed"));
    } else {
        let tests: Vec<_> = tests.iter().map(|tested| results::json(tested, sources)).collect();
        let diagnostics = findings::located(diagnostics, sources);
        out.raw(json!({ "version": 1, "passed": passed, "failed": failed, "tests": tests, "diagnostics": diagnostics }));
        out.end_line();
    }

    let mut save = |kind: Output, path: &PathBuf, content: Vec<u8>| match is_human {
        true => reports::save(kind, path, content, out),
        false => kind.write(path, content).map_err(|cause| Error::file("write", path, cause)),
    };
    if let Some(path) = &args.junit {
        let xml = results::junit(&tests, diagnostics, sources);
        save(Output::Junit, path, xml.map_err(|cause| Error::file("write", path, cause))?)?;
    }
    if let Some(path) = &args.html {
        save(Output::Page, path, html::population(&tests, diagnostics, sources).into())?;
    }
    Ok(Status::faulty_if(faulty))
}

fn print_test(out: &mut Out, tested: &Tested<'_>, sources: &Sources) {
    let Tested { script, report, .. } = tested;
    match report.passed() {
        true => out.text(GOOD, "  ok    ").text(PLAIN, &script.name),
        false => out.text(BAD, "  FAIL  ").text(BOLD, &script.name),
    };
    if let Some(seeds) = script.seeds {
        out.raw("  ").text(DIM, format_args!("({})", text::count(seeds as usize, "seed")));
    }
    out.end_line();
    report.failure.iter().for_each(|outcome| print_failure(out, 8, script, outcome, sources));
    print_population(out, 8, tested, sources);
    print_faults(out, 8, &report.faults);
    if !report.passed() {
        out.end_line();
    }
}

/// Why any tests were not run.
fn print_remarks(args: &Args, suite: &Suite, played: usize, out: &mut Out) {
    let Findings { sources, diagnostics, .. } = &suite.findings;
    if played > 0 {
        out.end_line();
    }
    if !diagnostics.is_empty() {
        findings::print_errors(out, diagnostics, sources);
        out.line(DIM, "The tests of a program with errors were not run.");
    } else if played == 0 {
        match args.filter.as_ref().filter(|_| !suite.tests.is_empty()) {
            Some(text) => out.line(DIM, format_args!("No test's name contains \"{text}\".")),
            None => out.line(DIM, "These files have no `test`."),
        };
    }
}
