//! An heir that is built on a base is in every way what it would be as a whole copy.

use super::play::{Happening, entries, essence, populated};
use super::{Random, case, random};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::collections::BTreeSet;
use std::path::Path;

use temperament::{Changes, Decisions, Program, Save, World};
use temperament_compiler::{Compilation, MemoryFiles, Options, compile};
use temperament_tests::random::{social_program, solitary_program, working_program};

/// Changes to `base.npc`. Some are errors, at once or in an inherited line.
const LINES: &[&str] = &[
    "trait size = #",
    "trait size: 0..# = 1",
    "trait size: bool = true",
    "trait fresh = 0..#",
    "trait loud = #",
    "trait k = #",
    "memory bites: 0..#",
    "memory spare: Mood",
    "memory note\non fed { set note = note + # }",
    "let k = #",
    "let k = size * #",
    "let k = fear",
    "let k = hurt",
    "let k = true",
    "let alias = threat + #",
    "let top = #",
    "let calm = #\non fed { set bites = calm }",
    "let night = 0.#",
    "fn scaled(x) = x + #",
    "fn scaled(x, y) = x",
    "fn random(a, b) = #",
    "curve mild { 0: size, 10: # }",
    "window night { center 00:00, span size * #h }",
    "tank fear { range 0..#0, halflife #s }",
    "tank fear { fill threat / (size - 1) per s }",
    "tank thirst { fill # per s }\nextend motive rest { term thirst }",
    "tank roam { start #0 }",
    "tank Fear",
    "tank opinion for q in people { leak q.size per s }",
    "tank grudge for q in people\nrain {\n| | grudge |\n| snubbed | #% |\n}",
    "valve fear = size * #",
    "valve opinion = size / #",
    "tank opinion for q in people { rest #0, keep 0 }\nreroll 2s",
    "rain {\n| | opinion |\n| snubbed | size * #% |\n}",
    "valve thirst = #",
    "rain {\n| | Fear |\n| bitten | size / #0 |\n| fed | -#% |\n}",
    "reroll #s",
    "on bitten { set hunger = #0 }",
    "on startled { emit bitten }",
    "on start flee { set bites = # }",
    "on start idle { set bites = # }",
    "on fail greet(q) { emit snubbed by q }",
    "extend motive flee { factor 1.# }",
    "extend motive flee { when threat > #0 }",
    "extend motive flee { term 1 / threat, cooldown size * #s }",
    "extend motive rest { when chance(#0%), limit 1s }",
    "extend motive rest { drain hunger by # per s, cooldown 1s }",
    "extend motive rest { do odds }",
    "extend motive greet { claim p, cooldown #s for each p }",
    "extend motive howl { assume fear = # }",
    "extend motive howl { hold #s }",
    "extend motive snarl { let loud = loud * #0 }",
    "extend motive chore { factor #, when doing(idle) or doing(chore) }",
    "extend motive gamble { factor # }",
    "extend motive roam { cooldown #s }",
    "extend motive nothing_at_all { factor # }",
    "override motive rest { term #0 }",
    "override motive greet { term #0, do idle }",
    "override motive gamble { term #0, do rest }",
    "override first gamble { idle }",
    "override motive flee { do main }",
    "motive idle { when threat < # }",
    "motive flee { term # }",
    "motive lost { term #, do idle }",
    "motive bark { term #0, do howl, hold 1s }\nextend best main { bark }",
    "motive sulk for m in Mood { term #0 }\nextend best main { sulk before rest }",
    "extend best main { doze }",
    "extend best voice { doze before howl, sniff }",
    "extend best voice { greet }",
    "override best voice { snarl, doze }",
    "extend best main { sniff, chore before flee }",
    "extend best main { snarl then howl }",
    "extend best main { top #, floor k }",
    "extend best main { fallback sniff }",
    "extend ratio odds { doze = #, flee = size }",
    "ratio odds = size : #",
    "override first odds { rest, sniff }",
    "override ratio odds { roam : howl = # : 1 }",
    "override first main { flee, odds, doze }",
    "decide first speech { howl, flee, sniff }",
    "decide first odds { idle }",
    "first rest { idle }",
];

fn compiled(text: &str, shares_always: bool) -> Compilation {
    let files: MemoryFiles = [("main.npc", text)].into_iter().collect();
    compile(Path::new("main.npc"), &files, Options { lints: true, shares_always, ..<_>::default() })
}

