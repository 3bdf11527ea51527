//! `temperament replay`.

use std::path::PathBuf;

use clap::ArgGroup;
use temperament::calls::Id;

use crate::behaviour::{self, Behaviour};
use crate::document::{self, Block, code};
use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN, WARN, notice};
use crate::replay::as_test::Writer;
use crate::replay::audit::{Audit, Wanted};
use crate::replay::moment::Moment;
use crate::replay::story::Story;
use crate::replay::{Playback, trace};
use crate::{Done, Status, Trouble, diff, page, situation, words};

/// The most agents in the summary, and on the page.
const MOST_AGENTS: usize = 16;
const MOST_CHOICES: usize = 4;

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
    /// Explain its latest decision at this time of the recording, such as 12.5s or "1min 30s"
    #[arg(long, value_name = "TIME", group = "moment", value_parser = seconds)]
    at: Option<f64>,
    /// Explain its latest decision at this line of the recording
    #[arg(long, value_name = "N", group = "moment")]
    line: Option<u64>,
    /// The entry whose decision is meant, if not the default one
    #[arg(long, value_name = "NAME", requires = "moment")]
    entry: Option<String>,
    /// Print that moment as a test to paste into the file, and nothing else
    #[arg(long, requires = "moment", conflicts_with_all = ["html", "csv"])]
    as_test: bool,
    #[command(flatten)]
    reports: page::Reports,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    // The output is on its way into the file, where errors must not end up.
    if args.as_test
        && args.file.is_file()
        && let Err(errors) = temperament::Source::load(&args.file)
    {
        notice(errors);
        return Ok(Status::Faulty);
    }
    let Some(file) = Behaviour::load(&args.file, out)? else { return Ok(Status::Faulty) };
    let open = || Playback::open(&file.program, &args.recording);
    let wanted =
        args.agent.filter(|_| args.at.is_some() || args.line.is_some()).map(|key| Wanted {
            agent: Id(key),
            entry: args.entry.clone(),
            elapsed: args.at.unwrap_or(f64::INFINITY),
            line: args.line.unwrap_or(u64::MAX),
        });
    let audit = Audit::of(open()?, wanted.as_ref())?;
    if let Some(key) = args.agent.filter(|key| !audit.agents.contains_key(&Id(*key))) {
        let keys = audit.agents.keys().take(MOST_AGENTS).map(|key| key.0.to_string());
        let keys: Vec<_> =
            keys.chain((audit.agents.len() > MOST_AGENTS).then(|| "…".into())).collect();
        let others = if keys.is_empty() {
            "nor does any other".into()
        } else {
            format!("these do: {}", keys.join(", "))
        };
        return Err(Trouble::new(format!(
            "agent {key} makes no decision in the recording; {others}"
        )));
    }
    let moment = wanted
        .as_ref()
        .map(|wanted| Moment::at(open()?, wanted, found(&audit, wanted)?))
        .transpose()?;
    let mut is_faulty = audit.mismatches > 0;
    if let (Some(wanted), Some(moment), true) = (&wanted, &moment, args.as_test) {
        let Some(source) = &file.source else {
            return Err(Trouble::file("write a test for", &args.file, "it is built IR"));
        };
        let name = format!(
            "agent {} at {} of a recording",
            wanted.agent.0,
            words::duration(moment.elapsed)
        );
        let test = Writer { moment, name, source, ir: file.program.ir() }.write()?;
        out.end_line().block(0, PLAIN, test);
        is_faulty.then(|| notice(format_args!("warning: {}", verdict(&audit))));
        return Ok(Status::faulty_if(is_faulty));
    }

    print_verdict(out, args, &audit, &file);
    match (args.agent, moment) {
        (Some(key), Some(moment)) => print_moment(out, key, &moment, audit.found.unwrap_or(0)),
        (Some(key), None) => {
            let story = Story::of(open()?, Id(key))?;
            let archetype = &audit.agents[&Id(key)].archetype;
            story.print(out.end_line().line(BOLD, format_args!("Agent {key}, {archetype}")));
            out.end_line().line(DIM, "`--at TIME` or `--line N` explains a decision.");
        }
        (None, _) => {
            print_agents(out, &audit);
            is_faulty |= compare_with_file(out, args, &audit, &file)?;
        }
    }

    let followed =
        audit.agents.keys().copied().filter(|key| args.agent.is_none_or(|it| it == key.0));
    let followed: Vec<_> = followed.take(MOST_AGENTS).collect();
    let heading = page::Heading {
        title: args.recording.display().to_string(),
        source: format!("{} · {}", args.file.display(), verdict(&audit)),
        remarks: [audit.first_mismatch.clone(), audit.cut.clone(), provenance(args, &audit)]
            .into_iter()
            .flatten()
            .collect(),
        ..page::Heading::default()
    };
    args.reports.write(&heading, out, |trace| trace::tell(open()?, &followed, trace))?;
    Ok(Status::faulty_if(is_faulty))
}

