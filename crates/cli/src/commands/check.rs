//! `temperament check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use temperament::snapshot::Snapshot;
use temperament::{Severity, disk};
use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::{Files, Findings, Options, SourceKind, Workspace};
use temperament_runtime::text;

use crate::findings::{self, Format};
use crate::output::{Out, PLAIN};
use crate::watching::Watching;
use crate::{Done, Error, Status, project};

/// A fix can uncover another, as when a line parses for the first time.
const FIX_ROUNDS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Exit with status 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Rewrite the files with the fixes that are certain
    #[arg(long)]
    fix: bool,
    /// Also find what would break the game that this contract describes. Give one for each game
    #[arg(long, value_name = "JSON")]
    contract: Vec<PathBuf>,
    #[command(flatten)]
    watching: Watching,
}

struct Checked {
    paths: Vec<PathBuf>,
    findings: Findings,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let read = |files: &Snapshot| check(args, files);
    args.watching.each_time(out, read, |mut checked, out| {
        let mut fixes = 0;
        for _ in 0..if args.fix { FIX_ROUNDS } else { 0 } {
            let Some(made) = fix(&checked)? else { break };
            fixes += made;
            checked = read(&Snapshot::default())?;
        }

        let found = findings::located(&checked.findings.diagnostics, &checked.findings.sources);
        findings::print(out, args.format, &found);
        if args.format == Format::Human {
            let files = text::count(checked.paths.len(), "file");
            out.text(PLAIN, format_args!("Checked {files}: "));
            if fixes > 0 {
                out.text(PLAIN, format_args!("made {}, leaving ", text::count(fixes, "fix")));
            }
            findings::print_count(out, &found).line(PLAIN, ".");
        }
        let fails = |severity| severity == Severity::Error || args.deny_warnings;
        Ok(Status::faulty_if(found.iter().any(|finding| fails(finding.severity))))
    })
}

fn check(args: &Args, files: &Snapshot) -> Result<Checked, Error> {
    let paths = project::find(&args.paths, files)?;
    let mut workspace = Workspace::new(files);
    let mut findings = workspace.check(&paths);
    for path in &args.contract {
        // So that `--watch` sees it change.
        let _ = files.read(path);
        let contract = project::contract(path)?;
        let named: Vec<_> = paths
            .iter()
            .filter(|it| it.file_name() == Some(contract.program.as_ref()))
            .cloned()
            .collect();
        let [root] = &(if named.is_empty() { workspace.roots(&paths) } else { named })[..] else {
            let cause = format!(
                "it is for `{}`, and there isn't just one of that name; give that file alone",
                contract.program
            );
            return Err(Error::file("use", path, cause));
        };
        findings.diagnostics.extend(contract.check(&workspace.compile(root, Options::default())));
        findings.sources.sort(&mut findings.diagnostics);
    }
    Ok(Checked { findings, paths })
}

/// Fixes only the files that were asked for, not others that they import. `None` if
/// there is nothing to fix.
fn fix(checked: &Checked) -> Result<Option<usize>, Error> {
    let Findings { sources, diagnostics, .. } = &checked.findings;
    let given: BTreeSet<_> = checked.paths.iter().flat_map(|path| path.canonicalize()).collect();
    let mut fixes = None;
    for findings in diagnostics.chunk_by(|a, b| a.span.file == b.span.file) {
        let source = &sources[findings[0].span.file];
        let (text, count) = apply_fixes(source.id, &source.text, findings);
        let is_given = source.path.canonicalize().is_ok_and(|path| given.contains(&path));
        if text == source.text || !is_given || source.kind != SourceKind::Behavior {
            continue;
        }
        // A newer save stays, and the next round reads it.
        let [read, fixed] = [&source.text, &text].map(|text| source.encoding.encode(text));
        let is_written = disk::rewrite(&source.path, &read, &fixed)
            .map_err(|cause| Error::file("write", &source.path, cause))?;
        *fixes.get_or_insert(0) += if is_written { count } else { 0 };
    }
    Ok(fixes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_between_the_read_and_the_fix_wins() {
        let folder = tempfile::tempdir().unwrap();
        let paths = vec![folder.path().join("a.npc")];
        std::fs::write(&paths[0], "const old = true && true\n").unwrap();
        let findings = Workspace::new(&Snapshot::default()).check(&paths);
        std::fs::write(&paths[0], "const new = 1\n").unwrap();
        let checked = Checked { paths, findings };
        assert_eq!(fix(&checked), Ok(Some(0)));
        assert_eq!(std::fs::read_to_string(&checked.paths[0]).unwrap(), "const new = 1\n");
    }
}
