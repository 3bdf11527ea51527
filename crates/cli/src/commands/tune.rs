//! `temperament tune`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use signal_hook::consts::SIGINT;

use temperament::snapshot::Snapshot;
use temperament_tools::correct::Rewrite;
use temperament_tools::tune::{DEFAULT_TRIALS, EditedFile, Project, Settings, Tuning, Verdict};
use temperament_tools::{Monitor, Progress};

use crate::flags::Limits;
use crate::output::Out;
use crate::progress::with_progress;
use crate::{Done, Error, Status, findings, print, project};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make the edit, if one is found
    #[arg(long)]
    write: bool,
    /// Change only numbers with one of these names, such as `fear`, `Wolf.flee` or `rain.csv`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// The most edits to try
    #[arg(long, value_name = "COUNT", default_value_t = DEFAULT_TRIALS, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    trials: u64,
    /// Takes other steps, and confirms on other seeds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Human,
    /// One JSON object
    Json,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    written: bool,
    #[serde(flatten)]
    tuning: &'a Tuning,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let files = Snapshot::default();
    let paths = project::find(&args.paths, &files)?;
    let project = match Project::load(&paths, &files, &[]) {
        Ok(project) => project,
        Err(found) => {
            match args.format {
                Format::Human => findings::print_errors(out, &found.diagnostics, &found.sources),
                Format::Json => {
                    let located = findings::located(&found.diagnostics, &found.sources);
                    findings::print(out, findings::Format::Json, &located);
                }
            }
            return Ok(Status::Faulty);
        }
    };
    let tuning = search(args, &project)?;
    let is_wanted = args.write && tuning.result == Verdict::Found && !tuning.is_interrupted;
    // The report is worth having even if the files can't be written.
    let writing = if is_wanted { write(&tuning.files, &files) } else { Ok(()) };
    let written = is_wanted && writing.is_ok();
    match args.format {
        Format::Human => print::tune::print(out, &tuning, args.write, written),
        Format::Json => {
            let document = Document { version: 1, written, tuning: &tuning };
            // Strings and integers can't fail to serialize.
            out.raw(serde_json::to_string(&document).unwrap_or_default()).end_line();
        }
    }
    writing.map(|()| Status::faulty_if(tuning.result == Verdict::NotFound))
}

/// The first Ctrl-C ends the search, and a second ends the process.
fn search(args: &Args, project: &Project) -> Result<Tuning, Error> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, is_stopped.clone())
        .and_then(|_| signal_hook::flag::register(SIGINT, is_stopped.clone()))
        .map_err(|cause| Error::new(format!("can't listen for Ctrl-C: {cause}")))?;
    let settings = Settings { only: args.only.clone(), trials: args.trials, seed: args.seed };
    with_progress(|shown| {
        let report = |progress: Progress<'_>| match shown.report(progress) {
            Ok(()) if !is_stopped.load(Ordering::Relaxed) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        project.tune(&settings, args.limits.runner(Monitor::new(&report)))
    })
}

fn write(edited: &[EditedFile], files: &Snapshot) -> Result<(), Error> {
    let rewrites = edited.iter().map(|it| Rewrite::of(files, &it.path, it.content.clone()));
    project::rewrite_all(&rewrites.collect::<Result<Vec<_>, _>>()?)
}
