//! The editor and `show` among item tanks, jobs, casts, patches, renames, scenes and named agents.

use super::Session;
use std::path::Path;
use temperament_compiler::editor::{Declared, Kind, outline};
use temperament_compiler::{Options, compile, show};

const COLONY: &str = r#"//// folk.npc
enum Role { helper, voice }
sense people { distance: 0.. }
sense beds { comfort: 0..1 = 1 }
event insulted(people)
action insult(people), walk(beds), doze, say(Role), idle, sulk, hum
archetype Folk {
  /// How much it can take.
  trait nerve: 0..100 = 50
  trait role: Role = helper
  trait lazy: bool = chance(25%)
  tank fatigue
  tank opinion for p in people { range -100..100, halflife 2days }
  memory rival: people
  rain {
    | event    | opinion |
    | insulted |    -40% |
  }
  on insulted(who) { when who.opinion < 0, set rival = who }
  motive insult for p in people { when p.opinion < -nerve, cooldown 8gh for each p }
  on finish insult(q) { emit insulted by q to other in people where other != q }
  motive sleep for b in beds {
    claim b as helper up to 2
    stage walk(b) { always, timeout 30s }
    stage doze { drain fatigue by 1 per s, until fatigue < 5 }
    resume 1h
  }
  ratio mood { idle : sulk = 1 : 1 }
  decide first { sleep, insult, mood }
}
cast extends Folk {
  | name     | Nerve | role  | valve fatigue | mood | extends |
  | Smith    | 60    | voice | 50%           | 2:3  |         |
  | Old Hand | 70    |       |               |      | Smith   |
}
cast extends Folk from "cast.csv"
renamed regard to opinion
//// main.npc
import "folk.npc"
extend archetype Smith {
  trait nerve = 65
  tank opinion for x in people { fill 1 / (1 + x.distance) per s }
  extend first main { hum before insult }
  extend ratio mood { doze = 4 }
}
scene camp {
  spawn Smith as ann
  on doing walk(bed) after 1s { finish }
}
test "quarrel" over 2 seeds {
  play camp
  spawn Baker as bob
  see people {
    | id  |
    | ann |
  }
  emit insulted by ann
  expect people(ann).opinion == -40
  with ann { expect nerve == 65 }
}
//// cast.csv
name;nerve;Valve Fatigue;lazy;mood
Baker;12,5;70 %;TRUE;02:03:00
"#;

fn typing(old: &str, new: &str) -> Session {
    assert!(COLONY.contains(old), "{old}");
    Session::new(&COLONY.replacen(old, new, 1))
}

fn at(marked: &str) -> Session {
    typing(&marked.replace('‸', ""), marked)
}

#[test]
fn every_new_kind_of_name_leads_to_its_declaration() {
    for (marked, place) in [
        ("insulted(peo‸ple)", "folk.npc:2"),
        ("who.opi‸nion", "folk.npc:12"),
        ("rival = wh‸o", "folk.npc:18"),
        ("for each ‸p", "folk.npc:19"),
        ("where oth‸er", "folk.npc:20"),
        ("claim ‸b", "folk.npc:21"),
        ("as hel‸per", "folk.npc:1"),
        ("stage wa‸lk", "folk.npc:5"),
        ("cast extends Fo‸lk", "folk.npc:6"),
        ("| Ner‸ve", "folk.npc:8"),
        ("valve fat‸igue", "folk.npc:11"),
        ("| mo‸od", "folk.npc:27"),
        ("| voi‸ce", "folk.npc:1"),
        ("| Smi‸th   |\n}", "folk.npc:32"),
        ("\"cast.‸csv", "cast.csv:1"),
        ("name;ner‸ve", "folk.npc:8"),
        ("regard to opi‸nion", "folk.npc:12"),
        ("extend archetype Smi‸th", "folk.npc:32"),
        ("before ins‸ult", "folk.npc:19"),
        ("doing wa‸lk", "folk.npc:5"),
        ("play ca‸mp", "main.npc:8"),
        ("spawn Bak‸er", "cast.csv:2"),
        ("| an‸n |", "main.npc:9"),
        ("by an‸n", "main.npc:9"),
        ("expect peo‸ple", "folk.npc:2"),
        ("with an‸n", "main.npc:9"),
    ] {
        assert_eq!(at(marked).definition().as_deref(), Some(place), "{marked}");
    }
}

