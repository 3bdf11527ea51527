//! `temperament test`.

use std::path::PathBuf;

use temperament::snapshot::Snapshot;
use temperament_compiler::Findings;
use temperament_tools::suite::{Suite, name_contains};

use crate::flags::Limits;
use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN};
use crate::print::outcome::{print_failure, print_faults};
use crate::progress::with_progress;
use crate::watching::Watching;
use crate::{Done, Status, findings, project};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name contains this, in any case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let read = |files: &Snapshot| {
        let paths = project::find(&args.paths, files)?;
        Ok((Suite::gather(&paths, files), args.watching.warnings(&paths, files)))
    };
    args.watching.each_time(out, read, |(suite, warnings), out| {
        play(args, &suite, out).inspect(|_| findings::print_warnings(out, &warnings))
    })
}

fn play(args: &Args, suite: &Suite, out: &mut Out) -> Done {
    let Findings { sources, diagnostics, .. } = &suite.findings;
    let is_wanted = |script| args.filter.as_ref().is_none_or(|text| name_contains(script, text));
    let mut passed = 0;
    let mut failed = 0;
    let mut heading = None;
    for (program, script) in suite.tests.iter().filter(|(_, script)| is_wanted(script)) {
        if heading.replace(script.span.file) != Some(script.span.file) {
            out.line(BOLD, sources[script.span.file].path.display());
        }
        out.flush();
        let outcome =
            with_progress(|monitor| args.limits.runner(monitor).play(program, script, &mut ()))?;
        if outcome.failure.is_some() {
            failed += 1;
            out.text(BAD, "  FAIL  ").line(BOLD, &script.name);
            print_failure(out, 8, &outcome, sources);
            print_faults(out, 8, &outcome);
            out.end_line();
        } else {
            passed += 1;
            out.text(GOOD, "  ok    ").line(PLAIN, &script.name);
            print_faults(out, 8, &outcome);
        }
    }

    if passed + failed > 0 {
        out.end_line();
    }
    if !diagnostics.is_empty() {
        findings::print_errors(out, diagnostics, sources);
        out.line(DIM, "The tests of a program with errors were not run.");
    } else if passed + failed == 0 {
        match args.filter.as_ref().filter(|_| !suite.tests.is_empty()) {
            Some(text) => out.line(DIM, format_args!("No test's name contains \"{text}\".")),
            None => out.line(DIM, "These files have no `test`."),
        };
    }
    let faulty = failed > 0 || !diagnostics.is_empty();
    out.line(if faulty { BAD } else { GOOD }, format_args!("{passed} passed, {failed} failed"));
    Ok(Status::faulty_if(faulty))
}
