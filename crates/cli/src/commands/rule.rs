//! `temperament rule`.

use temperament_compiler::{Severity, rules};

use crate::output::{BAD, BOLD, DIM, Out, PLAIN, WARN};
use crate::{Done, Error, Status};

#[derive(clap::Args)]
pub struct Args {
    /// A code such as unknown-name; without one, all are listed
    name: Option<String>,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let Some(name) = &args.name else { return list(out) };
    let entry = rules::find(name).ok_or_else(|| {
        Error::new(match rules::nearest(name) {
            Some(nearest) => format!("no rule is named `{name}`; did you mean `{nearest}`?"),
            None => format!("no rule is named `{name}`; `temperament rule` lists them"),
        })
    })?;
    out.block(0, PLAIN, entry);
    Ok(Status::Fine)
}

fn list(out: &mut Out) -> Done {
    let width = rules::catalogue().map(|entry| entry.code.len()).max().unwrap_or(0);
    for (severity, style, heading) in
        [(Severity::Error, BAD, "Errors"), (Severity::Warning, WARN, "Warnings")]
    {
        out.line(style, heading);
        for entry in rules::catalogue().filter(|entry| entry.severity == severity) {
            out.text(BOLD, format_args!("  {:width$}  ", entry.code)).line(PLAIN, entry.summary);
        }
        out.end_line();
    }
    out.line(DIM, "`temperament rule NAME` explains one, with examples.");
    Ok(Status::Fine)
}