#[test]
fn references_reach_headings_patches_and_scenes() {
    let found = |marked| at(marked).references();
    assert_eq!(
        found("tank opi‸nion"),
        "folk.npc:12! folk.npc:15 folk.npc:18 folk.npc:19 folk.npc:36 main.npc:4! main.npc:20"
    );
    assert_eq!(found("as an‸n"), "main.npc:9! main.npc:17 main.npc:19 main.npc:20 main.npc:21");
    assert_eq!(found("scene ca‸mp"), "main.npc:8! main.npc:13");
}

#[test]
fn a_rename_changes_a_cast_s_headings_and_not_its_cells() {
    let renamed = |marked, name| at(marked).rename(name).unwrap().join("\n");
    let lines = renamed("trait ner‸ve", "grit");
    for line in ["| name     | grit | role", "name;grit;Valve", "trait grit = 65", "expect grit"] {
        assert!(lines.contains(line), "{lines}");
    }
    assert!(!lines.contains("Baker") && !lines.contains("| Smith"), "{lines}");
    let lines = renamed("tank fat‸igue", "toil");
    assert!(lines.contains("| valve toil |") && lines.contains(";Valve toil;"), "{lines}");
    assert_eq!(
        renamed("| ro‸le", "duty"),
        "trait duty: Role = helper\n| name     | Nerve | duty  | valve fatigue | mood | extends |"
    );
    assert_eq!(
        renamed("| voi‸ce", "crier"),
        "enum Role { helper, crier }\n| Smith    | 60    | crier | 50%           | 2:3  |         |"
    );
    assert!(renamed("ratio mo‸od", "whim").contains(";lazy;whim"));
}

#[test]
fn rows_scenes_agents_and_variables_can_be_renamed() {
    let renamed = |marked, name| at(marked).rename(name).unwrap();
    assert_eq!(renamed("spawn Smi‸th", "Cooper").len(), 4);
    assert!(renamed("| Old Ha‸nd", "Old_Timer")[0].starts_with("| Old Timer |"));
    assert!(renamed("spawn Bak‸er", "Cook").contains(&"Cook;12,5;70 %;TRUE;02:03:00".into()));
    assert_eq!(renamed("play ca‸mp", "town"), ["scene town {", "play town"]);
    assert_eq!(renamed("with an‸n", "amy").len(), 5);
    assert_eq!(
        renamed("insulted(wh‸o)", "foe"),
        ["on insulted(foe) { when foe.opinion < 0, set rival = foe }"]
    );
    assert_eq!(
        renamed("(1 + ‸x.", "y"),
        ["tank opinion for y in people { fill 1 / (1 + y.distance) per s }"]
    );
    assert!(at("with an‸n").rename("nerve").unwrap_err().contains("won't do"));
}

/// A use that the editor doesn't know of would be left behind, and break the program.
#[test]
fn every_name_of_the_cases_can_be_renamed() {
    fn names(tree: Vec<Declared>) -> Vec<Declared> {
        let with_children = |it: Declared| names(it.children.clone()).into_iter().chain([it]);
        tree.into_iter().flat_map(with_children).collect()
    }
    let mut refusals = Vec::new();
    for text in [
        include_str!("../../../../../tests/cases/casts.npc"),
        include_str!("../../../../../tests/cases/jobs.npc"),
        include_str!("../../../../../tests/cases/outcomes.npc"),
        include_str!("../../../../../tests/cases/society.npc"),
    ] {
        Session::new(&format!("‸{text}")).ask(|it, _| {
            let all = names(outline(it.source)).into_iter();
            for name in all.filter(|it| it.kind != Kind::Test && it.name != "main") {
                let refusal = it.rename(name.name_span.start, "other_name").err();
                refusals.extend(refusal.map(|why| format!("{}: {why}", name.name)));
            }
        });
    }
    assert_eq!(refusals, [""; 0]);
}

#[test]
fn a_rename_keeps_an_earlier_renamed_line_true() {
    let lines = at("tank opi‸nion").rename("esteem").unwrap();
    assert!(lines.contains(&"renamed regard to esteem".into()), "{lines:?}");
    let lines = at("tank opi‸nion").rename("regard").unwrap();
    assert!(lines.iter().all(|line| !line.starts_with("renamed")), "{lines:?}");
}

