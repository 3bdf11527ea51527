//! The corners of the language, as tests written in it.

use std::path::Path;
use temperament_compiler::{MemoryFiles, Options, compile};
use temperament_tools::script::{Limits, play};

#[test]
fn the_fine_points_hold() {
    for name in ["language/groups.npc", "language/holds.npc"] {
        let mut files = MemoryFiles::default();
        files.insert(name, super::case(name));
        let compilation =
            compile(Path::new(name), &files, Options { tests: true, ..Options::default() });
        let program = compilation.program.as_ref().unwrap();
        assert!(!compilation.scripts.is_empty());
        for script in &compilation.scripts {
            let failure = play(program, script, Limits::default(), &mut ()).failure;
            assert!(failure.is_none(), "{name}, \"{}\": {failure:?}", script.name);
        }
    }
}
