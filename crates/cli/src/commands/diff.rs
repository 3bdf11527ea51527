//! `temperament diff`.

use std::path::PathBuf;

use crate::behaviour::{self, Behaviour};
use crate::diff::{self, report};
use crate::document::{self, Block, code};
use crate::output::{Out, PLAIN, WARN};
use crate::script::Limits;
use crate::{Done, Status};

/// The most edits that are listed.
const MOST_EDITS: usize = 30;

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
    let programs = [&old.program, &new.program];
    let mut comparisons = Vec::new();
    if let Some(recording) = &args.recording {
        comparisons.push(diff::over_recording(programs, recording)?);
    } else {
        if let (Some(old), Some(new)) = (&old.source, &new.source) {
            comparisons.push(diff::over_tests([old, new], args.limits));
            comparisons.retain(|tests| tests.decisions > 0 || !tests.notes.is_empty());
        }
        if args.situations > 0 || comparisons.is_empty() {
            comparisons.push(diff::over_drawn_situations(programs, args.situations, args.seed));
        }
    }
    let is_changed = comparisons.iter().any(|comparison| comparison.changed > 0);

    let names = [&old, &new].map(|side| code(side.path.display()));
    let mut edits = behaviour::listed(&behaviour::changes(programs[0], programs[1]));
    let more = edits.split_off(edits.len().min(MOST_EDITS)).len();
    edits.extend((more > 0).then(|| format!("and {more} more")));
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
    blocks.extend(report::blocks(&comparisons, &names).into_iter().chain(closing));
    match args.format {
        Format::Human => document::print(out, &blocks),
        Format::Markdown => document::print_markdown(out, &blocks),
    }
    Ok(Status::faulty_if(is_changed))
}
