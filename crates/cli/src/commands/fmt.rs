//! `temperament fmt`.

use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament::{Diagnostic, disk};
use temperament_compiler::format::format;
use temperament_compiler::syntax::decode;
use temperament_compiler::{FileId, Files, Source};
use temperament_runtime::text;

use crate::findings::Format;
use crate::output::{Out, PLAIN, report};
use crate::{Done, Error, Status, findings, project};

/// Each file is formatted alone, so one id serves for all.
const FILE: FileId = FileId(1);

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; name the files that would change, and exit with status 1 if there are any
    #[arg(long)]
    check: bool,
}

enum Formatted {
    Same,
    Changed,
    Broken(Vec<Diagnostic>),
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let files = Snapshot::default();
    let paths = project::find(&args.paths, &files)?;
    let mut changed = 0;
    let mut errors = Vec::new();
    let mut undone = None;
    for path in &paths {
        match format_file(path, &files, args.check, out) {
            Ok(Formatted::Same) => {}
            Ok(Formatted::Changed) => changed += 1,
            Ok(Formatted::Broken(found)) => errors.extend(found),
            // One locked file shouldn't keep the others from being formatted.
            Err(error) => undone.replace(error).iter().for_each(report),
        }
    }

    findings::print(out, Format::Human, &errors);
    let verb = if args.check { "would change" } else { "changed" };
    out.text(PLAIN, format_args!("{changed} of {} {verb}.", text::count(paths.len(), "file")));
    if !errors.is_empty() {
        out.raw(" Files with errors were left as they are: ");
        findings::print_count(out, &errors).raw(".");
    }
    out.end_line();
    undone.map_or(Ok(Status::faulty_if(!errors.is_empty() || args.check && changed > 0)), Err)
}

fn format_file(
    path: &Path,
    files: &Snapshot,
    only_check: bool,
    out: &mut Out,
) -> Result<Formatted, Error> {
    let bytes = files.read(path).map_err(|cause| Error::file("read", path, cause))?;
    let decoded = decode(FILE, &bytes);
    let formatted = match decoded.error {
        Some(error) => Err(vec![error]),
        None => format(FILE, &decoded.text),
    };
    match formatted {
        Ok(text) if text == decoded.text => return Ok(Formatted::Same),
        Ok(text) if only_check => {
            let same = text.lines().zip(decoded.text.lines()).take_while(|(a, b)| a == b);
            out.line(PLAIN, format_args!("{}:{}: not formatted", path.display(), same.count() + 1));
        }
        Ok(text) => {
            let written = disk::rewrite(path, &bytes, &decoded.encoding.encode(&text));
            if !written.map_err(|cause| Error::file("write", path, cause))? {
                return Err(Error::file(
                    "format",
                    path,
                    "it was saved again meanwhile, and that stays",
                ));
            }
            out.line(PLAIN, format_args!("{}: formatted", path.display()));
        }
        Err(found) => {
            let source = Source::behavior(FILE, path.to_owned(), &bytes);
            let found = found.iter().map(|it| Diagnostic::within(it, &source));
            return Ok(Formatted::Broken(found.collect()));
        }
    }
    Ok(Formatted::Changed)
}
