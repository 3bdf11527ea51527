//! The editor's queries. `‸` marks the cursor.

mod colony;
mod project;

use std::path::PathBuf;
use temperament_compiler::diagnostic::apply_fixes;
use temperament_compiler::editor::{Analysis, Kind, Project, outline};
use temperament_compiler::{Diagnostic, Files, MemoryFiles, Span};

const PROJECT: &str = r#"//// beast.npc
enum Place { home, forge }
/// Hit points.
input health: 0..100 = 100
sense foes { distance: 0.., threat }
event rocket_hit, fed
action flee, wander, attack(foes)
archetype Beast {
  /// How much it can take.
  trait nerve: 0..100 = 50
  tank fear { leak 2 per s }
  tank hunger
  rain {
    | event      | Fear |
    | rocket hit |  70% |
  }
  motive flee { when fear > nerve }
  motive attack for f in foes {
    let near = 1 / (1 + f.distance)
    weights { near: 1, hunger: 2 }
  }
  decide best { flee, attack, fallback wander }
}
//// wolf.npc
import "beast.npc"
archetype Wolf extends Beast {
  trait nerve = 80
  tank fear { start 5 }
  valve fear = 50%
  rain from "rain.csv"
  extend motive attack { when health > 20, term hunger = 0 }
}
test "bitten" {
  spawn Wolf
  emit rocket_hit
  expect fear == 40
}
//// rain.csv
event,fear,hunger
Rocket Hit,,5%
fed,-10%,-50%
"#;

struct Session {
    files: MemoryFiles,
    project: Project,
    path: PathBuf,
    offset: u32,
}

impl Session {
    fn new(text: &str) -> Session {
        let marked = crate::annotated::files(text);
        let read = |path: &_| String::from_utf8(marked.read(path).unwrap()).unwrap();
        let texts: Vec<_> = marked.paths().into_iter().map(|path| (read(&path), path)).collect();
        let files: MemoryFiles =
            texts.iter().map(|(text, path)| (path, text.replace('‸', ""))).collect();
        let (offset, path) =
            texts.iter().find_map(|(text, path)| Some((text.find('‸')?, path))).unwrap();
        let mut project = Project::default();
        project.refresh(&files, crate::annotated::behaviors(&files));
        Session { files, project, path: path.clone(), offset: offset as u32 }
    }

    fn ask<T>(&mut self, query: impl FnOnce(&Analysis, u32) -> T) -> T {
        query(&self.project.analysis(&self.files, &self.path).unwrap(), self.offset)
    }

    /// The project with the cursor in the first place that reads like `marked`.
    fn at(marked: &str) -> Session {
        Session::typing(&marked.replace('‸', ""), marked)
    }

    fn typing(old: &str, new: &str) -> Session {
        assert!(PROJECT.contains(old), "{old}");
        Session::new(&PROJECT.replacen(old, new, 1))
    }

    fn place(&self, span: Span) -> String {
        let sources = self.project.sources();
        format!("{}:{}", sources[span.file].path.display(), sources.position(span).line)
    }

    fn definition(&mut self) -> Option<String> {
        self.ask(|it, at| it.definition(at)).map(|span| self.place(span))
    }

    /// A declaration is marked with `!`.
    fn references(&mut self) -> String {
        let found = self.ask(|it, at| it.references(at)).into_iter();
        let found =
            found.map(|(span, declares)| self.place(span) + if declares { "!" } else { "" });
        found.collect::<Vec<_>>().join(" ")
    }

    fn hover(&mut self) -> String {
        self.ask(|it, at| it.hover(at)).map(|it| it.markdown).unwrap_or_default()
    }

    fn offers(&mut self) -> Vec<String> {
        let offers = self.ask(|it, at| it.completions(at)).map(|(_, offers)| offers);
        offers.into_iter().flatten().map(|offer| offer.label).collect()
    }

