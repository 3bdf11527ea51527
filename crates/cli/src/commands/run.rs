//! `temperament run`.

use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament_compiler::script::Script;
use temperament_compiler::{Compilation, MemoryFiles, Options, compile};
use temperament_runtime::text;
use temperament_tools::html;
use temperament_tools::results::Tested;
use temperament_tools::script::{Seeds, is_population, place};
use temperament_tools::suite::{choose, listed, name_contains};
use temperament_tools::timeline::Timeline;

use super::init::{STARTER, STARTER_NAME};
use crate::flags::Limits;
use crate::output::{BAD, BOLD, DIM, GOOD, Out};
use crate::print::outcome::{print_cases, print_failure, print_faults, print_population};
use crate::progress::with_progress;
use crate::reports::Reports;
use crate::watching::Watching;
use crate::{Done, Status, findings, print, project};

#[derive(clap::Args)]
pub struct Args {
    /// A .npc file; without one, the starter that `init` writes is played
    #[arg(required_if_eq("watch", "true"))]
    file: Option<PathBuf>,
    /// Play the test whose name contains this, not the file's first
    #[arg(long, value_name = "TEXT")]
    test: Option<String>,
    /// Play only this seed of the test
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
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
    args.reports.check()?;
    let options = Options { tests: true, ..Options::default() };
    let read = |files: &Snapshot| match &args.file {
        Some(path) => {
            let paths = [project::source(path, files)?];
            Ok((compile(&paths[0], files, options), args.watching.warnings(&paths, files)))
        }
        None => {
            let files = MemoryFiles::from_iter([(STARTER_NAME, STARTER)]);
            Ok((compile(Path::new(STARTER_NAME), &files, options), Vec::new()))
        }
    };
    args.watching.each_time(out, read, |(compilation, warnings), out| {
        play(args, &compilation, out).inspect(|_| findings::print_warnings(out, &warnings))
    })
}

fn play(args: &Args, compilation: &Compilation, out: &mut Out) -> Done {
    let sources = &compilation.sources;
    let Some(program) = &compilation.program else {
        findings::print_errors(out, &compilation.diagnostics, sources);
        return Ok(Status::Faulty);
    };
    let script = choose(compilation, args.test.as_deref())?;
    let judge = |seeds| {
        let report =
            with_progress(|monitor| args.limits.runner(monitor).judge(program, script, seeds));
        report.map(|report| Tested { script, report, seconds: 0.0 })
    };
    let own = Seeds::of(script);
    let seeds = args.seed.map_or(own, |first| Seeds { first, count: 1 });
    let is_whole = seeds.count == own.count;
    let tested = (is_whole && is_population(script)).then(|| judge(seeds)).transpose()?;
    let failed = tested.as_ref().and_then(|tested| tested.report.failure.as_ref());
    let script = &Script { seed: failed.map_or(seeds.first, |it| it.seed), ..script.clone() };
    out.text(BOLD, &script.name).raw("  ").line(DIM, place(sources, script.span));
    if is_whole && own.count > 1 {
        let which = if failed.is_some() { "the first that fails" } else { "the first" };
        out.line(
            DIM,
            format_args!(
                "Seed {} is {which} of {}; `--seed N` plays another.",
                script.seed, own.count
            ),
        );
    } else if args.seed.is_some() {
        out.line(DIM, format_args!("Seed {}", script.seed));
    }
    out.end_line().flush();

    let mut timeline = Timeline::new(program, script, sources, args.explain);
    let outcome =
        with_progress(|monitor| args.limits.runner(monitor).play(program, script, &mut timeline))?;
    print::timeline::print(out, &timeline);
    print_faults(out, 0, &outcome.faults);
    if outcome.failure.as_ref().is_some_and(|failure| !failure.is_overall) {
        print_failure(out, 0, script, &outcome, sources);
    }
    match &tested {
        Some(tested) => print_population(out, 0, tested, sources),
        None => print_cases(out, &outcome, sources),
    }
    let has_failed = outcome.failure.is_some() || tested.is_some_and(|it| !it.report.passed());
    match (has_failed, is_whole) {
        (true, _) => out.end_line().line(BAD, "The test failed."),
        (false, true) => out.line(GOOD, "The test passed."),
        (false, false) => out.line(GOOD, "This seed passed. `test` judges them all together."),
    };
    out.flush();

    let reports = with_progress(|monitor| {
        let runner = args.limits.runner(monitor);
        html::test((program, sources), (script, &outcome), runner, args.reports.formats())
    })?;
    args.reports.save(reports, out)?;

    let is_other = |other: &&Script| {
        let is_near = other.span.file == script.span.file;
        other.span != script.span
            && args.test.as_ref().map_or(is_near, |text| name_contains(other, text))
    };
    let others: Vec<_> = compilation.scripts.iter().filter(is_other).collect();
    if !others.is_empty() {
        let count = text::count(others.len(), "other");
        out.block(0, DIM, format_args!("\n`--test TEXT` plays {count}:{}", listed(&others)));
    }
    Ok(Status::faulty_if(has_failed))
}
