//! An edit has only the programs that it reaches checked again, and the result is that of `check`.

use crate::annotated::behaviors;
use proptest::prelude::*;
use proptest::sample::select;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use temperament_compiler::editor::Project;
use temperament_compiler::format::format;
use temperament_compiler::{Diagnostic, FileId, MemoryFiles, Sources, Workspace};
use temperament_runtime::limits::MAX_PROGRAM_TOKENS;

const SHARED: &str = "event hit, near, far\naction idle";

#[derive(Default)]
struct Editor {
    files: MemoryFiles,
    project: Project,
    shown: BTreeMap<PathBuf, Vec<String>>,
}

impl Editor {
    fn new(files: MemoryFiles) -> Editor {
        let mut editor = Editor { files, ..Editor::default() };
        editor.refresh();
        editor.settle();
        editor
    }

    fn refresh(&mut self) {
        self.project.refresh(&self.files, behaviors(&self.files));
    }

    fn edit(&mut self, path: &str, text: &str) {
        self.files.insert(path, text);
        self.project.reread(&self.files, Path::new(path));
        self.project.prioritize(&self.files, Path::new(path));
    }

    /// The files whose findings came, or `None` if no program needed checking.
    fn step(&mut self) -> Option<Vec<PathBuf>> {
        let has_checked = self.project.check_next(&self.files);
        let findings = self.project.take_findings();
        let sources = self.project.sources();
        let paths = findings.iter().map(|(file, _)| sources[*file].path.clone()).collect();
        for (file, found) in findings {
            let found = found.iter().map(|it| said(sources, it));
            self.shown.insert(sources[file].path.clone(), found.collect());
        }
        has_checked.then_some(paths)
    }

    /// How many programs were checked.
    fn settle(&mut self) -> usize {
        std::iter::from_fn(|| self.step()).count()
    }
}

fn said(sources: &Sources, finding: &Diagnostic) -> String {
    format!("{:?} {}", sources.position(finding.span), finding.message)
}

fn root(event: &str) -> String {
    let parts = format!("tank idle\non {event} {{ set idle = 1 }}\ndecide best {{ idle }}");
    format!("import \"shared.npc\"\narchetype A {{\n{parts}\n}}")
}

fn twenty_roots() -> Editor {
    let roots = (0..20).map(|index| (format!("{index}.npc"), root("near")));
    Editor::new(roots.chain([("shared.npc".into(), SHARED.into())]).collect())
}

#[test]
fn a_keystroke_in_a_root_checks_that_program_alone() {
    let mut editor = twenty_roots();
    assert!(editor.shown[Path::new("shared.npc")].iter().any(|it| it.contains("`far`")));
    editor.edit("7.npc", &root("far"));
    assert_eq!(editor.settle(), 1);
    assert!(!editor.shown[Path::new("shared.npc")].iter().any(|it| it.contains("`far`")));
}

#[test]
fn a_keystroke_in_a_shared_file_is_answered_after_one_program() {
    let mut editor = twenty_roots();
    editor.edit("shared.npc", &format!("{SHARED}\nconst a = nope"));
    assert_eq!(editor.step().unwrap()[0], Path::new("shared.npc"));
    assert!(editor.shown[Path::new("shared.npc")][0].contains("`nope`"));
    assert_eq!(editor.settle(), 19);
}

#[test]
fn the_edited_root_goes_before_those_that_were_waiting() {
    let mut editor = twenty_roots();
    editor.edit("shared.npc", &format!("{SHARED}\n"));
    editor.edit("9.npc", &root("nope"));
    assert_eq!(editor.step().unwrap(), [Path::new("9.npc")]);
}

#[test]
fn a_save_checks_only_what_differs() {
    let mut editor = twenty_roots();
    editor.refresh();
    assert_eq!(editor.settle(), 0);
    editor.files.insert("3.npc", root("far"));
    editor.refresh();
    assert_eq!(editor.settle(), 1);
}

#[test]
fn a_file_over_the_program_s_limit_is_refused_until_it_shrinks() {
    let mut editor = Editor::new([("a.npc", "")].into_iter().collect());
    let huge = "a\n".repeat(MAX_PROGRAM_TOKENS / 2 + 1);
    assert_eq!(format(FileId(1), &huge).unwrap_err()[0].code, "limit-exceeded");
    editor.edit("a.npc", &huge);
    editor.settle();
    let shown = &editor.shown[Path::new("a.npc")];
    assert!(matches!(&shown[..], [only] if only.contains("passes the limit")), "{shown:?}");
    editor.edit("a.npc", "const a = 1");
    editor.settle();
    assert_eq!(editor.shown[Path::new("a.npc")], [""; 0]);
}

fn texts() -> Vec<(&'static str, String)> {
    let rain = "import \"shared.npc\"\narchetype B {\ntank t\nrain from \"rain.csv\"\n}";
    let roots = [root("near"), root("far"), root("nope"), rain.into(), "import \"b.npc\"".into()];
    let mut texts = Vec::new();
    for path in ["a.npc", "b.npc", "c.npc"] {
        texts.extend(roots.iter().map(|text| (path, text.clone())));
    }
    for more in ["", "\nevent nope", "\nimport \"c.npc\"", "\nconst"] {
        texts.push(("shared.npc", format!("{SHARED}{more}")));
    }
    for sheet in ["event,t\nhit,5%", "event,t\nhit,x", "hit,5%\nevent,t"] {
        texts.push(("rain.csv", sheet.into()));
    }
    texts
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_edits_end_in_what_check_finds(
        edits in prop::collection::vec((select(texts()), any::<bool>(), 0..3_usize), 1..8),
    ) {
        let mut editor = Editor::new([("a.npc", root("near")), ("shared.npc", SHARED.into())].into_iter().collect());
        for ((path, text), is_saved, steps) in edits {
            if is_saved || !editor.files.paths().contains(&path.into()) {
                editor.files.insert(path, text);
                editor.refresh();
            } else {
                editor.edit(path, &text);
            }
            (0..steps).for_each(|_| _ = editor.step());
        }
        editor.settle();
        let expected = Workspace::new(&editor.files).check(&behaviors(&editor.files));
        for source in expected.sources.iter() {
            let here = expected.diagnostics.iter().filter(|it| it.span.file == source.id);
            let here: Vec<_> = here.map(|it| said(&expected.sources, it)).collect();
            prop_assert_eq!(&editor.shown[&source.path], &here, "{:?}", source.path);
        }
    }
}