    /// The lines that a rename changes, as they become.
    fn rename(&mut self, name: &str) -> Result<Vec<String>, String> {
        let edits = self.ask(|it, at| it.rename(at, name))?;
        let fixes: Vec<_> = edits
            .into_iter()
            .map(|it| Diagnostic::warning("", it.span, "").with_fix(it.span, it.text))
            .collect();
        let mut changed = Vec::new();
        for source in self.project.sources().iter() {
            let (text, _) = apply_fixes(source.id, &source.text, &fixes);
            let lines = text.lines().zip(source.text.lines()).filter(|(new, old)| new != old);
            changed.extend(lines.map(|(new, _)| new.trim().to_owned()));
        }
        Ok(changed)
    }
}

#[test]
fn a_definition_is_what_the_writing_archetype_sees() {
    let found = |marked| Session::at(marked).definition().unwrap();
    assert_eq!(found("fear > ner‸ve"), "beast.npc:9");
    assert_eq!(found("trait nerve‸ = 80"), "beast.npc:9");
    assert_eq!(found("when ‸health"), "beast.npc:3");
    assert_eq!(found("f.dis‸tance"), "beast.npc:4");
    assert_eq!(found("{ ne‸ar: 1"), "beast.npc:18");
    assert_eq!(found("| rocket ‸hit"), "beast.npc:5");
    assert_eq!(found("fallback wan‸der"), "beast.npc:6");
    assert_eq!(found("extends Be‸ast"), "beast.npc:7");
    assert_eq!(found("expect fe‸ar"), "beast.npc:10");
    assert_eq!(found("import \"be‸ast"), "beast.npc:1");
    assert_eq!(found("from \"ra‸in"), "rain.csv:1");
    assert_eq!(Session::at("when fear ‸> nerve").definition(), None);
}

#[test]
fn references_cross_files_heirs_and_tables() {
    let expected =
        "beast.npc:10! beast.npc:13 beast.npc:16 wolf.npc:4! wolf.npc:5 wolf.npc:12 rain.csv:1";
    assert_eq!(Session::at("valve fe‸ar").references(), expected);
}

#[test]
fn a_rename_reaches_table_cells_and_keeps_their_spaces() {
    let lines = Session::at("emit rocket‸_hit").rename("shell_burst").unwrap();
    assert_eq!(
        lines,
        ["event shell_burst, fed", "| shell burst |  70% |", "emit shell_burst", "shell burst,,5%"]
    );
}

#[test]
fn a_rename_carries_along_what_is_tied_by_name() {
    let lines = Session::at("motive fl‸ee").rename("bolt").unwrap();
    let expected = [
        "action bolt, wander, attack(foes)",
        "motive bolt { when fear > nerve }",
        "decide best { bolt, attack, fallback wander }",
    ];
    assert_eq!(lines, expected);
    let lines = Session::at("tank hun‸ger").rename("greed").unwrap();
    assert!(
        lines.contains(&"extend motive attack { when health > 20, term greed = 0 }".into()),
        "{lines:?}"
    );
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let refusal = |marked, name| Session::at(marked).rename(name).unwrap_err();
    assert!(refusal("tank fe‸ar", "health").contains("already the name of an input"));
    assert!(refusal("tank fe‸ar", "if").contains("can't be a name"));
    assert!(refusal("tank fe‸ar", "two words").contains("can't be a name"));
    // `motive flee` has no terms, so it would start to score by this tank.
    assert!(refusal("tank hun‸ger", "flee").contains("what another name stands for"));
    assert!(refusal("decide be‸st", "turn").contains("write `main`"));
    let mut captured = Session::new("input reach\nfn far(‸x) = x > reach");
    assert!(captured.rename("reach").unwrap_err().contains("what another name stands for"));
    let mut built_in = Session::new("const a = prox‸emics(1, 2)");
    assert_eq!(built_in.rename("b").unwrap_err(), "`proxemics` is built in");
    let mut broken = Session::typing("valve fear = 50%", "valve fe‸ar = 50%\n let a = fear +* 2");
    assert_eq!(broken.rename("dread").unwrap_err(), "fix the error at wolf.npc:6 first");
}

