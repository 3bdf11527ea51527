//! `temperament run`.

use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament_compiler::script::Script;
use temperament_compiler::{Compilation, MemoryFiles, Options, compile};

use super::init::{STARTER, STARTER_NAME};
use super::test::name_contains;
use crate::output::{BAD, BOLD, DIM, GOOD, Out};
use crate::page::Reports;
use crate::progress::Progress;
use crate::script::{self, Limits};
use crate::timeline::Timeline;
use crate::watching::Watching;
use crate::{Done, Status, Trouble, findings, project, verdict, words};

/// The most names in a list of tests to choose from.
const MOST_LISTED: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// A .npc file; without one, the starter that `init` writes is played
    #[arg(required_if_eq("watch", "true"))]
    file: Option<PathBuf>,
    /// Play the test whose name contains this, not the file's first
    #[arg(long, value_name = "TEXT")]
    test: Option<String>,
    /// Show why each new choice won, and why the others lost
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let options = Options { tests: true, ..Options::default() };
    let read = |files: &Snapshot| match &args.file {
        Some(path) => project::compile_file(path, files, options),
        None => {
            let files = MemoryFiles::from_iter([(STARTER_NAME, STARTER)]);
            Ok(compile(Path::new(STARTER_NAME), &files, options))
        }
    };
    args.watching.each_time(out, read, |compilation, out| play(args, &compilation, out))
}

/// The test named exactly so, or else the first whose name contains the text. The root file's
/// tests come before those that it imports.
pub fn choose<'a>(compilation: &'a Compilation, text: Option<&str>) -> Result<&'a Script, Trouble> {
    let mut scripts: Vec<_> = compilation.scripts.iter().collect();
    scripts.sort_by_key(|script| script.span.file != compilation.root);
    let text = text.unwrap_or_default();
    let exact = scripts.iter().find(|script| !text.is_empty() && script.name == text);
    if let Some(script) = exact.or_else(|| scripts.iter().find(|it| name_contains(it, text))) {
        return Ok(script);
    }
    let path = compilation.sources[compilation.root].path.display();
    Err(Trouble::new(match scripts.is_empty() {
        true => format!(
            "`{path}` has no test to play; add one such as\n  \
             test \"a minute\" {{ spawn ARCHETYPE, run 1min }}"
        ),
        false => format!("no test's name contains \"{text}\"; there are{}", listed(&scripts)),
    }))
}

fn play(args: &Args, compilation: &Compilation, out: &mut Out) -> Done {
    let sources = &compilation.sources;
    let Some(program) = &compilation.program else {
        findings::print_errors(out, &compilation.diagnostics, sources);
        return Ok(Status::Faulty);
    };
    let script = choose(compilation, args.test.as_deref())?;
    out.text(BOLD, &script.name).raw("  ").line(DIM, verdict::place(sources, script.span));
    out.end_line().flush();

    let mut timeline = Timeline::new(sources, args.explain);
    let mut progress = Progress::new(&script.name);
    let outcome = script::play(program, script, args.limits, &mut (&mut timeline, &mut progress));
    drop(progress);
    timeline.print(out);
    verdict::print_faults(out, 0, &outcome);
    verdict::print_failure(out, 0, &outcome, sources);
    match outcome.failure {
        Some(_) => out.end_line().line(BAD, "The test failed."),
        None => out.line(GOOD, "The test passed."),
    };
    args.reports.write_test((program, sources), (script, args.limits), &outcome, out)?;

    let is_other = |other: &&Script| {
        let is_near = other.span.file == script.span.file;
        other.span != script.span
            && args.test.as_ref().map_or(is_near, |text| name_contains(other, text))
    };
    let others: Vec<_> = compilation.scripts.iter().filter(is_other).collect();
    if !others.is_empty() {
        let count = words::count(others.len(), "other");
        out.block(0, DIM, format_args!("\n`--test TEXT` plays {count}:{}", listed(&others)));
    }
    Ok(Status::faulty_if(outcome.failure.is_some()))
}

fn listed(scripts: &[&Script]) -> String {
    let names = scripts.iter().take(MOST_LISTED).map(|script| format!("\n  {}", script.name));
    let more = scripts.len().saturating_sub(MOST_LISTED);
    names.chain((more > 0).then(|| format!("\n  and {more} more"))).collect()
}
