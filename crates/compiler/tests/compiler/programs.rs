//! What correct source becomes: merged archetypes, imports, sheets, scripts and `show`.

use crate::annotated::{behaviors, files};
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use temperament_compiler::script::{Command, Computed};
use temperament_compiler::{Files, MemoryFiles, Options, Workspace, compile, show};
use temperament_runtime::ir::{Constant, Decay, Op, Range};
use temperament_runtime::{Agent, Key, Program, Seed, World};

fn build_from(root: &str, files: &MemoryFiles) -> Program {
    let compilation = compile(Path::new(root), files, Options::default());
    compilation.program.unwrap_or_else(|| panic!("{:#?}", compilation.diagnostics))
}

fn build(text: &str) -> Program {
    build_from("main.npc", &files(text))
}

fn spawn(program: &Program, archetype: &str) -> (World, Agent) {
    let mut world = World::new(program, Seed(0));
    let agent = world.spawn(archetype, Key(1)).unwrap();
    (world, agent)
}

pub fn number(program: &Program, archetype: &str, name: &str) -> f64 {
    let (world, agent) = spawn(program, archetype);
    world.get(agent, world.var(name).unwrap()).unwrap().number().unwrap()
}

fn score(program: &Program, archetype: &str) -> f64 {
    let (mut world, agent) = spawn(program, archetype);
    world.decide(agent).unwrap().score()
}

const FAMILY: &str = "
event bitten, fed
action flee, rest, howl
archetype Base {
  trait size: 0..10 = 1
  let doubled = 2 * size
  tank fear { range 0..50, start 5, leak 1 per s }
  tank hunger
  rain {
    | event  | fear | hunger |
    | bitten |  10% |    20% |
  }
  motive flee { let a = 2, let b = a + 1, term main = b, term 100, factor big = 1 }
  ratio odds { flee : rest = 1 : 1 }
  decide best { flee, top 1 }
  on fed { set size = 2 }
}
archetype Left extends Base {
  trait size = 99
  tank fear { halflife 2s }
  extend best main { howl, difficulty 1 }
}
archetype Right extends Base {
  rain {
    | event  | fear | hunger |
    | bitten |      |    30% |
  }
  extend motive flee { let a = a * 10, factor big = 2, term 1000 }
  extend best main { howl }
  ratio odds = 2 : 3
  on fed { set size = size + 1 }
}
archetype Both extends Left, Right {}
";

#[test]
fn a_later_declaration_replaces_an_earlier_one_everywhere() {
    let program = build(FAMILY);
    // `Right` doesn't bring `Base`'s size back, and `Left`'s keeps the inherited range.
    assert_eq!(number(&program, "Both", "doubled"), 2.0 * 10.0);
    assert_eq!(score(&program, "Base"), 3.0 + 100.0);
    assert_eq!(score(&program, "Both"), 2.0 * (21.0 + 100.0 + 1000.0));
}

#[test]
fn tanks_rain_groups_and_reactions_merge() {
    let program = build(FAMILY);
    let both = &program.ir().archetypes[3];
    assert_eq!(both.tanks[0].range, Range { low: 0.0, high: 50.0 });
    assert!(matches!(both.tanks[0].decay, Some(Decay::Halflife(_))));
    assert_eq!(both.groups[1].members.len(), 2, "`howl` is appended once");

    let (mut world, agent) = spawn(&program, "Both");
    for event in ["bitten", "fed"] {
        world.emit(agent, world.event(event).unwrap()).unwrap();
    }
    let read = |name| world.get(agent, world.var(name).unwrap()).unwrap().number().unwrap();
    assert_eq!([read("fear"), read("hunger"), read("size")], [15.0, 30.0, 3.0]);
}

#[test]
fn entries_keep_their_order_and_stay_entries() {
    let program = build(
        "action a
         archetype Base { decide first speech { a }\n decide first { a } }
         archetype Heir extends Base { decide first mood { a }\n override best speech { a } }",
    );
    let heir = &program.ir().archetypes[1];
    let names: Vec<_> =
        heir.entries.iter().map(|&it| heir.groups[it as usize].name.as_str()).collect();
    assert_eq!(names, ["speech", "main", "mood"]);
}

