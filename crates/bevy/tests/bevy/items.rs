//! Entities as items, sources and addresses.

use bevy_ecs::prelude::*;
use bevy_temperament::prelude::*;

use crate::game::{Game, logged};

const COLONY: &str = "\
sense people { distance: 0.. }
event insulted(people)
action insult(people), glare(people), idle
archetype Colonist {
  memory rival: people
  tank opinion for p in people { range -100..100 }
  rain {
    | event    | opinion |
    | insulted |    -40% |
  }
  motive insult for p in people { when p.opinion < -20, claim p, cooldown 1h }
  on finish insult(p) { emit insulted 25 to p }
  motive glare { when rival != nothing, do glare(rival) }
  decide first { insult, glare, idle }
}
";

fn target(game: &Game, agent: Entity) -> Option<Entity> {
    game.worlds().entity(agent, game.choices(agent).main().args().first()?.item()?)
}

#[test]
fn a_message_reaches_the_entity_that_was_sensed_before_it_was_an_agent() {
    let mut game = Game::new(&[("colony.npc", COLONY)]);
    let behavior = game.loaded("colony.npc");
    let ann = game.spawn(Npc::new(behavior.clone(), "Colonist"));
    let bob = game.spawn(Npc::new(behavior.clone(), "Colonist").with_key(7));
    game.senses(ann).see_entities("people", ["distance"], [(bob, [1.0])]);
    game.send(Emit::new(ann, "insulted").by(bob));
    game.tick();
    assert_eq!((game.action(ann), target(&game, ann)), (Some("insult"), Some(bob)));
    assert_eq!(game.worlds().claims(&behavior, Some(("people", bob.into())), None), Ok(vec![ann]));

    let ticket = game.choices(ann).main().ticket().unwrap();
    game.send(Finish { entity: ann, ticket });
    game.tick();
    assert_eq!(game.worlds().level(bob, "opinion", ann), Ok(-0.4 * 25.0));
}

#[test]
fn an_entity_is_remembered_and_then_forgotten_after_its_despawn() {
    let mut game = Game::new(&[("colony.npc", COLONY), ("other.npc", "")]);
    let behavior = game.loaded("colony.npc");
    let _without_the_sense = game.loaded("other.npc");
    let ann = game.spawn(Npc::new(behavior.clone(), "Colonist"));
    let player = game.spawn(());
    let bob = game.spawn(Npc::new(behavior, "Colonist"));
    for rival in [player, bob] {
        game.inputs(ann).set("rival", rival);
        game.send(SetLevel::new(ann, "opinion", rival, 30));
        game.tick();
        let id = game.choices(ann).main().args()[0].item().unwrap();
        assert_eq!(target(&game, ann), Some(rival));
        assert_eq!(game.worlds().level(ann, "opinion", id), Ok(30.0));

        game.app.world_mut().despawn(rival);
        game.send(Forget::new("people", rival));
        game.send(Emit::new(ann, "insulted").by(rival));
        game.tick();
        assert_eq!(game.action(ann), Some("idle"));
        assert_eq!(game.worlds().level(ann, "opinion", id), Ok(0.0));
    }
    assert_eq!(logged("other.npc"), [""; 0]);
    game.send(Forget::new("peeple", 1));
    game.tick();
    assert_eq!(logged("`peeple`").len(), 2);
}

#[test]
fn a_casts_sheet_reloads() {
    let root = "action flee, stand\n\
        archetype Beast {\n trait nerve = 50\n motive flee { when nerve < 30 }\n decide first { flee, stand }\n}\n\
        cast extends Beast from \"sheets/cast.csv\"\n";
    let mut game = Game::new(&[("beasts.npc", root), ("sheets/cast.csv", "name,nerve\nWolf,80\n")]);
    let wolf = game.wolf("beasts.npc");
    let npc = Npc::new(game.load("beasts.npc"), "Dire_Hare");
    let hare = game.spawn(npc);
    game.tick();
    assert_eq!((game.action(wolf), game.action(hare)), (Some("stand"), None));

    game.write("sheets/cast.csv", "\u{feff}name;nerve\r\nWolf;10\r\nDire Hare;90\r\n");
    game.until_action(wolf, "flee");
    assert_eq!(game.action(hare), Some("stand"));
    game.write("sheets/cast.csv", "name,nerve\nWolf,lots\n");
    assert!(game.until_broken().text.contains("cast.csv:2"));
}
