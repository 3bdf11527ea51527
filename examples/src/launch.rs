//! The command line, and play with no terminal.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Parser;
use temperament::Source;

use crate::{Failure, Game, Session, terminal};

/// A small game whose creatures follow a .npc file, which you can edit while it runs.
/// With no terminal, it plays by itself and prints a log.
#[derive(Parser)]
struct Options {
    /// The behaviour file [default: the game's own, in behaviors/]
    #[arg(long, value_name = "FILE")]
    behavior: Option<PathBuf>,
    /// The same seed plays the same game
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Save the last stretch here at the end, and on the r key, for `temperament replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn launch<G: Game>() -> ExitCode {
    let Err(failure) = play::<G>(Options::parse()) else { return ExitCode::SUCCESS };
    if failure.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // The terminal may be gone, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{failure}");
    ExitCode::FAILURE
}

fn play<G: Game>(options: Options) -> Result<(), Failure> {
    let file = options.behavior.unwrap_or_else(shipped_file::<G>);
    let on_terminal = io::stdout().is_terminal();
    let source = if on_terminal { Source::watch(&file) } else { Source::load(&file) };
    let source =
        source.map_err(|e| format!("{e}\n\n{} can't start until that is fixed.", G::NAME))?;
    let mut session = Session::<G>::new(source, options.seed)
        .map_err(|e| format!("{} lacks something that {} needs: {e}", file.display(), G::NAME))?;
    let played = if on_terminal {
        terminal::play(&mut session, options.record.as_deref())
    } else {
        print_log(&mut session)
    };
    // A game that failed is the one most worth replaying.
    options.record.map_or(Ok(()), |file| session.save_recording(&file)).and(played)
}

/// As short a path as leads there from the working directory, since it is shown on screen.
fn shipped_file<G: Game>() -> PathBuf {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR"));
    let file = examples.with_file_name("behaviors").join(G::NAME).with_extension("npc");
    let here = std::env::current_dir().ok();
    here.and_then(|here| file.strip_prefix(here).ok()).unwrap_or(&file).to_owned()
}

fn print_log<G: Game>(session: &mut Session<G>) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    session.game.autoplay();
    for _ in 0..G::FRAMES {
        session.frame()?;
        for line in session.journal.drain() {
            writeln!(out, "{line}")?;
        }
        if session.game.is_over() {
            break;
        }
    }
    Ok(out.flush()?)
}
