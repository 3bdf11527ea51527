//! What a program declares, what an agent holds, and the stream of a world's events.

use super::{Game, program};
use temperament::inspect::{NamedValue, Type};
use temperament::{
    Decisions, Entry, Key, Limit, Point, Save, Seed, Ticket, Value, World, WorldEvent,
};

const WOLF: &str = "
enum Mood { calm, wild }
input health: 0..100 = 90
world moon: bool
sense prey { distance: 0.. = 7, at: point }
event bitten
action rest, howl, chase(prey, number)
archetype Wolf {
  trait nerve: 0..100 = 40..60
  memory mood: Mood = wild
  tank fear { range -5..50, start 10 }
  window night { from 22:00, to 06:00 }
  let hurt = health < 50
  motive howl { when fear > 20, cooldown 30s }
  motive hunt for p in prey { do chase(p, 2 * p.distance), hold }
  motive roam { do outing }
  first outing { hunt, rest }
  decide first speech { howl }
  decide first { howl, roam }
}";

#[test]
fn the_schema_has_the_vocabulary_and_each_archetype() {
    let program = program(WOLF);
    let schema = program.schema();
    let health = &schema.inputs[0];
    assert_eq!((&*health.name, &health.range), ("health", &(0.0..=100.0)));
    assert_eq!((health.default, health.location.line), (90.0.into(), 3));
    assert_eq!(schema.world_values[0].ty, Type::Bool);
    assert_eq!(schema.senses[0].fields[0].range, 0.0..=f64::INFINITY);
    assert_eq!(schema.actions[2].parameters, [Type::Item("prey".into()), Type::Number]);
    assert_eq!((&*schema.events[0].name, &*schema.enums[0].variants[1].name), ("bitten", "wild"));
    assert_eq!(schema.entries, ["main", "speech"]);

    let wolf = program.archetype("Wolf").unwrap();
    assert_eq!(wolf.traits[0].roll, Some(40.0..=60.0));
    assert_eq!(wolf.memories[0].ty, Type::Enum("Mood".into()));
    assert_eq!(wolf.tanks[0].range, -5.0..=50.0);
    let computed = wolf.computed.iter().map(|it| (&*it.name, it.ty.to_string(), it.is_window));
    assert!(computed.eq([("night", "number".into(), true), ("hurt", "bool".into(), false)]));
    let actions = wolf.motives.iter().map(|motive| motive.action.as_deref());
    assert!(actions.eq([Some("howl"), Some("chase"), None, Some("rest")]));
    assert_eq!(wolf.motives[1].targets, ["prey"]);
    let entries = wolf.entries.iter().map(|entry| (&*entry.name, entry.is_default));
    assert!(entries.eq([("speech", false), ("main", true)]));
    assert!(program.archetype("Dog").is_err());
}

#[test]
fn the_state_has_values_senses_and_clocks() {
    let mut game = Game::new(WOLF);
    game.see("prey", "distance", &[(9, 1.0), (4, 3.0)]);
    game.set("fear", 30.0);
    game.decide();
    game.world.finish(game.agent, Ticket(1)).unwrap();
    game.wait(2.0);
    game.emit("bitten");
    game.wait(3.0);

    let state = game.world.state(game.agent).unwrap();
    let first = |values: &[NamedValue]| (values[0].name.clone(), values[0].value);
    assert_eq!((&*state.archetype, state.clock), ("Wolf", 5.0));
    assert_eq!(first(&state.inputs), ("health".into(), 90.0.into()));
    assert_eq!(first(&state.tanks), ("fear".into(), 30.0.into()));
    assert_eq!(first(&state.memories).1, game.world.variant("wild").unwrap().into());
    let item = |id, distance: f64| (id, vec![distance.into(), Point::default().into()]);
    assert_eq!(state.senses[0].items, [item(4, 3.0), item(9, 1.0)]);
    assert_eq!(state.events, [("bitten".into(), 3.0)]);
    assert_eq!(state.cooldowns, [("howl".into(), 25.0)]);
}

