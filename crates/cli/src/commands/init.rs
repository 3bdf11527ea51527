//! `temperament init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use temperament::disk::in_plain_words;
use temperament_compiler::normalize;

use crate::output::{BOLD, DIM, Out, PLAIN};
use crate::{Done, Error, Status};

pub const STARTER_NAME: &str = "starter.npc";
pub const STARTER: &str = include_str!("../starter.npc");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write it in, which is made if need be
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    fs::create_dir_all(&args.dir).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Error::file("use", &args.dir, "it is not a folder"),
        _ => Error::file("make", &args.dir, in_plain_words(cause)),
    })?;
    let path = normalize(&args.dir.join(STARTER_NAME));
    let mut file =
        File::create_new(args.dir.join(STARTER_NAME)).map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::file("write", &path, "it already exists"),
            _ => Error::file("write", &path, in_plain_words(cause)),
        })?;
    file.write_all(STARTER.as_bytes()).map_err(|cause| {
        // Half a starter would block the next try.
        let _ = fs::remove_file(args.dir.join(STARTER_NAME));
        Error::file("write", &path, cause)
    })?;

    let name = path.display().to_string();
    out.raw("Wrote ").text(BOLD, &name).line(PLAIN, ". Next:");
    let name = if name.contains(' ') { format!("\"{name}\"") } else { name };
    for (command, purpose) in
        [("run  ", "see what the wolf does"), ("test ", "run its test"), ("check", "find mistakes")]
    {
        out.text(PLAIN, format_args!("  temperament {command} {name}  "));
        out.line(DIM, format_args!("# {purpose}"));
    }
    Ok(Status::Fine)
}