/// `90`, `90s` or `1min 30s`.
fn seconds(text: &str) -> Result<f64, String> {
    let parts =
        text.split_whitespace().map(|part| situation::quantity(part).filter(|it| *it >= 0.0));
    let seconds =
        parts.sum::<Option<f64>>().filter(|_| !text.contains(':') && !text.trim().is_empty());
    seconds.ok_or_else(|| {
        "write the time since the recording began, such as 12.5s or \"1min 30s\"".into()
    })
}

fn found(audit: &Audit, wanted: &Wanted) -> Result<u64, Trouble> {
    audit.found.ok_or_else(|| {
        let (key, first) = (wanted.agent.0, audit.agents[&wanted.agent].first_decision);
        let entry = wanted.entry.as_ref().map_or("its default entry".into(), code);
        Trouble::new(format!(
            "agent {key} has made no decision in {entry} by then; its first in any entry is at {}",
            words::duration(first)
        ))
    })
}

fn verdict(audit: &Audit) -> String {
    let unchecked = words::count((audit.decisions - audit.checked) as usize, "decision");
    let checked = match (audit.mismatches, audit.checked) {
        (_, 0) if audit.decisions == 0 => return "The recording has no decision.".into(),
        (_, 0) => return format!("Replayed {unchecked}; the recording has no results to check."),
        (0, 1) => "The one decision matches the recording.".into(),
        (0, all) => format!("All {all} decisions match the recording."),
        (some, all) => format!("{some} of {all} decisions differ from the recording."),
    };
    match audit.decisions > audit.checked {
        true => format!("{checked} It has no results for {unchecked} more."),
        false => checked,
    }
}

/// How the file stands to the programs in the recording, unless it is the only one.
fn provenance(args: &Args, audit: &Audit) -> Option<String> {
    let (file, programs) = (code(args.file.display()), &audit.programs);
    let Some(index) = programs.iter().rposition(|ran| ran.is_file) else {
        return programs.last().map(|_| {
            format!(
                "{file} is not a program that the game ran, so the recording's own was replayed."
            )
        });
    };
    let from = programs[..index].iter().rposition(|ran| !ran.is_file).map_or(0, |it| it + 1);
    let until = programs.get(index + 1).map_or(audit.to, |next| next.from);
    programs.iter().any(|ran| !ran.is_file).then(|| {
        let (from, until) = (words::duration(programs[from].from), words::duration(until));
        format!(
            "The game ran {file} from {from} to {until}; the recording holds its other programs."
        )
    })
}

