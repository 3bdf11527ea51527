//! `temperament replay`.

use std::path::PathBuf;

use clap::ArgGroup;
use temperament::calls::Id;
use temperament_tools::html;
use temperament_tools::replay::{self, Audit, Moment, Playback, Wanted, When};
use temperament_tools::words::code;
use temperament_tools::{diff, quantity_in};

use crate::behaviour::Behaviour;
use crate::output::{BOLD, Out, PLAIN, notice};
use crate::print::replay::{MOST_AGENTS, print_agents, print_moment, print_story, print_verdict};
use crate::progress::with_progress;
use crate::project::RecordingFile;
use crate::reports::Reports;
use crate::{Done, Error, Status, document, print};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("moment").requires("agent"))]
pub struct Args {
    /// The program's root file, or built IR
    file: PathBuf,
    /// What a game's `Recorder` or `drive --record` wrote
    recording: PathBuf,
    /// Show what happened to the agent with this key, and each change of its choice
    #[arg(long, value_name = "KEY")]
    agent: Option<u64>,
    /// Explain its latest decision at this time of the recording (12.5s, "1min 30s"), or at this
    /// time of day (16:25)
    #[arg(long, value_name = "TIME", group = "moment", value_parser = time)]
    at: Option<String>,
    /// Explain its latest decision at this line of the recording
    #[arg(long, value_name = "N", group = "moment")]
    line: Option<u64>,
    /// The entry whose decision is meant, if not the default one
    #[arg(long, value_name = "NAME", requires = "moment")]
    entry: Option<String>,
    /// Print that moment as a test to paste into the file, and nothing else
    #[arg(long, requires = "moment", conflicts_with_all = ["html", "csv"])]
    as_test: bool,
    /// Print the recording with a line for each call, and nothing else
    #[arg(long, conflicts_with_all = ["agent", "html", "csv"])]
    calls: bool,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    args.reports.check()?;
    if args.calls {
        return match temperament::recording::unpack(&args.recording, std::io::stdout().lock()) {
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Error::file("read", &args.recording, cause))
            }
            _ => Ok(Status::Fine),
        };
    }
    // The output is on its way into the file, where errors must not end up.
    if args.as_test
        && args.file.is_file()
        && let Err(errors) = temperament::Source::load(&args.file)
    {
        notice(errors);
        return Ok(Status::Faulty);
    }
    let Some(file) = Behaviour::load(&args.file, out)? else { return Ok(Status::Faulty) };
    let at = args.at.as_ref().and_then(|text| when(text, file.program.schema().day));
    let asked = args.agent.zip(at.or(args.line.map(When::Line)));
    let wanted =
        asked.map(|(key, when)| Wanted { agent: Id(key), entry: args.entry.clone(), when });
    let audit = play(args, &file, |playback| Audit::of(playback, wanted.as_ref()))?;
    if let Some(key) = args.agent.filter(|key| !audit.agents.contains_key(&Id(*key))) {
        let keys = audit.agents.keys().take(MOST_AGENTS).map(|key| key.0.to_string());
        let keys: Vec<_> =
            keys.chain((audit.agents.len() > MOST_AGENTS).then(|| "…".into())).collect();
        let others = if keys.is_empty() {
            "nor does any other".into()
        } else {
            format!("these do: {}", keys.join(", "))
        };
        return Err(Error::new(format!(
            "agent {key} makes no decision in the recording; {others}"
        )));
    }
    let find = |wanted| play(args, &file, |it| Moment::at(it, wanted, audit.line_of(wanted)?));
    let moment = wanted.as_ref().map(find).transpose()?;
    let mut is_faulty = audit.mismatches > 0;
    if let Some(moment) = moment.as_ref().filter(|_| args.as_test) {
        let Some(source) = &file.source else {
            return Err(Error::file("write a test for", &args.file, "it is built IR"));
        };
        let test = with_progress(|it| replay::as_test(moment, source, &file.program, it))?;
        out.end_line().block(0, PLAIN, test);
        is_faulty.then(|| notice(format_args!("warning: {}", audit.verdict())));
        return Ok(Status::faulty_if(is_faulty));
    }

    print_verdict(out, &args.recording, &audit, &file);
    match (args.agent, moment) {
        (_, Some(moment)) => print_moment(out, &audit, &moment),
        (Some(key), None) => {
            let story = play(args, &file, |playback| replay::story(playback, Id(key)))?;
            let archetypes = audit.agents[&Id(key)].archetypes.join(", ");
            out.end_line().line(BOLD, format_args!("Agent {key}, {archetypes}"));
            print_story(out, &audit, &story);
        }
        (None, _) => {
            print_agents(out, &audit);
            is_faulty |= compare_with_file(out, args, &audit, &file)?;
        }
    }

    out.flush();
    let replayed = html::Replayed {
        path: &args.file,
        program: &file.program,
        recording: &RecordingFile(&args.recording),
        audit: &audit,
        only: args.agent.map(temperament::Key),
    };
    let reports = with_progress(|it| html::replay(&replayed, it, args.reports.formats()))?;
    args.reports.save(reports, out)?;
    Ok(Status::faulty_if(is_faulty))
}

/// One pass through the recording.
fn play<T>(
    args: &Args,
    file: &Behaviour,
    pass: impl FnOnce(Playback<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let recording = RecordingFile(&args.recording);
    with_progress(|monitor| pass(Playback::open(&file.program, &recording, monitor)?))
}

/// `90`, `90s`, `1min 30s`, `8gh` or `16:25`, where a day lasts so many seconds.
fn when(text: &str, day: f64) -> Option<When> {
    let parts = text.split_whitespace().map(|part| quantity_in(part, day).filter(|it| *it >= 0.0));
    match text.contains(':') {
        true => quantity_in(text, day).map(When::TimeOfDay),
        false => parts.sum::<Option<f64>>().filter(|_| !text.trim().is_empty()).map(When::Elapsed),
    }
}

/// Only checks it, since the length of a day is the file's to say.
fn time(text: &str) -> Result<String, String> {
    let help = "write the time since the recording began, such as 12.5s or \"1min 30s\", \
                or a time of day such as 16:25";
    when(text, 1.0).map(|_| text.into()).ok_or_else(|| help.into())
}

/// Whether a file that the game didn't run would have decided otherwise.
fn compare_with_file(
    out: &mut Out,
    args: &Args,
    audit: &Audit,
    file: &Behaviour,
) -> Result<bool, Error> {
    let Some(recorded) = audit.other_program() else { return Ok(false) };
    out.flush();
    let mut comparison = with_progress(|monitor| {
        diff::over_recording([recorded, &file.program], &RecordingFile(&args.recording), monitor)
    })?;
    comparison.notes.retain(|note| Some(note) != audit.cut.as_ref());
    let names = ["the game's last program".into(), code(args.file.display())];
    document::print(
        out.end_line(),
        &print::diff::blocks(std::slice::from_ref(&comparison), &names),
    );
    Ok(comparison.changed > 0)
}
