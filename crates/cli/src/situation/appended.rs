//! Plays tests that a file doesn't have, or has in another form.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use temperament::snapshot::Snapshot;
use temperament_compiler::script::{Command, Statement};
use temperament_compiler::syntax::ast::Declaration;
use temperament_compiler::{Compilation, Files, Options, SourceKind, compile};

/// Compiles a program again, with `tests` at the end of its root file in place of all its own.
/// Gives the offset of `tests` in that file too.
pub fn with_tests(plain: &Compilation, files: &Snapshot, tests: &str) -> (Compilation, usize) {
    let (mut texts, mut offset) = (BTreeMap::new(), 0);
    for source in plain.sources.iter().filter(|source| source.kind == SourceKind::Behavior) {
        let mut text = source.text.clone().into_bytes();
        let lines = source.ast.declarations.iter();
        for test in lines.filter(|line| matches!(line.kind, Declaration::Test(_))) {
            // Blanks keep the rest of the file on its lines.
            let bytes = text.get_mut(test.span.range()).unwrap_or_default().iter_mut();
            bytes.filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
        }
        if source.id == plain.root {
            text.push(b'\n');
            offset = text.len();
            text.extend(tests.bytes());
        }
        texts.insert(source.path.as_path(), text);
    }
    let options = Options { tests: true, ..Options::default() };
    (compile(&plain.sources[plain.root].path, &Edited { texts, files }, options), offset)
}

/// The same happenings, but nothing to fail: `expect choice` only decides.
pub fn without_expects(statements: &[Statement]) -> Vec<Statement> {
    let lenient = |statement: &Statement| {
        let command = match &statement.command {
            Command::Expect { .. } | Command::ExpectNear { .. } => return None,
            Command::ExpectChoice { entry, .. } => Command::Decide { entry: entry.clone() },
            Command::Repeat { count, body } => {
                Command::Repeat { count: count.clone(), body: without_expects(body) }
            }
            other => other.clone(),
        };
        Some(Statement { span: statement.span, command })
    };
    statements.iter().filter_map(lenient).collect()
}

struct Edited<'a> {
    texts: BTreeMap<&'a Path, Vec<u8>>,
    files: &'a Snapshot,
}

impl Files for Edited<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.texts.get(path).map_or_else(|| self.files.read(path), |text| Ok(text.clone()))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.files.list(folder)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.identity(path)
    }
}
