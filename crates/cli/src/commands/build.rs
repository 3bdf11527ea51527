//! `temperament build`.

use std::path::PathBuf;

use temperament::disk;
use temperament::output::Output;
use temperament::snapshot::Snapshot;
use temperament_compiler::Options;
use temperament_runtime::text;

use crate::output::{Out, PLAIN};
use crate::{Done, Error, Status, findings, project};

#[derive(clap::Args)]
pub struct Args {
    /// The program's root file
    file: PathBuf,
    /// Where to write the IR
    #[arg(short, long, value_name = "OUT.ron")]
    output: PathBuf,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let compilation = project::compile_file(&args.file, &Snapshot::default(), Options::default())?;
    let is_read = |real: PathBuf| {
        let read = compilation.reads.files.iter().flat_map(|path| path.canonicalize());
        disk::is_source(&real) || { read }.any(|path| path == real)
    };
    if disk::is_source(&args.output) || args.output.canonicalize().is_ok_and(is_read) {
        return Err(Error::file("write", &args.output, "it is source; built IR ends in `.ron`"));
    }
    let Some(program) = &compilation.program else {
        findings::print_errors(out, &compilation.diagnostics, &compilation.sources);
        return Ok(Status::Faulty);
    };
    Output::BuiltIr
        .write(&args.output, program.to_ron())
        .map_err(|cause| Error::file("write", &args.output, cause))?;
    let archetypes = text::count(program.archetypes().count(), "archetype");
    out.line(PLAIN, format_args!("Wrote {archetypes} to {}.", args.output.display()));
    Ok(Status::Fine)
}
