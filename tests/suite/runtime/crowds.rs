//! An agent decides the same alone, in a crowd, on any thread, in slices, cloned or reloaded.

use super::play::{Happening, entries, essence, populated, solitary_programs};
use super::{Random, program, random};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::collections::BTreeMap;
use temperament::{
    Agent, Column, Decision, Decisions, Entry, Key, Point, Program, Save, Value, Variant, World,
};
use temperament_tests::random::{lasting_program, working_program};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    OneByOne,
    Crowd,
    /// The crowd in several calls, each for a share of it.
    Subsets,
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
    for (number, program) in solitary_programs(60).iter().enumerate() {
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

#[test]
fn holds_limits_cooldowns_and_memories_give_the_same_bits() {
    for seed in 0..40 {
        let (count, copies) = if seed % 10 == 0 { (150, 25) } else { (32, 1) };
        compare(seed, &program(&lasting_program(seed as u64)), count, 16, copies);
    }
}

#[test]
fn jobs_and_levels_give_the_same_bits_over_several_pages() {
    for seed in 100..102 {
        compare(seed, &program(&working_program(seed as u64)), 560, 8, 12);
    }
}

/// Loops over senses are the work that grows, whether in a score, a hold, an argument or a tank.
#[test]
fn the_work_limit_refuses_the_same_agents_by_every_route() {
    let pairs = "sum(count(o in foes where o.near < e.near) for e in foes)";
    let places = [
        "motive rest { term sum(e.near for e in foes) }".into(),
        "motive rest for f in foes { term f.near, do aim(f) }".into(),
        format!("motive rest {{ term {pairs} }}"),
        format!("motive rest {{ hold until {pairs} < 0, limit 2s }}"),
        format!("motive rest {{ do shout({pairs}) }}"),
        format!("motive rest {{ remember mark = {pairs} }}"),
        format!("tank heat {{ fill {pairs} / 1000 per s }}"),
    ];
    for place in places {
        let program = program(&format!(
            "sense foes {{ near: 0.. }}\naction rest, aim(foes), shout(number)
             archetype A {{ memory mark\n{place}\ndecide first {{ rest }} }}"
        ));
        let mut crowd = populated(&program, 0..40);
        let agents: Vec<_> = crowd.agents().collect();
        let foes = crowd.sense("foes").unwrap();
        let near = [crowd.field(foes, "near").unwrap()];
        for agent in &agents {
            let items = (0..agent.key().0).map(|id| (id, [Value::Number(id as f64)]));
            crowd.see(*agent, foes, &near, items).unwrap();
        }
        let (mut alone, mut some) = (crowd.clone(), crowd.clone());
        let (mut decisions, mut has_split) = (Decisions::default(), false);
        for limit in [100_000, 3_000, 1_000, 300, 100, 30, 10] {
            for world in [&mut crowd, &mut alone, &mut some] {
                world.set_work_limit(limit);
            }
            crowd.advance(1.0).and(some.advance(1.0)).unwrap();
            agents.iter().for_each(|agent| alone.advance_agent(*agent, 1.0).unwrap());
            let expected: Vec<_> = agents.iter().map(|agent| alone.decide(*agent)).collect();
            let check = |decisions: &Decisions, agents: &[Agent]| {
                for agent in agents {
                    let error = decisions.errors().iter().find(|(own, _)| own == agent);
                    let decided = decisions.get(*agent).map(Decision::from);
                    let found = decided.ok_or_else(|| error.unwrap().1.clone());
                    assert_eq!(found, expected[agent.index()], "{place}, {limit}");
                }
            };
            crowd.decide_all(Entry::DEFAULT, &mut decisions).unwrap();
            check(&decisions, &agents);
            for half in agents.chunks(20) {
                some.decide_some(half, Entry::DEFAULT, &mut decisions).unwrap();
                check(&decisions, half);
            }
            let faults = alone.take_faults();
            assert_eq!([crowd.take_faults(), some.take_faults()], [&faults[..]; 2], "{place}");
            for agent in &agents {
                assert_eq!(crowd.save_agent(*agent), alone.save_agent(*agent), "{place}, {limit}");
            }
            let refused = expected.iter().filter(|decided| decided.is_err()).count() as u64;
            has_split |=
                (1..40).contains(&(refused + faults.iter().map(|own| own.count).sum::<u64>()));
        }
        assert!(has_split, "some limit should stop only the agents with long lists: {place}");
    }
}

/// Values in the form that a game would give them.
enum Typed {
    Numbers(Vec<f64>),
    Bools(Vec<bool>),
    Points(Vec<Point>),
    Variants(Vec<Variant>),
    None,
}

impl Typed {
    fn new(values: Vec<Value>) -> Typed {
        let all = values.iter().copied();
        match values.first() {
            Some(Value::Number(_)) => Typed::Numbers(all.filter_map(Value::number).collect()),
            Some(Value::Bool(_)) => Typed::Bools(all.filter_map(Value::bool).collect()),
            Some(Value::Point(_)) => Typed::Points(all.filter_map(Value::point).collect()),
            Some(_) => Typed::Variants(all.filter_map(Value::variant).collect()),
            None => Typed::None,
        }
    }

    fn column(&self) -> Column<'_> {
        match self {
            Typed::Numbers(all) => Column::Numbers(all),
            Typed::Bools(all) => Column::Bools(all),
            Typed::Points(all) => Column::Points(all),
            Typed::Variants(all) => Column::Variants(all),
            Typed::None => Column::Values(&[]),
        }
    }
}

