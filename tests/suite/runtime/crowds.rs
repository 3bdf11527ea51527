//! An agent decides the same alone, in a crowd, on any thread, in slices, cloned or reloaded.

use super::play::{Happening, entries, essence, populated, programs};
use super::{Random, program, random};
use rand::RngExt;
use std::collections::BTreeMap;
use temperament::{Column, Decision, Decisions, Entry, Key, Program, Save, Value, World};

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

/// Groups in groups, with targets, favourites, ties and faults, and little that ties an agent up.
const SWARM: &str = "
input mood: 0..3
input pull: -1..3
sense foes { near: 0..4, size: 0..3, armed: bool }
sense kin { near: 0..2 }
action hit(foes), taunt(foes, number), join(kin), rest, hide, roam
archetype Swarm {
  trait zeal: 0..2 = 0..2
  motive hit for f in foes { when mood > 0.5 and not f.armed, term f.size / f.near }
  motive taunt for f in foes { factor zeal, term floor(f.size) + random(0, 1), do taunt(f, pull * f.near) }
  motive join for k in kin { term floor(k.near) + pull }
  motive rest { when pull < 2, term 1 / pull }
  motive hide { term mood, cooldown 1s }
  motive brawl { factor pull, term zeal, do fight }
  best fight { hit, taunt, margin 0.5, inertia 20% }
  first calm { join, rest, floor 1 }
  ratio mix { fight : calm : hide = zeal : mood : 0.2, fallback calm }
  decide first main { mix, roam }
  decide best again { brawl, join, rest, hit, margin pull, fallback mix }
  decide first plain { rest, hide, fallback roam }
}";

#[test]
fn every_way_of_deciding_gives_the_same_bits() {
    for (number, program) in programs(60).iter().enumerate() {
        // Enough for more than one page of an archetype.
        let many = 140 * program.archetypes().count() as u64;
        let (count, frames) = if number < 9 { (many, 12) } else { (24, 20) };
        compare(number, program, count, frames, 1);
    }
}

#[test]
fn nested_groups_and_long_lists_give_the_same_bits() {
    compare(0, &program(SWARM), 300, 40, 40);
}

/// Some agents see `copies` of each item.
fn compare(number: usize, program: &Program, count: u64, frames: usize, copies: u64) {
    let ways = [Way::OneByOne, Way::Crowd, Way::Threads, Way::Sliced, Way::Disturbed];
    let mut worlds = ways.map(|way| match way {
        Way::OneByOne | Way::Threads => populated(program, 0..count),
        Way::Crowd => populated(program, (0..count).rev()),
        // These are slow, and an agent mustn't care who else is there.
        Way::Sliced | Way::Disturbed => populated(program, 0..12),
    });
    let (mut script, mut noise) = (random(number as u64), random(99));
    for frame in 0..frames {
        let mut happenings: Vec<Happening> =
            (0..count).map(|_| Happening::new(&worlds[0], &mut script)).collect();
        happenings.iter_mut().skip(frame).step_by(17).for_each(|own| own.swell(copies));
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
    let mut shuffled: Vec<_> = agents.iter().map(|agent| happening(agent.key()).clone()).collect();
    if way != Way::OneByOne {
        shuffled.iter_mut().for_each(|own| own.shuffle(noise));
    }
    if way == Way::Crowd {
        see_all(world, program, &shuffled);
    }
    for (agent, own) in agents.iter().zip(&shuffled) {
        match way {
            Way::Crowd => own.undergo(world, *agent),
            _ => own.perceive(world, *agent),
        }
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

/// There is a happening at each agent's index.
fn see_all(world: &mut World, program: &Program, happenings: &[Happening]) {
    for (number, declared) in program.ir().senses.iter().enumerate() {
        let (sense, mut items) = (world.sense(&declared.name).unwrap(), Vec::new());
        let spans = happenings.iter().map(|own| {
            items.extend(&own.senses[number]);
            items.len() - own.senses[number].len()..items.len()
        });
        let spans: Vec<_> = spans.collect();
        let values = (0..declared.fields.len()).map(|field| {
            let values: Vec<Value> = items.iter().map(|item| item.1[field]).collect();
            let numbers: Option<Vec<f64>> = values.iter().map(|value| value.number()).collect();
            (values, numbers)
        });
        let values: Vec<_> = values.collect();
        let columns = declared.fields.iter().zip(&values).map(|(field, (values, numbers))| {
            let column = numbers.as_deref().map_or(Column::Values(values), Column::Numbers);
            (world.field(sense, &field.name).unwrap(), column)
        });
        let (columns, ids): (Vec<_>, Vec<_>) =
            (columns.collect(), items.iter().map(|item| item.0).collect());
        world.see_all(sense, &spans, &ids, &columns).unwrap();
    }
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

#[test]
fn a_weighted_sum_of_any_length_rounds_term_by_term() {
    let weights = [0.1, -0.7, 1.0, 1e9, 0.3, -1e9, 2.5, 1.1, 0.9, 7.0];
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let mut dice = random(5);
    let rows: Vec<f64> = (0..200 * names.len()).map(|_| dice.random_range(-1.0..1.0)).collect();
    let inputs = names.map(|name| format!("input {name}: -1..1\n")).concat();
    for length in 1..=names.len() {
        let terms = names.iter().zip(weights).take(length);
        let terms: String = terms.map(|(name, by)| format!("{name}: {by:.1}, ")).collect();
        // `other` reads the sum of the first two terms, so that one can't be fused away.
        let text = format!(
            "{inputs}action act, other\narchetype A {{
               motive act {{ weights {{ {terms} }} }}
               motive other {{ term a * 0.1 + b * -0.7, term -10000000000 }}
               decide best {{ act, other, floor -5000000000 }}
             }}"
        );
        let mut world = populated(&program(&text), 0..200);
        world.set_rows(&names.map(|name| world.var(name).unwrap()), &rows).unwrap();
        let mut decisions = Decisions::default();
        world.decide_all(Entry::DEFAULT, &mut decisions).unwrap();
        assert_eq!(decisions.iter().len(), 200);
        for decision in decisions.iter() {
            let row = &rows[decision.agent().index() * names.len()..][..length];
            let sum = row.iter().zip(weights).fold(0.0, |sum, (value, by)| sum + value * by);
            assert_eq!(decision.score(), sum, "{length} terms");
        }
    }
}
