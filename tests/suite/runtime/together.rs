//! Agents that claims and messages tie together decide as they would one by one, by rising key.

use super::play::{Happening, entries, essence, populated};
use super::{Random, program, random};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::collections::{BTreeMap, BTreeSet};
use temperament::{Agent, Decision, Decisions, Entry, Key, Program, Save, Value, World};
use temperament_tests::random::social_program;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    OneByOne,
    Crowd,
    /// The crowd in several calls, each for a run of keys, in any order.
    Runs,
    Threads,
    /// Each decision is explained, searched in slices, and committed.
    Proposed,
    /// Before each step, while messages wait, it is saved and loaded, cloned or reloaded.
    Disturbed,
}

const WAYS: [Way; 6] =
    [Way::OneByOne, Way::Crowd, Way::Runs, Way::Threads, Way::Proposed, Way::Disturbed];

/// `SEEDS=1000` searches for longer.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

pub fn by_key(world: &World) -> Vec<Agent> {
    let mut agents: Vec<_> = world.agents().collect();
    agents.sort_by_key(|agent| agent.key());
    agents
}

/// What the game does before a step. Foes are the same few for all, and kin are nearby keys.
pub fn stir(world: &mut World, seed: u64) {
    let mut random = random(seed);
    let agents = by_key(world);
    let kin = world.program().ir().senses.iter().position(|it| it.name == "kin").unwrap();
    for agent in &agents {
        let mut happening = Happening::new(world, &mut random);
        for (id, _) in &mut happening.senses[kin] {
            // A few ids are no agent's key.
            *id = (agent.key().0 + *id) % (agents.len() as u64 + 7);
        }
        // A job gets nowhere if all changes at every step.
        if random.random_ratio(1, 2) {
            happening.set_inputs(world, *agent);
            happening.perceive(world, *agent);
        } else {
            happening.undergo(world, *agent);
        }
    }
    if random.random_ratio(1, 4) {
        let senses = &world.program().ir().senses;
        let sense = world.sense(&senses[random.random_range(0..senses.len())].name).unwrap();
        world.forget(sense, random.random_range(1..7)).unwrap();
    }
}

#[test]
fn every_way_of_deciding_gives_the_same_bits() {
    seeds(24).for_each(|seed| compare(seed, &WAYS, 24, 16));
}

#[test]
fn several_pages_of_interleaved_archetypes_give_the_same_bits() {
    (1000..1002).for_each(|seed| compare(seed, &WAYS[..4], 560, 6));
}

fn compare(seed: u64, ways: &[Way], count: u64, frames: u64) {
    let text = social_program(seed);
    let program = program(&text);
    let mut noise = random(seed);
    let mut keys: Vec<_> = (0..count).collect();
    let worlds = ways.iter().map(|_| {
        let world = populated(&program, keys.iter().copied());
        keys.shuffle(&mut noise);
        world
    });
    let mut worlds: Vec<_> = worlds.collect();
    for frame in 0..frames {
        let seconds = [0.0, 0.25, 0.5, 1.0, 3.0][noise.random_range(0..5)];
        let mut expected = None;
        for (way, world) in ways.iter().zip(&mut worlds) {
            stir(world, seed * 1000 + frame);
            let decisions = step(*way, world, &program, seconds, &mut noise);
            let decided =
                decisions.iter().map(|(entry, it)| ((*entry, it.agent().key()), essence(it)));
            let decided: BTreeMap<_, _> = decided.collect();
            let expected = expected.get_or_insert_with(|| decided.clone());
            assert_eq!(decided.len(), expected.len(), "seed {seed}, frame {frame}, {way:?}");
            for (who, decision) in &decided {
                assert_eq!(
                    decision, &expected[who],
                    "seed {seed}, frame {frame}, {way:?}, {who:?}\n{text}"
                );
            }
        }
    }
    let states =
        |world: &World| by_key(world).iter().map(|it| world.save_agent(*it)).collect::<Vec<_>>();
    for (way, world) in ways.iter().zip(&worlds).skip(1) {
        for (state, expected) in states(world).into_iter().zip(states(&worlds[0])) {
            assert_eq!(state, expected, "seed {seed}, {way:?}\n{text}");
        }
    }
}

fn step(
    way: Way,
    world: &mut World,
    program: &Program,
    seconds: f64,
    noise: &mut Random,
) -> Vec<(Entry, Decision)> {
    if way == Way::Disturbed {
        disturb(world, program, noise);
    }
    let (agents, entries) = (by_key(world), entries(world));
    if way == Way::Threads {
        return on_threads(world, &entries, seconds);
    }
    world.advance(seconds).unwrap();
    let mut decided = Vec::new();
    let mut decisions = Decisions::default();
    for entry in entries {
        if way == Way::Crowd {
            world.decide_all(entry, &mut decisions).unwrap();
            decided.extend(decisions.iter().map(|it| (entry, it.into())));
        } else if way == Way::Runs {
            for run in agents.chunks(noise.random_range(1..=agents.len())) {
                let mut run = run.to_vec();
                run.shuffle(noise);
                world.decide_some(&run, entry, &mut decisions).unwrap();
                decided.extend(decisions.iter().map(|it| (entry, it.into())));
            }
        } else {
            for agent in &agents {
                if world.entries(*agent).unwrap().contains(&entry) {
                    decided.push((entry, decide(way, world, *agent, entry, noise)));
                }
            }
        }
    }
    decided
}

