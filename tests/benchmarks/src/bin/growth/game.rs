//! Long or crowded games: saves, retries, sources, messages and dormant state.

use crate::cost::{Cost, megabytes, of_call};
use crate::{Case, Result};
use std::fs;
use temperament::{
    Column, Decisions, Entry, FaultCause, Key, Save, Seed, Source, Value, World, compile_text,
    write_atomically,
};

pub const BEHAVIORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../release-1/behaviors");
const MORE: &str = "MB more than once it had settled";
const AT_PEAK: &str = "times the world at the peak";

pub fn cases() -> Vec<Case> {
    let save_ron = |size| save(size, |save| Ok(save.write_ron(fs::File::create("save")?)?));
    let save_postcard = |size| save(size, |save| Ok(write_atomically("save", to_postcard(save)?)?));
    vec![
        Case::new("wolves: save as RON", 100_000, |_| Ok(()), save_ron).with(AT_PEAK, 3.0),
        Case::new("wolves: save as postcard", 100_000, |_| Ok(()), save_postcard)
            .with(AT_PEAK, 3.0),
        Case::new(
            "wolves: load from RON",
            100_000,
            |size| Ok(fs::write("save", wolves(size)?.0.save().to_ron())?),
            |size| load(size, |bytes| Ok(Save::from_ron(str::from_utf8(bytes)?)?)),
        )
        .with(AT_PEAK, 3.0),
        Case::new(
            "wolves: load from postcard",
            100_000,
            |size| Ok(fs::write("save", to_postcard(&wolves(size)?.0.save())?)?),
            |size| {
                load(size, |bytes| Ok(postcard::from_bytes(bytes).map_err(|it| it.to_string())?))
            },
        )
        .with(AT_PEAK, 3.0),
        Case::new("failed ids under `retry 24h`", 20_000, |_| Ok(()), retries),
        Case::new("ever-new sources", 1_000_000, |_| Ok(()), sources).with(MORE, 0.5),
        Case::new("steps of an alarm that all repeat", 100, |_| Ok(()), alarm).with(MORE, 0.5),
        Case::new("renames of an untouched tank", 200, |_| Ok(()), renames)
            .with("times the save's size", 1.1),
    ]
}

fn to_postcard(save: &Save) -> Result<Vec<u8>> {
    Ok(postcard::to_allocvec(save).map_err(|error| error.to_string())?)
}

fn arena() -> Result<World> {
    Ok(World::new(Source::load(format!("{BEHAVIORS}/arena.npc"))?.program(), Seed(7)))
}

/// Wolves in mid-game, and the megabytes that they take, which the file `world` gets too.
fn wolves(size: usize) -> Result<(World, f64)> {
    let mut world = arena()?;
    let before = megabytes("self", "VmRSS:")?;
    let (enemies, allies) = (world.sense("enemies")?, world.sense("allies")?);
    let (distance, wounded) = (world.field(enemies, "distance")?, world.event("wounded")?);
    for key in 0..size as u64 {
        let wolf = world.spawn("PackWolf", Key(key))?;
        let far = [1.0 + (key % 89) as f64 / 7.0, 3.0 + (key % 97) as f64 / 9.0];
        for (sense, ids) in [(enemies, [key + 1, key + 2]), (allies, [key + 3, key + 4])] {
            world.see_columns(wolf, sense, &ids, &[(distance, Column::Numbers(&far))])?;
        }
        world.emit_amount(wolf, wounded, (key % 41) as f64)?;
    }
    world.advance(0.7)?;
    world.decide_all(Entry::DEFAULT, &mut Decisions::default())?;
    let taken = megabytes("self", "VmRSS:")? - before;
    fs::write("world", taken.to_string())?;
    Ok((world, taken))
}

fn save(size: usize, write: fn(&Save) -> Result<()>) -> Result<Cost> {
    let (world, taken) = wolves(size)?;
    let (cost, ()) = of_call(|| write(&world.save()))?;
    Ok(Cost { own: (taken + cost.megabytes) / taken, ..cost })
}

fn load(size: usize, decode: fn(&[u8]) -> Result<Save>) -> Result<Cost> {
    let (mut world, taken) = (arena()?, fs::read_to_string("world")?.parse::<f64>()?);
    let (cost, ()) = of_call(|| {
        let save = decode(&fs::read("save")?)?;
        Ok(world.load(&save)?)
    })?;
    world.agent(Key(size as u64 - 1))?;
    Ok(Cost { own: cost.megabytes / taken, ..cost })
}