#[test]
fn dice_are_ranked_as_written_with_inherited_lines_first() {
    let program = build(
        "action a
         archetype Base { motive a { when chance(1), let x = random(0, 1), term x } }
         archetype Heir extends Base { extend motive a { let y = random(0, 1), term y } }",
    );
    let ir = program.ir();
    let dice = ir.nodes.iter().filter_map(|node| match node.0 {
        Op::Die { rank, .. } => Some((ir.places[node.1.0 as usize], rank)),
        _ => None,
    });
    let mut dice: Vec<_> = dice.map(|(place, rank)| (place.line, place.column, rank)).collect();
    dice.sort_unstable();
    dice.dedup();
    assert_eq!(dice.iter().map(|(.., rank)| *rank).collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn the_prelude_ignores_the_program_s_own_names() {
    let program = build(
        "fn ceil(x) = 0
         fn territory(x) = 7
         input away: bool
         archetype A {
           let kill = time_to_kill(91, 10, 2)
           let own = territory(1) + ceil(5)
           let near = proxemics(16, 100)
           let even = if brave_enough(0, 1 / 0, 1 / 0) and brave_enough(0, 0, 0) then 1 else 0
         }",
    );
    let read = |name| number(&program, "A", name);
    assert_eq!([read("kill"), read("own"), read("near"), read("even")], [5.0, 7.0, 1.5, 1.0]);
}

#[test]
fn ranges_clamp_defaults_and_parameters() {
    let program = build(
        "const most = half(20)
         fn half(x: 0..) = x / 2
         fn share(x: 0..most) = x
         input strength: 1..most
         archetype A { let a = share(50) + half(-4) }",
    );
    assert_eq!(program.ir().inputs[0].default, Constant::Number(1.0));
    assert_eq!(number(&program, "A", "a"), 10.0);
}

#[test]
fn an_archetype_s_curve_may_follow_its_values() {
    let program = build(
        "archetype A {
           trait peak = 8
           curve mood { 0: 2, 10: peak, 20: 0 }
           let before = mood(-5)
           let rising = mood(5)
           let falling = mood(15)
           let after = mood(1 / 0)
         }",
    );
    let read = |name| number(&program, "A", name);
    assert_eq!(
        [read("before"), read("rising"), read("falling"), read("after")],
        [2.0, 5.0, 4.0, 0.0]
    );
}

#[test]
fn a_guard_keeps_its_text_without_comments() {
    let program = build(
        "input a\naction go\narchetype A { motive go {\n when a > 1 // why\n  and abs(a) < 5\n} }",
    );
    let guard = &program.ir().archetypes[0].motives[0].guards[0];
    assert_eq!(guard.text, "a > 1 and abs(a) < 5");
    assert_eq!(guard.shown.iter().map(|(text, _)| text).collect::<Vec<_>>(), ["a", "abs(a)"]);
}

const TREE: &str = r#"//// game/main.npc
import "../shared/words.npc"
import "creatures/"
//// game/creatures/wolf.npc
import "../main.npc"
archetype Wolf { tank fear { start proxemics(1, 2) } }
//// game/creatures/bat.npc
import "..\\..\\shared\\words.npc"
archetype Bat { tank fear
  rain from "bat.csv" }
//// game/creatures/bat.csv
event,fear
bitten,5%
//// game/creatures/deeper/ignored.npc
archetype Wolf {}
//// game/creatures/.#wolf.npc
not source
//// shared/words.npc
event bitten
"#;

#[test]
fn the_same_source_builds_the_same_bytes_from_any_folder() {
    let here = files(TREE);
    let moved = here
        .paths()
        .into_iter()
        .map(|path| (Path::new("/a/b c").join(&path), here.read(&path).unwrap()));
    let (first, second) = (
        build_from("./game/main.npc", &here),
        build_from("/a/b c/game/main.npc", &moved.collect()),
    );
    assert_eq!(first.to_ron(), second.to_ron());
    assert_eq!(
        first.ir().files,
        ["creatures/bat.npc", "creatures/wolf.npc", "creatures/bat.csv", "<prelude>"]
    );
}

#[test]
fn the_watcher_is_told_of_all_that_was_read_or_missing() {
    let mut files = files(TREE);
    files.insert("shared/words.npc", "import \"new.npc\"\nimport \"more/\"");
    let reads = compile(Path::new("game/main.npc"), &files, Options::default()).reads;
    let expected = [
        "game/creatures/bat.csv",
        "game/creatures/bat.npc",
        "game/creatures/wolf.npc",
        "game/main.npc",
        "shared/new.npc",
        "shared/words.npc",
    ];
    assert!(reads.files.iter().eq(expected.map(Path::new)), "{reads:?}");
    assert!(reads.folders.iter().eq(["game/creatures", "shared/more"].map(Path::new)), "{reads:?}");
}

#[test]
fn a_cycle_has_one_root_and_each_file_is_read_once() {
    struct Counting(MemoryFiles, RefCell<usize>);
    impl Files for Counting {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            *self.1.borrow_mut() += 1;
            self.0.read(path)
        }
        fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
            self.0.list(folder)
        }
    }
    let ring =
        (0..50).map(|n| (format!("ring/{n:02}.npc"), "import \"./\"\nimport \"../words.npc\""));
    let others = [("words.npc", "event a"), ("x.npc", "import \"words.npc\""), ("y.npc", "")];
    let files = Counting(
        ring.chain(others.map(|(path, text)| (path.into(), text))).collect(),
        RefCell::new(0),
    );
    let (paths, mut workspace) = (behaviors(&files.0), Workspace::new(&files));
    assert_eq!(workspace.roots(&paths), ["ring/00.npc", "x.npc", "y.npc"].map(PathBuf::from));
    workspace.check(&paths);
    assert_eq!(*files.1.borrow(), 53);
}

