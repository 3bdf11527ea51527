//! `temperament contract`.

use std::path::PathBuf;

use temperament::Contract;
use temperament::output::Output;

use crate::behaviour::Behaviour;
use crate::output::Out;
use crate::{Done, Error, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The program's root file, or built IR
    file: PathBuf,
    /// The file to write, such as game.json [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let Some(file) = Behaviour::load(&args.file, out)? else { return Ok(Status::Faulty) };
    let root = file.program.ir().files.first().filter(|_| file.source.is_none()).cloned();
    let root =
        root.unwrap_or_else(|| args.file.file_name().unwrap_or_default().display().to_string());
    let json = Contract::of(&file.program, &root).to_json();
    match &args.output {
        Some(path) => {
            Output::Contract.write(path, json).map_err(|cause| Error::file("write", path, cause))?
        }
        None => _ = out.raw(json),
    }
    Ok(Status::Fine)
}
