//! Entities as agents.

use std::time::Duration;

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use bevy_temperament::prelude::*;
use bevy_time::{Fixed, Time, TimeUpdateStrategy};

use crate::game::{Game, Turn, WOLF, logged};

#[test]
fn an_entity_is_an_agent_while_it_has_the_component() {
    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let behavior = game.loaded("wolf.npc");
    let count = |game: &Game| game.worlds().get(&behavior).unwrap().agents().count();
    let [despawned, stripped, renewed] = [(); 3].map(|()| game.wolf("wolf.npc"));
    let never = game.spawn(Npc::new(behavior.clone(), "Wolf"));
    game.inputs(renewed).set("health", 33);
    game.send(Emit::new(renewed, "bitten"));
    game.app.world_mut().despawn(never);
    game.tick();
    assert_eq!(count(&game), 3);

    game.app.world_mut().despawn(despawned);
    game.send(Emit::new(despawned, "bitten"));
    game.app.world_mut().entity_mut(stripped).remove::<Npc>();
    game.app.world_mut().entity_mut(renewed).insert(Npc::new(behavior.clone(), "Wolf"));
    game.tick();
    assert_eq!((count(&game), game.action(stripped)), (1, None));
    assert_eq!([game.number(renewed, "fear"), game.number(renewed, "health")], [0.0, 33.0]);
    assert!(game.worlds().explain(stripped).is_err());
    assert_eq!(game.worlds().explain(renewed).unwrap().choice, "wander");
}

#[test]
fn the_sets_run_in_order_at_the_fixed_step() {
    #[derive(Resource, Default)]
    struct Seen(Vec<String>);

    let mut game = Game::with(TemperamentPlugin::new(FixedUpdate), &[("wolf.npc", WOLF)]);
    let npc = Npc::new(game.loaded("wolf.npc"), "Wolf");
    let wolf = game.spawn((npc, Inputs::default().with("fear", 40)));
    let sense = |mut inputs: Single<&mut Inputs>, seen: Res<Seen>| {
        inputs.set("health", if seen.0.len() == 1 { 10 } else { 90 });
    };
    let act = |choices: Single<&Choices>, mut seen: ResMut<Seen>| {
        seen.0.extend(choices.main().action().map(String::from));
    };
    let quarter = Duration::from_millis(250);
    game.app
        .init_resource::<Seen>()
        .insert_resource(Pace::Time)
        .insert_resource(Time::<Fixed>::from_duration(quarter * 2))
        .insert_resource(TimeUpdateStrategy::ManualDuration(quarter))
        .add_systems(FixedUpdate, (act.in_set(NpcSystems::Act), sense.in_set(NpcSystems::Sense)));
    (0..6).for_each(|_| game.app.update());
    assert_eq!(game.app.world().resource::<Seen>().0, ["wander", "flee", "wander"]);
    assert_eq!(game.number(wolf, "fear"), 40.0 - 2.0 * 1.5);
}

#[test]
fn messages_wait_for_a_late_turn_and_arrive_once() {
    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let wolf = game.wolf("wolf.npc");
    game.send(Emit::new(wolf, "bitten").with_amount(10));
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    (0..10).for_each(|_| game.app.update());
    (0..2).for_each(|_| game.tick());
    assert_eq!(game.number(wolf, "fear"), 7.0);
}

#[test]
fn choices_count_as_changed_only_when_they_are() {
    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let wolf = game.wolf("wolf.npc");
    let changes = game
        .app
        .world_mut()
        .register_system(|changed: Query<(), Changed<Choices>>| changed.count());
    let counts = [90, 80, 10, 5].map(|health| {
        game.inputs(wolf).set("health", health);
        game.tick();
        game.app.world_mut().run_system(changes).unwrap()
    });
    assert_eq!(counts, [1, 0, 1, 0]);
}

#[test]
fn a_loaded_save_finds_its_entities_by_key() {
    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let behavior = game.loaded("wolf.npc");
    let spawn = |game: &mut Game, key| game.spawn(Npc::new(behavior.clone(), "Wolf").with_key(key));
    let [stays, leaves] = [1, 2].map(|key| spawn(&mut game, key));
    game.inputs(stays).set("fear", 11);
    game.inputs(leaves).set("fear", 22);
    game.tick();
    let save = game.worlds().get(&behavior).unwrap().save();

    game.app.world_mut().despawn(leaves);
    let newcomer = spawn(&mut game, 3);
    for wolf in [stays, newcomer] {
        game.send(Emit::new(wolf, "bitten"));
    }
    game.tick();
    game.app.world_mut().resource_mut::<Worlds>().get_mut(&behavior).unwrap().load(&save).unwrap();
    let returns = spawn(&mut game, 2);
    game.tick();
    assert_eq!([stays, returns, newcomer].map(|wolf| game.number(wolf, "fear")), [11.0, 22.0, 0.0]);
}

pub const HUNTER: &str = "\
enum Place { den, woods }
input health: 0..100 = 100
input place: Place
sense prey { distance: 0.. = 1, plump: bool }
action chase(prey), wander
archetype Wolf {
  trait zeal = 1
  tank joy { start zeal * 2 }
  motive chase for p in prey { term 1 / p.distance }
  decide first { chase, fallback wander }
}
";

