//! Jobs, levels and claims through edits, renames and loads.

use super::play::{Happening, entries, essence, populated};
use super::together::{by_key, seeds, stir};
use super::{case, program, random};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::collections::{BTreeMap, BTreeSet};
use temperament::{Decision, Decisions, Entry, Key, Save, Seed, Ticket, Value, World};
use temperament_tests::random::social_program;

/// What a game knows of its tickets.
#[derive(Default)]
struct Ledger {
    latest: BTreeMap<Key, u64>,
    open: BTreeSet<(Key, Ticket)>,
}

impl Ledger {
    fn hear(&mut self, decision: &Decision, place: &str) {
        let key = decision.agent().key();
        for ticket in decision.ended() {
            assert!(
                self.open.remove(&(key, *ticket)),
                "{ticket:?} of {key:?} wasn't open, {place}"
            );
        }
        let Some(ticket) = decision.ticket() else { return };
        if decision.changed() {
            let latest = self.latest.insert(key, ticket.0).unwrap_or(0);
            assert_eq!(ticket.0, latest + 1, "{key:?}, {place}");
            self.open.insert((key, ticket));
        }
        assert!(
            self.open.contains(&(key, ticket)),
            "{ticket:?} of {key:?} outlived its end, {place}"
        );
    }
}

#[test]
fn each_stages_ticket_ends_exactly_once() {
    let silent = program(
        "action idle\narchetype Base { motive idle { when false }\ndecide first { idle }
        decide first speech { idle }\ndecide first errand { idle } }
        cast extends Base {\n| name |\n| Heir |\n| Imp |\n| Elder Imp |\n}",
    );
    let mut later_stages = 0;
    for seed in seeds(16) {
        // The second has the same motives with other stages, and the third has other motives.
        let text = social_program(seed);
        let shorter =
            text.replace("stage work", "stage rest").replace("stage walk(f)", "stage aim(f)");
        let programs = [text, shorter, social_program(seed + 1)].map(|it| program(&it));
        let mut world = populated(&programs[0], 0..4);
        let (mut ledger, mut random) = (Ledger::default(), random(seed));
        for turn in 0..500 {
            let place = format!("seed {seed}, turn {turn}");
            let agent = *by_key(&world).choose(&mut random).unwrap();
            let entry = *world.entries(agent).unwrap().choose(&mut random).unwrap();
            let edited = &programs[[0, 0, 1, 2][random.random_range(0..4)]];
            match random.random_range(0..40) {
                0 => _ = world.reload(edited),
                1 => {
                    let save = postcard::to_allocvec(&world.save()).unwrap();
                    world = World::new(edited, Seed(0));
                    world.load(&postcard::from_bytes(&save).unwrap()).unwrap();
                }
                2 => world.forget(world.sense("foes").unwrap(), random.random_range(1..7)).unwrap(),
                3..9 => {
                    let mut happening = Happening::new(&world, &mut random);
                    happening.ending = None;
                    happening.set_inputs(&mut world, agent);
                    happening.perceive(&mut world, agent);
                }
                9..15 => world.advance(random.random_range(0.0..2.0)).unwrap(),
                15..22 => {
                    let latest = ledger.latest.get(&agent.key()).unwrap_or(&0);
                    let ticket = Ticket(latest.saturating_sub(random.random_range(0..3)));
                    let ended = match random.random_ratio(3, 4) {
                        true => world.finish(agent, ticket),
                        false => world.fail(agent, ticket),
                    };
                    assert!(
                        !ended.unwrap() || ledger.open.remove(&(agent.key(), ticket)),
                        "{ticket:?} ended twice, {place}"
                    );
                }
                22..28 => {
                    let mut decisions = Decisions::default();
                    world.decide_all(entry, &mut decisions).unwrap();
                    decisions.iter().for_each(|it| ledger.hear(&it.into(), &place));
                }
                _ => {
                    let job = world.explain(agent, entry).unwrap().job;
                    later_stages += u64::from(job.is_some_and(|it| it.index > 0));
                    ledger.hear(&world.decide_in(agent, entry).unwrap(), &place);
                }
            }
        }
        world.reload(&silent);
        for agent in by_key(&world) {
            for entry in world.entries(agent).unwrap() {
                ledger.hear(
                    &world.decide_in(agent, entry).unwrap(),
                    &format!("seed {seed}, at the end"),
                );
            }
        }
        assert_eq!(ledger.open, BTreeSet::new(), "seed {seed}");
    }
    assert!(
        later_stages > 3 * seeds(16).end,
        "only {later_stages} decisions were past a first stage"
    );
}

/// One frame of a game, with all that was decided.
fn frame(world: &mut World, entries: &[Entry], seed: u64) -> Vec<String> {
    stir(world, seed);
    world.advance(0.5).unwrap();
    let mut decided = Vec::new();
    let mut decisions = Decisions::default();
    for entry in entries {
        world.decide_all(*entry, &mut decisions).unwrap();
        decided.extend(
            decisions.iter().map(|it| format!("{:?} {}", it.agent().key(), essence(&it.into()))),
        );
    }
    decided
}

/// One of each kind of name, with the enum or sense that it is in.
#[rustfmt::skip]
const RENAMED: [(&str, &str); 19] = [
    ("", "heat"), ("", "grudge"), ("", "rival"), ("", "zeal"), ("", "bold"), ("", "mark"),
    ("", "alert"), ("", "foes"), ("", "Mood"), ("", "hit"), ("", "told"), ("", "m0"), ("", "m3"),
    ("", "own"), ("", "body"), ("", "Base"), ("", "Imp"), ("Mood", "wary"), ("foes", "size"),
];

