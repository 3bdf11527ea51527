//! `temperament test`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use temperament::Program;
use temperament::snapshot::Snapshot;
use temperament_compiler::script::Script;
use temperament_compiler::{FileId, Findings, Options, Tally, Workspace};

use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN};
use crate::progress::Progress;
use crate::script::{self, Limits};
use crate::watching::Watching;
use crate::{Done, Status, Trouble, findings, project, verdict};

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

struct Suite {
    /// By the file's place among those found, then by the test's place in the file.
    tests: BTreeMap<(usize, u32), (Program, Script)>,
    findings: Findings,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    args.watching.each_time(out, |files| gather(args, files), |suite, out| play(args, &suite, out))
}

pub fn name_contains(script: &Script, text: &str) -> bool {
    script.name.to_lowercase().contains(&text.to_lowercase())
}

fn gather(args: &Args, files: &Snapshot) -> Result<Suite, Trouble> {
    let paths = project::find(&args.paths, files)?;
    let mut workspace = Workspace::new(files);
    let roots = workspace.roots(&paths);
    let order: BTreeMap<FileId, usize> =
        paths.iter().filter_map(|path| workspace.id(path)).zip(0..).collect();
    let (mut tests, mut tally) = (BTreeMap::new(), Tally::default());
    for root in roots {
        let compilation = workspace.compile(&root, Options { tests: true, ..Options::default() });
        tally.add(&compilation);
        let Some(program) = compilation.program else { continue };
        for script in compilation.scripts {
            // A file that several roots import has its tests run in the first.
            if let Some(&file) = order.get(&script.span.file) {
                tests.entry((file, script.span.start)).or_insert((program.clone(), script));
            }
        }
    }
    let mut findings = tally.findings(&order.into_keys().collect());
    findings.diagnostics.retain(|found| found.is_error());
    Ok(Suite { tests, findings })
}

fn play(args: &Args, suite: &Suite, out: &mut Out) -> Done {
    let Findings { sources, diagnostics, .. } = &suite.findings;
    let is_wanted = |script| args.filter.as_ref().is_none_or(|text| name_contains(script, text));
    let (mut passed, mut failed, mut heading) = (0, 0, None);
    for (program, script) in suite.tests.values().filter(|(_, script)| is_wanted(script)) {
        if heading.replace(script.span.file) != Some(script.span.file) {
            out.line(BOLD, sources[script.span.file].path.display());
        }
        out.flush();
        let outcome = script::play(program, script, args.limits, &mut Progress::new(&script.name));
        if outcome.failure.is_some() {
            failed += 1;
            out.text(BAD, "  FAIL  ").line(BOLD, &script.name);
            verdict::print_failure(out, 8, &outcome, sources);
            verdict::print_faults(out, 8, &outcome);
            out.end_line();
        } else {
            passed += 1;
            out.text(GOOD, "  ok    ").line(PLAIN, &script.name);
            verdict::print_faults(out, 8, &outcome);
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