fn decide(way: Way, world: &mut World, agent: Agent, entry: Entry, noise: &mut Random) -> Decision {
    if way != Way::Proposed {
        return world.decide_in(agent, entry).unwrap();
    }
    world.explain(agent, entry).unwrap();
    let mut search = world.search(agent, entry).unwrap();
    while !search.run(noise.random_range(1..5)).unwrap() {}
    world.commit(search.best().unwrap()).unwrap()
}

fn on_threads(world: &mut World, entries: &[Entry], seconds: f64) -> Vec<(Entry, Decision)> {
    std::thread::scope(|scope| {
        let jobs = world.split(3, seconds).unwrap().into_iter().map(|mut part| {
            scope.spawn(move || {
                let mut decided = Vec::new();
                for entry in entries {
                    decided.extend(
                        part.decide_all(*entry).unwrap().iter().map(|it| (*entry, it.into())),
                    );
                }
                decided
            })
        });
        jobs.collect::<Vec<_>>().into_iter().flat_map(|job| job.join().unwrap()).collect()
    })
}

fn disturb(world: &mut World, program: &Program, noise: &mut Random) {
    let save: Save = match noise.random_range(0..10) {
        0 => {
            return assert!(
                world.reload(&Program::from_ron(&program.to_ron()).unwrap()).is_empty()
            );
        }
        1 | 2 => return *world = world.clone(),
        3 => Save::from_ron(&world.save().to_ron()).unwrap(),
        _ => postcard::from_bytes(&postcard::to_allocvec(&world.save()).unwrap()).unwrap(),
    };
    *world = populated(program, 0..0);
    world.load(&save).unwrap();
    assert_eq!(world.save(), save);
}

#[test]
fn a_save_holds_the_messages_that_wait() {
    let mut delivered = 0;
    for seed in seeds(12) {
        let program = program(&social_program(seed));
        let mut world = populated(&program, (0..12).rev());
        for frame in 0..8 {
            stir(&mut world, seed * 1000 + frame);
            step(Way::Crowd, &mut world, &program, 0.5, &mut random(0));
            // What one who has gone sent still arrives.
            world.despawn(world.agent(Key(frame)).unwrap()).unwrap();
            world.spawn("Imp", Key(100 + frame)).unwrap();
            let mut loaded = populated(&program, 0..0);
            loaded.load(&Save::from_ron(&world.save().to_ron()).unwrap()).unwrap();
            let tallies = |world: &World| {
                let tally = world.var("tally").unwrap();
                by_key(world).iter().map(|it| world.get(*it, tally).unwrap()).collect::<Vec<_>>()
            };
            let before = tallies(&world);
            world.advance(0.0).and(loaded.advance(0.0)).unwrap();
            assert_eq!(loaded.save(), world.save(), "seed {seed}, frame {frame}");
            delivered += u64::from(tallies(&loaded) != before);
        }
    }
    assert!(delivered > 2 * seeds(12).end, "only {delivered} saves had messages");
}

#[test]
fn no_decision_takes_a_claim_past_its_limit() {
    let mut filled = BTreeSet::new();
    for seed in seeds(24) {
        let program = program(&social_program(seed));
        let mut world = populated(&program, (0..40).rev());
        let mut noise = random(seed);
        for frame in 0..12 {
            stir(&mut world, seed * 1000 + frame);
            let way = WAYS[noise.random_range(0..WAYS.len())];
            let decided = step(way, &mut world, &program, 0.5, &mut noise);
            let place = format!("seed {seed}, frame {frame}, {way:?}");

            // The decisions themselves, apart from the world's own count.
            let (foes, seize) = (world.sense("foes").unwrap(), world.action("seize").unwrap());
            for (_, decision) in decided.iter().filter(|(_, it)| it.action() == Some(seize)) {
                let Some(Value::Item(id)) = decision.steps().next().map(|it| it.args[0]) else {
                    panic!()
                };
                assert_eq!(
                    world.claims(Some((foes, id)), None).unwrap(),
                    [decision.agent()],
                    "{place}"
                );
            }
            let items = ["foes", "kin"].map(|it| world.sense(it).unwrap());
            let items =
                items.into_iter().flat_map(|sense| (0..47).map(move |id| Some((sense, id))));
            for item in items.chain([None]) {
                for (name, limit) in
                    [("", 1), ("voice", 1), ("wary", 1), ("melee", 2), ("flank", 3)]
                {
                    let variant = world.variant(name).ok();
                    if item.is_some() || variant.is_some() {
                        let holders = world.claims(item, variant).unwrap();
                        assert!(
                            holders.len() <= limit,
                            "{holders:?} have {item:?} as {name}, {place}"
                        );
                        filled.extend((holders.len() == limit).then_some(name));
                    }
                }
            }
        }
    }
    assert!(
        filled.is_superset(&["", "voice", "melee", "flank"].into()),
        "only {filled:?} were ever full"
    );
}
