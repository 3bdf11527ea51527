//! Large casts: many heirs of one large parent.

use crate::cost::{Cost, of_call, of_command};
use crate::project::{CHECK, lines};
use crate::{Case, Result};
use std::fs;
use temperament::{Decisions, Entry, Key, Program, Recorder, Seed, Source, World};

const LAST_ROW: &str = "11,,,,,,the last";

pub fn cases() -> Vec<Case> {
    let others = vec![
        Case::new("heirs of one parent: a frame", 2000, fixed_parent, |size| frame(size, 1))
            .with("times a whole copy's decision", 3.0),
        Case::new("heirs of one parent: a frame of 8 each", 2000, fixed_parent, |size| {
            frame(size, 8)
        }),
        Case::new("motives that 2,000 heirs inherit: check", 2000, large_parent, |_| {
            of_command(CHECK, 0, "")
        }),
        Case::new("a cast's sheet: check", 2000, sheet, |_| of_command(CHECK, 0, "")),
        Case::new("a cast's sheet: reload", 2000, sheet, reload_sheet),
    ];
    let all = [
        of_kind::<NUMBERS>("heirs that change numbers"),
        of_kind::<MOTIVES>("heirs that extend a motive"),
        of_kind::<MIXED>("heirs of ten other kinds"),
        of_kind::<FORMULAS>("heirs that redefine a let"),
        others,
    ];
    all.into_iter().flatten().collect()
}

fn of_kind<const KIND: usize>(kind: &str) -> Vec<Case> {
    let case = |work: &str, write: fn(_) -> _, run: fn(_) -> _| {
        Case::new(&format!("{kind}: {work}"), 2000, write, run)
    };
    vec![
        case("check", heirs::<KIND>, |_| of_command(CHECK, 0, "")),
        case("build", heirs::<KIND>, |_| build()),
        case("load", |size| heirs::<KIND>(size).and_then(built), load_heirs),
        case("reload", heirs::<KIND>, reload_heirs),
        case("record", heirs::<KIND>, |size| Ok(of_call(|| record(size))?.0)),
        case("replay", |size| heirs::<KIND>(size).and_then(|()| record(size)), replay),
    ]
}

fn parent(motives: usize) -> String {
    let actions = lines(motives, |at| format!("action deed{at}"));
    let bodies = lines(motives, |at| {
        format!(
            "  motive deed{at} {{ when health > {}, factor linear(fear, 0, {}), \
             weights {{ hunger: 0.{}, nerve: 0.5 }} }}",
            at % 90,
            10 + at % 90,
            1 + at % 9,
        )
    });
    let members = lines(motives, |at| format!("    deed{at}"));
    format!(
        "input health: 0..100 = 100\nevent bitten\n{actions}\
         archetype Parent {{\n  trait nerve: 0..100 = 50\n  \
         tank fear {{ start 20, leak 2 per s }}\n  tank hunger {{ fill 4 per h }}\n  \
         valve fear = 100%\n  rain {{\n    | event | fear |\n    | bitten | 50% |\n  }}\n\
         {bodies}  decide best {{\n{members}  }}\n}}\n"
    )
}

/// What an heir says, given its number and one of its parent's motives.
type Line = fn(usize, usize) -> String;

const NUMBERS: usize = 0;
const MOTIVES: usize = 1;
const MIXED: usize = 2;
const FORMULAS: usize = 3;

const KINDS: [&[Line]; 4] = [
    &[
        |at, _| format!("trait nerve = {}", 1 + at % 100),
        |at, _| format!("tank hunger {{ fill {} per h }}", 1 + at % 50),
        |at, _| format!("valve fear = {}%", 10 + at % 190),
    ],
    &[|at, deed| format!("extend motive deed{deed} {{ factor 1.{at}1 }}")],
    &[
        |at, deed| format!("extend motive deed{deed} {{ when fear < 90.{at} }}"),
        |at, deed| format!("override motive deed{deed} {{ term hunger + 0.{at}1, hold 2s }}"),
        |at, deed| {
            format!("motive own{at} {{ term fear, do deed{deed} }}\nextend best main {{ own{at} }}")
        },
        |_, deed| format!("extend best main {{ deed{} before deed0 }}", deed.max(1)),
        |at, deed| format!("override first main {{ deed{deed}, fallback deed{} }}", at % 7),
        |at, _| format!("on bitten {{ set hunger = nerve / 2.{at} }}"),
        |at, _| format!("tank hunger {{ fill nerve / 10.{at} per h }}"),
        |at, deed| {
            format!("tank own{at} {{ start 9 }}\nextend motive deed{deed} {{ term own{at} }}")
        },
        |at, _| format!("valve fear = nerve / 50.{at}"),
        |at, _| format!("reroll {}s", 2 + at),
    ],
    &[
        |at, _| format!("let mettle = nerve * 1.{at}1"),
        |at, _| format!("let mettle = nerve + health / 2.{at}"),
    ],
];

/// The parent grows with its heirs, since a cost of heirs × parent is linear in each alone.
fn heirs<const KIND: usize>(size: usize) -> Result<()> {
    write::<KIND>(size, size / 10)
}

/// A decision scores the whole parent, so here that doesn't grow.
fn fixed_parent(size: usize) -> Result<()> {
    write::<MOTIVES>(size, 200)
}

fn large_parent(motives: usize) -> Result<()> {
    write::<MIXED>(2000, motives)
}

