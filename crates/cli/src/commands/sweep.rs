//! `temperament sweep`.

use std::path::PathBuf;

use temperament::output::Output;
use temperament::snapshot::Snapshot;
use temperament_compiler::{Compilation, Options};
use temperament_tools::html;
use temperament_tools::script::place;
use temperament_tools::sweep::{self, Request, Sweep, Swept};

use crate::flags::Limits;
use crate::output::{BOLD, DIM, Out, PLAIN, WARN};
use crate::progress::with_progress;
use crate::{Done, Error, Status, document, findings, print, project, reports};

#[derive(clap::Args)]
pub struct Args {
    /// A .npc file
    file: PathBuf,
    /// One or two values to vary, each with a range if its own won't do: `bravery`, `health=0..50`,
    /// `enemies.distance` (every item), `enemies.7.distance`, `position.x`, `people.7.opinion`, a `const`,
    /// `time`, `day` or `wait`
    #[arg(value_name = "NAME[=LOW..HIGH]", num_args = 1..=2, required = true, action = clap::ArgAction::Set)]
    values: Vec<String>,
    /// Play the whole test for each value, and plot this expression as it stands at the end
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with_all = ["line", "entry", "explain"])]
    outcome: Option<String>,
    /// Start from the test whose name contains this, not the file's first
    #[arg(long, value_name = "TEXT")]
    test: Option<String>,
    /// Start from just before this line of the file, not before the test's last decision
    #[arg(long, value_name = "N", conflicts_with = "test")]
    line: Option<u32>,
    /// The entry to decide, if not that decision's
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Sample each range in this many steps; a choice that wins for less than a step may be missed
    /// [default: 100, 96 for `time`, or 10 with --outcome]
    #[arg(long = "steps", value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=2000))]
    resolution: Option<u32>,
    /// Explain each choice that wins, at one spot where it does
    #[arg(long)]
    explain: bool,
    /// Write the samples and thresholds as CSV
    #[arg(long, value_name = "OUT", value_parser = reports::report_path)]
    csv: Option<PathBuf>,
    /// Write the map as a self-contained page
    #[arg(long, value_name = "OUT", value_parser = reports::report_path)]
    html: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    reports::check(args.html.as_deref(), ("--csv", args.csv.as_deref()), Output::Sweep)?;
    let options = Options { tests: true, ..Options::default() };
    let compilation = project::compile_file(&args.file, &Snapshot::default(), options)?;
    let sources = &compilation.sources;
    let Some(program) = &compilation.program else {
        findings::print_errors(out, &compilation.diagnostics, sources);
        return Ok(Status::Faulty);
    };
    let request = Request {
        first: &args.values[0],
        second: args.values.get(1).map(String::as_str),
        test: args.test.as_deref(),
        line: args.line,
        entry: args.entry.as_deref(),
        steps: args.resolution,
    };
    if let Some(figure) = &args.outcome {
        return plot(args, &compilation, request, figure, out);
    }
    let swept = with_progress(|monitor| {
        sweep::sweep(&compilation, program, request, args.limits.runner(monitor))
    })?;
    let mut sweep = match swept {
        Swept::Mapped(sweep) => sweep,
        Swept::Stopped(test, outcome) => {
            print::outcome::print_failure(out, 0, test, &outcome, sources);
            return Ok(Status::Faulty);
        }
    };
    let Sweep { map, test, subject, remarks, explainer } = &mut *sweep;
    let place = place(sources, test.span);
    out.text(BOLD, &test.name).raw("  ").line(DIM, place).line(PLAIN, subject).end_line();
    print::sweep::print(out, map);
    for (_, across, up) in map.typical_spots().into_iter().filter(|_| args.explain) {
        let Some(explanation) = explainer.explain(map, across, up) else { continue };
        let spot = map.spot(across, up).into_iter();
        let spot: Vec<_> =
            spot.map(|(axis, at)| format!("{} {}", axis.name, axis.label(at))).collect();
        out.end_line().line(BOLD, format_args!("At {}:", spot.join(" and ")));
        out.block(2, PLAIN, explanation);
    }
    remarks.iter().for_each(|remark| _ = out.end_line().line(WARN, remark));

    if args.csv.is_some() || args.html.is_some() {
        out.end_line();
    }
    if let Some(path) = &args.csv {
        let csv = sweep::csv(map).map_err(|cause| Error::file("write", path, cause))?;
        reports::save(Output::Sweep, path, csv, out)?;
    }
    if let Some(path) = &args.html {
        reports::save(Output::Page, path, html::sweep(&mut sweep, sources), out)?;
    }
    Ok(Status::Fine)
}

fn plot(
    args: &Args,
    compilation: &Compilation,
    request: Request<'_>,
    figure: &str,
    out: &mut Out,
) -> Done {
    let plot = with_progress(|monitor| {
        sweep::outcome(compilation, request, figure, args.limits.runner(monitor))
    })?;
    let sources = &compilation.sources;
    out.text(BOLD, &plot.test.name).raw("  ").line(DIM, place(sources, plot.test.span));
    out.line(PLAIN, format_args!("{figure}, of {}", plot.subject)).end_line();
    document::print(out, &print::plot::blocks(&plot));
    plot.remarks.iter().for_each(|remark| _ = out.end_line().line(WARN, remark));
    if args.csv.is_some() || args.html.is_some() {
        out.end_line();
    }
    if let Some(path) = &args.csv {
        let csv = sweep::outcome_csv(&plot).map_err(|cause| Error::file("write", path, cause))?;
        reports::save(Output::Sweep, path, csv, out)?;
    }
    if let Some(path) = &args.html {
        reports::save(Output::Page, path, html::outcome(&plot, sources), out)?;
    }
    Ok(Status::Fine)
}
