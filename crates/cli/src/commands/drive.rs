//! `temperament drive`.

use std::io;
use std::path::PathBuf;

use temperament::calls::{Answer, Lines};
use temperament::{Recorder, Seed, Source, World, disk, driving};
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
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    disk::open(&args.file).map_err(|cause| Error::file("read", &args.file, cause))?;
    let loaded = Source::load(&args.file).and_then(|source| match args.watching.watcher() {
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

    for line in Lines::new(io::stdin().lock()) {
        let line = line.map_err(|cause| Error::new(format!("can't read the calls: {cause}")))?;
        while let Some(report) = source.apply(&mut world) {
            notice(report);
        }
        let call = line.call.map_err(Into::into);
        let answer = call.and_then(|call| driving::apply_with(&call, &mut source, &mut world));
        // The game matters more than its recording, so it goes on.
        if let Some(Err(cause)) = recorder.as_mut().map(|recorder| recorder.record(&mut world)) {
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

/// `drive --record wolf.npc` is an easy slip, even where there is no such file yet.
fn recording_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match disk::is_source(&path) || disk::is_built(&path) {
        true => Err("this flag names the recording to write, such as game.jsonl".into()),
        false => Ok(path),
    }
}