#[test]
fn a_sheet_means_the_same_however_it_is_saved() {
    let utf16: Vec<u8> = "\u{FEFF}x\tpeur\tdégoût\r\nrocket_hit\t70%\t-0.125\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let sheets: [&[u8]; 9] = [
        "event,peur,dégoût\nrocket_hit,70%,-0.125".as_bytes(),
        "\u{FEFF}sep=;\r\n;Peur;Dégoût\r\nRocket hit;70\u{A0}%;−0,125\r\n".as_bytes(),
        "\"Moods, v2\",,,\n,,,\n,\"event, or cause\",peur,,de\u{301}gou\u{302}t\n,rocket-hit,\"0,7\",,\"-12,5%\"\n,,,\nA note\n".as_bytes(),
        "peur\n\nevent, peur , dégoût\rrocket_hit, \"70%\", (12.5%)\r".as_bytes(),
        "\"two\nlines\";peur;dégoût\nrocket_hit;%70;-1,25E-01\nunused;;\n".as_bytes(),
        ",event,peur,dégoût,Remarks\n0,rocket_hit,0.7,-0.125,too low?\n".as_bytes(),
        "peur,event,dégoût\n0.7,rocket_hit,-0.125\n".as_bytes(),
        b"event;peur;d\xE9go\xFBt\nrocket_hit;70\xA0%;\x960,125\n",
        &utf16,
    ];
    for sheet in sheets {
        let mut files = files(
            "event rocket_hit, unused\narchetype A {\n tank peur, dégoût\n rain from \"rain.csv\"\n}",
        );
        files.insert("rain.csv", sheet);
        let program = build_from("main.npc", &files);
        let ir = program.ir();
        let cells: Vec<_> = ir.archetypes[0]
            .rain
            .iter()
            .map(|it| (it.event, it.tank, ir.constant(it.value.0).unwrap()))
            .collect();
        let expected =
            [(0, 0, Some(Constant::Number(0.7))), (0, 1, Some(Constant::Number(-0.125)))];
        assert_eq!(cells, expected, "{}", String::from_utf8_lossy(sheet));
    }
}

#[test]
fn a_sheet_in_an_unknown_encoding_says_so() {
    let mut files = files("event bitten\narchetype A {\n tank страх\n rain from \"rain.csv\"\n}");
    files.insert("rain.csv", &b"event;\xF1\xF2\xF0\xE0\xF5\nbitten;1\n"[..]);
    let errors = compile(Path::new("main.npc"), &files, Options::default()).diagnostics;
    assert!(
        matches!(&errors[..], [only] if only.help.as_ref().unwrap().contains("CSV UTF-8")),
        "{errors:?}"
    );
}

#[test]
fn tests_leave_no_trace_unless_they_are_asked_for() {
    let base = "action go\narchetype A { tank fear\n decide first { go } }\n";
    let files = files(&format!(
        "{base}test \"t\" {{ seed 7, spawn A, wait 2min, expect fear == share(go) }}"
    ));
    let with = |options| compile(Path::new("main.npc"), &files, options);
    assert_eq!(with(Options::default()).program.unwrap().ir(), build(base).ir());
    assert_eq!(
        with(Options { lints: true, ..Options::default() }).program.unwrap().ir().archetypes,
        build(base).ir().archetypes
    );

    let script = with(Options { tests: true, ..Options::default() }).scripts.remove(0);
    assert_eq!((script.seed, script.shares.len()), (7, 1));
    let commands: Vec<_> = script.statements.into_iter().map(|it| it.command).collect();
    assert!(
        matches!(&commands[..], [Command::Spawn { .. }, Command::Wait { duration }, Command::ExpectNear { .. }]
        if duration.value == Computed::Number(120.0))
    );
}