#[test]
fn hover_gives_the_doc_the_range_and_the_origin() {
    let expected = "```npc\ninput health: 0..100 = 100\n```\n\nHit points.\n\nRange: `0..100`";
    assert_eq!(Session::at("when hea‸lth").hover(), expected);
    let inherited = Session::typing("health > 20", "hun‸ger > 20").hover();
    assert!(inherited.contains("Inherited from `Beast` (`beast.npc:11`)."), "{inherited}");
    let replaced = Session::at("trait ner‸ve = 80").hover();
    for part in
        ["trait nerve = 80", "How much it can take.", "Changes what it inherits from `Beast`"]
    {
        assert!(replaced.contains(part), "{replaced}");
    }
    assert!(Session::at("fear > ner‸ve").hover().contains("Changed in `Wolf`."));
    let merged = Session::at("valve fe‸ar").hover();
    assert!(
        merged.contains("tank fear { leak 2 per s }  // Beast\ntank fear { start 5 }  // Wolf"),
        "{merged}"
    );
    assert!(replaced.ends_with("Range: `0..100`"), "{replaced}");
    assert!(Session::at("expect fe‸ar").hover().ends_with("Range: `0..100`"));
    assert!(Session::at("let ne‸ar").hover().contains("Range: `0..1`"));
}

#[test]
fn hover_explains_what_is_built_in() {
    assert!(Session::new("const a = cla‸mp(1, 2, 3)").hover().contains("clamp(x, low, high)"));
    assert!(Session::new("const a = prox‸emics(1, 2)").hover().contains("personal space"));
    assert!(Session::at("{ le‸ak").hover().contains("toward `rest`"));
}

#[test]
fn completion_knows_its_context_on_half_written_lines() {
    let in_wolf = |line: &str| Session::typing("valve fear = 50%", line).offers();
    assert_eq!(in_wolf("valve ‸"), ["fear", "hunger"]);
    assert_eq!(in_wolf("rain {\n| event | fear | ‸\n}"), ["hunger"]);
    assert_eq!(in_wolf("rain {\n| event | fear |\n| ro‸\n}"), ["rocket_hit", "fed"]);
    assert_eq!(
        in_wolf("tank anger { start 1, h‸ }"),
        ["range", "rest", "start", "leak", "halflife", "fill", "keep"]
    );
    assert_eq!(in_wolf("motive bite for e in foes {\n when e.‸\n}"), ["distance", "threat"]);
    assert_eq!(in_wolf("let a = sum(x.‸ for x in foes)"), ["distance", "threat"]);
    assert_eq!(in_wolf("let a = Place.‸"), ["home", "forge"]);
    assert_eq!(in_wolf("let a = since(‸"), ["rocket_hit", "fed"]);
    assert_eq!(in_wolf("motive bite for e in ‸"), ["foes", "Place"]);
    assert_eq!(in_wolf("motive bite {\n when 1 +\n do ‸\n}"), ["flee", "wander", "attack", "main"]);
    assert_eq!(in_wolf("override motive ‸"), ["attack", "flee"]);
    assert_eq!(
        in_wolf("first next { flee, fallback ‸ }"),
        ["attack", "flee", "next", "main", "wander"]
    );
    assert_eq!(
        in_wolf("tank anger { leak 2 per ‸ }"),
        ["s", "min", "h", "turn", "day", "gh", "gmin"]
    );
    assert_eq!(in_wolf("memory at: ‸"), ["number", "bool", "point", "Place", "foes"]);
    assert_eq!(in_wolf("// a comment ‸"), [""; 0]);
    assert_eq!(in_wolf("let a = 1.‸"), [""; 0]);

    let extended = Session::typing("health > 20", "‸").offers();
    assert_eq!(extended[..5], ["f", "near", "fear", "hunger", "nerve"]);
    assert!(
        ["health", "home", "time", "chance", "proxemics"]
            .iter()
            .all(|it| extended.contains(&(*it).into()))
    );
    assert_eq!(Session::typing("health > 20", "f.‸").offers(), ["distance", "threat"]);
}

#[test]
fn completion_in_a_test_follows_the_last_spawn() {
    let in_test = |line: &str| Session::typing("emit rocket_hit", line).offers();
    assert_eq!(in_test("set ‸"), ["health", "fear", "hunger", "nerve", "time", "day"]);
    assert_eq!(in_test("repeat 2 { spawn ‸ }"), ["Beast", "Wolf"]);
    assert_eq!(in_test("see foes {\n| threat | ‸\n}"), ["distance", "id"]);
    assert_eq!(in_test("expect choice ‸"), ["flee", "wander", "attack", "nothing", "not"]);
}

