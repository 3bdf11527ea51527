//! Reports for a browser or a spreadsheet: the page and the series of a run, and a sweep's map.
//!
//! A run is played twice. The survey learns how long it is and where its choices change; the
//! second pass then knows how finely to draw, and which decisions to have explained.

mod dial;
mod document;
mod life;
mod map;
mod marks;
mod note;
mod pack;
mod profile;
mod series;
mod spread;
mod strip;
mod survey;
mod table;
mod tank;
mod trace;

use std::path::{Path, PathBuf};

use temperament::{Program, write_atomically};
use temperament_compiler::Sources;
use temperament_compiler::script::Script;

pub use map::{Axis, AxisKind, Map, Threshold, write_map};
pub use note::Note;
pub use table::as_text;
pub use trace::Trace;

use crate::output::{DIM, Out};
use crate::progress::Progress;
use crate::script::{self, Limits, Outcome};
use crate::{Trouble, verdict, words};

/// The flags that ask for the reports of a run.
#[derive(clap::Args)]
pub struct Reports {
    /// Write a page with the tanks, scores and choices over time, and the reason for each choice
    #[arg(long, value_name = "OUT", value_parser = report_path)]
    html: Option<PathBuf>,
    /// Write a row for each event and decision, with the tanks, scores and windows
    #[arg(long, value_name = "OUT", value_parser = csv_path)]
    csv: Option<PathBuf>,
}

/// What a page says above its charts.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub title: String,
    /// Where the run comes from.
    pub source: String,
    /// A test's pass, or its failure in words.
    pub verdict: Option<Result<(), String>>,
    pub remarks: Vec<String>,
}

impl Reports {
    pub fn are_wanted(&self) -> bool {
        self.html.is_some() || self.csv.is_some()
    }

    /// `play` is called twice, or never, and must do the same each time.
    pub fn write(
        &self,
        heading: &Heading,
        out: &mut Out,
        mut play: impl FnMut(&mut Trace) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        if !self.are_wanted() {
            return Ok(());
        }
        if let Some(path) = self.html.as_ref().filter(|_| self.html == self.csv) {
            return Err(Trouble::file("write", path, "both `--html` and `--csv` name it"));
        }
        out.flush();
        let mut trace = Trace::survey();
        play(&mut trace)?;
        trace.begin_recording(self.html.is_some(), self.csv.is_some());
        play(&mut trace)?;
        let (run, table) = trace.finish();
        if let (Some(path), Some(run)) = (&self.html, run) {
            save(path, document::run(heading, &run).as_bytes(), out)?;
        }
        if let (Some(path), Some(table)) = (&self.csv, table) {
            save(path, &table, out)?;
        }
        Ok(())
    }

    /// The reports of a test that has been played once already.
    pub fn write_test(
        &self,
        (program, sources): (&Program, &Sources),
        (script, limits): (&Script, Limits),
        outcome: &Outcome,
        out: &mut Out,
    ) -> Result<(), Trouble> {
        let heading = Heading {
            title: script.name.clone(),
            source: verdict::place(sources, script.span),
            verdict: Some(failure(outcome, sources).map_or(Ok(()), Err)),
            remarks: outcome.faults.iter().map(verdict::fault).collect(),
        };
        self.write(&heading, out, |trace| {
            let mut progress =
                Progress::new(if trace.is_survey() { "surveying" } else { "reporting" });
            script::play(program, script, limits, &mut (trace, &mut progress));
            Ok(())
        })
    }
}

fn failure(outcome: &Outcome, sources: &Sources) -> Option<String> {
    let failure = outcome.failure.as_ref()?;
    let (when, written) = (words::duration(outcome.elapsed), sources.one_line(failure.span));
    let mut text = format!("After {when}, `{written}`: {}", failure.message);
    for &(span, value) in &failure.values {
        let (written, value) = (sources.one_line(span), words::value(&outcome.world, value));
        if written != value {
            text += &format!("; `{written}` is {value}");
        }
    }
    Some(format!("{text} ({})", verdict::place(sources, failure.span)))
}

/// `run --html wolf.npc` is an easy slip, and must not cost anybody their file.
pub fn report_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_input = |kind: &std::ffi::OsStr| {
        ["npc", "jsonl", "ron"].iter().any(|input| kind.eq_ignore_ascii_case(input))
    };
    match path.extension().is_some_and(is_input) {
        true => Err("this flag names the report to write, not a file to read".into()),
        false => Ok(path),
    }
}

/// Rain tables are CSV files too, so only an earlier report is replaced.
fn csv_path(text: &str) -> Result<PathBuf, String> {
    let path = report_path(text)?;
    match table::is_another_table(&path) {
        true => Err("this file holds something other than a run's series; name another".into()),
        false => Ok(path),
    }
}

fn save(path: &Path, content: &[u8], out: &mut Out) -> Result<(), Trouble> {
    write_atomically(path, content).map_err(|error| Trouble::file("write", path, error))?;
    out.line(DIM, format_args!("Wrote {}", path.display()));
    Ok(())
}
