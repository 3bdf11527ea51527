//! One module for each command.

mod bindings;
mod build;
mod check;
mod contract;
mod diff;
mod drive;
mod fmt;
mod init;
mod replay;
mod rule;
mod run;
mod show;
mod sweep;
mod test;
mod tune;

use clap::{CommandFactory, Parser, Subcommand};

use crate::output::Out;
use crate::{Done, Status};

/// Check, test, format and debug NPC behaviour written in .npc files.
#[derive(Parser)]
#[command(name = "temperament", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
To start: `temperament init`, then `temperament run starter.npc`.

Exit status: 0 fine; 1 errors in the files, a failed test or a difference; 2 could not do the job.";

#[derive(Subcommand)]
enum Command {
    /// Write a small starter file with a passing test
    Init(init::Args),
    /// Find errors, and behaviour that can't be what was meant
    Check(check::Args),
    /// Run the tests written in .npc files
    Test(test::Args),
    /// Play one test and show its timeline: events, tank levels and choices
    Run(run::Args),
    /// Make a recorded game's decisions again, and explain any of them
    Replay(replay::Args),
    /// Look into a running game or a recording in a browser, and correct it
    Inspect(crate::inspect::Args),
    /// Say what an edit does to behaviour
    Diff(diff::Args),
    /// Vary one or two values, and map which choice wins where
    Sweep(sweep::Args),
    /// Find a change of numbers under which the failing tests pass
    Tune(tune::Args),
    /// Write a program as built IR, which a game can load without the compiler
    Build(build::Args),
    /// Write down what a game relies on, so that `check` and reloads can hold edits to it
    Contract(contract::Args),
    /// Generate Rust, C# or C from a contract: its handles, and its actions as a typed choice
    Bindings(bindings::Args),
    /// Be the runtime for another process: JSON calls in, JSON answers out
    Drive(drive::Args),
    /// Lay files out in the one style
    Fmt(fmt::Args),
    /// Explain an error or warning, or list them all
    Rule(rule::Args),
    /// Print an archetype with all that it inherits, and where each line comes from
    Show(show::Args),
    /// Serve an editor, over the Language Server Protocol
    Lsp(crate::lsp::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub fn run(self, out: &mut Out) -> Done {
        match self.command {
            Command::Init(args) => init::run(&args, out),
            Command::Check(args) => check::run(&args, out),
            Command::Test(args) => test::run(&args, out),
            Command::Run(args) => run::run(&args, out),
            Command::Replay(args) => replay::run(&args, out),
            Command::Inspect(args) => crate::inspect::run(&args, out),
            Command::Diff(args) => diff::run(&args, out),
            Command::Sweep(args) => sweep::run(&args, out),
            Command::Tune(args) => tune::run(&args, out),
            Command::Build(args) => build::run(&args, out),
            Command::Contract(args) => contract::run(&args, out),
            Command::Bindings(args) => bindings::run(&args, out),
            Command::Drive(args) => drive::run(&args, out),
            Command::Fmt(args) => fmt::run(&args, out),
            Command::Rule(args) => rule::run(&args, out),
            Command::Show(args) => show::run(&args, out),
            Command::Lsp(args) => crate::lsp::run(&args),
            Command::Completions { shell } => completions(shell, out),
        }
    }
}

fn completions(shell: clap_complete::Shell, out: &mut Out) -> Done {
    // Given standard output itself, clap_complete would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "temperament", &mut script);
    out.raw(String::from_utf8_lossy(&script));
    Ok(Status::Fine)
}