fn write<const KIND: usize>(count: usize, motives: usize) -> Result<()> {
    let kinds = KINDS[KIND];
    let heirs = lines(count, |at| {
        let change = kinds[at % kinds.len()](at, at / kinds.len() % motives);
        format!("archetype Heir{at} extends Parent {{ {change} }}")
    });
    let mut parent = parent(motives);
    if KIND == FORMULAS {
        // Every motive reads what the heirs define anew.
        parent = parent
            .replace("nerve: 0.5", "mettle: 0.5")
            .replace("  valve", "  let mettle = nerve\n  valve");
    }
    Ok(fs::write("main.npc", parent + &heirs)?)
}

/// Loads a cast, and has `each` of every heir decide. The first heir is a copy, and the last isn't.
fn frame(size: usize, each: usize) -> Result<Cost> {
    let (cost, mut world) = of_call(|| {
        let mut world = World::new(Source::load("main.npc")?.program(), Seed(7));
        for key in 0..size * each {
            world.spawn(&format!("Heir{}", key % size), Key(key as u64))?;
        }
        world.advance(1.0)?;
        world.decide_all(Entry::DEFAULT, &mut Decisions::default())?;
        Ok(world)
    })?;
    let mut seconds = |key: usize| -> Result<f64> {
        let agent = world.agent(Key(key as u64))?;
        let decide = || Ok((0..20_000).try_for_each(|_| world.decide(agent).map(drop))?);
        Ok(of_call(decide)?.0.seconds)
    };
    Ok(Cost { own: seconds(size - 1)? / seconds(0)?, ..cost })
}

fn build() -> Result<Cost> {
    of_command("build main.npc -o main.ron", 0, "")
}

fn built((): ()) -> Result<()> {
    build().map(drop)
}

/// A world with one of each heir. Only ten decide, since a decision itself scores the whole parent.
fn cast(program: &Program, size: usize) -> Result<World> {
    let mut world = World::new(program, Seed(7));
    for at in 0..size {
        let agent = world.spawn(&format!("Heir{at}"), Key(at as u64))?;
        if at % (size / 10) == 0 {
            world.decide(agent)?.action().ok_or("an heir chose nothing")?;
        }
    }
    Ok(world)
}

fn load_heirs(size: usize) -> Result<Cost> {
    Ok(of_call(|| cast(&Program::from_ron(&fs::read_to_string("main.ron")?)?, size))?.0)
}

fn reload_heirs(size: usize) -> Result<Cost> {
    let text = fs::read_to_string("main.npc")?;
    fs::write("live.npc", &text)?;
    let (cost, report) = of_call(|| {
        let mut source = Source::load("live.npc")?;
        let mut world = cast(source.program(), size)?;
        fs::write("live.npc", text.replace("leak 2 per s", "leak 3 per s"))?;
        Ok(source.reload(&mut world))
    })?;
    report.changes().filter(|changes| !changes.is_empty()).ok_or(report.to_string())?;
    Ok(cost)
}

/// A studio's monsters. The last row is the one that is edited.
fn sheet(size: usize) -> Result<()> {
    const BEAST: &str = "input health: 0..100 = 100\nsense prey { distance: 0.. }\nevent bitten\n\
        action flee, hunt(prey), join, roam\nenum Diet { meat, plants }\n\
        archetype Beast {\n  trait nerve: 0..100 = 50\n  trait rabid: bool = false\n  \
        trait diet: Diet = meat\n  trait patience = 2s\n  tank fear { leak 2 per s }\n  \
        rain {\n    | event | fear |\n    | bitten | 50% |\n  }\n  \
        motive flee { when fear > nerve and not rabid or health < 20, hold patience }\n  \
        motive hunt for p in prey { when diet == meat, term 1 / (1 + p.distance) }\n  \
        ratio ajr { hunt : join : roam = 1 : 1 : 1 }\n  decide first { flee, ajr }\n}\n\
        cast extends Beast from \"cast.csv\"\n";
    let rows = lines(size - 1, |at| {
        let nerve = if at % 4 == 0 { "30..60".into() } else { (1 + at % 90).to_string() };
        let diet = ["meat", "plants", ""][at % 3];
        let (rabid, patience, valve) = (at % 7 == 0, 1 + at % 9, 10 + at % 190);
        format!("Heir{at},{nerve},{rabid},{diet},{patience}s,{valve}%,{}:3:1,a beast", 1 + at % 5)
    });
    let header = "name,nerve,rabid,diet,patience,valve fear,ajr,notes";
    fs::write("sheet", format!("{header}\n{rows}Heir{},{LAST_ROW}\n", size - 1))?;
    fs::copy("sheet", "cast.csv")?;
    Ok(fs::write("main.npc", BEAST)?)
}

fn reload_sheet(size: usize) -> Result<Cost> {
    fs::copy("sheet", "cast.csv")?;
    let mut source = Source::load("main.npc")?;
    let mut world = cast(source.program(), size)?;
    fs::write("cast.csv", fs::read_to_string("sheet")?.replace(LAST_ROW, "77,,,,,,edited"))?;
    let (cost, report) = of_call(|| Ok(source.reload(&mut world)))?;
    let nerve = world.get(world.agent(Key(size as u64 - 1))?, world.var("nerve")?)?;
    if nerve.number() == Some(77.0) { Ok(cost) } else { Err(report.to_string().into()) }
}

fn record(size: usize) -> Result<()> {
    let mut world = cast(Source::load("main.npc")?.program(), size)?;
    let recorder = Recorder::to_file(&mut world, "game.jsonl")?;
    world.advance(1.0)?;
    for agent in world.agents().take(10).collect::<Vec<_>>() {
        world.decide(agent)?;
    }
    Ok(recorder.stop(&mut world)?)
}

fn replay(_: usize) -> Result<Cost> {
    of_command("replay main.npc game.jsonl", 0, "All 10 decisions match")
}
