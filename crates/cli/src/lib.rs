//! The `temperament` command.
//!
//! Its commands, flags and output formats are a promise. This library is not: it exists for the
//! binary and the project's own tests. A game depends on the `temperament` crate.

mod behaviour;
mod commands;
mod document;
mod findings;
mod flags;
mod inspect;
mod lsp;
mod output;
mod print;
mod progress;
mod project;
mod reports;
mod watching;

use std::process::ExitCode;

use clap::Parser;
use temperament_tools::{Error, words};

use commands::Cli;
use output::Out;

/// The nesting limits keep the compiler well within this, whatever stack the system gives `main`.
const STACK_BYTES: usize = 16 << 20;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let run = move || {
        let mut out = Out::stdout();
        let status = cli.run(&mut out);
        out.finish().and(status)
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    let ended = thread.map_err(|error| Error::new(format!("can't start a thread: {error}")));
    let crashed = |_| Err(Error::new("the command crashed, which is a bug"));
    match ended.and_then(|thread| thread.join().unwrap_or_else(crashed)) {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Faulty) => ExitCode::from(1),
        Err(error) => {
            output::report(&error);
            ExitCode::from(2)
        }
    }
}

/// What a command found, having done its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Fine,
    /// Errors in the files, a failed test, or a difference.
    Faulty,
}

type Done = Result<Status, Error>;

impl Status {
    fn faulty_if(faulty: bool) -> Status {
        if faulty { Status::Faulty } else { Status::Fine }
    }
}