/// Some agents see `copies` of each item.
fn compare(number: usize, program: &Program, count: u64, frames: usize, copies: u64) {
    let ways = [Way::OneByOne, Way::Crowd, Way::Threads, Way::Subsets, Way::Sliced, Way::Disturbed];
    let mut worlds = ways.map(|way| match way {
        Way::OneByOne | Way::Threads | Way::Subsets => populated(program, 0..count),
        Way::Crowd => populated(program, (0..count).rev()),
        // These are slow, and an agent mustn't care who else is there.
        Way::Sliced | Way::Disturbed => populated(program, 0..12),
    });
    let (mut script, mut noise) = (random(number as u64), random(99));
    for frame in 0..frames {
        let mut happenings: Vec<Happening> =
            (0..count).map(|_| Happening::new(&worlds[0], &mut script)).collect();
        happenings.iter_mut().skip(frame).step_by(17).for_each(|own| own.swell(copies));
        let seconds = [1.0 / 60.0, 0.25, 0.5, 0.5, 3.0, 5000.0][script.random_range(0..6)];
        if let Some(sense) = program.ir().senses.first().filter(|_| frame % 5 == 4) {
            let id = script.random_range(1..7);
            worlds.iter_mut().for_each(|it| it.forget(it.sense(&sense.name).unwrap(), id).unwrap());
        }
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
        assert!(results[1..4].iter().all(|result| result.len() == results[0].len()));
    }
    let [alone, crowd, threads, subsets, ..] = worlds.each_mut().map(World::take_faults);
    assert_eq!([&crowd, &threads, &subsets], [&alone; 3], "program {number}");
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
        (world.var(&slot.name).unwrap(), Typed::new(values))
    });
    let inputs: Vec<_> = inputs.collect();
    let columns = || inputs.iter().map(|(var, values)| (*var, values.column()));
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
        Way::Subsets => {
            world.advance(seconds).unwrap();
            let mut decisions = Decisions::default();
            for entry in entries {
                let mut waiting = agents.clone();
                waiting.shuffle(noise);
                while !waiting.is_empty() {
                    let count = noise.random_range(1..=waiting.len().div_ceil(2) + 2);
                    let some = waiting.split_off(waiting.len().saturating_sub(count));
                    world.decide_some(&some, entry, &mut decisions).unwrap();
                    assert!(decisions.iter().all(|decision| some.contains(&decision.agent())));
                    decided.extend(decisions.iter().map(|decision| note(entry, decision.into())));
                }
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
        let values = (0..declared.fields.len())
            .map(|field| Typed::new(items.iter().map(|item| item.1[field]).collect()));
        let values: Vec<_> = values.collect();
        let columns = declared
            .fields
            .iter()
            .zip(&values)
            .map(|(field, values)| (world.field(sense, &field.name).unwrap(), values.column()));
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