/// Gives each of these words a `2`.
fn with_new_names(text: &str, names: &[&str]) -> String {
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        if names.contains(&word) {
            piece.replacen(word, &format!("{word}2"), 1)
        } else {
            piece.to_owned()
        }
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').map(rename).collect()
}

/// All that is stored of each agent, by name.
fn stored(world: &World) -> String {
    let of = |agent| {
        let it = world.state(agent).unwrap();
        let name = world.archetype(agent).unwrap();
        let values = [it.inputs, it.traits, it.tanks, it.memories].into_iter().flatten();
        let show = |value: Value| {
            value.variant().map_or(format!("{value:?}"), |it| world.name(it).to_owned())
        };
        let values: Vec<_> = values.map(|it| format!("{} {}", it.name, show(it.value))).collect();
        let tickets = world
            .entries(agent)
            .unwrap()
            .into_iter()
            .map(|it| world.current(agent, it).unwrap().map(|it| it.ticket));
        format!(
            "{name} {values:?} {:?} {:?} {:?}\n",
            it.senses,
            it.levels,
            tickets.collect::<Vec<_>>()
        )
    };
    by_key(world).into_iter().map(of).collect()
}

#[test]
fn a_rename_and_its_undoing_change_no_value() {
    for seed in seeds(24) {
        let mut random = random(seed);
        let text = social_program(seed).replace("Elder Imp", "Elder");
        let original = program(&text);
        let mut world = populated(&original, 0..8);
        let entries = entries(&world);
        (0..6).for_each(|number| _ = frame(&mut world, &entries, seed * 100 + number));
        let mut twin = world.clone();

        let chosen: Vec<_> = RENAMED.into_iter().filter(|_| random.random()).collect();
        let names: Vec<_> = chosen.iter().map(|it| it.1).collect();
        let lines = chosen.iter().map(|(owner, name)| match *owner {
            "" => format!("renamed {name} to {name}2\n"),
            _ => format!("renamed {owner}.{name} to {}.{name}2\n", with_new_names(owner, &names)),
        });
        let renamed = program(&(with_new_names(&text, &names) + &lines.collect::<String>()));
        let place = format!("seed {seed}, {names:?}");

        let expected = with_new_names(&stored(&world), &names);
        let mut loaded = World::new(&renamed, Seed(0));
        loaded.load(&world.save()).unwrap();
        world.reload(&renamed);
        assert_eq!(stored(&loaded), expected, "loaded, {place}");
        assert_eq!(stored(&world), expected, "reloaded, {place}");

        world.reload(&original);
        assert_eq!(stored(&world), stored(&twin), "{place}");
        for number in 6..12 {
            let [ours, theirs] =
                [&mut world, &mut twin].map(|it| frame(it, &entries, seed * 100 + number));
            assert_eq!(ours, theirs, "{place}");
            assert_eq!(stored(&world), stored(&twin), "{place}");
        }
    }
}

const GAINED: &str = "
day lasts 24h
sense cots { comfort: 0..1 = 1 }
event snubbed(cots)
action trudge(cots), snooze
cast extends Beast {\n| name |\n| Cub |\n}
extend archetype Beast {
  memory usual: cots
  tank liking for c in cots { range -10..10, rest 2, halflife 1gh }
  rain {\n| event | liking |\n| snubbed | -5% |\n}
  motive nap for c in cots {
    claim c
    stage trudge(c) { set usual = c, emit snubbed by c to cots(me) }
    stage snooze
    resume 1day
  }
  decide first bedtime { nap }
}
";

#[test]
fn a_save_of_release_1_loads_into_a_program_that_has_gained_everything() {
    let text = case("portable/fixtures/everything.npc");
    let save = Save::from_ron(&case("portable/fixtures/save.v1.ron")).unwrap();
    let [mut old, mut new] = [text.clone(), text + GAINED].map(|text| {
        let mut world = World::new(&program(&text), Seed(0));
        world.load(&save).unwrap();
        world
    });
    // What it had goes on as before.
    let mut random = random(0);
    for _ in 0..20 {
        for agent in by_key(&old) {
            let happening = Happening::new(&old, &mut random);
            let [before, after] = [&mut old, &mut new].map(|world| {
                happening.set_inputs(world, agent);
                happening.see(world, agent);
                world.advance(0.3).unwrap();
                let decision = world.decide(agent).unwrap();
                (
                    decision.action().map(|it| world.name(it).to_owned()),
                    decision.score().to_bits(),
                    decision.ticket(),
                )
            });
            assert_eq!(before, after);
        }
    }

    let bedtime = new.entry("bedtime").unwrap();
    let agent =
        by_key(&new).into_iter().find(|it| new.entries(*it).unwrap().contains(&bedtime)).unwrap();
    let cub = new.spawn("Cub", Key(4242)).unwrap();
    let (cots, [usual, liking]) =
        (new.sense("cots").unwrap(), ["usual", "liking"].map(|it| new.var(it).unwrap()));
    assert_eq!((new.get(agent, usual), new.level(agent, liking, 7)), (Ok(Value::Nothing), Ok(2.0)));
    [agent, cub]
        .into_iter()
        .for_each(|it| new.see(it, cots, &[], [(7, [] as [Value; 0])]).unwrap());
    assert_eq!(new.decide_in(agent, bedtime).unwrap().action(), new.action("trudge").ok());
    assert_eq!(new.decide_in(cub, bedtime).unwrap().action(), None);
    new.finish_in(agent, bedtime).and_then(|()| new.advance(0.0)).unwrap();
    assert_eq!(new.decide_in(agent, bedtime).unwrap().action(), new.action("snooze").ok());
    assert_eq!(
        (new.get(agent, usual), new.level(agent, liking, 7)),
        (Ok(Value::Item(7)), Ok(2.0 - 0.05 * 100.0))
    );
}
