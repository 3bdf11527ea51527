//! An agent decides the same alone, in a crowd, on any thread, in slices, cloned or reloaded.

use super::play::{Happening, entries, essence, populated, programs};
use super::{Random, random};
use rand::RngExt;
use std::collections::BTreeMap;
use temperament::{Column, Decision, Decisions, Entry, Key, Program, Save, World};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    OneByOne,
    Crowd,
    Threads,
    Sliced,
    /// Before each frame it is saved and loaded, cloned, or given the same program anew.
    Disturbed,
}

type Decided = BTreeMap<(Key, Entry), String>;

#[test]
fn every_way_of_deciding_gives_the_same_bits() {
    for (number, program) in programs(30).iter().enumerate() {
        // Enough for more than one page of an archetype.
        let count = if number < 9 { 140 * program.archetypes().count() as u64 } else { 24 };
        let ways = [Way::OneByOne, Way::Crowd, Way::Threads, Way::Sliced, Way::Disturbed];
        let mut worlds = ways.map(|way| match way {
            Way::OneByOne | Way::Threads => populated(program, 0..count),
            Way::Crowd => populated(program, (0..count).rev()),
            // These are slow, and an agent mustn't care who else is there.
            Way::Sliced | Way::Disturbed => populated(program, 0..12),
        });
        let (mut script, mut noise) = (random(number as u64), random(99));
        for frame in 0..if number < 9 { 12 } else { 25 } {
            let happenings: Vec<Happening> =
                (0..count).map(|_| Happening::new(&worlds[0], &mut script)).collect();
            let seconds = [1.0 / 60.0, 0.4, 3.0, 5000.0][script.random_range(0..4)];
            let results = ways
                .iter()
                .zip(&mut worlds)
                .map(|(way, world)| play(*way, world, program, &happenings, seconds, &mut noise));
            let results: Vec<Decided> = results.collect();
            for (way, result) in ways.iter().zip(&results) {
                for (who, decided) in result {
                    assert_eq!(
                        decided, &results[0][who],
                        "program {number}, frame {frame}, {way:?}, {who:?}"
                    );
                }
            }
            assert_eq!([results[1].len(), results[2].len()], [results[0].len(); 2]);
        }
        let [alone, crowd, threads, ..] = worlds.each_mut().map(World::take_faults);
        assert_eq!((&crowd, &threads), (&alone, &alone), "program {number}");
        for world in &worlds[1..] {
            for agent in world.agents() {
                let twin = worlds[0].agent(agent.key()).unwrap();
                assert_eq!(world.save_agent(agent), worlds[0].save_agent(twin), "program {number}");
            }
        }
    }
}

fn play(
    way: Way,
    world: &mut World,
    program: &Program,
    happenings: &[Happening],
    seconds: f64,
    noise: &mut Random,
) -> Decided {
    if way == Way::Disturbed {
        disturb(world, program, noise);
    }
    let (agents, entries): (Vec<_>, _) = (world.agents().collect(), entries(world));
    let happening = |key: Key| &happenings[key.0 as usize];
    for agent in &agents {
        let mut own = happening(agent.key()).clone();
        if way != Way::OneByOne {
            own.shuffle(noise);
        }
        own.perceive(world, *agent);
        if !matches!(way, Way::Crowd | Way::Threads) {
            own.set_inputs(world, *agent);
        }
    }
    let inputs = program.ir().inputs.iter().enumerate().map(|(input, slot)| {
        let values: Vec<_> =
            agents.iter().map(|agent| happening(agent.key()).inputs[input]).collect();
        let numbers: Option<Vec<f64>> = values.iter().map(|value| value.number()).collect();
        (world.var(&slot.name).unwrap(), values, numbers)
    });
    let inputs: Vec<_> = inputs.collect();
    let columns = || {
        inputs.iter().map(|(var, values, numbers)| {
            (*var, numbers.as_deref().map_or(Column::Values(values), Column::Numbers))
        })
    };
    let note =
        |entry: Entry, decision: Decision| ((decision.agent().key(), entry), essence(&decision));

    let mut decided = Decided::new();
    match way {
        Way::Crowd => {
            world.set_columns(&columns().collect::<Vec<_>>()).unwrap();
            world.advance(seconds).unwrap();
            let mut decisions = Decisions::default();
            for entry in entries {
                world.decide_all(entry, &mut decisions).unwrap();
                decided.extend(decisions.iter().map(|decision| note(entry, decision.into())));
            }
        }
        Way::Threads => std::thread::scope(|scope| {
            let jobs = world.split(3, seconds).unwrap().into_iter().map(|mut part| {
                let entries = &entries;
                scope.spawn(move || {
                    columns().for_each(|(var, column)| part.set_column(var, column).unwrap());
                    let mut own = Decided::new();
                    for entry in entries {
                        own.extend(
                            part.decide_all(*entry)
                                .unwrap()
                                .iter()
                                .map(|decision| note(*entry, decision.into())),
                        );
                    }
                    own
                })
            });
            jobs.collect::<Vec<_>>()
                .into_iter()
                .for_each(|job| decided.extend(job.join().unwrap()));
        }),
        _ => {
            if way == Way::OneByOne {
                // The dial turns only with the whole world, which here is its agents' clocks too.
                let mut dial = World::new(program, Default::default());
                dial.set_time(world.time())
                    .and_then(|()| dial.set_day(world.day()))
                    .and_then(|()| dial.advance(seconds))
                    .unwrap();
                agents.iter().for_each(|agent| world.advance_agent(*agent, seconds).unwrap());
                world.set_time(dial.time()).and_then(|()| world.set_day(dial.day())).unwrap();
            } else {
                world.advance(seconds).unwrap();
            }
            for (agent, entry) in
                agents.iter().flat_map(|agent| entries.iter().map(|entry| (*agent, *entry)))
            {
                if !world.entries(agent).unwrap().contains(&entry) {
                    continue;
                }
                let decision = if way == Way::Sliced {
                    let mut search = world.search(agent, entry).unwrap();
                    while !search.run(noise.random_range(1..5)).unwrap() {
                        search.best().unwrap();
                    }
                    world.commit(search.best().unwrap())
                } else if way == Way::Disturbed {
                    world.evaluate(agent, entry).and_then(|proposal| world.commit(proposal))
                } else {
                    world.decide_in(agent, entry)
                };
                decided.extend([note(entry, decision.unwrap())]);
            }
        }
    }
    decided
}

fn disturb(world: &mut World, program: &Program, noise: &mut Random) {
    let again = || Program::from_ron(&program.to_ron()).unwrap();
    let reloaded = |save: Save| {
        let mut fresh = populated(program, 0..0);
        fresh.load(&save).unwrap();
        assert_eq!(fresh.save(), save);
        fresh
    };
    match noise.random_range(0..12) {
        0 => assert!(world.reload(&again()).is_empty()),
        1 => *world = reloaded(Save::from_ron(&world.save().to_ron()).unwrap()),
        2..6 => {
            *world = reloaded(
                postcard::from_bytes(&postcard::to_allocvec(&world.save()).unwrap()).unwrap(),
            )
        }
        6..9 => *world = world.clone(),
        _ => {
            let agent = world.agents().nth(noise.random_range(0..12)).unwrap();
            let save = world.save_agent(agent).unwrap();
            world.despawn(agent).unwrap();
            world.load_agent(&save).unwrap();
        }
    }
}