/// A few heirs of `base.npc` and of each other.
fn family(random: &mut Random) -> String {
    let mut text = case("portable/fixtures/base.npc");
    for n in 0..3 {
        let parent = random.random_range(0..=2 * n);
        let parent = if parent < n { format!("H{parent}") } else { "Base".into() };
        let parents =
            ["#", "#", "#", "#", "#, Mixin", "Mixin, #", "Base, #"].choose(random).unwrap();
        text += &format!("archetype H{n} extends {} {{\n", parents.replace('#', &parent));
        for _ in 0..random.random_range(1..=2) {
            let number = random.random_range(1..9).to_string();
            text += &(LINES.choose(random).unwrap().replace('#', &number) + "\n");
        }
        text += "}\n";
    }
    text
}

/// All that can be seen of a world over a few seconds.
fn play(world: &mut World, seed: u64) -> String {
    let awake = world.agents().filter(|agent| world.entries(*agent).is_ok_and(|it| !it.is_empty()));
    let (mut random, agents): (_, Vec<_>) = (random(seed), awake.collect());
    let (mut log, mut decisions) = (Vec::new(), Decisions::default());
    for frame in 0..6 {
        for &agent in &agents {
            let happening = Happening::new(world, &mut random);
            happening.set_inputs(world, agent);
            happening.perceive(world, agent);
        }
        world.advance(0.7).unwrap();
        for entry in entries(world) {
            for &agent in agents.iter().take(6).filter(|_| frame % 3 == 2) {
                log.extend(world.explain(agent, entry).map(|it| it.to_string()));
                log.extend(world.decide_in(agent, entry).map(|it| essence(&it)));
            }
            world.decide_all(entry, &mut decisions).unwrap();
            log.extend(agents.iter().map(|it| format!("{:?}", decisions.get(*it))));
        }
    }
    log.push(format!("{:?}", world.take_faults()));
    log.join("\n")
}

