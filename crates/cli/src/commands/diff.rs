//! `temperament diff`.

use std::path::PathBuf;

use temperament::Changes;
use temperament_tools::diff::{self, Comparison};
use temperament_tools::script::Runner;
use temperament_tools::words::code;

use crate::behaviour::Behaviour;
use crate::document::{self, Block};
use crate::flags::Limits;
use crate::output::{Out, PLAIN, WARN};
use crate::progress::with_progress;
use crate::project::RecordingFile;
use crate::{Done, Error, Status, print};

#[derive(clap::Args)]
pub struct Args {
    /// The root file, or built IR, before the edit
    old: PathBuf,
    /// The same after it
    new: PathBuf,
    /// Compare over this recording of a game, not over the tests and drawn situations
    #[arg(long, value_name = "FILE", conflicts_with_all = ["situations", "seed"])]
    recording: Option<PathBuf>,
    /// How many situations to draw for each archetype
    #[arg(long, value_name = "COUNT", default_value_t = 250)]
    situations: u32,
    /// Draws other situations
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
    /// For a pull request
    Markdown,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let (Some(old), Some(new)) =
        (Behaviour::load(&args.old, out)?, Behaviour::load(&args.new, out)?)
    else {
        return Ok(Status::Faulty);
    };
    let changes = old.program.changes_to(&new.program);
    let comparisons = with_progress(|monitor| {
        compare(args, [&old, &new], &changes, args.limits.runner(monitor))
    })?;
    let is_changed = comparisons.iter().any(Comparison::has_changed);

    let names = [&old, &new].map(|side| code(side.path.display()));
    let edits = diff::listed(&changes);
    let closing = match (is_changed, edits.is_empty()) {
        (true, _) => None,
        (false, true) => Some(Block::Paragraph(PLAIN, "The programs mean the same.".into())),
        (false, false) => Some(Block::Paragraph(
            WARN,
            "The programs differ, but in none of these decisions.".into(),
        )),
    };
    let mut blocks = vec![Block::Heading(format!("From {} to {}", names[0], names[1]))];
    blocks.extend((!edits.is_empty()).then_some(Block::List(edits)));
    blocks.extend(print::diff::blocks(&comparisons, &names).into_iter().chain(closing));
    match args.format {
        Format::Human => document::print(out, &blocks),
        Format::Markdown => document::print_markdown(out, &blocks),
    }
    Ok(Status::faulty_if(is_changed))
}

fn compare(
    args: &Args,
    [old, new]: [&Behaviour; 2],
    changes: &Changes,
    runner: Runner<'_>,
) -> Result<Vec<Comparison>, Error> {
    let programs = [&old.program, &new.program];
    if let Some(path) = &args.recording {
        return Ok(vec![diff::over_recording(programs, &RecordingFile(path), runner.monitor)?]);
    }
    let mut comparisons = Vec::new();
    if let (Some(old), Some(new)) = (&old.source, &new.source) {
        comparisons.push(diff::over_tests([old, new], runner)?);
        comparisons.retain(|tests| {
            tests.decisions > 0 || !tests.notes.is_empty() || !tests.shifts.is_empty()
        });
    }
    if args.situations > 0 || comparisons.is_empty() {
        let Args { situations, seed, .. } = *args;
        comparisons.push(diff::over_drawn_situations(
            programs,
            changes,
            situations,
            seed,
            runner.monitor,
        )?);
    }
    Ok(comparisons)
}
