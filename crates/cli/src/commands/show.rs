//! `temperament show`.

use std::path::PathBuf;

use temperament::snapshot::Snapshot;
use temperament_compiler::{ShowError, show};

use crate::output::{DIM, Out, PLAIN};
use crate::{Done, Error, Status, findings, project};

#[derive(clap::Args)]
pub struct Args {
    /// The program's root file
    file: PathBuf,
    /// The archetype's name
    archetype: String,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let files = Snapshot::default();
    match show(&project::source(&args.file, &files)?, &files, &args.archetype) {
        Ok(text) => {
            for line in text.lines() {
                let (code, origin) = line.split_at(line.rfind("//").unwrap_or(line.len()));
                out.text(PLAIN, code).line(DIM, origin);
            }
            Ok(Status::Fine)
        }
        Err(ShowError::Broken(compilation)) => {
            findings::print_errors(out, &compilation.diagnostics, &compilation.sources);
            Ok(Status::Faulty)
        }
        Err(ShowError::UnknownArchetype { message, help }) => {
            Err(Error::new(format!("{message}; {help}")))
        }
    }
}