/// Each second brings a new door, which turns out to be locked.
fn retries(size: usize) -> Result<Cost> {
    const THIEF: &str = "sense doors { distance: 0.. }\naction open(doors)\narchetype Thief {\n\
        motive open for d in doors { term 1 / (1 + d.distance), retry 24h }\ndecide best { open }\n}";
    let mut world = World::new(&compile_text("thief.npc", THIEF)?, Seed(7));
    let (thief, doors) = (world.spawn("Thief", Key(1))?, world.sense("doors")?);
    let distance = (world.field(doors, "distance")?, Column::Numbers(&[1.0, 2.0]));
    let play = || {
        for door in 1..=size as u64 {
            // The nearer one was tried long ago, and must still be passed over.
            world.see_columns(thief, doors, &[door / 2, door], &[distance])?;
            let decision = world.decide(thief)?;
            if door > 1 && !decision.steps().map(|step| step.args).eq([[Value::Item(door)]]) {
                return Err(format!("at door {door}, it chose {decision:?}").into());
            }
            world.fail_in(thief, Entry::DEFAULT)?;
            if door == 1 {
                world.decide(thief)?;
                world.fail_in(thief, Entry::DEFAULT)?;
            }
            world.advance(1.0)?;
        }
        Ok(())
    };
    Ok(of_call(play)?.0)
}

/// A shopkeeper meets each stranger once: sees them, claims them, is insulted, and tells a friend.
fn sources(size: usize) -> Result<Cost> {
    const KEEPER: &str = "sense people { distance: 0.. }\nevent insulted(people), warned(people)\n\
        action glare(people), idle\narchetype Keeper {\n\
        tank grudge for p in people { halflife 24h }\nmemory latest: people\nmemory friend: people\n\
        rain {\n| event | grudge |\n| insulted | 40% |\n| warned | 10% |\n}\n\
        on insulted(p) { set latest = p, emit warned by p to friend }\n\
        motive glare for p in people { term p.grudge, claim p, cooldown 5s for each p }\n\
        decide first { glare, idle }\n}";
    const SETTLING: u64 = 1000;
    let mut world = World::new(&compile_text("keeper.npc", KEEPER)?, Seed(7));
    let keeper = world.spawn("Keeper", Key(1))?;
    let friend = world.spawn("Keeper", Key(2))?;
    let (people, insulted) = (world.sense("people")?, world.event("insulted")?);
    let grudge = world.var("grudge")?;
    world.set(keeper, world.var("friend")?, Value::Item(2))?;
    let mut meet = |stranger: u64| -> Result<()> {
        world.see_columns(keeper, people, &[stranger], &[])?;
        world.emit_by(keeper, insulted, 100.0, stranger)?;
        world.advance(1.0)?;
        let decision = world.decide(keeper)?;
        let is_glaring = decision.steps().map(|step| step.args).eq([[Value::Item(stranger)]]);
        if !is_glaring || world.level(friend, grudge, stranger)? <= 0.0 {
            return Err(format!("stranger {stranger} made no impression").into());
        }
        Ok(())
    };
    (10..SETTLING).try_for_each(&mut meet)?;
    let (cost, ()) = of_call(|| (SETTLING..SETTLING + size as u64).try_for_each(meet))?;
    Ok(Cost { own: cost.megabytes, ..cost })
}

/// Thirty agents each repeat every alarm to all the others.
fn alarm(size: usize) -> Result<Cost> {
    const ECHO: &str = "sense people { distance: 0.. }\nevent alarm\naction idle\n\
        archetype Echo {\non alarm { emit alarm to p in people }\ndecide first { idle }\n}";
    let mut world = World::new(&compile_text("echo.npc", ECHO)?, Seed(7));
    let (people, alarm) = (world.sense("people")?, world.event("alarm")?);
    for key in 0..30 {
        let agent = world.spawn("Echo", Key(key))?;
        let others: Vec<u64> = (0..30).filter(|other| *other != key).collect();
        world.see_columns(agent, people, &others, &[])?;
        world.emit(agent, alarm)?;
    }
    let mut steps = |count| (0..count).try_for_each(|_| world.advance(1.0));
    steps(5)?;
    let (cost, ()) = of_call(|| Ok(steps(size)?))?;
    if !world.take_faults().iter().any(|fault| fault.cause == FaultCause::TooManyMessages) {
        return Err("no fault says that messages were dropped".into());
    }
    Ok(Cost { own: cost.megabytes, ..cost })
}

fn renames(size: usize) -> Result<Cost> {
    let program = |version: usize| {
        let text = format!(
            "action graze\narchetype Cow {{\ntank hunger {{ fill 4 per h }}\n\
             tank mood{version} {{ leak 1 per s }}\ndecide first {{ graze }}\n}}"
        );
        compile_text("cow.npc", &text)
    };
    let mut world = World::new(&program(0)?, Seed(7));
    for key in 0..5000 {
        world.spawn("Cow", Key(key))?;
    }
    world.advance(1.0)?;
    let before = world.save().to_ron().len();
    let (cost, ()) = of_call(|| {
        for version in 1..=size {
            world.reload(&program(version)?);
            world.advance(1.0)?;
        }
        Ok(())
    })?;
    Ok(Cost { own: world.save().to_ron().len() as f64 / before as f64, ..cost })
}
