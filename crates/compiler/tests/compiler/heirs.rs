//! Heirs that share a body behave as they would with tables of their own.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::collections::BTreeSet;
use std::path::Path;
use temperament_compiler::script::{Command, Computed};
use temperament_compiler::{Compilation, MemoryFiles, Options, compile, show};
use temperament_runtime::{Key, Program, Seed, World};

const PARENTS: &str = "
const much = 3
enum Mood { calm, cross }
sense people { size }
event bitten, fed, snubbed(people)
action flee, rest, howl
archetype Base {
  trait size: 0..10 = 1
  let k = much
  let alias = k
  let limit = 8
  let shy = false
  let mood = calm
  trait bound: 0..limit = limit
  fn scaled(x) = x * k
  window night { from 22:00, to 06:00 }
  tank fear { start 5, leak 1 per s }
  tank hunger { rest much, start k, fill k per s }
  valve hunger = much
  rain {
    | event  | fear | hunger |
    | bitten |  10% | k / 30 |
  }
  motive flee { when not shy, term scaled(fear) + size + bound, cooldown 2s, hold 1s }
  motive rest { term hunger * (1 + night), factor if mood == calm then alias else much }
  ratio odds { flee : howl = 1 : much }
  motive gamble { term 20, do odds, hold 1s or until fear < 1 }
  decide best { flee, rest, gamble, inertia 10% }
}
extend archetype Base {
  trait lucky: bool = chance(50%)
  let lag = 1h
  window dusk { center 18:00, span lag }
  tank opinion for p in people { rest 50, leak 1 per s }
  valve opinion = 1
  rain {
    | event   | opinion |
    | snubbed |    -10% |
  }
  on bitten { emit snubbed by people(me) }
  let standing = people(me).opinion + (if lucky then 1000 else 0)
  extend ratio odds { rest = 1 }
  motive chore { term standing, stage rest { lasts 1s }, stage howl, resume 1s }
}
archetype Mixin { trait size: 0..20 = 15 }
";

const LINES: &[&str] = &[
    "trait size = #",
    "trait size = 0..#",
    "trait size: 0..10 = #",
    "trait size: 0..5 = #",
    "trait size = k",
    "trait size = true",
    "trait fresh = #",
    "trait k = #",
    "let k = #",
    "let k = much",
    "let k = size",
    "let alias = #",
    "let limit = #",
    "let shy = true",
    "let mood = cross",
    "valve fear = #",
    "valve hunger = #",
    "valve hunger = k",
    "valve hunger = 1 / 0",
    "valve thirst = #",
    "trait lucky = chance(#0%)",
    "trait lucky = true",
    "let lag = #gh",
    "valve opinion = #",
    "tank opinion for q in people { leak # per s, rest #0 }",
    "tank opinion for q in people { leak (# + q.size) per s }",
    "tank opinion for q in people { start # }",
    "tank opinion { leak # per s }",
    "tank fear for q in people { leak # per s }",
    "rain {\n| | opinion |\n| snubbed | #% |\n}",
    "rain {\n| | opinion |\n| fed | #% |\n}",
    "ratio odds = # : 2 : 3",
    "extend motive chore { resume #s }",
    "extend motive flee { resume #s }",
    "tank fear { leak # per s }",
    "tank fear { halflife #s }",
    "tank fear, hunger { start # }",
    "tank hunger { rest #, fill # per s }",
    "tank hunger { rest #, rest 1 }",
    "window night { from 00:00, to 0#:00, peak # }",
    "window night { center 00:00, span #h }",
    "rain {\n| | Fear |\n| bitten | #% |\n}",
    "rain {\n| | hunger |\n| bitten | #% |\n| fed | -#% |\n}",
    "rain from \"rain.csv\"",
    "ratio odds = # : 2",
    "ratio odds = #",
    "extend motive flee { cooldown #s, hold #s }",
    "extend motive gamble { hold #s }",
    "extend motive rest { limit #s }",
    "extend best main { inertia #0% }",
    "extend best main { margin # }",
    "extend first main { margin # }",
];

const ALL: Options = Options { tests: true, lints: false, references: true, shares_always: false };

fn files(text: &str) -> MemoryFiles {
    [("main.npc", text), ("rain.csv", "event,fear\nfed,-3%")].into_iter().collect()
}

