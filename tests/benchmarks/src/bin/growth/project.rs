//! Large projects: many heirs, many archetypes, many tests.

use crate::cost::{Cost, of_answer_or_refusal, of_call, of_command};
use crate::{Case, Result};
use std::fs;
use temperament::{Key, Program, Recorder, Seed, Source, World};

const CHECK: &str = "check --format short main.npc";
const LAST_ROW: &str = "11,,,,,,the last";

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("heirs: check", 2000, heirs, |_| of_command(CHECK, 0, "")),
        Case::new("heirs: build", 2000, heirs, |_| build()),
        Case::new("heirs: load", 2000, |size| heirs(size).and_then(built), load_heirs),
        Case::new("heirs: reload", 2000, heirs, reload_heirs),
        Case::new("heirs: record", 2000, heirs, |size| Ok(of_call(|| record(size))?.0)),
        Case::new("heirs: replay", 2000, |size| heirs(size).and_then(|()| record(size)), replay),
        Case::new("heirs that extend a motive: check", 2000, extending_heirs, |_| {
            of_command(CHECK, 0, "")
        }),
        Case::new("a cast's sheet: check", 2000, sheet, |_| of_command(CHECK, 0, "")),
        Case::new("a cast's sheet: reload", 2000, sheet, reload_sheet),
        Case::new("KB of archetypes: check", 2_000, archetypes, |_| of_answer_or_refusal(CHECK)),
        Case::new("KB of archetypes: fmt", 2_000, archetypes, |_| format()),
        Case::new("KB of archetypes: reload", 2_000, archetypes, |_| reload_or_refusal()),
        // The dearest refusal: few enough words to be read, and too many nodes.
        Case::new("KB, just too many: check", 4_000, archetypes, |_| of_answer_or_refusal(CHECK)),
        Case::new("KB, too many: check", 60_000, archetypes, |_| of_answer_or_refusal(CHECK)),
        Case::new("KB, too many: fmt", 60_000, archetypes, |_| format()),
        Case::new("KB, too many: reload", 60_000, archetypes, |_| reload_or_refusal()),
        Case::new("archetypes with a test each", 3000, tested, |size| {
            of_command("test main.npc", 0, &format!("{size} passed"))
        }),
        Case::new("archetypes, one edited: diff", 200, edited, diff)
            .with("of the edited one's time, for each other", 0.05),
    ]
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// The parent grows with its heirs, since a cost of heirs × parent is linear in each alone.
fn parent(heirs: usize) -> String {
    let motives = heirs / 10;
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

fn heirs(size: usize) -> Result<()> {
    let heirs = lines(size, |at| {
        let change = match at % 3 {
            0 => format!("trait nerve = {}", 1 + at % 100),
            1 => format!("tank hunger {{ fill {} per h }}", 1 + at % 50),
            _ => format!("valve fear = {}%", 10 + at % 190),
        };
        format!("archetype Heir{at} extends Parent {{ {change} }}")
    });
    Ok(fs::write("main.npc", parent(size) + &heirs)?)
}

fn extending_heirs(size: usize) -> Result<()> {
    let heirs = lines(size, |at| {
        let change = format!("extend motive deed{} {{ factor 1.{at}1 }}", at % 5);
        format!("archetype Heir{at} extends Parent {{ {change} }}")
    });
    Ok(fs::write("main.npc", parent(size) + &heirs)?)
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

/// As a modder's script might write them, in files of at most 15 MB.
fn archetypes(kilobytes: usize) -> Result<()> {
    let one = |at: usize| {
        format!(
            "archetype A{at:07} {{\n  tank need {{ fill {} per h }}\n  \
             motive eat {{ term need }}\n  decide best {{ eat }}\n}}\n",
            1 + at % 9
        )
    };
    let count = 1000 * kilobytes / (one(0).len() + 1);
    let in_a_file = 15_000_000 / (one(0).len() + 1);
    fs::create_dir("mod")?;
    for first in (0..count).step_by(in_a_file) {
        let text = lines(in_a_file.min(count - first), |at| one(first + at));
        fs::write(format!("mod/{first}.npc"), text.trim_end().to_string() + "\n")?;
    }
    Ok(fs::write("main.npc", "import \"mod/\"\n\naction eat\n")?)
}

fn format() -> Result<Cost> {
    of_answer_or_refusal("fmt --check mod")
}

/// A running game meets the mod.
fn reload_or_refusal() -> Result<Cost> {
    fs::write("live.npc", "action eat\n")?;
    let mut source = Source::load("live.npc")?;
    let mut world = World::new(source.program(), Seed(7));
    fs::copy("main.npc", "live.npc")?;
    let (cost, report) = of_call(|| Ok(source.reload(&mut world)))?;
    if !report.is_loaded() && !report.to_string().contains("limit") {
        return Err(report.to_string().into());
    }
    Ok(Cost { is_refused: !report.is_loaded(), ..cost })
}

fn creature(at: usize, nerve: usize) -> String {
    format!(
        "archetype Beast{at} {{\n  tank fear {{ leak {} per s }}\n  \
         motive flee {{ when fear > {nerve} or health < 20, hold 2s }}\n  \
         motive hunt for p in prey {{ term 1 / (1 + p.distance) }}\n  \
         on bitten {{ set fear = 80 }}\n  decide first {{ flee, hunt, fallback roam }}\n}}\n\
         test \"beast {at} runs\" {{\n  spawn Beast{at}\n  emit bitten\n  expect choice flee\n}}",
        1 + at % 9
    )
}

fn creatures(count: usize, first_nerve: usize) -> String {
    "input health: 0..100 = 100\nsense prey { distance: 0.. }\nevent bitten\n\
     action flee, hunt(prey), roam\n"
        .to_string()
        + &lines(count, |at| creature(at, if at == 0 { first_nerve } else { 50 }))
}

fn tested(size: usize) -> Result<()> {
    Ok(fs::write("main.npc", creatures(size, 50))?)
}

fn edited(size: usize) -> Result<()> {
    for (name, count) in [("all", size), ("one", 1)] {
        fs::write(format!("{name}.npc"), creatures(count, 50))?;
        fs::write(format!("{name}-edited.npc"), creatures(count, 20))?;
    }
    Ok(())
}

fn diff(size: usize) -> Result<Cost> {
    let all = of_command("diff all.npc all-edited.npc", 1, "Beast0")?;
    let one = of_command("diff one.npc one-edited.npc", 1, "Beast0")?;
    Ok(Cost { own: (all.seconds - one.seconds) / (size - 1) as f64 / one.seconds, ..all })
}
