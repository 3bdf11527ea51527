//! `temperament sweep`.

use std::path::PathBuf;

use temperament::snapshot::Snapshot;
use temperament::{disk, write_atomically};
use temperament_compiler::Options;
use temperament_tools::script::place;
use temperament_tools::sweep::{self, Request, Sweep, Swept};

use crate::flags::Limits;
use crate::output::{BOLD, DIM, Out, PLAIN, WARN};
use crate::progress::with_progress;
use crate::{Done, Error, Status, findings, page, picture, print, project};

#[derive(clap::Args)]
pub struct Args {
    /// A .npc file
    file: PathBuf,
    /// One or two values to vary, each with a range if its own won't do: `bravery`, `health=0..50`,
    /// `enemies.distance` (every item), `enemies.7.distance`, `position.x`, `time`, `day` or `wait`
    #[arg(value_name = "NAME[=LOW..HIGH]", num_args = 1..=2, required = true, action = clap::ArgAction::Set)]
    values: Vec<String>,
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
    /// [default: 100, or 96 for `time`]
    #[arg(long = "steps", value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=2000))]
    resolution: Option<u32>,
    /// Explain each choice that wins, at one spot where it does
    #[arg(long)]
    explain: bool,
    /// Write the samples and thresholds as CSV
    #[arg(long, value_name = "OUT", value_parser = csv_path)]
    csv: Option<PathBuf>,
    /// Write the map as a self-contained page
    #[arg(long, value_name = "OUT", value_parser = page::report_path)]
    html: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    if let Some(path) = args.html.as_ref().filter(|_| args.html == args.csv) {
        return Err(Error::file("write", path, "both `--html` and `--csv` name it"));
    }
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
    let swept = with_progress(|monitor| {
        sweep::sweep(&compilation, program, request, args.limits.runner(monitor))
    })?;
    let Sweep { map, test, subject, remarks, mut explainer } = match swept {
        Swept::Mapped(sweep) => *sweep,
        Swept::Stopped(outcome) => {
            print::outcome::print_failure(out, 0, &outcome, sources);
            return Ok(Status::Faulty);
        }
    };
    let place = place(sources, test.span);
    out.text(BOLD, &test.name).raw("  ").line(DIM, &place).line(PLAIN, &subject).end_line();
    print::sweep::print(out, &map);
    for (_, across, up) in map.typical_spots().into_iter().filter(|_| args.explain) {
        let Some(explanation) = explainer.explain(&map, across, up) else { continue };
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
        let written = sweep::csv(&map, page::as_text)
            .map_err(std::io::Error::from)
            .and_then(|csv| write_atomically(path, csv));
        written.map_err(|cause| Error::file("write", path, cause))?;
        out.line(DIM, format_args!("Wrote {}", path.display()));
    }
    if let Some(path) = &args.html {
        let source = format!("{place} · {subject}");
        let heading =
            page::Heading { title: test.name.clone(), source, remarks, ..Default::default() };
        page::write_map(path, &heading, &picture::picture(&map), out, |column, row| {
            explainer.explain(&map, map.columns[column], map.rows[row].up)
        })?;
    }
    Ok(Status::Fine)
}

/// Rain tables are CSV files too, so only an earlier sweep is replaced.
fn csv_path(text: &str) -> Result<PathBuf, String> {
    let path = page::report_path(text)?;
    let old = disk::read_stored(&path).unwrap_or_default();
    let header = old.split(|byte| *byte == b'\n').next().unwrap_or_default();
    match old.trim_ascii().is_empty() || sweep::is_csv(header) {
        true => Ok(path),
        false => Err("this file holds something other than a sweep; name another".into()),
    }
}
