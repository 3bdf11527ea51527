//! The files that a command writes beside its output.

use std::path::{Path, PathBuf};

use temperament::output::Output;
use temperament_tools::html::{self, Formats};

use crate::Error;
use crate::output::{DIM, Out};

/// The flags that ask for the reports of a run.
#[derive(clap::Args)]
pub struct Reports {
    /// Write a page with the tanks, scores and choices over time, and the reason for each choice
    #[arg(long, value_name = "OUT", value_parser = report_path)]
    html: Option<PathBuf>,
    /// Write a row for each event and decision, with the tanks, scores and windows
    #[arg(long, value_name = "OUT", value_parser = report_path)]
    csv: Option<PathBuf>,
}

impl Reports {
    pub fn check(&self) -> Result<(), Error> {
        check(self.html.as_deref(), ("--csv", self.csv.as_deref()), Output::Series)
    }

    pub fn formats(&self) -> Formats {
        Formats { html: self.html.is_some(), csv: self.csv.is_some() }
    }

    pub fn save(&self, made: html::Reports, out: &mut Out) -> Result<(), Error> {
        if let (Some(path), Some(page)) = (&self.html, made.html) {
            save(Output::Page, path, page, out)?;
        }
        if let (Some(path), Some(series)) = (&self.csv, made.csv) {
            save(Output::Series, path, series, out)?;
        }
        Ok(())
    }
}

/// Refuses, before the work is done, what [`save`] would refuse after it.
pub fn check(
    html: Option<&Path>,
    (flag, other): (&str, Option<&Path>),
    kind: Output,
) -> Result<(), Error> {
    if let Some(path) = html.filter(|_| html == other) {
        return Err(Error::file("write", path, format!("both `--html` and `{flag}` name it")));
    }
    let mut wanted =
        html.map(|it| (Output::Page, it)).into_iter().chain(other.map(|it| (kind, it)));
    wanted
        .try_for_each(|(kind, path)| kind.check(path).map_err(|it| Error::file("write", path, it)))
}

pub fn save(
    kind: Output,
    path: &Path,
    content: impl AsRef<[u8]>,
    out: &mut Out,
) -> Result<(), Error> {
    kind.write(path, content).map_err(|cause| Error::file("write", path, cause))?;
    out.line(DIM, format_args!("Wrote {}", path.display()));
    Ok(())
}

/// `run --html wolf.npc` is an easy slip, even where there is no such file to lose.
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
