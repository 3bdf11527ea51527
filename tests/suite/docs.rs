//! Each `npc` sample in README.md and docs/ is a whole program whose tests pass. It is in the
//! standard layout, and draws no warning unless its fence says `warns`.

use std::path::Path;

use temperament::Diagnostic;
use temperament_compiler::format::format;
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
fn a_sample_s_warnings_and_layout_are_caught() {
    let guard = "action a\narchetype A {\n  tank t { start 5 }\n  motive a { when t > 150 }\n  decide first { a }\n}";
    let page =
        format!("```npc\n{guard}\n```\n```npc warns\n{guard}\n```\n```npc\nconst  a = 1\n```");
    let problems = |sample| problems_of(sample, MemoryFiles::default()).concat();
    let samples = pages::samples_in(&page);
    assert!(problems(&samples[0]).contains("impossible-guard"));
    assert_eq!(problems(&samples[1]), "");
    assert!(problems(&samples[2]).contains("\nconst a = 1\n"));
}

/// Links to pages of the manual, and to their headings.
#[test]
fn every_link_leads_somewhere() {
    let read = |page: &Path| std::fs::read_to_string(pages::root().join(page));
    let anchor = |heading: &str| -> String {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.map(|c| if c == ' ' { '-' } else { c.to_ascii_lowercase() }).collect()
    };
    let mut broken = Vec::new();
    for page in pages::all() {
        for link in read(&page).unwrap().split("](").skip(1).filter_map(|it| it.split(')').next()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            if link.contains("://") || !(file.is_empty() || file.ends_with(".md")) {
                continue;
            }
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| {
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                heading.is_empty()
                    || headings.any(|it| anchor(it.trim_start_matches('#')) == heading)
            };
            if !read(&target).is_ok_and(has_heading) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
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
    let compilation = compile(
        root,
        &files,
        Options { tests: true, lints: true, references: false, shares_always: false },
    );
    let sources = &compilation.sources;
    let Some(program) = &compilation.program else {
        let errors = compilation.diagnostics.iter();
        return errors.map(|error| format!("{:#}", Diagnostic::new(error, sources))).collect();
    };
    let own = compilation.scripts.iter().filter(|script| script.span.file == compilation.root);
    let failures = own.filter_map(|script| {
        let failure = play(program, script, Limits::default(), &mut ()).failure?;
        let (source, values) = (sources.one_line(failure.span), failure.values);
        Some(format!("\"{}\": `{source}`: {} {values:?}", script.name, failure.message))
    });
    let mut problems: Vec<_> = failures.collect();
    if !sample.marks.iter().any(|mark| mark == "warns") {
        let warnings = compilation.diagnostics.iter().chain(&compilation.provisional);
        let own = warnings.filter(|it| it.span.file == compilation.root);
        problems.extend(own.map(|warning| format!("{:#}", Diagnostic::new(warning, sources))));
    }
    let tidy = format(compilation.root, &sample.text).ok().filter(|it| *it != sample.text);
    problems.extend(tidy.map(|text| format!("`fmt` would write:\n{text}")));
    problems
}
