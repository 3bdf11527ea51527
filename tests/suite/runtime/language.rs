//! The corners of the language, as tests written in it.

use std::path::Path;
use temperament_compiler::{MemoryFiles, Options, compile};
use temperament_tools::script::{Limits, play};

#[test]
fn the_fine_points_hold() {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("language")).unwrap();
    let mut failures = Vec::new();
    for entry in folder {
        let name = &format!("language/{}", entry.unwrap().file_name().display());
        let mut files = MemoryFiles::default();
        files.insert(name, super::case(name));
        let compilation =
            compile(Path::new(name), &files, Options { tests: true, ..Options::default() });
        let program = compilation
            .program
            .as_ref()
            .unwrap_or_else(|| panic!("{name}: {:#?}", compilation.diagnostics));
        assert!(!compilation.scripts.is_empty());
        for script in &compilation.scripts {
            let failure = play(program, script, Limits::default(), &mut ()).failure;
            failures.extend(failure.map(|it| format!("{name}, \"{}\": {it:?}", script.name)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