fn print_verdict(out: &mut Out, args: &Args, audit: &Audit, file: &Behaviour) {
    let (from, to) = (words::duration(audit.from), words::duration(audit.to));
    let mut facts = format!("{from} to {to}, {}", words::count(audit.agents.len(), "agent"));
    if audit.programs.len() > 1 {
        facts += &format!(", {}", words::count(audit.programs.len() - 1, "reload"));
    }
    out.text(BOLD, args.recording.display()).raw("  ").line(DIM, facts);
    out.line(if audit.mismatches > 0 { BAD } else { GOOD }, verdict(audit));
    if let Some(first) = &audit.first_mismatch {
        out.block(0, PLAIN, first);
        out.line(
            DIM,
            "The recording has been edited, or comes from a release that decides otherwise.",
        );
    }
    audit.cut.iter().for_each(|cut| _ = out.line(WARN, cut));
    let Some(provenance) = provenance(args, audit) else { return };
    match stranger(audit) {
        Some(recorded) => {
            out.text(WARN, provenance).line(WARN, " Since then:");
            let changes = behaviour::listed(&behaviour::changes(recorded, &file.program));
            document::print(out, &[Block::List(changes)]);
        }
        None => _ = out.line(PLAIN, provenance),
    }
}

/// The game's last program, if the file is none that it ran.
fn stranger(audit: &Audit) -> Option<&temperament::Program> {
    let last = audit.programs.last().map(|ran| &ran.program);
    last.filter(|_| !audit.programs.iter().any(|ran| ran.is_file))
}

fn print_agents(out: &mut Out, audit: &Audit) {
    if audit.agents.is_empty() {
        return;
    }
    let mut rows = vec![["agent", "archetype", "decisions", "choices"].map(String::from).to_vec()];
    for (key, career) in audit.agents.iter().take(MOST_AGENTS) {
        let mut choices: Vec<_> = career.choices.iter().collect();
        choices.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let shares = choices.iter().take(MOST_CHOICES);
        let shares = shares
            .map(|(name, count)| format!("{name} {}", situation::share(**count, career.decisions)));
        let shares: Vec<_> =
            shares.chain((choices.len() > MOST_CHOICES).then(|| "…".into())).collect();
        let (key, decisions) = (key.0.to_string(), career.decisions.to_string());
        rows.push(vec![key, career.archetype.clone(), decisions, shares.join(", ")]);
    }
    document::print(out.end_line(), &[Block::Table { left: 4, rows }]);
    if audit.agents.len() > MOST_AGENTS {
        out.line(DIM, format_args!("  and {} more", audit.agents.len() - MOST_AGENTS));
    }
    out.end_line().line(DIM, "`--agent KEY` shows what happened to one of them.");
}

/// Whether a file that the game didn't run would have decided otherwise.
fn compare_with_file(
    out: &mut Out,
    args: &Args,
    audit: &Audit,
    file: &Behaviour,
) -> Result<bool, Trouble> {
    let Some(recorded) = stranger(audit) else { return Ok(false) };
    out.flush();
    let mut comparison = diff::over_recording([recorded, &file.program], &args.recording)?;
    comparison.notes.retain(|note| Some(note) != audit.cut.as_ref());
    let names = ["the game's last program".into(), code(args.file.display())];
    document::print(
        out.end_line(),
        &diff::report::blocks(std::slice::from_ref(&comparison), &names),
    );
    Ok(comparison.changed > 0)
}

fn print_moment(out: &mut Out, key: u64, moment: &Moment, line: u64) {
    let time = words::duration(moment.elapsed);
    out.end_line()
        .text(BOLD, format_args!("Agent {key} at {time}"))
        .line(DIM, format_args!("  line {line}"));
    if moment.is_commit {
        let choice = situation::choice(&moment.decision.steps);
        out.line(
            WARN,
            format_args!(
                "The game committed a proposal, {choice}. Deciding in full at that moment:"
            ),
        );
    }
    out.block(2, PLAIN, &moment.explanation).end_line();
    if !moment.is_file {
        out.line(WARN, "The places above are in the files as they were then.");
    }
    out.line(DIM, "`--as-test` prints this moment as a test.");
}