#[test]
fn after_a_load_senses_are_sent_again_and_choices_are_announced() {
    let mut game = Game::new(&[("hunter.npc", HUNTER)]);
    let behavior = game.loaded("hunter.npc");
    let spawn = |game: &mut Game, key| game.spawn(Npc::new(behavior.clone(), "Wolf").with_key(key));
    let [moves_on, stays, leaves] = [1, 2, 3].map(|key| spawn(&mut game, key));
    for wolf in [moves_on, stays, leaves] {
        game.senses(wolf).see("prey", ["distance"], [(7, [2.0])]);
    }
    game.tick();
    let save = game.worlds().get(&behavior).unwrap().save();
    game.app.world_mut().despawn(leaves);
    game.senses(moves_on).see("prey", ["distance"], [(8, [2.0])]);
    game.tick();
    game.heard::<Decided>();

    game.app.world_mut().resource_mut::<Worlds>().get_mut(&behavior).unwrap().load(&save).unwrap();
    let returns = spawn(&mut game, 3);
    game.tick();
    let heard = game.heard::<Decided>();
    let told = [moves_on, stays, returns].map(|wolf| {
        let news = heard.iter().find(|news| news.entity == wolf && news.changed).unwrap();
        (news.choice.args()[0].item().unwrap(), news.choice.ticket().unwrap().0)
    });
    assert_eq!(told, [(8, 2), (7, 1), (7, 1)]);
    // Borrowing the world is not a load.
    game.app.world_mut().resource_mut::<Worlds>().get_mut(&behavior);
    game.tick();
    assert_eq!(game.heard::<Decided>().len(), 0);
}

#[test]
fn what_a_load_could_not_place_is_logged_once() {
    let mut game = Game::new(&[("old.npc", WOLF), ("new.npc", &WOLF.replace("fear", "dread"))]);
    let wolf = game.wolf("old.npc");
    game.send(Emit::new(wolf, "bitten"));
    game.tick();
    let save = game.worlds().agent(wolf).unwrap().0.save();
    let edited = game.loaded("new.npc");
    game.app.world_mut().resource_mut::<Worlds>().get_mut(&edited).unwrap().load(&save).unwrap();
    for _ in 0..2 {
        game.tick();
        game.app.world_mut().resource_mut::<Worlds>().get_mut(&edited);
    }
    assert_eq!(logged("WARN new.npc: in the loaded save, there is no tank `fear`").len(), 1);
}

#[test]
fn world_inputs_reach_each_program_that_has_them() {
    let alarmed = format!("world siren: bool\n{}", WOLF.replace("health < 20", "siren"));
    let mut game = Game::new(&[("calm.npc", WOLF), ("alarmed.npc", &alarmed)]);
    let _both = [game.loaded("calm.npc"), game.loaded("alarmed.npc")];
    let mut shared = game.app.world_mut().resource_mut::<WorldInputs>();
    shared.set("siren", true);
    shared.set("day", 3);
    let wolves = [game.wolf("calm.npc"), game.wolf("alarmed.npc")];
    assert_eq!(wolves.map(|wolf| game.action(wolf)), [Some("wander"), Some("flee")]);
    assert!(logged("siren").is_empty());

    game.write("late.npc", &alarmed);
    let late = game.wolf("late.npc");
    assert_eq!(
        (game.action(late), game.worlds().agent(late).unwrap().0.day()),
        (Some("flee"), 3.0)
    );
}

#[test]
fn only_the_named_entries_are_decided() {
    let text = "action nap, yawn\narchetype Wolf {\n decide first body { nap }\n decide first voice { yawn }\n}";
    let mut game =
        Game::with(TemperamentPlugin::new(Turn).only_entries(["body"]), &[("w.npc", text)]);
    let wolf = game.wolf("w.npc");
    assert_eq!(
        (game.action(wolf), game.choices(wolf).entry("voice").action()),
        (Some("nap"), None)
    );
}

#[test]
fn mistakes_and_faults_are_logged_once_and_stop_nothing() {
    let text = WOLF.replace("health < 20 }", "health < 20, term 1 / health }");
    let mut game = Game::new(&[("faulty.npc", &text)]);
    let behavior = game.loaded("faulty.npc");
    let wolf = game.spawn(Npc::new(behavior.clone(), "Wolf").with_key(77));
    let twin = game.spawn(Npc::new(behavior.clone(), "Wolf").with_key(77));
    game.spawn(Npc::new(behavior, "Wolff"));
    game.app.insert_resource(Pace::Step(-1.5));
    for _ in 0..3 {
        game.inputs(wolf).set("health", 0);
        game.inputs(wolf).set("fear", f32::NAN);
        game.app.world_mut().get_mut::<Senses>(wolf).unwrap().clear("smells");
        game.send(Emit::new(wolf, "petted"));
        game.tick();
    }
    let warnings = logged("WARN faulty.npc: ");
    for words in ["key 77", "`Wolff`", "-1.5", "`fear`", "`smells`", "`petted`", "faulty.npc:10:"] {
        assert_eq!(
            warnings.iter().filter(|it| it.contains(words)).count(),
            1,
            "{words} in {warnings:#?}"
        );
    }
    assert_eq!((game.action(wolf), game.action(twin)), (Some("wander"), None));
}
