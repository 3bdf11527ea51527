//! What each kind of edit does to the state.

use super::{Game, program};
use temperament::{Entry, Key, Seed, Ticket, Value, World};

const WOLF: &str = "
enum Mood { calm, wary, wild }
input mood: Mood
world moon = 1
sense prey { distance, size }
event bitten
action flee, howl, hunt(prey), rest
archetype Wolf {
  trait nerve: 0..1000 = 40..60
  trait speed = 5
  tank fear { start 10 }
  let quiet = since(bitten)
  let bulk = sum(p.size for p in prey)
  motive flee { when fear > 50, hold 10s }
  motive howl { when fear > 20, cooldown 30s }
  motive hunt for p in prey { term 1 / p.distance }
  decide first { flee, howl, hunt, rest }
}";

fn without(lines: &[&str]) -> String {
    WOLF.lines()
        .filter(|line| !lines.iter().any(|gone| line.contains(gone)))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn the_report_names_what_changed_and_ignores_layout() {
    let mut game = Game::new(WOLF);
    assert_eq!(game.edit(&WOLF.replace("\n  ", " // why\n\n      ")), "no change in behaviour");
    let edited = WOLF
        .replace("> 50", "> 60")
        .replace("  trait speed = 5", "  tank anger")
        .replace("action flee", "input cold\naction dig, flee");
    let report = [
        "added action `dig`",
        "added input `cold`",
        "added tank `anger` in Wolf",
        "removed trait `speed` in Wolf",
        "changed motive `flee` in Wolf: when `fear > 50` -> `fear > 60`",
        "the game may not carry out `dig` yet",
        "the game may not give `cold` yet",
    ];
    assert_eq!(game.edit(&edited), report.join("\n"));
}

#[test]
fn a_trait_follows_the_file_until_it_is_overwritten() {
    let mut game = Game::new(WOLF);
    let place = (game.number("nerve") - 40.0) / 20.0;
    game.edit(&WOLF.replace("40..60", "100..300").replace("speed = 5", "speed = 6"));
    assert!((game.number("nerve") - (100.0 + 200.0 * place)).abs() < 1e-9);
    assert_eq!(game.number("speed"), 6.0);
    game.set("speed", 6.0);
    game.edit(&without(&["speed"]));
    game.edit(WOLF);
    assert_eq!(game.number("speed"), 6.0);
}

#[test]
fn state_whose_name_goes_comes_back_with_it() {
    let mut game = Game::new(WOLF);
    let wild = game.world.variant("wild").unwrap();
    let (moon, prey) = (game.world.var("moon").unwrap(), game.world.sense("prey").unwrap());
    game.set("fear", 33.0);
    game.set("mood", wild);
    game.world.set_world(moon, 0.5).unwrap();
    game.see("prey", "size", &[(4, 2.0), (2, 3.0)]);
    game.emit("bitten");
    let bare = "enum Mood { calm }\ninput mood: Mood\nsense prey { distance }\naction rest\narchetype Wolf { decide first { rest } }";
    for gone in [bare, "archetype Wolf {}", "archetype Dog {}"] {
        game.edit(gone);
        game.edit(WOLF);
        assert_eq!(
            [game.number("fear"), game.number("bulk"), game.number("quiet")],
            [33.0, 5.0, 0.0],
            "{gone}"
        );
        assert_eq!(
            (game.get("mood"), game.world.get_world(moon)),
            (wild.into(), Ok(0.5.into())),
            "{gone}"
        );
    }

    game.edit("archetype Wolf {}");
    game.set("fear", 44.0);
    game.emit("bitten");
    game.see("prey", "size", &[(9, 7.0)]);
    game.world.set_world(moon, 0.25).unwrap();
    let cub = game.world.spawn("Wolf", Key(2)).unwrap();
    game.world.see(cub, prey, &[], [(1, [] as [Value; 0])]).unwrap();
    assert_eq!(game.choice(), "nothing");
    game.edit(WOLF);
    assert_eq!([game.number("fear"), game.number("bulk"), game.number("moon")], [44.0, 7.0, 0.25]);
    assert_eq!(game.world.tanks(cub).unwrap()[0].level, 10.0);
}

#[test]
fn a_new_range_clamps_and_a_new_type_starts_afresh() {
    let mut game = Game::new(WOLF);
    game.set("fear", 80.0);
    game.set("mood", game.world.variant("wary").unwrap());
    game.edit(
        &WOLF.replace("start 10", "range 0..70").replace("calm, wary, wild", "wary, wild, calm"),
    );
    assert_eq!(
        (game.number("fear"), game.world.name(game.get("mood").variant().unwrap())),
        (70.0, "wary")
    );
    game.edit(&WOLF.replace("mood: Mood", "mood = 3"));
    assert_eq!(game.number("mood"), 3.0);
}

#[test]
fn holds_and_cooldowns_outlast_a_reshuffle_in_a_reload_or_a_load() {
    let reshuffled = WOLF.replace(
        "first { flee, howl, hunt, rest }",
        "first { sleep, flee, hunt, howl, rest }\n  motive sleep { when false, do rest }",
    );
    for is_loaded in [false, true] {
        let mut game = Game::new(WOLF);
        game.set("fear", 30.0);
        assert_eq!(game.choice(), "howl");
        game.set("fear", 60.0);
        assert_eq!(game.choice(), "flee");
        game.set("fear", 30.0);
        game.wait(4.0);
        if is_loaded {
            let save = game.world.save();
            game.world = World::new(&program(&reshuffled), Seed(0));
            game.world.load(&save).unwrap();
        } else {
            game.edit(&reshuffled);
        }
        game.wait(5.9);
        assert!(!game.decide().changed());
        game.wait(0.1);
        assert_eq!(game.choice(), "rest");
        game.wait(19.9);
        assert_eq!(game.choice(), "rest");
        game.wait(0.1);
        assert_eq!(game.choice(), "howl");
    }
}

#[test]
fn a_choice_that_no_longer_exists_ends() {
    let edits = [
        WOLF.replace("{ flee, howl", "{ howl"),
        WOLF.replace("hold 10s", "hold 10s, do rest"),
        WOLF.replace("decide first", "decide first brain"),
    ];
    for edit in edits {
        let mut game = Game::new(WOLF);
        game.set("fear", 60.0);
        game.decide();
        game.edit(&edit);
        assert_eq!(game.world.finish(game.agent, Ticket(1)), Ok(false));
        let decision = game.decide();
        assert_eq!((decision.ended(), decision.ticket()), (&[Ticket(1)][..], Some(Ticket(2))));
        assert_eq!(game.decide().ended(), []);
    }
}

#[test]
fn a_limit_added_to_the_current_motive_starts_at_the_reload() {
    let mut game = Game::new(WOLF);
    game.set("fear", 30.0);
    game.decide();
    game.wait(100.0);
    game.edit(&WOLF.replace("cooldown 30s", "cooldown 30s, limit 2s"));
    game.wait(1.9);
    assert_eq!(game.choice(), "howl");
    game.wait(0.1);
    assert_eq!(game.choice(), "rest");
}

#[test]
fn an_agent_without_its_archetype_is_frozen() {
    let mut game = Game::new(&WOLF.replace("start 10", "start 60, leak 1 per s"));
    game.decide();
    game.edit(&WOLF.replace("archetype Wolf", "archetype Dog"));
    game.wait(1000.0);
    assert_eq!(game.world.archetype(game.agent), Ok("Wolf"));
    assert_eq!(game.world.explain(game.agent, Entry::DEFAULT).unwrap().choice, "nothing");

    let mut asked = game.clone();
    let decision = asked.decide();
    assert_eq!(
        (decision.action(), decision.changed(), decision.ended()),
        (None, true, &[Ticket(1)][..])
    );

    game.edit(WOLF);
    assert_eq!(game.number("fear"), 60.0);
    game.set("fear", 0.0);
    assert!(!game.decide().changed(), "its hold waited for it");
}

#[test]
fn a_cooldown_that_an_edit_starts_throws_its_own_entrys_dice() {
    let text = |action: &str| {
        format!(
            "action nap, doze, hum\narchetype Cat {{\n\
             motive rest {{ do {action}, cooldown random(1s, 9s) }}\n\
             decide first {{ rest }}\ndecide first speech {{ hum }}\n}}"
        )
    };
    let [first, second] = ["main", "speech"].map(|last| {
        let mut game = Game::new(&text("nap"));
        game.decide();
        let other = game.world.spawn("Cat", Key(2)).unwrap();
        game.world.decide_in(other, game.world.entry(last).unwrap()).unwrap();
        game.world.despawn(other).unwrap();
        game.edit(&text("doze"));
        game.world.save().to_ron()
    });
    assert!(first.contains("\"rest\":"), "{first}");
    assert_eq!(first, second);
}
