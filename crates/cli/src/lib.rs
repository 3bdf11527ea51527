//! The `temperament` command.
//!
//! Its commands, flags and output formats are a promise. This library is not: it exists for the
//! binary and the project's own tests. A game depends on the `temperament` crate.

mod behaviour;
mod commands;
mod diff;
mod document;
mod findings;
mod lsp;
mod output;
mod page;
mod progress;
mod project;
mod replay;
#[doc(hidden)]
pub mod script;
mod situation;
mod sweep;
mod timeline;
mod verdict;
mod watching;
#[doc(hidden)]
pub mod words;

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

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
    let ended = thread.map_err(|error| Trouble::new(format!("can't start a thread: {error}")));
    let crashed = |_| Err(Trouble::new("the command crashed, which is a bug"));
    match ended.and_then(|thread| thread.join().unwrap_or_else(crashed)) {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Faulty) => ExitCode::from(1),
        Err(trouble) => {
            trouble.report();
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

/// Why a command could not do its job.
#[derive(Debug)]
struct Trouble(String);

type Done = Result<Status, Trouble>;

impl Status {
    fn faulty_if(faulty: bool) -> Status {
        if faulty { Status::Faulty } else { Status::Fine }
    }
}

impl Trouble {
    fn new(message: impl Into<String>) -> Trouble {
        Trouble(message.into())
    }

    /// `verb` is what could not be done to the file.
    fn file(verb: &str, path: &Path, cause: impl Display) -> Trouble {
        Trouble(format!("can't {verb} `{}`: {cause}", path.display()))
    }

    fn report(&self) {
        output::notice(format_args!("error: {}", self.0));
    }
}
