//! Reports for a browser or a spreadsheet: the page and the series of a run, and a sweep's map.
//!
//! A run is played twice. The survey learns how long it is and where its choices change; the
//! second pass then knows how finely to draw, and which decisions to have explained. This side
//! only collects data, in the form that `web/types.d.ts` describes; the script in `web` draws it.

mod agent;
mod dial;
mod document;
mod entry;
mod event;
mod figures;
mod job;
mod levels;
mod marks;
mod pack;
mod priority;
mod profile;
mod series;
mod survey;
mod sweep;
mod table;
mod tank;
mod trace;

use std::path::Path;

use temperament_compiler::Sources;
use temperament_compiler::script::Script;
use temperament_runtime::{Key, Program, text};

use crate::replay::{Audit, Playback, Recording};
use crate::script::{self, Outcome, Runner};
use crate::{Monitor, Result};
use document::Heading;
pub use document::inspector;
pub use figures::{outcome, population};
pub use sweep::sweep;
use trace::{MOST_AGENTS, Trace};

/// The most keys in a list of the agents that a page leaves out.
const MOST_NAMED: usize = 8;

/// Which reports of a run to make.
#[derive(Clone, Copy)]
pub struct Formats {
    pub html: bool,
    pub csv: bool,
}

#[derive(Default)]
pub struct Reports {
    pub html: Option<String>,
    pub csv: Option<Vec<u8>>,
}

/// A recording that has been audited.
pub struct Replayed<'a> {
    /// The file that it is replayed with, and that file's program.
    pub path: &'a Path,
    pub program: &'a Program,
    pub recording: &'a dyn Recording,
    pub audit: &'a Audit,
    /// The one agent to show.
    pub only: Option<Key>,
}

/// The reports of a test that has been played once already.
pub fn test(
    (program, sources): (&Program, &Sources),
    (script, outcome): (&Script, &Outcome),
    runner: Runner<'_>,
    formats: Formats,
) -> Result<Reports> {
    let heading = Heading {
        title: script.name.clone(),
        source: script::place(sources, script.span),
        passed: Some(outcome.failure.is_none()),
        failure: failure(script, outcome, sources),
        remarks: outcome.faults.iter().map(script::fault).collect(),
    };
    let failed = outcome.failure.as_ref().and_then(|failure| failure.agent);
    reports(heading, failed, formats, |trace| runner.play(program, script, trace).map(drop))
}

pub fn replay(replayed: &Replayed<'_>, monitor: Monitor<'_>, formats: Formats) -> Result<Reports> {
    let Replayed { path, program, recording, audit, only } = *replayed;
    let keys = audit.agents.keys().map(|id| Key(id.0));
    let keys: Vec<_> = keys.filter(|key| only.is_none_or(|it| it == *key)).collect();
    let (followed, others) = keys.split_at(keys.len().min(MOST_AGENTS));
    let lost_start = (audit.from > 0.0).then(|| {
        let lost = text::duration(audit.from);
        format!("The recording lacks the game's first {lost}, so every total counts from then.")
    });
    let remarks = [
        audit.first_mismatch.clone(),
        lost_start,
        audit.cut.clone(),
        audit.provenance(path),
        left_out(others).map(|text| text + " `--agent KEY` shows any one."),
    ];
    let heading = Heading {
        title: recording.name().display().to_string(),
        source: format!("{} · {}", path.display(), audit.verdict()),
        remarks: remarks.into_iter().flatten().collect(),
        ..Heading::default()
    };
    reports(heading, None, formats, |trace| {
        Playback::open(program, recording, monitor)?.tell(followed, trace)
    })
}

/// What the inspector's page draws for one agent of a recording.
pub fn agent_data(
    program: &Program,
    recording: &dyn Recording,
    key: Key,
) -> Result<serde_json::Value> {
    let play = |trace: &mut Trace| {
        Playback::open(program, recording, Monitor::default())?.tell(&[key], trace)
    };
    let mut survey = Trace::survey(None);
    play(&mut survey)?;
    let mut trace = survey.second_pass(Formats { html: true, csv: false });
    play(&mut trace)?;
    Ok(trace.finish().0.unwrap_or_default())
}

/// `play` is called twice, or never, and must do the same each time.
fn reports(
    mut heading: Heading,
    failed: Option<Key>,
    formats: Formats,
    mut play: impl FnMut(&mut Trace) -> Result<()>,
) -> Result<Reports> {
    if !formats.html && !formats.csv {
        return Ok(Reports::default());
    }
    let mut survey = Trace::survey(failed);
    play(&mut survey)?;
    heading.remarks.extend(left_out(&survey.left_out()));
    let mut trace = survey.second_pass(formats);
    play(&mut trace)?;
    let (data, csv) = trace.finish();
    Ok(Reports { html: data.map(|data| document::run(&heading, &data)), csv })
}

fn left_out(keys: &[Key]) -> Option<String> {
    let named = keys.iter().take(MOST_NAMED).map(|key| key.0.to_string());
    let rest = (keys.len() > MOST_NAMED).then(|| format!("and {} more", keys.len() - MOST_NAMED));
    let (count, list) = (text::count(keys.len(), "agent"), named.chain(rest).collect::<Vec<_>>());
    (!keys.is_empty()).then(|| format!("This page leaves out {count}: {}.", list.join(", ")))
}

fn failure(script: &Script, outcome: &Outcome, sources: &Sources) -> Option<String> {
    let failure = outcome.failure.as_ref()?;
    let mut text = outcome.circumstances(script).map(|when| when + ", ").unwrap_or_default();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text += &format!("`{}`: {}", sources.one_line(failure.span), failure.message);
    for (written, value) in outcome.values(sources) {
        text += &format!("; `{written}` is {value}");
    }
    Some(format!("{text} ({})", script::place(sources, failure.span)))
}