fn compiled(text: &str) -> Compilation {
    compile(Path::new("main.npc"), &files(text), ALL)
}

/// All that an agent holds and does over a few seconds.
fn life(program: &Program, archetype: &str) -> Vec<String> {
    let mut world = World::new(program, Seed(1));
    let agent = world.spawn(archetype, Key(1)).unwrap();
    let mut seen = Vec::new();
    for event in ["bitten", "fed"].repeat(8) {
        world.emit(agent, world.event(event).unwrap()).unwrap();
        seen.push(format!("{:?}", world.decide(agent).unwrap().score()));
        for name in ["size", "bound", "k", "alias", "night", "fear", "hunger", "standing"] {
            seen.push(format!("{name} {:?}", world.get(agent, world.var(name).unwrap()).unwrap()));
        }
        world.advance(0.75).unwrap();
    }
    seen
}

type Written = (Index, bool, Vec<(&'static str, u8)>);

/// `last` ends each heir.
fn family(heirs: &[Written], last: &str) -> String {
    let mut text = PARENTS.to_owned();
    for (n, (parent, is_mixed, lines)) in heirs.iter().enumerate() {
        let parent = parent.index(2 * n + 1);
        let parent = if parent < n { format!("H{parent}") } else { "Base".into() };
        let mixin = if *is_mixed { ", Mixin" } else { "" };
        text += &format!("archetype H{n} extends {parent}{mixin} {{\n");
        for (line, number) in lines {
            text += &(line.replace('#', &number.to_string()) + "\n");
        }
        text += &format!("{last}\n}}\n");
    }
    text
}

/// A few kinds of line for a whole family, so that siblings often have the same ones.
fn families() -> impl Strategy<Value = Vec<Written>> {
    prop::collection::vec(select(LINES), 1..4).prop_flat_map(|kinds| {
        let kinds = BTreeSet::from_iter(kinds).into_iter().map(|it| (Just(it), 1..9u8));
        let lines: Vec<_> = kinds.map(prop::option::of).collect();
        let lines = lines.prop_map(|all| all.into_iter().flatten().collect());
        prop::collection::vec((any::<Index>(), prop::bool::weighted(0.3), lines), 1..9)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, failure_persistence: None, ..Default::default() })]

    #[test]
    fn sharing_changes_no_result_and_no_error(heirs in families()) {
        // `reroll` is a line that no heir shares, and this one says nothing new.
        let text = family(&heirs, "         ");
        let shared = compiled(&text);
        let whole = compiled(&family(&heirs, "reroll 1s"));
        // An heir that repeats its parent's faulty line hears of it once the parent's is mended.
        prop_assert_eq!(shared.diagnostics.first(), whole.diagnostics.first(), "{}", text);
        let is_repeat = |it: &&temperament_compiler::Diagnostic| {
            shared.diagnostics.iter().any(|own| own.message == it.message && own.span != it.span)
        };
        let mut unsaid = whole.diagnostics.iter().filter(|it| !shared.diagnostics.contains(it));
        prop_assert!(unsaid.all(|it| is_repeat(&it)), "{}", text);
        prop_assert!(shared.diagnostics.iter().all(|it| whole.diagnostics.contains(it)), "{}", text);
        if let Some((shared, whole)) = shared.program.zip(whole.program) {
            prop_assert!(whole.ir().heirs.is_empty());
            prop_assert!(shared.archetypes().eq(whole.archetypes()));
            for name in (0..heirs.len()).map(|n| format!("H{n}")).chain(["Base".into()]) {
                prop_assert_eq!(life(&shared, &name), life(&whole, &name), "{} in {}", name, text);
            }
        }
    }
}

#[test]
fn heirs_with_the_same_kinds_of_line_need_few_bodies() {
    for (parents, lines, bodies) in [
        ("Base", "", 0),
        ("Base", "trait size = 0..#\nlet k = #\nlet shy = true\nratio odds = # : 2", 0),
        ("Base", "valve hunger = #\ntank fear { leak # per s }\nextend motive flee { hold #s }", 0),
        ("Base", "window night { from 00:00, to 01:00, peak # }", 0),
        ("Base", "rain {\n| | Fear |\n| bitten | #% |\n}\nextend best main { inertia #% }", 0),
        ("Base", "valve fear = #\ntank fear { halflife #s }\ntrait fresh = #", 1),
        ("Base", "rain from \"rain.csv\"", 1),
        ("Base", "trait lucky = chance(#%)\nvalve opinion = #\nratio odds = # : 2 : 3", 0),
        (
            "Base",
            "tank opinion for q in people { leak # per s }\nextend motive chore { resume #s }",
            0,
        ),
        ("Base", "rain {\n| | opinion |\n| snubbed | #% |\n}", 0),
        ("H", "valve fear = #", 1),
        ("Base, Mixin", "trait size = #", 2),
    ] {
        let mut text = PARENTS.to_owned() + "archetype H0 extends Base { trait size = 2 }\n";
        for n in 1..=20 {
            let parents = if parents == "H" { format!("H{}", n - 1) } else { parents.into() };
            let lines = lines.replace('#', &n.to_string());
            text += &format!("archetype H{n} extends {parents} {{\n{lines}\n}}\n");
        }
        let program = compiled(&text).program.unwrap();
        assert_eq!(program.ir().archetypes.len(), 2 + bodies, "{lines}");
    }
}

#[test]
fn a_casts_rows_share_a_patched_parent_whichever_cells_they_fill() {
    let cells = ["3..4", "TRUE", "50%", "2:3"];
    let row = |filled: usize| {
        let cell = |at: usize| if filled >> at & 1 == 1 { cells[at] } else { "" };
        format!("| H{filled} | {} | {} | {} | {} |\n", cell(0), cell(1), cell(2), cell(3))
    };
    let rows: String = (0..16).map(row).collect();
    for (valve, bodies) in [("hunger", 0), ("fear", 1)] {
        let heading = format!("| name | size | lucky | valve {valve} | odds |");
        let text = format!("{PARENTS}cast extends Base {{\n{heading}\n{rows}}}");
        let program = compiled(&text).program.unwrap();
        assert_eq!(program.ir().heirs.len(), 16 - bodies, "{valve}");
    }
}

#[test]
fn an_heir_costs_its_own_text_whatever_it_inherits() {
    let nodes = |heirs: usize| {
        let motives = (0..200).map(|n| format!("motive m{n} {{ term fear * {n}, do a }}\n"));
        let heir = |n| {
            format!(
                "archetype H{n} extends P {{ valve fear = {n} }}\ntest \"t\" {{ spawn H{n} }}\n"
            )
        };
        let motives: String = motives.collect();
        let heirs: String = (0..heirs).map(heir).collect();
        let text = format!("action a\narchetype P {{\ntank fear\n{motives}}}\n{heirs}");
        compiled(&text).program.unwrap().ir().nodes.len()
    };
    assert_eq!(nodes(2000) - nodes(1000), 1000);
}

#[test]
fn a_test_and_show_see_an_heirs_own_numbers() {
    let text = PARENTS.to_owned()
        + "archetype A extends Base { let k = 5 }
           archetype B extends A { trait size = 7 }
           test \"t\" { spawn B, expect scaled(alias) == size, decide }";
    let compilation = compiled(&text);
    let program = compilation.program.as_ref().unwrap();
    assert_eq!(program.ir().heirs.len(), 2);
    let Command::ExpectNear { left, right, .. } = &compilation.scripts[0].statements[1].command
    else {
        panic!("{:?}", compilation.scripts)
    };
    assert_eq!(left.value, Computed::Number(25.0));
    let Computed::Let(hidden) = &right.value else { panic!("{right:?}") };
    assert_eq!(crate::programs::number(program, "B", hidden), 7.0);

    let shown = show(Path::new("main.npc"), &files(&text), "B").unwrap();
    assert!(shown.contains("let k = 5 ") && shown.contains("trait size: 0..10 = 7 "), "{shown}");

    let at = |needle: &str| text.rfind(needle).unwrap() as u32;
    let target = |start| {
        let mut references = compilation.resolution.references.iter();
        references.find(|it| it.span.start == start).unwrap().target.start
    };
    assert_eq!(target(at("size, decide")), at("size = 7"));
    assert_eq!(target(at("size = 7")), at("size: 0..10"));
}
