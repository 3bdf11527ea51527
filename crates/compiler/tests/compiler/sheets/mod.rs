//! Rain sheets, as people save and damage them.

mod damage;
mod fixes;
mod unread;

use std::collections::BTreeMap;
use std::path::Path;
use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::editor::{Action, actions};
use temperament_compiler::{
    Diagnostic, MemoryFiles, Options, Source, SourceKind, Sources, compile,
};
use temperament_runtime::ir::Constant;

const PET: &str = "event bitten, fed, rocket_hit, petted
archetype Pet {
  tank fear, anger, joy { range -1000000..1000000 }
  rain from \"rain.csv\"
}";

/// What came of a sheet.
struct Read {
    /// By event and tank. `None` if the sheet was refused.
    cells: Option<BTreeMap<(String, String), f64>>,
    /// Only those in the sheet.
    findings: Vec<Diagnostic>,
    sources: Sources,
}

fn read(sheet: impl Into<Vec<u8>>) -> Read {
    read_by(PET, sheet)
}

fn read_by(source: &str, sheet: impl Into<Vec<u8>>) -> Read {
    let files = MemoryFiles::from_iter([("main.npc", source.into()), ("rain.csv", sheet.into())]);
    let compiled =
        compile(Path::new("main.npc"), &files, Options { lints: true, ..Options::default() });
    let cells = compiled.program.as_ref().map(|program| {
        let ir = program.ir();
        let pet = &ir.archetypes[0];
        let cells = pet.rain.iter().map(|cell| {
            let Ok(Some(Constant::Number(value))) = ir.constant(cell.value.0) else { panic!() };
            let event = ir.events[cell.event as usize].clone();
            ((event, pet.tanks[cell.tank as usize].name.clone()), value)
        });
        cells.collect()
    });
    let sources = compiled.sources;
    let is_in_sheet = |it: &Diagnostic| sources[it.span.file].kind == SourceKind::Sheet;
    let findings = compiled.diagnostics.into_iter().chain(compiled.provisional);
    Read { cells, findings: findings.filter(is_in_sheet).collect(), sources }
}

impl Read {
    fn source(&self) -> &Source {
        self.sources.iter().find(|it| it.kind == SourceKind::Sheet).unwrap()
    }

    /// As `event tank value`, with commas between.
    fn values(&self) -> String {
        let cells = self.cells.as_ref().unwrap_or_else(|| panic!("{:#?}", self.findings));
        let cells = cells.iter().map(|((event, tank), value)| format!("{event} {tank} {value}"));
        cells.collect::<Vec<_>>().join(", ")
    }

    /// The one finding, which must have this code, start on this line, and say these words.
    #[track_caller]
    fn only(&self, code: &str, line: u32, words: &str) -> &Diagnostic {
        let text = &self.source().text;
        let [finding] = &self.findings[..] else { panic!("{text}\n{:#?}", self.findings) };
        let said = format!("{}; {}", finding.message, finding.help.as_ref().unwrap());
        let found = (finding.code, self.sources.position(finding.span).line, said.contains(words));
        assert_eq!(found, (code, line, true), "{text}\n{said}");
        finding
    }

    /// The sheet after each of the actions that an editor offers for a finding.
    fn mended(&self, finding: &Diagnostic) -> Vec<String> {
        let source = self.source();
        let apply = |action: Action| {
            let finding = Diagnostic { fix: action.edits, ..finding.clone() };
            apply_fixes(source.id, &source.text, &[finding]).0
        };
        actions(source, finding).into_iter().map(apply).collect()
    }
}

/// The values of a sheet that draws no finding.
#[track_caller]
fn clean(sheet: &str) -> String {
    let read = read(sheet);
    assert_eq!(read.findings, [], "{sheet}");
    read.values()
}

#[test]
fn a_merge_conflict_is_one_error() {
    for sheet in [
        "<<<<<<< HEAD\nevent,fear,anger\n=======\nevent,anger,fear\n>>>>>>> theirs\nfed,1%,2%\n",
        "<<<<<<< HEAD,,\r\nevent,fear,\r\n||||||| base,,\r\n=======,,\r\n>>>>>>> theirs,,\r\n",
        "<<<<<<< ours\nevent;fear\nfed;1%\n=======\nevent;fear\nfed;2%\n>>>>>>> theirs\n",
    ] {
        let read = read(sheet);
        assert_eq!(read.only("merge-conflict", 1, "merge conflict").fix, []);
        assert_eq!(read.cells, None);
    }
    assert_eq!(clean("Moods\n=======\nevent,fear\nfed,1%\n"), "fed fear 0.01");
}

#[test]
fn a_point_before_three_digits_is_doubted_unless_another_cell_settles_it() {
    let doubted = read("event,fear,anger\nbitten,1.250,0\nfed,0,0\n");
    let finding = doubted.only("doubtful-number", 2, "write `1.25` or `1250`");
    assert!(doubted.values().contains("bitten fear 1.25,"));
    let mended = doubted.mended(finding);
    assert!(clean(&mended[0]).contains("bitten fear 1.25,"));
    assert!(clean(&mended[1]).contains("bitten fear 1250,"));

    read("event,fear\nfed,-1.125%").only("doubtful-number", 2, "`-1.1250%` or `-1125%`");
    assert_eq!(clean("event,fear,anger\nfed,1.250,0.5"), "fed anger 0.5, fed fear 1.25");
    assert_eq!(clean("event,fear\nfed,0.250"), "fed fear 0.25");
    assert_eq!(clean("event,fear\nfed,1.250E+00"), "fed fear 1.25");
}

#[test]
fn every_byte_of_windows_1252_is_read() {
    let mut sheet = b"event;fear;notes\nfed;\x9612,5\xA0%;".to_vec();
    sheet.extend(0x80..=0xFF);
    assert_eq!(read(sheet).values(), "fed fear -0.125");
}

#[test]
fn a_warning_in_a_sheet_is_allowed_above_its_line() {
    let source = PET.replace("  rain", "  // allow(unread-cell): last year's row\n  rain");
    assert_eq!(read_by(&source, "fed,5%\nevent,fear\nfed,1%").findings, []);
}