#[test]
fn the_current_choice_outlasts_a_load_with_its_age_and_steps() {
    let mut game = Game::new(WOLF);
    assert_eq!(game.world.current(game.agent, Entry::DEFAULT), Ok(None));
    game.see("prey", "distance", &[(4, 3.0)]);
    game.wait(1.0);
    game.decide();
    game.wait(2.5);
    game.decide();
    let save = Save::from_ron(&game.world.save().to_ron()).unwrap();
    game.world = World::new(&program(WOLF), Seed(0));
    game.world.load(&save).unwrap();

    let choice = game.world.current(game.agent, Entry::DEFAULT).unwrap().unwrap();
    assert_eq!((choice.ticket, &*choice.motive, choice.age), (Ticket(1), "hunt", 2.5));
    assert_eq!((&choice.motives, &choice.targets), (&vec!["roam".into(), "hunt".into()], &vec![4]));
    assert_eq!(choice.steps().next().unwrap().args, [Value::Item(4), 6.0.into()]);

    game.see("prey", "distance", &[]);
    let choice = game.world.current(game.agent, Entry::DEFAULT).unwrap().unwrap();
    assert_eq!(choice.steps().next().unwrap().args, [Value::Item(4), 14.0.into()]);
    game.world.finish(game.agent, choice.ticket).unwrap();
    assert_eq!(game.world.current(game.agent, Entry::DEFAULT), Ok(None));
}

#[test]
fn a_choice_is_as_old_in_a_crowd_as_alone() {
    let text =
        "input x\naction a, b\narchetype A { motive a { when x > 0 }\ndecide first { a, b } }";
    for is_crowd in [false, true] {
        let mut game = Game::new(text);
        for (x, age) in [(0.0, 1.0), (0.0, 2.0), (1.0, 1.0), (1.0, 2.0)] {
            game.set("x", x);
            match is_crowd {
                true => game.world.decide_all(Entry::DEFAULT, &mut Decisions::default()).unwrap(),
                false => drop(game.decide()),
            }
            game.wait(1.0);
            assert_eq!(game.world.current(game.agent, Entry::DEFAULT).unwrap().unwrap().age, age);
        }
    }
}

#[test]
fn an_error_says_which_limit_it_is() {
    let mut game = Game::new(WOLF);
    assert_eq!(game.world.advance(1e11).unwrap_err().limit(), Some(Limit::Clock));
    assert_eq!(game.world.advance(-1.0).unwrap_err().limit(), None);
    game.see("prey", "distance", &[(4, 3.0)]);
    game.world.set_work_limit(0);
    assert_eq!(game.world.decide(game.agent).unwrap_err().limit(), Some(Limit::Work));
}

#[test]
fn each_follower_gets_every_event_since_it_last_asked() {
    let steps = |events: Option<Vec<WorldEvent>>| -> Vec<f64> {
        let step = |event| match event {
            WorldEvent::Advanced { seconds, .. } => seconds,
            other => panic!("{other:?}"),
        };
        events.unwrap().into_iter().map(step).collect()
    };
    let mut world = World::new(&program(WOLF), Seed(1));
    let early = world.follow();
    world.advance(1.0).unwrap();
    let late = world.follow();
    world.advance(2.0).unwrap();
    assert_eq!(steps(world.events(&early)), [1.0, 2.0]);
    drop(world.split(2, 3.0).unwrap());
    assert_eq!(steps(world.events(&late)), [2.0, 3.0]);
    assert_eq!(steps(world.events(&early)), [3.0]);
    assert!(world.clone().events(&early).is_none());

    drop(early);
    let wolf = world.spawn("Wolf", Key(1)).unwrap();
    assert_eq!(world.events(&late).unwrap()[0].agent(), Some(wolf));
    drop(late);
    assert!(!world.is_followed());
}
