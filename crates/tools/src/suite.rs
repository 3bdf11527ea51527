//! Finding tests: all those of a project, or one by its name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use temperament_compiler::script::Script;
use temperament_compiler::{Compilation, FileId, Files, Findings, Options, Tally, Workspace};
use temperament_runtime::Program;

use crate::{Error, Result};

/// The most names in a list of tests to choose from.
const MOST_LISTED: usize = 12;

pub struct Suite {
    /// In the order of their files, and then as they are written.
    pub tests: Vec<(Program, Script)>,
    /// Only errors. A program that has one gives no tests.
    pub findings: Findings,
}

impl Suite {
    /// Each test that is written in one of `paths`, once.
    pub fn gather(paths: &[PathBuf], files: &dyn Files) -> Suite {
        let mut workspace = Workspace::new(files);
        let roots = workspace.roots(paths);
        let order: BTreeMap<FileId, usize> =
            paths.iter().filter_map(|path| workspace.id(path)).zip(0..).collect();
        let mut tests = BTreeMap::new();
        let mut tally = Tally::default();
        for root in roots {
            let compilation =
                workspace.compile(&root, Options { tests: true, ..Options::default() });
            tally.add(&compilation);
            let Some(program) = compilation.program else { continue };
            for script in compilation.scripts {
                // A file that several roots import has its tests run in the first.
                if let Some(&file) = order.get(&script.span.file) {
                    tests.entry((file, script.span.start)).or_insert((program.clone(), script));
                }
            }
        }
        let mut findings = tally.findings(&order.into_keys().collect());
        findings.diagnostics.retain(|found| found.is_error());
        Suite { tests: tests.into_values().collect(), findings }
    }
}

pub fn name_contains(script: &Script, text: &str) -> bool {
    script.name.to_lowercase().contains(&text.to_lowercase())
}

/// The test named exactly so, or else the first whose name contains the text. The root file's
/// tests come before those that it imports.
pub fn choose<'a>(compilation: &'a Compilation, text: Option<&str>) -> Result<&'a Script> {
    let mut scripts: Vec<_> = compilation.scripts.iter().collect();
    scripts.sort_by_key(|script| script.span.file != compilation.root);
    let text = text.unwrap_or_default();
    let exact = scripts.iter().find(|script| !text.is_empty() && script.name == text);
    if let Some(script) = exact.or_else(|| scripts.iter().find(|it| name_contains(it, text))) {
        return Ok(script);
    }
    let path = compilation.sources[compilation.root].path.display();
    Err(Error::new(match scripts.is_empty() {
        true => format!(
            "`{path}` has no test to play; add one such as\n  \
             test \"a minute\" {{ spawn ARCHETYPE, run 1min }}"
        ),
        false => format!("no test's name contains \"{text}\"; there are{}", listed(&scripts)),
    }))
}

/// The first few names, each on a new line.
pub fn listed(scripts: &[&Script]) -> String {
    let names = scripts.iter().take(MOST_LISTED).map(|script| format!("\n  {}", script.name));
    let more = scripts.len().saturating_sub(MOST_LISTED);
    names.chain((more > 0).then(|| format!("\n  and {more} more"))).collect()
}
