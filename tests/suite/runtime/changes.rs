//! What a reload's report says changed, and what a load's says found no place.

use super::{Game, program};
use temperament::changes::{Difference, Effect, Kind};
use temperament::{Key, Save, Seed, World};

const WOLF: &str = "
const reach = 2
enum Mood { calm, wild }
input health: 0..100 = 100
world moon = 1
sense prey { distance, size }
event bitten, fed
action flee, rest, hunt(prey)
archetype Wolf {
  trait nerve = 40..60
  memory mood: Mood
  tank fear { halflife 20s }
  tank hunger { fill 4 per h }
  window night { from 22:00, to 06:00 }
  let hurt = 1 - health / 100
  let crowd = count(p in prey where any(q in prey where q.size > p.size))
  rain {
    | event  | fear | hunger |
    | bitten |  70% |        |
    | fed    |  10% |   -50% |
  }
  on bitten { set mood = wild }
  motive flee { when fear > nerve, term hurt, hold 5s, cooldown 30s }
  motive hunt for p in prey { when p.distance < reach, weights { hunger: 0.5 }, factor night }
  ratio idle { hunt : rest = 3 : 1 }
  decide first { flee, idle }
}";

fn report(from: &str, to: &str) -> String {
    assert!(WOLF.contains(from));
    program(WOLF).changes_to(&program(&WOLF.replace(from, to))).to_string()
}

#[test]
fn a_change_names_its_setting_with_both_values() {
    for (from, to, line) in [
        ("halflife 20s", "halflife 90s", "tank `fear` in Wolf: halflife 20s -> 1min 30s"),
        ("4 per h", "6 per min", "tank `hunger` in Wolf: fill 4 per h -> 0.1 per s"),
        ("  rain {", "valve fear = 150%\nrain {", "valve `fear` in Wolf: 100% -> 150%"),
        ("70%", "80%", "rain of `bitten` in Wolf: fear 70% -> 80%"),
        ("40..60", "30", "trait `nerve` in Wolf: default 40..60 -> 30"),
        ("0..100 = 100", "0..200 = 100", "input `health`: type 0..100 -> 0..200"),
        ("22:00", "21:30", "window `night` in Wolf: from 22:00 -> 21:30"),
        ("health / 100", "health / 50", "let `hurt` in Wolf: 100 -> 50"),
        (", cooldown 30s", "", "motive `flee` in Wolf: removed cooldown 30s"),
        ("hold 5s", "hold 5s, limit 9s", "motive `flee` in Wolf: added limit 9s"),
        ("reach = 2", "reach = 3", "motive `hunt` in Wolf: when `p.distance < reach` 2 -> 3"),
        ("hunger: 0.5", "hunger: 0.7", "motive `hunt` in Wolf: term `hunger` 0.5 -> 0.7"),
        ("= 3 : 1", "= 3 : 2", "group `idle` in Wolf: part of rest 1 -> 2"),
        ("{ flee, idle }", "{ idle, flee }", "group `main` in Wolf: order"),
        ("mood = wild", "mood = calm", "reaction to `bitten` in Wolf: set mood wild -> calm"),
        ("q.size > p.size", "p.size > q.size", "let `crowd` in Wolf"),
        ("calm, wild", "calm, wild, sly", "enum `Mood`: added variant sly"),
    ] {
        assert_eq!(report(from, to), format!("changed {line}"));
    }
}

#[test]
fn another_way_to_write_the_same_is_no_change() {
    for (from, to) in [
        ("distance, size", "size, distance"),
        ("bitten, fed", "fed, bitten"),
        ("20s", "reach * 10s"),
        ("  rain {", "valve fear = 100%\nrain {"),
        ("const reach", "fn others() = count(p in prey)\nconst reach"),
    ] {
        assert_eq!(report(from, to), "no change in behaviour", "{to}");
    }
}

#[test]
fn changes_are_data_too() {
    let edited = WOLF.replace("20s", "30s") + "\narchetype Cub extends Wolf { tank play }";
    let changes = program(WOLF).changes_to(&program(&edited));
    let [added, changed] = &changes.details[..] else { panic!("{changes}") };
    assert_eq!(
        (added.difference, added.kind, &*added.name),
        (Difference::Added, Kind::Archetype, "Cub")
    );
    assert_eq!(
        (changed.kind, &*changed.name, &*changed.archetypes[0]),
        (Kind::Tank, "fear", "Wolf")
    );
    let setting = &changed.settings[0];
    assert_eq!((&*setting.name, setting.after.as_deref()), ("halflife", Some("30s")));
    assert_eq!(changes.changed, ["tank `fear` in Wolf"]);
}

#[test]
fn a_load_reports_what_found_no_place() {
    let mut game = Game::new(WOLF);
    game.world.spawn("Wolf", Key(2)).unwrap();
    game.set("health", 50.0);
    game.emit("bitten");
    game.see("prey", "size", &[(1, 3.0)]);
    assert_eq!(game.choice(), "flee");
    let save = Save::from_ron(&game.world.save().to_ron()).unwrap();
    let report = |text: &str| -> Vec<String> {
        let mut world = World::new(&program(text), Seed(0));
        world.load(&save).unwrap();
        world.load_report().iter().map(ToString::to_string).collect()
    };
    let edited = |from, to| report(&WOLF.replace(from, to));

    assert_eq!(report(WOLF), [""; 0]);
    assert_eq!(
        edited("hunger", "thirst"),
        [
            "there is no tank `hunger`, so it lies dormant for 2 agents; if `hunger` is now `thirst`, add `renamed hunger to thirst` to carry its state over"
        ]
    );
    assert_eq!(edited("wild", "fierce"), ["reset memory `mood` for 1 agent"]);
    assert_eq!(
        edited("Wolf", "Dog"),
        ["there is no archetype `Wolf`, which leaves 2 agents frozen"]
    );
    assert_eq!(
        edited("moon", "sun"),
        [
            "there is no world value `moon`, so it lies dormant; if `moon` is now `sun`, add `renamed moon to sun` to carry its state over"
        ]
    );
    assert_eq!(
        edited("size", "bulk"),
        ["there is no field `prey.size`, so it lies dormant for 1 agent"]
    );
    assert_eq!(edited("0..100 = 100", "0..10 = 10"), ["clamped input `health` for 2 agents"]);
    assert_eq!(edited("{ flee, idle }", "{ idle }"), ["ended the choice `flee` for 1 agent"]);

    let one = game.world.save_agent(game.agent).unwrap();
    let mut world = World::new(&program("archetype Dog {}"), Seed(0));
    world.load_agent(&one).unwrap();
    let [frozen] = world.load_report() else { panic!() };
    assert_eq!((frozen.effect, frozen.kind, frozen.count), (Effect::Dormant, Kind::Archetype, 1));
}

#[test]
fn an_unknown_name_gets_the_nearest_known_one() {
    let Game { mut world, .. } = Game::new(WOLF);
    let prey = world.sense("prey").unwrap();
    for (error, near) in [
        (world.var("helth").unwrap_err(), "health"),
        (world.event("Bitten").unwrap_err(), "bitten"),
        (world.field(prey, "distnace").unwrap_err(), "distance"),
        (world.spawn("wolf", Key(9)).unwrap_err(), "Wolf"),
    ] {
        assert!(error.to_string().ends_with(&format!("; did you mean `{near}`?")), "{error}");
    }
    assert_eq!(world.var("x").unwrap_err().to_string(), "the program has no value named `x`");
}
