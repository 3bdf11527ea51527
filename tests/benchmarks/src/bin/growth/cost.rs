//! Processor time and peak memory, of a call or of the `temperament` command.

use crate::Result;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::fmt;
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    /// At the peak, beyond what the process had before the work.
    pub megabytes: f64,
    /// A figure of the case's own.
    pub own: f64,
    /// Whether the answer was that the input passes a limit.
    pub is_refused: bool,
}

pub fn of_call<T>(work: impl FnOnce() -> Result<T>) -> Result<(Cost, T)> {
    let resident = megabytes("self", "VmRSS:")?;
    // This sets the peak back to what is resident now.
    std::fs::write("/proc/self/clear_refs", "5")?;
    let start = usage(UsageWho::RUSAGE_SELF)?.0;
    let result = work()?;
    let seconds = usage(UsageWho::RUSAGE_SELF)?.0 - start;
    let megabytes = megabytes("self", "VmHWM:")? - resident;
    Ok((Cost { seconds, megabytes, ..Cost::default() }, result))
}

/// The command must exit with `status` and print `text`. Its memory is the peak of this process's
/// children so far, beyond that of one that does nothing, so the command to measure comes first.
pub fn of_command(line: &str, status: i32, text: &str) -> Result<Cost> {
    let (cost, code, said) = run(line)?;
    if code != Some(status) || !said.contains(text) {
        return Err(format!("`{line}` gave {code:?}: {said}").into());
    }
    Ok(cost)
}

/// The command must succeed, or name a limit.
pub fn of_answer_or_refusal(line: &str) -> Result<Cost> {
    match run(line)? {
        (cost, Some(0), _) => Ok(cost),
        (cost, Some(1), said) if said.contains("limit") => Ok(Cost { is_refused: true, ..cost }),
        (_, code, said) => Err(format!("`{line}` gave {code:?}: {said}").into()),
    }
}

fn run(line: &str) -> Result<(Cost, Option<i32>, String)> {
    temperament()?.arg("--version").stdout(Stdio::null()).status()?;
    let before = usage(UsageWho::RUSAGE_CHILDREN)?;
    let output = temperament()?.args(line.split(' ')).output()?;
    let after = usage(UsageWho::RUSAGE_CHILDREN)?;
    let cost =
        Cost { seconds: after.0 - before.0, megabytes: after.1 - before.1, ..Cost::default() };
    let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    Ok((cost, output.status.code(), said))
}

pub fn temperament() -> Result<Command> {
    let path = std::env::current_exe()?.with_file_name("temperament");
    if !path.exists() {
        return Err(format!("{} is missing: build temperament-cli", path.display()).into());
    }
    Ok(Command::new(path))
}

/// Seconds, and the peak in megabytes.
fn usage(who: UsageWho) -> Result<(f64, f64)> {
    let usage = getrusage(who)?;
    let time = usage.user_time() + usage.system_time();
    Ok((time.num_microseconds() as f64 / 1e6, usage.max_rss() as f64 * 1024.0 / 1e6))
}

pub fn megabytes(process: &str, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such field")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cost { seconds, megabytes, own, is_refused } = self;
        write!(f, "{}", serde_json::json!([seconds, megabytes, own, is_refused]))
    }
}

impl std::str::FromStr for Cost {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> serde_json::Result<Cost> {
        let (seconds, megabytes, own, is_refused) = serde_json::from_str(text)?;
        Ok(Cost { seconds, megabytes, own, is_refused })
    }
}
