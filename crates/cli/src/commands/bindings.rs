//! `temperament bindings`.

use std::path::PathBuf;

use temperament::disk;
use temperament::output::Output;
use temperament_tools::bindings;

use crate::output::{Out, PLAIN};
use crate::{Done, Error, Status, project};

#[derive(clap::Args)]
pub struct Args {
    /// What `temperament contract` wrote
    contract: PathBuf,
    /// The file to write. Its ending gives the language: .rs, .cs or .h. In the last two, its name
    /// is that of the class, or begins every identifier
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// Write nothing, and exit with status 1 if the file is stale
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let (contract, path) = (project::contract(&args.contract)?, &args.output);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|it: char| !it.is_alphanumeric(), "_");
    let code = match path.extension().and_then(|it| it.to_str()) {
        Some("rs") => bindings::rust(&contract),
        Some("cs") => bindings::csharp(&contract, &name),
        Some("h" | "hpp") => bindings::c(&contract, &name),
        _ => {
            return Err(Error::file(
                "write",
                path,
                "its name must end in .rs, .cs or .h, to give the language",
            ));
        }
    };
    // Git may have changed its line ends, and an editor added a byte order mark.
    let found = disk::read_source(path).ok().and_then(|it| String::from_utf8(it).ok());
    if found.is_some_and(|it| it.trim_start_matches('\u{feff}').lines().eq(code.lines())) {
        return Ok(Status::Fine);
    }
    if args.check {
        out.line(
            PLAIN,
            format_args!("`{}` is stale or missing: run this without `--check`.", path.display()),
        );
        return Ok(Status::Faulty);
    }
    Output::Bindings.write(path, code).map_err(|cause| Error::file("write", path, cause))?;
    Ok(Status::Fine)
}
