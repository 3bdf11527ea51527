//! Each `npc` sample in README.md and docs/ is a whole program whose tests pass.

use std::path::Path;

use temperament::Diagnostic;
use temperament_compiler::{MemoryFiles, Options, compile};
use temperament_tests::{files_at, pages};
use temperament_tools::script::{Limits, play};

#[test]
fn every_sample_compiles_and_passes_its_tests() {
    let (mut count, mut problems) = (0, Vec::new());
    for page in pages::all() {
        for sample in pages::samples(&page).iter().filter(|sample| sample.language == "npc") {
            count += 1;
            let place = |problem| format!("{}:{}: {problem}", page.display(), sample.line);
            let files = files_at(&page, sample.line).into_iter().collect();
            problems.extend(problems_of(sample, files).into_iter().map(place));
        }
    }
    assert!(count > 0 && problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn a_wrong_sample_is_caught() {
    let page = "- item\n\n  ```npc\n  const a = b\n  ```\n\n```text\nnot code\n```\n\
                ```npc file=a.npc\ntest \"t\" { expect 1 == 2 }\n```";
    let [broken, _, failing] = &pages::samples_in(page)[..] else { panic!() };
    assert_eq!((broken.line, broken.text.as_str()), (3, "const a = b\n"));
    assert!(problems_of(broken, MemoryFiles::default())[0].contains("unknown-name"));
    assert!(problems_of(failing, MemoryFiles::default())[0].contains("expect 1 == 2"));
}

fn problems_of(sample: &pages::Sample, mut files: MemoryFiles) -> Vec<String> {
    let root = Path::new(sample.mark("file").unwrap_or("sample.npc"));
    files.insert(root, sample.text.as_str());
    let compilation = compile(root, &files, Options { tests: true, ..Options::default() });
    let sources = &compilation.sources;
    let Some(program) = &compilation.program else {
        let errors = compilation.diagnostics.iter();
        return errors.map(|error| format!("{:#}", Diagnostic::new(error, sources))).collect();
    };
    let own = compilation.scripts.iter().filter(|script| script.span.file == compilation.root);
    own.filter_map(|script| {
        let failure = play(program, script, Limits::default(), &mut ()).failure?;
        let (source, values) = (sources.one_line(failure.span), failure.values);
        Some(format!("\"{}\": `{source}`: {} {values:?}", script.name, failure.message))
    })
    .collect()
}