#[test]
fn show_gives_each_line_with_its_origin() {
    let shown = show(Path::new("main.npc"), &files(FAMILY), "Both").unwrap();
    assert_eq!(shown, include_str!("shown.txt"), "\n{shown}");
}

#[test]
fn what_show_prints_is_source_that_behaves_the_same() {
    let source = FAMILY.replace("let a = a * 10", "let a = 20");
    let shown = show(Path::new("main.npc"), &files(&source), "Both").unwrap();
    let flat = build(&format!("event bitten, fed\naction flee, rest, howl\n{shown}"));
    assert_eq!(score(&flat, "Both"), 2.0 * (21.0 + 100.0 + 1000.0));
}

#[test]
fn doc_comments_reach_the_ir() {
    use temperament_runtime::ir::Documented::{Action, Event, Place, Variant};
    let program = build(
        "/// Ouch.\nevent bitten, stung\n/// Runs.\naction flee\nenum Mood {\ncalm\n/// Cross.\nangry\n}
/// A beast.\narchetype A {\n/// Two\n/// lines.\ntank fear\n}\narchetype B extends A { tank anger }",
    );
    let beast = &program.ir().archetypes[0];
    let expected = [
        (Event(0), "Ouch."),
        (Event(1), "Ouch."),
        (Action(0), "Runs."),
        (Variant(0, 1), "Cross."),
        (Place(beast.place), "A beast."),
        (Place(beast.tanks[0].place), "Two\nlines."),
    ];
    assert_eq!(program.ir().docs, expected.map(|(what, doc)| (what, doc.to_owned())));
}

/// Finds a file in any case, as Windows does.
struct Caseless(MemoryFiles);

impl Files for Caseless {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(&self.identity(path)?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.0.list(folder)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        let found = self.0.paths().into_iter().find(|it| it.as_os_str().eq_ignore_ascii_case(path));
        found.ok_or(io::ErrorKind::NotFound.into())
    }
}

#[test]
fn a_path_in_another_case_is_noted_where_it_opens_and_explained_where_it_does_not() {
    let main =
        "import \"./beasts/wolf.npc\"\nimport \"beasts/bear.npc\"\nimport \"Beasts/Elk.npc\"";
    let others = ["Beasts/Wolf.npc", "Beasts/bear.npc", "Beasts/Elk.npc"].map(|path| (path, ""));
    let disk: MemoryFiles = others.into_iter().chain([("main.npc", main)]).collect();
    let compilation = compile(Path::new("main.npc"), &Caseless(disk), Options::default());
    let noted: Vec<_> = compilation.resolution.miscased.iter().map(|(_, path)| path).collect();
    assert_eq!(noted, ["./Beasts/Wolf.npc", "Beasts/bear.npc"]);

    let disk = files("import \"Wolf.npc\"\n//// wolf.npc\nconst a = 1");
    let errors = compile(Path::new("main.npc"), &disk, Options::default()).diagnostics;
    assert_eq!(errors[0].help.as_deref(), Some("did you mean `\"wolf.npc\"`?"));
}

#[test]
fn a_cell_may_have_a_plus_sign() {
    let text = "event fed\narchetype A {\n  tank joy\n  rain {\n    | event |  joy |\n    | fed   | +20% |\n  }\n}\n";
    let (mut world, agent) = spawn(&build(text), "A");
    world.emit(agent, world.event("fed").unwrap()).unwrap();
    assert_eq!(world.get(agent, world.var("joy").unwrap()).unwrap().number(), Some(20.0));
    assert_eq!(temperament_compiler::format::format(Default::default(), text).unwrap(), text);
}

#[test]
fn a_folders_misnamed_files_are_noted_and_not_read() {
    let names = ["a/.lock.NPC", "a/bear.npc.txt", "a/elk.npc.bak", "a/notes.txt", "a/wolf.NPC"];
    let others = names.into_iter().map(|path| (path, "?"));
    let disk: MemoryFiles = others.chain([("main.npc", "import \"a/\"")]).collect();
    let compilation = compile(Path::new("main.npc"), &disk, Options::default());
    let noted: Vec<_> = compilation.resolution.skipped.iter().map(|(_, name)| name).collect();
    assert_eq!(noted, ["bear.npc.txt", "wolf.NPC"]);
    assert!(compilation.program.is_some());
}