#[test]
fn the_renamed_line_goes_in_the_file_that_declares_the_name() {
    let offer = |marked, old| {
        let mut session = at(marked);
        let action = session.ask(|it, at| it.add_renamed(at, old))?;
        Some(format!("{} {}", session.place(action.edits[0].span), action.edits[0].text.trim()))
    };
    let line = |text: &str| Some(format!("folk.npc:36 renamed {text}"));
    assert_eq!(offer("trait ner‸ve = 65", "grit"), line("grit to nerve"));
    assert_eq!(offer("as hel‸per", "aide"), line("Role.aide to Role.helper"));
    assert_eq!(offer("x.dist‸ance", "dist"), line("people.dist to people.distance"));
    assert_eq!(offer("spawn Bak‸er", "Cook"), line("Cook to Baker"));
    assert_eq!(offer("tank opi‸nion", "regard"), None);
    assert_eq!(offer("play ca‸mp", "town"), None);
}

#[test]
fn hover_names_the_row_or_the_patch() {
    for (marked, part) in [
        ("expect ner‸ve", "trait nerve = 65"),
        ("expect ner‸ve", "Set by a patch of `Smith` (`main.npc:3`)."),
        ("trait ner‸ve = 65", "Changes what it inherits from `Smith` (`folk.npc:32`)."),
        ("| Ner‸ve", "trait nerve: 0..100 = 50\n```\n\nHow much it can take."),
        ("< -ner‸ve", "`Old_Hand`"),
        ("spawn Smi‸th", "archetype Smith extends Folk\n```\n\nPatched at `main.npc:2`."),
        ("who.opi‸nion", "tank opinion for p in people { range -100..100, halflife 2days }"),
        ("emit insu‸lted", "event insulted(people)"),
        ("with an‸n", "spawn Smith as ann"),
        ("play ca‸mp", "scene camp"),
        ("time‸out", "fail"),
        ("b‸y q", "source"),
    ] {
        let hover = at(marked).hover();
        assert!(hover.contains(part), "{marked}: {hover}");
    }
}

#[test]
fn completion_knows_items_claims_and_stages() {
    let in_patch = |line: &str| typing("trait nerve = 65", line).offers();
    let in_motive = |line: &str| in_patch(&format!("motive m for p in people {{\n{line}\n}}"));
    assert_eq!(in_motive("when p.‸"), ["distance", "opinion"]);
    assert_eq!(in_motive("when rival.‸"), ["distance", "opinion"]);
    assert_eq!(in_motive("when people(me).‸"), ["distance", "opinion"]);
    assert_eq!(in_motive("let best = argmax(b.comfort for b in beds)\nterm best.‸"), ["comfort"]);
    assert_eq!(in_motive("fill ‸"), ["fatigue", "p"]);
    assert_eq!(in_motive("fill p.‸"), ["opinion"]);
    assert_eq!(in_motive("claim ‸"), ["p", "helper", "voice"]);
    assert_eq!(in_motive("claim p ‸"), ["as", "up to"]);
    assert_eq!(in_motive("retry 1s for ‸"), ["each"]);
    assert_eq!(in_motive("retry 1s for each ‸"), ["p"]);
    assert_eq!(in_motive("stage ‸")[..2], ["insult", "walk"]);
    assert!(in_motive("stage doze { ‸ }").contains(&"timeout".into()));
    assert_eq!(in_motive("stage doze { emit ‸ }"), ["insulted"]);
    assert!(!in_motive("when ‸").contains(&"opinion".into()));
    assert_eq!(in_patch("on insulted(s) { when s.‸ }"), ["distance", "opinion"]);
    assert_eq!(in_patch("on stop sleep(s) { when s.‸ }"), ["comfort"]);
    assert_eq!(in_patch("extend first main { doze ‸ }"), ["before"]);
    assert_eq!(in_patch("rain {\n| event | ‸\n}"), ["fatigue", "opinion"]);
}

#[test]
fn completion_knows_casts_patches_and_tests() {
    let at_top = |text: &str| typing("scene camp {", &format!("{text}\nscene camp {{")).offers();
    assert_eq!(at_top("extend ‸"), ["archetype"]);
    assert!(at_top("extend archetype ‸").contains(&"Baker".into()));
    assert_eq!(at_top("event seen(‸"), ["people", "beds"]);
    assert!(at_top("renamed rest to ‸").contains(&"fatigue".into()));
    assert_eq!(
        at_top("cast extends Folk {\n| name | nerve | ‸\n}"),
        ["role", "lazy", "valve fatigue", "valve opinion", "mood", "extends"]
    );
    assert!(
        at_top("cast extends Folk {\n| name | extends |\n| A | ‸\n}").contains(&"Smith".into())
    );

    let in_test = |line: &str| typing("emit insulted by ann", line).offers();
    assert_eq!(in_test("play ‸"), ["camp"]);
    assert_eq!(in_test("with ‸"), ["ann", "bob"]);
    assert_eq!(in_test("with ann, ‸"), ["ann", "bob"]);
    assert_eq!(in_test("expect people(‸"), ["ann", "bob", "me"]);
    assert_eq!(in_test("on doing walk(b) { set nerve = b.‸ }"), ["comfort"]);
    assert!(in_test("with ann { set ‸ }").contains(&"nerve".into()));
    assert_eq!(in_test("expect lazy in 9% ‸"), ["of cases"]);
}