/// A line for each archetype's part in each change. An heir that shares a `let` may be shown its body's
/// values, so those count only `with_values`.
fn described(changes: &Changes, with_values: bool) -> String {
    let lines = changes.details.iter().flat_map(|it| {
        let settings = if with_values { &it.settings[..] } else { &[] };
        let line = format!("{:?} {} {} {settings:?}", it.difference, it.kind, it.name);
        it.archetypes.iter().map(move |name| format!("{line} {name}\n"))
    });
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

#[track_caller]
fn assert_same(ours: &str, theirs: &str, text: &str) {
    assert_eq!(ours.lines().zip(theirs.lines()).find(|(a, b)| a != b), None, "{text}");
    assert_eq!(ours.len(), theirs.len(), "{text}");
}

/// The program as a large cast would have it, and as whole copies.
fn both(text: &str) -> Option<[Program; 2]> {
    let [based, whole] = [true, false].map(|always| compiled(text, always));
    assert_eq!(based.diagnostics, whole.diagnostics, "{text}");
    let based = Program::from_ron(&based.program?.to_ron()).unwrap();
    let whole = whole.program?;
    assert!(whole.ir().archetypes.iter().all(|it| it.base.is_none()));
    for (before, after) in [(&based, &whole), (&whole, &based)] {
        assert_eq!(before.changes_to(after).to_string(), "no change in behaviour", "{text}");
    }
    for name in whole.archetypes() {
        let [ours, theirs] = [&based, &whole].map(|program| {
            let mut schema = program.archetype(name).unwrap();
            schema.motives.sort_by(|a, b| a.name.cmp(&b.name));
            // A shared `let` is where its body has it.
            schema.computed.iter_mut().for_each(|it| it.location = schema.location.clone());
            format!("{schema:#?}")
        });
        assert_same(&ours, &theirs, text);
    }
    Some([based, whole])
}

/// Plays each text in both ways: afresh, from the other's save, and after a reload from the text
/// before. Gives how many heirs shared anything.
fn compare(texts: impl Iterator<Item = String>) -> usize {
    let (mut based, mut earlier): (_, Option<[World; 2]>) = (0, None);
    for (text, seed) in texts.zip(0..) {
        let Some(programs) = both(&text) else { continue };
        based += programs[0].ir().archetypes.iter().filter(|it| it.base.is_some()).count();
        based += programs[0].ir().heirs.len();
        let play_both = |worlds: &mut [World; 2]| {
            let [ours, theirs] = worlds.each_mut().map(|world| play(world, seed));
            assert_same(&ours, &theirs, &text);
        };
        if let Some(mut earlier) = earlier.take() {
            let is_apart = earlier
                .iter()
                .map(World::program)
                .chain(&programs)
                .all(|it| it.ir().heirs.is_empty());
            let [ours, theirs] =
                [0, 1].map(|at| described(&earlier[at].reload(&programs[at]), is_apart));
            assert_same(&ours, &theirs, &text);
            play_both(&mut earlier);
        }
        let mut worlds = programs.each_ref().map(|program| populated(program, 0..30));
        play_both(&mut worlds);
        let [ours, theirs] = worlds.each_ref().map(|world| world.save().to_ron());
        assert_same(&ours, &theirs, &text);
        worlds[0].load(&Save::from_ron(&theirs).unwrap()).unwrap();
        play_both(&mut worlds);
        earlier = Some(worlds);
    }
    based
}

#[test]
fn each_kind_of_line_means_the_same_over_a_base() {
    let base = case("portable/fixtures/base.npc");
    let text = |line: &&str| {
        format!("{base}archetype H extends Base {{\n{}\n}}\n", line.replace('#', "4"))
    };
    assert!(compare(LINES.iter().map(text)) > LINES.len() / 2);
}

#[test]
fn so_do_families_of_them() {
    let mut random = random(3);
    assert!(compare((0..150).map(|_| family(&mut random))) > 50);
}

#[test]
fn siblings_share_a_formula_but_for_its_numbers() {
    let formulas = [
        "let hurt = threat / # * k",
        "let k = size ^ # + linear(threat, #, 9) - 2 ^ #",
        "let k = top / #7\nlet top = #",
        "let top = # * 2 + k",
        "let alias = if fear > # then mild(#) else sum(p.size * # for p in people)",
        "let alias = k\nlet k = #s / 1s + (# - 4) / threat",
        "let k = # / #9",
    ];
    let mut random = random(4);
    let texts = (0..2 * formulas.len()).map(|at| {
        let mut text = case("portable/fixtures/base.npc");
        for n in 0..24 {
            let (formula, parent) = match random.random_range(0..8) {
                0 if n > 0 => (*formulas.choose(&mut random).unwrap(), format!("H{}", n - 1)),
                _ => (formulas[at / 2], "Base".into()),
            };
            let figure = |c| if c == '#' { random.random_range('1'..'5') } else { c };
            let formula: String = formula.chars().map(figure).collect();
            text += &format!("archetype H{n} extends {parent} {{\n{formula}\n}}\n");
        }
        text
    });
    assert!(compare(texts) > 100);
}

#[test]
fn a_slip_is_an_error_over_a_base_only_if_it_is_one_in_a_copy() {
    let mut random = random(5);
    for _ in 0..200 {
        let text = family(&mut random);
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
        let at = random.random_range(0..words.len());
        words[at] = ["", *words.choose(&mut random).unwrap()].choose(&mut random).unwrap();
        let text = words.concat();
        let [ours, theirs] = [true, false].map(|always| compiled(&text, always));
        assert_eq!(ours.has_errors(), theirs.has_errors(), "{text}");
    }
}

#[test]
fn stored_ir_with_bases_opens() {
    let text = case("portable/fixtures/base.npc")
        + "archetype A extends Base { extend motive howl { factor 2 } }
archetype B extends A { extend best main { doze before rest, sniff } }
archetype C extends Base { extend ratio odds { doze = 2 } }
archetype D extends Base { override first main { flee, fallback sniff } }
archetype E extends Base, Mixin {
  tank thirst { fill size per s }
  memory sips
  on bitten { set thirst = 0, set sips = sips + 1 }
}
archetype F extends Base { let hurt = threat / 5 * k }
";
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(
            "portable/fixtures/bases.v2.ron",
            compiled(&text, true).program.unwrap().to_ron(),
        )
        .unwrap();
    }
    let stored = Program::from_ron(&case("portable/fixtures/bases.v2.ron")).unwrap();
    assert_eq!(stored.ir().archetypes.iter().filter(|it| it.base.is_some()).count(), 5);
    // The fuzzer takes IR as postcard.
    let bytes = postcard::to_allocvec(stored.ir()).unwrap();
    assert_eq!(Program::from_ir(postcard::from_bytes(&bytes).unwrap()).unwrap().ir(), stored.ir());
    let [ours, theirs] = [stored, compiled(&text, false).program.unwrap()]
        .map(|program| play(&mut populated(&program, 0..30), 1));
    assert_same(&ours, &theirs, &text);
}

#[test]
fn so_do_random_programs() {
    let kinds = [solitary_program, working_program, social_program];
    assert!(compare((0..8).flat_map(|seed| kinds.map(|kind| kind(seed)))) > 20);
}
