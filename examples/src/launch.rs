//! The command line, and play with no terminal.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use lexopt::{Arg, ValueExt};
use temperament::{Access, Source, output::Output};

use crate::{Failure, Game, Session, terminal};

const HELP: &str = "\
A small game whose creatures follow a .npc file, which you can edit while it runs.
With no terminal, it plays by itself and prints a log.

Options:
  --behavior FILE  The behaviour file [default: the game's own, in behaviors/]
  --seed N         The same seed plays the same game [default: 1]
  --record FILE    Save the last stretch here at the end, and on the r key, for `temperament replay`
  --inspect        Let `temperament inspect` attach. With no terminal, it then plays on in real time
  -h, --help       Print this";

struct Options {
    behavior: Option<PathBuf>,
    seed: u64,
    record: Option<PathBuf>,
    inspect: bool,
}

impl Options {
    /// `None` asks for help.
    fn parse() -> Result<Option<Options>, lexopt::Error> {
        let mut options = Options { behavior: None, seed: 1, record: None, inspect: false };
        let mut arguments = lexopt::Parser::from_env();
        while let Some(argument) = arguments.next()? {
            match argument {
                Arg::Long("behavior") => options.behavior = Some(arguments.value()?.into()),
                Arg::Long("seed") => options.seed = arguments.value()?.parse()?,
                Arg::Long("record") => options.record = Some(arguments.value()?.into()),
                Arg::Long("inspect") => options.inspect = true,
                Arg::Long("help") | Arg::Short('h') => return Ok(None),
                other => return Err(other.unexpected()),
            }
        }
        Ok(Some(options))
    }
}

pub fn launch<G: Game>() -> ExitCode {
    let outcome = match Options::parse() {
        Ok(Some(options)) => play::<G>(options),
        Ok(None) => writeln!(io::stdout(), "{HELP}").map_err(Failure::from),
        Err(mistake) => {
            let _ = writeln!(io::stderr(), "error: {mistake}\n\n{HELP}");
            return ExitCode::from(2);
        }
    };
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    if failure.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // The terminal may be gone, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{failure}");
    ExitCode::FAILURE
}

fn play<G: Game>(options: Options) -> Result<(), Failure> {
    // Better now than after an hour of play.
    if let Some(file) = &options.record {
        let refused = |cause| format!("can't save a recording to {}: {cause}", file.display());
        Output::Recording.check(file).map_err(refused)?;
    }
    let file = options.behavior.unwrap_or_else(shipped_file::<G>);
    let on_terminal = io::stdout().is_terminal();
    let source =
        if on_terminal || options.inspect { Source::watch(&file) } else { Source::load(&file) };
    let mut source =
        source.map_err(|e| format!("{e}\n\n{} can't start until that is fixed.", G::NAME))?;
    source.set_contract(G::CONTRACT).map_err(|e| {
        format!("{e}\n\n{} lacks something that {} needs.", file.display(), G::NAME)
    })?;
    if options.inspect {
        source.inspect(Access::Full).map_err(|e| format!("{} can't be inspected: {e}", G::NAME))?;
    }
    let mut session = Session::<G>::new(source, options.seed)
        .map_err(|e| format!("{} lacks something that {} needs: {e}", file.display(), G::NAME))?;
    let played = if on_terminal {
        terminal::play(&mut session, options.record.as_deref())
    } else if options.inspect {
        print_in_real_time(&mut session)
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
    // A released game has its files beside it, and not where it was built.
    let beside = std::env::current_exe()
        .map(|it| it.with_file_name("behaviors").join(G::NAME).with_extension("npc"));
    let file = beside.ok().filter(|it| it.exists()).unwrap_or(file);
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

/// Until the game is over, or a signal comes.
fn print_in_real_time<G: Game>(session: &mut Session<G>) -> Result<(), Failure> {
    let killed = terminal::kill_flag()?;
    session.game.autoplay();
    while !killed.load(std::sync::atomic::Ordering::Relaxed) && !session.game.is_over() {
        if let Some(report) = session.take_edit() {
            writeln!(io::stdout(), "{report}")?;
        }
        if !session.is_held() {
            session.frame()?;
        }
        session.journal.drain().try_for_each(|line| writeln!(io::stdout(), "{line}"))?;
        std::thread::sleep(crate::game::FRAME);
    }
    Ok(())
}