#[test]
fn the_outline_has_rows_patches_scenes_and_agents() {
    let listed = |marked| {
        let names = |all: &[Declared]| all.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        let tree = at(marked).ask(|it, _| outline(it.source));
        tree.iter().map(|it| format!("{}[{}]", it.name, names(&it.children).join(" "))).collect()
    };
    let main: Vec<String> = listed("‸import");
    assert_eq!(main, ["Smith[nerve opinion x main mood]", "camp[ann bed]", "quarrel[bob]"]);
    assert!(
        listed("‸enum").ends_with(&["Smith[nerve role mood]".into(), "Old_Hand[nerve]".into()])
    );
}

#[test]
fn no_query_panics_at_any_point_of_typing_the_new_lines() {
    let text = &COLONY[COLONY.find("  on insulted").unwrap()..COLONY.find("//// cast").unwrap()];
    let text = text.replace("//// main.npc\nimport \"folk.npc\"\n", "");
    let head = &COLONY[..COLONY.find("  on insulted").unwrap()];
    let mut answers = 0;
    for (end, _) in text.match_indices([' ', '(', '.']) {
        let mut session = Session::new(&format!("{head}{}‸", &text[..=end]));
        let _ = (session.hover(), session.definition(), session.ask(|it, at| it.stored_name(at)));
        answers += usize::from(!session.offers().is_empty());
    }
    assert!(answers > 150, "{answers}");
}

fn shown(archetype: &str) -> String {
    show(Path::new("main.npc"), &crate::annotated::files(COLONY), archetype).unwrap()
}

#[test]
fn show_names_the_row_or_patch_of_each_line() {
    let has = |archetype, lines: &[&str]| {
        let shown = shown(archetype);
        let squeezed = shown.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
        let squeezed: Vec<_> = squeezed.collect();
        for line in lines {
            assert!(squeezed.contains(&(*line).into()), "{line}\n{shown}");
        }
    };
    has(
        "Old_Hand",
        &[
            "trait nerve: 0..100 = 70 // row Old_Hand, folk.npc:33",
            "trait role: Role = voice // row Smith, folk.npc:32",
            "valve fatigue = 50% // row Smith, folk.npc:32",
            "tank opinion for p in people { // Folk, folk.npc:12",
            "fill 1 / (1 + p.distance) per s // patch of Smith, main.npc:4",
            "| event | opinion |",
            "hum // patch of Smith, main.npc:5",
            "idle : sulk : doze = 2 : 3 : 4 // row Smith, folk.npc:32; patch of Smith, main.npc:6",
            "claim b as helper up to 2 // Folk, folk.npc:22",
            "stage walk(b) { // Folk, folk.npc:23",
            "timeout 30s // Folk, folk.npc:23",
            "on finish insult(q) { // Folk, folk.npc:20",
        ],
    );
    has(
        "Baker",
        &[
            "trait nerve: 0..100 = 12.5 // row Baker, cast.csv:2",
            "trait lazy: bool = true // row Baker, cast.csv:2",
            "valve fatigue = 70% // row Baker, cast.csv:2",
            "idle : sulk = 2 : 3 // row Baker, cast.csv:2",
        ],
    );
}

#[test]
fn what_show_prints_compiles_to_the_same_listing() {
    let code = |text: &str| -> Vec<String> {
        text.lines().map(|line| line.split("//").next().unwrap().trim_end().into()).collect()
    };
    for name in ["Old_Hand", "Baker"] {
        let vocabulary = &COLONY["//// folk.npc\n".len()..COLONY.find("archetype Folk").unwrap()];
        let files = crate::annotated::files(&format!("{vocabulary}{}", shown(name)));
        let root = Path::new("main.npc");
        assert_eq!(compile(root, &files, Options::default()).diagnostics, []);
        assert_eq!(code(&show(root, &files, name).unwrap()), code(&shown(name)));
    }
}
