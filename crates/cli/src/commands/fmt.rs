//! `temperament fmt`.

use std::path::PathBuf;

use temperament::snapshot::Snapshot;
use temperament::{Diagnostic, write_atomically};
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

pub fn run(args: &Args, out: &mut Out) -> Done {
    let files = Snapshot::default();
    let paths = project::find(&args.paths, &files)?;
    let (mut changed, mut errors, mut unwritten) = (0, Vec::new(), None);
    for path in &paths {
        let bytes = files.read(path).map_err(|cause| Error::file("read", path, cause))?;
        let decoded = decode(FILE, &bytes);
        let formatted = match decoded.error {
            Some(error) => Err(vec![error]),
            None => format(FILE, &decoded.text),
        };
        match formatted {
            Ok(text) if text == decoded.text => {}
            Ok(text) if args.check => {
                changed += 1;
                let same = text.lines().zip(decoded.text.lines()).take_while(|(a, b)| a == b);
                out.line(
                    PLAIN,
                    format_args!("{}:{}: not formatted", path.display(), same.count() + 1),
                );
            }
            Ok(text) => match write_atomically(path, decoded.encoding.encode(&text)) {
                Ok(()) => {
                    changed += 1;
                    out.line(PLAIN, format_args!("{}: formatted", path.display()));
                }
                // One locked file shouldn't keep the others from being formatted.
                Err(cause) => {
                    let earlier = unwritten.replace(Error::file("write", path, cause));
                    earlier.iter().for_each(report);
                }
            },
            Err(found) => {
                let source = Source::behavior(FILE, path.clone(), &bytes);
                errors.extend(found.iter().map(|it| Diagnostic::within(it, &source)));
            }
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
    unwritten.map_or(Ok(Status::faulty_if(!errors.is_empty() || args.check && changed > 0)), Err)
}
