//! `temperament drive`.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use temperament::calls::{Answer, Call, Line, Lines};
use temperament::{Access, Recorder, Seed, Source, World, disk, driving};
use temperament_runtime::limits::MAX_WORK;
use temperament_tools::script::EVENTS_KEPT;

use crate::output::{Out, notice};
use crate::watching::Watching;
use crate::{Done, Error, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The program's root file, or built IR
    file: PathBuf,
    /// Makes all of the world's dice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    watching: Watching,
    /// The most nodes that one agent's decision may evaluate
    #[arg(long, value_name = "NODES", default_value_t = MAX_WORK)]
    max_work: u64,
    /// Record the calls to this file, for `replay` and `diff`
    #[arg(long, value_name = "OUT", value_parser = recording_path)]
    record: Option<PathBuf>,
    /// Refuse a program or an edit that would break the game that this contract describes
    #[arg(long, value_name = "JSON")]
    contract: Option<PathBuf>,
    /// Let `temperament inspect` attach
    #[arg(long)]
    inspect: bool,
}

/// The most calls that wait to be recorded, if no step of time comes.
const MOST_UNRECORDED: u64 = 256;
/// How often the inspector is served while no call comes.
const IDLE: Duration = Duration::from_millis(50);

pub fn run(args: &Args, out: &mut Out) -> Done {
    disk::open(&args.file).map_err(|cause| Error::file("read", &args.file, cause))?;
    let contract = args.contract.as_deref().map(crate::project::contract).transpose()?;
    let loaded = Source::load(&args.file).and_then(|mut source| {
        contract.iter().try_for_each(|it| source.set_contract(&it.to_json())).map(|()| source)
    });
    let loaded = loaded.and_then(|source| match args.watching.watcher() {
        Some(watcher) => source.watched_by(watcher),
        None => Ok(source),
    });
    let mut source = match loaded {
        Ok(source) => source,
        Err(errors) => {
            // Standard output holds nothing but answers.
            notice(errors);
            return Ok(Status::Faulty);
        }
    };
    let mut world = World::new(source.program(), Seed(args.seed));
    world.set_work_limit(args.max_work);
    world.keep_events(EVENTS_KEPT);
    let start = |path| {
        Recorder::to_file(&mut world, path).map_err(|cause| Error::file("write", path, cause))
    };
    let mut recorder = args.record.as_deref().map(start).transpose()?;

    if args.inspect {
        source
            .inspect(Access::Full)
            .map_err(|cause| Error::new(format!("can't be inspected: {cause}")))?;
    }

    for line in lines(args.inspect) {
        while let Some(report) = source.apply(&mut world) {
            notice(report);
        }
        let Some(line) = line else { continue };
        let line = line.map_err(|cause| Error::new(format!("can't read the calls: {cause}")))?;
        // A frame's calls pack well together.
        let is_due = matches!(line.call, Ok(Call::Advance { agent: None, .. }))
            || line.number.is_multiple_of(MOST_UNRECORDED);
        let call = line.call.map_err(Into::into);
        let answer = call.and_then(|call| driving::apply_with(&call, &mut source, &mut world));
        // The game matters more than its recording, so it goes on.
        if let Some(Err(cause)) =
            recorder.as_mut().filter(|_| is_due).map(|recorder| recorder.record(&mut world))
        {
            notice(format_args!("warning: the recording ends here: {cause}"));
            recorder = None;
        }
        if !out.raw(Answer::line(&answer)).end_line().flush() {
            break;
        }
    }
    if let Some(Err(cause)) = recorder.map(|recorder| recorder.stop(&mut world)) {
        notice(format_args!("warning: the recording is incomplete: {cause}"));
    }
    Ok(Status::Fine)
}

/// With `is_paced`, also a `None` whenever no line has come for a while.
fn lines(is_paced: bool) -> Box<dyn Iterator<Item = Option<io::Result<Line>>>> {
    if !is_paced {
        return Box::new(Lines::new(io::stdin().lock()).map(Some));
    }
    let (sender, receiver) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        Lines::new(io::stdin().lock()).try_for_each(|line| sender.send(line).ok())
    });
    Box::new(std::iter::from_fn(move || match receiver.recv_timeout(IDLE) {
        Err(mpsc::RecvTimeoutError::Disconnected) => None,
        line => Some(line.ok()),
    }))
}

/// `drive --record wolf.npc` is an easy slip, even where there is no such file yet.
fn recording_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match disk::is_source(&path) || disk::is_built(&path) {
        true => Err("this flag names the recording to write, such as game.jsonl".into()),
        false => Ok(path),
    }
}