#[test]
fn the_outline_nests_an_archetype_s_parts() {
    let tree = Session::at("‸import").ask(|it, _| outline(it.source));
    let names = |all: &[temperament_compiler::editor::Declared]| {
        all.iter().map(|it| (it.name.clone(), it.kind)).collect::<Vec<_>>()
    };
    assert_eq!(names(&tree), [("Wolf".into(), Kind::Archetype), ("bitten".into(), Kind::Test)]);
    let parts = [
        ("nerve".into(), Kind::Trait),
        ("fear".into(), Kind::Tank),
        ("attack".into(), Kind::Motive),
    ];
    assert_eq!(names(&tree[0].children), parts);
}

#[test]
fn no_query_panics_at_any_point_of_typing_a_file() {
    let text =
        PROJECT.split("//// ").nth(1).unwrap().replace("beast.npc", "// é🐺").replace('\n', "\r\n");
    let mut answers = 0;
    for (end, _) in text.char_indices() {
        let mut session = Session::new(&format!("{}‸", &text[..end]));
        let _ = (session.hover(), session.definition(), session.ask(|it, at| it.renamable(at)));
        answers += usize::from(!session.offers().is_empty());
    }
    assert!(answers > text.len() / 3, "{answers}");
}

const PACKS: &str = r#"//// beast.npc
const keen = 90
action flee, idle
archetype Beast {
  /// How much it can take.
  trait nerve: 0..100 = 50
  tank fear
  motive flee { when fear > nerve }
  decide first { flee, idle }
}
//// north.npc
import "beast.npc"
archetype Wolf extends Beast {
  trait nerve = keen
  valve fear = 50%
}
//// south.npc
import "beast.npc"
archetype Jackal extends Beast { trait nerve = 20 }
test "calm" { spawn Jackal, expect nerve == 20 }
"#;

fn in_packs(marked: &str) -> Session {
    Session::new(&PACKS.replacen(&marked.replace('‸', ""), marked, 1))
}

#[test]
fn an_heir_that_differs_only_in_numbers_answers_like_any_other() {
    assert_eq!(in_packs("trait ner‸ve = keen").definition().unwrap(), "beast.npc:5");
    assert_eq!(in_packs("nerve = ke‸en").definition().unwrap(), "beast.npc:1");
    assert_eq!(in_packs("valve fe‸ar").definition().unwrap(), "beast.npc:6");
    assert_eq!(in_packs("Wolf extends Be‸ast").definition().unwrap(), "beast.npc:3");
    assert_eq!(in_packs("spawn Jac‸kal").definition().unwrap(), "south.npc:2");
    assert_eq!(in_packs("valve ‸fear").offers(), ["fear"]);
    for marked in ["trait ner‸ve = 20", "expect ner‸ve"] {
        let hover = in_packs(marked).hover();
        for part in ["trait nerve = 20", "How much it can take.", "from `Beast`", "`0..100`"] {
            assert!(hover.contains(part), "{hover}");
        }
    }
    assert!(in_packs("fear > ner‸ve").hover().contains("Changed in `Wolf`."));
}

#[test]
fn references_and_renames_reach_every_program_that_shares_a_name() {
    let mut session = in_packs("trait ner‸ve = keen");
    let expected = "beast.npc:5! beast.npc:7 north.npc:3! south.npc:2! south.npc:3";
    assert_eq!(session.references(), expected);
    assert_eq!(session.rename("grit").unwrap().len(), 5);
    assert_eq!(session.ask(|it, at| it.highlights(at)).len(), 1);

    let with_south =
        |line: &str| Session::new(&(PACKS.replacen("nerve = keen", "ner‸ve = keen", 1) + line));
    assert!(with_south("input grit").rename("grit").unwrap_err().contains("`grit` won't do"));
    assert_eq!(
        with_south("input").rename("grit").unwrap_err(),
        "fix the error at south.npc:4 first"
    );
}
